/* Finds a case of a goal: a cube of atoms that implies its claim, and that the theory accepts.
 *
 * A *descent* takes what the claim requires, and then settles its choices one at a time. A SAT
 * solver says whether a candidate fits the choices so far, and the theory whether the atoms do.
 * Each refusal of the theory becomes a lemma, so a descent that meets a dead end is followed by one
 * that avoids it. A goal without choices needs no solver.
 *
 * Most schemas hold no surprises, so a *hasty* descent comes first. It has no solver, and asks the
 * theory only at its end.
 *
 * Only atoms that the descent needs enter the cube, which leaves the draws as free as possible.
 */
#include "instances/descent.h"

#include "base/sort.h"

void forget_finder(instance_goal *g)
{
    if (g->finder)
        pool_free(g->finder->pool);
    g->finder = NULL;
}

/* ---- The solver ---- */

/* `start_solver` encodes every node, while the descent holds only what the goal implies. So a
 * branch that is ruled out then is false in all descents. */
static literal encode(case_descent *d, claim c)
{
    case_finder *f = d->goal->finder;
    uint32_t known = map_get(&f->variable, c >> 1);
    if (known != MAP_NONE)
        return negate_if(literal_of(known), claim_is_negated(c));
    const claim_node *node = claim_at(d->claims, c);
    literal whole = literal_of(sat_new_var(f->sat));
    map_put(f->pool, &f->variable, c >> 1, var_of(whole));
    env_charge(f->pool->env, 4 + (uint64_t)node->part_count);
    if (node->kind == CLAIM_HINT)
        sat_add_clause(f->sat, &whole, 1);
    if (descent_rules_out(d, claim_is_negated(c) ? claim_not(c) : c))
        sat_add_clause(f->sat, (literal[]){negate(whole)}, 1);
    if (!claim_is_atom(d->claims, c)) {
        /* A choice is the negated conjunction of its negated parts. */
        bool is_choice = node->kind != CLAIM_ALL;
        literal all = negate_if(whole, is_choice);
        literal_vec clause = {0};
        vec_push(d->pool, &clause, all);
        for (uint32_t i = 0; i < node->part_count; i++) {
            literal part = negate_if(encode(d, node->parts[i]), is_choice);
            sat_add_clause(f->sat, (literal[]){negate(all), part}, 2);
            vec_push(d->pool, &clause, negate(part));
        }
        sat_add_clause(f->sat, clause.items, clause.count);
        vec_free(d->pool, &clause);
    }
    return negate_if(whole, claim_is_negated(c));
}

static void start_solver(case_descent *d)
{
    case_finder *f = d->goal->finder;
    f->sat = sat_new(f->pool);
    literal root = encode(d, d->goal->claim);
    sat_add_clause(f->sat, &root, 1);
}

/* Whether the lemmas allow the choices so far. */
static bool solver_allows(case_descent *d)
{
    instance_search *s = d->search;
    case_finder *f = d->goal->finder;
    sat_limit_work(f->sat, s->quota);
    answer found = sat_solve(f->sat, d->assumed.items, d->assumed.count);
    if (found == ANSWER_UNKNOWN && has_work_left(s))
        s->doubt = "the search was stopped";
    f->has_model = found == ANSWER_SAT;
    return f->has_model;
}

static void learn(case_descent *d, index_vec *core)
{
    case_finder *f = d->goal->finder;
    minimize_cube(d->search, d->goal->type, core);
    literal_vec lemma = {0};
    vec_each (atom, core)
        vec_push(d->pool, &lemma, negate(encode(d, *atom)));
    sat_backtrack_to_root(f->sat);
    sat_add_clause(f->sat, lemma.items, lemma.count);
    f->has_model = false;
    vec_free(d->pool, &lemma);
}

/* Asks the theory about the atoms so far. If it refuses, and there is a solver, that learns why. */
static bool check_cube(case_descent *d, instance_case *result)
{
    instance_search *s = d->search;
    index_vec cube = {0}, suspects = {0};
    vec_append(d->pool, &cube, d->cube.items, d->cube.count);
    sort_indices(cube.items, cube.count);
    bool found = theory_accepts(s, d->goal->type, &cube, result, &suspects);
    if (!found && d->assumed.count > 0)
        learn(d, suspects.count > 0 ? &suspects : &cube);
    vec_free(s->pool, &suspects);
    vec_free(d->pool, &cube);
    return found;
}

/* ---- The descent ---- */

