#include "mbt/machines/goals.h"

#include "analysis/conditions.h"
#include "analysis/conjuncts.h"
#include "analysis/edges.h"
#include "mbt/machines/space.h"
#include "opt/optimizer.h"

/* How often the distance to the neighbour of a real is divided by ten, to fit a narrow range. */
enum { MAX_NEARER_TRIES = 20 };

/* Shared subterms count once for each use, so a small guard can have very many conditions. */
enum { MAX_CONDITIONS = 1 << 16 };

typedef struct {
    goal_set *set;
    const transition_system *sys;
    term_store *terms;
    pool *scratch;
    space *space;
    bool may_refuse;
    term ranges; /* of the state */
    num epsilon;
    linear sum;
    condition_walk walk;
    walker parts;
    vec(occurrence) uses; /* the conditions of the guard at hand */
} goal_maker;

void goals_add(goal_set *set, goal g)
{
    env_charge(set->pool->env, 1);
    g.first_way = set->ways.count;
    vec_push(set->pool, &set->goals, g);
}

void goals_add_way(goal_set *set, action a)
{
    goal *g = &vec_last(&set->goals);
    g->way_count++;
    set->has_refusals |= a.refused != NO_INDEX;
    vec_push(set->pool, &set->ways_at[g->location], set->ways.count);
    if (a.move == NO_INDEX)
        vec_push(set->pool, &set->moveless_ways_at[g->location], set->ways.count);
    else
        vec_push(set->pool, &set->ways_by_move[a.move], set->ways.count);
    vec_push(set->pool, &set->ways, (way){set->goals.count - 1, g->location, a});
}

static void add_firings(goal_maker *k, const transition *t, term condition)
{
    vec_each (index, &t->moves)
        goals_add_way(k->set, action_move(*index, condition));
}

static goal goal_on(const goal_maker *k, criterion c, uint32_t transition_index, term subject)
{
    return (goal){.criterion = c,
                  .location = k->sys->transitions.items[transition_index].source,
                  .transition = transition_index,
                  .other = NO_INDEX,
                  .subject = subject};
}

static bool can_hold(goal_maker *k, term a, term b)
{
    return space_check(k->space, term_all(k->terms, (term[]){a, b, k->ranges}, 3)) != ANSWER_UNSAT;
}

static bool is_on_input(const transition_system *sys, const transition *t)
{
    return direction_of_gate(sys, t->gate) == GATE_INPUT;
}

/* That the input is in range, that nothing takes it, and that the machine is not about to move on
 * by itself. `takers` are the transitions of other machines on the gate. */
static term refusal(goal_maker *k, uint32_t at, uint32_t gate_index, const index_vec *takers)
{
    const transition_system *sys = k->sys;
    term_store *ts = k->terms;
    term taken = FALSE_TERM;
    vec_each (index, &sys->locations.items[at].moves) {
        const move *m = &sys->moves.items[*index];
        if (m->gate == gate_index || m->gate == NO_INDEX)
            taken = term_or(ts, taken, fires_or_overflows(ts, m));
    }
    vec_each (index, takers) {
        const transition *t = &sys->transitions.items[*index];
        term guard = fires_or_overflows(ts, &sys->moves.items[t->moves.items[0]]);
        taken = term_or(ts, taken, term_and(ts, system_is_at(sys, t->source), guard));
    }
    term in_range = declared_ranges(&sys->gates.items[gate_index].parameters);
    return term_and(ts, in_range, term_not(ts, taken));
}

/* By gate: the transitions of other machines that take it from the tester. */
static index_vec *other_takers(goal_maker *k, uint32_t machine_index)
{
    index_vec *takers = pool_array(k->scratch, index_vec, k->sys->gates.count);
    for (uint32_t i = 0; i < k->sys->transitions.count; i++) {
        const transition *t = &k->sys->transitions.items[i];
        if (t->machine != machine_index && is_on_input(k->sys, t))
            vec_push(k->scratch, &takers[t->gate], i);
    }
    return takers;
}

/* ---- Conditions of guards ---- */

/* The conjuncts of a formula that are about the state alone. */
static term state_part(goal_maker *k, term formula)
{
    term part = TRUE_TERM;
    term_vec stack = {0};
    vec_push(k->scratch, &stack, formula);
    while (stack.count > 0) {
        term t = vec_pop(&stack);
        if (space_is_about_state(k->space, t))
            part = term_and(k->terms, part, t);
        else
            push_conjuncts(k->scratch, k->terms, t, &stack);
    }
    vec_free(k->scratch, &stack);
    return part;
}

