#include "mbt/machines/spans.h"

#include "terms/build.h"

static const span ALL_INTEGERS = {NO_LOW, NO_HIGH};
#define EVERYTHING ((spans){&ALL_INTEGERS, 1})
#define NOTHING ((spans){0})

spans spans_between(arena *a, int64_t low, int64_t high)
{
    if (low > high)
        return NOTHING;
    span *only = arena_array(a, span, 1);
    *only = (span){low, high};
    return (spans){only, 1};
}

spans spans_meet(arena *a, spans x, spans y)
{
    if (x.items == &ALL_INTEGERS || y.count == 0)
        return y;
    if (y.items == &ALL_INTEGERS || x.count == 0)
        return x;
    span *items = arena_array(a, span, x.count + y.count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < x.count && j < y.count;) {
        span p = x.items[i];
        span q = y.items[j];
        span common = {p.low > q.low ? p.low : q.low, p.high < q.high ? p.high : q.high};
        if (common.low <= common.high)
            items[count++] = common;
        if (p.high < q.high)
            i++;
        else
            j++;
    }
    return (spans){items, count};
}

static spans spans_complement(arena *a, spans x)
{
    if (x.count == 0)
        return EVERYTHING;
    span *items = arena_array(a, span, x.count + 1);
    uint32_t count = 0;
    if (x.items[0].low != NO_LOW)
        items[count++] = (span){NO_LOW, x.items[0].low - 1};
    for (uint32_t i = 0; i < x.count && x.items[i].high != NO_HIGH; i++) {
        int64_t high = i + 1 < x.count ? x.items[i + 1].low - 1 : NO_HIGH;
        items[count++] = (span){x.items[i].high + 1, high};
    }
    return (spans){items, count};
}

uint64_t spans_size(spans x)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < x.count; i++) {
        if (x.items[i].low == NO_LOW || x.items[i].high == NO_HIGH)
            return UINT64_MAX;
        size += (uint64_t)(x.items[i].high - x.items[i].low) + 1;
    }
    return size;
}

int64_t spans_member(spans x, uint64_t position)
{
    const span *piece = x.items;
    for (; position > (uint64_t)(piece->high - piece->low); piece++)
        position -= (uint64_t)(piece->high - piece->low) + 1;
    return piece->low + (int64_t)position;
}

static term span_to_term(term_store *ts, span piece, term subject)
{
    if (piece.low == piece.high)
        return term_eq(ts, subject, term_int(ts, piece.low));
    term above = piece.low == NO_LOW ? TRUE_TERM : term_le(ts, term_int(ts, piece.low), subject);
    term below = piece.high == NO_HIGH ? TRUE_TERM : term_le(ts, subject, term_int(ts, piece.high));
    return term_and(ts, above, below);
}

term spans_to_term(term_store *ts, spans x, term subject)
{
    if (x.count == 1)
        return span_to_term(ts, x.items[0], subject);
    term_vec pieces = {0};
    for (uint32_t i = 0; i < x.count; i++)
        vec_push(ts->pool, &pieces, span_to_term(ts, x.items[i], subject));
    term any = term_any(ts, pieces.items, pieces.count);
    vec_free(ts->pool, &pieces);
    return any;
}

bool span_end_of(num n, int64_t *end)
{
    *end = n.top;
    return num_is_small_int(n) && n.top > -SPAN_LIMIT / 2 && n.top < SPAN_LIMIT / 2;
}

/* ---- Reading a formula ---- */

typedef enum { SHAPE_KNOWN, SHAPE_LINE, SHAPE_SET, SHAPE_OPAQUE } shape_kind;

/* How a term depends on the unknown. */
typedef struct shape {
    shape_kind kind;
    union {
        struct {
            num slope, offset;
        };
        struct {
            spans may, must; /* where a formula can be true, and where it surely is */
        };
    };
} shape;

typedef struct {
    span_reader *reader;
    model *known;
    term unknown;
    const term_map *others;
} question;

#define OPAQUE ((shape){.kind = SHAPE_OPAQUE})

static shape exact_set(spans set)
{
    return (shape){.kind = SHAPE_SET, .may = set, .must = set};
}

static shape shape_of(const question *q, term t)
{
    uint32_t index = term_map_get(&q->reader->shape_of, t, UINT32_MAX);
    return index == UINT32_MAX ? (shape){.kind = SHAPE_KNOWN} : q->reader->shapes.items[index];
}

