#include "query/covering_array/ledger.h"

static void flip_row(uint64_t *set, uint32_t row)
{
    set[row / 64] ^= (uint64_t)1 << row % 64;
}

static void count_losses(row_ledger *l)
{
    const combination_table *t = l->table;
    for (uint32_t index = 0; index < t->count; index++) {
        combination_entry e = t->entries[index];
        if (e.rows != 1 || e.weight == 0)
            continue;
        level_id levels[MAX_STRENGTH];
        combination_levels(t, index, levels);
        for (uint32_t j = 0; j < t->strength; j++)
            ledger_losses(l, e.owners)[t->space->factor_of[levels[j]]] += e.weight;
    }
    env_charge(l->pool->env, t->count);
}

void ledger_init(row_ledger *l, pool *p, combination_table *table, const level_id *rows,
                 uint32_t row_count)
{
    uint32_t width = table->space->factor_count, words = (row_count + 63) / 64;
    size_t cells = (size_t)row_count * width;
    *l = (row_ledger){.pool = p,
                      .table = table,
                      .width = width,
                      .row_count = row_count,
                      .cells = pool_array(p, level_id, cells),
                      .losses = pool_array(p, uint32_t, cells),
                      .words = words,
                      .alive = pool_array(p, uint64_t, words),
                      .rows_with =
                          pool_array(p, uint64_t, (size_t)table->space->level_count * words),
                      .gaps_with = pool_array(p, index_vec, table->space->level_count)};
    memcpy(l->cells, rows, cells * sizeof *rows);
    for (uint32_t row = 0; row < row_count; row++) {
        flip_row(l->alive, row);
        for (uint32_t f = 0; f < width; f++)
            flip_row(ledger_rows_with(l, ledger_row(l, row)[f]), row);
    }
    count_losses(l);
}

/* ---- Gaps ---- */

static void open_gap(row_ledger *l, combination_entry *e, const combination_run *run,
                     level_id varying, level_id pivot)
{
    coverage_gap gap = {(uint32_t)(e - l->table->entries), e->weight, .levels = {pivot, varying}};
    for (uint32_t j = 0; j < run->shared_count; j++)
        gap.levels[2 + j] = run->shared[j];
    for (uint32_t j = 0; j < l->table->strength; j++) {
        gap.places[j] = l->gaps_with[gap.levels[j]].count;
        vec_push(l->pool, &l->gaps_with[gap.levels[j]], l->gaps.count);
    }
    e->owners = l->gaps.count;
    vec_push(l->pool, &l->gaps, gap);
}

static void unlist(row_ledger *l, level_id level, uint32_t place_in_list)
{
    index_vec *list = &l->gaps_with[level];
    uint32_t moved = vec_pop(list), j = 0;
    list->items[place_in_list] = moved;
    while (l->gaps.items[moved].levels[j] != level)
        j++;
    l->gaps.items[moved].places[j] = place_in_list;
}

static void close_gap(row_ledger *l, combination_entry *e)
{
    uint32_t at = e->owners, strength = l->table->strength;
    coverage_gap *gap = &l->gaps.items[at];
    e->weight = gap->weight;
    e->owners = 0;
    for (uint32_t j = 0; j < strength; j++)
        unlist(l, gap->levels[j], gap->places[j]);
    if (at == --l->gaps.count)
        return;
    *gap = l->gaps.items[l->gaps.count];
    l->table->entries[gap->index].owners = at;
    for (uint32_t j = 0; j < strength; j++)
        l->gaps_with[gap->levels[j]].items[gap->places[j]] = at;
}

/* ---- Changing cells ---- */

typedef struct {
    row_ledger *ledger;
    uint32_t row, factor;
    level_id before, after; /* which is NO_LEVEL in a row that is dropped */
} cell_change;

/* The amount may be negative, modulo 2^32. */
static inline void add_loss(const cell_change *change, const combination_run *run, level_id varying,
                            uint32_t row, uint32_t amount)
{
    const combination_table *t = change->ledger->table;
    uint32_t *losses = ledger_losses(change->ledger, row);
    losses[change->factor] += amount;
    if (t->strength > 1)
        losses[t->space->factor_of[varying]] += amount;
    for (uint32_t j = 0; j < run->shared_count; j++)
        losses[t->space->factor_of[run->shared[j]]] += amount;
}

static void leave_run(const cell_change *change, const combination_run *run)
{
    row_ledger *l = change->ledger;
    combination_entry *entries = l->table->entries + run->base + run->pivot_offsets[change->before];
    for (uint32_t i = 0; i < run->count; i++) {
        combination_entry *e = &entries[run->offsets[run->levels[i]]];
        e->rows--;
        e->owners ^= change->row;
        if (e->rows > 1 || e->weight == 0)
            continue;
        if (e->rows == 1) {
            add_loss(change, run, run->levels[i], e->owners, e->weight);
        } else {
            add_loss(change, run, run->levels[i], change->row, -(uint32_t)e->weight);
            open_gap(l, e, run, run->levels[i], change->before);
        }
    }
}

static void join_run(const cell_change *change, const combination_run *run)
{
    row_ledger *l = change->ledger;
    combination_entry *entries = l->table->entries + run->base + run->pivot_offsets[change->after];
    for (uint32_t i = 0; i < run->count; i++) {
        combination_entry *e = &entries[run->offsets[run->levels[i]]];
        if (e->rows == 1 && e->weight > 0) {
            add_loss(change, run, run->levels[i], e->owners, -(uint32_t)e->weight);
        } else if (e->rows == 0 && e->weight > 0) {
            close_gap(l, e);
            add_loss(change, run, run->levels[i], change->row, e->weight);
        }
        e->rows++;
        e->owners ^= change->row;
    }
}

static void change_run(void *user, const combination_run *run)
{
    const cell_change *change = user;
    leave_run(change, run);
    if (change->after != NO_LEVEL)
        join_run(change, run);
}

void ledger_set(row_ledger *l, uint32_t row, level_id level)
{
    level_id *cells = ledger_row(l, row);
    uint32_t f = l->table->space->factor_of[level];
    cell_change change = {l, row, f, cells[f], level};
    combination_walk walk = {cells, f, f + 1, l->width, change_run, &change};
    l->pool->env->budget.work += combinations_walk(l->table, &walk);
    flip_row(ledger_rows_with(l, cells[f]), row);
    flip_row(ledger_rows_with(l, level), row);
    cells[f] = level;
}

void ledger_drop(row_ledger *l, uint32_t row)
{
    const level_id *cells = ledger_row(l, row);
    for (uint32_t f = 0; f < l->width; f++) {
        cell_change change = {l, row, f, cells[f], NO_LEVEL};
        combination_walk walk = {cells, f, f, f, change_run, &change};
        l->pool->env->budget.work += combinations_walk(l->table, &walk);
        flip_row(ledger_rows_with(l, cells[f]), row);
    }
    flip_row(l->alive, row);
}
