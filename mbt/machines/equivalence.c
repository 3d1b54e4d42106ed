/* An induction on the product of the model and a mutant shows that the mutant *simulates* the model
 * (Milner, 1971): both are at the same locations, and agree on all slots but some that are listed
 * for each location. The lists start empty, and grow until every move keeps the agreement. The
 * proof fails once the model has a step that the mutant cannot follow.
 *
 * This covers faults that are never reached, that change nothing where they are, and that change
 * only values which no later step shows. Invariants of the model rule out the impossible states.
 */
#include "mbt/machines/equivalence.h"

#include "mbt/machines/infections.h"
#include "mbt/machines/injector.h"
#include "mbt/machines/invariants.h"
#include "mbt/machines/mining.h"
#include "terms/build.h"

/* In ticks for each of the option `search-visits`. */
enum { CHECK_SHARE = 2, MINING_SHARE = 60, PROOF_SHARE = 100 };

enum { MAX_LEFTOVER_TERMS = 20000 };

enum { SEARCH_DEPTH = 200, SEARCH_DIVISOR = 12 };

typedef struct {
    pool *pool;
    const transition_system *sys;
    term_store *terms;
    space *space;
    injector *injector;
    term ranges;
    term *invariants; /* by location */
    solver **solvers; /* by move: null, or what holds where it starts */
    uint64_t check_work;

    /* Of the mutant at hand. In its terms, a slot that may differ is `primed`. */
    map differing; /* by location and slot */
    index_vec due, visited;
    bool *is_due, *is_visited; /* by move */
    substitution priming;
    term primed_ranges;
    bool may_outlive;    /* it goes elsewhere when a machine of the model stops for good */
    index_vec followers; /* the mutant's moves that may answer the model's */
} simulation_prover;

static uint64_t work_share(const env *e, uint64_t share)
{
    return share * (uint64_t)e->options.search_visits;
}

static bool may_differ(const simulation_prover *r, uint32_t at, uint32_t slot_index)
{
    return map_get(&r->differing, map_pair(at, slot_index)) != MAP_NONE;
}

static void make_moves_due(simulation_prover *r, const transition *t)
{
    vec_each (index, &t->moves) {
        if (!r->is_due[*index])
            vec_push(r->pool, &r->due, *index);
        if (!r->is_visited[*index])
            vec_push(r->pool, &r->visited, *index);
        r->is_due[*index] = r->is_visited[*index] = true;
    }
}

static void let_differ(simulation_prover *r, uint32_t at, uint32_t slot_index)
{
    map_put(r->pool, &r->differing, map_pair(at, slot_index), 0);
    vec_each (index, &r->sys->locations.items[at].leaving)
        make_moves_due(r, &r->sys->transitions.items[*index]);
}

/* Whether the formula can hold where the move starts. After ANSWER_SAT, its solver has a model. */
static answer check_at(simulation_prover *r, uint32_t move_index, term formula)
{
    if (formula == FALSE_TERM)
        return ANSWER_UNSAT;
    const move *m = &r->sys->moves.items[move_index];
    solver **s = &r->solvers[move_index];
    if (!*s) {
        *s = solver_new(r->pool, r->terms);
        solver_assert(*s, r->ranges);
        for (uint32_t i = 0; i < m->part_count; i++)
            solver_assert(*s, r->invariants[move_part(r->sys, m, i)->source]);
    } else {
        solver_pop(*s);
    }
    solver_limit_work(*s, r->check_work);
    solver_push(*s);
    solver_assert(*s, formula);
    solver_assert(*s, r->primed_ranges);
    return solver_check(*s, NULL, 0);
}

static void prime_at(simulation_prover *r, const move *m)
{
    substitution_clear(&r->priming);
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(r->sys, m, i);
        const machine *owner = &r->sys->machines.items[t->machine];
        for (uint32_t j = owner->slot; j < owner->slot + owner->slot_count; j++)
            if (may_differ(r, t->source, j))
                substitution_bind(&r->priming, system_variable(r->sys, j), r->space->primed[j]);
    }
    r->primed_ranges = substitute(&r->priming, r->ranges);
}

static term faulty_guard(simulation_prover *r, uint32_t move_index)
{
    return substitute(&r->priming, r->injector->faulty.moves.items[move_index].guard);
}

static term value_after(const transition_system *sys, const move *m, uint32_t slot_index)
{
    vec_each (u, &m->updates)
        if (u->slot == slot_index)
            return u->value;
    return system_variable(sys, slot_index);
}

