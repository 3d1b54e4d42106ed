#include "smt/preprocess/ite_rules.h"

#include "terms/build.h"

/* The levels of a branch in which its condition is used. This bounds the recursion. */
enum { CONTEXT_DEPTH = 4 };

/* Along a chain of wrapped sums, each that is opened makes all later comparisons longer. So those
 * on more than a few leaves may have only so many in all. */
enum { FEW_LEAVES = 4, MOST_SPREAD = 1 << 14 };

/* ---- What a condition says about its branch ---- */

static term without_not(const term_store *ts, term formula)
{
    return kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : formula;
}

/* Skips a test of the condition at the top of a branch that is taken if it has this truth value. */
static term skip_known_test(const term_store *ts, term branch, term condition, bool holds)
{
    if (kind_of(ts, branch) != TERM_ITE)
        return branch;
    term test = term_arg(ts, branch, 0);
    if (without_not(ts, test) != without_not(ts, condition))
        return branch;
    return term_arg(ts, branch, (test == condition) == holds ? 1 : 2);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most CONTEXT_DEPTH deep */
static term replace_leaves(term_store *ts, term tree, term from, term to, uint32_t depth)
{
    if (tree == from)
        return to;
    if (depth == 0 || tree < from || kind_of(ts, tree) != TERM_ITE)
        return tree;
    const term *args = term_args(ts, tree);
    term then = replace_leaves(ts, args[1], from, to, depth - 1);
    term otherwise = replace_leaves(ts, args[2], from, to, depth - 1);
    return then == args[1] && otherwise == args[2] ? tree : term_ite(ts, args[0], then, otherwise);
}

/* In `ite(pc = 5, ite(c, 6, pc), ...)` the inner `pc` is 5. Otherwise every case of a switch would
 * seem able to yield every value of its subject. */
static term use_label(term_store *ts, term condition, term then)
{
    if (kind_of(ts, condition) != TERM_EQ)
        return then;
    const term *sides = term_args(ts, condition);
    bool label_first = kind_of(ts, sides[0]) == TERM_NUMBER;
    term subject = sides[label_first];
    term label = sides[!label_first];
    if (kind_of(ts, label) != TERM_NUMBER || kind_of(ts, subject) != TERM_ITE ||
        sort_of(ts, label) != sort_of(ts, subject))
        return then;
    return replace_leaves(ts, then, subject, label, CONTEXT_DEPTH);
}

/* ---- Wrapping around ---- */

/* The GCD of the numbers in the sum if its leaves are all `ite` terms, and otherwise 0. */
static num common_step(const term_store *ts, linear *sum)
{
    num step = num_abs(&sum->numbers, sum->constant);
    vec_each (part, &sum->parts) {
        if (kind_of(ts, part->leaf) != TERM_ITE)
            return NUM_ZERO;
        step = num_gcd(&sum->numbers, step, part->coefficient);
    }
    return step;
}

static bool may_spread(const term_store *ts, linear *sum, uint32_t *spread, term comparison)
{
    linear_read(sum, term_arg(ts, comparison, 0), term_arg(ts, comparison, 1));
    if (sum->parts.count <= FEW_LEAVES)
        return true;
    if (*spread > MOST_SPREAD)
        return false;
    *spread += sum->parts.count;
    return true;
}

/* `ite(x < 256, x, x - 256)` is `x - 256 * ite(x < 256, 0, 1)`, which shows arithmetic that it
 * equals `x` modulo 256 whatever the condition (compare Kim, Somenzi and Jin, 2009). */
static term factor_out_step(term_store *ts, linear *sum, uint32_t *spread, term ite)
{
    const term *args = term_args(ts, ite);
    if (sort_of(ts, ite) != SORT_INT || kind_of(ts, without_not(ts, args[0])) != TERM_LE ||
        (kind_of(ts, args[1]) != TERM_ADD && kind_of(ts, args[2]) != TERM_ADD))
        return ite;
    linear_read(sum, args[1], args[2]);
    if (num_is_zero(sum->constant) || !num_less(NUM_ONE, common_step(ts, sum)) ||
        !may_spread(ts, sum, spread, without_not(ts, args[0])))
        return ite;
    linear_read(sum, args[1], args[2]);
    num step = common_step(ts, sum);
    if (num_sign(sum->constant) < 0)
        step = num_neg(&sum->numbers, step);
    sum->constant = num_div(&sum->numbers, sum->constant, step);
    vec_each (part, &sum->parts)
        part->coefficient = num_div(&sum->numbers, part->coefficient, step);
    term steps = term_ite(ts, args[0], term_int(ts, 0), linear_to_term(sum, ts));
    return term_add(ts, args[1], term_scale(ts, num_neg(&sum->numbers, step), steps));
}

term rewrite_numeric_ite(term_store *ts, linear *sum, uint32_t *spread, term t)
{
    if (kind_of(ts, t) != TERM_ITE || !sort_is_numeric(sort_of(ts, t)))
        return t;
    const term *args = term_args(ts, t);
    term then = use_label(ts, args[0], skip_known_test(ts, args[1], args[0], true));
    term otherwise = skip_known_test(ts, args[2], args[0], false);
    if (then != args[1] || otherwise != args[2])
        t = term_ite(ts, args[0], then, otherwise);
    return kind_of(ts, t) == TERM_ITE ? factor_out_step(ts, sum, spread, t) : t;
}
