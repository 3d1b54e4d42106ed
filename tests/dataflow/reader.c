#include "formats/lustre/reader.h"
#include "mbt/dataflow/trace.h"
#include "tests/support.h"

/* Runs a model that has no input, and compares its outputs: "1 2|3 4" is two steps of two. An
 * unknown value is "?". */
static void expect_run_with(pool *p, const char *source, const char *node, uint32_t steps,
                            const char *expected)
{
    const netlist *c = lustre_read(p, source, strlen(source), node);
    sequence test = {.inputs = pool_array(p, num, (size_t)steps * c->stimuli.count + 1),
                     .length = steps};
    trace *t = trace_new(p, c, REPLAY_BITS);
    trace_run(t, &test, 1);
    text out = text_in(p);
    for (uint32_t step = 0; step < trace_length(t, 0); step++) {
        for (uint32_t i = 0; i < c->output_count; i++) {
            text_add(&out, i ? " " : step ? "|" : "");
            if (trace_signal_is_known(t, step, i, 0))
                num_write(&out, trace_signal(t, step, i, 0));
            else
                text_add(&out, "?");
        }
    }
    assert_string_equal(text_string(&out), expected);
}

static void expect_run_of(pool *p, const char *source, const char *node, const char *expected)
{
    uint32_t steps = 1;
    for (const char *at = expected; *at; at++)
        steps += *at == '|';
    expect_run_with(p, source, node, steps, expected);
}

static const char prelude[] =
    "type colour = enum { Red, Green }; type point = struct { x : int; y : int };\n"
    "const TEN = 2 * FIVE; const FIVE : int = 5; const TABLE = [7, 8, 9];\n"
    "node count() returns (n : int); let n = 0 -> pre n + 1; tel\n"
    "node both(a, b : int) returns (s, d : int); let s = a + b; d = a - b; tel;\n"
    "node half() returns (n : int); let n = condact(count() mod 2 = 0, count(), 9); tel\n";

static const char *model_with(pool *p, const char *type, const char *expression)
{
    text source = text_in(p);
    text_format(&source,
                "%snode main() returns (o : %s); var t : int; let t = count(); o =\n%s; tel",
                prelude, type, expression);
    return text_string(&source);
}

