#include "query/covering_array/moves.h"

#include "base/sort.h"

#include <float.h>

enum {
    TABU_STEPS = 2, /* a cell that has changed is left alone for so long */
    MOST_ROWS_TRIED = 64,
    CHECK_TICKS_PER_STEP = 20000,
};

void move_finder_init(move_finder *s, pool *p, row_ledger *ledger, level_oracle *oracle,
                      rng *random)
{
    uint32_t width = ledger->width;
    *s = (move_finder){.env = p->env,
                       .random = random,
                       .space = oracle->space,
                       .oracle = oracle,
                       .nogoods = &oracle->nogoods,
                       .ledger = ledger,
                       .strength = ledger->table->strength,
                       .step = TABU_STEPS,
                       .changed_at = pool_array(p, uint32_t, (size_t)ledger->row_count * width),
                       .narrowed_at = pool_array(p, uint64_t, width),
                       .before = pool_array(p, level_id, width)};
    vec_reserve(p, &s->narrowed, width);
    vec_reserve(p, &s->cheap_cells, width);
    vec_reserve(p, &s->trial.levels, width);
    vec_reserve(p, &s->best.levels, width);
    for (uint32_t f = 0; f < width; f++)
        s->before[f] = NO_LEVEL;
}

/* ---- Trying a move. It is made in the row itself, unknown to the ledger, and taken back. ---- */

static void try_level(move_finder *s, level_id level)
{
    uint32_t f = s->space->factor_of[level];
    level_id *row = ledger_row(s->ledger, s->trial.row);
    s->before[f] = row[f];
    row[f] = level;
    s->loss += ledger_losses(s->ledger, s->trial.row)[f];
    s->trial.levels.items[s->trial.levels.count++] = level;
}

static void take_back(move_finder *s)
{
    level_id *row = ledger_row(s->ledger, s->trial.row);
    vec_each (level, &s->trial.levels) {
        uint32_t f = s->space->factor_of[*level];
        row[f] = s->before[f];
        s->before[f] = NO_LEVEL;
    }
}

/* A level of the factor that fits the target and is not in the set; if possible, one that meets no
 * nogood. NO_LEVEL if there is none. */
static level_id other_level(move_finder *s, level_set excluded)
{
    uint32_t f = excluded.factor, count = s->space->factors[f].level_count;
    level_id *row = ledger_row(s->ledger, s->trial.row), present = row[f], found = NO_LEVEL;
    uint32_t at = count > 2 ? (uint32_t)rng_below(s->random, count) : 0;
    for (uint32_t i = 0; i < count; i++, at = at + 1 < count ? at + 1 : 0) {
        level_id l = s->space->first[f] + at;
        if (level_set_has(excluded, l) || !nogoods_allow(s->nogoods, l))
            continue;
        found = row[f] = l;
        if (count == 2 || !nogoods_find_met(s->nogoods, row, f))
            break;
    }
    row[f] = present;
    return found;
}

/* Changes the cheapest cell of a nogood that the row meets. No cell changes twice. */
static bool escape(move_finder *s, nogood met)
{
    const uint32_t *losses = ledger_losses(s->ledger, s->trial.row);
    level_id best = NO_LEVEL;
    uint32_t start = (uint32_t)rng_below(s->random, met.count);
    for (uint32_t i = 0; i < met.count; i++) {
        level_set condition = met.conditions[(start + i) % met.count];
        uint32_t f = condition.factor;
        if (s->before[f] != NO_LEVEL ||
            (best != NO_LEVEL && losses[f] >= losses[s->space->factor_of[best]]))
            continue;
        level_id l = other_level(s, condition);
        if (l != NO_LEVEL)
            best = l;
    }
    if (best != NO_LEVEL)
        try_level(s, best);
    return best != NO_LEVEL;
}

/* The level that brings the sum nearer to its bounds at the least loss for each unit, or NO_LEVEL.
 */
