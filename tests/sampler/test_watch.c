/* The watch for dull rows, on rows that are made here and not by a sampler. */
#include "formats/smtlib/problem.h"
#include "query/watch/watch.h"
#include "terms/model.h"
#include "terms/sorts.h"
#include "tests/language/support.h"

enum { MOST_SLOTS = 64 };

/* Fills in a number for each slot: a Boolean is 0 or 1, and a string is given by `string_of`. */
typedef void (*row_maker)(rng *r, int64_t *slots);

static int64_t below(rng *r, int64_t bound)
{
    return (int64_t)rng_below(r, (uint64_t)bound);
}

static bool chance(rng *r, int percent)
{
    return below(r, 100) < percent;
}

/* "localhost" for -1, and otherwise the number's digits. */
static value string_of(pool *p, int64_t n)
{
    text written = text_in(p);
    if (n < 0)
        text_add(&written, "localhost");
    else
        text_add_int(&written, n);
    uint32_t *chars = pool_array(p, uint32_t, written.length);
    for (size_t i = 0; i < written.length; i++)
        chars[i] = (uint32_t)written.bytes[i];
    return value_string(chars, (uint32_t)written.length);
}

/* Its first element is the number, and all the others are random. */
static value buffer_of(pool *p, const problem *rules, sort of, int64_t n, rng *r)
{
    arena a = arena_in(p);
    value entry[] = {value_number(NUM_ZERO), value_number(num_of(n))};
    return table_of_sort(&a, rules->terms, of, value_number(num_of(below(r, 60000))), entry, 1);
}

static const problem *read_script(pool *p, const char *source)
{
    problem *rules = pool_make(p, problem);
    *rules = problem_in(p, terms_new(p));
    smtlib_read_problem(rules, source, strlen(source));
    return rules;
}

static const char *verdict_beside(pool *p, const char *source, row_maker make, uint32_t count,
                                  const sample_request *request, const bool *is_given)
{
    const problem *rules = *source == '(' ? read_script(p, source) : read_text(p, source);
    row_watch *w = watch_new(p, rules, NULL, request);
    model *judge = model_new(p, rules->terms);
    rng r = rng_seeded(1, 0);
    int64_t numbers[MOST_SLOTS] = {0};
    value row[MOST_SLOTS];
    while (count-- > 0) {
        make(&r, numbers);
        model_clear(judge);
        for (uint32_t i = 0; i < rules->slots.count; i++) {
            term variable = rules->slots.items[i].variable;
            sort of = sort_of(rules->terms, variable);
            row[i] = of == SORT_BOOL     ? value_bool(numbers[i])
                     : of == SORT_STRING ? string_of(p, numbers[i])
                                         : value_number(num_of(numbers[i]));
            if (sort_is_table(rules->terms, of))
                row[i] = buffer_of(p, rules, of, numbers[i], &r);
            model_set(judge, variable, row[i]);
        }
        vec_each (c, &rules->constraints)
            assert_true(model_holds(judge, c->formula));
        watch_add(w, row, is_given);
    }
    uint32_t terms_before = terms_count(rules->terms);
    text warnings = text_in(p);
    watch_write_warnings(w, &warnings);
    assert_int_equal(terms_count(rules->terms), terms_before);
    return text_string(&warnings);
}

static const char *verdict_on(pool *p, const char *source, row_maker make, uint32_t count,
                              const sample_request *request)
{
    return verdict_beside(p, source, make, count, request, NULL);
}

static const char *verdict(void **state, const char *source, row_maker make)
{
    return verdict_on(*state, source, make, WATCHED_ROWS, &(sample_request){0});
}

static void assert_says(const char *warnings, const char *start)
{
    if (strncmp(warnings, start, strlen(start)) != 0 || strchr(warnings, '\n')[1] != '\0')
        fail_msg("expected one line that starts with '%s', got '%s'", start, warnings);
}

/* ---- Crowded columns. The first slot keeps the rows apart. ---- */

#define ID "id: int in 0..999999999  "

static void often_seven(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = chance(r, 40) ? 7 : 8 + below(r, 40);
}

