/* Minimising one term, by linear and binary search in turns (after Sebastiani and Tomasi, 2012).
 *
 * Each check asks for a model below some target, and the solver then lowers that model as far as
 * its truth values allow. A *step* asks only for something better, so one that fails proves the
 * optimum. Where steps gain little they alternate with *jumps*, which double while they succeed and
 * then bisect. Beside strings and products the solver lowers nothing, so a long search now and then
 * projects its model onto the term, which also shows strict and missing bounds.
 */
#include "opt/internal.h"
#include "opt/projection/polyhedron.h"

enum {
    MAX_VALUE_BITS = 1024,      /* a value that grows by more is taken never to converge */
    SQUARING_BITS = 32,         /* jumps longer than this are squared, not doubled */
    PROJECTION_TICKS = 1 << 20, /* more finds bounds in larger problems, and delays the next step */
    ROUND_DISTANCES = 4,        /* powers of ten tried as the distance to a strict bound */
    MIN_HORIZON_BITS = 128,     /* for `horizon` */
    MAX_HORIZON_BITS = 1 << 14,
    SMALL_HORIZON_BITS = 48, /* without GMP */
    JUDGED_BITS = 40, /* how far a plug-in is asked to follow a number; it may well use 64 bits */
};

static const char outgrown[] =
    "a number grows with long strings, and no proof was found that it has no bound";

typedef struct {
    optimizer *owner;
    arena *numbers;
    term term;
    num stride; /* all differences between values are multiples of it; or 0 */

    num best;
    bool strict; /* models come as close to `best` as one likes, but none is known to reach it */
    bool unbounded;
    bool is_open;   /* as in `local_minimum` */
    bool is_proved; /* no model is below `best` */
    num gain;       /* of the last check that succeeded */

    bool has_floor;
    num floor; /* no model is at or below it */

    bool has_barrier;
    num barrier; /* a jump to it has failed or been given up, and none goes as far again */
    uint64_t jump_ticks;
} minimizer;

static num stride_of(optimizer *o, term t)
{
    linear_read(&o->sum, t, NO_TERM);
    if (o->sum.parts.count == 0 || !linear_has_int_leaves(&o->sum))
        return NUM_ZERO;
    num before = num_copy(&o->numbers, o->sum.parts.items[0].coefficient);
    linear_make_primitive(&o->sum);
    return num_copy(&o->numbers, num_div(&o->numbers, before, o->sum.parts.items[0].coefficient));
}

static term at_most(const minimizer *s, num limit)
{
    return term_le(s->owner->terms, s->term, term_constant(s->owner->terms, limit));
}

/* Looks for a model that meets the target, and moves to it. */
static answer improve(minimizer *s, term target, uint64_t ticks)
{
    optimizer *o = s->owner;
    if (target == FALSE_TERM)
        return ANSWER_UNSAT;
    local_minimum found;
    answer result = optimizer_decide(o, optimizer_stage(o, target), ticks, s->term, &found);
    if (result != ANSWER_SAT)
        return result;
    optimizer_adopt(o);
    s->unbounded = found.unbounded;
    s->is_open = found.is_open;
    if (!found.unbounded) {
        num reached = num_copy(s->numbers, found.reached);
        s->gain = num_sub(s->numbers, s->best, reached);
        s->best = reached;
        s->strict = found.strict;
    }
    s->is_proved = o->is_least;
    return ANSWER_SAT;
}

static answer step_down(minimizer *s)
{
    term_store *ts = s->owner->terms;
    num next = num_sub(s->numbers, s->best, s->stride);
    if (s->is_proved || (s->has_floor && !num_less(s->floor, next)))
        return ANSWER_UNSAT;
    term limit = term_constant(ts, next);
    bool inclusive = s->strict || !num_is_zero(s->stride);
    return improve(s, inclusive ? term_le(ts, s->term, limit) : term_lt(ts, s->term, limit), 0);
}

/* A number strictly between two others with a short binary form, near their middle. */
static num round_middle(arena *a, num low, num high)
{
    num gap = num_sub(a, high, low);
    num middle = num_add(a, low, num_div(a, gap, num_of(2)));
    num scale = num_power(a, num_of(2), num_bits(num_ceil(a, num_div(a, num_of(4), gap))));
    return num_div(a, num_floor(a, num_mul(a, middle, scale)), scale);
}

static num jump_target(const minimizer *s)
{
    arena *a = s->numbers;
    bool discrete = !num_is_zero(s->stride);
    if (s->has_barrier && !discrete)
        return round_middle(a, s->barrier, s->best);
    if (s->has_barrier) {
        num strides = num_div(a, num_sub(a, s->best, s->barrier), s->stride);
        num half = num_ceil(a, num_div(a, strides, num_of(2)));
        return num_sub(a, s->best, num_mul(a, half, s->stride));
    }
    num size = num_ceil(a, s->gain);
    bool squares = num_bits(size) > SQUARING_BITS && num_can_be_big() && !s->is_open;
    num factor = squares ? size : num_of(2);
    num target = num_sub(a, s->best, num_mul(a, factor, discrete ? s->gain : size));
    return discrete ? target : num_floor(a, target);
}

