/* Atoms for the values of counters.
 *
 * With `next = last + 1` in one case and `next = last` in another, a conflict about the total can
 * name only the cases, and there are exponentially many ways to reach a total. Once `next <= k` is
 * an atom, one learned clause covers all of them, as in lazy clause generation (Ohrimenko, Stuckey
 * and Codish, 2009). The atoms state nothing, so the ranges here are only guesses.
 */
#include "base/sort.h"
#include "smt/engine.h"
#include "terms/build.h"

enum { MAX_STEP = 4, MAX_COUNTER_VALUES = 64, MAX_COUNTER_ATOMS = 10000 };

/* An equation `next = last + step`. */
typedef struct {
    term next;
    term last; /* an older term, or NO_TERM for zero */
    int64_t step;
} counter_step;

typedef vec(counter_step) counter_step_vec;

typedef struct {
    int64_t least, greatest;
} counter_range;

static bool is_unit(num coefficient)
{
    return num_equal(coefficient, NUM_ONE) || num_equal(coefficient, num_of(-1));
}

static bool read_step(engine *e, term equation, counter_step *step)
{
    const term_store *ts = e->terms;
    if (sort_of(ts, term_arg(ts, equation, 0)) != SORT_INT)
        return false;
    linear *sum = &e->sum;
    linear_read(sum, term_arg(ts, equation, 0), term_arg(ts, equation, 1));
    int64_t constant;
    if (sum->parts.count == 0 || sum->parts.count > 2 || !linear_has_int_leaves(sum) ||
        !num_to_int64(sum->constant, &constant) || constant < -MAX_STEP || constant > MAX_STEP)
        return false;
    linear_part next = vec_last(&sum->parts);
    linear_part last = sum->parts.items[0];
    bool has_last = sum->parts.count == 2;
    if (!is_unit(next.coefficient) || !is_unit(last.coefficient) ||
        (has_last && num_equal(next.coefficient, last.coefficient)))
        return false;
    *step = (counter_step){next.leaf, has_last ? last.leaf : NO_TERM,
                           num_sign(next.coefficient) > 0 ? -constant : constant};
    return true;
}

static int by_next(const void *a, const void *b, void *context)
{
    (void)context;
    term x = ((const counter_step *)a)->next;
    term y = ((const counter_step *)b)->next;
    return (x > y) - (x < y);
}

static void list_steps(engine *e, pool *p, counter_step_vec *steps)
{
    counter_step step;
    vec_each (equation, &e->equations)
        if (read_step(e, *equation, &step))
            vec_push(p, steps, step);
    sort_items(p, steps->items, steps->count, sizeof step, by_next, NULL);
    env_charge(e->env, 8 * (uint64_t)e->equations.count);
}

static void add_value_atoms(engine *e, term counter, counter_range range)
{
    for (int64_t v = range.least; v <= range.greatest; v++) {
        arith_at_most_zero(e->arith, encode_sum(e, counter, term_int(e->terms, v)));
        e->env->counters.counter_atoms++;
    }
}

void add_counter_atoms(engine *e)
{
    pool *p = pool_new(e->pool);
    counter_step_vec steps = {0};
    list_steps(e, p, &steps);
    vec(counter_range) ranges = {0};
    term_map positions = {0};
    vec_push(p, &ranges, (counter_range){0, 0});
    term_map_set(p, &positions, NO_TERM, 0);
    int64_t allowance = MAX_COUNTER_ATOMS;
    for (uint32_t i = 0; i < steps.count && allowance > 0;) {
        term next = steps.items[i].next;
        counter_range range = {INT64_MAX, INT64_MIN};
        bool counts = false;
        for (; i < steps.count && steps.items[i].next == next; i++) {
            counter_step step = steps.items[i];
            if (!term_map_has(&positions, step.last))
                continue;
            counter_range from = ranges.items[term_map_get(&positions, step.last, 0)];
            if (from.least + step.step < range.least)
                range.least = from.least + step.step;
            if (from.greatest + step.step > range.greatest)
                range.greatest = from.greatest + step.step;
            counts |= step.last != NO_TERM && step.step != 0;
        }
        if (range.least > range.greatest || range.greatest - range.least >= MAX_COUNTER_VALUES)
            continue;
        term_map_set(p, &positions, next, ranges.count);
        vec_push(p, &ranges, range);
        if (counts && scoped_has(&e->leaves, next)) {
            add_value_atoms(e, next, range);
            allowance -= range.greatest - range.least + 1;
        }
    }
    pool_free(p);
}
