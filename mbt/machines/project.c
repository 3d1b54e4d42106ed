/* Exact projection: by a defining equation, by Fourier and Motzkin's method where the real shadow
 * is exact (Pugh, 1991), or by cases over a few values.
 */
#include "mbt/machines/facts.h"

#include "terms/build.h"

enum {
    MAX_SHADOW_PAIRS = 16,
    MAX_CASES_SIZE = 2048, /* subterms in a split that will fold into a set of values */
    MAX_KEPT_CASES_SIZE = 64,
};

/* Reads `a - b` into the sum and takes out the variable's part. False if it is not linear there. */
static bool isolate(facts *f, term atom, term variable, num *coefficient)
{
    linear *sum = &f->sum;
    linear_read(sum, term_arg(f->terms, atom, 0), term_arg(f->terms, atom, 1));
    bool is_int = sort_of(f->terms, variable) == SORT_INT;
    if (sum->parts.count == 0 || (is_int && !linear_has_int_leaves(sum)))
        return false;
    linear_make_primitive(sum);
    uint32_t kept = 0;
    *coefficient = NUM_ZERO;
    vec_each (part, &sum->parts) {
        if (part->leaf == variable)
            *coefficient = part->coefficient;
        else if (support_has(facts_support(f, part->leaf), variable))
            return false;
        else
            sum->parts.items[kept++] = *part;
    }
    sum->parts.count = kept;
    return !num_is_zero(*coefficient) && (!is_int || num_is_int(sum->constant));
}

static bool is_unit(num n)
{
    return num_is_one(n) || num_equal(n, NUM_MINUS_ONE);
}

/* The value of the variable at which the two sides of the isolated atom meet. */
static term root(facts *f, num coefficient)
{
    num factor = num_div(&f->sum.numbers, NUM_MINUS_ONE, coefficient);
    return term_scale(f->terms, factor, linear_to_term(&f->sum, f->terms));
}

/* The term without the variable that an equation makes it equal to, or NO_TERM. */
static term solve(facts *f, term fact, term variable)
{
    term_store *ts = f->terms;
    if (kind_of(ts, fact) != TERM_EQ)
        return NO_TERM;
    sort s = sort_of(ts, variable);
    const term *sides = term_args(ts, fact);
    for (uint32_t i = 0; i < 2; i++)
        if (sides[i] == variable && sort_of(ts, sides[1 - i]) == s &&
            !support_has(facts_support(f, sides[1 - i]), variable))
            return sides[1 - i];
    num coefficient;
    if (!sort_is_numeric(s) || !sort_is_numeric(sort_of(ts, sides[0])) ||
        !isolate(f, fact, variable, &coefficient) || (s == SORT_INT && !is_unit(coefficient)))
        return NO_TERM;
    return term_coerce(ts, root(f, coefficient), s);
}

static term selected_at(facts *f, term variable, term replacement)
{
    term all = term_all(f->terms, f->selected.items, f->selected.count);
    return facts_replace(f, all, variable, replacement);
}

/* Each method returns the selected relations without the variable, or NO_TERM. */
typedef term (*method)(facts *f, unknown u);

static term by_definition(facts *f, unknown u)
{
    if (f->selected.count == 0)
        return TRUE_TERM;
    vec_each (fact, &f->selected) {
        term meaning = solve(f, *fact, u.variable);
        if (meaning != NO_TERM)
            return term_and(f->terms, selected_at(f, u.variable, meaning),
                            facts_replace(f, facts_domain(f, &u), u.variable, meaning));
    }
    return NO_TERM;
}

/* A variable with more values than it must differ from can always do so. */
static term by_counting(facts *f, unknown u)
{
    vec_each (fact, &f->selected)
        if (kind_of(f->terms, *fact) != TERM_NOT ||
            solve(f, term_arg(f->terms, *fact, 0), u.variable) == NO_TERM)
            return NO_TERM;
    return integers_count(u.values) > f->selected.count ? TRUE_TERM : NO_TERM;
}

typedef struct {
    term limit;
    bool strict, whole; /* `whole`: the limit is an integer, or the variable need not be */
} variable_bound;

typedef struct {
    variable_bound items[2][MAX_SHADOW_PAIRS + 1]; /* lower, then upper */
    uint32_t count[2];
} bound_table;

static bool read_bounds(facts *f, term variable, bound_table *bounds)
{
    term_store *ts = f->terms;
    bool is_real = sort_of(ts, variable) == SORT_REAL;
    vec_each (fact, &f->selected) {
        bool strict = kind_of(ts, *fact) == TERM_NOT;
        term atom = strict ? term_arg(ts, *fact, 0) : *fact;
        num coefficient;
        if (kind_of(ts, atom) != TERM_LE || (strict && !is_real) ||
            !isolate(f, atom, variable, &coefficient))
            return false;
        bool is_upper = (num_sign(coefficient) > 0) != strict;
        if (bounds->count[is_upper] == MAX_SHADOW_PAIRS)
            return false;
        bounds->items[is_upper][bounds->count[is_upper]++] =
            (variable_bound){root(f, coefficient), strict, is_real || is_unit(coefficient)};
    }
    return bounds->count[0] * bounds->count[1] <= MAX_SHADOW_PAIRS;
}

