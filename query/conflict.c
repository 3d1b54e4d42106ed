#include "query/conflict.h"

#include "smt/solver.h"

conflict conflict_find(pool *p, const problem *pr)
{
    pool *scratch = pool_new(p);
    solver *s = solver_new(scratch, pr->terms);
    term_vec assumed = {0};
    term_map stated_by = {0};
    for (uint32_t i = 0; i < pr->constraints.count; i++) {
        const constraint *c = &pr->constraints.items[i];
        if (!constraint_is_rule(pr->terms, c)) {
            solver_assert(s, c->formula);
        } else if (!term_map_has(&stated_by, c->formula)) {
            term_map_set(scratch, &stated_by, c->formula, i);
            vec_push(scratch, &assumed, c->formula);
        }
    }
    conflict found = {.answer = solver_check(s, assumed.items, assumed.count)};
    if (found.answer == ANSWER_UNSAT) {
        found.minimal = solver_minimize_core(s);
        vec_each (formula, solver_core(s))
            vec_push(p, &found.constraints, term_map_get(&stated_by, *formula, 0));
    }
    pool_free(scratch);
    return found;
}