static void hold_atom(case_descent *d, claim atom)
{
    const claim_node *node = claim_at(d->claims, atom);
    vec_push(d->pool, &d->cube, atom);
    if (claim_is_negated(atom))
        return;
    if (node->kind == CLAIM_MEMBER)
        map_add(d->pool, &d->member_atoms, node->key, atom);
    if (node->kind == CLAIM_HAS)
        map_put(d->pool, &d->key_roles, node->key, KEY_REQUIRED);
    else if (node->kind == CLAIM_MEMBER && map_get(&d->key_roles, node->key) == MAP_NONE)
        map_put(d->pool, &d->key_roles, node->key, KEY_DECLARED);
}

/* Takes a claim and all that follows from it without a choice. False if it contradicts one before.
 */
static bool hold(case_descent *d, claim first)
{
    vec_push(d->pool, &d->stack, first);
    while (d->stack.count > 0) {
        claim c = vec_pop(&d->stack);
        if (descent_holds(d, claim_not(c))) {
            d->stack.count = 0;
            return false;
        }
        if (descent_holds(d, c))
            continue;
        map_put(d->pool, &d->is_held, c, 0);
        vec_push(d->pool, &d->held, c);
        const claim_node *node = claim_at(d->claims, c);
        if (claim_is_atom(d->claims, c))
            hold_atom(d, c);
        else if (node->kind == CLAIM_ALL && claim_is_negated(c))
            vec_push(d->pool, &d->refusals, c);
        else if (node->kind != CLAIM_ALL && !claim_is_negated(c))
            vec_push(d->pool, &d->choices, c);
        else
            for (uint32_t i = 0; i < node->part_count; i++)
                vec_push(d->pool, &d->stack, node->parts[i] ^ claim_is_negated(c));
    }
    return true;
}

static bool hold_with_care(case_descent *d, claim candidate)
{
    case_finder *f = d->goal->finder;
    uint32_t atoms = d->cube.count;
    literal wanted = encode(d, candidate);
    vec_push(d->pool, &d->assumed, wanted);
    if (((f->has_model && sat_truth(f->sat, wanted) == TRUTH_TRUE) || solver_allows(d)) &&
        hold(d, candidate) && (d->cube.count == atoms || check_cube(d, NULL)))
        return true;
    d->assumed.count--;
    return false;
}

/* Holds a candidate, or changes nothing. */
static bool try_candidate(case_descent *d, claim candidate)
{
    uint32_t held = d->held.count, atoms = d->cube.count;
    uint32_t choices = d->choices.count, refusals = d->refusals.count;
    if (descent_holds(d, claim_not(candidate)))
        return false;
    if (d->is_hasty ? hold(d, candidate) : hold_with_care(d, candidate))
        return true;
    while (d->held.count > held)
        map_remove(&d->is_held, vec_pop(&d->held), 0);
    d->cube.count = atoms;
    d->choices.count = choices;
    d->refusals.count = refusals;
    return false;
}

typedef struct {
    uint64_t rank; /* with random low bits */
    claim claim;
} ranked_claim;

static int compare_ranks(const void *a, const void *b, void *context)
{
    (void)context;
    uint64_t x = ((const ranked_claim *)a)->rank, y = ((const ranked_claim *)b)->rank;
    return (x > y) - (x < y);
}

/* Makes one part of a choice true, or one part of a refused conjunction false. */
static bool settle(case_descent *d, claim open)
{
    instance_search *s = d->search;
    const claim_node *node = claim_at(d->claims, open);
    bool is_refusal = node->kind == CLAIM_ALL;
    env_charge(s->env, 4 * (uint64_t)node->part_count);
    for (uint32_t i = 0; i < node->part_count; i++)
        if (descent_holds(d, node->parts[i] ^ is_refusal))
            return true;
    ranked_claim *order = pool_array(d->pool, ranked_claim, node->part_count);
    for (uint32_t i = 0; i < node->part_count; i++)
        order[i] =
            (ranked_claim){map_pair(descent_rank(d, open, i), (uint32_t)rng_bits(&s->random)),
                           node->parts[i] ^ is_refusal};
    sort_items(d->pool, order, node->part_count, sizeof *order, compare_ranks, NULL);
    for (uint32_t i = 0; i < node->part_count && !quota_is_spent(s->env, s->quota); i++) {
        if (!is_refusal && (node->kind != CLAIM_IF || d->conditions != CONDITIONS_NONE))
            vec_push(d->pool, &d->tried, order[i].claim);
        if (!try_candidate(d, order[i].claim))
            continue;
        if (node->kind == CLAIM_IF && d->conditions == CONDITIONS_ONE &&
            order[i].claim == node->parts[0])
            d->conditions = CONDITIONS_NONE;
        return true;
    }
    return false;
}

