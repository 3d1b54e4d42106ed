/* The `ite` terms that are not formulas. Where it can, a comparison becomes logic on their
 * conditions; otherwise a nest of them becomes one variable with a clause per branch.
 */
#include "checkers/formulas/formulas.h"
#include "smt/engine.h"
#include "terms/build.h"

#include <assert.h>

/* ---- Trees of constants ---- */

/* `tree = bound`, `tree <= bound` or `tree >= bound`. */
typedef struct {
    enum { IS, AT_MOST, AT_LEAST } relation;
    term bound;
} tree_test;

static term test_tree(engine *e, tree_test q, term tree)
{
    term_store *ts = e->terms;
    if (q.relation == IS && !tree_may_equal(&e->simplifier.ranges, tree, q.bound))
        return FALSE_TERM;
    term comparison = q.relation == IS        ? term_eq(ts, tree, q.bound)
                      : q.relation == AT_MOST ? term_le(ts, tree, q.bound)
                                              : term_ge(ts, tree, q.bound);
    return decide_by_ranges(&e->simplifier.ranges, comparison);
}

/* If the term is `(ite (= subject label) ...)` for an Int constant, that label; else NO_TERM. */
static term case_label(const term_store *ts, term t, term *subject)
{
    if (kind_of(ts, t) != TERM_ITE || kind_of(ts, term_arg(ts, t, 0)) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, term_arg(ts, t, 0));
    bool label_first = kind_of(ts, sides[0]) == TERM_NUMBER;
    term label = sides[!label_first];
    if (kind_of(ts, label) != TERM_NUMBER || sort_of(ts, label) != SORT_INT ||
        (*subject != NO_TERM && *subject != sides[label_first]))
        return NO_TERM;
    *subject = sides[label_first];
    return label;
}

/* A chain of tests of one subject against constants is a switch. Its cases exclude each other, so
 * the formula need only mention those that can pass the test. */
static term test_switch(engine *e, tree_test q, term tree)
{
    term_store *ts = e->terms;
    term_vec ways = {0};
    term_vec cases = {0};
    term subject = NO_TERM;
    term_map_clear(&e->labels);
    for (term label; (label = case_label(ts, tree, &subject)) != NO_TERM;
         tree = term_arg(ts, tree, 2)) {
        if (term_map_has(&e->labels, label))
            continue;
        term_map_set(e->pool, &e->labels, label, 0);
        vec_push(e->pool, &cases, term_arg(ts, tree, 0));
        term passes = test_tree(e, q, term_arg(ts, tree, 1));
        if (passes != FALSE_TERM)
            vec_push(e->pool, &ways, term_and(ts, term_arg(ts, tree, 0), passes));
    }
    env_charge(e->env, 4 * (uint64_t)cases.count);

    term otherwise = test_tree(e, q, tree);
    if (tree == subject && q.relation == IS && sort_of(ts, q.bound) == SORT_INT)
        otherwise = term_map_has(&e->labels, q.bound) ? FALSE_TERM : otherwise;
    else if (otherwise != FALSE_TERM)
        otherwise = term_and(ts, term_not(ts, term_any(ts, cases.items, cases.count)), otherwise);
    vec_push(e->pool, &ways, otherwise);
    term some_way = term_any(ts, ways.items, ways.count);
    vec_free(e->pool, &ways);
    vec_free(e->pool, &cases);
    return some_way;
}

/* A formula for the comparison that is one level closer to pure logic, or NO_TERM. */
term lift_comparison(engine *e, term comparison)
{
    term_store *ts = e->terms;
    if (!e->env->options.lift_ite)
        return NO_TERM;
    linear *sum = &e->sum;
    if (sum->parts.count != 1)
        return NO_TERM;
    linear_part only = sum->parts.items[0];
    if (!range_of_tree(&e->simplifier.ranges, only.leaf))
        return NO_TERM;

    num bound = num_neg(&sum->numbers, num_div(&sum->numbers, sum->constant, only.coefficient));
    tree_test q = {IS,
                   term_number(ts, num_is_int(bound) ? sort_of(ts, only.leaf) : SORT_REAL, bound)};
    if (kind_of(ts, comparison) == TERM_LE)
        q.relation = num_sign(only.coefficient) > 0 ? AT_MOST : AT_LEAST;
    term normal = test_tree(e, q, only.leaf);
    if (normal != comparison)
        return normal;
    if (case_label(ts, only.leaf, &(term){NO_TERM}) != NO_TERM)
        return test_switch(e, q, only.leaf);
    const term *args = term_args(ts, only.leaf);
    term then = test_tree(e, q, args[1]);
    return term_ite(ts, args[0], then, test_tree(e, q, args[2]));
}

/* ---- One variable for a nest ---- */

