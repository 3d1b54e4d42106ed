/* Inputs that state a problem: scripts, formulas, `.sonde` files and patterns. */
#include "tests/fuzz/command.h"

#include <stdlib.h>

/* ---- Rows ---- */

static uint32_t count_lines(const char *bytes)
{
    uint32_t count = 0;
    for (; *bytes; bytes++)
        count += *bytes == '\n';
    return count;
}

/* The length of a row of JSON up to its notes, or else up to its closing brace. */
static size_t values_length(const char *row)
{
    size_t length = strcspn(row, "\n");
    const char *notes = strstr(row, "\"sonde\":{");
    return notes && notes < row + length ? (size_t)(notes - row) - 1 : length - 1;
}

static bool have_equal_values(const char *rows, const char *others)
{
    while (*rows && *others) {
        size_t length = values_length(rows);
        if (length > 1 && (length != values_length(others) || memcmp(rows, others, length) != 0))
            return false;
        rows = strchr(rows, '\n') + 1;
        others = strchr(others, '\n') + 1;
    }
    return !*rows && !*others;
}

/* Takes the rows from JSON Lines to CSV and back. */
static void expect_valid_rows(trial *t, const memory_file *source_file, piece rows)
{
    memory_file written = {"rows", rows};
    outcome csv = try_command(t, source_file, &written, "check --all --format csv-raw");
    if (csv.status == STATUS_UNDECIDED)
        return;
    trial_expect(t, csv.status == STATUS_DONE, "a row that sonde gives passes `check`");
    written.contents = csv.out;
    outcome json = try_command(t, source_file, &written, "check --all --format jsonl");
    if (json.status == STATUS_UNDECIDED)
        return;
    trial_expect(t, json.status == STATUS_DONE, "a row that sonde writes as CSV passes `check`");
    trial_expect(t, have_equal_values(rows.bytes, json.out.bytes), "a row reads back the same");
}

