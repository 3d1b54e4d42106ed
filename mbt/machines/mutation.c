#include "mbt/machines/mutation.h"

#include "mbt/faults.h"
#include "mbt/machines/injector.h"
#include "mbt/machines/replay.h"
#include "mbt/machines/space.h"
#include "terms/build.h"

enum {
    MAX_SITES = 200,        /* subterms of one expression that get faults */
    WRONG_TARGETS = 3,      /* for each transition */
    MAX_OTHER_OUTPUTS = 64, /* that a mutant may offer in place of the expected one */
};

typedef struct {
    pool *pool, *scratch;
    const transition_system *sys;
    term_store *terms;
    space *space;
    term ranges; /* of the state */
    walker walk;
    map seen;
    mutant_vec mutants;
} seeder;

static void add_if_different(seeder *s, mutant m, term original)
{
    const transition *t = &s->sys->transitions.items[m.transition];
    uint64_t key = hash_mix(hash_mix(hash_mix(m.kind, m.transition), m.index), m.faulty);
    if (map_get(&s->seen, key) != MAP_NONE)
        return;
    map_put(s->scratch, &s->seen, key, 0);
    term differs[] = {term_ne(s->terms, original, m.faulty), t->domain, s->ranges,
                      m.kind == FAULT_GUARD ? TRUE_TERM : t->guard};
    if (space_check(s->space, term_all(s->terms, differs, 4)) != ANSWER_UNSAT)
        vec_push(s->pool, &s->mutants, m);
}

/* The faults of an operator, and of those of its operands that are numbers. */
static void faults_at(seeder *s, const transition *t, term site, term_vec *faulty)
{
    term_store *ts = s->terms;
    if (kind_of(ts, site) == TERM_EQ && (space_is_label(s->space, t, term_arg(ts, site, 0)) ||
                                         space_is_label(s->space, t, term_arg(ts, site, 1)))) {
        vec_push(s->scratch, faulty, term_not(ts, site));
        return;
    }
    term_faults(s->scratch, ts, site, faulty);
    term_vec args = {0};
    vec_append(s->scratch, &args, term_args(ts, site), term_arity(ts, site));
    for (uint32_t i = 0; i < args.count && i < MAX_SITES; i++) {
        term number = args.items[i];
        uint32_t first = faulty->count;
        if (kind_of(ts, number) == TERM_NUMBER && kind_of(ts, site) != TERM_REGEX_OP)
            term_faults(s->scratch, ts, number, faulty);
        for (uint32_t j = first; j < faulty->count; j++) {
            args.items[i] = faulty->items[j];
            faulty->items[j] = term_rebuild(ts, site, args.items);
        }
        args.items[i] = number;
    }
    vec_free(s->scratch, &args);
}

static void seed_expression(seeder *s, mutant m, term original)
{
    term_vec faulty = {0};
    walker_forget(&s->walk);
    walker_add(&s->walk, original);
    uint32_t sites = 0;
    for (term site; (site = walker_next(&s->walk)) != NO_TERM;) {
        if ((site != original && term_is_constant(s->terms, site)) || ++sites > MAX_SITES)
            continue;
        faulty.count = 0;
        faults_at(s, &s->sys->transitions.items[m.transition], site, &faulty);
        vec_each (replacement, &faulty) {
            m.faulty = facts_replace(s->space->facts, original, site, *replacement);
            add_if_different(s, m, original);
        }
    }
    vec_free(s->scratch, &faulty);
}

static void seed_update(seeder *s, uint32_t index, update u)
{
    term_store *ts = s->terms;
    const slot *target = &s->sys->state.slots.items[u.slot];
    mutant m = {FAULT_UPDATE, index, u.slot, .faulty = NO_TERM};
    if (target->in_use != TRUE_TERM || target->kind == SLOT_LENGTH ||
        target->kind == SLOT_PRESENCE || target->is_case)
        return;
    if (target->kind == SLOT_ENUM) {
        term first = term_int(ts, 0);
        m.faulty =
            term_ite(ts, term_eq(ts, u.value, first), term_int(ts, target->label_count - 1), first);
        add_if_different(s, m, u.value);
        return;
    }
    seed_expression(s, m, u.value);
    for (int64_t error = -1; error <= 1 && sort_is_numeric(sort_of(ts, u.value)); error += 2) {
        m.faulty = term_add(ts, u.value, term_int(ts, error));
        add_if_different(s, m, u.value);
    }
}

static bool is_in_field(const field *f, uint32_t slot_index)
{
    return slot_index - f->slot < f->slot_count;
}

static void seed_lost_updates(seeder *s, uint32_t index)
{
    for (uint32_t i = 0; i < s->sys->state.fields.count; i++) {
        term same = TRUE_TERM;
        vec_each (u, &s->sys->transitions.items[index].updates)
            if (is_in_field(&s->sys->state.fields.items[i], u->slot))
                same = term_and(s->terms, same,
                                term_eq(s->terms, system_variable(s->sys, u->slot), u->value));
        if (same != TRUE_TERM)
            add_if_different(s, (mutant){FAULT_LOST_UPDATE, index, i, .faulty = same}, TRUE_TERM);
    }
}

/* Staying put, and locations spread over the machine. */
static void seed_targets(seeder *s, uint32_t index)
{
    const transition *t = &s->sys->transitions.items[index];
    const machine *owner = &s->sys->machines.items[t->machine];
    uint32_t count = owner->location_count;
    uint32_t parts = count < WRONG_TARGETS + 1 ? count : WRONG_TARGETS + 1;
    if (t->source != t->target)
        vec_push(s->pool, &s->mutants, (mutant){FAULT_TARGET, index, .index = t->source});
    for (uint32_t i = 1; i < parts; i++) {
        uint64_t offset = t->target - owner->first_location + (uint64_t)i * count / parts;
        uint32_t target = owner->first_location + (uint32_t)(offset % count);
        if (target != t->source)
            vec_push(s->pool, &s->mutants, (mutant){FAULT_TARGET, index, .index = target});
    }
}

