/* Every public function is called wrongly in every way that it can be. Each wrong call must fail,
 * say why, and change nothing. test_library.py checks that no function is missing from CALLS.
 */
#include "tests/api/support.h"

/* The arguments of a call. Those of `right_arguments` suit every function. */
typedef struct {
    sonde_term formula, integer, string, bits;
    const char *name, *digits, *source, *model, *option, *transition, *gate, *json, *command;
    const char *optional; /* may be null */
    sonde_choice search, rows;
    void *place;
    const sonde_term *formulas, *integers;
} arguments;

/* What a function takes or needs. */
enum {
    FORMULA = 1 << 0,
    INTEGER = 1 << 1,
    BITS = INTEGER, /* it is made wrong along with that */
    STRING = 1 << 2,
    ANY_SORT = 1 << 3, /* no sort is wrong for it */
    TEXT = 1 << 4,
    OPTIONAL = 1 << 5,
    CHOICE = 1 << 6,
    POINTER = 1 << 7,
    SOLUTION = 1 << 8,
    UNSAT = 1 << 9,
    ROWS = 1 << 10,
    MACHINE = 1 << 11,
    SCOPE = 1 << 12,
    COMMAND = 1 << 13,
    TERM = FORMULA | INTEGER | STRING,
    STATE = SOLUTION | UNSAT | ROWS | MACHINE | SCOPE | COMMAND,
};

static int can_copy(sonde *s)
{
    sonde *copy = sonde_copy(s);
    sonde_free(copy);
    return copy != NULL;
}

static const char *no_data(void *user)
{
    (void)user;
    return NULL;
}

static sonde_reply no_system(void *user, sonde_request request, const char *line, double wait,
                             const char **answer)
{
    (void)user, (void)request, (void)line, (void)wait, (void)answer;
    return SONDE_GIVE_UP;
}

static int no_writing(void *user, const char *name, const char *bytes, size_t length)
{
    (void)user, (void)name, (void)bytes, (void)length;
    return 0;
}

/* A builder or a getter fails with zero, and the others with SONDE_ERROR. Each handle's position
 * has a line in which only that one can be wrong. */
