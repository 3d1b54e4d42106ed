/* Problems too large for brute force, whose distributions are known in closed form. */
#include "tests/support.h"

#include "formats/sonde/read.h"
#include "sampler/enumerate/enumerator.h"
#include "terms/model.h"

#include <math.h>

/* The text ends in `require event: ...`, which is taken off the constraints to be watched. */
typedef struct {
    problem problem;
    term event;
} experiment;

static experiment *read_experiment(pool *p, const char *source)
{
    experiment *e = pool_make(p, experiment);
    e->problem = problem_in(p, terms_new(p));
    spec_read_problem(&e->problem, source, strlen(source), 0);
    constraint last = vec_pop(&e->problem.constraints);
    assert_string_equal(last.name, "event");
    e->event = last.formula;
    return e;
}

static double share_of_event(experiment *e, sampler *s, int rows)
{
    model *m = model_new(e->problem.pool, e->problem.terms);
    int hits = 0;
    assert_int_equal(sampler_answer(s), ANSWER_SAT);
    for (int i = 0; i < rows; i++) {
        const value *row = sampler_draw(s);
        model_clear(m);
        for (uint32_t k = 0; k < e->problem.slots.count; k++)
            model_set(m, e->problem.slots.items[k].variable, row[k]);
        hits += model_holds(m, e->event);
    }
    assert_int_equal(e->problem.pool->env->counters.sample_redraws, 0);
    return (double)hits / rows;
}

static void expect_share(pool *p, const char *source, double share, bool exact)
{
    enum { ROWS = 8000 };
    experiment *e = read_experiment(p, source);
    sampler *s = sampler_new(p, &e->problem, &(sample_request){.mode = SAMPLE_UNIFORM, .seed = 1});
    double seen = share_of_event(e, s, ROWS);
    group_report first = sampler_describe(s, 0);
    if (fabs(seen - share) > (exact ? 4.5 : 7) * sqrt(share * (1 - share) / ROWS) ||
        first.exact != exact)
        fail_msg("%s: share %.4f, not %.4f, from %s (exact: %d)", source, seen, share, first.engine,
                 first.exact);
}

typedef struct {
    const char *source;
    double share;
} closed_form;

static void expect_exact_shares(pool *p, const closed_form *forms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_share(p, forms[i].source, forms[i].share, true);
}

static void exact_engines_match_closed_forms(void **state)
{
    static const closed_form forms[] = {
        {"a: int in 0..999999999 b: int in 0..999999999 c: int in 0..999999999 "
         "d: int in 0..999999999 e: int in 0..999999999 f: int in 0..999999999 "
         "require f <= b <= d <= a <= e <= c require event: f > 100000000",
         0.531441},
        {"xs: list(12..12) of int in 0..1000000 require sum(x for x in xs) >= 11999000 "
         "require event: xs[3] <= 999900",
         0.28474},
        {"xs: list(20..20) of int in 1..20 require distinct(x for x in xs) require event: xs[7] <= "
         "5",
         0.25},
        {"x: real y: real require -1 <= x + y <= 1 require -1 <= x - y <= 1 require event: x > 0.5",
         0.125},
        {"x: real in 0..1 y: real in 0..1000000000 require x == 0 or y < 1 require event: y < 0.5",
         0.5},
        {"x: real in -1..1 y: real in -1..1 require x * x + y * y <= 1 require event: x * x + y * "
         "y <= 0.25",
         0.25},
        {"x: int in 0..1000000000000 y: int in 0..1000000000000 "
         "require (x + 3 * y) mod 1000003 == 17 and x < y require event: y < 500000000000",
         0.25},
        {"x: int in 1..1000000 y: int in 1..1000000 require x * y == 720720 require event: x mod 2 "
         "== 1",
         0.2},
        {"x: real in 0..1 y: real in 0..1 z: real in 0..1 require 3 * x + 3 * y + 3 * z == 1 "
         "require event: 6 * x > 1",
         0.25},
        {"x: int in 0..9999999999999999999999999999999999999999 "
         "require event: x < 1000000000000000000000000000000000000000",
         0.1},
        {"x: int y: int require x > 0 and y > x require event: x > 1073741824", 0.25},
        {"n: int in 1..3 s: string matches /[ab]{1,3}/ require length(s) == n require event: n == "
         "3",
         8.0 / 14},
        {"x: int in 0..99 y: int in 0..99 require x < y usually x > 90 70% require event: x > 90",
         0.7},
    };
    expect_exact_shares(*state, forms, sizeof forms / sizeof *forms);
}

#define TOP "0xffffffffffffffffffffffffffffffff"
#define HALF "0x80000000000000000000000000000000"

