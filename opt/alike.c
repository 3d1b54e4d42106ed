#include "opt/alike.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"
#include "terms/build.h"

static uint64_t hash_without_digits(const term_store *ts, const slot *s)
{
    uint64_t hash = 0;
    for (const char *c = s->name; *c; c++)
        if (*c < '0' || *c > '9')
            hash = hash_mix(hash, (unsigned char)*c);
    return hash << 32 | sort_of(ts, s->variable);
}

uint32_t *alike_predecessors(pool *p, const problem *of, const uint32_t *slots, uint32_t count)
{
    uint32_t *predecessors = pool_array(p, uint32_t, count + 1);
    map latest = {0};
    for (uint32_t i = 0; i < count; i++) {
        const slot *s = &of->slots.items[slots[i]];
        predecessors[i] = NO_SLOT;
        if (!s->name || !sort_is_numeric(sort_of(of->terms, s->variable)))
            continue;
        uint64_t kind = hash_without_digits(of->terms, s);
        predecessors[i] = map_get(&latest, kind);
        map_put(p, &latest, kind, i);
    }
    map_free(p, &latest);
    return predecessors;
}

/* Renames variables, and puts the operands of commutative operators in order. */
typedef struct {
    pool *pool;
    term_store *terms;
    walker walker;
    term_map normal;
    term_vec operands;
    bool has_met_call; /* of a function with a body, whose variables keep their names */
} renaming;

static bool is_commutative(term_kind kind)
{
    return kind == TERM_AND || kind == TERM_OR || kind == TERM_EQ || kind == TERM_DISTINCT ||
           kind == TERM_ADD || kind == TERM_MUL;
}

static term renamed(renaming *r, term root)
{
    term_store *ts = r->terms;
    walker_add(&r->walker, root);
    for (term t; (t = walker_next(&r->walker)) != NO_TERM;) {
        uint32_t arity = term_arity(ts, t);
        r->has_met_call |= kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t));
        if (arity == 0)
            continue;
        vec_reserve(r->pool, &r->operands, arity);
        for (uint32_t i = 0; i < arity; i++)
            r->operands.items[i] = term_map_get(&r->normal, term_arg(ts, t, i), term_arg(ts, t, i));
        if (is_commutative(kind_of(ts, t)))
            sort_indices(r->operands.items, arity);
        term_map_set(r->pool, &r->normal, t,
                     term_intern(ts, kind_of(ts, t), sort_of(ts, t), term_data(ts, t),
                                 r->operands.items, arity));
        ts->env->budget.work += 2 + arity;
    }
    return term_map_get(&r->normal, root, root);
}

/* False if a slot that would move is not always in use. */
static bool rotate_slots(renaming *r, const problem *of, const uint32_t *slots,
                         const uint32_t *predecessors, uint32_t count, substitution *known)
{
    term *last_of_kind = pool_array(r->pool, term, count + 1);
    for (uint32_t i = count; i-- > 0;) {
        const slot *s = &of->slots.items[slots[i]];
        uint32_t before = predecessors[i];
        term last = last_of_kind[i] != NO_TERM ? last_of_kind[i] : s->variable;
        term next = before == NO_SLOT ? last : of->slots.items[slots[before]].variable;
        if (before != NO_SLOT)
            last_of_kind[before] = last;
        if (next != s->variable && (substitute(known, s->in_use) != TRUE_TERM ||
                                    substitute(known, s->variable) != s->variable))
            return false;
        term_map_set(r->pool, &r->normal, s->variable, next);
    }
    return true;
}

/* A renaming that maps each fact to a fact maps the set onto itself, since it is injective. */
bool alike_are_interchangeable(const problem *of, const uint32_t *slots,
                               const uint32_t *predecessors, uint32_t count,
                               const term_vec *formulas, substitution *known)
{
    pool *scratch = pool_new(known->pool);
    term_store *ts = of->terms;
    renaming same = {.pool = scratch, .terms = ts, .walker = walker_in(scratch, ts)};
    renaming rotated = same;
    bool holds = rotate_slots(&rotated, of, slots, predecessors, count, known);
    conjunct_splitter splitter = {.pool = scratch, .terms = ts};
    term_vec facts = {0};
    map normal_facts = {0};
    for (uint32_t i = 0; holds && i < formulas->count; i++)
        append_conjuncts(&splitter, substitute(known, formulas->items[i]), &facts);
    vec_each (fact, &facts)
        map_put(scratch, &normal_facts, renamed(&same, *fact), 0);
    holds = holds && !same.has_met_call;
    vec_each (fact, &facts)
        holds = holds && map_get(&normal_facts, renamed(&rotated, *fact)) != MAP_NONE;
    pool_free(scratch);
    return holds;
}
