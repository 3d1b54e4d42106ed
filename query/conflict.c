/* Why a problem has no solution: rules that cannot hold together, and can if any one is left out.
 */
#include "query/internal.h"

#include "terms/walk.h"

/* Without a bound on a length or a factor, the other rules may be too hard to decide. So a check
 * of fewer rules gets these ticks, and so many times those of the check of all. */
enum { FREE_TRIAL_TICKS = 1 << 23, TRIAL_SHARE = 16 };

/* The indices of the constraints, ascending. Sets the outcome. */
static index_vec find_conflict(query *q)
{
    const problem *p = q->problem;
    pool *scratch = pool_new(query_pool(q));
    solver *s = solver_new(scratch, q->terms);
    term_vec assumed = {0};
    term_map stated_by = {0};
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        if (!constraint_is_rule(q->terms, c)) {
            solver_assert(s, c->formula);
        } else if (!term_map_has(&stated_by, c->formula)) {
            term_map_set(scratch, &stated_by, c->formula, i);
            vec_push(scratch, &assumed, c->formula);
        }
    }
    index_vec members = {0};
    const env *e = q->terms->env;
    uint64_t began = e->budget.work;
    q->outcome = (query_outcome){solver_check(s, assumed.items, assumed.count), NULL};
    if (q->outcome.answer == ANSWER_UNKNOWN)
        q->outcome.reason = "the constraints in conflict were not found";
    if (q->outcome.answer == ANSWER_UNSAT) {
        solver_limit_work(s, FREE_TRIAL_TICKS + TRIAL_SHARE * (e->budget.work - began));
        if (!solver_minimize_core(s))
            q->outcome.reason = "a limit ended the search for fewer";
        vec_each (formula, solver_core(s))
            vec_push(query_pool(q), &members, term_map_get(&stated_by, *formula, 0));
    }
    pool_free(scratch);
    return members;
}

/* A list has only as many slots as its declared size allows, so a conflict over its elements may
 * rest on that size without naming it. The size is declared by the first constraint on the length.
 * Likewise, a bit operator has only as many bits as the declared ranges of its operands need.
 */
static void give_sizes(query *q, const index_vec *members)
{
    const problem *p = q->problem;
    walker w = walker_in(query_pool(q), p->terms);
    vec_each (index, members)
        for (walker_add(&w, p->constraints.items[*index].formula); walker_next(&w);)
            continue;
    term_map lengths = {0};
    vec_each (length, &p->slots)
        if (length->kind == SLOT_LENGTH && term_map_has(&w.seen, length->variable))
            term_map_set(query_pool(q), &lengths, length->variable, 0);

    walker stated = walker_in(query_pool(q), p->terms);
    for (uint32_t i = 0, next = 0; i < p->constraints.count; i++) {
        const constraint *c = &p->constraints.items[i];
        bool is_member = next < members->count && members->items[next] == i;
        bool is_size = false;
        if (is_member)
            next++;
        if (c->structural)
            continue;
        walker_add(&stated, c->formula);
        for (term t; (t = walker_next(&stated)) != NO_TERM;)
            is_size |=
                term_map_has(&lengths, t) ||
                (c->is_trusted && kind_of(q->terms, t) == TERM_VAR && term_map_has(&w.seen, t));
        if (is_size && !is_member)
            query_give(q, (query_row){.constraint = c, .is_given = true});
    }
}

static void start_conflict(query *q)
{
    index_vec members = find_conflict(q);
    vec_each (index, &members)
        query_give(q, (query_row){.constraint = &q->problem->constraints.items[*index]});
    give_sizes(q, &members);
}

const question_methods conflict_methods = {.start = start_conflict};
