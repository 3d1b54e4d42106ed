#include "theories/arith/certify.h"

#ifndef NDEBUG

#include "sat/events.h"

static void heed(arith *a, ruling r)
{
    bool arithmetic_lemma_holds = r != RULING_WRONG;
    assert(arithmetic_lemma_holds);
    a->env->counters.checks_proved += r == RULING_VALID;
    a->env->counters.checks_missed += r == RULING_UNDECIDED;
}

static bool is_true_at_root(void *core, uint32_t code)
{
    literal l = {code};
    return sat_truth(core, l) == TRUTH_TRUE && sat_level_of(core, var_of(l)) == 0;
}

/* The core never asks for the reason of a literal at the root, where the checker has every bound.
 */
static void observe_arithmetic(void *self, const sat *core, const sat_event *event)
{
    arith *a = self;
    if (event->theory && event->by == a->id &&
        (event->kind != SAT_EVENT_IMPLIED || sat_level(core) == 0))
        heed(a,
             checker_rule_on_clause(a->checker, (const uint32_t *)event->literals, event->count));
}

void certify_start(arith *a)
{
    a->checker = arith_checker_new(pool_annex(a->pool), is_true_at_root, a->core);
    sat_observe(a->core, observe_arithmetic, a);
}

static void add_terms(arith *a, arith_sum sum)
{
    for (uint32_t i = 0; i < sum.count; i++)
        checker_add_term(a->checker, sum.monomials[i].coefficient, sum.monomials[i].var);
}

void certify_variable(arith *a)
{
    checker_declare_variable(a->checker, vec_last(&a->vars).is_integer);
}

void certify_slack(arith *a)
{
    add_terms(a, slack_sum(&vec_last(&a->vars)));
    checker_define_variable(a->checker);
}

void certify_atom(arith *a)
{
    const atom *t = &vec_last(&a->atoms);
    checker_declare_atom(a->checker, t->literal.code, t->var, t->at, t->is_strict);
}

void certify_member(arith *a, arith_sum value)
{
    const distinct_member *m = &vec_last(&a->members);
    add_terms(a, value);
    checker_declare_member(a->checker, a->groups.count - 1, vec_last(&a->groups).holds.code,
                           m->in_use.code, m->var, value.constant);
}

void certify_gap(arith *a, int64_t open_end)
{
    const value_gap *gap = &vec_last(&a->gaps);
    checked_end first = {.at = num_of(gap->values.first), .exists = gap->values.first != -open_end};
    checked_end last = {.at = num_of(gap->values.last), .exists = gap->values.last != open_end};
    checker_declare_gap(a->checker, gap->when.code, gap->var, first, last);
}

/* Explanations leave out the bounds of the root, so the checker rules on those as they come. */
void certify_bound(arith *a)
{
    const arith_bound *b = &vec_last(&a->bounds);
    if (sat_level(a->core) > 0 || b->kind == BOUND_TRIAL)
        return;
    if (b->kind == BOUND_ASSERTED) {
        assert(is_true_at_root(a->core, b->reason));
        checker_assume(a->checker, b->reason);
        return;
    }
    if (b->kind == BOUND_PATH)
        difference_cite(a, b);
    else
        certify_row(a, &arith_var_at(a, b->reason)->terms, b->var, 0);
    heed(a, checker_rule_on_fact(a->checker, b->var, b->side == UPPER,
                                 (checked_end){b->at, true, b->is_strict}));
}

void certify_comparison(arith *a, literal l, arith_sum sum, bound_side zero_is)
{
    add_terms(a, sum);
    heed(a, checker_rule_on_atom(a->checker, l.code, sum.constant, zero_is == UPPER));
}

void certify_row(arith *a, const monomial_vec *terms, arith_var target, bound_ref before)
{
    num own = NUM_ZERO;
    vec_each (m, terms) {
        if (m->var == target)
            own = m->coefficient;
        else
            checker_add_term(a->checker, m->coefficient, m->var);
    }
    checker_add_term(a->checker, own, target);
    checker_hint_row(a->checker, before);
}

void certify_edge(arith *a, const arith_bound *edge)
{
    checker_add_term(a->checker, edge->side == UPPER ? NUM_ONE : NUM_MINUS_ONE, edge->var);
}

/* A path is made of asserted bounds, so it can go before all other rows. */
void certify_path(arith *a, arith_var v, bound_side s)
{
    checker_subtract_term(a->checker, s == UPPER ? NUM_ONE : NUM_MINUS_ONE, v);
    checker_hint_row(a->checker, 0);
}

void certify_split(arith *a, arith_var basic, num divisor)
{
    const sparse_row *row = &a->tableau.rows.items[basic];
    vec_each (e, &row->entries)
        checker_add_term(a->checker, e->coefficient, e->var);
    checker_subtract_term(a->checker, row->denominator, basic);
    checker_hint_split(a->checker, divisor);
}

void certify_counted(arith *a, const distinct_member *m)
{
    checker_hint_member(a->checker, (uint32_t)(m - a->members.items));
}

void certify_dropped(arith *a, arith_var v)
{
    heed(a, checker_rule_on_zero(a->checker, v));
}

#endif