/* A jump that fails close to the optimum can cost as much as the proof of the optimum itself, so
 * one that takes much longer than the steps is given up. Returns false at a limit. */
static bool jump_down(minimizer *s)
{
    optimizer *o = s->owner;
    if (s->has_barrier && !num_less(s->barrier, num_sub(s->numbers, s->best, s->stride))) {
        s->has_barrier = s->has_floor;
        s->barrier = s->floor;
        return true;
    }
    num target = jump_target(s);
    answer result = improve(s, at_most(s, target), s->jump_ticks + 1);
    if (result != ANSWER_SAT) {
        s->has_barrier = true;
        s->barrier = target;
    }
    if (result == ANSWER_UNSAT) {
        s->has_floor = true;
        s->floor = target;
    }
    if (result == ANSWER_UNKNOWN)
        s->jump_ticks += s->jump_ticks / 2;
    return !limits_reached(o->env);
}

/* Values that the term takes around the best model. The high end is not kept. */
static interval project_best(minimizer *s, bool strings_grow)
{
    optimizer *o = s->owner;
    pool *scratch = pool_new(o->pool);
    term_vec formulas = {0};
    const term_vec *assertions = solver_assertions(o->solver);
    vec_append(scratch, &formulas, assertions->items, assertions->count);
    vec_append(scratch, &formulas, o->assumed.items, o->assumed.count);
    polyhedron *around =
        polyhedron_around(scratch, o->best, formulas.items, formulas.count, s->term, strings_grow);
    interval reach = polyhedron_project(around, PREFER_RUN, PROJECTION_TICKS).range;
    reach = (interval){.low = num_copy(s->numbers, reach.low), .low_end = reach.low_end};
    pool_free(scratch);
    return reach;
}

/* Goes straight to the low end of that range. Returns false at a limit. */
static bool follow_projection(minimizer *s)
{
    interval reach = project_best(s, false);
    num low = reach.low;
    s->unbounded = reach.low_end == END_INFINITE;
    if (s->unbounded || !num_less(low, s->best))
        return true;
    if (reach.low_end == END_CLOSED)
        return improve(s, at_most(s, low), 0) != ANSWER_UNKNOWN;
    s->best = low;
    s->strict = true;
    return true;
}

/* A string of the best model that counts as having no longest form, or NO_TERM. */
static term long_string(optimizer *o)
{
    for (uint32_t i = 0; i < o->best->bindings.count; i++) {
        term variable = o->best->bindings.items[i].variable;
        if (sort_of(o->terms, variable) == SORT_STRING && term_var_name(o->terms, variable) &&
            model_eval(o->best, variable).index > ENDLESS_LENGTH)
            return variable;
    }
    return NO_TERM;
}

static uint32_t bits_of_constants(walker *w, term root)
{
    uint32_t bits = 0;
    walker_add(w, root);
    for (term t; (t = walker_next(w)) != NO_TERM;)
        if (kind_of(w->terms, t) == TERM_NUMBER && bits < MAX_HORIZON_BITS)
            bits += num_bits(term_number_value(w->terms, t));
    return bits;
}

/* A magnitude far beyond the product of the constants in the problem and in `t`. */
static num horizon(optimizer *o, term t)
{
    pool *scratch = pool_new(o->pool);
    walker w = walker_in(scratch, o->terms);
    uint64_t bits = MIN_HORIZON_BITS + bits_of_constants(&w, t);
    vec_each (assertion, solver_assertions(o->solver))
        bits += bits_of_constants(&w, *assertion);
    vec_each (assumption, &o->assumed)
        bits += bits_of_constants(&w, *assumption);
    pool_free(scratch);
    uint32_t most = num_can_be_big() ? MAX_HORIZON_BITS : SMALL_HORIZON_BITS;
    return num_power(&o->numbers, num_of(2), bits < most ? (uint32_t)bits : most);
}

/* Whether the search should go on. If it has no floor and has made a string very long, it tries to
 * prove that there is no bound, by pumping that string; failing that, that there is some floor. */
