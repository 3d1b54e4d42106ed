#include "sampler/circuit/oracle.h"

#include "smt/solver.h"
#include "terms/build.h"

struct oracle {
    pool *pool;
    const circuit *circuit;
    const span *proved, *limits;
    term_store *terms;
    solver *solver;
    term *numbers;  /* by gate: its value as an Int */
    term *formulas; /* by gate, for those that are only ever 0 or 1 */
    term_vec operands, assumptions;
    arena scratch;
    wide *point;
    bool limits_asserted;
};

static term constant(oracle *o, wide n)
{
    return term_number(o->terms, SORT_INT, wide_to_num(&o->scratch, n));
}

/* That `sign` times a sum of truth values is at least `least`, if that is a disjunction or a
 * conjunction; otherwise NO_TERM. */
static term as_connective(oracle *o, const int_gate *g, int sign, wide least)
{
    wide lightest = ENDLESS, total = 0;
    least -= sign * g->constant;
    o->operands.count = 0;
    for (uint32_t i = 0; i < g->arity; i++) {
        term holds = o->formulas[g->wires[i].gate];
        wide weight = (wide)sign * g->wires[i].factor;
        if (holds == NO_TERM)
            return NO_TERM;
        if (weight < 0) {
            holds = term_not(o->terms, holds);
            least -= weight;
        }
        vec_push(o->pool, &o->operands, holds);
        lightest = wide_min(lightest, wide_abs(weight));
        total += wide_abs(weight);
    }
    if (least <= 0 || least > total)
        return term_bool(least <= 0);
    if (least <= lightest)
        return term_any(o->terms, o->operands.items, g->arity);
    return least > total - lightest ? term_all(o->terms, o->operands.items, g->arity) : NO_TERM;
}

static term at_least(oracle *o, gate_id id, int sign, wide least)
{
    if (least <= -ENDLESS)
        return TRUE_TERM;
    const int_gate *g = &o->circuit->gates.items[id];
    term formula = g->kind == CIRCUIT_SUM ? as_connective(o, g, sign, least) : NO_TERM;
    if (formula != NO_TERM)
        return formula;
    term bound = constant(o, sign * least);
    return sign > 0 ? term_ge(o->terms, o->numbers[id], bound)
                    : term_le(o->terms, o->numbers[id], bound);
}

static term within(oracle *o, gate_id id, span s)
{
    term_store *ts = o->terms;
    term holds = o->formulas[id];
    if (holds != NO_TERM && span_has(s, 0) == span_has(s, 1))
        return term_bool(span_has(s, 0));
    if (holds != NO_TERM)
        return term_signed(ts, holds, span_has(s, 1));
    term above = at_least(o, id, 1, s.low), below = at_least(o, id, -1, -s.high);
    if (span_is_point(s) && kind_of(ts, above) == TERM_LE && kind_of(ts, below) == TERM_LE)
        return term_eq(ts, o->numbers[id], constant(o, s.low));
    return term_and(ts, above, below);
}

static term formula_of(oracle *o, gate_id id)
{
    const int_gate *g = &o->circuit->gates.items[id];
    const int_wire *w = g->wires;
    span s = g->kind == CIRCUIT_INPUT ? o->proved[id] : span_at(g->constant);
    if (g->kind == CIRCUIT_INPUT || gate_is_constant(g)) {
        if (!span_covers((span){0, 1}, s))
            return NO_TERM;
        return span_is_point(s) ? term_bool(s.low) : term_var(o->terms, SORT_BOOL, NULL);
    }
    if (g->kind == CIRCUIT_TEST)
        return within(o, w[0].gate, g->window);
    if (g->kind == CIRCUIT_CHOICE && o->formulas[w[1].gate] && o->formulas[w[2].gate])
        return term_ite(o->terms, within(o, w[0].gate, span_at(1)), o->formulas[w[1].gate],
                        o->formulas[w[2].gate]);
    if (g->kind == CIRCUIT_SUM && g->arity == 1 && g->constant == 1 && w[0].factor == -1 &&
        o->formulas[w[0].gate])
        return term_not(o->terms, o->formulas[w[0].gate]);
    return NO_TERM;
}

