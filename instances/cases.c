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
#include "instances/internal.h"

#include "base/sort.h"

/* How many of the conditions of `if` and of dependencies a descent makes true. */
typedef enum {
    CONDITIONS_NONE,
    CONDITIONS_ONE,
    CONDITIONS_ANY,
    CONDITION_PLAN_COUNT
} condition_plan;

typedef struct case_finder {
    pool *pool;
    sat *sat;                              /* null until a hasty descent has failed */
    map variable;                          /* by node */
    map uses;                              /* by part of a choice: its turns so far, less one */
    bool has_failed[CONDITION_PLAN_COUNT]; /* a hasty descent with this plan */
    bool has_model;                        /* the solver has one for the choices so far */
} case_finder;

typedef struct {
    instance_search *search;
    const claim_store *claims;
    instance_goal *goal;
    pool *pool;
    condition_plan conditions;
    bool is_hasty;

    map is_held;
    index_vec held;     /* the claims that have been made true, in order */
    index_vec cube;     /* the atoms among them */
    index_vec choices;  /* the choices among them that are still open, */
    index_vec refusals; /* and the conjunctions of which some part must fail */
    literal_vec assumed;
    index_vec tried;  /* parts of choices */
    map key_roles;    /* by key: KEY_DECLARED or KEY_REQUIRED */
    map member_atoms; /* by key: each CLAIM_MEMBER that is or was held */
    index_vec stack;
} case_descent;

enum { KEY_DECLARED, KEY_REQUIRED };

void forget_finder(instance_goal *g)
{
    if (g->finder)
        pool_free(g->finder->pool);
    g->finder = NULL;
}

/* ---- The theory ---- */

static bool solve_scalar(instance_search *s, json_type type, const index_vec *cube,
                         instance_case *result)
{
    const char *reason = NULL;
    answer found = scalars_check(s->scalars, type, cube->items, cube->count, &reason);
    if (found == ANSWER_UNKNOWN)
        s->doubt = reason;
    if (found == ANSWER_SAT && result) {
        result->scalar = scalars_case(s->scalars, type, cube->items, cube->count);
        result->example = json_of_scalar(&s->data, scalar_example(s->scalars, result->scalar));
    }
    return found == ANSWER_SAT;
}

static bool solve_container(instance_search *s, json_type type, const index_vec *cube,
                            instance_case *result, index_vec *suspects)
{
    vec_each (atom, cube)
        if (claim_at(s->claims, *atom)->kind == CLAIM_OPAQUE) {
            s->doubt = "too many patterns or `contains` bear on an `unevaluated` keyword";
            return false;
        }
    pool *p = result ? s->pool : pool_new(s->pool);
    bool found = type == JSON_OBJECT ? solve_object(s, p, cube, result, suspects)
                                     : solve_array(s, p, cube, result);
    if (!result)
        pool_free(p);
    if (found && result &&
        (result->size > MOST_INSTANCE_VALUES || result->depth > DEEPEST_INSTANCE)) {
        s->doubt = "an instance would be too large or too deep";
        return false;
    }
    return found;
}

/* The cube ascends. `result` and `suspects` may be null. */
static bool theory_accepts(instance_search *s, json_type type, const index_vec *cube,
                           instance_case *result, index_vec *suspects)
{
    env_charge(s->env, 8 + 4 * (uint64_t)cube->count);
    const char *outer_doubt = s->doubt;
    bool found =
        type == JSON_NULL || (type < JSON_ARRAY ? solve_scalar(s, type, cube, result)
                                                : solve_container(s, type, cube, result, suspects));
    if (found)
        s->doubt = outer_doubt;
    return found;
}

/* Drops ever smaller runs of atoms while the rest is still refused. */
static void minimize(case_descent *d, index_vec *core)
{
    instance_search *s = d->search;
    index_vec rest = {0};
    for (uint32_t run = (core->count + 1) / 2; run > 0; run = run > 1 ? (run + 1) / 2 : 0)
        for (uint32_t at = 0; at < core->count && !quota_is_spent(s->env, s->quota);) {
            uint32_t end = at + run < core->count ? at + run : core->count;
            rest.count = 0;
            vec_append(d->pool, &rest, core->items, at);
            vec_append(d->pool, &rest, core->items + end, core->count - end);
            if (rest.count == 0 || theory_accepts(s, d->goal->type, &rest, NULL, NULL)) {
                at = end;
                continue;
            }
            memcpy(core->items, rest.items, rest.count * sizeof *rest.items);
            core->count = rest.count;
        }
    vec_free(d->pool, &rest);
}

/* ---- The solver ---- */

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
    return f->has_model = found == ANSWER_SAT;
}

