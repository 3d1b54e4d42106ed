/* Solves for tests that tell a mutant from the model: both are unrolled over the same inputs, and
 * something that the oracle sees must differ. Terms are shared, so the mutant only adds those that
 * its fault reaches. */
#include "mbt/dataflow/prover.h"
#include "mbt/dataflow/search.h"

#include "base/sort.h"
#include "terms/build.h"

typedef struct {
    flow_search *search;
    pool *pool;
    term_store *terms;
    prover *prover;
    const bool *matters;
    term *good;         /* a frame of the model's wires for each step */
    term *now, *before; /* the mutant's frames */
    term_vec assumptions, choices;
} miter;

static term *good_frame(const miter *m, uint32_t step)
{
    return m->good + (size_t)step * m->search->circuit->model_wires;
}

static void unroll_model(miter *m, uint32_t step)
{
    const encoding *e = m->prover->path.encoding;
    prover_reach(m->prover, step);
    for (wire_id id = 0; id < e->circuit->model_wires; id++)
        good_frame(m, step)[id] = unrolled(&m->prover->path, e->value[id], step);
}

static term mutant_wire(miter *m, const wire *w, wire_id id, uint32_t step)
{
    if (w->op == WIRE_PRE && step)
        return m->before[w->in[0]];
    if (w->op == WIRE_PRE || !wire_arity(w->op))
        return good_frame(m, step)[id];
    term operands[] = {m->now[w->in[0]], m->now[w->in[1]], m->now[w->in[2]]};
    return encode_operator(m->terms, w->op, operands);
}

static term twisted(term_store *ts, twist how, term inner, term delayed)
{
    sort s = sort_of(ts, inner);
    switch (how) {
    case TWIST_ADD_ONE:
        return term_add(ts, inner, term_number(ts, s, NUM_ONE));
    case TWIST_SUBTRACT_ONE:
        return term_add(ts, inner, term_number(ts, s, NUM_MINUS_ONE));
    case TWIST_NEGATE:
        return s == SORT_BOOL ? term_not(ts, inner) : term_neg(ts, inner);
    case TWIST_DELAY:
        return delayed;
    default:
        return inner;
    }
}

static bool is_touched(const miter *m, const wire *w, uint32_t step)
{
    if (w->op == WIRE_PRE)
        return step && m->before[w->in[0]] != good_frame(m, step - 1)[w->in[0]];
    for (uint32_t i = 0; i < wire_arity(w->op); i++)
        if (m->now[w->in[i]] != good_frame(m, step)[w->in[i]])
            return true;
    return false;
}

/* Sets `choices` to the ways in which a test of at most that length can expose the mutant. */
static void unroll_mutant(miter *m, const flow_mutant *mutant, uint32_t length)
{
    const circuit *c = m->search->circuit;
    term delayed = encode_constant(m->terms, mutant->inner.sort, NUM_ZERO);
    m->choices.count = 0;
    for (uint32_t step = 0; step < length; step++) {
        const term *good = good_frame(m, step);
        term *spare = m->before;
        m->before = m->now;
        m->now = memcpy(spare, good, c->model_wires * sizeof *good);
        for (wire_id id = 0; id < c->model_wires; id++) {
            if (id == mutant->site) {
                term inner = mutant_wire(m, &mutant->inner, id, step);
                m->now[id] = twisted(m->terms, mutant->twist, inner, delayed);
                delayed = inner;
            } else if (m->matters[id] && is_touched(m, wire_at(c, id), step)) {
                m->now[id] = mutant_wire(m, wire_at(c, id), id, step);
            }
        }
        for (uint32_t i = c->input_count; i < oracle_end(c, m->search->request.oracle); i++) {
            wire_id seen = c->signals.items[i].wire;
            term differs = term_ne(m->terms, m->now[seen], good[seen]);
            vec_push(m->pool, &m->choices,
                     term_and(m->terms, prover_reach(m->prover, step), differs));
        }
        env_charge(m->search->env, 2 * (uint64_t)c->model_wires);
    }
}

static answer solve_mutant(miter *m, uint32_t index, uint32_t length)
{
    flow_search *s = m->search;
    solver_push(m->prover->solver);
    terms_mark mark = terms_here(m->terms);
    unroll_mutant(m, &s->mutants.items[index], length);
    m->assumptions.count = 0;
    answer result = prover_check(m->prover, &m->assumptions, &m->choices);
    if (result == ANSWER_SAT)
        explore_witness(s, prover_witness(m->prover, &s->kept, length), index);
    solver_pop(m->prover->solver);
    terms_rewind(m->terms, mark);
    return result;
}

void solve_mutants(flow_search *s)
{
    const circuit *c = s->circuit;
    const options *o = &s->env->options;
    miter m = {.search = s, .pool = pool_new(s->pool)};
    m.prover = prover_new(m.pool, encode_circuit(m.pool, c), false);
    m.terms = m.prover->terms;
    m.matters = circuit_influence(m.pool, c, s->request.oracle);
    m.good = pool_array(m.pool, term, (size_t)s->request.depth * c->model_wires);
    m.now = pool_array(m.pool, term, c->model_wires);
    m.before = pool_array(m.pool, term, c->model_wires);
    m.prover->end = search_allowance(s, o->lustre_miter_work);
    m.prover->check_work = (m.prover->end - s->env->budget.work) / 32;

    index_vec alive = {0};
    for (uint32_t i = 0; i < s->mutants.count; i++) {
        if (s->records[i].exposed)
            continue;
        vec_push(m.pool, &alive, i);
        uint32_t *other = &alive.items[rng_below(&s->random, alive.count)];
        vec_last(&alive) = *other;
        *other = i;
    }
    for (uint32_t length = 0; length < s->request.depth && s->env->budget.work < m.prover->end;) {
        uint32_t longer = length ? 2 * length : 4;
        for (; length < longer && length < s->request.depth; length++)
            unroll_model(&m, length);
        vec_each (index, &alive) {
            if (s->records[*index].exposed || s->env->budget.work >= m.prover->end ||
                search_stopped(s))
                continue;
            if (solve_mutant(&m, *index, length) == ANSWER_SAT)
                s->env->counters.lustre_solved_mutants += s->records[*index].exposed;
        }
    }
    pool_free(m.pool);
}
