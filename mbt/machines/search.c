/* One best-first loop serves every search. A *visit* is a region with the stage that the goal has
 * got to, and its region is worked out only when its turn comes.
 *
 * The shortest-first order is A* with distances between locations. The other order weighs distance
 * more, and puts off visits that bring no new values, as in best-first width search (Lipovetzky
 * and Geffner, 2017). Neither drops a visit unless one that is no deeper covers it, so both are
 * complete.
 */
#include "mbt/machines/search.h"

#include "base/heap.h"
#include "terms/build.h"

/* How new a visit's values are. */
typedef enum { NEW_FOR_GOAL, NEW_FOR_SLOT, NOTHING_NEW } novelty;

static const double NOVELTY_COST = 0x1p36; /* more than any length */

typedef struct {
    region_id region; /* NO_REGION until its turn */
    uint32_t parent, depth, stage;
    action action;
    uint32_t goal;        /* that the action reaches, or NO_INDEX */
    uint32_t older;       /* the last visit before it with the same locations and stage */
    uint32_t ways_passed; /* by `offer_wanted_goals` */
} search_visit;

/* The distances to one location. Only some are kept, since all would take quadratic space. */
typedef struct {
    uint32_t *steps;   /* by location */
    index_vec reached; /* the locations that are not NO_PATH, nearest first */
} distance_table;

enum { DISTANCE_TABLES = 256, LARGE_MAP = 1024, GOALS_AT_ONCE = 32 };

struct searcher {
    pool *pool;
    space *space;
    reached_states *known;
    const transition_system *sys;
    const goal_set *goals;
    const purpose *purpose;
    const search_request *request;
    bool was_cut;

    vec(search_visit) visits;
    heap queue;
    index_vec moves;
    map depths, newest, news;
    uint32_t *first_way;                       /* by location; see `way_at` */
    bool *matters;                             /* by slot: the goal reads it */
    distance_table distances[DISTANCE_TABLES]; /* by target, modulo their number */
    term *stays_clear; /* by move: that it leads to nothing that the purpose avoids */
    substitution after;
};

searcher *searcher_new(space *sp, reached_states *known, const goal_set *goals)
{
    pool *p = sp->pool;
    searcher *s = pool_make(p, searcher);
    *s = (searcher){
        p, sp, known, sp->sys, goals, goals->purpose, .after = substitution_in(p, sp->terms)};
    s->matters = pool_array(p, bool, sp->width);
    s->first_way = pool_array(p, uint32_t, sp->sys->locations.count);
    s->stays_clear = pool_array(p, term, sp->sys->moves.count);
    return s;
}

/* ---- Distances ---- */

const uint32_t *distances_to(searcher *s, uint32_t target)
{
    distance_table *table = &s->distances[target % DISTANCE_TABLES];
    index_vec *queue = &table->reached;
    if (queue->count > 0 && queue->items[0] == target)
        return table->steps;
    size_t size = s->sys->locations.count * sizeof *table->steps;
    if (!table->steps)
        table->steps = memset(pool_alloc(s->pool, size), 0xff, size);
    while (queue->count > 0)
        table->steps[vec_pop(queue)] = NO_PATH;
    table->steps[target] = 0;
    vec_push(s->pool, queue, target);
    for (uint32_t i = 0; i < queue->count; i++) {
        vec_each (index, &s->sys->locations.items[queue->items[i]].arriving) {
            const transition *t = &s->sys->transitions.items[*index];
            if (t->moves.count > 0 && table->steps[t->source] == NO_PATH) {
                table->steps[t->source] = table->steps[t->target] + 1;
                vec_push(s->pool, queue, t->source);
            }
        }
    }
    env_charge(s->sys->terms->env, queue->count);
    return table->steps;
}

/* The transition by which a machine takes part in a move, or NO_INDEX. */
static uint32_t part_of(const transition_system *sys, uint32_t move_index, uint32_t machine_index)
{
    const move *m = move_index == NO_INDEX ? NULL : &sys->moves.items[move_index];
    for (uint32_t i = 0; m && i < m->part_count; i++)
        if (move_part(sys, m, i)->machine == machine_index)
            return m->parts[i];
    return NO_INDEX;
}

/* From where a move out of a region leads, to a location. */
static uint32_t distance_after(searcher *s, region_id from, uint32_t move_index, uint32_t target)
{
    uint32_t machine_index = s->sys->locations.items[target].machine;
    uint32_t part = part_of(s->sys, move_index, machine_index);
    uint32_t at = part == NO_INDEX ? region_location(s->space, from, machine_index)
                                   : s->sys->transitions.items[part].target;
    return distances_to(s, target)[at];
}

