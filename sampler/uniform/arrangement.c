#include "sampler/uniform/arrangement.h"

#include "base/sort.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/plan.h"
#include "sampler/row_set.h"
#include "terms/build.h"
#include "terms/strings.h"

enum { LARGE_DISTINCT = 64, COUNT_TICKS = 10000000, PROOF_TICKS = 1000000 };

typedef struct {
    pool *pool;
    term_store *terms;
    const part *part;
    components rest;    /* the other formulas than those that set the elements apart */
    term_vec keys;      /* by element: the term that must differ */
    term_vec constants; /* from which the keys must differ too */
    term_vec names;     /* the variables of `arrangement.element` */
    substitution renaming;
} arrangement_finder;

/* ---- Three ways to set elements apart. Each starts from no keys and no formulas. ---- */

static bool read_distinct(arrangement_finder *f)
{
    const term_store *ts = f->terms;
    const term *formulas = f->part->formulas;
    term widest = NO_TERM;
    for (uint32_t i = 0; i < f->part->formula_count; i++)
        if (kind_of(ts, formulas[i]) == TERM_DISTINCT &&
            term_arity(ts, formulas[i]) > term_arity(ts, widest))
            widest = formulas[i];
    if (widest == NO_TERM)
        return false;
    for (uint32_t i = 0; i < term_arity(ts, widest); i++) {
        term operand = term_arg(ts, widest, i);
        term_vec *list = term_is_constant(ts, operand) ? &f->constants : &f->keys;
        vec_push(f->pool, list, operand);
    }
    for (uint32_t i = 0; i < f->part->formula_count; i++)
        if (formulas[i] != widest)
            components_add_formula(&f->rest, formulas[i]);
    return true;
}

static bool relates_two_variables(const term_store *ts, term t)
{
    return kind_of(ts, term_arg(ts, t, 0)) == TERM_VAR &&
           kind_of(ts, term_arg(ts, t, 1)) == TERM_VAR && term_arg(ts, t, 0) != term_arg(ts, t, 1);
}

/* A disequality for each pair of variables. */
static bool read_pairs(arrangement_finder *f)
{
    const term_store *ts = f->terms;
    map pairs = {0};
    for (uint32_t i = 0; i < f->part->formula_count; i++) {
        term formula = f->part->formulas[i];
        term t = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : NO_TERM;
        if (kind_of(ts, t) != TERM_EQ || !relates_two_variables(ts, t)) {
            components_add_formula(&f->rest, formula);
            continue;
        }
        term x = term_arg(ts, t, 0), y = term_arg(ts, t, 1);
        map_put(f->pool, &pairs, x < y ? map_pair(x, y) : map_pair(y, x), 0);
    }
    uint64_t count = f->part->variable_count;
    vec_append(f->pool, &f->keys, f->part->variables, count);
    return pairs.count == count * (count - 1) / 2;
}

/* Each variable is a string that is less than the next. */
static bool read_chain(arrangement_finder *f)
{
    const term_store *ts = f->terms;
    map next = {0}; /* the links that are still missing */
    for (uint32_t i = 0; i + 1 < f->part->variable_count; i++)
        map_put(f->pool, &next, f->part->variables[i], f->part->variables[i + 1]);
    for (uint32_t i = 0; i < f->part->formula_count; i++) {
        term t = f->part->formulas[i];
        if (kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_LESS &&
            map_get(&next, term_arg(ts, t, 0)) == term_arg(ts, t, 1))
            map_remove(&next, term_arg(ts, t, 0), term_arg(ts, t, 1));
        else
            components_add_formula(&f->rest, t);
    }
    vec_append(f->pool, &f->keys, f->part->variables, f->part->variable_count);
    return next.count == 0;
}

/* ---- Whether the elements are alike ---- */

/* The key of an element and then its formulas in a fixed order, over `names`. Empty if its
 * variables do not suit those. */
static term_vec renamed_element(arrangement_finder *f, term key)
{
    const group *g = &f->rest.groups.items[components_group_of(&f->rest, key)];
    term_vec renamed = {0};
    substitution_clear(&f->renaming);
    for (uint32_t i = 0; i < g->member_count; i++) {
        term variable = f->part->variables[g->members[i]];
        if (key == f->keys.items[0] && f->names.count == i)
            vec_push(f->pool, &f->names, term_var(f->terms, sort_of(f->terms, variable), NULL));
        if (i >= f->names.count ||
            sort_of(f->terms, f->names.items[i]) != sort_of(f->terms, variable))
            return renamed;
        substitution_bind(&f->renaming, variable, f->names.items[i]);
    }
    if (g->member_count < f->names.count)
        return renamed;
    vec_push(f->pool, &renamed, substitute(&f->renaming, key));
    for (uint32_t i = 0; i < g->formula_count; i++)
        vec_push(f->pool, &renamed,
                 substitute(&f->renaming, f->rest.formulas.items[g->formulas[i]]));
    renamed.count = 1 + sort_unique(renamed.items + 1, renamed.count - 1);
    return renamed;
}

static bool has_a_group_per_key(arrangement_finder *f)
{
    vec_each (key, &f->keys)
        components_link(&f->rest, *key, *key);
    components_split(&f->rest);
    bool *has_key = pool_array(f->pool, bool, f->rest.groups.count + 1);
    vec_each (key, &f->keys) {
        uint32_t g = components_group_of(&f->rest, *key);
        if (g == NO_GROUP || has_key[g])
            return false;
        has_key[g] = true;
    }
    return f->rest.groups.count == f->keys.count &&
           f->rest.members.count == f->part->variable_count;
}

