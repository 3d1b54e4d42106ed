/* A model's bindings, and the evaluator. */
#include "terms/model.h"

/* A recursive definition need not end. */
enum { MAX_UNFOLDINGS = 1 << 20 };

/* ---- Bindings ---- */

model *model_new(pool *p, term_store *ts)
{
    model *m = pool_alloc(p, sizeof *m);
    *m = (model){.pool = p,
                 .terms = ts,
                 .owned = arena_in(p),
                 .results = arena_in(p),
                 .unfolding = substitution_in(p, ts)};
    return m;
}

void model_forget_results(model *m)
{
    m->stack.count = 0;
    if (m->cache.count == 0)
        return;
    term_map_clear(&m->known);
    m->cache.count = 0;
    m->unfoldings = 0;
    m->joined = (growing_string){0};
    arena_clear(&m->results);
}

void model_clear(model *m)
{
    model_forget_results(m);
    term_map_clear(&m->bound);
    m->bindings.count = 0;
    arena_clear(&m->owned);
}

static void bind(model *m, binding b)
{
    model_forget_results(m);
    uint32_t at = term_map_get(&m->bound, b.variable, m->bindings.count);
    if (at < m->bindings.count) {
        m->bindings.items[at] = b;
        return;
    }
    vec_push(m->pool, &m->bindings, b);
    term_map_set(m->pool, &m->bound, b.variable, at);
}

void model_set(model *m, term variable, value v)
{
    bind(m, (binding){.variable = variable, .value = value_copy(&m->owned, v)});
}

void model_define(model *m, term variable, term t)
{
    bind(m, (binding){.variable = variable, .definition = t});
}

void model_copy(model *to, const model *from)
{
    model_clear(to);
    vec_each (b, &from->bindings)
        bind(to, (binding){b->variable, b->definition, value_copy(&to->owned, b->value)});
}

static const binding *binding_of(const model *m, term variable)
{
    if (!term_map_has(&m->bound, variable))
        return NULL;
    return &m->bindings.items[term_map_get(&m->bound, variable, 0)];
}

/* ---- The meaning of each operator, given the values of its operands ---- */

static bool is_known(const model *m, term t)
{
    return term_map_has(&m->known, t);
}

static const value *known(const model *m, term t)
{
    return &m->cache.items[(uint32_t)m->known.cells.items[t]];
}

static value *operand_values(model *m, const term_node *node)
{
    const term *args = node->payload;
    value *values = arena_array(&m->results, value, node->arity);
    for (uint32_t i = 0; i < node->arity; i++)
        values[i] = *known(m, args[i]);
    return values;
}

static bool all_differ(model *m, value *values, uint32_t count)
{
    values_sort(&m->results, values, count);
    for (uint32_t i = 1; i < count; i++)
        if (value_equal(&m->results, values[i - 1], values[i]))
            return false;
    return true;
}

static num compute_number(model *m, const term_node *node)
{
    arena *a = &m->results;
    const term *args = node->payload;
    num x = known(m, args[0])->number;
    num y = known(m, args[node->arity - 1])->number;
    switch (node->kind) {
    case TERM_ADD:
        for (uint32_t i = 1; i < node->arity; i++)
            x = num_add(a, x, known(m, args[i])->number);
        return x;
    case TERM_MUL:
        return num_mul(a, x, y);
    case TERM_DIV:
        return num_is_zero(y) ? y : num_div(a, x, y);
    case TERM_INT_DIV:
        return num_is_zero(y) ? y : num_int_div(a, x, y);
    case TERM_MOD:
        return num_is_zero(y) ? x : num_mod(a, x, y);
    case TERM_TO_INT:
        return num_floor(a, x);
    default:
        return x;
    }
}

static value compute(model *m, const eval_frame *frame)
{
    term t = frame->term;
    const term_node node = m->terms->nodes.items[t];
    const term *args = node.payload;
    switch (node.kind) {
    case TERM_BOOL:
    case TERM_NUMBER:
    case TERM_STRING:
    case TERM_ELEMENT:
    case TERM_BITS:
        return value_of_constant(m->terms, t);
    case TERM_VAR: {
        const binding *b = binding_of(m, t);
        return b ? b->value : value_default(&m->results, m->terms, node.sort);
    }
    case TERM_NOT:
        return value_bool(!known(m, args[0])->index);
    case TERM_AND: /* `next_needed` stops early only at an operand that decides */
        return value_bool(frame->next_arg == node.arity);
    case TERM_OR:
        return value_bool(frame->next_arg < node.arity);
    case TERM_EQ:
        return value_bool(value_equal(&m->results, *known(m, args[0]), *known(m, args[1])));
    case TERM_DISTINCT:
        return value_bool(all_differ(m, operand_values(m, &node), node.arity));
    case TERM_LE:
        return value_bool(!num_less(known(m, args[1])->number, known(m, args[0])->number));
    case TERM_APPLY:
        return value_table_lookup(&m->results, *known(m, node.data), operand_values(m, &node));
    case TERM_ADD:
    case TERM_MUL:
    case TERM_DIV:
    case TERM_INT_DIV:
    case TERM_MOD:
    case TERM_TO_INT:
    case TERM_TO_REAL:
        return value_number(compute_number(m, &node));
    default: {
        const operator_info *op = &operator_table[node.kind];
        return op->evaluate(m, t, op->is_chain ? NULL : operand_values(m, &node));
    }
    }
}

/* ---- The order of evaluation ---- */

