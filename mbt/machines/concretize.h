/* Concretisation: turns a path into a test. A late guard can constrain an early parameter, so the
 * values of a *window* of the latest steps are chosen together, and it widens as far as it must.
 */
#ifndef SONDE_MBT_MACHINES_CONCRETIZE_H
#define SONDE_MBT_MACHINES_CONCRETIZE_H

#include "mbt/machines/course.h"
#include "mbt/machines/space.h"

typedef struct concretizer concretizer;

concretizer *concretizer_new(space *sp, suite *into, const suite_request *request);

/* Appends the path's steps to `t`. False if the solver could not find values. */
bool concretize(concretizer *c, const action_vec *path, test *t);

/* From now on it takes any values, within so much work for a step. It may follow a failure. */
void concretizer_hurry(concretizer *c, uint64_t check_work);

/* Marks the steps whose values the system may choose, and gives them and the steps that depend on
 * them their conditions. */
void add_symbolic_outputs(space *sp, suite *s, test *t);

#endif
