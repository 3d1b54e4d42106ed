#include "sampler/shapes/reduction.h"

#include "terms/build.h"
#include "terms/datatypes.h"

enum {
    MAX_REWRITES = 10000, /* from one `reducer_start` to the next */
    MAX_INSPECTED = 31,   /* later parameters count as never taken apart */
};

/* ---- Which calls can be unfolded ---- */

static bool takes_apart(const term_store *ts, term t, term whole)
{
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_FIELD || kind == TERM_IS)
        return term_arg(ts, t, 0) == whole;
    for (uint32_t side = 0; kind == TERM_EQ && side < 2; side++)
        if (term_arg(ts, t, side) == whole)
            return kind_of(ts, term_arg(ts, t, 1 - side)) == TERM_CONSTRUCT;
    return false;
}

static uint32_t inspected_parameters(reducer *r, const definition *d, uint32_t arity)
{
    uint32_t bits = map_get(&r->inspected, d->function);
    if (bits != MAP_NONE)
        return bits;
    bits = 0;
    pool *scratch = pool_new(r->pool);
    walker w = walker_in(scratch, r->terms);
    walker_add(&w, d->body);
    for (term t; (t = walker_next(&w)) != NO_TERM;)
        for (uint32_t i = 0; i < arity && i < MAX_INSPECTED; i++)
            if (sort_has_fields(r->terms, sort_of(r->terms, d->parameters[i])) &&
                takes_apart(r->terms, t, d->parameters[i]))
                bits |= 1U << i;
    pool_free(scratch);
    map_add(r->pool, &r->inspected, d->function, bits);
    return bits;
}

/* For a function that takes nothing apart itself: it passes data on, or counts a number down. */
static bool has_known_operands(const term_store *ts, term call)
{
    bool are_constants = true;
    for (uint32_t i = 0; i < term_arity(ts, call); i++) {
        term arg = term_arg(ts, call, i);
        if (kind_of(ts, arg) == TERM_CONSTRUCT && sort_has_fields(ts, sort_of(ts, arg)))
            return true;
        are_constants &= term_is_constant(ts, arg);
    }
    return are_constants;
}

/* ---- Rewriting a term whose operands are reduced ---- */

static term with_operand(reducer *r, term t, uint32_t position, term operand)
{
    r->args.count = 0;
    vec_append(r->pool, &r->args, term_args(r->terms, t), term_arity(r->terms, t));
    r->args.items[position] = operand;
    return term_rebuild(r->terms, t, r->args.items);
}

/* From f(if c then a else b) to: if c then f(a) else f(b). No change for another operand. */
static term lift_choice(reducer *r, term t, uint32_t position)
{
    term choice = term_arg(r->terms, t, position);
    if (kind_of(r->terms, choice) != TERM_ITE)
        return t;
    term then = with_operand(r, t, position, term_arg(r->terms, choice, 1));
    term otherwise = with_operand(r, t, position, term_arg(r->terms, choice, 2));
    return term_ite(r->terms, term_arg(r->terms, choice, 0), then, otherwise);
}

static term rewrite_call(reducer *r, term call, const definition *d)
{
    term_store *ts = r->terms;
    uint32_t arity = term_arity(ts, call), inspected = inspected_parameters(r, d, arity);
    if (inspected == 0 && !has_known_operands(ts, call))
        return call;
    for (uint32_t i = 0; i < arity && i < MAX_INSPECTED; i++)
        if (inspected >> i & 1 && kind_of(ts, term_arg(ts, call, i)) != TERM_CONSTRUCT)
            return lift_choice(r, call, i);
    substitution_clear(&r->instance);
    for (uint32_t i = 0; i < arity; i++)
        substitution_bind(&r->instance, d->parameters[i], term_arg(ts, call, i));
    return term_coerce(ts, substitute(&r->instance, d->body), sort_of(ts, call));
}

static term rewrite_equation(reducer *r, term t)
{
    term_store *ts = r->terms;
    term x = term_arg(ts, t, 0), y = term_arg(ts, t, 1);
    if (kind_of(ts, x) != TERM_CONSTRUCT || kind_of(ts, y) != TERM_CONSTRUCT)
        return sort_has_fields(ts, sort_of(ts, x)) ? lift_choice(r, t, kind_of(ts, x) != TERM_ITE)
                                                   : t;
    if (term_data(ts, x) != term_data(ts, y))
        return FALSE_TERM;
    r->args.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, x); i++)
        vec_push(r->pool, &r->args, term_eq(ts, term_arg(ts, x, i), term_arg(ts, y, i)));
    return term_all(ts, r->args.items, r->args.count);
}

static term rewrite_distinct(reducer *r, term t)
{
    term_store *ts = r->terms;
    r->args.count = 0;
    for (uint32_t i = 1; i < term_arity(ts, t); i++)
        for (uint32_t j = 0; j < i; j++)
            vec_push(r->pool, &r->args, term_ne(ts, term_arg(ts, t, j), term_arg(ts, t, i)));
    return term_all(ts, r->args.items, r->args.count);
}

static const definition *definition_called(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_APPLY ? term_definition(ts, term_data(ts, t)) : NULL;
}

