/* The circuits of a processor's data path: adders, multipliers, dividers, shifters and comparators.
 *
 * A *bus* is an array of nets, the least significant bit first. Each function makes its result in
 * the arena, and takes buses of one width.
 */
#ifndef SONDE_THEORIES_BITVECTORS_DATAPATH_H
#define SONDE_THEORIES_BITVECTORS_DATAPATH_H

#include "terms/bitvectors.h"
#include "theories/bitvectors/netlist.h"

typedef struct {
    net_graph *nets;
    arena *arena;
    uint32_t width;
} datapath;

static inline net *bus_new(datapath d)
{
    return arena_array(d.arena, net, d.width);
}

net *bus_of_inputs(datapath d);
net *bus_of_number(datapath d, num n);
net *bus_not(datapath d, const net *a);
net *bus_negate_if(datapath d, const net *a, net condition);
net *bus_select(datapath d, net condition, const net *then, const net *otherwise);

/* An operator up to BITS_ASHR. */
net *bus_apply(datapath d, bits_op op, const net *a, const net *b);

/* About how many gates `bus_apply` makes for a product or a division; 0 for other operators. */
uint64_t bus_cost(datapath d, bits_op op, const net *a, const net *b);

/* A cheap bus for a product or a division. Its new inputs can give it the true value, but also many
 * others. It has the leading zeros that the operands imply, and a remainder is below the divisor.
 */
net *bus_stand_in(datapath d, bits_op op, const net *a, const net *b);

net bus_equal(datapath d, const net *a, const net *b);
net bus_at_most(datapath d, bool is_signed, const net *a, const net *b);

#endif
