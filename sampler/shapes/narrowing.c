#include "sampler/shapes/narrowing.h"

#include "terms/copy.h"
#include "terms/datatypes.h"

enum { CHECK_TICKS = 3000000 }; /* more decides harder shapes, and takes longer to give one up */

/* ---- Sorts ---- */

const datatype *narrowing_hole_type(const narrowing *n, uint32_t hole)
{
    return datatype_of(n->part.terms, sort_of(n->part.terms, n->holes.items[hole].variable));
}

bool narrowing_is_recursive(narrowing *n, sort s)
{
    return map_get(&n->is_recursive, s) == true;
}

static bool has_recursive_field(narrowing *n, const datatype *d)
{
    env_charge(n->pool->env, d->field_count);
    for (uint32_t i = 0; i < d->field_count; i++)
        if (narrowing_is_recursive(n, d->fields[i].sort))
            return true;
    return false;
}

/* Each datatype within the roots counts as recursive until all its fields are seen not to be. */
static void find_recursive_sorts(narrowing *n)
{
    const term_store *ts = n->part.terms;
    index_vec sorts = {0}, pending = {0};
    vec_each (hole, &n->holes)
        vec_push(n->pool, &pending, sort_of(ts, hole->variable));
    while (pending.count > 0) {
        sort s = vec_pop(&pending);
        if (!sort_has_fields(ts, s) || narrowing_is_recursive(n, s))
            continue;
        map_put(n->pool, &n->is_recursive, s, true);
        vec_push(n->pool, &sorts, s);
        for (uint32_t i = 0; i < datatype_of(ts, s)->field_count; i++)
            vec_push(n->pool, &pending, datatype_of(ts, s)->fields[i].sort);
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        vec_each (s, &sorts) {
            if (narrowing_is_recursive(n, *s) && !has_recursive_field(n, datatype_of(ts, *s))) {
                map_put(n->pool, &n->is_recursive, *s, false);
                has_changed = true;
            }
        }
    }
}

uint32_t narrowing_branches(narrowing *n, const datatype *d, uint32_t constructor_index)
{
    const constructor *c = &d->constructors[constructor_index];
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->field_count; i++)
        count += narrowing_is_recursive(n, d->fields[c->first_field + i].sort);
    return count;
}

/* ---- Formulas ---- */

/* Files the conjuncts of a formula that has just been reduced. False if one lacks a value that it
 * needs. */
static bool add_formula(narrowing *n, term reduced)
{
    n->conjuncts.count = 0;
    append_conjuncts(&n->splitter, reduced, &n->conjuncts);
    vec_each (conjunct, &n->conjuncts) {
        if (n->needs_values && reducer_sees_no_value(&n->reducer, *conjunct)) {
            n->has_lacked_value = true;
            return false;
        }
        term_vec *list = reducer_sees_hole(&n->reducer, *conjunct) ? &n->open : &n->settled;
        vec_push(n->pool, list, *conjunct);
        ranges_assume(&n->ranges, *conjunct);
    }
    return true;
}

/* Replaces the open formulas by their results. Terms before `first_new` are known to the ranges. */
static step_outcome reduce_formulas(narrowing *n, term first_new)
{
    uint32_t first = n->first_open;
    n->first_open = n->open.count;
    term_map_clear(&n->splitter.seen);
    for (uint32_t i = first; i < n->first_open; i++) {
        term reduced = reducer_result(&n->reducer, n->open.items[i]);
        if (reduced == NO_TERM || reduced == FALSE_TERM)
            return reduced == NO_TERM ? STEP_TOO_COSTLY : STEP_REFUTED;
        if (reduced == n->open.items[i] && reduced < first_new)
            vec_push(n->pool, &n->open, reduced);
        else if (!add_formula(n, reduced))
            return STEP_REFUTED;
    }
    narrowing_assume_lemmas(n, first_new);
    ranges_give_credit(&n->ranges);
    return ranges_propagate(&n->ranges) ? STEP_TAKEN : STEP_REFUTED;
}

