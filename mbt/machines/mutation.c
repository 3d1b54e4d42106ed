/* Seeds the faults. `exposure.c` runs them. */
#include "mbt/machines/mutation.h"

#include "mbt/faults.h"
#include "mbt/machines/space.h"
#include "terms/build.h"

enum {
    MAX_SITES = 200,   /* subterms of one expression that get faults */
    WRONG_TARGETS = 3, /* for each transition */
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
