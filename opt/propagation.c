/* Answering by interval propagation, without the solver. A call of the solver costs as much as the
 * problem is large, so one for each variable would take quadratic time.
 *
 * Propagated ranges refute a question, or give a floor that no model is below. A *dive* finds a
 * model by fixing one variable after the other at an end of its range, so that the model is likely
 * to serve the next questions too, and the last few models are kept for those. The evaluator
 * confirms every model. What this leaves open goes to the solver.
 */
#include "analysis/ranges/ranges.h"
#include "opt/confirm.h"
#include "opt/convex.h"
#include "opt/internal.h"

enum {
    FLOOR_TRIES = 2,       /* floors that are refuted and raised before the solver takes over */
    MANY_ASSUMPTIONS = 16, /* this many new ones, and one for this many nodes, are worth a sweep */
    FREE_FAILURES = 2,     /* of dives in a row; each further one doubles the pause, */
    MAX_FAILURES = 16,     /* up to this many */
    COMPLETION_WORK_PER_NODE =
        1 << 12, /* more completes harder dives, and wastes more on failures */
};

struct propagation_state {
    ranges ranges;
    confirmer confirmer;
    vec(ranges_mark) levels; /* before each assumption that the ranges have */
    convex_set *convex;      /* of the assertions; null until it is needed */
    bool was_inset[2];       /* by side: whether the last dive went one step inside */
    uint32_t failures, dives_to_skip;
};

/* ---- Keeping up with the session ---- */

void propagation_start(optimizer *o)
{
    pool *p = pool_new(o->pool);
    propagation_state *s = pool_make(p, propagation_state);
    o->propagation = s;
    s->ranges = ranges_in(p, o->terms);
    s->confirmer.pool = p;
    ranges_assume_all(&s->ranges, solver_assertions(o->solver));
    ranges_sweep(&s->ranges);
    vec_each (n, &s->ranges.nodes)
        if (n->kind == NODE_LEAF)
            memcpy(n->at_root, n->ends, sizeof n->ends);
}

void propagation_end(optimizer *o)
{
    if (o->propagation)
        pool_free(o->propagation->ranges.pool);
    o->propagation = NULL;
    o->earlier_count = 0;
}

static bool is_usable(optimizer *o)
{
    return o->propagation && !ranges_are_stopped(&o->propagation->ranges);
}

/* Gives the ranges the first `count` assumptions. False if they refute them. */
static bool catch_up(optimizer *o, uint32_t count)
{
    propagation_state *s = o->propagation;
    ranges *r = &s->ranges;
    uint32_t kept = o->unchanged < count ? o->unchanged : count;
    if (kept < s->levels.count) {
        ranges_undo(r, s->levels.items[kept]);
        s->levels.count = kept;
    }
    bool are_many = count - s->levels.count >= MANY_ASSUMPTIONS &&
                    count - s->levels.count >= r->nodes.count / MANY_ASSUMPTIONS;
    while (s->levels.count < count) {
        vec_push(r->pool, &s->levels, ranges_here(r));
        if (ranges_are_stopped(r))
            continue;
        ranges_assume(r, o->assumed.items[s->levels.count - 1]);
        /* Those with which the session began stay together, so one sweep serves them all. */
        if (!are_many || s->levels.count > o->given.count)
            ranges_propagate(r);
        else if (s->levels.count == o->given.count)
            ranges_sweep(r);
    }
    o->unchanged = count;
    return are_many ? ranges_sweep(r) : !r->is_empty;
}

/* ---- Earlier models ---- */

static bool all_hold(model *m, const term *formulas, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;)
        if (!model_holds(m, formulas[i]))
            return false;
    return true;
}

bool satisfies_assertions(optimizer *o, model *m)
{
    const term_vec *assertions = solver_assertions(o->solver);
    if (o->propagation)
        return confirm_model(&o->propagation->confirmer, m, assertions);
    return all_hold(m, assertions->items, assertions->count);
}

static model *move_to_front(optimizer *o, uint32_t at)
{
    model *m = o->earlier[at];
    memmove(o->earlier + 1, o->earlier, at * sizeof(model *));
    return o->earlier[0] = m;
}

/* A model that may be overwritten. It does not count among the earlier ones. */
static model *free_model(optimizer *o)
{
    if (o->earlier_count == EARLIER_MODELS)
        o->earlier_count--;
    if (!o->earlier[o->earlier_count])
        o->earlier[o->earlier_count] = model_new(o->pool, o->terms);
    return o->earlier[o->earlier_count];
}

static model *keep_free_model(optimizer *o)
{
    return move_to_front(o, o->earlier_count++);
}