static void a_value_in_too_many_rows_is_named(void **state)
{
    assert_says(verdict(state, ID "x: int in 0..999", often_seven), "x is dull: it is 7 in ");
    assert_says(verdict(state, ID "x: int", often_seven), "x is dull: it is 7 in ");
}

static void a_column_with_little_room_is_not_named(void **state)
{
    assert_string_equal(verdict(state, ID "x: int in 0..60", often_seven), "");
    assert_string_equal(verdict(state, ID "x: int  require 0 < 2 * x < 120", often_seven), "");
    sample_request narrow = {.has_range = true, .range_high = num_of(60)};
    assert_string_equal(verdict_on(*state, ID "x: int", often_seven, WATCHED_ROWS, &narrow), "");
}

#define WORDS(width) "(declare-const id (_ BitVec 32)) (declare-const x (_ BitVec " #width "))"

static void never_three(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = below(r, 3);
}

static void few_words(rng *r, int64_t *slots)
{
    slots[0] = below(r, 20);
    slots[1] = below(r, 20);
}

static void bit_vectors_are_judged_like_integers_of_their_range(void **state)
{
    assert_says(verdict(state, WORDS(16), often_seven), "x is dull: it is 7 in ");
    assert_string_equal(verdict(state, WORDS(6), often_seven), "");
    assert_string_equal(verdict(state, WORDS(16) "(assert (bvult x #x0040))", often_seven), "");
    assert_says(verdict(state, WORDS(2), never_three), "x is dull: it is never 3 in ");
    assert_says(verdict(state, WORDS(9) "(assert (bvult x (_ bv4 9)))", never_three),
                "x is dull: it is never 3 in ");
    assert_string_equal(verdict(state, WORDS(2) "(assert (distinct x #b11))", never_three), "");
    assert_says(verdict(state, WORDS(16), few_words), "the rows are dull");
}

#define BUFFER(name, most)                                                                         \
    "(declare-const " #name " (Array (_ BitVec 32) (_ BitVec 16)))"                                \
    "(assert (bvule (select " #name " #x00000000) (_ bv" #most " 16)))"

static void a_buffer_is_judged_by_the_elements_that_are_read(void **state)
{
    assert_says(verdict(state, "(declare-const id (_ BitVec 32))" BUFFER(m, 9999), often_seven),
                "m[0] is dull: it is 7 in ");
    assert_says(verdict(state, BUFFER(m, 9999) BUFFER(n, 9999), few_words), "the rows are dull");
    assert_string_equal(verdict(state, BUFFER(m, 19) BUFFER(n, 19), few_words), "");
}

static void few_rows_are_not_judged(void **state)
{
    assert_string_equal(verdict_on(*state, ID "x: int", often_seven, 150, &(sample_request){0}),
                        "");
}

static void a_usual_value_is_not_named(void **state)
{
    assert_string_equal(verdict(state, ID "x: int  usually x == 7 40%", often_seven), "");
}

static void free_unless_flagged(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = rng_flip(r);
    slots[2] = slots[1] ? 0 : below(r, 1000);
}

static void capped(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = slots[0] / 1000000 < 500 ? slots[0] / 1000000 : 500;
}

static void a_value_that_a_choice_or_branch_ties_is_not_named(void **state)
{
    const char *untied = ID "free: bool  fee: int in 0..999";
    assert_says(verdict(state, untied, free_unless_flagged), "fee is dull");
    const char *tied = ID "free: bool  fee: int in 0..999  require free implies fee == 0";
    assert_string_equal(verdict(state, tied, free_unless_flagged), "");
    const char *cap = ID "pay: int  require pay == min(500, id div 1000000)";
    assert_string_equal(verdict(state, cap, capped), "");
}

static void present_as_zero(rng *r, int64_t *slots)
{
    free_unless_flagged(r, slots);
    slots[2] = 0;
}

static void present_and_varied(rng *r, int64_t *slots)
{
    free_unless_flagged(r, slots);
    slots[1] = !slots[1];
}

