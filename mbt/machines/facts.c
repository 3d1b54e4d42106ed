#include "mbt/machines/facts.h"

#include "analysis/conjuncts.h"
#include "analysis/edges.h"
#include "base/sort.h"

facts *facts_new(pool *p, term_store *ts)
{
    facts *f = pool_make(p, facts);
    *f = (facts){.pool = p,
                 .terms = ts,
                 .reader = guard_reader_in(p, model_new(p, ts)),
                 .sum = linear_in(p, ts),
                 .replacement = substitution_in(p, ts),
                 .lasting = arena_in(p),
                 .walk = walker_in(p, ts)};
    return f;
}

void facts_clear(facts *f)
{
    f->contradictory = false;
    f->unknowns.count = f->relations.count = f->pending.count = 0;
    term_map_clear(&f->unknown_of);
    arena_clear(&f->reader.results);
}

support facts_support(facts *f, term t)
{
    if (term_map_has(&f->support_of, t))
        return f->supports.items[term_map_get(&f->support_of, t, 0)];
    support s = {0};
    f->scratch.count = 0;
    walker_forget(&f->walk);
    walker_add(&f->walk, t);
    for (term part; (part = walker_next(&f->walk)) != NO_TERM; s.size++)
        if (kind_of(f->terms, part) == TERM_VAR)
            vec_push(f->pool, &f->scratch, part);
    s.count = f->scratch.count;
    if (s.count > 0) {
        sort_indices(f->scratch.items, s.count);
        s.variables = arena_copy(&f->lasting, f->scratch.items, s.count * sizeof(term));
    }
    term_map_set(f->pool, &f->support_of, t, f->supports.count);
    vec_push(f->pool, &f->supports, s);
    return s;
}

bool support_has(support s, term variable)
{
    for (uint32_t i = 0; i < s.count && s.variables[i] <= variable; i++)
        if (s.variables[i] == variable)
            return true;
    return false;
}

unknown *facts_unknown(facts *f, term variable)
{
    if (!term_map_has(&f->unknown_of, variable)) {
        bool is_bool = sort_of(f->terms, variable) == SORT_BOOL;
        interval_set all =
            is_bool ? integers_between(&f->reader.results, 0, 1) : intervals_everything();
        term_map_set(f->pool, &f->unknown_of, variable, f->unknowns.count);
        vec_push(f->pool, &f->unknowns, (unknown){.variable = variable, .values = all});
    }
    return &f->unknowns.items[term_map_get(&f->unknown_of, variable, 0)];
}

static term is_within(term_store *ts, term variable, interval range)
{
    bool has_low = range.low_end != END_INFINITE;
    bool has_high = range.high_end != END_INFINITE;
    if (has_low && has_high && num_equal(range.low, range.high))
        return term_eq(ts, variable, term_int(ts, range.low.top));
    term above = has_low ? term_le(ts, term_int(ts, range.low.top), variable) : TRUE_TERM;
    term below = has_high ? term_le(ts, variable, term_int(ts, range.high.top)) : TRUE_TERM;
    return term_and(ts, above, below);
}

term facts_domain(facts *f, const unknown *u)
{
    if (u->fixed != NO_TERM)
        return term_eq(f->terms, u->variable, u->fixed);
    if (sort_of(f->terms, u->variable) != SORT_INT)
        return TRUE_TERM;
    f->scratch.count = 0;
    for (uint32_t i = 0; i < u->values.count; i++)
        vec_push(f->pool, &f->scratch, is_within(f->terms, u->variable, u->values.items[i]));
    return term_any(f->terms, f->scratch.items, f->scratch.count);
}

term facts_relations(facts *f)
{
    f->selected.count = 0;
    vec_each (u, &f->unknowns)
        u->mark = false;
    vec_each (relation, &f->relations) {
        vec_push(f->pool, &f->selected, *relation);
        support s = facts_support(f, *relation);
        for (uint32_t i = 0; i < s.count; i++)
            facts_unknown(f, s.variables[i])->mark = true;
    }
    vec_each (u, &f->unknowns)
        if (u->mark)
            vec_push(f->pool, &f->selected, facts_domain(f, u));
    return term_all(f->terms, f->selected.items, sort_unique(f->selected.items, f->selected.count));
}

term facts_formula(facts *f)
{
    f->selected.count = 0;
    vec_each (u, &f->unknowns)
        if (!u->gone)
            vec_push(f->pool, &f->selected, facts_domain(f, u));
    vec_append(f->pool, &f->selected, f->relations.items, f->relations.count);
    return f->contradictory ? FALSE_TERM : term_all(f->terms, f->selected.items, f->selected.count);
}

