#include "query/covering_array/combinations.h"

/* `sizes[j]` is the number of combinations of j levels of some factors. Adds a factor. */
static void add_factor(uint64_t *sizes, uint32_t strength, uint32_t level_count)
{
    for (uint32_t j = strength; j > 0; j--) {
        uint128 size = sizes[j] + (uint128)sizes[j - 1] * level_count;
        sizes[j] = size < UINT64_MAX ? (uint64_t)size : UINT64_MAX;
    }
}

uint64_t covering_size(const covering_factor *factors, uint32_t count, uint32_t strength)
{
    uint64_t sizes[MAX_STRENGTH + 1] = {1};
    for (uint32_t f = 0; f < count; f++)
        add_factor(sizes, strength, factors[f].level_count);
    return sizes[strength];
}

/* A combination comes after all those of earlier factors, and after those whose last level is an
 * earlier one of the same factor. Among the rest, the same holds for its other levels. */
void combinations_init(combination_table *t, pool *p, const level_space *space, uint32_t strength)
{
    *t = (combination_table){.space = space, .strength = strength};
    uint32_t *offsets = pool_array(p, uint32_t, (size_t)strength * space->level_count);
    uint64_t sizes[MAX_STRENGTH + 1] = {1};
    for (uint32_t f = 0; f < space->factor_count; f++) {
        for (uint32_t j = 0; j < strength; j++)
            for (level_id l = space->first[f]; l < space->first[f + 1]; l++)
                offsets[(size_t)j * space->level_count + l] =
                    (uint32_t)(sizes[j + 1] + (l - space->first[f]) * sizes[j]);
        add_factor(sizes, strength, space->factors[f].level_count);
    }
    for (uint32_t j = 0; j < strength; j++)
        t->offsets[j] = offsets + (size_t)j * space->level_count;
    t->count = (uint32_t)sizes[strength];
    t->entries = pool_array(p, combination_entry, t->count);
}

void combination_levels(const combination_table *t, uint32_t index, level_id *levels)
{
    level_id end = t->space->level_count;
    for (uint32_t j = t->strength; j-- > 1;) {
        level_id low = 0;
        while (end - low > 1) {
            level_id middle = low + (end - low) / 2;
            if (t->offsets[j][middle] <= index)
                low = middle;
            else
                end = middle;
        }
        levels[j] = end = low;
        index -= t->offsets[j][low];
    }
    levels[0] = index;
}

typedef struct {
    const combination_table *table;
    const combination_walk *walk;
    combination_run run;
    uint32_t visited;
} walk_state;

static void visit_run(walk_state *w, uint32_t base, uint32_t position, uint32_t from, uint32_t to)
{
    if (from >= to)
        return;
    w->run.base = base;
    w->run.offsets = w->table->offsets[position];
    w->run.levels = w->walk->levels + from;
    w->run.count = to - from;
    w->visited += to - from;
    w->walk->visit(w->walk->user, &w->run);
}

/* Fills the positions up to this one from the levels before `end`; the pivot has its place. */
static void walk_below(walk_state *w, uint32_t base, uint32_t position, uint32_t end)
{
    if (position == 0) {
        visit_run(w, base, 0, 0, end);
        return;
    }
    for (uint32_t i = position; i < end; i++) {
        level_id level = w->run.shared[position - 1] = w->walk->levels[i];
        walk_below(w, base + w->table->offsets[position][level], position - 1, i);
    }
}

/* The same, where the pivot takes one of these positions. */
static void walk_above(walk_state *w, uint32_t base, uint32_t position, uint32_t end)
{
    w->run.pivot_offsets = w->table->offsets[position];
    walk_below(w, base, position - 1, w->walk->below);
    if (position == 1) {
        w->run.pivot_offsets = w->table->offsets[0];
        visit_run(w, base, 1, w->walk->above, end);
        return;
    }
    for (uint32_t i = w->walk->above; i < end; i++) {
        level_id level = w->run.shared[position - 2] = w->walk->levels[i];
        walk_above(w, base + w->table->offsets[position][level], position - 1, i);
    }
}

uint32_t combinations_walk(const combination_table *t, const combination_walk *walk)
{
    static const uint32_t zero = 0;
    if (t->strength == 1) {
        walk->visit(walk->user, &(combination_run){.offsets = &zero,
                                                   .pivot_offsets = t->offsets[0],
                                                   .levels = &zero,
                                                   .count = 1});
        return 1;
    }
    walk_state w = {t, walk, .run.shared_count = t->strength - 2};
    walk_above(&w, 0, t->strength - 1, walk->count);
    return w.visited;
}
