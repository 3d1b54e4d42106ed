/* The least and greatest value of a term, for each sort. */
#include "opt/internal.h"
#include "terms/bitvectors.h"
#include "terms/datatypes.h"
#include "terms/strings.h"

/* Of two outcomes, the one that is further from a proved and attained extreme. */
static optimum_kind worse(optimum_kind a, optimum_kind b)
{
    return a > b ? a : b;
}

value_order value_order_for(arena *a, const value_order *order, const slot *s)
{
    value_order scaled = *order;
    if (s->kind == SLOT_DECIMAL) {
        num units = num_power(a, num_of(10), s->places);
        scaled.low = num_mul(a, order->low, units);
        scaled.high = num_mul(a, order->high, units);
    }
    return scaled;
}

term term_measure(term_store *ts, term t)
{
    if (sort_of(ts, t) == SORT_BOOL)
        return term_ite(ts, t, term_int(ts, 1), term_int(ts, 0));
    if (sort_of(ts, t) == SORT_STRING)
        return term_string_op(ts, STRING_LENGTH, &t, 1);
    if (term_width(ts, t) > 0)
        return term_bits_to_int(ts, t);
    return sort_is_numeric(sort_of(ts, t)) ? t : NO_TERM;
}

/* ---- Numbers and lengths ---- */

static optimum_kind hold_extreme(optimizer *o, term t, bool greatest, num epsilon)
{
    term cost = greatest ? term_neg(o->terms, t) : t;
    optimum least = optimizer_descend(o, cost, optimizer_value(o, cost));
    optimizer_hold(o, cost, least, epsilon);
    o->settled = greatest ? optimum_negated(&o->numbers, least) : least;
    return least.kind;
}

/* Returns false if the long string of the best model cannot be shortened. */
static bool limit_long_string(optimizer *o, uint32_t max_length)
{
    term length = term_measure(o->terms, o->growing);
    for (int64_t limit = max_length; limit <= ENDLESS_LENGTH; limit = 2 * limit + 1)
        if (optimizer_keep_if_possible(o, term_le(o->terms, length, term_int(o->terms, limit))))
            return true;
    return false;
}

static optimum_kind settle_number(optimizer *o, term t, const value_order *order)
{
    term_store *ts = o->terms;
    optimum_kind kind = hold_extreme(o, t, order->greatest, order->epsilon);
    bool limited = false;
    while (o->growing) {
        if (kind != OPTIMUM_UNBOUNDED)
            o->assumed.count--; /* let go of the value that it was held at */
        limited = true;
        if (!limit_long_string(o, order->max_length))
            optimizer_keep(o, term_equals(ts, t, optimizer_value(o, t)));
        kind = hold_extreme(o, t, order->greatest, order->epsilon);
    }
    if (kind != OPTIMUM_UNBOUNDED)
        return limited ? worse(kind, OPTIMUM_UNBOUNDED) : kind;
    num end = order->greatest ? order->high : order->low;
    if (sort_of(ts, t) == SORT_INT)
        end = order->greatest ? num_floor(&o->numbers, end) : num_ceil(&o->numbers, end);
    if (optimizer_keep_if_possible(o, term_equals(ts, t, end)))
        return kind;
    term inside = (order->greatest ? term_le : term_ge)(ts, t, term_constant(ts, end));
    if (!model_holds(o->best, inside) && optimizer_refutes(o, inside))
        return worse(kind, hold_extreme(o, t, !order->greatest, order->epsilon));
    term distance = term_abs(ts, term_sub(ts, t, term_constant(ts, end)));
    kind = worse(kind, hold_extreme(o, distance, false, order->epsilon));
    /* Of two values that are equally near, the one inside the range. */
    return worse(kind, hold_extreme(o, t, !order->greatest, order->epsilon));
}

static optimum_kind settle_length(optimizer *o, term string, const value_order *order)
{
    term length = term_measure(o->terms, string);
    if (!order->greatest || !optimizer_is_endless(o, string, order->max_length))
        return hold_extreme(o, length, order->greatest, order->epsilon);
    term limit = term_int(o->terms, order->max_length);
    bool fits = optimizer_keep_if_possible(o, term_eq(o->terms, length, limit)) ||
                optimizer_keep_if_possible(o, term_le(o->terms, length, limit));
    return worse(OPTIMUM_UNBOUNDED, hold_extreme(o, length, fits, order->epsilon));
}

