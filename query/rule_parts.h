/* The parts of a rule that a program could get wrong, for `boundary` and `invalid`.
 *
 * It is a walk of the rule's conditions (analysis/conditions.h) that knows the problem's slots and
 * the user's words. It also goes into the `if`s within numbers and strings, and lists the
 * *situations* of each atom. `guests <= if room in {twin, double} then 2 else 6` is one atom with
 * the situations "twin", "double" and each other room, and each needs rows at its own limit.
 *
 *     rule_parts_start(&parts, rule);
 *     while (rule_parts_next(&parts))
 */
#ifndef SONDE_QUERY_RULE_PARTS_H
#define SONDE_QUERY_RULE_PARTS_H

#include "analysis/conditions.h"
#include "query/slot_facts.h"

typedef struct {
    term formula; /* TRUE_TERM for any situation */
    term branch;  /* the innermost condition that picks a branch, as it is then; or NO_TERM */
    term label;   /* that `slot` has, or NO_TERM */
    uint32_t slot;
    bool is_across_signs; /* of two bit-vectors in an order, just one has its top bit set */

    /* If it is that an entry of a constant table is read; `branch` then says that `lookup` does. */
    term lookup;    /* otherwise NO_TERM */
    uint64_t table; /* a key, as for a family */
    uint32_t entry; /* counted from 0 */
    bool is_shared; /* another lookup in the table may read it instead */
} situation;

/* A term within an atom, and when the `if`s above it lead to it. */
typedef struct {
    term term;
    term path;
    uint32_t depth;
    bool is_else; /* of the innermost of them */
} inner_term;

typedef enum {
    PART_CONNECTIVE, /* its operands are in `walk.operands` */
    PART_LABEL_TEST, /* a formula about the label of one slot alone */
    PART_ATOM,
} part_kind;

typedef struct {
    pool *pool;
    term_store *terms;
    const slot_facts *facts;
    condition_walk walk;
    const constraint *rule;
    bool phrased; /* whether the rule has the user's own words */

    bool unfolded; /* whether its calls of recursive functions are replaced by their bodies */

    /* The latest part. Its `context` is the nearest condition above it that has the user's words,
     * with the sign in which that helps the rule; or NO_TERM. */
    occurrence at;
    part_kind kind;
    /* Of an atom: its branches and the labels on which it depends, and last of all any situation.
     * Of a label test: each label that gives it the truth value that it has in the rule's outcome.
     */
    vec(situation) situations;
    vec(inner_term) choices;    /* each `ite` within an atom */
    vec(inner_term) roundings;  /* each floor within it that the user wrote */
    vec(inner_term) operations; /* each bit-vector that it computes or reads, outer ones first */
    vec(situation) entries; /* of the tables that it reads; for an order, also in `situations` */
    /* That its dividends are no less than their divisors; any divisor treats smaller ones alike. */
    term tells_divisors;

    uint64_t revisits; /* how many more terms it may look at that other parts share */
    term_map entered;
    vec(inner_term) pending;
    vec(inner_term) lookups;
    term_vec tests, premises;
    substitution rewrite;
} rule_parts;

rule_parts rule_parts_in(pool *p, const slot_facts *facts, formula_outcome outcome);
void rule_parts_start(rule_parts *r, const constraint *rule);
bool rule_parts_next(rule_parts *r);

/* Whether the user wrote the condition, rather than the lowering of lists or optional values. */
bool rule_parts_is_written(const rule_parts *r, term condition);

bool rule_parts_is_label_test(rule_parts *r, term formula);

/* Whether the latest part is a connective over the elements of a list or a range. */
bool rule_parts_is_loop(const rule_parts *r);

/* A key that is the same for parts that differ only in the elements of lists that they read. */
uint64_t part_family(const rule_parts *r, term t, bool positive);
uint64_t situation_family(const rule_parts *r, const situation *s);

/* Counts a test of a pattern among those of its family, and says whether it is early enough to have
 * the pattern's edges. The first element of a list may be kept from them by other rules. */
bool count_edged_element(pool *p, map *counts, uint64_t family);

#endif
