/* What the files that find the edges of a pattern share. */
#ifndef SONDE_QUERY_PATTERNS_FINDER_H
#define SONDE_QUERY_PATTERNS_FINDER_H

#include "query/patterns/edges.h"
#include "query/patterns/places.h"
#include "query/patterns/words.h"
#include "theories/strings/regular.h"

/* How many of a class's first parts get edges: of a broad one, its ASCII ranges and one more. */
static inline uint32_t parts_with_edges(const pattern_node *class)
{
    enum { MAX_EDGE_RANGES = 10 };
    uint32_t count = 0;
    while (count < class->set.count && count < 2 * MAX_EDGE_RANGES &&
           !(is_broad_set(class->set.count) && count > 0 && class->set.items[count - 2] > '~'))
        count += 2;
    return count;
}

typedef struct {
    pool *pool; /* of the result */
    term_store *terms;
    bool matches; /* or else near misses are sought */
    const pattern_node *root;
    pattern_places places;
    bool has_many_states; /* as a deterministic automaton */
    text words;           /* of the next edge */
    pattern_edge_vec edges;
    uint32_t tried; /* edges, the empty ones too */
} edge_finder;

/* Adds an edge with the words so far, and empties those. */
void add_pattern_edge(edge_finder *f, term strings);

/* Calls `add` for each place, until there are enough edges. */
void at_each_place(edge_finder *f, void (*add)(edge_finder *f, const pattern_place *at));

/* Adds the part to the words, with an ordinal if it has several places: "the 2nd \d{4}". */
void say_place(edge_finder *f, const pattern_place *at);

/* Only the "the 2nd " of that, if it has one. */
void say_ordinal(edge_finder *f, const pattern_place *at);

/* A word that ignores case is a class for each letter, and its first stands for the others. */
bool is_class_with_edges(const pattern_place *at);

/* The place of the count, if the class has one; a reader knows `\d{4}` better than `\d`. */
static inline const pattern_place *with_its_count(const pattern_place *class)
{
    return class->parent && class->parent->node->kind == PATTERN_REPEAT ? class->parent : class;
}

static inline term word_regex(term_store *ts, const uint32_t *chars, uint32_t count)
{
    return term_regex_unary(ts, REGEX_OF_STRING, term_string(ts, chars, count));
}

void find_matches(edge_finder *f);
void find_near_misses(edge_finder *f);

#endif
