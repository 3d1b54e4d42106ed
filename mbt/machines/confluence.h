/* Partial-order reduction for hidden steps (Groote and van de Pol, 2000).
 *
 * A machine reads only its own variables. So if all that it can do is one internal transition, that
 * commutes with every move of the others, and no trace is lost by taking it first. A refusal of an
 * input may be lost, since it holds of the state before that transition.
 */
#ifndef SONDE_MBT_MACHINES_CONFLUENCE_H
#define SONDE_MBT_MACHINES_CONFLUENCE_H

#include "mbt/machines/interpreter.h"

/* Such a move that can fire in the loaded state, or NO_INDEX. */
uint32_t confluent_move(interpreter *it, const value *state);

#endif
