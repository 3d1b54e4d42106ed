/* For a *host*, which runs commands: the program, with files and a terminal, or the library, with
 * texts in memory.
 *
 *     *s = (session){.host = &host};
 *     session_open(s, pool);
 *     s->command = command_named("sample");
 *     ... give it flags and operands ...
 *     session_prepare(s);
 *     while ((status = session_advance(s)) == STATUS_UNFINISHED)
 *         continue;
 *
 * If any of these unwinds, call `session_recover`.
 */
#ifndef SONDE_COMMANDS_HOST_H
#define SONDE_COMMANDS_HOST_H

#include "commands/command.h"

/* Output is handed to the host in pieces of about this many bytes, or sooner if it is slow. */
enum { OUTPUT_BLOCK = 1 << 16 };

/* The flag under which each of Z3's arguments of this form is kept, whole. */
#define Z3_PARAMETER "name=value"

/* Likewise for the operands of `tune` after the first, which it asks the loader for. */
#define FURTHER_FILE "FILE..."

/* A text that a command reads. */
typedef struct session_operand {
    const char *file_name; /* or null */
    const char *fragment;  /* what followed the `#` of a schema's name, or null */
    source source;         /* the host sets its name */
    text read;             /* in UTF-8, so far; a stream drops what it has handed on */
    size_t streamed;       /* how much of `read` has been handed on */
    bool is_whole;         /* nothing more will be added to `read` */
    language language;     /* once `session_problem` has found it */
} session_operand;

struct sample_job;

/* Those after `note` may be null. */
struct session_host {
    void (*write)(session *s, const char *bytes, size_t length);

    /* A message about a place in `s->current`, or none. It may continue the note before it. */
    void (*note)(session *s, bool continues, place where, const char *message);

    void (*progress)(session *s, uint64_t done, uint64_t total, const char *unit);

    /* For an operand that is not whole: adds some text to it, or makes it whole. */
    void (*read_more)(session *s, session_operand *in);

    /* The problem, where the first operand is null. */
    void (*state_problem)(const session *s, problem *into);

    /* Draws and writes the rows in order; see commands/sample.h. */
    void (*draw_in_threads)(session *s, const struct sample_job *job);

    /* For `run`; see commands/run/sut.h. */
    const struct sut_methods *system;

    /* For --trace and --proof: make the file empty, and add to it; see commands/logs.h. Both return
     * 0, or why not as `errno` would. Only the first may unwind. */
    int (*open_log)(session *s, const char *flag_name, const char *name);
    int (*write_log)(session *s, const char *name, const char *bytes, size_t length);
};

/* In the order of the help. Ends with null. */
extern const command *const commands[];

/* Null if there is none. */
const command *command_named(const char *name);

/* A command's own flags, then those that it shares; null past the last. */
const flag *flag_at(const command *c, uint32_t index);

/* Null if the command has none of this name. */
const flag *flag_named(const command *c, const char *name, size_t length);

/* Whether every command takes it. */
bool flag_is_common(const flag *f);

/* Whether it means something only for a JSON Schema. */
bool flag_is_for_schemas(const flag *f);

/* Whether it is about the program's process, and so means nothing to another host. */
bool flag_is_for_program(const flag *f);

/* Fills in a session that is zero but for what the host has chosen. */
void session_open(session *s, pool *p);

/* The value is not copied. */
void session_give(session *s, const flag *f, const char *given);

/* Checks the operands and applies the common flags. */
void session_prepare(session *s);
void apply_common_flags(session *s);

/* Runs the command to its end or, if its rows come one by one, for some more of them. */
exit_status session_advance(session *s);

/* Writes the whole rows that are in hand, and returns the status for `env->failure`. */
exit_status session_recover(session *s);

#endif
