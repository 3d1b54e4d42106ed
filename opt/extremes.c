/* Groups with one degree of freedom (lines) and small polytopes are solved in closed form; each
 * other group gets a session of the optimiser, in which its slots are settled in order. */
#include "opt/extremes.h"

#include "analysis/polytope.h"
#include "base/sort.h"
#include "base/trace.h"
#include "opt/partition.h"
#include "terms/bitvectors.h"

struct extremes {
    pool *pool;
    term_store *terms;
    partition parts;
    const problem *problem;
    const extremes_request *request;
    arena *data; /* the components' arena, so it lasts for one call */

    term anchor;    /* a variable that is linked to every objective, or NO_TERM */
    uint32_t *rank; /* by slot: when it is settled; null if in its own order */
    index_vec hard; /* the groups that need a solver */

    extreme_row result;
    value *row;
    optimum_kind *ends;
};

extremes *extremes_new(pool *parent, term_store *ts)
{
    pool *p = pool_new(parent);
    extremes *x = pool_make(p, extremes);
    x->pool = p;
    x->terms = ts;
    x->parts = partition_in(p, ts);
    x->data = &x->parts.components.data;
    x->result.model = model_new(p, ts);
    return x;
}

static uint32_t rank_of(const extremes *x, uint32_t m)
{
    if (!x->rank)
        return m;
    return m < x->problem->slots.count ? x->rank[m] : UINT32_MAX;
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    uint32_t first = rank_of(context, *(const uint32_t *)a);
    uint32_t second = rank_of(context, *(const uint32_t *)b);
    return (first > second) - (first < second);
}

/* The first so many members of the group, in the order in which they are settled. */
static const uint32_t *ranked_members(extremes *x, const group *g, uint32_t count)
{
    if (!x->rank)
        return g->members;
    uint32_t *members = arena_copy(x->data, g->members, count * sizeof *members);
    sort_items(x->pool, members, count, sizeof *members, compare_ranks, x);
    return members;
}

static void set_member(extremes *x, uint32_t m, value v)
{
    model_set(x->result.model, x->parts.components.members.items[m].variable, v);
    if (m < x->problem->slots.count)
        x->row[m] = v;
}

/* ---- Lines, on which every member is `offset + slope * parameter` ---- */

/* The member that is settled first among those that the parameter moves; it decides the rest. */
static const member *leader_of(const extremes *x, const group *g)
{
    const member *members = x->parts.components.members.items;
    const member *leader = NULL;
    for (uint32_t i = 0; i < g->member_count; i++) {
        uint32_t m = g->members[i];
        if (!num_is_zero(members[m].slope) &&
            (!leader || rank_of(x, m) < rank_of(x, (uint32_t)(leader - members))))
            leader = &members[m];
    }
    return leader;
}

/* False if the value that the epsilon or the range suggests is not valid. */
static bool extreme_parameter(extremes *x, const group *g, const member *leader, num *parameter)
{
    arena *a = x->data;
    const value_order *order = &x->request->order;
    bool upwards = order->greatest == (num_sign(leader->slope) > 0);
    const interval *outer = &g->line.items[upwards ? g->line.count - 1 : 0];
    end_kind end = upwards ? outer->high_end : outer->low_end;
    *parameter = upwards ? outer->high : outer->low;
    if (end == END_CLOSED)
        return true;

    uint32_t m = (uint32_t)(leader - x->parts.components.members.items);
    if (m >= x->problem->slots.count || x->request->any)
        return false;
    if (end == END_OPEN) {
        num inwards = order->greatest ? num_neg(a, order->epsilon) : order->epsilon;
        if (!num_is_one(leader->slope))
            inwards = num_div(a, inwards, leader->slope);
        *parameter = num_add(a, *parameter, inwards);
    } else {
        value_order scaled = value_order_for(a, order, &x->problem->slots.items[m]);
        num target = order->greatest ? scaled.high : scaled.low;
        *parameter = num_div(a, num_sub(a, target, leader->offset), leader->slope);
    }
    if ((g->whole && !num_is_int(*parameter)) || !intervals_contain(g->line, *parameter))
        return false;
    x->ends[m] = end == END_OPEN ? OPTIMUM_STRICT : OPTIMUM_UNBOUNDED;
    return true;
}

