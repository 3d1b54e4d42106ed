#include "query/patterns/places.h"

#include "theories/strings/regular.h"

enum { MAX_PLACES = 512, MAX_BRANCHES = 64 };

/* Recursion is on the height of the tree, which is limited. */
static void add_places(pool *p, pattern_places *places, pattern_place here)
{
    pattern_place *kept = pool_make(p, pattern_place);
    *kept = here;
    kept->ordinal = ++places->count_of[here.node->index];
    vec_push(p, &places->all, kept);
    const pattern_node *n = here.node;
    for (uint32_t i = 0; i < n->children.count && places->all.count < MAX_PLACES; i++) {
        bool is_last = i + 1 == n->children.count;
        if (n->kind == PATTERN_CHOICE && i + 1 >= MAX_BRANCHES && !is_last)
            continue;
        pattern_place child = {n->children.items[i], kept, .position = i};
        child.is_negated = here.is_negated != (n->kind == PATTERN_NONE_OF);
        child.in_look_ahead = here.in_look_ahead || (n->kind == PATTERN_ALL_OF && !is_last);
        add_places(p, places, child);
    }
}

pattern_places places_find(const pattern_tree *tree, const pattern_node *root)
{
    pattern_places places = {.count_of = pool_array(tree->pool, uint32_t, tree->nodes.count)};
    add_places(tree->pool, &places, (pattern_place){.node = root});
    return places;
}

static term parent_with(term_store *ts, const pattern_place *at, term part)
{
    const pattern_node *parent = at->parent->node;
    if (parent->kind == PATTERN_REPEAT)
        return term_regex_loop(ts, part, parent->least, parent->most);
    if (parent->kind == PATTERN_NONE_OF)
        return term_regex_unary(ts, REGEX_COMPLEMENT, part);
    term_vec members = {0};
    for (uint32_t i = 0; i < parent->children.count; i++)
        vec_push(ts->pool, &members, i == at->position ? part : parent->children.items[i]->source);
    regex_op op = parent->kind == PATTERN_SEQUENCE ? REGEX_CONCAT
                  : parent->kind == PATTERN_CHOICE ? REGEX_UNION
                                                   : REGEX_INTERSECTION;
    term whole = term_regex_op(ts, op, members.items, members.count);
    vec_free(ts->pool, &members);
    return whole;
}

term pattern_with(term_store *ts, const pattern_place *at, term part)
{
    for (; at->parent; at = at->parent)
        part = parent_with(ts, at, part);
    return part;
}

static term in_one_round(term_store *ts, const pattern_node *repeat, term part, bool is_last)
{
    if (repeat->most <= 1)
        return repeat->most == 1 ? part : term_regex_constant(ts, REGEX_NONE);
    term others = term_regex_loop(
        ts, repeat->children.items[0]->source, repeat->least > 0 ? repeat->least - 1 : 0,
        repeat->most == REGEX_UNBOUNDED ? repeat->most : repeat->most - 1);
    return is_last ? term_regex_binary(ts, REGEX_CONCAT, others, part)
                   : term_regex_binary(ts, REGEX_CONCAT, part, others);
}

term pattern_through(term_store *ts, const pattern_place *at, term part, bool in_last_round)
{
    for (; at->parent; at = at->parent) {
        const pattern_node *parent = at->parent->node;
        if (parent->kind == PATTERN_REPEAT && !at->is_negated)
            part = in_one_round(ts, parent, part, in_last_round);
        else if (parent->kind != PATTERN_CHOICE || at->is_negated)
            part = parent_with(ts, at, part);
    }
    return part;
}
