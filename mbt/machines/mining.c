/* All clauses start as candidates. Random walks strike out most of the false ones (Ernst and
 * others, 2001), and the solver strikes out more until the rest is inductive (Flanagan and Leino,
 * 2001).
 */
#include "mbt/machines/mining.h"

#include "analysis/edges.h"
#include "mbt/machines/course.h"
#include "terms/build.h"

enum { MAX_ATOMS = 128, LITERAL_WORDS = 2 * MAX_ATOMS / 64, MAX_LOCATIONS = 256 };
enum { MAX_TESTED_LABELS = 8, MAX_ORDERED = 6, MINING_WALKS = 40, MINING_STEPS = 60 };

/* Literal `2 * i` is atom `i` of a machine, and `2 * i + 1` is its negation. */
typedef struct {
    uint64_t words[LITERAL_WORDS];
} literal_set;

typedef struct {
    pool *pool;
    space *space;
    const transition_system *sys;
    term_store *terms;
    const term *known;
    term_vec *atoms;        /* by machine */
    literal_set **together; /* by location and literal: those seen with it; null until reached */
    bool *is_due;           /* by move */
    substitution after;
    term_vec clauses;
    work_quota quota;
} miner;

static bool has_literal(const literal_set *set, uint32_t index)
{
    return set->words[index / 64] >> index % 64 & 1;
}

static void add_atom(miner *k, term_vec *atoms, term atom)
{
    atom = kind_of(k->terms, atom) == TERM_NOT ? term_arg(k->terms, atom, 0) : atom;
    vec_each (other, atoms)
        if (*other == atom)
            return;
    if (atoms->count < MAX_ATOMS && !term_is_constant(k->terms, atom))
        vec_push(k->pool, atoms, atom);
}

static void add_slot_atoms(miner *k, term_vec *atoms, uint32_t index)
{
    term_store *ts = k->terms;
    const slot *s = &k->sys->state.slots.items[index];
    add_atom(k, atoms, term_eq(ts, s->variable, k->sys->initial.items[index]));
    if (s->in_use != TRUE_TERM) {
        add_atom(k, atoms, s->in_use);
        return;
    }
    for (uint32_t i = 0; s->kind == SLOT_ENUM && i < s->label_count && i < MAX_TESTED_LABELS; i++)
        add_atom(k, atoms, term_eq(ts, s->variable, term_int(ts, i)));
    if (s->kind == SLOT_LENGTH)
        add_atom(k, atoms, term_le(ts, s->variable, term_int(ts, 1)));
}

static void add_order_atoms(miner *k, term_vec *atoms, const machine *owner)
{
    term_vec numbers = {0};
    for (uint32_t i = 1; i < owner->slot_count && numbers.count < MAX_ORDERED; i++) {
        const slot *s = &k->sys->state.slots.items[owner->slot + i];
        if (s->kind != SLOT_ENUM && s->in_use == TRUE_TERM &&
            sort_of(k->terms, s->variable) == SORT_INT)
            vec_push(k->pool, &numbers, s->variable);
    }
    vec_each (x, &numbers)
        vec_each (y, &numbers)
            add_atom(k, atoms, term_le(k->terms, *x, *y));
}

static void list_atoms(miner *k)
{
    for (uint32_t i = 0; i < k->sys->machines.count; i++) {
        const machine *owner = &k->sys->machines.items[i];
        for (uint32_t j = 1; j < owner->slot_count; j++)
            add_slot_atoms(k, &k->atoms[i], owner->slot + j);
        add_order_atoms(k, &k->atoms[i], owner);
    }
    walker walk = walker_in(k->pool, k->terms);
    vec_each (t, &k->sys->transitions) {
        walker_add(&walk, t->guard);
        for (term part; (part = walker_next(&walk)) != NO_TERM;)
            if (is_comparison(k->terms, part) && space_is_about_state(k->space, part))
                add_atom(k, &k->atoms[t->machine], part);
    }
}

/* Strikes out the clauses that the state breaks: the model's, or with a move the one after it. */
static void admit_state(miner *k, uint32_t at, const move *m, model *values)
{
    const term_vec *atoms = &k->atoms[k->sys->locations.items[at].machine];
    if (!k->together[at])
        k->together[at] = pool_array(k->pool, literal_set, 2 * atoms->count + 1);
    literal_set holding = {0};
    for (uint32_t i = 0; i < atoms->count; i++) {
        term atom = m ? system_before(k->sys, &k->after, m, atoms->items[i]) : atoms->items[i];
        uint32_t index = 2 * i + !model_holds(values, atom);
        holding.words[index / 64] |= (uint64_t)1 << index % 64;
    }
    for (uint32_t i = 0; i < 2 * atoms->count; i++)
        for (uint32_t w = 0; w < LITERAL_WORDS && has_literal(&holding, i); w++)
            k->together[at][i].words[w] |= holding.words[w];
    vec_each (index, &k->sys->locations.items[at].leaving)
        vec_each (next, &k->sys->transitions.items[*index].moves)
            k->is_due[*next] = true;
}

