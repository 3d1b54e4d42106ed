#include "sampler/uniform/arrangement.h"

#include "base/sort.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/plan.h"
#include "sampler/row_set.h"
#include "terms/build.h"

enum { LARGE_DISTINCT = 64, COUNT_TICKS = 10000000 };

/* ---- Recognising one ---- */

/* How many pairs of variables the formula sets apart, if that is all that it does, but for setting
 * them apart from some constants. Those go to a list. */
static uint64_t pairs_set_apart(pool *p, const term_store *ts, term formula, term_vec *constants)
{
    bool is_pair =
        kind_of(ts, formula) == TERM_NOT && kind_of(ts, term_arg(ts, formula, 0)) == TERM_EQ;
    term t = is_pair ? term_arg(ts, formula, 0) : formula;
    if (!is_pair && kind_of(ts, t) != TERM_DISTINCT)
        return 0;
    term_vec variables = {0};
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        if (!term_is_leaf(ts, term_arg(ts, t, i)))
            return 0;
        if (kind_of(ts, term_arg(ts, t, i)) == TERM_VAR)
            vec_push(p, &variables, term_arg(ts, t, i));
    }
    uint64_t count = variables.count;
    if (count < 2 || sort_unique(variables.items, variables.count) < count)
        return 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        if (term_is_constant(ts, term_arg(ts, t, i)))
            vec_push(p, constants, term_arg(ts, t, i));
    return count * (count - 1) / 2;
}

static bool is_new_pair(pool *p, map *seen, const term_store *ts, term disequality)
{
    const term *sides = term_args(ts, term_arg(ts, disequality, 0));
    uint32_t before = seen->count;
    map_put(p, seen,
            sides[0] < sides[1] ? map_pair(sides[0], sides[1]) : map_pair(sides[1], sides[0]), 0);
    return seen->count > before;
}

/* Whether one `distinct`, or else a disequality for each pair, sets all the variables apart. The
 * other formulas go to the components. */
static bool all_must_differ(const part *of, components *rest, term_vec *constants)
{
    uint64_t all = (uint64_t)of->variable_count * (of->variable_count - 1) / 2, found = 0;
    map seen = {0};
    for (uint32_t i = 0; i < of->formula_count; i++) {
        uint64_t pairs = pairs_set_apart(rest->pool, of->terms, of->formulas[i], constants);
        if (pairs == 0)
            components_add_formula(rest, of->formulas[i]);
        else if (pairs < all && kind_of(of->terms, of->formulas[i]) == TERM_DISTINCT)
            return false;
        else if (pairs == all)
            found = all;
        else
            found += is_new_pair(rest->pool, &seen, of->terms, of->formulas[i]);
    }
    return all > 0 && found >= all;
}

/* The formulas of a group, with its one variable renamed, as a sorted list. */
static term_vec renamed_formulas(substitution *s, const components *st, const group *g, term name)
{
    substitution_clear(s);
    substitution_bind(s, st->members.items[g->members[0]].variable, name);
    term_vec formulas = {0};
    for (uint32_t i = 0; i < g->formula_count; i++)
        vec_push(st->pool, &formulas, substitute(s, st->formulas.items[g->formulas[i]]));
    formulas.count = sort_unique(formulas.items, formulas.count);
    return formulas;
}

bool find_arrangement(pool *p, const part *of, part *element)
{
    term_store *ts = of->terms;
    components st = components_in(p, ts);
    term_vec apart = {0};
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (sort_of(ts, of->variables[i]) != sort_of(ts, of->variables[0]))
            return false;
        components_add_variable(&st, of->variables[i]);
    }
    if (!all_must_differ(of, &st, &apart))
        return false;
    components_split(&st);
    if (st.groups.count != of->variable_count || st.members.count != of->variable_count)
        return false;
    term *name = pool_make(p, term);
    *name = term_var(ts, sort_of(ts, of->variables[0]), NULL);
    substitution renaming = substitution_in(p, ts);
    term_vec first = renamed_formulas(&renaming, &st, st.groups.items, *name);
    vec_each (g, &st.groups) {
        term_vec next = renamed_formulas(&renaming, &st, g, *name);
        if (next.count != first.count ||
            (next.count > 0 && memcmp(next.items, first.items, next.count * sizeof(term)) != 0))
            return false;
    }
    vec_push(p, &apart, *name);
    if (apart.count > 1)
        vec_push(p, &first, term_distinct(ts, apart.items, apart.count));
    *element = (part){ts, name, first.items, 1, first.count};
    return true;
}

bool has_large_distinct(pool *parent, const part *of)
{
    if (of->variable_count <= LARGE_DISTINCT)
        return false;
    pool *p = pool_new(parent);
    term_vec subterms = part_subterms(p, of);
    bool is_found = false;
    vec_each (t, &subterms)
        is_found |=
            kind_of(of->terms, *t) == TERM_DISTINCT && term_arity(of->terms, *t) > LARGE_DISTINCT;
    pool_free(p);
    return is_found;
}

/* ---- The engine. Each variable draws until it has a value that none before it has. ---- */

typedef struct {
    sampling_engine engine;
    plan element;
    uint32_t count;
    row_set taken;
} arrangement_engine;

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    arrangement_engine *e = (arrangement_engine *)self;
    row_set_clear(&e->taken);
    for (uint32_t i = 0; i < e->count; i += row_set_add(&e->taken, &values[i], &(bool){true}, 1)) {
        env_charge(a->pool->env, 20);
        plan_draw(&e->element, random, a, &values[i]);
        values[i] = value_copy(a, values[i]);
    }
}

static bool has_enough_values(pool *p, const part *element, uint32_t needed)
{
    arena digits = arena_in(p);
    num count;
    return part_count_by_cursor(p, element, quota_of(p->env, COUNT_TICKS), &digits, &count) &&
           !num_less(count, num_of(needed));
}

preparation prepare_arrangement(pool *parent, const part *of, const sample_request *request)
{
    if (!has_large_distinct(parent, of) || sort_of(of->terms, of->variables[0]) != SORT_INT)
        return UNSUITED;
    pool *p = pool_new(parent);
    part element;
    if (find_arrangement(p, of, &element) && has_enough_values(p, &element, of->variable_count)) {
        arrangement_engine *e = pool_make(p, arrangement_engine);
        *e = (arrangement_engine){{.name = "shuffle", .exact = true, .draw = draw},
                                  {.components = components_in(p, of->terms)},
                                  of->variable_count,
                                  row_set_in(p)};
        components_add_variable(&e->element.components, element.variables[0]);
        for (uint32_t i = 0; i < element.formula_count; i++)
            components_add_conjuncts(&e->element.components, element.formulas[i]);
        if (plan_prepare(&e->element, NULL, 0, request) == ANSWER_SAT && e->element.is_exact)
            return prepared(&e->engine);
    }
    pool_free(p);
    return UNSUITED;
}