static uint32_t add_steps(uint32_t distance, uint32_t steps)
{
    return distance == NO_PATH ? NO_PATH : distance + steps;
}

static uint32_t steps_to_pair(searcher *s, const goal *g, region_id from, uint32_t move_index)
{
    const transition *first = &s->sys->transitions.items[g->other];
    int64_t last = part_of(s->sys, move_index, first->machine);
    if (last == NO_INDEX) {
        term cell = region_cells(s->space, from)[s->goals->first_memory + first->machine];
        last = term_number_value(s->sys->terms, cell).top;
    }
    return last == g->other ? 1 : add_steps(distance_after(s, from, move_index, first->source), 2);
}

/* No path from the visit to the goal has fewer steps. */
static uint32_t steps_left(searcher *s, const search_visit *v, region_id from)
{
    if (s->purpose && v->stage < s->purpose->stages.count) {
        const stage *next = &s->purpose->stages.items[v->stage];
        if (next->location == NO_INDEX)
            return 0;
        return add_steps(distance_after(s, from, v->action.move, next->location),
                         next->transition != NO_INDEX);
    }
    if (s->purpose || v->goal != NO_INDEX || s->request->goal == NO_INDEX)
        return 0;
    const goal *g = &s->goals->goals.items[s->request->goal];
    if (g->criterion == COVER_PAIRS)
        return steps_to_pair(s, g, from, v->action.move);
    return add_steps(distance_after(s, from, v->action.move, g->location),
                     g->criterion == COVER_TRANSITIONS);
}

/* ---- The queue ---- */

static bool is_done(const searcher *s, const search_visit *v)
{
    return s->purpose ? v->stage == s->purpose->stages.count : v->goal != NO_INDEX;
}

static void enqueue(searcher *s, uint32_t index, uint32_t left, novelty n)
{
    const search_visit *v = &s->visits.items[index];
    double cost = (double)v->depth + left;
    if (!s->request->shortest) {
        cost += (s->sys->terms->env->options.search_greed - 1.0) * left + n * NOVELTY_COST;
        cost -= v->stage * (NOTHING_NEW + 1.0) * NOVELTY_COST;
    }
    /* A visit that reaches the goal goes first, or only first among equals if length matters. */
    if (is_done(s, v))
        cost = s->request->shortest && s->request->goal != NO_INDEX ? cost - 0.125 : -0x1p70;
    /* Among equals the one nearer to the goal goes first, and then the older. */
    cost += 0.5 - 0.25 / (left + 1.0) + index * 0x1p-40;
    heap_set(s->pool, &s->queue, index, -cost);
}

static void offer(searcher *s, uint32_t parent, action a, uint32_t stage_index, uint32_t goal_index)
{
    const search_visit *from = &s->visits.items[parent];
    if (a.move != NO_INDEX && s->request->banned && s->request->banned[a.move])
        return;
    search_visit v = {NO_REGION,   parent, from->depth + action_is_step(a),
                      stage_index, a,      .goal = goal_index};
    uint32_t left = steps_left(s, &v, from->region);
    if (left == NO_PATH)
        return;
    if ((uint64_t)v.depth + left > s->request->depth) {
        s->was_cut = true;
        return;
    }
    vec_push(s->pool, &s->visits, v);
    enqueue(s, s->visits.count - 1, left, NEW_FOR_GOAL);
}

static void offer_way(searcher *s, uint32_t parent, const way *w)
{
    region_id from = s->visits.items[parent].region;
    action a = w->action;
    if (region_location(s->space, from, s->sys->locations.items[w->location].machine) !=
        w->location)
        return;
    if (a.move != NO_INDEX && !region_allows(s->space, from, &s->sys->moves.items[a.move]))
        return;
    if (a.refused == NO_INDEX || s->request->may_refuse)
        offer(s, parent, a, 0, w->goal);
}

/* The way at this position in the list of a location, which is read as a ring. */
static const way *way_at(const searcher *s, uint32_t at, uint32_t position)
{
    const index_vec *ways = &s->goals->ways_at[at];
    return &s->goals->ways.items[ways->items[(s->first_way[at] + position) % ways->count]];
}

/* Turns the long rings of a region on to wanted goals, so that searches need not pass the rest. */
static void skip_unwanted(searcher *s, region_id r)
{
    for (uint32_t i = 0; i < s->sys->machines.count; i++) {
        uint32_t at = region_location(s->space, r, i);
        uint32_t count = s->goals->ways_at[at].count;
        if (count <= GOALS_AT_ONCE)
            continue;
        uint32_t skipped = 0;
        while (skipped < count && !s->request->wanted[way_at(s, at, skipped)->goal])
            skipped++;
        s->first_way[at] = (s->first_way[at] + skipped) % count;
    }
}