/* clang-format off */
#define CALLS(value, status)                                                                       \
    value(0, sonde_memory_used(s))                                                                 \
    value(0, sonde_work_done(s))                                                                   \
    status(TEXT, sonde_set_option(s, a->option, "1"))                                              \
    status(TEXT, sonde_set_option(s, "seed", a->digits))                                           \
    status(0, sonde_set_loader(s, NULL, NULL, NULL))                                               \
    status(0, sonde_set_watcher(s, NULL, NULL))                                                    \
    value(TEXT, sonde_bool_var(s, a->name))                                                        \
    value(TEXT, sonde_int_var(s, a->name))                                                         \
    value(TEXT, sonde_real_var(s, a->name))                                                        \
    value(TEXT, sonde_string_var(s, a->name))                                                      \
    value(0, sonde_bool(s, 1))                                                                     \
    value(0, sonde_int(s, 1))                                                                      \
    value(0, sonde_real(s, 1, 2))                                                                  \
    value(TEXT, sonde_number(s, a->digits))                                                        \
    value(TEXT, sonde_string(s, a->name))                                                          \
    value(TEXT, sonde_sized_string(s, a->name, 1))                                                 \
    value(FORMULA, sonde_not(s, a->formula))                                                       \
    BOTH(value, FORMULA, sonde_and, formula)                                                       \
    BOTH(value, FORMULA, sonde_or, formula)                                                        \
    BOTH(value, FORMULA, sonde_implies, formula)                                                   \
    value(FORMULA, sonde_ite(s, a->formula, right->string, right->string))                         \
    value(INTEGER, sonde_ite(s, right->formula, a->integer, right->integer))                       \
    value(STRING, sonde_ite(s, right->formula, right->string, a->string))                          \
    BOTH(value, STRING, sonde_eq, string)                                                          \
    BOTH(value, INTEGER, sonde_ne, integer)                                                        \
    BOTH(value, INTEGER, sonde_lt, integer)                                                        \
    BOTH(value, INTEGER, sonde_le, integer)                                                        \
    BOTH(value, INTEGER, sonde_gt, integer)                                                        \
    BOTH(value, INTEGER, sonde_ge, integer)                                                        \
    value(INTEGER, sonde_neg(s, a->integer))                                                       \
    value(INTEGER, sonde_abs(s, a->integer))                                                       \
    BOTH(value, INTEGER, sonde_add, integer)                                                       \
    BOTH(value, INTEGER, sonde_sub, integer)                                                       \
    BOTH(value, INTEGER, sonde_mul, integer)                                                       \
    BOTH(value, INTEGER, sonde_div, integer)                                                       \
    BOTH(value, INTEGER, sonde_int_div, integer)                                                   \
    BOTH(value, INTEGER, sonde_mod, integer)                                                       \
    value(STRING, sonde_length(s, a->string))                                                      \
    BOTH(value, STRING, sonde_concat, string)                                                      \
    BOTH(value, STRING, sonde_contains, string)                                                    \
    BOTH(value, STRING, sonde_starts_with, string)                                                 \
    BOTH(value, STRING, sonde_ends_with, string)                                                   \
    value(STRING | TEXT, sonde_matches(s, a->string, a->name))                                     \
    value(FORMULA | POINTER, sonde_all(s, a->formulas, 2))                                         \
    value(FORMULA | POINTER, sonde_any(s, a->formulas, 2))                                         \
    value(INTEGER | POINTER, sonde_sum(s, a->integers, 2))                                         \
    value(INTEGER | POINTER, sonde_distinct(s, a->integers, 2))                                    \
    value(TEXT, sonde_bits_var(s, a->name, 8))                                                     \
    value(0, sonde_bits(s, 1, 8))                                                                  \
    value(BITS, sonde_width(s, a->bits))                                                           \
    value(BITS, sonde_unary(s, "bvnot", a->bits))                                                  \
    value(INTEGER, sonde_unary(s, "popcount", a->integer))                                         \
    value(BITS, sonde_binary(s, "bvadd", a->bits, sonde_bits(s, 1, 8)))                            \
    value(BITS, sonde_binary(s, "concat", sonde_bits(s, 1, 8), a->bits))                           \
    value(BITS, sonde_indexed(s, "repeat", 2, a->bits))                                            \
    value(BITS, sonde_extract(s, 3, 0, a->bits))                                                   \
    value(TEXT, sonde_find(s, a->name))                                                            \
    value(OPTIONAL, sonde_describe(s, a->optional))                                                \
    status(FORMULA, sonde_assert(s, a->formula))                                                   \
    status(FORMULA | TEXT, sonde_assert_named(s, a->formula, a->name))                             \
    status(TEXT, sonde_parse(s, a->source))                                                        \
    status(INTEGER, sonde_minimize(s, a->integer))                                                 \
    status(INTEGER, sonde_maximize(s, a->integer))                                                 \
    status(FORMULA | OPTIONAL, sonde_prefer(s, a->formula, 1, a->optional))                        \
    status(FORMULA, sonde_assume(s, a->formula))                                                   \
    status(TEXT, sonde_select(s, a->name))                                                         \
    status(0, sonde_push(s))                                                                       \
    status(SCOPE, sonde_pop(s))                                                                    \
    status(CHOICE, sonde_solve(s, a->search))                                                      \
    status(CHOICE, sonde_prepare(s, a->rows))                                                      \
    status(ROWS, sonde_next(s))                                                                    \
    status(ROWS, sonde_skip(s, 1))                                                                 \
    status(INTEGER | CHOICE, sonde_bound(s, a->integer, a->search))                                \
    status(FORMULA | POINTER | SOLUTION, sonde_get_bool(s, a->formula, a->place))                  \
    status(INTEGER | POINTER | SOLUTION, sonde_get_int64(s, a->integer, a->place))                 \
    status(BITS | POINTER | SOLUTION, sonde_get_uint64(s, a->bits, a->place))                      \
    status(INTEGER | POINTER | SOLUTION, sonde_get_double(s, a->integer, a->place))                \
    value(STRING | ANY_SORT | SOLUTION, sonde_get_text(s, a->string, NULL))                        \
    value(OPTIONAL | SOLUTION, sonde_get_json(s, a->optional))                                     \
    value(SOLUTION, sonde_get_reasons(s))                                                          \
    value(0, sonde_get_warnings(s))                                                                \
    status(SOLUTION, sonde_get_optimum(s, 0, NULL, NULL))                                          \
    status(POINTER | UNSAT, sonde_get_core(s, a->place, right->place))                             \
    status(POINTER | UNSAT, sonde_get_core(s, right->place, a->place))                             \
    value(UNSAT, sonde_get_conflict(s))                                                            \
    value(0, can_copy(s))                                                                          \
    status(TEXT | OPTIONAL, sonde_run(s, a->command, a->optional, NULL, NULL))                     \
    status(POINTER | COMMAND, sonde_stream_data(s, a->place ? no_data : NULL, NULL))               \
    status(POINTER | COMMAND, sonde_set_system(s, a->place ? no_system : NULL, NULL))              \
    status(POINTER | COMMAND, sonde_set_writer(s, a->place ? no_writing : NULL, NULL))             \
    status(POINTER | COMMAND, sonde_next_line(s, a->place, NULL))                                  \
    value(COMMAND, sonde_get_notes(s))                                                             \
    value(COMMAND, sonde_get_totals(s))                                                            \
    status(TEXT | OPTIONAL, sonde_machine_load(s, a->model, a->optional))                          \
    value(MACHINE, sonde_machine_describe(s))                                                      \
    value(MACHINE, sonde_machine_fireable(s))                                                      \
    status(TEXT | CHOICE | POINTER | MACHINE,                                                      \
           sonde_machine_choose(s, a->transition, a->search, a->place))                            \
    status(TEXT | MACHINE, sonde_machine_step(s, a->gate, right->json))                            \
    status(TEXT | MACHINE, sonde_machine_step(s, right->gate, a->json))                            \
    status(MACHINE, sonde_machine_silence(s))                                                      \
    status(MACHINE, sonde_machine_back(s))                                                         \
    value(MACHINE, sonde_machine_expected(s))                                                      \
    value(MACHINE, sonde_machine_states(s))

