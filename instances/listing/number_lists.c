/* Lists the numbers that meet a claim.
 *
 * The claim's constants cut the line into *pieces*: single points, and the open intervals between.
 * Within a piece, the claim depends only on which of its steps a number is a multiple of. Each such
 * choice that meets the claim is a *strand*. A piece is *dense* if no step is needed.
 */
#include "instances/listing/scalar_lists.h"

#include "base/sort.h"
#include "instances/json_values.h"

enum { MOST_STEPS = 8 };

typedef vec(num) number_vec;

typedef struct {
    num low, high;
    bool has_low, has_high, is_point, is_dense;
    number_vec strides; /* each number of a strand is a multiple of one of them */
} number_piece;

typedef struct {
    scalar_list *list;
    arena *data;
    number_vec steps;
    vec(number_piece) pieces;   /* ascending */
    bool lacks_low, lacks_high; /* the numbers have no such bound, so --range limits every piece */

    uint32_t piece; /* of a finite list: where it goes on, */
    bool has_last;  /* and after which number */
    num last;

    uint32_t places; /* of an endless list: the digits after the point in the next round */
    number_vec listed;
    map listed_index;
} number_source;

static bool accepts(number_source *s, num n)
{
    arena_mark mark = arena_here(s->data);
    datum d = json_of_scalar(s->data, value_number(n));
    bool holds = inspect_claim(s->list->inspector, s->list->claim, &d);
    arena_rewind(s->data, mark);
    return holds;
}

/* The nearest multiple beyond n, in the direction of the sign. */
static num next_multiple(arena *a, num n, num stride, int sign)
{
    num quotient = num_div(a, n, stride);
    num whole = sign > 0 ? num_floor(a, quotient) : num_ceil(a, quotient);
    return num_mul(a, num_add(a, whole, num_of(sign)), stride);
}

static bool is_inside(const number_piece *piece, num n)
{
    return (!piece->has_low || num_less(piece->low, n)) &&
           (!piece->has_high || num_less(n, piece->high));
}

/* ---- Strands. A set of steps is a bit for each. ---- */

static num common_multiple(number_source *s, uint32_t steps)
{
    arena *a = s->data;
    num top = NUM_ONE, bottom = NUM_ZERO;
    for (uint32_t i = 0; i < s->steps.count; i++)
        if (steps >> i & 1) {
            top = num_lcm(a, top, num_numerator(a, s->steps.items[i]));
            bottom = num_gcd(a, bottom, num_denominator(a, s->steps.items[i]));
        }
    return num_div(a, top, bottom);
}

static uint32_t steps_dividing(number_source *s, num n)
{
    uint32_t steps = 0;
    for (uint32_t i = 0; i < s->steps.count; i++)
        if (num_is_int(num_div(s->data, n, s->steps.items[i])))
            steps |= 1U << i;
    return steps;
}

/* Whether the piece has multiples of just these steps, and they meet the claim. */
static bool is_strand(number_source *s, const number_piece *piece, uint32_t steps, num stride)
{
    int sign = piece->has_low || !piece->has_high ? 1 : -1;
    num n = sign > 0 ? piece->low : piece->high;
    while (is_inside(piece, n = next_multiple(s->data, n, stride, sign))) {
        env_charge(s->list->inspector->env, s->steps.count);
        if (steps_dividing(s, n) == steps)
            return accepts(s, n);
    }
    return false;
}

static bool is_dense(number_source *s, const number_piece *piece)
{
    int sign = piece->has_low || !piece->has_high ? 1 : -1;
    for (num unit = NUM_ONE;; unit = num_div(s->data, unit, num_of(10))) {
        num n = num_add(s->data, sign > 0 ? piece->low : piece->high,
                        sign > 0 ? unit : num_neg(s->data, unit));
        if (is_inside(piece, n) && steps_dividing(s, n) == 0)
            return accepts(s, n);
    }
}

/* By inclusion and exclusion over the other steps. */
static num count_strand(number_source *s, const number_piece *piece, uint32_t steps)
{
    arena *a = s->data;
    num total = NUM_ZERO;
    for (uint32_t more = steps; more < 1U << s->steps.count; more = (more + 1) | steps) {
        num stride = common_multiple(s, more);
        num count = num_sub(a, num_ceil(a, num_div(a, piece->high, stride)),
                            num_add(a, num_floor(a, num_div(a, piece->low, stride)), NUM_ONE));
        total =
            __builtin_parity(more ^ steps) ? num_sub(a, total, count) : num_add(a, total, count);
    }
    return total;
}

