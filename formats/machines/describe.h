/* Formulas, goals, steps and mutants in the words of the .sonde language. */
#ifndef SONDE_FORMATS_MACHINES_DESCRIBE_H
#define SONDE_FORMATS_MACHINES_DESCRIBE_H

#include "base/map.h"
#include "mbt/machines/mutation.h"

/* Each description is a new string in `strings`, which the owner may clear. */
typedef struct {
    pool *pool;
    const transition_system *sys;
    problem named; /* a slot for every variable that a formula may have */
    map slot_of;
    arena strings;
    text out;
    vec(struct formula_piece) stack;
} describer;

/* `tests` may be null. */
describer describer_in(pool *p, const transition_system *sys, const suite *tests);

/* Adds a term to `out`, cut short if it is very long. Numbers are in the form of `like`, a slot of
 * `named` or null. */
void write_formula(describer *d, term t, const slot *like);

const char *describe_formula(describer *d, term t);
const char *describe_goal(describer *d, const goal_set *set, uint32_t index);
const char *describe_mutant(describer *d, const mutant *m);

/* `coin(10)`, or `silence`. */
const char *describe_step(describer *d, const step *s);

/* Each machine's location and variables. */
const char *describe_state(describer *d, const value *state);

#endif
