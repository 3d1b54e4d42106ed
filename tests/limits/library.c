/* Scenarios on the public header. A step that meets a fault must say so, and when it is taken again
 * on the same context it must give what it gives undisturbed.
 */
#include "api/context.h"
#include "examples/plugins/acyclic.h"
#include "tests/limits/trial.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STEPS = 24, RESULT_SIZE = 1024, MAX_ROWS = 3, MAX_EXPOSED = 16 };

typedef struct step step;

/* Returns false if a call did not give an answer. */
typedef bool action(sonde *s, const step *given, char *result);

struct step {
    action *act;
    const char *text, *more;
    sonde_choice choice;
};

static bool add(char *result, const char *part)
{
    size_t length = strlen(result);
    snprintf(result + length, RESULT_SIZE - length, "%s ", part ? part : "");
    return part != NULL;
}

static bool add_status(char *result, sonde_status status)
{
    return status != SONDE_UNKNOWN && status != SONDE_ERROR &&
           add(result, (char[]){(char)('0' + status), 0});
}

static bool parse(sonde *s, const step *given, char *result)
{
    return add_status(result, sonde_parse(s, given->text));
}

static bool push(sonde *s, const step *given, char *result)
{
    (void)given;
    return add_status(result, sonde_push(s));
}

static bool pop(sonde *s, const step *given, char *result)
{
    (void)given;
    return add_status(result, sonde_pop(s));
}

/* The variable, doubled, is above a number. */
static sonde_term above(sonde *s, const char *name, const char *digits)
{
    sonde_term x = sonde_find(s, name);
    return sonde_gt(s, sonde_sum(s, (sonde_term[]){x, x}, 2), sonde_number(s, digits));
}

static bool require_above(sonde *s, const step *given, char *result)
{
    return add_status(result, sonde_assert(s, above(s, given->text, given->more)));
}

static bool prefer_above(sonde *s, const step *given, char *result)
{
    return add_status(result, sonde_prefer(s, above(s, given->text, given->more), 2, "wishes"));
}

static bool require_match(sonde *s, const step *given, char *result)
{
    return add_status(result,
                      sonde_assert(s, sonde_matches(s, sonde_find(s, given->text), given->more)));
}

/* The variable overflows when it is added to some bits of the integer `more`. */
static bool require_overflow(sonde *s, const step *given, char *result)
{
    sonde_term low = sonde_binary(s, "&", sonde_find(s, given->more), sonde_int(s, 0x155));
    sonde_term addend = sonde_indexed(s, "int_to_bv", 70, low);
    sonde_term wraps = sonde_binary(s, "bvuaddo", sonde_find(s, given->text), addend);
    return add_status(result, sonde_assert(s, wraps));
}

/* Accepts odd numbers up to 7. */
static int is_small_and_odd(void *user, sonde *view)
{
    int64_t n = 0;
    (void)user;
    sonde_add_lemma(view, sonde_le(view, sonde_watched(view, 0), sonde_int(view, 7)));
    sonde_get_int64(view, sonde_watched(view, 0), &n);
    return n % 2 != 0 && n <= 7;
}

static bool require_odd(sonde *s, const step *given, char *result)
{
    sonde_plugin odd = {.size = sizeof odd, .name = "odd", .accepts = is_small_and_odd};
    sonde_term x = sonde_find(s, given->text);
    return add_status(result, sonde_assert(s, sonde_plug(s, &odd, &x, 1)));
}

/* Its second term is the square of the first, modulo 251. */
static int is_square(void *user, sonde *view)
{
    uint64_t root = 0, found = 0;
    (void)user;
    sonde_term word = sonde_watched(view, 0), square = sonde_watched(view, 1);
    sonde_get_uint64(view, word, &root);
    sonde_get_uint64(view, square, &found);
    sonde_term premise = sonde_eq(view, word, sonde_bits(view, root, 8));
    sonde_term conclusion = sonde_eq(view, square, sonde_bits(view, root * root % 251, 8));
    sonde_add_lemma(view, sonde_implies(view, premise, conclusion));
    return found == root * root % 251;
}

static void check_square(void *user, sonde *view)
{
    if (sonde_truth(view, 0) == 1 && sonde_truth(view, 1) == 1 && !is_square(user, view))
        sonde_blame(view, (size_t[]){0, 1}, 2);
}

static bool require_square(sonde *s, const step *given, char *result)
{
    sonde_plugin square = {
        .size = sizeof square, .name = "square", .accepts = is_square, .propagate = check_square};
    sonde_term words[] = {sonde_find(s, given->text), sonde_find(s, given->more)};
    return add_status(result, sonde_assert(s, sonde_plug(s, &square, words, 2)));
}

