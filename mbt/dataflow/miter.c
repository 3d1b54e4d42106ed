/* Solves for tests that tell a mutant from the model: both are unrolled over the same inputs, and
 * something that the oracle sees must differ. Terms are shared, so the mutant only adds those that
 * its fault reaches. */
#include "mbt/dataflow/prover.h"
#include "mbt/dataflow/search.h"

#include "base/heap.h"
#include "terms/build.h"

enum {
    LENGTH_FACTOR = 4,    /* between the lengths tried: a greater one means fewer, harder checks */
    WIN_WEIGHT = 8,       /* how far the work follows success, rather than being even */
    CHECKS_IN_ROUND = 32, /* more try more mutants, with less work for each */
    MITER_ROUNDS = 4,     /* more let a fruitless search end sooner */
};

/* Most survivors cannot be exposed, and those that can tend to lie together. So the work is shared
 * out as among the arms of a bandit: evenly, but with more for those that have won. */
typedef struct {
    index_vec mutants; /* of one equation, still to be tried */
    uint32_t length;
    uint32_t wins;
    uint64_t work;
} arm;

typedef struct {
    flow_search *search;
    pool *pool;
    term_store *terms;
    prover *prover;
    const bool *matters;
    term *good;         /* a frame of the model's wires for each step */
    term *compared;     /* by step and signal: the step is valid, and the signal known */
    term *now, *before; /* the mutant's frames */
    term_vec assumptions, choices;
    sequence witness;
    vec(arm) arms;
    uint32_t *cleared; /* by mutant: no test of this length exposes it */
} miter;

static term *good_frame(const miter *m, uint32_t step)
{
    return m->good + (size_t)step * m->search->netlist->model_wires;
}

static term *compared_frame(const miter *m, uint32_t step)
{
    return m->compared + (size_t)step * m->search->netlist->signals.count;
}

static void unroll_model(miter *m, uint32_t step)
{
    const encoding *e = m->prover->path.encoding;
    term valid = prover_reach(m->prover, step);
    for (wire_id id = 0; id < e->netlist->model_wires; id++)
        good_frame(m, step)[id] = unrolled(&m->prover->path, e->value[id], step);
    for (uint32_t i = 0; i < oracle_end(e->netlist, m->search->request.oracle); i++) {
        term known = encode_known(e, signal_wire(e->netlist, i)->unknown);
        compared_frame(m, step)[i] =
            term_and(m->terms, valid, unrolled(&m->prover->path, known, step));
    }
}

static term mutant_wire(miter *m, const wire *w, wire_id id, uint32_t step)
{
    if (w->op == WIRE_PRE && step)
        return m->before[w->in[0]];
    if (w->op == WIRE_PRE || !wire_arity(w->op))
        return good_frame(m, step)[id];
    term operands[] = {m->now[w->in[0]], m->now[w->in[1]], m->now[w->in[2]]};
    return encode_operator(m->terms, w->word, w->op, operands);
}

static term apply_twist(term_store *ts, const flow_mutant *mutant, term inner, term delayed)
{
    sort s = sort_of(ts, inner);
    machine_word word = mutant->inner.word;
    switch (mutant->twist) {
    case TWIST_ADD_ONE:
    case TWIST_SUBTRACT_ONE: {
        term change = term_number(ts, s, mutant->twist == TWIST_ADD_ONE ? NUM_ONE : NUM_MINUS_ONE);
        return encode_operator(ts, word, WIRE_ADD, (term[]){inner, change, NO_TERM});
    }
    case TWIST_NEGATE:
        return encode_operator(ts, word, s == SORT_BOOL ? WIRE_NOT : WIRE_NEGATE,
                               (term[]){inner, NO_TERM, NO_TERM});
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
    const netlist *c = m->search->netlist;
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
                m->now[id] = apply_twist(m->terms, mutant, inner, delayed);
                delayed = inner;
            } else if (m->matters[id] && is_touched(m, wire_at(c, id), step)) {
                m->now[id] = mutant_wire(m, wire_at(c, id), id, step);
            }
        }
        for (uint32_t i = c->input_count; i < oracle_end(c, m->search->request.oracle); i++) {
            wire_id seen = c->signals.items[i].wire;
            term differs = term_ne(m->terms, m->now[seen], good[seen]);
            vec_push(m->pool, &m->choices, term_and(m->terms, compared_frame(m, step)[i], differs));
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
        m->witness = prover_witness(m->prover, &s->kept, length);
    solver_pop(m->prover->solver);
    terms_rewind(m->terms, mark);
    return result;
}

