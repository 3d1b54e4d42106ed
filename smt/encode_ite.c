/* The `ite` terms that are not formulas. Where it can, a comparison becomes logic on their
 * conditions; otherwise a nest of them becomes one variable with a clause per branch.
 */
#include "smt/engine.h"
#include "terms/build.h"

/* ---- Trees of constants ---- */

static uint32_t residue(num n)
{
    return (uint32_t)((num_is_small_int(n) ? (uint64_t)n.top : num_hash(n)) %
                      (64 * (uint64_t)RESIDUE_WORDS));
}

/* Null unless the term is an `ite` that has been found to be a tree of constants. */
static const ite_range *known_range(const engine *e, term t)
{
    uint32_t at = scoped_get(&e->range_of, t);
    return at == ABSENT || at == 0 ? NULL : &e->ranges.items[at - 1];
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

static bool add_branch(const engine *e, ite_range *range, term branch)
{
    if (kind_of(e->terms, branch) == TERM_NUMBER) {
        widen(e->terms, range, branch);
        return true;
    }
    const ite_range *inner = known_range(e, branch);
    if (!inner)
        return false;
    widen(e->terms, range, inner->least);
    widen(e->terms, range, inner->greatest);
    for (int i = 0; i < RESIDUE_WORDS; i++)
        range->residues[i] |= inner->residues[i];
    return true;
}

static bool lacks_range(const engine *e, term t)
{
    return kind_of(e->terms, t) == TERM_ITE && !scoped_has(&e->range_of, t);
}

static const ite_range *range_of(engine *e, term t)
{
    term_vec *stack = &e->node_stack;
    if (lacks_range(e, t))
        vec_push(e->pool, stack, t);
    while (stack->count > 0) {
        const term *args = term_args(e->terms, vec_last(stack));
        if (lacks_range(e, args[1]) || lacks_range(e, args[2])) {
            vec_push(e->pool, stack, args[lacks_range(e, args[1]) ? 1 : 2]);
            continue;
        }
        ite_range both = {0};
        bool is_tree = add_branch(e, &both, args[1]) && add_branch(e, &both, args[2]);
        if (is_tree)
            vec_push(e->pool, &e->ranges, both);
        scoped_set(e->pool, &e->range_of, vec_pop(stack), is_tree ? e->ranges.count : 0);
    }
    return known_range(e, t);
}

/* `tree = bound`, `tree <= bound` or `tree >= bound`. */
typedef struct {
    enum { IS, AT_MOST, AT_LEAST } relation;
    term bound;
} test;

static term apply_test(term_store *ts, test q, term t)
{
    if (q.relation == IS)
        return term_eq(ts, t, q.bound);
    return q.relation == AT_MOST ? term_le(ts, t, q.bound) : term_ge(ts, t, q.bound);
}

/* The test on a tree of constants, as a truth value if its range decides it. */
static term test_tree(engine *e, test q, term tree)
{
    term_store *ts = e->terms;
    const ite_range *range = known_range(e, tree);
    if (!range)
        return apply_test(ts, q, tree);
    num bound = term_number_value(ts, q.bound);
    int to_least = num_compare(bound, term_number_value(ts, range->least));
    int to_greatest = num_compare(bound, term_number_value(ts, range->greatest));
    if (q.relation == IS && !(range->residues[residue(bound) / 64] >> residue(bound) % 64 & 1))
        return FALSE_TERM;
    if ((q.relation != AT_LEAST && to_least < 0) || (q.relation != AT_MOST && to_greatest > 0))
        return FALSE_TERM;
    if ((q.relation == AT_MOST && to_greatest >= 0) || (q.relation == AT_LEAST && to_least <= 0))
        return TRUE_TERM;
    return apply_test(ts, q, tree);
}

/* A formula for the comparison that is one level closer to pure logic, or NO_TERM. */
term lift_comparison(engine *e, term comparison)
{
    term_store *ts = e->terms;
    if (!e->env->options.lift_ite)
        return NO_TERM;
    linear *sum = &e->sum;
    linear_read(sum, term_arg(ts, comparison, 0), term_arg(ts, comparison, 1));
    if (sum->parts.count != 1)
        return NO_TERM;
    linear_part only = sum->parts.items[0];
    if (!range_of(e, only.leaf))
        return NO_TERM;

    num bound = num_neg(&sum->numbers, num_div(&sum->numbers, sum->constant, only.coefficient));
    test q = {IS, term_number(ts, num_is_int(bound) ? sort_of(ts, only.leaf) : SORT_REAL, bound)};
    if (kind_of(ts, comparison) == TERM_LE)
        q.relation = num_sign(only.coefficient) > 0 ? AT_MOST : AT_LEAST;
    term normal = test_tree(e, q, only.leaf);
    if (normal != comparison)
        return normal;
    const term *args = term_args(ts, only.leaf);
    term then = test_tree(e, q, args[1]);
    return term_ite(ts, args[0], then, test_tree(e, q, args[2]));
}

/* ---- One variable for a nest ---- */

typedef enum { FOR_ARITHMETIC, FOR_EQUALITY } audience;

static bool is_known_to(const engine *e, audience to, term t)
{
    return to == FOR_ARITHMETIC ? scoped_has(&e->leaves, t) : is_node(e, t);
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
} branch;

static void define_branches(engine *e, audience to, term ite)
{
    vec(branch) todo = {0};
    literal_vec escape = {0};
    int32_t allowance = e->env->options.nest_ite;
    vec_push(e->pool, &todo, (branch){ite, 0, LITERAL_TRUE});
    while (todo.count > 0) {
        branch b = vec_pop(&todo);
        if (sat_truth(e->core, b.taken) == TRUTH_FALSE)
            continue;
        escape.count = b.depth;
        vec_push(e->pool, &escape, negate(b.taken));
        bool opens = kind_of(e->terms, b.term) == TERM_ITE &&
                     (b.term == ite || !is_known_to(e, to, b.term)) && allowance-- > 0;
        if (!opens) {
            require_branch(e, to, &escape, ite, b.term);
            continue;
        }
        const term *args = term_args(e->terms, b.term);
        literal condition = encode_formula(e, args[0]);
        vec_push(e->pool, &todo, (branch){args[2], b.depth + 1, negate(condition)});
        vec_push(e->pool, &todo, (branch){args[1], b.depth + 1, condition});
    }
    vec_free(e->pool, &todo);
    vec_free(e->pool, &escape);
}

static void require_bound(engine *e, term low, term high)
{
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
    const ite_range *range = range_of(e, ite);
    if (range) {
        require_bound(e, range->least, ite);
        require_bound(e, ite, range->greatest);
    }
}
