/* Says which rows of levels are valid, and mends those that are not.
 *
 * Most rules become nogoods. Each of the others goes into a *check*, with all that share a variable
 * that no level fixes. A check sees only the levels of its own factors, asks the evaluator or a
 * solver, and remembers the verdict. A short reason for a refusal becomes a nogood.
 *
 * A row is valid if it meets no nogood and every check accepts it.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_ORACLE_H
#define SONDE_QUERY_COVERING_ARRAY_ORACLE_H

#include "base/random.h"
#include "query/covering_array/sums.h"
#include "smt/solver.h"

/* Some rules, and the factors that bear on them. */
typedef struct {
    term_vec rules;
    index_vec factors;    /* ascending */
    bool needs_solver;    /* the levels leave some variable free */
    bool is_outside;      /* it has no rules, and asks the caller */
    const level_sum *sum; /* if its one rule is that */
    solver *solver;       /* made at its first use */
    map verdicts; /* by a hash of the factors' levels: where `judged` has them, and a verdict */
    index_vec judged;
} rule_group;

/* The `complete` of a request. */
typedef struct {
    answer (*complete)(void *user, uint32_t *levels);
    void *user;
    const uint32_t *given_factor; /* by factor: its index in the request */
    uint32_t *levels;             /* room for a row in the request's terms */
    level_id *rows;               /* and for three in ours */
} outside_judge;

typedef struct {
    pool *pool;
    term_store *terms;
    const level_space *space;
    nogoods nogoods;
    tabulator tabulator;
    term_vec rules; /* the conjuncts of all */

    vec(rule_group) checks;
    index_vec *checks_of; /* by factor */

    /* The connected components of all the rules, once a row had to be mended. */
    vec(rule_group) parts;
    uint32_t *part_of; /* by factor */

    term *assumptions; /* by level, once needed: all that it says */
    uint64_t patience; /* the ticks that a solver gets for one check */
    term_vec assumed;
    index_vec scratch;
    outside_judge outside;
} level_oracle;

/* The answer is that of the rules which concern no factor, or ANSWER_UNSAT if the nogoods clash. */
answer oracle_init(level_oracle *o, pool *p, term_store *ts, const level_space *space,
                   const term *rules, uint32_t rule_count);

bool oracle_check_accepts(level_oracle *o, rule_group *check, const level_id *row);

/* A check on this factor that refuses the row, or null. */
rule_group *oracle_find_refusal(level_oracle *o, const level_id *row, uint32_t factor);

/* In ascending order of `worth`, which is by factor. */
void sort_factors_by_worth(level_oracle *o, index_vec *factors, const uint32_t *worth);

/* Makes a row valid, unless no valid row has the `forced` levels, which it has and which ascend. It
 * tries to keep the other levels, those with the greatest `worth` first; that is by factor. After
 * another answer than ANSWER_SAT the row is of no use. */
answer oracle_mend(level_oracle *o, level_id *row, const level_id *forced, uint32_t forced_count,
                   const uint32_t *worth);

/* ---- In outside.c ---- */

/* Adds a check on all factors that asks the request's `complete`. */
void oracle_ask_outside(level_oracle *o, const covering_request *request,
                        const uint32_t *given_factor);

/* Whether a valid row has the wanted levels, where NO_LEVEL is any. If so, it is written to `row`,
 * unless that is null. */
answer outside_complete(level_oracle *o, const level_id *wanted, level_id *row);

answer outside_mend(level_oracle *o, level_id *row, const level_id *forced, uint32_t forced_count,
                    const uint32_t *worth);

#endif
