#include "smt/sls/import.h"

#include "analysis/conjuncts.h"
#include "terms/copy.h"

typedef struct {
    term variable;
    term ends[2]; /* the last constants that were seen below and above it, or NO_TERM */
} constant_bounds;

typedef struct {
    pool *pool;
    const term_store *terms;
    map position_of; /* of a variable in `bounds` */
    vec(constant_bounds) bounds;
} bounds_reader;

/* The constant that a term is known to be, or NO_TERM. */
static term constant_of(const bounds_reader *r, term t)
{
    uint32_t at = map_get(&r->position_of, t);
    if (at == MAP_NONE)
        return kind_of(r->terms, t) == TERM_NUMBER ? t : NO_TERM;
    const term *ends = r->bounds.items[at].ends;
    return ends[0] == ends[1] ? ends[0] : NO_TERM;
}

/* Whether it is `not (a <= b)` for known numbers that are in order. */
static bool is_known_to_fail(const bounds_reader *r, term t)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, t) != TERM_NOT || kind_of(ts, term_arg(ts, t, 0)) != TERM_LE)
        return false;
    const term *sides = term_args(ts, term_arg(ts, t, 0));
    term low = constant_of(r, sides[0]), high = constant_of(r, sides[1]);
    return low && high && !num_less(term_number_value(ts, high), term_number_value(ts, low));
}

static void note_bound(bounds_reader *r, term comparison)
{
    const term_store *ts = r->terms;
    for (uint32_t side = 0; side < 2; side++) {
        term variable = term_arg(ts, comparison, !side), end = term_arg(ts, comparison, side);
        if (kind_of(ts, variable) != TERM_VAR || kind_of(ts, end) != TERM_NUMBER ||
            sort_of(ts, variable) != sort_of(ts, end) || constant_of(r, variable) != NO_TERM)
            continue;
        if (map_get(&r->position_of, variable) == MAP_NONE) {
            map_put(r->pool, &r->position_of, variable, r->bounds.count);
            vec_push(r->pool, &r->bounds, (constant_bounds){.variable = variable});
        }
        r->bounds.items[map_get(&r->position_of, variable)].ends[side] = end;
    }
}

/* In the order written, so that an outer list is known before the lengths of those in it. */
static void read_bounds(bounds_reader *r, const term *formulas, uint32_t count)
{
    const term_store *ts = r->terms;
    term_vec pending = {0};
    map opened = {0};
    for (uint32_t i = 0; i < count; i++) {
        vec_push(r->pool, &pending, formulas[i]);
        while (pending.count > 0) {
            term t = vec_pop(&pending);
            if (kind_of(ts, t) == TERM_LE) {
                note_bound(r, t);
            } else if (kind_of(ts, t) == TERM_AND && map_get(&opened, t) == MAP_NONE) {
                map_put(r->pool, &opened, t, 0);
                for (uint32_t k = term_arity(ts, t); k-- > 0;)
                    vec_push(r->pool, &pending, term_arg(ts, t, k));
            } else if (kind_of(ts, t) == TERM_OR && term_arity(ts, t) == 2 &&
                       is_known_to_fail(r, term_arg(ts, t, 0))) {
                vec_push(r->pool, &pending, term_arg(ts, t, 1));
            }
        }
    }
}

/* From now on the copier gives their values for the fixed variables, whose copies get equations. */
static void fix_variables(term_copier *copier, const sls_problem *of, term_vec *equations)
{
    bounds_reader r = {.pool = pool_new(copier->pool), .terms = of->terms};
    read_bounds(&r, of->formulas, of->formula_count);
    vec_each (found, &r.bounds) {
        if (constant_of(&r, found->variable) == NO_TERM)
            continue;
        term variable = term_copy(copier, found->variable),
             fixed = term_copy(copier, found->ends[0]);
        vec_push(copier->pool, equations, term_eq(copier->to, variable, fixed));
        term_copier_bind(copier, found->variable, fixed);
        copier->rebuilds = true;
    }
    pool_free(r.pool);
}

static bool is_supported(const term_store *ts, term t)
{
    if (is_by_zero(ts, t))
        return true;
    if (kind_of(ts, t) == TERM_VAR)
        return sort_of(ts, t) <= SORT_STRING;
    if (sort_of(ts, t) == SORT_REGEX) {
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            if (sort_of(ts, term_arg(ts, t, i)) != SORT_REGEX &&
                !term_is_constant(ts, term_arg(ts, t, i)))
                return false;
        return kind_of(ts, t) == TERM_REGEX_OP;
    }
    if (kind_of(ts, t) == TERM_STRING_OP)
        return term_data(ts, t) != STRING_SAME_REGEX;
    return sort_of(ts, t) <= SORT_STRING && (term_is_basic(ts, t) || term_is_constant(ts, t));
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
