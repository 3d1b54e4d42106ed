/* The inside of a running script, for the files of this folder.
 *
 * Invariants: between commands the solver has the reader's scopes, and of its constraints those
 * before `handed_over`, except the tracked ones, which every check assumes instead.
 */
#ifndef SONDE_FORMATS_SMTLIB_INTERPRETER_H
#define SONDE_FORMATS_SMTLIB_INTERPRETER_H

#include "formats/smtlib/reader.h"
#include "formats/smtlib/script.h"
#include "opt/optimizer.h"

typedef struct {
    bool print_success, track_names, minimize_cores, keep_assertions;
    bool remembered[4]; /* options for what is always on: only `get-option` reads them */
    priority priority;
    model_choice models;
    uint64_t seed, check_milliseconds, check_ticks, verbosity;
} script_settings;

#define NO_GAP UINT32_MAX

/* What is lost if a command fails. */
typedef enum {
    STAKE_NOTHING,
    STAKE_NAME,      /* a declaration; each use of the name fails in turn */
    STAKE_STATEMENT, /* an assertion, objective or definition, or what may have been meant as one */
    STAKE_SCOPE,     /* a push, whose pop will take the assertions of the scope around it */
} stake;

typedef struct {
    pool *pool;
    env *env;
    term_store *terms;
    const script_request *request;
    script_settings settings;
    smtlib_reader *reader;
    text out;           /* whole replies that have not been written yet */
    size_t reply_start; /* in `out`, of the current command's reply */
    bool reply_is_open; /* a part of that reply, a list, has been written already */
    text reply;         /* one that is put together while more is read */

    solver *solver;
    optimizer *optimizer; /* or null until it is needed */
    uint32_t handed_over;
    index_vec tracked; /* the named constraints that cores may mention */

    /* A *gap* is a part of the problem that was lost to an error. Checks are then unknown. */
    uint32_t gap_scope; /* the outermost scope with one, or NO_GAP */
    uint32_t gap_line;  /* of that error */

    /* The last check, until the assertions change. */
    bool checked, has_core;
    answer answer;
    text reason;
    model *model;          /* or null */
    pool *check_pool;      /* for `problem`; or null */
    problem problem;       /* made only for objectives and chosen values */
    const optimum *optima; /* per objective of the problem */
    term_vec assumed;      /* the tracked constraints, then the check's own assumptions */
    text assumption_texts; /* each ends with a zero byte */
    uint64_t check_count;

    /* The course of the run. */
    double deadline;     /* of the environment, or 0 */
    uint64_t work_limit; /* likewise */
    stake stake;         /* of the current command */
    bool is_stray;       /* no command has begun since the last error */
    bool is_stopping;    /* a limit of the environment has been reached */
    bool has_ended;
    script_outcome outcome;
} script;

/* Writes the replies so far. */
void script_flush(script *s);

/* The reply to a command that has nothing to say. */
void script_succeed(script *s);

/* An error reply, at the current command, that does not make the script a bad one. */
void script_refuse(script *s, const char *message);

void script_forget_check(script *s);

/* Around a search: adds the limits that the script has set for each check. */
void script_start_limits(script *s);
void script_end_limits(script *s);

/* Each reads the rest of a command from its name on, and replies. */

/* ---- check.c ---- */
void run_check_sat(script *s);
void run_check_sat_assuming(script *s);
void run_check_sat_using(script *s);

/* ---- queries.c ---- */
void run_get_model(script *s);
void run_get_value(script *s);
void run_eval(script *s);
void run_get_assignment(script *s);
void run_get_unsat_core(script *s);
void run_get_unsat_assumptions(script *s);
void run_get_objectives(script *s);
void run_get_assertions(script *s);

/* ---- options.c ---- */
void run_set_option(script *s);
void run_get_option(script *s);
void run_get_info(script *s);

#endif
