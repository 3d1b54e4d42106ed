/* What expressions and patterns mean, and that rows correspond one to one with users' values. */
#include "tests/language/support.h"

#include "base/random.h"
#include "smt/solver.h"
#include "terms/build.h"
#include "terms/calendar.h"

#include <stdio.h>

static uint32_t count_rows(pool *parent, const char *source)
{
    pool *p = pool_new(parent);
    problem *of = read_text(p, source);
    term_store *ts = of->terms;
    solver *s = solver_new(p, ts);
    vec_each (c, &of->constraints)
        solver_assert(s, c->formula);
    uint32_t count = 0;
    answer found;
    for (; (found = solver_check(s, NULL, 0)) == ANSWER_SAT && count < 1000; count++) {
        term differs = FALSE_TERM;
        vec_each (one, &of->slots) {
            value v = model_eval(solver_model(s), one->variable);
            term constant = value_to_term(ts, sort_of(ts, one->variable), v);
            differs = term_or(ts, differs, term_ne(ts, one->variable, constant));
        }
        solver_assert(s, differs);
    }
    if (found == ANSWER_UNKNOWN)
        fail_msg("%s\nis undecided: %s", source, solver_reason(s));
    pool_free(p);
    return count;
}

typedef struct {
    const char *source;
    uint32_t rows;
} census;

static void expect_counts(pool *p, const census *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t rows = count_rows(p, cases[i].source);
        if (rows != cases[i].rows)
            fail_msg("%s\nhas %u rows, not %u", cases[i].source, rows, cases[i].rows);
    }
}

