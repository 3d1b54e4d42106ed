/* Splits the axes of a proposal into the blocks that make it smallest, greedily. */
#include "sampler/uniform/proposal.h"

static const double LEAST_SAVING = 0.1; /* in bits, for which a block is worth its slower draws */

/* A constraint in terms of the axes' slacks: `constant` plus their multiples is at least 0. */
typedef struct {
    wide constant;
    const wide *factors;
} slack_cap;

typedef struct {
    pool *own;
    proposal *proposal;
    lattice *lattice;
    bool *taken; /* by axis */
    vec(slack_cap) caps;
    index_vec members;
} block_chooser;

static double range_size(const proposal_axis *a)
{
    return (double)(a->width + a->step) / (double)a->step;
}

static void add_block(block_chooser *b, axis_block_kind kind, wide choices, bulk size)
{
    proposal *p = b->proposal;
    uint32_t *axes = pool_array(b->own, uint32_t, b->members.count);
    for (uint32_t i = 0; i < b->members.count; i++) {
        axes[i] = b->members.items[i];
        b->taken[axes[i]] = true;
    }
    vec_push(b->own, &p->blocks, (axis_block){kind, b->members.count, axes, choices});
    p->size = bulk_times(p->size, size.mantissa);
    p->size.exponent += size.exponent;
    p->has_simplex |= kind == BLOCK_SIMPLEX;
    p->has_shuffle |= kind == BLOCK_SHUFFLE;
}

/* By how many bits a block of the members is smaller than their ranges. */
static double saving(const block_chooser *b, bulk size)
{
    bulk ranges = BULK_ONE;
    vec_each (j, &b->members)
        ranges = bulk_times(ranges, range_size(&b->proposal->axes.items[*j]));
    return bulk_rank(ranges) - bulk_rank(size);
}

/* ---- Simplices ---- */

/* States both ends of a form as caps: takes multiples of the pivots off it, last first, until only
 * a constant is left. Adds none if the numbers overflow. */
static void read_caps(block_chooser *b, const lattice_form *f)
{
    const lattice *l = b->lattice;
    uint32_t n = l->coordinate_count;
    wide *rest = pool_array(l->pool, wide, n + 1), *factors = pool_array(l->pool, wide, n + 1);
    wide *negated = pool_array(l->pool, wide, n + 1), scale = 1;
    memcpy(rest, f->row, (n + 1) * sizeof *rest);
    for (uint32_t j = l->columns; j-- > 0;) {
        if (rest[j] == 0)
            continue;
        const lattice_form *pivot = l->pivots[j];
        wide more = pivot->row[j] / wide_gcd(rest[j], pivot->row[j]);
        scale = wide_times(scale, more);
        if (more > 1 && !(lattice_add_row(l, rest, more - 1, rest) &&
                          lattice_add_row(l, factors, more - 1, factors)))
            return;
        factors[j] = rest[j] / pivot->row[j];
        wide shift = wide_times(factors[j], pivot->span.low);
        if (wide_is_endless(shift) || !lattice_add_row(l, rest, -factors[j], pivot->row))
            return;
        rest[n] += shift;
    }
    span ends = span_scale(f->span, scale);
    if (!span_is_finite(ends) || ends.low == ENDLESS - 1 || ends.high == 1 - ENDLESS)
        return;
    lattice_add_row(l, negated, -1, factors);
    vec_push(l->pool, &b->caps, (slack_cap){rest[n] - ends.low, factors});
    vec_push(l->pool, &b->caps, (slack_cap){ends.high - rest[n], negated});
}

/* The most that the axes with negative factors can weigh together. */
static wide allowance(const block_chooser *b, const slack_cap *c)
{
    wide most = c->constant;
    for (uint32_t j = 0; j < b->proposal->axes.count; j++) {
        wide added =
            c->factors[j] > 0 ? wide_times(c->factors[j], b->proposal->axes.items[j].width) : 0;
        if (wide_is_endless(added))
            return ENDLESS;
        most += added;
    }
    return most;
}

