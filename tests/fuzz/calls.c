/* The input's bytes choose calls of the public functions, right and wrong. Whatever came before, a
 * solution satisfies what was accepted, a failure has a reason, and all memory is given back.
 */
#include "sonde.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

#define PICK(c, array) (array)[below(c, sizeof(array) / sizeof *(array))]

enum { MAX_CALLS = 200, MAX_SEARCHES = 12, WORK_PER_CALL = 100000 };

typedef enum { BOOLEAN, NUMBER, STRING, BITS, KIND_COUNT } term_type;

typedef struct {
    trial *trial;
    size_t offset; /* in the input */
    sonde *s;
    vec(sonde_term) terms[KIND_COUNT]; /* dead and foreign ones too */
    vec(sonde_term) facts;
    index_vec scopes;     /* the number of facts at each push */
    bool is_satisfiable;  /* a search has shown it, and nothing has been stated since */
    bool has_assumptions; /* perhaps */
    bool has_loaded;      /* a machine, or tried to */
    bool is_in_copy;      /* so a plug-in is free to change the original */
    uint32_t searches;
    size_t bytes_held;
    uint32_t doomed_allocation; /* counts down to one that fails, or is 0 */
} caller;

static uint32_t below(caller *c, size_t bound)
{
    piece input = c->trial->input;
    return c->offset < input.length ? (unsigned char)input.bytes[c->offset++] % bound : 0;
}

static void *allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    caller *c = user;
    if (new_size > 0 && c->doomed_allocation > 0 && --c->doomed_allocation == 0)
        return NULL;
    c->bytes_held += new_size - old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

/* Reads the error after every call, so that a failed statement does not spoil the next search. */
static sonde_status logged(caller *c, const char *call, sonde_status status)
{
    const char *error = sonde_error(c->s);
    bool has_failed = status == SONDE_ERROR || status == SONDE_UNKNOWN;
    text_format(&c->trial->log, "%s: %d %s\n", call, status, has_failed && error ? error : "");
    trial_expect(c->trial,
                 !has_failed || (error && sonde_error_cause(c->s, NULL, NULL) != SONDE_NO_CAUSE),
                 "a failure has a reason");
    trial_expect_no_confession(c->trial, error ? error : "");
    return status;
}

#define CALL(c, call) logged(c, #call, call)
#define CALL_FOR_TEXT(c, call) log_text(c, #call, call)

static void log_text(caller *c, const char *call, const char *returned)
{
    text_format(&c->trial->log, "%s ", returned ? returned : "null");
    logged(c, call, returned ? SONDE_OK : SONDE_ERROR);
}

/* ---- Terms ---- */

/* Mostly a recent one of the right type. */
static sonde_term some(caller *c, term_type type)
{
    uint32_t choice = below(c, 256);
    if (choice >= 248)
        type = choice % KIND_COUNT;
    uint32_t count = c->terms[type].count;
    uint32_t reach = count > 6 && choice < 192 ? 6 : count;
    sonde_term t = c->terms[type].items[count - 1 - choice % reach];
    text_format(&c->trial->log, "%c%u ", "bnsv"[type], count - 1 - choice % reach);
    return choice == 247 ? t ^ (sonde_term)1 << 63 : t;
}

static void keep(caller *c, term_type type, const char *how, sonde_term t)
{
    text_format(&c->trial->log, "-> %c%u by ", "bnsv"[type], c -> terms[type].count);
    if (logged(c, how, t == SONDE_NO_TERM ? SONDE_ERROR : SONDE_OK) == SONDE_OK)
        vec_push(c->trial->pool, &c->terms[type], t);
}

static const char *some_text(caller *c, const char *const *texts, size_t count)
{
    const char *chosen = texts[below(c, count)];
    text_format(&c->trial->log, "'%s' ", chosen ? chosen : "null");
    return chosen;
}

#define SOME_TEXT(c, array) some_text(c, array, sizeof(array) / sizeof *(array))

static const char *const names[] = {"x", "y", "z", "w", "xs[0]", "xs", "r.n", "", "\xff", NULL};

