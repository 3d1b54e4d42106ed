#include "sampler/space.h"

#include "sampler/lattice.h"
#include "sampler/rover.h"

enum {
    BOUNDLESS_BITS = 100,   /* a variable that can pass this many bits is taken to be unbounded */
    PROOF_TICKS = 20000000, /* for all the questions about bounds together */
    SEARCH_WORK_PER_WIRE = 30,
};

static bool is_open(span s)
{
    return !span_is_finite(s);
}

/* ---- What holds anyway ---- */

typedef struct {
    oracle *oracle;
    env *env;
    uint64_t deadline;
    bool gave_up;
} prover;

static bool can_pass(prover *p, gate_id id, int sign, int bits)
{
    wide power = (wide)1 << bits;
    restriction beyond = {id, sign > 0 ? (span){power + 1, ENDLESS} : (span){-ENDLESS, -power - 1}};
    uint64_t now = p->env->budget.work;
    answer found =
        now < p->deadline ? oracle_ask(p->oracle, &beyond, 1, p->deadline - now) : ANSWER_UNKNOWN;
    p->gave_up |= found == ANSWER_UNKNOWN;
    return found != ANSWER_UNSAT;
}

/* The least power of two that bounds a gate on one side, or ENDLESS. */
static wide find_bound(prover *p, gate_id id, int sign)
{
    int low = 0, high = num_can_be_big() ? BOUNDLESS_BITS : BOUNDLESS_BITS / 2;
    if (can_pass(p, id, sign, high))
        return ENDLESS;
    while (low < high) {
        int middle = (low + high) / 2;
        if (can_pass(p, id, sign, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return (wide)1 << high;
}

static bool prove_bounds(space *s, box *b)
{
    env *e = s->pool->env;
    prover p = {.env = e, .deadline = e->budget.work + PROOF_TICKS};
    bool possible = true;
    vec_each (output, &s->circuit->outputs) {
        span known = b->spans[*output];
        if (!possible || !is_open(known))
            continue;
        if (!p.oracle)
            p.oracle = oracle_new(s->pool, s->circuit, b->spans);
        if (known.low <= -ENDLESS)
            known.low = -find_bound(&p, *output, -1);
        if (known.high >= ENDLESS)
            known.high = find_bound(&p, *output, 1);
        possible = box_restrict(b, *output, known) && box_settle(b);
    }
    oracle_free(p.oracle);
    s->is_cut = p.gave_up;
    return possible;
}

/* Whether a gate has no bound only because its bounded operands make it too large. */
static bool overflows(const space *s)
{
    for (gate_id id = 0; id < s->circuit->gates.count; id++) {
        const gate *g = &s->circuit->gates.items[id];
        bool is_bounded = g->kind != GATE_INPUT;
        for (uint32_t i = 0; i < g->arity; i++)
            is_bounded &= !is_open(s->proved[g->wires[i].gate]);
        if (is_bounded && is_open(s->proved[id]))
            return true;
    }
    return false;
}

answer space_prove(space *s, bool thorough)
{
    box b = box_of(s->pool, s->circuit, NULL);
    s->proved = b.spans;
    bool is_unconstrained = s->lowering->part.formula_count == 0;
    bool possible = box_settle(&b) && (!thorough || is_unconstrained || prove_bounds(s, &b));
    vec_free(s->pool, &b.trail);
    vec_free(s->pool, &b.queue);
    if (possible && s->request->mode == SAMPLE_UNIFORM && overflows(s))
        return ANSWER_UNKNOWN;
    return possible ? ANSWER_SAT : ANSWER_UNSAT;
}

/* ---- Limits ---- */

/* The range of a variable in its own unit, of `bits` bits unless the request names one. */
static span range_of(const space *s, uint32_t variable, int bits, arena *a)
{
    int64_t unit = s->lowering->units[variable];
    if (!s->request->has_range)
        return span_scale((span){-((wide)1 << bits), ((wide)1 << bits) - 1}, unit);
    num scale = request_scale(s->request, s->lowering->part.variables[variable], a);
    scale = num_mul(a, scale, num_of(unit));
    return (span){wide_of_num(num_ceil(a, num_mul(a, s->request->range_low, scale))),
                  wide_of_num(num_floor(a, num_mul(a, s->request->range_high, scale)))};
}

static span window_of(const space *s, gate_id id, span range)
{
    span window = EVERYTHING;
    wide width = range.high - range.low;
    if (s->anchor && s->anchor[id] > range.high)
        range.high = s->anchor[id] + width;
    if (s->anchor && s->anchor[id] < range.low)
        range.low = s->anchor[id] - width;
    if (s->proved[id].low <= -ENDLESS)
        window.low = range.low;
    if (s->proved[id].high >= ENDLESS)
        window.high = range.high;
    return span_tidy(window);
}

static answer cut_at(space *s, int bits)
{
    const part *of = &s->lowering->part;
    arena a = arena_in(s->pool);
    box b = box_of(s->pool, s->circuit, s->proved);
    bool possible = true;
    for (uint32_t i = 0; i < of->variable_count && possible; i++) {
        gate_id id = s->circuit->outputs.items[i];
        if (is_open(s->proved[id]))
            possible = box_restrict(&b, id, window_of(s, id, range_of(s, i, bits, &a)));
    }
    possible = possible && box_settle(&b);
    vec_free(s->pool, &b.trail);
    vec_free(s->pool, &b.queue);
    if (!possible)
        return ANSWER_UNSAT;
    if (!circuit_fits(s->circuit, b.spans))
        return ANSWER_UNKNOWN;
    for (gate_id id = 0; id < s->circuit->gates.count; id++)
        if (is_open(b.spans[id]))
            b.spans[id] = span_meet(b.spans[id], gate_image(&s->circuit->gates.items[id], b.spans));
    s->limits = b.spans;
    return ANSWER_SAT;
}

static bool has_open_variable(const space *s)
{
    vec_each (output, &s->circuit->outputs)
        if (is_open(s->proved[*output]))
            return true;
    return false;
}

/* Where products or fine grids would overflow, spread settles for smaller magnitudes. */
static answer cut(space *s)
{
    static const int reaches[] = {63, 48, 31, 24, 16, 8};
    if (!has_open_variable(s) || !request_reaches_far(s->request))
        return cut_at(s, 31);
    answer found = ANSWER_UNKNOWN;
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches && found == ANSWER_UNKNOWN; i++) {
        found = cut_at(s, reaches[i]);
        s->spans_word = i == 0;
    }
    return found;
}

/* Finds a solution regardless of the range, and limits that take it in. */
static answer anchor_anywhere(space *s)
{
    const circuit *c = s->circuit;
    oracle *o = oracle_new(s->pool, c, s->proved);
    answer found = oracle_ask(o, NULL, 0, 0);
    span *spans = pool_array(s->pool, span, c->gates.count);
    s->anchor = pool_array(s->pool, wide, c->gates.count);
    vec_each (input, &c->inputs)
        spans[*input] = span_at(s->anchor[*input] = oracle_point(o)[*input]);
    oracle_free(o);
    if (found != ANSWER_SAT)
        return found;
    if (!circuit_fits(c, spans) || circuit_evaluate(c, s->proved, s->anchor) != NO_GATE)
        return ANSWER_UNKNOWN;
    return cut(s) == ANSWER_SAT ? ANSWER_SAT : ANSWER_UNKNOWN;
}

answer space_limit(space *s)
{
    answer found = cut(s);
    return found == ANSWER_UNSAT ? anchor_anywhere(s) : found;
}

/* ---- A first solution ---- */

bool space_centre(const space *s, const span *limits, wide *point)
{
    pool *scratch = pool_new(s->pool);
    lattice *l = lattice_of(scratch, s->circuit, limits);
    bool is_solved = l && l->forms.count > l->columns && lattice_solve(l);
    const double *centre = is_solved ? lattice_centre(l) : NULL;
    vec_each (input, &s->circuit->inputs)
        point[*input] = limits[*input].low;
    for (uint32_t i = 0; centre && i < l->coordinate_count; i++) {
        const wide *row = lattice_coordinate(l, i);
        wide sum = lattice_constant(l, row);
        for (uint32_t j = 0; j < l->columns; j++)
            if (row[j] != 0 && __builtin_fabs(centre[j]) < (double)ENDLESS)
                sum += wide_times(row[j], (wide)(centre[j] + (centre[j] < 0 ? -0.5 : 0.5)));
        point[l->coordinates[i]] = sum;
    }
    pool_free(scratch);
    return centre != NULL;
}

static bool search_locally(rover *r, rng *random)
{
    enum { STEPS_PER_MOVE = 16, FREE_WORK = 2000 };
    uint64_t allowed = r->work + (uint64_t)SEARCH_WORK_PER_WIRE * r->circuit->size + FREE_WORK;
    while (r->broken.count > 0 && r->work < allowed) {
        uint64_t before = r->work;
        rover_begin(r);
        rover_repair(r, NO_GATE, EVERYTHING, STEPS_PER_MOVE, random);
        env_charge(r->pool->env, r->work - before);
    }
    return r->broken.count == 0;
}

static bool anchor_without_solver(space *s, wide *point, rng *random)
{
    pool *scratch = pool_new(s->pool);
    rover r = rover_in(scratch, s->circuit, s->limits);
    rover_place(&r, point);
    bool found = search_locally(&r, random);
    if (!found && space_centre(s, s->limits, point)) {
        rover_place(&r, point);
        found = search_locally(&r, random);
    }
    memcpy(point, r.point, s->circuit->gates.count * sizeof *point);
    pool_free(scratch);
    return found;
}

answer space_anchor(space *s, rng *random)
{
    if (s->anchor)
        return ANSWER_SAT;
    wide *point = pool_array(s->pool, wide, s->circuit->gates.count);
    if (!anchor_without_solver(s, point, random)) {
        oracle *o = oracle_new(s->pool, s->circuit, s->proved);
        oracle_confine(o, s->limits);
        answer found = oracle_ask(o, NULL, 0, 0);
        memcpy(point, oracle_point(o), s->circuit->gates.count * sizeof *point);
        oracle_free(o);
        if (found != ANSWER_SAT)
            return found == ANSWER_UNSAT && has_open_variable(s) ? anchor_anywhere(s) : found;
    }
    s->anchor = point;
    return ANSWER_SAT;
}
