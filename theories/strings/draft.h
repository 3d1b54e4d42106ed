/* A draft is the shape of a random string: it follows the pattern as it was written, takes a branch
 * at each choice and a count at each repeat, and leaves runs of characters to be filled in.
 *
 * An automaton cannot share out the branches, since it has merged them. A draft can, but it follows
 * only one member of an intersection, and may miss the length that it aims at. So a draft is a
 * proposal, which spread.c holds against the automaton.
 */
#ifndef SONDE_THEORIES_STRINGS_DRAFT_H
#define SONDE_THEORIES_STRINGS_DRAFT_H

#include "analysis/pattern_tree.h"
#include "base/random.h"

/* A range weighs no more than this many characters, or one script would drown the rest. */
enum { MAX_RANGE_WEIGHT = 128 };

typedef struct {
    uint32_t least, most;
} length_range;

/* A class as equally likely ranges, most of which have one character. A *broad* class, such as
 * \p{L}, has so many that its common characters would be lost among them. So it lists those first,
 * and gives each tier its own chance. */
typedef struct {
    vec(char_range) ranges;
    uint32_t ascii_end, familiar_end, broad_end; /* of the tiers; all 0 unless it is broad */
} class_table;

/* For a table that has ranges. */
char_range class_table_draw(const class_table *table, rng *random);

typedef struct draft_run {
    const uint32_t *word;       /* or null, */
    const class_table *members; /* for so many characters of a class */
    uint32_t length;
    struct draft_run *next;
} draft_run;

typedef struct {
    const draft_run *first;
    uint64_t length;
    bool has_branches; /* another draft might take others */
} string_draft;

typedef struct draft_plan draft_plan;

/* For an expression without variables, and an alphabet as the parts of a set in regex.h. The plan
 * lives in `p`, and needs neither the terms nor the store afterwards. */
draft_plan *draft_plan_new(pool *p, regexes *store, term_store *ts, term regex,
                           const index_vec *alphabet);

/* The `stated` length of the whole expression. */
uint32_t draft_stated_length(const draft_plan *plan);

/* Branches are about equally likely, and so are counts, the least and the greatest a little more.
 * Counts that leave room for only a few strings, such as none at all, are rare. */
string_draft draft_string(const draft_plan *plan, length_range lengths, arena *a, rng *random);

#endif
