#include "analysis/intervals.h"

interval_set intervals_everything(void)
{
    static const interval all = {.low_end = END_INFINITE, .high_end = END_INFINITE};
    return (interval_set){&all, 1};
}

static bool is_everything(interval_set x)
{
    return x.count == 1 && x.items->low_end == END_INFINITE && x.items->high_end == END_INFINITE;
}

static bool is_empty(const interval *i)
{
    if (i->low_end == END_INFINITE || i->high_end == END_INFINITE)
        return false;
    int order = num_compare(i->low, i->high);
    return order > 0 || (order == 0 && (i->low_end == END_OPEN || i->high_end == END_OPEN));
}

static bool starts_before(const interval *x, const interval *y)
{
    if (x->low_end == END_INFINITE || y->low_end == END_INFINITE)
        return y->low_end != END_INFINITE;
    int order = num_compare(x->low, y->low);
    return order < 0 || (order == 0 && x->low_end == END_CLOSED && y->low_end == END_OPEN);
}

static bool ends_before(const interval *x, const interval *y)
{
    if (x->high_end == END_INFINITE || y->high_end == END_INFINITE)
        return x->high_end != END_INFINITE;
    int order = num_compare(x->high, y->high);
    return order < 0 || (order == 0 && x->high_end == END_OPEN && y->high_end == END_CLOSED);
}

static void round_inwards(arena *a, interval *i)
{
    if (i->low_end != END_INFINITE) {
        if (!num_is_int(i->low))
            i->low = num_ceil(a, i->low);
        else if (i->low_end == END_OPEN)
            i->low = num_add(a, i->low, NUM_ONE);
        i->low_end = END_CLOSED;
    }
    if (i->high_end != END_INFINITE) {
        if (!num_is_int(i->high))
            i->high = num_floor(a, i->high);
        else if (i->high_end == END_OPEN)
            i->high = num_sub(a, i->high, NUM_ONE);
        i->high_end = END_CLOSED;
    }
}

interval_set intervals_of(arena *a, interval range, bool whole)
{
    interval *only = arena_array(a, interval, 1);
    *only = range;
    if (whole)
        round_inwards(a, only);
    return (interval_set){only, !is_empty(only)};
}

interval_set intervals_at(arena *a, num n, bool is_in, bool whole)
{
    interval_set point = intervals_of(a, (interval){.low = n, .high = n}, whole);
    return is_in ? point : intervals_complement(a, point, whole);
}

static bool lies_below(const interval *x, const interval *y)
{
    return is_empty(&(interval){y->low, x->high, y->low_end, x->high_end});
}

/* The pieces of `x` that reach into the hull of `y`, by binary search. */
static interval_set pieces_near(interval_set x, interval_set y)
{
    uint32_t first = 0, end = x.count;
    for (uint32_t most = end; first < most;) {
        uint32_t middle = first + (most - first) / 2;
        if (lies_below(x.items + middle, y.items))
            first = middle + 1;
        else
            most = middle;
    }
    for (uint32_t least = first; least < end;) {
        uint32_t middle = least + (end - least) / 2;
        if (lies_below(y.items + y.count - 1, x.items + middle))
            end = middle;
        else
            least = middle + 1;
    }
    return (interval_set){x.items + first, end - first};
}

bool intervals_overlap(interval_set x, interval_set y)
{
    interval_set fewer = x.count < y.count ? x : y, more = x.count < y.count ? y : x;
    for (uint32_t i = 0; i < fewer.count; i++)
        if (pieces_near(more, (interval_set){fewer.items + i, 1}).count > 0)
            return true;
    return false;
}

interval_set intervals_intersect(arena *a, interval_set x, interval_set y)
{
    enum { FEW_PIECES = 8 };
    if (x.count == 0 || is_everything(y))
        return x;
    if (y.count == 0 || is_everything(x))
        return y;
    if (x.count > FEW_PIECES)
        x = pieces_near(x, y);
    if (y.count > FEW_PIECES && x.count > 0)
        y = pieces_near(y, x);
    interval *out = arena_array(a, interval, x.count + y.count - 1);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < x.count && j < y.count;) {
        const interval *from = starts_before(x.items + i, y.items + j) ? y.items + j : x.items + i;
        const interval *to = ends_before(x.items + i, y.items + j) ? x.items + i++ : y.items + j++;
        out[count] = (interval){from->low, to->high, from->low_end, to->high_end};
        count += !is_empty(out + count);
    }
    return (interval_set){out, count};
}

/* Whether a number lies between two intervals, of which `right` does not start first. */
static bool gap_between(arena *a, const interval *left, const interval *right, bool whole)
{
    if (left->high_end == END_INFINITE || right->low_end == END_INFINITE)
        return false;
    if (whole)
        return num_less(num_add(a, left->high, NUM_ONE), right->low);
    int order = num_compare(left->high, right->low);
    return order < 0 || (order == 0 && left->high_end == END_OPEN && right->low_end == END_OPEN);
}

interval_set intervals_unite(arena *a, interval_set x, interval_set y, bool whole)
{
    if (x.count == 0 || y.count == 0)
        return x.count ? x : y;
    interval *out = arena_array(a, interval, x.count + y.count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < x.count || j < y.count;) {
        bool from_x = j == y.count || (i < x.count && starts_before(x.items + i, y.items + j));
        const interval *next = from_x ? x.items + i++ : y.items + j++;
        if (count == 0 || gap_between(a, out + count - 1, next, whole)) {
            out[count++] = *next;
        } else if (ends_before(out + count - 1, next)) {
            out[count - 1].high = next->high;
            out[count - 1].high_end = next->high_end;
        }
    }
    return (interval_set){out, count};
}

static end_kind other_side(end_kind end)
{
    return end == END_OPEN ? END_CLOSED : END_OPEN;
}

interval_set intervals_complement(arena *a, interval_set x, bool whole)
{
    interval *out = arena_array(a, interval, x.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i <= x.count; i++) {
        const interval *left = i > 0 ? x.items + i - 1 : NULL;
        const interval *right = i < x.count ? x.items + i : NULL;
        if ((left && left->high_end == END_INFINITE) || (right && right->low_end == END_INFINITE))
            continue;
        interval gap = {.low_end = END_INFINITE, .high_end = END_INFINITE};
        if (left) {
            gap.low = left->high;
            gap.low_end = other_side(left->high_end);
        }
        if (right) {
            gap.high = right->low;
            gap.high_end = other_side(right->low_end);
        }
        if (whole)
            round_inwards(a, &gap);
        out[count++] = gap;
    }
    return (interval_set){out, count};
}

bool intervals_contain(interval_set x, num n)
{
    interval point = {.low = n, .high = n};
    uint32_t first = 0;
    for (uint32_t end = x.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (ends_before(x.items + middle, &point))
            first = middle + 1;
        else
            end = middle;
    }
    return first < x.count && !starts_before(&point, x.items + first);
}

static uint64_t integers_in(const interval *i)
{
    return (uint64_t)(i->high.top - i->low.top) + 1;
}

uint64_t integers_count(interval_set x)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < x.count; i++) {
        if (x.items[i].low_end == END_INFINITE || x.items[i].high_end == END_INFINITE)
            return UINT64_MAX;
        count += integers_in(&x.items[i]);
    }
    return count;
}

int64_t integers_member(interval_set x, uint64_t position)
{
    const interval *piece = x.items;
    for (; position >= integers_in(piece); piece++)
        position -= integers_in(piece);
    return piece->low.top + (int64_t)position;
}
