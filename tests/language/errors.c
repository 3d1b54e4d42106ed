/* Bad texts are refused with a place and advice, and absurd ones quickly. */
#include "tests/language/support.h"

#include "base/random.h"
#include "formats/sonde/expression.h"

#include <pthread.h>

static void expect_refusal(pool *p, const char *source, place where, const char *message)
{
    const failure *f = &p->env->failure;
    pool *scratch = pool_new(p);
    if (try_reading(scratch, source))
        fail_msg("%.200s\nwas accepted", source);
    bool misplaced = where.line && (f->where.line != where.line || f->where.column != where.column);
    if (f->kind != FAILURE_INPUT || misplaced || !strstr(f->message, message))
        fail_msg("%.200s\n%u:%u: %s", source, f->where.line, f->where.column, f->message);
    pool_free(scratch);
}

static void mistakes_get_a_place_and_advice(void **state)
{
    static const struct {
        const char *source;
        uint32_t at[2]; /* the line and the column */
        const char *message;
    } cases[] = {
        {"seats: int\nrequire seets > 1", {2, 9}, "did you mean 'seats'?"},
        {"\xef\xbb\xbfgröße: int\r\n\trequire größe > grösse", {2, 18}, "did you mean 'größe'?"},
        {"x: int in 0..0x", {1, 14}, "hexadecimal digits"},
        {"x: int\rrequire y", {2, 9}, "unknown name 'y'"},
        {"x: integer", {1, 4}, "did you mean 'int'?"},
        {"x: Plan\nenum Plan {a}", {1, 4}, "only on line 2"},
        {"x: int\nrequre x > 1", {2, 1}, "did you mean 'require'?"},
        {"x: int\nx > 1", {2, 1}, "starts with 'require'"},
        {"x: int require x = 1", {1, 18}, "write '=='"},
        {"x: int require x > 1 && x < 3", {1, 22}, "write 'and'"},
        {"x: int in 0..0b102", {1, 18}, "only the digits 0 and 1"},
        {"x: u8 in 1..256", {1, 10}, "do not all fit in u8"},
        {"x: u513", {1, 4}, "from 1 to 512 bits"},
        {"x: uint8", {1, 4}, "did you mean 'u8'?"},
        {"x, y: int require x ^ y == 1", {1, 21}, "needs a range for one of its operands"},
        {"x: int in 0.. require popcount(x) == 1", {1, 23}, "needs a range for its argument"},
        {"n: int require 2 ** n == 8", {1, 18}, "needs a range for its right operand"},
        {"n: u32 require 1 << n == 8", {1, 18}, "may be at most 1024"},
        {"x: u8 require x << 5000 == 8", {1, 17}, "may be at most 4096"},
        {"x: u8 require (x > 1) & (x < 9)", {1, 23}, "for conditions, write 'and'"},
        {"x: u8 require x > 1 & x < 5",
         {1, 21},
         "write 'and'; if the chain is meant, write (1 & x)"},
        {"x: u8 require x == 1 | x == 2", {1, 22}, "write 'or'"},
        {"x: u8 require x == 1 ^ x in {2}", {1, 22}, "write (...) != (...)"},
        {"x: u8 require x << -1 == 0", {1, 20}, "a shift cannot be negative"},
        {"const n = 2 x: u8 require x >> n - 3 == 0", {1, 32}, "a shift cannot be negative"},
        {"x: u8 require x ** -1 == 0", {1, 20}, "an exponent cannot be negative"},
        {"x: u8 require wrap(x, -1) == 0", {1, 23}, "a width cannot be negative"},
        {"x: u8 require x == 0xFFu", {1, 24}, "leave out the 'u'"},
        {"x: u8 require x == 1UL", {1, 21}, "leave out the 'UL'"},
        {"x: u8 require x == 0o17", {1, 20}, "no octal numbers"},
        {"x: u8 require x == 8'hFF", {1, 20}, "as 0xFF"},
        {"x: u8 require x == #xff\nrequire x > 0", {1, 20}, "write 0xff"},
        {"x: u8 require x in {#b01, #b10}", {1, 21}, "write 0b01"},
        {"x: u8 require x & 1", {1, 15}, "add '!= 0'"},
        {"x: u8 require x[3] == 1", {1, 15}, "x >> 3 & 1"},
        {"x: u8 require x / 2 & 1 == 0", {1, 21}, "write 'div'"},
        {"x: bits(8)", {1, 4}, "write 'u8'"},
        {"n: u32 require n < 9 and 1 << n == 8", {1, 28}, "a 'require' does not count"},
        {"x: real require x & 1 == 1", {1, 19}, "takes integers, not real"},
        {"x: u8 require x ** 0.5 == 2", {1, 17}, "an exponent is an integer"},
        {"x: int require x >\ny: int", {1, 18}, "expected an expression after '>'"},
        {"x: int require (x > 1", {1, 22}, "expected ')', but the text ends"},
        {"x: int x: bool", {1, 8}, "already declared on line 1"},
        {"sonde: int", {1, 1}, "kept for notes"},
        {"x: int in 5..1", {1, 11}, "empty"},
        {"x: int y: int in 0..x", {1, 21}, "use 'require'"},
        {"x: int in 0.5..1", {1, 11}, "expected int, found decimal(1)"},
        {"xs: list of int", {1, 10}, "as in list(0..5)"},
        {"record R { next: optional R }", {1, 27}, "put the records in a list"},
        {"x: set(3) of int", {1, 4}, "require distinct(xs)"},
        {"const t = {1:10, 2:25} k: int require t[k] > 0", {1, 39}, "a space after each colon"},
        {"const t = {6:68}", {1, 12}, "a space after each colon"},
        {"const t = {1:10, 2:5}", {1, 12}, "a space after each colon"},
        {"const t = {1:5, 2:10}", {1, 17}, "a space after each colon"},
        {"const t = {1:10.5}", {1, 12}, "a space after each colon"},
        {"s: string require all(c == 'a' for c in s)", {1, 41}, "a greatest length"},
        {"record R {price: int} r: R require r.prize > 0", {1, 38}, "did you mean 'price'?"},
        {"s: string require len(s) > 0", {1, 19}, "did you mean 'length'?"},
        {"enum E {a} e: E require e == \"a\"", {1, 27}, "without quotes"},
        {"d: date require d + 3 > d", {1, 19}, "28 days"},
        {"d: date in 2023-02-29..", {1, 12}, "2023-02 has 28 days"},
        {"x: int require x == none", {1, 18}, "never none"},
        {"s: string in {“a”}", {1, 15}, "typographic"},
        {"s: string matches /(a)\\1/", {1, 23}, "back-references"},
        {"s: string matches /a\\p{Nope}/", {1, 21}, "unknown Unicode property"},
        {"s: string matches /a{2,1}/", {1, 21}, "expected a count"},
        {"s: string matches /(a/", {1, 20}, "has no ')'"},
        {"s: string matches /[z-a]/", {1, 21}, "backwards"},
        {"n: int require all(i > 0 for i in 1..n)", {1, 38}, "known limit"},
        {"b: bool usually b 120%", {1, 19}, "from 0% to 100%"},
        {"machine M { }", {1, 1}, "sonde tests"},
        {"x: list(1..1000) of list(1..1000) of int", {1, 4}, "more than 500000 values"},
        {"x: list(1..99999999999999999999999) of int", {1, 4}, "more than 500000 values"},
        {"require all(i > 0 for i in 1..1000000000)", {1, 28}, "expands to more than"},
        {"x: list(0..9000) of string require distinct(x)", {1, 36}, "expands to more than"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(*state, cases[i].source, (place){cases[i].at[0], cases[i].at[1], NULL},
                       cases[i].message);
}

static const char *nested(pool *p, const char *const *parts, int depth)
{
    text source = text_in(p);
    text_add(&source, "x: int b: bool xs: list(1) of int ");
    text_add(&source, parts[0]);
    for (int i = 0; i < depth; i++)
        text_add(&source, parts[1]);
    text_add(&source, parts[2]);
    for (int i = 0; i < depth; i++)
        text_add(&source, parts[3]);
    return text_string(&source);
}

static const char *const nestings[][4] = {
    {"require ", "(", "b", ")"},
    {"require ", "not ", "b", ""},
    {"require 0 < ", "abs(", "x", ")"},
    {"require 0 < ", "xs[", "0", "]"},
    {"require 0 < ", "(x + ", "x", ")"},
    {"require ", "(", "b", " in {true})"},
    {"require ", "if b then ", "b", " else b"},
    {"require 0 < ", "sum(", "x", " for x in xs)"},
    {"require 0 < ", "max(1, ", "x", ")"},
    {"y: ", "list(1) of ", "int", ""},
};

/* Finds the deepest form of each nesting that is accepted. */
static void *read_deepest(void *argument)
{
    for (size_t i = 0; i < COUNT_OF(nestings); i++) {
        bool accepted = false;
        for (int depth = EXPRESSION_MAX_DEPTH; depth > 20 && !accepted; depth--) {
            pool *p = pool_new(argument);
            accepted = try_reading(p, nested(p, nestings[i], depth)) != NULL;
            pool_free(p);
        }
        if (!accepted)
            return (void *)nestings[i][1];
    }
    return NULL;
}

static void the_deepest_texts_fit_a_small_stack(void **state)
{
#ifdef NDEBUG
    const size_t stack_size = 256 << 10;
#else
    const size_t stack_size = 4 << 20; /* sanitizers pad each frame */
#endif
    pthread_attr_t attributes;
    pthread_t thread;
    void *refused;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    assert_int_equal(pthread_create(&thread, &attributes, read_deepest, *state), 0);
    pthread_join(thread, &refused);
    pthread_attr_destroy(&attributes);
    assert_null(refused);
    for (size_t i = 0; i < COUNT_OF(nestings); i++)
        expect_refusal(*state, nested(*state, nestings[i], 5000), (place){0}, "nest at most");
}

static void long_runs_are_not_nesting(void **state)
{
    static const char *const runs[][4] = {
        {"require ", "x + ", "x > 0", ""},
        {"require ", "b implies ", "b", ""},
        {"require ", "if b then false else ", "b", ""},
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_non_null(try_reading(*state, nested(*state, runs[i], 20000)));
}

/* Each word of a text that uses most of the language is replaced in turn by others of it. */
static void garbled_texts_are_read_or_refused(void **state)
{
    static const char source[] =
        "enum E { a , b } record R { n : int in 1 .. 3 , s : string matches /x+/ } "
        "rs : list ( 0 .. 2 ) of R m : map ( 1 ) of E to optional decimal ( 1 ) d : date t : time "
        "r : real let k = [ 1 , 2.5 ] + [ ] "
        "require sum ( x . n * m [ a ] for x in rs if x . s != \"y\" ) <= round ( r / 3 , 1 ) "
        "prefer d + 2 days < 2024-01-01 or t - 10:00 in { 1 hour , 2 days } weight 2 "
        "usually remove ( m , b ) == { a : none } and distinct ( rs [ 1 .. ] ) 50 % "
        "minimize if k [ 0 ] mod 2 > abs ( - r ) then max ( values ( m ) ) else length ( { } ) "
        "require R { n : 1 , s : string ( a ) } not in rs implies all ( true for i , v in k ) ";
    index_vec starts = {0};
    for (uint32_t i = 0; source[i]; i++)
        if (i == 0 || source[i - 1] == ' ')
            vec_push(*state, &starts, i);
    read_text(*state, source);
    rng random = rng_seeded(1, 0);
    uint32_t accepted = 0;
    for (uint32_t round = 0; round < 20 * starts.count; round++) {
        pool *p = pool_new(*state);
        const char *old = source + starts.items[round % starts.count];
        const char *other = source + starts.items[rng_below(&random, starts.count)];
        text garbled = text_in(p);
        text_format(&garbled, "%.*s%.*s%s", (int)(old - source), source, (int)strcspn(other, " "),
                    other, strchr(old, ' '));
        if (try_reading(p, text_string(&garbled)))
            accepted++;
        else if (p->env->failure.kind != FAILURE_INPUT || p->env->failure.where.line != 1)
            fail_msg("%s\n%s", text_string(&garbled), p->env->failure.message);
        pool_free(p);
    }
    assert_in_range(accepted, 50, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(mistakes_get_a_place_and_advice),
        pool_test(the_deepest_texts_fit_a_small_stack),
        pool_test(long_runs_are_not_nesting),
        pool_test(garbled_texts_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
