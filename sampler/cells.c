#include "sampler/cells.h"

#include "base/heap.h"
#include "sampler/measure.h"
#include "sampler/proposal.h"

enum {
    MAX_CELLS = 1 << 14,
    MAX_STRAIGHTENED = 512, /* cells, beyond which bent ones are left whole */
    PROBES = 24,            /* draws that estimate a cell's waste */
    TRIAL_HITS = 16,        /* solutions that make a trial's estimate good enough */
    FLAT_PENALTY = 512, /* in bits: a cell of lower dimension counts for nothing beside another */
};

typedef struct {
    pool *pool; /* null once the cell has been split */
    vec(restriction) cuts;
    proposal *proposal;
    bulk weight;
    gate_id bend;  /* what keeps its points from weighing the same, or NO_GATE */
    gate_id blame; /* where some draw failed */
} cell;

typedef struct {
    uint32_t cell;
    double up_to; /* the sum of the weights so far */
} share;

struct cells {
    point_source source;
    pool *pool;
    const lowering *lowering;
    const circuit *circuit;
    const span *limits;
    box box;
    vec(cell) cells;
    heap wasteful;
    vec(share) shares;
    wide *point, *witness;
    bool has_witness;
};

static double weight_in_bits(const cell *of)
{
    return bulk_rank(of->weight) - (double)FLAT_PENALTY * of->proposal->flat_reals;
}

static gate_id draw_in(cells *c, const cell *from, rng *random)
{
    gate_id blame = proposal_draw(from->proposal, c->circuit, c->limits, random, c->point);
    uint32_t evaluated = blame == NO_GATE ? c->circuit->gates.count : blame + 1;
    env_charge(c->pool->env, 4 + from->proposal->cost +
                                 (uint64_t)evaluated * c->circuit->size / c->circuit->gates.count);
    vec_each (cut, &from->cuts)
        if (blame == NO_GATE && !span_has(cut->span, c->point[cut->gate]))
            blame = cut->gate;
    return blame;
}

/* ---- Splitting ---- */

static void probe(cells *c, uint32_t index, rng *random)
{
    cell *fresh = &c->cells.items[index];
    uint32_t misses = 0;
    for (uint32_t i = 0; i < PROBES; i++) {
        gate_id blame = draw_in(c, fresh, random);
        if (blame != NO_GATE && rng_below(random, ++misses) == 0)
            fresh->blame = blame;
    }
    if (misses > PROBES / 4)
        heap_set(c->pool, &c->wasteful, index,
                 weight_in_bits(fresh) + bulk_rank(bulk_times(BULK_ONE, (double)misses / PROBES)));
}

/* The box must hold the parent's cuts. The root has no parent and no cut. */
static void add_cell(cells *c, const cell *parent, restriction cut, rng *random)
{
    uint32_t mark = c->box.trail.count;
    if (!parent || (box_restrict(&c->box, cut.gate, cut.span) && box_settle(&c->box))) {
        cell fresh = {.pool = pool_new(c->pool)};
        fresh.proposal = proposal_for(fresh.pool, c->circuit, c->box.spans);
        if (parent) {
            vec_each (earlier, &parent->cuts)
                if (earlier->gate != cut.gate || !span_covers(earlier->span, cut.span))
                    vec_push(fresh.pool, &fresh.cuts, *earlier);
            vec_push(fresh.pool, &fresh.cuts, cut);
        }
        if (fresh.proposal) {
            point_measure measure = measure_in(c->pool, c->lowering, c->box.spans);
            fresh.weight = bulk_times(fresh.proposal->size, measure.per_point.mantissa);
            fresh.weight.exponent += measure.per_point.exponent;
            fresh.bend = measure.bend;
            vec_push(c->pool, &c->cells, fresh);
            probe(c, c->cells.count - 1, random);
        } else {
            pool_free(fresh.pool);
        }
    }
    box_undo(&c->box, mark);
}

