/* The uniform engine for datatypes that are not recursive. A value is recoded as its *leaves*: the
 * number of its constructor, and then the leaves of every field of every constructor. The fields of
 * the other constructors are pinned to their defaults, so leaves and values correspond one to one.
 */
#include "sampler/recoding/recoding.h"
#include "terms/build.h"
#include "terms/datatypes.h"

enum { MAX_DEPTH = 16, MAX_LEAVES = 4096, PROOF_TICKS = 20000000 };

typedef struct {
    recoding *recoding;
    pool *pool;
    term_store *terms;
    term_vec leaves;     /* of all the terms so far, each in one run */
    term_map first_leaf; /* by term */
    term_vec operands;
    term_vec pins; /* and the ranges of the constructors' numbers */
} flattener;

static bool is_datatype(const term_store *ts, sort s)
{
    return kind_of_sort(ts, s) == SORT_KIND_DATATYPE;
}

/* More than MAX_LEAVES for a sort that cannot be flattened. The depth of any other is at most
 * MAX_DEPTH, which bounds all the recursion here. */
static uint32_t count_leaves(const term_store *ts, sort s, uint32_t depth)
{
    if (!is_datatype(ts, s))
        return sort_is_table(ts, s) ? MAX_LEAVES + 1 : 1;
    const datatype *d = datatype_of(ts, s);
    uint32_t count = depth < MAX_DEPTH ? 1 : MAX_LEAVES + 1;
    for (uint32_t i = 0; i < d->field_count && count <= MAX_LEAVES; i++)
        count += count_leaves(ts, d->fields[i].sort, depth + 1);
    return count;
}

static term leaf_of(const flattener *f, term t, uint32_t i)
{
    return f->leaves.items[term_map_get(&f->first_leaf, t, 0) + i];
}

static void add_leaf(flattener *f, term leaf)
{
    vec_push(f->pool, &f->leaves, leaf);
}

static void copy_leaves(flattener *f, term from, uint32_t first, sort s)
{
    for (uint32_t i = 0, count = count_leaves(f->terms, s, 0); i < count; i++)
        add_leaf(f, leaf_of(f, from, first + i));
}

/* The first leaf of a sort's default. */
static term default_leaf(const flattener *f, sort s)
{
    arena a = arena_in(f->pool);
    if (is_datatype(f->terms, s))
        return term_int(f->terms, datatype_of(f->terms, s)->base_constructor);
    return value_to_term(f->terms, s, value_default(&a, f->terms, s));
}

static void add_default_leaves(flattener *f, sort s)
{
    add_leaf(f, default_leaf(f, s));
    const datatype *d = is_datatype(f->terms, s) ? datatype_of(f->terms, s) : NULL;
    for (uint32_t i = 0; d && i < d->field_count; i++)
        add_default_leaves(f, d->fields[i].sort);
}

/* Adds new variables as leaves, and returns the value that they stand for. */
static term add_codes(flattener *f, sort s, term in_use)
{
    term_store *ts = f->terms;
    term code = term_var(ts, is_datatype(ts, s) ? SORT_INT : s, NULL), meaning = NO_TERM;
    add_leaf(f, code);
    vec_push(f->pool, &f->pins, term_or(ts, in_use, term_eq(ts, code, default_leaf(f, s))));
    if (!is_datatype(ts, s))
        return code;
    const datatype *d = datatype_of(ts, s);
    vec_push(f->pool, &f->pins, term_le(ts, term_int(ts, 0), code));
    vec_push(f->pool, &f->pins, term_le(ts, code, term_int(ts, d->constructor_count - 1)));
    for (uint32_t i = 0; i < d->constructor_count; i++) {
        const constructor *c = &d->constructors[i];
        term is_chosen = term_eq(ts, code, term_int(ts, i));
        term *fields = pool_array(f->pool, term, c->field_count);
        for (uint32_t k = 0; k < c->field_count; k++)
            fields[k] =
                add_codes(f, d->fields[c->first_field + k].sort, term_and(ts, in_use, is_chosen));
        term made = term_construct(ts, s, i, fields);
        meaning = meaning ? term_ite(ts, is_chosen, made, meaning) : made;
    }
    return meaning;
}

/* ---- Operators whose operands have leaves ---- */

static void flatten_construction(flattener *f, term t)
{
    const datatype *d = datatype_of(f->terms, sort_of(f->terms, t));
    const constructor *c = &d->constructors[term_data(f->terms, t)];
    add_leaf(f, term_int(f->terms, term_data(f->terms, t)));
    for (uint32_t i = 0; i < d->field_count; i++) {
        if (constructor_has_field(c, i))
            copy_leaves(f, term_arg(f->terms, t, i - c->first_field), 0, d->fields[i].sort);
        else
            add_default_leaves(f, d->fields[i].sort);
    }
}

static void flatten_field(flattener *f, term t)
{
    term whole = term_arg(f->terms, t, 0);
    const datatype *d = datatype_of(f->terms, sort_of(f->terms, whole));
    uint32_t first = 1;
    for (uint32_t i = 0; i < term_data(f->terms, t); i++)
        first += count_leaves(f->terms, d->fields[i].sort, 0);
    copy_leaves(f, whole, first, sort_of(f->terms, t));
}

