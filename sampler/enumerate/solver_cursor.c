/* Lists the solutions of any part with the solver, and without blocking clauses.
 *
 * Each wanted variable has a level. With the levels before it at their present values, a level
 * keeps what is left to try: for a number, open intervals; for anything else, all but the values so
 * far. Each question is asked in a scope of its own, so none leaves anything behind.
 */
#include "analysis/ranges/ranges.h"
#include "sampler/enumerate/cursor.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "theories/strings/preference.h"

enum {
    BOUNDLESS_BITS = 4096,     /* a number that can be this far out, or this close to another, is
                                  taken to have infinitely many values */
    SMALL_BOUNDLESS_BITS = 50, /* in a build without big numbers */
    BOUNDLESS_LENGTH = 300,    /* likewise a string this long, unless it is seen to have a bound */
    MAX_FIELD_DEPTH = 8,
    QUESTION_TICKS = 20000000, /* for each question about infinitely many values */
};

typedef struct {
    uint32_t variable;
    vec(interval) gaps;
    value_vec tried;
    arena data;
} variable_level;

typedef struct {
    part_cursor cursor;
    pool *pool;
    part part;
    const sample_request *request;
    solver *solver;
    vec(variable_level) levels;
    value *values;
    arena data[2]; /* of the values, in turn */
    uint32_t turn;
    bool is_started, was_undecided;
    const string_preference *preference; /* null until a string needs it */
} solver_cursor;

static term level_variable(const solver_cursor *s, const variable_level *l)
{
    return s->part.variables[l->variable];
}

static term equals(term_store *ts, term t, value v)
{
    if (kind_of_sort(ts, sort_of(ts, t)) == SORT_KIND_FUNCTION)
        env_fail(ts->env, FAILURE_UNSUPPORTED,
                 "the values of the function %s cannot be listed; leave it out with --vars",
                 term_var_name(ts, t));
    return term_eq(ts, t, value_to_term(ts, sort_of(ts, t), v));
}

static bool has_solution(solver_cursor *s)
{
    s->pool->env->counters.sample_solver_calls++;
    answer found = solver_check(s->solver, NULL, 0);
    if (found == ANSWER_UNKNOWN)
        env_fail(s->pool->env, FAILURE_LIMIT, "%s", solver_reason(s->solver));
    return found == ANSWER_SAT;
}

static void assert_remainder(solver_cursor *s, const variable_level *l, interval gap)
{
    term_store *ts = s->part.terms;
    term variable = level_variable(s, l);
    sort of = sort_of(ts, variable);
    vec_each (old, &l->tried)
        solver_assert(s->solver, term_not(ts, equals(ts, variable, *old)));
    if (gap.low_end != END_INFINITE)
        solver_assert(s->solver, term_gt(ts, variable, term_number(ts, of, gap.low)));
    if (gap.high_end != END_INFINITE)
        solver_assert(s->solver, term_lt(ts, variable, term_number(ts, of, gap.high)));
}

/* Looks for a solution that agrees with the present one before level `at`, and is new there. */
static bool find_other(solver_cursor *s, uint32_t at, interval gap)
{
    term_store *ts = s->part.terms;
    solver_push(s->solver);
    terms_mark mark = terms_here(ts);
    if (s->is_started)
        assert_remainder(s, &s->levels.items[at], gap);
    for (uint32_t i = 0; i < at; i++) {
        uint32_t fixed = s->levels.items[i].variable;
        solver_assert(s->solver, equals(ts, s->part.variables[fixed], s->values[fixed]));
    }
    bool found = has_solution(s);
    if (found) {
        s->turn = 1 - s->turn;
        arena_clear(&s->data[s->turn]);
        part_read_model(&s->part, solver_model(s->solver), &s->data[s->turn], s->values);
    }
    solver_pop(s->solver);
    terms_rewind(ts, mark);
    return found;
}

static void add_gap(solver_cursor *s, variable_level *l, interval gap)
{
    bool is_bounded = gap.low_end != END_INFINITE && gap.high_end != END_INFINITE;
    if (!is_bounded || sort_of(s->part.terms, level_variable(s, l)) != SORT_INT ||
        !num_is_one(num_sub(&l->data, gap.high, gap.low)))
        vec_push(s->pool, &l->gaps, gap);
}

/* Takes the level's present value out of the gap that it was found in. */
static void use_up_value(solver_cursor *s, variable_level *l, interval gap)
{
    value used = value_copy(&l->data, s->values[l->variable]);
    if (used.kind != VALUE_NUMBER) {
        vec_push(s->pool, &l->tried, used);
        return;
    }
    add_gap(s, l, (interval){gap.low, used.number, gap.low_end, END_OPEN});
    add_gap(s, l, (interval){used.number, gap.high, END_OPEN, gap.high_end});
}

static const interval ANYWHERE = {.low_end = END_INFINITE, .high_end = END_INFINITE};

static void start_levels(solver_cursor *s, uint32_t first)
{
    for (uint32_t i = first; i < s->levels.count; i++) {
        variable_level *l = &s->levels.items[i];
        l->gaps.count = l->tried.count = 0;
        arena_clear(&l->data);
        use_up_value(s, l, ANYWHERE);
    }
}