static shape as_set(const question *q, term t)
{
    shape s = shape_of(q, t);
    if (s.kind == SHAPE_KNOWN)
        return exact_set(model_holds(q->known, t) ? EVERYTHING : NOTHING);
    return s.kind == SHAPE_SET ? s : (shape){.kind = SHAPE_SET, .may = EVERYTHING};
}

static shape as_line(const question *q, term t)
{
    shape s = shape_of(q, t);
    if (s.kind == SHAPE_KNOWN)
        return (shape){.kind = SHAPE_LINE, .offset = model_number(q->known, t)};
    return s;
}

static bool is_exact(shape s)
{
    return s.may.items == s.must.items && s.may.count == s.must.count;
}

static shape set_not(arena *a, shape s)
{
    spans may = spans_complement(a, s.must);
    spans must = is_exact(s) ? may : spans_complement(a, s.may);
    return (shape){.kind = SHAPE_SET, .may = may, .must = must};
}

static shape set_and(arena *a, shape x, shape y)
{
    spans may = spans_meet(a, x.may, y.may);
    bool exact = may.count == 0 || (is_exact(x) && is_exact(y));
    spans must = exact ? may : spans_meet(a, x.must, y.must);
    return (shape){.kind = SHAPE_SET, .may = may, .must = must};
}

static shape set_ite(arena *a, shape condition, shape then, shape otherwise)
{
    shape first = set_not(a, set_and(a, condition, then));
    shape second = set_not(a, set_and(a, set_not(a, condition), otherwise));
    return set_not(a, set_and(a, first, second));
}

/* Combines halves, so that a long list of values takes time n log n. */
static shape all_of(const question *q, const term *args, uint32_t count, bool negated)
{
    arena *a = &q->reader->results;
    if (count == 1)
        return negated ? set_not(a, as_set(q, *args)) : as_set(q, *args);
    shape first = all_of(q, args, count / 2, negated);
    if (first.may.count == 0)
        return exact_set(NOTHING);
    return set_and(a, first, all_of(q, args + count / 2, count - count / 2, negated));
}

/* x + factor * y */
static shape line_add(arena *a, shape x, num factor, shape y)
{
    if (x.kind != SHAPE_LINE || y.kind != SHAPE_LINE)
        return OPAQUE;
    x.slope = num_add_product(a, x.slope, factor, y.slope);
    x.offset = num_add_product(a, x.offset, factor, y.offset);
    return x;
}

/* Where the line is zero, or for an order, at most zero. */
static shape compare_line(arena *a, shape line, bool is_order)
{
    if (line.kind != SHAPE_LINE)
        return OPAQUE;
    if (num_is_zero(line.slope)) {
        int sign = num_sign(line.offset);
        return exact_set(sign == 0 || (is_order && sign < 0) ? EVERYTHING : NOTHING);
    }
    num root = num_neg(a, line.offset);
    if (!num_is_one(line.slope))
        root = num_div(a, root, line.slope);
    if (!is_order && !num_is_int(root))
        return exact_set(NOTHING);
    bool rises = num_sign(line.slope) > 0;
    int64_t end;
    if (!span_end_of(rises ? num_floor(a, root) : num_ceil(a, root), &end))
        return OPAQUE;
    return exact_set(
        spans_between(a, is_order && rises ? NO_LOW : end, is_order && !rises ? NO_HIGH : end));
}

static shape name_value(const question *q, term t)
{
    span_reader *r = q->reader;
    if (shape_of(q, t).kind != SHAPE_KNOWN)
        return OPAQUE;
    value v = model_eval(q->known, t);
    uint32_t i = 0;
    while (i < r->named.count && !value_equal(&r->results, r->named.items[i], v))
        i++;
    if (i == r->named.count)
        vec_push(r->pool, &r->named, v);
    return exact_set(spans_between(&r->results, i, i));
}

static shape compare(const question *q, term x, term y, bool is_order)
{
    arena *a = &q->reader->results;
    sort s = sort_of(q->reader->terms, x);
    if (s == SORT_BOOL)
        return set_ite(a, as_set(q, x), as_set(q, y), set_not(a, as_set(q, y)));
    bool is_direct = x == q->unknown || y == q->unknown;
    if (!is_order && is_direct && sort_of(q->reader->terms, q->unknown) != SORT_INT)
        return name_value(q, x == q->unknown ? y : x);
    if (!sort_is_numeric(s))
        return OPAQUE;
    return compare_line(a, line_add(a, as_line(q, x), NUM_MINUS_ONE, as_line(q, y)), is_order);
}

