/* Scenarios that are command lines. One that is cut short says why, exits with 3, and prints
 * nothing that is wrong. Otherwise it prints just what it prints undisturbed.
 */
#include "cli/program.h"
#include "tests/limits/trial.h"

#include <stdlib.h>
#include <unistd.h>

#define FILES "tests/limits/problems/"
#define FORM FILES "form.sonde"
#define SPAN FILES "span.json --rules " FILES "span.sonde"
#define TILL FILES "till.sonde"
#define AS_IF_LARGE " --option opt.large=0"
#define BY_PARTS " --option sample.plan-effort=0"
#define SHORT_LISTS                                                                                \
    "(declare-datatype L ((nil) (cons (hd Bool) (tl L)))) (declare-const l L)"                     \
    "(define-fun-rec len ((x L)) Int (ite (= x nil) 0 (+ 1 (len (tl x)))))"                        \
    "(assert (<= (len l) 1))"
#define NIBBLES                                                                                    \
    "(declare-const a (_ BitVec 4)) (declare-const b (_ BitVec 4))"                                \
    "(assert (= (bvand a #x3) #x0)) (assert (bvslt (bvadd a b) a))"
#define WORDS(rule)                                                                                \
    "(declare-const a (_ BitVec 6)) (declare-const b (_ BitVec 6)) (assert " rule ")"
#define MASKED WORDS("(and (= (bvand a #b000011) #b000000) (bvult (bvxor a b) #b001001))")
#define CASES "\"a-b\"?: int in 1..2 | int in 2..3 | time(3) | string in {'7'} require `a-b` != 1"
#define PAIRS                                                                                      \
    "{\"type\": \"object\", \"required\": [\"a\", \"b\"], \"properties\": "                        \
    "{\"a\": {\"enum\": [1, \"x\"]}, \"b\": {\"type\": \"boolean\"}}}"
#define ENDLESS "{\"type\": \"array\", \"minItems\": 1, \"items\": {\"$ref\": \"#\"}}"
#define COUNTING FILES "counter.sonde"
#define ALARM FILES "alarm.lus"
#define LINKED_LIST                                                                                \
    "xs: list(1..3) of int in 0..99 total: int slack: int "                                        \
    "require total == sum(x * x for x in xs) and distinct(xs) and xs[0] mod 5 == 0 and slack < "   \
    "total"
/* clang-format off */
#define BOTH_MODES(problem, engine_name, flags)                                                    \
    {"sample -n 3 --seed 1", problem},                                                             \
    {"sample -n 3 --seed 1 --mode uniform" flags, problem, .engine = (engine_name)}
/* clang-format on */

typedef struct {
    const char *words;
    const char *problem; /* for -e, or null */
    /* What a run that is stopped may print. If null, some of the usual rows; if empty, the best so
     * far, of which only claims to be optimal are checked; otherwise whatever this command accepts.
     */
    const char *judge;
    exit_status status;
    const char *engine; /* that `--stats` must name, or null */
} command_line;

