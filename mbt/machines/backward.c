/* A *lead* is a set of states from which a known path reaches the goal. Leads that are nearest to a
 * reached region are followed back first, and one that meets such a region completes a test.
 *
 * The same search is the proof by induction. If no lead has the initial state, and every move into
 * a lead starts in another or outside the invariants, then the goal is unreachable. With chains of
 * at most k leads, that is k-induction (Sheeran, Singh and Stålmarck, 2000), split by paths.
 */
#include "mbt/machines/backward.h"

#include "base/heap.h"
#include "terms/build.h"

enum { MAX_LEAD_SIZE = 1000 }; /* in subterms; a larger one is left alone */

typedef struct {
    term formula;       /* over the state, and perhaps parameters of later steps */
    term placed;        /* the same with the locations */
    const uint32_t *at; /* by machine: its location, or NO_INDEX for any */
    action action;      /* towards the goal */
    uint32_t next;      /* the lead that the action enters, or NO_INDEX */
    uint32_t steps;
} lead;

typedef struct {
    pool *pool;
    space *space;
    const transition_system *sys;
    term_store *terms;
    reached_states *known;
    const backward_request *request;
    vec(lead) leads;
    map by_place; /* leads, by the hash of their locations */
    heap queue;
    arena memory;
    uint32_t *at; /* of the lead in the making */
    term ranges;  /* declared for the state */
    uint32_t visits;
    bool may_prove;
    region_id met; /* by the last lead */
} backward_searcher;

static size_t place_size(const backward_searcher *r)
{
    return r->sys->machines.count * sizeof *r->at;
}

/* A satisfiable formula with its parameters projected away, or else under new names. */
static term without_parameters(backward_searcher *r, term formula)
{
    facts *f = r->space->facts;
    facts_clear(f);
    facts_add(f, formula);
    vec_each (u, &f->unknowns)
        u->hidden = !term_map_has(&r->space->slot_of, u->variable);
    facts_project(f);
    substitution_clear(&r->space->renaming);
    vec_each (u, &f->unknowns)
        if (u->hidden && !u->gone && term_var_name(r->terms, u->variable))
            substitution_bind(&r->space->renaming, u->variable,
                              term_var(r->terms, sort_of(r->terms, u->variable), NULL));
    return substitute(&r->space->renaming, facts_formula(f));
}

/* Whether the formula has states within the invariants that no earlier lead has. It is compared
 * with leads at the same locations, and with those on its own way to the goal. */
static answer check_novelty(backward_searcher *r, term placed, uint32_t next)
{
    term_store *ts = r->terms;
    placed = term_and(ts, placed, r->ranges);
    for (uint32_t i = 0; i < r->sys->machines.count; i++)
        if (r->at[i] != NO_INDEX)
            placed = term_and(ts, placed, r->request->invariants[r->at[i]]);
    int32_t tries = ts->env->options.subsumption_tries;
    map_cursor c = map_find(&r->by_place, hash_bytes(r->at, place_size(r)));
    for (uint32_t i; tries-- > 0 && (i = map_next(&c)) != MAP_NONE;)
        placed = term_and(ts, placed, term_not(ts, r->leads.items[i].placed));
    tries = ts->env->options.subsumption_tries;
    for (uint32_t i = next; tries-- > 0 && i != NO_INDEX; i = r->leads.items[i].next)
        placed = term_and(ts, placed, term_not(ts, r->leads.items[i].placed));
    return space_check(r->space, placed);
}

static bool may_hold_initially(backward_searcher *r, term placed)
{
    system_bind(r->sys, &r->space->renaming, r->sys->initial.items, NULL, NULL);
    return space_check(r->space, substitute(&r->space->renaming, placed)) != ANSWER_UNSAT;
}

