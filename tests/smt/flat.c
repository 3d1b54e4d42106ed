/* Random sessions over strings that are sliced, ordered and read as numbers. Each formula is made
 * to hold of a planted model, so `unsat` is a fault. */
#include "smt/solver.h"
#include "terms/build.h"
#include "tests/support.h"
#include "theories/strings/regular.h"

enum { VARIABLES = 3, POOL = 6, SESSIONS = 60, STEPS = 8, LONGEST = 5, CHECK_TICKS = 2000000 };

typedef struct {
    term_store *terms;
    solver *solver;
    model *planted;
    rng random;
    term variables[VARIABLES + 1]; /* the last is a number */
    term strings[POOL], numbers[POOL];
} string_session;

static uint32_t below(string_session *s, uint32_t bound)
{
    return (uint32_t)rng_below(&s->random, bound);
}

static term new_literal(string_session *s, uint32_t longest)
{
    uint32_t chars[LONGEST];
    uint32_t length = below(s, longest + 1);
    for (uint32_t i = 0; i < length; i++)
        chars[i] = (uint32_t) "0119ab"[below(s, 6)];
    return term_string(s->terms, chars, length);
}

static term some_string(string_session *s)
{
    return below(s, 5) ? s->strings[below(s, POOL)] : new_literal(s, 3);
}

static term some_number(string_session *s)
{
    return below(s, 2) ? s->numbers[below(s, POOL)] : term_int(s->terms, (int64_t)below(s, 6) - 1);
}

static term apply_at_random(string_session *s, const string_op *ops, uint32_t count)
{
    string_op op = ops[below(s, count)];
    term args[3];
    uint32_t arity = 0;
    for (const char *letter = string_operators[op].signature; *letter; letter++) {
        bool is_number = *letter == 'I' || *letter == 'i';
        if (*letter != '*' || op == STRING_CONCAT)
            args[arity++] = is_number ? some_number(s) : some_string(s);
    }
    return term_string_op(s->terms, op, args, arity);
}

static term new_pattern(string_session *s)
{
    term_store *ts = s->terms;
    uint32_t least = below(s, 3);
    term digits = term_regex_loop(ts, term_regex_range(ts, '0', '9'), least,
                                  below(s, 3) ? least + below(s, 3) : REGEX_UNBOUNDED);
    term word = term_regex_unary(ts, REGEX_OF_STRING, new_literal(s, 2));
    return term_regex_binary(ts, below(s, 2) ? REGEX_CONCAT : REGEX_UNION, word, digits);
}

static term new_atom(string_session *s)
{
    static const string_op tests[] = {STRING_PREFIX, STRING_SUFFIX,     STRING_CONTAINS,
                                      STRING_LESS,   STRING_LESS_EQUAL, STRING_IS_DIGIT};
    term_store *ts = s->terms;
    term string = some_string(s);
    term number = s->numbers[below(s, POOL)];
    switch (below(s, 8)) {
    case 0:
        return term_eq(ts, string, some_string(s));
    case 1:
        return term_eq(ts, string, value_to_term(ts, SORT_STRING, model_eval(s->planted, string)));
    case 2:
        return term_eq(ts, number, value_to_term(ts, SORT_INT, model_eval(s->planted, number)));
    case 3:
        return term_ge(ts, number, some_number(s));
    case 4:
        return term_in_regex(ts, string, new_pattern(s));
    default:
        return apply_at_random(s, tests, sizeof tests / sizeof *tests);
    }
}

static void add_terms(string_session *s)
{
    static const string_op makers[] = {STRING_CONCAT,  STRING_AT,        STRING_SUBSTR,
                                       STRING_REPLACE, STRING_FROM_CODE, STRING_FROM_INT};
    static const string_op readers[] = {STRING_LENGTH, STRING_INDEX_OF, STRING_TO_CODE,
                                        STRING_TO_INT, STRING_TO_INT};
    term_store *ts = s->terms;
    term string = apply_at_random(s, makers, sizeof makers / sizeof *makers);
    if (below(s, 4) == 0) {
        term other = some_string(s);
        string = term_ite(ts, new_atom(s), string, other);
    }
    s->strings[VARIABLES + below(s, POOL - VARIABLES)] = string;
    term number = apply_at_random(s, readers, sizeof readers / sizeof *readers);
    if (below(s, 3) == 0)
        number = term_divide(ts, TERM_MOD, term_scale(ts, num_of(-12), number), term_int(ts, 7));
    s->numbers[1 + below(s, POOL - 1)] = number;
}

