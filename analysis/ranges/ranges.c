/* Narrowing ranges, upwards from the parts of a node and downwards to them. */
#include "analysis/ranges/internal.h"

#include "base/env.h"

/* Raising any of these finds tighter ranges, and costs more where the solver must answer anyway. */
enum {
    CREDIT_PER_CALL = 24, /* steps that each call of `ranges_propagate` adds */
    CREDIT_PER_ITEM = 6,  /* steps for each node and link, from `ranges_give_credit` */
    MAX_SWEEPS = 8,
    MAX_END_BITS = 256,
    REFRESH_DEPTH = 4,         /* levels above a node at which `ranges_refresh` looks */
    REFRESH_WIDTH = 4,         /* and uses of each node above the first */
    MAX_SCANNED_DISTINCT = 16, /* a larger `distinct` narrows only the parts that are refreshed */
};

static void spend(ranges *r, uint32_t steps)
{
    r->credit -= steps;
    r->pool->env->budget.work += 2 * (uint64_t)steps;
}

bool ranges_are_stopped(const ranges *r)
{
    return env_spend_unpaused(r->pool->env, 0);
}

/* ---- Ends ---- */

bool ranges_allow(const ranges *r, uint32_t node, num value)
{
    const range_end point[] = {closed_at(value), closed_at(value)};
    return !are_apart(point, range_node_at(r, node)->ends);
}

static range_end rounded(arena *a, range_end end, range_side side)
{
    if (!num_is_int(end.at))
        return closed_at(side == LOW ? num_ceil(a, end.at) : num_floor(a, end.at));
    return end.kind == RANGE_OPEN ? closed_at(num_add(a, end.at, num_of(side == LOW ? 1 : -1)))
                                  : end;
}

/* ---- Changes ---- */

static void mark_dirty(ranges *r, uint32_t node)
{
    if (!range_node_at(r, node)->dirty)
        vec_push(r->pool, &r->queue, node);
    range_node_at(r, node)->dirty = true;
}

static void clear_queue(ranges *r)
{
    vec_each (node, &r->queue) {
        if (range_node_at(r, *node)->dirty)
            note_unrevised(r, range_node_at(r, *node));
        range_node_at(r, *node)->dirty = false;
    }
    r->queue.count = 0;
}

static void set_end(ranges *r, uint32_t node, range_side side, range_end end)
{
    range_node *n = range_node_at(r, node);
    for (uint32_t use = n->last_use; use != NO_LINK; use = r->links.items[use].earlier_use) {
        const range_link *link = &r->links.items[use];
        spend(r, 1);
        if (range_node_at(r, link->owner)->kind != NODE_SUM)
            continue;
        range_total *total =
            &range_node_at(r, link->owner)->reach[range_side_times(side, link->coefficient)];
        add_to_total(&r->numbers, total, link->coefficient, n->ends[side], -1);
        add_to_total(&r->numbers, total, link->coefficient, end, 1);
    }
    n->ends[side] = end;
}

/* Whether a part of the `distinct`, other than that of this link, has just this value. */
static bool is_taken(const ranges *r, const range_link *link, num value)
{
    uint32_t at = map_get(&r->taken, hash_mix(num_hash(value), link->owner));
    if (at >= r->links.count || &r->links.items[at] == link ||
        r->links.items[at].owner != link->owner)
        return false;
    const range_end *ends = range_node_at(r, r->links.items[at].part)->ends;
    return is_single(ends) && num_equal(ends[LOW].at, value);
}

static void note_taken(ranges *r, uint32_t use)
{
    const range_link *link = &r->links.items[use];
    const range_end *ends = range_node_at(r, link->part)->ends;
    if (range_node_at(r, link->owner)->kind != NODE_DISTINCT || !is_single(ends))
        return;
    if (is_taken(r, link, ends[LOW].at))
        ranges_narrow(r, link->owner, HIGH, closed_at(NUM_ZERO));
    else
        map_put(r->pool, &r->taken, hash_mix(num_hash(ends[LOW].at), link->owner), use);
}

void ranges_narrow(ranges *r, uint32_t node, range_side side, range_end end)
{
    range_node *n = range_node_at(r, node);
    if (r->is_empty || !is_tighter(end, n->ends[side], side))
        return;
    if (num_is_big(end.at) && num_bits(end.at) > MAX_END_BITS) {
        r->has_lost_ends = true;
        return;
    }
    end = n->whole ? rounded(&r->numbers, end, side) : end;
    r->is_empty =
        side == LOW ? leaves_nothing(end, n->ends[HIGH]) : leaves_nothing(n->ends[LOW], end);
    if (r->is_empty)
        return;
    vec_push(r->pool, &r->changes, (range_change){n->ends[side], node, side});
    set_end(r, node, side, end);
    if (n->kind != NODE_LEAF)
        mark_dirty(r, node);
    for (uint32_t use = n->last_use; use != NO_LINK; use = r->links.items[use].earlier_use) {
        mark_dirty(r, r->links.items[use].owner);
        note_taken(r, use);
    }
}

