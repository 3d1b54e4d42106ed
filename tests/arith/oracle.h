/* Decides tiny conjunctions without the solver: it tries every integer point of a box, and
 * eliminates the reals by the method of Fourier and Motzkin. */
#ifndef SONDE_TESTS_ARITH_ORACLE_H
#define SONDE_TESTS_ARITH_ORACLE_H

#include <stdbool.h>
#include <stdint.h>

enum { ORACLE_VARS = 4, ORACLE_BOX = 3, ORACLE_ROWS = 16 };

/* The sum is at most zero, or below it. */
typedef struct {
    int64_t coefficients[ORACLE_VARS], constant;
    bool is_strict;
} inequality;

typedef struct {
    int integers; /* the first variables, each within ORACLE_BOX of zero */
    int reals;    /* the next ones, at most two */
    int count;
    inequality rows[ORACLE_ROWS];
} conjunction;

inequality oracle_negation(inequality row);
bool oracle_is_feasible(const conjunction *c);

#endif
