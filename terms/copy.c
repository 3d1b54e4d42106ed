#include "terms/copy.h"

#include "terms/bitvectors.h"
#include "terms/build.h"

void term_copier_bind(term_copier *c, term variable, term copy)
{
    map_put(c->pool, &c->copies, variable, copy);
}

term_copier term_copier_with_sorts(pool *p, const term_store *from)
{
    term_store *to = terms_new(p);
    vec_append(p, &to->sorts, from->sorts.items, from->sorts.count);
    for (uint32_t i = 0; i < from->compound_sorts.capacity; i++) {
        map_cell cell = from->compound_sorts.cells[i];
        if (cell.stored)
            map_add(p, &to->compound_sorts, cell.key, cell.stored - 1);
    }
    env_charge(p->env, from->sorts.count);
    return (term_copier){.pool = p, .from = from, .to = to, .shares_sorts = true};
}

void term_copy_definition(term_copier *c, term function)
{
    const definition *d = term_definition(c->from, function);
    uint32_t count = sort_describe(c->from, sort_of(c->from, function))->part_count - 1;
    term *parameters = pool_array(c->pool, term, count + 1);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = term_copy(c, d->parameters[i]);
    term body = term_copy(c, d->body);
    term_define(c->to, term_copy(c, function), parameters, body);
}

static sort copy_sort(term_copier *c, sort s)
{
    return sort_is_bits(c->from, s) ? sort_bits(c->to, sort_width(c->from, s)) : s;
}

static term copy_variable(term_copier *c, term t)
{
    const term_node *node = &c->from->nodes.items[t];
    if (!c->shares_sorts || node->data == 0)
        return term_var(c->to, copy_sort(c, node->sort), term_var_name(c->from, t));
    const uint32_t *keys = node->payload;
    return term_skolem(c->to, node->sort, (skolem_role)node->data, keys[0], keys[1]);
}

/* Without the sorts, the only function that is copied gives the result of a division by zero. */
static term copy_application(term_copier *c, term t)
{
    if (c->shares_sorts) {
        term symbol = term_data(c->from, t);
        if (map_get(&c->copies, symbol) == MAP_NONE)
            term_copier_bind(c, symbol, copy_variable(c, symbol));
        return term_apply(c->to, map_get(&c->copies, symbol), c->args.items);
    }
    const term_node *function = &c->from->nodes.items[term_data(c->from, t)];
    if (function->data != SKOLEM_BY_ZERO)
        return NO_TERM;
    sort s = sort_of(c->from, t);
    const uint32_t *keys = function->payload;
    term copy =
        term_skolem(c->to, sort_function(c->to, &s, 1, s), SKOLEM_BY_ZERO, keys[0], keys[1]);
    return term_apply(c->to, copy, c->args.items);
}

/* The copies of its operands are in `args`. */
static term copy_node(term_copier *c, term t)
{
    term_kind kind = kind_of(c->from, t);
    sort s = sort_of(c->from, t);
    uint32_t data = term_data(c->from, t);
    if (kind == TERM_ITE)
        s = sort_of(c->to, c->args.items[1]);
    else if (sort_is_bits(c->from, s))
        s = copy_sort(c, s);
    else if (s >= FIRST_USER_SORT && !c->shares_sorts)
        return NO_TERM;
    switch (kind) {
    case TERM_BOOL:
        return t;
    case TERM_NUMBER:
    case TERM_BITS:
        return term_number(c->to, s, term_number_value(c->from, t));
    case TERM_STRING:
        return term_string(c->to, term_string_chars(c->from, t), data);
    case TERM_VAR:
        return copy_variable(c, t);
    case TERM_APPLY:
        return copy_application(c, t);
    default:
        if (c->rebuilds)
            return term_build(c->to, &(term_node){kind, s, .arity = c->args.count, .data = data},
                              c->args.items);
        if (kind == TERM_EQ && c->shares_sorts) /* its operands may come in the other order now */
            return term_eq(c->to, c->args.items[0], c->args.items[1]);
        return term_intern(c->to, kind, s, data, c->args.items, c->args.count);
    }
}

term term_copy(term_copier *c, term root)
{
    c->stack.count = 0;
    vec_push(c->pool, &c->stack, root);
    while (c->stack.count > 0) {
        term t = vec_last(&c->stack);
        uint32_t depth = c->stack.count;
        bool is_copied = map_get(&c->copies, t) != MAP_NONE;
        c->args.count = 0;
        for (uint32_t i = 0; !is_copied && i < term_arity(c->from, t); i++) {
            term operand = term_arg(c->from, t, i);
            term copy = map_get(&c->copies, operand);
            vec_push(c->pool, &c->args, copy);
            if (copy == MAP_NONE)
                vec_push(c->pool, &c->stack, operand);
        }
        env_charge(c->pool->env, 4 + c->args.count);
        if (c->stack.count > depth)
            continue;
        c->stack.count--;
        if (is_copied)
            continue;
        term copy = copy_node(c, t);
        if (copy == NO_TERM)
            return NO_TERM;
        map_put(c->pool, &c->copies, t, copy);
    }
    return map_get(&c->copies, root);
}
