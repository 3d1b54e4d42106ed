/* What the data commands say when a problem gives no row. */
#ifndef SONDE_COMMANDS_CONFLICT_H
#define SONDE_COMMANDS_CONFLICT_H

#include "commands/command.h"
#include "sat/sat.h"

/* Names a minimal set of constraints that cannot hold together, and returns STATUS_NO_SOLUTION. */
exit_status report_conflict(session *s, const problem *p);

/* That, for ANSWER_UNSAT; for ANSWER_UNKNOWN, gives the reason and returns STATUS_UNDECIDED. */
exit_status report_no_row(session *s, const problem *p, answer found, const char *reason);

#endif
