#include "sampler/uniform/decision_diagram.h"

#include "base/real.h"

enum { MAX_EDGES = 1 << 22, MAX_STATE_NUMBERS = 1 << 22 }; /* these bound the memory */

/* Consecutive values of a layer's input that lead to one node of the next layer. */
typedef struct {
    uint32_t first, count; /* counted from the input's least value */
    uint32_t target;
    double up_to; /* the share of the node's solutions through this edge and the earlier ones */
} diagram_edge;

typedef struct {
    index_vec first_edge; /* by node, and one more */
    vec(diagram_edge) edges;
} diagram_layer;

struct diagram {
    point_source source;
    pool *pool;
    const circuit *circuit;
    const span *limits;
    diagram_layer *layers;
    bool has_solution;
    wide *point;
};

/* What one number of a state stands for: the value of a gate, or the part of a sum so far. */
typedef struct {
    gate_id gate;
    bool is_partial;
    span rest;     /* of a partial sum: what the operands to come can add */
    span relevant; /* sums beyond an end of this are all alike; endless if no sums are */
} state_entry;

typedef struct {
    vec(state_entry) entries;
    vec(wide) states; /* `entries.count` numbers each */
    uint32_t count;
    map known;
} state_table;

typedef struct {
    pool *pool;
    diagram *diagram;
    const circuit *circuit;
    const span *limits;
    uint32_t *level;     /* by gate: how many inputs must be known for it to be */
    uint32_t *last_read; /* by gate: the highest level of a user that is not a sum */
    index_vec *at_level; /* the gates of each level */
    wide *values, *sums; /* by gate */
    wide *modulus;       /* by sum: if not 0, only its remainder by this matters */
    bool *is_unlimited;  /* by gate: such a sum, or its quotient */
    bool *is_begun;      /* by sum: it has had an operand */
    state_table now, next;
    index_vec begun; /* the sums that get their first operand at this level */
    uint64_t effort, edge_count;
} diagram_builder;

static void find_levels(diagram_builder *b)
{
    const circuit *c = b->circuit;
    for (uint32_t i = 0; i < c->inputs.count; i++)
        b->level[c->inputs.items[i]] = i + 1;
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        for (uint32_t i = 0; i < g->arity; i++)
            if (b->level[g->wires[i].gate] > b->level[id])
                b->level[id] = b->level[g->wires[i].gate];
        for (uint32_t i = 0; g->kind != CIRCUIT_SUM && i < g->arity; i++)
            if (b->level[id] > b->last_read[g->wires[i].gate])
                b->last_read[g->wires[i].gate] = b->level[id];
        vec_push(b->pool, &b->at_level[b->level[id]], id);
        b->sums[id] = g->kind == CIRCUIT_SUM ? g->constant : 0;
    }
}

/* The quotient by a constant that is one of a sum's two users, or NO_GATE. */
static gate_id quotient_of(const circuit *c, gate_id sum)
{
    if (c->gates.items[sum].kind != CIRCUIT_SUM || c->first_use[sum + 1] - c->first_use[sum] != 2)
        return NO_GATE;
    for (uint32_t u = c->first_use[sum]; u < c->first_use[sum + 1]; u++) {
        const int_gate *g = &c->gates.items[c->uses[u].gate];
        if (g->kind == CIRCUIT_QUOTIENT && gate_is_constant(&c->gates.items[g->wires[1].gate]))
            return c->uses[u].gate;
    }
    return NO_GATE;
}

/* Whether a gate's limits only follow from those of other gates. */
static bool has_no_need(const sample_space *s, gate_id id)
{
    return span_covers(s->circuit->gates.items[id].need, EVERYTHING) &&
           span_covers(s->limits[id], s->proved[id]);
}

/* Finds the sums that serve only for a remainder, as those of check digits do. */
static void find_moduli(diagram_builder *b, const sample_space *s)
{
    const circuit *c = b->circuit;
    vec_each (g, &c->gates) {
        gate_id sum = g->remainder && g->arity == 2 ? g->wires[0].gate : NO_GATE;
        gate_id quotient = sum == NO_GATE ? NO_GATE : quotient_of(c, sum);
        if (quotient == NO_GATE || quotient != g->wires[1].gate ||
            c->first_use[quotient + 1] - c->first_use[quotient] != 1 || !has_no_need(s, sum) ||
            !has_no_need(s, quotient))
            continue;
        b->modulus[sum] = g->remainder;
        b->is_unlimited[sum] = b->is_unlimited[quotient] = true;
    }
}

/* The span outside which a sum's exact value does not matter: all the values below it pass and fail
 * the same limits and tests, and so do all those above it. */
