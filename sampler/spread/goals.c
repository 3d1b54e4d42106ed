#include "sampler/spread/goals.h"

enum { MAX_FAILURES = 12 }; /* after which a goal is given up for the block */

static void add_edge_goal(spread_goals *g, gate_id id, wide edge)
{
    if (span_has(g->space->limits[id], edge))
        vec_push(g->pool, &g->all[SPREAD_EDGE], (spread_goal){id, SPREAD_EDGE, 0, edge});
}

/* A gate with two values has none, and nor has a sum that only counts truth values. */
static bool has_edges(const circuit *c, const span *limits, gate_id id)
{
    const int_gate *g = &c->gates.items[id];
    bool counts_truths = g->kind == CIRCUIT_SUM;
    for (uint32_t i = 0; i < g->arity; i++)
        counts_truths &=
            c->gates.items[g->wires[i].gate].is_truth && wide_abs(g->wires[i].factor) == 1;
    return limits[id].high - limits[id].low > 1 && !counts_truths;
}

static void add_goals_of(spread_goals *g, gate_id id)
{
    const circuit *c = g->space->circuit;
    const span *limits = g->space->limits;
    const int_gate *of = &c->gates.items[id];
    if (of->kind == CIRCUIT_TEST && has_edges(c, limits, of->wires[0].gate)) {
        wide edges[] = {of->window.low - 1, of->window.high + 1, of->window.high, of->window.low};
        for (int i = 0; i < (span_is_point(of->window) ? 2 : 4); i++)
            add_edge_goal(g, of->wires[0].gate, edges[i]);
    }
    if (span_is_point(limits[id]))
        return;
    spread_goal_kind kind = limits[id].high - limits[id].low == 1 ? SPREAD_TRUTH : SPREAD_BITS;
    vec_push(g->pool, &g->all[kind], (spread_goal){.gate = id, .kind = kind});
    if (has_edges(c, limits, id) && of->need.low > -ENDLESS)
        add_edge_goal(g, id, limits[id].low);
    if (has_edges(c, limits, id) && of->need.high < ENDLESS)
        add_edge_goal(g, id, limits[id].high);
}

spread_goals spread_goals_of(const sample_space *s)
{
    spread_goals g = {.pool = s->pool, .space = s};
    g.seen = pool_array(s->pool, bits_seen, s->circuit->gates.count);
    for (gate_id id = 0; id < s->circuit->gates.count; id++)
        add_goals_of(&g, id);
    return g;
}

void spread_goals_reopen(spread_goals *g)
{
    memset(g->seen, 0, g->space->circuit->gates.count * sizeof *g->seen);
    g->open_count = 0;
    for (int kind = 0; kind < SPREAD_KINDS; kind++) {
        g->open[kind].count = 0;
        vec_append(g->pool, &g->open[kind], g->all[kind].items, g->all[kind].count);
        g->open_count += g->open[kind].count;
    }
}

/* The bits that can vary within the limit, and have not been seen both set and clear. */
static uint64_t missing_bits(const spread_goals *g, gate_id id, span limit)
{
    int varying = limit.low < 0 && limit.high >= 0 ? 64 : wide_bits(limit.low ^ limit.high);
    uint64_t possible = varying >= 64 ? UINT64_MAX : ((uint64_t)1 << varying) - 1;
    return possible & ~(g->seen[id].ones & g->seen[id].zeros);
}

static bool stays_open(spread_goals *g, const spread_goal *of, const wide *point)
{
    if (of->kind == SPREAD_EDGE)
        return point[of->gate] != of->edge && of->failures < MAX_FAILURES;
    return missing_bits(g, of->gate, g->space->limits[of->gate]) && of->failures < MAX_FAILURES;
}

void spread_goals_observe(spread_goals *g, const wide *point)
{
    if (g->open_count == 0)
        return;
    for (gate_id id = 0; id < g->space->circuit->gates.count; id++) {
        g->seen[id].ones |= (uint64_t)point[id];
        g->seen[id].zeros |= ~(uint64_t)point[id];
    }
    g->open_count = 0;
    for (int kind = 0; kind < SPREAD_KINDS; kind++) {
        uint32_t kept = 0;
        vec_each (next, &g->open[kind])
            if (stays_open(g, next, point))
                g->open[kind].items[kept++] = *next;
        g->open[kind].count = kept;
        g->open_count += kept;
    }
}

spread_goal *spread_goals_pick(spread_goals *g, rng *random)
{
    spread_goal_vec *from = NULL;
    for (int kind = 0; kind < SPREAD_KINDS && !(from && rng_flip(random)); kind++)
        if (g->open[kind].count > 0)
            from = &g->open[kind];
    return from ? &from->items[rng_below(random, from->count)] : NULL;
}

/* The lowest of the bits half the time, and otherwise any of them. */
static int pick_bit(uint64_t bits, rng *random)
{
    uint64_t count = (uint64_t)__builtin_popcountll(bits);
    for (uint64_t skipped = rng_flip(random) ? 0 : rng_below(random, count); skipped > 0; skipped--)
        bits &= bits - 1;
    return __builtin_ctzll(bits);
}

/* Bit k is the same throughout each aligned run of 2^k numbers. So to flip it, aim at the run just
 * above or just below the one that the gate is in. */
span spread_goals_aim(spread_goals *g, spread_goal *wanted, const wide *point, bool last_try,
                      rng *random)
{
    gate_id id = wanted->gate;
    span limit = g->space->limits[id];
    if (wanted->kind != SPREAD_BITS && last_try)
        wanted->failures = MAX_FAILURES;
    if (wanted->kind == SPREAD_EDGE)
        return point[id] == wanted->edge ? EMPTY_SPAN : span_at(wanted->edge);
    bits_seen *seen = &g->seen[id];
    uint64_t now = (uint64_t)point[id], shown = (seen->ones | now) & (seen->zeros | ~now);
    uint64_t missing = missing_bits(g, id, limit) & ~shown;
    /* Low bits that do not change are mostly fixed by a common factor, so after some failures only
     * those above the lowest that has changed are tried. */
    if (wanted->failures >= HARD_FAILURES && shown != 0 && !last_try)
        missing &= ~((shown & -shown) - 1);
    if (missing == 0)
        return EMPTY_SPAN;
    int bit = last_try ? __builtin_ctzll(missing) : pick_bit(missing, random);
    wide run = (wide)1 << bit, start = point[id] & ~(run - 1);
    span below = span_meet(limit, (span){last_try ? -ENDLESS : start - run, start - 1});
    span above = span_meet(limit, (span){start + run, last_try ? ENDLESS : start + 2 * run - 1});
    if (last_try) {
        seen->ones |= (uint64_t)run;
        seen->zeros |= (uint64_t)run;
    }
    return span_is_empty(above) || (!span_is_empty(below) && rng_flip(random)) ? below : above;
}

restriction spread_goals_any(const spread_goals *g, const wide *point, rng *random)
{
    const spread_goal_vec *truths = &g->all[SPREAD_TRUTH], *edges = &g->all[SPREAD_EDGE];
    if (edges->count > 0 && (truths->count == 0 || rng_below(random, 4) == 0)) {
        const spread_goal *edge = &edges->items[rng_below(random, edges->count)];
        return (restriction){edge->gate, span_at(edge->edge)};
    }
    if (truths->count == 0)
        return NO_RESTRICTION;
    gate_id id = truths->items[rng_below(random, truths->count)].gate;
    span limit = g->space->limits[id];
    return (restriction){id, span_at(limit.low + limit.high - point[id])};
}
