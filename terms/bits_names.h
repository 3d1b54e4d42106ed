/* The operators on bit-vectors by their names in SMT-LIB, for scripts and the C API. Most take
 * indices or abbreviate others, so they have no `bits_op` of their own.
 */
#ifndef SONDE_TERMS_BITS_NAMES_H
#define SONDE_TERMS_BITS_NAMES_H

#include "terms/bitvectors.h"

/* The caller has checked the operands against the signature, and the number of indices. */
typedef struct {
    term_store *terms;
    const struct named_bits_op *op;
    const term *args;
    uint32_t count;
    const uint32_t *indices;
    place where; /* for a wrong index or width; may be {0} */
    arena *scratch;
} bits_call;

typedef struct named_bits_op {
    const char *name, *signature;      /* as in `operator_info` */
    term (*build)(const bits_call *c); /* or else one of the two below */
    uint32_t variant;
    term (*unary)(term_store *ts, term a);
    term (*binary)(term_store *ts, term a, term b);
    uint8_t index_count;
} named_bits_op;

/* Those that `bits_operators` gives no signature, up to one without a name. */
extern const named_bits_op named_bits_ops[];

/* Looks in both tables. One of `bits_operators` takes at most two operands here. */
bool bits_op_named(const char *name, named_bits_op *found);

term bits_call_build(const bits_call *c);

/* Refuses a width that no bit-vector may have. */
uint32_t checked_bits_width(env *e, place where, uint64_t width);

#endif