static void build_leaf(caller *c)
{
    static const int64_t integers[] = {0, 1, 2, 3, 5, 10, -1, -7, 1000, INT64_MAX, INT64_MIN};
    static const char *const numbers[] = {"0.25", "-1/3", "18446744073709551617", "1/0", "x", NULL};
    static const char *const strings[] = {"", "a", "ab", "12", "\xc3\xa9", "\xc3", NULL};
    sonde *s = c->s;
    int64_t n = PICK(c, integers);
    text_format(&c->trial->log, "%lld ", (long long)n);
    switch (below(c, 12)) {
    case 0:
        keep(c, BOOLEAN, "bool_var", sonde_bool_var(s, SOME_TEXT(c, names)));
        break;
    case 1:
    case 2:
        keep(c, NUMBER, "int_var", sonde_int_var(s, SOME_TEXT(c, names)));
        break;
    case 3:
        keep(c, NUMBER, "real_var", sonde_real_var(s, SOME_TEXT(c, names)));
        break;
    case 4:
        keep(c, STRING, "string_var", sonde_string_var(s, SOME_TEXT(c, names)));
        break;
    case 5:
        keep(c, NUMBER, "find", sonde_find(s, SOME_TEXT(c, names)));
        break;
    case 6:
        keep(c, NUMBER, "real", sonde_real(s, n, PICK(c, integers)));
        break;
    case 7:
        keep(c, NUMBER, "number", sonde_number(s, SOME_TEXT(c, numbers)));
        break;
    case 8:
        keep(c, STRING, "string", sonde_string(s, SOME_TEXT(c, strings)));
        break;
    case 9:
        keep(c, STRING, "sized_string", sonde_sized_string(s, "a\0b", below(c, 4)));
        break;
    default:
        keep(c, NUMBER, "int", sonde_int(s, n));
        break;
    }
}

#define UNARY(name, operand, result)                                                               \
    {                                                                                              \
#name, operand, result, .unary = sonde_##name                                              \
    }
#define BINARY(name, operand, result)                                                              \
    {                                                                                              \
#name, operand, result, .binary = sonde_##name                                             \
    }
#define VARIADIC(name, operand, result)                                                            \
    {                                                                                              \
#name, operand, result, .variadic = sonde_##name                                           \
    }

static const struct builder {
    const char *name;
    term_type operand, result;
    sonde_term (*unary)(sonde *s, sonde_term a);
    sonde_term (*binary)(sonde *s, sonde_term a, sonde_term b);
    sonde_term (*variadic)(sonde *s, const sonde_term *terms, size_t count);
} builders[] = {
    UNARY(not, BOOLEAN, BOOLEAN),         UNARY(neg, NUMBER, NUMBER),
    UNARY(abs, NUMBER, NUMBER),           UNARY(length, STRING, NUMBER),
    BINARY(and, BOOLEAN, BOOLEAN),        BINARY(or, BOOLEAN, BOOLEAN),
    BINARY(implies, BOOLEAN, BOOLEAN),    BINARY(ne, BOOLEAN, BOOLEAN),
    BINARY(eq, NUMBER, BOOLEAN),          BINARY(ne, NUMBER, BOOLEAN),
    BINARY(lt, NUMBER, BOOLEAN),          BINARY(le, NUMBER, BOOLEAN),
    BINARY(gt, NUMBER, BOOLEAN),          BINARY(ge, NUMBER, BOOLEAN),
    BINARY(add, NUMBER, NUMBER),          BINARY(sub, NUMBER, NUMBER),
    BINARY(mul, NUMBER, NUMBER),          BINARY(div, NUMBER, NUMBER),
    BINARY(int_div, NUMBER, NUMBER),      BINARY(mod, NUMBER, NUMBER),
    BINARY(eq, STRING, BOOLEAN),          BINARY(lt, STRING, BOOLEAN),
    BINARY(concat, STRING, STRING),       BINARY(contains, STRING, BOOLEAN),
    BINARY(starts_with, STRING, BOOLEAN), BINARY(ends_with, STRING, BOOLEAN),
    VARIADIC(all, BOOLEAN, BOOLEAN),      VARIADIC(any, BOOLEAN, BOOLEAN),
    VARIADIC(sum, NUMBER, NUMBER),        VARIADIC(distinct, NUMBER, BOOLEAN),
    VARIADIC(distinct, STRING, BOOLEAN),  BINARY(eq, BITS, BOOLEAN),
};

