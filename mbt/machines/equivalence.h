/* Proves that no test can expose a fault. */
#ifndef SONDE_MBT_MACHINES_EQUIVALENCE_H
#define SONDE_MBT_MACHINES_EQUIVALENCE_H

#include "mbt/machines/mutation.h"

/* Among more, most only lack a test, and a proof or a search for each would gain little. */
enum { MAX_SURVIVORS = 2000 };

/* Gives a `proof` to the mutants that are not exposed, where a bounded effort finds one. */
void mutants_prove(pool *p, const transition_system *sys, mutant_vec *mutants);

#endif
