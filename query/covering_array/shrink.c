/* Fewer rows, by local search. Whenever the rows cover everything, the one that covers the least
 * alone is dropped. Each step then forces a missing combination into a row, and makes it heavier,
 * so that it is less likely to be lost again. That leads out of local optima.
 *
 * The scheme is that of TCA (Lin, Luo, Cai, Su, Hao and Zhang, 2015), with weights as in WCA (Fu,
 * Lei, Cai, Lin and Wang, 2020).
 */
#include "query/covering_array/internal.h"
#include "query/covering_array/moves.h"

/* The first three are for the least effort. Each step of effort multiplies them by four. */
enum {
    MOST_SHRINK_TICKS = 400000,
    TICKS_PER_COMBINATION = 12,
    IDLE_STEPS = 100, /* without dropping a row; or as many as were made before, if that is more */
    MOST_ROWS_WEIGHED = 1024, /* when one is to be dropped */
};

typedef struct {
    covering *covering;
    row_ledger ledger;
    move_finder moves;
    level_id *mended;
    index_vec unsaved; /* the rows that differ from those in `made` */
    bool *is_unsaved;
} row_search;

static uint32_t next_live_row(const row_ledger *l, uint32_t row)
{
    do
        row = row + 1 < l->row_count ? row + 1 : 0;
    while (!ledger_is_alive(l, row));
    return row;
}

static uint32_t random_row(row_search *s)
{
    return next_live_row(&s->ledger,
                         (uint32_t)rng_below(&s->covering->random, s->ledger.row_count));
}

static void note_unsaved(row_search *s, uint32_t row)
{
    if (!s->is_unsaved[row])
        s->unsaved.items[s->unsaved.count++] = row;
    s->is_unsaved[row] = true;
}

static void set_cell(row_search *s, uint32_t row, level_id level)
{
    size_t cell = (size_t)row * s->ledger.width + s->covering->space.factor_of[level];
    s->moves.changed_at[cell] = (uint32_t)s->moves.step;
    ledger_set(&s->ledger, row, level);
    note_unsaved(s, row);
}

/* ---- A step ---- */

static void force_by_solver(row_search *s, uint32_t row)
{
    const level_id *target = s->moves.target;
    uint32_t strength = s->moves.strength;
    memcpy(s->mended, ledger_row(&s->ledger, row), s->ledger.width * sizeof *s->mended);
    for (uint32_t j = 0; j < strength; j++)
        s->mended[s->covering->space.factor_of[target[j]]] = target[j];
    const uint32_t *losses = ledger_losses(&s->ledger, row);
    if (oracle_mend(&s->covering->oracle, s->mended, target, strength, losses) != ANSWER_SAT)
        return;
    for (uint32_t f = 0; f < s->ledger.width; f++)
        if (ledger_row(&s->ledger, row)[f] != s->mended[f])
            set_cell(s, row, s->mended[f]);
}

static void force_one_gap(row_search *s)
{
    coverage_gap *gap =
        &s->ledger.gaps.items[rng_below(&s->covering->random, s->ledger.gaps.count)];
    const row_move *best = &s->moves.best;
    bool has_move = find_best_move(&s->moves, gap);
    if (gap->weight < MOST_COMBINATION_WEIGHT)
        gap->weight++;
    if (!has_move) {
        force_by_solver(s, random_row(s));
        return;
    }
    vec_each (level, &best->levels)
        set_cell(s, best->row, *level);
}

/* ---- Dropping rows ---- */

static uint32_t cheapest_row(row_search *s)
{
    const row_ledger *l = &s->ledger;
    uint32_t row = random_row(s), cheapest = row, live = made_row_count(s->covering);
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < live && i < MOST_ROWS_WEIGHED && least > 0; i++) {
        uint64_t loss = 0;
        for (uint32_t f = 0; f < l->width; f++)
            loss += ledger_losses(l, row)[f];
        if (loss < least) {
            least = loss;
            cheapest = row;
        }
        row = next_live_row(l, row);
        s->covering->env->budget.work += 1 + l->width / 8;
    }
    return cheapest;
}

static void save_rows(row_search *s)
{
    covering *c = s->covering;
    while (s->unsaved.count > 0) {
        uint32_t row = vec_pop(&s->unsaved);
        level_id *saved = c->made.items + (size_t)row * s->ledger.width;
        s->is_unsaved[row] = false;
        memcpy(saved, ledger_row(&s->ledger, row), s->ledger.width * sizeof *saved);
        if (!ledger_is_alive(&s->ledger, row)) {
            saved[0] = NO_LEVEL;
            c->dropped_count++;
        }
    }
}

/* False if the work or the steps ran out first. */
static bool close_gaps(row_search *s, work_quota quota, uint64_t idle_steps)
{
    covering *c = s->covering;
    uint64_t end = s->moves.step + (idle_steps > s->moves.step ? idle_steps : s->moves.step);
    while (s->ledger.gaps.count > 0) {
        if (quota_is_spent(c->env, quota) || s->moves.step >= end)
            return false;
        env_charge(c->env, 16);
        covering_report(c);
        force_one_gap(s);
    }
    return true;
}

void covering_drop_rows(covering *c, uint32_t effort)
{
    pool *p = pool_new(c->pool);
    uint32_t rows = made_row_count(c);
    row_search s = {.covering = c,
                    .mended = pool_array(p, level_id, c->space.factor_count),
                    .is_unsaved = pool_array(p, bool, rows)};
    vec_reserve(p, &s.unsaved, rows);
    ledger_init(&s.ledger, p, &c->table, c->made.items, rows);
    move_finder_init(&s.moves, p, &s.ledger, &c->oracle, &c->random);

    uint64_t scale = (uint64_t)1 << 2 * effort;
    uint64_t ticks = (uint64_t)TICKS_PER_COMBINATION * c->table.count;
    work_quota quota =
        quota_of(c->env, (ticks < MOST_SHRINK_TICKS ? ticks : MOST_SHRINK_TICKS) * scale);
    while (covering_row_count(c) > c->tally.least_rows) {
        env_charge(c->env, 1);
        uint32_t row = cheapest_row(&s);
        ledger_drop(&s.ledger, row);
        note_unsaved(&s, row);
        if (!close_gaps(&s, quota, IDLE_STEPS * scale))
            break;
        save_rows(&s);
    }
    pool_free(p);
}