static void build_operation(caller *c)
{
    const struct builder *b = &PICK(c, builders);
    sonde_term args[4] = {0};
    uint32_t count = b->unary ? 1 : b->binary ? 2 : below(c, 5);
    for (uint32_t i = 0; i < count; i++)
        args[i] = some(c, b->operand);
    keep(c, b->result, b->name,
         b->unary    ? b->unary(c->s, args[0])
         : b->binary ? b->binary(c->s, args[0], args[1])
                     : b->variadic(c->s, args, count));
}

static void build_bits_leaf(caller *c)
{
    static const size_t widths[] = {8, 8, 8, 8, 1, 4, 64, 70, 0, 65537};
    static const uint64_t values[] = {0, 1, 3, 128, 255, UINT64_MAX};
    size_t width = PICK(c, widths);
    uint64_t n = PICK(c, values);
    text_format(&c->trial->log, "%zu bits %llu ", width, (unsigned long long)n);
    if (below(c, 2))
        keep(c, BITS, "bits_var", sonde_bits_var(c->s, SOME_TEXT(c, names), width));
    else
        keep(c, BITS, "bits", sonde_bits(c->s, n, width));
}

static void build_by_name(caller *c)
{
    enum { ONE, TWO, INDEXED, SLICE, SHAPES };
    static const struct {
        const char *name;
        uint32_t shape;
        term_type operand, result;
    } named[] = {
        {"bvnot", ONE, BITS, BITS},           {"bvadd", TWO, BITS, BITS},
        {"bvmul", TWO, BITS, BITS},           {"bvand", TWO, BITS, BITS},
        {"bvsdiv", TWO, BITS, BITS},          {"bvashr", TWO, BITS, BITS},
        {"concat", TWO, BITS, BITS},          {"bvult", TWO, BITS, BOOLEAN},
        {"bvsle", TWO, BITS, BOOLEAN},        {"bvumulo", TWO, BITS, BOOLEAN},
        {"sbv_to_int", ONE, BITS, NUMBER},    {"int_to_bv", INDEXED, NUMBER, BITS},
        {"sign_extend", INDEXED, BITS, BITS}, {"rotate_left", INDEXED, BITS, BITS},
        {"repeat", INDEXED, BITS, BITS},      {"extract", SLICE, BITS, BITS},
        {"&", TWO, NUMBER, NUMBER},           {"^", TWO, NUMBER, NUMBER},
        {">>", TWO, NUMBER, NUMBER},          {"wrap", TWO, NUMBER, NUMBER},
        {"popcount", ONE, NUMBER, NUMBER},    {"none", ONE, BITS, BITS},
    };
    static const size_t indices[] = {0, 1, 3, 7, 8, SIZE_MAX};
    uint32_t at = below(c, sizeof named / sizeof *named);
    uint32_t shape = below(c, 16) ? named[at].shape : below(c, SHAPES);
    const char *name = named[at].name;
    size_t high = PICK(c, indices), low = PICK(c, indices);
    sonde_term a = some(c, named[at].operand), b = some(c, named[at].operand);
    text_format(&c->trial->log, "shape %u %zu %zu ", shape, high, low);
    keep(c, named[at].result, name,
         shape == ONE       ? sonde_unary(c->s, name, a)
         : shape == TWO     ? sonde_binary(c->s, name, a, b)
         : shape == INDEXED ? sonde_indexed(c->s, name, high, a)
                            : sonde_extract(c->s, high, low, a));
}

