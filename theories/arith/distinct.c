/* Integers that must differ, without an atom for each pair.
 *
 * Where two members have one value, all are moved to the values of a matching. If other bounds do
 * not allow that, only the pairs that collide get a clause, which puts one below the other.
 */
#include "theories/arith/certify.h"

/* During a search, counting takes one part in this many of the work. */
enum { COUNTING_PAUSE = 8 };

void arith_new_distinct(arith *a, literal holds)
{
    vec_push(a->pool, &a->groups, (distinct_group){holds, a->members.count, 0});
}

void arith_add_to_distinct(arith *a, literal in_use, arith_sum value)
{
    monomial m = value.count > 0 ? atoms_normalize(a, value) : (monomial){NUM_ZERO, NO_VAR};
    num scale = num_copy(&a->numbers, m.coefficient);
    bool is_plain = value.count == 1 && num_is_one(scale) && num_is_zero(value.constant);
    vec_push(a->pool, &a->members,
             (distinct_member){scale, num_copy(&a->numbers, value.constant), m.var, in_use,
                               is_plain ? m.var : NO_VAR});
    vec_last(&a->groups).member_count++;
    CERTIFY(certify_member(a, value));
}

void arith_note_addend(arith *a, arith_var v)
{
    if (vec_last(&a->members).addend != NO_VAR)
        vec_last(&a->members).addend = v;
    CERTIFY(checker_declare_addend(a->checker, v));
}

void distinct_forget(arith *a, arith_scope since)
{
    if (since.groups < a->groups.count)
        a->members.count = a->groups.items[since.groups].first_member;
    a->groups.count = since.groups;
    while (a->gaps.count > since.gaps) {
        value_gap gap = vec_pop(&a->gaps);
        arith_var_at(a, gap.var)->newest_gap = gap.previous;
    }
}

static bool group_holds(const arith *a, const distinct_group *g)
{
    return sat_truth(a->core, g->holds) == TRUTH_TRUE;
}

void distinct_cite_member(arith *a, const distinct_member *m)
{
    explain_cite_literal(a, m->in_use);
    CERTIFY(certify_counted(a, m));
}

/* ---- Collisions ---- */

/* Lists in `a->collisions` each member that has the value of an earlier one, after the latest such.
 * Clauses for these pairs can then put all that share a value in one chain. */
static bool find_collisions(arith *a, const distinct_group *g)
{
    const distinct_member *members = a->members.items;
    a->collisions.count = 0;
    map_clear(&a->holders);
    for (uint32_t i = g->first_member; i < g->first_member + g->member_count; i++) {
        if (!distinct_member_counts(a, &members[i]))
            continue;
        delta_num value = distinct_member_value(a, &members[i]);
        uint64_t hash = num_hash(value.real);
        map_cursor cursor = map_find(&a->holders, hash);
        uint32_t other = map_next(&cursor);
        while (other != MAP_NONE && delta_compare(value, distinct_member_value(a, &members[other])))
            other = map_next(&cursor);
        if (other != MAP_NONE) {
            vec_append(a->pool, &a->collisions, ((uint32_t[]){other, i}), 2);
            map_remove(&a->holders, hash, other);
        }
        map_add(a->pool, &a->holders, hash, i);
    }
    env_spend(a->env, 2 * (uint64_t)g->member_count);
    return a->collisions.count > 0;
}

bool arith_distinct_collides(arith *a, uint32_t index)
{
    return find_collisions(a, &a->groups.items[index]);
}

bool distinct_all_hold(arith *a)
{
    vec_each (g, &a->groups)
        if (group_holds(a, g) && find_collisions(a, g))
            return false;
    return true;
}

static void add_member(arith *a, const distinct_member *m, num sign)
{
    if (m->var != NO_VAR)
        atoms_add_in_originals(a, &a->rates, num_mul(&a->numbers, sign, m->scale), m->var);
    CERTIFY(certify_counted(a, m));
}

static void keep_apart(arith *a, literal holds, const distinct_member *x, const distinct_member *y)
{
    combination_start(&a->rates);
    add_member(a, x, NUM_ONE);
    add_member(a, y, NUM_MINUS_ONE);
    combination_finish(&a->rates);
    arith_sum difference = {a->rates.terms.items, a->rates.terms.count,
                            num_sub(&a->numbers, x->offset, y->offset)};
    literal at_most = arith_at_most_zero(a, difference);
    literal at_least = arith_at_least_zero(a, difference);
    literal clause[] = {negate(holds), negate(x->in_use), negate(y->in_use), negate(at_most),
                        negate(at_least)};
    sat_add_lemma(a->core, a->id, clause, sizeof clause / sizeof *clause);
    a->env->counters.arith_pairs++;
}