/* The model found changes places with `best`, which stays among the earlier ones. */
void propagation_adopt(optimizer *o)
{
    if (o->found == solver_model(o->solver)) {
        model_copy(free_model(o), o->found);
        o->found = keep_free_model(o);
    }
    o->earlier[0] = o->best;
    if (!o->has_best)
        o->earlier_count = 0;
    o->best = o->found;
}

static bool find_earlier_model(optimizer *o, uint32_t count)
{
    for (uint32_t i = 0; i < o->earlier_count; i++) {
        if (all_hold(o->earlier[i], o->assumed.items, count)) {
            o->found = move_to_front(o, i);
            return true;
        }
    }
    return false;
}

/* ---- Dives ---- */

/* Leaves it to the solver to find functions, strings and the like that fit the fixed leaves. */
static bool complete_by_solver(optimizer *o, uint32_t count, model *m)
{
    ranges *r = &o->propagation->ranges;
    term_vec pins = {0};
    vec_append(r->pool, &pins, o->assumed.items, count);
    vec_each (leaf, &r->leaves) {
        term t = range_node_at(r, *leaf)->term;
        term fixed = value_to_term(o->terms, sort_of(o->terms, t), ranges_value(r, *leaf));
        vec_push(r->pool, &pins, term_eq(o->terms, t, fixed));
    }
    bool paused = limits_pause(o->env, false);
    solver_limit_work(o->solver, (uint64_t)COMPLETION_WORK_PER_NODE * r->nodes.count);
    bool fits = solver_check(o->solver, pins.items, pins.count) == ANSWER_SAT;
    solver_limit_work(o->solver, 0);
    limits_pause(o->env, paused);
    vec_free(r->pool, &pins);
    if (fits)
        model_copy(m, solver_model(o->solver));
    return fits;
}

static bool complete_directly(optimizer *o, uint32_t count, model *m)
{
    ranges_fill_model(&o->propagation->ranges, m);
    return all_hold(m, o->assumed.items, count) && satisfies_assertions(o, m);
}

/* If the last dive put the variables one step in from their bounds and that did not serve the next
 * question, this one leaves them at their bounds. */
static dive_aim next_aim(optimizer *o)
{
    range_side side = o->aim.greatest ? HIGH : LOW;
    bool *was_inset = &o->propagation->was_inset[side];
    *was_inset = o->aim.inset && !*was_inset;
    return (dive_aim){.side = side, .inset = *was_inset};
}

/* Hints can fit the ranges and still not hold together. So after failures, only those are taken
 * that hold in `best`. */
static bool assume_hints(optimizer *o)
{
    propagation_state *s = o->propagation;
    term_vec hints = {0};
    vec_each (hint, &o->aim.hints)
        if (s->failures < FREE_FAILURES || (o->has_best && model_holds(o->best, *hint)))
            vec_push(s->ranges.pool, &hints, *hint);
    bool is_possible = ranges_assume_hints(&s->ranges, &hints);
    vec_free(s->ranges.pool, &hints);
    return is_possible;
}

/* Looks for a model of the first `count` assumptions, which the ranges have. It starts at the leaf
 * `first`, since the next questions are likely about those after it. */
static bool dive(optimizer *o, uint32_t count, uint32_t first, bool may_ask_solver)
{
    propagation_state *s = o->propagation;
    ranges *r = &s->ranges;
    if (s->dives_to_skip > 0) {
        s->dives_to_skip--;
        return false;
    }
    ranges_mark mark = ranges_here(r);
    bool is_possible = assume_hints(o);
    ranges_list_leaves(r);
    if (r->is_opaque && (!may_ask_solver || r->leaves.count == 0)) {
        ranges_undo(r, mark);
        return false;
    }
    model *m = free_model(o);
    bool found = is_possible && ranges_dive(r, next_aim(o), first) &&
                 (r->is_opaque ? complete_by_solver(o, count, m) : complete_directly(o, count, m));
    ranges_undo(r, mark);
    ranges_give_credit(r);
    if (found) {
        s->failures /= 2;
        o->found = keep_free_model(o);
        return true;
    }
    if (s->failures < MAX_FAILURES)
        s->failures++;
    if (s->failures > FREE_FAILURES)
        s->dives_to_skip = 1U << (s->failures - FREE_FAILURES);
    return false;
}

/* ---- Questions ---- */

