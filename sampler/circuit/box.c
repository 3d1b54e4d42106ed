#include "sampler/circuit/box.h"

#include "base/real.h"

/* Propagation stops after so many visits. On x < y and y < x it would take a step per value. */
enum { VISITS_PER_WIRE = 24, FREE_VISITS = 2000 };

static void enqueue(box *b, gate_id id)
{
    if (!b->queued[id] && b->circuit->gates.items[id].kind != CIRCUIT_INPUT) {
        b->queued[id] = true;
        vec_push(b->pool, &b->queue, id);
    }
}

box box_in(pool *p, const circuit *c, const span *spans)
{
    box b = {.pool = p, .circuit = c};
    b.spans = pool_array(p, span, c->gates.count);
    b.queued = pool_array(p, bool, c->gates.count);
    for (gate_id id = 0; id < c->gates.count; id++) {
        b.spans[id] = spans ? spans[id] : c->gates.items[id].need;
        b.queued[id] = !spans;
        if (!spans)
            vec_push(p, &b.queue, id);
    }
    return b;
}

void box_revisit(box *b, gate_id id)
{
    const circuit *c = b->circuit;
    enqueue(b, id);
    for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++)
        enqueue(b, c->uses[u].gate);
}

bool box_restrict(box *b, gate_id id, span s)
{
    span old = b->spans[id], met = span_meet(old, s);
    if (span_is_empty(met))
        return false;
    if (span_covers(met, old))
        return true;
    vec_push(b->pool, &b->trail, (restriction){id, old});
    b->spans[id] = met;
    box_revisit(b, id);
    return true;
}

static void clear_queue(box *b)
{
    vec_each (id, &b->queue)
        b->queued[*id] = false;
    b->queue.count = 0;
}

void box_undo(box *b, uint32_t mark)
{
    clear_queue(b);
    while (b->trail.count > mark) {
        restriction old = vec_pop(&b->trail);
        b->spans[old.gate] = old.span;
    }
}

/* ---- Forwards ---- */

/* The finite parts of the two ends of a sum, and how many endless parts each has. */
typedef struct {
    wide low, high;
    uint32_t endless_low, endless_high;
} sum_ends;

/* With a sign of -1, takes the part out again. */
static void add_part(sum_ends *e, span added, int sign)
{
    if (added.low <= -ENDLESS)
        e->endless_low += (uint32_t)sign;
    else
        e->low += sign * added.low;
    if (added.high >= ENDLESS)
        e->endless_high += (uint32_t)sign;
    else
        e->high += sign * added.high;
}

static sum_ends ends_of_sum(const int_gate *g, const span *spans)
{
    sum_ends e = {g->constant, g->constant, 0, 0};
    for (uint32_t i = 0; i < g->arity; i++)
        add_part(&e, span_scale(spans[g->wires[i].gate], g->wires[i].factor), 1);
    return e;
}

static span span_of_ends(sum_ends e)
{
    return span_tidy((span){e.endless_low ? -ENDLESS : e.low, e.endless_high ? ENDLESS : e.high});
}

static span product_image(span a, span b, bool is_square)
{
    span image = span_hull(span_scale(a, b.low), span_scale(a, b.high));
    if (is_square)
        image.low = wide_max(image.low, 0);
    return image;
}

static span quotient_image(span a, span b)
{
    wide size = wide_max(wide_abs(a.low), wide_abs(a.high));
    if (b.low <= 0)
        return a.low >= 0 && b.low == 0 ? (span){0, size} : (span){-size, size};
    return (span){a.low <= -ENDLESS ? a.low : wide_floor(a.low, a.low < 0 ? b.low : b.high),
                  a.high >= ENDLESS ? a.high : wide_floor(a.high, a.high < 0 ? b.high : b.low)};
}

span gate_image(const int_gate *g, const span *spans)
{
    if (g->kind == CIRCUIT_SUM)
        return span_of_ends(ends_of_sum(g, spans));
    const int_wire *w = g->wires;
    span first = spans[w[0].gate];
    switch (g->kind) {
    case CIRCUIT_TEST:
        return (span){span_covers(g->window, first) ? 1 : 0,
                      span_overlaps(g->window, first) ? 1 : 0};
    case CIRCUIT_CHOICE:
        if (span_is_point(first))
            return spans[w[first.low ? 1 : 2].gate];
        return span_hull(spans[w[1].gate], spans[w[2].gate]);
    case CIRCUIT_PRODUCT:
        return product_image(first, spans[w[1].gate], w[0].gate == w[1].gate);
    default:
        return quotient_image(first, spans[w[1].gate]);
    }
}

/* ---- Backwards ---- */

