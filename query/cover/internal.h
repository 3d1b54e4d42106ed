/* The inside of a suite, for the files of this folder. */
#ifndef SONDE_QUERY_COVER_INTERNAL_H
#define SONDE_QUERY_COVER_INTERNAL_H

#include "query/cover/columns.h"
#include "query/cover/completion.h"
#include "query/cover/suite.h"
#include "query/covering_array/summary.h"

typedef struct {
    answer met;
    uint32_t row; /* that takes it */
} placed_goal;

struct cover_suite {
    pool *pool;
    const problem *problem;
    query_request request;
    rule_groups *groups;
    row_draft *draft;

    column_vec columns; /* that take part; each is a factor of the engine */
    column_vec passive; /* with a single level */
    uint32_t strength;  /* at most the number of columns */
    bool *has_column;   /* by group */
    covering *engine;   /* null if there are no columns */

    void (*report)(void *user, const covering_tally *tally, uint32_t row_count);
    void *watcher;

    /* The rows are the user's, then the engine's, and then any that only goals need. */
    vec(const value *) given;
    arena given_data;
    bool has_drawn_levels; /* some of the user's rows left a column open */
    uint32_t row_count;
    uint32_t *levels; /* room for those of one row */
    uint32_t *table;  /* after building: the levels of the engine's rows */
    map counted;      /* the rows of the engine, by a hash of their levels */
    placed_goal *goals;

    const char *reason; /* why combinations or goals may be missing, or rows to spare; or null */
    bool is_cut_short;  /* a limit ended the search for fewer rows */
};

/* ---- suite.c ---- */

/* Makes the engine's rows. Limits are paused afterwards. */
answer suite_build(cover_suite *s, bool shrinks);

static inline uint32_t suite_engine_rows(const cover_suite *s)
{
    return s->engine ? covering_row_count(s->engine) : 0;
}

static inline const uint32_t *suite_levels(const cover_suite *s, uint32_t row)
{
    return s->table + (size_t)row * s->columns.count;
}

/* ---- report.c ---- */

/* These write lines. The first is for the rows of the question, and the second for the user's. */
void suite_write_summary(cover_suite *s, text *out);
void suite_write_coverage(cover_suite *s, text *out);

#endif
