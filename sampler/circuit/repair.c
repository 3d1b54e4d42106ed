/* Local search on a circuit. Each step takes a gate that is not where it should be, and follows one
 * path down to an input, working out at each gate which values of one operand would help
 * (Niemetz, Preiner and Biere call this propagation). As in tabu search, an input that has gone one
 * way in a move may not go back in it.
 */
#include "sampler/circuit/local_search.h"

#include "base/real.h"

static bool one_in(rng *random, uint64_t n)
{
    return rng_below(random, n) == 0;
}

/* The changes that a gate may still make: within its limits, and not back. */
static span allowed_changes(const local_search *ls, gate_id id)
{
    span room = span_shift(ls->limits[id], -ls->point[id]);
    wide drift = local_search_drift(ls, id);
    if (drift == 0 || !span_has(room, 0))
        return room;
    return drift > 0 ? (span){0, room.high} : (span){room.low, 0};
}

/* Ascending. To help backwards, a gate must undo some of its change in this move. */
typedef enum { HELP_NONE, HELP_BACKWARDS, HELP_PARTLY, HELP_FULLY } helpfulness;

/* How well one operand can change a sum by an amount in `needed`, and with which changes. */
static helpfulness rate_operand(const local_search *ls, int_wire w, span needed, span *changes)
{
    span room = allowed_changes(ls, w.gate);
    bool upward = (needed.low > 0) == (w.factor > 0);
    if (upward ? room.high <= 0 : room.low >= 0) {
        if (ls->circuit->gates.items[w.gate].kind == CIRCUIT_INPUT ||
            local_search_drift(ls, w.gate) == 0)
            return HELP_NONE;
        room = span_shift(ls->limits[w.gate], -ls->point[w.gate]);
        *changes = span_meet(span_unscale(needed, w.factor), room);
        return span_is_empty(*changes) ? HELP_NONE : HELP_BACKWARDS;
    }
    span exact = span_unscale(needed, w.factor);
    *changes = span_meet(exact, room);
    if (!span_is_empty(*changes))
        return HELP_FULLY;
    /* Go as far as possible without passing the target; or else one step, past it. */
    wide nearest = upward ? wide_max(wide_min(exact.low, exact.high), 1)
                          : wide_min(wide_max(exact.low, exact.high), -1);
    *changes = span_at(wide_clamp(nearest, room));
    return HELP_PARTLY;
}

/* Picks at random among the operands that help most. */
static restriction invert_sum(local_search *ls, const int_gate *g, span needed, rng *random)
{
    enum { NOISE_ONE_IN = 16 }; /* how often any help is as good as the best */
    helpfulness enough = one_in(random, NOISE_ONE_IN) ? HELP_BACKWARDS : HELP_FULLY,
                best = HELP_NONE;
    restriction chosen = NO_RESTRICTION;
    uint32_t equals = 0;
    ls->work += g->arity;
    for (uint32_t i = 0; i < g->arity; i++) {
        span changes;
        helpfulness given = rate_operand(ls, g->wires[i], needed, &changes);
        given = given > enough ? enough : given;
        if (given == HELP_NONE || given < best)
            continue;
        equals = given > best ? 1 : equals + 1;
        best = given;
        if (equals == 1 || one_in(random, equals))
            chosen =
                (restriction){g->wires[i].gate, span_shift(changes, ls->point[g->wires[i].gate])};
    }
    return chosen;
}

static restriction invert_test(const local_search *ls, const int_gate *g, bool wanted, rng *random)
{
    gate_id operand = g->wires[0].gate;
    if (wanted)
        return (restriction){operand, g->window};
    span limit = ls->limits[operand];
    span below = {limit.low, g->window.low - 1}, above = {g->window.high + 1, limit.high};
    bool go_below = span_is_empty(above) || (!span_is_empty(below) && rng_flip(random));
    return (restriction){operand, go_below ? below : above};
}

static restriction invert_choice(const local_search *ls, const int_gate *g, span target,
                                 rng *random)
{
    gate_id condition = g->wires[0].gate;
    bool holds = ls->point[condition] != 0;
    gate_id taken = g->wires[holds ? 1 : 2].gate, other = g->wires[holds ? 2 : 1].gate;
    bool can_turn = !span_is_point(allowed_changes(ls, condition));
    bool can_stay = span_overlaps(ls->limits[taken], target);
    uint64_t turn_one_in = span_has(target, ls->point[other]) ? 2 : 8;
    if (can_turn && (!can_stay || one_in(random, turn_one_in)))
        return (restriction){condition, span_at(!holds)};
    return (restriction){
        taken, span_at(wide_clamp(wide_clamp(ls->point[taken], target), ls->limits[taken]))};
}

