/* Likely faults in an expression, for mutation analysis (DeMillo, Lipton and Sayward, 1978). */
#ifndef SONDE_MBT_FAULTS_H
#define SONDE_MBT_FAULTS_H

#include "terms/term.h"

/* Appends the faulty versions of the top operator of `t`, each of its sort and different from it:
 * another comparison, connective or sign, a dropped operand, a number that is off by one. */
void term_faults(pool *p, term_store *ts, term t, term_vec *faulty);

#endif
