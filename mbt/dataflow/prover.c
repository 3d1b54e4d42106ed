#include "mbt/dataflow/prover.h"

#include "base/sort.h"
#include "terms/build.h"

prover *prover_new(pool *p, const encoding *e, bool from_anywhere)
{
    prover *v = pool_make(p, prover);
    v->path = (unrolling){.pool = p, .encoding = e, .from_anywhere = from_anywhere};
    v->terms = e->system.terms;
    v->solver = solver_new(p, v->terms);
    if (!from_anywhere)
        solver_assert(v->solver, e->first_ranges);
    return v;
}

static void assert_invariant(prover *v, term invariant, uint32_t step)
{
    term holds = unrolled(&v->path, invariant, step);
    solver_assert(v->solver, term_implies(v->terms, v->path.steps.items[step].valid, holds));
}

term prover_reach(prover *v, uint32_t step)
{
    for (uint32_t next = v->path.steps.count; next <= step; next++) {
        unroll_step(&v->path);
        solver_assert(v->solver, unrolled(&v->path, v->path.encoding->ranges, next));
        vec_each (invariant, &v->invariants)
            assert_invariant(v, *invariant, next);
    }
    return v->path.steps.items[step].valid;
}

void prover_add_invariant(prover *v, term invariant)
{
    vec_push(v->path.pool, &v->invariants, invariant);
    for (uint32_t step = 0; step < v->path.steps.count; step++)
        assert_invariant(v, invariant, step);
}

answer prover_check(prover *v, term_vec *assumptions, term_vec *choices)
{
    choices->count = sort_unique(choices->items, choices->count);
    term any = term_any(v->terms, choices->items, choices->count);
    if (any == FALSE_TERM)
        return ANSWER_UNSAT;
    if (quota_is_spent(v->terms->env, v->quota))
        return ANSWER_UNKNOWN;
    vec_push(v->path.pool, assumptions, any);
    uint64_t left = v->quota.end - v->terms->env->budget.work;
    solver_limit_work(v->solver, v->check_work < left ? v->check_work : left);
    return solver_check(v->solver, assumptions->items, assumptions->count);
}

sequence prover_witness(prover *v, arena *a, uint32_t length)
{
    const netlist *c = v->path.encoding->netlist;
    sequence test = {arena_array(a, num, (size_t)length * c->stimuli.count + 1), length};
    for (uint32_t step = 0; step < length; step++) {
        for (uint32_t i = 0; i < c->stimuli.count; i++) {
            term chosen = unrolled(&v->path, v->path.encoding->stimuli[i], step);
            value found = model_eval(solver_model(v->solver), chosen);
            sequence_row(c, test, step)[i] =
                found.kind == VALUE_BOOL ? num_of(found.index) : num_copy(a, found.number);
        }
    }
    return test;
}

/* Drops candidates until all hold at a step, given that they hold at the `assumed` first steps. */
static bool drop_refuted(prover *v, uint32_t step, uint32_t assumed, term_vec *candidates)
{
    pool *p = v->path.pool;
    term valid = prover_reach(v, step);
    term_vec assumptions = {0};
    term_vec failures = {0};
    answer result;
    do {
        assumptions.count = failures.count = 0;
        vec_push(p, &assumptions, valid);
        vec_each (claim, candidates) {
            for (uint32_t before = 0; before < assumed; before++)
                vec_push(p, &assumptions, unrolled(&v->path, *claim, before));
            vec_push(p, &failures, term_not(v->terms, unrolled(&v->path, *claim, step)));
        }
        result = prover_check(v, &assumptions, &failures);
        if (result == ANSWER_SAT) {
            uint32_t kept = 0;
            vec_each (claim, candidates)
                if (model_holds(solver_model(v->solver), unrolled(&v->path, *claim, step)))
                    candidates->items[kept++] = *claim;
            candidates->count = kept;
        }
    } while (result == ANSWER_SAT);
    vec_free(p, &assumptions);
    vec_free(p, &failures);
    return result == ANSWER_UNSAT;
}

/* The shortest counterexample passes through no state twice. */
static void require_new_state(prover *v, uint32_t step)
{
    pool *p = v->path.pool;
    uint32_t slots = v->path.encoding->system.state.slots.count;
    term *differs = pool_array(p, term, slots + 1);
    for (uint32_t before = 0; before < step; before++) {
        for (uint32_t i = 0; i < slots; i++)
            differs[i] = term_ne(v->terms, v->path.steps.items[before].state[i],
                                 v->path.steps.items[step].state[i]);
        solver_assert(v->solver, term_any(v->terms, differs, slots));
    }
    pool_release(p, differs, (slots + 1) * sizeof *differs);
}

static bool is_finite(const encoding *e)
{
    vec_each (part, &e->system.state.slots)
        if (sort_of(e->system.terms, part->variable) != SORT_BOOL)
            return false;
    return true;
}

bool prove_by_induction(prover *base, prover *step, uint32_t k, term_vec *candidates)
{
    bool decided = true;
    for (uint32_t at = 0; decided && at < k; at++)
        decided = drop_refuted(base, at, 0, candidates);
    for (uint32_t at = step->path.steps.count; decided && at <= k; at++) {
        prover_reach(step, at);
        if (is_finite(step->path.encoding))
            require_new_state(step, at);
    }
    decided = decided && drop_refuted(step, k, k, candidates);
    if (!decided)
        candidates->count = 0;
    return decided;
}

void refute_prophecies(prover *anywhere, prophecy_vec *candidates)
{
    unrolling *path = &anywhere->path;
    term valid = prover_reach(anywhere, 0);
    term_vec assumptions = {0};
    term_vec fulfilments = {0};
    for (answer result = ANSWER_SAT; result == ANSWER_SAT;) {
        assumptions.count = fulfilments.count = 0;
        vec_push(path->pool, &assumptions, valid);
        vec_each (one, candidates) {
            vec_push(path->pool, &assumptions,
                     term_not(anywhere->terms, unrolled(path, one->made, 0)));
            vec_push(path->pool, &fulfilments, unrolled(path, one->fulfilled, 0));
        }
        result = prover_check(anywhere, &assumptions, &fulfilments);
        uint32_t kept = 0;
        vec_each (one, candidates)
            if (result == ANSWER_UNSAT ||
                (result == ANSWER_SAT &&
                 !model_holds(solver_model(anywhere->solver), unrolled(path, one->fulfilled, 0))))
                candidates->items[kept++] = *one;
        candidates->count = kept;
    }
}