static restriction any_other_value(const local_search *ls, gate_id id, rng *random)
{
    return (restriction){id, span_at(span_draw_spread(ls->limits[id], 1, random))};
}

static restriction invert_product(const local_search *ls, const int_gate *g, span target,
                                  rng *random)
{
    bool heads = rng_flip(random);
    gate_id mine = g->wires[heads ? 1 : 0].gate, other = g->wires[heads ? 0 : 1].gate;
    if (mine == other) {
        wide root = (wide)real_sqrt((double)wide_abs(span_draw(target, random)));
        return (restriction){mine, span_at(ls->point[mine] < 0 ? -root : root)};
    }
    if (ls->point[other] == 0)
        return any_other_value(ls, other, random);
    span exact = span_unscale(target, ls->point[other]);
    if (!span_overlaps(exact, ls->limits[mine]))
        exact = span_at(wide_clamp(heads ? exact.low : exact.high, ls->limits[mine]));
    return (restriction){mine, exact};
}

static restriction invert_quotient(const local_search *ls, const int_gate *g, span target,
                                   rng *random)
{
    gate_id dividend = g->wires[0].gate, divisor = g->wires[1].gate;
    wide by = ls->point[divisor];
    if (by == 0 || (!span_is_point(ls->limits[divisor]) && one_in(random, 4)))
        return any_other_value(ls, divisor, random);
    /* Half the time the remainder stays as it is, since other constraints may depend on it. */
    wide rest = ls->point[dividend] - by * wide_int_div(ls->point[dividend], by);
    wide quotient = wide_clamp(wide_int_div(ls->point[dividend], by), target);
    span same_rest = span_at(wide_clamp(wide_times(quotient, by) + rest, ls->limits[dividend]));
    span any_rest = span_scale(target, by);
    any_rest.high += wide_abs(by) - 1;
    return (restriction){dividend, rng_flip(random) ? same_rest : any_rest};
}

/* The nearest value disturbs least, but always taking it would pile rows up on the edges. */
static bool move_input(local_search *ls, restriction w, rng *random)
{
    wide now = ls->point[w.gate];
    span allowed = span_meet(w.span, span_shift(allowed_changes(ls, w.gate), now));
    if (span_is_empty(allowed))
        return false;
    wide unit = ls->circuit->gates.items[w.gate].unit;
    local_search_set(ls, w.gate,
                     one_in(random, 3) ? span_draw_spread(allowed, unit, random)
                                       : wide_clamp(now, allowed));
    local_search_flush(ls);
    return true;
}

/* Changes at most one input, and says whether it did. */
static bool propagate_down(local_search *ls, restriction w, rng *random)
{
    while (w.gate != NO_GATE) {
        const int_gate *g = &ls->circuit->gates.items[w.gate];
        w.span = span_meet(w.span, ls->limits[w.gate]);
        ls->work += 4;
        if (span_is_empty(w.span) || span_has(w.span, ls->point[w.gate]))
            return false;
        switch (g->kind) {
        case CIRCUIT_INPUT:
            return move_input(ls, w, random);
        case CIRCUIT_SUM:
            w = invert_sum(ls, g, span_shift(w.span, -ls->point[w.gate]), random);
            break;
        case CIRCUIT_TEST:
            w = invert_test(ls, g, w.span.low == 1, random);
            break;
        case CIRCUIT_CHOICE:
            w = invert_choice(ls, g, w.span, random);
            break;
        case CIRCUIT_PRODUCT:
            w = invert_product(ls, g, w.span, random);
            break;
        default:
            w = invert_quotient(ls, g, w.span, random);
        }
    }
    return false;
}

/* Of three broken gates the earliest is mended first, since the others may depend on it. */
static gate_id pick_broken(const local_search *ls, rng *random)
{
    gate_id a = ls->broken.items[rng_below(random, ls->broken.count)];
    gate_id b = ls->broken.items[rng_below(random, ls->broken.count)];
    gate_id c = ls->broken.items[rng_below(random, ls->broken.count)];
    return a < b && a < c ? a : b < c ? b : c;
}

bool local_search_repair(local_search *ls, restriction wanted, uint32_t steps, rng *random)
{
    enum { MAX_DEAD_ENDS = 6 };
    for (uint32_t dead_ends = 0;; steps--) {
        restriction next = wanted;
        if (wanted.gate == NO_GATE || span_has(wanted.span, ls->point[wanted.gate])) {
            if (ls->broken.count == 0)
                return true;
            next = (restriction){pick_broken(ls, random), EVERYTHING};
        }
        if (steps == 0 || dead_ends == MAX_DEAD_ENDS)
            return false;
        dead_ends = propagate_down(ls, next, random) ? 0 : dead_ends + 1;
    }
}
