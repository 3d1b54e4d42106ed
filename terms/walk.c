/* Walks and substitutions, each with a stack of its own. */
#include "terms/walk.h"

#include "terms/build.h"

void term_map_clear(term_map *m)
{
    if (++m->epoch == UINT32_MAX) {
        m->cells.count = 0;
        m->epoch = 0;
    }
}

void walker_add(walker *w, term root)
{
    if (term_map_has(&w->seen, root))
        return;
    term_map_set(w->pool, &w->seen, root, 0);
    vec_push(w->pool, &w->stack, (walk_frame){root, 0});
}

term walker_next(walker *w)
{
    while (w->stack.count > 0) {
        walk_frame *top = &vec_last(&w->stack);
        if (top->next_arg == term_arity(w->terms, top->term)) {
            env_charge(w->pool->env, 1 + top->next_arg);
            return vec_pop(&w->stack).term;
        }
        walker_add(w, term_arg(w->terms, top->term, top->next_arg++));
    }
    return NO_TERM;
}

void walker_forget(walker *w)
{
    w->stack.count = 0;
    term_map_clear(&w->seen);
}

void substitution_bind(substitution *s, term from, term to)
{
    term_map_set(s->pool, &s->results, from, to);
}

void substitution_clear(substitution *s)
{
    term_map_clear(&s->results);
}

static bool is_pending(const substitution *s, term t)
{
    return !term_map_has(&s->results, t) && term_arity(s->terms, t) > 0;
}

/* The branch that an `ite` takes once its condition is substituted, if that is a constant. The
 * other branch is then never built, which matters when it holds a recursive call. */
static term branch_taken(const substitution *s, term t)
{
    if (kind_of(s->terms, t) != TERM_ITE)
        return NO_TERM;
    term condition = term_map_get(&s->results, term_arg(s->terms, t, 0), NO_TERM);
    if (condition != TRUE_TERM && condition != FALSE_TERM)
        return NO_TERM;
    return term_arg(s->terms, t, condition == TRUE_TERM ? 1 : 2);
}

static term next_pending(const substitution *s, walk_frame *frame)
{
    term branch = branch_taken(s, frame->term);
    if (branch != NO_TERM)
        return is_pending(s, branch) ? branch : NO_TERM;
    const term *args = term_args(s->terms, frame->term);
    for (uint32_t arity = term_arity(s->terms, frame->term); frame->next_arg < arity;) {
        term arg = args[frame->next_arg++];
        if (is_pending(s, arg))
            return arg;
    }
    return NO_TERM;
}

static term with_new_args(substitution *s, term t)
{
    term branch = branch_taken(s, t);
    if (branch != NO_TERM)
        return term_map_get(&s->results, branch, branch);
    uint32_t arity = term_arity(s->terms, t);
    const term *args = term_args(s->terms, t);
    vec_reserve(s->pool, &s->args, arity);
    bool changed = false;
    for (uint32_t i = 0; i < arity; i++) {
        s->args.items[i] = term_map_get(&s->results, args[i], args[i]);
        changed |= s->args.items[i] != args[i];
    }
    env_charge(s->pool->env, arity);
    if (kind_of(s->terms, t) == TERM_APPLY && term_map_has(&s->results, term_data(s->terms, t))) {
        term function = term_map_get(&s->results, term_data(s->terms, t), NO_TERM);
        return term_apply(s->terms, function, s->args.items);
    }
    return changed ? term_rebuild(s->terms, t, s->args.items) : t;
}

term substitute(substitution *s, term t)
{
    s->stack.count = 0;
    if (is_pending(s, t))
        vec_push(s->pool, &s->stack, (walk_frame){t, 0});
    while (s->stack.count > 0) {
        term arg = next_pending(s, &vec_last(&s->stack));
        if (arg != NO_TERM) {
            vec_push(s->pool, &s->stack, (walk_frame){arg, 0});
        } else {
            term done = vec_pop(&s->stack).term;
            substitution_bind(s, done, with_new_args(s, done));
        }
    }
    return term_map_get(&s->results, t, t);
}
