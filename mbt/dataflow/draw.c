#include "mbt/dataflow/draw.h"

/* Longer lists of constants reach more comparisons, but try each less often. */
enum { MAX_THRESHOLDS = 64, MAX_SHARED_CONSTANTS = 256 };

enum { WIDE_BITS = 31, NARROW_BITS = 7 };

static void remember(pool *p, num_vec *known, num n, uint32_t limit)
{
    vec_each (other, known)
        if (num_equal(*other, n))
            return;
    if (known->count < limit)
        vec_push(p, known, n);
}

/* Follows variables, `pre` and minus signs back to an input or a constant, if there is one near. */
static const wire *origin_of(const netlist *c, wire_id id, bool *negated)
{
    enum { MAX_LINKS = 16 };
    const wire *w = wire_at(c, id);
    for (uint32_t links = 0; links < MAX_LINKS && wire_arity(w->op) == 1 && w->op <= WIRE_NEGATE;
         links++) {
        *negated ^= w->op == WIRE_NEGATE;
        w = wire_at(c, w->in[0]);
    }
    return w;
}

static void find_thresholds(pool *p, input_source *d)
{
    const netlist *c = d->netlist;
    for (const wire *w = c->wires.items; w < c->wires.items + c->model_wires; w++) {
        if (w->op == WIRE_CONSTANT && w->sort != SORT_BOOL)
            remember(p, &d->constants[w->sort], c->constants.items[w->data], MAX_SHARED_CONSTANTS);
        for (uint32_t side = 0; op_is_comparison(w->op) && side < 2; side++) {
            bool negated = false;
            const wire *one = origin_of(c, w->in[side], &negated);
            const wire *other = origin_of(c, w->in[1 - side], &negated);
            if (one->op != WIRE_INPUT || other->op != WIRE_CONSTANT)
                continue;
            num n = c->constants.items[other->data];
            remember(p, &d->thresholds[one->data], negated ? num_neg(d->numbers, n) : n,
                     MAX_THRESHOLDS);
        }
    }
}

input_source *input_source_new(pool *p, const netlist *c, const corpus_vec *corpus, rng *random,
                               input_style style)
{
    input_source *d = pool_make(p, input_source);
    *d = (input_source){.netlist = c, .corpus = corpus, .random = random, .style = style};
    d->numbers = pool_make(p, arena);
    *d->numbers = arena_in(p);
    d->thresholds = pool_array(p, num_vec, c->stimuli.count);
    for (sort s = SORT_INT; s <= SORT_REAL; s++)
        remember(p, &d->constants[s], NUM_ZERO, MAX_SHARED_CONSTANTS);
    find_thresholds(p, d);
    return d;
}

static uint32_t below(input_source *d, uint32_t bound)
{
    return (uint32_t)rng_below(d->random, bound);
}

/* The number or a neighbour. A real's is from 1 to 1/1000 away. */
static num near(input_source *d, sort s, num n)
{
    static const int64_t parts[] = {1, 10, 100, 1000};
    int64_t offset = (int64_t)below(d, 4) - 1;
    num step = num_of(offset == 2 ? 0 : offset);
    if (s == SORT_REAL)
        step = num_div(d->numbers, step, num_of(parts[below(d, 4)]));
    return num_add(d->numbers, n, step);
}

/* Whether to draw by the bounds of an input. Those of a machine integer are mostly far from the
 * numbers that matter, so it is often drawn as if it had none. */
static bool draws_by_bounds(input_source *d, const signal_info *about)
{
    return about->bounded && (!wire_at(d->netlist, about->wire)->word.bits || !below(d, 3));
}

static num draw_edge(input_source *d, uint32_t input)
{
    const signal_info *about = &d->netlist->stimuli.items[input];
    sort s = stimulus_sort(d->netlist, input);
    const num_vec *marks = &d->thresholds[input];
    if (draws_by_bounds(d, about) && (!marks->count || rng_flip(d->random)))
        return near(d, s, rng_flip(d->random) ? about->low : about->high);
    if (d->wide && !below(d, 8))
        return num_of(rng_flip(d->random) ? INT32_MAX : INT32_MIN);
    if (marks->count && below(d, 4))
        return near(d, s, marks->items[below(d, marks->count)]);
    num constant = d->constants[s].items[below(d, d->constants[s].count)];
    return near(d, s, below(d, 4) ? constant : num_neg(d->numbers, constant));
}

