#include "sampler/uniform/rejection.h"

#include "base/heap.h"
#include "sampler/uniform/measure.h"
#include "sampler/uniform/proposal.h"

enum {
    MAX_CELLS = 1 << 14,
    MAX_STRAIGHTENED = 512,       /* cells, beyond which bent ones are left whole */
    STRAIGHTENING_TICKS = 100000, /* for each unit of `sample.plan-effort` */
    WASTE_DRAWS = 24,             /* draws that estimate a cell's waste */
    TRIAL_HITS = 16,              /* solutions that make a trial's estimate good enough */
    FLAT_PENALTY = 512, /* in bits: a cell of lower dimension counts for nothing beside another */
};

typedef struct {
    pool *pool; /* null once the cell has been split */
    vec(restriction) cuts;
    proposal *proposal;
    bulk weight;
    gate_id bend;  /* what keeps its points from weighing the same, or NO_GATE */
    gate_id blame; /* where some draw failed */
} rejection_cell;

typedef struct {
    uint32_t cell;
    double up_to; /* the sum of the weights so far */
} cell_share;

struct rejection {
    point_source source;
    pool *pool;
    const lowering *lowering;
    const circuit *circuit;
    const span *limits;
    box box;
    vec(rejection_cell) cells;
    heap wasteful; /* cells, by the logarithm of the weight that their misses have */
    vec(cell_share) shares;
    wide *point, *witness;
    bool has_witness;
};

static double weight_in_bits(const rejection_cell *of)
{
    return bulk_rank(of->weight) - (double)FLAT_PENALTY * of->proposal->flat_reals;
}

static gate_id draw_in(rejection *r, const rejection_cell *from, rng *random)
{
    gate_id blame = proposal_draw(from->proposal, r->circuit, r->limits, random, r->point);
    uint32_t evaluated = blame == NO_GATE ? r->circuit->gates.count : blame + 1;
    env_charge(r->pool->env, 4 + from->proposal->cost +
                                 (uint64_t)evaluated * r->circuit->size / r->circuit->gates.count);
    vec_each (cut, &from->cuts)
        if (blame == NO_GATE && !span_has(cut->span, r->point[cut->gate]))
            blame = cut->gate;
    return blame;
}

/* ---- Splitting ---- */

static void estimate_waste(rejection *r, uint32_t index, rng *random)
{
    rejection_cell *fresh = &r->cells.items[index];
    uint32_t misses = 0;
    for (uint32_t i = 0; i < WASTE_DRAWS; i++) {
        gate_id blame = draw_in(r, fresh, random);
        if (blame != NO_GATE && rng_below(random, ++misses) == 0)
            fresh->blame = blame; /* each miss is equally likely to be the one kept */
    }
    if (misses > WASTE_DRAWS / 4)
        heap_set(r->pool, &r->wasteful, index,
                 weight_in_bits(fresh) +
                     bulk_rank(bulk_times(BULK_ONE, (double)misses / WASTE_DRAWS)));
}

/* The box must hold the parent's cuts. The root has no parent and no cut. */
static void add_cell(rejection *r, const rejection_cell *parent, restriction cut, rng *random)
{
    uint32_t mark = r->box.trail.count;
    if (!parent || (box_restrict(&r->box, cut.gate, cut.span) && box_settle(&r->box))) {
        rejection_cell fresh = {.pool = pool_new(r->pool)};
        fresh.proposal = proposal_for(fresh.pool, r->circuit, r->box.spans);
        if (parent) {
            vec_each (earlier, &parent->cuts)
                if (earlier->gate != cut.gate || !span_covers(earlier->span, cut.span))
                    vec_push(fresh.pool, &fresh.cuts, *earlier);
            vec_push(fresh.pool, &fresh.cuts, cut);
        }
        if (fresh.proposal) {
            point_measure measure = measure_in(r->pool, r->lowering, r->box.spans);
            fresh.weight = bulk_times(fresh.proposal->size, measure.per_point.mantissa);
            fresh.weight.exponent += measure.per_point.exponent;
            fresh.bend = measure.bend;
            vec_push(r->pool, &r->cells, fresh);
            estimate_waste(r, r->cells.count - 1, random);
        } else {
            pool_free(fresh.pool);
        }
    }
    box_undo(&r->box, mark);
}

