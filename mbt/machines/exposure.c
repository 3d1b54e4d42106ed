/* Finds the mutants that a suite exposes. The sound model runs each test once. A mutant starts from
 * those states wherever its fault can act, and runs until it has rejoined them.
 */
#include "mbt/machines/injector.h"
#include "mbt/machines/replay.h"

enum { MAX_OTHER_OUTPUTS = 64 /* that a mutant may offer in place of the expected one */ };

/* A mutant has few states if it has at most so many, or so many times as many as the model. */
enum { FEW_STATES = 100, CROWDING = 4 };

/* No one looks at these states, so all that can be left out are. */
enum { EXACT_STATES = 1 };

enum { CROWDED_SHARE = 40 /* ticks for each of the option `search-visits` */ };

typedef enum { JUDGE_ALL, JUDGE_ON_CREDIT, JUDGE_CROWDED } judging;

/* A test as the sound model takes it. Hidden steps are left out. */
typedef struct {
    const test *test;
    index_vec positions; /* of the steps in the test */
    layer *layers;       /* before each step, and after the last */
} sound_run;

/* A run may be at some location before this step. */
typedef struct {
    uint32_t run, step;
} location_visit;

typedef vec(location_visit) visit_vec;

typedef struct {
    pool *pool;
    const transition_system *sys;
    injector *injector;
    sound_run *runs;
    visit_vec *visits; /* by location, in the order of runs and steps */
    walker relevant;   /* has seen the variables of the slots on which some guard can depend */
    tracker faulty, sound;
    mutant_vec *mutants;
    judging mode;
    uint32_t most_states; /* in a layer of the sound model */
    work_quota quota;
    bool is_applied;   /* the fault at hand is in the injector */
    visit_vec firings; /* where the guard of the transition `fired` holds */
    uint32_t fired;
    layer strayed[2]; /* of the mutant, in turns */
    layer after;
    const layer *before; /* of the sound model, at the step that the mutant cannot take */
    uint32_t missed_gate, alternatives;
} mutant_judge;

static bool has_gate(const transition_system *sys, uint32_t machine_index, uint32_t gate_index)
{
    vec_each (t, &sys->transitions)
        if (t->machine == machine_index && t->gate == gate_index)
            return true;
    return false;
}

/* What another machine gives meanwhile does not stand in for the missing output. */
static bool model_allows(void *context, const step *output)
{
    mutant_judge *j = context;
    if (!has_gate(j->sys, move_part(j->sys, &j->sys->moves.items[output->move], 0)->machine,
                  j->missed_gate))
        return true;
    tracker_step(&j->sound, j->before, output, (hints){0}, &j->after);
    j->alternatives = j->after.count > 0 ? j->alternatives + 1 : 0;
    return j->after.count > 0;
}

static const step *step_of(const sound_run *run, uint32_t index)
{
    return &run->test->steps.items[run->positions.items[index]];
}

static void take_step(tracker *t, const sound_run *run, uint32_t index, const layer *from,
                      layer *to)
{
    tracker_step(t, from, step_of(run, index), hints_at(run->test, run->positions.items[index] + 1),
                 to);
}

/* The mutant cannot take this step from these states. */
static bool is_exposed_by_miss(mutant_judge *j, const sound_run *run, uint32_t index,
                               const layer *states)
{
    const step *missed = step_of(run, index);
    if (missed->kind != STEP_VISIBLE || j->sys->gates.items[missed->gate].direction != GATE_OUTPUT)
        return true;
    j->before = &run->layers[index];
    j->missed_gate = missed->gate;
    j->alternatives = 0;
    each_output(&j->faulty, states, MAX_OTHER_OUTPUTS, model_allows, j);
    return j->alternatives == 0;
}

static bool is_relevant(const mutant_judge *j, uint32_t slot_index)
{
    return term_map_has(&j->relevant.seen, system_variable(j->sys, slot_index));
}

