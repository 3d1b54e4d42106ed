#include "sampler/circuit/space.h"

#include "sampler/circuit/lattice.h"
#include "sampler/circuit/local_search.h"

enum {
    BOUNDLESS_BITS = 100,   /* a variable that can pass this many bits is taken to be unbounded */
    PROOF_TICKS = 20000000, /* for all the questions about bounds together */
    SEARCH_WORK_PER_WIRE = 30, /* of local search, before the solver is asked for an anchor */
};

/* ---- What holds anyway ---- */

typedef struct {
    oracle *oracle;
    env *env;
    work_quota quota;
    bool gave_up;
} bound_prover;

/* Whether a gate may be beyond `sign` times 2 to the power of `bits`. */
static bool can_pass(bound_prover *p, gate_id id, int sign, int bits)
{
    wide power = (wide)1 << bits;
    restriction beyond = {id, sign > 0 ? (span){power + 1, ENDLESS} : (span){-ENDLESS, -power - 1}};
    answer found = ANSWER_UNKNOWN;
    if (!quota_is_spent(p->env, p->quota))
        found = oracle_ask(p->oracle, &beyond, 1, p->quota.end - p->env->budget.work);
    p->gave_up |= found == ANSWER_UNKNOWN;
    return found != ANSWER_UNSAT;
}

/* The least power of two that bounds a gate on one side, or ENDLESS. */
static wide find_bound(bound_prover *p, gate_id id, int sign)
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

static bool prove_bounds(sample_space *s, box *b)
{
    env *e = s->pool->env;
    bound_prover p = {.env = e, .quota = quota_of(e, PROOF_TICKS)};
    bool possible = true;
    vec_each (output, &s->circuit->outputs) {
        span known = b->spans[*output];
        if (!possible || span_is_finite(known))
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
static bool overflows(const sample_space *s)
{
    for (gate_id id = 0; id < s->circuit->gates.count; id++) {
        const int_gate *g = &s->circuit->gates.items[id];
        bool is_bounded = g->kind != CIRCUIT_INPUT;
        for (uint32_t i = 0; i < g->arity; i++)
            is_bounded &= span_is_finite(s->proved[g->wires[i].gate]);
        if (is_bounded && !span_is_finite(s->proved[id]))
            return true;
    }
    return false;
}

answer space_prove(sample_space *s, bool thorough)
{
    box b = box_in(s->pool, s->circuit, NULL);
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
static span range_of(const sample_space *s, uint32_t variable, int bits, arena *a)
{
    int64_t unit = s->lowering->units[variable];
    if (!s->request->has_range)
        return span_scale((span){-((wide)1 << bits), ((wide)1 << bits) - 1}, unit);
    term t = s->lowering->part.variables[variable];
    num low = num_mul(a, request_end(s->request, t, false, a), num_of(unit));
    num high = num_mul(a, request_end(s->request, t, true, a), num_of(unit));
    return (span){wide_of_num(num_ceil(a, low)), wide_of_num(num_floor(a, high))};
}

/* The range, widened to take in the anchor, on those sides on which a gate has no bound. */
static span window_of(const sample_space *s, gate_id id, span range)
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

static answer limit_to_bits(sample_space *s, int bits)
{
    const part *of = &s->lowering->part;
    arena a = arena_in(s->pool);
    box b = box_in(s->pool, s->circuit, s->proved);
    bool possible = true;
    for (uint32_t i = 0; i < of->variable_count && possible; i++) {
        gate_id id = s->circuit->outputs.items[i];
        if (!span_is_finite(s->proved[id]))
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
        if (!span_is_finite(b.spans[id]))
            b.spans[id] = span_meet(b.spans[id], gate_image(&s->circuit->gates.items[id], b.spans));
    s->limits = b.spans;
    return ANSWER_SAT;
}

static bool has_open_variable(const sample_space *s)
{
    vec_each (output, &s->circuit->outputs)
        if (!span_is_finite(s->proved[*output]))
            return true;
    return false;
}

/* Where products or fine grids would overflow, spread settles for smaller magnitudes. */
static answer choose_limits(sample_space *s)
{
    static const int reaches[] = {63, 48, 31, 24, 16, 8};
    if (!has_open_variable(s) || !request_reaches_far(s->request))
        return limit_to_bits(s, 31);
    answer found = ANSWER_UNKNOWN;
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches && found == ANSWER_UNKNOWN; i++) {
        found = limit_to_bits(s, reaches[i]);
        s->spans_word = i == 0;
    }
    return found;
}

/* Finds a solution regardless of the range, and limits that take it in. */
static answer anchor_anywhere(sample_space *s)
{
    const circuit *c = s->circuit;
    oracle *o = oracle_new(s->pool, c, s->proved);
    answer found = oracle_ask(o, NULL, 0, 0);
    span *spans = pool_array(s->pool, span, c->gates.count);
    s->anchor = pool_array(s->pool, wide, c->gates.count);
    vec_each (input, &c->inputs) {
        s->anchor[*input] = oracle_point(o)[*input];
        spans[*input] = span_at(s->anchor[*input]);
    }
    oracle_free(o);
    if (found != ANSWER_SAT)
        return found;
    if (!circuit_fits(c, spans) || circuit_evaluate(c, s->proved, s->anchor) != NO_GATE)
        return ANSWER_UNKNOWN;
    return choose_limits(s) == ANSWER_SAT ? ANSWER_SAT : ANSWER_UNKNOWN;
}

answer space_limit(sample_space *s)
{
    answer found = choose_limits(s);
    return found == ANSWER_UNSAT ? anchor_anywhere(s) : found;
}

bool space_has_many_cases(const sample_space *s)
{
    enum { FEW_TESTS = 4000, TESTS_PER_INPUT = 8 };
    const circuit *c = s->circuit;
    uint32_t open = 0;
    for (gate_id id = 0; id < c->gates.count; id++)
        open += c->gates.items[id].kind == CIRCUIT_TEST && !span_is_point(s->limits[id]);
    return open > FEW_TESTS + TESTS_PER_INPUT * (uint64_t)c->inputs.count;
}

/* ---- A first solution ---- */

bool space_centre(const sample_space *s, const span *limits, wide *point)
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

static bool search_locally(local_search *ls, rng *random)
{
    enum { STEPS_PER_MOVE = 16, FREE_WORK = 2000 };
    uint64_t allowed = ls->work + (uint64_t)SEARCH_WORK_PER_WIRE * ls->circuit->size + FREE_WORK;
    while (ls->broken.count > 0 && ls->work < allowed) {
        uint64_t before = ls->work;
        local_search_begin(ls);
        local_search_repair(ls, NO_RESTRICTION, STEPS_PER_MOVE, random);
        env_charge(ls->pool->env, ls->work - before);
    }
    return ls->broken.count == 0;
}

static bool anchor_without_solver(sample_space *s, wide *point, rng *random)
{
    pool *scratch = pool_new(s->pool);
    local_search ls = local_search_in(scratch, s->circuit, s->limits);
    local_search_place(&ls, point);
    bool found = search_locally(&ls, random);
    if (!found && space_centre(s, s->limits, point)) {
        local_search_place(&ls, point);
        found = search_locally(&ls, random);
    }
    memcpy(point, ls.point, s->circuit->gates.count * sizeof *point);
    pool_free(scratch);
    return found;
}

answer space_anchor(sample_space *s, rng *random)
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
