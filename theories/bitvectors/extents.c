#include "theories/bitvectors/extents.h"

static bool is_limited(bits_extent e, uint32_t width)
{
    return width <= 64 || e.high < UINT64_MAX;
}

bits_extent extent_on_bus(bits_extent e, const net *bus, uint32_t width)
{
    uint64_t ones = 0, possible = 0;
    for (uint32_t i = 0; i < width && i < 64; i++) {
        ones |= (uint64_t)(bus[i] == NET_TRUE) << i;
        possible |= (uint64_t)(bus[i] != NET_FALSE) << i;
    }
    for (uint32_t i = 64; i < width && possible < UINT64_MAX; i++)
        possible = bus[i] == NET_FALSE ? possible : UINT64_MAX;
    bits_extent both = {e.low > ones ? e.low : ones, e.high < possible ? e.high : possible};
    return both.low <= both.high ? both : e;
}

void extent_fix_bits(bits_extent e, net *bus, uint32_t width)
{
    if (!is_limited(e, width))
        return;
    uint32_t first = e.low == e.high ? 0 : 64 - (uint32_t)__builtin_clzll(e.low ^ e.high);
    for (uint32_t i = first; i < width; i++)
        bus[i] = i < 64 && (e.low >> i & 1) ? NET_TRUE : NET_FALSE;
}

/* Of the integers between the two, modulo 2^width. */
static bits_extent wrapped(int128 low, int128 high, uint32_t width)
{
    uint32_t kept = width < 64 ? width : 64;
    if (low >> kept != high >> kept || (width > 64 && low >> kept != 0))
        return ANY_EXTENT;
    uint64_t mask = UINT64_MAX >> (64 - kept);
    return (bits_extent){(uint64_t)low & mask, (uint64_t)high & mask};
}

static uint64_t lesser(uint64_t x, uint64_t y)
{
    return x < y ? x : y;
}

static bits_extent extent_of_operator(const term_store *ts, term t, bits_extent a, bits_extent b)
{
    uint32_t width = term_width(ts, t);
    uint32_t last_width = term_width(ts, term_arg(ts, t, term_arity(ts, t) - 1));
    switch ((bits_op)term_data(ts, t)) {
    case BITS_ADD:
        return wrapped((int128)a.low + b.low, (int128)a.high + b.high, width);
    case BITS_SUB:
        return wrapped((int128)a.low - b.high, (int128)a.high - b.low, width);
    case BITS_NOT:
        return wrapped(-1 - (int128)a.high, -1 - (int128)a.low, width);
    case BITS_MUL:
        if ((uint128)a.high * b.high >> 126 != 0)
            return ANY_EXTENT;
        return wrapped((int128)a.low * b.low, (int128)a.high * b.high, width);
    case BITS_UDIV:
        return b.low > 0 ? (bits_extent){a.low / b.high, a.high / b.low} : ANY_EXTENT;
    case BITS_UREM:
        return (bits_extent){0, b.low > 0 ? lesser(a.high, b.high - 1) : a.high};
    case BITS_LSHR:
        return (bits_extent){0, a.high};
    case BITS_AND:
        return (bits_extent){0, lesser(a.high, b.high)};
    case BITS_CONCAT:
        if (a.high == 0)
            return b;
        if (last_width > 62)
            return ANY_EXTENT;
        return wrapped(((int128)a.low << last_width) + b.low,
                       ((int128)a.high << last_width) + b.high, width);
    default:
        return ANY_EXTENT;
    }
}

bits_extent extent_of_term(const term_store *ts, term t, bits_extent a, bits_extent b)
{
    if (kind_of(ts, t) == TERM_ITE)
        return (bits_extent){lesser(a.low, b.low), a.high > b.high ? a.high : b.high};
    if (!is_limited(a, term_width(ts, term_arg(ts, t, 0))) ||
        !is_limited(b, term_width(ts, term_arg(ts, t, term_arity(ts, t) - 1))))
        return ANY_EXTENT;
    if (kind_of(ts, t) == TERM_BITS_OP)
        return extent_of_operator(ts, t, a, b);
    uint32_t low = term_data(ts, t) < 64 ? term_data(ts, t) : 64;
    return wrapped((int128)a.low >> low, (int128)a.high >> low, term_width(ts, t));
}