static void wide_numbers_are_uniform(void **state)
{
    static const closed_form forms[] = {
        {"x, y: int in 0.." TOP " require x < y require event: x > " HALF, 0.25},
        {"a, b, c, d, e, f, g, h: int in 0.." TOP " require a < b < c < d < e < f < g < h "
         "require event: 10 * a > " TOP,
         0.430467},
        {"x, y: int in 0.." TOP " require 0 <= y - x <= 4 require event: x == y and x > " HALF,
         0.1},
        {"x, y: int in 0.." TOP " require 3 * x + 5 * y == " TOP " require event: 6 * x > " TOP,
         0.5},
        {"x: int in 0.." TOP
         " require x mod 4096 == 0 require event: x mod 8192 == 0 and x > " HALF,
         0.25},
        {"x: int in 0.." TOP " require x mod " HALF " < 2 require event: x == 1", 0.25},
        {"x: optional int in 1.." HALF " y: optional int in 0.." TOP
         " require (x == none) != (y == none) require event: y == none",
         1.0 / 3},
        {"x, y: int in 1..0xfffffffffffffff z: int require z == x * y require event: x < "
         "0x800000000000000",
         0.5},
        {"x, y: real in 0.." TOP " require x < y require event: x > " HALF, 0.25},
    };
    if (!num_can_be_big())
        skip();
    expect_exact_shares(*state, forms, sizeof forms / sizeof *forms);
}

static void maps_and_optional_strings_are_uniform(void **state)
{
    static const closed_form forms[] = {
        {"m: map(0..4) of string in {\"a\", \"b\", \"c\", \"d\", \"e\", \"f\"} to bool "
         "require event: length(m) == 4",
         240.0 / 473},
        {"m: map(0..3) of string matches /[ab]{1,2}/ to bool require event: length(m) == 3",
         160.0 / 233},
        {"m: map(0..6) of string matches /[a-z]{9}/ to int in 0..9 "
         "require event: length(m) == 6 and keys(m)[0] >= \"c\"",
         0.618625},
        {"m: map(0..3) of string matches /[a-z]{3}/ to bool require \"abc\" in m "
         "require event: length(m) == 3 and keys(m)[2] < \"n\"",
         0.25},
        {"s: optional string matches /[ab]{1,100}/ require event: length(s) == 100", 0.5},
        {"s: optional string matches /[a-z]{20}/ t: optional string matches /[a-z]{20}[XYZ]/ "
         "require (s == none) != (t == none) require event: t == none",
         0.25},
    };
    if (!num_can_be_big())
        skip();
    expect_exact_shares(*state, forms, sizeof forms / sizeof *forms);
}

static void pieces_of_reals_weigh_by_their_true_size(void **state)
{
    static const closed_form forms[] = {
        {"x, y: real in 0..1 require y == 100 * x or y == 0 require event: y == 0", 0.5},
        {"x, y: real in 0..1 require 3 * y == 4 * x or x == 1 require event: x == 1", 1 / 2.25},
        {"x, y, z: real in 0..1 require x + y + z == 1 or z == 0 require event: z == 0", 0.535898},
        {"x: real in 0..2 y: real require y == if x < 1 then 0 else 10 * (x - 1) require event: x "
         "< 1",
         0.090499},
        {"x, y: real in 0..1 n: int in 0..1 require y == n * x require event: n == 0", 0.414214},
    };
    expect_exact_shares(*state, forms, sizeof forms / sizeof *forms);
    expect_share(*state, "x: real in 0..10 y: real require y == x * x require event: x < 5", 0.256,
                 false);
}

static void the_walk_is_close_to_uniform_and_says_it_is_approximate(void **state)
{
    options *o = &((pool *)*state)->env->options;
    o->sample_plan_effort = 0;
    o->sample_exact_cost = 1;
    expect_share(*state,
                 "x: int in 0..99999999 y: int in 0..99999999 "
                 "require (x < 1000 and y < 1000) or (x >= 99998000 and y >= 99999000) "
                 "require event: x < 500",
                 1.0 / 6, false);
}

static void spread_shows_rare_cases_within_a_few_rows(void **state)
{
    static const char *const events[] = {
        "x == 123456 and y == 654321", "x + y == 1000000", "x == 0", "y > 4294967296", "y < 10",
    };
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        text source = text_in(*state);
        text_format(&source,
                    "x: int in 0..1000000 y: int require y >= 0 "
                    "require x + y >= 1000000 or (x == 123456 and y == 654321) require event: %s",
                    events[i]);
        experiment *e = read_experiment(*state, text_string(&source));
        if (share_of_event(e, sampler_new(*state, &e->problem, &(sample_request){0}), 60) == 0)
            fail_msg("no row with %s", events[i]);
    }
}

static void counts_are_exact_beyond_what_can_be_listed(void **state)
{
    experiment *e =
        read_experiment(*state, "a: int in 1..1000000 b: int in 1..1000000 c: int in 1..1000000 "
                                "require a < b < c require event: a > 1");
    arena a = arena_in(*state);
    enumerator *rows =
        enumerator_new(*state, &e->problem, (bool[]){true, true, true}, &(sample_request){0});
    assert_int_equal(enumerator_count(rows, &a).top, 166666166667000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(exact_engines_match_closed_forms),
        pool_test(wide_numbers_are_uniform),
        pool_test(maps_and_optional_strings_are_uniform),
        pool_test(pieces_of_reals_weigh_by_their_true_size),
        pool_test(the_walk_is_close_to_uniform_and_says_it_is_approximate),
        pool_test(spread_shows_rare_cases_within_a_few_rows),
        pool_test(counts_are_exact_beyond_what_can_be_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