typedef enum { FOR_ARITHMETIC, FOR_EQUALITY } audience;

/* 1 if the `ite` is its greater branch, as `max` and `abs` are; -1 if the lesser; otherwise 0. */
static int extreme_sign(const term_store *ts, term ite)
{
    const term *args = term_args(ts, ite);
    bool is_negated = kind_of(ts, args[0]) == TERM_NOT;
    term test = is_negated ? term_arg(ts, args[0], 0) : args[0];
    term then = args[is_negated ? 2 : 1], otherwise = args[is_negated ? 1 : 2];
    if (kind_of(ts, test) != TERM_LE)
        return 0;
    term low = term_arg(ts, test, 0), high = term_arg(ts, test, 1);
    if (then == low && otherwise == high)
        return -1;
    bool is_size = kind_of(ts, low) == TERM_NUMBER && num_is_zero(term_number_value(ts, low)) &&
                   kind_of(ts, otherwise) == TERM_MUL && term_arg(ts, otherwise, 1) == high &&
                   kind_of(ts, term_arg(ts, otherwise, 0)) == TERM_NUMBER &&
                   num_sign(term_number_value(ts, term_arg(ts, otherwise, 0))) < 0;
    return then == high && (otherwise == low || is_size);
}

/* Whether an inner `ite` has, or should get, a variable or node of its own. */
static bool stands_alone(const engine *e, audience to, term t)
{
    if (to == FOR_EQUALITY)
        return is_node(e, t);
    return scoped_has(&e->leaves, t) || extreme_sign(e->terms, t) != 0;
}

/* Adds: unless some literal of `escape` holds, ite = branch. The equation is never lifted, which
 * could make it a tautology. */
static void require_branch(engine *e, audience to, literal_vec *escape, term ite, term branch)
{
    literal outcomes[2];
    if (to == FOR_ARITHMETIC) {
        encode_equality_bounds(e, ite, branch, outcomes);
    } else {
        enode equation = encode_node(e, term_eq(e->terms, ite, branch));
        outcomes[0] = egraph_literal(e->graph, equation);
    }
    for (int i = 0; i < (to == FOR_ARITHMETIC ? 2 : 1); i++) {
        vec_push(e->pool, escape, outcomes[i]);
        sat_add_clause(e->core, escape->items, escape->count);
        escape->count--;
    }
}

typedef struct {
    term term;
    uint32_t depth;
    literal taken; /* leads here from the level above */
} ite_branch;

static void define_branches(engine *e, audience to, term ite)
{
    vec(ite_branch) todo = {0};
    literal_vec escape = {0};
    int32_t allowance = e->env->options.nest_ite;
    vec_push(e->pool, &todo, (ite_branch){ite, 0, LITERAL_TRUE});
    while (todo.count > 0) {
        ite_branch b = vec_pop(&todo);
        if (sat_truth(e->core, b.taken) == TRUTH_FALSE)
            continue;
        escape.count = b.depth;
        vec_push(e->pool, &escape, negate(b.taken));
        bool opens = kind_of(e->terms, b.term) == TERM_ITE &&
                     (b.term == ite || !stands_alone(e, to, b.term)) && allowance-- > 0;
        if (!opens) {
            require_branch(e, to, &escape, ite, b.term);
            continue;
        }
        const term *args = term_args(e->terms, b.term);
        literal condition = encode_formula(e, args[0]);
        vec_push(e->pool, &todo, (ite_branch){args[2], b.depth + 1, negate(condition)});
        vec_push(e->pool, &todo, (ite_branch){args[1], b.depth + 1, condition});
    }
    vec_free(e->pool, &todo);
    vec_free(e->pool, &escape);
}

static void require_bound(engine *e, term low, term high)
{
    assert(builder_keeps_value(e->terms, TERM_LE, 0, (term[]){low, high}, 2, TRUE_TERM));
    arith_sum difference = encode_sum(e, low, high);
    literal holds = arith_at_most_zero(e->arith, difference);
    sat_add_clause(e->core, &holds, 1);
}

void define_ite_node(engine *e, term ite)
{
    define_branches(e, FOR_EQUALITY, ite);
}

void define_ite_leaf(engine *e, term ite)
{
    define_branches(e, FOR_ARITHMETIC, ite);
    int sign = extreme_sign(e->terms, ite);
    for (uint32_t i = 1; i <= 2 && sign != 0; i++) {
        term branch = term_arg(e->terms, ite, i);
        require_bound(e, sign > 0 ? branch : ite, sign > 0 ? ite : branch);
    }
    const ite_range *range = range_of_tree(&e->simplifier.ranges, ite);
    if (range) {
        require_bound(e, range->least, ite);
        require_bound(e, ite, range->greatest);
    }
}
