/* Puts the failure of a machine's test into words, and writes its log. */
#ifndef SONDE_COMMANDS_RUN_MACHINE_REPORT_H
#define SONDE_COMMANDS_RUN_MACHINE_REPORT_H

#include "commands/run/run.h"
#include "mbt/machines/online/campaign.h"
#include "mbt/machines/online/shrink_log.h"

/* Also records the test. `trouble` is what the link has said, if that is why it failed. */
void report_machine_failure(test_run *run, replay *r, const char *name, const failed_test *failed,
                            const char *trouble);

#endif