static span relevant_values(const diagram_builder *b, gate_id id)
{
    const circuit *c = b->circuit;
    span limit = b->limits[id], image = gate_image(&c->gates.items[id], b->limits);
    span relevant = {limit.low > image.low ? limit.low - 1 : limit.high,
                     limit.high < image.high ? limit.high + 1 : limit.low};
    for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++) {
        const int_gate *user = &c->gates.items[c->uses[u].gate];
        if (user->kind != CIRCUIT_TEST)
            return EVERYTHING;
        span w = user->window;
        relevant = span_hull(relevant, (span){w.low <= -ENDLESS ? w.high : w.low - 1, w.high + 1});
    }
    return relevant;
}

static void remember_sum(diagram_builder *b, gate_id id, uint32_t level)
{
    const int_gate *g = &b->circuit->gates.items[id];
    state_entry m = {id, true, span_at(0), relevant_values(b, id)};
    for (uint32_t i = 0; i < g->arity; i++) {
        if (b->level[g->wires[i].gate] <= level)
            continue;
        span addend = span_scale(b->limits[g->wires[i].gate], g->wires[i].factor);
        m.rest = (span){m.rest.low + addend.low, m.rest.high + addend.high};
    }
    vec_push(b->pool, &b->next.entries, m);
}

/* Works out what the states after a level must hold. */
static void plan_level(diagram_builder *b, uint32_t level)
{
    const circuit *c = b->circuit;
    b->next.entries.count = b->next.states.count = b->next.count = b->begun.count = 0;
    map_clear(&b->next.known);
    vec_each (m, &b->now.entries) {
        if (m->is_partial && b->level[m->gate] > level)
            remember_sum(b, m->gate, level);
        else if (!m->is_partial && b->last_read[m->gate] > level)
            vec_push(b->pool, &b->next.entries, *m);
    }
    vec_each (id, &b->at_level[level]) {
        if (b->last_read[*id] > level)
            vec_push(b->pool, &b->next.entries, (state_entry){.gate = *id});
        for (uint32_t u = c->first_use[*id]; u < c->first_use[*id + 1]; u++) {
            gate_id user = c->uses[u].gate;
            if (c->gates.items[user].kind != CIRCUIT_SUM || b->is_begun[user])
                continue;
            b->is_begun[user] = true;
            vec_push(b->pool, &b->begun, user);
            if (b->level[user] > level)
                remember_sum(b, user, level);
        }
    }
}

/* Completes the gates of a level, from a state and the value of the level's input. */
static bool advance(diagram_builder *b, uint32_t level, const wide *state, wide input)
{
    const circuit *c = b->circuit;
    for (uint32_t i = 0; i < b->now.entries.count; i++) {
        const state_entry *m = &b->now.entries.items[i];
        wide *known = m->is_partial ? b->sums : b->values;
        known[m->gate] = state[i];
    }
    vec_each (id, &b->begun)
        b->sums[*id] = c->gates.items[*id].constant;
    vec_each (id, &b->at_level[level]) {
        const int_gate *g = &c->gates.items[*id];
        wide n = g->kind == CIRCUIT_INPUT ? input
                 : g->kind == CIRCUIT_SUM ? b->sums[*id]
                                          : gate_value(g, b->values);
        if (!span_has(b->limits[*id], n) && !b->is_unlimited[*id])
            return false;
        b->values[*id] = n;
        for (uint32_t u = c->first_use[*id]; u < c->first_use[*id + 1]; u++)
            if (b->last_read[*id] == 0 || c->gates.items[c->uses[u].gate].kind == CIRCUIT_SUM)
                b->sums[c->uses[u].gate] += c->uses[u].factor * n;
    }
    return true;
}

/* The widest span around these values of a sum in which its limits and each of its tests give one
 * answer. Empty if they do not on the values themselves. */
static span values_alike(const diagram_builder *b, gate_id sum, span values)
{
    enum { MAX_TESTS = 16 };
    const circuit *c = b->circuit;
    span alike = b->limits[sum];
    if (!span_covers(alike, values) || c->first_use[sum + 1] - c->first_use[sum] > MAX_TESTS)
        return EMPTY_SPAN;
    for (uint32_t u = c->first_use[sum]; u < c->first_use[sum + 1]; u++) {
        const int_gate *test = &c->gates.items[c->uses[u].gate];
        if (test->kind != CIRCUIT_TEST)
            return EMPTY_SPAN;
        if (span_covers(test->window, values))
            alike = span_meet(alike, test->window);
        else if (values.low > test->window.high)
            alike.low = wide_max(alike.low, test->window.high + 1);
        else if (values.high < test->window.low)
            alike.high = wide_min(alike.high, test->window.low - 1);
        else
            return EMPTY_SPAN;
    }
    return alike;
}

