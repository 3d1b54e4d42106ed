/* Plug-ins that misbehave. The search must end with a reason, and the context must stay usable. */
#include "tests/api/support.h"

enum { A, B, C, NUMBER, WATCHED }; /* the indices of what the plug-in watches */

typedef enum { IN_ACCEPTS, IN_ASSIGN, IN_BACKTRACK, IN_PROPAGATE, IN_EXPLAIN, IN_DECIDE } moment;

typedef struct culprit {
    sonde *s, *kept_view;
    sonde_term watched[WATCHED], kept_term;
    moment when;
    void (*slip)(struct culprit *c, sonde *view); /* null once it behaves */
    int calls;
    size_t explained;
} culprit;

static int slips(culprit *c, moment now, sonde *view)
{
    c->kept_view = view;
    if (c->when == now && c->slip)
        c->slip(c, view);
    return c->when == now && c->slip;
}

/* ---- When it behaves, its rule is that A implies B and C ---- */

static int accepts(void *user, sonde *view)
{
    int a = 0, both = 0;
    slips(user, IN_ACCEPTS, view);
    sonde_get_bool(view, sonde_watched(view, A), &a);
    sonde_get_bool(view, sonde_and(view, sonde_watched(view, B), sonde_watched(view, C)), &both);
    return !a || both;
}

static void assign(void *user, sonde *view, size_t index, int truth)
{
    (void)index, (void)truth;
    slips(user, IN_ASSIGN, view);
}

static void backtrack(void *user, sonde *view, size_t count)
{
    (void)count;
    slips(user, IN_BACKTRACK, view);
}

static void propagate(void *user, sonde *view)
{
    if (!slips(user, IN_PROPAGATE, view) && sonde_truth(view, A) == 1) {
        sonde_imply(view, B, 1);
        sonde_imply(view, C, 1);
    }
}

static void explain(void *user, sonde *view, size_t index, int truth, size_t count)
{
    (void)truth, (void)count;
    ((culprit *)user)->explained = index;
    if (!slips(user, IN_EXPLAIN, view))
        sonde_blame(view, (size_t[]){A}, 1);
}

static void decide(void *user, sonde *view)
{
    if (!slips(user, IN_DECIDE, view) && sonde_truth(view, A) < 0)
        sonde_decide(view, A, 1);
}

static sonde_plugin plugin_for(culprit *c)
{
    return (sonde_plugin){
        sizeof(sonde_plugin), "culprit", c, accepts, assign, backtrack, propagate, explain, decide};
}

/* Deciding A leads to B and C, and then to a conflict that needs their reasons. */
static void set_stage(culprit *c)
{
    sonde *s = c->s = sonde_new(NULL);
    assert_ok(sonde_parse(s, "a, b, c, d: bool  n: int in 0..9\n"
                             "require b implies c  require a and b and c implies d\n"
                             "require a and b and c implies not d"));
    for (int i = 0; i < WATCHED; i++)
        c->watched[i] = sonde_find(s, (const char *[]){"a", "b", "c", "n"}[i]);
    sonde_plugin p = plugin_for(c);
    assert_ok(sonde_assert(s, sonde_plug(s, &p, c->watched, WATCHED)));
}

/* ---- The slips ---- */

#define SLIP(name, call)                                                                           \
    static void name(culprit *c, sonde *view)                                                      \
    {                                                                                              \
        (void)c, (void)view;                                                                       \
        call;                                                                                      \
    }

SLIP(do_nothing, (void)0)
SLIP(give_up, sonde_fail(view, "the disk is full"))
SLIP(read_unwatched, sonde_watched(view, WATCHED))
SLIP(read_outer_term, sonde_get_bool(view, c->watched[A], &(int){0}))
SLIP(read_outer_context, sonde_get_bool(c->s, c->watched[A], &(int){0}))
SLIP(read_wrong_sort, sonde_get_bool(view, sonde_watched(view, NUMBER), &(int){0}))
SLIP(read_value, sonde_get_bool(view, sonde_watched(view, A), &(int){0}))
SLIP(read_truth, sonde_truth(view, A))
SLIP(use_stale_term,
     c->kept_term = sonde_not(view, c->calls++ ? c->kept_term : sonde_bool(view, 1)))
