/* Harnesses that feed one input to sonde and check what comes out (docs/testing.md).
 *
 * libfuzzer.c drives them by coverage, and replay.c as a seeded test. Both run from the top of the
 * checkout, where they find the words and models beside this file.
 */
#ifndef SONDE_TESTS_FUZZ_FUZZ_H
#define SONDE_TESTS_FUZZ_FUZZ_H

#include "base/random.h"
#include "base/text.h"

typedef struct {
    const char *bytes;
    size_t length;
} piece;

/* ---- trial.c ---- */

typedef struct {
    pool *pool;
    piece input;
    rng random;    /* picks commands, flags and limits; seeded by the input, so a finding repeats */
    text log;      /* what has been run, and what it printed */
    bool answered; /* the input got past the reader, to an answer */
} trial;

typedef struct {
    const char *name;
    const char *words; /* its dictionary, in words/ */
    void (*run)(trial *t);
} fuzz_target;

/* Ends with a null name. */
extern const fuzz_target fuzz_targets[];

/* Returns `answered`. Each `variant` picks other commands for the input; libFuzzer uses 0. */
bool trial_run(const fuzz_target *target, piece input, uint64_t variant);

/* Unless the promise is kept, prints the log and aborts. */
void trial_expect(trial *t, bool is_kept, const char *promise);

bool trial_input_has(const trial *t, const char *word);

/* Aborts if the text admits that sonde caught itself in a wrong answer. */
void trial_expect_no_confession(trial *t, const char *said);

/* One of the alternatives in "a|b|c". */
const char *trial_pick(trial *t, const char *alternatives);

/* Aborts if it cannot be read. The bytes end with a zero. */
piece read_whole_file(pool *p, const char *path);

piece target_words(pool *p, const fuzz_target *target);

/* ---- The targets: problems.c, models.c, schemas.c, answers.c and calls.c ---- */

void fuzz_smtlib(trial *t);
void fuzz_dimacs(trial *t);
void fuzz_sonde(trial *t);
void fuzz_pattern(trial *t);
void fuzz_machines(trial *t);
void fuzz_lustre(trial *t);
void fuzz_csv(trial *t);
void fuzz_jsonl(trial *t);
void fuzz_schema(trial *t);
void fuzz_answers(trial *t);
void fuzz_api(trial *t);

/* ---- windows.c ---- */

void expect_same_in_any_window(trial *t, piece rows);

/* ---- mutate.c ---- */

/* Appends `original` with one edit, which may borrow a token, a bracketed group or a line from
 * `donor`. Edits of single bytes seldom get past a reader; these often do. */
void mutate(rng *r, piece original, piece donor, text *out);

#endif
