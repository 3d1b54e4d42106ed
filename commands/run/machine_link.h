/* The lines that a machine's tester and its system exchange (docs/running.md). */
#ifndef SONDE_COMMANDS_RUN_MACHINE_LINK_H
#define SONDE_COMMANDS_RUN_MACHINE_LINK_H

#include "commands/run/run.h"
#include "formats/rows/decode.h"
#include "mbt/machines/online/dialogue.h"

typedef struct {
    test_run *run;
    const transition_system *sys;
    row_style style;
    decoder decoder;
    arena scratch;
    text line;
    text trouble;    /* the last that was reported, with the end of the standard error */
    bool owes_reset; /* the system has not yet answered one */
    double reset_deadline;
    double slowest_output; /* in seconds */
    bool has_kept_silent;  /* for the whole wait, where an output was due */
    bool is_hasty;         /* once it has, a missing output is taken for silence sooner */
    uint64_t most_starts;  /* of the system, or 0 */
} machine_link;

machine_link *machine_link_new(test_run *r, const transition_system *sys);
system_link machine_link_methods(machine_link *link);

#endif