/* Gives one value to all the partial sums whose outcome is settled in the same way, so that their
 * states merge. False if the sum can no longer end within its limits. */
static bool settle_sum(const diagram_builder *b, const state_entry *m, wide *partial)
{
    wide modulus = b->modulus[m->gate];
    if (modulus) {
        *partial -= wide_floor(*partial, modulus) * modulus;
        return true;
    }
    span ends = {*partial + m->rest.low, *partial + m->rest.high};
    if (!span_overlaps(ends, b->limits[m->gate]))
        return false;
    span alike = values_alike(b, m->gate, ends);
    if (!span_is_empty(alike))
        *partial = alike.low - m->rest.low;
    else if (ends.low > m->relevant.high)
        *partial = m->relevant.high - m->rest.low;
    else if (ends.high < m->relevant.low)
        *partial = m->relevant.low - m->rest.high;
    return true;
}

/* The node of the next layer for the state that `advance` has left, or MAP_NONE. */
static uint32_t find_node(diagram_builder *b)
{
    state_table *f = &b->next;
    uint32_t width = f->entries.count;
    vec_reserve(b->pool, &f->states, (size_t)f->states.count + width + 1);
    wide *state = f->states.items + f->states.count;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < width; i++) {
        const state_entry *m = &f->entries.items[i];
        state[i] = m->is_partial ? b->sums[m->gate] : b->values[m->gate];
        if (m->is_partial && !settle_sum(b, m, &state[i]))
            return MAP_NONE;
        hash = hash_mix(hash, (uint64_t)state[i]);
    }
    map_cursor candidates = map_find(&f->known, hash);
    for (uint32_t old; (old = map_next(&candidates)) != MAP_NONE;)
        if (memcmp(f->states.items + (size_t)old * width, state, width * sizeof *state) == 0)
            return old;
    map_add(b->pool, &f->known, hash, f->count);
    f->states.count += width;
    return f->count++;
}

static void add_edges(diagram_builder *b, uint32_t level, const wide *state, span domain)
{
    diagram_layer *l = &b->diagram->layers[level];
    uint32_t first = l->edges.count;
    for (uint32_t offset = 0; offset <= domain.high - domain.low; offset++) {
        uint32_t target = advance(b, level, state, domain.low + offset) ? find_node(b) : MAP_NONE;
        diagram_edge *last = l->edges.count > first ? &vec_last(&l->edges) : NULL;
        if (last && last->target == target && last->first + last->count == offset)
            last->count++;
        else if (target != MAP_NONE)
            vec_push(b->diagram->pool, &l->edges, (diagram_edge){offset, 1, target, 0});
    }
    vec_push(b->diagram->pool, &l->first_edge, l->edges.count);
    b->edge_count += l->edges.count - first;
}

/* Level 0 has the constants, and no input. */
static span domain_at(const diagram *d, uint32_t level)
{
    return level ? d->limits[d->circuit->inputs.items[level - 1]] : span_at(0);
}

static bool build_layer(diagram_builder *b, uint32_t level)
{
    plan_level(b, level);
    span domain = domain_at(b->diagram, level);
    uint64_t step =
        8 + b->now.entries.count + 2 * b->next.entries.count + 3 * b->at_level[level].count;
    double node_cost = (double)(domain.high - domain.low + 1) * (double)step;
    double cost = node_cost * b->now.count + (double)b->circuit->size / 16;
    if (cost > (double)b->effort || domain.high - domain.low >= UINT32_MAX)
        return false;
    b->effort -= (uint64_t)cost;
    vec_push(b->diagram->pool, &b->diagram->layers[level].first_edge, 0);
    for (uint32_t node = 0; node < b->now.count; node++) {
        env_charge(b->pool->env, (uint64_t)node_cost);
        add_edges(b, level, b->now.states.items + (size_t)node * b->now.entries.count, domain);
        if (b->edge_count > MAX_EDGES || b->next.states.count > MAX_STATE_NUMBERS)
            return false;
    }
    state_table done = b->now;
    b->now = b->next;
    b->next = done;
    return true;
}

/* Sets the shares of a node's edges. Returns how many solutions it has. */
static bulk weigh_node(const diagram_layer *l, uint32_t node, const bulk *below)
{
    uint32_t first = l->first_edge.items[node], end = l->first_edge.items[node + 1];
    diagram_edge *edges = l->edges.items;
    bulk whole = {0};
    for (uint32_t i = first; i < end; i++)
        whole = bulk_add(whole, bulk_times(below[edges[i].target], edges[i].count));
    double up_to = 0;
    for (uint32_t i = first; i < end && whole.mantissa > 0; i++) {
        up_to += bulk_share(bulk_times(below[edges[i].target], edges[i].count), whole);
        edges[i].up_to = up_to;
    }
    return whole;
}