static bool may_converge(minimizer *s, num start)
{
    optimizer *o = s->owner;
    const char *hopeless = NULL;
    if (num_bits(s->best) > num_bits(start) + MAX_VALUE_BITS) {
        hopeless = "the search for an optimum does not converge";
    } else if (s->is_open && !s->has_floor &&
               num_bits(num_floor(s->numbers, num_sub(s->numbers, start, s->best))) > JUDGED_BITS) {
        hopeless = "a plug-in judges a number that has no bound: state one, or add it as a lemma";
    } else if (!s->has_floor && long_string(o)) {
        s->unbounded = project_best(s, true).low_end == END_INFINITE;
        s->floor = num_neg(s->numbers, horizon(o, s->term));
        s->has_floor = !s->unbounded && optimizer_refutes(o, at_most(s, s->floor));
        o->growing = s->has_floor ? NO_TERM : long_string(o);
        hopeless = s->has_floor || s->unbounded ? NULL : outgrown;
    }
    o->reason = o->reason ? o->reason : hopeless;
    return !hopeless;
}

static optimum unproved(const minimizer *s, num known)
{
    optimizer *o = s->owner;
    return (optimum){.kind = OPTIMUM_UNPROVED,
                     .value = num_min(known, optimizer_value(o, s->term)),
                     .has_bound = s->has_floor,
                     .bound = num_add(s->numbers, s->floor, s->stride)};
}

/* A good guess saves the way there. */
static void try_guess(minimizer *s)
{
    optimizer *o = s->owner;
    if (!o->aim.has_guess || !num_less(o->aim.guess, s->best) ||
        improve(s, at_most(s, o->aim.guess), QUICK_CHECK_TICKS) != ANSWER_UNSAT)
        return;
    s->has_floor = s->has_barrier = true;
    s->floor = s->barrier = o->aim.guess;
}

optimum optimizer_descend(optimizer *o, term t, num known)
{
    o->growing = NO_TERM;
    bool is_negated;
    term word = measured_bits(o->terms, t, &is_negated);
    if (word != NO_TERM) {
        optimum end = optimizer_extreme_bits(o, word, is_negated);
        end = is_negated ? optimum_negated(&o->numbers, end) : end;
        end.value = num_min(end.value, known);
        return end;
    }
    optimum least;
    if (propagation_minimize(o, t, known, &least))
        return least;
    minimizer s = {.owner = o, .numbers = &o->numbers, .term = t, .best = known};
    s.stride = stride_of(o, t);
    try_guess(&s);
    for (uint32_t steps = 1; !s.unbounded; steps++) {
        num before = s.best;
        num last_gain = s.gain;
        uint64_t work = o->env->budget.work;
        answer result = step_down(&s);
        work = (o->env->budget.work - work) * (uint64_t)o->env->options.opt_patience;
        if (work > s.jump_ticks)
            s.jump_ticks = work;
        if (result == ANSWER_UNSAT)
            return (optimum){.kind = s.strict ? OPTIMUM_STRICT : OPTIMUM_ATTAINED, .value = s.best};
        if (result == ANSWER_UNKNOWN)
            return unproved(&s, known);
        if (s.unbounded || s.is_proved || steps < (uint32_t)o->env->options.opt_steps)
            continue;
        bool is_power_of_two = (steps & (steps - 1)) == 0;
        s.gain = num_max(last_gain, num_sub(s.numbers, before, s.best));
        bool is_projection_due =
            steps >= (uint32_t)o->env->options.opt_project_after && is_power_of_two;
        if (!jump_down(&s) || (!s.unbounded && is_projection_due && !follow_projection(&s)) ||
            (!s.unbounded && !may_converge(&s, known)))
            return unproved(&s, known);
    }
    return (optimum){.kind = OPTIMUM_UNBOUNDED};
}

optimum optimum_negated(arena *a, optimum x)
{
    x.value = num_neg(a, x.value);
    x.bound = num_neg(a, x.bound);
    return x;
}

optimum optimizer_extreme(optimizer *o, term t, bool greatest)
{
    term cost = greatest ? term_neg(o->terms, t) : t;
    optimum least = optimizer_descend(o, cost, optimizer_value(o, cost));
    return greatest ? optimum_negated(&o->numbers, least) : least;
}

/* Moves to within the epsilon of a strict bound. Round distances go first, since people read them.
 */
static void approach(optimizer *o, term t, num infimum, num epsilon)
{
    arena *a = &o->numbers;
    num distance = epsilon;
    for (int i = 0; i < ROUND_DISTANCES; i++) {
        if (optimizer_move_to(o, term_equals(o->terms, t, num_add(a, infimum, distance))) !=
            ANSWER_UNSAT)
            return;
        distance = num_div(a, distance, num_of(10));
    }
    optimizer_move_to(o,
                      term_le(o->terms, t, term_constant(o->terms, num_add(a, infimum, epsilon))));
}

void optimizer_hold(optimizer *o, term t, optimum least, num epsilon)
{
    if (least.kind == OPTIMUM_STRICT)
        approach(o, t, least.value, epsilon);
    if (least.kind != OPTIMUM_UNBOUNDED)
        optimizer_keep(o, term_equals(o->terms, t, optimizer_value(o, t)));
}