static answer decide(optimizer *o, uint32_t count, uint32_t first, bool may_ask_solver)
{
    propagation_state *s = o->propagation;
    if (!catch_up(o, count))
        return ANSWER_UNSAT;
    if (ranges_are_stopped(&s->ranges))
        return ANSWER_UNKNOWN;
    if (find_earlier_model(o, count))
        return ANSWER_SAT;
    if (s->ranges.is_opaque && !may_ask_solver)
        return ANSWER_UNKNOWN;
    if (s->dives_to_skip == 0 && !ranges_sweep(&s->ranges))
        return ANSWER_UNSAT;
    return dive(o, count, first, may_ask_solver) ? ANSWER_SAT : ANSWER_UNKNOWN;
}

answer propagation_decide(optimizer *o, uint32_t count)
{
    return is_usable(o) ? decide(o, count, NO_NODE, false) : ANSWER_UNKNOWN;
}

bool propagation_is_nonlinear(const optimizer *o)
{
    return o->propagation && o->propagation->ranges.is_nonlinear;
}

typedef struct {
    range_search search; /* first, so that it leads back here */
    optimizer *owner;
    const optimizer_question *question;
} pruning_call;

static void consider_point(range_search *search)
{
    const pruning_call *c = (pruning_call *)search;
    optimizer *o = c->owner;
    model *m = free_model(o);
    if (!complete_directly(o, c->question->count, m))
        return;
    num reached = search->minimizes ? model_number(m, c->question->lowered) : NUM_ZERO;
    if (search->has_model && !num_less(reached, search->least))
        return;
    search->has_model = true;
    search->least = num_copy(&o->numbers, reached);
    o->found = keep_free_model(o);
}

answer propagation_search(optimizer *o, const optimizer_question *q, work_quota allowed,
                          bool *is_stuck)
{
    ranges *r = &o->propagation->ranges;
    pruning_call c = {{.quota = allowed, .consider = consider_point}, o, q};
    c.search.side = o->aim.greatest ? HIGH : LOW;
    if (!catch_up(o, q->count))
        return ANSWER_UNSAT;
    if (q->lowered != NO_TERM)
        c.search.objective = ranges_view(r, q->lowered);
    c.search.minimizes = !num_is_zero(c.search.objective.scale);
    ranges_list_leaves(r);
    *is_stuck = r->is_opaque || ranges_are_stopped(r);
    if (*is_stuck)
        return ANSWER_UNKNOWN;
    if (!ranges_sweep(r))
        return ANSWER_UNSAT;
    o->env->counters.opt_prunings++;
    bool is_complete = ranges_search(r, &c.search);
    *is_stuck = c.search.is_stuck;
    if (!c.search.has_model)
        return is_complete ? ANSWER_UNSAT : ANSWER_UNKNOWN;
    o->is_least = is_complete;
    if (q->lowered != NO_TERM)
        *q->found = (local_minimum){.reached = model_number(o->found, q->lowered)};
    return ANSWER_SAT;
}

void propagation_note_check(optimizer *o)
{
    if (o->propagation)
        ranges_give_credit(&o->propagation->ranges);
}

/* Null if anything is assumed. */
static convex_set *convex_set_for(optimizer *o)
{
    propagation_state *s = o->propagation;
    for (uint32_t i = o->assumed.count; i-- > 0;)
        if (o->assumed.items[i] != TRUE_TERM)
            return NULL;
    catch_up(o, 0);
    if (!s->convex)
        s->convex = convex_set_of(&s->ranges);
    return s->convex;
}

bool propagation_is_gapless(optimizer *o, term t)
{
    convex_set *c = is_usable(o) && kind_of(o->terms, t) == TERM_VAR ? convex_set_for(o) : NULL;
    return c && c->is_gapless;
}

/* Whether some model has the term at a floor, which is then `least`. With a node as `first`, the
 * ranges and a dive may have to decide that; with NO_NODE, only the models at hand are tried. */
static answer attain(optimizer *o, term t, num floor, uint32_t first, num *least)
{
    if (num_equal(floor, *least))
        return ANSWER_SAT;
    uint32_t count = optimizer_stage(o, term_le(o->terms, t, term_constant(o->terms, floor)));
    answer found = ANSWER_UNKNOWN;
    if (first != NO_NODE)
        found = decide(o, count, first, true);
    else if (find_earlier_model(o, count))
        found = ANSWER_SAT;
    if (found == ANSWER_SAT) {
        optimizer_adopt(o);
        *least = num_copy(&o->numbers, floor);
    }
    return found;
}

static num floor_at(optimizer *o, range_view view, range_end end)
{
    return num_add_product(&o->numbers, view.offset, view.scale, end.at);
}

