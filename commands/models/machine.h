/* What the commands on models share. */
#ifndef SONDE_COMMANDS_MODELS_MACHINE_H
#define SONDE_COMMANDS_MODELS_MACHINE_H

#include "commands/command.h"
#include "mbt/coverage.h"

/* The summary of a suite's goals on standard error; `counts` is by `goal_status`. */
void note_goals(session *s, const uint32_t counts[GOAL_STATUS_COUNT], uint32_t depth);

#endif
