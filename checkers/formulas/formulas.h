/* Checks of what the solver states as terms: lemmas, rewrites, and the circuits of operators.
 *
 * Each function is meant for `assert`. It returns false only if the statement is wrong, and then
 * writes why to standard error. It makes no term in the store, and counts no work. The counters
 * `checks.*` say how many statements were proved, and how many only tested.
 */
#ifndef SONDE_CHECKERS_FORMULAS_FORMULAS_H
#define SONDE_CHECKERS_FORMULAS_FORMULAS_H

#include "terms/strings/regex.h"

/* ---- By proof ---- */

/* That the lemma follows from the axioms of equality, arrays and datatypes. */
bool axioms_imply(const term_store *ts, term lemma);

/* ---- By the evaluator ---- */

/* That the lemma is true at every point, with each Skolem term read by its meaning. */
bool lemma_is_valid(const term_store *ts, term lemma);

/* The same where it may name states of automata: state `first_state + r` is `r` of `states`. */
bool string_lemma_is_valid(const term_store *ts, term lemma, const regexes *states,
                           uint32_t first_state);

bool rewrite_keeps_value(const term_store *ts, term before, term after);

/* For a builder, whose `before` is no term: it is the operator on these operands. */
bool builder_keeps_value(const term_store *ts, term_kind kind, uint32_t data, const term *args,
                         uint32_t count, term after);

bool fact_is_implied(const term_store *ts, term premise, term conclusion);

/* That two conjunctions are equivalent. */
bool facts_are_equivalent(const term_store *ts, const term *before, uint32_t before_count,
                          const term *after, uint32_t after_count);

/* ---- Circuits ---- */

/* The values of a term in 64 runs of a circuit, and the range that they are said to lie in. */
typedef struct {
    const uint64_t *bits; /* the lowest first, each with a bit for each run; null if not known */
    uint64_t low, high;   /* a `high` of UINT64_MAX sets no limit */
} simulated_word;

/* That the result is the term's operator on the operands, in each run where they are in range. */
bool circuit_computes(term_store *ts, term t, const simulated_word *operands,
                      simulated_word result);

#endif
