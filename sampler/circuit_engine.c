/* The engine for a part that a circuit can state: it picks what draws the circuit's points. */
#include "sampler/circuit/definitions.h"
#include "sampler/uniform/decision_diagram.h"
#include "sampler/uniform/rejection.h"

enum {
    CHEAP_EVALUATIONS = 12, /* rejection is good enough once a row costs this many evaluations, */
    CHEAP_TICKS = 600,      /* plus this much */
    FIRST_EFFORT = 300000,  /* ticks for each exact source in the first round */
    EFFORT_GROWTH = 12,     /* from one round to the next */
};

typedef struct {
    sampling_engine engine;
    lowering *lowering;
    sample_space space;
    point_source *source;
    wide odd_factor; /* of the grid: the part that is no power of ten */
    wide *rounded;
    bool has_no_source; /* though the circuit states the part */
} circuit_engine;

/* Moves the reals to the decimals below them, if that gives a solution too: all at once, or else as
 * many as can be moved one at a time. */
static const wide *prefer_decimals(circuit_engine *e, const wide *point)
{
    const circuit *c = e->space.circuit;
    for (int one_at_a_time = 0; one_at_a_time < 2; one_at_a_time++) {
        memcpy(e->rounded, point, c->gates.count * sizeof *point);
        vec_each (input, &c->inputs) {
            if (c->gates.items[*input].unit == 1)
                continue;
            e->rounded[*input] = wide_floor(point[*input], e->odd_factor) * e->odd_factor;
            if (one_at_a_time && circuit_evaluate(c, e->space.limits, e->rounded) != NO_GATE)
                e->rounded[*input] = point[*input];
        }
        if (circuit_evaluate(c, e->space.limits, e->rounded) == NO_GATE)
            return e->rounded;
    }
    return point;
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    circuit_engine *e = (circuit_engine *)self;
    const wide *point = e->source->next(e->source, random);
    lowering_read(e->lowering, e->odd_factor > 1 ? prefer_decimals(e, point) : point, random, a,
                  values);
}

static void restart(sampling_engine *self)
{
    point_source *source = ((circuit_engine *)self)->source;
    if (source->restart)
        source->restart(source);
}

/* Gives rejection and the diagram ever more effort in turn. Null if neither gets there. */
static point_source *find_exact_source(sample_space *s, rng *random)
{
    const options *o = &s->pool->env->options;
    double cheap = (double)CHEAP_EVALUATIONS * s->circuit->size + CHEAP_TICKS;
    uint64_t most = (uint64_t)o->sample_plan_effort * 1000000;
    if (space_has_many_cases(s))
        most = 0;
    rejection *cells = rejection_new(s);
    double cost = rejection_refine(cells, cheap, 0, random);
    for (uint64_t effort = FIRST_EFFORT; cost > cheap && most > 0; effort *= EFFORT_GROWTH) {
        diagram *counted = diagram_new(s, effort < most ? effort : most);
        if (counted) {
            rejection_free(cells);
            return diagram_source(counted);
        }
        cost = rejection_refine(cells, cheap, effort < most ? effort : most, random);
        if (effort >= most)
            break;
        cheap = cheap * 2 < o->sample_exact_cost ? cheap * 2 : cheap;
    }
    if (cost <= cheap || cost <= o->sample_exact_cost)
        return rejection_source(cells);
    if (!s->anchor && rejection_witness(cells))
        s->anchor = space_copy_point(s, rejection_witness(cells));
    rejection_free(cells);
    return NULL;
}

static answer choose_source(circuit_engine *e, rng *random)
{
    sample_space *s = &e->space;
    bool is_uniform = s->request->mode == SAMPLE_UNIFORM;
    answer found = space_prove(s, is_uniform || s->request->has_range);
    if (found == ANSWER_SAT)
        found = space_limit(s);
    if (found != ANSWER_SAT)
        return found;
    if (is_uniform && (e->source = find_exact_source(s, random)))
        return ANSWER_SAT;
    e->has_no_source = is_uniform && (s->request->needs_exact || !hit_and_run_suits(s));
    if (e->has_no_source)
        return ANSWER_UNKNOWN;
    const span *limits = s->limits;
    found = space_anchor(s, random);
    if (found == ANSWER_SAT && is_uniform && s->limits != limits)
        e->source = find_exact_source(s, random);
    if (found == ANSWER_SAT && !e->source)
        e->source = is_uniform ? hit_and_run_source(s, random) : steering_source(s);
    e->has_no_source = found == ANSWER_SAT && !e->source;
    return e->has_no_source ? ANSWER_UNKNOWN : found;
}

