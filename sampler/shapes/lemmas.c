/* Consequences of a part's formulas that let propagation refute partial shapes. */
#include "sampler/shapes/narrowing.h"
#include "sampler/subterms.h"
#include "terms/datatypes.h"

enum { INDUCTION_TICKS = 300000, MAX_CONJECTURES = 16 };

/* ---- Roots that an equation defines ---- */

static term definition_in(walker *w, term formula, term root)
{
    for (uint32_t side = 0; kind_of(w->terms, formula) == TERM_EQ && side < 2; side++) {
        term other = term_arg(w->terms, formula, 1 - side);
        if (term_arg(w->terms, formula, side) == root && !is_subterm_of(w, root, other))
            return other;
    }
    return NO_TERM;
}

/* Replaces the root by its definition in `restated`. False if it has none there. */
static bool eliminate_variable(pool *scratch, term_store *ts, term_vec *restated, term root)
{
    walker w = walker_in(scratch, ts);
    term body = NO_TERM;
    for (uint32_t i = 0; i < restated->count && body == NO_TERM; i++)
        body = definition_in(&w, restated->items[i], root);
    if (body == NO_TERM)
        return false;
    substitution s = substitution_in(scratch, ts);
    substitution_bind(&s, root, body);
    vec_each (formula, restated)
        *formula = substitute(&s, *formula);
    return true;
}

void narrowing_set_defined_roots_last(narrowing *n)
{
    pool *scratch = pool_new(n->pool);
    term_vec restated = {0};
    vec_append(scratch, &restated, n->open.items, n->open.count);
    for (uint32_t i = 0; i < n->part.variable_count; i++)
        if (n->is_plain[i] &&
            sort_has_fields(n->part.terms, sort_of(n->part.terms, n->part.variables[i])))
            eliminate_variable(scratch, n->part.terms, &restated, n->part.variables[i]);
    n->free_roots = n->roots.count;
    for (uint32_t root = n->roots.count; root-- > 0 && n->free_roots > 1;) {
        uint32_t variable = n->roots.items[root];
        if (!eliminate_variable(scratch, n->part.terms, &restated, n->part.variables[variable]))
            continue;
        n->roots.items[root] = n->roots.items[--n->free_roots];
        n->roots.items[n->free_roots] = variable;
    }
    for (uint32_t i = 0; i < restated.count; i++)
        if (restated.items[i] != n->open.items[i])
            vec_push(n->pool, &n->open, restated.items[i]);
    pool_free(scratch);
}

/* ---- Sums that the rules keep from being negative ---- */

/* Whether it is a call on the root and constants. */
static bool is_call_on(const term_store *ts, term t, term root)
{
    bool has_root = false;
    for (uint32_t i = 0; kind_of(ts, t) == TERM_APPLY && i < term_arity(ts, t); i++) {
        if (term_arg(ts, t, i) != root && !term_is_constant(ts, term_arg(ts, t, i)))
            return false;
        has_root |= term_arg(ts, t, i) == root;
    }
    return has_root;
}

static term lemma_for(narrowing *n, shape_lemma lemma, term datum)
{
    substitution *s = &n->reducer.instance;
    substitution_clear(s);
    substitution_bind(s, lemma.variable, datum);
    return substitute(s, lemma.formula);
}

/* By structural induction: no constructor breaks the lemma if its parts keep it. */
static bool is_provable(narrowing *n, shape_lemma lemma)
{
    term_store *ts = n->part.terms;
    sort of = sort_of(ts, lemma.variable);
    const datatype *d = datatype_of(ts, of);
    bool holds = true;
    for (uint32_t c = 0; c < d->constructor_count && holds; c++) {
        solver *s = solver_new(n->pool, ts);
        n->args.count = 0;
        for (uint32_t i = 0; i < d->constructors[c].field_count; i++) {
            term field_value =
                term_var(ts, d->fields[d->constructors[c].first_field + i].sort, NULL);
            vec_push(n->pool, &n->args, field_value);
            if (sort_of(ts, field_value) == of)
                solver_assert(s, lemma_for(n, lemma, field_value));
        }
        term whole = term_construct(ts, of, c, n->args.items);
        solver_assert(s, term_not(ts, lemma_for(n, lemma, whole)));
        solver_limit_work(s, INDUCTION_TICKS);
        holds = solver_check(s, NULL, 0) == ANSWER_UNSAT;
        solver_free(s);
    }
    return holds;
}

void narrowing_prove_lemmas(narrowing *n)
{
    term_store *ts = n->part.terms;
    uint32_t conjectures = 0;
    vec_each (hole, &n->holes) {
        term premise = TRUE_TERM;
        for (uint32_t i = n->first_open; i < n->open.count; i++)
            if (is_call_on(ts, n->open.items[i], hole->variable))
                premise = term_and(ts, premise, n->open.items[i]);
        vec_each (call, &n->reducer.calls) {
            if (premise == TRUE_TERM || !sort_is_numeric(sort_of(ts, *call)) ||
                !is_call_on(ts, *call, hole->variable) ||
                result_bounds_formula(&n->result_bounds, term_data(ts, *call), *call) !=
                    TRUE_TERM ||
                conjectures++ >= MAX_CONJECTURES)
                continue;
            shape_lemma lemma = {hole->variable,
                                 term_implies(ts, premise, term_le(ts, term_int(ts, 0), *call))};
            if (is_provable(n, lemma))
                vec_push(n->pool, &n->lemmas, lemma);
        }
    }
}

/* ---- Telling the ranges ---- */

/* For the greater or the lesser of two numbers: that it is at least, or at most, both. */
static term bounds_of_extreme(term_store *ts, term choice)
{
    const term *args = term_args(ts, choice);
    bool is_negated = kind_of(ts, args[0]) == TERM_NOT;
    term test = is_negated ? term_arg(ts, args[0], 0) : args[0];
    if (kind_of(ts, test) != TERM_LE)
        return TRUE_TERM;
    term x = term_arg(ts, test, 0), y = term_arg(ts, test, 1);
    term if_ascending = args[is_negated ? 2 : 1], otherwise = args[is_negated ? 1 : 2];
    if (if_ascending == y && otherwise == x)
        return term_and(ts, term_le(ts, x, choice), term_le(ts, y, choice));
    if (if_ascending == x && otherwise == y)
        return term_and(ts, term_le(ts, choice, x), term_le(ts, choice, y));
    return TRUE_TERM;
}

void narrowing_assume_lemmas(narrowing *n, term first_new)
{
    term_store *ts = n->part.terms;
    vec_each (call, &n->reducer.calls)
        if (*call >= first_new)
            ranges_assume(&n->ranges,
                          result_bounds_formula(&n->result_bounds, term_data(ts, *call), *call));
    vec_each (choice, &n->reducer.choices)
        if (*choice >= first_new)
            ranges_assume(&n->ranges, bounds_of_extreme(ts, *choice));
    for (uint32_t i = n->holes.count; i-- > 0 && n->holes.items[i].variable >= first_new;)
        vec_each (lemma, &n->lemmas)
            if (sort_of(ts, lemma->variable) == sort_of(ts, n->holes.items[i].variable))
                ranges_assume(&n->ranges, lemma_for(n, *lemma, n->holes.items[i].variable));
}