#define BOTH(row, takes, function, member)                                                         \
    row(takes, function(s, a->member, right->member))                                              \
    row(takes, function(s, right->member, a->member))
/* clang-format on */

#define DESCRIBE(takes, call) {takes, #call},
static const struct {
    unsigned takes;
    const char *text;
} calls[] = {CALLS(DESCRIBE, DESCRIBE)};

enum { CALL_COUNT = sizeof calls / sizeof *calls };

static int fails(int index, sonde *s, const arguments *a, const arguments *right)
{
    int failed = 0;
#define TRY_VALUE(takes, call) failed |= index-- == 0 && !(call);
#define TRY_STATUS(takes, call) failed |= index-- == 0 && (call) == SONDE_ERROR;
    CALLS(TRY_VALUE, TRY_STATUS)
    return failed;
}

/* ---- A context in which any call can succeed ---- */

static const char SOLVED[] = "{\"x\":5,\"b\":true,\"w\":\"a\"}";

typedef struct {
    sonde *s;
    arguments right;
    sonde_term formulas[2], integers[2];
    sonde_term dead[3]; /* of before a reset, of a popped scope, and of another context */
    union {
        int64_t integer;
        double real;
        void *pointer;
    } place;
} scene;

static void make_dead_terms(scene *c)
{
    sonde *other = sonde_new(NULL);
    c->dead[0] = sonde_int_var(c->s, "x");
    c->dead[2] = sonde_int_var(other, "x");
    sonde_free(other);
    sonde_reset(c->s);
    assert_ok(sonde_push(c->s));
    c->dead[1] = sonde_int_var(c->s, "x");
    assert_ok(sonde_pop(c->s));
}