/* Each magnitude is as likely as any other. */
static num draw_plain(input_source *d, uint32_t input)
{
    const signal_info *about = &d->netlist->stimuli.items[input];
    arena *a = d->numbers;
    if (draws_by_bounds(d, about))
        return num_add(
            a, about->low,
            rng_num_below(a, d->random, num_add(a, num_sub(a, about->high, about->low), NUM_ONE)));
    uint32_t bits = 1 + below(d, d->wide ? WIDE_BITS : NARROW_BITS);
    int64_t n = (int64_t)(rng_bits(d->random) >> (64 - bits));
    n = below(d, 4) ? n : -n;
    static const int64_t parts[] = {1, 10, 100, 100};
    return stimulus_sort(d->netlist, input) == SORT_REAL ? num_fraction(a, n, parts[below(d, 4)])
                                                         : num_of(n);
}

/* Out of eight: three numbers are near an edge, one near its value a step before, one near another
 * input, and the rest plain. */
num draw_input(input_source *d, sequence s, uint32_t step, uint32_t input)
{
    const netlist *c = d->netlist;
    sort kind = stimulus_sort(c, input);
    if (kind == SORT_BOOL)
        return num_of(rng_flip(d->random));
    bool edges = d->style == INPUTS_BOUNDARY ||
                 (d->style != INPUTS_RANDOM && c->pool->env->options.lustre_edges);
    uint32_t way = d->style == INPUTS_BOUNDARY ? 0 : edges ? below(d, 8) : 7;
    uint32_t other = way == 4 ? below(d, input + 1) : input;
    num n;
    if (way < 3)
        n = draw_edge(d, input);
    else if (way == 3 && step)
        n = near(d, kind, sequence_row(c, s, step - 1)[input]);
    else if (other < input && stimulus_sort(c, other) == kind)
        n = near(d, kind, sequence_row(c, s, step)[other]);
    else
        n = draw_plain(d, input);
    return held_to_bounds(&c->stimuli.items[input], n);
}

static void change_input(input_source *d, sequence s, uint32_t step)
{
    uint32_t input = below(d, d->netlist->stimuli.count);
    num *cell = &sequence_row(d->netlist, s, step)[input];
    *cell = stimulus_sort(d->netlist, input) == SORT_BOOL ? num_of(!cell->top)
                                                          : draw_input(d, s, step, input);
}

static void copy_steps(const input_source *d, sequence to, uint32_t at, sequence from,
                       uint32_t start, uint32_t count)
{
    const netlist *c = d->netlist;
    memmove(sequence_row(c, to, at), sequence_row(c, from, start),
            (size_t)count * c->stimuli.count * sizeof(num));
}

static const corpus_entry *any_entry(input_source *d)
{
    return &d->corpus->items[below(d, d->corpus->count)];
}

/* A way to draw steps. Keeping to one for a whole test reaches further than mixing them all each
 * time (swarm testing: Groce, Zhang, Eide, Chen and Regehr, 2012). */
typedef enum {
    SWARM_FRESH,
    SWARM_BIASED,  /* each truth value keeps to a side of its own */
    SWARM_ONE_HOT, /* just one truth value is true */
    SWARM_DRIFT,   /* the step before, with a change or none */
    SWARM_REPEAT,  /* any earlier step */
    SWARM_BORROW,  /* a step that was of use to another test */
    SWARM_COUNT,
} swarm_mode;