/* The same move, and where its guard has changed, others on the gate between the same locations. */
static void list_followers(simulation_prover *r, uint32_t move_index)
{
    const move *m = &r->sys->moves.items[move_index];
    const transition *t = move_part(r->sys, m, 0);
    r->followers.count = 0;
    vec_push(r->pool, &r->followers, move_index);
    if (m->part_count > 1 || faulty_guard(r, move_index) == m->guard)
        return;
    vec_each (index, &r->sys->locations.items[t->source].moves) {
        const move *other = &r->sys->moves.items[*index];
        if (other != m && other->gate == m->gate && other->part_count == 1 &&
            move_part(&r->injector->faulty, other, 0)->target == t->target)
            vec_push(r->pool, &r->followers, *index);
    }
}

/* That a slot differs after the model's move and the first follower that can fire. */
static term slot_strays(simulation_prover *r, const move *m, uint32_t slot_index)
{
    term faulty = NO_TERM;
    for (uint32_t i = r->followers.count; i-- > 0;) {
        const move *follower = &r->injector->faulty.moves.items[r->followers.items[i]];
        term own = substitute(&r->priming, value_after(r->sys, follower, slot_index));
        faulty = faulty == NO_TERM
                     ? own
                     : term_ite(r->terms, faulty_guard(r, r->followers.items[i]), own, faulty);
    }
    return term_ne(r->terms, value_after(r->sys, m, slot_index), faulty);
}

/* That the move breaks the agreement on a slot. Those that are dead after it are let differ, and so
 * are those that stray in `witness`, which may be null. Locations must not stray. */
static term agreement_breaks(simulation_prover *r, const move *m, model *witness)
{
    term breaks = FALSE_TERM;
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(r->sys, m, i);
        const machine *owner = &r->sys->machines.items[t->machine];
        for (uint32_t j = 1; j < owner->slot_count; j++) {
            term strays = may_differ(r, t->target, owner->slot + j)
                              ? FALSE_TERM
                              : slot_strays(r, m, owner->slot + j);
            if (strays == FALSE_TERM)
                continue;
            if (!r->space->live[t->target][j] || (witness && model_holds(witness, strays)))
                let_differ(r, t->target, owner->slot + j);
            else
                breaks = term_or(r->terms, breaks, strays);
        }
    }
    return breaks;
}

static bool can_follow(simulation_prover *r, uint32_t move_index)
{
    term_store *ts = r->terms;
    const move *m = &r->sys->moves.items[move_index];
    prime_at(r, m);
    list_followers(r, move_index);
    term is_lost = TRUE_TERM;
    vec_each (index, &r->followers)
        is_lost = term_and(ts, is_lost, term_not(ts, faulty_guard(r, *index)));
    if (faulty_guard(r, move_index) == m->guard)
        is_lost = FALSE_TERM;
    for (uint32_t i = 0; i < m->part_count; i++) {
        uint32_t target = move_part(r->sys, m, i)->target;
        if (move_part(&r->injector->faulty, m, i)->target == target)
            continue;
        if (r->sys->locations.items[target].leaving.count > 0)
            is_lost = TRUE_TERM;
        else
            r->may_outlive = true;
    }
    if (check_at(r, move_index, term_and(ts, m->guard, is_lost)) != ANSWER_UNSAT)
        return false;
    for (model *witness = NULL;; witness = solver_model(r->solvers[move_index])) {
        term breaks = term_and(ts, m->guard, agreement_breaks(r, m, witness));
        answer found = check_at(r, move_index, breaks);
        if (found != ANSWER_SAT)
            return found == ANSWER_UNSAT;
    }
}

static bool has_same_guards(simulation_prover *r)
{
    vec_each (index, &r->visited) {
        const move *m = &r->sys->moves.items[*index];
        prime_at(r, m);
        if (check_at(r, *index, term_xor(r->terms, m->guard, faulty_guard(r, *index))) !=
            ANSWER_UNSAT)
            return false;
    }
    return true;
}

