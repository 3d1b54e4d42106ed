#include "query/watch/watch.h"

#include "query/watch/review.h"

enum {
    LEAST_ROWS = 200,     /* fewer say too little */
    MOST_BYTES = 1 << 22, /* of the rows that are kept */
    PARTS_OF_MEMORY = 16, /* under a limit on memory, they get one of so many parts */
    MOST_WARNINGS = 6,
    REVIEW_TICKS = 12000000, /* for all the solver's checks */
};

struct row_watch {
    pool *pool;
    const problem *problem;
    const bool *shown;
    sample_request request;
    arena kept;
    size_t most_bytes;
    vec(const value *) rows;
    vec(const bool *) given; /* by row, or empty */
    bool is_any_given;
    bool is_full;

    text verdict;
    uint32_t reviewed; /* how many rows the verdict is about */
    pool *scratch;     /* during a review */
};

row_watch *watch_new(pool *p, const problem *of, const bool *shown, const sample_request *request)
{
    row_watch *w = pool_make(p, row_watch);
    *w = (row_watch){p, of, shown, *request, arena_in(p), MOST_BYTES, .verdict = text_in(p)};
    size_t part = p->env->memory.limit / PARTS_OF_MEMORY;
    if (part > 0 && part < MOST_BYTES)
        w->most_bytes = part;
    w->is_full = (size_t)of->slots.count * sizeof(value) * LEAST_ROWS > w->most_bytes;
    return w;
}

void watch_add(row_watch *w, const value *row, const bool *is_given)
{
    if (w->is_full)
        return;
    uint32_t width = w->problem->slots.count;
    value *copy = arena_array(&w->kept, value, width + 1);
    for (uint32_t i = 0; i < width; i++)
        copy[i] = value_copy(&w->kept, row[i]);
    vec_push(w->pool, &w->rows, copy);
    if (is_given) {
        vec_push(w->pool, &w->given, arena_copy(&w->kept, is_given, width));
        w->is_any_given |= memchr(is_given, true, width) != NULL;
    }
    w->is_full = w->rows.count == WATCHED_ROWS || w->kept.held > w->most_bytes;
}

bool watch_is_full(const row_watch *w)
{
    return w->is_full;
}

bool review_may_warn(review *r)
{
    if (++r->warning_count == MOST_WARNINGS + 1)
        text_add(r->out, "further columns are dull too\n");
    return r->warning_count <= MOST_WARNINGS;
}

static void review_rows(void *argument)
{
    row_watch *w = argument;
    pool *p = w->scratch;
    term_store *ts = w->problem->terms;
    review r = {p,
                p->env,
                ts,
                w->problem,
                &w->request,
                w->rows.items,
                w->rows.count,
                arena_in(p),
                .given = w->is_any_given ? w->given.items : NULL,
                .out = &w->verdict};
    r.model = model_new(p, ts);
    review_read_columns(&r, review_add_elements(&r, w->shown));
    r.quota = quota_of(r.env, REVIEW_TICKS);

    review_room whole = room_open(&r, NO_GROUP);
    find_repeated_rows(&whole);
    room_close(&whole);
    for (uint32_t i = 0; i < r.groups.groups.count && r.warning_count <= MOST_WARNINGS; i++) {
        review_room part = room_open(&r, i);
        find_near_copies(&part);
        find_crowded_columns(&part);
        find_starved_cases(&part);
        find_crowded_positions(&part);
        room_close(&part);
    }
}

static void renew_verdict(row_watch *w)
{
    env *e = w->pool->env;
    w->verdict.length = 0;
    w->scratch = pool_new(w->pool);
    terms_mark mark = terms_here(w->problem->terms);
    bool is_done = env_protect(e, review_rows, w);
    pool_free(w->scratch);
    terms_rewind(w->problem->terms, mark);
    if (!is_done && e->failure.kind == FAILURE_MEMORY)
        env_fail_again(e);
    w->reviewed = w->rows.count;
    if (w->is_full)
        arena_free(&w->kept);
}

void watch_write_warnings(row_watch *w, text *out)
{
    if (w->rows.count >= LEAST_ROWS && w->reviewed < w->rows.count)
        renew_verdict(w);
    text_add(out, text_string(&w->verdict));
}