static void learn(case_descent *d, index_vec *core)
{
    case_finder *f = d->goal->finder;
    minimize(d, core);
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

static bool is_held(const case_descent *d, claim c)
{
    return map_get(&d->is_held, c) != MAP_NONE;
}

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
        if (is_held(d, claim_not(c))) {
            d->stack.count = 0;
            return false;
        }
        if (is_held(d, c))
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
    if (is_held(d, claim_not(candidate)))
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

/* Whether no value that the member may have so far meets this CLAIM_MEMBER. */
static bool is_other_label(const case_descent *d, const claim_node *member)
{
    map_cursor cursor = map_find(&d->member_atoms, member->key);
    for (claim atom; (atom = map_next(&cursor)) != MAP_NONE;)
        if (is_held(d, atom) &&
            predicates_are_apart(d->search->claims, claim_at(d->claims, atom)->inner,
                                 member->inner))
            return true;
    return false;
}

/* Low for the ways to fail a schema that leave a value looking ordinary: best of all, it lacks a
 * key that only that schema knows, or has another label in a key that it must have anyway. */
static uint32_t oddness(const case_descent *d, claim c)
{
    const claim_node *node = claim_at(d->claims, c);
    if (!claim_is_atom(d->claims, c))
        return 3;
    if (!claim_is_negated(c))
        return 2;
    uint32_t role = map_get(&d->key_roles, node->key);
    switch (node->kind) {
    case CLAIM_HAS:
        return role == MAP_NONE ? 0 : 2;
    case CLAIM_MEMBER:
        if (role == MAP_NONE)
            return 5;
        if (is_other_label(d, node))
            return role == KEY_REQUIRED ? 0 : 1;
        return role == KEY_REQUIRED ? 1 : 2;
    case CLAIM_MEMBERS:
    case CLAIM_ITEM:
    case CLAIM_ITEMS:
    case CLAIM_UNIQUE:
        return 4;
    default:
        return 2;
    }
}

static uint32_t turns_of(const case_descent *d, claim part)
{
    return map_get(&d->goal->finder->uses, part) + 1;
}

static bool is_condition(const claim_store *st, claim c)
{
    return claim_at(st, c)->kind == CLAIM_IF && !claim_is_negated(c);
}

/* The next link of an else-if chain, or NO_CLAIM. */
static claim else_if(const claim_store *st, claim condition)
{
    claim otherwise = claim_at(st, condition)->parts[1];
    const claim_node *node = claim_at(st, otherwise);
    if (node->kind != CLAIM_ALL || claim_is_negated(otherwise))
        return NO_CLAIM;
    for (uint32_t i = 0; i < node->part_count; i++)
        if (is_condition(st, node->parts[i]))
            return node->parts[i];
    return NO_CLAIM;
}

static uint32_t chain_length(const claim_store *st, claim condition)
{
    uint32_t length = 0;
    for (; condition != NO_CLAIM; condition = else_if(st, condition))
        length++;
    return length;
}

/* Whether the plan says which part of this choice to try first. */
static bool is_planned(const case_descent *d, claim open)
{
    if (!is_condition(d->claims, open) || d->conditions == CONDITIONS_ANY)
        return false;
    return d->conditions == CONDITIONS_NONE || else_if(d->claims, open) == NO_CLAIM;
}

/* Lower ones are tried first. The parts of a choice take turns over the descents, and an `else`
 * has a turn for each branch in it. */
static uint32_t rank_of(const case_descent *d, claim open, uint32_t index)
{
    const claim_node *node = claim_at(d->claims, open);
    if (node->kind == CLAIM_ALL)
        return oddness(d, claim_not(node->parts[index]));
    if (is_planned(d, open))
        return d->conditions == CONDITIONS_ONE ? index : 1 - index;
    uint32_t weight = node->kind == CLAIM_IF && index == 0 ? chain_length(d->claims, open) : 1;
    return turns_of(d, node->parts[index]) * weight;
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
        if (is_held(d, node->parts[i] ^ is_refusal))
            return true;
    ranked_claim *order = pool_array(d->pool, ranked_claim, node->part_count);
    for (uint32_t i = 0; i < node->part_count; i++)
        order[i] = (ranked_claim){map_pair(rank_of(d, open, i), (uint32_t)rng_bits(&s->random)),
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

/* The one condition that is to hold is one that has had the fewest turns. */
static uint32_t neediest_condition(const case_descent *d, uint32_t start)
{
    uint32_t best = start, fewest = UINT32_MAX;
    env_charge(d->search->env, d->choices.count);
    for (uint32_t i = 0; i < d->choices.count; i++) {
        uint32_t at = (start + i) % d->choices.count;
        if (!is_condition(d->claims, d->choices.items[at]))
            continue;
        uint32_t turns = turns_of(d, claim_at(d->claims, d->choices.items[at])->parts[0]);
        if (turns < fewest) {
            fewest = turns;
            best = at;
        }
    }
    return best;
}

/* Choices come before refusals, which can then see what the value is like. */
static claim take_open(case_descent *d)
{
    index_vec *from = d->choices.count > 0 ? &d->choices : &d->refusals;
    uint32_t at = (uint32_t)rng_below(&d->search->random, from->count);
    if (d->conditions == CONDITIONS_ONE && is_condition(d->claims, from->items[at]))
        at = neediest_condition(d, at);
    claim taken = from->items[at];
    from->items[at] = from->items[--from->count];
    return taken;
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
    bool is_settled = d->is_hasty = true;
    while (is_settled && d->choices.count + d->refusals.count > 0)
        is_settled = settle(d, take_open(d));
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
        claim open = take_open(d);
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
    for (uint32_t i = 0; found && i < d->tried.count; i++) {
        claim part = d->tried.items[i];
        map_put(g->finder->pool, &g->finder->uses, part, turns_of(d, part));
    }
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