static void build_choice_or_match(caller *c)
{
    static const char *const patterns[] = {"[ab]*", "\\d{2,3}", "(?!a).+", "(", NULL};
    term_type type = below(c, KIND_COUNT + 1);
    if (type == KIND_COUNT) {
        sonde_term string = some(c, STRING);
        keep(c, BOOLEAN, "matches", sonde_matches(c->s, string, SOME_TEXT(c, patterns)));
        return;
    }
    sonde_term condition = some(c, BOOLEAN), then = some(c, type), otherwise = some(c, type);
    keep(c, type, "ite", sonde_ite(c->s, condition, then, otherwise));
}

/* ---- Plug-ins. Their one rule is sound, so that the promises hold, but calls may be wrong. ----
 */

/* The first two terms are formulas, and the rule is that they are not both true, and that the text
 * of the third does not end in an odd character. */
static int accepts_values(void *user, sonde *view)
{
    int both = 0;
    size_t length = 0;
    (void)user;
    sonde_get_bool(view, sonde_and(view, sonde_watched(view, 0), sonde_watched(view, 1)), &both);
    const char *shown = both ? NULL : sonde_get_text(view, sonde_watched(view, 2), &length);
    return shown && (length == 0 || shown[length - 1] % 2 == 0);
}

static void make_wrong_move(caller *c, sonde *view)
{
    switch (below(c, 64)) {
    case 1:
        sonde_blame(view, (size_t[]){3}, 1);
        break;
    case 2:
        sonde_add_lemma(view, some(c, BOOLEAN));
        break;
    case 3:
        sonde_pop(below(c, 2) || c->is_in_copy ? view : c->s);
        break;
    case 4:
        sonde_decide(view, below(c, 4), 1);
        break;
    case 5:
        sonde_fail(view, SOME_TEXT(c, names));
        break;
    default:
        break;
    }
}

static void propagate_rule(void *user, sonde *view)
{
    size_t own = below(user, 2);
    make_wrong_move(user, view);
    if (sonde_truth(view, own) != 1)
        return;
    if (below(user, 2))
        sonde_imply(view, 1 - own, 0);
    else if (sonde_truth(view, 1 - own) == 1)
        sonde_blame(view, (size_t[]){0, 1}, 2);
    else
        sonde_add_lemma(
            view, sonde_not(view, sonde_and(view, sonde_watched(view, 0), sonde_watched(view, 1))));
}

static void explain_rule(void *user, sonde *view, size_t index, int truth, size_t count)
{
    (void)truth, (void)count;
    sonde_blame(view, (size_t[]){1 - index}, 1);
    make_wrong_move(user, view);
}

static void decide_at_will(void *user, sonde *view)
{
    size_t index = below(user, 2);
    if (sonde_truth(view, index) < 0)
        sonde_decide(view, index, (int)below(user, 2));
    make_wrong_move(user, view);
}

static void build_plugin(caller *c)
{
    uint32_t parts = below(c, 16);
    sonde_plugin p = {.size = sizeof p,
                      .name = "plugged",
                      .user = c,
                      .accepts = parts == 4 ? NULL : accepts_values,
                      .propagate = parts & 1 ? propagate_rule : NULL,
                      .explain = parts & 2 ? explain_rule : NULL,
                      .decide = parts & 4 ? decide_at_will : NULL};
    sonde_term watched[3];
    for (int i = 0; i < 3; i++)
        watched[i] = some(c, i < 2 ? BOOLEAN : below(c, KIND_COUNT));
    keep(c, BOOLEAN, "plug", sonde_plug(c->s, &p, watched, 3));
}

/* ---- Statements ---- */

static void add_fact(caller *c)
{
    sonde_term fact = some(c, BOOLEAN);
    sonde_status status = below(c, 4)
                              ? CALL(c, sonde_assert(c->s, fact))
                              : CALL(c, sonde_assert_named(c->s, fact, SOME_TEXT(c, names)));
    if (status == SONDE_OK) {
        vec_push(c->trial->pool, &c->facts, fact);
        c->is_satisfiable = false;
    }
}

