#include "sampler/circuit/circuit.h"

#include "base/sort.h"

enum { MAX_SIZE = 1 << 23, MAX_ARITY = 1 << 20 };

static const span TRUTHS = {0, 1};

static gate_id append(circuit *c, int_gate g)
{
    c->size += 1 + g.arity;
    c->too_big |= c->size > MAX_SIZE || g.arity > MAX_ARITY;
    env_charge(c->pool->env, 8 + g.arity);
    vec_push(c->pool, &c->gates, g);
    return c->gates.count - 1;
}

static bool same_gate(const int_gate *a, const int_gate *b)
{
    if (a->kind != b->kind || a->arity != b->arity || a->window.low != b->window.low ||
        a->window.high != b->window.high)
        return false;
    for (uint32_t i = 0; i < a->arity; i++)
        if (a->wires[i].gate != b->wires[i].gate || a->wires[i].factor != b->wires[i].factor)
            return false;
    return true;
}

/* A sum passes its constant as the low end of `window`, with which it shares its place. */
static gate_id intern(circuit *c, int_gate_kind kind, const int_wire *wires, uint32_t arity,
                      span window)
{
    int_gate g = {
        .kind = kind, .arity = arity, .wires = wires, .window = window, .need = EVERYTHING};
    uint64_t hash = hash_mix(hash_mix(kind, (uint64_t)window.low), (uint64_t)window.high);
    for (uint32_t i = 0; i < arity; i++)
        hash = hash_mix(hash_mix(hash, wires[i].gate), (uint64_t)wires[i].factor);
    map_cursor candidates = map_find(&c->shared, hash);
    for (gate_id old; (old = map_next(&candidates)) != MAP_NONE;)
        if (same_gate(&c->gates.items[old], &g))
            return old;
    g.wires = arity ? arena_copy(&c->wires, wires, arity * sizeof *wires) : NULL;
    g.is_truth = kind == CIRCUIT_TEST;
    map_add(c->pool, &c->shared, hash, c->gates.count);
    return append(c, g);
}

gate_id circuit_input(circuit *c, span need, wide unit)
{
    vec_push(c->pool, &c->inputs, c->gates.count);
    bool is_truth = unit == 1 && span_covers(TRUTHS, need);
    return append(
        c, (int_gate){.kind = CIRCUIT_INPUT, .unit = unit, .need = need, .is_truth = is_truth});
}

gate_id circuit_constant(circuit *c, wide n)
{
    c->too_big |= wide_is_endless(n);
    return intern(c, CIRCUIT_SUM, NULL, 0, (span){n, 0});
}

/* ---- Sums and tests ---- */

void circuit_add_constant(circuit *c, wide n)
{
    c->constant = wide_clamp(c->constant + n, EVERYTHING);
    c->too_big |= wide_is_endless(n) || wide_is_endless(c->constant);
}

void circuit_add_part(circuit *c, gate_id id, wide factor)
{
    const int_gate *g = &c->gates.items[id];
    if (g->kind == CIRCUIT_SUM && g->arity <= 1 && !g->remainder) {
        circuit_add_constant(c, wide_times(g->constant, factor));
        if (g->arity == 0)
            return;
        id = g->wires[0].gate;
        factor = wide_times(factor, g->wires[0].factor);
    }
    if (wide_is_short(factor))
        vec_push(c->pool, &c->parts, (int_wire){id, (int64_t)factor});
    else
        c->too_big = true;
}

static int compare_wires(const void *a, const void *b, void *context)
{
    (void)context;
    gate_id x = ((const int_wire *)a)->gate, y = ((const int_wire *)b)->gate;
    return (x > y) - (x < y);
}

static void merge_parts(circuit *c)
{
    int_wire *parts = c->parts.items;
    if (c->parts.count > 1)
        sort_items(c->pool, parts, c->parts.count, sizeof *parts, compare_wires, NULL);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->parts.count;) {
        gate_id id = parts[i].gate;
        wide factor = 0;
        while (i < c->parts.count && parts[i].gate == id)
            factor += parts[i++].factor;
        if (!wide_is_short(factor))
            c->too_big = true;
        else if (factor != 0)
            parts[kept++] = (int_wire){id, (int64_t)factor};
    }
    c->parts.count = kept;
}

gate_id circuit_take_sum(circuit *c)
{
    merge_parts(c);
    uint32_t count = c->parts.count;
    wide constant = c->constant;
    c->parts.count = 0;
    c->constant = 0;
    if (count == 1 && constant == 0 && c->parts.items[0].factor == 1)
        return c->parts.items[0].gate;
    return intern(c, CIRCUIT_SUM, c->parts.items, count, (span){constant, 0});
}

/* Tests take one form, so that all those on one linear form share a gate: the sum has no constant,
 * its factors are coprime and the first is positive, and a one-sided window is open below. */