/* ---- Other sorts ---- */

/* Elements rank in the order in which they were settled, and a new one ranks last. */
static optimum_kind settle_element(optimizer *o, term t, const value_order *order)
{
    term_store *ts = o->terms;
    bool greatest = order->greatest;
    term *same = arena_array(&o->numbers, term, o->elements.count);
    uint32_t count = 0;
    vec_each (earlier, &o->elements)
        if (sort_of(ts, *earlier) == sort_of(ts, t))
            same[count++] = term_eq(ts, t, *earlier);
    if (!greatest || !optimizer_keep_if_possible(o, term_not(ts, term_any(ts, same, count))))
        for (uint32_t i = 0; i < count; i++)
            if (optimizer_keep_if_possible(o, same[greatest ? count - 1 - i : i]))
                return OPTIMUM_ATTAINED;
    vec_push(o->pool, &o->elements, t);
    return OPTIMUM_ATTAINED;
}

/* The constructor of the smallest values ranks first, and the others as declared. */
static uint32_t settle_constructor(optimizer *o, term t, const datatype *type, bool greatest)
{
    uint32_t base = type->field_count ? type->base_constructor : 0;
    for (uint32_t i = 0; i < type->constructor_count; i++) {
        uint32_t rank = greatest ? type->constructor_count - 1 - i : i;
        uint32_t c = rank == 0 ? base : rank - (rank <= base);
        if (optimizer_keep_if_possible(o, term_is(o->terms, c, t)))
            return c;
    }
    return base;
}

optimum_kind optimizer_settle_measure(optimizer *o, term t, const value_order *order)
{
    if (sort_of(o->terms, t) == SORT_STRING)
        return settle_length(o, t, order);
    return settle_number(o, term_measure(o->terms, t), order);
}

static term as_found(optimizer *o, term string)
{
    return term_eq(o->terms, string,
                   value_to_term(o->terms, SORT_STRING, model_eval(o->best, string)));
}

typedef struct {
    optimizer *owner;
    term string;
    const value_order *order;
    optimum_kind kind;
} string_search;

static void search_string(void *argument)
{
    string_search *s = argument;
    s->kind = settle_length(s->owner, s->string, s->order);
    s->kind = worse(s->kind, optimizer_spell(s->owner, s->string, s->order->greatest));
}

static optimum_kind settle_length_and_spelling(optimizer *o, term t, const value_order *order)
{
    string_search search = {o, t, order, OPTIMUM_UNPROVED};
    optimizer_in_scope(o, search_string, &search);
    return search.kind;
}

/* The extreme string may look like a spreadsheet formula, or force control characters on another
 * string: only those come before " ". Then the extreme among the tidy models is taken. */
static optimum_kind settle_string(optimizer *o, term t, const value_order *order)
{
    if (optimizer_refutes(o, term_not(o->terms, as_found(o, t))))
        return OPTIMUM_ATTAINED;
    uint32_t kept = o->assumed.count;
    optimum_kind kind = settle_length_and_spelling(o, t, order);
    uint64_t untidiness = kind == OPTIMUM_UNPROVED ? 0 : optimizer_tidy(o);
    if (untidiness == 0)
        return kind;
    term settled = as_found(o, t);
    o->assumed.count = kept;
    if (optimizer_tidy(o) < untidiness) {
        optimizer_keep_tidy(o);
        kind = settle_length_and_spelling(o, t, order);
        settled = as_found(o, t);
        o->assumed.count = kept;
    }
    return optimizer_keep_if_possible(o, settled) ? kind : OPTIMUM_UNPROVED;
}

static optimum_kind settle_truth(optimizer *o, term t, const value_order *order)
{
    term wanted = term_signed(o->terms, t, order->greatest);
    if (!optimizer_keep_if_possible(o, wanted))
        optimizer_keep(o, term_not(o->terms, wanted));
    return OPTIMUM_ATTAINED;
}

