/* The loop of the local search: it weighs a few moves for a broken constraint, and makes the best.
 */
#include "smt/sls/internal.h"

#include "base/sort.h"

#include <math.h>

enum {
    CANDIDATES = 4,      /* moves that one step weighs, unless an earlier one is plainly good */
    BOLD_CANDIDATES = 2, /* the first ones draw from all that a target allows */
    CHAIN_LINKS = 3,     /* constraints that one move mends in turn, */
    CHAIN_MISSES = 2,    /* and dead ends after which it stops */
    FEW_BROKEN = 2,      /* constraints; a search with so few has not got nearer by having fewer */
    MAX_AGE_PENALTY = 4, /* quarters of a unit */
    QUARTERS_PER_WEIGHT = 2, /* of reluctance that a constraint can overcome */
    MAX_IDLE_STEPS = 12,     /* after which a search is stuck */
    SECANT_STEPS = 6,
    NOISE_ONE_IN = 6, /* steps make their best move even though it is for the worse */
    MAX_WEIGHT = 1 << 10,
};

static void extend_move(sls *s, const sls_move *move)
{
    vec_each (change, move)
        sls_set(s, change->node, change->to);
    sls_flush(s);
}

/* An inversion holds the other operands still, so it misses where the input is in several of them,
 * as a payment is in each month of a loan. The secant method then corrects the move. */
static void correct_move(sls *s, num input_before, num measure_before)
{
    arena *a = &s->values;
    const sls_target *t = &s->descent->measure;
    sls_change *change = s->descent->move.items;
    const sls_node *input = sls_at(s, change->node);
    for (int i = 0; i < SECANT_STEPS && !interval_has(&t->range, sls_number(s, t->node)); i++) {
        num x = change->to.number, measure = sls_number(s, t->node);
        double rise = num_to_double(num_sub(a, measure, measure_before));
        double gap = num_to_double(num_sub(a, interval_clamp(t->range, measure), measure));
        double width = interval_width(t->range), inset = width < 2 * fabs(gap) ? width : fabs(gap);
        double step =
            (gap + copysign(inset / 2, gap)) / rise * num_to_double(num_sub(a, x, input_before));
        int64_t unit = input->is_whole ? 1 : 1000000;
        if (!(fabs(step) * (double)unit < 0x1p62))
            return;
        int64_t steps = (int64_t)(step * (double)unit + copysign(0.5, step));
        num next = num_add(a, x, num_fraction(a, steps ? steps : step < 0 ? -1 : 1, unit));
        next = sls_snap(s, input->input, next, intervals_hull(input->reach));
        if (s->descent->is_timid)
            next = interval_clamp(intervals_hull(input->reach), next);
        if (num_equal(next, x) || num_equal(next, input_before) || !set_holds(input->reach, next))
            return;
        input_before = x;
        measure_before = measure;
        change->to = value_number(next);
        sls_set(s, change->node, change->to);
        sls_flush(s);
    }
}

static void make_proposed_move(sls *s)
{
    const sls_descent *d = s->descent;
    const sls_change *first = d->move.items;
    bool can_correct = d->move.count == 1 && first->to.kind == VALUE_NUMBER && !d->is_partial &&
                       d->measure.node != NO_SLS_ID && num_is_zero(d->measure.modulus);
    num input = can_correct ? sls_number(s, first->node) : NUM_ZERO;
    num measure = can_correct ? sls_number(s, d->measure.node) : NUM_ZERO;
    extend_move(s, &d->move);
    if (can_correct)
        correct_move(s, input, measure);
    /* A value that has left its place in a run finds a new one, instead of pushing the others on.
     */
    if (d->move.count == 1 && s->worsened != NO_CONSTRAINT && !by_chance(s, 4))
        sls_sort_run_of(s, first->node);
}

/* What the move in hand costs besides the constraints that it breaks. */
static int64_t penalty_of(const sls *s)
{
    int64_t quarters = 0;
    vec_each (change, &s->trail) {
        if (change->node >= s->graph->inputs.count)
            continue;
        quarters += s->inputs[change->node].reluctance;
        /* A sweep would rather leave alone what it has passed. */
        uint32_t age = s->frontier == NO_SLS_ID ? 0 : (s->frontier - change->node) / 2;
        quarters += age < MAX_AGE_PENALTY ? age : MAX_AGE_PENALTY;
    }
    return quarters * (SLS_UNIT_COST / 4);
}

static void remember_as_best(sls *s)
{
    s->best.count = 0;
    vec_each (change, &s->trail)
        if (change->node < s->graph->inputs.count)
            vec_push(s->pool, &s->best, (sls_change){change->node, sls_value(s, change->node)});
}

static void keep_move(sls *s)
{
    vec_each (change, &s->trail)
        if (change->node < s->graph->inputs.count)
            s->inputs[change->node].has_moved = true;
}

/* Extends the move in hand for one constraint. It never changes an input twice, nor one that is
 * more reluctant than the constraint is weighty. */
static bool extend_for(sls *s, uint32_t constraint, bool is_timid)
{
    if (!sls_propose(s, &s->constraints.items[constraint].condition, is_timid))
        return false;
    uint32_t means =
        s->keeps_shape ? 0 : QUARTERS_PER_WEIGHT * s->constraints.items[constraint].weight;
    vec_each (change, &s->descent->move)
        if (s->cells[change->node].stamp == s->move || sls_runs_away(s, change) ||
            s->inputs[change->node].is_pinned || s->inputs[change->node].reluctance > means)
            return false;
    make_proposed_move(s);
    return true;
}

static void raise_weight(sls *s, uint32_t constraint)
{
    uint32_t weight = s->constraints.items[constraint].weight;
    if (weight == MAX_WEIGHT)
        return;
    sls_reweigh(s, constraint, weight + 1);
    vec_push(s->pool, &s->reweighted, constraint);
}

