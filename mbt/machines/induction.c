/* Induction with the step case split by paths. It works back from a goal and collects *threats*:
 * sets of states from which the goal can be reached. If no threat has the initial state, and every
 * move into a threat starts in another or outside the invariants, the goal is unreachable. With
 * chains of at most k threats, that is k-induction (Sheeran, Singh and Stålmarck, 2000).
 */
#include "mbt/machines/proof.h"

#include "terms/build.h"

typedef struct {
    term formula; /* over the state, and perhaps parameters of later steps */
    term placed;  /* the same with the locations */
    uint32_t *at; /* by machine: its location, or NO_INDEX for any */
} threat;

typedef struct {
    pool *pool;
    space *space;
    const transition_system *sys;
    term_store *terms;
    const term *invariants;
    vec(threat) threats;
    int64_t checks_left;
    substitution *rewriting;
    uint32_t *at; /* of the threat in the making */
} induction;

static bool may_overlap(const induction *in, const threat *old)
{
    for (uint32_t i = 0; i < in->sys->machines.count; i++)
        if (old->at[i] != NO_INDEX && in->at[i] != NO_INDEX && old->at[i] != in->at[i])
            return false;
    return true;
}

/* A satisfiable formula with its parameters projected away, or else under new names. */
static term without_parameters(induction *in, term formula)
{
    facts *f = in->space->facts;
    facts_clear(f);
    facts_add(f, formula);
    vec_each (u, &f->unknowns)
        u->hidden = !term_map_has(&in->space->slot_of, u->variable);
    facts_project(f);
    substitution_clear(in->rewriting);
    vec_each (u, &f->unknowns)
        if (u->hidden && !u->gone && term_var_name(in->terms, u->variable))
            substitution_bind(in->rewriting, u->variable,
                              term_var(in->terms, sort_of(in->terms, u->variable), NULL));
    return substitute(in->rewriting, facts_formula(f));
}

/* Records the states at `in->at` that meet the formula. False if the proof has failed. */
static bool add_threat(induction *in, term formula)
{
    term_store *ts = in->terms;
    const transition_system *sys = in->sys;
    term places = TRUE_TERM;
    term assumed = TRUE_TERM;
    for (uint32_t i = 0; i < sys->machines.count; i++) {
        if (in->at[i] != NO_INDEX) {
            places = term_and(ts, places, system_is_at(sys, in->at[i]));
            assumed = term_and(ts, assumed, in->invariants[in->at[i]]);
        }
    }
    vec_each (old, &in->threats)
        if (may_overlap(in, old))
            assumed = term_and(ts, assumed, term_not(ts, old->placed));
    answer is_new = space_check(in->space, term_all(ts, (term[]){places, formula, assumed}, 3));
    if (--in->checks_left < 0 || is_new != ANSWER_SAT)
        return is_new == ANSWER_UNSAT && in->checks_left >= 0;

    threat t = {without_parameters(in, formula), NO_TERM,
                pool_array(in->pool, uint32_t, sys->machines.count)};
    t.placed = term_and(ts, places, t.formula);
    memcpy(t.at, in->at, sys->machines.count * sizeof *t.at);
    vec_push(in->pool, &in->threats, t);
    system_bind(sys, in->rewriting, sys->initial.items, NULL, NULL);
    return space_check(in->space, substitute(in->rewriting, t.placed)) == ANSWER_UNSAT;
}

static bool step_back(induction *in, threat t, const move *m)
{
    bool moves_a_machine = false;
    memcpy(in->at, t.at, in->sys->machines.count * sizeof *t.at);
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *part = move_part(in->sys, m, i);
        if (t.at[part->machine] != NO_INDEX && t.at[part->machine] != part->target)
            return true;
        moves_a_machine |= t.at[part->machine] != NO_INDEX && part->source != part->target;
        in->at[part->machine] = part->source;
    }
    term before = system_before(in->sys, in->rewriting, m, t.formula);
    if (before == t.formula && !moves_a_machine)
        return true;
    return add_threat(in, term_and(in->terms, m->guard, before));
}

static bool step_back_into(induction *in, threat t, uint32_t at)
{
    vec_each (index, &in->sys->locations.items[at].arriving)
        vec_each (m, &in->sys->transitions.items[*index].moves)
            if (in->sys->moves.items[*m].parts[0] == *index &&
                !step_back(in, t, &in->sys->moves.items[*m]))
                return false;
    return true;
}

static bool close_threats(induction *in)
{
    for (uint32_t i = 0; i < in->threats.count; i++) {
        threat t = in->threats.items[i];
        for (uint32_t j = 0; j < in->sys->machines.count; j++) {
            const machine *owner = &in->sys->machines.items[j];
            uint32_t first = t.at[j] == NO_INDEX ? owner->first_location : t.at[j];
            for (uint32_t k = 0; k < (t.at[j] == NO_INDEX ? owner->location_count : 1); k++)
                if (!step_back_into(in, t, first + k))
                    return false;
        }
    }
    return true;
}

bool way_is_unreachable(space *sp, const term *invariants, const way *w)
{
    const transition_system *sys = sp->sys;
    pool *p = pool_new(sp->pool);
    induction in = {p,
                    sp,
                    sys,
                    sp->terms,
                    invariants,
                    .checks_left = sp->terms->env->options.induction_checks,
                    .rewriting = &sp->renaming,
                    .at = pool_array(p, uint32_t, sys->machines.count)};
    memset(in.at, 0xff, sys->machines.count * sizeof *in.at);
    if (w->location != NO_INDEX)
        in.at[sys->locations.items[w->location].machine] = w->location;
    term formula = w->action.condition;
    if (w->action.move != NO_INDEX) {
        const move *m = &sys->moves.items[w->action.move];
        formula = term_and(sp->terms, formula, m->guard);
        for (uint32_t i = 0; i < m->part_count; i++)
            in.at[move_part(sys, m, i)->machine] = move_part(sys, m, i)->source;
    }
    bool proved = add_threat(&in, formula) && close_threats(&in);
    pool_free(p);
    return proved;
}