/* Whether no later step can tell the mutant's states from the sound ones. */
static bool has_rejoined(mutant_judge *j, layer *faulty, const layer *sound)
{
    if (faulty->count != sound->count || doubt_remains(faulty->doubt) ||
        doubt_remains(sound->doubt))
        return false;
    for (uint32_t i = 0; i < faulty->cells.count; i++)
        if (is_relevant(j, i % j->sys->state.slots.count) &&
            !value_equal(&faulty->memory, faulty->cells.items[i], sound->cells.items[i]))
            return false;
    return true;
}

typedef enum { STRAY_UNSEEN, STRAY_EXPOSED, STRAY_REFUSAL_LOST } stray_outcome;

/* Runs the mutant from the states before step `first`, past the visit, until it has rejoined the
 * sound run or ended. Moves the visit on to the first step that is left. */
static stray_outcome stray(mutant_judge *j, mutant *m, location_visit *v, uint32_t first,
                           const layer *from)
{
    const sound_run *run = &j->runs[v->run];
    uint32_t visited = v->step;
    v->step = run->positions.count;
    for (uint32_t i = first; i < run->positions.count; i++) {
        layer *to = &j->strayed[i % 2];
        take_step(&j->faulty, run, i, from, to);
        m->test = v->run;
        m->steps = run->positions.items[i] + 1;
        m->is_crowded |= to->doubt.is_cut_short;
        if (to->count == 0 && !doubt_remains(to->doubt)) {
            if (!refusal_may_be_lost(step_of(run, i), to))
                return is_exposed_by_miss(j, run, i, from) ? STRAY_EXPOSED : STRAY_UNSEEN;
            v->step = i;
            return STRAY_REFUSAL_LOST;
        }
        if (to->count == 0 || to->doubt.is_cut_short || quota_is_spent(j->pool->env, j->quota))
            break;
        if (i >= visited && has_rejoined(j, to, &run->layers[i + 1])) {
            v->step = i + 1;
            break;
        }
        from = to;
    }
    return STRAY_UNSEEN;
}

static stray_outcome stray_from_start(mutant_judge *j, mutant *m, location_visit *v)
{
    tracker_start(&j->faulty, hints_at(j->runs[v->run].test, 0), &j->strayed[1]);
    return stray(j, m, v, 0, &j->strayed[1]);
}

/* A hidden move `acts_early`, at the end of the step before the visit. */
static bool is_exposed_from(mutant_judge *j, mutant *m, location_visit *v, bool acts_early)
{
    stray_outcome outcome;
    if (acts_early && v->step == 0) {
        outcome = stray_from_start(j, m, v);
    } else {
        uint32_t first = acts_early ? v->step - 1 : v->step;
        outcome = stray(j, m, v, first, &j->runs[v->run].layers[first]);
    }
    if (outcome == STRAY_REFUSAL_LOST) {
        j->faulty.exact_states = ALL_STATES;
        outcome = stray_from_start(j, m, v);
        j->faulty.exact_states = EXACT_STATES;
    }
    return outcome == STRAY_EXPOSED;
}

/* Whether a formula about the transition may hold at a visit to its source. */
static bool may_hold_at(mutant_judge *j, const transition *t, location_visit v, term formula)
{
    const layer *l = &j->runs[v.run].layers[v.step];
    const step *next = step_of(&j->runs[v.run], v.step);
    gate_direction direction = direction_of_gate(j->sys, t->gate);
    if (direction == GATE_HIDDEN ? t->gate != NO_INDEX
                                 : direction == GATE_OUTPUT && next->kind == STEP_SILENCE)
        return true;
    if (direction != GATE_HIDDEN && next->gate != t->gate)
        return false;
    if (next->oversized || doubt_remains(l->doubt))
        return true;
    for (uint32_t i = 0; i < l->count; i++) {
        const value *state = layer_state(&j->sound, l, i);
        if (state_location(j->sys, state, t->machine) != t->source)
            continue;
        interpreter_load(j->sound.interpreter, state);
        interpreter_give(j->sound.interpreter, t->gate, next->row);
        if (model_holds(j->sound.interpreter->values, formula))
            return true;
    }
    return false;
}

