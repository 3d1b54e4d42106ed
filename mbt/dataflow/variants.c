#include "mbt/dataflow/variants.h"

static size_t step_bytes(const netlist *c)
{
    return c->stimuli.count * sizeof(num);
}

static sequence sequence_with_room(arena *into, const netlist *c, uint32_t length)
{
    return (sequence){arena_array(into, num, (size_t)length * c->stimuli.count + 1), 0};
}

/* ---- Random tests ---- */

static const num *example_step(const netlist *c, const sequence_vec *examples, rng *random)
{
    sequence chosen = examples->items[rng_below(random, examples->count)];
    return sequence_row(c, chosen, (uint32_t)rng_below(random, chosen.length));
}

static num random_input(arena *into, const netlist *c, uint32_t input, rng *random)
{
    enum { SMALL = 100, QUARTERS = 4 };
    const signal_info *about = &c->stimuli.items[input];
    sort of = stimulus_sort(c, input);
    if (of == SORT_BOOL)
        return num_of(rng_flip(random));
    if (about->bounded && of == SORT_INT && rng_flip(random)) {
        num count = num_add(into, num_sub(into, about->high, about->low), num_of(1));
        return num_add(into, about->low, rng_num_below(into, random, count));
    }
    num n = num_fraction(into, (int64_t)rng_below(random, 2 * SMALL + 1) - SMALL,
                         of == SORT_REAL ? QUARTERS : 1);
    if (c->constants.count > 0 && rng_flip(random))
        n = num_add(into, c->constants.items[rng_below(random, c->constants.count)],
                    num_of((int64_t)rng_below(random, 3) - 1));
    return held_to_bounds(about, of == SORT_INT ? num_floor(into, n) : n);
}

sequence sequence_at_random(arena *into, trace *t, const sequence_vec *examples, uint32_t length,
                            rng *random)
{
    enum { TRIES_PER_STEP = 12, CALMEST = 4 };
    const netlist *c = t->netlist;
    length = allowed_steps(c, length);
    sequence start = examples->items[rng_below(random, examples->count)];
    uint32_t kept = (uint32_t)rng_below(random, start.length + 1);
    /* Timers run out only where inputs stay as they are, so some tests change few of them. */
    uint64_t calm = rng_below(random, CALMEST + 1);
    sequence made = sequence_with_room(into, c, length);
    trace_clear(t);
    for (uint32_t tries = 0; made.length < length && tries < TRIES_PER_STEP;) {
        uint32_t step = made.length++;
        num *row = sequence_row(c, made, step);
        bool is_kept = step < kept && tries == 0;
        memcpy(row,
               is_kept || step == 0 ? sequence_row(c, start, step)
               : tries % 2 == 0     ? sequence_row(c, made, step - 1)
                                    : example_step(c, examples, random),
               step_bytes(c));
        for (uint32_t i = 0; i < c->input_count && !is_kept; i++)
            if (rng_below(random, UINT64_C(1) << (calm + tries / 2)) == 0)
                row[i] = rng_flip(random) ? random_input(into, c, i, random)
                                          : example_step(c, examples, random)[i];
        if (trace_step(t, &made, 1) == 0) {
            tries = 0;
        } else {
            trace_undo_step(t);
            made.length--;
            tries++;
        }
    }
    return made;
}

/* ---- Shrinking ---- */

typedef struct {
    arena *numbers;
    trace *trace;
    const netlist *netlist;
    sequence_test asked;
    sequence *best, candidate;
    shrink_tally tally;
    bool has_stopped;
} sequence_shrinker;

static void copy_steps(const netlist *c, sequence *to, sequence from, uint32_t first, uint32_t end)
{
    memcpy(sequence_row(c, *to, to->length), sequence_row(c, from, first),
           (end - first) * step_bytes(c));
    to->length += end - first;
}