/* False if the group needs a solver. */
static bool settle_line(extremes *x, group *g)
{
    components *st = &x->parts.components;
    if (!x->terms->env->options.opt_lines || !components_solve_line(st, g))
        return false;
    if (g->line.count == 0) {
        x->result.answer = ANSWER_UNSAT;
        trace_shortcut(x->terms->env, "intervals", g->member_count, false);
        return true;
    }
    const member *leader = leader_of(x, g);
    num parameter = NUM_ZERO;
    if (leader && !extreme_parameter(x, g, leader, &parameter))
        return false;
    for (uint32_t i = 0; i < g->member_count; i++) {
        const member *m = &st->members.items[g->members[i]];
        set_member(x, g->members[i], member_value(x->data, x->terms, m, parameter));
    }
    x->terms->env->counters.opt_lines_solved++;
    trace_shortcut(x->terms->env, "intervals", g->member_count, true);
    return true;
}

/* ---- Other groups ---- */

/* False if the group needs a solver. */
static bool settle_polytope(extremes *x, const group *g)
{
    polytope p;
    int64_t point[MAX_POLYTOPE_VARIABLES];
    const uint32_t *order = ranked_members(x, g, g->member_count);
    if (!x->terms->env->options.opt_lines || !polytope_start(&p, &x->parts.components, g, order))
        return false;
    arena_mark before = arena_here(x->data);
    bool is_found = polytope_find_extreme(&p, x->request->order.greatest, point);
    arena_rewind(x->data, before);
    for (uint32_t i = 0; is_found && i < g->member_count; i++)
        set_member(x, order[i], polytope_value(&p, i, point[i]));
    if (!polytope_suits(&p))
        return false;
    if (!is_found)
        x->result.answer = ANSWER_UNSAT;
    trace_shortcut(x->terms->env, "elimination", g->member_count, is_found);
    return true;
}

static group *group_at(const extremes *x, uint32_t index)
{
    return &x->parts.components.groups.items[index];
}

static group *anchored_group(const extremes *x)
{
    return x->anchor ? group_at(x, components_group_of(&x->parts.components, x->anchor)) : NULL;
}

static void take_values(extremes *x, const group *g)
{
    partition_read(&x->parts, g, x->data, x->row);
    for (uint32_t i = 0; i < g->member_count; i++) {
        term variable = x->parts.components.members.items[g->members[i]].variable;
        if (!term_definition(x->terms, variable))
            model_set(x->result.model, variable, model_eval(x->parts.optimizer->best, variable));
    }
    x->result.reason = partition_reason(&x->parts, x->data, x->result.reason);
}

static term_vec list_reads(pool *p, const extremes *x, const group *g)
{
    const term_store *ts = x->terms;
    term_vec reads = {0};
    walker w = walker_in(p, ts);
    for (uint32_t i = 0; i < g->formula_count; i++) {
        walker_add(&w, x->parts.components.formulas.items[g->formulas[i]]);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            bool is_call = kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t));
            if (operator_of(ts, t)->is_lookup && !is_call)
                vec_push(p, &reads, t);
        }
    }
    return reads;
}

/* Arrays and functions have no order of their own, so the places that are read are settled. Each
 * takes a check of the whole group, so beyond an allowance of work the rest stay as they are. */
static void settle_reads(extremes *x, const group *g)
{
    enum { READING_WORK = 1 << 25, WORK_PER_TERM = 1000 };
    const term_store *ts = x->terms;
    optimizer *o = x->parts.optimizer;
    work_quota quota = quota_of(ts->env, READING_WORK + (uint64_t)WORK_PER_TERM * terms_count(ts));
    pool *scratch = pool_new(x->pool);
    term_vec reads = list_reads(scratch, x, g);
    for (uint32_t at = 0;
         at < reads.count && !quota_is_spent(ts->env, quota) && !optimizer_must_stop(o);) {
        uint32_t settled = optimizer_settle_words(o, reads.items + at, reads.count - at,
                                                  x->request->order.greatest);
        if (settled == 0)
            optimizer_settle(o, reads.items[at], &x->request->order);
        at += settled > 0 ? settled : 1;
    }
    pool_free(scratch);
}

