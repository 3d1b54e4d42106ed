/* Dense difference constraints, by an incremental Floyd-Warshall closure.
 *
 * When every atom bounds one variable or the difference of two, and there are many for each
 * variable, it pays to know the tightest bound on every difference: each conflict and each implied
 * atom then shows at once, and the simplex only has to confirm the final values.
 *
 * Nodes are the originals and a zero. The distance from x to y is the least known upper bound on
 * `x - y`, in units of δ, which is taken to be 1 / UNIT: no path has that many strict edges.
 */
#include "theories/arith/certify.h"

enum { UNIT = 1 << 12, WEIGHT_BITS = 38, ZERO_NODE = 0, MOST_CHANGES = 1 << 22 };

static const int64_t no_path = INT64_MAX / 4;

/* An upper bound on `from - to`. */
typedef struct {
    uint32_t from, to;
} node_pair;

typedef struct {
    int64_t old_distance;
    uint32_t cell;
    uint32_t previous; /* the change to this cell before, or 0 */
    bound_ref edge;    /* the newest edge on the new path */
} change;

typedef struct {
    uint32_t last_change;
    uint32_t subject; /* twice the variable that the distance bounds, plus the side; or NO_VAR */
} cell_info;

typedef struct {
    node_pair ends;
    bound_ref newest; /* no later edge may be used */
} path;

struct closure {
    pool *pool;
    uint32_t size;
    node_pair *ends; /* by variable, for its upper bounds */
    int64_t *distances;
    cell_info *cells;
    vec(change) changes; /* the first is a dummy */
    bound_ref absorbed;  /* earlier bounds are edges */
    index_vec targets;
    vec(path) pending;
};

static bool is_difference(const arith_variable *slack)
{
    const monomial *m = slack->terms.items;
    return slack_sum(slack).count == 2 && num_is_one(m[0].coefficient) &&
           num_equal(m[1].coefficient, NUM_MINUS_ONE);
}

static bool is_weight(num x)
{
    return num_is_small_int(x) && x.top >> WEIGHT_BITS == x.top >> 63;
}

/* The number of nodes, or 0 if the problem is not of this kind. */
static uint32_t count_nodes(const arith *a)
{
    uint32_t nodes = 1;
    vec_each (x, &a->vars) {
        if ((x->is_slack && !is_difference(x)) || x->is_integer != a->vars.items[0].is_integer)
            return 0;
        nodes += !x->is_slack;
    }
    vec_each (t, &a->atoms)
        if (!is_weight(t->at))
            return 0;
    return nodes;
}

static node_pair edge_of(const closure *c, const arith_bound *b)
{
    node_pair ends = c->ends[b->var];
    return b->side == UPPER ? ends : (node_pair){ends.to, ends.from};
}

static uint32_t cell_of(const closure *c, uint32_t from, uint32_t to)
{
    return from * c->size + to;
}

static closure *closure_new(arith *a, uint32_t size)
{
    pool *p = pool_new(a->pool);
    closure *c = pool_make(p, closure);
    *c = (closure){.pool = p, .size = size, .absorbed = 1};
    c->ends = pool_array(p, node_pair, a->vars.count);
    c->distances = pool_array(p, int64_t, size * size);
    c->cells = pool_array(p, cell_info, size * size);
    vec_extend(p, &c->changes, 1);
    for (uint32_t i = 0; i < size * size; i++) {
        c->distances[i] = i % (size + 1) ? no_path : 0;
        c->cells[i].subject = NO_VAR;
    }
    for (arith_var v = 0, node = ZERO_NODE; v < a->vars.count; v++) {
        const arith_variable *x = arith_var_at(a, v);
        node_pair ends = x->is_slack ? (node_pair){c->ends[x->terms.items[0].var].from,
                                                   c->ends[x->terms.items[1].var].from}
                                     : (node_pair){++node, ZERO_NODE};
        c->ends[v] = ends;
        c->cells[cell_of(c, ends.from, ends.to)].subject = v << 1 | UPPER;
        c->cells[cell_of(c, ends.to, ends.from)].subject = v << 1 | LOWER;
    }
    return c;
}

void difference_consider(arith *a)
{
    const options *o = &a->env->options;
    uint64_t work = a->env->budget.work;
    if (a->closure || work < a->next_closure)
        return;
    uint64_t items = (uint64_t)a->vars.count + a->atoms.count;
    uint32_t nodes = count_nodes(a);
    a->next_closure = work + items * (uint64_t)o->arith_closure_delay;
    if (nodes && nodes <= (uint32_t)o->arith_closure_nodes &&
        (uint64_t)(a->vars.count - nodes + 1) * 10 >=
            (uint64_t)nodes * (uint64_t)o->arith_closure_density) {
        a->closure = closure_new(a, nodes);
        a->closure_vars = a->vars.count;
        a->env->counters.arith_closures++;
    }
}

void difference_undo(arith *a, bound_ref first_removed)
{
    closure *c = a->closure;
    if (c->absorbed > first_removed)
        c->absorbed = first_removed;
    while (vec_last(&c->changes).edge >= first_removed) {
        const change *undone = &vec_pop(&c->changes);
        c->distances[undone->cell] = undone->old_distance;
        c->cells[undone->cell].last_change = undone->previous;
    }
}

void difference_drop(arith *a)
{
    pool_free(a->closure->pool);
    a->closure = NULL;
}

static int64_t weight_of(const arith_bound *b)
{
    return (b->side == UPPER ? b->at.top : -b->at.top) * UNIT - b->is_strict;
}

