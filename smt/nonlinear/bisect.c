/* Branch and prune over the ranges of the formulas (analysis/ranges/search.c). */
#include "analysis/ranges/ranges.h"
#include "smt/nonlinear/nonlinear.h"

typedef struct {
    range_search search; /* first, so that it leads back here */
    const check_question *question;
    ranges ranges;
} box_search;

static void try_point(range_search *search)
{
    const box_search *b = (box_search *)search;
    ranges_fill_model(&b->ranges, b->question->model);
    search->has_model = solves_question(b->question, b->question->model);
}

/* A refutation does not say which assumptions it needs, so the core has them all. */
answer check_by_bisection(const check_question *q, work_quota quota)
{
    pool *p = pool_new(q->pool);
    box_search b = {{.quota = quota, .consider = try_point}, q, ranges_in(p, q->model->terms)};
    ranges *r = &b.ranges;
    ranges_assume_all(r, q->assertions);
    ranges_assume_all(r, q->assumptions);
    ranges_list_leaves(r);
    bool is_complete = !ranges_sweep(r) ||
                       (!r->is_opaque && !ranges_are_stopped(r) && ranges_search(r, &b.search));
    pool_free(p);
    if (b.search.has_model)
        return ANSWER_SAT;
    if (!is_complete)
        return ANSWER_UNKNOWN;
    vec_append(q->pool, q->core, q->assumptions->items, q->assumptions->count);
    return ANSWER_UNSAT;
}
