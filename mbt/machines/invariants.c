/* Starts from the initial values and, whenever the solver finds a move that leaves the bounds,
 * widens them to the next constant that the model mentions (widening with thresholds; Blanchet and
 * others, 2003). What is left when no move does is inductive.
 */
#include "mbt/machines/invariants.h"

#include "terms/build.h"

enum {
    MAX_WIDENINGS = 32,         /* of one bound, before it is dropped; each takes a check */
    MAX_COMBINED_CONSTANTS = 8, /* of a move, for the sums of all their pairs to be thresholds */
};

/* An upper bound on a slot or, on side 1, on its negation. */
typedef struct {
    num limit;
    uint32_t widenings; /* above MAX_WIDENINGS there is no bound */
} upper_bound;

typedef vec(num) threshold_vec;

typedef struct {
    pool *pool;
    space *space;
    const transition_system *sys;
    term_store *terms;
    bool by_location;
    const term *known;
    upper_bound **boxes; /* by location, two for each slot of its machine; null until reached */
    threshold_vec *thresholds; /* by slot */
    bool *is_due;              /* by move */
    int64_t checks_left;
    arena numbers;
    substitution after;
    walker walk;
} widening;

static const machine *owner_of(const widening *w, uint32_t at)
{
    return &w->sys->machines.items[w->sys->locations.items[at].machine];
}

static upper_bound **box_of(const widening *w, uint32_t at)
{
    return &w->boxes[w->by_location ? at : owner_of(w, at)->first_location];
}

/* The number that the bound at this position of a box is about, or NO_TERM. */
static term measure(const widening *w, const machine *owner, uint32_t position)
{
    term_store *ts = w->terms;
    term t = system_variable(w->sys, owner->slot + position / 2);
    if (sort_of(ts, t) == SORT_BOOL)
        t = term_ite(ts, t, term_int(ts, 1), term_int(ts, 0));
    if (position < 2 || !sort_is_numeric(sort_of(ts, t)))
        return NO_TERM;
    return position % 2 ? term_neg(ts, t) : t;
}

static term bound_holds(const widening *w, const machine *owner, const upper_bound *box, uint32_t i)
{
    term_store *ts = w->terms;
    term t = measure(w, owner, i);
    if (t == NO_TERM || box[i].widenings > MAX_WIDENINGS)
        return TRUE_TERM;
    sort s = num_is_int(box[i].limit) ? SORT_INT : SORT_REAL;
    return term_le(ts, t, term_number(ts, s, box[i].limit));
}

static term box_holds(const widening *w, uint32_t at)
{
    const upper_bound *box = *box_of(w, at);
    const machine *owner = owner_of(w, at);
    term all = term_bool(box != NULL);
    for (uint32_t i = 0; box && i < 2 * owner->slot_count; i++)
        all = term_and(w->terms, all, bound_holds(w, owner, box, i));
    return term_and(w->terms, all, w->known[at]);
}

/* ---- Thresholds ---- */

static void note_mentions(widening *w, term root, threshold_vec *constants, index_vec *slots)
{
    walker_add(&w->walk, root);
    for (term t; (t = walker_next(&w->walk)) != NO_TERM;) {
        if (kind_of(w->terms, t) == TERM_NUMBER)
            vec_push(w->pool, constants, term_number_value(w->terms, t));
        else if (term_map_has(&w->space->slot_of, t))
            vec_push(w->pool, slots, term_map_get(&w->space->slot_of, t, 0));
    }
}

/* A guard's constant plus an update's is where a counter stops, so sums count too. */
static void add_thresholds(widening *w, const move *m)
{
    threshold_vec constants = {0};
    index_vec slots = {0};
    vec_push(w->pool, &constants, NUM_ZERO);
    vec_push(w->pool, &constants, NUM_ONE);
    walker_forget(&w->walk);
    note_mentions(w, m->guard, &constants, &slots);
    vec_each (u, &m->updates) {
        if (w->sys->state.slots.items[u->slot].kind == SLOT_ENUM)
            continue;
        vec_push(w->pool, &slots, u->slot);
        note_mentions(w, u->value, &constants, &slots);
    }
    uint32_t combined = constants.count <= MAX_COMBINED_CONSTANTS ? constants.count : 2;
    env_charge(w->terms->env, (uint64_t)slots.count * constants.count * combined);
    vec_each (index, &slots) {
        vec_each (k, &constants) {
            for (uint32_t i = 0; i < combined; i++) {
                threshold_vec *list = &w->thresholds[*index];
                vec_push(w->pool, list, num_add(&w->numbers, *k, constants.items[i]));
                vec_push(w->pool, list, num_sub(&w->numbers, *k, constants.items[i]));
            }
        }
    }
    vec_free(w->pool, &constants);
    vec_free(w->pool, &slots);
}

static void consider(num candidate, num needed, upper_bound *best)
{
    if (!num_less(candidate, needed) && (best->widenings || num_less(candidate, best->limit)))
        *best = (upper_bound){candidate, 0};
}

/* The bounds of other variables are thresholds too, since values get copied. */
static void widen(widening *w, uint32_t at, uint32_t position, num needed)
{
    const machine *owner = owner_of(w, at);
    upper_bound *box = *box_of(w, at);
    upper_bound best = {NUM_ZERO, MAX_WIDENINGS + 1};
    const threshold_vec *list = &w->thresholds[owner->slot + position / 2];
    env_charge(w->terms->env, list->count);
    vec_each (k, list)
        consider(position % 2 ? num_neg(&w->numbers, *k) : *k, needed, &best);
    for (uint32_t i = 2 + position % 2; i < 2 * owner->slot_count; i += 2)
        consider(box[i].limit, needed, &best);
    if (box[position].widenings == 0 ||
        w->sys->state.slots.items[owner->slot + position / 2].kind == SLOT_ENUM)
        best = (upper_bound){num_copy(&w->numbers, needed), 0};
    box[position] = (upper_bound){best.limit, best.widenings + box[position].widenings + 1};
}