static bool is_connective(const circuit *c, const gate *test)
{
    const gate *operand = &c->gates.items[test->wires[0].gate];
    for (uint32_t i = 0; i < operand->arity; i++)
        if (!c->gates.items[operand->wires[i].gate].is_truth)
            return false;
    return operand->kind == GATE_SUM;
}

/* The operand whose span does most to widen the gate's, or NO_GATE if all are fixed. */
static gate_id widest_operand(const gate *g, const span *spans)
{
    if (g->kind == GATE_CHOICE) {
        span condition = spans[g->wires[0].gate];
        return g->wires[!span_is_point(condition) ? 0 : condition.low ? 1 : 2].gate;
    }
    gate_id widest = NO_GATE;
    double greatest = 0;
    for (uint32_t i = 0; i < g->arity; i++) {
        span s = spans[g->wires[i].gate];
        double width = (double)(s.high - s.low) * (double)wide_abs(g->wires[i].factor);
        if (g->kind != GATE_SUM)
            width /= (double)wide_max(wide_abs(s.low), wide_abs(s.high)) + 1;
        if (width > greatest) {
            widest = g->wires[i].gate;
            greatest = width;
        }
    }
    return widest;
}

static restriction lower_half(gate_id id, span s)
{
    return (restriction){id, {s.low, s.low + (s.high - s.low) / 2}};
}

/* Follows the blame down to a test that is still open, or else to an input, to be halved. */
static restriction choose_cut(const cells *c, gate_id id)
{
    const span *spans = c->box.spans;
    while (id != NO_GATE) {
        const gate *g = &c->circuit->gates.items[id];
        if (g->kind == GATE_INPUT && !span_is_point(spans[id]))
            return lower_half(id, spans[id]);
        if (g->kind == GATE_TEST && !is_connective(c->circuit, g) &&
            !span_is_point(gate_image(g, spans)))
            return (restriction){g->wires[0].gate, g->window};
        id = widest_operand(g, spans);
    }
    vec_each (input, &c->circuit->inputs)
        if (!span_is_point(spans[*input]))
            return lower_half(*input, spans[*input]);
    return (restriction){.gate = NO_GATE};
}

static void split(cells *c, uint32_t index, rng *random)
{
    cell parent = c->cells.items[index];
    if (!parent.pool)
        return;
    c->cells.items[index].pool = NULL;
    bool possible = true;
    vec_each (cut, &parent.cuts)
        possible = possible && box_restrict(&c->box, cut->gate, cut->span);
    /* With every input fixed there is no cut, and the one point has been seen to fail. */
    restriction cut = {.gate = NO_GATE};
    if (possible && box_settle(&c->box))
        cut = choose_cut(c, parent.blame);
    span pieces[] = {{-ENDLESS, cut.span.low - 1}, cut.span, {cut.span.high + 1, ENDLESS}};
    for (size_t i = 0; cut.gate != NO_GATE && i < sizeof pieces / sizeof *pieces; i++)
        add_cell(c, &parent, (restriction){cut.gate, span_meet(pieces[i], c->box.spans[cut.gate])},
                 random);
    box_undo(&c->box, 0);
    pool_free(parent.pool);
}

/* Splits where a real follows different slopes in one cell. A curve is left in short pieces. */
static void straighten(cells *c, rng *random)
{
    const env *e = c->pool->env;
    uint64_t deadline = e->budget.work + (uint64_t)e->options.sample_plan_effort * 100000;
    for (uint32_t i = 0;
         i < c->cells.count && c->cells.count < MAX_STRAIGHTENED && e->budget.work < deadline;
         i++) {
        if (c->cells.items[i].bend == NO_GATE)
            continue;
        c->cells.items[i].blame = c->cells.items[i].bend;
        split(c, i, random);
    }
}

/* ---- Drawing ---- */

