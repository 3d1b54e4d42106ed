#include "mbt/machines/replay.h"

#include "base/sort.h"

replay replay_in(pool *p, const transition_system *sys)
{
    replay r = {.tracker = tracker_in(p, sys), .marks = arena_in(p)};
    r.tracker.keeps_edges = true;
    return r;
}

/* Whether the edge stays within its layer. */
static bool is_inner(const transition_system *sys, const layer_edge *edge)
{
    return edge->action.move != NO_INDEX &&
           move_is_hidden(sys, &sys->moves.items[edge->action.move]);
}

/* Also marks the states from which edges lead to a marked one. */
static void spread_back(replay *r, const layer *l, bool *marked, bool only_hidden)
{
    for (bool grew = true; grew;) {
        grew = false;
        env_charge(r->tracker.pool->env, l->edges.count);
        for (uint32_t i = l->edges.count; i-- > 0;) {
            const layer_edge *edge = &l->edges.items[i];
            if ((!only_hidden || is_inner(r->tracker.sys, edge)) && marked[edge->to] &&
                !marked[edge->from])
                grew = marked[edge->from] = true;
        }
    }
}

static void mark_runs(replay *r)
{
    arena_clear(&r->marks);
    r->on_run.count = 0;
    for (uint32_t i = 0; i < r->layer_count; i++) {
        uint32_t count = r->layers.items[i].count;
        vec_push(r->tracker.pool, &r->on_run, arena_array(&r->marks, bool, count));
        memset(vec_last(&r->on_run), i + 1 == r->layer_count, count);
    }
    for (uint32_t i = r->layer_count; i-- > 0;) {
        const layer *l = &r->layers.items[i];
        spread_back(r, l, r->on_run.items[i], true);
        vec_each (edge, &l->edges)
            if (!is_inner(r->tracker.sys, edge) && r->on_run.items[i][edge->to])
                r->on_run.items[i - 1][edge->from] = true;
    }
}

static verdict follow_steps(replay *r, const test *t)
{
    verdict result = VERDICT_ALLOWED;
    vec_extend(r->tracker.pool, &r->layers, (size_t)t->steps.count + 1);
    tracker_start(&r->tracker, hints_at(t, 0), r->layers.items);
    r->layer_count = 1;
    for (uint32_t i = 0; i < t->steps.count && result == VERDICT_ALLOWED; i++) {
        if (t->steps.items[i].kind == STEP_HIDDEN)
            continue;
        layer *next = &r->layers.items[r->layer_count];
        tracker_step(&r->tracker, next - 1, &t->steps.items[i], hints_at(t, i + 1), next);
        r->stopped_at = i;
        r->doubt = next->doubt;
        if (next->count > 0)
            r->layer_count++;
        else
            result = doubt_remains(next->doubt) ? VERDICT_UNDECIDED : VERDICT_NOT_ALLOWED;
    }
    return result;
}

verdict replay_run(replay *r, const test *t)
{
    verdict result = follow_steps(r, t);
    if (result == VERDICT_NOT_ALLOWED &&
        refusal_may_be_lost(&t->steps.items[r->stopped_at], &r->layers.items[r->layer_count])) {
        uint32_t usual = r->tracker.exact_states;
        r->tracker.exact_states = ALL_STATES;
        result = follow_steps(r, t);
        r->tracker.exact_states = usual;
    }
    if (r->tracker.keeps_edges)
        mark_runs(r);
    return result;
}

/* ---- The end of a log ---- */

static bool *no_marks(replay *r, const layer *l)
{
    return memset(arena_array(&r->marks, bool, l->count), 0, l->count * sizeof(bool));
}

static bool are_all_marked(const layer *l, const bool *marked)
{
    for (uint32_t i = 0; i < l->count; i++)
        if (!marked[i])
            return false;
    return true;
}

/* Whether an output comes next, or may for all that is known. Hidden moves count only where their
 * outcomes are not tracked. */