static const command_line lines[] = {
    {"solve " FILES "theories.smt2 --trace /dev/null"},
    {"solve " FILES "strings.smt2"},
    {"solve " FILES "goals.smt2"},
    {"solve " FILES "words.smt2"},
    {"solve " FILES "algebra.smt2"},
    {"solve " FILES "replacing.smt2"},
    {"solve " FILES "wrapped.smt2"},
    {"solve " FILES "integers.smt2 --option smt.pairwise-distinct=2"},
    {"solve " FILES
     "integers.smt2 --option arith.closure-delay=0 --option arith.closure-density=0"},
    {"solve " FILES "pigeons.cnf --proof /dev/null", .judge = ""},
    {"min " FILES "pigeons.cnf", .status = STATUS_NO_SOLUTION},
    {"min " FORM " --format csv", .judge = "check " FORM},
    {"max " FORM " --priority box --format table", .judge = ""},
    {"max --priority pareto", "x, y: int in 0..3 require x + y <= 3", ""},
    {"max --format smt2", "r: real in 0..9 n: int require r < n prefer n == 2 minimize n", ""},
    {"bounds " FORM " --domains", .judge = ""},
    {"boundary " FILES "importer.sonde", .judge = "check " FILES "importer.sonde"},
    {"boundary " FORM, .judge = "check " FORM},
    {"invalid " FORM, .judge = ""},
    {"cover --seed 1 --effort 0",
     "on: bool s: optional string matches /[ab]{1,2}/ x, y: int in 0..99 "
     "require x < y require on implies x > 9 goal g: y == 50",
     ""},
    {"cover " FORM " " FILES "good.csv --seed 1 --strength 1", .judge = "check " FORM},
    {"check " FORM " " FILES "good.csv --strength 1 --all"},
    {"boundary", "x: int require any(4 * i <= x <= 4 * i + 1 for i in 0..32)", ""},
    {"bounds" AS_IF_LARGE, "xs: list(3) of int in 0..9 require sum(x * x for x in xs) == 17", ""},
    {"bounds" AS_IF_LARGE, "x, y: int require x in {1, 5, 9, 20} and x < y < 2 * x", ""},
    {"max --format smt2", NIBBLES, ""},
    {"bounds --domains", NIBBLES, ""},
    {"boundary", NIBBLES, ""},
    {"invalid", NIBBLES, ""},
    {"boundary" AS_IF_LARGE, "x, y, z: int in 0..9 require x < y and (y < z or x + z == 4)", ""},
    {"bounds" AS_IF_LARGE, "x, y: real z: int require 0 <= x < y require x + y <= z", ""},
    {"min" AS_IF_LARGE, "x, y, z: int require x < y < z < x", .status = STATUS_NO_SOLUTION},
    {"max", "s: string(0..40) matches /(ab)+/ require length(s) != 40", ""},
    {"invalid", CASES, ""},
    {"sample -n 3 --seed 1 --format csv", CASES},
    {"solve", "s: string(599..600) matches /(ab)+/"},
    {"min", "m: map(1) of int to list(1..2) of int in 1..3 require first(m[2] + [0]) > abs(-1)",
     ""},
    {"check " FORM " " FILES "form.csv", .status = STATUS_NO_SOLUTION},
    {"boundary " FILES "edges.json", .judge = ""},
    {"invalid " FILES "edges.json", .judge = ""},
    {"check " FILES "pets.json#/components/schemas/Pet " FILES "pets.jsonl --message request",
     .status = STATUS_NO_SOLUTION},
    {"check " FILES "pets.json#/components/schemas/Pet " FILES "pets.csv --format csv",
     .status = STATUS_NO_SOLUTION},
    {"sample -n 2 --seed 1 " SPAN},
    {"enumerate " SPAN},
    {"boundary " SPAN, .judge = "check " SPAN},
    {"fill " FORM " " FILES "partial.jsonl --seed 1 --unique-by seats",
     .status = STATUS_NO_SOLUTION},
    {"fill " FORM " " FILES "partial.jsonl --seed 1 --mode uniform --format csv",
     .status = STATUS_NO_SOLUTION},
    {"sample -n 5 --seed 1 --unique --format csv", PAIRS},
    {"sample -n 5 --seed 1 --unique-by a,b --mode uniform", PAIRS},
    {"sample -n 8 --seed 1", PAIRS},
    {"max " FILES "listed.json", .judge = ""},
    {"enumerate " FILES "listed.json"},
    {"enumerate -n 4", "{\"type\": \"number\"}"},
    {"cover " FILES "listed.json --seed 1 --effort 0", .judge = ""},
    {"solve", ENDLESS, .status = STATUS_NO_SOLUTION},
    {"sample -n 4 --seed 1 --unique-by x", "x, y: int in 0..2 require x <= y"},
    {"sample " FORM " -n 3 --seed 1 --unique --format csv-excel"},
    {"sample " FORM " -n 9 --seed 1 --summary --mode uniform"},
    {"sample -n 200 --seed 1 --format csv", "on: bool x: int in 0..999 require on implies x == 0"},
    BOTH_MODES("x: int in 0..99 s: string matches /[ab]{1,3}/", "automaton", ""),
    BOTH_MODES("x, y: real in -1..1 require x * x + y * y <= 1", "box", ""),
    BOTH_MODES("x, y, z: int in 0..999999 require -9 < x - y < 9 and x + y == 3 * z", "lattice",
               ""),
    BOTH_MODES("xs: list(4) of int in 0..1000000 require sum(xs) <= 1000000", "simplex", ""),
    BOTH_MODES("xs: list(5) of int in 1..5 require distinct(xs)", "shuffle", ""),
    BOTH_MODES("x, y: int in 0..99999 require x + y < 9 or x + y > 199990", "cases", ""),
    BOTH_MODES("a, b: string matches /[ab]{1,2}/ require a < b", "numbered", ""),
    BOTH_MODES("n: int in 1..9 s: string require s == \"#\" + string(n)", "relaxation", ""),
    BOTH_MODES("x, y: int in 0..1e40 require 0 < y - x < 9", "coarse", ""),
    BOTH_MODES("(declare-datatype O ((no) (some (v Bool)))) (declare-const o O)", "flattened", ""),
    BOTH_MODES("x, y: int in 0..99 require x < y usually x > 90 70%", "usually", ""),
    {"sample -n 2 --seed 1",
     "xs: list(0..2) of int in 0..3 require all(x != 3 for x in xs) "
     "usually x { 0: 1, 3: 1, else: 1 } for x in xs",
     ""},
    {"min", "s: string matches /(?:a(?=b)|b)+\\b\\p{Nd}?/", ""},
    {"min", "s: string matches /^a/ require s matches /a|b/", ""},
    BOTH_MODES("(declare-fun f (Int) Int) (declare-const a (Array Int Bool))"
               "(assert (select a (f 1)))",
               "search", ""),
    BOTH_MODES("a, b, c, d: int in 0..9 require a * b + c * d == 17", "diagram",
               " --option sample.exact-cost=1"),
    BOTH_MODES("a, b, c: int in 4..999999 require a * b < c", "walk",
               " --option sample.exact-cost=1 --option sample.plan-effort=0"),
    BOTH_MODES(MASKED, "bit", ""),
    {"sample -n 2 --seed 1 --mode uniform --option sample.walk-sweeps=1" BY_PARTS, MASKED,
     .engine = "walk over bits"},
    {"sample -n 3 --seed 1 --mode uniform --option sample.exact-cost=1",
     "(declare-const a (_ BitVec 4)) (declare-const b (_ BitVec 4)) (assert (= (bvurem a b) #x1))"},
    {"sample -n 3 --seed 1 --mode even",
     "f: u8 n: int in 0..5 require popcount(f & 0x3c) == n >> 1"},
    {"sample -n 2 --seed 1 --mode uniform",
     "(declare-const m (Array (_ BitVec 9) (_ BitVec 2)))"
     "(declare-const i (_ BitVec 9))"
     "(assert (bvult (select m i) (select m (_ bv0 9))))",
     .engine = "cells"},
    {"enumerate -n 3", MASKED},
    {"enumerate --count --vars b", MASKED},
    {"solve " FILES "checksum.smt2 --option smt.local-after=1"},
    {"sample -n 3 --seed 1 --mode uniform", "c ind 1 2 0\np cnf 3 2\n1 3 0\n2 -3 0\n"},
    {"sample -n 3 --seed 1",
     "xs: list(4) of bool require any(x for x in xs) usually x 30% for x in xs"},
    {"enumerate --count --vars x" BY_PARTS,
     "x, y, z: int in 0..999 require x + 2 * y < z and y > 9"},
    {"min", "x, y: int in {1, 5, 7, 11, 20, 31, 40, 52, 70} require x * y > 300", ""},
    {"min", "k: int in 0..9 const T = {1: 7, 2: 5, 4: 9} require k in T and T[k] > 5", ""},
    {"min --option strings.flat-turn=0 --option strings.guesses=1",
     "s, t: string(2..2) require s[0] == t[1] and s < t and not contains(s + t, \"aa\")", ""},
    {"min", "d: date in 2026-01-30..2026-01-31 require day(d + 1 months) == 28", ""},
    {"check " FILES "cases.sonde " FILES "cases.jsonl", .status = STATUS_NO_SOLUTION},
    {"sample -n 2 --seed 1 " FILES "formats.json"},
    {"check " FILES "formats.json " FILES "formats.jsonl --assert-formats",
     .status = STATUS_NO_SOLUTION},
    {"min", "{\"type\": \"string\", \"pattern\": \"^a[bc]+$\", \"minLength\": 3}", ""},
    {"sample -n 20 --seed 1", LINKED_LIST, .engine = "construction"},
    {"sample -n 5 --seed 1 --mode even --range -9..9", LINKED_LIST, .engine = "construction"},
    {"sample -n 9 --seed 1",
     "s, t: string matches /[0-9]{2,4}/ require int(s) mod 7 == 1 and contains(t + s, \"05\") "
     "and not starts_with(t, \"1\")",
     .engine = "construction"},
    {"solve --option smt.local-after=1",
     "a, b, c: int in 100..99999 require a * b * c mod 1000003 == 77 and a < b < c", "",
     .engine = "smt.local-models"},
    {"enumerate", "x, y: int in 0..9 s: string matches /a|b/ require x * y == 18"},
    {"enumerate", "s, t: string require s + t == \"ab\""},
    {"enumerate --count", "xs: list(4) of int in 0..9 require sum(xs) == 11"},
    {"enumerate --count" BY_PARTS, "x, y: int in 0..999 require x < y or 2 * x + 3 * y < 999"},
    {"enumerate --count --vars s" BY_PARTS,
     "s: string n: int in 8..11 t: string matches /[ab]/ require s == t + string(n)"},
    {"enumerate --count" BY_PARTS, "s: string(2..2) b: bool require b or s[0] == s[1]"},
    {"enumerate --count", SHORT_LISTS},
    BOTH_MODES(SHORT_LISTS, "shapes", ""),
    {"tests " TILL " --cover mcdc,pairs --values min", .judge = "simulate " TILL},
    {"tests " TILL " --tour --values random --seed 1 --format csv", .judge = "simulate " TILL},
    {"tests " TILL " --faults --depth 6 --option search-visits=1000", .judge = "simulate " TILL},
    {"tests " FILES "stack.sonde --cover boundary --values boundary --seed 1", .judge = ""},
    {"tests " TILL " --purpose overpaid", .judge = "simulate " TILL},
    {"tests " COUNTING " --option sweep-visits=1 --option goal-visits=1",
     .judge = "simulate " COUNTING},
    {"simulate " TILL " " FILES "till.jsonl"},
    {"simulate " FILES "stack.sonde " FILES "overflow.jsonl", .status = STATUS_UNDECIDED},
    {"mutate " TILL " " FILES "till.jsonl"},
    {"mutate " FORM " " FILES "form.csv --mutants 6 --seed 1", .judge = ""},
    {"draw " TILL " " FILES "till.jsonl"},
    {"draw " FILES "instances.sonde"},
    {"tests " ALARM " --seed 1 --depth 3 --max-steps 6 --option lustre.patience=1 "
     "--option lustre.mutants=9 --option lustre.hunt-work=1 --option lustre.selection-work=0 "
     "--option lustre.refine-work=0",
     .judge = "simulate " ALARM},
    {"simulate " ALARM " " FILES "alarm.csv --cover observable-mcdc"},
    {"mutate " ALARM " " FILES "alarm.csv --seed 1"},
    {"simulate " FILES "kind2.lus " FILES "kind2.csv"},
    {"tune --work 5000 --option sat.turn=7 --files " FILES "importer.sonde," FILES "goals.smt2",
     "(declare-const x Int) (assert (< 2 x 4)) (check-sat)", .judge = ""},
    {"tune --work 100000 --depth 2 --option sat.turn=7",
     "machine m { input a(n: int in 0..3) initial s t: s -> s on a(n) when n < 2 }", .judge = ""},
};

