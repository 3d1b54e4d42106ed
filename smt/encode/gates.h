/* Logic gates as clauses (Tseitin, 1968). The same gate on the same inputs gives the same literal,
 * and inputs whose value is fixed at the root are folded away.
 */
#ifndef SONDE_SMT_ENCODE_GATES_H
#define SONDE_SMT_ENCODE_GATES_H

#include "base/map.h"
#include "sat/sat.h"

typedef struct {
    pool *pool;
    sat *core;
    index_vec store; /* each gate is its output, its kind, its input count and its inputs */
    map by_hash;     /* offsets into the store */
    index_vec scopes;
    struct gate_checker *checker; /* null but in builds with assertions */
} gates;

/* Reorders and overwrites the inputs, which need room for one more. */
literal gate_and(gates *g, literal *inputs, uint32_t count);

literal gate_both(gates *g, literal a, literal b);
literal gate_same(gates *g, literal a, literal b);
literal gate_ite(gates *g, literal condition, literal then, literal otherwise);

/* Adds the clauses for a <-> b. */
void gates_equate(gates *g, literal a, literal b);

void gates_push(gates *g);
void gates_pop(gates *g);

#endif