static void set_scene(scene *c, const sonde_config *config, unsigned needs)
{
    sonde *s = c->s = sonde_new(config);
    make_dead_terms(c);
    assert_ok(sonde_parse(s, "x: int in 1..5  b: bool  w: string\n"
                             "require b and w == \"a\"  maximize x"));
    c->formulas[0] = c->formulas[1] = sonde_find(s, "b");
    c->integers[0] = c->integers[1] = sonde_find(s, "x");
    c->right = (arguments){.formula = c->formulas[0],
                           .integer = c->integers[0],
                           .string = sonde_find(s, "w"),
                           .bits = sonde_bits(s, 5, 8),
                           .name = "x",
                           .digits = "1",
                           .source = "y: int",
                           .model = "machine x { input i  initial a  t: a -> a on i }",
                           .option = "seed",
                           .transition = "hear",
                           .gate = "say",
                           .json = "{\"n\": 3}",
                           .command = "min",
                           .optional = "x",
                           .search = SONDE_MIN,
                           .rows = SONDE_RANDOM,
                           .place = &c->place,
                           .formulas = c->formulas,
                           .integers = c->integers};
    if (needs & MACHINE)
        load_echo(s);
    if (needs & SCOPE)
        assert_ok(sonde_push(s));
    if (needs & UNSAT)
        assert_ok(sonde_assume(s, sonde_not(s, c->right.formula)));
    if (needs & (SOLUTION | UNSAT))
        assert_int_equal(sonde_solve(s, SONDE_MIN), needs & UNSAT ? SONDE_UNSAT : SONDE_SAT);
    if (needs & ROWS)
        assert_sat(sonde_prepare(s, SONDE_RANDOM));
    if (needs & COMMAND)
        assert_ok(sonde_run(s, "min", NULL, NULL, NULL));
}

static void end_scene(scene *c)
{
    assert_sat(sonde_solve(c->s, SONDE_MIN));
    assert_string_equal(sonde_get_json(c->s, NULL), SOLVED);
    sonde_free(c->s);
}

/* ---- Wrong arguments ---- */

static arguments with_terms(scene *c, sonde_term formula, sonde_term integer, sonde_term string)
{
    arguments a = c->right;
    a.formula = c->formulas[1] = formula;
    a.integer = a.bits = c->integers[1] = integer;
    a.string = string;
    return a;
}

static arguments with_term(scene *c, sonde_term t)
{
    return with_terms(c, t, t, t);
}

static arguments with_text(const scene *c, const char *text)
{
    arguments a = c->right;
    a.name = a.digits = a.source = a.model = a.option = a.transition = a.gate = a.json = a.command =
        text;
    a.optional = text;
    return a;
}

static arguments with_choices(const scene *c, int search, int rows)
{
    arguments a = c->right;
    a.search = (sonde_choice)search;
    a.rows = (sonde_choice)rows;
    return a;
}

static void expect_refusal(scene *c, int index, arguments wrong, const char *message)
{
    if (!fails(index, c->s, &wrong, &c->right))
        fail_msg("%s did not fail with '%s'", calls[index].text, message);
    assert_cause(c->s, SONDE_BAD_INPUT);
    assert_error(c->s, message);
    if (calls[index].takes & SOLUTION && strcmp(message, "no solution") != 0)
        assert_string_equal(sonde_get_json(c->s, NULL), SOLVED);
}

static void try_wrong_terms(scene *c, int index)
{
    const arguments *right = &c->right;
    const sonde_term forged[] = {right->integer + 1000, UINT64_MAX, 2};
    expect_refusal(c, index, with_term(c, SONDE_NO_TERM), "SONDE_NO_TERM");
    for (int i = 0; i < 3; i++) {
        expect_refusal(c, index, with_term(c, c->dead[i]), "died at a pop or a reset");
        expect_refusal(c, index, with_term(c, forged[i]), "belongs to another context");
    }
    if (calls[index].takes & ANY_SORT)
        return;
    expect_refusal(c, index, with_terms(c, right->integer, right->string, right->formula), "sort");
    expect_refusal(c, index, with_terms(c, right->string, right->formula, right->integer), "sort");
}

