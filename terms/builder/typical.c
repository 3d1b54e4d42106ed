/* Makes what is typical of a type yield to the rules.
 *
 * Under `pro implies ends_with(email, "@acme.com")`, insisting on a typical address would keep
 * `pro` out of every row. So a value need not be typical in the rows where a rule's verdict hangs
 * on a test of it, nor where a `usually` that tests it holds. A rule about the value alone can
 * keep out nothing else, and that two values differ or are equal does not say what they look like.
 *
 * The other rows become the target's `given`. So they keep their share even if none can be typical.
 */
#include "terms/builder/builder.h"
#include "terms/walk.h"

/* Each test costs a copy of its rule. A value with more is left to the rules altogether. */
enum { MOST_EXCUSED_TESTS = 256 };

enum { READS_VALUE = 1, READS_OTHER = 2 }; /* a term's variables, if they are not of the shape */

typedef struct {
    problem_builder *builder;
    term_map is_shape; /* what says whether slots are in use, such as lengths */
    term_map is_own;   /* the subterms of the target at hand */
    term_map reads;
    term_map is_split;
    walker walk;
    substitution flip;
    term_vec tests, excuses, conjuncts;
    uint32_t tests_left;
} typical_survey;

static bool is_test(const term_store *ts, term t)
{
    if (sort_of(ts, t) != SORT_BOOL)
        return false;
    if (kind_of(ts, t) == TERM_VAR)
        return true;
    bool has_operand = false, has_only_variables = true;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        has_operand |= sort_of(ts, term_arg(ts, t, i)) != SORT_BOOL;
        has_only_variables &= kind_of(ts, term_arg(ts, t, i)) == TERM_VAR;
    }
    bool is_identity = kind_of(ts, t) == TERM_EQ || kind_of(ts, t) == TERM_DISTINCT;
    return has_operand && !(is_identity && has_only_variables);
}

/* Fills in `tests`, and returns what the formula reads. */
static uint32_t find_tests(typical_survey *v, term formula)
{
    const term_store *ts = v->builder->terms;
    pool *p = v->walk.pool;
    v->tests.count = 0;
    walker_forget(&v->walk);
    walker_add(&v->walk, formula);
    for (term t; (t = walker_next(&v->walk)) != NO_TERM;) {
        env_charge(p->env, 1);
        uint32_t reads = 0;
        if (kind_of(ts, t) == TERM_VAR && !term_map_has(&v->is_own, t))
            reads = READS_OTHER;
        else if (kind_of(ts, t) == TERM_VAR && !term_map_has(&v->is_shape, t))
            reads = READS_VALUE;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            reads |= term_map_get(&v->reads, term_arg(ts, t, i), 0);
        term_map_set(p, &v->reads, t, reads);
        if ((reads & READS_VALUE) && is_test(ts, t))
            vec_push(p, &v->tests, t);
    }
    return term_map_get(&v->reads, formula, 0);
}

static term with_verdict(typical_survey *v, term formula, term test, bool verdict)
{
    substitution_clear(&v->flip);
    substitution_bind(&v->flip, test, term_bool(verdict));
    return substitute(&v->flip, formula);
}

static void excuse_for_rule(typical_survey *v, term rule)
{
    term_store *ts = v->builder->terms;
    pool *p = v->walk.pool;
    vec_push(p, &v->conjuncts, rule);
    while (v->conjuncts.count > 0) {
        term part = vec_pop(&v->conjuncts);
        if (term_map_has(&v->is_split, part))
            continue;
        term_map_set(p, &v->is_split, part, 0);
        if (kind_of(ts, part) == TERM_AND) {
            for (uint32_t i = 0; i < term_arity(ts, part); i++)
                vec_push(p, &v->conjuncts, term_arg(ts, part, i));
        } else if (find_tests(v, part) == (READS_VALUE | READS_OTHER)) {
            if (v->tests.count > v->tests_left) {
                vec_push(p, &v->excuses, TRUE_TERM);
                continue;
            }
            v->tests_left -= v->tests.count;
            vec_each (test, &v->tests) {
                term passing = with_verdict(v, part, *test, true);
                term same = term_eq(ts, passing, with_verdict(v, part, *test, false));
                vec_push(p, &v->excuses, term_not(ts, same));
            }
        }
    }
}

/* Whether both are about parts of one variable, as `users[].id` and `users[].url` are. */
static bool share_variable(const target_frequency *a, const target_frequency *b)
{
    size_t length = strcspn(a->text, ".[");
    return length == strcspn(b->text, ".[") && strncmp(a->text, b->text, length) == 0;
}

/* Returns whether anything else tests the value. */
static bool add_excuses(typical_survey *v, target_frequency *typical)
{
    const problem *of = v->builder->problem;
    pool *p = v->walk.pool;
    term_map_clear(&v->is_own);
    term_map_clear(&v->is_split);
    walker_forget(&v->walk);
    walker_add(&v->walk, typical->formula);
    for (term t; (t = walker_next(&v->walk)) != NO_TERM;)
        term_map_set(p, &v->is_own, t, 0);
    v->excuses.count = 0;
    v->tests_left = MOST_EXCUSED_TESTS;
    bool is_tested = false;
    vec_each (rule, &of->constraints) {
        if (rule->structural || rule->declared || !(find_tests(v, rule->formula) & READS_VALUE) ||
            v->tests.count == 0)
            continue;
        is_tested = true;
        excuse_for_rule(v, rule->formula);
    }
    vec_each (other, &of->target_frequencies) {
        if (other == typical || (other->is_declared && !share_variable(other, typical)) ||
            !find_tests(v, other->formula) || v->tests.count == 0)
            continue;
        is_tested = true;
        if (!other->is_declared)
            vec_push(p, &v->excuses, other->formula);
    }
    term applies = term_not(of->terms, term_any(of->terms, v->excuses.items, v->excuses.count));
    typical->formula = term_and(of->terms, typical->formula, applies);
    typical->given = applies == TRUE_TERM ? NO_TERM : applies;
    return is_tested;
}

/* Untested parts of one variable become one target, since the sampler's cases multiply. */
void builder_settle_typical(problem_builder *pb)
{
    problem *of = pb->problem;
    bool has_typical = false;
    vec_each (target, &of->target_frequencies)
        has_typical |= target->is_declared;
    if (!has_typical)
        return;
    pool *p = pool_new(pb->pool);
    typical_survey v = {pb, .walk = walker_in(p, pb->terms), .flip = substitution_in(p, pb->terms)};
    vec_each (s, &of->slots) {
        walker_add(&v.walk, s->in_use);
        for (term t; (t = walker_next(&v.walk)) != NO_TERM;)
            term_map_set(p, &v.is_shape, t, 0);
    }
    target_frequency *untested = NULL;
    vec_each (target, &of->target_frequencies) {
        if (!target->is_declared || add_excuses(&v, target))
            continue;
        if (untested && share_variable(untested, target)) {
            untested->formula = term_and(pb->terms, untested->formula, target->formula);
            target->formula = TRUE_TERM;
        } else {
            untested = target;
        }
    }
    uint32_t kept = 0;
    vec_each (target, &of->target_frequencies)
        if (!target->is_declared || (target->formula != TRUE_TERM && target->given != FALSE_TERM))
            of->target_frequencies.items[kept++] = *target;
    of->target_frequencies.count = kept;
    pool_free(p);
}
