/* Mixes two rows of a part without changing how often any target holds. */
#include "sampler/frequencies/cases.h"

enum { MAX_SWAPS = 64, MAX_RUN = 4 }; /* more swaps mix better, and each evaluates some formulas */

struct crossover {
    pool *pool;
    part part;
    term_vec formulas;  /* the part's, and then those of the targets */
    index_vec *readers; /* by variable: the formulas that have it */
    model *models[2];
    index_vec holding; /* by formula: in how many of the two rows it must hold */
};

static uint32_t count_holding(const crossover *x, uint32_t formula)
{
    term t = x->formulas.items[formula];
    return (uint32_t)model_holds(x->models[0], t) + model_holds(x->models[1], t);
}

static void load(const crossover *x, value *rows[2], uint32_t variable)
{
    for (int side = 0; side < 2; side++)
        model_set(x->models[side], x->part.variables[variable], rows[side][variable]);
}

static void swap_run(const crossover *x, value *rows[2], uint32_t start, uint32_t end)
{
    for (uint32_t i = start; i < end; i++) {
        value first = rows[0][i];
        rows[0][i] = rows[1][i];
        rows[1][i] = first;
        load(x, rows, i);
    }
}

static bool keeps_counts(const crossover *x, uint32_t start, uint32_t end)
{
    for (uint32_t i = start; i < end; i++)
        vec_each (formula, &x->readers[i])
            if (count_holding(x, *formula) != x->holding.items[*formula])
                return false;
    return true;
}

void crossover_mix(crossover *x, value *rows[2], rng *random)
{
    uint32_t width = x->part.variable_count;
    terms_mark mark = terms_here(x->part.terms);
    for (uint32_t i = 0; i < width; i++)
        load(x, rows, i);
    for (uint32_t i = x->part.formula_count; i < x->formulas.count; i++)
        x->holding.items[i] = count_holding(x, i);
    for (uint32_t swaps = 0; swaps < width && swaps < MAX_SWAPS; swaps += 2) {
        uint32_t start = (uint32_t)rng_below(random, width);
        uint32_t end = start + 1 + (uint32_t)rng_below(random, MAX_RUN);
        end = end < width ? end : width;
        swap_run(x, rows, start, end);
        if (!keeps_counts(x, start, end))
            swap_run(x, rows, start, end);
    }
    model_clear(x->models[0]);
    model_clear(x->models[1]);
    terms_rewind(x->part.terms, mark);
}

static void find_readers(crossover *x)
{
    pool *scratch = pool_new(x->pool);
    const term_store *ts = x->part.terms;
    term_map index_of = {0};
    for (uint32_t i = 0; i < x->part.variable_count; i++)
        term_map_set(scratch, &index_of, x->part.variables[i], i);
    walker w = walker_in(scratch, ts);
    for (uint32_t i = 0; i < x->formulas.count; i++) {
        walker_forget(&w);
        walker_add(&w, x->formulas.items[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            term read = kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
            if (term_map_has(&index_of, read))
                vec_push(x->pool, &x->readers[term_map_get(&index_of, read, 0)], i);
        }
    }
    pool_free(scratch);
}

crossover *crossover_new(pool *p, const part *of, const target_frequency *targets, uint32_t count)
{
    crossover *x = pool_make(p, crossover);
    *x = (crossover){p, *of, .models = {model_new(p, of->terms), model_new(p, of->terms)}};
    vec_append(p, &x->formulas, of->formulas, of->formula_count);
    for (uint32_t i = 0; i < count; i++)
        vec_push(p, &x->formulas, targets[i].formula);
    while (x->holding.count < x->formulas.count)
        vec_push(p, &x->holding, 2);
    x->readers = pool_array(p, index_vec, of->variable_count);
    find_readers(x);
    return x;
}