SLIP(free_context, sonde_free(c->s))
SLIP(free_view, sonde_free(view))
SLIP(reset_view, sonde_reset(view))
SLIP(solve_view, sonde_solve(view, SONDE_ANY))
SLIP(pop_context, sonde_pop(c->s))
SLIP(declare_in_view, sonde_int_var(view, "fresh"))
SLIP(imply_a, sonde_imply(view, A, 1))
SLIP(imply_number, sonde_imply(view, NUMBER, 1))
SLIP(imply_unwatched, sonde_imply(view, SIZE_MAX, 1))
SLIP(blame_b, sonde_blame(view, (size_t[]){B}, 1))
SLIP(blame_itself, sonde_blame(view, &c->explained, 1))
SLIP(blame_other, sonde_blame(view, (size_t[]){B + C - c->explained}, 1))
SLIP(blame_null, sonde_blame(view, NULL, 1))
SLIP(decide_a, sonde_decide(view, A, 0))
SLIP(decide_twice, (sonde_decide(view, A, 0), sonde_decide(view, B, 0)))
SLIP(decide_unwatched, sonde_decide(view, WATCHED, 0))
SLIP(add_false_lemma, sonde_add_lemma(view, sonde_bool(view, 0)))
SLIP(add_number_as_lemma, sonde_add_lemma(view, sonde_int(view, 1)))

static const struct {
    moment when;
    void (*slip)(culprit *c, sonde *view);
    const char *message;
} faults[] = {
    {IN_ACCEPTS, give_up, "plug-in 'culprit': the disk is full"},
    {IN_ASSIGN, give_up, "the disk is full"},
    {IN_BACKTRACK, give_up, "the disk is full"},
    {IN_EXPLAIN, give_up, "the disk is full"},
    {IN_ACCEPTS, read_unwatched, "no watched term 4"},
    {IN_ACCEPTS, read_outer_term, "not made from this view"},
    {IN_ACCEPTS, read_outer_context, "may use only the view"},
    {IN_ACCEPTS, read_wrong_sort, "sort Bool"},
    {IN_ACCEPTS, read_truth, "not in `accepts`"},
    {IN_ACCEPTS, add_false_lemma, "break its own lemma"},
    {IN_ACCEPTS, imply_a, "only in `propagate`"},
    {IN_ACCEPTS, free_context, "may use only the view"},
    {IN_ACCEPTS, free_view, "a view takes no"},
    {IN_ASSIGN, reset_view, "a view takes no"},
    {IN_ASSIGN, add_false_lemma, "only in `accepts` and `propagate`"},
    {IN_BACKTRACK, pop_context, "may use only the view"},
    {IN_PROPAGATE, read_value, "only a watched term that is assigned"},
    {IN_PROPAGATE, use_stale_term, "in this call"},
    {IN_PROPAGATE, solve_view, "a view takes no"},
    {IN_PROPAGATE, declare_in_view, "a view takes no"},
    {IN_PROPAGATE, imply_number, "no formula"},
    {IN_PROPAGATE, imply_unwatched, "no watched term"},
    {IN_PROPAGATE, blame_b, "not assigned"},
    {IN_PROPAGATE, blame_null, "null pointer"},
    {IN_PROPAGATE, decide_a, "only in `decide`"},
    {IN_PROPAGATE, add_number_as_lemma, "sort Bool"},
    {IN_EXPLAIN, do_nothing, "gave no reasons"},
    {IN_EXPLAIN, blame_itself, "no reason for itself"},
    {IN_EXPLAIN, blame_other, "assigned after"},
    {IN_DECIDE, decide_a, "assigned already"},
    {IN_DECIDE, decide_twice, "one decision at a time"},
    {IN_DECIDE, decide_unwatched, "no watched term"},
    {IN_DECIDE, blame_b, "only in `propagate` and `explain`"},
};

static void expect_recovery(culprit *c)
{
    c->slip = NULL;
    assert_sat(sonde_solve(c->s, SONDE_MAX));
    assert_string_equal(sonde_get_json(c->s, NULL),
                        "{\"a\":false,\"b\":true,\"c\":true,\"d\":true,\"n\":9}");
    sonde_free(c->s);
}