/* The open interval of --range on the sides where the claim has no bound. */
static number_piece supplied_bounds(number_source *s)
{
    const value_order *order = &s->list->inspector->question->request.order;
    return (number_piece){num_sub(s->data, order->low, NUM_ONE),
                          num_add(s->data, order->high, NUM_ONE), .has_low = s->lacks_low,
                          .has_high = s->lacks_high};
}

/* A missing end becomes that of --range. */
static void limit_piece(number_source *s, number_piece *piece)
{
    number_piece range = supplied_bounds(s);
    if (!piece->has_low || (range.has_low && num_less(piece->low, range.low)))
        piece->low = range.low;
    if (!piece->has_high || (range.has_high && num_less(range.high, piece->high)))
        piece->high = range.high;
    piece->has_low = piece->has_high = true;
}

static void add_interval(number_source *s, number_piece piece, bool has_range)
{
    scalar_list *l = s->list;
    piece.is_dense = is_dense(s, &piece);
    if (has_range && !piece.is_dense)
        limit_piece(s, &piece);
    for (uint32_t steps = 1; steps < 1U << s->steps.count; steps++) {
        num stride = common_multiple(s, steps);
        if (steps_dividing(s, stride) != steps || !is_strand(s, &piece, steps, stride))
            continue;
        vec_push(l->inspector->pool, &piece.strides, stride);
        if (piece.has_low && piece.has_high)
            l->count = num_add(s->data, l->count, count_strand(s, &piece, steps));
        else
            l->is_endless = true;
    }
    l->is_endless |= piece.is_dense;
    if (piece.is_dense || piece.strides.count > 0)
        vec_push(l->inspector->pool, &s->pieces, piece);
}

/* ---- Walking ---- */

/* Moves to the next number of an interval that may meet the claim. `unit` is the step of a dense
 * one. */
static bool step_within(number_source *s, const number_piece *piece, num unit, int sign, num *n)
{
    bool has_next = piece->is_dense;
    num next = has_next ? next_multiple(s->data, *n, unit, sign) : NUM_ZERO;
    vec_each (stride, &piece->strides) {
        num other = next_multiple(s->data, *n, *stride, sign);
        if (!has_next || num_less(other, next) == (sign > 0))
            next = other;
        has_next = true;
    }
    *n = next;
    return is_inside(piece, next);
}

static void extend_ascending(scalar_list *l, uint32_t wanted)
{
    number_source *s = l->state;
    while (l->found.count < wanted && s->piece < s->pieces.count) {
        const number_piece *piece = &s->pieces.items[s->piece];
        if (!s->has_last)
            s->last = piece->low;
        s->has_last = !piece->is_point && step_within(s, piece, NUM_ONE, 1, &s->last);
        if (piece->is_point || (s->has_last && accepts(s, s->last)))
            scalar_list_add(l, value_number(s->last));
        if (!s->has_last)
            s->piece++;
    }
    l->is_complete = s->piece == s->pieces.count;
}

static void offer_once(number_source *s, num n)
{
    map_cursor cursor = map_find(&s->listed_index, num_hash(n));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        if (num_equal(s->listed.items[i], n))
            return;
    if (!accepts(s, n))
        return;
    pool *p = s->list->inspector->pool;
    map_add(p, &s->listed_index, num_hash(n), s->listed.count);
    vec_push(p, &s->listed, n);
}

static void offer_from_interval(number_source *s, const number_piece *piece, num unit,
                                uint64_t count)
{
    for (int sign = 1; sign >= -1; sign -= 2) {
        num n = NUM_ZERO;
        if (piece->has_low && sign > 0)
            n = num_max(n, piece->low);
        if (piece->has_high && sign < 0)
            n = num_min(n, piece->high);
        for (uint64_t i = 0; i < count && step_within(s, piece, unit, sign, &n); i++)
            offer_once(s, n);
    }
}

static int compare_magnitudes(const void *a, const void *b, void *data)
{
    return num_compare(num_abs(data, *(const num *)a), num_abs(data, *(const num *)b));
}

