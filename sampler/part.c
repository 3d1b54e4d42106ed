#include "sampler/part.h"

#include "smt/bridge/bridge.h"
#include "terms/copy.h"
#include "terms/strings.h"

/* Copying pays only if the store has more terms than SMALL_STORE plus these for each root. */
enum { SMALL_STORE = 512, TERMS_PER_ROOT = 16 };

/* Tables by term are as long as the store, so many small parts of one large problem would take
 * quadratic time. A copy of a part in a store of its own keeps them short. */
part part_isolated(pool *p, const part *of)
{
    uint32_t count = of->variable_count + of->formula_count;
    if (terms_count(of->terms) < SMALL_STORE + TERMS_PER_ROOT * (uint64_t)count)
        return *of;
    pool *scratch = pool_new(p);
    term_copier c = term_copier_in(scratch, of->terms, terms_new(p));
    term *copies = pool_array(p, term, count);
    bool is_whole = true;
    for (uint32_t i = 0; i < count && is_whole; i++) {
        copies[i] = term_copy(&c, i < of->variable_count ? of->variables[i]
                                                         : of->formulas[i - of->variable_count]);
        is_whole = copies[i] != NO_TERM;
    }
    pool_free(scratch);
    if (!is_whole)
        return *of;
    return (part){c.to, copies, copies + of->variable_count, of->variable_count, of->formula_count};
}

components part_components(pool *p, const part *of)
{
    components st = components_in(p, of->terms);
    for (uint32_t i = 0; i < of->variable_count; i++)
        components_add_variable(&st, of->variables[i]);
    for (uint32_t i = 0; i < of->formula_count; i++)
        components_add_formula(&st, of->formulas[i]);
    return st;
}

problem *part_problem(pool *p, const part *of)
{
    problem *whole = pool_make(p, problem);
    *whole = problem_in(p, of->terms);
    for (uint32_t i = 0; i < of->variable_count; i++)
        problem_add_variable(whole, of->variables[i]);
    for (uint32_t i = 0; i < of->formula_count; i++)
        vec_push(p, &whole->constraints, (constraint){.formula = of->formulas[i]});
    return whole;
}

bool part_has_string(const part *of)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) == SORT_STRING)
            return true;
    return false;
}

bool part_has_bit_vector(const part *of)
{
    const term_store *ts = of->terms;
    for (uint32_t i = 0; i < of->variable_count; i++) {
        sort s = sort_of(ts, of->variables[i]);
        if (sort_is_bits(ts, s))
            return true;
        for (uint32_t k = 0; sort_is_table(ts, s) && k < sort_describe(ts, s)->part_count; k++)
            if (sort_is_bits(ts, sort_describe(ts, s)->parts[k]))
                return true;
    }
    return false;
}

part_features part_features_of(pool *parent, const part *of)
{
    const term_store *ts = of->terms;
    pool *p = pool_new(parent);
    part_features found = {0};
    map seen = {0};
    term_vec stack = {0};
    vec_append(p, &stack, of->formulas, of->formula_count);
    while (stack.count > 0) {
        term t = vec_pop(&stack);
        if (map_get(&seen, t) != MAP_NONE)
            continue;
        map_put(p, &seen, t, 0);
        found.bits |= term_width(ts, t) > 0;
        found.masks |= bit_use_of(ts, t) == BIT_USE_MASK;
        found.size++;
        vec_append(p, &stack, term_args(ts, t), term_arity(ts, t));
    }
    pool_free(p);
    return found;
}

part part_of_group(const components *st, const group *g)
{
    term *variables = pool_array(st->pool, term, g->member_count + g->formula_count);
    term *formulas = variables + g->member_count;
    for (uint32_t i = 0; i < g->member_count; i++)
        variables[i] = st->members.items[g->members[i]].variable;
    for (uint32_t i = 0; i < g->formula_count; i++)
        formulas[i] = st->formulas.items[g->formulas[i]];
    return (part){st->terms, variables, formulas, g->member_count, g->formula_count};
}

term_vec part_subterms(pool *p, const part *of)
{
    term_vec subterms = {0};
    walker w = walker_in(p, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        walker_add(&w, of->formulas[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            vec_push(p, &subterms, t);
    }
    return subterms;
}

solver *part_solver(pool *p, const part *of)
{
    solver *s = solver_new(p, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++)
        solver_assert(s, of->formulas[i]);
    return s;
}

answer check_within(solver *s, const env *e, work_quota quota)
{
    if (quota_is_spent(e, quota))
        return ANSWER_UNKNOWN;
    solver_limit_work(s, quota.end ? quota.end - e->budget.work + 1 : 0);
    return solver_check(s, NULL, 0);
}

bool part_is_refuted(pool *p, const part *of)
{
    enum { TICKS = 1000000 };
    terms_mark mark = terms_here(of->terms);
    solver *s = part_solver(p, of);
    solver_limit_work(s, TICKS);
    answer found = solver_check(s, NULL, 0);
    solver_free(s);
    terms_rewind(of->terms, mark);
    return found == ANSWER_UNSAT;
}

void part_read_model(const part *of, model *m, arena *a, value *values)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        values[i] = value_copy(a, model_eval(m, of->variables[i]));
}

bool part_excludes_string(pool *parent, const part *of, term string, term regex)
{
    enum { TICKS = 200000 };
    enum { HAS_IT = 1, HAS_OTHER = 2 };
    term_store *ts = of->terms;
    pool *p = pool_new(parent);
    terms_mark mark = terms_here(ts);
    term_vec subterms = part_subterms(p, of);
    term_map strings = {0};
    vec_each (t, &subterms) {
        bool is_string = kind_of(ts, *t) == TERM_VAR && sort_of(ts, *t) == SORT_STRING;
        uint32_t found = !is_string ? 0 : *t == string ? HAS_IT : HAS_OTHER;
        for (uint32_t i = 0; i < term_arity(ts, *t); i++)
            found |= term_map_get(&strings, term_arg(ts, *t, i), 0);
        term_map_set(p, &strings, *t, found);
    }
    solver *s = solver_new(p, ts);
    for (uint32_t i = 0; i < of->formula_count; i++)
        if (term_map_get(&strings, of->formulas[i], 0) == HAS_IT)
            solver_assert(s, of->formulas[i]);
    solver_assert(s, term_in_regex(ts, string, regex));
    solver_limit_work(s, TICKS);
    answer found = solver_check(s, NULL, 0);
    pool_free(p);
    terms_rewind(ts, mark);
    return found == ANSWER_UNSAT;
}