static void each_value_of_a_type_is_one_row(void **state)
{
    static const census cases[] = {
        {"", 1},
        {"a, b: bool", 4},
        {"x: int in {1..3, 10, 2}", 4},
        {"x: decimal(1) in -0.2..0.2", 5},
        {"enum E {a, b, c} x: E", 3},
        {"enum E {a, b, c} x: E in {a, c}", 2},
        {"enum E {none, in, or} x: E require x != none and x != in", 1},
        {"enum E {a, none} x: E b: bool require x == if b then none else a", 2},
        {"enum E {a, none} x: optional E require x == none or x == E.none", 2},
        {"d: date in 2024-02-27..2024-03-01", 4},
        {"d: date in 9999-12-30..", 2},
        {"t: time in 23:59..", 60},
        {"t: datetime in 2024-01-01T23:59:50..2024-01-01", 10},
        {"x: optional int in 1..9", 10},
        {"xs: list(0..3) of bool", 15},
        {"xs: list(2) of optional bool", 9},
        {"xs: list(0..2) of list(1..2) of bool", 43},
        {"xs: optional list(1..2) of int in 5..6", 7},
        {"enum E {a, b, c} m: map(0..3) of E to bool", 27},
        {"enum E {a, b, c} m: map(1..9) of E to int in 1..1", 7},
        {"m: map(2) of int in 1..4 to bool", 24},
        {"m: list(0..1) of map(2) of bool to bool", 5},
        {"record P {x, y: bool} m: map(2) of P to int in 0..0", 6},
        {"record P {x: bool, y: optional bool} p: optional P", 7},
        {"const some = {2, 3, 5} x: int in some", 3},
        {"type Small = int in 0..2 xs: list(1..2) of Small", 12},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void each_string_is_one_row(void **state)
{
    static const census cases[] = {
        {"s: string in {\"a\", \"\", \"é\"}", 3},
        {"s: string matches /[ab]{1,2}/", 6},
        {"s: optional string(2) matches /a*|b+/", 3},
        {"xs: list(0..2) of string matches /x[01]/", 7},
        {"m: map(0..3) of string in {\"b\", \"ab\", \"a\"} to int in 0..0", 8},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void a_comparison_without_a_value_is_false(void **state)
{
    static const census cases[] = {
        {"x: optional int in 1..3 require x != 2", 2},
        {"x: optional int in 1..3 require not (x == 2)", 3},
        {"x: optional int in 1..3 require x == none", 1},
        {"x: optional int in 1..3 require x not in {1}", 2},
        {"x: optional int in 1..3 require x in {none, 1}", 2},
        {"x, y: optional bool require x == y", 2},
        {"x: optional bool require not x", 2},
        {"xs: list(0..2) of bool require xs[1] == xs[1]", 4},
        {"xs: list(1..2) of bool i: int in -1..2 require xs[i]", 5},
        {"enum E {a, b} m: map(0..2) of E to bool require m[b] == m[b]", 6},
        {"x: int in -1..1 require 4 div x == 4 div x", 2},
        {"x: int in -1..1 require 1 / x < 5", 2},
        {"x: int in 0..1 require (if x == 0 then 7 else 7 mod x) >= 0", 2},
        {"xs: list(0..1) of int in 1..2 require max(xs) < 9", 2},
        {"xs: list(1) of optional int in 1..2 require sum(xs) < 9", 2},
        {"xs: list(1) of optional int in 1..2 require sum(x for x in xs if x != none) < 9", 3},
        {"record R {a: bool} r: optional R require r.a == r.a", 2},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void a_function_that_tests_a_none_is_false_as_an_operator_is(void **state)
{
    static const census cases[] = {
        {"s: optional string in {'a'} b: bool require b == ('a' in s)", 2},
        {"s: optional string in {'a'} b: bool require b == contains(s, 'a')", 2},
        {"s: optional string in {'a'} require starts_with(s, 'a') == false", 1},
        {"s: optional string in {'a'} require ends_with('a', s) != true", 1},
        {"xs: optional list(1) of bool require all(xs) == false", 2},
        {"xs: optional list(1) of bool require any(not x for x in xs) == false", 2},
        {"x, y: optional bool require distinct(x, y) == false", 7},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void a_for_runs_over_the_characters_of_a_string(void **state)
{
    static const census cases[] = {
        {"s: string matches /[ab]{0,3}/ require count(c == 'a' for c in s) == 2", 4},
        {"s: string matches /[1-3]{1,2}/ require all(int(c) > i + 1 for i, c in s)", 4},
        {"s: string(0..3) matches /[ab]*/ require all(s[i] != s[i + 1] for i in 0..length(s) - 2)",
         7},
        {"x: string matches /[a-e]/ require any(c == x for c in 'bad')", 3},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void a_part_of_a_none_is_none(void **state)
{
    static const census cases[] = {
        {"record R {a: optional bool} r: optional R require r.a == none", 2},
        {"record R {a: optional bool} r: optional R require r.a != none", 2},
        {"record R {a: bool} r: optional R require r.a == none", 1},
        {"record R {a: optional bool} r: optional R require r == R {}", 1},
        {"record R {a: bool} record S {r: R} s: optional S require s.r.a in {none, true}", 2},
        {"record R {a: bool} r: optional R require [r.a] == [none]", 1},
        {"record R {a: bool} r: optional R require length({r.a: 1}) == 1", 2},
        {"enum E {none, a} record R {e: E} r: optional R require r.e == none", 1},
        {"xs: optional list(0..1) of optional bool require xs[0] == none", 2},
        {"xs: optional list(1) of bool require last(xs) == none", 1},
        {"m: optional map(1) of bool to bool require m[true] == none", 1},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void the_line_may_go_on_after_an_open_range(void **state)
{
    static const census cases[] = {
        {"x: int in 1.. require x < 4", 3},
        {"x: int in 1.. b: bool require x < 4", 6},
        {"x: int in 1.. let y = x + 1 require y < 4", 2},
        {"x: int in 1..4 require x in 3.. require (x < 4)", 1},
        {"x: int in 1..4 prefer x in 3.. weight 2 usually x in 2.. 60%", 4},
        {"const type = 3 x: int in 1.. type require x > 1", 2},
        {"const weight = 2 x: int in 1..4 prefer x in 1 .. weight weight 3", 4},
        {"const input = 2 x: int in 0..4 require x days in 1 day .. input days", 2},
        {"x: int in 1.. let days = x + 1 require days < 4", 2},
        {"const n = 3 record R { a: int in 1.. n, b: bool } r: R", 6},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void rules_range_over_the_elements_in_use(void **state)
{
    static const census cases[] = {
        {"xs: list(0..3) of int in 1..3 require distinct(xs)", 16},
        {"xs: list(0..3) of int in 1..3 require sum(xs) == 3", 4},
        {"xs: list(0..2) of int in 1..3 require all(x > 1 for x in xs)", 7},
        {"xs: list(0..2) of int in 1..3 require 1 in xs", 6},
        {"xs: list(0..2) of int in 1..3 require count(x == 1 for x in xs) == 1", 5},
        {"xs: list(0..3) of int in 1..3 require all(xs[i] < xs[i + 1] for i in 0..length(xs) - 2)",
         8},
        {"xs: list(0..3) of int in 1..3 require all(xs[i - 1] < x for i, x in xs if i > 0)", 8},
        {"xs: list(3) of int in 1..4 "
         "require all(x > max(xs[j] for j in 0..i - 1) for i, x in xs if i > 0)",
         4},
        {"x: int in 0..3 require not (x >= min(i for i in 1..0))", 4},
        {"xs, ys: list(0..2) of bool require xs == ys", 7},
        {"xs, ys: list(0..2) of int in 1..2 require xs + ys == [1, 2]", 3},
        {"xs: list(0..3) of bool require xs[1..] == [true]", 2},
        {"xs: list(0..3) of bool i: int in 0..2 require remove(xs, i) == [true]", 4},
        {"xs: list(0..2) of int in 1..3 require first(xs) < last(xs)", 3},
        {"xs: list(0..2) of int in 1..3 require min(xs) == 2", 4},
        {"m: map(0..2) of int in 1..3 to int in 1..2 require all(k == v for k, v in m)", 4},
        {"m: map(0..2) of int in 1..3 to bool require remove(m, 2) == {3: true}", 3},
        {"m: map(0..2) of int in 1..3 to bool a, b: int in 1..3 require m == {a: true, b: false}",
         9},
        {"enum A {p, q} enum B {q, r} a: A b: B require a == q and b in {q}", 1},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void the_solver_reasons_about_dates_and_decimals(void **state)
{
    static const census cases[] = {
        {"d: date in 1896-01-01..1908-12-31 require month(d) == 2 and day(d) == 29", 3},
        {"d: date require year(d) == 2026 and day(d) == 13 and weekday(d) == 5", 3},
        {"d: date in 2023-01-01..2023-12-31 require d + 1 month == 2023-02-28", 4},
        {"d: date in 2000-01-01..2010-01-01 require d + 18 years == 2022-02-28", 2},
        {"t: time require hour(t) == 23 and minute(t) == 59 and second(t) > 56", 3},
        {"x: decimal(2) in -1..1 require round(x, 1) == 0", 9},
        {"x: decimal(2) in -1..1 require round(x / 3, 1) == -0.1", 30},
        {"x, y: int in -3..3 require x / y >= 1.5", 6},
        {"x, y: int in -3..3 require 1 > x / y", 30},
        {"x, y: int in -3..3 require -0.5 == x / y", 2},
        {"x, y: int in -3..3 require abs(x) < y", 9},
        {"x, y: int in -3..3 require abs(x) <= abs(y)", 31},
        {"x: decimal(2) in 0..1 require x mod 0.25 == 0", 5},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static bool holds(pool *parent, const char *condition)
{
    pool *p = pool_new(parent);
    text source = text_in(p);
    text_format(&source, "enum E {a, b} record R {n: int, o: optional E} require %s", condition);
    problem *of = read_text(p, text_string(&source));
    bool truth = model_holds(model_new(p, of->terms), of->constraints.items[0].formula);
    pool_free(p);
    return truth;
}

static void constants_compute_as_the_manual_says(void **state)
{
    static const char *const facts[] = {
        "1 + 2 * 3 - -4 == 11 == 1_1",
        "not 1 < 3 < 2",
        "false implies false implies false",
        "true or false and false",
        "0.1 + 0.2 == 0.3 and 1e3 == 1000 and 25e-2 == 1 / 4 and 0xff == 255",
        "1 / 3 * 3 == 1 and 7 / 2 == 3.5",
        "-7 div 2 == -4 and -7 mod 2 == 1",
        "round(2.5) == 3 and round(-2.5) == -3 and round(1.005, 2) == 1.01",
        "round(2 / 3, 2) == 0.67 and floor(-0.5) == -1 and ceil(0.01, 1) == 0.1",
        "abs(-1.5) == max(1, 1.5, -2) and min([3, 2]) == 2",
        "99999999999999999999 * 10 + 10 == 1e21",
        "(if false then 1 else if true then 2.5 else 3) == 2.5",
        "2024-01-31 + 1 month == 2024-02-29 and 2024-02-29 - 1 year == 2023-02-28",
        "2024-03-01 - 2024-02-01 == 29 days == 29 and 1 week == 168 hours",
        "2024-01-01T23:30 + 1.5 hours == 2024-01-02 01:00:00",
        "2024-01-31T08:00 + 1 month == 2024-02-29T08:00",
        "2024-01-01T23:30 <= 2024-01-01 and time(1969-12-31T09:30) == 9:30",
        "(10:30 - 09:00) / 1 hour == 1.5 and hour(23:00 + 2 hours) == 1",
        "weekday(2026-12-25) == 5 and year(0001-01-01) == 1",
        "length(\"né\\u{1F600}\") == 3 and 'a' + \"b\" == \"ab\" and \"ab\" < \"b\"",
        "\"abc\"[1] == \"b\" and \"abc\"[1..] == \"bc\" and not \"abc\"[3] == \"\"",
        "starts_with(\"abc\", \"ab\") and ends_with(\"abc\", \"bc\") and \"b\" in \"abc\"",
        "string(-12) == \"-12\" and int(\"007\") == 7 and string(b) == \"b\"",
        "a < b and E.b == b",
        "R {n: 1} == R {o: none, n: 1} and R {n: 1, o: b}.o == b",
        "keys({2: a, 1: b}) == [1, 2] and values({2: a, 1: b}) == [b, a]",
        "sum(i * j for i in 1..3 for j in 1..i) == 25 and sum([]) == 0",
        "1 ≤ 2 ≠ 3",
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!holds(*state, facts[i]))
            fail_msg("%s", facts[i]);
}

static void patterns_match_whole_strings(void **state)
{
    static const char *const cases[][3] = {
        /* a pattern, a string that matches, and one that does not */
        {"/[A-Z]{3}-\\d{4}/", "ABC-1234", "ABC-12345"},
        {"/^ab|cd$/", "cd", "abd"},
        {"/a(?:b|c)*?d+/", "abcbdd", "abc"},
        {"/(?<year>\\d{2,})x{,1}/", "123x", "1x"},
        {"/[^a-c\\d]/", "é", "5"},
        {"/[]a-]\\/[/]/", "]//", "b//"},
        {"/\\w\\W\\s\\S/", "_- x", "_a x"},
        {"/a.b/", "a.b", "a\\nb"},
        {"/a.b/s", "a\\nb", "ab"},
        {"/[^x]é/i", "yÉ", "Xé"},
        {"/ёłÿ/i", "ЁŁŸ", "ЕŁŸ"},
        {"/[ā-ă]ǆςk𐐀/i", "Āǅσ\u212a𐐨", "ĄǅΣK𐐨"},
        {"/[^\u017f]/i", "t", "S"},
        {"/ßi/i", "ẞI", "ßİ"},
        {"/[[:upper:]]\\W/i", "a\u212a", "ak"},
        {"/[[:upper:][:digit:]]+/", "A1", "a1"},
        {"/\\x41\\u00e9\\u{1F600}\\t/", "Aé😀\\t", "Aé😀"},
        {"/(?=.*\\d)(?!.*abc).{4,}/", "xyz1", "1abcd"},
        {"/(?=.{2}$)a*/", "aa", "aaa"},
        {"/ab{0}(|c)/", "a", "ab"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text condition = text_in(*state);
        text_format(&condition, "\"%s\" matches %s and \"%s\" not matches %s", cases[i][1],
                    cases[i][0], cases[i][2], cases[i][0]);
        if (!holds(*state, text_string(&condition)))
            fail_msg("%s", text_string(&condition));

        text source = text_in(*state);
        text_format(&source, "s: optional string matches %s", cases[i][0]);
        problem *of = read_text(*state, text_string(&source));
        model *unused = model_new(*state, of->terms);
        slot string = of->slots.items[1];
        model_set(unused, string.variable, value_of_constant(of->terms, string.idle));
        vec_each (c, &of->constraints)
            assert_true(model_holds(unused, c->formula));
    }
}

static void the_calendar_agrees_with_counting_days(void **state)
{
    term_store *ts = terms_new(*state);
    model *m = model_new(*state, ts);
    term d = term_var(ts, SORT_INT, "d");
    term parts[] = {term_year(ts, d), term_month(ts, d), term_day(ts, d), term_weekday(ts, d)};
    civil_date date = {1, 1, 1};
    for (int64_t days = FIRST_DATE; days <= LAST_DATE; days++) {
        civil_date found = calendar_date(days);
        if (calendar_days(date) != days || memcmp(&found, &date, sizeof date) != 0)
            fail_msg("%d-%d-%d", date.year, date.month, date.day);
        bool is_last = date.day == calendar_month_length(date.year, date.month);
        if (days % 997 == 0 || (date.year % 100 == 0 && date.month <= 3)) {
            model_clear(m);
            model_set(m, d, value_number(num_of(days)));
            assert_int_equal(model_number(m, parts[0]).top, date.year);
            assert_int_equal(model_number(m, parts[1]).top, date.month);
            assert_int_equal(model_number(m, parts[2]).top, date.day);
            assert_int_equal(model_number(m, parts[3]).top, (days - FIRST_DATE) % 7 + 1);
        }
        date.year += is_last && date.month == 12;
        date.month = is_last ? date.month % 12 + 1 : date.month;
        date.day = is_last ? 1 : date.day + 1;
    }
    assert_int_equal(date.year, 10000);
}

/* The last rule must hold at random values of the slots, which may leave their declared ranges. */
static void expect_identity(pool *p, const char *source)
{
    enum { ROUNDS = 3000 };
    problem *of = read_text(p, source);
    model *m = model_new(p, of->terms);
    rng random = rng_seeded(1, 0);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        model_clear(m);
        uint32_t reach = 1 + round % 14;
        vec_each (one, &of->slots) {
            int64_t n = (int64_t)rng_below(&random, 2 * reach + 1) - reach;
            if (one->kind == SLOT_ENUM || one->kind == SLOT_LENGTH)
                n = (int64_t)rng_below(&random, one->kind == SLOT_ENUM ? one->label_count : 10);
            bool is_flag = sort_of(of->terms, one->variable) == SORT_BOOL;
            model_set(m, one->variable, is_flag ? value_bool(n > 0) : value_number(num_of(n)));
        }
        if (!model_holds(m, vec_last(&of->constraints).formula))
            fail_msg("%s\nfails in round %u", source, round);
    }
}

static void distinct_is_exact_outside_the_declared_ranges_too(void **state)
{
    static const char *const elements[] = {
        "int in 1..3",
        "int",
        "real in 0.5..2",
        "enum {a, b, c, d, e, f, g}",
        "bool",
        "record {a: enum {p, q}, b: int in 2..3, c: bool}",
        "record {a: int in 1..2, b: int in -1..1}",
        "record {a: int in 1..2, b: bool, c: int in 0..1, d: int in {1, 3}}",
        "record {a: int, b: int}",
    };
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        char source[512];
        bool is_record = strncmp(elements[i], "record", 6) == 0;
        (void)snprintf(source, sizeof source,
                       "%s%s xs: list(0..9) of %s\n"
                       "require distinct(xs) == all(x != y for i, x in xs for j, y in xs if i < j)",
                       is_record ? "record R" : "", is_record ? elements[i] + 6 : "",
                       is_record ? "R" : elements[i]);
        expect_identity(*state, source);
    }
    expect_identity(*state, "xs: list(0..9) of int in 1..5\n"
                            "require distinct(x for x in xs if x != 2) == "
                            "all(x != y or x == 2 for i, x in xs for j, y in xs if i < j)");
}

static void a_large_table_is_read_by_its_keys(void **state)
{
    static const char *const formats[][2] = {
        {"%d: %d, ", "k: int in -5..200 require t[k] == 3"},
        {"%d: %d, ", "k: decimal(1) in -5..200 require k in t and t[k] == 3"},
        {"'k%d': %d, ", "k: string require t[k] == 3"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        text source = text_in(*state);
        text_add(&source, "const t = {");
        text_format(&source, formats[i][0], 3, 5);
        for (int key = 99; key >= 0; key--)
            if (key % 20 != 13)
                text_format(&source, formats[i][0], key, key % 10);
        text_format(&source, "} %s", formats[i][1]);
        assert_int_equal(count_rows(*state, text_string(&source)), 5);
    }
}

static void a_declaration_takes_the_elements_of_a_constant_list(void **state)
{
    static const census cases[] = {
        {"const xs = [1, 2, 3][0..1] x: int in xs", 2},
        {"const days = [2026-01-01] at: datetime in days require time(at) >= 23:59:57", 3},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
    assert_null(try_reading(*state, "const xs = [none, 2] x: int in xs"));
    assert_null(try_reading(*state, "const xs = [5 div 0, 2] x: int in xs"));
    assert_null(try_reading(*state, "xs: list(1..2) of int x: int in xs"));
}

static void a_slash_in_a_class_does_not_end_the_pattern(void **state)
{
    static const census cases[] = {
        {"s: string matches /[[:digit:]/]/", 11},
        {"s: string matches /[]/]/", 2},
        {"s: string matches /[[/]\\[/", 2},
    };
    expect_counts(*state, cases, COUNT_OF(cases));
}

static void a_built_in_function_may_stand_between_backquotes(void **state)
{
    assert_int_equal(count_rows(*state, "x: int require `abs`(x) == 1"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(each_value_of_a_type_is_one_row),
        pool_test(a_for_runs_over_the_characters_of_a_string),
        pool_test(a_comparison_without_a_value_is_false),
        pool_test(a_function_that_tests_a_none_is_false_as_an_operator_is),
        pool_test(a_part_of_a_none_is_none),
        pool_test(the_line_may_go_on_after_an_open_range),
        pool_test(rules_range_over_the_elements_in_use),
        pool_test(the_solver_reasons_about_dates_and_decimals),
        pool_test(constants_compute_as_the_manual_says),
        pool_test(patterns_match_whole_strings),
        pool_test(the_calendar_agrees_with_counting_days),
        pool_test(each_string_is_one_row),
        pool_test(distinct_is_exact_outside_the_declared_ranges_too),
        pool_test(a_large_table_is_read_by_its_keys),
        pool_test(a_declaration_takes_the_elements_of_a_constant_list),
        pool_test(a_slash_in_a_class_does_not_end_the_pattern),
        pool_test(a_built_in_function_may_stand_between_backquotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