static bool has_output_due(replay *r, const layer *l, const value *state)
{
    tracker *t = &r->tracker;
    interpreter_load(t->interpreter, state);
    state_each_own_move (m, t->sys, state) {
        bool is_hidden = move_is_hidden(t->sys, m);
        uncertainty why = {0};
        if (tracker_is_blocked(t, state, m, &why))
            continue;
        why.is_cut_short |= is_hidden && l->doubt.is_cut_short;
        if (doubt_remains(why))
            r->doubt = why;
        if (!is_hidden || doubt_remains(why))
            return true;
    }
    return false;
}

/* Whether there is a state from which hidden moves lead to no output. */
static bool can_fall_silent(replay *r, const layer *l)
{
    bool *is_due = no_marks(r, l);
    r->doubt = (uncertainty){0};
    for (uint32_t i = 0; i < l->count; i++)
        is_due[i] = has_output_due(r, l, layer_state(&r->tracker, l, i));
    spread_back(r, l, is_due, true);
    return !are_all_marked(l, is_due);
}

/* Whether there is a state to which the model can return whatever outputs it gives next, as with a
 * heartbeat. Waiting would not bring it nearer to silence. */
static bool talks_in_a_circle(replay *r, const layer *l)
{
    uint32_t edges_left = (uint32_t)r->tracker.pool->env->options.tracked_states;
    layer *ahead = &r->ahead;
    for (uint32_t i = 0; i < l->count; i++) {
        tracker_listen(&r->tracker, layer_state(&r->tracker, l, i), edges_left, ahead);
        if (doubt_remains(ahead->doubt))
            return false;
        edges_left -= ahead->edges.count;
        bool *leads_back = no_marks(r, ahead);
        leads_back[0] = true;
        spread_back(r, ahead, leads_back, false);
        if (are_all_marked(ahead, leads_back))
            return true;
    }
    return false;
}

static bool ends_with_output(const transition_system *sys, const test *t)
{
    for (uint32_t i = t->steps.count; i-- > 0;) {
        const step *last = &t->steps.items[i];
        if (last->kind != STEP_HIDDEN)
            return last->kind == STEP_VISIBLE && direction_of_gate(sys, last->gate) == GATE_OUTPUT;
    }
    return false;
}

verdict replay_judge(replay *r, const test *t)
{
    verdict result = replay_run(r, t);
    if (result != VERDICT_ALLOWED || !t->is_log)
        return result;
    const layer *last = &r->layers.items[r->layer_count - 1];
    if (can_fall_silent(r, last) ||
        (ends_with_output(r->tracker.sys, t) && talks_in_a_circle(r, last)))
        return VERDICT_ALLOWED;
    return VERDICT_UNFINISHED;
}

/* ---- Coverage ---- */

void replay_transitions(const replay *r, uint32_t layer_index, index_vec *transitions)
{
    const transition_system *sys = r->tracker.sys;
    transitions->count = 0;
    vec_each (edge, &r->layers.items[layer_index].edges)
        if (edge->action.move != NO_INDEX && !is_inner(sys, edge) &&
            r->on_run.items[layer_index][edge->to])
            vec_push(r->tracker.pool, transitions, sys->moves.items[edge->action.move].parts[0]);
    if (transitions->count > 0)
        transitions->count = sort_unique(transitions->items, transitions->count);
}

static void cover_action(replay *r, goal_set *goals, const value *state, action a, const value *row)
{
    interpreter *it = r->tracker.interpreter;
    index_vec reached = {0};
    interpreter_load(it, state);
    interpreter_give(it, action_gate(goals->sys, a), row);
    goals_reached(goals, it->values, state, a, it->pool, &reached);
    vec_each (index, &reached)
        goals->goals.items[*index].status = GOAL_COVERED;
    vec_free(it->pool, &reached);
}

/* ---- Purposes. The further a run has got, the better, so each state keeps its best stage. ---- */

