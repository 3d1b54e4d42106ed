/* Proves that no test can expose a fault. */
#ifndef SONDE_MBT_MACHINES_EQUIVALENCE_H
#define SONDE_MBT_MACHINES_EQUIVALENCE_H

#include "mbt/machines/mutation.h"

/* Gives a `proof` to the mutants that are not exposed, where a bounded effort finds one. */
void mutants_prove(pool *p, const transition_system *sys, mutant_vec *mutants);

#endif