enum { MAX_WORDS = 24, TEXT_SIZE = 1 << 14 };

typedef struct {
    exit_status status;
    char out[TEXT_SIZE], notes[TEXT_SIZE];
} outcome;

static void run_line(const command_line *line, trial *t, outcome *result)
{
    char words[512];
    char *arguments[MAX_WORDS] = {"sonde"}, **end = arguments + 1, *rest;
    snprintf(words, sizeof words, "%s", line->words);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        *end++ = word;
    *end++ = line->problem ? "-e" : NULL;
    *end = (char *)line->problem;

    env e;
    env_init(&e, trial_allocate, t);
    e.memory.separate_blocks |= t->separate_blocks;
    t->env = &e;
    int ends[2]; /* the output is small enough to wait in a pipe */
    result->notes[0] = 0;
    program s = {.notes = fmemopen(result->notes, TEXT_SIZE, "w")};
    trial_require(t, pipe(ends) == 0 && s.notes, "cannot open the streams");
    s.output = ends[1];
    result->status = program_run(&s, &e, arguments);
    fclose(s.notes);
    close(ends[1]);
    ssize_t length = read(ends[0], result->out, TEXT_SIZE - 1);
    result->out[length > 0 ? length : 0] = 0;
    close(ends[0]);
    t->env = NULL;
    env_destroy(&e);
    trial_require(t, t->held == 0, "%zu bytes leaked", t->held);
}