/* Only the steps before a broken assertion are sent. */
static bool candidate_fails(sequence_shrinker *k)
{
    k->has_stopped = k->has_stopped || k->tally.calls == USUAL_SHRINK_CALLS ||
                     env_spend_unpaused(k->trace->pool->env, 1);
    if (k->has_stopped)
        return false;
    trace_run(k->trace, &k->candidate, 1);
    k->candidate.length = trace_length(k->trace, 0);
    if (k->candidate.length == 0)
        return false;
    k->tally.calls++;
    retest found = k->asked.test(k->asked.user, &k->candidate);
    k->has_stopped = found == RETEST_STOP;
    if (found != RETEST_FAILS)
        return false;
    k->tally.steps++;
    k->best->length = 0;
    copy_steps(k->netlist, k->best, k->candidate, 0, k->candidate.length);
    return true;
}

/* Runs of half the length, then of a quarter, and so on (Zeller and Hildebrandt, 2002). */
static void drop_steps(sequence_shrinker *k)
{
    for (uint32_t size = k->best->length / 2; size > 0; size /= 2) {
        for (uint32_t at = 0; at + size < k->best->length && !k->has_stopped;) {
            k->candidate.length = 0;
            copy_steps(k->netlist, &k->candidate, *k->best, 0, at);
            copy_steps(k->netlist, &k->candidate, *k->best, at + size, k->best->length);
            if (!candidate_fails(k))
                at += size;
        }
    }
}

/* Sets an input from step `first` to before `end`. False also if that changes nothing. */
static bool fails_with_input(sequence_shrinker *k, uint32_t input, uint32_t first, uint32_t end,
                             num n)
{
    bool differs = false;
    k->candidate.length = 0;
    copy_steps(k->netlist, &k->candidate, *k->best, 0, k->best->length);
    for (uint32_t step = first; step < end && step < k->best->length; step++) {
        num *at = &sequence_row(k->netlist, k->candidate, step)[input];
        differs = differs || !num_equal(*at, n);
        *at = n;
    }
    return differs && candidate_fails(k);
}

static num simplest_input(const netlist *c, uint32_t input)
{
    return held_to_bounds(&c->stimuli.items[input], NUM_ZERO);
}

/* Bisects, over whole distances from the simplest value. */
static void simplify_input(sequence_shrinker *k, uint32_t input, uint32_t step)
{
    arena *a = k->numbers;
    num simplest = simplest_input(k->netlist, input);
    num offset = num_sub(a, sequence_row(k->netlist, *k->best, step)[input], simplest);
    if (num_is_zero(offset) || fails_with_input(k, input, step, step + 1, simplest))
        return;
    num sign = num_of(num_sign(offset));
    num passes = NUM_ZERO, fails = num_ceil(a, num_abs(a, offset));
    while (step < k->best->length && !k->has_stopped) {
        num middle = num_int_div(a, num_add(a, passes, fails), num_of(2));
        if (num_equal(middle, passes))
            break;
        if (fails_with_input(k, input, step, step + 1, num_add_product(a, simplest, sign, middle)))
            fails = middle;
        else
            passes = middle;
    }
}

shrink_tally sequence_shrink(arena *into, trace *t, sequence *failing, sequence_test asked)
{
    const netlist *c = t->netlist;
    sequence_shrinker k = {
        into, t, c, asked, failing, .candidate = sequence_with_room(into, c, failing->length)};
    /* A limit must leave the best test so far, so it is only looked at between candidates. */
    bool was_paused = limits_pause(t->pool->env, true);
    uint32_t steps_before;
    do {
        steps_before = k.tally.steps;
        drop_steps(&k);
        for (uint32_t i = 0; i < c->input_count && failing->length > 1; i++)
            fails_with_input(&k, i, 0, failing->length, simplest_input(c, i));
        for (uint32_t step = 0; step < failing->length && !k.has_stopped; step++)
            for (uint32_t i = 0; i < c->input_count && step < failing->length; i++)
                simplify_input(&k, i, step);
    } while (k.tally.steps > steps_before && !k.has_stopped);
    limits_pause(t->pool->env, was_paused);
    k.tally.is_least = !k.has_stopped;
    return k.tally;
}