static bool narrow_addends(box *b, const int_gate *g, span result)
{
    sum_ends all = ends_of_sum(g, b->spans);
    for (uint32_t i = 0; i < g->arity; i++) {
        int_wire w = g->wires[i];
        if (span_is_point(b->spans[w.gate]))
            continue;
        sum_ends others = all;
        add_part(&others, span_scale(b->spans[w.gate], w.factor), -1);
        span rest = span_of_ends(others), room = EVERYTHING;
        if (result.low > -ENDLESS && rest.high < ENDLESS)
            room.low = result.low - rest.high;
        if (result.high < ENDLESS && rest.low > -ENDLESS)
            room.high = result.high - rest.low;
        if (!box_restrict(b, w.gate, span_unscale(span_tidy(room), w.factor)))
            return false;
    }
    return true;
}

static bool narrow_tested(box *b, const int_gate *g, span result)
{
    gate_id operand = g->wires[0].gate;
    if (result.low == 1)
        return box_restrict(b, operand, g->window);
    if (result.high == 0 && span_has(g->window, b->spans[operand].low))
        return box_restrict(b, operand, (span){g->window.high + 1, ENDLESS});
    if (result.high == 0 && span_has(g->window, b->spans[operand].high))
        return box_restrict(b, operand, (span){-ENDLESS, g->window.low - 1});
    return true;
}

static bool narrow_choice(box *b, const int_gate *g, span result)
{
    const int_wire *w = g->wires;
    if (!span_overlaps(b->spans[w[1].gate], result) && !box_restrict(b, w[0].gate, span_at(0)))
        return false;
    if (!span_overlaps(b->spans[w[2].gate], result) && !box_restrict(b, w[0].gate, span_at(1)))
        return false;
    span condition = b->spans[w[0].gate];
    return !span_is_point(condition) || box_restrict(b, w[condition.low ? 1 : 2].gate, result);
}

static bool narrow_factor(box *b, gate_id factor, span other, span result)
{
    if (span_is_point(other) && other.low != 0)
        return box_restrict(b, factor, span_unscale(result, other.low));
    if (other.low > 0 && other.high < ENDLESS) {
        span near = span_unscale(result, other.low), far = span_unscale(result, other.high);
        return box_restrict(b, factor, span_hull(near, far));
    }
    if (span_has(other, 0) && span_has(result, 0))
        return true;
    wide size = wide_max(wide_abs(result.low), wide_abs(result.high));
    return box_restrict(b, factor, (span){-size, size});
}

static bool narrow_product(box *b, const int_gate *g, span result)
{
    gate_id x = g->wires[0].gate, y = g->wires[1].gate;
    if (x == y && result.high < ENDLESS) {
        wide above_root = (wide)(real_sqrt((double)result.high) * (1 + 0x1p-40));
        return box_restrict(b, x, (span){-above_root, above_root});
    }
    return narrow_factor(b, x, b->spans[y], result) && narrow_factor(b, y, b->spans[x], result);
}

static bool narrow_dividend(box *b, const int_gate *g, span result)
{
    span divisor = b->spans[g->wires[1].gate];
    if (!span_is_point(divisor) || divisor.low == 0)
        return true;
    span multiples = span_scale(result, divisor.low);
    multiples.high = span_shift(multiples, wide_abs(divisor.low) - 1).high;
    return box_restrict(b, g->wires[0].gate, multiples);
}

static bool revise(box *b, gate_id id)
{
    const int_gate *g = &b->circuit->gates.items[id];
    if (g->kind == CIRCUIT_INPUT)
        return !span_is_empty(b->spans[id]);
    span image = gate_image(g, b->spans);
    if (!box_restrict(b, id, image))
        return false;
    span result = b->spans[id];
    if (span_covers(result, image))
        return true;
    switch (g->kind) {
    case CIRCUIT_SUM:
        return narrow_addends(b, g, result);
    case CIRCUIT_TEST:
        return narrow_tested(b, g, result);
    case CIRCUIT_CHOICE:
        return narrow_choice(b, g, result);
    case CIRCUIT_PRODUCT:
        return narrow_product(b, g, result);
    default:
        return narrow_dividend(b, g, result);
    }
}

bool box_settle(box *b)
{
    uint64_t allowed = (uint64_t)b->circuit->size * VISITS_PER_WIRE + FREE_VISITS, visits = 0;
    bool possible = true;
    for (uint32_t head = 0; possible && head < b->queue.count && visits < allowed; head++) {
        gate_id id = b->queue.items[head];
        possible = revise(b, id);
        b->queued[id] = false;
        visits += 1 + b->circuit->gates.items[id].arity;
    }
    clear_queue(b);
    env_charge(b->pool->env, 4 * visits);
    return possible;
}
