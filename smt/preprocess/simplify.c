#include "smt/preprocess/simplify.h"

#include "checkers/formulas/formulas.h"
#include "smt/flat/plan.h"
#include "smt/preprocess/ite_rules.h"
#include "terms/build.h"
#include "terms/strings.h"

#include <assert.h>

/* ---- Rewriting ---- */

static term result_of(const simplifier *s, term t)
{
    return scoped_get(&s->results, t);
}

static bool is_done(const simplifier *s, term t)
{
    return scoped_has(&s->results, t);
}

static void finish(simplifier *s, term t, term result)
{
    if (!is_done(s, t))
        scoped_set(s->pool, &s->results, t, result);
}

static term rewritten(const simplifier *s, term before, term after)
{
    (void)s, (void)before;
    assert(rewrite_keeps_value(s->terms, before, after));
    return after;
}

static bool is_long_sum(simplifier *s, term t)
{
    if (!sort_is_numeric(sort_of(s->terms, t)) || kind_of(s->terms, t) == TERM_ITE)
        return false;
    linear_read(&s->sum, t, NO_TERM);
    return s->sum.parts.count > (uint32_t)s->pool->env->options.substitute_sum;
}

/* Each comparison reads its sums to the bottom, which for a counter such as ((x + 1) + 1) + ...
 * would take quadratic time. So a sum of few leaves is flattened whenever it gets DEEP_SUM deep. */
static term keep_shallow(simplifier *s, term t)
{
    enum { DEEP_SUM = 32 };
    term_store *ts = s->terms;
    if (kind_of(ts, t) != TERM_ADD && kind_of(ts, t) != TERM_MUL)
        return t;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        uint32_t below = term_map_get(&s->depths, operand, 0) + (term_arity(ts, operand) > 0);
        depth = below > depth ? below : depth;
    }
    if (depth == DEEP_SUM && !is_long_sum(s, t))
        return rewritten(s, t, term_coerce(ts, linear_to_term(&s->sum, ts), sort_of(ts, t)));
    if (depth > 0)
        term_map_set(s->pool, &s->depths, t, depth);
    return t;
}

static term subject_of_word_test(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, t);
    if (kind_of(ts, sides[0]) == TERM_STRING)
        return sides[1];
    return kind_of(ts, sides[1]) == TERM_STRING ? sides[0] : NO_TERM;
}

/* A string that is one of many words is in their union. As equations they would be tried one by one
 * against each length or pattern. */
static term join_words(simplifier *s, term t)
{
    enum { MANY_WORDS = 32 };
    term_store *ts = s->terms;
    uint32_t count = term_arity(ts, t);
    if (kind_of(ts, t) != TERM_OR || count < MANY_WORDS)
        return t;
    term subject = subject_of_word_test(ts, term_arg(ts, t, 0));
    vec_reserve(s->pool, &s->args, count);
    for (uint32_t i = 0; i < count; i++) {
        if (subject == NO_TERM || subject_of_word_test(ts, term_arg(ts, t, i)) != subject)
            return t;
        const term *sides = term_args(ts, term_arg(ts, t, i));
        s->args.items[i] = term_regex_op(ts, REGEX_OF_STRING, &sides[sides[0] == subject], 1);
    }
    term words = term_regex_op(ts, REGEX_UNION, s->args.items, count);
    return rewritten(s, t, term_in_regex(ts, subject, words));
}

static term rewrite_if_bits(simplifier *s, term t)
{
    if (!concerns_bits(s->terms, t))
        return t;
    s->has_met_bits = true;
    return s->pool->env->options.bits_rewrite ? rewrite_bits(&s->rewriter, t) : t;
}

/* For a variable without a definition, though the bridge may give it one. */
static void keep_variable(simplifier *s, term x)
{
    term result = s->bridge && !is_done(s, x) ? bridge_variable(s->bridge, x) : x;
    if (result != x) {
        vec_push(s->pool, &s->eliminated, (elimination){x, result});
        s->has_met_bits = true;
    }
    finish(s, x, result);
}

/* A variable waits for its definition. Meeting it again meanwhile reveals a cycle, and then it
 * stands for itself. */
static term visit_variable(simplifier *s, walk_frame *frame)
{
    term x = frame->term;
    if (frame->next_arg != NO_TERM) {
        if (is_long_sum(s, result_of(s, frame->next_arg)))
            keep_variable(s, x);
        if (!is_done(s, x)) {
            vec_push(s->pool, &s->eliminated, (elimination){x, frame->next_arg});
            finish(s, x, result_of(s, frame->next_arg));
            s->pool->env->counters.substituted++;
        }
        return NO_TERM;
    }
    frame->next_arg = term_map_get(&s->candidates, x, NO_TERM);
    term_map_unset(&s->candidates, x);
    if (frame->next_arg == NO_TERM)
        keep_variable(s, x);
    return frame->next_arg;
}

