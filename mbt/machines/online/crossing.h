/* An output that the tester sees after an input may have left the system before that input came
 * (Noroozi and others, 2011). So a log fails only if no such order of its steps is allowed.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_CROSSING_H
#define SONDE_MBT_MACHINES_ONLINE_CROSSING_H

#include "mbt/machines/online/dialogue.h"

/* For a log whose last step is not allowed. With TALK_GOES_ON, `log` has an order that is. */
talk_status explain_by_crossing(dialogue *d);

/* Whether some order has an input where the model does not take it. The system may then do
 * anything. */
bool may_have_crossed(dialogue *d);

#endif