static bool advance_level(solver_cursor *s, uint32_t at)
{
    variable_level *l = &s->levels.items[at];
    while (l->gaps.count > 0 || l->tried.count > 0) {
        interval gap = l->gaps.count > 0 ? vec_pop(&l->gaps) : ANYWHERE;
        if (find_other(s, at, gap)) {
            use_up_value(s, l, gap);
            return true;
        }
        l->tried.count = 0;
    }
    return false;
}

static bool next_solution(part_cursor *self, value *values)
{
    solver_cursor *s = (solver_cursor *)self;
    uint32_t kept = s->is_started ? s->levels.count : 0;
    while (kept > 0 && !advance_level(s, kept - 1))
        kept--;
    s->is_started = s->is_started ? kept > 0 : find_other(s, 0, ANYWHERE);
    if (!s->is_started)
        return false;
    start_levels(s, kept);
    memcpy(values, s->values, s->part.variable_count * sizeof *values);
    return true;
}

/* ---- Is the list endless? A question that stays open counts as a yes. ---- */

static bool is_possible(solver_cursor *s, term formula)
{
    solver_push(s->solver);
    solver_assert(s->solver, formula);
    solver_limit_work(s->solver, QUESTION_TICKS);
    answer found = solver_check(s->solver, NULL, 0);
    solver_limit_work(s->solver, 0);
    solver_pop(s->solver);
    env_charge(s->pool->env, 1);
    s->was_undecided |= found == ANSWER_UNKNOWN;
    return found != ANSWER_UNSAT;
}

static num boundless(arena *a)
{
    return num_power(a, num_of(2), num_can_be_big() ? BOUNDLESS_BITS : SMALL_BOUNDLESS_BITS);
}

typedef enum { VARY_ALL, VARY_REALS } variation;

/* Whether a term can take a second value in a second copy of the formulas, in which `which`
 * variables are free to differ. For a real, the second value must be very close to the first. */
static bool can_vary(solver_cursor *s, term guard, term t, variation which)
{
    term_store *ts = s->part.terms;
    substitution renaming = substitution_in(s->pool, ts);
    for (uint32_t i = 0; i < s->part.variable_count; i++) {
        sort of = sort_of(ts, s->part.variables[i]);
        if (which == VARY_ALL || of == SORT_REAL)
            substitution_bind(&renaming, s->part.variables[i], term_var(ts, of, NULL));
    }
    term all = term_and(ts, guard, term_all(ts, s->part.formulas, s->part.formula_count));
    term twin = substitute(&renaming, t), differs = term_ne(ts, t, twin);
    if (sort_of(ts, t) == SORT_REAL) {
        num tiny = num_div(&s->data[0], NUM_ONE, boundless(&s->data[0]));
        term close = term_le(ts, term_sub(ts, twin, t), term_number(ts, SORT_REAL, tiny));
        differs = term_and(ts, term_lt(ts, t, twin), close);
    }
    return is_possible(s, term_all(ts, (term[]){guard, substitute(&renaming, all), differs}, 3));
}

/* Whether all variables but the reals are Booleans or bounded integers. */
static bool has_finitely_many_cases(solver_cursor *s)
{
    term_store *ts = s->part.terms;
    term far = term_number(ts, SORT_INT, boundless(&s->data[0]));
    term some_is_far = FALSE_TERM;
    for (uint32_t i = 0; i < s->part.variable_count; i++) {
        term variable = s->part.variables[i];
        sort of = sort_of(ts, variable);
        if (of == SORT_INT)
            some_is_far = term_or(ts, some_is_far, term_gt(ts, term_abs(ts, variable), far));
        else if (of != SORT_BOOL && of != SORT_REAL)
            return false;
    }
    return !is_possible(s, some_is_far);
}

/* First an easier question, since a quotient of integers is hard to compare with all others: if the
 * other variables have finitely many values, and each choice of them fixes the real, it is finite.
 */
static bool is_endless_real(solver_cursor *s, term guard, term t)
{
    if (!can_vary(s, guard, t, VARY_REALS) && has_finitely_many_cases(s))
        return false;
    return can_vary(s, guard, t, VARY_ALL);
}

/* With a range, an endless side is cut off there instead. */
static bool is_endless_number(solver_cursor *s, term guard, term t)
{
    term_store *ts = s->part.terms;
    sort of = sort_of(ts, t);
    arena *a = &s->data[0];
    term far = term_number(ts, of, boundless(a));
    term beyond[] = {term_lt(ts, t, term_neg(ts, far)), term_gt(ts, t, far)};
    for (int side = 0; side < 2; side++) {
        if (!is_possible(s, term_and(ts, guard, beyond[side])))
            continue;
        if (!s->request->has_range)
            return true;
        term end = term_number(ts, SORT_REAL, request_end(s->request, t, side == 1, a));
        solver_assert(s->solver,
                      term_implies(ts, guard, side ? term_le(ts, t, end) : term_ge(ts, t, end)));
    }
    return of == SORT_REAL && is_endless_real(s, guard, t);
}

