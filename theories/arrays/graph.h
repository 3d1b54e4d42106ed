/* Arrays, by weak equivalence (Christ and Hoenicke, 2015).
 *
 * The classes of arrays are the vertices of a graph, and each store is an edge to the array that it
 * changes. Two arrays agree at an index if a path joins them on which no store has that index. The
 * check spreads what is read at each index along such paths; where two different elements meet, the
 * path is a lemma. Such a lemma makes no new reads; arrays that must differ get one pair.
 */
#ifndef SONDE_THEORIES_ARRAYS_GRAPH_H
#define SONDE_THEORIES_ARRAYS_GRAPH_H

#include "terms/bitvectors.h"
#include "theories/candidate.h"

/* Readings and edges are numbered from 1, so that 0 can mean none. */
typedef struct {
    term array, index, element; /* of a select, or of a store, which holds what it wrote */
    uint32_t vertex;
    uint32_t element_key, index_key;
    uint32_t next;   /* at the same index */
    uint32_t beside; /* of the same vertex */
} array_reading;

typedef struct {
    term store;
    uint32_t target;
    uint32_t index_key;
    uint32_t next; /* from the same vertex */
} store_edge;

typedef struct {
    enode root;
    uint32_t first_edge, first_reading;
    uint32_t constant;   /* the reading of a constant array in the class */
    uint32_t background; /* of one that it is weakly equivalent to */
    uint32_t flood;      /* the last that reached it: */
    uint32_t origin;     /* from this reading, */
    uint32_t previous;   /* by way of this vertex */
    term through;        /* and this store */
    index_vec contents;  /* readings, once the model is asked for */
} vertex;

/* The graph of one candidate. Terms have equal keys if they are to have equal values. */
typedef struct {
    pool *pool;
    theory_host *host;
    term_store *terms;
    implication lemma;
    value_numbers values;
    map key_of_value, key_of_class, vertex_of_class;
    index_vec readings_at; /* by key: the first reading at that index */
    vec(array_reading) readings;
    vec(store_edge) edges;
    vec(vertex) vertices;
    index_vec constants; /* readings that stand for constant arrays, at any index */
    index_vec queue;
    index_vec overwritten; /* by key: how many stores on the way have that index */
    uint32_t flood;
    bool has_contents;
} array_graph;

static inline bool has_value_from_start(const term_store *ts, sort s)
{
    return s == SORT_BOOL || sort_is_numeric(s) || sort_is_bits(ts, s) ||
           kind_of_sort(ts, s) == SORT_KIND_DECLARED;
}

/* A read that the builder has not simplified away. */
static inline term plain_read(term_store *ts, term array, term index)
{
    sort element = sort_result(ts, sort_of(ts, array));
    return term_intern(ts, TERM_SELECT, element, 0, (term[]){array, index}, 2);
}

/* Replaces the graph by that of the present candidate. */
void array_graph_build(array_graph *g, theory_host *host, const term_vec *operators);

/* Adds a lemma wherever reads disagree. */
void array_graph_check(array_graph *g);

/* Of a class, once the check has added no lemma. */
value array_graph_value(array_graph *g, enode root);

#endif
