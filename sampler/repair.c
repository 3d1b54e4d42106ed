/* Local search on a circuit. Each step takes a gate that is not where it should be, and follows one
 * path down to an input, working out at each gate which values of one operand would help
 * (Niemetz, Preiner and Biere call this propagation). As in tabu search, a move never turns an
 * input back.
 */
#include "sampler/rover.h"

#include "base/real.h"

/* A wish that a gate's value be in a span. */
typedef struct {
    gate_id gate;
    span target;
} wish;

#define NO_WISH ((wish){.gate = NO_GATE})

static bool one_in(rng *random, uint64_t n)
{
    return rng_below(random, n) == 0;
}

/* The changes that a gate may still make: within its limits, and not back. */
static span freedom(const rover *r, gate_id id)
{
    span room = span_shift(r->limits[id], -r->point[id]);
    wide drift = rover_drift(r, id);
    if (drift == 0 || !span_has(room, 0))
        return room;
    return drift > 0 ? (span){0, room.high} : (span){room.low, 0};
}

typedef enum { HELP_NONE, HELP_BACKWARDS, HELP_PARTLY, HELP_FULLY } help;

/* How well one operand can change a sum by an amount in `needed`, and with which changes. */
static help offer(const rover *r, wire w, span needed, span *changes)
{
    span room = freedom(r, w.gate);
    bool upward = (needed.low > 0) == (w.factor > 0);
    if (upward ? room.high <= 0 : room.low >= 0) {
        if (r->circuit->gates.items[w.gate].kind == GATE_INPUT || rover_drift(r, w.gate) == 0)
            return HELP_NONE;
        room = span_shift(r->limits[w.gate], -r->point[w.gate]);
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

static wish ask_of_sum(rover *r, const gate *g, span needed, rng *random)
{
    enum { CAPRICE = 16 };
    help enough = one_in(random, CAPRICE) ? HELP_BACKWARDS : HELP_FULLY, best = HELP_NONE;
    wish chosen = NO_WISH;
    uint32_t equals = 0;
    r->work += g->arity;
    for (uint32_t i = 0; i < g->arity; i++) {
        span changes;
        help given = offer(r, g->wires[i], needed, &changes);
        given = given > enough ? enough : given;
        if (given == HELP_NONE || given < best)
            continue;
        equals = given > best ? 1 : equals + 1;
        best = given;
        if (equals == 1 || one_in(random, equals))
            chosen = (wish){g->wires[i].gate, span_shift(changes, r->point[g->wires[i].gate])};
    }
    return chosen;
}

static wish ask_of_test(const rover *r, const gate *g, bool wanted, rng *random)
{
    gate_id operand = g->wires[0].gate;
    if (wanted)
        return (wish){operand, g->window};
    span limit = r->limits[operand];
    span below = {limit.low, g->window.low - 1}, above = {g->window.high + 1, limit.high};
    bool go_below = span_is_empty(above) || (!span_is_empty(below) && rng_flip(random));
    return (wish){operand, go_below ? below : above};
}

static wish ask_of_choice(const rover *r, const gate *g, span target, rng *random)
{
    gate_id condition = g->wires[0].gate;
    bool holds = r->point[condition] != 0;
    gate_id taken = g->wires[holds ? 1 : 2].gate, other = g->wires[holds ? 2 : 1].gate;
    bool can_turn = !span_is_point(freedom(r, condition));
    bool can_stay = !span_is_empty(span_meet(r->limits[taken], target));
    if (can_turn && (!can_stay || one_in(random, span_has(target, r->point[other]) ? 2 : 8)))
        return (wish){condition, span_at(!holds)};
    return (wish){taken,
                  span_at(wide_clamp(wide_clamp(r->point[taken], target), r->limits[taken]))};
}

static wish any_other_value(const rover *r, gate_id id, rng *random)
{
    return (wish){id, span_at(span_draw_spread(r->limits[id], 1, random))};
}

static wish ask_of_product(const rover *r, const gate *g, span target, rng *random)
{
    bool first = rng_flip(random);
    gate_id mine = g->wires[first].gate, other = g->wires[!first].gate;
    if (mine == other) {
        wide root = (wide)real_sqrt((double)wide_abs(span_draw(target, random)));
        return (wish){mine, span_at(r->point[mine] < 0 ? -root : root)};
    }
    if (r->point[other] == 0)
        return any_other_value(r, other, random);
    span exact = span_unscale(target, r->point[other]);
    if (span_is_empty(span_meet(exact, r->limits[mine])))
        exact = span_at(wide_clamp(first ? exact.low : exact.high, r->limits[mine]));
    return (wish){mine, exact};
}

static wish ask_of_quotient(const rover *r, const gate *g, span target, rng *random)
{
    gate_id dividend = g->wires[0].gate, divisor = g->wires[1].gate;
    wide by = r->point[divisor];
    if (by == 0 || (!span_is_point(r->limits[divisor]) && one_in(random, 4)))
        return any_other_value(r, divisor, random);
    /* Keeping the remainder keeps whatever is asked of that. */
    wide rest = r->point[dividend] - by * quotient_of(r->point[dividend], by);
    wide quotient = wide_clamp(quotient_of(r->point[dividend], by), target);
    span same_rest = span_at(wide_clamp(wide_times(quotient, by) + rest, r->limits[dividend]));
    span any_rest = span_scale(target, by);
    any_rest.high += wide_abs(by) - 1;
    return (wish){dividend, rng_flip(random) ? same_rest : any_rest};
}

/* The nearest value disturbs least, but always taking it would pile rows up on the edges. */
static bool move_input(rover *r, wish w, rng *random)
{
    wide now = r->point[w.gate];
    span allowed = span_meet(w.target, span_shift(freedom(r, w.gate), now));
    if (span_is_empty(allowed))
        return false;
    wide unit = r->circuit->gates.items[w.gate].unit;
    rover_set(r, w.gate,
              one_in(random, 3) ? span_draw_spread(allowed, unit, random)
                                : wide_clamp(now, allowed));
    rover_flush(r);
    return true;
}

/* Changes at most one input, and says whether it did. */
static bool grant(rover *r, wish w, rng *random)
{
    while (w.gate != NO_GATE) {
        const gate *g = &r->circuit->gates.items[w.gate];
        w.target = span_meet(w.target, r->limits[w.gate]);
        r->work += 4;
        if (span_is_empty(w.target) || span_has(w.target, r->point[w.gate]))
            return false;
        switch (g->kind) {
        case GATE_INPUT:
            return move_input(r, w, random);
        case GATE_SUM:
            w = ask_of_sum(r, g, span_shift(w.target, -r->point[w.gate]), random);
            break;
        case GATE_TEST:
            w = ask_of_test(r, g, w.target.low == 1, random);
            break;
        case GATE_CHOICE:
            w = ask_of_choice(r, g, w.target, random);
            break;
        case GATE_PRODUCT:
            w = ask_of_product(r, g, w.target, random);
            break;
        default:
            w = ask_of_quotient(r, g, w.target, random);
        }
    }
    return false;
}

/* Of three broken gates the earliest is mended first, since the others may depend on it. */
static gate_id pick_broken(const rover *r, rng *random)
{
    gate_id a = r->broken.items[rng_below(random, r->broken.count)];
    gate_id b = r->broken.items[rng_below(random, r->broken.count)];
    gate_id c = r->broken.items[rng_below(random, r->broken.count)];
    return a < b && a < c ? a : b < c ? b : c;
}

bool rover_repair(rover *r, gate_id goal, span target, uint32_t steps, rng *random)
{
    enum { MAX_DEAD_ENDS = 6 };
    for (uint32_t dead_ends = 0;; steps--) {
        wish next = {goal, target};
        if (goal == NO_GATE || span_has(target, r->point[goal])) {
            if (r->broken.count == 0)
                return true;
            next = (wish){pick_broken(r, random), EVERYTHING};
        }
        if (steps == 0 || dead_ends == MAX_DEAD_ENDS)
            return false;
        dead_ends = grant(r, next, random) ? 0 : dead_ends + 1;
    }
}
