/* Lists the solutions of any part with the solver, and without blocking clauses.
 *
 * Each wanted variable has a level. With the levels before it at their present values, a level
 * keeps what is left to try: for a number, open intervals; for anything else, all but the values so
 * far. Each question is asked in a scope of its own, so none leaves anything behind.
 */
#include "analysis/ranges/ranges.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/enumerate/endless.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "theories/strings/preference.h"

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
    solver *solver;
    vec(variable_level) levels;
    value *values;
    arena data[2]; /* of the values, in turn */
    uint32_t turn;
    bool is_started;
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

/* Of numbers or bit-vectors. */
static term below(term_store *ts, term a, term b)
{
    return term_width(ts, a) > 0 ? term_not(ts, term_bits_op(ts, BITS_ULE, b, a))
                                 : term_lt(ts, a, b);
}

static void assert_remainder(solver_cursor *s, const variable_level *l, interval gap)
{
    term_store *ts = s->part.terms;
    term variable = level_variable(s, l);
    sort of = sort_of(ts, variable);
    vec_each (old, &l->tried)
        solver_assert(s->solver, term_not(ts, equals(ts, variable, *old)));
    if (gap.low_end != END_INFINITE)
        solver_assert(s->solver, below(ts, term_number(ts, of, gap.low), variable));
    if (gap.high_end != END_INFINITE)
        solver_assert(s->solver, below(ts, variable, term_number(ts, of, gap.high)));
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
    if (!is_bounded || sort_of(s->part.terms, level_variable(s, l)) == SORT_REAL ||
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

/* ---- Starting ---- */

/* Strings stay printable, as elsewhere, unless the formulas need more. */
static void keep_printable(solver_cursor *s, finiteness_test *test, uint32_t index)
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
        if (may_be_true(test, within)) {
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
    *s = (solver_cursor){cursor_of(p, of, next_solution), p, *of, part_solver(p, of),
                         .data = {arena_in(p), arena_in(p)}};
    s->values = pool_array(p, value, of->variable_count + 1);
    pool *scratch = pool_new(p);
    finiteness_test test = {scratch, *of, request, s->solver, .numbers = arena_in(scratch)};
    ranges known = ranges_in(scratch, of->terms);
    for (uint32_t i = 0; i < of->formula_count; i++)
        ranges_assume(&known, of->formulas[i]);
    ranges_sweep(&known);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (!wanted[i])
            continue;
        vec_push(p, &s->levels, (variable_level){.variable = i, .data = arena_in(p)});
        if (s->cursor.endless == NO_VARIABLE && !is_bounded_integer(&known, of->variables[i]) &&
            is_endless_variable(&test, of->variables[i])) {
            s->cursor.endless = i;
            s->cursor.is_unproved = test.was_undecided;
        }
        if (sort_of(of->terms, of->variables[i]) == SORT_STRING)
            keep_printable(s, &test, i);
    }
    pool_free(scratch);
    return &s->cursor;
}
