#include "analysis/typical.h"

/* A value that may be missing has the trait `missing or (a and b)`, which is two traits. */
static void append_guarded(pool *p, term_store *ts, term trait, term_vec *traits)
{
    bool is_guarded = kind_of(ts, trait) == TERM_OR && term_arity(ts, trait) == 2;
    for (uint32_t side = 0; is_guarded && side < 2; side++) {
        term all = term_arg(ts, trait, side), guard = term_arg(ts, trait, 1 - side);
        if (kind_of(ts, all) != TERM_AND)
            continue;
        for (uint32_t i = 0; i < term_arity(ts, all); i++)
            vec_push(p, traits, term_or(ts, guard, term_arg(ts, all, i)));
        return;
    }
    vec_push(p, traits, trait);
}

void append_traits(conjunct_splitter *splitter, const target_frequency *target, term_vec *traits)
{
    term_vec parts = {0};
    term_map_clear(&splitter->seen);
    if (target->given != NO_TERM)
        append_conjuncts(splitter, target->given, &parts);
    uint32_t first = parts.count;
    append_conjuncts(splitter, target->formula, &parts);
    for (uint32_t i = first; i < parts.count; i++)
        append_guarded(splitter->pool, splitter->terms, parts.items[i], traits);
    vec_free(splitter->pool, &parts);
}

term_vec *split_with_traits(components *st, const problem *of)
{
    conjunct_splitter splitter = {st->pool, st->terms, .keeps_negations = true};
    term_vec traits = {0};
    vec_each (target, &of->target_frequencies)
        if (target->is_declared)
            append_traits(&splitter, target, &traits);
    vec_each (trait, &traits)
        components_link(st, *trait, *trait);
    components_split(st);
    term_vec *by_group = pool_array(st->pool, term_vec, st->groups.count + 1);
    vec_each (trait, &traits)
        if (components_group_of(st, *trait) != NO_GROUP)
            vec_push(st->pool, &by_group[components_group_of(st, *trait)], *trait);
    return by_group;
}