/* Whether it tests a sum of truth values. */
static bool is_connective(const int_gate *gates, const int_gate *test)
{
    const int_gate *operand = &gates[test->wires[0].gate];
    for (uint32_t i = 0; i < operand->arity; i++)
        if (!gates[operand->wires[i].gate].is_truth)
            return false;
    return operand->kind == CIRCUIT_SUM;
}

/* The operand whose span does most to widen the gate's, or NO_GATE if all are fixed. */
static gate_id widest_operand(const int_gate *g, const span *spans)
{
    if (g->kind == CIRCUIT_CHOICE) {
        span condition = spans[g->wires[0].gate];
        if (!span_is_point(condition))
            return g->wires[0].gate;
        return g->wires[condition.low ? 1 : 2].gate;
    }
    gate_id widest = NO_GATE;
    double greatest = 0;
    for (uint32_t i = 0; i < g->arity; i++) {
        span s = spans[g->wires[i].gate];
        double width = (double)(s.high - s.low) * (double)wide_abs(g->wires[i].factor);
        if (g->kind != CIRCUIT_SUM)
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
static restriction choose_cut(const rejection *r, gate_id id)
{
    const span *spans = r->box.spans;
    while (id != NO_GATE) {
        const int_gate *g = &r->circuit->gates.items[id];
        if (g->kind == CIRCUIT_INPUT && !span_is_point(spans[id]))
            return lower_half(id, spans[id]);
        if (g->kind == CIRCUIT_TEST && !is_connective(r->circuit->gates.items, g) &&
            !span_is_point(gate_image(g, spans)))
            return (restriction){g->wires[0].gate, g->window};
        id = widest_operand(g, spans);
    }
    vec_each (input, &r->circuit->inputs)
        if (!span_is_point(spans[*input]))
            return lower_half(*input, spans[*input]);
    return NO_RESTRICTION;
}

static void split(rejection *r, uint32_t index, rng *random)
{
    rejection_cell parent = r->cells.items[index];
    if (!parent.pool)
        return;
    r->cells.items[index].pool = NULL;
    bool possible = true;
    vec_each (cut, &parent.cuts)
        possible = possible && box_restrict(&r->box, cut->gate, cut->span);
    /* With every input fixed there is no cut, and the one point has been seen to fail. */
    restriction cut = NO_RESTRICTION;
    if (possible && box_settle(&r->box))
        cut = choose_cut(r, parent.blame);
    span pieces[] = {{-ENDLESS, cut.span.low - 1}, cut.span, {cut.span.high + 1, ENDLESS}};
    for (size_t i = 0; cut.gate != NO_GATE && i < sizeof pieces / sizeof *pieces; i++)
        add_cell(r, &parent, (restriction){cut.gate, span_meet(pieces[i], r->box.spans[cut.gate])},
                 random);
    box_undo(&r->box, 0);
    pool_free(parent.pool);
}

/* In a cell where a real follows different slopes, the points stand for different measures. This
 * splits such cells, and leaves a curve in short, nearly flat pieces. */
static void straighten(rejection *r, rng *random)
{
    const env *e = r->pool->env;
    work_quota quota = quota_of(e, (uint64_t)e->options.sample_plan_effort * STRAIGHTENING_TICKS);
    for (uint32_t i = 0; i < r->cells.count && r->cells.count < MAX_STRAIGHTENED; i++) {
        if (e->options.sample_plan_effort == 0 || quota_is_spent(e, quota))
            return;
        if (r->cells.items[i].bend == NO_GATE)
            continue;
        r->cells.items[i].blame = r->cells.items[i].bend;
        split(r, i, random);
    }
}

/* ---- Drawing ---- */

static void add_up_weights(rejection *r)
{
    const rejection_cell *greatest = NULL;
    vec_each (next, &r->cells)
        if (next->pool && (!greatest || weight_in_bits(next) > weight_in_bits(greatest)))
            greatest = next;
    double total = 0;
    r->shares.count = 0;
    for (uint32_t i = 0; i < r->cells.count; i++) {
        const rejection_cell *next = &r->cells.items[i];
        if (!next->pool || next->proposal->flat_reals != greatest->proposal->flat_reals)
            continue;
        total += ldexp(next->weight.mantissa, next->weight.exponent - greatest->weight.exponent);
        vec_push(r->pool, &r->shares, (cell_share){i, total});
    }
}

static bool attempt(rejection *r, rng *random)
{
    uint32_t low = 0, high = r->shares.count - 1;
    double drawn = high > 0 ? rng_unit(random) * vec_last(&r->shares).up_to : 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (r->shares.items[middle].up_to <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return draw_in(r, &r->cells.items[r->shares.items[low].cell], random) == NO_GATE;
}

static double run_trial(rejection *r, double tolerated_cost, rng *random)
{
    const budget *b = &r->pool->env->budget;
    uint64_t start = b->work;
    uint32_t hits = 0;
    add_up_weights(r);
    while (r->shares.count > 0 && hits < TRIAL_HITS &&
           (double)(b->work - start) < tolerated_cost * (4 + hits)) {
        if (!attempt(r, random))
            continue;
        hits++;
        r->has_witness = true;
        memcpy(r->witness, r->point, r->circuit->gates.count * sizeof(wide));
    }
    return hits < TRIAL_HITS ? INFINITY : (double)(b->work - start) / hits;
}

double rejection_refine(rejection *r, double target, uint64_t effort, rng *random)
{
    const env *e = r->pool->env;
    work_quota quota = quota_of(e, effort);
    if (r->cells.count == 0) {
        add_cell(r, NULL, NO_RESTRICTION, random);
        straighten(r, random);
    }
    for (;;) {
        bool is_last = effort == 0 || quota_is_spent(e, quota) || heap_is_empty(&r->wasteful) ||
                       r->cells.count >= MAX_CELLS;
        /* The last trial may take longer, to tell by how much the target is missed. */
        double cost = run_trial(r, is_last ? target + (double)effort / 256 : target, random);
        if (cost <= target || is_last)
            return cost;
        uint32_t enough = r->cells.count * 3 / 2 + 1;
        while (r->cells.count <= enough && !quota_is_spent(e, quota) &&
               !heap_is_empty(&r->wasteful))
            split(r, heap_pop(&r->wasteful), random);
    }
}

static const wide *next_point(point_source *source, rng *random)
{
    rejection *r = (rejection *)source;
    while (!attempt(r, random))
        continue;
    return r->point;
}

rejection *rejection_new(const sample_space *s)
{
    pool *p = pool_new(s->pool);
    rejection *r = pool_make(p, rejection);
    *r =
        (rejection){.pool = p, .lowering = s->lowering, .circuit = s->circuit, .limits = s->limits};
    r->box = box_in(p, s->circuit, s->limits);
    r->point = pool_array(p, wide, s->circuit->gates.count);
    r->witness = pool_array(p, wide, s->circuit->gates.count);
    return r;
}

void rejection_free(rejection *r)
{
    pool_free(r->pool);
}

const wide *rejection_witness(const rejection *r)
{
    return r->has_witness ? r->witness : NULL;
}

point_source *rejection_source(rejection *r)
{
    const proposal *first = r->cells.items[r->shares.items[0].cell].proposal;
    r->source = (point_source){.exact = true, .next = next_point};
    vec_each (drawn, &r->shares)
        r->source.exact &= r->cells.items[drawn->cell].bend == NO_GATE;
    r->source.name = r->shares.count > 1  ? "rejection from disjoint cases"
                     : first->has_shuffle ? "rejection from a shuffle"
                     : first->has_simplex ? "rejection from a simplex"
                     : first->has_lattice ? "rejection from a lattice"
                                          : "rejection from a box";
    return &r->source;
}