/* An equal term that is closer to its result, or the same one. */
static term rewrite(reducer *r, term t)
{
    const term_store *ts = r->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_FIELD || kind == TERM_IS)
        return lift_choice(r, t, 0);
    if (kind == TERM_EQ)
        return rewrite_equation(r, t);
    if (kind == TERM_DISTINCT && sort_has_fields(ts, sort_of(ts, term_arg(ts, t, 0))))
        return rewrite_distinct(r, t);
    const definition *d = definition_called(ts, t);
    return d ? rewrite_call(r, t, d) : t;
}

/* ---- The walk ---- */

static term result_of(const reducer *r, term t)
{
    return term_map_get(&r->results, t, NO_TERM);
}

/* What a connective comes to, if the last operand that was reduced settles that. The operands that
 * it leaves out may hold calls that would never end. */
static term short_cut(const reducer *r, const reduction_frame *f)
{
    term_kind kind = kind_of(r->terms, f->term);
    if (f->next_arg == 0)
        return NO_TERM;
    term last = result_of(r, term_arg(r->terms, f->term, f->next_arg - 1));
    if (kind == TERM_ITE && f->next_arg == 1 && kind_of(r->terms, last) == TERM_BOOL)
        return term_arg(r->terms, f->term, last == TRUE_TERM ? 1 : 2);
    if ((kind == TERM_AND && last == FALSE_TERM) || (kind == TERM_OR && last == TRUE_TERM))
        return last;
    return NO_TERM;
}

/* For a term that is its own result. A connective has a value if some operand may settle it. */
static bool lacks_value(const reducer *r, term t)
{
    const term_store *ts = r->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_FIELD && kind_of(ts, term_arg(ts, t, 0)) == TERM_CONSTRUCT)
        return true;
    uint32_t lacking = 0, needed = kind == TERM_ITE ? 1 : term_arity(ts, t);
    for (uint32_t i = 0; i < needed; i++)
        lacking += term_map_has(&r->lacks_value, term_arg(ts, t, i));
    return kind == TERM_AND || kind == TERM_OR ? lacking == needed : lacking > 0;
}

/* Once all operands have results. Returns a stand-in, or NO_TERM if the term is its own result. */
static term finish_term(reducer *r, term t)
{
    term_store *ts = r->terms;
    bool has_changed = false;
    bool has_hole = kind_of(ts, t) == TERM_VAR && sort_has_fields(ts, sort_of(ts, t));
    r->args.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        vec_push(r->pool, &r->args, result_of(r, term_arg(ts, t, i)));
        has_changed |= vec_last(&r->args) != term_arg(ts, t, i);
        has_hole |= term_map_has(&r->has_hole, vec_last(&r->args));
    }
    if (has_changed)
        return term_rebuild(ts, t, r->args.items);
    term rewritten = rewrite(r, t);
    if (rewritten != t) {
        r->rewrites++;
        return rewritten;
    }
    if (has_hole)
        term_map_set(r->pool, &r->has_hole, t, true);
    if (lacks_value(r, t))
        term_map_set(r->pool, &r->lacks_value, t, true);
    if (definition_called(ts, t))
        vec_push(r->pool, &r->calls, t);
    if (kind_of(ts, t) == TERM_ITE && sort_is_numeric(sort_of(ts, t)))
        vec_push(r->pool, &r->choices, t);
    term_map_set(r->pool, &r->results, t, t);
    return NO_TERM;
}

/* Returns the term whose result the frame waits for, or NO_TERM once it has its own. */
static term advance_frame(reducer *r, reduction_frame *f)
{
    if (f->stand_in != NO_TERM) {
        term_map_set(r->pool, &r->results, f->term, result_of(r, f->stand_in));
        return NO_TERM;
    }
    f->stand_in = short_cut(r, f);
    if (f->stand_in == NO_TERM && f->next_arg < term_arity(r->terms, f->term))
        return term_arg(r->terms, f->term, f->next_arg++);
    if (f->stand_in == NO_TERM)
        f->stand_in = finish_term(r, f->term);
    return f->stand_in;
}

term reducer_result(reducer *r, term t)
{
    r->stack.count = 0;
    if (result_of(r, t) == NO_TERM)
        vec_push(r->pool, &r->stack, (reduction_frame){.term = t});
    while (r->stack.count > 0) {
        env_charge(r->pool->env, 3);
        if (r->rewrites > MAX_REWRITES)
            return NO_TERM;
        term awaited = advance_frame(r, &vec_last(&r->stack));
        if (awaited == NO_TERM)
            r->stack.count--;
        else if (result_of(r, awaited) == NO_TERM)
            vec_push(r->pool, &r->stack, (reduction_frame){.term = awaited});
    }
    return result_of(r, t);
}

void reducer_start(reducer *r, term hole, term construction)
{
    term_map_clear(&r->results);
    term_map_clear(&r->has_hole);
    term_map_clear(&r->lacks_value);
    r->calls.count = r->choices.count = r->rewrites = 0;
    if (hole != NO_TERM)
        term_map_set(r->pool, &r->results, hole, reducer_result(r, construction));
}

static term without_negation(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NOT ? term_arg(ts, t, 0) : t;
}

bool reducer_sees_hole(const reducer *r, term t)
{
    return term_map_has(&r->has_hole, without_negation(r->terms, t));
}

bool reducer_sees_no_value(const reducer *r, term t)
{
    return term_map_has(&r->lacks_value, without_negation(r->terms, t));
}