static void a_value_that_is_not_in_use_is_not_counted(void **state)
{
    const char *source = ID "x: optional int in 0..999";
    assert_says(verdict(state, source, present_as_zero), "x is dull: it is 0 in ");
    assert_string_equal(verdict(state, source, present_and_varied), "");
}

static void hundred_among_forty(rng *r, int64_t *slots)
{
    memset(slots, 0, MOST_SLOTS * sizeof *slots);
    slots[0] = 40;
    for (int i = 0; i < 100; i++)
        slots[1 + below(r, 40)]++;
}

static void columns_that_leave_each_other_no_room_are_not_named(void **state)
{
    const char *source = "xs: list(40) of int in 0..100  require sum(xs) == 100";
    assert_string_equal(verdict(state, source, hundred_among_forty), "");
}

static void half_local(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = rng_flip(r) ? -1 : below(r, 100000);
}

static void never_local(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = below(r, 100000);
}

static void a_branch_of_a_pattern_is_a_choice(void **state)
{
    const char *source = ID "host: string matches /localhost|\\d{1,5}/";
    assert_string_equal(verdict(state, source, half_local), "");
    assert_says(verdict(state, source, never_local),
                "host is dull: it never takes branch 1 of its pattern in 1000 rows");
    assert_says(verdict(state, ID "host: string matches /\\w{1,9}/", half_local),
                "host is dull: it is localhost in ");
}

static void seven_in_second_place(rng *r, int64_t *slots)
{
    slots[0] = 17000000 + below(r, 1000000);
}

static void a_free_position_of_a_code_counts_as_a_column(void **state)
{
    assert_says(verdict(state, "code: string matches /1\\d{7}/", seven_in_second_place),
                "code[1] is dull: it is 7 in 1000 of 1000 rows");
    const char *fixed = "code: string matches /1\\d{7}/  require int(code) div 1000000 == 17";
    assert_string_equal(verdict(state, fixed, seven_in_second_place), "");
}

/* ---- Starved cases ---- */

#define PLAN ID "plan: enum { free, team, firm }  "

static void seldom_third(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = chance(r, 2) ? 2 : below(r, 2);
}

static void never_third(rng *r, int64_t *slots)
{
    slots[0] = below(r, 1000000000);
    slots[1] = below(r, 2);
}

static void a_starved_case_is_named(void **state)
{
    assert_says(verdict(state, PLAN, seldom_third), "plan is dull: it is firm in ");
    assert_says(verdict(state, PLAN, never_third), "plan is dull: it is never firm in 1000 rows");
    assert_says(verdict(state, ID "n: int in {0, 1, 50}", never_third),
                "n is dull: it is never 50");
}

static void a_case_that_cannot_occur_or_is_meant_to_be_rare_is_not_named(void **state)
{
    assert_string_equal(verdict(state, PLAN "require plan == firm implies id < 0", never_third),
                        "");
    assert_string_equal(verdict(state, PLAN "usually plan != firm 98%", seldom_third), "");
}

static void one_of_twenty(rng *r, int64_t *slots)
{
    memset(slots, 0, MOST_SLOTS * sizeof *slots);
    slots[0] = 20;
    slots[1 + below(r, 20)] = true;
}

static void cases_that_compete_are_not_named(void **state)
{
    const char *source = "flags: list(20) of bool  require count(flags) == 1";
    assert_string_equal(verdict(state, source, one_of_twenty), "");
    assert_non_null(strstr(verdict(state, "flags: list(20) of bool", one_of_twenty),
                           "further columns are dull too\n"));
}

/* ---- Repeats and near copies ---- */

static void one_of_two_hundred(rng *r, int64_t *slots)
{
    slots[0] = below(r, 200);
}

static void rows_that_repeat_are_named_only_if_there_are_others(void **state)
{
    assert_says(verdict(state, ID, one_of_two_hundred), "the rows are dull: only 200 of 1000");
    assert_string_equal(verdict(state, "x: int in 0..199", one_of_two_hundred), "");
}

static void often_near_an_end(rng *r, int64_t *slots)
{
    slots[0] = chance(r, 60) ? below(r, 1000000000)
               : rng_flip(r) ? below(r, 30)
                             : 999999999 - below(r, 30);
}