static fault_proof prove_one(simulation_prover *r, const mutant *m)
{
    const transition *t = &r->sys->transitions.items[m->transition];
    injector_apply(r->injector, m);
    make_moves_due(r, t);
    vec_each (index, &r->sys->locations.items[t->source].leaving)
        if (m->kind == FAULT_GUARD && !t->sends &&
            r->sys->transitions.items[*index].gate == t->gate)
            make_moves_due(r, &r->sys->transitions.items[*index]);
    r->may_outlive = false;
    bool follows = true;
    for (uint32_t i = 0; i < r->due.count && follows; i++) {
        r->is_due[r->due.items[i]] = false;
        follows = can_follow(r, r->due.items[i]);
    }
    fault_proof proof = PROOF_NONE;
    if (follows)
        proof = !r->may_outlive && has_same_guards(r) ? PROOF_EQUIVALENT : PROOF_LAXER;
    vec_each (index, &r->visited)
        r->is_due[*index] = r->is_visited[*index] = false;
    r->due.count = r->visited.count = 0;
    map_clear(&r->differing);
    injector_remove(r->injector, m);
    return proof;
}

/* Checks leave terms behind, and each later check pays for tables that are as long as the store. */
static void forget_checks(simulation_prover *r, terms_mark mark)
{
    for (uint32_t i = 0; i < r->sys->moves.count; i++) {
        if (r->solvers[i])
            solver_free(r->solvers[i]);
        r->solvers[i] = NULL;
    }
    env_charge(r->pool->env, r->sys->moves.count);
    terms_rewind(r->terms, mark);
}

/* Each check gets so little work that all mutants get their turn. */
static void prove_all(simulation_prover *r, mutant_vec *mutants, uint32_t open)
{
    env *e = r->pool->env;
    work_quota quota = quota_of(e, work_share(e, PROOF_SHARE));
    terms_mark mark = terms_here(r->terms);
    vec_each (m, mutants) {
        if (!mutant_is_open(m) || quota_is_spent(e, quota))
            continue;
        uint64_t fair = 4 * (quota.end - e->budget.work) / open + 1;
        r->check_work = fair < work_share(e, CHECK_SHARE) ? fair : work_share(e, CHECK_SHARE);
        m->proof = prove_one(r, m);
        env_charge(e, 1);
        open--;
        if (terms_count(r->terms) - mark.terms > MAX_LEFTOVER_TERMS)
            forget_checks(r, mark);
    }
    forget_checks(r, mark);
}

/* Searches can close where the invariants are too weak. A mutant that no step of the model infects
 * takes all those steps too. It may take more if its guard, or a bound on an update, lets it. */
static void prove_uninfected(pool *p, const transition_system *sys, mutant_vec *mutants)
{
    if (mutants_score(mutants).open == 0)
        return;
    goal_set *goals = goals_empty(p, sys);
    vec_each (m, mutants)
        if (mutant_is_open(m))
            infection_add(goals, m, NULL);
    infections_search(p, goals, &(suite_request){.depth = SEARCH_DEPTH}, SEARCH_DIVISOR);
    const goal *own = goals->goals.items;
    vec_each (m, mutants) {
        if (!mutant_is_open(m) || own++->status != GOAL_UNREACHABLE)
            continue;
        bool has_bounds = sys->transitions.items[m->transition].overflows.count > 0;
        bool is_same = m->kind == FAULT_TARGET || (m->kind != FAULT_GUARD && !has_bounds);
        m->proof = is_same ? PROOF_EQUIVALENT : PROOF_LAXER;
    }
}

void mutants_prove(pool *parent, const transition_system *sys, mutant_vec *mutants)
{
    uint32_t open = mutants_score(mutants).open;
    if (open == 0 || open > MAX_SURVIVORS)
        return;
    pool *p = pool_new(parent);
    simulation_prover r = {p,
                           sys,
                           sys->terms,
                           space_new(p, sys, &(term_vec){0}),
                           injector_new(p, sys),
                           declared_ranges(&sys->state),
                           pool_array(p, term, sys->locations.count),
                           pool_array(p, solver *, sys->moves.count + 1),
                           .is_due = pool_array(p, bool, sys->moves.count + 1),
                           .is_visited = pool_array(p, bool, sys->moves.count + 1),
                           .priming = substitution_in(p, sys->terms)};
    for (uint32_t at = 0; at < sys->locations.count; at++)
        r.invariants[at] = TRUE_TERM;
    space_allow(r.space, (int64_t)work_share(p->env, CHECK_SHARE));
    add_inductive_bounds(r.space, true, r.invariants);
    add_inductive_clauses(r.space, work_share(p->env, MINING_SHARE), r.invariants);
    prove_all(&r, mutants, open);
    prove_uninfected(p, sys, mutants);
    pool_free(p);
}
