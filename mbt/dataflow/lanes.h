/* Exact arithmetic on 64 values at once, one in each *lane*, so that 64 tests run for the price of
 * a few.
 *
 * Truth values are the bits of a word. Integers are bit-sliced (Biham, 1997): plane i holds bit i
 * of every lane, in two's complement, and there are just enough planes for the widest lane. Models
 * mostly hold small numbers, so most operations take a handful of words. Reals are plain arrays.
 * Bundles are immutable, and live in the arena of the unit that made them.
 */
#ifndef SONDE_MBT_DATAFLOW_LANES_H
#define SONDE_MBT_DATAFLOW_LANES_H

#include "mbt/dataflow/netlist.h"

typedef uint64_t lanes; /* a set of them */

enum { LANE_COUNT = 64 };

#define ALL_LANES UINT64_MAX

typedef struct {
    uint32_t width; /* at least 1; the last plane is the sign */
    lanes planes[];
} sliced;

typedef union {
    lanes bits;
    const sliced *integer;
    const num *reals;
} bundle;

typedef struct {
    arena values;
    uint32_t max_bits; /* at most NUM_MAX_BITS / 4 */
    lanes live;        /* the other lanes may get any result */
    lanes overflow;    /* gathers those in which a result needed more bits, and so is wrong */
    uint64_t work;     /* ticks that the owner has yet to spend */
} lane_unit;

static inline lanes lane_bit(uint32_t lane)
{
    return (lanes)1 << lane;
}

static inline uint32_t first_lane(lanes some)
{
    return (uint32_t)__builtin_ctzll(some);
}

/* Removes the first lane from a set, and returns it. */
static inline uint32_t take_lane(lanes *some)
{
    uint32_t lane = first_lane(*some);
    *some &= *some - 1;
    return lane;
}

static inline lanes lanes_where(bundle truths, bool wanted)
{
    return wanted ? truths.bits : ~truths.bits;
}

static inline lanes sliced_plane(const sliced *x, uint32_t i)
{
    return x->planes[i < x->width ? i : x->width - 1];
}

/* A truth value is the number 0 or 1 in these three. */
bundle bundle_of(lane_unit *u, sort s, num everywhere);
bundle bundle_gather(lane_unit *u, sort s, const num values[LANE_COUNT]);
num bundle_get(arena *a, sort s, bundle x, uint32_t lane);

lanes number_differences(sort s, bundle x, bundle y);

/* The lanes in which the two differ. */
static inline lanes bundle_differences(sort s, bundle x, bundle y)
{
    return s == SORT_BOOL || x.bits == y.bits ? x.bits ^ y.bits : number_differences(s, x, y);
}

bundle bundle_blend(lane_unit *u, sort s, lanes control, bundle then, bundle otherwise);

/* An operator on numbers of sort `s`. One with a single operand ignores `y`. */
bundle bundle_calculate(lane_unit *u, wire_op op, sort s, bundle x, bundle y);

/* The same, with a result of that type if it is a machine integer's. */
bundle bundle_calculate_as(lane_unit *u, machine_word word, wire_op op, sort s, bundle x, bundle y);

/* Any operator that has operands and no memory; `values` is indexed by wire. */
static inline bundle bundle_apply(lane_unit *u, const wire *w, const bundle *values)
{
    bundle x = values[w->in[0]];
    bundle y = values[w->in[1]];
    switch (w->op) {
    case WIRE_VARIABLE:
    case WIRE_COPY:
        return x;
    case WIRE_NOT:
        return (bundle){~x.bits};
    case WIRE_AND:
        return (bundle){x.bits & y.bits};
    case WIRE_OR:
        return (bundle){x.bits | y.bits};
    case WIRE_XOR:
        return (bundle){x.bits ^ y.bits};
    case WIRE_IMPLIES:
        return (bundle){~x.bits | y.bits};
    case WIRE_EQ:
        return (bundle){~bundle_differences(w->operand_sort, x, y)};
    case WIRE_NE:
        return (bundle){bundle_differences(w->operand_sort, x, y)};
    case WIRE_IF:
    case WIRE_ARROW:
        return bundle_blend(u, w->sort, x.bits, y, values[w->in[2]]);
    default:
        return bundle_calculate_as(u, w->word, w->op, w->operand_sort, x, y);
    }
}

#endif