/* The weights of one layer can lie further apart than doubles reach. A light node matters all the
 * same if many paths lead to it. */
static void weigh(diagram *d, pool *scratch)
{
    bulk *below = pool_make(scratch, bulk);
    *below = BULK_ONE;
    for (uint32_t level = d->circuit->inputs.count + 1; level-- > 0;) {
        const diagram_layer *l = &d->layers[level];
        bulk *weights = pool_array(scratch, bulk, l->first_edge.count);
        for (uint32_t node = 0; node + 1 < l->first_edge.count; node++)
            weights[node] = weigh_node(l, node, below);
        below = weights;
    }
    d->has_solution = below[0].mantissa > 0;
}

diagram *diagram_new(const sample_space *s, uint64_t effort)
{
    const circuit *c = s->circuit;
    pool *p = pool_new(s->pool), *scratch = pool_new(p);
    diagram *d = pool_make(p, diagram);
    *d = (diagram){.pool = p, .circuit = c, .limits = s->limits};
    d->layers = pool_array(p, diagram_layer, c->inputs.count + 1);
    d->point = pool_array(p, wide, c->gates.count);
    diagram_builder b = {scratch, d, c, s->limits, .now = {.count = 1}, .effort = effort};
    b.level = pool_array(scratch, uint32_t, c->gates.count);
    b.last_read = pool_array(scratch, uint32_t, c->gates.count);
    b.at_level = pool_array(scratch, index_vec, c->inputs.count + 1);
    b.values = pool_array(scratch, wide, c->gates.count);
    b.sums = pool_array(scratch, wide, c->gates.count);
    b.is_begun = pool_array(scratch, bool, c->gates.count);
    vec_reserve(scratch, &b.now.states, 1);
    b.modulus = pool_array(scratch, wide, c->gates.count);
    b.is_unlimited = pool_array(scratch, bool, c->gates.count);
    find_levels(&b);
    find_moduli(&b, s);
    for (uint32_t level = 0; level <= c->inputs.count; level++) {
        if (!build_layer(&b, level)) {
            pool_free(p);
            return NULL;
        }
    }
    weigh(d, scratch);
    pool_free(scratch);
    return d;
}

num diagram_count(const diagram *d, arena *a)
{
    pool *older = pool_new(d->pool);
    num *below = pool_make(older, num);
    *below = NUM_ONE;
    for (uint32_t level = d->circuit->inputs.count + 1; level-- > 0;) {
        const diagram_layer *l = &d->layers[level];
        pool *newer = pool_new(d->pool);
        arena digits = arena_in(newer);
        num *counts = pool_array(newer, num, l->first_edge.count);
        env_charge(d->pool->env, l->edges.count);
        for (uint32_t node = 0; node + 1 < l->first_edge.count; node++) {
            for (uint32_t i = l->first_edge.items[node]; i < l->first_edge.items[node + 1]; i++)
                counts[node] =
                    num_add_product(&digits, counts[node], num_of(l->edges.items[i].count),
                                    below[l->edges.items[i].target]);
            counts[node] = num_copy(&digits, counts[node]);
        }
        pool_free(older);
        older = newer;
        below = counts;
    }
    num total = num_copy(a, below[0]);
    pool_free(older);
    return total;
}

static const diagram_edge *draw_edge(const diagram_layer *l, uint32_t node, rng *random)
{
    uint32_t low = l->first_edge.items[node], high = l->first_edge.items[node + 1] - 1;
    double drawn = rng_unit(random) * l->edges.items[high].up_to;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (l->edges.items[middle].up_to <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return &l->edges.items[low];
}

static const wide *next_point(point_source *source, rng *random)
{
    diagram *d = (diagram *)source;
    const circuit *c = d->circuit;
    for (uint32_t level = 1, node = 0; level <= c->inputs.count; level++) {
        const diagram_edge *e = draw_edge(&d->layers[level], node, random);
        wide first = domain_at(d, level).low + e->first;
        d->point[c->inputs.items[level - 1]] =
            span_draw((span){first, first + e->count - 1}, random);
        node = e->target;
    }
    circuit_evaluate(c, d->limits, d->point);
    return d->point;
}

point_source *diagram_source(diagram *d)
{
    d->source = (point_source){.name = "decision diagram", .exact = true, .next = next_point};
    return d->has_solution ? &d->source : NULL;
}
