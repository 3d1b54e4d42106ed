/* For the forms in which each line that is sent gets just one answer: rows, and Lustre's steps.
 *
 *     run_fault f = test_run_ask(r, line, &arena, &answer);
 *     if (f.kind == RUN_NO_FAULT)
 *         f = judge(answer);
 *     test_run_end_exchange(r, &f, &came);
 */
#ifndef SONDE_COMMANDS_RUN_EXCHANGE_H
#define SONDE_COMMANDS_RUN_EXCHANGE_H

#include "commands/run/run.h"
#include "query/shrink/shrinker.h"

typedef enum {
    RUN_NO_FAULT,
    RUN_WRONG_ANSWER,
    RUN_ERROR_ANSWER,
    RUN_RUBBISH,    /* after this and the rest, the system is stopped */
    RUN_NO_VERDICT, /* an object in which `accepted` is not true or false */
    RUN_SILENCE,
    RUN_CRASH,
    RUN_FLOOD,
    RUN_DEAFNESS,
    RUN_SECOND_ANSWER,
    RUN_LATE_CRASH, /* after the last answer */
} run_fault_kind;

/* Two tests *fail in the same way* if these are equal. */
typedef struct {
    run_fault_kind kind;
    uint64_t detail; /* the exit status, the class of an exception, or which output is wrong */
} run_fault;

/* The last three kinds say nothing about the line that was sent. */
static inline bool fault_is_shrinkable(run_fault f)
{
    return f.kind < RUN_DEAFNESS;
}

run_fault fault_of_event(const sut *system, sut_event event);

/* Without a fault, the answer is a JSON object that reports no error. */
run_fault test_run_ask(test_run *r, const char *line, arena *into, const datum **answered);

/* Looks for a second answer. If there is a fault, it puts what came into words. */
void test_run_end_exchange(test_run *r, run_fault *f, text *came);

/* After the last exchange has passed: waits a moment for a second answer, or a crash. */
void test_run_end_last_exchange(test_run *r, run_fault *f, text *came);

/* ---- Shrinking ---- */

/* Between these two calls, a hang is taken for one sooner, and restarts are limited. */
void test_run_hurry(test_run *r, run_fault f);
void test_run_calm_down(test_run *r);

/* Whether `attempt` fails in the same way. A limit does not unwind, but gives RETEST_STOP. */
retest test_run_retest(test_run *r, run_fault f, run_fault (*attempt)(void *user), void *user);

/* ---- Notes ---- */

/* Also adds them to the message and the details for `test_run_record`. */
void test_run_note_mismatch(test_run *r, const char *expected, const char *came, text *message,
                            text *details);

void test_run_note_shrinking(test_run *r, shrink_tally tally);

#endif