/* The solver builds no string of the greatest length, but it does see a bound below that. */
static bool has_longest_form(solver_cursor *s, term guard, term t)
{
    term_store *ts = s->part.terms;
    bool was_undecided = s->was_undecided;
    term is_longer = term_gt(ts, term_length(ts, t), term_int(ts, MAX_STRING_LENGTH));
    bool has_longest = !is_possible(s, term_and(ts, guard, is_longer));
    s->was_undecided = was_undecided;
    return has_longest;
}

static bool is_endless_string(solver_cursor *s, term guard, term t)
{
    term_store *ts = s->part.terms;
    term length = term_length(ts, t), any = term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
    term too_long = term_regex_loop(ts, any, BOUNDLESS_LENGTH + 1, REGEX_UNBOUNDED);
    if (kind_of(ts, t) == TERM_VAR && part_excludes_string(s->pool, &s->part, t, too_long))
        return false;
    term is_long = term_gt(ts, length, term_int(ts, BOUNDLESS_LENGTH));
    if (!is_possible(s, term_and(ts, guard, is_long)) || has_longest_form(s, guard, t))
        return false;
    term most = term_int(ts, s->request->max_length);
    if (s->request->max_length > 0)
        solver_assert(s->solver, term_implies(ts, guard, term_le(ts, length, most)));
    return s->request->max_length == 0;
}

/* Whether a term has infinitely many values in the solutions in which the guard holds. */
static bool is_endless(solver_cursor *s, term guard, term t, uint32_t depth)
{
    term_store *ts = s->part.terms;
    sort of = sort_of(ts, t);
    if (sort_is_numeric(of))
        return is_endless_number(s, guard, t);
    if (of == SORT_STRING)
        return is_endless_string(s, guard, t);
    sort_kind kind = kind_of_sort(ts, of);
    if (kind == SORT_KIND_FUNCTION)
        return true;
    if (sort_size(ts, of) < MANY_VALUES || !is_possible(s, guard))
        return false;
    if (kind != SORT_KIND_DATATYPE || depth == MAX_FIELD_DEPTH)
        return can_vary(s, guard, t, VARY_ALL);
    const datatype *d = sort_describe(ts, of)->datatype;
    for (uint32_t c = 0; c < d->constructor_count; c++) {
        term built = term_and(ts, guard, term_is(ts, c, t));
        for (uint32_t i = 0; i < d->constructors[c].field_count; i++)
            if (is_endless(s, built, term_field(ts, d->constructors[c].first_field + i, t),
                           depth + 1))
                return true;
    }
    return false;
}

/* Strings stay printable, as elsewhere, unless the formulas need more. */
static void keep_printable(solver_cursor *s, uint32_t index)
{
    const part *of = &s->part;
    if (!s->preference)
        s->preference = preference_new(s->pool, of->terms, of->formulas, of->formula_count);
    for (alphabet_choice alphabet = ALPHABET_NAMED; alphabet < ALPHABET_FULL; alphabet++) {
        term words = preference_words(s->preference, alphabet);
        term within = term_in_regex(of->terms, of->variables[index], words);
        term others = term_regex_op(of->terms, REGEX_COMPLEMENT, &words, 1);
        if (part_excludes_string(s->pool, of, of->variables[index], others))
            return;
        if (is_possible(s, within)) {
            solver_assert(s->solver, within);
            s->cursor.unlisted[index] = others;
            return;
        }
    }
}

static bool is_bounded_integer(ranges *known, term variable)
{
    if (sort_of(known->terms, variable) != SORT_INT)
        return false;
    uint32_t node = ranges_node(known, variable);
    const range_end *ends = range_node_at(known, node)->ends;
    return ends[LOW].kind != RANGE_ENDLESS && ends[HIGH].kind != RANGE_ENDLESS;
}

part_cursor *cursor_by_solving(pool *p, const part *of, const bool *wanted,
                               const sample_request *request)
{
    solver_cursor *s = pool_make(p, solver_cursor);
    *s = (solver_cursor){cursor_of(p, of, next_solution),   p, *of, request, part_solver(p, of),
                         .data = {arena_in(p), arena_in(p)}};
    s->values = pool_array(p, value, of->variable_count + 1);
    ranges known = ranges_in(pool_new(p), of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++)
        ranges_assume(&known, of->formulas[i]);
    ranges_sweep(&known);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (!wanted[i])
            continue;
        vec_push(p, &s->levels, (variable_level){.variable = i, .data = arena_in(p)});
        s->was_undecided = false;
        if (s->cursor.endless == NO_VARIABLE && !is_bounded_integer(&known, of->variables[i]) &&
            is_endless(s, TRUE_TERM, of->variables[i], 0)) {
            s->cursor.endless = i;
            s->cursor.is_unproved = s->was_undecided;
        }
        if (sort_of(of->terms, of->variables[i]) == SORT_STRING)
            keep_printable(s, i);
    }
    pool_free(known.pool);
    return &s->cursor;
}