void ranges_fix(ranges *r, uint32_t node, num value)
{
    narrow_both(r, node, (range_end[]){closed_at(value), closed_at(value)});
}

ranges_mark ranges_here(const ranges *r)
{
    return (ranges_mark){r->nodes.count, r->links.count, r->changes.count, r->is_empty,
                         r->may_lack_ends || r->queue.count > 0};
}

void ranges_undo(ranges *r, ranges_mark mark)
{
    int64_t credit = r->credit;
    clear_queue(r);
    while (r->changes.count > mark.changes) {
        range_change change = vec_pop(&r->changes);
        set_end(r, change.node, change.side, change.before);
    }
    while (r->links.count > mark.links) {
        const range_link *link = &vec_pop(&r->links);
        range_node_at(r, link->part)->last_use = link->earlier_use;
    }
    while (r->nodes.count > mark.nodes)
        term_map_unset(&r->node_of, vec_pop(&r->nodes).term);
    r->is_empty = mark.is_empty;
    r->may_lack_ends = mark.may_lack_ends;
    if (r->difference_nodes > mark.nodes)
        r->difference_nodes = mark.nodes;
    if (r->run.changes > mark.changes || r->run.node >= mark.nodes)
        r->run.node = NO_NODE;
    if (r->settled.changes > mark.changes || r->settled.nodes > mark.nodes)
        r->settled.nodes = 0;
    r->credit = credit;
}

/* ---- What each kind of node implies ---- */

static void narrow_upwards(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    if (n->kind == NODE_SUM) {
        narrow_both(r, node, (range_end[]){end_of(n->reach[LOW]), end_of(n->reach[HIGH])});
    } else if (n->kind == NODE_CHOICE) {
        narrow_choice_node(r, node);
    } else if (n->kind == NODE_PRODUCT) {
        narrow_product_node(r, node);
    } else if (n->kind == NODE_QUOTIENT) {
        narrow_quotient_node(r, node);
    } else if (n->kind == NODE_SET) {
        narrow_set_node(r, node);
    } else if (n->kind == NODE_TEST) {
        const range_end *tested = ends_of_part(r, n, 0);
        if (are_apart(tested, n->passes))
            ranges_fix(r, node, NUM_ZERO);
        else if (!is_tighter(n->passes[LOW], tested[LOW], LOW) &&
                 !is_tighter(n->passes[HIGH], tested[HIGH], HIGH))
            ranges_fix(r, node, NUM_ONE);
    }
}

static inline bool binds_parts(const range_node *sum, range_side side)
{
    return sum->reach[!side].infinite <= 1 &&
           is_tighter(sum->ends[side], end_of(sum->reach[side]), side);
}

static void narrow_addend(ranges *r, const range_link *link, range_side side)
{
    arena *a = &r->numbers;
    const range_node *sum = range_node_at(r, link->owner);
    if (!binds_parts(sum, side))
        return;
    range_side own = range_side_times(side, link->coefficient);
    range_total rest = sum->reach[!side];
    add_to_total(a, &rest, link->coefficient, range_node_at(r, link->part)->ends[!own], -1);
    add_to_total(a, &rest, NUM_MINUS_ONE, sum->ends[side], 1);
    if (num_is_one(link->coefficient))
        rest.finite = num_neg(a, rest.finite);
    else if (!num_equal(link->coefficient, NUM_MINUS_ONE))
        rest.finite = num_div(a, num_neg(a, rest.finite), link->coefficient);
    ranges_narrow(r, link->part, own, end_of(rest));
}

static void narrow_tested(ranges *r, const range_link *link)
{
    const range_node *test = range_node_at(r, link->owner);
    if (is_surely(test->ends, true))
        narrow_both(r, link->part, test->passes);
    for (range_side s = LOW; s <= HIGH && is_surely(test->ends, false); s++)
        if (test->passes[!s].kind != RANGE_ENDLESS &&
            !is_tighter(test->passes[s], range_node_at(r, link->part)->ends[s], s))
            ranges_narrow(r, link->part, s, beyond(test->passes[!s]));
}