/* Whether two values of an element differ just if their keys do. */
static bool key_tells_values_apart(arrangement_finder *f, const part *element, term key)
{
    term_store *ts = f->terms;
    if (f->names.count == 1 && key == f->names.items[0])
        return true;
    solver *s = part_solver(f->pool, element);
    term differ = FALSE_TERM;
    substitution_clear(&f->renaming);
    vec_each (name, &f->names) {
        term twin = term_var(ts, sort_of(ts, *name), NULL);
        substitution_bind(&f->renaming, *name, twin);
        differ = term_or(ts, differ, term_ne(ts, *name, twin));
    }
    for (uint32_t i = 0; i < element->formula_count; i++)
        solver_assert(s, substitute(&f->renaming, element->formulas[i]));
    solver_assert(s, term_and(ts, differ, term_eq(ts, key, substitute(&f->renaming, key))));
    solver_limit_work(s, PROOF_TICKS);
    answer found = solver_check(s, NULL, 0);
    solver_free(s);
    return found == ANSWER_UNSAT;
}

static bool has_elements_alike(arrangement_finder *f, arrangement *found)
{
    if (f->keys.count < 2 || !has_a_group_per_key(f))
        return false;
    term_vec first = renamed_element(f, f->keys.items[0]);
    vec_each (key, &f->keys) {
        term_vec next = renamed_element(f, *key);
        if (next.count != first.count ||
            memcmp(next.items, first.items, next.count * sizeof(term)) != 0)
            return false;
    }
    term key = first.items[0];
    vec_push(f->pool, &f->constants, key);
    if (f->constants.count > 1)
        vec_push(f->pool, &first, term_distinct(f->terms, f->constants.items, f->constants.count));
    *found =
        (arrangement){{f->terms, f->names.items, first.items + 1, f->names.count, first.count - 1},
                      .elements = f->rest.groups.items,
                      .count = f->keys.count};
    return key_tells_values_apart(f, &found->element, key);
}

bool find_arrangement(pool *p, const part *of, arrangement *found)
{
    static bool (*const readers[])(arrangement_finder *) = {read_distinct, read_pairs, read_chain};
    for (size_t i = 0; i < sizeof readers / sizeof *readers && of->variable_count > 1; i++) {
        arrangement_finder f = {p, of->terms, of, components_in(p, of->terms),
                                .renaming = substitution_in(p, of->terms)};
        for (uint32_t k = 0; k < of->variable_count; k++)
            components_add_variable(&f.rest, of->variables[k]);
        if (readers[i](&f) && has_elements_alike(&f, found)) {
            found->is_sorted = readers[i] == read_chain;
            return true;
        }
    }
    return false;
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

/* ---- The engine. Each element draws until it has a value that none before it has. ---- */

typedef struct {
    sampling_engine engine;
    arrangement arrangement;
    plan plan; /* of an element */
    row_set taken;
    value *drawn;
} arrangement_engine;

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    arrangement_engine *e = (arrangement_engine *)self;
    uint32_t width = e->arrangement.element.variable_count;
    row_set_clear(&e->taken);
    for (uint32_t i = 0; i < e->arrangement.count; i++) {
        do {
            env_charge(a->pool->env, 20 * (uint64_t)width);
            plan_draw(&e->plan, random, a, e->drawn);
        } while (row_set_number(&e->taken, e->drawn, NULL, width) < i);
        for (uint32_t k = 0; k < width; k++)
            values[e->arrangement.elements[i].members[k]] = value_copy(a, e->drawn[k]);
    }
}

static void restart(sampling_engine *self)
{
    plan_restart(&((arrangement_engine *)self)->plan);
}

static bool has_enough_values(pool *p, const arrangement *of)
{
    arena digits = arena_in(p);
    num count;
    return part_count_by_cursor(p, &of->element, NULL, quota_of(p->env, COUNT_TICKS), &digits,
                                &count) &&
           !num_less(count, num_of(of->count));
}

static bool plan_element(pool *p, arrangement_engine *e, const sample_request *request)
{
    const part *element = &e->arrangement.element;
    components *st = &e->plan.components;
    *st = components_in(p, element->terms);
    for (uint32_t i = 0; i < element->variable_count; i++)
        components_add_variable(st, element->variables[i]);
    for (uint32_t i = 0; i < element->formula_count; i++)
        components_add_conjuncts(st, element->formulas[i]);
    e->drawn = pool_array(p, value, element->variable_count);
    return plan_prepare(&e->plan, NULL, 0, request) == ANSWER_SAT && e->plan.is_exact;
}

/* Strings are drawn from fewer characters than they are counted over, so they might run out. */
preparation prepare_arrangement(pool *parent, const part *of, const sample_request *request)
{
    if (!has_large_distinct(parent, of) || part_has_string(of))
        return UNSUITED;
    pool *p = pool_new(parent);
    arrangement_engine *e = pool_make(p, arrangement_engine);
    *e = (arrangement_engine){{.name = "shuffle", .exact = true, .restart = restart, .draw = draw},
                              .taken = row_set_in(p)};
    if (find_arrangement(p, of, &e->arrangement) && has_enough_values(p, &e->arrangement) &&
        plan_element(p, e, request))
        return prepared(&e->engine);
    pool_free(p);
    return UNSUITED;
}