/* The mutants of a transition come in a row, and share this. */
static const visit_vec *list_firings(mutant_judge *j, uint32_t transition_index)
{
    const transition *t = &j->sys->transitions.items[transition_index];
    if (j->fired == transition_index)
        return &j->firings;
    j->fired = transition_index;
    j->firings.count = 0;
    vec_each (v, &j->visits[t->source])
        if (may_hold_at(j, t, *v, t->guard))
            vec_push(j->pool, &j->firings, *v);
    return &j->firings;
}

/* A mutant runs like the sound model, but from where that meets the fault's infection. */
static bool is_exposed(mutant_judge *j, mutant *m)
{
    const transition *t = &j->sys->transitions.items[m->transition];
    bool is_hidden = direction_of_gate(j->sys, t->gate) == GATE_HIDDEN;
    term infection = mutant_infection(j->sys, m);
    const visit_vec *visits =
        m->kind == FAULT_GUARD ? &j->visits[t->source] : list_firings(j, m->transition);
    location_visit reached = {0};
    vec_each (v, visits) {
        if ((v->run == reached.run && v->step < reached.step) || !may_hold_at(j, t, *v, infection))
            continue;
        if (quota_is_spent(j->pool->env, j->quota))
            break;
        if (!j->is_applied)
            injector_apply(j->injector, m);
        j->is_applied = true;
        bool has_just_rejoined = v->run == reached.run && v->step == reached.step && v->step > 0;
        reached = *v;
        if (is_exposed_from(j, m, &reached, is_hidden && !has_just_rejoined))
            return true;
    }
    return false;
}

static void note_visits(mutant_judge *j, location_visit v, const layer *l)
{
    for (uint32_t i = 0; i < l->count; i++) {
        for (uint32_t k = 0; k < j->sys->machines.count; k++) {
            visit_vec *list = &j->visits[state_location(j->sys, layer_state(&j->sound, l, i), k)];
            if (list->count == 0 || vec_last(list).run != v.run || vec_last(list).step != v.step)
                vec_push(j->pool, list, v);
        }
    }
}

/* False if it ends early, at a refusal that may have been lost. */
static bool fill_layers(mutant_judge *j, const sound_run *run)
{
    tracker_start(&j->sound, hints_at(run->test, 0), run->layers);
    for (uint32_t i = 0; i < run->positions.count; i++) {
        take_step(&j->sound, run, i, &run->layers[i], &run->layers[i + 1]);
        if (refusal_may_be_lost(step_of(run, i), &run->layers[i + 1]))
            return false;
    }
    return true;
}

static void run_soundly(mutant_judge *j, const test *t, uint32_t index)
{
    sound_run *run = &j->runs[index];
    run->test = t;
    for (uint32_t i = 0; i < t->steps.count; i++)
        if (t->steps.items[i].kind != STEP_HIDDEN)
            vec_push(j->pool, &run->positions, i);
    run->layers = pool_array(j->pool, layer, run->positions.count + 1);
    if (!fill_layers(j, run)) {
        j->sound.exact_states = ALL_STATES;
        fill_layers(j, run);
        j->sound.exact_states = EXACT_STATES;
    }
    for (uint32_t i = 0; i < run->positions.count; i++) {
        note_visits(j, (location_visit){index, i}, &run->layers[i]);
        if (run->layers[i + 1].count > j->most_states)
            j->most_states = run->layers[i + 1].count;
    }
}

/* Returns whether the walker had not seen the term yet. */
static bool walk_all(walker *w, term t)
{
    bool is_new = !term_map_has(&w->seen, t);
    walker_add(w, t);
    while (walker_next(w) != NO_TERM)
        continue;
    return is_new;
}

/* The cone of influence of the guards and ranges. No fault makes it wider. */
static void find_relevant_slots(const transition_system *sys, walker *w)
{
    vec_each (owner, &sys->machines)
        walk_all(w, system_variable(sys, owner->slot));
    vec_each (range, &sys->state.constraints)
        walk_all(w, range->formula);
    vec_each (t, &sys->transitions) {
        walk_all(w, t->guard);
        walk_all(w, t->domain);
    }
    for (bool grew = true; grew;) {
        grew = false;
        env_charge(w->pool->env, sys->transitions.count);
        vec_each (t, &sys->transitions)
            vec_each (u, &t->updates)
                if (term_map_has(&w->seen, system_variable(sys, u->slot)))
                    grew |= walk_all(w, u->value);
    }
}