static void add_wish(caller *c)
{
    static const char *const texts[] = {
        "x: optional decimal(1) in 0..2  prefer x > 1",
        "xs: list(0..2) of int in 0..3  require distinct(xs)",
        "record R { n: int in 1.., d: date }  r: R  usually r.n < 9  minimize r.n",
        "require x + 1 < y",
        "(declare-const w Int) (assert (< x w)) (maximize x)",
        "(declare-fun f (Int) Int)(declare-const z (Array Int Int))(assert (< (f 1) (select z 2)))",
        "y: int require",
        NULL};
    uint32_t choice = below(c, 7);
    int64_t weight = (int64_t)below(c, 5) - 1;
    sonde_term t = some(c, choice >= 2 ? BOOLEAN : weight == 0 ? BITS : NUMBER);
    if (choice < 2)
        CALL(c, (choice == 0 ? sonde_minimize : sonde_maximize)(c->s, t));
    else if (choice == 2)
        CALL(c, sonde_prefer(c->s, t, weight, SOME_TEXT(c, names)));
    else if (choice == 3)
        c->has_assumptions |= CALL(c, sonde_assume(c->s, t)) == SONDE_OK;
    else if (choice == 4)
        CALL(c, sonde_select(c->s, SOME_TEXT(c, names)));
    else if (CALL(c, sonde_parse(c->s, SOME_TEXT(c, texts))) == SONDE_OK)
        c->is_satisfiable = false;
}

static void change_scope(caller *c)
{
    uint32_t choice = below(c, 16);
    if (choice == 0) {
        sonde_reset(c->s);
        text_add(&c->trial->log, "sonde_reset\n");
        c->facts.count = c->scopes.count = 0;
    } else if (choice < 9 && CALL(c, sonde_push(c->s)) == SONDE_OK) {
        vec_push(c->trial->pool, &c->scopes, c->facts.count);
    } else if (choice >= 9 && CALL(c, sonde_pop(c->s)) == SONDE_OK) {
        trial_expect(c->trial, c->scopes.count > 0, "a pop needs a push");
        c->facts.count = vec_pop(&c->scopes);
    }
}

/* Settings, and trouble that is to come. */
static void change_circumstances(caller *c)
{
    static const char *const settings[][2] = {
        {"priority", "box"},     {"priority", "pareto"},  {"priority", "lex"},
        {"range", "-3..3"},      {"range", "3..-3"},      {"epsilon", "0.5"},
        {"epsilon", "0"},        {"max-length", "2"},     {"seed", "7"},
        {"work", "50"},          {"work", "2000"},        {"work", "100000"},
        {"memory", "1"},         {"smt.substitute", "0"}, {"step-history", "1"},
        {"tracked-states", "1"}, {"seed", NULL},          {"none", "1"},
        {"spare-elements", "2"}};
    uint32_t choice = below(c, 4);
    if (choice == 0) {
        c->doomed_allocation = 1 + below(c, 256);
        c->doomed_allocation *= 1 + below(c, 4);
    } else if (choice == 1) {
        sonde_interrupt(c->s);
        text_add(&c->trial->log, "sonde_interrupt\n");
    } else {
        const char *const *setting = PICK(c, settings);
        CALL(c, sonde_set_option(c->s, some_text(c, setting, 1), setting[1]));
    }
}

/* ---- Searches ---- */

static void expect_solution(caller *c)
{
    c->trial->answered = c->is_satisfiable = true;
    vec_each (fact, &c->facts) {
        int holds = 0;
        if (sonde_get_bool(c->s, *fact, &holds) == SONDE_OK)
            trial_expect(c->trial, holds, "a solution satisfies what was asserted");
        else
            trial_expect(c->trial, sonde_error_cause(c->s, NULL, NULL) >= SONDE_TOO_HARD,
                         "a solution gives each assertion a value");
    }
    sonde_error(c->s);
}

static void take_rows(caller *c, sonde_choice choice)
{
    for (uint32_t rows = below(c, 4); rows > 0; rows--) {
        if (below(c, 8) == 0)
            CALL(c, sonde_skip(c->s, below(c, 4)));
        if (CALL(c, sonde_next(c->s)) == SONDE_SAT && choice != SONDE_INVALID)
            expect_solution(c);
    }
}