/* The variables a, b and c are the edges of a triangle. A thread plays one scenario at a time. */
static bool require_no_cycle(sonde *s, const step *given, char *result)
{
    static _Thread_local graph triangle;
    triangle = (graph){.edge_count = 3, .from = {0, 1, 2}, .to = {1, 2, 0}};
    (void)given;
    sonde_term edges[] = {sonde_find(s, "a"), sonde_find(s, "b"), sonde_find(s, "c")};
    return add_status(result, sonde_assert(s, acyclic(s, &triangle, edges)));
}

/* The text names a variable whose value is forced, or is null for the whole row. */
static bool solve(sonde *s, const step *given, char *result)
{
    sonde_status status = sonde_solve(s, given->choice);
    if (status == SONDE_UNSAT)
        return add(result, sonde_get_conflict(s));
    return add_status(result, status) && add(result, sonde_get_json(s, given->text));
}

static bool find_core(sonde *s, const step *given, char *result)
{
    sonde_term fine = above(s, given->text, "0"), fatal = above(s, given->text, given->more);
    const sonde_term *members;
    size_t count;
    if (!fine || !fatal || sonde_assume(s, fine) != SONDE_OK || sonde_assume(s, fatal) != SONDE_OK)
        return false;
    return sonde_solve(s, SONDE_ANY) == SONDE_UNSAT &&
           sonde_get_core(s, &members, &count) == SONDE_OK &&
           add(result, count == 1 && members[0] == fatal ? "minimal" : "not minimal");
}

static bool bound(sonde *s, const step *given, char *result)
{
    const char *digits;
    return add_status(result, sonde_bound(s, sonde_find(s, given->text), given->choice)) &&
           sonde_get_optimum(s, 0, NULL, &digits) == SONDE_OK && add(result, digits);
}

static bool list_rows(sonde *s, const step *given, char *result)
{
    if (sonde_set_option(s, "seed", "1") != SONDE_OK ||
        !add_status(result, sonde_prepare(s, given->choice)))
        return false;
    for (int i = 0; i < MAX_ROWS; i++)
        if (!add_status(result, sonde_next(s)) || !add(result, sonde_get_json(s, NULL)) ||
            !add(result, sonde_get_reasons(s)))
            return false;
    return true;
}

/* The text names the command, and `more` is its data. */
static bool run_command(sonde *s, const step *given, char *result)
{
    const char *line;
    sonde_status status = sonde_run(s, given->text, NULL, given->more, NULL);
    while (status == SONDE_OK && (status = sonde_next_line(s, &line, NULL)) == SONDE_OK)
        add(result, line);
    return add_status(result, status) && add(result, sonde_get_notes(s));
}

/* The user holds the answer for all lines but a reset, and then the answer that is due. */
static sonde_reply answer_alike(void *user, sonde_request request, const char *line, double wait,
                                const char **reply)
{
    const char **answers = user;
    (void)wait;
    *reply = answers[1];
    answers[1] = NULL;
    if (request == SONDE_SEND)
        answers[1] = strstr(line, "reset") ? "{\"reset\":true}" : answers[0];
    return SONDE_SERVED;
}

/* The text is a model, and `more` what the system answers. A limit may cut the shrinking short, so
 * only the verdict counts. */
static bool run_system(sonde *s, const step *given, char *result)
{
    const char *line, *answers[] = {given->more, NULL};
    const char *const flags[] = {"n=9", "junit=j", NULL};
    sonde_status status = sonde_run(s, "run", given->text, NULL, flags);
    if (status == SONDE_OK)
        status = sonde_set_system(s, answer_alike, answers);
    while (status == SONDE_OK)
        status = sonde_next_line(s, &line, NULL);
    return add_status(result, status);
}

static bool describe(sonde *s, const step *given, char *result)
{
    return add(result, sonde_describe(s, given->text));
}

static bool copy(sonde *s, const step *given, char *result)
{
    (void)given, (void)result;
    sonde *made = sonde_copy(s);
    sonde_free(made);
    return made != NULL;
}

static bool load(sonde *s, const step *given, char *result)
{
    return add_status(result, sonde_machine_load(s, given->text, NULL));
}

static bool look(sonde *s, const step *given, char *result)
{
    (void)given;
    return add(result, sonde_machine_states(s)) && add(result, sonde_machine_fireable(s)) &&
           add(result, sonde_machine_expected(s));
}

