/* The program's own side of a session, for program.c and the files that serve command.h. */
#ifndef SONDE_CLI_PROGRAM_H
#define SONDE_CLI_PROGRAM_H

#include "commands/command.h"

#define X(name) extern const command name##_command;
#include "commands/commands.def"
#undef X

/* ---- program.c ---- */

/* Runs a command line, which starts with the program's name and ends with null. The session needs
 * only its environment, its streams and whether those are terminals. */
exit_status program_run(session *s, char *const *arguments);

/* ---- flags.c ---- */

typedef struct given_flag {
    const flag *flag;
    const char *value;
} given_flag;

/* The flag under which each of Z3's arguments of this form is kept, whole. */
#define Z3_PARAMETER "name=value"

/* Sorts the arguments after the command's name into flags and operands. */
void read_arguments(session *s, char *const *arguments, bool speaks_z3);

void check_operand_count(session *s);

/* From the clock. */
uint64_t fresh_seed(void);

/* --option, --timeout and --memory. */
void apply_settings(session *s);

/* ---- help.c ---- */

/* Ends with null. */
extern const command *const commands[];

void write_overview(text *out);
void write_help(text *out, const command *c);
void write_options(text *out);
void note_statistics(session *s);

/* ---- input.c ---- */

typedef enum { LANGUAGE_SMTLIB, LANGUAGE_SONDE, LANGUAGE_DIMACS } input_language;

/* `path` is "-" for standard input; with a `literal` text it is null. */
void add_operand(session *s, const char *path, const char *literal);
void close_operands(session *s);

/* Reads no more of the first operand than it needs to. */
input_language session_language(session *s);

/* Reads the first operand as a stream, for `byte_source`; the user is the session. */
size_t session_stream(void *user, char *bytes, size_t capacity);

/* ---- output.c ---- */

/* Straight to standard output. */
void write_bytes(session *s, const char *bytes, size_t length);

void clear_progress(session *s);

/* Allocates nothing, so it also works when memory has run out. */
void report_failure(session *s, const failure *f);

/* ---- signals.c ---- */

/* The first Ctrl-C interrupts the session and its workers, and a later one ends the program. */
void catch_signals(env *e);

bool was_interrupted(void);

/* SIGTERM and SIGHUP stop the work as Ctrl-C does. This then ends the process as they would have.
 */
void raise_ending_signal(void);

/* If the output is a pipe, lets the program work on while a slow reader catches up. At the deadline
 * or at Ctrl-C the pipe grows once more, so that the rows in hand fit even if nobody is reading. */
void widen_pipe(const session *s);

/* As Z3's -T: prints `timeout` and exits. */
void exit_after(unsigned seconds);

#endif