static void search(caller *c)
{
    if (c->searches++ >= MAX_SEARCHES)
        return;
    sonde_choice choice = (sonde_choice)below(c, SONDE_COVER + 2);
    text_format(&c->trial->log, "choice %d ", choice);
    uint32_t manner = below(c, 8);
    bool prepares = manner == 0 || choice >= SONDE_BOUNDARY;
    bool bounds = manner == 1 || manner == 2;
    sonde_status status = bounds     ? CALL(c, sonde_bound(c->s, some(c, NUMBER), choice))
                          : prepares ? CALL(c, sonde_prepare(c->s, choice))
                                     : CALL(c, sonde_solve(c->s, choice));
    /* Random rows lie within the range, invalid ones need no solution, and a bound needs its term
     * to have a value. */
    if (status == SONDE_UNSAT && choice <= SONDE_MAX && !bounds && !c->has_assumptions)
        trial_expect(c->trial, !c->is_satisfiable, "what had a solution still has one");
    if (status == SONDE_SAT || status == SONDE_UNSAT)
        c->has_assumptions = false;
    if (status == SONDE_SAT && !bounds && prepares)
        take_rows(c, choice);
    else if (status == SONDE_SAT && !bounds)
        expect_solution(c);
}

static void read_result(caller *c)
{
    sonde *s = c->s;
    const sonde_term *core;
    size_t size;
    switch (below(c, 10)) {
    case 0:
        CALL(c, sonde_get_int64(s, some(c, NUMBER), &(int64_t){0}));
        CALL(c, sonde_get_double(s, some(c, NUMBER), &(double){0}));
        CALL(c, sonde_get_uint64(s, some(c, BITS), &(uint64_t){0}));
        logged(c, "sonde_width", sonde_width(s, some(c, BITS)) > 0 ? SONDE_OK : SONDE_ERROR);
        break;
    case 1:
        CALL_FOR_TEXT(c, sonde_get_text(s, some(c, below(c, KIND_COUNT)), &size));
        break;
    case 2:
    case 3:
        CALL_FOR_TEXT(c, sonde_get_json(s, SOME_TEXT(c, names)));
        break;
    case 4:
        CALL_FOR_TEXT(c, sonde_describe(s, SOME_TEXT(c, names)));
        break;
    case 5:
        CALL_FOR_TEXT(c, sonde_get_reasons(s));
        CALL_FOR_TEXT(c, sonde_get_warnings(s));
        break;
    case 6:
        CALL(c, sonde_get_optimum(s, below(c, 3), &(sonde_extent){0}, &(const char *){0}));
        break;
    case 7:
        CALL(c, sonde_get_core(s, &core, &size));
        break;
    case 8:
        CALL_FOR_TEXT(c, sonde_get_conflict(s));
        break;
    default:
        CALL(c, sonde_next(s));
    }
}

/* ---- Commands and copies ---- */

static void run_own_command(caller *c)
{
    static const char *const commands[] = {"min",     "bounds", "sample", "enumerate", "boundary",
                                           "invalid", "check",  "solve",  "tests",     "cover",
                                           "fill",    "mutate", NULL};
    static const char *const flags[] = {"n=3", "format=csv", "format=table", "vars=x", "all", NULL};
    static const char *const data[] = {"x\n1\n", "{\"x\": 2}\n{", NULL, NULL, NULL, NULL};
    if (c->searches++ >= MAX_SEARCHES)
        return;
    const char *command = SOME_TEXT(c, commands), *given[] = {SOME_TEXT(c, flags), NULL}, *line;
    CALL(c, sonde_run(c->s, command, NULL, SOME_TEXT(c, data), given));
    for (uint32_t lines = below(c, 5); lines > 0; lines--)
        CALL(c, sonde_next_line(c->s, &line, NULL));
    CALL_FOR_TEXT(c, sonde_get_notes(c->s));
}