/* Adds the states at `r->at` that meet the formula. */
static void add_lead(backward_searcher *r, term formula, action a, uint32_t next)
{
    if (space_is_spent(r->space)) {
        r->may_prove = false;
        return;
    }
    term places = TRUE_TERM;
    for (uint32_t i = 0; i < r->sys->machines.count; i++)
        if (r->at[i] != NO_INDEX)
            places = term_and(r->terms, places, system_is_at(r->sys, r->at[i]));
    uint64_t work = r->terms->env->budget.work;
    bool is_small = facts_support(r->space->facts, formula).size <= MAX_LEAD_SIZE;
    answer is_new = is_small || next == NO_INDEX
                        ? check_novelty(r, term_and(r->terms, places, formula), next)
                        : ANSWER_UNKNOWN;
    r->visits += 1 + visits_for_work(r->terms->env, work);
    space_bill(r->space, work);
    r->may_prove &= is_new != ANSWER_UNKNOWN;
    if (is_new != ANSWER_SAT)
        return;
    lead l = {without_parameters(r, formula),
              NO_TERM,
              arena_copy(&r->memory, r->at, place_size(r)),
              a,
              next,
              action_is_step(a) + (next == NO_INDEX ? 0 : r->leads.items[next].steps)};
    l.placed = term_and(r->terms, places, l.formula);
    r->may_prove = r->may_prove && !may_hold_initially(r, l.placed);
    nearest_region b = {NO_REGION, 0};
    work = r->terms->env->budget.work;
    if (r->known && l.steps <= r->request->depth)
        b = reached_locate(r->known, l.at, l.formula, r->request->depth - l.steps);
    else if (!r->may_prove)
        return;
    space_bill(r->space, work);
    r->met = b.met;
    map_add(r->pool, &r->by_place, hash_bytes(r->at, place_size(r)), r->leads.count);
    heap_set(r->pool, &r->queue, r->leads.count,
             -(b.distance * r->terms->env->options.regress_greed + l.steps));
    vec_push(r->pool, &r->leads, l);
}

static void step_back(backward_searcher *r, uint32_t index, uint32_t move_index)
{
    const move *m = &r->sys->moves.items[move_index];
    lead l = r->leads.items[index];
    bool moves_a_machine = false;
    memcpy(r->at, l.at, place_size(r));
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *part = move_part(r->sys, m, i);
        if (l.at[part->machine] != NO_INDEX && l.at[part->machine] != part->target)
            return;
        moves_a_machine |= l.at[part->machine] != NO_INDEX && part->source != part->target;
        r->at[part->machine] = part->source;
    }
    term before = system_before(r->sys, &r->space->renaming, m, l.formula);
    if (before != l.formula || moves_a_machine)
        add_lead(r, term_and(r->terms, m->guard, before), action_move(move_index, TRUE_TERM),
                 index);
}

static void follow_back(backward_searcher *r, uint32_t index)
{
    const transition_system *sys = r->sys;
    const uint32_t *at = r->leads.items[index].at;
    for (uint32_t i = 0; i < sys->machines.count; i++) {
        const machine *owner = &sys->machines.items[i];
        uint32_t first = at[i] == NO_INDEX ? owner->first_location : at[i];
        for (uint32_t j = 0; j < (at[i] == NO_INDEX ? owner->location_count : 1); j++)
            vec_each (t, &sys->locations.items[first + j].arriving)
                vec_each (m, &sys->transitions.items[*t].moves)
                    if (sys->moves.items[*m].parts[0] == *t && r->met == NO_REGION)
                        step_back(r, index, *m);
    }
}

static void add_way(backward_searcher *r, const way *w)
{
    const transition_system *sys = r->sys;
    memset(r->at, 0xff, place_size(r));
    if (w->location != NO_INDEX)
        r->at[sys->locations.items[w->location].machine] = w->location;
    term formula = w->action.condition;
    if (w->action.move != NO_INDEX) {
        const move *m = &sys->moves.items[w->action.move];
        formula = term_and(r->terms, formula, m->guard);
        for (uint32_t i = 0; i < m->part_count; i++)
            r->at[move_part(sys, m, i)->machine] = move_part(sys, m, i)->source;
    }
    add_lead(r, formula, w->action, NO_INDEX);
}

search_result backward_search(space *sp, reached_states *known, const backward_request *request,
                              action_vec *path)
{
    pool *p = pool_new(sp->pool);
    backward_searcher r = {p,
                           sp,
                           sp->sys,
                           sp->terms,
                           path ? known : NULL,
                           request,
                           .memory = arena_in(p),
                           .at = pool_array(p, uint32_t, sp->sys->machines.count),
                           .ranges = declared_ranges(&sp->sys->state),
                           .may_prove = true,
                           .met = NO_REGION};
    for (uint32_t i = 0; i < request->way_count && r.met == NO_REGION; i++)
        add_way(&r, &request->ways[i]);
    while (r.met == NO_REGION && !heap_is_empty(&r.queue) && r.visits < request->max_visits &&
           (path || r.may_prove))
        follow_back(&r, heap_pop(&r.queue));
    search_result result = {SEARCH_GAVE_UP, .visits = r.visits};
    if (r.met != NO_REGION) {
        result.outcome = SEARCH_FOUND;
        reached_path(known, r.met, path);
        for (uint32_t i = r.leads.count - 1; i != NO_INDEX; i = r.leads.items[i].next)
            vec_push(sp->pool, path, r.leads.items[i].action);
    } else if (r.may_prove && heap_is_empty(&r.queue)) {
        result.outcome = SEARCH_EXHAUSTED;
    }
    p->env->counters.leads += r.visits;
    pool_free(p);
    return result;
}
