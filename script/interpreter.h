/* The inside of a running script, for the files of this folder.
 *
 * Invariants: between commands the solver has the reader's scopes, and of its constraints those
 * before `handed_over`, except the tracked ones, which every check assumes instead.
 */
#ifndef SONDE_SCRIPT_INTERPRETER_H
#define SONDE_SCRIPT_INTERPRETER_H

#include "formats/smtlib/reader.h"
#include "script/script.h"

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
    options first_heuristics; /* which a `reset` brings back */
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
    check_limits tactic_limits;

    /* Under the priorities `box` and `pareto`, the same check again gives the next optimum. */
    term_vec series_assumed;   /* what those checks assume */
    pool *box_pool;            /* for `box_optima`; or null */
    const optimum *box_optima; /* per objective */
    uint32_t box_step;         /* the objective that the next model is best for */

    /* The course of the run. */
    double deadline;        /* of the environment, or 0 */
    uint64_t work_limit;    /* likewise */
    stake stake;            /* of the current command */
    bool is_stray;          /* no command has begun since the last error */
    bool is_reading;        /* from the input */
    stop_reason stopped_by; /* the limit of the environment that a check has reached */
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

/* The next check gives the first optimum again. */
void script_restart_series(script *s);

/* Hands the reader the settings that concern it. */
void script_share_settings(script *s);

/* Around a search: adds the limits that the script has set for each check. */
void script_start_limits(script *s);
void script_end_limits(script *s);

/* Each reads the rest of a command from its name on, and replies. */

/* ---- check.c ---- */
void run_check_sat(script *s);
void run_check_sat_assuming(script *s);
void run_check_sat_using(script *s);

/* ---- tactics.c ---- */

/* Reads the rest of `check-sat-using`, and returns the limits that it sets. */
check_limits read_tactic(script *s);

/* ---- queries.c ---- */
void script_write_model(script *s); /* there must be one */
void run_get_model(script *s);
void run_get_value(script *s);
void run_eval(script *s);
void run_get_assignment(script *s);
void run_get_unsat_core(script *s);
void run_get_unsat_assumptions(script *s);
void run_get_objectives(script *s);
void run_get_assertions(script *s);

/* ---- options.c ---- */
void script_write_statistics(script *s);
void run_set_option(script *s);
void run_get_option(script *s);
void run_get_info(script *s);

#endif