static bool choose(sonde *s, const step *given, char *result)
{
    const char *parameters = "";
    return add_status(result, sonde_machine_choose(s, given->text, given->choice, &parameters)) &&
           add(result, parameters);
}

static bool fire(sonde *s, const step *given, char *result)
{
    return add_status(result, given->text ? sonde_machine_step(s, given->text, given->more)
                                          : sonde_machine_silence(s));
}

static bool back(sonde *s, const step *given, char *result)
{
    (void)given;
    return add_status(result, sonde_machine_back(s));
}

static const step plays[][MAX_STEPS] = {
    {{parse, "x, y: int in 0..20 require fits: 7 * x + 12 * y == 131"},
     {solve, .choice = SONDE_MIN},
     {push},
     {require_above, "x", "20"},
     {solve},
     {push},
     {require_above, "y", "100000000000000000000000000000"},
     {solve},
     {pop},
     {pop},
     {find_core, "x", "34"},
     {bound, "y", .choice = SONDE_MAX},
     {prefer_above, "y", "4"},
     {solve}},
    {{parse,
      "(declare-const s String) (declare-const n Int) (declare-fun f (Int) Int)"
      "(declare-const a (Array Int Int)) (declare-datatype P ((p (left Int))))"
      "(declare-const q P) (assert (= (str.len s) (left q) (f n) (select (store a n 2) n)))"},
     {require_match, "s", "ab|c+d{2}"},
     {solve, "s"},
     {push},
     {parse, "(assert (= (* n n) 49)) (minimize n)"},
     {solve, "n"},
     {pop},
     {solve, "q"}},
    {{parse, "n: int in 1..9 price: decimal(1) in 0..5 code: string matches /[AB]{1,2}/ "
             "require price <= n"},
     {list_rows, .choice = SONDE_RANDOM},
     {list_rows, .choice = SONDE_SPREAD},
     {list_rows, .choice = SONDE_EVEN},
     {list_rows, .choice = SONDE_BOUNDARY},
     {list_rows, .choice = SONDE_INVALID},
     {list_rows, .choice = SONDE_EVERY},
     {solve, .choice = SONDE_MAX}},
    {{parse, "on: bool n: int in 0..99 require on implies n < 9 goal odd: n == 7"},
     {list_rows, .choice = SONDE_COVER}},
    {{parse, "n: int in 1..9 xs: list(1..2) of bool"},
     {require_above, "n", "4"},
     {copy},
     {describe},
     {run_command, "bounds"},
     {run_command, "invalid"},
     {run_command, "check", "n,xs\n2,\"[true,true,true]\"\n"}},
    {{run_system, "x: int in 0..9 on: bool", "{\"accepted\":true}"},
     {run_system, "on, up: bool", "{\"accepted\":true}"},
     {run_system, "{\"type\": \"boolean\"}", "{\"accepted\":true}"}},
    {{run_system, "xs: list(2..3) of int in 0..9 require sum(xs) > 9", "{\"accepted\":false}"}},
    {{run_system, "x, y: int", "{\"accepted\":true}"}},
    {{run_system,
      "machine M { input a(n: int in 0..3) output b(n: int) var v: int = 0 initial s "
      "t: s -> u on a(n) do v = n w: u -> s on b(n) when n == v }",
      "{\"gate\":\"b\",\"values\":[0]}"}},
    {{run_system,
      "machine M { input a(n: int in 0..3) output b(n: int) initial s "
      "t: s -> u on a(n) w: u -> s on b(0) }",
      "{\"gate\":\"b\",\"values\":[0]}"}},
    {{run_system, "node n(a: int) returns (y: bool); let y = false -> pre a > 3; tel",
      "{\"y\":false}"}},
    {{parse, "(declare-const w (_ BitVec 70))"},
     {parse, "n: int in 1..6"},
     {require_overflow, "w", "n"},
     {copy},
     {solve, .choice = SONDE_MIN},
     {bound, "w", .choice = SONDE_MAX}},
    {{parse, "(declare-const v (_ BitVec 8)) (declare-const w (_ BitVec 8)) (assert (= v #x15))"},
     {require_square, "v", "w"},
     {solve},
     {solve, "w", .choice = SONDE_SPREAD}},
    {{parse, "a, b, c: bool n: int in 0..9 require a == b require b implies c or n > 6"},
     {require_no_cycle},
     {require_odd, "n"},
     {copy},
     {solve, .choice = SONDE_MAX},
     {push},
     {parse, "(assert (and a (< n 7)))"},
     {solve},
     {pop},
     {run_command, "max"}},
    {{load, "machine Till { var credit: int = 0 input coin(value: int in 1..20) "
            "output sold(change: int) initial idle "
            "pay: idle -> idle on coin(v) when credit + v <= 40 do credit = credit + v "
            "close: idle -> paid when credit >= 30 "
            "sell: paid -> idle on sold(c) when c == credit - 30 do credit = 0 }"},
     {fire, "coin", "{\"value\": 20}"},
     {fire},
     {fire, "coin", "{\"value\": 15}"},
     {look},
     {choose, "pay", .choice = SONDE_MAX},
     {fire, "sold", "{\"change\": 6}"},
     {fire, "sold", "{\"change\": 5}"},
     {back},
     {look}},
};

