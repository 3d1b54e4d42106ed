/* The loop of the local search: it weighs a few moves for a broken constraint, and makes the best.
 */
#include "smt/sls/internal.h"

#include <math.h>

enum {
    CANDIDATES = 6,      /* moves that one step weighs, unless an earlier one does no harm */
    BOLD_CANDIDATES = 2, /* the first ones draw from all that a target allows */
    SECANT_STEPS = 6,
    TABU_STEPS = 3,    /* for which changing an input again costs something */
    NOISE_ONE_IN = 16, /* steps make their best move even though it is for the worse */
    MAX_WEIGHT = 1 << 10,
};

static void make_move(sls *s, const sls_move *move)
{
    sls_begin(s);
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
    make_move(s, &d->move);
    if (can_correct)
        correct_move(s, input, measure);
}

/* What the move in hand costs besides the constraints that it breaks. */
static int64_t penalty_of(const sls *s, const sls_move *move)
{
    int64_t quarters = 0;
    vec_each (change, move) {
        const sls_input_state *input = &s->inputs[sls_at(s, change->node)->input];
        quarters += input->reluctance;
        if (input->last_change > 0 && s->step - input->last_change <= TABU_STEPS)
            quarters++;
    }
    return quarters * (SLS_UNIT_COST / 4);
}

static void note_move(sls *s, const sls_move *move)
{
    vec_each (change, move)
        s->inputs[sls_at(s, change->node)->input].last_change = s->step;
}

static void raise_weight(sls *s, uint32_t constraint)
{
    uint32_t weight = s->constraints.items[constraint].weight;
    if (weight == MAX_WEIGHT)
        return;
    sls_reweigh(s, constraint, weight + 1);
    vec_push(s->pool, &s->reweighted, constraint);
}

static void take_step(sls *s)
{
    uint32_t chosen = s->broken.items[random_below(s, s->broken.count)];
    const sls_move *move = &s->descent->move;
    int64_t before = s->cost, least = INT64_MAX;
    for (uint32_t i = 0; i < CANDIDATES; i++) {
        bool is_timid = i >= BOLD_CANDIDATES && !by_chance(s, 4);
        if (!sls_propose(s, &s->constraints.items[chosen].condition, is_timid))
            continue;
        make_proposed_move(s);
        int64_t penalty = penalty_of(s, move), change = s->cost - before + penalty;
        bool is_mended = s->constraints.items[chosen].cost == 0 || s->descent->is_partial;
        if (change < 0 && penalty == 0 && s->newly_broken == 0 && is_mended) {
            note_move(s, move);
            return;
        }
        if (change < least && s->trail.count > 0) {
            least = change;
            s->best.count = 0;
            vec_append(s->pool, &s->best, move->items, move->count);
        }
        sls_undo(s);
    }
    if (least >= 0)
        raise_weight(s, chosen);
    if (least <= SLS_UNIT_COST / 4 || (least < INT64_MAX && by_chance(s, NOISE_ONE_IN))) {
        make_move(s, &s->best);
        note_move(s, &s->best);
    }
}

bool sls_search(sls *s, uint64_t work)
{
    s->step += TABU_STEPS;
    for (uint64_t end = s->work + work; s->broken.count > 0 && s->work < end; sls_tidy(s)) {
        s->step++;
        s->work++;
        take_step(s);
    }
    while (s->reweighted.count > 0) {
        uint32_t constraint = vec_pop(&s->reweighted);
        sls_reweigh(s, constraint, s->constraints.items[constraint].weight - 1);
    }
    return s->broken.count == 0;
}