/* A false guard shows in what happens instead: another transition on the gate, or a refusal. If
 * the tester has no say in the transition, it is enough to be in a state that blocks it. Returns
 * whether a refusal was left out. */
static bool add_ways_to_fail(goal_maker *k, const transition *t, term subject, term fails,
                             const index_vec *takers)
{
    const transition_system *sys = k->sys;
    if (!is_on_input(sys, t) && space_is_about_state(k->space, subject)) {
        goals_add_way(k->set, action_check(state_part(k, fails)));
        return false;
    }
    vec_each (index, &sys->locations.items[t->source].leaving) {
        const transition *other = &sys->transitions.items[*index];
        if (other != t && other->gate == t->gate && can_hold(k, fails, other->guard))
            add_firings(k, other, fails);
    }
    if (!is_on_input(sys, t))
        return false;
    term refused = refusal(k, t->source, t->gate, &takers[t->gate]);
    if (!can_hold(k, fails, refused))
        return false;
    if (k->may_refuse)
        goals_add_way(k->set, (action){NO_INDEX, t->gate, term_and(k->terms, fails, refused)});
    return !k->may_refuse;
}

/* The goal that `subject` holds while the other conditions let it decide the guard. */
static void add_condition_goal(goal_maker *k, goal g, term decides, const index_vec *takers)
{
    term_store *ts = k->terms;
    const transition *t = &k->sys->transitions.items[g.transition];
    term condition = term_and(ts, g.subject, decides);
    term fails = term_and(ts, condition, term_not(ts, t->guard));
    bool can_fire = can_hold(k, t->domain, term_and(ts, condition, t->guard));
    bool can_fail = can_hold(k, t->domain, fails);
    goals_add(k->set, g);
    if (can_fire)
        add_firings(k, t, condition);
    bool needs_refusal = can_fail && add_ways_to_fail(k, t, g.subject, fails, takers);
    bool is_infeasible = !can_fire && !can_fail;
    if (vec_last(&k->set->goals).way_count == 0 && !(is_infeasible && g.criterion == COVER_MCDC)) {
        k->set->goals.count--;
        k->set->left_out += needs_refusal;
    }
}

/* The equation for the nearest value on one side of an edge: 1 for outside, -1 for inside. */
static term neighbour(goal_maker *k, const comparison_edge *c, int side, term context)
{
    arena *a = &k->sum.numbers;
    num distance = num_mul(a, num_of(side), neighbour_distance(c->is_whole, k->epsilon));
    for (int i = 0; i < MAX_NEARER_TRIES && !c->is_whole; i++) {
        if (can_hold(k, context, edge_equation(c, k->terms, a, distance)))
            break;
        distance = num_div(a, distance, num_of(10));
    }
    return edge_equation(c, k->terms, a, distance);
}

/* The equations that put a comparison on its edge and just beside it. */
static uint32_t comparison_edges(goal_maker *k, const transition *t, occurrence use, term edges[3])
{
    comparison_edge c;
    if (!edge_read(&k->sum, k->terms, use.term, &c) ||
        space_is_label(k->space, t, k->sum.parts.items[0].leaf))
        return 0;
    term context = term_and(k->terms, t->domain, use.decides);
    edges[0] = edge_equation(&c, k->terms, &k->sum.numbers, NUM_ZERO);
    edges[1] = neighbour(k, &c, 1, context);
    if (!c.is_equation)
        return 2;
    edges[2] = neighbour(k, &c, -1, context);
    return 3;
}

static bool is_new_edge(const goal_maker *k, uint32_t transition_index, term subject)
{
    for (uint32_t i = k->set->goals.count; i-- > 0;) {
        const goal *g = &k->set->goals.items[i];
        if (g->transition != transition_index || g->criterion != COVER_BOUNDARY)
            break;
        if (g->subject == subject)
            return false;
    }
    return true;
}

/* The least or greatest value that the domain allows, or NO_TERM if there is none. */
static term integer_end(goal_maker *k, term domain, term variable, bool greatest)
{
    facts *f = k->space->facts;
    facts_clear(f);
    facts_add(f, domain);
    if (f->contradictory)
        return NO_TERM;
    interval range = intervals_hull(facts_unknown(f, variable)->values);
    if ((greatest ? range.high_end : range.low_end) == END_INFINITE)
        return NO_TERM;
    return term_number(k->terms, SORT_INT, greatest ? range.high : range.low);
}