/* ---- Contexts that another thread may interrupt ---- */

static pthread_mutex_t exposed_lock = PTHREAD_MUTEX_INITIALIZER;
static sonde *exposed[MAX_EXPOSED];
static atomic_size_t interrupted_calls;

static void replace_exposed(sonde *old, sonde *new)
{
    pthread_mutex_lock(&exposed_lock);
    size_t i = 0;
    while (exposed[i] != old)
        i++;
    exposed[i] = new;
    pthread_mutex_unlock(&exposed_lock);
}

size_t interrupt_library_scenarios(void)
{
    pthread_mutex_lock(&exposed_lock);
    for (size_t i = 0; i < MAX_EXPOSED; i++)
        sonde_interrupt(exposed[i]);
    pthread_mutex_unlock(&exposed_lock);
    return interrupted_calls;
}

/* ---- Trials ---- */

/* The first block is the context, which is set up by the time that it asks for the second. */
static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    trial *t = user;
    if (t->allocations == 1 && t->env)
        t->env->memory.separate_blocks |= t->separate_blocks;
    void *result = trial_allocate(user, block, old_size, new_size);
    if (t->allocations == 1 && result)
        t->env = &((sonde *)result)->env;
    return result;
}

/* A lasting fault is lifted after the step has met it twice. */
static void take_step(sonde *s, trial *t, const step *given, char *result)
{
    static const sonde_cause causes[] = {[FAULT_ONE_ALLOCATION] = SONDE_NO_MEMORY,
                                         [FAULT_ALL_ALLOCATIONS] = SONDE_NO_MEMORY,
                                         [FAULT_WORK] = SONDE_LIMIT,
                                         [FAULT_INTERRUPT] = SONDE_INTERRUPTED,
                                         [FAULT_OUTSIDE] = SONDE_INTERRUPTED};
    for (int failures = 0; *result = 0, !given->act(s, given, result); failures++) {
        sonde_cause cause = sonde_error_cause(s, NULL, NULL);
        const char *error = sonde_error(s);
        trial_require(t, error && cause == causes[t->fault], "a step failed with cause %d: %s",
                      cause, error);
        interrupted_calls += t->fault == FAULT_OUTSIDE;
        if (t->fault != FAULT_OUTSIDE && (t->fault != FAULT_ALL_ALLOCATIONS || failures > 0))
            t->fault = FAULT_NONE;
    }
}

typedef char results[MAX_STEPS][RESULT_SIZE];

static void play(size_t index, trial *t, results given)
{
    t->scenario = plays[index][0].text;
    sonde *s = sonde_new(&(sonde_config){.allocate = allocate, .user = t});
    bool is_exposed = t->fault == FAULT_OUTSIDE;
    if (is_exposed)
        replace_exposed(NULL, s);
    fault original = t->fault;
    for (size_t i = 0; s && plays[index][i].act; i++)
        take_step(s, t, &plays[index][i], given[i]);
    if (is_exposed)
        replace_exposed(s, NULL);
    t->fault = original;
    sonde_free(s);
    trial_require(t, t->held == 0, "%zu bytes leaked", t->held);
    trial_require(t, s || t->allocations >= t->at, "no context");
}

static void *learn(size_t index, trial *t)
{
    results *right = calloc(1, sizeof *right);
    play(index, t, *right);
    return right;
}

static void try(size_t index, trial *t, const void *learned)
{
    const char(*right)[RESULT_SIZE] = learned;
    results given;
    memcpy(given, right, sizeof given);
    play(index, t, given);
    for (size_t i = 0; i < MAX_STEPS; i++)
        trial_require(t, strcmp(given[i], right[i]) == 0, "step %zu gave\n%s\nin place of\n%s",
                      i + 1, given[i], right[i]);
}

const scenarios library_scenarios = {sizeof plays / sizeof *plays, learn, try};