/* Moves an end of an integer past the values that other parts have. */
static void skip_taken(ranges *r, const range_link *link, range_side side)
{
    const range_node *n = range_node_at(r, link->owner);
    const range_node *part = range_node_at(r, link->part);
    if (!is_surely(n->ends, true) || !part->whole || is_single(part->ends) ||
        part->ends[side].kind == RANGE_ENDLESS || !is_taken(r, link, part->ends[side].at))
        return;
    num *run = r->run.ends;
    num at = part->ends[side].at;
    if (r->run.node != link->owner || num_less(at, run[LOW]) || num_less(run[HIGH], at))
        run[LOW] = run[HIGH] = at;
    r->run.node = link->owner;
    r->run.changes = r->changes.count;
    num step = num_of(side == LOW ? 1 : -1);
    for (; is_taken(r, link, at = num_add(&r->numbers, run[!side], step)); spend(r, 1))
        run[!side] = at;
    ranges_narrow(r, link->part, side, closed_at(at));
}

static void narrow_downwards(ranges *r, const range_link *link)
{
    node_kind kind = range_node_at(r, link->owner)->kind;
    spend(r, 1);
    if (kind == NODE_TEST)
        narrow_tested(r, link);
    else if (kind == NODE_SET)
        narrow_set_subject(r, link);
    else if (kind == NODE_CHOICE)
        narrow_chosen(r, link);
    else if (kind == NODE_PRODUCT)
        narrow_multiplied(r, link);
    else if (kind == NODE_QUOTIENT)
        narrow_divided(r, link);
    for (range_side s = LOW; s <= HIGH; s++) {
        if (kind == NODE_SUM)
            narrow_addend(r, link, s);
        else if (kind == NODE_DISTINCT)
            skip_taken(r, link, s);
    }
}

/* ---- Propagation ---- */

void ranges_connect(ranges *r)
{
    uint32_t node = r->nodes.count - 1;
    range_node *n = range_node_at(r, node);
    n->part_count = r->links.count - n->first_part;
    for (uint32_t use = n->first_part; use < r->links.count; use++) {
        range_link *link = &r->links.items[use];
        range_node *part = range_node_at(r, link->part);
        link->owner = node;
        link->earlier_use = part->last_use;
        part->last_use = use;
        for (range_side s = LOW; s <= HIGH && n->kind == NODE_SUM; s++)
            add_to_total(&r->numbers, &n->reach[range_side_times(s, link->coefficient)],
                         link->coefficient, part->ends[s], 1);
    }
    for (uint32_t use = n->first_part; use < r->links.count; use++)
        note_taken(r, use);
    note_new_node(r);
    narrow_upwards(r, node);
}

static void revise(ranges *r, uint32_t node, int64_t most_parts)
{
    range_node *n = range_node_at(r, node);
    spend(r, 1);
    narrow_upwards(r, node);
    n->dirty = false;
    if (n->part_count > most_parts)
        note_unrevised(r, n);
    if (n->part_count > (n->kind == NODE_DISTINCT ? MAX_SCANNED_DISTINCT : most_parts) ||
        (n->kind == NODE_SUM && !binds_parts(n, LOW) && !binds_parts(n, HIGH)))
        return;
    for (uint32_t i = 0; i < n->part_count; i++)
        narrow_downwards(r, &r->links.items[n->first_part + i]);
}

bool ranges_propagate(ranges *r)
{
    r->credit = (r->credit > 0 ? r->credit : 0) + CREDIT_PER_CALL;
    for (uint32_t i = 0; i < r->queue.count && r->credit > 0 && !r->is_empty; i++)
        if (!ranges_are_stopped(r))
            revise(r, r->queue.items[i], r->credit);
    clear_queue(r);
    return !r->is_empty;
}

static void fetch_from_uses(ranges *r, uint32_t node, uint32_t depth)
{
    uint32_t left = depth == 0 ? UINT32_MAX : REFRESH_WIDTH;
    for (uint32_t use = range_node_at(r, node)->last_use; use != NO_LINK && left-- > 0;) {
        const range_link *link = &r->links.items[use];
        narrow_upwards(r, link->owner);
        if (depth < REFRESH_DEPTH && !is_single(range_node_at(r, link->owner)->ends))
            fetch_from_uses(r, link->owner, depth + 1);
        narrow_downwards(r, link);
        use = link->earlier_use;
    }
}

/* The value that a use rules out for its part: by a failed test, or one of a sum with one other
 * part that is fixed. */
