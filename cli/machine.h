/* What the commands on models share. */
#ifndef SONDE_CLI_MACHINE_H
#define SONDE_CLI_MACHINE_H

#include "cli/command.h"
#include "mbt/coverage.h"

/* The summary of a suite's goals on standard error; `counts` is by `goal_status`. */
void note_goals(session *s, const uint32_t counts[GOAL_STATUS_COUNT], uint32_t depth);

#endif
