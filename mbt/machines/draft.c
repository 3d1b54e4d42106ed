/* Grows one path, by searches or at random, and makes a test of it. */
#include "mbt/machines/generator.h"

#include <assert.h>

/* A machine that talks for ever is listened to for this many steps at the end of a test. */
enum { MAX_DRAINED_STEPS = 16 };

/* On a long path ever more values get tied together, and steps slow down. So some are fixed. */
enum { LONG_PATH = 50, MANY_RELATIONS = 4 };

/* A state is no dead end if one of so many random walks from it takes so many steps. */
enum { WALKS = 16, FAR_ENOUGH = 12 };

void draft_start(generator *g)
{
    g->path.count = g->length = 0;
    g->end = INITIAL_REGION;
    g->is_closed = false;
}

static void claim_ways(generator *g, uint32_t at, uint32_t move_index)
{
    vec_each (index, ways_with(g->goals, at, move_index)) {
        const way *w = &g->goals->ways.items[*index];
        if (w->location == at && w->action.condition == TRUE_TERM && w->action.refused == NO_INDEX)
            g->wanted[w->goal] = false;
    }
}

/* Claims the goals that an action reaches whatever its values will be. */
static void take_on(generator *g, action a)
{
    const move *m = a.move == NO_INDEX ? NULL : &g->sys->moves.items[a.move];
    for (uint32_t i = 0; m && i < m->part_count; i++) {
        claim_ways(g, move_part(g->sys, m, i)->source, a.move);
        claim_ways(g, move_part(g->sys, m, i)->source, NO_INDEX);
    }
    g->is_closed |= a.refused != NO_INDEX;
}

static bool try_action(generator *g, action a)
{
    region_id next = space_step(g->space, g->end, a.move, a.condition);
    if (next == NO_REGION)
        return false;
    vec_push(g->pool, &g->path, a);
    reached_add(g->reached, g->end, a, next);
    g->end = next;
    g->length += action_is_step(a);
    return true;
}

search_result draft_search(generator *g, search_request request)
{
    request.start = g->end;
    request.depth = g->request->depth - g->length;
    request.wanted = g->wanted;
    uint32_t first = g->path.count;
    search_result result = forward_search(g->searcher, &request, &g->path);
    if (result.outcome != SEARCH_FOUND)
        return result;
    for (uint32_t i = first; i < g->path.count; i++)
        take_on(g, g->path.items[i]);
    g->wanted[result.goal] = false;
    g->end = result.end;
    g->length += result.length;
    if (g->length > LONG_PATH && !g->goals->purpose && !g->is_closed &&
        region_relation_count(g->space, g->end) > MANY_RELATIONS)
        try_action(g, action_check(space_pin(g->space, g->end)));
    return result;
}

bool draft_sweep(generator *g, const bool *banned, bool may_refuse)
{
    search_request request = {.max_visits = (uint32_t)g->env->options.sweep_visits,
                              .shortest = true,
                              .goal = NO_INDEX,
                              .banned = banned,
                              .may_refuse = may_refuse};
    return !g->is_closed && draft_search(g, request).outcome == SEARCH_FOUND;
}

bool draft_follow(generator *g, const action_vec *path)
{
    draft_start(g);
    vec_each (a, path)
        if (!try_action(g, *a))
            return false;
    vec_each (a, path)
        take_on(g, *a);
    return true;
}

/* A fault shows only in an output, so a test does not end while one is due. */
static void drain(generator *g)
{
    index_vec moves = {0};
    uint32_t observed = g->path.count;
    bool moved = !g->is_closed;
    for (uint32_t n = 0; moved && n < MAX_DRAINED_STEPS && g->length < g->request->depth; n++) {
        region_moves(g->space, g->end, &moves);
        moved = false;
        /* The first pass tries the outputs, and the second the hidden moves. */
        for (uint32_t i = 0; i < 2 * moves.count && !moved; i++) {
            const move *m = &g->sys->moves.items[moves.items[i % moves.count]];
            bool is_hidden = move_is_hidden(g->sys, m);
            bool is_output = direction_of_gate(g->sys, m->gate) == GATE_OUTPUT;
            moved = (i < moves.count ? is_output : is_hidden) &&
                    try_action(g, action_move(moves.items[i % moves.count], TRUE_TERM));
            observed = moved && is_output ? g->path.count : observed;
        }
    }
    g->path.count = observed;
    vec_free(g->pool, &moves);
}

void draft_extend(generator *g)
{
    if (g->request->one_goal_each)
        return;
    while (draft_sweep(g, NULL, false))
        ;
    if (g->goals->has_refusals)
        draft_sweep(g, NULL, true);
    drain(g);
}

/* ---- Random walks ---- */

/* One of the moves that can fire, by weight, or NO_INDEX. */
static uint32_t draw_move(generator *g, index_vec *moves)
{
    uint32_t chosen = NO_INDEX;
    uint64_t total = 0;
    region_moves(g->space, g->end, moves);
    vec_each (m, moves) {
        uint64_t weight = move_weight(g->sys, &g->sys->moves.items[*m]);
        if (weight == 0 || space_step(g->space, g->end, *m, TRUE_TERM) == NO_REGION)
            continue;
        total += weight;
        if (rng_below(&g->random, total) < weight)
            chosen = *m;
    }
    return chosen;
}

bool draft_can_go_on(generator *g)
{
    index_vec moves = {0};
    region_id start = g->end;
    uint32_t steps = 0;
    for (uint32_t walk = 0; walk < WALKS && steps < FAR_ENOUGH; walk++) {
        steps = 0;
        for (; steps < FAR_ENOUGH && !space_is_spent(g->space); steps++) {
            uint64_t work = g->env->budget.work;
            uint32_t m = draw_move(g, &moves);
            space_bill(g->space, work);
            if (m == NO_INDEX)
                break;
            g->end = space_step(g->space, g->end, m, TRUE_TERM);
        }
        g->end = start;
    }
    vec_free(g->pool, &moves);
    return steps == FAR_ENOUGH;
}