/* ---- The fixed point ---- */

static void make_due(widening *w, uint32_t at)
{
    const machine *owner = owner_of(w, at);
    uint32_t first = w->by_location ? at : owner->first_location;
    for (uint32_t i = 0; i < (w->by_location ? 1 : owner->location_count); i++)
        vec_each (index, &w->sys->locations.items[first + i].leaving)
            vec_each (m, &w->sys->transitions.items[*index].moves)
                w->is_due[*m] = true;
}

/* Makes the box hold the state after the move in this model, or every state if there is none. */
static void admit(widening *w, uint32_t at, const move *m, model *values)
{
    const machine *owner = owner_of(w, at);
    bool is_new = !*box_of(w, at);
    if (is_new)
        *box_of(w, at) = pool_array(w->pool, upper_bound, 2 * owner->slot_count);
    upper_bound *box = *box_of(w, at);
    for (uint32_t i = 0; i < 2 * owner->slot_count; i++) {
        term t = measure(w, owner, i);
        if (t == NO_TERM || !values) {
            box[i].widenings = MAX_WIDENINGS + 1;
            continue;
        }
        num reached = model_number(values, m ? system_before(w->sys, &w->after, m, t) : t);
        if (is_new)
            box[i].limit = num_copy(&w->numbers, reached);
        else if (box[i].widenings <= MAX_WIDENINGS && num_less(box[i].limit, reached))
            widen(w, at, i, reached);
    }
    make_due(w, at);
}

/* That the move breaks a bound at the transition's target, of those that it could break. */
static term escape(widening *w, const move *m, const transition *t)
{
    const machine *owner = owner_of(w, t->target);
    const upper_bound *from = *box_of(w, t->source);
    const upper_bound *to = *box_of(w, t->target);
    term any = term_bool(to == NULL);
    for (uint32_t i = 0; to && i < 2 * owner->slot_count; i++) {
        term holds = bound_holds(w, owner, to, i);
        term kept = system_before(w->sys, &w->after, m, holds);
        bool was_inside =
            from[i].widenings <= MAX_WIDENINGS && !num_less(to[i].limit, from[i].limit);
        if (kept != holds || !was_inside)
            any = term_or(w->terms, any, term_not(w->terms, kept));
    }
    return any;
}

static bool keeps_bounds(widening *w, const move *m, const transition *t)
{
    term_store *ts = w->terms;
    term leaves = term_and(ts, m->guard, escape(w, m, t));
    for (uint32_t i = 0; i < m->part_count; i++)
        leaves = term_and(ts, leaves, box_holds(w, move_part(w->sys, m, i)->source));
    w->checks_left -= leaves != FALSE_TERM;
    if (space_check(w->space, leaves) == ANSWER_UNSAT)
        return true;
    solver *s = w->space->solver;
    solver_push(s);
    solver_assert(s, leaves);
    admit(w, t->target, m, solver_check(s, NULL, 0) == ANSWER_SAT ? solver_model(s) : NULL);
    solver_pop(s);
    return false;
}

static bool can_start(const widening *w, const move *m)
{
    for (uint32_t i = 0; i < m->part_count; i++)
        if (!*box_of(w, move_part(w->sys, m, i)->source))
            return false;
    return true;
}

static bool reach_fixed_point(widening *w)
{
    for (bool is_stable = false; !is_stable;) {
        is_stable = true;
        env_charge(w->terms->env, w->sys->moves.count);
        for (uint32_t i = 0; i < w->sys->moves.count; i++) {
            const move *m = &w->sys->moves.items[i];
            if (!w->is_due[i] || !can_start(w, m))
                continue;
            w->is_due[i] = false;
            for (uint32_t j = 0; j < m->part_count; j++)
                while (w->checks_left >= 0 && !keeps_bounds(w, m, move_part(w->sys, m, j)))
                    is_stable = false;
            if (w->checks_left < 0)
                return false;
        }
    }
    return true;
}

void add_inductive_bounds(space *sp, bool by_location, term *invariants)
{
    const transition_system *sys = sp->sys;
    pool *p = pool_new(sp->pool);
    widening w = {p,
                  sp,
                  sys,
                  sp->terms,
                  by_location,
                  invariants,
                  .boxes = pool_array(p, upper_bound *, sys->locations.count),
                  .thresholds = pool_array(p, threshold_vec, sp->width),
                  .is_due = pool_array(p, bool, sys->moves.count),
                  .checks_left = sp->terms->env->options.invariant_checks,
                  .numbers = arena_in(p),
                  .after = substitution_in(p, sp->terms),
                  .walk = walker_in(p, sp->terms)};
    vec_each (m, &sys->moves)
        add_thresholds(&w, m);
    model *start = model_new(p, sp->terms);
    for (uint32_t i = 0; i < sp->width; i++)
        model_set(start, system_variable(sys, i),
                  value_of_constant(sp->terms, sys->initial.items[i]));
    for (uint32_t i = 0; i < sys->machines.count; i++)
        admit(&w, region_location(sp, INITIAL_REGION, i), NULL, start);
    if (reach_fixed_point(&w))
        for (uint32_t at = 0; at < sys->locations.count; at++)
            invariants[at] = box_holds(&w, at);
    pool_free(p);
}
