/* Intervals of unsigned values, carried along while terms are blasted. Gates alone take every carry
 * as possible, so a counter that is raised a hundred times would get a hundred bits, and not seven.
 */
#ifndef SONDE_THEORIES_BITVECTORS_EXTENTS_H
#define SONDE_THEORIES_BITVECTORS_EXTENTS_H

#include "terms/bitvectors.h"
#include "theories/bitvectors/netlist.h"

/* Of a word of more than 64 bits, a `high` of UINT64_MAX sets no limit. */
typedef struct {
    uint64_t low, high;
} bits_extent;

#define ANY_EXTENT ((bits_extent){0, UINT64_MAX})

/* The part of the extent that the constant bits of the bus allow. */
bits_extent extent_on_bus(bits_extent e, const net *bus, uint32_t width);

/* Makes constants of the leading bits that all its values share. */
void extent_fix_bits(bits_extent e, net *bus, uint32_t width);

/* Of an `ite`, a slice, or an operator with one or two operands, from the extents of those. For an
 * `ite` they are its branches. */
bits_extent extent_of_term(const term_store *ts, term t, bits_extent a, bits_extent b);

/* Whether every value of the first is below every value of the second. */
static inline bool extent_is_below(bits_extent a, bits_extent b)
{
    return a.high < b.low;
}

#endif
