/* The inside of a query, for the files of this folder. Each question has its own methods. */
#ifndef SONDE_QUERY_INTERNAL_H
#define SONDE_QUERY_INTERNAL_H

#include "query/query.h"

/* All but `start` may be null. The others are called only if the problem has a solution. */
typedef struct {
    void (*start)(query *q);
    const value *(*next)(query *q); /* null at the end */
    void (*seek)(query *q, uint64_t row);
    void (*finish)(query *q);
    void (*write_warnings)(query *q, text *out);
} question_methods;

extern const question_methods extreme_methods, random_methods, enumeration_methods, bounds_methods,
    conflict_methods, boundary_methods, invalid_methods, cover_methods;

struct query {
    pool *pool;
    env *env;
    term_store *terms;
    extremes *finder; /* null until it is needed; it outlasts a question */

    /* Of the current question. */
    const question_methods *methods;
    const problem *problem;
    query_request request;
    query_listener listener;
    query_outcome outcome;
    uint64_t position; /* the number of the next step's row */
    bool has_run_out;  /* a step has found no row before the request's count was reached */
    pool *scratch;     /* null until `query_pool` is called */
    void *state;       /* the methods' own */
};

/* Lasts as long as the question. */
pool *query_pool(query *q);

static inline void query_give(const query *q, query_row row)
{
    q->listener.row(q->listener.user, &row);
}

/* Passes each line to the listener. */
void query_note(query *q, const char *format, ...) PRINTF_LIKE(2);

/* Whether all fields are asked about, in their own order. */
bool query_wants_all(const query *q);

/* A flag for each slot: whether it is asked about. */
bool *query_wanted_slots(query *q);

#endif
