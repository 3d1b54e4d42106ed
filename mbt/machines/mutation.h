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

typedef struct {
    fault_kind kind;
    uint32_t transition;
    uint32_t index; /* of the updated slot, of the field that is not updated, or of the target */
    term faulty;    /* the guard or the new value */
    bool exposed;
} mutant;

typedef vec(mutant) mutant_vec;

/* Leaves out changes that provably make no difference to their guard or update. */
mutant_vec mutants_of(pool *p, const transition_system *sys);

/* The model must allow every test. The system is changed meanwhile, and after a failure stays so.
 */
void mutants_judge(pool *p, transition_system *sys, const suite *tests, mutant_vec *mutants);

#endif
