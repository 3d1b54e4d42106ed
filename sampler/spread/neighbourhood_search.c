#include "sampler/spread/neighbourhood_search.h"

#include "base/heap.h"

enum {
    FREE_TICKS = 300000, /* for each block to start with, and added to the limit of each call */
    ROWS_ON_CREDIT = 64, /* a call on the whole circuit may cost what so many rows earn, */
    LOCAL_ROWS_ON_CREDIT = 6, /* and one on a neighbourhood so many */
    CALLS_PER_ROW = 6,        /* on neighbourhoods; the whole circuit gets one */
    LOCAL_BONUS = 350000, /* per row, while only neighbourhoods are affordable and goals are open */
    FIRST_SIZE = 32,      /* of a neighbourhood; larger ones meet more goals, and cost more */
    LEAST_SIZE = 8,
    MOST_PREFERRED = 64, /* open goals that one call is given as hints */
};

void lns_restart(neighbourhood_search *lns)
{
    oracle_free(lns->whole);
    *lns = (neighbourhood_search){lns->space, NULL, FREE_TICKS, FIRST_SIZE};
}

static bool needs_neighbourhoods(const neighbourhood_search *lns)
{
    return 3 * lns->size < lns->space->circuit->inputs.count;
}

static spread_goal *pick_hard_goal(spread_goals *g, bool is_stuck, rng *random)
{
    enum { PICKS = 8 };
    for (int i = 0; i < PICKS && g->open_count > 0; i++) {
        spread_goal *wanted = spread_goals_pick(g, random);
        if (is_stuck || wanted->failures >= HARD_FAILURES)
            return wanted;
    }
    return NULL;
}

typedef struct {
    pool *pool;
    const circuit *circuit;
    heap frontier;
    bool *is_near; /* by gate */
    rng *random;
    bool ignores_width;
} neighbourhood_finder;

/* A gate with many operands ties them only loosely, so it usually counts as far away. */
static void discover(neighbourhood_finder *e, gate_id id, double closeness)
{
    if (e->is_near[id] || heap_has(&e->frontier, id))
        return;
    double width = e->circuit->gates.items[id].arity + 1;
    heap_set(e->pool, &e->frontier, id,
             closeness - (e->ignores_width ? 1 : width * width) * rng_unit(e->random));
}

/* Marks the gates nearest to one, until they include `size` inputs. */
static bool *find_neighbourhood(pool *p, const neighbourhood_search *lns, gate_id start,
                                rng *random)
{
    const circuit *c = lns->space->circuit;
    neighbourhood_finder e = {p, c, .is_near = pool_array(p, bool, c->gates.count),
                              .random = random};
    e.ignores_width = rng_below(random, 4) == 0;
    discover(&e, start, 0);
    for (uint32_t inputs = 0; inputs < lns->size && !heap_is_empty(&e.frontier);) {
        double closeness = e.frontier.entries.items[0].priority;
        gate_id id = heap_pop(&e.frontier);
        const int_gate *g = &c->gates.items[id];
        e.is_near[id] = true;
        if (g->kind == CIRCUIT_INPUT && span_is_point(lns->space->limits[id]))
            continue;
        if (g->kind == CIRCUIT_INPUT)
            inputs++;
        for (uint32_t i = 0; i < g->arity; i++)
            discover(&e, g->wires[i].gate, closeness);
        for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++)
            discover(&e, c->uses[u].gate, closeness);
    }
    return e.is_near;
}

static oracle *local_oracle(pool *p, const sample_space *s, const bool *is_near, const wide *point)
{
    span *spans = pool_array(p, span, s->circuit->gates.count);
    memcpy(spans, s->proved, s->circuit->gates.count * sizeof *spans);
    vec_each (input, &s->circuit->inputs)
        if (!is_near[*input])
            spans[*input] = span_at(point[*input]);
    env_charge(p->env, s->circuit->size);
    return oracle_new(p, s->circuit, spans);
}