/* Tries one move. If that breaks another constraint, the move goes on to mend it too: that is how
 * two values swap, or one rises as another falls. Returns whether it was so good that it was kept.
 */
static bool try_candidate(sls *s, uint32_t chosen, bool is_timid, int64_t *least)
{
    int64_t before = s->cost;
    sls_begin(s);
    for (uint32_t link = 0, next = chosen, misses = 0;
         link < CHAIN_LINKS && misses < CHAIN_MISSES;) {
        s->worsened = NO_CONSTRAINT;
        if (!extend_for(s, next, is_timid)) {
            misses += link == 0 ? CHAIN_MISSES : 1;
            continue;
        }
        link++;
        int64_t penalty = penalty_of(s), change = s->cost - before + penalty;
        bool is_harmless = s->worsened == NO_CONSTRAINT;
        if (change < 0 && penalty == 0 &&
            (is_harmless || link > 1 || change < -SLS_UNIT_COST / 2)) {
            keep_move(s);
            return true;
        }
        if (change < *least && s->trail.count > 0) {
            *least = change;
            remember_as_best(s);
        }
        if (is_harmless || s->constraints.items[s->worsened].cost == 0)
            break;
        next = s->worsened;
    }
    sls_undo(s);
    return false;
}

/* It is dear, so a constraint that it has often failed to mend gets it ever less often. */
static bool try_parities(sls *s, uint32_t chosen, int64_t *least)
{
    const sls_constraint *c = &s->constraints.items[chosen];
    int64_t before = s->cost;
    if (!s->cells[c->condition.node].has_xor || !by_chance(s, c->weight / 2 + 1) ||
        !sls_flip_parities(s, &c->condition))
        return false;
    int64_t change = s->cost - before + penalty_of(s);
    if (change < 0) {
        keep_move(s);
        return true;
    }
    if (change < *least) {
        *least = change;
        remember_as_best(s);
    }
    sls_undo(s);
    return false;
}

/* False if it found no move at all. */
static bool take_step(sls *s)
{
    uint32_t chosen = s->broken.items[random_below(s, s->broken.count)];
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < CANDIDATES; i++) {
        bool is_kept = try_candidate(s, chosen, i >= BOLD_CANDIDATES && !by_chance(s, 4), &least);
        bool is_broken = s->constraints.items[chosen].cost > 0;
        if ((i == 0 && is_broken && try_parities(s, chosen, &least)) || is_kept)
            return true;
    }
    if (least >= 0)
        raise_weight(s, chosen);
    if (least <= SLS_UNIT_COST / 4 || (least < INT64_MAX && by_chance(s, NOISE_ONE_IN))) {
        sls_begin(s);
        extend_move(s, &s->best);
        keep_move(s);
    }
    return least < INT64_MAX;
}

typedef struct {
    uint64_t patience, end; /* in work */
    uint32_t fewest;        /* constraints that have been broken */
    uint32_t idle_steps;    /* in a row, in which no move was found */
} search_progress;

static void take_steps(sls *s, void *argument)
{
    search_progress *p = argument;
    while (s->broken.count > 0 && s->work < p->end && !quota_is_spent(s->pool->env, s->quota)) {
        s->work++;
        p->idle_steps = take_step(s) ? 0 : p->idle_steps + 1;
        if (p->idle_steps == MAX_IDLE_STEPS)
            p->end = 0;
        if (s->broken.count < p->fewest && p->fewest > FEW_BROKEN)
            p->end = s->work + p->patience;
        p->fewest = s->broken.count < p->fewest ? s->broken.count : p->fewest;
        sls_begin(s);
        sls_tidy(s);
    }
}

bool sls_search(sls *s, uint64_t patience)
{
    search_progress progress = {patience, s->work + patience, .fewest = s->broken.count};
    while (s->broken.count > 0 && !sls_attempt_moves(s, take_steps, &progress))
        sls_tidy(s);
    while (s->reweighted.count > 0) {
        uint32_t constraint = vec_pop(&s->reweighted);
        sls_reweigh(s, constraint, s->constraints.items[constraint].weight - 1);
    }
    return s->broken.count == 0;
}

/* ---- Sweeps ---- */

static uint32_t level_of(const sls *s, uint32_t constraint)
{
    return s->cells[s->constraints.items[constraint].condition.node].level;
}

static int by_level(const void *x, const void *y, void *context)
{
    uint32_t first = level_of(context, *(const uint32_t *)x);
    uint32_t second = level_of(context, *(const uint32_t *)y);
    return (first > second) - (first < second);
}

static void move_frontier(sls *s, uint32_t level)
{
    s->frontier = level;
    for (uint32_t i = s->graph->needs.count; i < s->constraints.count; i++)
        sls_recost(s, i);
}

bool sls_sweep(sls *s, uint64_t patience)
{
    index_vec *order = &s->by_level;
    if (order->count == 0) {
        for (uint32_t i = 0; i < s->graph->needs.count; i++)
            vec_push(s->pool, order, i);
        sort_items(s->pool, order->items, order->count, sizeof *order->items, by_level, s);
    }
    move_frontier(s, 0);
    vec_each (need, order)
        sls_recost(s, *need);
    bool is_stuck = false;
    for (uint32_t i = 0; i < order->count;) {
        move_frontier(s, level_of(s, order->items[i]));
        for (; i < order->count && level_of(s, order->items[i]) == s->frontier; i++)
            sls_recost(s, order->items[i]);
        is_stuck = is_stuck || !sls_search(s, patience);
    }
    move_frontier(s, NO_SLS_ID);
    s->work += order->count;
    return !is_stuck && sls_search(s, patience);
}
