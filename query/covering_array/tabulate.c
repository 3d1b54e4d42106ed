#include "query/covering_array/tabulate.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"

enum {
    MOST_EVALUATIONS = 1 << 15, /* of one atom */
    MOST_NOGOODS = 1 << 12,     /* of one formula */
    MOST_PAIRS = 1 << 18,       /* that one intersection may try */
    DEEPEST_CONNECTIVE = 48,    /* this bounds the recursion */
    TOO_COMPLEX = 0,
};

void tabulator_init(tabulator *t, pool *p, term_store *ts, const level_space *space)
{
    *t = (tabulator){.pool = p,
                     .terms = ts,
                     .space = space,
                     .model = model_new(p, ts),
                     .walker = walker_in(p, ts),
                     .conditions = arena_in(p)};
    vec_extend(p, &t->regions, 1);
    for (uint32_t f = space->factor_count; f-- > 0;)
        for (uint32_t v = 0; v < space->factors[f].variable_count; v++)
            term_map_set(p, &t->owner, space->factors[f].variables[v], f);
}

bool tabulator_find_factors(tabulator *t, term formula)
{
    bool is_fixed = true;
    t->factors.count = 0;
    walker_forget(&t->walker);
    walker_add(&t->walker, formula);
    for (term part; (part = walker_next(&t->walker)) != NO_TERM;) {
        env_charge(t->terms->env, 1);
        term_kind kind = kind_of(t->terms, part);
        if (kind == TERM_VAR && term_map_has(&t->owner, part))
            vec_push(t->pool, &t->factors, term_map_get(&t->owner, part, 0));
        else if (kind == TERM_VAR || kind == TERM_APPLY || kind == TERM_FIELD)
            is_fixed = false;
    }
    t->factors.count = sort_unique(t->factors.items, t->factors.count);
    return is_fixed;
}

void tabulator_set_level(tabulator *t, level_id level)
{
    uint32_t f = t->space->factor_of[level];
    const covering_factor *factor = &t->space->factors[f];
    size_t values = (size_t)(level - t->space->first[f]) * factor->variable_count;
    for (uint32_t v = 0; v < factor->variable_count; v++)
        if (term_map_get(&t->owner, factor->variables[v], NO_FACTOR) == f)
            model_set(t->model, factor->variables[v], factor->values[values + v]);
}

/* ---- Regions ---- */

/* The one position at which they differ, if that is only in the levels; otherwise their length. */
static uint32_t sole_difference(nogood a, nogood b)
{
    uint32_t found = a.count;
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
        if (a.conditions[i].first != b.conditions[i].first)
            return a.count;
        if (a.conditions[i].bits == b.conditions[i].bits)
            continue;
        if (found < a.count)
            return a.count;
        found = i;
    }
    return found;
}

/* Copies the conditions. So that `x == 1 or x == 2` is one condition, it joins the last nogood if
 * it can. */
static void region_add(tabulator *t, row_region *region, nogood added)
{
    uint32_t at = region->count > 0 ? sole_difference(added, vec_last(region)) : added.count;
    if (at < added.count && vec_last(region).conditions == t->unshared) {
        t->unshared[at].bits |= added.conditions[at].bits;
        return;
    }
    level_set *copy = t->unshared = arena_array(&t->conditions, level_set, added.count);
    for (uint32_t i = 0; i < added.count; i++)
        copy[i] = added.conditions[i];
    if (at < added.count)
        copy[at].bits |= vec_pop(region).conditions[at].bits;
    vec_push(t->pool, region, (nogood){copy, added.count});
}

/* Writes the conditions of both to `out`. False if no row meets them. */
static bool intersect_nogoods(nogood a, nogood b, level_set *out, uint32_t *count)
{
    uint32_t i = 0, j = 0;
    for (*count = 0; i < a.count || j < b.count; ++*count) {
        uint32_t in_a = i < a.count ? a.conditions[i].factor : NO_FACTOR;
        uint32_t in_b = j < b.count ? b.conditions[j].factor : NO_FACTOR;
        if (in_a != in_b) {
            out[*count] = in_a < in_b ? a.conditions[i++] : b.conditions[j++];
            continue;
        }
        level_set both = a.conditions[i++], other = b.conditions[j++];
        both.bits &= other.bits;
        if (both.first != other.first || both.bits == 0)
            return false;
        out[*count] = both;
    }
    return true;
}

static uint32_t keep_region(tabulator *t, row_region region)
{
    t->unshared = NULL;
    if (region.count > MOST_NOGOODS)
        return TOO_COMPLEX;
    vec_push(t->pool, &t->regions, region);
    return t->regions.count - 1;
}

static uint32_t intersect(tabulator *t, uint32_t first, uint32_t second)
{
    row_region a = t->regions.items[first], b = t->regions.items[second], both = {0};
    if (first == TOO_COMPLEX || second == TOO_COMPLEX || (uint64_t)a.count * b.count > MOST_PAIRS)
        return TOO_COMPLEX;
    vec(level_set) merged = {0};
    for (uint32_t i = 0; i < a.count && both.count <= MOST_NOGOODS; i++)
        vec_each (other, &b) {
            env_charge(t->terms->env, 1 + a.items[i].count + other->count);
            vec_reserve(t->pool, &merged, a.items[i].count + other->count);
            if (intersect_nogoods(a.items[i], *other, merged.items, &merged.count))
                region_add(t, &both, (nogood){merged.items, merged.count});
        }
    vec_free(t->pool, &merged);
    return keep_region(t, both);
}