/* `is_near` is null for the whole circuit. */
static void prefer_open_goals(oracle *o, spread_goals *g, const bool *is_near, const wide *point,
                              rng *random)
{
    uint32_t preferred = 0;
    for (uint32_t i = 0; preferred < MOST_PREFERRED && i < g->open_count; i++) {
        spread_goal *wanted = spread_goals_pick(g, random);
        bool suits = is_near ? is_near[wanted->gate] && wanted->kind != SPREAD_EDGE
                             : wanted->kind == SPREAD_TRUTH;
        if (!suits)
            continue;
        span target = spread_goals_aim(g, wanted, point, false, random);
        if (!span_is_empty(target))
            oracle_prefer(o, (restriction){wanted->gate, target});
        preferred++;
    }
}

static answer ask(neighbourhood_search *lns, spread_goals *g, local_search *ls, restriction hard,
                  bool is_local, uint64_t ticks, rng *random)
{
    const sample_space *s = lns->space;
    pool *scratch = pool_new(s->pool);
    const bool *is_near = is_local ? find_neighbourhood(scratch, lns, hard.gate, random) : NULL;
    if (!is_local && !lns->whole)
        lns->whole = oracle_new(s->pool, s->circuit, s->proved);
    oracle *o = is_local ? local_oracle(scratch, s, is_near, ls->point) : lns->whole;
    oracle_confine(o, s->limits);
    oracle_randomize(o, random);
    prefer_open_goals(o, g, is_near, ls->point, random);
    /* A neighbourhood seldom has room for the hard goal, so there it is only one more hint. */
    if (is_local)
        oracle_prefer(o, hard);
    bool is_assumed = !is_local && hard.gate != NO_GATE;
    answer found = oracle_ask(o, &hard, is_assumed ? 1 : 0, ticks);
    if (found == ANSWER_SAT)
        local_search_place(ls, oracle_point(o));
    pool_free(scratch);
    return found;
}

/* False if a further call for this row is pointless. */
static bool call_solver(neighbourhood_search *lns, spread_goals *g, local_search *ls, bool is_stuck,
                        int64_t income, rng *random)
{
    const budget *spent = &lns->space->pool->env->budget;
    spread_goal *wanted = pick_hard_goal(g, is_stuck, random);
    if (!wanted && !is_stuck)
        return false;
    bool is_local = needs_neighbourhoods(lns);
    restriction hard =
        wanted
            ? (restriction){wanted->gate, spread_goals_aim(g, wanted, ls->point, !is_local, random)}
            : spread_goals_any(g, ls->point, random);
    if (wanted && span_is_empty(hard.span)) {
        if (is_local)
            wanted->failures++;
        return true;
    }
    is_local = is_local && hard.gate != NO_GATE;

    uint64_t start = spent->work;
    int64_t ticks = FREE_TICKS + income * (is_local ? LOCAL_ROWS_ON_CREDIT : ROWS_ON_CREDIT);
    answer found = ask(lns, g, ls, hard, is_local, (uint64_t)ticks, random);
    int64_t cost = (int64_t)(spent->work - start);
    lns->ticks -= cost;
    if (wanted && is_local && !span_has(hard.span, ls->point[hard.gate]))
        wanted->failures++;
    if (is_local && 3 * cost < ticks)
        lns->size += 1 + lns->size / 16;
    else if ((is_local || found == ANSWER_UNKNOWN) && lns->size > LEAST_SIZE)
        lns->size -= lns->size / 8;
    return is_local;
}

void lns_step(neighbourhood_search *lns, spread_goals *g, local_search *ls, bool is_stuck,
              rng *random)
{
    const sample_space *s = lns->space;
    int64_t income = (int64_t)s->pool->env->options.sample_solver_effort * s->circuit->size;
    lns->ticks += income;
    if (income > 0 && needs_neighbourhoods(lns) && g->open_count > 0 && lns->ticks < LOCAL_BONUS)
        lns->ticks += LOCAL_BONUS;
    for (int calls = 0; calls < CALLS_PER_ROW && income > 0 && lns->ticks > 0; calls++)
        if (!call_solver(lns, g, ls, is_stuck, income, random))
            break;
}