static void each_slip_is_an_error_that_names_it(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * (sizeof faults / sizeof *faults); i++) {
        culprit c = {.when = faults[i / 2].when, .slip = faults[i / 2].slip};
        set_stage(&c);
        if (i % 2)
            assert_ok(sonde_push(c.s)); /* so that the context's own solver searches */
        if (sonde_solve(c.s, SONDE_ANY) != SONDE_ERROR)
            fail_msg("no error: %s", faults[i / 2].message);
        assert_cause(c.s, SONDE_BAD_INPUT);
        assert_error(c.s, faults[i / 2].message);
        expect_recovery(&c);
    }
}

SLIP(give_up_late, if (c->calls-- == 0) give_up(c, view))

static sonde_status ask_to_the_end(sonde *s, sonde_choice choice, const char *command)
{
    const char *line;
    sonde_status status = command               ? sonde_run(s, command, NULL, NULL, NULL)
                          : choice <= SONDE_MAX ? sonde_solve(s, choice)
                                                : sonde_prepare(s, choice);
    for (int i = 0; i < 20 && (command ? status == SONDE_OK : status == SONDE_SAT); i++)
        if (command || choice > SONDE_MAX)
            status = command ? sonde_next_line(s, &line, NULL) : sonde_next(s);
    return status;
}

/* Many searches are optional, and go on after a failure within them. */
static void no_question_swallows_a_failure(void **state)
{
    (void)state;
    static const char *const commands[] = {"min", "bounds", "sample", "enumerate", "invalid"};
    int failures = 0;
    for (size_t i = 0; i <= SONDE_COVER + sizeof commands / sizeof *commands; i++) {
        for (int calls = 0; calls < 100; calls = 2 * calls + 1) {
            culprit c = {.when = IN_ACCEPTS, .slip = give_up_late, .calls = calls};
            set_stage(&c);
            const char *command = i > SONDE_COVER ? commands[i - SONDE_COVER - 1] : NULL;
            sonde_status status =
                ask_to_the_end(c.s, command ? SONDE_ANY : (sonde_choice)i, command);
            assert_int_equal(status == SONDE_ERROR, c.calls < 0);
            if (c.calls < 0)
                assert_error(c.s, "the disk is full");
            failures += c.calls < 0;
            expect_recovery(&c);
        }
    }
    assert_true(failures > 50);
}

SLIP(read_the_error, (sonde_watched(view, WATCHED), c->calls += sonde_error(view) != NULL))

static void a_failed_call_is_forgiven_if_the_plugin_asks_why(void **state)
{
    (void)state;
    culprit c = {.when = IN_ACCEPTS, .slip = read_the_error};
    set_stage(&c);
    assert_sat(sonde_solve(c.s, SONDE_ANY));
    assert_true(c.calls > 0);
    expect_recovery(&c);
}

static void expect_no_moves(sonde *view)
{
    assert_int_equal(sonde_watched(view, A), SONDE_NO_TERM);
    assert_int_equal(sonde_truth(view, A), -1);
    assert_int_equal(sonde_imply(view, A, 1), SONDE_ERROR);
    assert_int_equal(sonde_blame(view, NULL, 0), SONDE_ERROR);
    assert_int_equal(sonde_decide(view, A, 1), SONDE_ERROR);
    assert_int_equal(sonde_add_lemma(view, sonde_bool(view, 1)), SONDE_ERROR);
    assert_int_equal(sonde_fail(view, "why"), SONDE_ERROR);
}

static void only_a_view_in_its_call_takes_moves(void **state)
{
    (void)state;
    culprit c = {0};
    set_stage(&c);
    assert_sat(sonde_solve(c.s, SONDE_ANY));
    sonde_free(c.kept_view);
    expect_no_moves(c.kept_view);
    assert_error(c.kept_view, "lasts only until");
    expect_no_moves(c.s);
    assert_error(c.s, "found a context");
    expect_no_moves(NULL);
    expect_recovery(&c);
}