gate_id circuit_take_test(circuit *c, span window)
{
    merge_parts(c);
    window = span_shift(window, -c->constant);
    c->too_big |= window.low == ENDLESS - 1 || window.high == 1 - ENDLESS;
    c->constant = 0;
    if (c->parts.count == 0)
        return circuit_constant(c, span_has(window, 0));
    wide common = 0;
    for (uint32_t i = 0; i < c->parts.count && common != 1; i++)
        common = wide_gcd(c->parts.items[i].factor, common);
    if (c->parts.items[0].factor < 0)
        common = -common;
    vec_each (w, &c->parts)
        w->factor = (int64_t)wide_floor(w->factor, common);
    window = span_unscale(window, common);

    int_wire operand = {circuit_take_sum(c), 1};
    bool is_truth = c->gates.items[operand.gate].is_truth;
    if (span_is_empty(is_truth ? span_meet(window, TRUTHS) : window))
        return circuit_constant(c, 0);
    if (span_covers(window, is_truth ? TRUTHS : EVERYTHING))
        return circuit_constant(c, 1);
    if (is_truth)
        return span_has(window, 1) ? operand.gate : circuit_not(c, operand.gate);
    if (window.high < ENDLESS)
        return intern(c, CIRCUIT_TEST, &operand, 1, window);
    return circuit_not(c, intern(c, CIRCUIT_TEST, &operand, 1, (span){-ENDLESS, window.low - 1}));
}

gate_id circuit_test(circuit *c, gate_id g, span window)
{
    circuit_add_part(c, g, 1);
    return circuit_take_test(c, window);
}

gate_id circuit_not(circuit *c, gate_id truth)
{
    circuit_add_constant(c, 1);
    circuit_add_part(c, truth, -1);
    return circuit_take_sum(c);
}

/* ---- The other gates ---- */

gate_id circuit_choice(circuit *c, gate_id condition, gate_id then, gate_id otherwise)
{
    const int_gate *test = &c->gates.items[condition];
    const int_gate *a = &c->gates.items[then], *b = &c->gates.items[otherwise];
    if (gate_is_constant(test))
        return test->constant ? then : otherwise;
    if (gate_is_constant(a) && gate_is_constant(b) && wide_is_short(a->constant - b->constant)) {
        circuit_add_constant(c, b->constant);
        circuit_add_part(c, condition, a->constant - b->constant);
        return circuit_take_sum(c);
    }
    return intern(c, CIRCUIT_CHOICE, (int_wire[]){{condition, 1}, {then, 1}, {otherwise, 1}}, 3,
                  span_at(0));
}

gate_id circuit_product(circuit *c, gate_id a, gate_id b)
{
    if (gate_is_constant(&c->gates.items[a]))
        circuit_add_part(c, b, c->gates.items[a].constant);
    else if (gate_is_constant(&c->gates.items[b]))
        circuit_add_part(c, a, c->gates.items[b].constant);
    else
        return intern(c, CIRCUIT_PRODUCT, (int_wire[]){{a, 1}, {b, 1}}, 2, span_at(0));
    return circuit_take_sum(c);
}

gate_id circuit_quotient(circuit *c, gate_id a, gate_id b)
{
    const int_gate *top = &c->gates.items[a], *bottom = &c->gates.items[b];
    if (gate_is_constant(top) && gate_is_constant(bottom))
        return circuit_constant(c, wide_int_div(top->constant, bottom->constant));
    return intern(c, CIRCUIT_QUOTIENT, (int_wire[]){{a, 1}, {b, 1}}, 2, span_at(0));
}

gate_id circuit_remainder(circuit *c, gate_id a, gate_id b)
{
    gate_id multiple = circuit_product(c, circuit_quotient(c, a, b), b);
    circuit_add_part(c, a, 1);
    circuit_add_part(c, multiple, -1);
    gate_id rest = circuit_take_sum(c);
    int_gate *g = &c->gates.items[rest];
    const int_gate *divisor = &c->gates.items[b];
    if (gate_is_constant(divisor) && divisor->constant != 0 && g->kind == CIRCUIT_SUM &&
        g->arity > 1 && !c->too_big) {
        g->remainder = (int64_t)wide_abs(divisor->constant);
        g->need = span_meet(g->need, (span){0, g->remainder - 1});
    }
    return rest;
}

/* Pushes the need down through tests and sums of one operand, as far as it stays one span. */
void circuit_require(circuit *c, gate_id id, span need)
{
    for (;;) {
        int_gate *g = &c->gates.items[id];
        span truth = span_meet(need, TRUTHS);
        bool decided = g->kind == CIRCUIT_TEST && span_is_point(truth);
        if (g->kind == CIRCUIT_SUM && g->arity == 1) {
            need = span_unscale(span_shift(need, -g->constant), g->wires[0].factor);
        } else if (decided && truth.low == 1) {
            need = g->window;
        } else if (decided && g->window.low <= -ENDLESS) {
            need = (span){g->window.high + 1, ENDLESS};
        } else {
            g->need = span_meet(g->need, need);
            return;
        }
        id = g->wires[0].gate;
    }
}