static void share_out(cells *c)
{
    const cell *greatest = NULL;
    vec_each (next, &c->cells)
        if (next->pool && (!greatest || weight_in_bits(next) > weight_in_bits(greatest)))
            greatest = next;
    double total = 0;
    c->shares.count = 0;
    for (uint32_t i = 0; i < c->cells.count; i++) {
        const cell *next = &c->cells.items[i];
        if (!next->pool || next->proposal->flat_reals != greatest->proposal->flat_reals)
            continue;
        total += ldexp(next->weight.mantissa, next->weight.exponent - greatest->weight.exponent);
        vec_push(c->pool, &c->shares, (share){i, total});
    }
}

static bool attempt(cells *c, rng *random)
{
    uint32_t low = 0, high = c->shares.count - 1;
    double drawn = high > 0 ? rng_unit(random) * vec_last(&c->shares).up_to : 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (c->shares.items[middle].up_to <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return draw_in(c, &c->cells.items[c->shares.items[low].cell], random) == NO_GATE;
}

static double run_trial(cells *c, double tolerated_cost, rng *random)
{
    const budget *b = &c->pool->env->budget;
    uint64_t start = b->work;
    uint32_t hits = 0;
    share_out(c);
    while (c->shares.count > 0 && hits < TRIAL_HITS &&
           (double)(b->work - start) < tolerated_cost * (4 + hits)) {
        if (!attempt(c, random))
            continue;
        hits++;
        c->has_witness = true;
        memcpy(c->witness, c->point, c->circuit->gates.count * sizeof(wide));
    }
    return hits < TRIAL_HITS ? INFINITY : (double)(b->work - start) / hits;
}

double cells_refine(cells *c, double goal, uint64_t effort, rng *random)
{
    const budget *b = &c->pool->env->budget;
    uint64_t deadline = b->work + effort;
    if (c->cells.count == 0) {
        add_cell(c, NULL, (restriction){.gate = NO_GATE}, random);
        straighten(c, random);
    }
    for (;;) {
        bool is_last =
            b->work >= deadline || heap_is_empty(&c->wasteful) || c->cells.count >= MAX_CELLS;
        double cost =
            run_trial(c, is_last && effort > 0 ? goal + (double)effort / 256 : goal, random);
        if (cost <= goal || is_last)
            return cost;
        for (uint32_t enough = c->cells.count * 3 / 2 + 1;
             c->cells.count <= enough && b->work < deadline && !heap_is_empty(&c->wasteful);)
            split(c, heap_pop(&c->wasteful), random);
    }
}

static const wide *next_point(point_source *source, rng *random)
{
    cells *c = (cells *)source;
    while (!attempt(c, random))
        continue;
    return c->point;
}

cells *cells_new(const space *s)
{
    pool *p = pool_new(s->pool);
    cells *c = pool_make(p, cells);
    *c = (cells){.pool = p, .lowering = s->lowering, .circuit = s->circuit, .limits = s->limits};
    c->box = box_of(p, s->circuit, s->limits);
    c->point = pool_array(p, wide, s->circuit->gates.count);
    c->witness = pool_array(p, wide, s->circuit->gates.count);
    return c;
}

void cells_free(cells *c)
{
    pool_free(c->pool);
}

const wide *cells_witness(const cells *c)
{
    return c->has_witness ? c->witness : NULL;
}

point_source *cells_source(cells *c)
{
    const proposal *first = c->cells.items[c->shares.items[0].cell].proposal;
    c->source = (point_source){.exact = true, .next = next_point};
    vec_each (drawn, &c->shares)
        c->source.exact &= c->cells.items[drawn->cell].bend == NO_GATE;
    c->source.name = c->shares.count > 1  ? "rejection from disjoint cases"
                     : first->has_shuffle ? "rejection from a shuffle"
                     : first->has_simplex ? "rejection from a simplex"
                     : first->has_lattice ? "rejection from a lattice"
                                          : "rejection from a box";
    return &c->source;
}