static void try_wrong_arguments(scene *c, int index)
{
    static const char *const not_utf8[] = {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xe2\x82"};
    unsigned takes = calls[index].takes;
    if (takes & TEXT)
        expect_refusal(c, index, with_text(c, NULL), "null pointer");
    for (int i = 0; i < 4 && takes & (TEXT | OPTIONAL); i++)
        expect_refusal(c, index, with_text(c, not_utf8[i]), "UTF-8");
    if (takes & CHOICE) {
        expect_refusal(c, index, with_choices(c, -1, -1), "expected SONDE_");
        expect_refusal(c, index, with_choices(c, SONDE_COVER + 1, SONDE_COVER + 1), "SONDE_");
        expect_refusal(c, index, with_choices(c, SONDE_INVALID, SONDE_MAX), "expected SONDE_");
    }
    if (takes & POINTER) {
        arguments a = c->right;
        a.formulas = a.integers = a.place = NULL;
        expect_refusal(c, index, a, "null pointer");
    }
    if (takes & TERM)
        try_wrong_terms(c, index);
}

static void the_right_arguments_suit_every_call(void **state)
{
    (void)state;
    for (int index = 0; index < CALL_COUNT; index++) {
        scene c;
        set_scene(&c, NULL, calls[index].takes);
        if (fails(index, c.s, &c.right, &c.right))
            fail_msg("%s: %s", calls[index].text, sonde_error(c.s));
        sonde_free(c.s);
    }
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    for (int index = 0; index < CALL_COUNT; index++) {
        scene c;
        set_scene(&c, NULL, calls[index].takes);
        try_wrong_arguments(&c, index);
        end_scene(&c);
    }
}

static void wrong_values_are_refused(void **state)
{
    (void)state;
    scene c;
    set_scene(&c, NULL, MACHINE | ROWS);
    sonde *s = c.s;
    sonde_term half = sonde_real(s, 1, 2);
#define REFUSED(failure, message) (assert_true(failure), assert_error(s, message))
    REFUSED(!sonde_real(s, 1, 0), "denominator");
    REFUSED(!sonde_number(s, "1/0"), "expected a number");
    REFUSED(!sonde_number(s, ""), "expected a number");
    REFUSED(!sonde_string(s, "\xf4\x8f\xbf\xbf"), "code points up to");
    REFUSED(!sonde_mod(s, half, half), "sort Int");
    REFUSED(!sonde_matches(s, c.right.string, "a("), "column");
    REFUSED(!sonde_find(s, "y"), "no variable 'y'");
    REFUSED(!sonde_describe(s, "y"), "no variable 'y'");
    REFUSED(sonde_select(s, "y") == SONDE_ERROR, "no variable 'y'");
    REFUSED(sonde_skip(s, UINT64_MAX) == SONDE_ERROR, "numbered only up to");
    REFUSED(sonde_set_option(s, "timeout", "-1") == SONDE_ERROR, "not negative");
    REFUSED(sonde_set_option(s, "colour", "1") == SONDE_ERROR, "no option");
    REFUSED(sonde_prefer(s, c.right.formula, 0, NULL) == SONDE_ERROR, "positive");
    REFUSED(sonde_assert_named(s, c.right.formula, "a\nb") == SONDE_ERROR, "one line");
    REFUSED(sonde_machine_load(s, c.right.model, "y") == SONDE_ERROR, "'y'");
    REFUSED(sonde_machine_step(s, "say", "[3]") == SONDE_ERROR, "JSON object");
    REFUSED(sonde_machine_step(s, "say", "{\"n\"") == SONDE_ERROR, "expected");
    REFUSED(sonde_parse(s, "y: int  x: bool") == SONDE_ERROR, "such a variable already");
    REFUSED(sonde_parse(s, "y: int  require y > z") == SONDE_ERROR, "column 21");
    assert_sat(sonde_next(s));
    REFUSED(sonde_get_optimum(s, 0, NULL, NULL) == SONDE_ERROR, "no objective 0");
    end_scene(&c);
}

/* ---- Wrong states ---- */

static void calls_in_the_wrong_state_are_refused(void **state)
{
    (void)state;
    for (int index = 0; index < CALL_COUNT; index++) {
        unsigned needs = calls[index].takes & STATE;
        const char *message = needs == SOLUTION ? "no solution" : "";
        scene c;
        set_scene(&c, NULL, 0);
        if (needs)
            expect_refusal(&c, index, c.right, message);
        end_scene(&c);

        set_scene(&c, NULL, needs);
        assert_ok(sonde_assert(c.s, c.right.formula));
        if (needs & (SOLUTION | UNSAT | ROWS))
            expect_refusal(&c, index, c.right, message);
        end_scene(&c);
    }
}

static void expect_all_to_fail(sonde *s, const arguments *right)
{
    sonde_reset(s);
    for (int index = 0; index < CALL_COUNT; index++)
        if (!fails(index, s, right, right))
            fail_msg("%s did not fail", calls[index].text);
    assert_non_null(sonde_error(s));
    assert_int_not_equal(sonde_error_cause(s, NULL, NULL), SONDE_NO_CAUSE);
    assert_null(sonde_error_file(s));
}

static void a_null_context_fails_every_call(void **state)
{
    (void)state;
    scene c;
    set_scene(&c, NULL, 0);
    expect_all_to_fail(NULL, &c.right);
    sonde_interrupt(NULL);
    sonde_free(NULL);
    end_scene(&c);
}

typedef struct {
    scene scene;
    int is_armed, visits;
} meddler;

static void meddle(meddler *m)
{
    if (m->is_armed)
        expect_all_to_fail(m->scene.s, &m->scene.right);
    m->visits += m->is_armed;
}

static int watch_and_meddle(void *user)
{
    meddler *m = user;
    sonde_free(m->scene.s);
    meddle(m);
    return 0;
}

static void *allocate_and_meddle(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)old_size;
    meddle(user);
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void an_allocator_cannot_call_its_context(void **state)
{
    (void)state;
    meddler m = {.is_armed = 0};
    set_scene(&m.scene, &(sonde_config){.allocate = allocate_and_meddle, .user = &m}, ROWS);
    m.is_armed = 1;
    load_echo(m.scene.s);
    end_scene(&m.scene);
    assert_true(m.visits > 0);
}

static void a_watcher_cannot_call_its_context(void **state)
{
    (void)state;
    meddler m = {.is_armed = 1};
    set_scene(&m.scene, NULL, MACHINE | SCOPE);
    sonde *s = m.scene.s;
    state_pigeons(s);
    assert_ok(sonde_set_watcher(s, watch_and_meddle, &m));
    assert_int_equal(sonde_solve(s, SONDE_ANY), SONDE_UNKNOWN);
    assert_int_equal(m.visits, 1);
    assert_ok(sonde_set_watcher(s, NULL, NULL));
    assert_ok(sonde_pop(s));
    end_scene(&m.scene);
}

static int always_fails(void *user, const char *row)
{
    (void)user;
    return row != NULL;
}

static void shrinking_refuses_null_pointers(void **state)
{
    sonde *s = *state;
    const char *rules = "x: int", *row = "{\"x\":5}", *least;
    assert_int_equal(sonde_shrink(NULL, rules, row, NULL, always_fails, NULL, &least), SONDE_ERROR);
    assert_int_equal(sonde_shrink(s, rules, NULL, NULL, always_fails, NULL, &least), SONDE_ERROR);
    assert_int_equal(sonde_shrink(s, rules, row, NULL, NULL, NULL, &least), SONDE_ERROR);
    assert_int_equal(sonde_shrink(s, rules, row, NULL, always_fails, NULL, NULL), SONDE_ERROR);
    assert_error(s, "null pointer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_right_arguments_suit_every_call),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(wrong_values_are_refused),
        cmocka_unit_test(calls_in_the_wrong_state_are_refused),
        cmocka_unit_test(a_null_context_fails_every_call),
        cmocka_unit_test(an_allocator_cannot_call_its_context),
        cmocka_unit_test(a_watcher_cannot_call_its_context),
        context_test(shrinking_refuses_null_pointers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
