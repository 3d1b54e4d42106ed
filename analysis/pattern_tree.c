#include "analysis/pattern_tree.h"

#include "terms/build.h"

static const pattern_node *read_node(pattern_tree *tree, term t, uint32_t depth);

static regex_node normal_form(pattern_tree *tree, term t)
{
    regex r = regex_of_term(tree->store, tree->terms, t);
    return *regex_at(tree->store, r);
}

static regex_op regex_op_of(const pattern_tree *tree, term t)
{
    return term_data(tree->terms, t);
}

static void add_child(pattern_tree *tree, pattern_node *n, term t, uint32_t depth)
{
    const pattern_node *child = read_node(tree, t, depth + 1);
    vec_push(tree->pool, &n->children, child);
    n->has_wildcard |= child->has_wildcard;
    if (n->height <= child->height)
        n->height = child->height + 1;
}

/* The operands of a union or an intersection, and of those of its kind among them, each once. */
static term_vec flat_operands(pattern_tree *tree, term t)
{
    pool *p = tree->store->pool;
    term_vec flat = {0}, stack = {0};
    map seen = {0};
    vec_push(p, &stack, t);
    while (stack.count > 0) {
        term next = vec_pop(&stack);
        env_charge(p->env, 1);
        if (map_get(&seen, next) != MAP_NONE)
            continue;
        map_add(p, &seen, next, 0);
        if (regex_op_of(tree, next) != regex_op_of(tree, t)) {
            vec_push(p, &flat, next);
            continue;
        }
        for (uint32_t i = term_arity(tree->terms, next); i-- > 0;)
            vec_push(p, &stack, term_arg(tree->terms, next, i));
    }
    vec_free(p, &stack);
    map_free(p, &seen);
    return flat;
}

static bool is_class_part(pattern_tree *tree, term t)
{
    return regex_op_of(tree, t) != REGEX_OF_STRING && normal_form(tree, t).shape == SHAPE_SET;
}

static void read_union(pattern_tree *tree, pattern_node *n, uint32_t depth)
{
    term_vec members = flat_operands(tree, n->source), ranges = {0};
    vec_each (member, &members)
        if (is_class_part(tree, *member))
            vec_push(tree->store->pool, &ranges, *member);
    n->kind = ranges.count == members.count ? PATTERN_CLASS : PATTERN_CHOICE;
    if (n->kind == PATTERN_CLASS)
        return;
    vec_each (member, &members) {
        if (!is_class_part(tree, *member))
            add_child(tree, n, *member, depth);
        else if (*member == ranges.items[0])
            add_child(tree, n, term_regex_op(tree->terms, REGEX_UNION, ranges.items, ranges.count),
                      depth);
    }
}

/* A correction takes some strings out of the expression beside it, as in R & ~(X & R). The reader
 * of patterns writes one where X has no shape that an author would know. Returns R, or NO_TERM. */
static term corrected_expression(const pattern_tree *tree, term t)
{
    const term_store *ts = tree->terms;
    if (regex_op_of(tree, t) != REGEX_COMPLEMENT ||
        regex_op_of(tree, term_arg(ts, t, 0)) != REGEX_INTERSECTION)
        return NO_TERM;
    term last = term_arg(ts, t, 0);
    while (regex_op_of(tree, last) == REGEX_INTERSECTION)
        last = term_arg(ts, last, term_arity(ts, last) - 1);
    return last;
}

static void read_intersection(pattern_tree *tree, pattern_node *n, uint32_t depth)
{
    term_vec members = flat_operands(tree, n->source);
    n->kind = PATTERN_ALL_OF;
    vec_each (member, &members) {
        term corrected = corrected_expression(tree, *member);
        bool is_correction = false;
        for (uint32_t i = 0; corrected && i < members.count; i++)
            is_correction |= members.items[i] == corrected;
        /* At that depth, the complement is read and its operand stays opaque. */
        add_child(tree, n, *member, is_correction ? MAX_PATTERN_HEIGHT - 2 : depth);
    }
}

static void read_difference(pattern_tree *tree, pattern_node *n, uint32_t depth)
{
    n->kind = PATTERN_ALL_OF;
    for (uint32_t i = 0; i < term_arity(tree->terms, n->source); i++) {
        term operand = term_arg(tree->terms, n->source, i);
        if (i > 0)
            operand = term_regex_op(tree->terms, REGEX_COMPLEMENT, &operand, 1);
        add_child(tree, n, operand, depth);
    }
}