/* Any wanted goal ends the search, so they are offered a few at a time. False if more are left. */
static bool offer_wanted_goals(searcher *s, uint32_t parent)
{
    uint32_t enough = s->visits.count + GOALS_AT_ONCE;
    uint32_t passed = s->visits.items[parent].ways_passed;
    uint32_t before = 0; /* the ways of earlier machines */
    for (uint32_t i = 0; i < s->sys->machines.count; i++) {
        uint32_t at = region_location(s->space, s->visits.items[parent].region, i);
        for (; passed < before + s->goals->ways_at[at].count; passed++) {
            const way *w = way_at(s, at, passed - before);
            if (!s->request->wanted[w->goal])
                continue;
            if (s->visits.count == enough) {
                s->visits.items[parent].ways_passed = passed;
                return false;
            }
            offer_way(s, parent, w);
        }
        before += s->goals->ways_at[at].count;
    }
    return true;
}

static void offer_goal(searcher *s, uint32_t parent)
{
    const goal *g = &s->goals->goals.items[s->request->goal];
    for (uint32_t i = 0; i < g->way_count; i++)
        offer_way(s, parent, &s->goals->ways.items[g->first_way + i]);
}

static void offer_move(searcher *s, uint32_t parent, uint32_t move_index)
{
    if (!s->purpose) {
        offer(s, parent, action_move(move_index, TRUE_TERM), 0, NO_INDEX);
        return;
    }
    const move *m = &s->sys->moves.items[move_index];
    uint32_t next = purpose_after_move(s->purpose, s->visits.items[parent].stage, m);
    if (next == NO_INDEX)
        return;
    if (s->stays_clear[move_index] == NO_TERM)
        s->stays_clear[move_index] =
            system_before(s->sys, &s->after, m, term_not(s->sys->terms, s->purpose->avoided));
    offer(s, parent, action_move(move_index, s->stays_clear[move_index]), next, NO_INDEX);
}

static void expand(searcher *s, uint32_t index)
{
    search_visit v = s->visits.items[index];
    if (!s->purpose && s->request->goal != NO_INDEX) {
        offer_goal(s, index);
    } else if (!s->purpose) {
        if (!offer_wanted_goals(s, index)) {
            enqueue(s, index, 0, NEW_FOR_GOAL);
            return;
        }
    } else if (s->purpose->stages.items[v.stage].transition == NO_INDEX) {
        term condition = s->purpose->stages.items[v.stage].condition;
        offer(s, index, action_check(condition), v.stage + 1, NO_INDEX);
        if (space_step(s->space, v.region, NO_INDEX, condition) == v.region)
            return;
    }
    region_moves(s->space, v.region, &s->moves);
    vec_each (m, &s->moves)
        offer_move(s, index, *m);
}

/* ---- Pruning ---- */

static uint64_t control_hash(const searcher *s, const search_visit *v)
{
    uint64_t hash = hash_mix(1, v->stage);
    vec_each (owner, &s->sys->machines)
        hash = hash_mix(hash, region_cells(s->space, v->region)[owner->slot]);
    return hash;
}

/* Records the visit, unless an earlier one can do all that it can. */
static bool is_redundant(searcher *s, uint32_t index)
{
    env *e = s->sys->terms->env;
    search_visit *v = &s->visits.items[index];
    uint64_t key = map_pair(v->region, v->stage);
    if (map_get(&s->depths, key) <= v->depth)
        return true;
    map_put(s->pool, &s->depths, key, v->depth);
    uint64_t control = control_hash(s, v);
    v->older = map_get(&s->newest, control);
    int32_t tries = e->options.subsumption_tries;
    for (uint32_t i = v->older; i != MAP_NONE && tries-- > 0; i = s->visits.items[i].older) {
        const search_visit *old = &s->visits.items[i];
        if (old->depth <= v->depth && old->stage == v->stage &&
            space_covers(s->space, old->region, v->region)) {
            e->counters.regions_subsumed++;
            return true;
        }
    }
    map_put(s->pool, &s->newest, control, index);
    return false;
}

static bool is_news(searcher *s, uint64_t key)
{
    if (map_get(&s->news, key) != MAP_NONE)
        return false;
    map_put(s->pool, &s->news, key, 0);
    return true;
}

static novelty novelty_of(searcher *s, const search_visit *v)
{
    const term *cells = region_cells(s->space, v->region);
    uint64_t control = control_hash(s, v);
    uint64_t for_goal = control;
    novelty n = NOTHING_NEW;
    for (uint32_t i = 0; i < s->space->width; i++) {
        if (s->matters[i])
            for_goal = hash_mix(for_goal, cells[i]);
        if (is_news(s, hash_mix(control, map_pair(i + 1, cells[i]))))
            n = NEW_FOR_SLOT;
    }
    return is_news(s, for_goal) ? NEW_FOR_GOAL : n;
}

