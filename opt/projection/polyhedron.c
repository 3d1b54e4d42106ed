/* Reading a polyhedron off a model: the comparisons that make the formulas true, as relations.
 * To *secure* a term is to add the relations that keep its truth value, or its meaning, as it is.
 */
#include "opt/projection/polyhedron.h"

#include "base/sort.h"
#include "opt/internal.h"
#include "opt/projection/pumping.h"
#include "terms/plugin.h"

typedef struct {
    polyhedron *polyhedron;
    pool *pool;
    term_store *terms;
    model *model;
    linear sum;
    /* By term. A `term_map` would cost each small group the size of the store. */
    map axis_of, queued;
    uint32_t subject_axes; /* the first ones: its own, and those of its leaves */
    term_vec pending; /* formulas whose truth, and leaves whose meaning, must still be secured */
    walker pinned;
    pumping *strings; /* null if they keep their values */
} polyhedron_reader;

static void secure(polyhedron_reader *r, term t)
{
    if (map_get(&r->queued, t) != MAP_NONE)
        return;
    map_put(r->pool, &r->queued, t, 0);
    vec_push(r->pool, &r->pending, t);
}

static num value_of(polyhedron_reader *r, term t)
{
    return num_copy(&r->polyhedron->numbers, model_number(r->model, t));
}

static uint32_t axis_for(polyhedron_reader *r, term leaf)
{
    if (map_get(&r->axis_of, leaf) == MAP_NONE) {
        map_put(r->pool, &r->axis_of, leaf, r->polyhedron->axes.count);
        axis added = {value_of(r, leaf), sort_of(r->terms, leaf) == SORT_INT};
        vec_push(r->pool, &r->polyhedron->axes, added);
        secure(r, leaf);
    }
    return map_get(&r->axis_of, leaf);
}

static int compare_axes(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t first = ((const summand *)a)->axis;
    uint32_t second = ((const summand *)b)->axis;
    return (first > second) - (first < second);
}

/* Adds a relation on a - b. */
static void relate(polyhedron_reader *r, term a, term b, relation_kind kind)
{
    arena *numbers = &r->polyhedron->numbers;
    linear_read(&r->sum, a, b);
    uint32_t count = r->sum.parts.count;
    summand *summands = arena_array(numbers, summand, count);
    for (uint32_t i = 0; i < count; i++) {
        linear_part part = r->sum.parts.items[i];
        summands[i] = (summand){num_copy(numbers, part.coefficient), axis_for(r, part.leaf)};
    }
    sort_items(r->pool, summands, count, sizeof *summands, compare_axes, NULL);
    relation added = {summands, count, kind, num_copy(numbers, r->sum.constant)};
    vec_push(r->pool, &r->polyhedron->relations, added);
}

static void keep_value(polyhedron_reader *r, term t)
{
    relate(r, t, term_constant(r->terms, value_of(r, t)), IS_ZERO);
}

static void keep_order(polyhedron_reader *r, term a, term b)
{
    int order = num_compare(value_of(r, a), value_of(r, b));
    relate(r, order > 0 ? b : a, order > 0 ? a : b, order ? IS_BELOW_ZERO : IS_ZERO);
}

/* Fixes every number that a term depends on. */
static void pin(polyhedron_reader *r, term root)
{
    term_vec roots = {0};
    for (vec_push(r->pool, &roots, root); roots.count > 0;) {
        walker_add(&r->pinned, vec_pop(&roots));
        for (term t; (t = walker_next(&r->pinned)) != NO_TERM;) {
            if (kind_of(r->terms, t) == TERM_VAR && sort_is_numeric(sort_of(r->terms, t)))
                keep_value(r, t);
            if (kind_of(r->terms, t) != TERM_APPLY)
                continue;
            const definition *defined = term_definition(r->terms, term_data(r->terms, t));
            if (defined)
                vec_push(r->pool, &roots, defined->body);
        }
    }
    vec_free(r->pool, &roots);
}

static int compare_values(const void *a, const void *b, void *context)
{
    return num_compare(value_of(context, *(const term *)a), value_of(context, *(const term *)b));
}