/* That some value in the interval lies between the bounds. */
static term shadow(term_store *ts, bound_table bounds, interval piece)
{
    if (piece.low_end != END_INFINITE)
        bounds.items[0][bounds.count[0]++] =
            (variable_bound){term_int(ts, piece.low.top), .whole = true};
    if (piece.high_end != END_INFINITE)
        bounds.items[1][bounds.count[1]++] =
            (variable_bound){term_int(ts, piece.high.top), .whole = true};
    term all = TRUE_TERM;
    for (uint32_t i = 0; i < bounds.count[0]; i++) {
        for (uint32_t j = 0; j < bounds.count[1]; j++) {
            variable_bound low = bounds.items[0][i];
            variable_bound high = bounds.items[1][j];
            if (!low.whole && !high.whole)
                return NO_TERM;
            term fits = (low.strict || high.strict ? term_lt : term_le)(ts, low.limit, high.limit);
            all = term_and(ts, all, fits);
        }
    }
    return all;
}

static bool cases_are_few(facts *f, uint64_t count)
{
    support s = facts_support(f, term_all(f->terms, f->selected.items, f->selected.count));
    bool folds = s.count <= 2;
    for (uint32_t i = 0; i < s.count; i++)
        folds &= sort_of(f->terms, s.variables[i]) <= SORT_INT;
    return count <= (folds ? MAX_CASES_SIZE : MAX_KEPT_CASES_SIZE) / s.size;
}

static term by_shadow(facts *f, unknown u)
{
    bound_table bounds = {0};
    if (!sort_is_numeric(sort_of(f->terms, u.variable)) ||
        (u.values.count > 1 && !cases_are_few(f, u.values.count)) ||
        !read_bounds(f, u.variable, &bounds))
        return NO_TERM;
    term any = FALSE_TERM;
    for (uint32_t i = 0; i < u.values.count; i++) {
        term piece = shadow(f->terms, bounds, u.values.items[i]);
        if (piece == NO_TERM)
            return NO_TERM;
        any = term_or(f->terms, any, piece);
    }
    return any;
}

static term by_cases(facts *f, unknown u)
{
    term_store *ts = f->terms;
    uint64_t count = integers_count(u.values);
    if (!cases_are_few(f, count))
        return NO_TERM;
    term any = FALSE_TERM;
    for (uint64_t i = 0; i < count; i++) {
        int64_t n = integers_member(u.values, i);
        term constant = sort_of(ts, u.variable) == SORT_BOOL ? term_bool(n) : term_int(ts, n);
        any = term_or(ts, any, selected_at(f, u.variable, constant));
    }
    return any;
}

static bool eliminate(facts *f, uint32_t index, method how)
{
    unknown u = f->unknowns.items[index];
    facts_select(f, u.variable);
    term rest = f->selected.count == 0 ? TRUE_TERM : how(f, u);
    if (rest == NO_TERM) {
        vec_append(f->pool, &f->relations, f->selected.items, f->selected.count);
        return false;
    }
    f->unknowns.items[index].gone = true;
    facts_add(f, rest);
    return true;
}

/* Those with the most values go first, since the others can still be split into cases. */
static bool eliminate_one(facts *f, method how)
{
    vec_each (u, &f->unknowns)
        u->mark = u->hidden && !u->gone;
    for (;;) {
        unknown *widest = NULL;
        env_charge(f->terms->env, f->unknowns.count);
        vec_each (u, &f->unknowns)
            if (u->mark && (!widest || integers_count(u->values) > integers_count(widest->values)))
                widest = u;
        if (!widest)
            return false;
        widest->mark = false;
        if (eliminate(f, (uint32_t)(widest - f->unknowns.items), how))
            return true;
    }
}

/* Relations with no link to a variable that stays have a solution, and so say nothing. */
static void drop_islands(facts *f)
{
    vec_each (u, &f->unknowns)
        u->mark = !u->hidden;
    uint32_t linked = 0;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = linked; i < f->relations.count; i++) {
            term fact = f->relations.items[i];
            support s = facts_support(f, fact);
            bool touches = false;
            for (uint32_t j = 0; j < s.count; j++)
                touches |= facts_unknown(f, s.variables[j])->mark;
            if (!touches)
                continue;
            for (uint32_t j = 0; j < s.count; j++)
                facts_unknown(f, s.variables[j])->mark = true;
            f->relations.items[i] = f->relations.items[linked];
            f->relations.items[linked++] = fact;
            grew = true;
        }
    }
    f->relations.count = linked;
    vec_each (u, &f->unknowns)
        u->gone |= !u->mark;
}

void facts_project(facts *f)
{
    static const method methods[] = {by_definition, by_counting, by_shadow, by_cases};
    drop_islands(f);
    for (size_t i = 0; i < sizeof methods / sizeof *methods && !f->contradictory;)
        i = eliminate_one(f, methods[i]) ? 0 : i + 1;
    drop_islands(f);
}