/* ---- Moving to a matching ---- */

/* Takes the parts of a slack as the digits of its value, the weightiest first. Without that, the
 * simplex would reach a key such as `6 * row + column` by a fraction of a row. */
static void fix_digits(arith *a, arith_var slack, num value)
{
    arena *n = &a->numbers;
    arith_sum sum = slack_sum(arith_var_at(a, slack));
    const monomial *end = sum.monomials + sum.count;
    for (;;) {
        const monomial *top = NULL;
        num rest = value;
        for (const monomial *m = sum.monomials; m != end; m++) {
            const arith_bound *b = bound_of(a, m->var, LOWER);
            if (!b || num_sign(m->coefficient) < 0)
                return;
            rest = num_sub(n, rest, num_mul(n, m->coefficient, b->at));
            if (!is_fixed_var(a, m->var) && (!top || num_less(top->coefficient, m->coefficient)))
                top = m;
        }
        if (!top || num_is_one(top->coefficient) ||
            !bound_try_value(a, top->var,
                             num_add(n, bound_of(a, top->var, LOWER)->at,
                                     num_int_div(n, rest, top->coefficient))))
            return;
    }
}

static bool try_matching(arith *a, const distinct_group *g)
{
    if (!hall_match(a, g))
        return false;
    for (uint32_t i = 0; i < a->matched.count; i++) {
        const distinct_member *m = &a->members.items[a->matched.items[i]];
        if (m->var == NO_VAR)
            continue;
        num value = num_of((a->matching.variables.items[i].value - m->offset.top) / m->scale.top);
        if (!bound_try_value(a, m->var, value))
            return false;
        if (arith_var_at(a, m->var)->is_slack)
            fix_digits(a, m->var, value);
    }
    return simplex_check(a) == SIMPLEX_FEASIBLE;
}

bool distinct_repair(arith *a)
{
    bound_ref before = a->bounds.count;
    bool works = true;
    vec_each (g, &a->groups)
        if (works && group_holds(a, g) && find_collisions(a, g))
            works = try_matching(a, g);
    bound_undo(a, before);
    return works && integers_find_fraction(a) == NO_VAR && distinct_all_hold(a);
}

/* ---- Checks ---- */

/* False after a conflict. */
static bool count_values(arith *a)
{
    vec_each (g, &a->groups) {
        if (!group_holds(a, g))
            continue;
        if (!hall_match(a, g))
            return hall_report_conflict(a, g);
        if (!distinct_check_sums(a, g))
            return false;
    }
    return true;
}

bool distinct_propagate(arith *a)
{
    uint64_t began = a->env->budget.work;
    if (a->counting_turn.round == a->env->counters.conflicts || began < a->counting_turn.work)
        return true;
    if (!count_values(a))
        return false;
    uint64_t now = a->env->budget.work;
    a->counting_turn =
        (method_turn){a->env->counters.conflicts, now + COUNTING_PAUSE * (now - began)};
    return true;
}

final_result distinct_check(arith *a)
{
    if (distinct_all_hold(a))
        return FINAL_DONE;
    if (!count_values(a))
        return FINAL_CONTINUE;
    if (distinct_repair(a)) {
        simplex_commit(a);
        return FINAL_DONE;
    }
    simplex_revert(a);
    vec_each (g, &a->groups) {
        if (!group_holds(a, g) || !find_collisions(a, g))
            continue;
        for (uint32_t i = 0; i < a->collisions.count; i += 2)
            keep_apart(a, g->holds, &a->members.items[a->collisions.items[i]],
                       &a->members.items[a->collisions.items[i + 1]]);
    }
    return FINAL_CONTINUE;
}

/* ---- Moves that take no notice of all this ---- */

value_snapshot distinct_before_moves(arith *a)
{
    value_snapshot s = {arena_in(a->pool), NULL};
    if (a->groups.count == 0)
        return s;
    s.values = arena_array(&s.numbers, delta_num, a->vars.count + 1);
    for (arith_var v = 0; v < a->vars.count; v++)
        s.values[v] = delta_copy(&s.numbers, arith_var_at(a, v)->value);
    return s;
}

void distinct_after_moves(arith *a, value_snapshot *before)
{
    if (before->values && !distinct_repair(a)) {
        simplex_revert(a);
        for (arith_var v = 0; v < a->vars.count; v++)
            if (!arith_var_at(a, v)->is_slack)
                simplex_set(a, v, delta_copy(&a->numbers, before->values[v]));
    }
    if (before->values)
        simplex_commit(a);
    arena_free(&before->numbers);
}
