/* A formula is compared with a region by interval arithmetic, in floating point: the branch
 * distance of search-based testing (Korel, 1990), on ranges. That only chooses what to check.
 */
#include "mbt/machines/reached.h"

#include <math.h>

/* The regions of a location that a formula is compared with, and how many are checked exactly. */
enum { MAX_LANDMARKS = 512, MAX_EXACT_CHECKS = 4 };

/* At this gap between its sides, a comparison counts as one and a half. */
static const double TYPICAL_GAP = 100;
static const double UNSEEN_DISTANCE = 4; /* to a location that no search has got to */

/* Of a number, its least and greatest value. Of a formula, its distances from true and false. */
typedef struct {
    double low, high;
} hull;

typedef struct {
    region_id parent;
    action action;
    uint32_t depth; /* plus one, or 0 if the region has not been reached */
} arrival;

typedef struct {
    region_id region;
    const hull *hulls; /* by slot; made on demand */
} landmark;

typedef vec(landmark) landmark_vec;

typedef struct {
    term_kind kind;
    uint32_t slot;         /* of a state variable, or NO_INDEX */
    uint32_t first, count; /* its operands, in `operands` */
    bool compares_numbers;
} distance_node;

struct reached_states {
    space *space;
    pool *pool;
    vec(arrival) arrivals;   /* by region */
    landmark_vec *landmarks; /* by location: the regions that brought a slot new values there */
    map seen;
    arena memory;

    walker walk;
    term_map position;
    vec(distance_node) program;
    index_vec operands;
    vec(hull) results;
};

static void add_landmark(reached_states *a, region_id r)
{
    const space *sp = a->space;
    for (uint32_t i = 0; i < sp->sys->machines.count; i++) {
        uint32_t at = region_location(sp, r, i);
        bool is_new = false;
        for (uint32_t j = 0; j < sp->width && a->landmarks[at].count < MAX_LANDMARKS; j++) {
            uint64_t key = hash_mix(map_pair(at, j), region_cells(sp, r)[j]);
            is_new |= map_get(&a->seen, key) == MAP_NONE;
            map_put(a->pool, &a->seen, key, 0);
        }
        if (is_new)
            vec_push(a->pool, &a->landmarks[at], (landmark){r, NULL});
    }
}

reached_states *reached_new(space *sp)
{
    reached_states *a = pool_make(sp->pool, reached_states);
    *a = (reached_states){sp, sp->pool,
                          .landmarks = pool_array(sp->pool, landmark_vec, sp->sys->locations.count),
                          .memory = arena_in(sp->pool), .walk = walker_in(sp->pool, sp->terms)};
    vec_push(a->pool, &a->arrivals, (arrival){.depth = 1});
    add_landmark(a, INITIAL_REGION);
    return a;
}

void reached_add(reached_states *a, region_id from, action taken, region_id to)
{
    vec_extend(a->pool, &a->arrivals, a->space->regions.count);
    uint32_t depth = a->arrivals.items[from].depth + action_is_step(taken);
    uint32_t known = a->arrivals.items[to].depth;
    if (taken.refused != NO_INDEX || a->arrivals.items[from].depth == 0 ||
        (known != 0 && known <= depth))
        return;
    a->arrivals.items[to] = (arrival){from, taken, depth};
    if (known == 0)
        add_landmark(a, to);
}

void reached_path(const reached_states *a, region_id to, action_vec *path)
{
    uint32_t count = 0;
    for (region_id r = to; r != INITIAL_REGION; r = a->arrivals.items[r].parent)
        count++;
    vec_extend(a->pool, path, path->count + count);
    for (region_id r = to, at = path->count; r != INITIAL_REGION; r = a->arrivals.items[r].parent)
        path->items[--at] = a->arrivals.items[r].action;
}

static hull constant_hull(const term_store *ts, term t)
{
    if (sort_of(ts, t) == SORT_BOOL)
        return (hull){t == FALSE_TERM, t == TRUE_TERM};
    if (kind_of(ts, t) != TERM_NUMBER)
        return (hull){-INFINITY, INFINITY};
    double n = num_to_double(term_number_value(ts, t));
    return isfinite(n) ? (hull){n, n} : (hull){-INFINITY, INFINITY};
}

static const hull *region_hulls(reached_states *a, region_id r)
{
    space *sp = a->space;
    hull *hulls = arena_array(&a->memory, hull, sp->width);
    for (uint32_t i = 0; i < sp->width; i++) {
        term cell = region_cells(sp, r)[i];
        term variable = system_variable(sp->sys, i);
        if (cell == NO_TERM || term_is_constant(sp->terms, cell)) {
            hulls[i] = constant_hull(sp->terms, cell == NO_TERM ? variable : cell);
            continue;
        }
        facts_clear(sp->facts);
        facts_add(sp->facts, cell);
        interval range = intervals_hull(facts_unknown(sp->facts, variable)->values);
        hulls[i] = (hull){range.low_end == END_INFINITE ? -INFINITY : (double)range.low.top,
                          range.high_end == END_INFINITE ? INFINITY : (double)range.high.top};
    }
    return hulls;
}

