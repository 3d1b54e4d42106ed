/* The program: the host that runs a command on files, with a terminal, signals and threads. */
#ifndef SONDE_CLI_PROGRAM_H
#define SONDE_CLI_PROGRAM_H

#include "commands/host.h"

#include <stdio.h>

typedef struct {
    const char *name;
    int descriptor;
} log_file;

typedef struct {
    session session;
    int output;  /* the descriptor of standard output */
    FILE *notes; /* standard error */
    bool shows_progress, progress_shown;
    size_t written; /* bytes, so far */
    double started, deadline, next_progress;
    char *const *arguments;      /* the whole command line */
    char *const *tested_command; /* for `run`: its part after `--` */
    vec(log_file) logs;
} program;

/* The session comes first, so the two have one address. */
static inline program *program_of(session *s)
{
    return (program *)s;
}

/* ---- program.c ---- */

/* Runs a command line, which starts with the program's name and ends with null. The program needs
 * only its streams and whether those are terminals. */
exit_status program_run(program *p, env *e, char *const *arguments);

/* ---- arguments.c ---- */

/* Those that take the place of a command. Ends with a null name. */
extern const flag program_flags[];

/* The arguments after the command's name. */
void read_arguments(session *s, char *const *arguments, bool speaks_z3);

/* For `solve`. */
void read_environment(session *s);

/* ---- help.c ---- */

void write_overview(text *out);
void write_help(text *out, const command *c);
void write_options(text *out);
void note_statistics(session *s);

/* ---- files.c ---- */

/* `path` is "-" for standard input; with a `literal` text it is null. */
void add_file_operand(session *s, const char *path, const char *literal);
void read_more_of_file(session *s, session_operand *file);
void close_operands(session *s);

/* ---- loader.c ---- */

/* Lets the first operand refer to the files beside it. */
void offer_files(session *s);

/* ---- logs.c ---- */

/* Fails if the file that a flag is to write is also an operand, another flag's file, or a word of
 * the tested command, however each is spelt. */
void refuse_to_overwrite(session *s, const char *flag_name, const char *name);

int open_log_file(session *s, const char *flag_name, const char *name);
int write_log_file(session *s, const char *name, const char *bytes, size_t length);
void close_log_files(session *s);

/* ---- terminal.c. A closed pipe ends the program quietly. ---- */

void write_bytes(session *s, const char *bytes, size_t length);
void write_note(session *s, bool continues, place where, const char *message);
void write_progress(session *s, uint64_t done, uint64_t total, const char *unit);
void clear_progress(session *s);

/* ---- sample_jobs.c ---- */

void draw_in_threads(session *s, const struct sample_job *job);

/* ---- tested_program.c ---- */

extern const struct sut_methods tested_program_methods;

/* ---- repeat.c ---- */

/* For `run`. It gets this seed unless it has one. */
void write_command_line(session *s, uint64_t seed, text *out);

/* ---- signals.c ---- */

/* The first Ctrl-C interrupts the session and its workers, and a later one ends the program. */
void catch_signals(env *e);

bool was_interrupted(void);

/* SIGTERM and SIGHUP stop the work as Ctrl-C does. This then ends the process as they would have.
 */
void raise_ending_signal(void);

/* If the output is a pipe, lets the program work on while a slow reader catches up. At the deadline
 * or at Ctrl-C the pipe grows once more, so that the rows in hand fit even if nobody is reading. */
void widen_pipe(const program *p);

/* As Z3's -T: prints `timeout` and exits. */
void exit_after(unsigned seconds);

/* For one of `count` worker threads: a fresh environment with the session's options and deadline
 * and a share of its memory, which Ctrl-C interrupts too. Call both from the main thread; closing
 * adds its counters to the session's. */
env *worker_open(session *s, uint32_t count);
void worker_close(session *s, env *worker);

#endif