static void solve_copy(caller *c)
{
    sonde *copy = c->searches++ < MAX_SEARCHES ? sonde_copy(c->s) : NULL;
    c->is_in_copy = true;
    if (copy && sonde_solve(copy, SONDE_MIN) == SONDE_UNSAT)
        trial_expect(c->trial, !c->is_satisfiable, "a copy has the solutions of its original");
    c->is_in_copy = false;
    sonde_free(copy);
    sonde_error(c->s);
}

/* ---- Machines ---- */

static void step_machine(caller *c)
{
    static const char *const mains[] = {NULL, NULL, "Till", "Book", "p"};
    static const char *const transitions[] = {"Till.pay", "name", "Till.give", "tell", "x", NULL};
    static const char *const gates[] = {"coin", "label", "change", "log", "x", NULL};
    static const char *const values[] = {"{\"value\": 2}",
                                         "{\"words\": [\"a\"]}",
                                         "{\"value\": 0}",
                                         "[1]",
                                         "{\"value\": 1e99}",
                                         "{",
                                         NULL};
    sonde *s = c->s;
    const char *chosen = NULL;
    uint32_t choice = below(c, 12);
    if (choice == 0 || (!c->has_loaded && choice % 2)) {
        c->has_loaded = true;
        piece model = read_whole_file(c->trial->pool, "tests/fuzz/models/machine.sonde");
        CALL(c, sonde_machine_load(s, model.bytes, SOME_TEXT(c, mains)));
    } else if (choice < 4) {
        sonde_choice manner = (sonde_choice)below(c, SONDE_EVERY + 1);
        if (CALL(c, sonde_machine_choose(s, SOME_TEXT(c, transitions), manner, &chosen)) ==
            SONDE_SAT)
            CALL(c, sonde_machine_step(s, SOME_TEXT(c, gates), chosen));
    } else if (choice < 7) {
        chosen = SOME_TEXT(c, values);
        CALL(c, sonde_machine_step(s, SOME_TEXT(c, gates), chosen));
    } else if (choice < 9) {
        CALL(c, (choice == 7 ? sonde_machine_silence : sonde_machine_back)(s));
    } else {
        static const char *(*const questions[])(sonde *) = {
            sonde_machine_fireable, sonde_machine_states, sonde_machine_describe};
        CALL_FOR_TEXT(c, questions[choice - 9](s));
    }
}

/* Each list of terms starts with one of a context that is gone. */
static void start(caller *c)
{
    sonde *other = sonde_new(NULL);
    for (int type = 0; type < KIND_COUNT; type++)
        vec_push(c->trial->pool, &c->terms[type], type ? sonde_int_var(other, "x") : SONDE_NO_TERM);
    sonde_free(other);
    c->s = sonde_new(&(sonde_config){allocate, c, 32 << 20, .work_limit = WORK_PER_CALL});
    sonde_set_option(c->s, "seed", "1");
    keep(c, BOOLEAN, "bool", sonde_bool(c->s, 1));
    keep(c, NUMBER, "int_var", sonde_int_var(c->s, "x"));
    keep(c, STRING, "string", sonde_string(c->s, "a"));
    keep(c, BITS, "bits", sonde_bits(c->s, 5, 8));
}

void fuzz_api(trial *t)
{
    static void (*const moves[])(caller *) = {
        build_leaf,      build_leaf,      build_leaf,      build_operation,
        build_operation, build_operation, build_operation, build_operation,
        build_bits_leaf, build_by_name,   build_by_name,   build_choice_or_match,
        build_plugin,    add_fact,        add_fact,        add_wish,
        add_wish,        change_scope,    search,          search,
        read_result,     read_result,     step_machine,    change_circumstances,
        run_own_command, solve_copy};
    caller c = {.trial = t};
    start(&c);
    for (int call = 0; call < MAX_CALLS && c.offset < t->input.length; call++)
        PICK(&c, moves)(&c);
    trial_expect(t, sonde_memory_used(c.s) == c.bytes_held, "the context knows what it holds");
    sonde_free(c.s);
    trial_expect(t, c.bytes_held == 0, "all memory is given back");
}