/* Takes the move, or with NO_INDEX stays, in a way that reaches a wanted goal if there is one. */
static bool take_for_goal(generator *g, uint32_t move_index)
{
    for (uint32_t i = 0; i < g->sys->machines.count; i++) {
        uint32_t at = region_location(g->space, g->end, i);
        vec_each (index, ways_with(g->goals, at, move_index)) {
            const way *w = &g->goals->ways.items[*index];
            if (g->wanted[w->goal] && w->location == at && w->action.refused == NO_INDEX &&
                try_action(g, w->action)) {
                g->wanted[w->goal] = false;
                return true;
            }
        }
    }
    return false;
}

bool draft_walk(generator *g)
{
    index_vec moves = {0};
    draft_mark last_gain = {.end = NO_REGION};
    draft_start(g);
    for (;;) {
        while (take_for_goal(g, NO_INDEX))
            last_gain = draft_here(g);
        uint64_t work = g->env->budget.work;
        uint32_t m = g->length < g->request->depth ? draw_move(g, &moves) : NO_INDEX;
        space_bill(g->space, work);
        if (m == NO_INDEX || space_is_spent(g->space))
            break;
        if (take_for_goal(g, m))
            last_gain = draft_here(g);
        else
            try_action(g, action_move(m, TRUE_TERM));
    }
    vec_free(g->pool, &moves);
    draft_rewind(g, last_gain);
    if (g->end != NO_REGION)
        drain(g);
    return g->end != NO_REGION;
}

/* ---- From a draft to a test ---- */

static void record_goals(generator *g, test *t, const value *state, action a, uint32_t steps)
{
    index_vec reached = {0};
    goals_reached(g->goals, g->interpreter->values, state, a, g->pool, &reached);
    vec_each (index, &reached) {
        if (g->last_in[*index] != g->test_number)
            vec_push(g->suite->pool, &t->milestones, (milestone){*index, steps});
        g->last_in[*index] = g->test_number;
    }
    vec_free(g->pool, &reached);
}

/* A replay needs a hint at any hidden values that it cannot list, even if they are forced. */
static void check_hidden_values(interpreter *it, step *s)
{
    if (s->kind != STEP_HIDDEN || s->gate == NO_INDEX)
        return;
    interpreter_open(it, &it->sys->moves.items[s->move]);
    s->is_free = !interpreter_next(it) || it->incomplete;
}

/* What a test covers is read off a concrete run of it, not taken from the search. */
static bool run_concretely(generator *g, test *t)
{
    interpreter *it = g->interpreter;
    pool *p = pool_new(g->pool);
    arena storage = arena_in(p);
    value *state = pool_array(p, value, g->space->width);
    for (uint32_t i = 0; i < g->space->width; i++)
        state[i] = value_of_constant(g->sys->terms, g->sys->initial.items[i]);
    g->test_number++;
    interpreter_load(it, state);
    record_goals(g, t, state, action_check(TRUE_TERM), 0);
    uint32_t done = 0;
    bool holds = true;
    for (uint32_t i = 0; i < g->path.count && holds; i++) {
        action a = g->path.items[i];
        if (action_is_step(a)) {
            check_hidden_values(it, &t->steps.items[done]);
            interpreter_give(it, action_gate(g->sys, a), t->steps.items[done++].row);
            record_goals(g, t, state, a, done);
        }
        holds = model_holds(it->values, a.condition);
        if (a.move != NO_INDEX) {
            holds &= model_holds(it->values, g->sys->moves.items[a.move].guard);
            interpreter_advance(it, &g->sys->moves.items[a.move], &storage, state);
            interpreter_load(it, state);
            record_goals(g, t, state, action_check(TRUE_TERM), done);
        }
    }
    if (g->goals->purpose)
        vec_push(g->suite->pool, &t->milestones, (milestone){0, done});
    pool_free(p);
    assert(holds);
    return holds;
}

static bool add_test(generator *g, test t)
{
    if (!run_concretely(g, &t))
        return false;
    add_symbolic_outputs(g->space, g->suite, &t);
    vec_append(g->suite->pool, &t.path, g->path.items, g->path.count);
    vec_push(g->suite->pool, &g->suite->tests, t);
    vec_each (m, &t.milestones) {
        assert(g->goals->goals.items[m->goal].status != GOAL_UNREACHABLE);
        g->goals->goals.items[m->goal].status = GOAL_COVERED;
        g->wanted[m->goal] = false;
    }
    return true;
}

bool draft_finish(generator *g)
{
    test t = {0};
    return concretize(g->concretizer, &g->path, &t) && add_test(g, t);
}

static void draft_copy_course(generator *g)
{
    draft_start(g);
    vec_append(g->pool, &g->path, g->course->path.items, g->course->path.count);
}

bool draft_keep_course(generator *g)
{
    draft_copy_course(g);
    test t = {0};
    course_write(g->course, g->suite, &t);
    return add_test(g, t);
}

bool draft_adopt(generator *g)
{
    if (g->request->values == VALUES_ANY)
        return draft_keep_course(g);
    draft_copy_course(g);
    return draft_finish(g);
}

void repeat_test(generator *g, uint32_t index)
{
    const test *t = &g->suite->tests.items[index];
    draft_start(g);
    for (uint32_t i = 0; i < t->path.count; i++) {
        g->length += action_is_step(t->path.items[i]);
        if (g->length <= t->steps.count)
            vec_push(g->pool, &g->path, t->path.items[i]);
    }
    draft_finish(g);
}