static void a_wrong_plugin_is_refused(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_bool_var(s, "x");
#define REFUSED(change, message)                                                                   \
    for (sonde_plugin p = plugin_for(NULL); p.size > 0; p.size = 0)                                \
    (change, assert_false(sonde_plug(s, &p, &x, 1)), assert_error(s, message))
    REFUSED(p.size = 8, "sizeof(sonde_plugin)");
    REFUSED(p.name = NULL, "null pointer");
    REFUSED(p.name = "a\nb", "one line");
    REFUSED(p.accepts = NULL, "needs `accepts`");
    REFUSED(p.backtrack = NULL, "needs `backtrack`");
    struct {
        sonde_plugin known;
        size_t later;
    } longer = {plugin_for(NULL), 1};
    longer.known.size = sizeof longer;
    assert_false(sonde_plug(s, &longer.known, &x, 1));
    assert_cause(s, SONDE_UNSUPPORTED);
    longer.later = 0;
    assert_true(sonde_plug(s, &longer.known, &x, 1));
    assert_false(sonde_plug(s, NULL, &x, 1));
    assert_false(sonde_plug(s, &longer.known, NULL, 1));
    assert_ok(sonde_parse(s, "(declare-const a (Array Int Int))"));
    REFUSED(x = sonde_find(s, "a"), "Bool, Int, Real, String or BitVec");
}

/* ---- Rules that never settle ---- */

static int alternates(void *calls, sonde *view)
{
    sonde_watched(view, 0);
    return ++*(int *)calls % 2;
}

static int rejects(void *user, sonde *view)
{
    (void)user;
    return sonde_watched(view, 0) == SONDE_NO_TERM;
}

static void add_lemmas_until_told(void *user, sonde *view)
{
    (void)user;
    sonde_term x = sonde_watched(view, 0);
    for (int64_t n = 0; sonde_add_lemma(view, sonde_ne(view, x, sonde_int(view, n))) == SONDE_OK;)
        n++;
}

static void add_one_more_lemma(void *calls, sonde *view)
{
    sonde_term n = sonde_int(view, ++*(int *)calls);
    sonde_add_lemma(view, sonde_ne(view, sonde_watched(view, 0), n));
}

static void expect_end(sonde *s, sonde_plugin p, sonde_status status, const char *message)
{
    int calls = 0;
    p.size = sizeof p;
    p.name = "endless";
    p.user = &calls;
    assert_ok(sonde_push(s));
    sonde_term x = sonde_int_var(s, "x");
    assert_ok(sonde_assert(s, sonde_plug(s, &p, &x, 1)));
    assert_int_equal(sonde_solve(s, SONDE_ANY), status);
    assert_error(s, message);
    assert_ok(sonde_pop(s));
    assert_sat(sonde_solve(s, SONDE_ANY));
}

static void a_verdict_that_changes_is_an_error(void **state)
{
    expect_end(*state, (sonde_plugin){.accepts = alternates}, SONDE_ERROR,
               "both accepted and rejected");
}

static void endless_rejections_end_in_unknown(void **state)
{
    assert_ok(sonde_set_option(*state, "smt.plugin-rejections", "300"));
    expect_end(*state, (sonde_plugin){.accepts = rejects}, SONDE_UNKNOWN, "rejected too many");
}

static void endless_lemmas_end_at_a_limit(void **state)
{
    assert_ok(sonde_set_option(*state, "smt.plugin-rejections", "0"));
    assert_ok(sonde_set_option(*state, "work", "200000"));
    expect_end(*state, (sonde_plugin){.accepts = rejects, .propagate = add_lemmas_until_told},
               SONDE_UNKNOWN, "work limit");
    expect_end(*state, (sonde_plugin){.accepts = rejects, .propagate = add_one_more_lemma},
               SONDE_UNKNOWN, "work limit");
    assert_ok(sonde_set_option(*state, "work", "0"));
    assert_ok(sonde_set_option(*state, "memory", "2"));
    expect_end(*state, (sonde_plugin){.accepts = rejects, .propagate = add_lemmas_until_told},
               SONDE_ERROR, "memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_slip_is_an_error_that_names_it),
        cmocka_unit_test(no_question_swallows_a_failure),
        cmocka_unit_test(a_failed_call_is_forgiven_if_the_plugin_asks_why),
        cmocka_unit_test(only_a_view_in_its_call_takes_moves),
        context_test(a_wrong_plugin_is_refused),
        context_test(a_verdict_that_changes_is_an_error),
        context_test(endless_rejections_end_in_unknown),
        context_test(endless_lemmas_end_at_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
