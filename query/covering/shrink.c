/* Fewer rows, by local search. Whenever the rows cover everything, the one that covers the least
 * alone is dropped. A step then takes a combination that is missing, and forces it into the row
 * where that gains the most. Combinations that stay missing grow heavier, which leads out of local
 * optima.
 *
 * The scheme is that of TCA (Lin, Luo, Cai, Su, Hao and Zhang, 2015), with weights as in WCA (Fu,
 * Lei, Cai, Lin and Wang, 2020). As in CAmpactor (Zhao and others, 2023), a move changes as many
 * other cells as the rules ask for.
 */
#include "query/covering/internal.h"
#include "query/covering/ledger.h"

#include "base/sort.h"

#define NO_ROW UINT32_MAX

/* New levels for some cells of a row. */
typedef struct {
    uint32_t row;
    index_vec levels;
    int64_t score;
    uint64_t age; /* the step at which its first cell last changed */
} row_move;

typedef struct {
    covering *covering;
    nogoods *nogoods;
    const level_space *space;
    uint32_t strength;
    row_ledger ledger;
    uint64_t step;
    uint32_t *changed_at; /* by cell: a step, modulo 2^32 */

    level_id target[MAX_STRENGTH];
    uint32_t target_weight;
    index_vec narrowed; /* the factors of which the target strikes out some level */
    uint64_t *narrowed_at;

    row_move trial, best;
    level_id *before; /* by factor: the level that the trial replaced, or NO_LEVEL */
    int64_t loss;     /* of the trial so far */
    level_id *mended;
} row_search;

/* ---- Trying a move. It is made in the row itself, unknown to the ledger, and taken back. ---- */

static void try_level(row_search *s, level_id level)
{
    uint32_t f = s->space->factor_of[level];
    level_id *row = ledger_row(&s->ledger, s->trial.row);
    s->before[f] = row[f];
    row[f] = level;
    s->loss += ledger_losses(&s->ledger, s->trial.row)[f];
    s->trial.levels.items[s->trial.levels.count++] = level;
}

static void take_back(row_search *s)
{
    level_id *row = ledger_row(&s->ledger, s->trial.row);
    vec_each (level, &s->trial.levels) {
        uint32_t f = s->space->factor_of[*level];
        row[f] = s->before[f];
        s->before[f] = NO_LEVEL;
    }
}

/* A level of the factor that fits the target and is not in the set; if possible, one that meets no
 * nogood. NO_LEVEL if there is none. */