static void keep_sorted(polyhedron_reader *r, const term *args, uint32_t count)
{
    term *sorted = arena_copy(&r->polyhedron->numbers, args, count * sizeof *args);
    sort_items(r->pool, sorted, count, sizeof *sorted, compare_values, r);
    for (uint32_t i = 1; i < count; i++)
        keep_order(r, sorted[i - 1], sorted[i]);
}

/* All operands if all are needed, and otherwise the first that decides. */
static void secure_connective(polyhedron_reader *r, term t)
{
    bool holds = model_holds(r->model, t);
    bool needs_all = holds == (kind_of(r->terms, t) == TERM_AND);
    for (uint32_t i = 0; i < term_arity(r->terms, t); i++) {
        term operand = term_arg(r->terms, t, i);
        if (model_holds(r->model, operand) != holds)
            continue;
        secure(r, operand);
        if (!needs_all)
            return;
    }
}

/* Strings differ for as long as their lengths do. */
static bool keep_lengths_apart(polyhedron_reader *r, term comparison)
{
    term_store *ts = r->terms;
    term_kind kind = kind_of(ts, comparison);
    if ((kind != TERM_EQ && kind != TERM_DISTINCT) ||
        sort_of(ts, term_arg(ts, comparison, 0)) != SORT_STRING)
        return false;
    term_vec lengths = {0};
    for (uint32_t i = 0; i < term_arity(ts, comparison); i++)
        vec_push(r->pool, &lengths, term_length(ts, term_arg(ts, comparison, i)));
    bool differ = model_holds(r->model, term_distinct(ts, lengths.items, lengths.count));
    if (differ)
        keep_sorted(r, lengths.items, lengths.count);
    return differ;
}

static void secure_growing(polyhedron_reader *r, term atom)
{
    term_vec held = {0};
    if (!keep_lengths_apart(r, atom) && !pumping_take_atom(r->strings, atom, &held))
        pin(r, atom);
    vec_each (operand, &held)
        pin(r, *operand);
}

static void secure_formula(polyhedron_reader *r, term t)
{
    term_kind kind = kind_of(r->terms, t);
    const term *args = term_args(r->terms, t);
    uint32_t arity = term_arity(r->terms, t);
    bool compares = kind == TERM_EQ || kind == TERM_DISTINCT;
    if (term_is_heuristic(r->terms, t))
        return;
    if (kind == TERM_AND || kind == TERM_OR) {
        secure_connective(r, t);
    } else if (kind == TERM_ITE) {
        secure(r, args[0]);
        secure(r, args[model_holds(r->model, args[0]) ? 1 : 2]);
    } else if (kind == TERM_NOT || (compares && sort_of(r->terms, args[0]) == SORT_BOOL)) {
        for (uint32_t i = 0; i < arity; i++)
            secure(r, args[i]);
    } else if (kind == TERM_LE && model_holds(r->model, t)) {
        relate(r, args[0], args[1], IS_AT_MOST_ZERO);
    } else if (kind == TERM_LE || (compares && sort_is_numeric(sort_of(r->terms, args[0])))) {
        keep_sorted(r, args, arity);
    } else if (r->strings) {
        secure_growing(r, t);
    } else {
        pin(r, t);
    }
}

/* low <= t < low + width */
static void keep_within(polyhedron_reader *r, term t, term low, num width)
{
    relate(r, low, t, IS_AT_MOST_ZERO);
    relate(r, t, term_add(r->terms, low, term_constant(r->terms, width)), IS_BELOW_ZERO);
}

static bool is_in_subject(const polyhedron_reader *r, term t)
{
    return map_get(&r->axis_of, t) < r->subject_axes;
}

/* A factor that the subject reads must move. Otherwise the one that is nearer to zero stays, so
 * that the other moves the product in small steps. */
static void secure_product(polyhedron_reader *r, term t)
{
    arena *a = &r->polyhedron->numbers;
    const term *args = term_args(r->terms, t);
    bool second = num_less(num_abs(a, value_of(r, args[1])), num_abs(a, value_of(r, args[0])));
    if (is_in_subject(r, args[0]) != is_in_subject(r, args[1]))
        second = is_in_subject(r, args[0]);
    keep_value(r, args[second]);
    relate(r, t, term_scale(r->terms, value_of(r, args[second]), args[!second]), IS_ZERO);
}