static const instance_case *keep_case(case_descent *d)
{
    instance_search *s = d->search;
    uint64_t name = map_pair(d->goal->type, claim_all(s->claims, d->cube.items, d->cube.count));
    uint32_t known = map_get(&s->case_index, name);
    if (known != MAP_NONE)
        return s->cases.items[known];
    instance_case found = {d->goal->type, json_null(), .size = 1};
    if (!check_cube(d, &found))
        return NULL;
    instance_case *kept = arena_copy(&s->data, &found, sizeof found);
    map_put(s->pool, &s->case_index, name, s->cases.count);
    vec_push(s->pool, &s->cases, kept);
    return kept;
}

/* Once a branch of a wide `oneOf` is chosen, the others nearly always fail with ease. This refuses
 * them all without the solver, or changes nothing. */
static bool refuse_in_haste(case_descent *d)
{
    uint32_t held = d->held.count, atoms = d->cube.count;
    index_vec open = {0};
    vec_append(d->pool, &open, d->refusals.items, d->refusals.count);
    bool is_settled = true;
    d->is_hasty = true;
    while (is_settled && d->choices.count + d->refusals.count > 0)
        is_settled = settle(d, descent_take_open(d));
    d->is_hasty = false;
    if (is_settled && check_cube(d, NULL))
        return true;
    while (d->held.count > held)
        map_remove(&d->is_held, vec_pop(&d->held), 0);
    d->cube.count = atoms;
    d->choices.count = 0;
    d->refusals = open;
    return false;
}

static bool settle_all(case_descent *d)
{
    enum { MOST_COUNTED_REFUSALS = 4, MANY_REFUSALS = 6 };
    uint32_t alternatives = 0, refusals = 0;
    bool may_hurry = !d->is_hasty;
    while (d->choices.count + d->refusals.count > 0) {
        if (may_hurry && d->assumed.count > 0 && d->choices.count == 0 &&
            d->refusals.count >= MANY_REFUSALS) {
            may_hurry = false;
            if (refuse_in_haste(d)) {
                alternatives += MOST_COUNTED_REFUSALS;
                break;
            }
        }
        claim open = descent_take_open(d);
        const claim_node *node = claim_at(d->claims, open);
        if (node->kind != CLAIM_ALL)
            alternatives += node->kind == CLAIM_IF ? 1 : node->part_count;
        else if (refusals++ < MOST_COUNTED_REFUSALS)
            alternatives++;
        if (!settle(d, open))
            return false;
    }
    if (alternatives >= d->goal->choice_count)
        d->goal->choice_count = alternatives + 1;
    return true;
}

/* Null at a dead end; `is_empty` is then set if no other descent can do better. */
static const instance_case *descend(case_descent *d, bool *is_empty)
{
    instance_goal *g = d->goal;
    *is_empty = true;
    if (!hold(d, g->claim))
        return NULL;
    if (d->choices.count + d->refusals.count == 0)
        return keep_case(d);
    if (!g->finder) {
        pool *p = pool_new(d->search->pool);
        g->finder = pool_make(p, case_finder);
        g->finder->pool = p;
    }
    if (!d->is_hasty) {
        if (g->state != SEARCH_INHABITED && !check_cube(d, NULL))
            return NULL;
        if (!g->finder->sat)
            start_solver(d);
        if (!solver_allows(d))
            return NULL;
    }
    *is_empty = false;
    if (!settle_all(d))
        return NULL;
    *is_empty = !d->is_hasty && d->assumed.count == 0;
    const instance_case *found = keep_case(d);
    /* A dead end may be the fault of a later choice, so it costs no part its turn. */
    if (found)
        descent_count_turns(d);
    return found;
}

const instance_case *search_for_case(instance_search *s, instance_goal *g)
{
    static const condition_plan plans[] = {CONDITIONS_NONE, CONDITIONS_ONE, CONDITIONS_ANY,
                                           CONDITIONS_ONE,  CONDITIONS_ANY, CONDITIONS_ONE};
    condition_plan conditions = plans[g->cases.count % (sizeof plans / sizeof *plans)];
    if (g->finder && g->finder->has_failed[conditions] && is_costly_goal(g))
        conditions = CONDITIONS_ONE;
    const instance_case *found = NULL;
    for (bool is_hasty = true, is_empty = false; !found && !is_empty && may_go_deeper(s);
         is_hasty = false) {
        case_descent d = {s, s->claims, g, pool_new(s->pool), conditions, .is_hasty = is_hasty};
        const char *outer_doubt = s->doubt;
        found = descend(&d, &is_empty);
        if (is_hasty && !is_empty) {
            s->doubt = outer_doubt;
            g->finder->has_failed[conditions] |= !found;
        }
        pool_free(d.pool);
        s->depth--;
    }
    return found;
}
