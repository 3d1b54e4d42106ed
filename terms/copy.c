#include "terms/copy.h"

#include "terms/build.h"

void term_copier_bind(term_copier *c, term variable, term copy)
{
    map_put(c->pool, &c->copies, variable, copy);
}

/* The only function that is copied is the one that gives the result of a division by zero. */
static term copy_application(term_copier *c, term t)
{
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
    else if (s >= FIRST_USER_SORT)
        return NO_TERM;
    switch (kind) {
    case TERM_BOOL:
        return t;
    case TERM_NUMBER:
        return term_number(c->to, s, term_number_value(c->from, t));
    case TERM_STRING:
        return term_string(c->to, term_string_chars(c->from, t), data);
    case TERM_VAR:
        return term_var(c->to, s, term_var_name(c->from, t));
    case TERM_APPLY:
        return copy_application(c, t);
    default:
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
