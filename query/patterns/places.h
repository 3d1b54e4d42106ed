/* The places of a pattern, and the patterns that differ from it in one place.
 *
 * A part that is written twice is one node of the tree, but has two places.
 */
#ifndef SONDE_QUERY_PATTERNS_PLACES_H
#define SONDE_QUERY_PATTERNS_PLACES_H

#include "analysis/pattern_tree.h"

typedef struct pattern_place {
    const pattern_node *node;
    const struct pattern_place *parent; /* or null */
    uint32_t position;                  /* among the parent's children */
    uint32_t ordinal;                   /* counts the places of its node from 1 */
    bool is_negated;                    /* under an odd number of complements */
    bool in_look_ahead; /* within a member of an intersection that is not its last */
} pattern_place;

typedef struct {
    vec(const pattern_place *) all; /* from left to right, each before those within it */
    uint32_t *count_of;             /* by the index of a node */
} pattern_places;

/* Of a huge pattern only the first few hundred, and of a long choice the first and last branches.
 */
pattern_places places_find(const pattern_tree *tree, const pattern_node *root);

/* The whole pattern with another part in the place. */
term pattern_with(term_store *ts, const pattern_place *at, term part);

/* Those of its strings that do pass through the place: the choices above it take its branch, and
 * the repeats above it have the part once, in their first round or in their last. */
term pattern_through(term_store *ts, const pattern_place *at, term part, bool in_last_round);

#endif
