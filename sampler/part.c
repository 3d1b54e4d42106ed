#include "sampler/part.h"

#include "base/map.h"
#include "terms/build.h"

/* A store of at most SMALL_STORE terms, plus so many for each variable and formula, is not left. */
enum { SMALL_STORE = 512, TERMS_PER_ROOT = 16 };

typedef struct {
    pool *pool;
    const term_store *from;
    term_store *to;
    map copies;
    term_vec stack, args;
} copier;

static term copy_node(copier *c, term t)
{
    sort s = sort_of(c->from, t);
    uint32_t data = term_data(c->from, t);
    switch (kind_of(c->from, t)) {
    case TERM_BOOL:
        return t;
    case TERM_NUMBER:
        return term_number(c->to, s, term_number_value(c->from, t));
    case TERM_STRING:
        return term_string(c->to, term_string_chars(c->from, t), data);
    case TERM_VAR:
        return term_var(c->to, s, NULL);
    default:
        return term_intern(c->to, kind_of(c->from, t), s, data, c->args.items, c->args.count);
    }
}

/* NO_TERM if the term needs a sort or a function that the user has declared. */
static term copy_term(copier *c, term root)
{
    vec_push(c->pool, &c->stack, root);
    while (c->stack.count > 0) {
        term t = vec_last(&c->stack);
        uint32_t depth = c->stack.count;
        if (sort_of(c->from, t) >= FIRST_USER_SORT || kind_of(c->from, t) == TERM_APPLY)
            return NO_TERM;
        bool is_copied = map_get(&c->copies, t) != MAP_NONE;
        c->args.count = 0;
        for (uint32_t i = 0; !is_copied && i < term_arity(c->from, t); i++) {
            term operand = term_arg(c->from, t, i), copy = map_get(&c->copies, operand);
            vec_push(c->pool, &c->args, copy);
            if (copy == MAP_NONE)
                vec_push(c->pool, &c->stack, operand);
        }
        env_charge(c->pool->env, 4 + c->args.count);
        if (c->stack.count > depth)
            continue;
        if (!is_copied)
            map_put(c->pool, &c->copies, t, copy_node(c, t));
        c->stack.count--;
    }
    return map_get(&c->copies, root);
}

/* Tables by term are as long as the store, so many small parts of one large problem would take
 * quadratic time. A copy of a part in a store of its own keeps them short. */
part part_isolated(pool *p, const part *of)
{
    uint32_t count = of->variable_count + of->formula_count;
    if (terms_count(of->terms) < SMALL_STORE + TERMS_PER_ROOT * (uint64_t)count)
        return *of;
    copier c = {.pool = pool_new(p), .from = of->terms, .to = terms_new(p)};
    term *copies = pool_array(p, term, count);
    bool is_whole = true;
    for (uint32_t i = 0; i < count && is_whole; i++) {
        copies[i] = copy_term(&c, i < of->variable_count ? of->variables[i]
                                                         : of->formulas[i - of->variable_count]);
        is_whole = copies[i] != NO_TERM;
    }
    pool_free(c.pool);
    if (!is_whole)
        return *of;
    return (part){c.to, copies, copies + of->variable_count, of->variable_count, of->formula_count};
}

bool part_has_string(const part *of)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) == SORT_STRING)
            return true;
    return false;
}

part part_of_group(const structure *st, const group *g)
{
    term *variables = pool_array(st->pool, term, g->member_count + g->formula_count);
    term *formulas = variables + g->member_count;
    for (uint32_t i = 0; i < g->member_count; i++)
        variables[i] = st->members.items[g->members[i]].variable;
    for (uint32_t i = 0; i < g->formula_count; i++)
        formulas[i] = st->formulas.items[g->formulas[i]];
    return (part){st->terms, variables, formulas, g->member_count, g->formula_count};
}

term_vec part_subterms(pool *p, const part *of)
{
    term_vec subterms = {0};
    walker w = walker_in(p, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        walker_add(&w, of->formulas[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            vec_push(p, &subterms, t);
    }
    return subterms;
}

solver *part_solver(pool *p, const part *of)
{
    solver *s = solver_new(p, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++)
        solver_assert(s, of->formulas[i]);
    return s;
}

void part_read_model(const part *of, model *m, arena *a, value *values)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        values[i] = value_copy(a, model_eval(m, of->variables[i]));
}