/* For sorts without an order. */
static optimum_kind leave_as_found(optimizer *o, term t, const value_order *order)
{
    (void)o, (void)t, (void)order;
    return OPTIMUM_ATTAINED;
}

static optimum_kind settle_bits(optimizer *o, term t, const value_order *order)
{
    return hold_extreme(o, term_measure(o->terms, t), order->greatest, order->epsilon);
}

static optimum_kind settle_data(optimizer *o, term t, const value_order *order);

typedef optimum_kind (*settle_method)(optimizer *o, term t, const value_order *order);

static const settle_method settle_by_kind[] = {
    [SORT_KIND_BOOL] = settle_truth,    [SORT_KIND_INT] = settle_number,
    [SORT_KIND_REAL] = settle_number,   [SORT_KIND_STRING] = settle_string,
    [SORT_KIND_REGEX] = leave_as_found, [SORT_KIND_DECLARED] = settle_element,
    [SORT_KIND_ARRAY] = leave_as_found, [SORT_KIND_FUNCTION] = leave_as_found,
    [SORT_KIND_DATATYPE] = settle_data, [SORT_KIND_BITS] = settle_bits,
};
REQUIRE_ALL_SORT_KINDS(settle_by_kind);

/* Whether the fields that remain need no settling: a limit is reached, or they can have no other
 * values. That takes a check, so it is asked only after 32, 64, 128... fields. */
static bool may_leave(optimizer *o, const term *rest, uint32_t count, uint32_t settled)
{
    enum { FIRST_QUESTION = 32, TICKS_PER_TERM = 200 };
    if (count == 0 || optimizer_must_stop(o))
        return true;
    if (settled < FIRST_QUESTION || (settled & (settled - 1)) != 0)
        return false;
    term_store *ts = o->terms;
    term *same = arena_array(&o->numbers, term, count);
    for (uint32_t i = 0; i < count && !optimizer_must_stop(o); i++)
        same[i] = term_eq(ts, rest[i],
                          value_to_term(ts, sort_of(ts, rest[i]), model_eval(o->best, rest[i])));
    uint64_t ticks = (uint64_t)TICKS_PER_TERM * terms_count(ts);
    return optimizer_must_stop(o) ||
           optimizer_check(o, term_not(ts, term_all(ts, same, count)), ticks) == ANSWER_UNSAT;
}

/* Data goes by constructor and then field by field. A greatest value stops growing once it has
 * `max_length` nested values. */
static optimum_kind settle_data(optimizer *o, term t, const value_order *order)
{
    term_store *ts = o->terms;
    optimum_kind kind = OPTIMUM_ATTAINED;
    term_vec pending = {0};
    uint32_t nested = 0;
    for (uint32_t settled = 1;; t = vec_pop(&pending), settled++) {
        sort_kind of = kind_of_sort(ts, sort_of(ts, t));
        if (of != SORT_KIND_DATATYPE) {
            kind = worse(kind, settle_by_kind[of](o, t, order));
        } else {
            const datatype *type = datatype_of(ts, sort_of(ts, t));
            bool cut = order->greatest && type->field_count && nested++ >= order->max_length;
            kind = worse(kind, cut ? OPTIMUM_UNBOUNDED : OPTIMUM_ATTAINED);
            constructor c =
                type->constructors[settle_constructor(o, t, type, order->greatest && !cut)];
            for (uint32_t i = c.field_count; i-- > 0;)
                vec_push(o->pool, &pending, term_field(ts, c.first_field + i, t));
        }
        if (may_leave(o, pending.items, pending.count, settled))
            break;
    }
    vec_free(o->pool, &pending);
    return kind;
}

optimum_kind optimizer_settle(optimizer *o, term t, const value_order *order)
{
    bool paused = limits_pause(o->env, true);
    o->aim.greatest = order->greatest;
    optimum_kind kind = settle_by_kind[kind_of_sort(o->terms, sort_of(o->terms, t))](o, t, order);
    limits_pause(o->env, paused);
    return o->reason ? OPTIMUM_UNPROVED : kind;
}