static void settle_slot(extremes *x, uint32_t index)
{
    optimizer *o = x->parts.optimizer;
    const slot *s = &x->problem->slots.items[index];
    x->ends[index] = limits_reached(o->env) ? OPTIMUM_UNPROVED : OPTIMUM_ATTAINED;
    if (limits_reached(o->env) || !model_holds(o->best, s->in_use))
        return;
    value_order order = value_order_for(x->data, &x->request->order, s);
    bool was_proved = !o->reason;
    x->ends[index] = optimizer_settle(o, s->variable, &order);
    sort of = sort_of(x->terms, s->variable);
    if (was_proved && o->reason && (sort_is_numeric(of) || sort_is_bits(x->terms, of))) {
        x->result.open_slot = index;
        x->result.open = optimum_copy(x->data, o->settled);
    }
}

/* Returns how many of the first slots it settled at once. A block that fails is halved. */
static uint32_t settle_block(extremes *x, const uint32_t *slots, uint32_t most)
{
    optimizer *o = x->parts.optimizer;
    term *numbers = arena_array(x->data, term, most);
    uint32_t count = 0;
    for (; count < most; count++) {
        numbers[count] = x->problem->slots.items[slots[count]].variable;
        if (!sort_is_numeric(sort_of(x->terms, numbers[count])))
            break;
    }
    for (; count >= (uint32_t)o->env->options.opt_block && !o->reason; count /= 2)
        if (optimizer_settle_block(o, numbers, count, x->request->order.greatest))
            return count;
    return 0;
}

/* Long runs of numbers go in blocks, which double while they succeed. In a large group that starts
 * only once single slots have been seen to need checks, since propagation is cheaper still. */
static void settle_slots(extremes *x, const group *g)
{
    optimizer *o = x->parts.optimizer;
    uint32_t count = partition_slot_count(&x->parts, g);
    const uint32_t *slots = ranked_members(x, g, count);
    term *variables = arena_array(x->data, term, count);
    for (uint32_t i = 0; i < count; i++)
        variables[i] = x->problem->slots.items[slots[i]].variable;
    bool has_table = false;
    bool needs_checks = !o->propagation;
    uint32_t least_block = (uint32_t)o->env->options.opt_block;
    for (uint32_t at = 0, most = count; at < count;) {
        uint32_t settled =
            optimizer_settle_words(o, variables + at, count - at, x->request->order.greatest);
        at += settled;
        if (settled == 0 && needs_checks && !propagation_is_nonlinear(o)) {
            settled = settle_block(x, slots + at, most < count - at ? most : count - at);
            most = settled > 0 ? 2 * settled : least_block;
            at += settled;
        }
        uint64_t checks_before = o->env->counters.opt_probes;
        for (uint32_t i = 0; settled == 0 && i < least_block && at < count; i++, at++) {
            if (i > 0 && term_width(x->terms, variables[at]) > 0)
                break; /* it may start a run of bit-vectors */
            has_table |= sort_is_table(x->terms, sort_of(x->terms, variables[at]));
            settle_slot(x, slots[at]);
        }
        needs_checks =
            settled > 0 || o->env->counters.opt_probes - checks_before >= least_block / 2;
    }
    if (has_table)
        settle_reads(x, g);
    if (limits_reached(o->env) && !o->reason)
        o->reason = limits_reason(o->env);
}

static bool start_session(extremes *x, const group *g, bool last)
{
    x->result.answer = partition_visit(&x->parts, g, NULL, 0, last);
    x->result.reason = partition_reason(&x->parts, x->data, x->result.reason);
    return x->result.answer == ANSWER_SAT;
}