/* Collects the members of a cap's simplex, and returns its saving. They are the axes that the cap
 * holds down and that no block has yet, but for those whose own range is narrower than an equal
 * share of the cap. */
static double try_simplex(block_chooser *b, const slack_cap *c, wide *choices, bulk *size)
{
    const proposal_axis *axes = b->proposal->axes.items;
    wide most = allowance(b, c);
    b->lattice->is_empty |= most < 0;
    uint32_t candidates = 0;
    for (uint32_t j = 0; j < b->proposal->axes.count; j++)
        candidates += c->factors[j] < 0 && !b->taken[j];
    b->members.count = 0;
    *choices = most;
    for (uint32_t j = 0; j < b->proposal->axes.count && !wide_is_endless(*choices); j++) {
        if (c->factors[j] >= 0 || b->taken[j] ||
            (double)-c->factors[j] * (double)(axes[j].width + axes[j].step) * candidates <
                (double)most)
            continue;
        vec_push(b->lattice->pool, &b->members, j);
        *choices += wide_times(-c->factors[j], axes[j].step);
    }
    if (most < 0 || wide_is_endless(*choices) || b->members.count < 2)
        return 0;
    *size = BULK_ONE;
    for (uint32_t i = 0; i < b->members.count; i++) {
        uint32_t j = b->members.items[i];
        double draws_per_slack = (double)-c->factors[j] * (double)axes[j].step;
        *size = bulk_times(*size, (double)(*choices - i) / (i + 1) / draws_per_slack);
    }
    return saving(b, *size);
}

static bool add_best_simplex(block_chooser *b)
{
    const slack_cap *best = NULL;
    double best_saving = LEAST_SAVING;
    wide choices = 0;
    bulk size = BULK_ONE;
    vec_each (c, &b->caps) {
        env_charge(b->own->env, 4 + 2 * (uint64_t)b->proposal->axes.count);
        double saved = try_simplex(b, c, &choices, &size);
        if (saved > best_saving) {
            best = c;
            best_saving = saved;
        }
    }
    if (!best)
        return false;
    try_simplex(b, best, &choices, &size);
    vec_each (j, &b->members)
        b->proposal->axes.items[*j].weight = -best->factors[*j];
    add_block(b, BLOCK_SIMPLEX, choices, size);
    return true;
}

/* ---- Shuffles ---- */

/* Looks through the choices that the spans settle, such as whether a list's element is in use. */
static gate_id chosen_gate(const circuit *c, const span *spans, gate_id id)
{
    for (const int_gate *g; (g = &c->gates.items[id])->kind == CIRCUIT_CHOICE &&
                            span_is_point(spans[g->wires[0].gate]);)
        id = g->wires[spans[g->wires[0].gate].low ? 1 : 2].gate;
    return id;
}

static map find_differing_pairs(pool *p, const circuit *c, const span *spans)
{
    map pairs = {0};
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *test = &c->gates.items[id];
        if (test->kind != CIRCUIT_TEST || spans[id].high != 0 || !span_has(test->window, 0))
            continue;
        const int_gate *sum = &c->gates.items[test->wires[0].gate];
        if (sum->kind == CIRCUIT_SUM && sum->arity == 2 && sum->constant == 0 &&
            sum->wires[0].factor == -sum->wires[1].factor) {
            gate_id x = chosen_gate(c, spans, sum->wires[0].gate);
            gate_id y = chosen_gate(c, spans, sum->wires[1].gate);
            map_put(p, &pairs, map_pair(x, y), 0);
            map_put(p, &pairs, map_pair(y, x), 0);
        }
    }
    return pairs;
}

