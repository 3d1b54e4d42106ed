/* Sums of members of a `distinct`. Five different numbers from 1 on add up to 15 or more, which
 * clauses for their pairs show only by trying every order.
 */
#include "base/sort.h"
#include "theories/arith/certify.h"

enum { LEAST_PARTS = 4 }; /* of a sum that is worth a look */

/* Asks how far a slack can go to one side. Members count if they have this coefficient in it. */
typedef struct {
    arith *owner;
    const distinct_group *group;
    arith_var slack;
    num coefficient;
    bound_side side;
    const map *member_of; /* by addend, for the members in use */
    vec(num) ends;
} packed_sum;

static int by_number(const void *x, const void *y, void *context)
{
    (void)context;
    return num_compare(*(const num *)x, *(const num *)y);
}

/* The least sum of different integers, each of which is at least its end. */
static num pack_upwards(packed_sum *p)
{
    arena *n = &p->owner->numbers;
    sort_items(p->owner->pool, p->ends.items, p->ends.count, sizeof(num), by_number, NULL);
    num total = NUM_ZERO, taken = NUM_ZERO;
    for (uint32_t i = 0; i < p->ends.count; i++) {
        taken = i == 0 ? p->ends.items[0] : num_max(p->ends.items[i], num_add(n, taken, NUM_ONE));
        total = num_add(n, total, taken);
    }
    return total;
}

static const distinct_member *member_for(const packed_sum *p, const monomial *m)
{
    uint32_t index = map_get(p->member_of, m->var);
    bool counts = index != MAP_NONE && num_equal(m->coefficient, p->coefficient);
    return counts ? &p->owner->members.items[index] : NULL;
}

/* Whether the bounds of that level keep the slack beyond its present bound on the other side. */
static bool overshoots(packed_sum *p, uint32_t level, bool cites)
{
    arith *a = p->owner;
    arena *n = &a->numbers;
    arith_sum sum = slack_sum(arith_var_at(a, p->slack));
    num total = NUM_ZERO;
    num sign = side_times(p->side, p->coefficient) == LOWER ? NUM_ONE : NUM_MINUS_ONE;
    p->ends.count = 0;
    env_spend(a->env, 2 * (uint64_t)sum.count);
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        const distinct_member *member = member_for(p, m);
        arith_var v = member ? member->var : m->var;
        bound_side s = side_times(p->side, m->coefficient);
        const arith_bound *b = bound_at_level(a, v, s, level);
        if (!b)
            return false;
        if (member)
            vec_push(a->pool, &p->ends, num_mul(n, sign, b->at));
        else
            total = num_add_product(n, total, m->coefficient, b->at);
        if (cites)
            cite_at_level(a, v, s, level);
        if (cites && member)
            distinct_cite_member(a, member);
    }
    total = num_add_product(n, total, num_mul(n, sign, p->coefficient), pack_upwards(p));
    return excess_over(bound_of(a, p->slack, opposite_side(p->side)), delta_of(total)) > 0;
}

/* False after a conflict, which cites the bounds of the lowest level that shows it. */
static bool check_side(packed_sum *p)
{
    arith *a = p->owner;
    uint32_t low = 0, high = sat_level(a->core);
    if (!bound_of(a, p->slack, opposite_side(p->side)) || !overshoots(p, high, false))
        return true;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (overshoots(p, middle, false))
            high = middle;
        else
            low = middle + 1;
    }
    overshoots(p, high, true);
    explain_cite(a, arith_var_at(a, p->slack)->bounds[opposite_side(p->side)]);
    explain_cite_literal(a, p->group->holds);
    CERTIFY(checker_hint_total(a->checker, p->slack));
    a->env->counters.arith_hall_conflicts++;
    return explain_conflict(a);
}

/* Only the sums that have the first member are looked at, as one over a whole list does. */
bool distinct_check_sums(arith *a, const distinct_group *g)
{
    arith_var first = NO_VAR;
    map_clear(&a->holders);
    for (uint32_t i = g->first_member + g->member_count; i-- > g->first_member;) {
        const distinct_member *m = &a->members.items[i];
        if (m->addend == NO_VAR || !distinct_member_counts(a, m))
            continue;
        map_put(a->pool, &a->holders, m->addend, i);
        first = m->addend;
    }
    packed_sum p = {.owner = a, .group = g, .member_of = &a->holders};
    bool holds = true;
    for (uint32_t i = 0; first != NO_VAR && holds && i < arith_var_at(a, first)->terms.count; i++) {
        monomial use = arith_var_at(a, first)->terms.items[i];
        p.slack = use.var;
        p.coefficient = use.coefficient;
        if (slack_sum(arith_var_at(a, use.var)).count < LEAST_PARTS)
            continue;
        for (p.side = LOWER; holds && p.side <= UPPER; p.side++)
            holds = check_side(&p);
    }
    vec_free(a->pool, &p.ends);
    return holds;
}