answer narrowing_check(narrowing *n)
{
    if (n->settled.count == 0)
        return ANSWER_SAT;
    terms_mark mark = terms_here(n->part.terms);
    solver *s = solver_new(n->pool, n->part.terms);
    vec_each (formula, &n->settled)
        solver_assert(s, *formula);
    solver_limit_work(s, CHECK_TICKS);
    n->pool->env->counters.sample_solver_calls++;
    answer found = solver_check(s, NULL, 0);
    solver_free(s);
    terms_rewind(n->part.terms, mark);
    env_charge(n->pool->env, 1); /* unwinds if it was the run's limit that ended the check */
    return found;
}

/* ---- Steps ---- */

/* The constructor applied to new variables. Those that are holes take the filled one's place. */
static term construct_over_variables(narrowing *n, uint32_t hole, uint32_t constructor_index)
{
    term_store *ts = n->part.terms;
    const shape_hole filled = n->holes.items[hole];
    const datatype *d = narrowing_hole_type(n, hole);
    const constructor *c = &d->constructors[constructor_index];
    uint32_t first_new = n->holes.count;
    n->args.count = 0;
    for (uint32_t i = 0; i < c->field_count; i++) {
        term variable = term_var(ts, d->fields[c->first_field + i].sort, NULL);
        vec_push(n->pool, &n->args, variable);
        if (sort_has_fields(ts, sort_of(ts, variable)))
            vec_push(n->pool, &n->holes, (shape_hole){variable, filled.root, n->holes.count + 1});
        else
            vec_push(n->pool, &n->fields, variable);
    }
    n->first_hole = filled.next;
    if (n->holes.count > first_new) {
        vec_last(&n->holes).next = filled.next;
        n->first_hole = first_new;
    }
    return term_construct(ts, sort_of(ts, filled.variable), constructor_index, n->args.items);
}

static uint32_t size_of_step(narrowing *n, const shape_step *step)
{
    return narrowing_branches(n, narrowing_hole_type(n, step->hole), step->constructor) > 0;
}

step_outcome narrowing_step(narrowing *n, uint32_t constructor_index)
{
    shape_step step = {n->first_hole,
                       constructor_index,
                       {terms_here(n->part.terms), ranges_here(&n->ranges), n->holes.count,
                        n->fields.count, n->settled.count, n->first_open, n->open.count}};
    env_charge(n->pool->env, 50);
    vec_push(n->pool, &n->steps, step);
    n->sizes.items[n->holes.items[step.hole].root] += size_of_step(n, &step);
    n->size += size_of_step(n, &step);
    term construction = construct_over_variables(n, step.hole, constructor_index);
    reducer_start(&n->reducer, n->holes.items[step.hole].variable, construction);
    step_outcome outcome = reduce_formulas(n, step.before.terms.terms);
    if (outcome != STEP_TAKEN)
        narrowing_undo(n);
    return outcome;
}

uint32_t narrowing_undo(narrowing *n)
{
    shape_step step = vec_pop(&n->steps);
    n->sizes.items[n->holes.items[step.hole].root] -= size_of_step(n, &step);
    n->size -= size_of_step(n, &step);
    n->first_hole = step.hole;
    n->holes.count = step.before.holes;
    n->fields.count = step.before.fields;
    n->settled.count = step.before.settled;
    n->first_open = step.before.first_open;
    n->open.count = step.before.open;
    ranges_undo(&n->ranges, step.before.ranges);
    terms_rewind(n->part.terms, step.before.terms);
    return step.constructor;
}

void narrowing_restart(narrowing *n, uint32_t first_root)
{
    while (n->steps.count > 0)
        narrowing_undo(n);
    uint32_t *link = &n->first_hole;
    for (uint32_t i = 0; i < n->roots.count; i++) {
        *link = i < n->free_roots ? (first_root + i) % n->free_roots : i;
        link = &n->holes.items[*link].next;
    }
    *link = NO_HOLE;
}

