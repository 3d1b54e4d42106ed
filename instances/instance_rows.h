/* A question about a schema, and the rows that answer it: what query/query.h is for a problem. */
#ifndef SONDE_INSTANCES_INSTANCE_ROWS_H
#define SONDE_INSTANCES_INSTANCE_ROWS_H

#include "instances/instances.h"

/* It lasts until the listener returns. */
typedef struct {
    const datum *value;
    const char *const *reasons; /* why the row is there */
    uint32_t reason_count;
    const char *const *breaks; /* the pointers of the keywords that an invalid value breaks */
    uint32_t break_count;
} instance_row;

typedef struct {
    void (*row)(void *user, const instance_row *row);
    void (*note)(void *user, const char *line); /* what else there is to say */
    void *user;
} instance_listener;

/* Whoever answers it returns a `query_outcome`, whose reason says why rows may be missing. */
typedef struct {
    pool *pool;
    const json_schema *schema;
    instance_search *search;
    predicate root;
    query_request request; /* its fields and keys are empty */
    instance_listener listener;
    struct schema_rules *rules; /* that the values must meet too, or null; see rules/rules.h */
} instance_question;

static inline void question_give_row(const instance_question *q, instance_row row)
{
    q->listener.row(q->listener.user, &row);
}

static inline void question_give_note(const instance_question *q, const char *line)
{
    q->listener.note(q->listener.user, line);
}

#endif
