/* Scripts with random edits must end in replies or errors, never in a crash or a leak.
 * An argument sets the number of rounds, for longer runs under the sanitizers.
 */
#include "base/random.h"
#include "formats/smtlib/dimacs.h"
#include "formats/smtlib/problem.h"
#include "formats/smtlib/script.h"
#include "tests/support.h"

/* Spaces set the pieces apart that the edits move. */
static const char *const originals[] = {
    "( declare-datatypes ( ( L 1 ) ) ( ( par ( T ) ( ( n ) ( c ( h T ) ( t ( L T ) ) ) ) ) ) ) "
    "( define-fun-rec f ( ( l ( L Int ) ) ) Int ( match l ( ( n 0 ) ( ( c a b ) ( + a ( f b ) ) ) "
    ") ) ) "
    "( declare-const x ( L Int ) ) ( assert ( and ( ( _ is c ) x ) ( = ( f x ) 2 ) ) ) ( check-sat "
    ") "
    "( get-value ( ( h x ) ( as n ( L Real ) ) ( is-n x ) ) ) ( get-model )",

    "( set-option :produce-unsat-cores true ) ( declare-sort U 0 ) ( declare-fun f ( U Real ) U ) "
    "( define-sort A ( T ) ( Array T U ) ) ( declare-const a ( A Int ) ) ( declare-const x Int ) ( "
    "push 2 ) "
    "( assert ( ! ( let ( ( y ( select a x ) ) ) ( distinct y ( f y 1 ) ( as @U_1 U ) ) ) :named k "
    ") ) "
    "( check-sat ( not k ) ) ( get-unsat-core ) ( check-sat ) ( get-model ) ( pop 1 ) ( "
    "reset-assertions ) "
    "( eval ( store ( ( as const ( A Int ) ) ( as @U_0 U ) ) x ( select a 2 ) ) ) ( reset )",

    "( declare-const s String ) ( declare-const r RegLan ) ( declare-const x Int ) "
    "( assert ( = r ( ( _ re.loop 1 2 ) ( re.range ( _ char #x41 ) \"\\u{5a}\" ) ) ) ) "
    "( assert ( str.in_re ( str.++ s ( str.from_int x ) ) ( re.++ r re.all ) ) ) ( check-sat ) "
    "( get-model ) ( get-value ( ( ite ( < x 1.5 ) r re.none ) ( str.indexof s \"\" ) ) )",

    "( set-logic QF_LRA ) ( set-option :opt.priority pareto ) ( declare-const x Real ) "
    "( define-fun g ( ( y Real ) ( p Bool ) ) Real ( ite p ( / y 2 ) ( abs ( - y ) ) ) ) "
    "( declare-datatypes ( ) ( ( E one ( two ( v Int ) ) ) ) ) ( declare-const e E ) "
    "( assert ( < 0 ( g x true ) ( mod ( v e ) 3 ) ) ) ( maximize x ) ( assert-soft false :weight "
    "2 :id w ) "
    "( set-option :sonde.values min ) ( check-sat-assuming ( true ) ) ( get-objectives ) ( "
    "get-model )",

    "c note \n p cnf 3 3 \n 1 -2 0 \n 2 3 0 \n -1 -3 0 \n % 0",
};

enum { ORIGINAL_COUNT = sizeof originals / sizeof *originals, WORK_PER_ROUND = 300000 };

typedef struct {
    const char *bytes;
    size_t length;
} piece;

static piece random_piece(rng *r, const char *from)
{
    const char *at = from + rng_below(r, strlen(from));
    while (at > from && at[-1] != ' ')
        at--;
    size_t length = strcspn(at, " ");
    bool whole = *at == '(' && rng_below(r, 8) > 0;
    for (int depth = whole; depth > 0; length++)
        depth += (at[length] == '(') - (at[length] == ')');
    return (piece){at, length};
}

static void mutate(rng *r, const char *original, text *out)
{
    piece cut = random_piece(r, original);
    piece added = random_piece(r, rng_flip(r) ? original : originals[rng_below(r, ORIGINAL_COUNT)]);
    text_add_bytes(out, original, (size_t)(cut.bytes - original));
    if (rng_below(r, 20) == 0)
        text_add_char(out, (char)rng_bits(r));
    if (rng_below(r, 8) > 0)
        text_add_bytes(out, added.bytes, added.length);
    text_add_char(out, ' ');
    text_add(out, cut.bytes + (rng_below(r, 8) > 0 ? cut.length : 0));
}

typedef struct {
    pool *pool;
    byte_span input;
    script_outcome outcome;
} trial;

static void discard(void *user, const char *bytes, size_t length)
{
    (void)user;
    assert_int_equal(bytes[length - 1], '\n');
}

static void run_script(void *argument)
{
    trial *t = argument;
    byte_span input = t->input;
    script_request request = {.input = source_of_span(&input), .write = discard};
    t->outcome = script_run(t->pool, &request);
}

static void read_as_problem(void *argument)
{
    trial *t = argument;
    problem p = problem_in(t->pool, terms_new(t->pool));
    if (dimacs_has_header(t->input.bytes, t->input.length))
        dimacs_read_problem(&p, t->input.bytes, t->input.length);
    else
        smtlib_read_problem(&p, t->input.bytes, t->input.length);
}

static uint64_t rounds = 3000;

static void edited_scripts_are_answered_or_refused(void **state)
{
    env *e = ((pool *)*state)->env;
    uint64_t accepted = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        rng r = rng_seeded(round, 0);
        trial t = {.pool = pool_new(*state)};
        text script = text_in(t.pool);
        mutate(&r, originals[round % ORIGINAL_COUNT], &script);
        t.input = (byte_span){script.bytes, script.length};
        budget_start(&e->budget, 0, WORK_PER_ROUND);
        assert_true(env_protect(e, run_script, &t));
        accepted += t.outcome == SCRIPT_DONE;
        budget_start(&e->budget, 0, 0);
        if (!env_protect(e, read_as_problem, &t))
            assert_true(e->failure.where.line > 0 || e->failure.kind != FAILURE_INPUT);
        pool_free(t.pool);
    }
    assert_in_range(accepted, rounds / 100, rounds / 2);
}

int main(int count, char **arguments)
{
    if (count > 1)
        rounds = strtoull(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {pool_test(edited_scripts_are_answered_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