static uint32_t count_at(const term_store *ts, term loop, uint32_t index)
{
    if (index >= term_arity(ts, loop))
        return REGEX_UNBOUNDED;
    return (uint32_t)term_number_value(ts, term_arg(ts, loop, index)).top;
}

static void read_repeat(pattern_tree *tree, pattern_node *n, uint32_t depth)
{
    term_store *ts = tree->terms;
    regex_op op = regex_op_of(tree, n->source);
    n->kind = PATTERN_REPEAT;
    n->least = op == REGEX_LOOP ? count_at(ts, n->source, 1) : op == REGEX_PLUS;
    n->most = op == REGEX_OPTION ? 1 : count_at(ts, n->source, 2);
    term body =
        op == REGEX_ALL ? term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0) : term_arg(ts, n->source, 0);
    add_child(tree, n, body, depth);
}

static void read_parts(pattern_tree *tree, pattern_node *n, uint32_t depth)
{
    term_store *ts = tree->terms;
    regex_op op = regex_op_of(tree, n->source);
    if (op == REGEX_OF_STRING) {
        value word = value_of_constant(ts, term_arg(ts, n->source, 0));
        n->kind = PATTERN_WORD;
        vec_append(tree->pool, &n->word, word.chars, word.index);
    } else if (op == REGEX_UNION) {
        read_union(tree, n, depth);
    } else if (n->set.count > 0) {
        n->kind = PATTERN_CLASS;
    } else if (op == REGEX_CONCAT || op == REGEX_COMPLEMENT) {
        n->kind = op == REGEX_CONCAT ? PATTERN_SEQUENCE : PATTERN_NONE_OF;
        for (uint32_t i = 0; i < term_arity(ts, n->source); i++)
            add_child(tree, n, term_arg(ts, n->source, i), depth);
    } else if (op == REGEX_INTERSECTION) {
        read_intersection(tree, n, depth);
    } else if (op == REGEX_DIFFERENCE) {
        read_difference(tree, n, depth);
    } else if (op != REGEX_NONE && op != REGEX_RANGE) {
        read_repeat(tree, n, depth);
    }
}

static uint32_t stated_length(const pattern_node *n)
{
    uint64_t length = n->shortest;
    if (n->longest != REGEX_UNBOUNDED)
        return n->longest;
    if (n->kind == PATTERN_REPEAT) {
        uint64_t count = n->most != REGEX_UNBOUNDED ? n->most : n->least > 0 ? n->least : 1;
        length = count * n->children.items[0]->stated;
    } else if (n->kind == PATTERN_SEQUENCE) {
        length = 0;
        vec_each (member, &n->children)
            length += (*member)->stated;
    } else if (n->kind != PATTERN_NONE_OF) {
        vec_each (member, &n->children)
            if (length < (*member)->stated)
                length = (*member)->stated;
    }
    return length < REGEX_UNBOUNDED ? (uint32_t)length : REGEX_UNBOUNDED;
}

static const pattern_node *read_node(pattern_tree *tree, term t, uint32_t depth)
{
    uint32_t known = map_get(&tree->index_of, t);
    if (known != MAP_NONE)
        return tree->nodes.items[known];
    regex_node form = normal_form(tree, t);
    pattern_node *n = pool_make(tree->pool, pattern_node);
    *n = (pattern_node){PATTERN_OPAQUE, t, .shortest = form.shortest, .longest = form.longest};
    if (form.shape == SHAPE_SET)
        vec_append(tree->pool, &n->set, form.parts, form.part_count);
    if (depth < MAX_PATTERN_HEIGHT)
        read_parts(tree, n, depth);
    if (n->height > MAX_PATTERN_HEIGHT) {
        n->kind = PATTERN_OPAQUE;
        n->height = n->children.count = 0;
    }
    n->has_wildcard |= n->kind == PATTERN_OPAQUE || n->kind == PATTERN_NONE_OF ||
                       pattern_class_has(n, MAX_CODE_POINT);
    n->stated = stated_length(n);
    n->index = tree->nodes.count;
    vec_push(tree->pool, &tree->nodes, n);
    map_put(tree->store->pool, &tree->index_of, t, n->index);
    return n;
}

const pattern_node *pattern_tree_read(pattern_tree *tree, term regex)
{
    return read_node(tree, regex, 0);
}

bool character_set_has(const uint32_t *parts, uint32_t count, uint32_t c)
{
    uint32_t passed = 0;
    for (uint32_t beyond = count; passed < beyond;) {
        uint32_t middle = passed + (beyond - passed) / 2;
        if (parts[middle] <= c)
            passed = middle + 1;
        else
            beyond = middle;
    }
    return passed % 2 == 1;
}
