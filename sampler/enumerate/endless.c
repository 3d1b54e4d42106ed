#include "sampler/enumerate/endless.h"

#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/strings.h"

enum {
    BOUNDLESS_BITS = 4096,     /* a number that can be this far out, or this close to another, is
                                  taken to have infinitely many values */
    SMALL_BOUNDLESS_BITS = 50, /* in a build without big numbers */
    BOUNDLESS_LENGTH = 300,    /* likewise a string this long, unless it is seen to have a bound */
    MAX_FIELD_DEPTH = 8,
    QUESTION_TICKS = 20000000, /* for each question about infinitely many values */
};

bool may_be_true(finiteness_test *f, term formula)
{
    solver_push(f->solver);
    solver_assert(f->solver, formula);
    solver_limit_work(f->solver, QUESTION_TICKS);
    answer found = solver_check(f->solver, NULL, 0);
    solver_limit_work(f->solver, 0);
    solver_pop(f->solver);
    env_charge(f->pool->env, 1);
    f->was_undecided |= found == ANSWER_UNKNOWN;
    return found != ANSWER_UNSAT;
}

static num boundless(arena *a)
{
    return num_power(a, num_of(2), num_can_be_big() ? BOUNDLESS_BITS : SMALL_BOUNDLESS_BITS);
}

typedef enum { VARY_ALL, VARY_REALS } variation;

/* Whether a term can take a second value in a second copy of the formulas, in which `which`
 * variables are free to differ. For a real, the second value must be very close to the first. */
static bool can_vary(finiteness_test *f, term guard, term t, variation which)
{
    term_store *ts = f->part.terms;
    substitution renaming = substitution_in(f->pool, ts);
    for (uint32_t i = 0; i < f->part.variable_count; i++) {
        sort of = sort_of(ts, f->part.variables[i]);
        if (which == VARY_ALL || of == SORT_REAL)
            substitution_bind(&renaming, f->part.variables[i], term_var(ts, of, NULL));
    }
    term all = term_and(ts, guard, term_all(ts, f->part.formulas, f->part.formula_count));
    term twin = substitute(&renaming, t), differs = term_ne(ts, t, twin);
    if (sort_of(ts, t) == SORT_REAL) {
        num tiny = num_div(&f->numbers, NUM_ONE, boundless(&f->numbers));
        term close = term_le(ts, term_sub(ts, twin, t), term_number(ts, SORT_REAL, tiny));
        differs = term_and(ts, term_lt(ts, t, twin), close);
    }
    return may_be_true(f, term_all(ts, (term[]){guard, substitute(&renaming, all), differs}, 3));
}

/* Whether all variables but the reals are Booleans or bounded integers. */
static bool has_finitely_many_cases(finiteness_test *f)
{
    term_store *ts = f->part.terms;
    term far = term_number(ts, SORT_INT, boundless(&f->numbers));
    term some_is_far = FALSE_TERM;
    for (uint32_t i = 0; i < f->part.variable_count; i++) {
        term variable = f->part.variables[i];
        sort of = sort_of(ts, variable);
        if (of == SORT_INT)
            some_is_far = term_or(ts, some_is_far, term_gt(ts, term_abs(ts, variable), far));
        else if (of != SORT_BOOL && of != SORT_REAL)
            return false;
    }
    return !may_be_true(f, some_is_far);
}

/* First an easier question, since a quotient of integers is hard to compare with all others: if the
 * other variables have finitely many values, and each choice of them fixes the real, it is finite.
 */
static bool is_endless_real(finiteness_test *f, term guard, term t)
{
    if (!can_vary(f, guard, t, VARY_REALS) && has_finitely_many_cases(f))
        return false;
    return can_vary(f, guard, t, VARY_ALL);
}

/* With a range, an endless side is cut off there instead. */
static bool is_endless_number(finiteness_test *f, term guard, term t)
{
    term_store *ts = f->part.terms;
    sort of = sort_of(ts, t);
    arena *a = &f->numbers;
    term far = term_number(ts, of, boundless(a));
    term beyond[] = {term_lt(ts, t, term_neg(ts, far)), term_gt(ts, t, far)};
    for (int side = 0; side < 2; side++) {
        if (!may_be_true(f, term_and(ts, guard, beyond[side])))
            continue;
        if (!f->request->has_range)
            return true;
        term end = term_number(ts, SORT_REAL, request_end(f->request, t, side == 1, a));
        solver_assert(f->solver,
                      term_implies(ts, guard, side ? term_le(ts, t, end) : term_ge(ts, t, end)));
    }
    return of == SORT_REAL && is_endless_real(f, guard, t);
}

/* The solver builds no string of the greatest length, but it does see a bound below that. */
static bool has_longest_form(finiteness_test *f, term guard, term t)
{
    term_store *ts = f->part.terms;
    bool was_undecided = f->was_undecided;
    term is_longer = term_gt(ts, term_length(ts, t), term_int(ts, MAX_STRING_LENGTH));
    bool has_longest = !may_be_true(f, term_and(ts, guard, is_longer));
    f->was_undecided = was_undecided;
    return has_longest;
}

static bool is_endless_string(finiteness_test *f, term guard, term t)
{
    term_store *ts = f->part.terms;
    term length = term_length(ts, t), any = term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
    term too_long = term_regex_loop(ts, any, BOUNDLESS_LENGTH + 1, REGEX_UNBOUNDED);
    if (kind_of(ts, t) == TERM_VAR && part_excludes_string(f->pool, &f->part, t, too_long))
        return false;
    term is_long = term_gt(ts, length, term_int(ts, BOUNDLESS_LENGTH));
    if (!may_be_true(f, term_and(ts, guard, is_long)) || has_longest_form(f, guard, t))
        return false;
    term most = term_int(ts, f->request->max_length);
    if (f->request->max_length > 0)
        solver_assert(f->solver, term_implies(ts, guard, term_le(ts, length, most)));
    return f->request->max_length == 0;
}

/* Whether a term has infinitely many values in the solutions in which the guard holds. */
static bool is_endless_term(finiteness_test *f, term guard, term t, uint32_t depth)
{
    term_store *ts = f->part.terms;
    sort of = sort_of(ts, t);
    if (sort_is_numeric(of))
        return is_endless_number(f, guard, t);
    if (of == SORT_STRING)
        return is_endless_string(f, guard, t);
    sort_kind kind = kind_of_sort(ts, of);
    if (kind == SORT_KIND_FUNCTION)
        return true;
    if (kind == SORT_KIND_BITS || sort_size(ts, of) < MANY_VALUES || !may_be_true(f, guard))
        return false;
    if (kind != SORT_KIND_DATATYPE || depth == MAX_FIELD_DEPTH)
        return can_vary(f, guard, t, VARY_ALL);
    const datatype *d = sort_describe(ts, of)->datatype;
    for (uint32_t c = 0; c < d->constructor_count; c++) {
        term built = term_and(ts, guard, term_is(ts, c, t));
        for (uint32_t i = 0; i < d->constructors[c].field_count; i++)
            if (is_endless_term(f, built, term_field(ts, d->constructors[c].first_field + i, t),
                                depth + 1))
                return true;
    }
    return false;
}

bool is_endless_variable(finiteness_test *f, term variable)
{
    f->was_undecided = false;
    return is_endless_term(f, TRUE_TERM, variable, 0);
}