/* Cites the shortest path that bounds the variable on that side, by edges up to `newest`. */
static void cite_path(arith *a, arith_var v, bound_side s, bound_ref newest)
{
    closure *c = a->closure;
    vec_push(c->pool, &c->pending, (path){edge_of(c, &(arith_bound){.var = v, .side = s}), newest});
    while (c->pending.count) {
        path p = vec_pop(&c->pending);
        if (p.ends.from == p.ends.to)
            continue;
        const change *last =
            &c->changes.items[c->cells[cell_of(c, p.ends.from, p.ends.to)].last_change];
        while (last->edge > p.newest)
            last = &c->changes.items[last->previous];
        node_pair middle = edge_of(c, &a->bounds.items[last->edge]);
        explain_cite(a, last->edge);
        CERTIFY(certify_edge(a, &a->bounds.items[last->edge]));
        vec_push(c->pool, &c->pending, (path){{p.ends.from, middle.from}, last->edge - 1});
        vec_push(c->pool, &c->pending, (path){{middle.to, p.ends.to}, last->edge - 1});
    }
    CERTIFY(certify_path(a, v, s));
}

void difference_cite(arith *a, const arith_bound *b)
{
    cite_path(a, b->var, b->side, b->reason);
}

static delta_num from_units(int64_t units)
{
    int64_t whole = units / UNIT + (units % UNIT > 0);
    return (delta_num){num_of(whole), num_of(units - whole * UNIT)};
}

static bool imply_atom(arith *a, uint32_t cell, bound_ref edge)
{
    const closure *c = a->closure;
    delta_num distance = from_units(c->distances[cell]);
    arith_bound b = {.var = c->cells[cell].subject >> 1,
                     .reason = edge,
                     .side = c->cells[cell].subject & 1,
                     .kind = BOUND_PATH,
                     .is_strict = !num_is_zero(distance.delta)};
    b.at = num_of(b.side == UPPER ? distance.real.top : -distance.real.top);
    if (!bound_is_news(a, &b))
        return false;
    const atom *t = atoms_implied_by(a, &b);
    return t && sat_truth(a->core, t->literal) == TRUTH_UNKNOWN &&
           bound_imply(a, t, bound_push(a, b));
}

/* Shortens the paths from `source` that gain by the edge; `head` is the length up to its end. */
static bool shorten_paths(arith *a, uint32_t source, int64_t head, node_pair ends, bound_ref edge)
{
    closure *c = a->closure;
    const int64_t *onward = &c->distances[cell_of(c, ends.to, 0)];
    bool implied_any = false;
    vec_each (target, &c->targets) {
        uint32_t cell = cell_of(c, source, *target);
        if (head + onward[*target] >= c->distances[cell])
            continue;
        cell_info *info = &c->cells[cell];
        vec_push(c->pool, &c->changes, (change){c->distances[cell], cell, info->last_change, edge});
        info->last_change = c->changes.count - 1;
        c->distances[cell] = head + onward[*target];
        if (info->subject != NO_VAR)
            implied_any |= imply_atom(a, cell, edge);
    }
    a->env->budget.work += c->targets.count;
    return implied_any;
}

/* False after a conflict. */
static bool add_edge(arith *a, bound_ref edge, bool *implied_any)
{
    closure *c = a->closure;
    const arith_bound *b = &a->bounds.items[edge];
    node_pair ends = edge_of(c, b);
    int64_t weight = weight_of(b);
    const int64_t *from_start = &c->distances[cell_of(c, ends.from, 0)];
    const int64_t *from_end = &c->distances[cell_of(c, ends.to, 0)];
    if (weight >= from_start[ends.to])
        return true;
    if (weight + from_end[ends.from] < 0) {
        explain_cite(a, edge);
        cite_path(a, b->var, opposite_side(b->side), edge);
        return explain_conflict(a);
    }
    c->targets.count = 0;
    for (uint32_t y = 0; y < c->size; y++)
        if (from_end[y] != no_path && weight + from_end[y] < from_start[y])
            vec_push(c->pool, &c->targets, y);
    for (uint32_t x = 0; x < c->size; x++) {
        const int64_t *row = &c->distances[cell_of(c, x, 0)];
        if (row[ends.from] != no_path && row[ends.from] + weight < row[ends.to])
            *implied_any |= shorten_paths(a, x, row[ends.from] + weight, ends, edge);
    }
    env_spend(a->env, c->size);
    return true;
}

bool difference_propagate(arith *a, bool *implied_any)
{
    closure *c = a->closure;
    for (; c->absorbed < a->bounds.count && !limits_reached(a->env); c->absorbed++) {
        const arith_bound *b = &a->bounds.items[c->absorbed];
        if (b->kind != BOUND_ASSERTED)
            continue;
        if (!is_weight(b->at) || c->changes.count > MOST_CHANGES) {
            a->closure_vars = 0;
            return true;
        }
        if (!add_edge(a, c->absorbed, implied_any))
            return false;
    }
    return true;
}

void difference_set_values(arith *a)
{
    const closure *c = a->closure;
    int64_t zero = 0;
    for (uint32_t y = 0; y < c->size; y++)
        zero = c->distances[cell_of(c, y, ZERO_NODE)] < zero
                   ? c->distances[cell_of(c, y, ZERO_NODE)]
                   : zero;
    for (arith_var v = 0; v < a->vars.count; v++) {
        if (arith_var_at(a, v)->is_slack)
            continue;
        /* As low as the edges allow, if no node is below some common floor. */
        int64_t least = 0;
        for (uint32_t y = 0; y < c->size; y++) {
            int64_t distance = c->distances[cell_of(c, y, c->ends[v].from)];
            least = distance < least ? distance : least;
        }
        simplex_set(a, v, delta_sub(&a->numbers, from_units(zero), from_units(least)));
    }
    a->env->budget.work += (uint64_t)c->size * c->size;
    a->checked = 1;
}