static level_id best_level_for_sum(move_finder *s, const level_sum *sum, double total)
{
    const level_id *row = ledger_row(s->ledger, s->trial.row);
    const uint32_t *losses = ledger_losses(s->ledger, s->trial.row);
    double excess = level_sum_excess(sum, total), least = DBL_MAX;
    level_id best = NO_LEVEL;
    uint32_t ties = 0;
    vec_each (part, &sum->parts) {
        uint32_t f = part->factor;
        level_id first = s->space->first[f];
        double cost = 1.0 + losses[f], rest = total - part->amounts[row[f] - first];
        if (s->before[f] != NO_LEVEL || cost / excess > least)
            continue;
        s->env->budget.work += s->space->factors[f].level_count / 4;
        for (level_id l = first; l < s->space->first[f + 1]; l++) {
            double progress = excess - level_sum_excess(sum, rest + part->amounts[l - first]);
            if (progress <= 0 || cost / progress > least || l == row[f] ||
                !nogoods_allow(s->nogoods, l))
                continue;
            ties = cost / progress < least ? 1 : ties + 1;
            least = cost / progress;
            if (ties == 1 || rng_below(s->random, ties) == 0)
                best = l;
        }
    }
    return best;
}

static bool meet_sum(move_finder *s, const level_sum *sum)
{
    for (;;) {
        s->env->budget.work += 1 + sum->parts.count / 2;
        double total = level_sum_total(sum, s->space, ledger_row(s->ledger, s->trial.row));
        if (level_sum_excess(sum, total) == 0)
            return true;
        level_id l = best_level_for_sum(s, sum, total);
        if (l == NO_LEVEL)
            return false;
        try_level(s, l);
    }
}

/* Changes further cells until the row meets no nogood, and its sums are within their bounds. */
static bool repair(move_finder *s)
{
    const level_id *row = ledger_row(s->ledger, s->trial.row);
    s->env->budget.work += s->narrowed.count;
    vec_each (f, &s->narrowed)
        if (!nogoods_allow(s->nogoods, row[*f]))
            try_level(s, other_level(s, (level_set){.factor = *f}));
    for (uint32_t i = 0; i < s->trial.levels.count; i++) {
        uint32_t f = s->space->factor_of[s->trial.levels.items[i]];
        for (const nogood *met; (met = nogoods_find_met(s->nogoods, row, f));)
            if (!escape(s, *met))
                return false;
        vec_each (index, &s->oracle->checks_of[f]) {
            const level_sum *sum = s->oracle->checks.items[*index].sum;
            if (sum && !meet_sum(s, sum))
                return false;
        }
    }
    return true;
}

/* The weight of the gaps that the trial closes. Each counts under the first of its changed levels.
 */
static int64_t gain_of_trial(move_finder *s)
{
    const row_ledger *l = s->ledger;
    const level_id *row = ledger_row(l, s->trial.row);
    int64_t gain = 0;
    vec_each (level, &s->trial.levels) {
        s->env->budget.work += 1 + l->gaps_with[*level].count;
        vec_each (index, &l->gaps_with[*level]) {
            const coverage_gap *gap = &l->gaps.items[*index];
            uint32_t j = 0;
            for (; j < s->strength; j++) {
                uint32_t f = s->space->factor_of[gap->levels[j]];
                if (row[f] != gap->levels[j] ||
                    (gap->levels[j] < *level && s->before[f] != NO_LEVEL))
                    break;
            }
            if (j == s->strength)
                gain += gap->weight;
        }
    }
    return gain;
}

static bool beats_best(const move_finder *s, int64_t score)
{
    return s->best.row == NO_LEDGER_ROW || score > s->best.score ||
           (score == s->best.score && s->trial.age > s->best.age);
}

/* A level of the factor with which the row meets no nogood and passes the check, or NO_LEVEL. */
static level_id level_that_passes(move_finder *s, rule_group *check, uint32_t f)
{
    level_id *row = ledger_row(s->ledger, s->trial.row), present = row[f], found = NO_LEVEL;
    uint32_t count = s->space->factors[f].level_count;
    uint32_t start = (uint32_t)rng_below(s->random, count);
    for (uint32_t i = 0; i < count && found == NO_LEVEL; i++) {
        row[f] = s->space->first[f] + (start + i) % count;
        if (row[f] != present && nogoods_allow(s->nogoods, row[f]) &&
            !nogoods_find_met(s->nogoods, row, f) && oracle_check_accepts(s->oracle, check, row))
            found = row[f];
    }
    row[f] = present;
    return found;
}

/* Changes the cheapest cell that alone satisfies the check, unless the trial is then no gain. */
static bool pass_check(move_finder *s, rule_group *check)
{
    const uint32_t *losses = ledger_losses(s->ledger, s->trial.row);
    index_vec *cells = &s->cheap_cells;
    cells->count = 0;
    vec_each (f, &check->factors)
        if (s->before[*f] == NO_LEVEL && beats_best(s, s->trial.score - losses[*f]))
            cells->items[cells->count++] = *f;
    sort_factors_by_worth(s->oracle, cells, losses);
    vec_each (f, cells) {
        if (quota_is_spent(s->env, s->check_quota))
            return false;
        level_id l = level_that_passes(s, check, *f);
        if (l != NO_LEVEL) {
            try_level(s, l);
            s->trial.score -= losses[*f];
            return true;
        }
    }
    return false;
}