static void secure_division(polyhedron_reader *r, term t)
{
    term_store *ts = r->terms;
    const term *args = term_args(ts, t);
    num divisor = value_of(r, args[1]);
    keep_value(r, args[1]);
    if (kind_of(ts, t) == TERM_INT_DIV) {
        keep_within(r, args[0], term_scale(ts, divisor, t),
                    num_abs(&r->polyhedron->numbers, divisor));
        return;
    }
    term quotient = term_divide(ts, TERM_INT_DIV, args[0], term_constant(ts, divisor));
    relate(r, term_add(ts, t, term_scale(ts, divisor, quotient)), args[0], IS_ZERO);
}

static void secure_leaf(polyhedron_reader *r, term t)
{
    term_kind kind = kind_of(r->terms, t);
    const term *args = term_args(r->terms, t);
    if (kind == TERM_ITE) {
        secure(r, args[0]);
        relate(r, t, args[model_holds(r->model, args[0]) ? 1 : 2], IS_ZERO);
    } else if (kind == TERM_TO_INT) {
        keep_within(r, args[0], t, NUM_ONE);
    } else if (kind == TERM_MUL) {
        secure_product(r, t);
    } else if ((kind == TERM_INT_DIV || kind == TERM_MOD) && !num_is_zero(value_of(r, args[1]))) {
        secure_division(r, t);
    } else if (kind != TERM_VAR && !(r->strings && pumping_take_length(r->strings, t))) {
        keep_value(r, t);
        pin(r, t);
    }
}

/* Says which lengths the strings can have, once it is known what else reads them. */
static void secure_strings(polyhedron_reader *r)
{
    term_store *ts = r->terms;
    for (term equation; (equation = pumping_next_stuck(r->strings, &r->pinned.seen)) != NO_TERM;)
        pin(r, equation);
    vec_each (d, &r->strings->definitions)
        if (d->equation != NO_TERM)
            relate(r, term_length(ts, d->string), d->length, IS_ZERO);
    vec_each (string, &r->strings->measured) {
        term length = term_length(ts, *string);
        relate(r, term_int(ts, 0), length, IS_AT_MOST_ZERO);
        if (pumping_is_defined(r->strings, *string))
            continue;
        uint32_t period =
            term_map_has(&r->pinned.seen, *string) ? 0 : pumping_period(r->strings, *string);
        term rounds = term_var(ts, SORT_INT, NULL);
        map_put(r->pool, &r->axis_of, rounds, r->polyhedron->axes.count);
        vec_push(r->pool, &r->polyhedron->axes, (axis){NUM_ZERO, true});
        term now = term_constant(ts, value_of(r, length));
        relate(r, length, term_add(ts, now, term_scale(ts, num_of(period), rounds)), IS_ZERO);
        relate(r, term_int(ts, 0), rounds, IS_AT_MOST_ZERO);
    }
}

polyhedron *polyhedron_around(pool *p, model *m, const term *formulas, uint32_t count, term subject,
                              bool strings_grow)
{
    polyhedron *result = pool_make(p, polyhedron);
    *result = (polyhedron){.pool = p, .numbers = arena_in(p)};
    polyhedron_reader r = {.polyhedron = result,
                           .pool = p,
                           .terms = m->terms,
                           .model = m,
                           .sum = linear_in(p, m->terms),
                           .pinned = walker_in(p, m->terms)};
    r.strings = strings_grow ? pumping_new(p, m) : NULL;
    term own_axis = term_skolem(r.terms, sort_of(r.terms, subject), SKOLEM_OTHER, 0, 1);
    map_put(p, &r.axis_of, own_axis, 0);
    vec_push(p, &result->axes,
             (axis){value_of(&r, subject), sort_of(r.terms, subject) == SORT_INT});
    relate(&r, own_axis, subject, IS_ZERO);
    r.subject_axes = result->axes.count;
    for (uint32_t i = 0; i < count; i++)
        secure(&r, formulas[i]);
    while (r.pending.count > 0) {
        term t = vec_pop(&r.pending);
        if (sort_of(r.terms, t) == SORT_BOOL)
            secure_formula(&r, t);
        else
            secure_leaf(&r, t);
    }
    if (r.strings)
        secure_strings(&r);
    return result;
}
