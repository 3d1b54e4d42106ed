/* Orders of a logic's inputs. The size of its diagram depends on the order more than on anything
 * else, and no one order suits all rules. */
#ifndef SONDE_SAMPLER_BITS_ORDERS_H
#define SONDE_SAMPLER_BITS_ORDERS_H

#include "sampler/bits/logic.h"

typedef enum {
    ORDER_BY_WIRING,       /* bits that meet in a gate are neighbours, wherever their fields lie */
    ORDER_BY_SIGNIFICANCE, /* opcodes and distances, and then the wide words interleaved */
    ORDER_BY_NEAR_WIRING,  /* by wiring, where the shallowest requirements have the first say */
    ORDER_BY_WORD,         /* one word after the other, for chains and sums of narrow ones */
    BIT_ORDER_COUNT
} bit_order;

/* The inputs, from the top of the diagram down. */
uint32_t *order_inputs(pool *p, const bit_logic *l, bit_order which);

#endif
