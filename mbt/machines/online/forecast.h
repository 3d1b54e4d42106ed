/* What the model would do after an input: whether that stays within its bounds, and what it
 * changes.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_FORECAST_H
#define SONDE_MBT_MACHINES_ONLINE_FORECAST_H

#include "mbt/machines/online/dialogue.h"

/* From best to worst. */
typedef enum {
    INPUT_SAFE,
    INPUT_UNSURE,    /* the system may be in a state that does not take it */
    INPUT_OVERFLOWS, /* it, or what follows by itself, may go past a bound */
    INPUT_REFUSED,
} input_risk;

typedef vec(uint64_t) effect_vec;

typedef struct {
    dialogue *dialogue;
    arena memory;
    value_vec state, after;
    vec(bool) is_served; /* by state: it takes the input, or moves on by itself */

    /* Hashes of each two moves in a row on one run, and of each change that the run leaves behind,
     * such as "this list grows to two elements" or "this number becomes negative". */
    effect_vec effects;
    bool changes_state;
    uint32_t last_move; /* of that run, among those that are not hidden */
} forecaster;

forecaster forecaster_of(dialogue *d);

input_risk forecast_input(forecaster *f, const step *input);

#endif