/* Each equation's surviving mutants in random order, once for each length: 4, 16 and so on. */
static void make_arms(miter *m)
{
    flow_search *s = m->search;
    const netlist *c = s->netlist;
    index_vec *survivors = pool_array(m->pool, index_vec, c->signals.count + 1);
    for (uint32_t i = 0; i < s->mutants.count; i++) {
        if (s->records[i].exposed)
            continue;
        uint32_t signal = c->origins.items[s->mutants.items[i].site].signal;
        index_vec *group = &survivors[signal == NO_SIGNAL ? c->signals.count : signal];
        vec_push(m->pool, group, i);
        uint32_t *other = &group->items[rng_below(&s->random, group->count)];
        vec_last(group) = *other;
        *other = i;
    }
    for (uint32_t length = 0; length < s->request.depth;) {
        length = length ? LENGTH_FACTOR * length : LENGTH_FACTOR;
        length = length < s->request.depth ? length : s->request.depth;
        for (uint32_t i = 0; i <= c->signals.count; i++)
            if (survivors[i].count)
                vec_push(m->pool, &m->arms, (arm){survivors[i], length, 0, 0});
    }
}

/* An arm starts as if it had spent what a check of its length tends to cost. */
static double arm_priority(const miter *m, const arm *a)
{
    double expected = (double)m->search->netlist->model_wires * a->length * a->length * a->length;
    return (1 + (double)WIN_WEIGHT * a->wins) / (expected + (double)a->work);
}

static void pull(miter *m, arm *a)
{
    flow_search *s = m->search;
    uint32_t index = vec_pop(&a->mutants);
    if (s->records[index].exposed || m->cleared[index] >= a->length)
        return;
    for (uint32_t step = m->prover->path.steps.count; step < a->length; step++)
        unroll_model(m, step);
    uint64_t before = s->env->budget.work;
    answer result = solve_mutant(m, index, a->length);
    a->work += s->env->budget.work - before;
    if (result == ANSWER_SAT) {
        explore_witness(s, m->witness, index);
        a->wins += s->records[index].exposed;
        s->env->counters.lustre_solved_mutants += s->records[index].exposed;
    } else {
        m->cleared[index] = result == ANSWER_UNSAT ? a->length : 0;
    }
}

void solve_mutants(flow_search *s)
{
    const netlist *c = s->netlist;
    mutant_rounds rounds = rounds_start(s, s->env->options.lustre_miter_work, MITER_ROUNDS);
    work_quota quota = search_allowance(s, s->env->options.lustre_miter_work);
    miter m = {.search = s, .pool = pool_new(s->pool)};
    m.prover = prover_new(m.pool, encode_netlist(m.pool, c, UNKNOWNS_SIMULATED), false);
    m.prover->quota = quota;
    m.terms = m.prover->terms;
    m.matters = netlist_influence(m.pool, c, s->request.oracle);
    m.good = pool_array(m.pool, term, (size_t)s->request.depth * c->model_wires);
    m.compared = pool_array(m.pool, term, (size_t)s->request.depth * c->signals.count + 1);
    m.now = pool_array(m.pool, term, c->model_wires);
    m.before = pool_array(m.pool, term, c->model_wires);
    m.cleared = pool_array(m.pool, uint32_t, s->mutants.count);
    make_arms(&m);

    heap queue = {0};
    for (uint32_t i = 0; i < m.arms.count; i++)
        heap_set(m.pool, &queue, i, arm_priority(&m, &m.arms.items[i]));
    while (!heap_is_empty(&queue) && rounds_go_on(s, &rounds)) {
        uint32_t best = heap_pop(&queue);
        m.prover->check_work = rounds.round_end / CHECKS_IN_ROUND;
        pull(&m, &m.arms.items[best]);
        if (m.arms.items[best].mutants.count)
            heap_set(m.pool, &queue, best, arm_priority(&m, &m.arms.items[best]));
    }
    pool_free(m.pool);
}
