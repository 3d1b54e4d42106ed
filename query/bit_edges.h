/* Where operators on bit-vectors change their behaviour, for `boundary` and `invalid`. */
#ifndef SONDE_QUERY_BIT_EDGES_H
#define SONDE_QUERY_BIT_EDGES_H

#include "terms/term.h"

enum { MAX_OPERATION_EDGES = 4, MAX_MASK_BITS = 16 };

/* Such as that a sum overflows. */
typedef struct {
    term formula;
    term slack;        /* a measure that is 0 at the very edge, or NO_TERM */
    const char *words; /* they follow the operation: "barely overflows" */
} operation_edge;

/* Whether it is a bit-vector that an operator gives, or an array, a function or a field. */
bool may_have_operation_edges(const term_store *ts, term t);

/* Returns how many there are. */
uint32_t operation_edges(term_store *ts, term operation, operation_edge edges[MAX_OPERATION_EDGES]);

/* That just one of two bit-vectors has its top bit set. Only then do the signed and the unsigned
 * order differ. */
term top_bits_differ(term_store *ts, term a, term b);

/* An equation `word & mask == wanted`, with two constants. The word is a bit-vector or an Int. */
typedef struct {
    term masked, word;
    num mask, wanted;
} mask_test;

bool mask_test_read(term_store *ts, term atom, mask_test *test);

/* The bits to get wrong one at a time: all of a small mask, or else the ends of its runs of ones.
 * Returns how many there are. */
uint32_t mask_test_bits(const mask_test *test, uint32_t bits[MAX_MASK_BITS]);

/* That this bit is wrong, and no other. */
term mask_test_miss(term_store *ts, const mask_test *test, uint32_t bit);

#endif
