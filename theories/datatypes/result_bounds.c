/* Interval analysis with widening (Cousot and Cousot, 1977), as a proof by structural induction.
 *
 * The *measure* of a function is its first parameter of a datatype with fields. A call may use the
 * induction hypothesis only if its measure is surely a proper part of the caller's. Any other call
 * gets what an earlier induction has proved, so no function need be known to terminate.
 */
#include "theories/datatypes/result_bounds.h"

#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/strings.h"

enum {
    MAX_NESTING = 64,   /* of a body; this bounds the recursion here */
    MAX_STEPS = 100000, /* after which nothing more is known of any term */
    EXACT_ROUNDS = 3,   /* before an end that still moves is given up */
    MAX_INDUCTIONS = 3,
    FAR = 1 << 30, /* finite ends stay within this, so that their products fit */
};

static const result_range ANY_RESULT = {INT64_MIN, INT64_MAX}, NO_RESULT = {INT64_MAX, INT64_MIN};

typedef struct {
    definition definition;
    result_range proved, hypothesis;
} bounded_function;

typedef struct {
    pool *pool;
    term_store *terms;
    vec(bounded_function) functions; /* the first, and the integer functions that it calls */
    term measure;                    /* of the function at hand, or NO_TERM */
    substitution cases;
    uint32_t steps;
} induction;

/* ---- Intervals ---- */

static bool is_empty(result_range r)
{
    return r.low > r.high;
}

static result_range kept_near(result_range r)
{
    if (r.low < -FAR || r.low > FAR)
        r.low = r.low < 0 ? INT64_MIN : FAR;
    if (r.high < -FAR || r.high > FAR)
        r.high = r.high > 0 ? INT64_MAX : -FAR;
    return r;
}

static result_range result_hull(result_range x, result_range y)
{
    return (result_range){x.low < y.low ? x.low : y.low, x.high > y.high ? x.high : y.high};
}

static result_range sum_of(result_range x, result_range y)
{
    if (is_empty(x) || is_empty(y))
        return NO_RESULT;
    return kept_near(
        (result_range){x.low == INT64_MIN || y.low == INT64_MIN ? INT64_MIN : x.low + y.low,
                       x.high == INT64_MAX || y.high == INT64_MAX ? INT64_MAX : x.high + y.high});
}

/* Just past FAR, an infinite end stays infinite in any product but one with 0. */
static int64_t as_factor(int64_t end)
{
    return end == INT64_MIN ? -FAR - 1 : end == INT64_MAX ? FAR + 1 : end;
}

static result_range product_of(result_range x, result_range y)
{
    if (is_empty(x) || is_empty(y))
        return NO_RESULT;
    result_range all = NO_RESULT;
    for (int corner = 0; corner < 4; corner++) {
        int64_t n = as_factor(corner & 1 ? x.high : x.low) * as_factor(corner & 2 ? y.high : y.low);
        all = result_hull(all, (result_range){n, n});
    }
    return kept_near(all);
}

/* ---- Calls ---- */

/* The position of a function's measure, or its number of parameters if it has none. */
static uint32_t measure_position(const term_store *ts, term function)
{
    const sort_info *signature = sort_describe(ts, sort_of(ts, function));
    uint32_t i = 0;
    while (i + 1 < signature->part_count && !sort_has_fields(ts, signature->parts[i]))
        i++;
    return i;
}

/* Whether the conditions on the way to a field rule out each constructor that lacks it. */
static bool is_guarded(induction *in, term field_term, term path)
{
    term_store *ts = in->terms;
    term whole = term_arg(ts, field_term, 0);
    const datatype *d = datatype_of(ts, sort_of(ts, whole));
    for (uint32_t c = 0; c < d->constructor_count; c++) {
        if (constructor_has_field(&d->constructors[c], term_data(ts, field_term)))
            continue;
        substitution_clear(&in->cases);
        for (uint32_t other = 0; other < d->constructor_count; other++)
            substitution_bind(&in->cases, term_is(ts, other, whole), term_bool(other == c));
        if (substitute(&in->cases, path) != FALSE_TERM)
            return false;
    }
    return true;
}

static bool decreases(induction *in, term call, term path)
{
    const term_store *ts = in->terms;
    uint32_t position = measure_position(ts, term_data(ts, call));
    if (position == term_arity(ts, call) || term_arg(ts, call, position) == in->measure)
        return false;
    term t = term_arg(ts, call, position);
    while (kind_of(ts, t) == TERM_FIELD && is_guarded(in, t, path))
        t = term_arg(ts, t, 0);
    return t == in->measure;
}

static bounded_function *find_function(const induction *in, term function)
{
    vec_each (f, &in->functions)
        if (f->definition.function == function)
            return f;
    return NULL;
}

