/* Says whether a literal stands for a logic gate, by a truth table.
 *
 * It is told the gate and its inputs, then the clauses that are added for it, and last the output.
 * Under each setting of the inputs, the clauses of the output must allow the right value and no
 * other. An output without new clauses must be a constant, an input, or that of an earlier gate.
 *
 * A literal is twice a Boolean variable, plus one if negated, and 0 is true. Variables die newest
 * first, and their numbers are used again.
 */
#ifndef SONDE_CHECKERS_GATES_H
#define SONDE_CHECKERS_GATES_H

#include "base/pool.h"

typedef struct gate_checker gate_checker;

typedef enum {
    EXPECT_AND,      /* of any number of inputs; no other gate has more than three */
    EXPECT_PARITY,   /* true if an odd number of them are */
    EXPECT_ITE,      /* condition, then, otherwise */
    EXPECT_MAJORITY, /* of three */
} expected_gate;

typedef enum {
    GATE_IS_WRONG,
    GATE_IS_TESTED, /* a wide conjunction, with all inputs true and with one at a time false */
    GATE_IS_PROVED,
} gate_ruling;

gate_checker *gate_checker_new(pool *p);

/* Starts a gate, and drops one that has had no ruling. */
void gate_checker_expect(gate_checker *ch, expected_gate kind);

/* `fixed` is 1 if the literal is true for good, -1 if it is false, and otherwise 0. */
void gate_checker_add_input(gate_checker *ch, uint32_t literal, int fixed);

/* An input that has no literal, so the output cannot depend on it. */
void gate_checker_add_unread_input(gate_checker *ch);

void gate_checker_add_clause(gate_checker *ch, const uint32_t *literals, uint32_t count);

gate_ruling gate_checker_rule(gate_checker *ch, uint32_t output);

#endif