/* ---- The finished circuit ---- */

/* For each gate its new number plus one, or 0 if it is dead. */
static uint32_t *number_live_gates(const circuit *c)
{
    uint32_t *numbers = pool_array(c->pool, uint32_t, c->gates.count), live = 0;
    vec_each (output, &c->outputs)
        numbers[*output] = 1;
    for (gate_id id = c->gates.count; id-- > 0;) {
        const int_gate *g = &c->gates.items[id];
        if (g->kind == CIRCUIT_INPUT || !span_covers(g->need, EVERYTHING))
            numbers[id] = 1;
        for (uint32_t i = 0; numbers[id] && i < g->arity; i++)
            numbers[g->wires[i].gate] = 1;
    }
    for (gate_id id = 0; id < c->gates.count; id++)
        if (numbers[id])
            numbers[id] = ++live;
    return numbers;
}

static void index_uses(circuit *c)
{
    c->first_use = pool_array(c->pool, uint32_t, c->gates.count + 1);
    c->uses = pool_array(c->pool, int_wire, c->size - c->gates.count);
    vec_each (g, &c->gates)
        for (uint32_t i = 0; i < g->arity; i++)
            c->first_use[g->wires[i].gate]++;
    for (gate_id id = 0; id < c->gates.count; id++)
        c->first_use[id + 1] += c->first_use[id];
    for (gate_id id = c->gates.count; id-- > 0;) {
        const int_gate *g = &c->gates.items[id];
        for (uint32_t i = 0; i < g->arity; i++)
            c->uses[--c->first_use[g->wires[i].gate]] = (int_wire){id, g->wires[i].factor};
    }
}

void circuit_finish(circuit *c)
{
    uint32_t built = c->gates.count;
    uint32_t *numbers = number_live_gates(c);
    c->gates.count = c->size = 0;
    for (gate_id id = 0; id < built; id++) {
        if (!numbers[id])
            continue;
        int_gate g = c->gates.items[id];
        for (uint32_t i = 0; i < g.arity; i++)
            ((int_wire *)g.wires)[i].gate = numbers[g.wires[i].gate] - 1;
        c->gates.items[c->gates.count++] = g;
        c->size += 1 + g.arity;
    }
    vec_each (input, &c->inputs)
        *input = numbers[*input] - 1;
    vec_each (output, &c->outputs)
        *output = numbers[*output] - 1;
    pool_release(c->pool, numbers, built * sizeof *numbers);
    map_free(c->pool, &c->shared);
    index_uses(c);
}

static double greatest_magnitude(const circuit *c, const int_gate *g, const double *sizes)
{
    const int_wire *w = g->wires;
    switch (g->kind) {
    case CIRCUIT_TEST:
        return 1;
    case CIRCUIT_CHOICE:
        return sizes[w[1].gate] > sizes[w[2].gate] ? sizes[w[1].gate] : sizes[w[2].gate];
    case CIRCUIT_PRODUCT:
        return sizes[w[0].gate] * sizes[w[1].gate];
    case CIRCUIT_QUOTIENT:
        if (gate_is_constant(&c->gates.items[w[1].gate]) && sizes[w[1].gate] > 0)
            return sizes[w[0].gate] / sizes[w[1].gate] + 1;
        return sizes[w[0].gate];
    default:
        break;
    }
    double sum = (double)wide_abs(g->constant);
    for (uint32_t i = 0; i < g->arity; i++)
        sum += (double)wide_abs(w[i].factor) * sizes[w[i].gate];
    return sum;
}

bool circuit_fits(const circuit *c, const span *spans)
{
    double *sizes = pool_array(c->pool, double, c->gates.count);
    bool fits = true;
    for (gate_id id = 0; fits && id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        sizes[id] = g->kind == CIRCUIT_INPUT
                        ? (double)wide_max(wide_abs(spans[id].low), wide_abs(spans[id].high))
                        : greatest_magnitude(c, g, sizes);
        fits = sizes[id] < (double)ENDLESS / 4;
        if (g->remainder)
            sizes[id] = (double)g->remainder;
    }
    pool_release(c->pool, sizes, c->gates.count * sizeof *sizes);
    return fits;
}

gate_id circuit_evaluate(const circuit *c, const span *spans, wide *point)
{
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        if (g->kind != CIRCUIT_INPUT)
            point[id] = gate_value(g, point);
        if (!span_has(spans[id], point[id]))
            return id;
    }
    return NO_GATE;
}