static result_range range_of_call(induction *in, term call, term path)
{
    const bounded_function *callee = find_function(in, term_data(in->terms, call));
    if (!callee)
        return ANY_RESULT;
    return decreases(in, call, path) ? callee->hypothesis : callee->proved;
}

/* ---- Bodies ---- */

static result_range range_of_number(num n)
{
    return num_is_small_int(n) ? kept_near((result_range){n.top, n.top}) : ANY_RESULT;
}

/* Of an integer term, where the formula `path` holds. */
static result_range range_of(induction *in, term t, term path, uint32_t depth)
{
    term_store *ts = in->terms;
    env_charge(ts->env, 4);
    if (++depth > MAX_NESTING || ++in->steps > MAX_STEPS)
        return ANY_RESULT;
    const term *args = term_args(ts, t);
    result_range first = {0, 0};
    switch (kind_of(ts, t)) {
    case TERM_NUMBER:
        return range_of_number(term_number_value(ts, t));
    case TERM_ADD:
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            first = sum_of(first, range_of(in, args[i], path, depth));
        return first;
    case TERM_MUL:
        first = range_of(in, args[0], path, depth);
        return product_of(first, range_of(in, args[1], path, depth));
    case TERM_ITE:
        first = range_of(in, args[1], term_and(ts, path, args[0]), depth);
        path = term_and(ts, path, term_not(ts, args[0]));
        return result_hull(first, range_of(in, args[2], path, depth));
    case TERM_APPLY:
        return range_of_call(in, t, path);
    case TERM_STRING_OP:
        return term_data(ts, t) == STRING_LENGTH ? (result_range){0, INT64_MAX} : ANY_RESULT;
    default:
        return ANY_RESULT;
    }
}

/* Widens a function's hypothesis to cover its body. False if it did so already. */
static bool widen_hypothesis(induction *in, bounded_function *f, bool is_late)
{
    const definition *d = &f->definition;
    uint32_t position = measure_position(in->terms, d->function);
    uint32_t arity = sort_describe(in->terms, sort_of(in->terms, d->function))->part_count - 1;
    in->measure = position < arity ? d->parameters[position] : NO_TERM;
    result_range before = f->hypothesis;
    result_range after = result_hull(before, range_of(in, d->body, TRUE_TERM, 0));
    if (is_late && !is_empty(before))
        after = (result_range){after.low < before.low ? INT64_MIN : after.low,
                               after.high > before.high ? INT64_MAX : after.high};
    f->hypothesis = after;
    return after.low != before.low || after.high != before.high;
}

static void prove_hypotheses(induction *in)
{
    vec_each (f, &in->functions)
        f->hypothesis = NO_RESULT;
    bool has_moved = true;
    for (uint32_t round = 0; has_moved; round++) {
        has_moved = false;
        vec_each (f, &in->functions)
            has_moved |= widen_hypothesis(in, f, round >= EXACT_ROUNDS);
    }
    vec_each (f, &in->functions)
        if (!is_empty(f->hypothesis))
            f->proved = f->hypothesis;
}

static void add_function(induction *in, term function)
{
    const definition *d = term_definition(in->terms, function);
    if (d && sort_result(in->terms, sort_of(in->terms, function)) == SORT_INT &&
        !find_function(in, function))
        vec_push(in->pool, &in->functions, (bounded_function){*d, ANY_RESULT, NO_RESULT});
}

static result_range prove_range(pool *parent, term_store *ts, term function)
{
    pool *p = pool_new(parent);
    induction in = {p, ts, .cases = substitution_in(p, ts)};
    walker w = walker_in(p, ts);
    add_function(&in, function);
    for (uint32_t i = 0; i < in.functions.count; i++) {
        walker_add(&w, in.functions.items[i].definition.body);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            if (kind_of(ts, t) == TERM_APPLY)
                add_function(&in, term_data(ts, t));
    }
    for (uint32_t i = 0; i < in.functions.count && i < MAX_INDUCTIONS; i++)
        prove_hypotheses(&in);
    result_range proved = in.functions.count > 0 ? in.functions.items[0].proved : ANY_RESULT;
    pool_free(p);
    return proved;
}

term result_bounds_formula(result_bounds *known, term function, term result)
{
    term_store *ts = known->terms;
    if (map_get(&known->index_of, function) == MAP_NONE) {
        result_range proved = prove_range(known->pool, ts, function);
        vec_push(known->pool, &known->ranges, proved);
        map_add(known->pool, &known->index_of, function, known->ranges.count - 1);
    }
    result_range r = known->ranges.items[map_get(&known->index_of, function)];
    term above = r.low == INT64_MIN ? TRUE_TERM : term_le(ts, term_int(ts, r.low), result);
    term below = r.high == INT64_MAX ? TRUE_TERM : term_le(ts, result, term_int(ts, r.high));
    return term_and(ts, above, below);
}

void result_bounds_forget(result_bounds *known)
{
    map_clear(&known->index_of);
    known->ranges.count = 0;
}