static void compile(reached_states *a, term formula)
{
    const term_store *ts = a->space->terms;
    a->program.count = a->operands.count = a->results.count = 0;
    walker_forget(&a->walk);
    walker_add(&a->walk, formula);
    for (term t; (t = walker_next(&a->walk)) != NO_TERM;) {
        distance_node next = {kind_of(ts, t), term_map_get(&a->space->slot_of, t, NO_INDEX),
                              a->operands.count, term_arity(ts, t),
                              term_arity(ts, t) > 0 &&
                                  sort_is_numeric(sort_of(ts, term_arg(ts, t, 0)))};
        for (uint32_t i = 0; i < next.count; i++)
            vec_push(a->pool, &a->operands, term_map_get(&a->position, term_arg(ts, t, i), 0));
        term_map_set(a->pool, &a->position, t, a->program.count);
        vec_push(a->pool, &a->program, next);
        vec_push(a->pool, &a->results, constant_hull(ts, t));
    }
}

static double gap_cost(double gap)
{
    return 1 + gap / (gap + TYPICAL_GAP);
}

static double lesser(double x, double y)
{
    return x < y ? x : y;
}

static hull compare(term_kind kind, hull x, hull y)
{
    double too_high = x.low > y.high ? gap_cost(x.low - y.high) : 0;
    if (kind == TERM_LE)
        return (hull){too_high, x.high <= y.low ? gap_cost(y.low - x.high) : 0};
    double too_low = x.high < y.low ? gap_cost(y.low - x.high) : 0;
    return (hull){too_high + too_low, x.low == y.high && x.high == y.low};
}

/* An operator that is not modelled keeps the hull that says nothing. */
static void evaluate_node(reached_states *a, const distance_node *in, hull *result)
{
    const uint32_t *operands = a->operands.items + in->first;
    hull x = a->results.items[operands[0]];
    hull y = a->results.items[operands[in->count - 1]];
    if (in->kind == TERM_NOT) {
        *result = (hull){x.high, x.low};
    } else if (in->kind == TERM_AND || in->kind == TERM_OR || in->kind == TERM_ADD) {
        for (uint32_t i = 1; i < in->count; i++) {
            y = a->results.items[operands[i]];
            x.low = in->kind == TERM_OR ? lesser(x.low, y.low) : x.low + y.low;
            x.high = in->kind == TERM_AND ? lesser(x.high, y.high) : x.high + y.high;
        }
        *result = x;
    } else if (in->kind == TERM_MUL && a->program.items[operands[0]].kind == TERM_NUMBER &&
               x.low == x.high && x.low != 0) {
        *result = x.low > 0 ? (hull){x.low * y.low, x.low * y.high}
                            : (hull){x.low * y.high, x.low * y.low};
    } else if ((in->kind == TERM_LE || in->kind == TERM_EQ) && in->compares_numbers) {
        *result = compare(in->kind, x, y);
    }
}

static double distance_from(reached_states *a, landmark *l)
{
    if (!l->hulls)
        l->hulls = region_hulls(a, l->region);
    env_charge(a->pool->env, a->program.count);
    for (uint32_t i = 0; i < a->program.count; i++) {
        const distance_node *in = &a->program.items[i];
        if (in->slot != NO_INDEX)
            a->results.items[i] = l->hulls[in->slot];
        else if (in->count > 0)
            evaluate_node(a, in, &a->results.items[i]);
    }
    return vec_last(&a->results).low;
}

static bool is_at(const space *sp, region_id r, const uint32_t *at)
{
    for (uint32_t i = 0; i < sp->sys->machines.count; i++)
        if (at[i] != NO_INDEX && at[i] != region_location(sp, r, i))
            return false;
    return true;
}

nearest_region reached_locate(reached_states *a, const uint32_t *at, term formula, uint32_t depth)
{
    space *sp = a->space;
    landmark_vec *near = NULL;
    for (uint32_t i = 0; i < sp->sys->machines.count; i++)
        if (at[i] != NO_INDEX)
            near = &a->landmarks[at[i]];
    double nearest = INFINITY;
    compile(a, formula);
    for (uint32_t i = 0, checks = 0; near && i < near->count && checks < MAX_EXACT_CHECKS; i++) {
        region_id r = near->items[i].region;
        if (a->arrivals.items[r].depth - 1 > depth || !is_at(sp, r, at))
            continue;
        double distance = distance_from(a, &near->items[i]);
        if (distance == 0 && space_step(sp, r, NO_INDEX, formula) != NO_REGION)
            return (nearest_region){r, 0};
        checks += distance == 0;
        nearest = lesser(distance == 0 ? 1 : distance, nearest);
    }
    return (nearest_region){NO_REGION, isfinite(nearest) ? nearest : UNSEEN_DISTANCE};
}
