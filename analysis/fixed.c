#include "analysis/fixed.h"

typedef struct {
    term variable;
    term ends[2]; /* the last constants that were seen below and above it, or NO_TERM */
} constant_bounds;

typedef struct {
    pool *pool;
    const term_store *terms;
    map position_of; /* of a variable in `bounds` */
    vec(constant_bounds) bounds;
} bounds_reader;

/* The constant that a term is known to be, or NO_TERM. */
static term constant_of(const bounds_reader *r, term t)
{
    uint32_t at = map_get(&r->position_of, t);
    if (at == MAP_NONE)
        return kind_of(r->terms, t) == TERM_NUMBER ? t : NO_TERM;
    const term *ends = r->bounds.items[at].ends;
    return ends[0] == ends[1] ? ends[0] : NO_TERM;
}

/* Whether it is `not (a <= b)` for known numbers that are in order. */
static bool is_known_to_fail(const bounds_reader *r, term t)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, t) != TERM_NOT || kind_of(ts, term_arg(ts, t, 0)) != TERM_LE)
        return false;
    const term *sides = term_args(ts, term_arg(ts, t, 0));
    term low = constant_of(r, sides[0]), high = constant_of(r, sides[1]);
    return low && high && !num_less(term_number_value(ts, high), term_number_value(ts, low));
}

static void note_bound(bounds_reader *r, term comparison)
{
    const term_store *ts = r->terms;
    for (uint32_t side = 0; side < 2; side++) {
        term variable = term_arg(ts, comparison, !side), end = term_arg(ts, comparison, side);
        if (kind_of(ts, variable) != TERM_VAR || kind_of(ts, end) != TERM_NUMBER ||
            sort_of(ts, variable) != sort_of(ts, end) || constant_of(r, variable) != NO_TERM)
            continue;
        if (map_get(&r->position_of, variable) == MAP_NONE) {
            map_put(r->pool, &r->position_of, variable, r->bounds.count);
            vec_push(r->pool, &r->bounds, (constant_bounds){.variable = variable});
        }
        r->bounds.items[map_get(&r->position_of, variable)].ends[side] = end;
    }
}

/* In the order written, so that an outer list is known before the lengths of those in it. */
static void read_bounds(bounds_reader *r, const term *formulas, uint32_t count)
{
    const term_store *ts = r->terms;
    term_vec pending = {0};
    map opened = {0};
    for (uint32_t i = 0; i < count; i++) {
        vec_push(r->pool, &pending, formulas[i]);
        while (pending.count > 0) {
            term t = vec_pop(&pending);
            if (kind_of(ts, t) == TERM_LE) {
                note_bound(r, t);
            } else if (kind_of(ts, t) == TERM_AND && map_get(&opened, t) == MAP_NONE) {
                map_put(r->pool, &opened, t, 0);
                for (uint32_t k = term_arity(ts, t); k-- > 0;)
                    vec_push(r->pool, &pending, term_arg(ts, t, k));
            } else if (kind_of(ts, t) == TERM_OR && term_arity(ts, t) == 2 &&
                       is_known_to_fail(r, term_arg(ts, t, 0))) {
                vec_push(r->pool, &pending, term_arg(ts, t, 1));
            }
        }
    }
}

fixed_variable_vec find_fixed_variables(pool *p, const term_store *ts, const term *formulas,
                                        uint32_t count)
{
    bounds_reader r = {.pool = pool_new(p), .terms = ts};
    read_bounds(&r, formulas, count);
    fixed_variable_vec fixed = {0};
    vec_each (found, &r.bounds)
        if (constant_of(&r, found->variable) != NO_TERM)
            vec_push(p, &fixed, (fixed_variable){found->variable, found->ends[0]});
    pool_free(r.pool);
    return fixed;
}