mutant_vec mutants_of(pool *p, const transition_system *sys)
{
    pool *scratch = pool_new(p);
    seeder s = {p,
                scratch,
                sys,
                sys->terms,
                space_new(scratch, sys, &(term_vec){0}),
                declared_ranges(&sys->state),
                .walk = walker_in(scratch, sys->terms)};
    for (uint32_t i = 0; i < sys->transitions.count; i++) {
        const transition *t = &sys->transitions.items[i];
        mutant in_guard = {FAULT_GUARD, i, NO_INDEX, .faulty = TRUE_TERM};
        add_if_different(&s, in_guard, t->guard);
        seed_expression(&s, in_guard, t->guard);
        vec_each (u, &t->updates)
            seed_update(&s, i, *u);
        seed_lost_updates(&s, i);
        seed_targets(&s, i);
    }
    pool_free(scratch);
    return s.mutants;
}

/* ---- Judging ---- */

/* A mutant has few states if it has at most so many, or so many times as many as the model. */
enum { FEW_STATES = 100, CROWDING = 4 };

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
    visit_vec firings; /* where the guard of its transition holds */
    layer strayed[2];  /* of the mutant, in turns */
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

/* Whether no later step can tell the mutant's states from the sound ones. */
static bool has_rejoined(mutant_judge *j, layer *faulty, const layer *sound)
{
    if (faulty->count != sound->count || doubt_remains(faulty->doubt) ||
        doubt_remains(sound->doubt))
        return false;
    for (uint32_t i = 0; i < faulty->cells.count; i++)
        if (term_map_has(&j->relevant.seen,
                         system_variable(j->sys, i % j->sys->state.slots.count)) &&
            !value_equal(&faulty->memory, faulty->cells.items[i], sound->cells.items[i]))
            return false;
    return true;
}

/* Runs the mutant from a visit until it has rejoined the sound run or ended, and moves the visit on
 * to the first step that is left. A hidden move `acts_early`, at the end of the step before. */
static bool is_exposed_from(mutant_judge *j, mutant *m, location_visit *v, bool acts_early)
{
    const sound_run *run = &j->runs[v->run];
    uint32_t first = acts_early && v->step > 0 ? v->step - 1 : v->step;
    const layer *from = &run->layers[first];
    if (acts_early && v->step == 0) {
        tracker_start(&j->faulty, hints_at(run->test, 0), &j->strayed[1]);
        from = &j->strayed[1];
    }
    uint32_t visited = v->step;
    v->step = run->positions.count;
    for (uint32_t i = first; i < run->positions.count; i++) {
        layer *to = &j->strayed[i % 2];
        take_step(&j->faulty, run, i, from, to);
        m->test = v->run;
        m->steps = run->positions.items[i] + 1;
        m->is_crowded |= to->doubt.is_cut_short;
        if (to->count == 0)
            return !doubt_remains(to->doubt) && is_exposed_by_miss(j, run, i, from);
        if (to->doubt.is_cut_short || quota_is_spent(j->pool->env, j->quota))
            return false;
        if (i >= visited && has_rejoined(j, to, &run->layers[i + 1])) {
            v->step = i + 1;
            break;
        }
        from = to;
    }
    return false;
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

static void list_firings(mutant_judge *j, const transition *t)
{
    j->firings.count = 0;
    vec_each (v, &j->visits[t->source])
        if (may_hold_at(j, t, *v, t->guard))
            vec_push(j->pool, &j->firings, *v);
}

/* A mutant runs like the sound model, but from where that meets the fault's infection. */
static bool is_exposed(mutant_judge *j, mutant *m)
{
    const transition *t = &j->sys->transitions.items[m->transition];
    bool is_hidden = direction_of_gate(j->sys, t->gate) == GATE_HIDDEN;
    term infection = mutant_infection(j->sys, m);
    const visit_vec *visits = m->kind == FAULT_GUARD ? &j->visits[t->source] : &j->firings;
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

static void run_soundly(mutant_judge *j, const test *t, uint32_t index)
{
    sound_run *run = &j->runs[index];
    run->test = t;
    for (uint32_t i = 0; i < t->steps.count; i++)
        if (t->steps.items[i].kind != STEP_HIDDEN)
            vec_push(j->pool, &run->positions, i);
    run->layers = pool_array(j->pool, layer, run->positions.count + 1);
    tracker_start(&j->sound, hints_at(t, 0), run->layers);
    for (uint32_t i = 0; i < run->positions.count; i++) {
        note_visits(j, (location_visit){index, i}, &run->layers[i]);
        take_step(&j->sound, run, i, &run->layers[i], &run->layers[i + 1]);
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

static void judge_one(mutant_judge *j, mutant *m)
{
    if (j->faulty.takers.changed != m->transition)
        list_firings(j, &j->sys->transitions.items[m->transition]);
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
                      .mode = mode};
    j.faulty = tracker_in(p, &j.injector->faulty);
    j.sound = tracker_in(p, sys);
    j.faulty.exact_states = j.sound.exact_states = 1;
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

fault_score mutants_score(const mutant_vec *mutants)
{
    fault_score score = {0};
    vec_each (m, mutants) {
        if (m->exposed)
            score.exposed++;
        else if (m->proof == PROOF_EQUIVALENT)
            score.equivalent++;
        else if (m->proof == PROOF_LAXER)
            score.laxer++;
        else
            score.open++;
    }
    return score;
}
