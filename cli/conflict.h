/* What every data command says when a problem has no solution. */
#ifndef SONDE_CLI_CONFLICT_H
#define SONDE_CLI_CONFLICT_H

#include "cli/command.h"

/* Names a minimal set of constraints that cannot hold together, and returns STATUS_NO_SOLUTION. */
exit_status report_conflict(session *s, const problem *p);

#endif