/* For an operator with an operand that is not known. */
static shape operator_shape(const question *q, term t)
{
    const term_store *ts = q->reader->terms;
    arena *a = &q->reader->results;
    const term *args = term_args(ts, t);
    shape sum = {.kind = SHAPE_LINE};
    switch (kind_of(ts, t)) {
    case TERM_NOT:
        return set_not(a, as_set(q, args[0]));
    case TERM_AND:
        return all_of(q, args, term_arity(ts, t), false);
    case TERM_OR:
        return set_not(a, all_of(q, args, term_arity(ts, t), true));
    case TERM_ITE:
        if (sort_of(ts, t) == SORT_BOOL)
            return set_ite(a, as_set(q, args[0]), as_set(q, args[1]), as_set(q, args[2]));
        if (shape_of(q, args[0]).kind != SHAPE_KNOWN || !sort_is_numeric(sort_of(ts, t)))
            return OPAQUE;
        return as_line(q, args[model_holds(q->known, args[0]) ? 1 : 2]);
    case TERM_EQ:
    case TERM_LE:
        return compare(q, args[0], args[1], kind_of(ts, t) == TERM_LE);
    case TERM_ADD:
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            sum = line_add(a, sum, NUM_ONE, as_line(q, args[i]));
        return sum;
    case TERM_MUL:
        for (uint32_t i = 0; i < 2; i++)
            if (shape_of(q, args[i]).kind == SHAPE_KNOWN)
                return line_add(a, sum, model_number(q->known, args[i]), as_line(q, args[1 - i]));
        return OPAQUE;
    case TERM_TO_REAL:
        return as_line(q, args[0]);
    default:
        return OPAQUE;
    }
}

static shape term_shape(const question *q, term t)
{
    span_reader *r = q->reader;
    if (t == q->unknown && sort_of(r->terms, t) == SORT_BOOL)
        return exact_set(spans_between(&r->results, 1, NO_HIGH));
    if (t == q->unknown && sort_of(r->terms, t) == SORT_INT)
        return (shape){.kind = SHAPE_LINE, .slope = NUM_ONE};
    if (t == q->unknown || (q->others && term_map_has(q->others, t)))
        return OPAQUE;
    for (uint32_t i = 0; i < term_arity(r->terms, t); i++)
        if (term_map_has(&r->shape_of, term_arg(r->terms, t, i)))
            return operator_shape(q, t);
    return (shape){.kind = SHAPE_KNOWN};
}

/* Finds the shape of each subterm that is not known. */
static void read_shapes(const question *q, term whole)
{
    span_reader *r = q->reader;
    term_map_clear(&r->shape_of);
    r->shapes.count = r->named.count = 0;
    walker_forget(&r->walk);
    walker_add(&r->walk, whole);
    for (term t; (t = walker_next(&r->walk)) != NO_TERM;) {
        shape s = term_shape(q, t);
        if (s.kind == SHAPE_KNOWN)
            continue;
        term_map_set(r->pool, &r->shape_of, t, r->shapes.count);
        vec_push(r->pool, &r->shapes, s);
    }
}

bool spans_may_hold(span_reader *r, model *known, term formula, const term_map *unknowns)
{
    question q = {r, known, NO_TERM, unknowns};
    read_shapes(&q, formula);
    return as_set(&q, formula).may.count > 0;
}

bool spans_depends(span_reader *r, model *known, term t, const term_map *unknowns)
{
    question q = {r, known, NO_TERM, unknowns};
    read_shapes(&q, t);
    return shape_of(&q, t).kind != SHAPE_KNOWN;
}

bool spans_read(span_reader *r, model *known, term formula, term unknown, const term_map *others,
                spans *result)
{
    question q = {r, known, unknown, others};
    read_shapes(&q, formula);
    shape set = as_set(&q, formula);
    *result = set.may;
    if (sort_of(r->terms, unknown) == SORT_BOOL)
        *result = spans_meet(&r->results, set.may, spans_between(&r->results, 0, 1));
    return is_exact(set) || result->count == 0;
}

value span_value(const span_reader *r, sort s, int64_t member)
{
    if (s == SORT_INT)
        return value_number(num_of(member));
    return s == SORT_BOOL ? value_bool(member) : r->named.items[member];
}