/* Stages count from 1 here, so that 0 can mean that every run has met something to avoid. */
static bool enter_state(replay *r, const purpose *wanted, const value *state, uint32_t reached,
                        uint32_t *best)
{
    model *values = r->tracker.interpreter->values;
    interpreter_load(r->tracker.interpreter, state);
    if (model_holds(values, wanted->avoided))
        return false;
    while (reached < wanted->stages.count && wanted->stages.items[reached].transition == NO_INDEX &&
           model_holds(values, wanted->stages.items[reached].condition))
        reached++;
    if (reached < *best)
        return false;
    *best = reached + 1;
    return true;
}

static bool follow_edge(replay *r, const purpose *wanted, uint32_t layer_index,
                        const layer_edge *edge, uint32_t **best)
{
    const transition_system *sys = r->tracker.sys;
    uint32_t before = best[is_inner(sys, edge) ? layer_index : layer_index - 1][edge->from];
    if (before == 0 || !r->on_run.items[layer_index][edge->to])
        return false;
    uint32_t after = before - 1;
    if (edge->action.move != NO_INDEX)
        after = purpose_after_move(wanted, after, &sys->moves.items[edge->action.move]);
    const value *state = layer_state(&r->tracker, &r->layers.items[layer_index], edge->to);
    return after != NO_INDEX && enter_state(r, wanted, state, after, &best[layer_index][edge->to]);
}

static bool meets_purpose(replay *r, const purpose *wanted)
{
    uint32_t **best = arena_array(&r->marks, uint32_t *, r->layer_count);
    for (uint32_t i = 0; i < r->layer_count; i++) {
        const layer *l = &r->layers.items[i];
        best[i] = arena_array(&r->marks, uint32_t, l->count);
        memset(best[i], 0, l->count * sizeof **best);
        if (i == 0)
            enter_state(r, wanted, layer_state(&r->tracker, l, 0), 0, &best[0][0]);
        for (bool grew = true; grew;) {
            grew = false;
            vec_each (edge, &l->edges)
                grew |= follow_edge(r, wanted, i, edge, best);
        }
        for (uint32_t j = 0; j < l->count; j++)
            if (best[i][j] > wanted->stages.count)
                return true;
    }
    return false;
}

void replay_cover(replay *r, goal_set *goals)
{
    if (goals->purpose) {
        if (meets_purpose(r, goals->purpose))
            goals->goals.items[0].status = GOAL_COVERED;
        return;
    }
    for (uint32_t i = 0; i < r->layer_count; i++) {
        const layer *l = &r->layers.items[i];
        for (uint32_t j = 0; j < l->count; j++)
            if (r->on_run.items[i][j])
                cover_action(r, goals, layer_state(&r->tracker, l, j), action_check(TRUE_TERM),
                             NULL);
        vec_each (edge, &l->edges) {
            const layer *source = is_inner(goals->sys, edge) ? l : l - 1;
            if (r->on_run.items[i][edge->to] && action_is_step(edge->action))
                cover_action(r, goals, layer_state(&r->tracker, source, edge->from), edge->action,
                             edge->row);
        }
    }
}

bool each_output(tracker *t, const layer *l, uint32_t limit, output_visitor visit, void *context)
{
    bool is_all = true;
    for (uint32_t i = 0; i < l->count; i++) {
        const value *state = layer_state(t, l, i);
        state_each_own_move (m, t->sys, state) {
            if (direction_of_gate(t->sys, m->gate) != GATE_OUTPUT)
                continue;
            interpreter_load(t->interpreter, state);
            interpreter_open(t->interpreter, m);
            step output = {STEP_VISIBLE, m->gate, .move = *m_index};
            for (uint32_t n = 0; (output.row = interpreter_next(t->interpreter)) && n < limit; n++)
                if (!visit(context, &output))
                    return false;
            is_all &= !output.row && !t->interpreter->incomplete;
        }
    }
    return is_all;
}
