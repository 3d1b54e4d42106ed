/* `sonde mutate` for rules: which slips of a validator the user's rows would miss. */
#ifndef SONDE_COMMANDS_SLIPS_H
#define SONDE_COMMANDS_SLIPS_H

#include "commands/command.h"

exit_status mutate_rules(session *s);

#endif