static term real_end(goal_maker *k, term domain, term variable, bool greatest)
{
    value_order order = value_order_default(greatest);
    order.epsilon = k->epsilon;
    pool *p = pool_new(k->scratch);
    solver *s = solver_new(p, k->terms);
    optimizer *o = optimizer_new(p, k->terms);
    solver_assert(s, domain);
    term end = NO_TERM;
    if (optimizer_start(o, s, NULL, 0) == ANSWER_SAT &&
        optimizer_settle(o, variable, &order) <= OPTIMUM_STRICT)
        end = term_number(k->terms, SORT_REAL, model_number(optimizer_model(o), variable));
    pool_free(p);
    return end;
}

/* The ends of the declared range of each input parameter, where the guard admits them. */
static void add_range_edges(goal_maker *k, uint32_t index, const index_vec *takers)
{
    const transition *t = &k->sys->transitions.items[index];
    vec_each (s, &k->sys->gates.items[t->gate].parameters.slots) {
        sort of = sort_of(k->terms, s->variable);
        if (!sort_is_numeric(of) || s->kind == SLOT_ENUM)
            continue;
        term domain = term_and(k->terms, t->domain, s->in_use);
        for (int greatest = 0; greatest <= 1; greatest++) {
            term end = of == SORT_INT ? integer_end(k, t->domain, s->variable, greatest)
                                      : real_end(k, domain, s->variable, greatest);
            if (end == NO_TERM)
                continue;
            term edge = term_eq(k->terms, s->variable, end);
            if (is_new_edge(k, index, edge))
                add_condition_goal(k, goal_on(k, COVER_BOUNDARY, index, edge),
                                   term_and(k->terms, t->guard, s->in_use), takers);
        }
    }
}

static phrase phrase_in(const transition *t, term formula)
{
    return t->wording ? problem_phrase(t->wording, formula) : (phrase){0};
}

static bool is_written(const transition *t, term formula)
{
    phrase said = phrase_in(t, formula);
    return said.text && said.kind <= PHRASE_COMPARISON;
}

/* Whether the latest occurrence of the walk is made of written conditions, other than those with
 * the words `ignored`, which may be null. */
static bool has_written_parts(goal_maker *k, const transition *t, const char *ignored)
{
    bool found = false;
    walker_forget(&k->parts);
    vec_each (operand, &k->walk.operands) {
        walker_add(&k->parts, operand->term);
        for (term part; (part = walker_next(&k->parts)) != NO_TERM;)
            found |= is_written(t, part) &&
                     (!ignored || !*ignored || phrase_in(t, part).text != ignored);
    }
    return found;
}

/* The conditions of a guard as it was written. Others come from the lowering of lists and maps.
 * A comparison of records is one condition, but has the edges of all its parts. */
static void list_conditions(goal_maker *k, criterion c, const transition *t)
{
    k->uses.count = 0;
    conditions_start(&k->walk, t->guard);
    uint32_t count = 0;
    for (occurrence at; conditions_next(&k->walk, &at);) {
        if (kind_of(k->terms, at.term) == TERM_NOT)
            continue;
        bool is_own = is_written(t, at.term);
        if (is_own && !has_written_parts(k, t, c == COVER_MCDC ? phrase_in(t, at.term).text : NULL))
            conditions_keep_operands(&k->walk, 0);
        if (k->walk.operands.count == 0 && (is_own || !t->wording))
            vec_push(k->scratch, &k->uses, at);
        count += k->walk.operands.count == 0;
        if (count > MAX_CONDITIONS)
            env_fail(k->terms->env, FAILURE_LIMIT, "a decision has over %d conditions",
                     MAX_CONDITIONS);
    }
}

/* The words of a condition, unless they stand for others too, as those in a loop do. */
static const char *words_for(const goal_maker *k, const transition *t, term condition)
{
    const char *words = phrase_in(t, condition).text;
    env_charge(k->terms->env, k->uses.count);
    vec_each (use, &k->uses)
        if (words && use->term != condition && strcmp(phrase_in(t, use->term).text, words) == 0)
            return NULL;
    return words && *words ? words : NULL;
}

