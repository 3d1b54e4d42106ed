#include "smt/preprocess/ite_ranges.h"

static uint32_t residue(num n)
{
    return (uint32_t)((num_is_small_int(n) ? (uint64_t)n.top : num_hash(n)) %
                      (64 * (uint64_t)RESIDUE_WORDS));
}

/* Null unless the term is an `ite` that has been found to be a tree of constants. */
static const ite_range *stored_range(const ite_ranges *r, term t)
{
    uint32_t at = scoped_get(&r->index, t);
    return at == ABSENT || at == 0 ? NULL : &r->ranges.items[at - 1];
}

static void widen(const term_store *ts, ite_range *range, term n)
{
    num added = term_number_value(ts, n);
    if (range->least == NO_TERM || num_less(added, term_number_value(ts, range->least)))
        range->least = n;
    if (range->greatest == NO_TERM || num_less(term_number_value(ts, range->greatest), added))
        range->greatest = n;
    range->residues[residue(added) / 64] |= (uint64_t)1 << residue(added) % 64;
}

static bool add_branch(const ite_ranges *r, ite_range *range, term branch)
{
    if (kind_of(r->terms, branch) == TERM_NUMBER) {
        widen(r->terms, range, branch);
        return true;
    }
    const ite_range *inner = stored_range(r, branch);
    if (!inner)
        return false;
    widen(r->terms, range, inner->least);
    widen(r->terms, range, inner->greatest);
    for (int i = 0; i < RESIDUE_WORDS; i++)
        range->residues[i] |= inner->residues[i];
    return true;
}

static bool lacks_range(const ite_ranges *r, term t)
{
    return kind_of(r->terms, t) == TERM_ITE && !scoped_has(&r->index, t);
}

const ite_range *range_of_tree(ite_ranges *r, term t)
{
    term_vec *stack = &r->stack;
    if (lacks_range(r, t))
        vec_push(r->pool, stack, t);
    while (stack->count > 0) {
        const term *args = term_args(r->terms, vec_last(stack));
        if (lacks_range(r, args[1]) || lacks_range(r, args[2])) {
            vec_push(r->pool, stack, args[lacks_range(r, args[1]) ? 1 : 2]);
            continue;
        }
        ite_range both = {0};
        bool is_tree = add_branch(r, &both, args[1]) && add_branch(r, &both, args[2]);
        if (is_tree)
            vec_push(r->pool, &r->ranges, both);
        scoped_set(r->pool, &r->index, vec_pop(stack), is_tree ? r->ranges.count : 0);
    }
    return stored_range(r, t);
}

bool tree_may_equal(const ite_ranges *r, term tree, term n)
{
    num wanted = term_number_value(r->terms, n);
    if (kind_of(r->terms, tree) == TERM_NUMBER)
        return num_equal(term_number_value(r->terms, tree), wanted);
    const ite_range *range = stored_range(r, tree);
    return !range || range->residues[residue(wanted) / 64] >> residue(wanted) % 64 & 1;
}

static bool range_of_side(ite_ranges *r, term side, ite_range *range)
{
    *range = (ite_range){0};
    range_of_tree(r, side);
    return add_branch(r, range, side);
}

static bool may_be_tree(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_ITE || kind_of(ts, t) == TERM_NUMBER;
}

static int compare_numbers(const term_store *ts, term a, term b)
{
    return num_compare(term_number_value(ts, a), term_number_value(ts, b));
}

term decide_by_ranges(ite_ranges *r, term t)
{
    const term_store *ts = r->terms;
    if (kind_of(ts, t) != TERM_EQ && kind_of(ts, t) != TERM_LE)
        return t;
    const term *sides = term_args(ts, t);
    ite_range left;
    ite_range right;
    if (!may_be_tree(ts, sides[0]) || !may_be_tree(ts, sides[1]) ||
        !range_of_side(r, sides[0], &left) || !range_of_side(r, sides[1], &right))
        return t;
    if (compare_numbers(ts, left.least, right.greatest) > 0)
        return FALSE_TERM;
    int gap = compare_numbers(ts, left.greatest, right.least);
    if (kind_of(ts, t) == TERM_LE)
        return gap <= 0 ? TRUE_TERM : t;
    uint64_t shared = 0;
    for (int i = 0; i < RESIDUE_WORDS; i++)
        shared |= left.residues[i] & right.residues[i];
    return gap < 0 || shared == 0 ? FALSE_TERM : t;
}

void ite_ranges_push(ite_ranges *r)
{
    scoped_map_push(r->pool, &r->index);
    vec_push(r->pool, &r->scopes, r->ranges.count);
}

void ite_ranges_pop(ite_ranges *r)
{
    scoped_map_pop(&r->index);
    r->ranges.count = vec_pop(&r->scopes);
}
