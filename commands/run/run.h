/* What the forms of `sonde run` share: the system, the verdicts, and the reports.
 *
 * A form tests until it has done `count` rows or steps, or until the first failure. It calls
 * `progress` as it goes and `test_run_record` for each test, writes a shrunk failure to the
 * session's output, and notes its coverage. It may unwind. The command then stops the system,
 * writes the JUnit report, notes how to repeat a failure, and sets the status.
 */
#ifndef SONDE_COMMANDS_RUN_RUN_H
#define SONDE_COMMANDS_RUN_RUN_H

#include "commands/run/sut.h"
#include "mbt/report.h"

/* A test case of the JUnit report. */
typedef struct {
    const char *name;
    suite_verdict verdict;
    const char *message, *details; /* or null */
    double seconds;
} run_case;

typedef struct {
    session *session;
    sut *system; /* not yet started */
    uint64_t seed;
    uint64_t count;        /* -n, or 0 if it is not given */
    double wait;           /* --wait, or 0 if it is not given */
    bool has_suite;        /* --suite, which is the second operand */
    suite_verdict verdict; /* the worst so far */

    /* For exchange.h. */
    bool error_is_output;  /* the model has one of that name */
    bool is_retesting;     /* a test has failed */
    double slowest_answer; /* in seconds; not the first after a start */
    double hasty_wait;     /* for an answer, or 0 */
    uint64_t exchanges;    /* in which an answer came */
    uint64_t most_starts;  /* of the system, or 0 */

    vec(run_case) cases; /* only with --junit */
    arena words;         /* of the cases */
    double case_began;
} test_run;

/* Ends a test. Unless it passes, `message` says in one line what was expected and what came, and
 * `details`, which may be null, has the failing row or log. They are copied, and not noted. */
void test_run_record(test_run *r, const char *name, suite_verdict v, const char *message,
                     const char *details);

/* For the lines that are sent. */
row_style test_run_line_style(test_run *r);

/* Notes that a failure did not come again when its test was repeated. */
void test_run_note_flaky(test_run *r);

/* Fails if one of these flags, which end with a null, is given: "--cover is only for models". */
void test_run_refuse_flags(test_run *r, const char *const *names, const char *only_for);

/* ---- The forms ---- */

void run_rules(test_run *r);   /* rules.c */
void run_schema(test_run *r);  /* schema.c */
void run_machine(test_run *r); /* machine.c */
void run_lustre(test_run *r);  /* lustre.c */

/* ---- junit.c ---- */

/* `stopped` is the message of an error or a limit that ended the run, or null. */
void write_junit(const test_run *r, const char *stopped, text *out);

#endif
