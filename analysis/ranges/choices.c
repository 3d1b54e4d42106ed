/* The range of an `ite`. Each branch counts only with the values that its condition leaves it, so
 * that `abs`, `min` and `max` get their exact ranges. */
#include "analysis/ranges/internal.h"

/* The ends of what a test tests, where it comes out this way. */
static range_pair tested_where(const ranges *r, const range_node *test, bool truth)
{
    const range_end *ends = ends_of_part(r, test, 0);
    range_pair left = {{ends[LOW], ends[HIGH]}};
    for (range_side s = LOW; s <= HIGH; s++) {
        if (truth)
            left.ends[s] = tighter_end(ends[s], test->passes[s], s);
        else if (test->passes[s].kind == RANGE_ENDLESS)
            left.ends[s] = tighter_end(ends[s], beyond(test->passes[!s]), s);
    }
    return left;
}

/* The ends of a sum of one part, if that part had these ends. */
static range_pair image_of(ranges *r, const range_node *sum, range_pair part)
{
    num coefficient = r->links.items[sum->first_part].coefficient;
    range_pair image;
    for (range_side s = LOW; s <= HIGH; s++) {
        range_side own = range_side_times(s, coefficient);
        range_total total = sum->reach[s];
        add_to_total(&r->numbers, &total, coefficient, ends_of_part(r, sum, 0)[own], -1);
        add_to_total(&r->numbers, &total, coefficient, part.ends[own], 1);
        image.ends[s] = tighter_end(end_of(total), sum->ends[s], s);
    }
    return image;
}

static range_pair branch_ends(ranges *r, const range_node *choice, bool truth)
{
    const range_node *test = part_of_node(r, choice, 0);
    const range_node *branch = part_of_node(r, choice, truth ? 1 : 2);
    const range_node *other = part_of_node(r, choice, truth ? 2 : 1);
    range_pair result = {{branch->ends[LOW], branch->ends[HIGH]}};
    if (kind_of(r->terms, test->term) == TERM_NOT) {
        test = part_of_node(r, test, 0);
        truth = !truth;
    }
    if (kind_of(r->terms, test->term) != TERM_LE)
        return result;
    const range_node *tested = part_of_node(r, test, 0);
    if (branch == tested)
        return tested_where(r, test, truth);
    if (branch->kind == NODE_SUM && branch->part_count == 1 && part_of_node(r, branch, 0) == tested)
        return image_of(r, branch, tested_where(r, test, truth));
    const term *sides = term_args(r->terms, test->term);
    for (uint32_t i = 0; i < 2; i++) {
        range_side capped = (i == 0) == truth ? HIGH : LOW;
        if (branch->term == sides[i] && other->term == sides[!i])
            result.ends[capped] = tighter_end(result.ends[capped], other->ends[capped], capped);
    }
    return result;
}

void narrow_choice_node(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    const range_end *condition = ends_of_part(r, n, 0);
    range_pair then = branch_ends(r, n, !is_surely(condition, false));
    range_pair otherwise = is_single(condition) ? then : branch_ends(r, n, false);
    for (range_side s = LOW; s <= HIGH; s++)
        ranges_narrow(r, node, s, looser_end(then.ends[s], otherwise.ends[s], s));
}

void narrow_chosen(ranges *r, const range_link *link)
{
    const range_node *choice = range_node_at(r, link->owner);
    uint32_t place = place_of_link(r, link);
    if (place > 0 && is_surely(ends_of_part(r, choice, 0), place == 1))
        narrow_both(r, link->part, choice->ends);
    for (uint32_t branch = 1; place == 0 && branch <= 2; branch++)
        if (are_apart(choice->ends, branch_ends(r, choice, branch == 1).ends))
            ranges_fix(r, link->part, num_of(branch == 2));
}