static term same_leaves(const flattener *f, term a, term b)
{
    term_store *ts = f->terms;
    term same = TRUE_TERM;
    for (uint32_t i = count_leaves(ts, sort_of(ts, a), 0); i-- > 0;)
        same = term_and(ts, term_eq(ts, leaf_of(f, a, i), leaf_of(f, b, i)), same);
    return same;
}

static term flatten_formula_or_scalar(flattener *f, term t)
{
    term_store *ts = f->terms;
    const term *args = term_args(ts, t);
    uint32_t arity = term_arity(ts, t);
    f->operands.count = 0;
    if (kind_of(ts, t) == TERM_IS)
        return term_eq(ts, leaf_of(f, args[0], 0), term_int(ts, term_data(ts, t)));
    if (kind_of(ts, t) == TERM_EQ)
        return same_leaves(f, args[0], args[1]);
    if (kind_of(ts, t) == TERM_DISTINCT && count_leaves(ts, sort_of(ts, args[0]), 0) > 1) {
        for (uint32_t i = 1; i < arity; i++)
            for (uint32_t j = 0; j < i; j++)
                vec_push(f->pool, &f->operands, term_not(ts, same_leaves(f, args[j], args[i])));
        return term_all(ts, f->operands.items, f->operands.count);
    }
    for (uint32_t i = 0; i < arity; i++)
        vec_push(f->pool, &f->operands, leaf_of(f, args[i], 0));
    return arity == 0 ? t : term_rebuild(ts, t, f->operands.items);
}

static bool flatten(flattener *f, term t)
{
    term_store *ts = f->terms;
    uint32_t count = count_leaves(ts, sort_of(ts, t), 0);
    env_charge(ts->env, 4 + count);
    if (count > MAX_LEAVES || kind_of(ts, t) == TERM_APPLY)
        return false;
    term_map_set(f->pool, &f->first_leaf, t, f->leaves.count);
    if (kind_of(ts, t) == TERM_CONSTRUCT) {
        flatten_construction(f, t);
    } else if (kind_of(ts, t) == TERM_FIELD) {
        flatten_field(f, t);
    } else if (kind_of(ts, t) == TERM_ITE) {
        const term *args = term_args(ts, t);
        for (uint32_t i = 0; i < count; i++)
            add_leaf(f, term_ite(ts, leaf_of(f, args[0], 0), leaf_of(f, args[1], i),
                                 leaf_of(f, args[2], i)));
    } else {
        add_leaf(f, flatten_formula_or_scalar(f, t));
    }
    return true;
}

/* ---- The part ---- */

/* A nameless function only gives values to the fields of wrong constructors, and keeps its default.
 * `flatten` turns down any call of a function. */
static bool recode_variables(flattener *f)
{
    recoding *r = f->recoding;
    bool has_datatype = false;
    for (uint32_t i = 0; i < r->part.variable_count; i++) {
        term variable = r->part.variables[i];
        sort s = sort_of(f->terms, variable);
        if (kind_of_sort(f->terms, s) == SORT_KIND_FUNCTION && !term_var_name(f->terms, variable)) {
            r->meanings.items[i] = NO_TERM;
        } else if (count_leaves(f->terms, s, 0) > MAX_LEAVES) {
            return false;
        } else if (is_datatype(f->terms, s)) {
            term_map_set(f->pool, &f->first_leaf, variable, f->leaves.count);
            r->meanings.items[i] = add_codes(f, s, TRUE_TERM);
            has_datatype = true;
        }
    }
    return has_datatype;
}

static bool recode_formulas(flattener *f)
{
    recoding *r = f->recoding;
    term_vec subterms = part_subterms(f->pool, &r->part);
    vec_each (t, &subterms)
        if (!term_map_has(&f->first_leaf, *t) && !flatten(f, *t))
            return false;
    for (uint32_t i = 0; i < r->part.formula_count; i++)
        vec_push(r->pool, &r->formulas, leaf_of(f, r->part.formulas[i], 0));
    return true;
}

/* SMT-LIB lets a field of the wrong constructor have any value, but here it has its default.
 * Whether that is proved to lose no solution. */
static bool keeps_every_solution(const flattener *f)
{
    const recoding *r = f->recoding;
    term_store *ts = f->terms;
    solver *s = part_solver(f->pool, &r->part);
    for (uint32_t i = 0; i < r->part.variable_count; i++)
        if (r->meanings.items[i] != NO_TERM)
            solver_assert(s, term_eq(ts, r->part.variables[i], r->meanings.items[i]));
    vec_each (pin, &f->pins)
        solver_assert(s, *pin);
    solver_assert(s, term_not(ts, term_all(ts, r->formulas.items, r->formulas.count)));
    solver_limit_work(s, PROOF_TICKS);
    return solver_check(s, NULL, 0) == ANSWER_UNSAT;
}

preparation prepare_flattened(pool *p, const part *of, const sample_request *request)
{
    recoding *r = recoding_new(p, sizeof *r, "flattened datatypes", of, request);
    flattener f = {r, pool_new(r->pool), .terms = of->terms};
    if (!recode_variables(&f) || !recode_formulas(&f))
        return recoding_abandon(r);
    r->engine.exact = keeps_every_solution(&f);
    vec_append(r->pool, &r->formulas, f.pins.items, f.pins.count);
    pool_free(f.pool);
    return recoding_prepare(r);
}