static void meet_objectives(extremes *x)
{
    optimizer *o = x->parts.optimizer;
    uint32_t count = x->problem->objectives.count;
    optimizer_set_epsilon(o, x->request->order.epsilon);
    const optimum *found = optimizer_meet(o, x->problem->objectives.items, count, PRIORITY_LEX);
    optimum *kept = arena_copy(x->data, found, count * sizeof *found);
    for (uint32_t i = 0; i < count; i++)
        kept[i] = optimum_copy(x->data, kept[i]);
    x->result.optima = kept;
}

/* Every group gets some values before any is optimised, so that a limit leaves a whole row. */
static void settle_hard_groups(extremes *x)
{
    for (uint32_t i = 1; i < x->hard.count; i++) {
        if (!start_session(x, group_at(x, x->hard.items[i]), false))
            return;
        if (x->request->any)
            optimizer_tidy(x->parts.optimizer);
        take_values(x, group_at(x, x->hard.items[i]));
    }
    for (uint32_t i = 0; i < x->hard.count; i++) {
        const group *g = group_at(x, x->hard.items[i]);
        if (i > 0 && x->request->any)
            return;
        if (!start_session(x, g, i + 1 == x->hard.count)) {
            if (i == 0)
                return;
            x->result.answer = ANSWER_SAT;
            continue;
        }
        if (g == anchored_group(x))
            meet_objectives(x);
        if (x->request->any)
            optimizer_tidy(x->parts.optimizer);
        else
            settle_slots(x, g);
        take_values(x, g);
    }
}

/* ---- Rows ---- */

static void link_objectives(extremes *x, bool for_front)
{
    components *st = &x->parts.components;
    x->anchor = NO_TERM;
    if (!for_front && x->problem->objectives.count == 0)
        return;
    x->anchor = term_skolem(x->terms, SORT_BOOL, SKOLEM_OTHER, 0, 0);
    components_link(st, x->anchor, x->anchor);
    vec_each (goal, &x->problem->objectives) {
        if (goal->kind != OBJECTIVE_PREFERENCES)
            components_link(st, x->anchor, goal->term);
        vec_each (soft, &goal->preferences)
            components_link(st, x->anchor, soft->formula);
    }
    for (uint32_t i = 0; for_front && i < x->request->first_count; i++)
        components_link(st, x->anchor, x->problem->slots.items[x->request->first[i]].variable);
}

static void rank_slots(extremes *x)
{
    uint32_t count = x->problem->slots.count;
    uint32_t first_count = x->request->first_count;
    x->rank = first_count ? arena_array(x->data, uint32_t, count) : NULL;
    for (uint32_t i = 0; first_count && i < count; i++)
        x->rank[i] = first_count + i;
    for (uint32_t i = first_count; i-- > 0;)
        x->rank[x->request->first[i]] = i;
}

static void begin(extremes *x, const problem *p, const extremes_request *request, bool for_front)
{
    x->problem = p;
    x->request = request;
    partition_load(&x->parts, p, false);
    link_objectives(x, for_front);
    components_split(&x->parts.components);
    rank_slots(x);
    x->row = arena_array(x->data, value, p->slots.count);
    x->ends = arena_array(x->data, optimum_kind, p->slots.count);
    for (uint32_t i = 0; i < p->slots.count; i++)
        x->ends[i] = OPTIMUM_ATTAINED;
    model_clear(x->result.model);
    x->result = (extreme_row){ANSWER_SAT, .model = x->result.model, .row = x->row, .ends = x->ends};
    x->hard.count = 0;
}

/* Settles the lines and polytopes, and adds the other groups but the anchored one to the hard ones.
 */
static void settle_groups(extremes *x)
{
    components *st = &x->parts.components;
    const group *anchored = anchored_group(x);
    for (uint32_t i = 0; i < st->groups.count && x->result.answer == ANSWER_SAT; i++)
        if (group_at(x, i) != anchored && !settle_line(x, group_at(x, i)) &&
            !settle_polytope(x, group_at(x, i)))
            vec_push(x->pool, &x->hard, i);
    if (x->result.answer == ANSWER_SAT && x->hard.count > 0) {
        limits_pause(x->terms->env, true);
        settle_hard_groups(x);
        partition_leave(&x->parts);
    }
}