static void admit_walks(miner *k)
{
    course *c = course_new(k->pool, k->sys, &(suite_request){0});
    for (uint32_t walk = 0; walk < MINING_WALKS && !quota_is_spent(k->pool->env, k->quota);
         walk++) {
        course_start(c);
        c->taste = walk;
        do {
            interpreter_load(c->picker.interpreter, course_state(c));
            for (uint32_t i = 0; i < k->sys->machines.count; i++)
                admit_state(k, state_location(k->sys, course_state(c), i), NULL,
                            c->picker.interpreter->values);
        } while (c->length < MINING_STEPS && course_wander(c));
    }
}

/* The clauses that are left at a location. */
static term candidates_at(miner *k, uint32_t at)
{
    term_store *ts = k->terms;
    const literal_set *together = k->together[at];
    const term_vec *atoms = &k->atoms[k->sys->locations.items[at].machine];
    if (!together)
        return FALSE_TERM;
    k->clauses.count = 0;
    env_charge(ts->env, (uint64_t)atoms->count * atoms->count / 8);
    for (uint32_t i = 0; i < 2 * atoms->count; i++) {
        term fails = term_signed(ts, atoms->items[i / 2], i % 2);
        if (!has_literal(&together[i], i)) {
            vec_push(k->pool, &k->clauses, fails);
            continue;
        }
        for (uint32_t j = 0; j < i / 2 * 2; j++)
            if (has_literal(&together[j], j) && !has_literal(&together[i], j))
                vec_push(k->pool, &k->clauses,
                         term_or(ts, fails, term_signed(ts, atoms->items[j / 2], j % 2)));
    }
    return term_all(ts, k->clauses.items, k->clauses.count);
}

/* False if the solver cannot tell which clauses the move keeps. */
static bool make_kept_by(miner *k, const move *m)
{
    term_store *ts = k->terms;
    term before = term_and(ts, m->guard, declared_ranges(&k->sys->state));
    for (uint32_t i = 0; i < m->part_count; i++) {
        uint32_t source = move_part(k->sys, m, i)->source;
        before = term_all(ts, (term[]){before, k->known[source], candidates_at(k, source)}, 3);
    }
    solver *s = solver_new(k->pool, ts);
    solver_assert(s, before);
    answer escapes = ANSWER_UNSAT;
    for (uint32_t i = 0; i < m->part_count && escapes == ANSWER_UNSAT; i++) {
        uint32_t target = move_part(k->sys, m, i)->target;
        for (escapes = ANSWER_SAT; escapes == ANSWER_SAT && !quota_is_spent(ts->env, k->quota);) {
            term broken =
                term_not(ts, system_before(k->sys, &k->after, m, candidates_at(k, target)));
            solver_limit_work(
                s, quota_is_spent(ts->env, k->quota) ? 1 : k->quota.end - ts->env->budget.work);
            escapes = solver_check(s, &broken, 1);
            if (escapes == ANSWER_SAT)
                admit_state(k, target, m, solver_model(s));
        }
    }
    solver_free(s);
    return escapes == ANSWER_UNSAT;
}

static bool make_inductive(miner *k)
{
    for (bool is_stable = false; !is_stable;) {
        is_stable = true;
        for (uint32_t i = 0; i < k->sys->moves.count; i++) {
            if (!k->is_due[i])
                continue;
            k->is_due[i] = is_stable = false;
            if (!make_kept_by(k, &k->sys->moves.items[i]))
                return false;
        }
    }
    return true;
}

void add_inductive_clauses(space *sp, uint64_t work, term *invariants)
{
    const transition_system *sys = sp->sys;
    if (sys->locations.count > MAX_LOCATIONS)
        return;
    pool *p = pool_new(sp->pool);
    miner k = {p,
               sp,
               sys,
               sp->terms,
               invariants,
               pool_array(p, term_vec, sys->machines.count),
               pool_array(p, literal_set *, sys->locations.count),
               pool_array(p, bool, sys->moves.count + 1),
               substitution_in(p, sp->terms),
               .quota = quota_of(p->env, work)};
    list_atoms(&k);
    admit_walks(&k);
    if (!quota_is_spent(p->env, k.quota) && make_inductive(&k))
        for (uint32_t at = 0; at < sys->locations.count; at++)
            invariants[at] = term_and(sp->terms, invariants[at], candidates_at(&k, at));
    pool_free(p);
}