static bool can_reach(const sample_space *s, restriction part_of_space)
{
    enum { TICKS = 1000000 };
    if (!span_overlaps(s->limits[part_of_space.gate], part_of_space.span))
        return false;
    oracle *o = oracle_new(s->pool, s->circuit, s->proved);
    answer found = oracle_ask(o, &part_of_space, 1, TICKS);
    oracle_free(o);
    return found != ANSWER_UNSAT;
}

/* Rows are exactly uniform only if no class within reach has fewer tokens than strings. */
static bool lacks_tokens(const token_class *c)
{
    return !c->is_whole;
}

static bool lacks_declared_lengths(const token_class *c)
{
    return c->is_endless && !automaton_is_endless(c->strings);
}

static bool reaches_class(const circuit_engine *e, bool (*is_sought)(const token_class *))
{
    const lowering *l = e->lowering;
    for (uint32_t i = 0; i < l->part.variable_count; i++) {
        gate_id id = l->circuit.outputs.items[i];
        if (sort_of(l->part.terms, l->part.variables[i]) != SORT_STRING)
            continue;
        vec_each (c, &l->tokens.classes)
            if (is_sought(c) && can_reach(&e->space, (restriction){id, c->tokens}))
                return true;
    }
    return false;
}

static preparation try_grid(pool *parent, const part *of, const sample_request *request,
                            num denominator, bool *is_complete)
{
    pool *p = pool_new(parent);
    circuit_engine *e = pool_make(p, circuit_engine);
    e->lowering = lower_part(p, of, FOR_UNIFORM, request_max_length(request), denominator);
    answer found = ANSWER_UNKNOWN;
    if (e->lowering) {
        rng random = rng_seeded(request->seed, UINT64_MAX);
        e->space = (sample_space){p, e->lowering, &e->lowering->circuit, .request = request};
        *is_complete = e->lowering->is_complete;
        found = choose_source(e, &random);
    }
    if (found != ANSWER_SAT) {
        const char *reason = e->has_no_source ? "no engine draws the circuit well" : NULL;
        pool_free(p);
        return (preparation){.answer = found, .reason = reason};
    }
    bool exact = e->source->exact && !e->space.is_cut && !reaches_class(e, lacks_tokens);
    e->engine = (sampling_engine){e->source->name, exact, restart, draw,
                                  reaches_class(e, lacks_declared_lengths)};
    if (e->lowering->grid) {
        arena a = arena_in(p);
        e->odd_factor = without_decimal_factors(&a, num_of(e->lowering->grid)).top;
        e->rounded = pool_array(p, wide, e->space.circuit->gates.count);
    }
    return prepared(&e->engine);
}

/* The common denominator of the reals in some solution, or 0 if there is none to be had. */
static num denominator_of_a_solution(pool *p, const part *of, arena *a)
{
    solver *s = part_solver(p, of);
    num common = solver_check(s, NULL, 0) == ANSWER_SAT ? NUM_ONE : NUM_ZERO;
    for (uint32_t i = 0; i < of->variable_count && !num_is_zero(common); i++) {
        if (sort_of(of->terms, of->variables[i]) != SORT_REAL)
            continue;
        num real = model_number(solver_model(s), of->variables[i]);
        common = num_copy(a, num_lcm(a, common, num_denominator(a, real)));
    }
    solver_free(s);
    return common;
}

/* If the grid misses every solution, one is tried that holds a solution of the solver's. */
preparation prepare_circuit(pool *p, const part *of, const sample_request *request)
{
    bool is_complete = false;
    preparation result = try_grid(p, of, request, NUM_ONE, &is_complete);
    if (result.answer != ANSWER_UNSAT || is_complete)
        return result;
    arena a = arena_in(p);
    num denominator = denominator_of_a_solution(p, of, &a);
    if (num_less(NUM_ONE, denominator))
        result = try_grid(p, of, request, denominator, &is_complete);
    return result.answer == ANSWER_SAT ? result : UNSUITED;
}
