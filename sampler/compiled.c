/* The engine for a part that a circuit can state: it picks what draws the circuit's points. */
#include "sampler/cells.h"
#include "sampler/definitions.h"
#include "sampler/diagram.h"
#include "sampler/walks.h"
#include "smt/solver.h"

enum {
    CHEAP_EVALUATIONS = 12, /* rejection is good enough once a row costs this many evaluations, */
    CHEAP_TICKS = 600,      /* plus this much */
    FIRST_EFFORT = 300000,
    EFFORT_GROWTH = 12,
};

typedef struct {
    engine engine;
    lowering *lowering;
    space space;
    point_source *source;
    wide odd_factor; /* of the grid: the part that is no power of ten */
    wide *rounded;
} compiled_engine;

/* Moves each real to the decimal below it, if that is a solution too. */
static const wide *prefer_decimals(compiled_engine *e, const wide *point)
{
    const circuit *c = e->space.circuit;
    memcpy(e->rounded, point, c->gates.count * sizeof *point);
    for (int one_at_a_time = 0; one_at_a_time < 2; one_at_a_time++) {
        vec_each (input, &c->inputs) {
            if (c->gates.items[*input].unit == 1)
                continue;
            e->rounded[*input] = wide_floor(point[*input], e->odd_factor) * e->odd_factor;
            if (one_at_a_time && circuit_evaluate(c, e->space.limits, e->rounded) != NO_GATE)
                e->rounded[*input] = point[*input];
        }
        if (circuit_evaluate(c, e->space.limits, e->rounded) == NO_GATE)
            break;
        memcpy(e->rounded, point, c->gates.count * sizeof *point);
    }
    return e->rounded;
}

static void draw(engine *self, rng *random, arena *a, value *values)
{
    compiled_engine *e = (compiled_engine *)self;
    const wide *point = e->source->next(e->source, random);
    lowering_read(e->lowering, e->odd_factor > 1 ? prefer_decimals(e, point) : point, random, a,
                  values);
}

static void restart(engine *self)
{
    point_source *source = ((compiled_engine *)self)->source;
    if (source->restart)
        source->restart(source);
}

/* Gives rejection and the diagram ever more effort in turn. Null if neither gets there. */
static point_source *find_exact_source(space *s, rng *random)
{
    const options *o = &s->pool->env->options;
    double cheap = (double)CHEAP_EVALUATIONS * s->circuit->size + CHEAP_TICKS;
    uint64_t most = (uint64_t)o->sample_plan_effort * 1000000;
    cells *pieces = cells_new(s);
    double cost = cells_refine(pieces, cheap, 0, random);
    for (uint64_t effort = FIRST_EFFORT; cost > cheap && most > 0; effort *= EFFORT_GROWTH) {
        diagram *counted = diagram_new(s, effort < most ? effort : most);
        if (counted) {
            cells_free(pieces);
            return diagram_source(counted);
        }
        cost = cells_refine(pieces, cheap, effort < most ? effort : most, random);
        if (effort >= most)
            break;
        cheap = cheap * 2 < o->sample_exact_cost ? cheap * 2 : cheap;
    }
    if (cost <= cheap || cost <= o->sample_exact_cost)
        return cells_source(pieces);
    if (!s->anchor && cells_witness(pieces)) {
        size_t size = s->circuit->gates.count * sizeof(wide);
        s->anchor = memcpy(pool_alloc(s->pool, size), cells_witness(pieces), size);
    }
    cells_free(pieces);
    return NULL;
}

static answer choose_source(compiled_engine *e, rng *random)
{
    space *s = &e->space;
    bool is_uniform = s->request->mode == SAMPLE_UNIFORM;
    answer found = space_prove(s, is_uniform || s->request->has_range);
    if (found == ANSWER_SAT)
        found = space_limit(s);
    if (found != ANSWER_SAT)
        return found;
    if (is_uniform && (e->source = find_exact_source(s, random)))
        return ANSWER_SAT;
    const span *limits = s->limits;
    found = space_anchor(s, random);
    if (found == ANSWER_SAT && is_uniform && s->limits != limits)
        e->source = find_exact_source(s, random);
    if (found == ANSWER_SAT && !e->source)
        e->source = is_uniform ? walk_source(s, random) : spread_source(s);
    return found;
}

static bool can_reach(const space *s, restriction part_of_space)
{
    enum { TICKS = 1000000 };
    if (span_is_empty(span_meet(s->limits[part_of_space.gate], part_of_space.span)))
        return false;
    oracle *o = oracle_new(s->pool, s->circuit, s->proved);
    answer found = oracle_ask(o, &part_of_space, 1, TICKS);
    oracle_free(o);
    return found != ANSWER_UNSAT;
}

/* Tokens weigh their classes rightly unless one that has too few of them is within reach. */
static bool lacks_tokens(const string_class *c)
{
    return !c->is_whole;
}

static bool lacks_declared_lengths(const string_class *c)
{
    return c->is_endless && !automaton_is_endless(c->strings);
}

static bool reaches_class(const compiled_engine *e, bool (*is_sought)(const string_class *))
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
    purpose why = request->mode == SAMPLE_UNIFORM ? PURPOSE_UNIFORM : PURPOSE_SPREAD;
    compiled_engine *e = pool_make(p, compiled_engine);
    e->lowering = lower(p, of, why, request_max_length(request), denominator);
    answer found = ANSWER_UNKNOWN;
    if (e->lowering) {
        rng random = rng_seeded(request->seed, UINT64_MAX);
        e->space = (space){p, e->lowering, &e->lowering->circuit, .request = request};
        *is_complete = e->lowering->is_complete;
        found = choose_source(e, &random);
    }
    if (found != ANSWER_SAT) {
        pool_free(p);
        return (preparation){.answer = found};
    }
    bool exact = e->source->exact && !e->space.is_cut && !reaches_class(e, lacks_tokens);
    e->engine =
        (engine){e->source->name, exact, restart, draw, reaches_class(e, lacks_declared_lengths)};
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
    solver *s = solver_new(p, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++)
        solver_assert(s, of->formulas[i]);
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

preparation prepare_compiled(pool *p, const part *of, const sample_request *request)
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
