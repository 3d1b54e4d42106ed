/* A projected count is that of the values of the *wanted* variables for which the *hidden* ones
 * have some value. Each step here keeps that count, and leaves less that is hidden. One that
 * returns false has changed nothing.
 *
 * A variable is hidden for good: to show it is to replace it by a new one. So a set of formulas
 * has one count, wherever in a search it turns up. For `words`, see alphabet.h.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_PROJECTION_H
#define SONDE_SAMPLER_ENUMERATE_PROJECTION_H

#include "sampler/recoding/restatement.h"

/* A wanted string that is joined from parts, and can be taken apart in just one way, gives way to
 * a wanted variable for each part. */
bool show_parts_of_strings(restatement *r);

/* Shows the hidden variables that are functions of the wanted ones. */
bool show_determined_variables(restatement *r, term words, work_quota quota);

/* Replaces hidden variables by a few *witnesses*: terms over the wanted variables, one of which
 * completes each row that can be completed. */
bool eliminate_hidden_variables(restatement *r, work_quota quota);

/* Strings become characters. Those of hidden strings are added to `hidden`, which grows in `p`. */
bool spell_projected_strings(restatement *r, term words, pool *p, term_map *hidden);

#endif