static bool starts_with(const char *whole, const char *start)
{
    return strncmp(whole, start, strlen(start)) == 0;
}

static const char *next_line(const char *line)
{
    return line + strcspn(line, "\n") + (strchr(line, '\n') != NULL);
}

/* Between an `unknown` and the next answer, values are only the best so far. */
static bool are_right_replies(const char *given, const char *right)
{
    for (bool is_decided = true; *given; given = next_line(given), right = next_line(right)) {
        if (starts_with(given, "unknown\n"))
            is_decided = false;
        else if (starts_with(given, "sat\n") || starts_with(given, "unsat\n"))
            is_decided = true;
        if (is_decided && !starts_with(given, "(error ") &&
            strncmp(given, right, (size_t)(next_line(given) - given)) != 0)
            return false;
    }
    return true;
}

static bool is_accepted(const char *judge, const char *rows)
{
    char path[] = "/tmp/sonde-rows-XXXXXX", words[256];
    int file = mkstemp(path);
    bool is_written = file >= 0 && write(file, rows, strlen(rows)) == (ssize_t)strlen(rows);
    close(file);
    snprintf(words, sizeof words, "%s %s", judge, path);
    outcome verdict;
    run_line(&(command_line){words}, &(trial){.scenario = words}, &verdict);
    unlink(path);
    return is_written && verdict.status == STATUS_DONE;
}