static term number_of(oracle *o, gate_id id)
{
    term_store *ts = o->terms;
    const int_gate *g = &o->circuit->gates.items[id];
    const int_wire *w = g->wires;
    if (o->formulas[id] != NO_TERM)
        return term_ite(ts, o->formulas[id], constant(o, 1), constant(o, 0));
    switch (g->kind) {
    case CIRCUIT_INPUT:
        return span_is_point(o->proved[id]) ? constant(o, o->proved[id].low)
                                            : term_var(ts, SORT_INT, NULL);
    case CIRCUIT_CHOICE:
        return term_ite(ts, within(o, w[0].gate, span_at(1)), o->numbers[w[1].gate],
                        o->numbers[w[2].gate]);
    case CIRCUIT_PRODUCT:
        return term_mul(ts, o->numbers[w[0].gate], o->numbers[w[1].gate]);
    case CIRCUIT_QUOTIENT:
        return term_divide(ts, TERM_INT_DIV, o->numbers[w[0].gate], o->numbers[w[1].gate]);
    default:
        o->operands.count = 0;
        vec_push(o->pool, &o->operands, constant(o, g->constant));
        for (uint32_t i = 0; i < g->arity; i++)
            vec_push(o->pool, &o->operands,
                     term_scale(ts, num_of(w[i].factor), o->numbers[w[i].gate]));
        return term_sum(ts, o->operands.items, o->operands.count);
    }
}

oracle *oracle_new(pool *parent, const circuit *c, const span *proved)
{
    pool *p = pool_new(parent);
    oracle *o = pool_make(p, oracle);
    *o = (oracle){.pool = p, .circuit = c, .proved = proved, .scratch = arena_in(p)};
    o->terms = terms_new(p);
    o->solver = solver_new(p, o->terms);
    o->numbers = pool_array(p, term, c->gates.count);
    o->formulas = pool_array(p, term, c->gates.count);
    o->point = pool_array(p, wide, c->gates.count);
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        o->formulas[id] = formula_of(o, id);
        o->numbers[id] = number_of(o, id);
        term need = within(o, id, g->need);
        if (need != TRUE_TERM)
            solver_assert(o->solver, need);
    }
    return o;
}

void oracle_free(oracle *o)
{
    if (o)
        pool_free(o->pool);
}

void oracle_confine(oracle *o, const span *limits)
{
    o->limits = limits;
}

void oracle_prefer(oracle *o, restriction wanted)
{
    solver_prefer(o->solver, within(o, wanted.gate, wanted.span));
}

void oracle_randomize(oracle *o, rng *random)
{
    solver_randomize(o->solver, random);
}

static answer check_assumptions(oracle *o)
{
    env *e = o->pool->env;
    e->counters.sample_solver_calls++;
    answer found = solver_check(o->solver, o->assumptions.items, o->assumptions.count);
    limits_check(e);
    if (found != ANSWER_SAT)
        return found;
    vec_each (input, &o->circuit->inputs)
        o->point[*input] = wide_of_num(model_number(solver_model(o->solver), o->numbers[*input]));
    if (o->limits && circuit_evaluate(o->circuit, o->limits, o->point) != NO_GATE)
        return ANSWER_UNKNOWN;
    return ANSWER_SAT;
}

/* Limits are mostly huge and far away, so the solver hears of them only once it has passed one. */
static bool assert_passed_limits(oracle *o)
{
    if (!o->limits || o->limits_asserted)
        return false;
    o->limits_asserted = true;
    vec_each (output, &o->circuit->outputs)
        if (!span_covers(o->limits[*output], o->proved[*output]))
            solver_assert(o->solver, within(o, *output, o->limits[*output]));
    return true;
}

answer oracle_ask(oracle *o, const restriction *assumed, uint32_t count, uint64_t ticks)
{
    arena_clear(&o->scratch);
    o->assumptions.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        term formula = within(o, assumed[i].gate, assumed[i].span);
        vec_push(o->pool, &o->assumptions, formula);
    }
    solver_limit_work(o->solver, ticks);
    answer found = check_assumptions(o);
    if (found == ANSWER_UNKNOWN && assert_passed_limits(o))
        found = check_assumptions(o);
    return found;
}

const wide *oracle_point(const oracle *o)
{
    return o->point;
}