static bool has_choice(goal_maker *k, term t)
{
    bool found = false;
    walker_forget(&k->parts);
    walker_add(&k->parts, t);
    for (term part; (part = walker_next(&k->parts)) != NO_TERM;)
        found |= kind_of(k->terms, part) == TERM_ITE;
    return found;
}

static void add_decision_goals(goal_maker *k, uint32_t index, occurrence use,
                               const index_vec *takers)
{
    const transition *t = &k->sys->transitions.items[index];
    for (int holds = true; holds >= false; holds--) {
        goal g = goal_on(k, COVER_MCDC, index, term_signed(k->terms, use.term, holds));
        g.words = words_for(k, t, use.term);
        g.is_denied = holds == phrase_in(t, use.term).negated;
        add_condition_goal(k, g, use.decides, takers);
    }
}

/* An equation says best where an edge is, unless it looks something up. */
static void add_edge_goals(goal_maker *k, uint32_t index, occurrence use, const index_vec *takers)
{
    static const char *const nuances[] = {"the limit of", "one step across", "one step before"};
    const transition *t = &k->sys->transitions.items[index];
    term edges[3];
    uint32_t count = comparison_edges(k, t, use, edges);
    for (uint32_t i = 0; i < count; i++) {
        goal g = goal_on(k, COVER_BOUNDARY, index, edges[i]);
        g.words = has_choice(k, use.term) ? words_for(k, t, use.term) : NULL;
        g.nuance = nuances[i];
        if (is_new_edge(k, index, edges[i]))
            add_condition_goal(k, g, use.decides, takers);
    }
}

static void add_guard_goals(goal_maker *k, criterion c, uint32_t index, const index_vec *takers)
{
    const transition *t = &k->sys->transitions.items[index];
    list_conditions(k, c, t);
    vec_each (use, &k->uses)
        (c == COVER_MCDC ? add_decision_goals : add_edge_goals)(k, index, *use, takers);
    if (c == COVER_BOUNDARY && is_on_input(k->sys, t))
        add_range_edges(k, index, takers);
}

/* ---- The other criteria ---- */

static void remember_last_transitions(goal_set *set, transition_system *sys)
{
    term_store *ts = sys->terms;
    set->first_memory = sys->state.slots.count;
    for (uint32_t i = 0; i < sys->machines.count; i++) {
        slot last = {.name = "last", .variable = term_var(ts, SORT_INT, NULL), .in_use = TRUE_TERM};
        vec_push(sys->pool, &sys->state.slots, last);
        vec_push(sys->pool, &sys->initial, term_int(ts, -1));
    }
    vec_each (m, &sys->moves) {
        for (uint32_t i = 0; i < m->part_count; i++) {
            update u = {set->first_memory + move_part(sys, m, i)->machine,
                        term_int(ts, m->parts[i])};
            vec_push(sys->pool, &m->updates, u);
        }
    }
}

static void add_pair_goals(goal_maker *k, uint32_t index)
{
    const transition *second = &k->sys->transitions.items[index];
    term last = system_variable(k->sys, k->set->first_memory + second->machine);
    vec_each (first, &k->sys->locations.items[second->source].arriving) {
        goal g = goal_on(k, COVER_PAIRS, index, NO_TERM);
        g.other = *first;
        goals_add(k->set, g);
        add_firings(k, second, term_eq(k->terms, last, term_int(k->terms, *first)));
    }
}

/* A location that only hidden moves leave is one in which the tester never finds the machine. */
static bool is_transient(const transition_system *sys, const location *at)
{
    vec_each (index, &at->leaving)
        if (direction_of_gate(sys, sys->transitions.items[*index].gate) != GATE_HIDDEN)
            return false;
    return at->leaving.count > 0;
}

static void add_unspecified_goals(goal_maker *k, uint32_t at, const index_vec *takers)
{
    const transition_system *sys = k->sys;
    if (is_transient(sys, &sys->locations.items[at]))
        return;
    vec_each (index, &sys->machines.items[sys->locations.items[at].machine].inputs) {
        if (sys->gates.items[*index].direction != GATE_INPUT)
            continue;
        term refused = refusal(k, at, *index, &takers[*index]);
        if (can_hold(k, refused, TRUE_TERM)) {
            goals_add(k->set, (goal){COVER_UNSPECIFIED, .location = at, NO_INDEX, *index});
            goals_add_way(k->set, (action){NO_INDEX, *index, refused});
        }
    }
}

