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
        {"t ^ 2", "unexpected character `^`"},
        {"(t", "expected `)`"},
        {"(* t", "no closing"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_failure(*state, model_with(*state, "int", cases[i][0]), 7, cases[i][1]);
}

static void a_wrong_declaration_is_reported_on_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"node n() returns (a, b : int); let\na = b + 1; b = 0 -> a; tel",
         "a, which needs b, which needs a"},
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
        {"\nfunction f(a : int) returns (b : int);", "not supported"},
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
        {"(*@contract mode m (); assume ::m; *)", "a reference to a mode"},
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