/* Checks are slow, so only a trial that would be the best so far comes here. */
static bool pass_checks(move_finder *s)
{
    const level_id *row = ledger_row(s->ledger, s->trial.row);
    for (uint32_t i = 0; i < s->trial.levels.count; i++) {
        uint32_t f = s->space->factor_of[s->trial.levels.items[i]];
        for (rule_group *check; (check = oracle_find_refusal(s->oracle, row, f));)
            if (!pass_check(s, check))
                return false;
    }
    return true;
}

static void consider_row(move_finder *s, uint32_t row)
{
    const level_id *cells = ledger_row(s->ledger, row);
    const uint32_t *changed_at = s->changed_at + (size_t)row * s->ledger->width;
    uint32_t age = UINT32_MAX;
    for (uint32_t j = 0; j < s->strength; j++) {
        uint32_t f = s->space->factor_of[s->target[j]];
        if (cells[f] != s->target[j] && (uint32_t)s->step - changed_at[f] < age)
            age = (uint32_t)s->step - changed_at[f];
    }
    s->env->budget.work += 4;
    if (age <= TABU_STEPS)
        return;
    s->trial.row = row;
    s->trial.age = age;
    s->trial.levels.count = 0;
    s->loss = 0;
    for (uint32_t j = 0; j < s->strength; j++)
        if (cells[s->space->factor_of[s->target[j]]] != s->target[j])
            try_level(s, s->target[j]);
    bool is_valid = repair(s);
    s->trial.score = is_valid ? gain_of_trial(s) - s->loss : 0;
    bool is_best = is_valid && beats_best(s, s->trial.score) && pass_checks(s);
    take_back(s);
    if (is_best) {
        row_move former = s->best;
        s->best = s->trial;
        s->trial = former;
    }
}

/* Considers the rows that lack exactly so many levels of the target. */
static void consider_rows(move_finder *s, uint32_t lacking)
{
    const row_ledger *l = s->ledger;
    uint32_t word = (uint32_t)rng_below(s->random, l->words), seen = 0;
    for (uint32_t i = 0; i < l->words && seen < MOST_ROWS_TRIED;
         i++, word = word + 1 < l->words ? word + 1 : 0) {
        uint64_t lack[MAX_STRENGTH + 1] = {l->alive[word]};
        for (uint32_t j = 0; j < s->strength; j++) {
            uint64_t have = ledger_rows_with(l, s->target[j])[word];
            for (uint32_t n = lacking; n > 0; n--)
                lack[n] = (lack[n] & have) | (lack[n - 1] & ~have);
            lack[0] &= have;
        }
        s->env->budget.work += s->strength;
        for (uint64_t rows = lack[lacking]; rows; rows &= rows - 1, seen++)
            consider_row(s, word * 64 + (uint32_t)__builtin_ctzll(rows));
    }
}

/* ---- Choosing a move ---- */

static void aim_at(move_finder *s, const coverage_gap *gap)
{
    memcpy(s->target, gap->levels, sizeof s->target);
    sort_indices(s->target, s->strength);
    nogoods_restart(s->nogoods);
    for (uint32_t j = 0; j < s->strength; j++)
        nogoods_fix(s->nogoods, s->target[j]);
    for (uint32_t j = 0; j < s->strength; j++)
        s->narrowed_at[s->space->factor_of[s->target[j]]] = s->step;
    s->narrowed.count = 0;
    for (uint32_t i = s->nogoods->root; i < s->nogoods->trail.count; i++) {
        uint32_t f = s->nogoods->trail.items[i].factor;
        if (s->narrowed_at[f] != s->step)
            s->narrowed.items[s->narrowed.count++] = f;
        s->narrowed_at[f] = s->step;
    }
}

bool find_best_move(move_finder *s, const coverage_gap *gap)
{
    s->step++;
    s->check_quota = quota_of(s->env, CHECK_TICKS_PER_STEP);
    aim_at(s, gap);
    s->best.row = NO_LEDGER_ROW;
    for (uint32_t lacking = 1; lacking <= s->strength && s->best.row == NO_LEDGER_ROW; lacking++)
        consider_rows(s, lacking);
    return s->best.row != NO_LEDGER_ROW;
}