term facts_replace(facts *f, term t, term variable, term replacement)
{
    substitution_clear(&f->replacement);
    substitution_bind(&f->replacement, variable, replacement);
    return substitute(&f->replacement, t);
}

static void move_relations(facts *f, term variable, term_vec *to)
{
    uint32_t kept = 0;
    env_charge(f->terms->env, f->relations.count);
    vec_each (relation, &f->relations) {
        if (support_has(facts_support(f, *relation), variable))
            vec_push(f->pool, to, *relation);
        else
            f->relations.items[kept++] = *relation;
    }
    f->relations.count = kept;
}

void facts_select(facts *f, term variable)
{
    f->selected.count = 0;
    move_relations(f, variable, &f->selected);
}

static void fix(facts *f, term variable, term constant)
{
    facts_unknown(f, variable)->fixed = constant;
    move_relations(f, variable, &f->pending);
}

static void narrow(facts *f, term variable, interval_set allowed)
{
    unknown *u = facts_unknown(f, variable);
    u->values = intervals_intersect(&f->reader.results, u->values, allowed);
    if (u->values.count == 0) {
        f->contradictory = true;
    } else if (u->fixed == NO_TERM && integers_count(u->values) == 1) {
        int64_t only = u->values.items[0].low.top;
        bool is_bool = sort_of(f->terms, variable) == SORT_BOOL;
        fix(f, variable, is_bool ? term_bool(only) : term_int(f->terms, only));
    }
}

/* Takes in a fact about one variable, unless it must stay a relation. */
static bool absorb(facts *f, term fact, term variable)
{
    term_store *ts = f->terms;
    sort s = sort_of(ts, variable);
    interval_set allowed = guard_solve(&f->reader, fact, variable, NULL);
    if (f->reader.solver.is_inexact && allowed.count > 0)
        return false;
    if (s == SORT_INT || s == SORT_BOOL)
        narrow(f, variable, allowed);
    else if (integers_count(allowed) == 1)
        fix(f, variable,
            value_to_term(ts, s, guard_value(&f->reader, s, allowed.items[0].low.top)));
    else
        return false;
    return true;
}

/* ---- Linear relations between integers ---- */

/* The least value of `sign` times a part of a sum. False if it has none. */
static bool least_of(facts *f, linear_part part, int sign, num *least)
{
    if (kind_of(f->terms, part.leaf) != TERM_VAR)
        return false;
    interval range = intervals_hull(facts_unknown(f, part.leaf)->values);
    num factor = sign > 0 ? part.coefficient : num_neg(&f->sum.numbers, part.coefficient);
    bool rises = num_sign(factor) > 0;
    if ((rises ? range.low_end : range.high_end) == END_INFINITE)
        return false;
    *least = num_mul(&f->sum.numbers, factor, rises ? range.low : range.high);
    return true;
}

/* The least value of `sign` times the sum, without the parts that have none; counts those. */
static num least_total(facts *f, int sign, uint32_t *unbounded)
{
    arena *a = &f->sum.numbers;
    num total = sign > 0 ? f->sum.constant : num_neg(a, f->sum.constant);
    *unbounded = 0;
    vec_each (part, &f->sum.parts) {
        num least;
        if (least_of(f, *part, sign, &least))
            total = num_add(a, total, least);
        else
            ++*unbounded;
    }
    return total;
}

/* Narrows the variables by what follows from `sign` times the sum being at most zero. */
static void propagate(facts *f, int sign)
{
    arena *a = &f->sum.numbers;
    uint32_t unbounded;
    num total = least_total(f, sign, &unbounded);
    vec_each (part, &f->sum.parts) {
        num own = NUM_ZERO;
        if (f->contradictory || kind_of(f->terms, part->leaf) != TERM_VAR ||
            unbounded != (least_of(f, *part, sign, &own) ? 0 : 1))
            continue;
        num factor = sign > 0 ? part->coefficient : num_neg(a, part->coefficient);
        num limit = num_div(a, num_sub(a, own, total), factor);
        bool is_upper = num_sign(factor) > 0;
        interval ray = {limit, limit, is_upper ? END_INFINITE : END_CLOSED,
                        is_upper ? END_CLOSED : END_INFINITE};
        if (is_small_end(a, limit))
            narrow(f, part->leaf, intervals_of(&f->reader.results, ray, true));
    }
}

static void negate_sum(linear *sum)
{
    sum->constant = num_neg(&sum->numbers, sum->constant);
    vec_each (part, &sum->parts)
        part->coefficient = num_neg(&sum->numbers, part->coefficient);
}