/* The floor that a leaf has without any assumption needs no propagation. */
static bool attain_root_floor(optimizer *o, term t, num *least)
{
    range_view view = ranges_view(&o->propagation->ranges, t);
    const range_node *n = range_node_at(&o->propagation->ranges, view.node);
    range_side side = range_side_times(LOW, view.scale);
    if (n->kind != NODE_LEAF)
        return false;
    o->aim.greatest = side == HIGH;
    return n->at_root[side].kind == RANGE_CLOSED &&
           attain(o, t, floor_at(o, view, n->at_root[side]), NO_NODE, least) == ANSWER_SAT;
}

static bool attain_floor(optimizer *o, term t, num *least)
{
    ranges *r = &o->propagation->ranges;
    catch_up(o, o->assumed.count);
    range_view view = ranges_view(r, t);
    range_side side = range_side_times(LOW, view.scale);
    for (uint32_t i = 0; i < FLOOR_TRIES && ranges_refresh(r, view.node); i++) {
        range_end end = range_node_at(r, view.node)->ends[side];
        if (end.kind != RANGE_CLOSED)
            break;
        answer found = attain(o, t, floor_at(o, view, end), view.node, least);
        if (found != ANSWER_UNSAT)
            return found == ANSWER_SAT;
        catch_up(o, o->assumed.count);
        ranges_narrow(r, view.node, side, (range_end){end.at, RANGE_OPEN});
    }
    return false;
}

/* For a variable without a least value, among bounds on variables and their differences. */
static bool fall_among_differences(optimizer *o, term t, optimum *least)
{
    ranges *r = &o->propagation->ranges;
    catch_up(o, o->assumed.count);
    range_view view = ranges_view(r, t);
    range_side side = range_side_times(LOW, view.scale);
    if (!is_usable(o))
        return false;
    if (ranges_show_unbounded(r, view.node, side))
        *least = (optimum){.kind = OPTIMUM_UNBOUNDED};
    else if (ranges_show_approached(r, view.node, side, o->best))
        *least = (optimum){.kind = OPTIMUM_STRICT,
                           .value = floor_at(o, view, range_node_at(r, view.node)->ends[side])};
    return least->kind != OPTIMUM_ATTAINED;
}

bool propagation_minimize(optimizer *o, term t, num known, optimum *least)
{
    *least = (optimum){.kind = OPTIMUM_ATTAINED, .value = known};
    if (!is_usable(o) || is_measure_of_bits(o->terms, t))
        return false;
    convex_set *convex = convex_set_for(o);
    if (attain_root_floor(o, t, &least->value) || attain_floor(o, t, &least->value) ||
        fall_among_differences(o, t, least))
        return true;
    if (!convex || !catch_up(o, 0))
        return false;
    ranges *r = &o->propagation->ranges;
    range_view view = ranges_view(r, t);
    const range_node *n = range_node_at(r, view.node);
    range_side side = range_side_times(LOW, view.scale);
    if (!convex_set_approaches(convex, view.node, side))
        return false;
    *least = (optimum){.kind = OPTIMUM_UNBOUNDED};
    if (n->ends[side].kind == RANGE_OPEN)
        *least = (optimum){.kind = OPTIMUM_STRICT, .value = floor_at(o, view, n->ends[side])};
    return true;
}

void propagation_follow_hints(optimizer *o)
{
    if (is_usable(o) && catch_up(o, o->assumed.count) && o->propagation->dives_to_skip == 0 &&
        ranges_sweep(&o->propagation->ranges) && dive(o, o->assumed.count, NO_NODE, true))
        optimizer_adopt(o);
}

void propagation_find_conflicts(optimizer *o, const term *formulas, uint32_t count,
                                conflict_pair_fn report, void *context)
{
    if (!o->propagation)
        propagation_start(o);
    ranges *r = &o->propagation->ranges;
    catch_up(o, o->assumed.count);
    ranges_mark before = ranges_here(r);
    for (uint32_t i = 0; i < count; i++)
        ranges_node(r, formulas[i]);
    ranges_sweep(r);
    for (uint32_t i = 0; i < count && is_usable(o); i++) {
        ranges_mark mark = ranges_here(r);
        ranges_fix(r, ranges_node(r, formulas[i]), NUM_ONE);
        if (!ranges_propagate(r))
            report(context, formulas[i], formulas[i]);
        for (uint32_t k = mark.changes; k < r->changes.count && !r->is_empty; k++) {
            term t = range_node_at(r, r->changes.items[k].node)->term;
            if (t != NO_TERM && sort_of(o->terms, t) == SORT_BOOL &&
                r->changes.items[k].side == HIGH)
                report(context, formulas[i], t);
        }
        ranges_undo(r, mark);
    }
    ranges_undo(r, before);
}
