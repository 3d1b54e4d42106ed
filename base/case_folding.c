#include "base/case_folding.h"

#include "base/env.h"

typedef struct {
    uint32_t first, last, step;
    int32_t distance;
} fold_run;

static const fold_run fold_runs[] = {
#define FOLD(first, last, step, distance) {first, last, step, distance},
#include "base/case_folding.def"
#undef FOLD
};

enum { FOLD_RUN_COUNT = sizeof fold_runs / sizeof *fold_runs };

/* The first run that does not end before `c`, or null. */
static const fold_run *run_reaching(uint32_t c)
{
    size_t low = 0, high = FOLD_RUN_COUNT;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (fold_runs[middle].last < c)
            low = middle + 1;
        else
            high = middle;
    }
    return low < FOLD_RUN_COUNT ? &fold_runs[low] : NULL;
}

static bool run_has(const fold_run *run, uint32_t c)
{
    return run->first <= c && c <= run->last && (c - run->first) % run->step == 0;
}

uint32_t fold_case(uint32_t c)
{
    const fold_run *run = run_reaching(c);
    return run && run_has(run, c) ? c + (uint32_t)run->distance : c;
}

static bool is_within(uint32_t c, uint32_t first, uint32_t last)
{
    return first <= c && c <= last;
}

/* Appends the characters outside the range that fold to one from `low` to `high`. */
static void add_unfolded(pool *p, uint32_t low, uint32_t high, uint32_t first, uint32_t last,
                         index_vec *variants)
{
    env_charge(p->env, FOLD_RUN_COUNT);
    for (const fold_run *run = fold_runs; run < fold_runs + FOLD_RUN_COUNT; run++) {
        uint32_t distance = (uint32_t)run->distance;
        if (run->last + distance < low || run->first + distance > high)
            continue;
        for (uint32_t c = run->first; c <= run->last; c += run->step)
            if (is_within(c + distance, low, high) && !is_within(c, first, last))
                vec_push(p, variants, c);
    }
}

void case_variants_outside(pool *p, uint32_t first, uint32_t last, index_vec *variants)
{
    add_unfolded(p, first, last, first, last, variants);
    const fold_run *run = run_reaching(first);
    for (; run && run < fold_runs + FOLD_RUN_COUNT && run->first <= last; run++) {
        for (uint32_t c = run->first; c <= run->last; c += run->step) {
            uint32_t folded = c + (uint32_t)run->distance;
            if (!is_within(c, first, last) || is_within(folded, first, last))
                continue;
            vec_push(p, variants, folded);
            add_unfolded(p, folded, folded, first, last, variants);
        }
    }
}
