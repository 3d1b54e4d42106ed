/* Values that an integer or a bit-vector can take, where the formulas are not linear in it.
 *
 * A *witness* gives every other variable a value: that in a model, or else the term to which an
 * equation sets it. That leaves a formula in one variable, and the values for which it holds are
 * possible. A solver finds the first one for which it fails.
 */
#ifndef SONDE_OPT_PROJECTION_WITNESS_H
#define SONDE_OPT_PROJECTION_WITNESS_H

#include "opt/projection/polyhedron.h"

/* Possible values of `subject`, a variable or the measure of one, from its value in the model
 * upwards or downwards. If nothing more is proved within the ticks, that value alone. The result
 * lives in `p`. */
strided_interval witnessed_run(pool *p, model *m, const term_vec *formulas, term subject,
                               bool upwards, uint64_t ticks);

#endif
