#include "sampler/adviser.h"

#include "base/heap.h"

enum {
    FREE_TICKS = 300000, /* for each block */
    ROWS_ON_CREDIT = 64, /* for a call on the whole circuit */
    LOCAL_ROWS_ON_CREDIT = 6,
    CALLS_PER_ROW = 6,
    LOCAL_BONUS = 350000, /* per row, while only neighbourhoods are affordable and goals are open */
    FIRST_REACH = 32,
    LEAST_REACH = 8,
    MOST_PREFERRED = 64,
};

void adviser_restart(adviser *a)
{
    oracle_free(a->whole);
    *a = (adviser){a->space, NULL, FREE_TICKS, FIRST_REACH};
}

static bool is_confined(const adviser *a)
{
    return 3 * a->reach < a->space->circuit->inputs.count;
}

static goal *pick_hard_goal(goals *g, bool is_stuck, rng *random)
{
    enum { PICKS = 8 };
    for (int i = 0; i < PICKS && g->open_count > 0; i++) {
        goal *wanted = goals_pick(g, random);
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
    bool is_flat;
} explorer;

/* A wide gate ties its operands only loosely, so in most searches it counts as far. */
static void discover(explorer *e, gate_id id, double closeness)
{
    if (e->is_near[id] || heap_has(&e->frontier, id))
        return;
    double width = e->circuit->gates.items[id].arity + 1;
    heap_set(e->pool, &e->frontier, id,
             closeness - (e->is_flat ? 1 : width * width) * rng_unit(e->random));
}

/* Marks the gates nearest to one, until they include `reach` inputs. */
static bool *find_neighbourhood(pool *p, const adviser *a, gate_id start, rng *random)
{
    const circuit *c = a->space->circuit;
    explorer e = {p, c, .is_near = pool_array(p, bool, c->gates.count), .random = random};
    e.is_flat = rng_below(random, 4) == 0;
    discover(&e, start, 0);
    for (uint32_t inputs = 0; inputs < a->reach && !heap_is_empty(&e.frontier);) {
        double closeness = e.frontier.entries.items[0].priority;
        gate_id id = heap_pop(&e.frontier);
        const gate *g = &c->gates.items[id];
        e.is_near[id] = true;
        if (g->kind == GATE_INPUT && span_is_point(a->space->limits[id]))
            continue;
        inputs += g->kind == GATE_INPUT;
        for (uint32_t i = 0; i < g->arity; i++)
            discover(&e, g->wires[i].gate, closeness);
        for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++)
            discover(&e, c->uses[u].gate, closeness);
    }
    return e.is_near;
}

static oracle *local_oracle(pool *p, const space *s, const bool *is_near, const wide *point)
{
    span *spans = pool_array(p, span, s->circuit->gates.count);
    memcpy(spans, s->proved, s->circuit->gates.count * sizeof *spans);
    vec_each (input, &s->circuit->inputs)
        if (!is_near[*input])
            spans[*input] = span_at(point[*input]);
    env_charge(p->env, s->circuit->size);
    return oracle_new(p, s->circuit, spans);
}

static void prefer_open_goals(oracle *o, goals *g, const bool *is_near, const wide *point,
                              rng *random)
{
    uint32_t preferred = 0;
    for (uint32_t i = 0; preferred < MOST_PREFERRED && i < g->open_count; i++) {
        goal *wanted = goals_pick(g, random);
        if (is_near ? !is_near[wanted->gate] || wanted->kind == GOAL_EDGE
                    : wanted->kind != GOAL_TRUTH)
            continue;
        span target = goals_aim(g, wanted, point, false, random);
        if (!span_is_empty(target))
            oracle_prefer(o, (restriction){wanted->gate, target});
        preferred++;
    }
}

static answer ask(adviser *a, goals *g, rover *r, restriction hard, bool is_local, uint64_t ticks,
                  rng *random)
{
    const space *s = a->space;
    pool *scratch = pool_new(s->pool);
    const bool *is_near = is_local ? find_neighbourhood(scratch, a, hard.gate, random) : NULL;
    if (!is_local && !a->whole)
        a->whole = oracle_new(s->pool, s->circuit, s->proved);
    oracle *o = is_local ? local_oracle(scratch, s, is_near, r->point) : a->whole;
    oracle_confine(o, s->limits);
    oracle_randomize(o, random);
    prefer_open_goals(o, g, is_near, r->point, random);
    /* A neighbourhood seldom has room for a given goal, but often for some of the preferred ones.
     */
    if (is_local)
        oracle_prefer(o, hard);
    answer found = oracle_ask(o, &hard, !is_local && hard.gate != NO_GATE, ticks);
    if (found == ANSWER_SAT)
        rover_place(r, oracle_point(o));
    pool_free(scratch);
    return found;
}

/* False if a further call for this row is pointless. */
static bool consult(adviser *a, goals *g, rover *r, bool is_stuck, int64_t wage, rng *random)
{
    const budget *spent = &a->space->pool->env->budget;

    goal *wanted = pick_hard_goal(g, is_stuck, random);
    if (!wanted && !is_stuck)
        return false;
    bool is_local = is_confined(a);
    restriction hard =
        wanted ? (restriction){wanted->gate, goals_aim(g, wanted, r->point, !is_local, random)}
               : goals_any(g, r->point, random);
    if (wanted && span_is_empty(hard.span)) {
        wanted->failures += is_local;
        return true;
    }
    is_local &= hard.gate != NO_GATE;

    uint64_t start = spent->work;
    int64_t ticks = FREE_TICKS + wage * (is_local ? LOCAL_ROWS_ON_CREDIT : ROWS_ON_CREDIT);
    answer found = ask(a, g, r, hard, is_local, (uint64_t)ticks, random);
    int64_t cost = (int64_t)(spent->work - start);
    a->ticks -= cost;
    if (wanted && is_local && !span_has(hard.span, r->point[hard.gate]))
        wanted->failures++;
    if (is_local && 3 * cost < ticks)
        a->reach += 1 + a->reach / 16;
    else if ((is_local || found == ANSWER_UNKNOWN) && a->reach > LEAST_REACH)
        a->reach -= a->reach / 8;
    return is_local;
}

void adviser_consult(adviser *a, goals *g, rover *r, bool is_stuck, rng *random)
{
    const space *s = a->space;
    int64_t wage = (int64_t)s->pool->env->options.sample_solver_effort * s->circuit->size;
    a->ticks += wage;
    if (wage > 0 && is_confined(a) && g->open_count > 0 && a->ticks < LOCAL_BONUS)
        a->ticks += LOCAL_BONUS;
    for (int calls = 0; calls < CALLS_PER_ROW && wage > 0 && a->ticks > 0; calls++)
        if (!consult(a, g, r, is_stuck, wage, random))
            break;
}