static uint32_t unite(tabulator *t, uint32_t first, uint32_t second)
{
    if (first == TOO_COMPLEX || second == TOO_COMPLEX)
        return TOO_COMPLEX;
    row_region a = t->regions.items[first], b = t->regions.items[second], either = {0};
    env_charge(t->terms->env, a.count + b.count);
    vec_append(t->pool, &either, a.items, a.count);
    vec_each (g, &b)
        region_add(t, &either, *g);
    return keep_region(t, either);
}

/* ---- Formulas ---- */

/* Steps to the next choice of a level for each condition, the last one fastest. False at the end.
 */
static bool next_choice(tabulator *t, level_set *choice, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        level_id level = choice[i].first + (uint32_t)__builtin_ctzll(choice[i].bits) + 1;
        bool wraps = level == t->space->first[choice[i].factor + 1];
        if (wraps)
            level = t->space->first[choice[i].factor];
        choice[i] = level_set_of(t->space, level);
        tabulator_set_level(t, level);
        if (!wraps)
            return true;
    }
    return false;
}

static uint32_t region_of_atom(tabulator *t, signed_term atom)
{
    if (!tabulator_find_factors(t, atom >> 1))
        return TOO_COMPLEX;
    uint64_t choices = 1;
    vec_each (f, &t->factors)
        if ((choices *= t->space->factors[*f].level_count) > MOST_EVALUATIONS)
            return TOO_COMPLEX;
    uint32_t count = t->factors.count;
    level_set *choice = arena_array(&t->conditions, level_set, count);
    for (uint32_t i = 0; i < count; i++) {
        level_id first = t->space->first[t->factors.items[i]];
        choice[i] = level_set_of(t->space, first);
        tabulator_set_level(t, first);
    }
    row_region region = {0};
    do {
        if (model_holds(t->model, atom >> 1) != (atom & 1))
            region_add(t, &region, (nogood){choice, count});
    } while (region.count <= MOST_NOGOODS && next_choice(t, choice, count));
    return keep_region(t, region);
}

static uint32_t region_where(tabulator *t, term formula, bool negated, uint32_t depth);

static uint32_t region_of_choice(tabulator *t, term condition, term then, bool then_negated,
                                 term otherwise, bool otherwise_negated, uint32_t depth)
{
    uint32_t holds = region_where(t, condition, false, depth);
    holds = intersect(t, holds, region_where(t, then, then_negated, depth));
    uint32_t fails = region_where(t, condition, true, depth);
    fails = intersect(t, fails, region_where(t, otherwise, otherwise_negated, depth));
    return unite(t, holds, fails);
}

static uint32_t region_of_connective(tabulator *t, signed_term formula, uint32_t depth)
{
    const term_store *ts = t->terms;
    const term *args = term_args(ts, formula >> 1);
    bool negated = formula & 1;
    if (kind_of(ts, formula >> 1) == TERM_ITE)
        return region_of_choice(t, args[0], args[1], negated, args[2], negated, depth);
    if (kind_of(ts, formula >> 1) == TERM_EQ)
        return region_of_choice(t, args[0], args[1], negated, args[1], !negated, depth);
    uint32_t region = region_where(t, args[0], negated, depth);
    for (uint32_t i = 1; i < term_arity(ts, formula >> 1) && region != TOO_COMPLEX; i++) {
        uint32_t next = region_where(t, args[i], negated, depth);
        region = is_conjunction(ts, formula) ? intersect(t, region, next) : unite(t, region, next);
    }
    return region;
}

static bool is_connective(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return kind == TERM_AND || kind == TERM_OR || kind == TERM_ITE ||
           (kind == TERM_EQ && sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL);
}

/* The rows in which the formula holds, or fails if it is negated. */
static uint32_t region_where(tabulator *t, term formula, bool negated, uint32_t depth)
{
    signed_term key = with_sign(t->terms, formula, negated);
    uint32_t region = map_get(&t->region_of, key);
    if (region != MAP_NONE)
        return region;
    if (is_connective(t->terms, key >> 1) && depth < DEEPEST_CONNECTIVE)
        region = region_of_connective(t, key, depth + 1);
    else
        region = region_of_atom(t, key);
    map_put(t->pool, &t->region_of, key, region);
    return region;
}

bool tabulate_rule(tabulator *t, term formula, level_id level, nogoods *out)
{
    uint32_t broken = region_where(t, formula, true, 0);
    if (level != NO_LEVEL) {
        row_region with_level = {0};
        level_set condition = level_set_of(t->space, level);
        region_add(t, &with_level, (nogood){&condition, 1});
        broken = intersect(t, broken, keep_region(t, with_level));
    }
    vec_each (g, &t->regions.items[broken])
        nogoods_add(out, *g);
    return broken != TOO_COMPLEX;
}