/* Returns an operand to be simplified first, or NO_TERM once the term itself is done. */
static term visit_application(simplifier *s, walk_frame *frame)
{
    term t = frame->term;
    const term *args = term_args(s->terms, t);
    uint32_t arity = term_arity(s->terms, t);
    for (; frame->next_arg < arity; frame->next_arg++)
        if (!is_done(s, args[frame->next_arg]))
            return args[frame->next_arg];
    vec_reserve(s->pool, &s->args, arity);
    bool changed = false;
    for (uint32_t i = 0; i < arity; i++) {
        s->args.items[i] = result_of(s, args[i]);
        changed |= s->args.items[i] != args[i];
    }
    const operator_info *op = operator_of(s->terms, t);
    s->has_met_functions |= op->role == OPERATOR_APPLICATION && op->theory != THEORY_STRINGS;
    s->has_met_numbers |= op->theory == THEORY_ARITHMETIC;
    s->has_met_positions |= is_positional(s->terms, t);
    env_charge(s->pool->env, 2 + arity);
    term result = keep_shallow(s, changed ? term_rebuild(s->terms, t, s->args.items) : t);
    result = join_words(s, rewrite_if_bits(s, result));
    if (op->theory == THEORY_BITVECTORS || kind_of(s->terms, t) == TERM_MOD ||
        kind_of(s->terms, t) == TERM_INT_DIV) {
        bit_use use = bit_use_of(s->terms, t);
        s->bit_use = use > s->bit_use ? use : s->bit_use;
    }
    if (!s->bridge && s->pool->env->options.rewrite_ite)
        result = rewritten(s, result, rewrite_numeric_ite(s->terms, &s->sum, &s->spread, result));
    if (s->bridge || s->pool->env->options.lift_ite)
        result = rewritten(s, result, decide_by_ranges(&s->ranges, result));
    if (s->bridge)
        result = rewritten(s, result, bridge_term(s->bridge, result));
    finish(s, t, result);
    return NO_TERM;
}

term simplified(simplifier *s, term t)
{
    if (!is_done(s, t))
        vec_push(s->pool, &s->stack, (walk_frame){t, 0});
    while (s->stack.count > 0) {
        walk_frame *top = &vec_last(&s->stack);
        term needed = kind_of(s->terms, top->term) == TERM_VAR ? visit_variable(s, top)
                                                               : visit_application(s, top);
        if (needed == NO_TERM)
            s->stack.count--;
        else if (!is_done(s, needed))
            vec_push(s->pool, &s->stack, (walk_frame){needed, 0});
    }
    return result_of(s, t);
}

/* ---- Finding definitions ---- */

static void split_conjuncts(simplifier *s, term formula, term_vec *conjuncts)
{
    env_charge(s->pool->env, 2 * append_conjuncts(&s->splitter, formula, conjuncts));
}

static bool propose(simplifier *s, term x, term t)
{
    term_store *ts = s->terms;
    if (kind_of(ts, x) != TERM_VAR || is_done(s, x) || term_map_has(&s->candidates, x) ||
        (sort_of(ts, x) == SORT_INT && sort_of(ts, t) == SORT_REAL))
        return false;
    /* Regular expressions have no other way to get a value. */
    if (!s->pool->env->options.substitute && sort_of(ts, x) != SORT_REGEX)
        return false;
    term_map_set(s->pool, &s->candidates, x, term_coerce(ts, t, sort_of(ts, x)));
    return true;
}

static bool is_equation(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_EQ ||
           (kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_SAME_REGEX);
}

/* Of two variables the newer is eliminated, which in an unrolled model is that of the later step.
 */
static void propose_definition(simplifier *s, term fact)
{
    term_store *ts = s->terms;
    if (is_equation(ts, fact)) {
        const term *sides = term_args(ts, fact);
        if (!propose(s, sides[1], sides[0]))
            propose(s, sides[0], sides[1]);
    } else if (kind_of(ts, fact) == TERM_NOT) {
        propose(s, term_arg(ts, fact, 0), FALSE_TERM);
    } else {
        propose(s, fact, TRUE_TERM);
    }
}

/* `c <= x` and `x <= c` define `x` too. That is how a list of a fixed size states its length. */
static void propose_pinned(simplifier *s, const term_vec *facts)
{
    const term_store *ts = s->terms;
    map bounds = {0};
    vec_each (fact, facts) {
        if (kind_of(ts, *fact) != TERM_LE)
            continue;
        const term *sides = term_args(ts, *fact);
        bool number_first = kind_of(ts, sides[0]) == TERM_NUMBER;
        if (kind_of(ts, sides[!number_first]) != TERM_NUMBER)
            continue;
        if (map_get(&bounds, map_pair(sides[1], sides[0])) != MAP_NONE)
            propose(s, sides[number_first], sides[!number_first]);
        map_put(s->pool, &bounds, map_pair(sides[0], sides[1]), 0);
    }
    map_free(s->pool, &bounds);
}

void simplify_assertions(simplifier *s, const term *assertions, uint32_t count, term_vec *result)
{
    term_vec facts = {0};
    term_map_clear(&s->splitter.seen);
    for (uint32_t i = 0; i < count; i++)
        split_conjuncts(s, assertions[i], &facts);
    for (uint32_t i = 0; i < facts.count; i++) {
        term plainer = rewritten(s, facts.items[i], expose_fact(s->terms, facts.items[i]));
        if (plainer != facts.items[i]) {
            facts.items[i] = TRUE_TERM;
            split_conjuncts(s, plainer, &facts);
        }
    }
    propose_pinned(s, &facts);
    vec_each (fact, &facts)
        propose_definition(s, *fact);
    term_map_clear(&s->splitter.seen);
    vec_each (fact, &facts)
        split_conjuncts(s, simplified(s, *fact), result);
    vec_free(s->pool, &facts);
}

void simplifier_push(simplifier *s)
{
    scoped_map_push(s->pool, &s->results);
    ite_ranges_push(&s->ranges);
    bits_rewriter_push(&s->rewriter);
    if (s->bridge)
        bridge_push(s->bridge);
    vec_push(s->pool, &s->scopes, s->eliminated.count);
}

void simplifier_pop(simplifier *s)
{
    scoped_map_pop(&s->results);
    ite_ranges_pop(&s->ranges);
    bits_rewriter_pop(&s->rewriter);
    if (s->bridge)
        bridge_pop(s->bridge);
    s->eliminated.count = vec_pop(&s->scopes);
}
