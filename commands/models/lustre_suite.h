/* Suites for Lustre models as files. */
#ifndef SONDE_COMMANDS_MODELS_LUSTRE_SUITE_H
#define SONDE_COMMANDS_MODELS_LUSTRE_SUITE_H

#include "commands/command.h"
#include "formats/rows/sheet.h"
#include "mbt/dataflow/replay.h"

/* A model, with a slot and a field for each signal that a suite shows: the inputs, and then what
 * the oracle sees. */
typedef struct {
    netlist *netlist;
    flow_oracle oracle;
    problem columns;
} lustre_model;

/* What a suite's file says of a step besides its inputs, or of a test besides its steps. */
typedef struct {
    uint32_t signal;
    num value;
    place where;
} expectation;

typedef struct {
    place where;
    vec(expectation) expected;
} step_notes;

typedef struct {
    const char *goal; /* as `goal_describe` has it */
    place where;
} claim;

typedef struct {
    const char *name;
    step_notes *steps;
    vec(claim) claims;
} test_notes;

typedef struct {
    sequence_vec tests;
    vec(test_notes) notes; /* by test */
    const char *criterion; /* that the claims are for, or null */
} given_suite;

/* Reads the second operand. A value that is missing, or that its input cannot have, fails. */
given_suite lustre_read_suite(session *s, const lustre_model *m);

typedef struct claim_checker claim_checker;

claim_checker *claim_checker_new(session *s, const netlist *c, const flow_goal_vec *goals);

/* Returns how many of a test's claims hold, and names the others. The test is in that lane, and
 * `covering` is as from `replay_goals`. */
uint32_t claims_confirm(claim_checker *k, const test_notes *test, const lanes *covering,
                        uint32_t lane);

/* For a value of a signal. */
cell lustre_cell(const lustre_model *m, uint32_t signal, num n);

typedef struct {
    session *session;
    const lustre_model *model;
    row_style style;
    sheet *sheet;
    cell *cells;
    uint64_t unknown; /* values that were left out */
} suite_writer;

/* Writes the header. */
suite_writer lustre_start_suite(session *s, const lustre_model *m);

/* Writes the valid steps in a lane. In JSON Lines the test is one object, which ends with the
 * `extra` members. */
void lustre_write_test(suite_writer *w, trace *t, uint32_t lane, cell name, const cell *extra,
                       uint32_t extra_count);

void lustre_end_suite(const suite_writer *w);

#endif
