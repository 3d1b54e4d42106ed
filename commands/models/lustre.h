/* The commands on Lustre models. */
#ifndef SONDE_COMMANDS_MODELS_LUSTRE_H
#define SONDE_COMMANDS_MODELS_LUSTRE_H

#include "commands/command.h"

exit_status lustre_tests(session *s);
exit_status lustre_simulate(session *s);
exit_status lustre_mutate(session *s);

#endif
