/* Branch and prune (Van Hentenryck, McAllester and Kapur, 1997): the range of one integer is
 * halved, and each half is propagated. That is complete for bounded integers, whatever is computed
 * from them, and quick where few of them are free. It learns nothing, so it is no match for the
 * solver where many are. */
#include "analysis/ranges/internal.h"

typedef struct {
    ranges_mark before;
    uint32_t leaf;
    range_side side; /* the half that is being searched */
    num middle;      /* the last value of the low half */
    bool is_second;
} range_split;

typedef struct {
    ranges *ranges;
    range_search *question;
    vec(range_split) splits;
    bool has_skipped; /* some part of the space was left unsearched */
} range_searcher;

/* The bounded integer with the fewest values, of those that have several; or NO_NODE. */
static uint32_t pick_leaf(range_searcher *s, bool *others_are_free)
{
    ranges *r = s->ranges;
    uint32_t best = NO_NODE;
    num least = NUM_ZERO;
    *others_are_free = false;
    vec_each (leaf, &r->leaves) {
        const range_node *n = range_node_at(r, *leaf);
        if (is_single(n->ends))
            continue;
        if (!n->whole || n->ends[LOW].kind == RANGE_ENDLESS ||
            n->ends[HIGH].kind == RANGE_ENDLESS) {
            *others_are_free = true;
            continue;
        }
        num width = num_sub(&r->numbers, n->ends[HIGH].at, n->ends[LOW].at);
        if (best == NO_NODE || num_less(width, least)) {
            best = *leaf;
            least = width;
        }
    }
    r->pool->env->budget.work += r->leaves.count;
    return best;
}

static range_side better_side(const range_search *q)
{
    return range_side_times(LOW, q->objective.scale);
}

/* False if the half has no model, or none that is better than the best so far. */
static bool enter_half(range_searcher *s, const range_split *split)
{
    ranges *r = s->ranges;
    const range_search *q = s->question;
    range_end middle = closed_at(split->middle);
    ranges_undo(r, split->before);
    ranges_narrow(r, split->leaf, (range_side)!split->side,
                  split->side == LOW ? middle : beyond(middle));
    if (q->has_model) {
        num at = num_div(&r->numbers, num_sub(&r->numbers, q->least, q->objective.offset),
                         q->objective.scale);
        ranges_narrow(r, q->objective.node, (range_side)!better_side(q),
                      (range_end){at, RANGE_OPEN});
    }
    ranges_give_credit(r);
    return ranges_propagate(r);
}

/* Enters the half in which the objective can go further. False if neither has a model. */
static bool enter_better_half(range_searcher *s, range_split *split)
{
    const range_search *q = s->question;
    const range_end *reach = &range_node_at(s->ranges, q->objective.node)->ends[better_side(q)];
    range_split other = *split;
    other.side = (range_side)!split->side;
    split->is_second = !enter_half(s, &other);
    range_end other_reach = *reach;
    bool is_open = enter_half(s, split);
    if (split->is_second || (is_open && !is_tighter(*reach, other_reach, better_side(q))))
        return is_open;
    *split = other;
    split->is_second = !is_open;
    return enter_half(s, split);
}

static bool split_leaf(range_searcher *s, uint32_t leaf)
{
    ranges *r = s->ranges;
    const range_end *ends = range_node_at(r, leaf)->ends;
    num middle =
        num_int_div(&r->numbers, num_add(&r->numbers, ends[LOW].at, ends[HIGH].at), num_of(2));
    vec_push(r->pool, &s->splits,
             (range_split){ranges_here(r), leaf, s->question->side, middle, false});
    range_split *split = &vec_last(&s->splits);
    return s->question->minimizes ? enter_better_half(s, split) : enter_half(s, split);
}

/* Enters the next half that has not been searched and may have a model. False if there is none. */
static bool enter_next_half(range_searcher *s)
{
    while (s->splits.count > 0) {
        range_split *split = &vec_last(&s->splits);
        if (split->is_second) {
            s->splits.count--;
            continue;
        }
        split->is_second = true;
        split->side = (range_side)!split->side;
        if (enter_half(s, split))
            return true;
    }
    return false;
}

/* Reals, and integers without bounds, get one guess. */
static void visit_point(range_searcher *s, bool others_are_free)
{
    range_search *q = s->question;
    s->has_skipped |= others_are_free;
    if (!others_are_free || ranges_dive(s->ranges, (dive_aim){.side = q->side}, NO_NODE))
        q->consider(q);
}

bool ranges_search(ranges *r, range_search *q)
{
    range_searcher s = {.ranges = r, .question = q};
    ranges_mark start = ranges_here(r);
    bool is_open = true;
    while (is_open && !quota_is_spent(r->pool->env, q->quota) && !ranges_are_stopped(r)) {
        bool others_are_free;
        uint32_t leaf = pick_leaf(&s, &others_are_free);
        if (leaf == NO_NODE)
            visit_point(&s, others_are_free);
        if (leaf == NO_NODE && q->has_model && !q->minimizes)
            break;
        is_open = (leaf != NO_NODE && split_leaf(&s, leaf)) || enter_next_half(&s);
    }
    ranges_undo(r, start);
    ranges_give_credit(r);
    vec_free(r->pool, &s.splits);
    q->is_stuck = !is_open && s.has_skipped;
    return !is_open && !s.has_skipped;
}
