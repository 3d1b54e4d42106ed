#include "mbt/dataflow/goals.h"

#include "base/sort.h"
#include "mbt/dataflow/unknown.h"

/* What the users of a wire have said about it. */
typedef struct {
    wire_id active, unmasked; /* NO_WIRE is false */
    wire_id negation;         /* of the wire itself, once that is needed */
    bool tested;              /* it is the condition of an `if` */
    bool inner;               /* it is the operand of a connective */
} wire_context;

typedef struct {
    netlist *netlist;
    wire_context *of; /* by wire of the model */
} goal_builder;

static wire_id and_sensitized(goal_builder *b, wire_id so_far, sensitizer way)
{
    if (way.control == TRUE_WIRE || so_far == NO_WIRE)
        return so_far;
    wire_id *negation = &b->of[way.control].negation;
    if (!way.outcome && *negation == NO_WIRE)
        *negation = netlist_add_logic(b->netlist, WIRE_NOT, way.control, NO_WIRE);
    wire_id open = way.outcome ? way.control : *negation;
    return so_far == TRUE_WIRE ? open : netlist_add_logic(b->netlist, WIRE_AND, so_far, open);
}

static void add_activity(goal_builder *b, wire_id id, wire_id when)
{
    wire_id *active = &b->of[id].active;
    if (*active == NO_WIRE || *active == when || when == TRUE_WIRE)
        *active = when;
    else if (when != NO_WIRE)
        *active = netlist_add_logic(b->netlist, WIRE_OR, *active, when);
}

static bool is_connective(const wire *w)
{
    bool joins = w->op == WIRE_NOT || (w->op >= WIRE_AND && w->op <= WIRE_NE) || w->op >= WIRE_IF;
    return joins && w->written && w->sort == SORT_BOOL && w->operand_sort == SORT_BOOL;
}

/* A constant, a variable or a `pre`. */
static bool is_plain(const netlist *c, wire_id id)
{
    return wire_at(c, wire_source(c, id))->op <= WIRE_PRE;
}

/* An equation, the operand of a `pre` and the clock of a `condact` are active when their node runs.
 */
static void mark_roots(goal_builder *b)
{
    const netlist *c = b->netlist;
    for (wire_id id = 0; id < c->model_wires; id++) {
        const wire *w = wire_at(c, id);
        if (w->op == WIRE_VARIABLE || w->op == WIRE_PRE)
            b->of[w->op == WIRE_PRE ? w->in[0] : id].active = c->origins.items[w->in[0]].clock;
        wire_id clock = c->origins.items[id].clock;
        if (clock != TRUE_WIRE) {
            b->of[clock].active = c->origins.items[clock].clock;
            b->of[wire_at(c, clock)->in[1]].tested = true;
        }
    }
}

static void pass_down(goal_builder *b, wire_id id)
{
    const netlist *c = b->netlist;
    wire w = *wire_at(c, id);
    wire_context here = b->of[id];
    for (uint32_t i = 0; w.op != WIRE_PRE && i < wire_arity(w.op); i++) {
        const wire *operand = wire_at(c, w.in[i]);
        bool has_no_goal = operand->sort != SORT_BOOL && is_plain(c, w.in[i]);
        if (has_no_goal || operand->op == WIRE_VARIABLE || operand->op == WIRE_INPUT)
            continue;
        bool chooses = w.op >= WIRE_IF;
        sensitizer way = wire_sensitizer(&w, i);
        add_activity(b, w.in[i], chooses ? and_sensitized(b, here.active, way) : here.active);
        b->of[w.in[i]].tested |= w.op == WIRE_IF && i == 0;
        if (is_connective(&w) && !(chooses && i == 0)) {
            b->of[w.in[i]].inner = true;
            b->of[w.in[i]].unmasked = and_sensitized(b, here.unmasked, way);
        }
    }
}

static bool is_site(const goal_builder *b, wire_id id, flow_criterion criterion)
{
    const wire *w = wire_at(b->netlist, id);
    const wire_context *here = &b->of[id];
    if (!w->written || w->sort != SORT_BOOL)
        return false;
    if (criterion == CRITERION_BRANCH)
        return here->tested;
    bool is_decision = !here->inner && (here->tested || !(is_plain(b->netlist, id) || w->fixed));
    if (criterion == CRITERION_DECISION)
        return is_decision;
    return (is_decision || here->inner) && !is_connective(w) && !w->fixed;
}

flow_goal_vec flow_goals(netlist *c, flow_criterion criterion)
{
    goal_builder b = {c, pool_array(c->pool, wire_context, c->model_wires)};
    mark_roots(&b);
    flow_goal_vec goals = {0};
    for (wire_id id = c->model_wires; id-- > 0;) {
        wire_context *here = &b.of[id];
        if (!here->inner)
            here->unmasked = here->active;
        pass_down(&b, id);
        if (!is_site(&b, id, criterion))
            continue;
        wire_id counts = criterion >= CRITERION_MCDC ? here->unmasked : here->active;
        wire_id unknown = netlist_either_unknown(c, id, counts);
        vec_push(c->pool, &goals, (flow_goal){id, counts, unknown, true, GOAL_OPEN});
        vec_push(c->pool, &goals, (flow_goal){id, counts, unknown, false, GOAL_OPEN});
    }
    pool_release(c->pool, b.of, c->model_wires * sizeof *b.of);
    sort_items(c->pool, goals.items, goals.count, sizeof *goals.items, compare_in_source, c);
    return goals;
}

lanes goal_observed_lanes(const trace *t, const flow_goal *goal, uint32_t steps)
{
    lanes met = 0;
    for (uint32_t step = 0; step < steps; step++)
        met |= goal_lanes(t, goal, step) & trace_observed(t, step)[goal->site];
    env_spend(t->pool->env, steps);
    return met;
}

const char *goal_describe(arena *a, const netlist *c, const flow_goal *goal)
{
    text out = text_in(a->pool);
    netlist_describe(c, goal->site, &out);
    text_add(&out, goal->outcome ? " is true" : " is false");
    const char *kept = arena_string(a, out.bytes, out.length);
    text_free(&out);
    return kept;
}
