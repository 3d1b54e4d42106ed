#include "smt/sls/import.h"

#include "analysis/conjuncts.h"
#include "analysis/fixed.h"
#include "terms/copy.h"

/* The reach of a wider bit-vector would lose its ends. */
enum { MAX_SEARCHED_BITS = 499 };

/* From now on the copier gives their values for the fixed variables, whose copies get equations. */
static void fix_variables(term_copier *copier, const sls_problem *of, term_vec *equations)
{
    fixed_variable_vec fixed =
        find_fixed_variables(copier->pool, of->terms, of->formulas, of->formula_count);
    vec_each (found, &fixed) {
        term variable = term_copy(copier, found->variable);
        term constant = term_copy(copier, found->constant);
        vec_push(copier->pool, equations, term_eq(copier->to, variable, constant));
        term_copier_bind(copier, found->variable, constant);
        copier->rebuilds = true;
    }
}

static bool is_supported(const term_store *ts, term t)
{
    if (is_by_zero(ts, t))
        return true;
    bool is_narrow = term_width(ts, t) <= (num_can_be_big() ? MAX_SEARCHED_BITS : 30);
    bool has_numbers = sort_of(ts, t) <= SORT_STRING || (term_width(ts, t) > 0 && is_narrow);
    if (kind_of(ts, t) == TERM_VAR || operator_of(ts, t)->theory == THEORY_BITVECTORS)
        return has_numbers;
    if (sort_of(ts, t) == SORT_REGEX) {
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            if (sort_of(ts, term_arg(ts, t, i)) != SORT_REGEX &&
                !term_is_constant(ts, term_arg(ts, t, i)))
                return false;
        return kind_of(ts, t) == TERM_REGEX_OP;
    }
    if (kind_of(ts, t) == TERM_STRING_OP)
        return term_data(ts, t) != STRING_SAME_REGEX;
    return has_numbers && (term_is_basic(ts, t) || term_is_constant(ts, t));
}

static bool copy_terms(term_copier *copier, const term *from, uint32_t count, term_vec *to)
{
    for (uint32_t i = 0; i < count; i++) {
        vec_push(copier->pool, to, term_copy(copier, from[i]));
        if (vec_last(to) == NO_TERM)
            return false;
    }
    return true;
}

bool import_problem(pool *scratch, sls_graph *g, const sls_problem *of, term_vec *variables,
                    term_vec *watched)
{
    enum { TICKS_PER_TERM = 16 };
    term_copier copier = term_copier_in(scratch, of->terms, g->terms);
    term_vec whole = {0}, conjuncts = {0};
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (is_by_zero(of->terms, of->variables[i])) {
            vec_push(scratch, variables, term_var(g->terms, SORT_INT, NULL));
            vec_push(scratch, &whole,
                     term_eq(g->terms, vec_last(variables), term_int(g->terms, 0)));
        } else if (!copy_terms(&copier, of->variables + i, 1, variables)) {
            return false;
        }
    }
    term first_other = terms_count(g->terms);
    fix_variables(&copier, of, &whole);
    if (!copy_terms(&copier, of->formulas, of->formula_count, &whole) ||
        !copy_terms(&copier, of->watched, of->watched_count, watched))
        return false;
    map_free(scratch, &copier.copies);
    for (term t = TRUE_TERM; t < terms_count(g->terms); t++)
        if ((t >= first_other && kind_of(g->terms, t) == TERM_VAR && !is_by_zero(g->terms, t)) ||
            !is_supported(g->terms, t))
            return false;
    conjunct_splitter splitter = {.pool = scratch, .terms = g->terms};
    vec_each (formula, &whole)
        append_conjuncts(&splitter, *formula, &conjuncts);
    vec_append(g->pool, &g->formulas, conjuncts.items, conjuncts.count);
    env_charge(scratch->env, TICKS_PER_TERM * (uint64_t)terms_count(g->terms));
    return true;
}
