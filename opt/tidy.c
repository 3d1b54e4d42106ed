/* Better strings for a model whose strings the solver has chosen: it knows no difference between a
 * letter and a control character. */
#include "opt/session.h"

/* Ticks for one check. A string that takes longer to improve stays as it is. */
enum { TIDYING_WORK = 1 << 26 };

static bool is_user_string(const optimizer *o, const binding *b)
{
    return sort_of(o->terms, b->variable) == SORT_STRING && term_var_name(o->terms, b->variable);
}

static const string_preference *preference_of(optimizer *o)
{
    if (!o->preference) {
        o->preference_pool = pool_new(o->pool);
        term_vec given = {0};
        const term_vec *assertions = solver_assertions(o->solver);
        vec_append(o->preference_pool, &given, assertions->items, assertions->count);
        vec_append(o->preference_pool, &given, o->given.items, o->given.count);
        o->preference = preference_new(o->preference_pool, o->terms, given.items, given.count);
    }
    return o->preference;
}

static alphabet_choice rank_in_best(optimizer *o, term string)
{
    value now = model_eval(o->best, string);
    return is_plain_string(o->env, now) ? ALPHABET_PRINTABLE
                                        : preference_rank(preference_of(o), now);
}

static void keep_rank(optimizer *o, term string)
{
    term ranked = preference_constraint(preference_of(o), string, rank_in_best(o, string));
    if (model_holds(o->best, ranked))
        optimizer_keep(o, ranked);
}

static void improve(optimizer *o, term string)
{
    alphabet_choice now = rank_in_best(o, string);
    for (alphabet_choice rank = ALPHABET_PRINTABLE; rank < now; rank++)
        if (optimizer_try(o, preference_constraint(preference_of(o), string, rank)))
            return;
    keep_rank(o, string);
}

static term next_to_improve(optimizer *o, const term_map *done)
{
    for (uint32_t i = 0; i < o->best->bindings.count; i++) {
        binding b = o->best->bindings.items[i];
        if (is_user_string(o, &b) && !term_map_has(done, b.variable) &&
            rank_in_best(o, b.variable) != ALPHABET_PRINTABLE)
            return b.variable;
    }
    return NO_TERM;
}

static uint64_t sum_of_ranks(optimizer *o)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < o->best->bindings.count; i++)
        if (is_user_string(o, &o->best->bindings.items[i]))
            sum += rank_in_best(o, o->best->bindings.items[i].variable);
    return sum;
}

uint64_t optimizer_tidy(optimizer *o)
{
    bool paused = limits_pause(o->env, true);
    uint64_t untidiness = sum_of_ranks(o);
    if (untidiness > 0) {
        uint64_t patience = o->patience;
        uint32_t kept = o->assumed.count;
        pool *scratch = pool_new(o->pool);
        term_map done = {0};
        o->patience = TIDYING_WORK;
        for (term next; !o->env->budget.stopped && (next = next_to_improve(o, &done));) {
            term_map_set(scratch, &done, next, true);
            improve(o, next);
        }
        o->patience = patience;
        o->assumed.count = kept;
        pool_free(scratch);
        untidiness = sum_of_ranks(o);
    }
    limits_pause(o->env, paused);
    return untidiness;
}

void optimizer_keep_tidy(optimizer *o)
{
    for (uint32_t i = 0; i < o->best->bindings.count; i++)
        if (is_user_string(o, &o->best->bindings.items[i]))
            keep_rank(o, o->best->bindings.items[i].variable);
}