/* The sum's variables on the left, and its constant on the right. */
static term sum_to_relation(facts *f, bool is_order)
{
    term bound = term_number(f->terms, SORT_INT, num_neg(&f->sum.numbers, f->sum.constant));
    f->sum.constant = NUM_ZERO;
    term left = linear_to_term(&f->sum, f->terms);
    return is_order ? term_le(f->terms, left, bound) : term_eq(f->terms, left, bound);
}

static term normal_equation(facts *f)
{
    if (!num_is_int(f->sum.constant))
        return FALSE_TERM;
    if (num_sign(f->sum.parts.items[0].coefficient) < 0)
        negate_sum(&f->sum);
    propagate(f, 1);
    if (!f->contradictory)
        propagate(f, -1);
    return sum_to_relation(f, false);
}

static term normal_order(facts *f, bool negated)
{
    arena *a = &f->sum.numbers;
    f->sum.constant = num_ceil(a, f->sum.constant);
    if (negated) {
        negate_sum(&f->sum);
        f->sum.constant = num_add(a, f->sum.constant, NUM_ONE);
    }
    propagate(f, 1);
    if (f->contradictory)
        return FALSE_TERM;
    uint32_t unbounded;
    bool implied = num_sign(least_total(f, -1, &unbounded)) >= 0 && unbounded == 0;
    return implied ? TRUE_TERM : sum_to_relation(f, true);
}

/* A comparison of integers in normal form, after using it to narrow them. Others stay the same. */
static term normal_relation(facts *f, term fact)
{
    term_store *ts = f->terms;
    bool negated = kind_of(ts, fact) == TERM_NOT;
    term atom = negated ? term_arg(ts, fact, 0) : fact;
    bool is_equation = kind_of(ts, atom) == TERM_EQ;
    if (!is_comparison(ts, atom) || (is_equation && negated))
        return fact;
    linear_read(&f->sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (f->sum.parts.count == 0) {
        int sign = num_sign(f->sum.constant);
        return term_bool(is_equation ? sign == 0 : (sign <= 0) != negated);
    }
    if (!linear_has_int_leaves(&f->sum))
        return fact;
    linear_make_primitive(&f->sum);
    return is_equation ? normal_equation(f) : normal_order(f, negated);
}

static bool is_upper_bound(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_LE && kind_of(ts, term_arg(ts, t, 1)) == TERM_NUMBER;
}

/* Of two bounds on one sum, only the tighter is kept. */
static void keep_relation(facts *f, term fact)
{
    const term_store *ts = f->terms;
    env_charge(ts->env, f->relations.count);
    vec_each (old, &f->relations) {
        if (*old == fact)
            return;
        if (is_upper_bound(ts, fact) && is_upper_bound(ts, *old) &&
            term_arg(ts, fact, 0) == term_arg(ts, *old, 0)) {
            if (num_less(term_number_value(ts, term_arg(ts, fact, 1)),
                         term_number_value(ts, term_arg(ts, *old, 1))))
                *old = fact;
            return;
        }
    }
    vec_push(f->pool, &f->relations, fact);
}

/* ---- Adding ---- */

static term with_fixed_values(facts *f, term fact)
{
    support s = facts_support(f, fact);
    bool any = false;
    substitution_clear(&f->replacement);
    for (uint32_t i = 0; i < s.count; i++) {
        term fixed = facts_unknown(f, s.variables[i])->fixed;
        if (fixed != NO_TERM)
            substitution_bind(&f->replacement, s.variables[i], fixed);
        any |= fixed != NO_TERM;
    }
    return any ? substitute(&f->replacement, fact) : fact;
}

static void take(facts *f, term fact)
{
    if (push_conjuncts(f->pool, f->terms, fact, &f->pending))
        return;
    term current = with_fixed_values(f, fact);
    if (current != fact) {
        vec_push(f->pool, &f->pending, current);
        return;
    }
    support s = facts_support(f, fact);
    if (s.count == 0) {
        f->contradictory = !model_holds(f->reader.known, fact);
        return;
    }
    if (s.count == 1 && absorb(f, fact, s.variables[0]))
        return;
    term normal = normal_relation(f, fact);
    current = with_fixed_values(f, normal);
    if (current != normal || facts_support(f, normal).count < s.count)
        vec_push(f->pool, &f->pending, current);
    else
        keep_relation(f, normal);
}

void facts_add(facts *f, term formula)
{
    vec_push(f->pool, &f->pending, formula);
    while (f->pending.count > 0 && !f->contradictory) {
        env_charge(f->terms->env, 10);
        take(f, vec_pop(&f->pending));
    }
}