static bool find_excluded(ranges *r, const range_link *use, num *excluded)
{
    const range_node *owner = range_node_at(r, use->owner);
    const range_node *test = owner;
    if (owner->kind == NODE_SUM && owner->part_count == 2 && owner->last_use != NO_LINK)
        test = range_node_at(r, r->links.items[owner->last_use].owner);
    if (test->kind != NODE_TEST || !is_surely(test->ends, false) || !is_single(test->passes))
        return false;
    *excluded = test->passes[LOW].at;
    if (test == owner)
        return true;
    if (!is_single(ends_of_part(r, owner, use == &r->links.items[owner->first_part])))
        return false;
    range_total rest = owner->reach[range_side_times(LOW, use->coefficient)];
    add_to_total(&r->numbers, &rest, use->coefficient, range_node_at(r, use->part)->ends[LOW], -1);
    *excluded =
        num_div(&r->numbers, num_sub(&r->numbers, *excluded, rest.finite), use->coefficient);
    return true;
}

/* Moves the ends of an integer past many disequalities at once, since each move visits every use.
 */
static void skip_excluded(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    map excluded = {0};
    num at;
    for (uint32_t use = n->last_use; use != NO_LINK; use = r->links.items[use].earlier_use)
        if (find_excluded(r, &r->links.items[use], &at) && num_is_small_int(at))
            map_put(r->pool, &excluded, (uint64_t)at.top, 0);
    for (range_side s = LOW; s <= HIGH && excluded.count > 1; s++) {
        if (!n->whole || n->ends[s].kind != RANGE_CLOSED)
            continue;
        at = n->ends[s].at;
        while (num_is_small_int(at) && map_get(&excluded, (uint64_t)at.top) != MAP_NONE)
            at = num_add(&r->numbers, at, num_of(s == LOW ? 1 : -1));
        ranges_narrow(r, node, s, closed_at(at));
    }
    map_free(r->pool, &excluded);
}

void ranges_fetch(ranges *r, uint32_t node)
{
    narrow_upwards(r, node);
    if (!is_single(range_node_at(r, node)->ends)) {
        skip_excluded(r, node);
        fetch_from_uses(r, node, 0);
    }
}

bool ranges_refresh(ranges *r, uint32_t node)
{
    ranges_fetch(r, node);
    return ranges_propagate(r);
}

bool ranges_evaluate(ranges *r)
{
    for (uint32_t node = 0; node < r->nodes.count && !r->is_empty; node++)
        if (range_node_at(r, node)->dirty)
            revise(r, node, 0);
    clear_queue(r);
    return !r->is_empty;
}

void ranges_give_credit(ranges *r)
{
    r->credit = CREDIT_PER_ITEM * ((int64_t)r->nodes.count + r->links.count);
}

index_vec ranges_by_depth(ranges *r)
{
    index_vec order = {0};
    index_vec stack = {0};
    bool *is_listed = pool_array(r->pool, bool, r->nodes.count + 1);
    for (uint32_t start = 0; start < r->nodes.count; start++) {
        for (vec_push(r->pool, &stack, start); stack.count > 0;) {
            uint32_t node = vec_pop(&stack);
            if (is_listed[node])
                continue;
            is_listed[node] = true;
            vec_push(r->pool, &order, node);
            const range_node *n = range_node_at(r, node);
            for (uint32_t use = n->last_use; use != NO_LINK; use = r->links.items[use].earlier_use)
                vec_push(r->pool, &stack, r->links.items[use].owner);
            for (uint32_t i = n->part_count; i-- > 0;)
                vec_push(r->pool, &stack, r->links.items[n->first_part + i].part);
        }
    }
    pool_release(r->pool, is_listed, (r->nodes.count + 1) * sizeof *is_listed);
    vec_free(r->pool, &stack);
    return order;
}

static void sweep_until_settled(ranges *r)
{
    index_vec order = ranges_by_depth(r);
    vec_each (node, &order)
        mark_dirty(r, *node);
    for (uint32_t sweep = 0; sweep < MAX_SWEEPS && !r->is_empty; sweep++) {
        uint32_t changes = r->changes.count;
        for (uint32_t i = 0; i < order.count; i++) {
            uint32_t node = order.items[sweep % 2 ? i : order.count - 1 - i];
            if (range_node_at(r, node)->dirty && !ranges_are_stopped(r))
                revise(r, node, UINT32_MAX);
        }
        if (r->changes.count == changes) {
            r->settled.nodes = ranges_are_stopped(r) || r->is_empty ? 0 : r->nodes.count;
            r->settled.changes = changes;
            break;
        }
    }
    vec_free(r->pool, &order);
}

bool ranges_sweep(ranges *r)
{
    if (ranges_are_stopped(r))
        return !r->is_empty;
    if (r->settled.nodes != r->nodes.count || r->settled.changes != r->changes.count)
        sweep_until_settled(r);
    clear_queue(r);
    ranges_give_credit(r);
    return !r->is_empty;
}
