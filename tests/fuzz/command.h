/* Runs the `sonde` command within the process, under small limits.
 *
 * Every run must free all its memory, and give any error a message and a place within the file.
 */
#ifndef SONDE_TESTS_FUZZ_COMMAND_H
#define SONDE_TESTS_FUZZ_COMMAND_H

#include "commands/command.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    const char *name; /* its ending tells the language */
    piece contents;
} memory_file;

typedef struct {
    exit_status status;
    piece out; /* ends with a zero */
    const char *notes;
    uint64_t work;
    bool had_little_memory; /* it may have met the limit */
} outcome;

/* The format gives the command and its flags, set apart by spaces. `second` may be null. The
 * trial's generator adds limits, and sometimes other heuristics. */
outcome try_command(trial *t, const memory_file *first, const memory_file *second,
                    const char *format, ...) PRINTF_LIKE(4);

/* logs.c */
void expect_same_with_trace(trial *t, const memory_file *file);
void expect_proof_only_of_unsat(trial *t, const memory_file *formula);

#endif