static void mark_reads(searcher *s, term t)
{
    support read = facts_support(s->space->facts, t);
    for (uint32_t i = 0; i < read.count; i++)
        if (term_map_has(&s->space->slot_of, read.variables[i]))
            s->matters[term_map_get(&s->space->slot_of, read.variables[i], 0)] = true;
}

static void mark_what_matters(searcher *s)
{
    memset(s->matters, 0, s->space->width * sizeof *s->matters);
    if (s->purpose) {
        vec_each (next, &s->purpose->stages)
            mark_reads(s, next->transition == NO_INDEX
                              ? next->condition
                              : s->sys->transitions.items[next->transition].guard);
        return;
    }
    const goal *g = &s->goals->goals.items[s->request->goal];
    for (uint32_t i = 0; i < g->way_count; i++) {
        action a = s->goals->ways.items[g->first_way + i].action;
        mark_reads(s, a.condition);
        if (a.move != NO_INDEX)
            mark_reads(s, s->sys->moves.items[a.move].guard);
    }
}

/* ---- The search ---- */

static search_result trace_back(searcher *s, uint32_t last, action_vec *path)
{
    const search_visit *end = &s->visits.items[last];
    uint32_t count = 0;
    for (uint32_t i = last; i != 0; i = s->visits.items[i].parent)
        count++;
    vec_extend(s->pool, path, path->count + count);
    for (uint32_t i = last, at = path->count; i != 0; i = s->visits.items[i].parent)
        path->items[--at] = s->visits.items[i].action;
    return (search_result){SEARCH_FOUND, .goal = s->purpose ? 0 : end->goal, end->depth,
                           end->region};
}

/* A large map is freed, since clearing it would slow each small search that follows. */
static void empty_map(pool *p, map *m)
{
    if (m->capacity > LARGE_MAP)
        map_free(p, m);
    map_clear(m);
}

static void start(searcher *s, const search_request *request)
{
    s->request = request;
    s->was_cut = s->space->undecided = false;
    s->visits.count = 0;
    heap_clear(&s->queue);
    empty_map(s->pool, &s->depths);
    empty_map(s->pool, &s->newest);
    empty_map(s->pool, &s->news);
    if (!request->shortest)
        mark_what_matters(s);
    if (!s->purpose && request->goal == NO_INDEX)
        skip_unwanted(s, request->start);
    vec_push(s->pool, &s->visits, (search_visit){.region = request->start});
    term clear = s->purpose ? term_not(s->sys->terms, s->purpose->avoided) : TRUE_TERM;
    offer(s, 0, action_check(clear), 0, NO_INDEX);
}

/* Works out the visit's region, and says whether to go on from it now. */
static bool arrive(searcher *s, uint32_t index)
{
    search_visit *v = &s->visits.items[index];
    region_id from = s->visits.items[v->parent].region;
    v->region = space_step(s->space, from, v->action.move, v->action.condition);
    if (v->region == NO_REGION)
        return false;
    reached_add(s->known, from, v->action, v->region);
    if (is_done(s, v))
        return true;
    if (is_redundant(s, index))
        return false;
    novelty n = s->request->shortest ? NEW_FOR_GOAL : novelty_of(s, v);
    if (n != NEW_FOR_GOAL)
        enqueue(s, index, steps_left(s, v, from), n);
    return n == NEW_FOR_GOAL;
}

search_result forward_search(searcher *s, const search_request *request, action_vec *path)
{
    env *e = s->sys->terms->env;
    search_result result = {.outcome = SEARCH_GAVE_UP};
    uint32_t visits = 0;
    start(s, request);
    while (!heap_is_empty(&s->queue) && visits < request->max_visits && !space_is_spent(s->space)) {
        env_charge(e, 20);
        uint32_t index = heap_pop(&s->queue);
        if (s->visits.items[index].region == NO_REGION) {
            uint64_t work = e->budget.work;
            bool goes_on = arrive(s, index);
            visits += (s->visits.items[index].region != NO_REGION) + visits_for_work(e, work);
            space_bill(s->space, work);
            if (!goes_on)
                continue;
        }
        if (is_done(s, &s->visits.items[index])) {
            result = trace_back(s, index, path);
            break;
        }
        expand(s, index);
    }
    if (result.outcome != SEARCH_FOUND && heap_is_empty(&s->queue) && !s->space->undecided)
        result.outcome = s->was_cut ? SEARCH_TOO_DEEP : SEARCH_EXHAUSTED;
    e->counters.region_visits += visits;
    result.visits = visits;
    return result;
}
