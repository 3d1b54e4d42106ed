#include "smt/preprocess/common_equalities.h"

#include "analysis/conjuncts.h"
#include "checkers/formulas/formulas.h"
#include "terms/walk.h"

#include <assert.h>

/* The analysis is quadratic in this, and pays on small branches. */
enum { MAX_BRANCH_SIZE = 32 };

typedef struct {
    term term;
    uint32_t class;
} class_member;

typedef vec(class_member) term_classes;

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec branches, conjuncts;
    term_classes common, current, refined;
} branch_equalities;

static class_member *find_member(const term_classes *p, term t)
{
    vec_each (m, p)
        if (m->term == t)
            return m;
    return NULL;
}

static uint32_t class_in(branch_equalities *a, term_classes *p, term t)
{
    const class_member *known = find_member(p, t);
    if (known)
        return known->class;
    vec_push(a->pool, p, (class_member){t, p->count});
    return p->count - 1;
}

static void partition_branch(branch_equalities *a, term branch, term_classes *p)
{
    p->count = 0;
    gather_operands(a->pool, a->terms, branch, TERM_AND, 2 * MAX_BRANCH_SIZE, &a->conjuncts);
    for (uint32_t i = 0; i < a->conjuncts.count && i < MAX_BRANCH_SIZE; i++) {
        term t = a->conjuncts.items[i];
        if (kind_of(a->terms, t) != TERM_EQ)
            continue;
        uint32_t left = class_in(a, p, term_arg(a->terms, t, 0));
        uint32_t right = class_in(a, p, term_arg(a->terms, t, 1));
        vec_each (m, p)
            m->class = m->class == right ? left : m->class;
    }
}

/* Keeps the terms that are equal to another both in the branches so far and in the current one.
 * A class is then numbered by its first member. */
static void intersect_classes(branch_equalities *a)
{
    a->refined.count = 0;
    vec_each (m, &a->common) {
        const class_member *here = find_member(&a->current, m->term);
        uint32_t first = UINT32_MAX;
        uint32_t size = 0;
        for (uint32_t i = 0; here && i < a->common.count; i++) {
            class_member other = a->common.items[i];
            const class_member *there =
                other.class == m->class ? find_member(&a->current, other.term) : NULL;
            if (there && there->class == here->class && size++ == 0)
                first = other.term;
        }
        if (size > 1)
            vec_push(a->pool, &a->refined, (class_member){m->term, first});
    }
    a->common.count = 0;
    vec_append(a->pool, &a->common, a->refined.items, a->refined.count);
}

static void analyse_disjunction(branch_equalities *a, term disjunction, term_vec *facts)
{
    gather_operands(a->pool, a->terms, disjunction, TERM_OR, 2 * MAX_BRANCH_SIZE, &a->branches);
    partition_branch(a, a->branches.items[0], &a->common);
    for (uint32_t i = 1; i < a->branches.count && a->common.count > 0; i++) {
        partition_branch(a, a->branches.items[i], &a->current);
        intersect_classes(a);
    }
    vec_each (m, &a->common) {
        if (m->term == m->class)
            continue;
        vec_push(a->pool, facts, term_eq(a->terms, m->term, m->class));
        assert(fact_is_implied(a->terms, disjunction, vec_last(facts)));
    }
}

void add_common_equalities(pool *p, term_store *ts, term_vec *facts)
{
    branch_equalities a = {.pool = p, .terms = ts};
    for (uint32_t i = 0, count = facts->count; i < count; i++)
        if (kind_of(ts, facts->items[i]) == TERM_OR)
            analyse_disjunction(&a, facts->items[i], facts);
    vec_free(p, &a.branches);
    vec_free(p, &a.conjuncts);
    vec_free(p, &a.common);
    vec_free(p, &a.current);
    vec_free(p, &a.refined);
}
