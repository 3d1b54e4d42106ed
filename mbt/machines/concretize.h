/* Concretisation: turns a path into a test. The values are solved for over the whole path at once,
 * since a late guard can constrain an early parameter.
 */
#ifndef SONDE_MBT_MACHINES_CONCRETIZE_H
#define SONDE_MBT_MACHINES_CONCRETIZE_H

#include "mbt/machines/space.h"
#include "mbt/machines/suite.h"

typedef struct concretizer concretizer;

concretizer *concretizer_new(space *sp, suite *into, const suite_request *request);

/* Appends the path's steps to `t`. False if the solver could not find values. */
bool concretize(concretizer *c, const action_vec *path, test *t);

/* Marks the steps whose values the system may choose, and gives them and the steps that depend on
 * them their conditions. */
void add_symbolic_outputs(space *sp, suite *s, test *t);

#endif