static bool can_join_shuffle(const block_chooser *b, const map *pairs, uint32_t j)
{
    lattice_form *const *pivots = b->lattice->pivots;
    if (b->taken[j] || pivots[j]->gate == NO_GATE || b->proposal->axes.items[j].step != 1)
        return false;
    vec_each (other, &b->members)
        if (map_get(pairs, map_pair(pivots[j]->gate, pivots[*other]->gate)) == MAP_NONE)
            return false;
    return true;
}

/* Grows a clique of differing axes from the given one. */
static void try_shuffle(block_chooser *b, const map *pairs, uint32_t first)
{
    lattice *l = b->lattice;
    span hull = l->pivots[first]->span;
    b->members.count = 0;
    for (uint32_t j = first; j < l->columns && (j == first || b->members.count > 0); j++) {
        if (can_join_shuffle(b, pairs, j)) {
            vec_push(l->pool, &b->members, j);
            hull = span_hull(hull, l->pivots[j]->span);
        }
    }
    wide choices = hull.high - hull.low + 1;
    l->is_empty |= choices < b->members.count;
    bulk size = BULK_ONE;
    for (uint32_t i = 0; i < b->members.count && !l->is_empty; i++)
        size = bulk_times(size, (double)(choices - i));
    if (l->is_empty || b->members.count < 2 || saving(b, size) < LEAST_SAVING)
        return;
    vec_each (j, &b->members)
        b->proposal->axes.items[*j].weight = l->pivots[*j]->span.low - hull.low;
    add_block(b, BLOCK_SHUFFLE, choices, size);
}

/* ---- Is the set exactly the solutions? ---- */

/* The least that a cap's terms in one block can come to. It is reached at a corner. */
static wide least_in_block(const proposal *p, const axis_block *of, const slack_cap *c)
{
    wide steepest = 0;
    for (uint32_t i = 0; i < of->count; i++)
        steepest = wide_min(steepest, c->factors[of->axes[i]]);
    return wide_times(steepest, of->kind == BLOCK_SIMPLEX ? of->choices - of->count
                                                          : p->axes.items[of->axes[0]].width);
}

static bool is_tight(const block_chooser *b)
{
    const proposal *p = b->proposal;
    const lattice *l = b->lattice;
    vec_each (of, &p->blocks) {
        for (uint32_t i = 0; i < of->count; i++) {
            const proposal_axis *a = &p->axes.items[of->axes[i]];
            if (a->step != 1 || of->kind == BLOCK_SHUFFLE ||
                (of->kind == BLOCK_SIMPLEX &&
                 (a->weight != 1 || a->width < of->choices - of->count)))
                return false;
        }
    }
    vec_each (c, &b->caps) {
        wide least = c->constant;
        vec_each (of, &p->blocks)
            least += least_in_block(p, of, c);
        if (least < 0 || wide_is_endless(c->constant))
            return false;
    }
    return b->caps.count == 2 * (l->forms.count - l->columns);
}

void proposal_choose_blocks(pool *own, proposal *p, lattice *l, const span *spans)
{
    pool *scratch = l ? l->pool : own;
    block_chooser b = {own, p, l, .taken = pool_array(scratch, bool, p->axes.count)};
    p->size = BULK_ONE;
    if (l) {
        map pairs = find_differing_pairs(scratch, l->circuit, spans);
        for (uint32_t j = 0; pairs.count > 0 && j < l->columns; j++)
            try_shuffle(&b, &pairs, j);
        vec_each (f, &l->forms)
            if (!f->is_pivot)
                read_caps(&b, f);
        while (!l->is_empty && add_best_simplex(&b))
            continue;
    }
    for (uint32_t j = 0; j < p->axes.count; j++) {
        const proposal_axis *a = &p->axes.items[j];
        if (b.taken[j])
            continue;
        b.members.count = 0;
        vec_push(scratch, &b.members, j);
        add_block(&b, BLOCK_RANGE, a->width + a->step, bulk_times(BULK_ONE, range_size(a)));
    }
    p->is_tight = l && is_tight(&b);
}
