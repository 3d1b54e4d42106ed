/* A trial is one run of a scenario with something going wrong at a chosen point. Scenarios check
 * their own outcome. They run in any thread, so a failed check ends the process.
 */
#ifndef SONDE_TESTS_LIMITS_TRIAL_H
#define SONDE_TESTS_LIMITS_TRIAL_H

#include "base/env.h"

#include <sonde.h>

typedef enum {
    FAULT_NONE,
    FAULT_ONE_ALLOCATION,  /* that of number `at` fails */
    FAULT_ALL_ALLOCATIONS, /* so do all later ones, until the scenario lifts the fault */
    FAULT_WORK,            /* the work runs out a little after that allocation */
    FAULT_INTERRUPT,       /* an interrupt comes during it */
    FAULT_OUTSIDE,         /* another thread may interrupt at any time */
} fault;

typedef struct {
    fault fault;
    size_t at; /* from 1 */
    bool separate_blocks;

    const char *scenario;
    env *env;
    size_t allocations, held;
} trial;

/* An `allocate_fn` whose user is a trial. */
void *trial_allocate(void *user, void *block, size_t old_size, size_t new_size);

void trial_require(const trial *t, bool holds, const char *format, ...) PRINTF_LIKE(3);

/* A trial without a fault comes first, and tells the later ones what is right. */
typedef struct {
    size_t count;
    void *(*learn)(size_t scenario, trial *t); /* the result is for `free` */
    void (*try)(size_t scenario, trial *t, const void *learned);
} scenarios;

extern const scenarios command_scenarios; /* command lines, run within the process */
extern const scenarios library_scenarios; /* calls on one context, each repeated until it works */

/* For FAULT_OUTSIDE: interrupts each context that such a trial is using now, and says how many of
 * their calls have been interrupted so far. */
size_t interrupt_library_scenarios(void);

#endif
