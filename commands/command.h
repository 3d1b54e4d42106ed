/* What a command is, and what a session does for it. A command reads its texts, asks a lower layer,
 * and writes a table and notes. The program and the library both run it (host.h).
 *
 * A command file defines a `command`, and commands.def lists it. `run` is called under a guard,
 * with the limits started. To give up, call `env_fail` or `env_fail_at`: the host writes the whole
 * rows, and shows the message with its place in the text read last. The status is then
 * STATUS_BAD_INPUT, or STATUS_UNDECIDED for a limit. Everything is freed with the session's pool.
 */
#ifndef SONDE_COMMANDS_COMMAND_H
#define SONDE_COMMANDS_COMMAND_H

#include "formats/language.h"
#include "formats/rows/cell.h"
#include "formats/rows/records.h"
#include "query/query.h"

typedef enum {
    STATUS_DONE,
    STATUS_NO_SOLUTION, /* or rows or tests that break the rules */
    STATUS_BAD_INPUT,
    STATUS_UNDECIDED,
    STATUS_UNFINISHED, /* no exit status: the command is to be resumed */
} exit_status;

typedef struct {
    const char *name;  /* "--mode", or "-n" */
    const char *value; /* "K", choices such as "spread|uniform", or null if it takes none */
    const char *help;
} flag;

/* Flags that several commands take. Every command takes --format, --numbers, --timeout, --memory,
 * --stats, --trace, --option, --encoding, -e and --help. */
enum {
    TAKES_SEED = 1 << 0,
    TAKES_VARS = 1 << 1,
    TAKES_RANGE = 1 << 2,
    TAKES_MAX_LENGTH = 1 << 3,
    TAKES_ALPHABET = 1 << 4,
    TAKES_SCHEMA = 1 << 5, /* those that say how to read one; see schemas/forms.h */
};

#define EPSILON_FLAG                                                                               \
    {                                                                                              \
        "--epsilon", "NUMBER", "how close to come to a strict bound on a real (default 0.000001)"  \
    }

typedef struct {
    const flag *flag;
    const char *value;
} given_flag;

typedef struct session session;
typedef struct session_host session_host;

typedef struct {
    const char *name;
    const char *operands; /* "FILE ROWS" or "MODEL [SUITE]"; their number is checked */
    const char *summary;  /* one line, in lower case */
    const char *example;  /* a command line, and perhaps further lines */
    unsigned shared_flags;
    const flag *flags; /* ends with a null name; may be null */
    exit_status (*run)(session *s);
    exit_status (*resume)(session *s); /* after STATUS_UNFINISHED: makes some more rows */
    const char *format_help;           /* null if --format means what it does for other commands */
} command;

/* A file in memory: all of it, or the lines that a reader of rows has in hand. */
typedef struct {
    const char *name;  /* for messages: the path, "<stdin>" or "<text>" */
    const char *bytes; /* with a terminating zero */
    size_t length;
    const record_reader *rows; /* if not null, it has the bytes */
} source;

enum { MAX_OPERANDS = 2 };

struct session {
    env *env;
    pool *pool;
    term_store *terms;
    text out; /* for standard output: append whole rows, then call `output_ready` */
    bool out_is_terminal;
    bool wants_stats;        /* the program prints the counters; add your own with `note` */
    uint32_t operand_count;  /* -e TEXT counts as the first */
    uint32_t spare_elements; /* for `session_problem` to give each list; see formats/sonde/read.h */
    uint32_t room;           /* likewise for bit operators, if it is more than the usual */

    void *state;          /* the command's own, for `resume` */
    const char *conflict; /* if the problem has no solution: a line for each rule in conflict */
    text hints;           /* the lines of search_hints.h that it has noted */

    /* The host sets these. */
    const session_host *host;
    const command *command;
    vec(given_flag) given;
    struct session_operand
        *operands[MAX_OPERANDS]; /* the first is null if the host has the problem */
    query_request defaults;      /* for the flags that are not given */
    bool must_tell_seed;         /* the default one, since the user did not choose it */
    bool names_cases;            /* as in `row_style` */