/* Each round goes further from 0, and gives dense pieces one more digit. */
static void extend_outwards(scalar_list *l, uint32_t wanted)
{
    enum { FIRST_REACH = 2, GROWTH = 12 }; /* the reach must outgrow the digits */
    number_source *s = l->state;
    for (; l->found.count < wanted; s->places++) {
        num unit = num_div(s->data, NUM_ONE, num_power(s->data, num_of(10), s->places));
        uint64_t count = FIRST_REACH;
        for (uint32_t i = 0; i < s->places && count < wanted; i++)
            count *= GROWTH;
        offer_once(s, NUM_ZERO);
        vec_each (piece, &s->pieces)
            if (piece->is_point)
                offer_once(s, piece->low);
            else
                offer_from_interval(s, piece, unit, count);
        if (s->listed.count > l->found.count)
            sort_items(l->inspector->pool, s->listed.items + l->found.count,
                       s->listed.count - l->found.count, sizeof(num), compare_magnitudes, s->data);
        while (l->found.count < s->listed.count)
            scalar_list_add(l, value_number(s->listed.items[l->found.count]));
    }
}

/* ---- Starting ---- */

/* A format of numbers is a range, perhaps of whole ones. */
static void cut_at_format(number_source *s, claim format, value_vec *cuts)
{
    inspector *in = s->list->inspector;
    scalar_case *c = scalars_case(in->scalars, JSON_NUMBER, &format, 1);
    bool is_limited = false;
    for (int greatest = 0; greatest < 2; greatest++)
        vec_push(in->pool, cuts, scalar_extreme(in->scalars, c, greatest, s->data, &is_limited));
    vec_push(in->pool, &s->steps, NUM_ONE);
}

static void make_pieces(number_source *s, const value_vec *cuts, bool has_range)
{
    scalar_list *l = s->list;
    s->pieces.count = 0;
    l->count = NUM_ZERO;
    l->is_endless = false;
    number_piece between = {0};
    number_piece range = has_range ? supplied_bounds(s) : between;
    vec_each (cut, cuts) {
        if (between.has_low && num_equal(between.low, cut->number))
            continue;
        between.high = cut->number;
        between.has_high = true;
        add_interval(s, between, has_range);
        if (is_inside(&range, cut->number) && accepts(s, cut->number)) {
            vec_push(l->inspector->pool, &s->pieces,
                     (number_piece){.low = cut->number, .is_point = true});
            l->count = num_add(s->data, l->count, NUM_ONE);
        }
        between = (number_piece){.low = cut->number, .has_low = true};
    }
    add_interval(s, between, has_range);
}

/* A hole, such as a constant that is left out, is no bound. If all the numbers lie outside --range,
 * it limits only the endless pieces. */
static void keep_to_range(number_source *s, const value_vec *cuts)
{
    const number_piece *first = s->pieces.items, *last = &vec_last(&s->pieces);
    s->lacks_low = !first->is_point && !first->is_dense && !first->has_low;
    s->lacks_high = !last->is_point && !last->is_dense && !last->has_high;
    make_pieces(s, cuts, true);
    if (s->pieces.count > 0)
        return;
    s->lacks_low = s->lacks_high = false;
    make_pieces(s, cuts, true);
}

bool number_list_start(scalar_list *l, const index_vec *atoms, bool is_limited)
{
    inspector *in = l->inspector;
    number_source *s = l->state = pool_make(in->pool, number_source);
    *s = (number_source){l, .data = &in->data};
    value_vec cuts = {0};
    vec_each (atom, atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_MULTIPLE)
            vec_push(in->pool, &s->steps, node->values[0].number);
        else if (node->kind == CLAIM_FORMAT)
            cut_at_format(s, *atom, &cuts);
        else if (node->kind != CLAIM_HINT)
            vec_append(in->pool, &cuts, node->values, node->kind == CLAIM_AMONG ? node->count : 1);
    }
    if (s->steps.count > MOST_STEPS)
        return false;
    values_sort(s->data, cuts.items, cuts.count);
    make_pieces(s, &cuts, false);
    if (l->is_endless && is_limited && in->question->request.has_range)
        keep_to_range(s, &cuts);
    vec_free(in->pool, &cuts);
    l->extend = l->is_endless ? extend_outwards : extend_ascending;
    return true;
}