static void check_row(extremes *x)
{
    vec_each (c, &x->problem->constraints) {
        if (x->result.answer == ANSWER_SAT && !model_holds(x->result.model, c->formula)) {
            x->result.answer = ANSWER_UNKNOWN;
            x->result.reason = "internal error: a row failed its check";
        }
    }
}

const extreme_row *extremes_find(extremes *x, const problem *p, const extremes_request *request)
{
    bool paused = limits_are_paused(x->terms->env);
    begin(x, p, request, false);
    if (x->anchor)
        vec_push(x->pool, &x->hard, components_group_of(&x->parts.components, x->anchor));
    settle_groups(x);
    check_row(x);
    limits_pause(x->terms->env, paused);
    return &x->result;
}

/* ---- Fronts ---- */

/* Limits a measure that has no end to the range or the length, and says whether it could. */
static bool limit_measure(extremes *x, const slot *s, term measure)
{
    optimizer *o = x->parts.optimizer;
    term_store *ts = x->terms;
    value_order order = value_order_for(x->data, &x->request->order, s);
    if (sort_of(ts, s->variable) == SORT_STRING)
        return order.greatest && optimizer_is_endless(o, s->variable, order.max_length) &&
               optimizer_keep_if_possible(o, term_le(ts, measure, term_int(ts, order.max_length)));
    return optimizer_extreme(o, measure, order.greatest).kind == OPTIMUM_UNBOUNDED &&
           optimizer_keep_if_possible(o, order.greatest
                                             ? term_le(ts, measure, term_constant(ts, order.high))
                                             : term_ge(ts, measure, term_constant(ts, order.low)));
}

/* Returns how many goals there are. `limited` is by place in the request. */
static uint32_t list_measures(extremes *x, objective *goals, bool *limited)
{
    uint32_t count = 0;
    objective_kind kind = x->request->order.greatest ? OBJECTIVE_MAXIMIZE : OBJECTIVE_MINIMIZE;
    for (uint32_t i = 0; i < x->request->first_count; i++) {
        const slot *s = &x->problem->slots.items[x->request->first[i]];
        term measure = term_measure(x->terms, s->variable);
        limited[i] = measure && limit_measure(x, s, measure);
        if (measure)
            goals[count++] = (objective){.kind = kind, .term = measure};
    }
    if (count == 0)
        goals[count++] = (objective){.kind = kind, .term = term_int(x->terms, 0)};
    return count;
}

static void walk_front(extremes *x, const group *g, extreme_fn found, void *context)
{
    optimizer *o = x->parts.optimizer;
    meet_objectives(x);
    objective *goals = arena_array(x->data, objective, x->request->first_count + 1);
    bool *limited = arena_array(x->data, bool, x->request->first_count);
    uint32_t count = list_measures(x, goals, limited);
    uint32_t kept = o->assumed.count;
    optimizer_forget_front(o);
    while (optimizer_meet(o, goals, count, PRIORITY_PARETO)) {
        settle_slots(x, g);
        for (uint32_t i = 0; i < x->request->first_count; i++)
            if (limited[i])
                x->ends[x->request->first[i]] = OPTIMUM_UNBOUNDED;
        take_values(x, g);
        check_row(x);
        if (x->result.answer != ANSWER_SAT || !found(context, &x->result) || x->result.reason)
            return;
        o->assumed.count = kept;
    }
    x->result.reason = partition_reason(&x->parts, x->data, x->result.reason);
    x->result.answer = x->result.reason ? ANSWER_UNKNOWN : ANSWER_UNSAT;
}

const extreme_row *extremes_front(extremes *x, const problem *p, const extremes_request *request,
                                  extreme_fn found, void *context)
{
    bool paused = limits_are_paused(x->terms->env);
    begin(x, p, request, true);
    settle_groups(x);
    limits_pause(x->terms->env, true);
    if (x->result.answer == ANSWER_SAT && start_session(x, anchored_group(x), true))
        walk_front(x, anchored_group(x), found, context);
    partition_leave(&x->parts);
    limits_pause(x->terms->env, paused);
    return &x->result;
}