    /* The session's own. */
    const struct schema_form *form; /* if the first operand is a schema */
    const source *current;
    vec(cell) totals;           /* named numbers */
    struct table_layout *table; /* if `out` holds a table */
    text aligned;
    size_t ready; /* how much of `out` is whole rows */
    bool has_begun, table_is_broken;
    double next_write;
    struct session_log *logs; /* see logs.h */
    struct session_trace *trace;
};

/* ---- Flags. A wrong value fails with a message that says what was expected. ---- */

bool flag_given(const session *s, const char *name);

/* The last value given, or null. */
const char *flag_text(const session *s, const char *name);

/* The value at the flag's `index`th use, or null; for flags that may be repeated. */
const char *flag_text_at(const session *s, const char *name, uint32_t index);

uint64_t flag_count(session *s, const char *name, uint64_t least, uint64_t greatest,
                    uint64_t if_absent);
double flag_seconds(session *s, const char *name); /* 0 if it is absent */

/* The position of the value among the flag's choices. */
uint32_t flag_choice(session *s, const char *name, uint32_t if_absent);

/* --seed. Without it the host has picked one, which the first call may tell the user. */
uint64_t session_seed(session *s);

/* --format and --numbers. If the format is a table, what goes to `out` from now on is aligned. */
row_style session_row_style(session *s);

/* With --epsilon, --range and --max-length. */
query_request session_request(session *s, question asked);

/* --vars a,b as indices into the problem's fields, in the order given; empty without that flag. */
index_vec session_fields(session *s, const problem *p);

/* Takes the first name off a list with commas, which becomes null after the last. A name may be in
 * quotes, and ends at the first comma at which it is known. */
typedef bool (*name_test)(const void *context, const char *name);
const char *flag_take_name(session *s, const char **list, name_test is_known, const void *context);

/* ---- Input ---- */

/* Reads an operand, once. Places in later failures and notes refer to this file. */
const source *session_read(session *s, uint32_t index);

/* The same for the second operand as a stream of records; see `record_reader_new`. */
record_reader *session_records(session *s, const char *const *expected, uint32_t expected_count);

/* The same where a JSON record may be any value. */
record_reader *session_values(session *s, const char *const *expected, uint32_t expected_count);

/* Tells what `record_reader_skipped` gave for the second operand, unless that is null. */
void note_skipped(session *s, const char *skipped);

/* Of the first operand. Of a script, it reads no more than it needs to. */
language session_language(session *s);

/* Reads the first operand as a stream, for `byte_source`; the user is the session. */
size_t session_stream(void *user, char *bytes, size_t capacity);

/* The first operand as a problem, over the session's terms. */
problem *session_problem(session *s);

/* After `session_problem`, the same problem again with its own terms, in a pool of another
 * environment. Only reads the session, so threads may call it at once, each under its own guard. */
problem *session_problem_again(const session *s, pool *p);

/* ---- Output. Main thread only. ---- */

/* Says that `out` ends with a whole row. Writes it once there is enough, or it has waited long. */
void output_ready(session *s);

/* Writes all of `out`, but for the lines that a table holds back to measure its columns. */
void output_flush(session *s);

/* Writes those too. The next line is the header of a new table. */
void output_end_table(session *s);

/* Flushes `out`, then writes these bytes; for blocks that a worker has formatted. */
void output_write(session *s, const char *bytes, size_t length);

/* A line on standard error, after "sonde: ". Control characters other than newlines are escaped. */
void note(session *s, const char *format, ...) PRINTF_LIKE(2);

/* The same without the prefix, for the further lines of a report. */
void note_line(session *s, const char *format, ...) PRINTF_LIKE(2);

/* A note for each of the lines, which all end with a newline. */
void note_each_line(session *s, const char *lines);

/* A note with the file, line and column, the line's text and a caret. */
void note_at(session *s, place where, const char *format, ...) PRINTF_LIKE(3);

/* Keeps a figure of the summary, such as how many rows were bad, for a host's callers. The name is
 * not copied. */
void note_total(session *s, const char *name, uint64_t amount);

/* On a terminal, once the work has taken a while, keeps a line such as "1200 of 5000 rows" on
 * standard error. A `total` of 0 means unknown. Reads the clock, so call it once per block. */
void progress(session *s, uint64_t done, uint64_t total, const char *unit);

#endif