/* Where SMT-LIB leaves a result open, `invalid` and `check` may each choose it to their liking. */
static bool may_leave_results_open(const trial *t)
{
    static const char *const signs[] = {"div", "mod", "rem", "/", "declare-datatype"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (trial_input_has(t, signs[i]))
            return true;
    return false;
}

static void expect_invalid_rows(trial *t, const memory_file *source_file, piece rows)
{
    if (strstr(source_file->name, ".smt2") && may_leave_results_open(t))
        return;
    outcome o = try_command(t, source_file, &(memory_file){"rows", rows}, "check");
    trial_expect(
        t, o.status == STATUS_UNDECIDED || count_lines(o.out.bytes) == count_lines(rows.bytes),
        "an invalid row fails `check`");
}

static void expect_no_solution(trial *t, const memory_file *source_file)
{
    outcome o = try_command(t, source_file, NULL, "%s",
                            trial_pick(t, "min|sample --seed 1 -n 1|enumerate -n 1"));
    trial_expect(t, o.out.length == 0, "the commands agree on whether there is a solution");
}

/* Commands that print something else than rows in JSON, or only part of each row. */
static void ask_for_report(trial *t, const memory_file *source_file)
{
    const char *asked =
        trial_pick(t, "bounds|bounds --all|bounds --domains --all|enumerate --count|"
                      "sample --seed 1 --summary -n 9|sample --seed 1 -n 3 --stats|"
                      "max --priority box|boundary|invalid");
    outcome o = try_command(t, source_file, NULL, "%s --format %s", asked,
                            trial_pick(t, "table|csv-excel|smt2|jsonl --numbers string"));
    t->answered = o.status == STATUS_DONE;
}

static void ask_for_rows(trial *t, const memory_file *source_file, const char *asked)
{
    bool is_random = strncmp(asked, "sample", strlen("sample")) == 0;
    bool is_invalid = strcmp(asked, "invalid") == 0;
    const char *narrowed = is_invalid || strcmp(asked, "solve") == 0
                               ? ""
                               : trial_pick(t, "||--range -3..9|--max-length 3");
    outcome o = try_command(t, source_file, NULL, "%s %s %s", asked, narrowed,
                            is_random ? trial_pick(t, "--seed 1|--seed 2|--seed 3 --skip 2") : "");
    t->answered = o.status == STATUS_DONE;
    if (o.status == STATUS_NO_SOLUTION && !*narrowed)
        expect_no_solution(t, source_file);
    else if (o.out.length > 0 && is_invalid)
        expect_invalid_rows(t, source_file, o.out);
    else if (o.out.length > 0)
        expect_valid_rows(t, source_file, o.out);
}

static void ask_for_data(trial *t, const memory_file *source_file)
{
    if (rng_below(&t->random, 4) == 0)
        ask_for_report(t, source_file);
    else
        ask_for_rows(t, source_file,
                     trial_pick(t, "min|max|min --priority pareto|sample -n 4|sample -n 4 --unique|"
                                   "sample -n 4 --mode uniform|enumerate -n 4|boundary|invalid|"
                                   "cover --seed 1 --effort 0|sample -n 4 --mode even|"
                                   "sample -n 2 --mode uniform --option sample.exact-cost=1 "
                                   "--option sample.plan-effort=0"));
}

/* ---- Answers ---- */

/* Skips to after the next line that is `sat`, `unsat`, `unknown` or an error, and returns its
 * first letters; or null if there is none. */
static const char *next_answer(const char **replies)
{
    static const char *const answers[] = {"sat\n", "unsat\n", "unknown\n", "(error"};
    while (**replies) {
        const char *line = *replies;
        *replies += strcspn(line, "\n");
        *replies += **replies == '\n';
        for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
            if (strncmp(line, answers[i], strlen(answers[i])) == 0)
                return answers[i];
    }
    return NULL;
}

/* Up to the first limit, after which the two runs may be in different states. */
static bool give_same_answers(const char *replies, const char *others)
{
    for (;;) {
        const char *one = next_answer(&replies), *other = next_answer(&others);
        if (!one || !other || strcmp(one, "unknown\n") == 0 || strcmp(other, "unknown\n") == 0)
            return true;
        if (one != other)
            return *one == '(' || *other == '(';
    }
}

void fuzz_smtlib(trial *t)
{
    memory_file script = {"input.smt2", t->input};
    if (rng_flip(&t->random)) {
        ask_for_data(t, &script);
        return;
    }
    if (rng_below(&t->random, 16) == 0 && !trial_input_has(t, "WRONG ANSWER"))
        trial_expect(t, !strstr(try_command(t, &script, NULL, "tune").notes, "WRONG ANSWER"),
                     "the settings of a race agree");
    if (rng_below(&t->random, 4) == 0)
        expect_same_with_trace(t, &script);
    /* A script tells the reason for an `unknown` only when it is asked. */
    text asking = text_in(t->pool);
    text_add_bytes(&asking, t->input.bytes, t->input.length);
    text_add(&asking, "\n(get-info :reason-unknown)");
    outcome first = try_command(t, &script, NULL, "solve --seed 1");
    t->answered = first.status == STATUS_DONE;
    if (!strstr(first.out.bytes, "sat\n") && !strstr(first.out.bytes, "unknown\n"))
        return;
    script.contents = (piece){asking.bytes, asking.length};
    outcome second = try_command(t, &script, NULL, "solve --seed 1 --values %s",
                                 trial_pick(t, "any|any|any|min|max|random"));
    trial_expect(t, give_same_answers(first.out.bytes, second.out.bytes),
                 "the answers do not depend on the heuristics");
}

/* The SAT core alone must agree with the whole solver. */
void fuzz_dimacs(trial *t)
{
    memory_file formula = {"input.cnf", t->input};
    outcome o = try_command(t, &formula, NULL, "solve");
    if (strstr(o.out.bytes, "s UNSATISFIABLE")) {
        expect_no_solution(t, &formula);
    } else if (o.status == STATUS_DONE) {
        o = try_command(t, &formula, NULL, "min");
        trial_expect(t, o.status != STATUS_NO_SOLUTION, "a satisfiable formula has a least row");
    }
    if (rng_below(&t->random, 4) == 0) {
        expect_same_with_trace(t, &formula);
        expect_proof_only_of_unsat(t, &formula);
    }
    ask_for_data(t, &formula);
}

void fuzz_sonde(trial *t)
{
    memory_file source_file = {"input.sonde", t->input};
    if (trial_input_has(t, "machine") && rng_below(&t->random, 16) > 0)
        fuzz_machines(t);
    else if (rng_below(&t->random, 8) == 0)
        ask_for_rows(t, &source_file, "solve");
    else
        ask_for_data(t, &source_file);
}

/* Each line is a pattern with its slashes, and all constrain one string. */
void fuzz_pattern(trial *t)
{
    text source_text = text_in(t->pool);
    text_format(&source_text, "s: %s\nrequire s matches ",
                trial_pick(t, "string|string|string(0..6)|string(5..40)"));
    for (size_t i = 0; i < t->input.length; i++) {
        text_add_char(&source_text, t->input.bytes[i]);
        if (t->input.bytes[i] == '\n' && i + 1 < t->input.length)
            text_add(&source_text, trial_pick(t, "require s matches |require s not matches "));
    }
    text_format(&t->log, "%s\n", text_string(&source_text));
    ask_for_data(t, &(memory_file){"input.sonde", {source_text.bytes, source_text.length}});
}