static void add_goals_at(goal_maker *k, criterion c, uint32_t at, const index_vec *takers)
{
    if (c == COVER_STATES) {
        goals_add(k->set, (goal){COVER_STATES, .location = at, NO_INDEX, NO_INDEX});
        goals_add_way(k->set, action_check(TRUE_TERM));
        return;
    }
    if (c == COVER_UNSPECIFIED) {
        add_unspecified_goals(k, at, takers);
        return;
    }
    vec_each (index, &k->sys->locations.items[at].leaving) {
        if (c == COVER_PAIRS) {
            add_pair_goals(k, *index);
        } else if (c == COVER_TRANSITIONS) {
            goals_add(k->set, goal_on(k, c, *index, NO_TERM));
            add_firings(k, &k->sys->transitions.items[*index], TRUE_TERM);
        } else {
            add_guard_goals(k, c, *index, takers);
        }
    }
}

goal_set *goals_empty(pool *p, const transition_system *sys)
{
    goal_set *set = pool_make(p, goal_set);
    *set = (goal_set){p, sys, .ways_at = pool_array(p, index_vec, sys->locations.count),
                      .ways_by_move = pool_array(p, index_vec, sys->moves.count),
                      .moveless_ways_at = pool_array(p, index_vec, sys->locations.count)};
    return set;
}

/* Criteria on guards include firing each transition, since a guard need not have an edge. */
goal_set *goals_new(pool *p, transition_system *sys, unsigned criteria, num epsilon)
{
    goal_set *set = goals_empty(p, sys);
    if (criteria & 1U << COVER_PAIRS)
        remember_last_transitions(set, sys);
    if (criteria & (1U << COVER_MCDC | 1U << COVER_BOUNDARY))
        criteria |= 1U << COVER_TRANSITIONS;
    pool *scratch = pool_new(p);
    goal_maker k = {set,
                    sys,
                    sys->terms,
                    scratch,
                    space_new(scratch, sys, &(term_vec){0}),
                    criteria & 1U << COVER_UNSPECIFIED,
                    declared_ranges(&sys->state),
                    epsilon,
                    linear_in(scratch, sys->terms),
                    conditions_in(scratch, sys->terms, FORMULA_VARIES),
                    .parts = walker_in(scratch, sys->terms)};
    for (uint32_t i = 0; i < sys->machines.count; i++) {
        const machine *owner = &sys->machines.items[i];
        const index_vec *takers = other_takers(&k, i);
        for (criterion c = COVER_STATES; c < COVER_PURPOSE; c++)
            for (uint32_t j = 0; j < owner->location_count && criteria & 1U << c; j++)
                add_goals_at(&k, c, owner->first_location + j, takers);
    }
    pool_free(scratch);
    return set;
}

goal_set *goals_of_purpose(pool *p, const transition_system *sys, const purpose *wanted)
{
    goal_set *set = goals_empty(p, sys);
    set->purpose = wanted;
    vec_push(p, &set->goals, (goal){COVER_PURPOSE, .location = NO_INDEX, NO_INDEX, NO_INDEX});
    return set;
}

void goals_reached(const goal_set *set, model *values, const value *state, action taken, pool *p,
                   index_vec *reached)
{
    vec_each (owner, &set->sys->machines) {
        uint32_t at = (uint32_t)state[owner->slot].number.top;
        vec_each (index, ways_with(set, at, taken.move)) {
            const way *w = &set->ways.items[*index];
            if (w->location == at && w->action.refused == taken.refused &&
                model_holds(values, w->action.condition))
                vec_push(p, reached, w->goal);
        }
    }
}

static bool stage_has_transition(const stage *s, uint32_t index)
{
    return index >= s->transition && index - s->transition < s->transition_count;
}

uint32_t purpose_after_move(const purpose *wanted, uint32_t stage_index, const move *m)
{
    for (uint32_t i = 0; i < m->part_count; i++) {
        vec_each (avoided, &wanted->avoided_transitions)
            if (*avoided == m->parts[i])
                return NO_INDEX;
        if (stage_index < wanted->stages.count &&
            stage_has_transition(&wanted->stages.items[stage_index], m->parts[i]))
            stage_index++;
    }
    return stage_index;
}

void goals_count(const goal_set *set, uint32_t counts[GOAL_STATUS_COUNT])
{
    memset(counts, 0, GOAL_STATUS_COUNT * sizeof *counts);
    vec_each (g, &set->goals)
        counts[g->status]++;
}