static void draw_step(input_source *d, sequence s, uint32_t step, swarm_mode way, uint64_t sides)
{
    const netlist *c = d->netlist;
    num *row = sequence_row(c, s, step);
    if (step && (way == SWARM_DRIFT || way == SWARM_REPEAT)) {
        copy_steps(d, s, step, s, way == SWARM_DRIFT ? step - 1 : below(d, step), 1);
        while (!below(d, way == SWARM_DRIFT ? 2 : 8))
            change_input(d, s, step);
    } else if (way >= SWARM_DRIFT && d->corpus->count) {
        const corpus_entry *lender = any_entry(d);
        copy_steps(d, s, step, lender->test, below(d, lender->useful), 1);
    } else {
        uint32_t hot = below(d, c->stimuli.count);
        for (uint32_t i = 0; i < c->stimuli.count; i++) {
            if (way == SWARM_FRESH || stimulus_sort(c, i) != SORT_BOOL)
                row[i] = draw_input(d, s, step, i);
            else
                row[i] =
                    num_of(way == SWARM_ONE_HOT ? i == hot : (sides >> i % 64 & 1) ^ !below(d, 8));
        }
    }
}

void draw_hold_constants(const input_source *d, sequence s)
{
    const netlist *c = d->netlist;
    for (uint32_t i = 0; i < c->input_count; i++)
        for (uint32_t step = 1; c->stimuli.items[i].is_constant && step < s.length; step++)
            sequence_row(c, s, step)[i] = sequence_row(c, s, 0)[i];
}

void draw_again(input_source *d, sequence s, uint32_t step)
{
    if (!d->netlist->stimuli.count)
        return;
    if (below(d, 4)) {
        uint64_t sides = rng_bits(d->random);
        draw_step(d, s, step, below(d, SWARM_COUNT), sides);
    } else {
        change_input(d, s, step);
    }
    draw_hold_constants(d, s);
}

void draw_extension(input_source *d, sequence *s, uint32_t length, sequence prefix)
{
    s->length = length;
    uint32_t kept = prefix.length < length ? prefix.length : length;
    if (kept > 0)
        copy_steps(d, *s, 0, prefix, 0, kept);
    swarm_mode way = below(d, SWARM_COUNT);
    uint64_t sides = rng_bits(d->random);
    for (uint32_t step = kept; d->netlist->stimuli.count && step < length; step++)
        draw_step(d, *s, step, way, sides);
    draw_hold_constants(d, *s);
    env_spend(d->netlist->pool->env, 8 + (uint64_t)length * (d->netlist->stimuli.count + 2));
}

/* Gives an input one value over some steps. */
static void hold_input(input_source *d, sequence s, uint32_t from, uint32_t count)
{
    uint32_t input = below(d, d->netlist->stimuli.count);
    num held = draw_input(d, s, from, input);
    for (uint32_t step = from; step < from + count; step++)
        sequence_row(d->netlist, s, step)[input] = held;
}

static void splice(input_source *d, sequence s, uint32_t at)
{
    sequence other = d->corpus->count ? any_entry(d)->test : s;
    uint32_t start = below(d, other.length);
    uint32_t count = other.length - start;
    copy_steps(d, s, at, other, start, count < s.length - at ? count : s.length - at);
}

static void edit(input_source *d, sequence s)
{
    uint32_t at = below(d, s.length);
    uint32_t after = s.length - at - 1;
    switch (below(d, 8)) {
    case 0: /* insert a step */
        copy_steps(d, s, at + 1, s, at, after);
        if (rng_flip(d->random))
            draw_again(d, s, at);
        break;
    case 1: /* delete one */
        copy_steps(d, s, at, s, at + 1, after);
        break;
    case 2:
        hold_input(d, s, at, 1 + below(d, after + 1));
        break;
    case 3:
        hold_input(d, s, 0, s.length);
        break;
    case 4:
        splice(d, s, at);
        break;
    case 5:
        draw_again(d, s, at);
        break;
    default:
        change_input(d, s, at);
    }
}

void draw_edits(input_source *d, sequence s)
{
    for (bool more = d->netlist->stimuli.count; more; more = rng_flip(d->random))
        edit(d, s);
    draw_hold_constants(d, s);
}
