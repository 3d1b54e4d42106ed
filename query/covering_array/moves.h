/* Finds the best way to force a missing combination, the *target*, into one of the rows.
 *
 * A move gives a row the target's levels, and changes as many further cells as the rules ask for
 * (as in CAmpactor: Zhao and others, 2023). Its score is the weight of the gaps that it closes,
 * less the losses of its cells.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_MOVES_H
#define SONDE_QUERY_COVERING_ARRAY_MOVES_H

#include "base/random.h"
#include "query/covering_array/ledger.h"
#include "query/covering_array/oracle.h"

#define NO_LEDGER_ROW UINT32_MAX

typedef struct {
    uint32_t row;
    index_vec levels;
    int64_t score;
    uint32_t age; /* steps since one of the target's cells last changed in the row */
} row_move;

typedef struct {
    env *env;
    rng *random;
    const level_space *space;
    level_oracle *oracle;
    nogoods *nogoods; /* the oracle's */
    row_ledger *ledger;
    uint32_t strength;

    uint64_t step;
    uint32_t *changed_at; /* by cell: a step, modulo 2^32. The caller sets it */

    level_id target[MAX_STRENGTH]; /* ascending */
    index_vec narrowed;            /* the other factors of which the target strikes out a level */
    uint64_t *narrowed_at;         /* by factor: a step */

    row_move trial, best;
    level_id *before;       /* by factor: the level that the trial replaced, or NO_LEVEL */
    int64_t loss;           /* of the trial so far */
    work_quota check_quota; /* of this step */
    index_vec cheap_cells;
} move_finder;

void move_finder_init(move_finder *s, pool *p, row_ledger *ledger, level_oracle *oracle,
                      rng *random);

/* Begins a step, and sets `target` and `best`. False if no row could be repaired. */
bool find_best_move(move_finder *s, const coverage_gap *gap);

#endif