/* A row that says that it is optimal must start like one of the usual rows. */
static bool are_claims_right(const char *rows, const char *right)
{
    for (; *rows; rows = next_line(rows)) {
        char row[512];
        snprintf(row, sizeof row, "%.*s", (int)strcspn(rows, "\n"), rows);
        if (!strstr(row, "\"optimal\":true"))
            continue;
        *strstr(row, strstr(row, ",\"domain\"") ? ",\"domain\"" : ",\"sonde\"") = 0;
        if (!strstr(right, row))
            return false;
    }
    return true;
}

static bool is_cut_short_well(const command_line *line, const trial *t, const outcome *given,
                              const outcome *right)
{
    static const char *const reasons[] = {[FAULT_ONE_ALLOCATION] = "out of memory",
                                          [FAULT_ALL_ALLOCATIONS] = "out of memory",
                                          [FAULT_WORK] = "work limit",
                                          [FAULT_INTERRUPT] = "interrupted"};
    bool is_stopped = t->fault >= FAULT_WORK;
    size_t length = strlen(given->out);
    if (length > 0 && given->out[length - 1] != '\n')
        return false;
    if (strstr(line->words, ".smt2"))
        return (given->status == STATUS_UNDECIDED || t->fault == FAULT_WORK) &&
               are_right_replies(given->out, right->out);
    if (is_stopped && given->status == STATUS_NO_SOLUTION)
        return line->status == STATUS_NO_SOLUTION && (strstr(given->notes, "no solution exists") ||
                                                      strstr(given->notes, "no value meets"));
    if (given->status != STATUS_UNDECIDED ||
        !(strstr(given->notes, reasons[t->fault]) || starts_with(given->out, "s UNKNOWN")))
        return false;
    if (starts_with(right->out, given->out))
        return true;
    if (!is_stopped || !line->judge)
        return false;
    return *line->judge ? is_accepted(line->judge, given->out)
                        : are_claims_right(given->out, right->out);
}

static bool uses_engine(const command_line *line)
{
    char words[256];
    snprintf(words, sizeof words, "%s --stats", line->words);
    outcome described;
    run_line(&(command_line){words, line->problem}, &(trial){.scenario = words}, &described);
    return strstr(described.notes, line->engine) != NULL;
}

static void *learn(size_t index, trial *t)
{
    const command_line *line = &lines[index];
    outcome *right = malloc(sizeof *right);
    t->scenario = line->problem ? line->problem : line->words;
    run_line(line, t, right);
    trial_require(t, right->status == line->status && (*right->out || line->status),
                  "status %d after\n%s%s", right->status, right->out, right->notes);
    trial_require(t, !line->engine || uses_engine(line), "the engine is not %s", line->engine);
    return right;
}

static void try(size_t index, trial *t, const void *learned)
{
    const command_line *line = &lines[index];
    const outcome *right = learned;
    outcome given;
    t->scenario = line->problem ? line->problem : line->words;
    run_line(line, t, &given);
    bool is_same = given.status == right->status && strcmp(given.out, right->out) == 0 &&
                   strcmp(given.notes, right->notes) == 0;
    bool is_disturbed = t->fault != FAULT_NONE && t->fault != FAULT_OUTSIDE;
    trial_require(t, is_same || (is_disturbed && is_cut_short_well(line, t, &given, right)),
                  "%s: status %d after\n%s%sin place of\n%s%s", line->words, given.status,
                  given.out, given.notes, right->out, right->notes);
}

const scenarios command_scenarios = {sizeof lines / sizeof *lines, learn, try};