static term new_truth(string_session *s)
{
    term atom = new_atom(s);
    return term_signed(s->terms, atom, model_holds(s->planted, atom));
}

static void plant(string_session *s)
{
    term_store *ts = s->terms;
    for (uint32_t i = 0; i < VARIABLES; i++) {
        s->variables[i] = term_var(ts, SORT_STRING, "s");
        term string = new_literal(s, LONGEST);
        model_set(s->planted, s->variables[i], value_of_constant(ts, string));
        term most = term_int(ts, term_data(ts, string) + below(s, 2));
        if (below(s, 4))
            solver_assert(s->solver, term_le(ts, term_length(ts, s->variables[i]), most));
    }
    s->variables[VARIABLES] = term_var(ts, SORT_INT, "n");
    model_set(s->planted, s->variables[VARIABLES], value_number(num_of(below(s, 2) ? 2 : 105)));
    for (uint32_t i = 0; i < POOL; i++) {
        s->strings[i] = s->variables[i % VARIABLES];
        s->numbers[i] = s->variables[VARIABLES];
    }
}

/* With every variable at its planted value, a formula holds and its negation does not. Returns
 * whether both were decided. */
static bool check_pinned(string_session *s, term truth)
{
    term_store *ts = s->terms;
    term assumed[VARIABLES + 2];
    for (uint32_t i = 0; i <= VARIABLES; i++) {
        term x = s->variables[i];
        assumed[i] = term_eq(ts, x, value_to_term(ts, sort_of(ts, x), model_eval(s->planted, x)));
    }
    assumed[VARIABLES + 1] = truth;
    answer holds = solver_check(s->solver, assumed, VARIABLES + 2);
    assert_int_not_equal(holds, ANSWER_UNSAT);
    assumed[VARIABLES + 1] = term_not(ts, truth);
    answer fails = solver_check(s->solver, assumed, VARIABLES + 2);
    assert_int_not_equal(fails, ANSWER_SAT);
    if (fails == ANSWER_UNSAT)
        assert_int_equal(vec_last(solver_core(s->solver)), assumed[VARIABLES + 1]);
    return holds == ANSWER_SAT && fails == ANSWER_UNSAT;
}

static bool take_step(string_session *s)
{
    add_terms(s);
    bool is_scoped = below(s, 2);
    if (is_scoped)
        solver_push(s->solver);
    terms_mark mark = terms_here(s->terms);
    if (below(s, 2))
        solver_assert(s->solver, new_truth(s));
    term truth = new_truth(s);
    assert_int_not_equal(solver_check(s->solver, &truth, 1), ANSWER_UNSAT);
    bool is_decided = check_pinned(s, truth);
    if (is_scoped) {
        solver_pop(s->solver);
        terms_rewind(s->terms, mark);
        model_forget_results(s->planted);
    }
    return is_decided;
}

static void planted_models_are_never_refuted(void **state)
{
    uint32_t decided = 0;
    for (uint32_t seed = 0; seed < SESSIONS; seed++) {
        pool *p = pool_new(*state);
        string_session s = {.terms = terms_new(p), .random = rng_seeded(seed, 0)};
        s.solver = solver_new(p, s.terms);
        s.planted = model_new(p, s.terms);
        solver_limit_work(s.solver, CHECK_TICKS);
        plant(&s);
        for (int step = 0; step < STEPS; step++)
            decided += take_step(&s);
        pool_free(p);
    }
    assert_in_range(decided, SESSIONS * STEPS * 95 / 100, SESSIONS * STEPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(planted_models_are_never_refuted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
