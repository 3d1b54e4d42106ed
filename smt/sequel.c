#include "smt/sequel.h"

enum { MAX_FAILURES = 20 };

sequel *sequel_new(pool *p, term_store *ts)
{
    sequel *q = pool_make(p, sequel);
    *q = (sequel){.ranges = ranges_in(p, ts), .old = walker_in(p, ts)};
    return q;
}

void sequel_forget(sequel *q)
{
    walker_forget(&q->old);
    q->walked = 0;
}

static bool is_old(const sequel *q, term t)
{
    return term_map_has(&q->old.seen, t);
}

/* The ranges have the new assertions. */
static bool find_new_values(sequel *q, model *m)
{
    ranges *r = &q->ranges;
    ranges_list_leaves(r);
    if (r->is_opaque)
        return false;
    vec_each (leaf, &r->leaves) {
        term variable = node_at(r, *leaf)->term;
        if (!is_old(q, variable))
            continue;
        value now = model_eval(m, variable);
        ranges_fix(r, *leaf,
                   now.kind == VALUE_BOOL ? num_of(now.index) : num_copy(&r->numbers, now.number));
    }
    if (!ranges_sweep(r) || !ranges_dive(r, (dive_aim){.side = LOW}, NO_NODE))
        return false;
    vec_each (leaf, &r->leaves)
        if (!is_old(q, node_at(r, *leaf)->term))
            model_set(m, node_at(r, *leaf)->term, ranges_value(r, *leaf));
    return true;
}

bool sequel_extend(sequel *q, model *m, const term_vec *assertions, uint32_t confirmed)
{
    if (q->pause > 0) {
        q->pause--;
        return false;
    }
    for (; q->walked < confirmed; q->walked++)
        for (walker_add(&q->old, assertions->items[q->walked]); walker_next(&q->old) != NO_TERM;)
            continue;
    model_forget_results(m);
    ranges_mark empty = ranges_here(&q->ranges);
    for (uint32_t i = confirmed; i < assertions->count; i++)
        ranges_assume(&q->ranges, assertions->items[i]);
    bool holds = find_new_values(q, m);
    ranges_undo(&q->ranges, empty);
    arena_clear(&q->ranges.numbers);
    for (uint32_t i = confirmed; i < assertions->count && holds; i++)
        holds = model_holds(m, assertions->items[i]);
    q->failures = holds ? q->failures / 2 : q->failures + (q->failures < MAX_FAILURES);
    q->pause = holds ? 0 : (1U << q->failures) - 1;
    return holds;
}