static void expressions_have_their_values(void **state)
{
    static const char *const cases[][3] = {
        {"int", "1 + 2 * 3 - 4 - 1", "2"},
        {"int", "-7 div 2 * 10 + -7 mod 2", "-39"},
        {"int", "7 div -2 + 5 div t", "?|2"},
        {"bool", "false => false => false", "1"},
        {"bool", "true or true and false xor true", "0"},
        {"bool", "not false and 1 < 2 = true", "1"},
        {"int", "1 + if t = 0 then 10 else 20 + 5", "11|26"},
        {"int", "if t > 1 then 1 else 2 -> 3", "2|3|1"},
        {"int", "5 -> 6 -> 7", "5|7|7"},
        {"int", "pre (t + 5) + pre pre TEN", "?|?|16"},
        {"real", "real(t) / 4.0 + 0.1", "1/10|7/20"},
        {"int", "floor(-0.5 * real(t))", "0|-1|-1"},
        {"int", "1000000000000 -> pre o * pre o", "1000000000000|1000000000000000000000000"},
        {"colour", "Green -> if pre o = Red then Green else Red", "1|0|1"},
        {"int", "pre o + 1", "?|?|?"},
        {"int", "if t = 1 then 0 else pre o + 1", "?|0|1"},
        {"int", "0 -> pre pre t", "0|?|0"},
        {"bool", "t = 2 or t = 1 and pre o", "0|0|1"},
        {"bool", "t <> 1 and pre o", "?|0|0"},
        {"real", "1.0 / real(t - 1)", "-1|?|1"},
        {"int", "condact(pre t > 0, count(), 7)", "?|?|?"},
        {"point", "point { y = 2; x = 1 } -> (pre o){x := t * TEN}", "1 2|10 2"},
        {"bool", "point { x = t; y = 1 } <> point { x = 1; y = t }", "1|0"},
        {"int", "TABLE[t - 1] + TABLE[2]", "18|16|17|18|18"},
        {"int[2]", "[1, 2] -> (pre o)[t := 5]", "1 2|1 5|1 5"},
        {"int", "[[1, 2], [3, 4], [5, 6]][t][1]", "2|4|6|6"},
        {"point[1]", "[point { x = 1; y = 2 }][0 := point { x = t; y = 4 }]", "0 4|1 4"},
        {"bool", "both(both(t, 1)) = (2 * t, 2)", "1|1"},
        {"int", "condact(t > 0 and t <> 2, count(), 7)", "7|0|0|1|2"},
        {"int", "condact(t mod 2 = 1, half(), -1)", "-1|0|0|0|0|1"},
        {"int", "(* a *) 1 /* b */ + -- c\n 1 --%other\n", "2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_run_of(*state, model_with(*state, cases[i][0], cases[i][1]), NULL, cases[i][2]);
}

static void machine_integers_wrap(void **state)
{
    static const char *const cases[][3] = {
        {"int8", "(int8 126) -> pre o + (int8 1)", "126|127|-128"},
        {"uint8", "uint8 1 - uint8 t", "1|0|255"},
        {"uint8", "-(uint8 t)", "0|255"},
        {"int8", "-(int8 -128)", "-128"},
        {"int16", "int16 300 * int16 (300 + t)", "24464|24764"},
        {"int8", "int8 -7 div int8 (t - 1)", "7|?|-7|-3"},
        {"int8", "int8 -7 mod int8 (2 - 5 * t)", "-1|-1|-7"},
        {"int8", "int8 -128 div int8 -1", "-128"},
        {"uint8", "uint8 12 && uint8 10 || !uint8 254", "9"},
        {"int8", "!(int8 t)", "-1|-2"},
        {"uint8", "uint8 129 lsh uint8 (t * t * t)", "129|2|0"},
        {"uint8", "uint8 129 rsh uint8 (t * t * t)", "129|64|0"},
        {"int8", "int8 -127 rsh uint8 (t * t * t)", "-127|-64|-1"},
        {"sint<3>", "sint@<3> (t + 3)", "3|-4|-3"},
        {"uint<5>", "uint<5> 33", "1"},
        {"uint16", "uint16(-(uint8 1))", "255"},
        {"int", "int (uint8 (t - 1)) + int -0.5", "254|-1"},
        {"bool", "uint8 200 > uint8 100 and int8 200 < int8 100", "1"},
        {"uint64", "uint64 -1 * uint64 (t + 1)", "18446744073709551615|18446744073709551614"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_run_of(*state, model_with(*state, cases[i][0], cases[i][1]), NULL, cases[i][2]);
}

static void kind2_words_are_names_where_a_model_declares_them(void **state)
{
    expect_run_of(*state,
                  "type int8 = subrange [0, 999] of int;\n"
                  "node imported() returns (check : int8); var uint8, !x, lsh : int; let --%MAIN\n"
                  "uint8 = 300; !x = 2; lsh = 1; check = int16(uint8 - !x + lsh); tel\n"
                  "node int16(i : int) returns (o : int); let o = 1000 * i; tel",
                  NULL, "299000");
}

static void a_longer_name_does_not_make_a_mark_an_operator(void **state)
{
    expect_run_of(*state, "node n() returns (point1 : int); let point1 = !c; tel const !c = 4;",
                  NULL, "4");
}

static void constants_after_a_function_are_its_own_if_a_body_follows(void **state)
{
    expect_run_of(*state,
                  "function f(i : int) returns (o : int); const K = 2; L : int = 3; const M = 4;\n"
                  "let o = i * K * L * M; tel\n"
                  "function g(i : int) returns (o : int); const K = 5;\n"
                  "contract c() returns (); let tel\n"
                  "node n() returns (a, b : int); let a = f(K); b = g(K); tel",
                  NULL, "120 ?");
}

static void a_name_may_look_like_a_part_of_a_variable(void **state)
{
    expect_run_of(*state,
                  "type r = struct { x : int }; node n() returns (m.a[0], o : int); var m : r;\n"
                  "let m = r { x = 1 }; m.a[0] = m.x + 1; o = m.a[0] * 2; tel",
                  NULL, "2 4");
}

static void arrays_are_sized_by_constants_and_defined_by_element(void **state)
{
    static const char *const cases[][2] = {
        {"(a : int^(N - 1)); let a = 7 ^ 2;", "7 7"},
        {"(a : int^2^N); let a[i][j] = 10 * i + j;", "0 1 10 11 20 21"},
        {"(a : int^N); let a[i] = if i = 0 then 1 else 2 * a[i - 1];", "1 2 4"},
        {"(a : int^2); let a[i] = i -> pre a[1 - i];", "0 1|1 0"},
        {"(a : int^2); let a[i] = [4, 5][i + 1];", "5 ?"},
        {"(a : int^N); let a[i] = if i = 0 then 0 else 6 div i;", "0 6 3"},
        {"(a : int[2]); let a = [4, 5, 6][1..N - 1];", "5 6"},
        {"(a, b : int); let a = sum(N, [1, 2, 3]); b = sum(2, 4 ^ 2);", "6 8"},
        {"(a : int); const N = 2; var b : int^N; let b = [1, N]; a = b[1]; check a > 0;", "2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text source = text_in(*state);
        text_format(&source,
                    "const N = 3; function sum(const n : int; v : int^n) returns (s : int);\n"
                    "var p : int^n; let p[i] = v[i] + (if i = 0 then 0 else p[i - 1]);\n"
                    "s = p[n - 1]; tel node main() returns %s tel",
                    cases[i][0]);
        expect_run_of(*state, text_string(&source), NULL, cases[i][1]);
    }
}

static void a_cycle_has_known_values_where_a_condition_breaks_it(void **state)
{
    static const char *const cases[][2] = {
        {"a = if t = 0 then 1 else b + 1; b = if t = 0 then a * 5 else 7; c = 0;", "1 5 0|8 7 0"},
        {"a = if t = 0 then 1 else b + c; b = if t = 1 then 2 else c + a;"
         "c = if t = 0 then a + 1 else if t = 1 then b + 1 else 0;",
         "1 3 2|5 2 3|? ? 0"},
        {"a = 3 -> a; b = a; c = t;", "3 3 0|? ? 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text source = text_in(*state);
        text_format(&source,
                    "node n() returns (a, b, c : int); var t : int; let t = 0 -> pre t + 1; %s tel",
                    cases[i][0]);
        expect_run_of(*state, text_string(&source), NULL, cases[i][1]);
    }
}

static void an_output_with_no_body_is_known_where_a_guarantee_gives_it(void **state)
{
    static const char *const cases[][2] = {
        {"", "? ?|? ?"},
        {"guarantee y > x; guarantee b;", "? 1|? 1"},
        {"guarantee x > 0 => 2 * x = y and not b;", "? ?|2 0"},
        {"var g : bool = y = (5 -> pre y + x); guarantee g; guarantee b = (y > 5);", "5 0|6 1"},
        {"guarantee if x = 0 then y = 1 else y <> 1; guarantee x = 1 or b;", "1 1|? ?"},
        {"guarantee true -> y = x; guarantee y = y + 0;", "? ?|1 ?"},
        {"assume x <> 1; guarantee y = x;", "0 ?|? ?|? ?"},
        {"mode low (require x < 1; ensure y = 9;); guarantee b = ::low;", "9 1|? 0"},
        {"import twice(x + 1) returns (y);", "2 ?|4 ?|? ?"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text source = text_in(*state);
        text_format(&source,
                    "contract twice(i : int) returns (o : int);\n"
                    "let assume i < 3; guarantee o = 2 * i; tel\n"
                    "node imported f(x : int) returns (y : int; b : bool); (*@contract %s *)\n"
                    "node n() returns (y : int; b : bool); var t : int;\n"
                    "let t = 0 -> pre t + 1; y, b = f(t); tel",
                    cases[i][0]);
        expect_run_of(*state, text_string(&source), NULL, cases[i][1]);
    }
}

static void the_main_node_is_the_named_the_marked_or_the_last(void **state)
{
    const char *plain =
        "node a() returns (o : int); let o = 1; tel node b() returns (o : int); let o = 2; tel";
    const char *marked = "node a() returns (o : int); let --%MAIN\n o = 1; tel\r\nnode b() returns "
                         "(o : int); let o = 2; tel";
    expect_run_of(*state, plain, NULL, "2");
    expect_run_of(*state, plain, "a", "1");
    expect_run_of(*state, marked, NULL, "1");
    expect_run_of(*state, marked, "b", "2");
}

typedef struct {
    pool *pool;
    const char *source;
} attempt;

static void read_model(void *argument)
{
    attempt *r = argument;
    lustre_read(r->pool, r->source, strlen(r->source), NULL);
}

static void expect_failure(pool *p, const char *source, uint32_t line, const char *part)
{
    assert_false(env_protect(p->env, read_model, &(attempt){p, source}));
    if (!strstr(p->env->failure.message, part))
        fail_msg("'%s' lacks '%s'", p->env->failure.message, part);
    assert_int_equal(p->env->failure.where.line, line);
}

static void a_wrong_expression_is_reported_on_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"1 + true", "expected int for an operand of `+`, found bool"},
        {"1 + 1.0", "found real"},
        {"1 / 2", "expected real"},
        {"Red + 1", "found colour"},
        {"if 1 then 2 else 3", "the condition of `if`"},
        {"if true then 2", "expected `else`"},
        {"nothing", "unknown name `nothing`"},
        {"nothing(1)", "unknown node"},
        {"both(1)", "expected (int, int) for the arguments of `both`, found int"},
        {"main()", "calls itself"},
        {"condact(true, 1, 2)", "must be a call"},
        {"condact(true, count())", "the defaults"},
        {"TABLE[3]", "from 0 to 2"},
        {"t[0]", "expected an array"},
        {"t.x", "int has no field `x`"},
        {"point { x = 1 }.x", "`y` has no value"},
        {"point { x = 1; x = 2; y = 3 }.x", "given twice"},
        {"t mod 0", "division by zero"},
        {"t when true", "`when` is not supported"},
        {"t $ 2", "unexpected character `$`"},
        {"(1 ^ t)[0]", "the size of an array must be worked out"},
        {"TABLE[2..1][0]", "must run upwards"},
        {"TABLE | TABLE", "array concatenation"},
        {"forall (i : int) true", "a quantifier"},
        {"any { x : int | x > 0 }", "a free choice"},
        {"int (int8 1 + 1)", "expected sint<8> for an operand of `+`, found int"},
        {"int (int8 1 lsh int8 1)", "expected uint<8>"},
        {"int (uint@<65> 1)", "from 1 to 64 bits"},
        {"int8(0.5)", "expected an integer in a cast"},
        {"t && t", "expected a machine integer"},
        {"(t", "expected `)`"},
        {"(* t", "no closing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(*state, model_with(*state, "int", cases[i][0]), 7, cases[i][1]);
}

static void a_wrong_declaration_is_reported_on_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"node n(const k : int;\na : int^k) returns (); let tel", "the size of an array"},
        {"node n() returns (a : int); let\na[i] = 1; tel", "expected an array"},
        {"node n() returns (a : int^1); let\na[0] = 1; tel", "a part of `a`"},
        {"const k = 3; node n(const k : int) returns ();\nconst m = k + 1; let tel",
         "a constant that uses a parameter"},
        {"\ntype t;", "a type with no definition"},
        {"\nconst c : int;", "a constant with no value"},
        {"node n() returns (a : int;\nb : int); let a = 1; tel", "`b` has no equation"},
        {"node n() returns (a : int); let a = 1;\na = 2; tel", "second equation"},
        {"node n(i : int) returns (); let\ni = 1; tel", "is an input"},
        {"node n() returns (a : int); let\na = true; tel", "the equation of `a`"},
        {"node n() returns (a : int); let a = 1;\n--%PROPERTY b;\ntel", "unknown variable `b`"},
        {"node n(a : int;\na : int) returns (); let tel", "declared twice"},
        {"node n(\na : subrange [2, 1] of int) returns (); let tel", "empty"},
        {"node n(\na : t) returns (); let tel", "unknown type `t`"},
        {"node n(\na : int[60000][60000]) returns (); let tel", "more than 65536 parts"},
        {"\ntype t = struct { a : t }; node n() returns (); let tel", "contains itself"},
        {"const a = b;\nconst b = a; node n() returns (); let tel", "depends on itself"},
        {"\nconst a = pre 1; node n() returns (); let tel", "cannot use `pre`"},
        {"node u() returns (a : int); let\na = 1.0; tel node n() returns (); let tel",
         "found real"},
        {"\ninclude \"other.lus\"", "another file"},
        {"-- nothing\n", "has no node"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(*state, cases[i][0], 2, cases[i][1]);
}

static void a_call_is_no_cycle_if_the_node_delays(void **state)
{
    expect_run_of(*state,
                  "node late(i : int) returns (o : int); let o = 1 -> pre i; tel\n"
                  "node n() returns (a : int); let a = late(2 * a); tel",
                  NULL, "1|2|4");
}

static void only_the_assertions_of_the_main_node_end_a_run(void **state)
{
    const char *source = "node small(i : int) returns (o : int); let assert i < 1; o = i; tel\n"
                         "node n() returns (a : int); let a = small(0 -> pre a + 1); tel";
    expect_run_of(*state, source, NULL, "0|1|2");
}

static const char *model_under(pool *p, const char *contract)
{
    text source = text_in(p);
    text_format(&source,
                "contract below(limit : int) returns (v : int); let const one = 1;"
                " assume v + one <= limit; tel contract loop() returns (); let import loop() "
                "returns (); tel "
                "node twice(i : int) returns (o : int); (*@contract assume i < 0; *)"
                " let o = 2 * i; tel node n() returns (a : int);\n%s "
                "var g : int; let g = twice(a); a = 0 -> pre a + 1; tel",
                contract);
    return text_string(&source);
}

static void a_run_ends_where_it_breaks_an_assumption(void **state)
{
    static const char *const contracts[] = {
        "(*@contract assume a < 3; *)",
        "(*@ contract assume a < 3; *) (*@contractor assume a < 1; *)",
        "/*@contract weakly assume \"a *) name\" true -> pre a < 2; */",
        "(*@contract (* why *) assume a < 9; -- *)\n *) (*@contract assume a <> 3;*)",
        "(*@contract const one = 3; const top : int = one; import below(top) returns (a); *)",
        "(*@contract assume g < 4; var g : int = 1 -> pre g + h; var h, k : int = (1, 2); *)",
        "(*@contract var p : subrange [0, 9] of int, q : bool = (twice(a), true); assume p < 6; *)",
        "(*@contract var v : int^2 = a^2; guarantee forall (i : int; j : int) v; assume a < 3; *)",
        "(*@contract mode m (require a > 5; ensure false;); guarantee \"g\" ::m; assume a < 3; *)",
        "(*@contract mode m (require a > 1; require a <> 2; ensure false;); assume not ::m; *)",
    };
    for (size_t i = 0; i < sizeof contracts / sizeof *contracts; i++)
        expect_run_with(*state, model_under(*state, contracts[i]), NULL, 5, "0|1|2");
}

static void a_wrong_contract_is_reported_on_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"(*@contract assume a; *)", "the condition of `assume`"},
        {"(*@contract assume g > 0; *)", "unknown name `g`"},
        {"(*@contract assume a > 0 *)", "the contract ends"},
        {"(*@contract asume a > 0; *)", "expected `assume`"},
        {"(*@contract guarantee a > 0 assume a > 0; *)", "expected `;`"},
        {"(*@contract var a : int = 1; *)", "declared twice"},
        {"(*@contract var b : int *)", "expected `=`"},
        {"(*@contract mode m (); assume ::c::m; *)", "a path to a mode"},
        {"(*@contract import other() returns (); *)", "unknown contract"},
        {"(*@contract import below(true) returns (a); *)", "the arguments of `contract below`"},
        {"(*@contract assume true;", "no closing"},
        {"let a = 1; (*@contract assume true; *) tel node m() returns (a : int);", "must stand"},
        {"--@assume a > 0;\n", "not supported"},
        {"--@contract assume a > 0;\n", "not supported"},
        {"--@assume\t(a > 0);\n", "not supported"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(*state, model_under(*state, cases[i][0]), 2, cases[i][1]);
    expect_failure(*state, model_under(*state, "(*@contract import loop() returns (); *)"), 1,
                   "calls itself");
}

static void deep_nesting_needs_no_deep_stack(void **state)
{
    enum { DEPTH = 100000 };
    text expression = text_in(*state);
    for (uint32_t i = 0; i < DEPTH; i++)
        text_add(&expression, "(1 + ");
    text_add(&expression, "t");
    for (uint32_t i = 0; i < DEPTH; i++)
        text_add(&expression, ")");
    expect_run_of(*state, model_with(*state, "int", text_string(&expression)), NULL,
                  "100000|100001");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(expressions_have_their_values),
        pool_test(machine_integers_wrap),
        pool_test(kind2_words_are_names_where_a_model_declares_them),
        pool_test(a_longer_name_does_not_make_a_mark_an_operator),
        pool_test(constants_after_a_function_are_its_own_if_a_body_follows),
        pool_test(a_name_may_look_like_a_part_of_a_variable),
        pool_test(arrays_are_sized_by_constants_and_defined_by_element),
        pool_test(a_cycle_has_known_values_where_a_condition_breaks_it),
        pool_test(an_output_with_no_body_is_known_where_a_guarantee_gives_it),
        pool_test(the_main_node_is_the_named_the_marked_or_the_last),
        pool_test(a_wrong_expression_is_reported_on_its_line),
        pool_test(a_wrong_declaration_is_reported_on_its_line),
        pool_test(a_call_is_no_cycle_if_the_node_delays),
        pool_test(only_the_assertions_of_the_main_node_end_a_run),
        pool_test(a_run_ends_where_it_breaks_an_assumption),
        pool_test(a_wrong_contract_is_reported_on_its_line),
        pool_test(deep_nesting_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
