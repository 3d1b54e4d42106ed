/* An input may borrow from an earlier output: it gives back a handle, or is one off a challenge.
 * When the system chooses other values in a later run, such an input has to follow them.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_BORROW_H
#define SONDE_MBT_MACHINES_ONLINE_BORROW_H

#include "mbt/machines/online/dialogue.h"

/* The cue's row, in which each scalar that was equal or close to one in its past outputs is as
 * far from the like output of the present test. Null if that changes nothing. */
const value *borrowed_row(dialogue *d, const cue *c);

#endif