static level_id other_level(row_search *s, level_set excluded)
{
    uint32_t f = excluded.factor, count = s->space->factors[f].level_count;
    level_id *row = ledger_row(&s->ledger, s->trial.row), present = row[f], found = NO_LEVEL;
    uint32_t at = count > 2 ? (uint32_t)rng_below(&s->covering->random, count) : 0;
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
static bool escape(row_search *s, nogood met)
{
    const uint32_t *losses = ledger_losses(&s->ledger, s->trial.row);
    level_id best = NO_LEVEL;
    uint32_t start = (uint32_t)rng_below(&s->covering->random, met.count);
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

/* Changes further cells until the row meets no nogood. */
static bool repair(row_search *s)
{
    const level_id *row = ledger_row(&s->ledger, s->trial.row);
    s->covering->env->budget.work += s->narrowed.count;
    vec_each (f, &s->narrowed)
        if (!nogoods_allow(s->nogoods, row[*f]))
            try_level(s, other_level(s, (level_set){.factor = *f}));
    for (uint32_t i = 0; i < s->trial.levels.count; i++) {
        uint32_t f = s->space->factor_of[s->trial.levels.items[i]];
        for (const nogood *met; (met = nogoods_find_met(s->nogoods, row, f));)
            if (!escape(s, *met))
                return false;
    }
    return true;
}

/* The weight of the gaps that the trial closes. Each counts under the first of its changed levels.
 */
static int64_t gain_of_trial(row_search *s)
{
    const row_ledger *l = &s->ledger;
    const level_id *row = ledger_row(l, s->trial.row);
    int64_t gain = 0;
    vec_each (level, &s->trial.levels) {
        s->covering->env->budget.work += 1 + l->gaps_with[*level].count;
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

static void consider_row(row_search *s, uint32_t row)
{
    const level_id *cells = ledger_row(&s->ledger, row);
    const uint32_t *changed_at = s->changed_at + (size_t)row * s->ledger.width;
    uint32_t age = UINT32_MAX;
    for (uint32_t j = 0; j < s->strength; j++) {
        uint32_t f = s->space->factor_of[s->target[j]];
        if (cells[f] != s->target[j] && (uint32_t)s->step - changed_at[f] < age)
            age = (uint32_t)s->step - changed_at[f];
    }
    s->covering->env->budget.work += 4;
    if (age <= 3)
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
    take_back(s);
    if (is_valid && (s->best.row == NO_ROW || s->trial.score > s->best.score ||
                     (s->trial.score == s->best.score && age > s->best.age))) {
        row_move former = s->best;
        s->best = s->trial;
        s->trial = former;
    }
}

/* Considers the rows that lack exactly so many levels of the target, up to a number of them. */
static uint32_t consider_rows(row_search *s, uint32_t lacking, uint32_t most)
{
    const row_ledger *l = &s->ledger;
    uint32_t word = (uint32_t)rng_below(&s->covering->random, l->words), seen = 0;
    for (uint32_t i = 0; i < l->words && seen < most;
         i++, word = word + 1 < l->words ? word + 1 : 0) {
        uint64_t lack[MAX_STRENGTH + 1] = {l->alive[word]};
        for (uint32_t j = 0; j < s->strength; j++) {
            uint64_t have = ledger_rows_with(l, s->target[j])[word];
            for (uint32_t n = lacking; n > 0; n--)
                lack[n] = (lack[n] & have) | (lack[n - 1] & ~have);
            lack[0] &= have;
        }
        s->covering->env->budget.work += s->strength;
        for (uint64_t rows = lack[lacking]; rows; rows &= rows - 1, seen++)
            consider_row(s, word * 64 + (uint32_t)__builtin_ctzll(rows));
    }
    return seen;
}

/* ---- A step ---- */

static void aim_at(row_search *s, const coverage_gap *gap)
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

static uint32_t random_row(row_search *s)
{
    uint32_t row = (uint32_t)rng_below(&s->covering->random, s->ledger.row_count);
    while (!ledger_is_alive(&s->ledger, row))
        row = (row + 1) % s->ledger.row_count;
    return row;
}

static void set_cell(row_search *s, uint32_t row, level_id level)
{
    ledger_set(&s->ledger, row, level);
    s->changed_at[(size_t)row * s->ledger.width + s->space->factor_of[level]] = (uint32_t)s->step;
}

/* Makes the best move. If a check refuses it, or there is none, a solver finds the other cells. */
static void make_move(row_search *s)
{
    level_oracle *oracle = &s->covering->oracle;
    bool is_valid = s->best.row != NO_ROW;
    if (!is_valid) {
        s->best.row = random_row(s);
        s->best.levels.count = s->strength;
        memcpy(s->best.levels.items, s->target, s->strength * sizeof *s->target);
    }
    const level_id *row = ledger_row(&s->ledger, s->best.row);
    if (!is_valid || oracle->checks.count > 0) {
        memcpy(s->mended, row, s->ledger.width * sizeof *row);
        vec_each (level, &s->best.levels)
            s->mended[s->space->factor_of[*level]] = *level;
        vec_each (level, &s->best.levels)
            is_valid = is_valid && oracle_accepts(oracle, s->mended, s->space->factor_of[*level]);
    }
    if (is_valid) {
        vec_each (level, &s->best.levels)
            set_cell(s, s->best.row, *level);
    } else if (oracle_mend(oracle, s->mended, s->target, s->strength,
                           ledger_losses(&s->ledger, s->best.row)) == ANSWER_SAT) {
        for (uint32_t f = 0; f < s->ledger.width; f++)
            if (row[f] != s->mended[f])
                set_cell(s, s->best.row, s->mended[f]);
    }
}

static void force_one_gap(row_search *s)
{
    row_ledger *l = &s->ledger;
    s->step++;
    coverage_gap *gap = &l->gaps.items[rng_below(&s->covering->random, l->gaps.count)];
    aim_at(s, gap);
    s->best.row = NO_ROW;
    for (uint32_t lacking = 1; lacking <= s->strength; lacking++)
        if (s->best.row == NO_ROW)
            consider_rows(s, lacking, 64);
    make_move(s);
    {
        s->covering->env->budget.work += l->gaps.count / 4;
        vec_each (open, &l->gaps)
            if (open->weight < MOST_COMBINATION_WEIGHT)
                open->weight++;
    }
}

/* ---- Dropping rows ---- */

static uint32_t cheapest_row(row_search *s)
{
    const row_ledger *l = &s->ledger;
    uint32_t cheapest = NO_ROW;
    uint64_t least = UINT64_MAX;
    for (uint32_t row = 0; row < l->row_count; row++) {
        if (!ledger_is_alive(l, row))
            continue;
        uint64_t loss = 0;
        for (uint32_t f = 0; f < l->width; f++)
            loss += ledger_losses(l, row)[f];
        if (loss < least) {
            least = loss;
            cheapest = row;
        }
    }
    return cheapest;
}

static void save_rows(row_search *s)
{
    covering *c = s->covering;
    c->made.count = 0;
    for (uint32_t row = 0; row < s->ledger.row_count; row++)
        if (ledger_is_alive(&s->ledger, row))
            vec_append(c->pool, &c->made, ledger_row(&s->ledger, row), s->ledger.width);
    c->env->budget.work += c->made.count / 4;
}

static void search_init(row_search *s, pool *p, covering *c)
{
    uint32_t width = c->space.factor_count;
    *s = (row_search){.covering = c,
                      .nogoods = &c->oracle.nogoods,
                      .space = &c->space,
                      .strength = c->table.strength,
                      .step = 1000,
                      .changed_at = pool_array(p, uint32_t, c->made.count),
                      .narrowed_at = pool_array(p, uint64_t, width),
                      .before = pool_array(p, level_id, width),
                      .mended = pool_array(p, level_id, width)};
    ledger_init(&s->ledger, p, &c->table, c->made.items, made_row_count(c));
    vec_reserve(p, &s->narrowed, width);
    vec_reserve(p, &s->trial.levels, width);
    vec_reserve(p, &s->best.levels, width);
    for (uint32_t f = 0; f < width; f++)
        s->before[f] = NO_LEVEL;
}

void covering_drop_rows(covering *c, uint32_t effort)
{
    pool *p = pool_new(c->pool);
    row_search s;
    search_init(&s, p, c);
    work_quota quota = quota_of(c->env, (uint64_t)30000 << 2 * effort);
    for (;;) {
        env_charge(c->env, 16);
        covering_report(c);
        if (s.ledger.gaps.count == 0) {
            save_rows(&s);
            if (covering_row_count(c) <= c->tally.least_rows)
                break;
            ledger_drop(&s.ledger, cheapest_row(&s));
        } else if (quota_is_spent(c->env, quota)) {
            break;
        } else {
            force_one_gap(&s);
        }
    }
    pool_free(p);
}
