/* The order in which a descent settles its choices, and tries their parts. It bears on the work and
 * on how the cases look. */
#include "instances/descent.h"

/* Whether no value that the member may have so far meets this CLAIM_MEMBER. */
static bool is_other_label(const case_descent *d, const claim_node *member)
{
    map_cursor cursor = map_find(&d->member_atoms, member->key);
    for (claim atom; (atom = map_next(&cursor)) != MAP_NONE;)
        if (descent_holds(d, atom) &&
            predicates_are_apart(d->search->claims, claim_at(d->claims, atom)->inner,
                                 member->inner))
            return true;
    return false;
}

static bool requires_key(const claim_store *st, const claim_node *conjunction, json_key key)
{
    for (uint32_t i = 0; i < conjunction->part_count; i++) {
        const claim_node *node = claim_at(st, conjunction->parts[i]);
        if (node->kind == CLAIM_HAS && node->key == key && !claim_is_negated(conjunction->parts[i]))
            return true;
    }
    return false;
}

bool descent_rules_out(const case_descent *d, claim branch)
{
    const claim_node *all = claim_at(d->claims, branch);
    if (all->kind != CLAIM_ALL || claim_is_negated(branch))
        return false;
    for (uint32_t i = 0; i < all->part_count; i++) {
        const claim_node *node = claim_at(d->claims, all->parts[i]);
        if (node->kind == CLAIM_MEMBER && !claim_is_negated(all->parts[i]) &&
            is_other_label(d, node) &&
            (map_get(&d->key_roles, node->key) == KEY_REQUIRED ||
             requires_key(d->claims, all, node->key)))
            return true;
    }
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
    uint32_t turns = map_get(&d->goal->finder->turns, part);
    return turns == MAP_NONE ? 0 : turns;
}

void descent_count_turns(case_descent *d)
{
    case_finder *f = d->goal->finder;
    vec_each (part, &d->tried)
        map_put(f->pool, &f->turns, *part, turns_of(d, *part) + 1);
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

/* The parts of a choice take turns over the descents, and an `else`
 * has a turn for each branch in it. */
uint32_t descent_rank(const case_descent *d, claim open, uint32_t index)
{
    const claim_node *node = claim_at(d->claims, open);
    if (node->kind == CLAIM_ALL)
        return oddness(d, claim_not(node->parts[index]));
    if (node->kind == CLAIM_ANY && descent_rules_out(d, node->parts[index]))
        return UINT32_MAX;
    if (is_planned(d, open))
        return d->conditions == CONDITIONS_ONE ? index : 1 - index;
    uint32_t weight = node->kind == CLAIM_IF && index == 0 ? chain_length(d->claims, open) : 1;
    return turns_of(d, node->parts[index]) * weight;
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
claim descent_take_open(case_descent *d)
{
    index_vec *from = d->choices.count > 0 ? &d->choices : &d->refusals;
    uint32_t at = (uint32_t)rng_below(&d->search->random, from->count);
    if (d->conditions == CONDITIONS_ONE && is_condition(d->claims, from->items[at]))
        at = neediest_condition(d, at);
    claim taken = from->items[at];
    from->items[at] = from->items[--from->count];
    return taken;
}
