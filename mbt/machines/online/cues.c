#include "mbt/machines/online/cues.h"

#include "mbt/machines/online/borrow.h"
#include "terms/build.h"

enum { MAX_NEXT_MOVES = 8, MAX_REPAIRED_STATES = 8 };

/* ---- Planning ---- */

/* The moves of one run that fits the steps. A refusal or a silence has NO_INDEX. The first edge to
 * a state is the one that added it, so following those back ends at the start. */
static index_vec run_of_replay(pool *p, const replay *r)
{
    const transition_system *sys = r->tracker.sys;
    index_vec moves = {0};
    for (uint32_t depth = r->layer_count - 1, state = 0; depth > 0 || state > 0;) {
        const layer_edge *edge = r->layers.items[depth].edges.items;
        while (edge->to != state)
            edge++;
        uint32_t move_index = edge->action.move;
        vec_push(p, &moves, move_index);
        if (move_index == NO_INDEX || !move_is_hidden(sys, &sys->moves.items[move_index]))
            depth--;
        state = edge->from;
    }
    for (uint32_t i = 0; i < moves.count / 2; i++) {
        uint32_t swapped = moves.items[i];
        moves.items[i] = moves.items[moves.count - 1 - i];
        moves.items[moves.count - 1 - i] = swapped;
    }
    return moves;
}

static uint32_t count_own_moves(const transition_system *sys, const index_vec *run, uint32_t first)
{
    uint32_t end = first;
    while (end < run->count && end - first < MAX_NEXT_MOVES && run->items[end] != NO_INDEX &&
           !move_is_input(sys, &sys->moves.items[run->items[end]]))
        end++;
    return end - first;
}

cue_vec cues_of_test(pool *p, replay *r, const test *t)
{
    const transition_system *sys = r->tracker.sys;
    index_vec run = run_of_replay(p, r);
    cue_vec cues = {0};
    const step *s = t->steps.items;
    uint32_t depth = 0;
    uint32_t listens = 0;
    for (uint32_t i = 0; i < run.count; i++) {
        if (run.items[i] != NO_INDEX && move_is_hidden(sys, &sys->moves.items[run.items[i]]))
            continue;
        while (s->kind == STEP_HIDDEN)
            s++;
        step taken = *s++;
        const layer *before = &r->layers.items[depth++];
        if (taken.kind == STEP_SILENCE) {
            listens = ALL_OUTPUTS;
        } else if (step_is_output(sys, &taken)) {
            listens = listens == ALL_OUTPUTS ? listens : listens + 1;
        } else {
            taken.move = run.items[i];
            if (!layer_may_output(&r->tracker, before))
                listens = ALL_OUTPUTS;
            cue next = {taken,
                        listens,
                        layer_hash(&r->tracker, before),
                        run.items + i + 1,
                        count_own_moves(sys, &run, i + 1),
                        .past = t->steps.items};
            next.past_count = t->is_log ? (uint32_t)(s - next.past) - 1 : 0;
            vec_push(p, &cues, next);
            listens = 0;
        }
    }
    return cues;
}

/* ---- Playing ---- */

/* The guard of the cue's move, and that the next moves can follow with some values. */
static term guard_of_sequence(const dialogue *d, const cue *c)
{
    const transition_system *sys = d->sys;
    term_store *ts = sys->terms;
    pool *p = pool_new(d->pool);
    substitution renaming = substitution_in(p, ts);
    term_vec state = {0};
    vec_each (s, &sys->state.slots)
        vec_push(p, &state, s->variable);
    const move *m = &sys->moves.items[c->input.move];
    term all = m->guard;
    system_bind(sys, &renaming, state.items, NULL, NULL);
    for (uint32_t i = 0; i < c->next_count; i++) {
        system_advance(&renaming, m, state.items);
        m = &sys->moves.items[c->next_moves[i]];
        term *parameters = pool_array(p, term, move_parameter_count(sys, m) + 1);
        for (uint32_t j = 0; j < move_parameter_count(sys, m); j++)
            parameters[j] = term_var(ts, sort_of(ts, move_parameters(sys, m)[j].variable), NULL);
        system_bind(sys, &renaming, state.items, m, parameters);
        all = term_and(ts, all, substitute(&renaming, m->guard));
    }
    pool_free(p);
    return all;
}

static bool fits_as_it_is(const dialogue *d, const move *m, const value *row)
{
    const layer *l = stepper_layer(d->stepper);
    interpreter *it = d->tracker->interpreter;
    for (uint32_t i = 0; i < l->count; i++) {
        const value *state = layer_state(d->tracker, l, i);
        if (!state_allows(d->sys, state, m))
            continue;
        interpreter_load(it, state);
        interpreter_give(it, m->gate, row);
        if (model_holds(it->values, m->guard))
            return true;
    }
    return false;
}

static const value *repair_row(const dialogue *d, const move *m, const value *row)
{
    const layer *l = stepper_layer(d->stepper);
    const value *repaired = NULL;
    for (uint32_t i = 0, tries = 0; i < l->count && tries < MAX_REPAIRED_STATES && !repaired; i++) {
        const value *state = layer_state(d->tracker, l, i);
        if (state_allows(d->sys, state, m)) {
            repaired = stepper_choose_near(d->stepper, state, m, row);
            tries++;
        }
    }
    return repaired;
}

/* The nearest row that does what the cue is for, or else null. */
static const value *fit_row(const dialogue *d, const cue *c, bool is_as_planned)
{
    const move *m = &d->sys->moves.items[c->input.move];
    if (!is_as_planned && c->next_count > 0 && step_width(d->sys, &c->input) > 0) {
        move whole = *m;
        whole.guard = guard_of_sequence(d, c);
        const value *row = repair_row(d, &whole, c->input.row);
        if (row)
            return row;
    }
    return fits_as_it_is(d, m, c->input.row) ? c->input.row : repair_row(d, m, c->input.row);
}

static bool play_cue(forecaster *f, const cue *c)
{
    dialogue *d = f->dialogue;
    bool is_as_planned = layer_hash(d->tracker, stepper_layer(d->stepper)) == c->states;
    cue wanted = *c;
    const value *borrowed = borrowed_row(d, c);
    if (borrowed) {
        wanted.input.row = borrowed;
        d->has_borrowed = true;
    }
    step input = wanted.input;
    const value *fitted = input.move == NO_INDEX ? NULL : fit_row(d, &wanted, is_as_planned);
    if (fitted)
        input.row = fitted;
    else
        input.move = NO_INDEX;
    input = step_copy(&d->memory, d->sys, input);
    input_risk risk = forecast_input(f, &input);
    /* A plan may mean to try a step on which only some of the model's choices overflow. */
    if (risk == INPUT_REFUSED || (risk == INPUT_OVERFLOWS && !(is_as_planned && c->next_moves)))
        return false;
    dialogue_send(d, &input);
    return true;
}

uint32_t play_cues(forecaster *f, const cue_vec *cues, uint64_t max_steps)
{
    dialogue *d = f->dialogue;
    uint32_t passed_over = 0;
    vec_each (c, cues) {
        dialogue_listen(d, c->listens);
        if (!dialogue_goes_on(d) || d->log.steps.count >= max_steps)
            break;
        if (play_cue(f, c))
            continue;
        /* Outputs that the plan did not foresee may have to come first. */
        dialogue_listen(d, ALL_OUTPUTS);
        if (dialogue_goes_on(d) && (c->listens == ALL_OUTPUTS || !play_cue(f, c)))
            passed_over++;
    }
    dialogue_end(d);
    return passed_over;
}
