/* Scores a suite by the seeded faults that it exposes.
 *
 * A mutant stands for an implementation with one fault. A test exposes it if it cannot take an
 * input or give an expected output, unless all that it can give instead is allowed by the model
 * too; or if it takes an input that the test marks as unspecified.
 */
#ifndef SONDE_MBT_MACHINES_MUTATION_H
#define SONDE_MBT_MACHINES_MUTATION_H

#include "mbt/machines/suite.h"

typedef enum { FAULT_GUARD, FAULT_UPDATE, FAULT_LOST_UPDATE, FAULT_TARGET } fault_kind;

typedef enum {
    PROOF_NONE,
    PROOF_EQUIVALENT, /* the mutant has just the runs of the model */
    PROOF_LAXER,      /* it has them all, so only an unspecified input or a silence can expose it */
} fault_proof;

typedef struct {
    fault_kind kind;
    uint32_t transition;
    uint32_t index; /* of the updated slot, of the field that is not updated, or of the target */
    term faulty;    /* the guard or the new value */
    bool exposed;
    uint32_t test, steps; /* if so: by so many steps of the test at this index */
    fault_proof proof;
    bool is_crowded; /* a run of it was given up, since it had too many states */
    int64_t credit;  /* see `mutants_try` */
} mutant;

typedef struct mutant_list {
    mutant *items;
    uint32_t count, capacity;
} mutant_vec;

static inline bool mutant_is_open(const mutant *m)
{
    return !m->exposed && m->proof == PROOF_NONE;
}

/* Each mutant counts once. */
typedef struct {
    uint32_t exposed, equivalent, laxer, open;
} fault_score;

fault_score mutants_score(const mutant_vec *mutants);

/* Leaves out changes that provably make no difference to their guard or update. */
mutant_vec mutants_of(pool *p, const transition_system *sys);

/* The model must allow every test. A mutant is followed only while it has few states. */
void mutants_judge(pool *p, const transition_system *sys, const suite *tests, mutant_vec *mutants);

/* Follows those again that were crowded and are open, through as many states as the option
 * `tracked-states` allows and for a bounded work in all. */
void mutants_judge_crowded(pool *p, const transition_system *sys, const suite *tests,
                           mutant_vec *mutants);

/* As `mutants_judge`, but each mutant is run only while its credit of ticks lasts, and may end in
 * debt. One that has very many states then leaves time for the others. Returns the most states that
 * the model itself was in at once. */
uint32_t mutants_try(pool *p, const transition_system *sys, const suite *tests,
                     mutant_vec *mutants);

#endif