/* The holes of a step are filled after it, so going backwards meets the parts before the whole. */
void narrowing_read(narrowing *n, const value *field_values, arena *a, value *values)
{
    value *of_hole = arena_array(a, value, n->holes.count);
    for (uint32_t i = n->steps.count; i-- > 0;) {
        const shape_step *step = &n->steps.items[i];
        const datatype *d = narrowing_hole_type(n, step->hole);
        const constructor *c = &d->constructors[step->constructor];
        const value *next_hole = of_hole + step->before.holes;
        const value *next_field = field_values + step->before.fields;
        value *parts = c->field_count > 0 ? arena_array(a, value, c->field_count) : NULL;
        for (uint32_t k = 0; k < c->field_count; k++)
            parts[k] = sort_has_fields(n->part.terms, d->fields[c->first_field + k].sort)
                           ? *next_hole++
                           : *next_field++;
        of_hole[step->hole] = value_data(n->pool->env, step->constructor, parts, c->field_count);
    }
    env_charge(n->pool->env, 4 * (uint64_t)n->steps.count);
    for (uint32_t root = 0; root < n->roots.count; root++)
        values[n->roots.items[root]] = of_hole[root];
}

/* ---- Starting ---- */

static part copy_part(pool *p, const part *of)
{
    term_copier c = term_copier_with_sorts(p, of->terms);
    term *variables = pool_array(p, term, of->variable_count + of->formula_count);
    term *formulas = variables + of->variable_count;
    for (uint32_t i = 0; i < of->variable_count; i++)
        variables[i] = term_copy(&c, of->variables[i]);
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (term_definition(of->terms, of->variables[i]))
            term_copy_definition(&c, of->variables[i]);
    for (uint32_t i = 0; i < of->formula_count; i++)
        formulas[i] = term_copy(&c, of->formulas[i]);
    return (part){c.to, variables, formulas, of->variable_count, of->formula_count};
}

static void find_roots(narrowing *n, const bool *wanted)
{
    const term_store *ts = n->part.terms;
    term_map is_parameter = {0};
    vec_each (d, &ts->definitions)
        for (uint32_t i = 0; i + 1 < sort_describe(ts, sort_of(ts, d->function))->part_count; i++)
            term_map_set(n->pool, &is_parameter, d->parameters[i], true);
    n->is_plain = pool_array(n->pool, bool, n->part.variable_count);
    for (uint32_t i = 0; i < n->part.variable_count; i++) {
        term variable = n->part.variables[i];
        bool is_skolem = term_data(ts, variable) != 0;
        if (is_skolem || term_map_has(&is_parameter, variable) || term_definition(ts, variable))
            continue;
        n->is_plain[i] = !sort_has_fields(ts, sort_of(ts, variable)) || (wanted && !wanted[i]);
        if (!n->is_plain[i])
            vec_push(n->pool, &n->roots, i);
    }
    narrowing_set_defined_roots_last(n);
    for (uint32_t root = 0; root < n->roots.count; root++)
        vec_push(n->pool, &n->holes,
                 (shape_hole){n->part.variables[n->roots.items[root]], root, NO_HOLE});
    vec_extend(n->pool, &n->sizes, n->roots.count);
}

static bool has_data(const part *of)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_has_fields(of->terms, sort_of(of->terms, of->variables[i])))
            return true;
    return false;
}

narrowing *narrowing_new(pool *parent, const part *of, const bool *wanted)
{
    if (!has_data(of))
        return NULL;
    pool *p = pool_new(parent);
    part copy = copy_part(p, of);
    narrowing *n = pool_make(p, narrowing);
    *n = (narrowing){p,
                     copy,
                     .reducer = reducer_in(p, copy.terms),
                     .ranges = ranges_in(p, copy.terms),
                     .result_bounds = {.pool = p, .terms = copy.terms},
                     .splitter = {.pool = p, .terms = copy.terms}};
    vec_append(p, &n->open, copy.formulas, copy.formula_count);
    find_roots(n, wanted);
    step_outcome outcome = n->roots.count > 0 ? reduce_formulas(n, NO_TERM) : STEP_TOO_COSTLY;
    if (outcome == STEP_TOO_COSTLY) {
        pool_free(p);
        return NULL;
    }
    n->is_refuted = outcome == STEP_REFUTED;
    find_recursive_sorts(n);
    narrowing_prove_lemmas(n);
    narrowing_restart(n, 0);
    return n;
}
