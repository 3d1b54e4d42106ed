/* Making the strings of a model longer while some atoms keep their truth values.
 *
 * If an automaton for the atoms about a string is in the same state at two places in it, the piece
 * between can be repeated at will: the pumping lemma. A string that only one equation reads, and
 * which that equation defines by concatenation, follows its parts.
 */
#ifndef SONDE_OPT_PROJECTION_PUMPING_H
#define SONDE_OPT_PROJECTION_PUMPING_H

#include "terms/strings.h"

typedef struct {
    term string, equation; /* the equation is NO_TERM once it has been given up */
    term length;           /* the sum of those of the parts */
} string_definition;

typedef struct {
    pool *pool;
    model *model;
    term_store *terms;
    term_map language; /* of a variable: the expression for what its atoms say */
    term_map defined;  /* of a variable: its place in `definitions` */
    term_map is_measured;
    term_vec measured; /* the variables whose lengths matter */
    vec(string_definition) definitions;
} pumping;

pumping *pumping_new(pool *p, model *m);

/* False if the atom's strings must stay as they are. Otherwise only those in `held` must. */
bool pumping_take_atom(pumping *g, term atom, term_vec *held);

/* False unless the term is the length of a variable. */
bool pumping_take_length(pumping *g, term t);

/* Gives up a definition whose string cannot follow its parts, and returns its equation, whose
 * strings must then be `held` too; or NO_TERM if none is left. */
term pumping_next_stuck(pumping *g, const term_map *held);

bool pumping_is_defined(const pumping *g, term string);

/* The string can grow by any multiple of this, which may be 0. */
uint32_t pumping_period(pumping *g, term string);

#endif
