#include "mbt/machines/mutation.h"

#include "mbt/faults.h"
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
    uint64_t key = hash_mix(map_pair(m.transition, m.index), m.faulty);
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
    if (target->in_use != TRUE_TERM || target->kind == SLOT_LENGTH || target->kind == SLOT_PRESENCE)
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

typedef struct {
    pool *pool;
    transition_system *sys;
    transition_system original;
    const suite *tests;
    index_vec *visitors; /* by transition: the tests in which it can matter */
    replay faulty, sound;
    substitution joining;
    layer after;
    const layer *before; /* of the sound model, at the step that the mutant cannot take */
    uint32_t missed_gate, alternatives;
} mutant_judge;

/* A program whose test is too lax takes the wrong branch, rather than either branch. */
static void overrule_siblings(mutant_judge *j, const mutant *m, const transition *t)
{
    term_store *ts = j->sys->terms;
    term is_spared = term_or(ts, t->guard, term_not(ts, m->faulty));
    vec_each (index, &j->sys->locations.items[t->source].leaving) {
        const transition *other = &j->sys->transitions.items[*index];
        if (other != t && other->gate == t->gate)
            vec_each (k, &other->moves)
                j->sys->moves.items[*k].guard =
                    term_and(ts, j->sys->moves.items[*k].guard, is_spared);
    }
}

static void apply_fault(mutant_judge *j, const mutant *m, transition *t)
{
    if (m->kind == FAULT_GUARD && !t->sends)
        overrule_siblings(j, m, t);
    update_vec updates = {0};
    vec_each (u, &t->updates) {
        if (m->kind == FAULT_LOST_UPDATE &&
            is_in_field(&j->sys->state.fields.items[m->index], u->slot))
            continue;
        bool is_faulty = m->kind == FAULT_UPDATE && u->slot == m->index;
        vec_push(j->pool, &updates, (update){u->slot, is_faulty ? m->faulty : u->value});
    }
    t->updates = updates;
    t->guard = m->kind == FAULT_GUARD ? m->faulty : t->guard;
    t->target = m->kind == FAULT_TARGET ? m->index : t->target;
    vec_each (index, &t->moves)
        system_join(j->sys, &j->joining, &j->sys->moves.items[*index]);
}

static void remove_fault(mutant_judge *j, uint32_t transition_index)
{
    transition *t = &j->sys->transitions.items[transition_index];
    vec_free(j->pool, &t->updates);
    *t = j->original.transitions.items[transition_index];
    vec_each (index, &t->moves)
        vec_free(j->pool, &j->sys->moves.items[*index].updates);
    vec_each (other, &j->sys->locations.items[t->source].leaving)
        vec_each (index, &j->sys->transitions.items[*other].moves)
            j->sys->moves.items[*index] = j->original.moves.items[*index];
}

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
    tracker_step(&j->sound.tracker, j->before, output, (hints){0}, &j->after);
    j->alternatives = j->after.count > 0 ? j->alternatives + 1 : 0;
    return j->after.count > 0;
}

static bool exposes(mutant_judge *j, const test *t)
{
    if (replay_run(&j->faulty, t) != VERDICT_NOT_ALLOWED)
        return false;
    const step *missed = &t->steps.items[j->faulty.stopped_at];
    if (missed->kind != STEP_VISIBLE || j->sys->gates.items[missed->gate].direction != GATE_OUTPUT)
        return true;
    uint32_t position = j->faulty.layer_count - 1;
    replay_run(&j->sound, t);
    j->before = &j->sound.layers.items[position];
    j->missed_gate = missed->gate;
    j->alternatives = 0;
    each_output(&j->faulty.tracker, &j->faulty.layers.items[position], MAX_OTHER_OUTPUTS,
                model_allows, j);
    return j->alternatives == 0;
}

/* A fault in an input's transition matters only to a test that sends that input there. */
static void note_visit(mutant_judge *j, uint32_t test_index, const value *state, uint32_t next_gate)
{
    vec_each (owner, &j->sys->machines) {
        vec_each (index, &j->sys->locations.items[state[owner->slot].number.top].leaving) {
            uint32_t own = j->sys->transitions.items[*index].gate;
            index_vec *list = &j->visitors[*index];
            bool is_input = direction_of_gate(j->sys, own) == GATE_INPUT;
            if ((!is_input || own == next_gate) &&
                (list->count == 0 || vec_last(list) != test_index))
                vec_push(j->pool, list, test_index);
        }
    }
}

static void note_visitors(mutant_judge *j, uint32_t test_index)
{
    const test *t = &j->tests->tests.items[test_index];
    replay_run(&j->sound, t);
    const layer *before = j->sound.layers.items;
    vec_each (next, &t->steps) {
        if (next->kind == STEP_HIDDEN)
            continue;
        for (uint32_t i = 0; i < before->count; i++)
            note_visit(j, test_index, layer_state(&j->sound.tracker, before, i), next->gate);
        before++;
    }
}

void mutants_judge(pool *parent, transition_system *sys, const suite *tests, mutant_vec *mutants)
{
    pool *p = pool_new(parent);
    arena copies = arena_in(p);
    mutant_judge j = {p,
                      sys,
                      *sys,
                      tests,
                      pool_array(p, index_vec, sys->transitions.count),
                      .joining = substitution_in(p, sys->terms)};
    j.original.moves.items = arena_copy(&copies, sys->moves.items, sys->moves.count * sizeof(move));
    j.original.transitions.items =
        arena_copy(&copies, sys->transitions.items, sys->transitions.count * sizeof(transition));
    j.faulty = replay_in(p, sys);
    j.sound = replay_in(p, &j.original);
    j.faulty.tracker.takers = taker_finder_in(p, &j.original);
    j.faulty.tracker.keeps_edges = j.sound.tracker.keeps_edges = false;
    /* The sound model keeps within its types on these tests, so a mutant that does not differs. */
    j.faulty.tracker.ignores_overflows = true;
    for (uint32_t i = 0; i < tests->tests.count; i++)
        note_visitors(&j, i);
    vec_each (m, mutants) {
        transition *t = &sys->transitions.items[m->transition];
        const index_vec *visitors = &j.visitors[m->transition];
        apply_fault(&j, m, t);
        j.faulty.tracker.takers.changed = m->transition;
        for (uint32_t i = 0; i < visitors->count && !m->exposed; i++)
            m->exposed = exposes(&j, &tests->tests.items[visitors->items[i]]);
        remove_fault(&j, m->transition);
    }
    pool_free(p);
}