static bool can_show(const mutant_judge *j, const mutant *m)
{
    if (m->kind != FAULT_LOST_UPDATE)
        return m->kind != FAULT_UPDATE || is_relevant(j, m->index);
    const field *lost = &j->sys->state.fields.items[m->index];
    for (uint32_t i = 0; i < lost->slot_count; i++)
        if (is_relevant(j, lost->slot + i))
            return true;
    return false;
}

static void judge_one(mutant_judge *j, mutant *m)
{
    if (!can_show(j, m))
        return;
    j->faulty.takers.changed = m->transition;
    terms_mark mark = terms_here(j->sys->terms);
    m->exposed = is_exposed(j, m);
    if (j->is_applied)
        injector_remove(j->injector, m);
    j->is_applied = false;
    terms_rewind(j->sys->terms, mark);
}

static void judge_each(void *argument)
{
    mutant_judge *j = argument;
    env *e = j->pool->env;
    if (j->mode == JUDGE_CROWDED)
        j->quota = quota_of(e, CROWDED_SHARE * (uint64_t)e->options.search_visits);
    vec_each (m, j->mutants) {
        if (m->exposed || (j->mode == JUDGE_CROWDED && !(m->is_crowded && mutant_is_open(m))))
            continue;
        if (j->mode != JUDGE_ON_CREDIT) {
            judge_one(j, m);
        } else if (m->credit > 0) {
            uint64_t work = e->budget.work;
            j->quota = quota_of(e, (uint64_t)m->credit);
            judge_one(j, m);
            m->credit -= (int64_t)(e->budget.work - work);
        }
    }
}

static uint32_t judge_all(pool *parent, const transition_system *sys, const suite *tests,
                          mutant_vec *mutants, judging mode)
{
    pool *p = pool_new(parent);
    mutant_judge j = {p,
                      sys,
                      injector_new(p, sys),
                      pool_array(p, sound_run, tests->tests.count + 1),
                      pool_array(p, visit_vec, sys->locations.count),
                      .relevant = walker_in(p, sys->terms),
                      .mutants = mutants,
                      .mode = mode,
                      .fired = NO_INDEX};
    j.faulty = tracker_in(p, &j.injector->faulty);
    j.sound = tracker_in(p, sys);
    j.faulty.exact_states = j.sound.exact_states = EXACT_STATES;
    j.faulty.takers = taker_finder_in(p, sys);
    /* The sound model keeps within its types on these tests, so a mutant that does not differs. */
    j.faulty.ignores_overflows = true;
    find_relevant_slots(sys, &j.relevant);
    for (uint32_t i = 0; i < tests->tests.count; i++)
        run_soundly(&j, &tests->tests.items[i], i);
    int32_t allowed = p->env->options.tracked_states;
    int64_t few = FEW_STATES + (int64_t)CROWDING * j.most_states;
    if (mode != JUDGE_CROWDED && few < allowed)
        p->env->options.tracked_states = (int32_t)few;
    bool is_done = env_protect(p->env, judge_each, &j);
    p->env->options.tracked_states = allowed;
    if (!is_done)
        env_fail_again(p->env);
    pool_free(p);
    return j.most_states;
}

void mutants_judge(pool *p, const transition_system *sys, const suite *tests, mutant_vec *mutants)
{
    judge_all(p, sys, tests, mutants, JUDGE_ALL);
}

void mutants_judge_crowded(pool *p, const transition_system *sys, const suite *tests,
                           mutant_vec *mutants)
{
    bool is_needed = false;
    vec_each (m, mutants)
        is_needed |= m->is_crowded && mutant_is_open(m);
    if (is_needed)
        judge_all(p, sys, tests, mutants, JUDGE_CROWDED);
}

uint32_t mutants_try(pool *p, const transition_system *sys, const suite *tests, mutant_vec *mutants)
{
    return judge_all(p, sys, tests, mutants, JUDGE_ON_CREDIT);
}