static void rows_that_repeat_at_the_edges_are_named(void **state)
{
    assert_says(verdict(state, ID, often_near_an_end), "the rows are dull");
}

static void off_or_any(rng *r, int64_t *slots)
{
    bool is_on = rng_flip(r);
    slots[0] = 30;
    for (int i = 1; i <= 30; i++)
        slots[i] = is_on && rng_flip(r);
    slots[31] = is_on;
}

static void a_row_that_a_choice_fixes_may_repeat(void **state)
{
    const char *source = "flags: list(30) of bool  on: bool  require any(flags) implies on";
    assert_string_equal(verdict(state, source, off_or_any), "");
}

static void one_step_away(rng *r, int64_t *slots)
{
    slots[0] = 8;
    slots[1 + below(r, 8)] = below(r, 1000);
}

static void near_copies_of_the_row_before_are_named(void **state)
{
    const char *source = "xs: list(8) of int in 0..999  require sum(xs) < 8000";
    assert_says(verdict(state, source, one_step_away), "xs[0], xs[1], xs[2], xs[3] and 4 more are");
}

/* ---- Given values ---- */

static const char *verdict_given(void **state, const char *source, row_maker make, uint32_t given)
{
    bool is_given[MOST_SLOTS] = {false};
    is_given[given] = true;
    return verdict_beside(*state, source, make, WATCHED_ROWS, &(sample_request){0}, is_given);
}

static void a_given_column_is_not_judged(void **state)
{
    assert_string_equal(verdict_given(state, ID "x: int", often_seven, 1), "");
    assert_says(verdict_given(state, ID "x: int", often_seven, 0), "x is dull: it is 7 in ");
}

static void often_seven_below_fifty(rng *r, int64_t *slots)
{
    often_seven(r, slots);
    slots[2] = 50;
}

static void never_three_below_fifty(rng *r, int64_t *slots)
{
    never_three(r, slots);
    slots[2] = 50;
}

static void the_room_is_what_the_given_values_leave(void **state)
{
#define LIMITED(type, rule) ID "x: " type "  limit: int  require " rule
    assert_string_equal(
        verdict_given(state, LIMITED("int", "0 <= x <= limit"), often_seven_below_fifty, 2), "");
    assert_says(
        verdict_given(state, LIMITED("int", "0 <= x <= 9 * limit"), often_seven_below_fifty, 2),
        "x is dull: it is 7 in ");
    assert_string_equal(
        verdict_given(state, LIMITED("int in 0..3", "20 * x <= limit"), never_three_below_fifty, 2),
        "");
    assert_says(
        verdict_given(state, LIMITED("int in 0..3", "10 * x <= limit"), never_three_below_fifty, 2),
        "x is dull: it is never 3 in ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_value_in_too_many_rows_is_named),
        pool_test(a_column_with_little_room_is_not_named),
        pool_test(bit_vectors_are_judged_like_integers_of_their_range),
        pool_test(a_buffer_is_judged_by_the_elements_that_are_read),
        pool_test(few_rows_are_not_judged),
        pool_test(a_usual_value_is_not_named),
        pool_test(a_value_that_a_choice_or_branch_ties_is_not_named),
        pool_test(a_value_that_is_not_in_use_is_not_counted),
        pool_test(columns_that_leave_each_other_no_room_are_not_named),
        pool_test(a_branch_of_a_pattern_is_a_choice),
        pool_test(a_free_position_of_a_code_counts_as_a_column),
        pool_test(a_starved_case_is_named),
        pool_test(a_case_that_cannot_occur_or_is_meant_to_be_rare_is_not_named),
        pool_test(cases_that_compete_are_not_named),
        pool_test(rows_that_repeat_are_named_only_if_there_are_others),
        pool_test(rows_that_repeat_at_the_edges_are_named),
        pool_test(a_row_that_a_choice_fixes_may_repeat),
        pool_test(near_copies_of_the_row_before_are_named),
        pool_test(a_given_column_is_not_judged),
        pool_test(the_room_is_what_the_given_values_leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
