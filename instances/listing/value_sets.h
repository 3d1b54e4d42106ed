/* The instances of a predicate, counted and numbered.
 *
 * Arrays and objects are the paths of a *diagram*. Its states are derivatives of the claim, in a
 * layer for each index or key, and each edge has a set of values for that item or member. No two
 * paths give the same value. So counts are sums of products, and the value with a given number is
 * found in one walk, with no search and no memory of earlier values.
 *
 * An object has only *listed* keys: those that the schema names, and others if it allows few.
 */
#ifndef SONDE_INSTANCES_LISTING_VALUE_SETS_H
#define SONDE_INSTANCES_LISTING_VALUE_SETS_H

#include "instances/listing/outline.h"
#include "instances/listing/scalar_lists.h"

#define MOST_NUMBERED ((uint64_t)1 << 62)

typedef struct {
    uint64_t size;   /* at most MOST_NUMBERED */
    num exact;       /* only if the builder `counts` */
    bool is_endless; /* or too large to count; the numbers then mean nothing */
} set_size;

typedef struct value_set value_set;

typedef enum {
    EDGE_ANY,    /* any value of the cell */
    EDGE_ABSENT, /* the key is left out */
    EDGE_FRESH,  /* a value of the cell that no earlier item has */
    EDGE_REPEAT, /* one that an earlier item has */
} value_edge_kind;

typedef struct {
    value_edge_kind kind;
    predicate cell;
    uint32_t used; /* for the last two kinds: how many earlier items are in the cell */
    uint32_t target;
    const value_set *values;
    uint64_t paths; /* through this edge, to the end */
} value_edge;

typedef struct {
    claim rest;
    uint32_t layer;
    const predicate *used; /* while uniqueness matters: the cells of the items so far, ascending */
    uint32_t first_edge, edge_count;
    bool accepts;
    bool is_pumped; /* endlessly many paths lead here */
    set_size paths;
} diagram_state;

typedef struct {
    json_type type;
    vec(diagram_state) states; /* by layer; the first is the start */
    vec(value_edge) edges;
    index_vec keys; /* by layer */
} value_diagram;

struct value_set {
    predicate predicate;
    const place_outline *outline;
    uint32_t depth;
    set_size total;
    uint64_t size_of[JSON_TYPE_COUNT];
    scalar_list *scalars[JSON_ARRAY];
    value_diagram arrays, objects;
};

/* A finite part of an endless set. All zeros stands for the whole set. */
typedef struct {
    uint32_t scalars; /* of each list */
    uint32_t items;   /* more than an array needs */
    uint32_t depth;
} set_window;

typedef struct {
    inspector *inspector;
    outline_store *outlines;
    bool counts;
    vec(scalar_list *) lists;
    map list_index;
    bool omits_members, omits_characters;

    /* These last until the next `value_sets_build`. */
    pool *pool;
    set_window window;
    bool is_cut; /* the window may have left values out */
    vec(value_set *) sets;
    map set_index;
} set_builder;

const value_set *value_sets_build(set_builder *b, predicate root, const place_outline *outline,
                                  set_window window);

/* For an index below the size of a set that is not endless. */
datum value_set_at(const set_builder *b, const value_set *set, uint64_t index, arena *out);

/* ---- Between value_sets.c and diagrams.c ---- */

/* For the edges of a diagram. Recursion is on the depth of a value. */
const value_set *value_set_of(set_builder *b, predicate p, const place_outline *outline,
                              uint32_t depth);

set_size set_size_sum(set_builder *b, set_size x, set_size y);
set_size set_size_product(set_builder *b, set_size x, set_size y);

/* Returns the number of paths. */
set_size diagram_build(set_builder *b, value_diagram *d, json_type type, const value_set *owner);

#endif