/* The body of a function, on constants for the values of the operands. */
static term unfold(model *m, const definition *d, term call)
{
    term_store *ts = m->terms;
    if (++m->unfoldings > MAX_UNFOLDINGS)
        env_fail(ts->env, FAILURE_LIMIT, "a recursive function was unfolded %d times",
                 MAX_UNFOLDINGS);
    substitution_clear(&m->unfolding);
    for (uint32_t i = 0; i < term_arity(ts, call); i++) {
        term arg = term_arg(ts, call, i);
        /* Making the tail of a list anew at each call would take quadratic time. */
        if (kind_of(ts, arg) != TERM_CONSTRUCT)
            arg = value_to_term(ts, sort_of(ts, arg), *known(m, arg));
        substitution_bind(&m->unfolding, d->parameters[i], arg);
    }
    return substitute(&m->unfolding, d->body);
}

static void remember(model *m, term t, uint32_t at)
{
    m->known.cells.items[t] = (uint64_t)(m->known.epoch + 1) << 32 | at;
}

static void remember_value(model *m, term t, value v)
{
    vec_push(m->pool, &m->cache, v);
    remember(m, t, m->cache.count - 1);
}

/* Numbers and bound variables need no frame. False if the term is anything else. */
static bool settle_leaf(model *m, term t)
{
    term_kind kind = kind_of(m->terms, t);
    const binding *b = kind == TERM_VAR ? binding_of(m, t) : NULL;
    if (kind == TERM_NUMBER || kind == TERM_BITS)
        remember_value(m, t, value_number(term_number_value(m->terms, t)));
    else if (b && b->definition == NO_TERM)
        remember_value(m, t, b->value);
    else
        return false;
    return true;
}

term model_next_link(const model *m, term link)
{
    for (const binding *b; !is_known(m, link) && (b = binding_of(m, link)) && b->definition;)
        link = b->definition;
    return link;
}

/* Whether the term equates an array with its own definition. Each in a chain of such arrays would
 * otherwise need a table of its own. */
static bool restates_definition(const model *m, const term_node *node)
{
    const term *sides = node->payload;
    if (node->kind != TERM_EQ || sort_of(m->terms, sides[0]) < FIRST_USER_SORT)
        return false;
    const binding *left = binding_of(m, sides[0]);
    const binding *right = binding_of(m, sides[1]);
    return (left && left->definition == sides[1]) || (right && right->definition == sides[0]);
}

/* The next term that must be evaluated before the frame's own, or NO_TERM. A connective stops at
 * its deciding operand, and an `ite` takes one branch. */
static term next_needed(model *m, eval_frame *frame)
{
    if (frame->stand_in != NO_TERM)
        return NO_TERM;
    const term_node *node = &m->terms->nodes.items[frame->term];
    const term *args = node->payload;
    bool is_connective = node->kind == TERM_AND || node->kind == TERM_OR;
    if (restates_definition(m, node)) {
        frame->stand_in = TRUE_TERM;
        frame->next_arg = node->arity;
    }
    for (; frame->next_arg < node->arity; frame->next_arg++) {
        term arg = args[frame->next_arg];
        if (frame->next_arg == 0 && operator_table[node->kind].is_chain)
            arg = model_next_link(m, arg);
        if (!is_known(m, arg) && !settle_leaf(m, arg))
            return arg;
        if (is_connective && known(m, arg)->index == (node->kind == TERM_OR))
            return NO_TERM;
        if (node->kind == TERM_ITE) {
            frame->stand_in = args[known(m, arg)->index ? 1 : 2];
            break;
        }
    }
    if (node->kind == TERM_VAR) {
        const binding *b = binding_of(m, frame->term);
        frame->stand_in = b ? b->definition : NO_TERM;
    } else if (node->kind == TERM_APPLY) {
        const definition *d = term_definition(m->terms, node->data);
        if (!d)
            return is_known(m, node->data) ? NO_TERM : node->data;
        frame->stand_in = unfold(m, d, frame->term);
        vec_extend(m->pool, &m->known.cells, terms_count(m->terms));
    }
    return frame->stand_in != NO_TERM && !is_known(m, frame->stand_in) ? frame->stand_in : NO_TERM;
}

/* Such a link of a chain gets no value of its own. */
static bool is_inner_link(const model *m, term t, const eval_frame *outer)
{
    return operator_of(m->terms, t)->is_chain && outer->next_arg == 0 &&
           kind_of(m->terms, outer->term) == kind_of(m->terms, t);
}

/* An operator's meaning may call this again, so it leaves the frames below its own alone. */
static void evaluate(model *m, term t)
{
    vec_extend(m->pool, &m->known.cells, terms_count(m->terms));
    env *e = m->pool->env;
    uint32_t base = m->stack.count;
    eval_frame frame = {.term = t};
    for (;;) {
        term needed = next_needed(m, &frame);
        if (needed != NO_TERM) {
            vec_push(m->pool, &m->stack, frame);
            frame = (eval_frame){.term = needed};
            continue;
        }
        if (m->stack.count > base && is_inner_link(m, frame.term, &vec_last(&m->stack))) {
            frame = vec_pop(&m->stack);
            frame.next_arg++;
            continue;
        }
        if (frame.stand_in == NO_TERM)
            remember_value(m, frame.term, compute(m, &frame));
        else
            remember(m, frame.term, (uint32_t)m->known.cells.items[frame.stand_in]);
        env_charge(e, 4);
        if (m->stack.count == base)
            return;
        frame = vec_pop(&m->stack);
    }
}

value model_eval(model *m, term t)
{
    if (!is_known(m, t))
        evaluate(m, t);
    return *known(m, t);
}
