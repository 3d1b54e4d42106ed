/* `sonde tune` turns files into the instances of tune/tune.h, and its outcome into flags. */
#ifndef SONDE_COMMANDS_TUNE_TUNING_H
#define SONDE_COMMANDS_TUNE_TUNING_H

#include "commands/host.h"
#include "tune/tune.h"

typedef enum { SUBJECT_PROBLEM, SUBJECT_MACHINE, SUBJECT_LUSTRE } subject_kind;

/* One of the files. */
typedef struct {
    session_operand operand;
    struct file_store *imports;
    subject_kind kind;
} tune_subject;

/* A problem is one instance. A model is one for each of some seeds. */
typedef struct {
    tune_subject *subject;
    uint64_t seed;
    uint64_t steps; /* in which a suite must expose its faults; 0 until the first run */
} tune_instance;

typedef struct {
    session *session;
    options start;
    vec(tune_subject *) subjects; /* of one kind, and no two with the same text */
    vec(tune_instance) instances;
    tune_request request;
} tuning;

/* ---- subjects.c ---- */

/* Reads the first operand, the further ones, and those of --files. */
void read_subjects(tuning *t);

/* A session in `p` with the command's flags and this file as its operand. It tells nothing, but a
 * failure has its place in that file. */
session *subject_session(tuning *t, pool *p, tune_subject *subject);

/* Sets the request up for the work of `sonde solve`. */
void plan_problems(tuning *t);

/* ---- suites.c ---- */

/* Sets the request up for the faults that the suites of `sonde tests` expose. */
void plan_suites(tuning *t);

/* ---- verdict.c ---- */

exit_status report_tuning(tuning *t, const tune_outcome *outcome);

#endif
