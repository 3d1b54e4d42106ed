/* Which rules rest on the limits of room (terms/problem.h), and so mean nothing beyond them. */
#ifndef SONDE_QUERY_ROOM_LIMITS_H
#define SONDE_QUERY_ROOM_LIMITS_H

#include "terms/problem.h"
#include "terms/walk.h"

/* For each variable, the conjunction of the limits that read it and that some rule rests on. */
term_map room_of_variables(pool *p, const problem *of);

/* The conjunction of those for the variables of a formula. */
term room_of_formula(walker *w, const problem *of, const term_map *of_variables, term formula);

/* Whether the limit is a part of what the walker has yielded. */
bool room_limit_was_seen(const walker *w, const room_limit *limit);

#endif
