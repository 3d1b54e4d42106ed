/* If the rules leave an optional value no typical one, it could still be "typical" in every row, by
 * being missing. The same goes for the elements of a list. Such a target must not be pursued. */
#include "analysis/typical.h"
#include "sampler/plan.h"
#include "sampler/request.h"

enum { VACUITY_TICKS = 1 << 22 };

/* That one of the values which may be missing is there; TRUE_TERM if there are none. */
static term some_value_in_use(pool *p, term_store *ts, const target_frequency *target,
                              const sample_request *request)
{
    term_vec traits = {0}, uses = {0};
    append_traits(&(conjunct_splitter){p, ts, .keeps_negations = true}, target, &traits);
    walker walk = walker_in(p, ts);
    vec_each (trait, &traits) {
        walker_add(&walk, *trait);
        for (term t; (t = walker_next(&walk)) != NO_TERM;) {
            const slot *s = kind_of(ts, t) == TERM_VAR ? request_slot(request, t) : NULL;
            if (s && !slot_is_shape(s) && s->in_use != TRUE_TERM)
                vec_push(p, &uses, s->in_use);
        }
    }
    return uses.count == 0 ? TRUE_TERM : term_any(ts, uses.items, uses.count);
}

bool target_is_vacuous(pool *parent, const part *of, const target_frequency *target,
                       const target_frequency *earlier, uint32_t count,
                       const sample_request *request)
{
    term_store *ts = of->terms;
    pool *p = pool_new(parent);
    term asked[] = {some_value_in_use(p, ts, target, request), target->formula};
    bool is_vacuous = false;
    if (asked[0] != TRUE_TERM) {
        solver *rules = part_solver(p, of);
        for (uint32_t i = 0; i < count; i++) {
            const target_frequency *t = &earlier[i];
            if (t->is_declared)
                solver_assert(rules, term_implies(ts, t->given ? t->given : TRUE_TERM, t->formula));
        }
        solver_limit_work(rules, VACUITY_TICKS);
        is_vacuous = solver_check(rules, asked, 2) == ANSWER_UNSAT &&
                     solver_check(rules, asked, 1) != ANSWER_UNSAT;
    }
    pool_free(p);
    return is_vacuous;
}
