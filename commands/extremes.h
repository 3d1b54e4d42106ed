/* `sonde min` and `sonde max`, and what other commands share with them. */
#ifndef SONDE_COMMANDS_EXTREMES_H
#define SONDE_COMMANDS_EXTREMES_H

#include "commands/command.h"
#include "opt/optimizer.h"

#define EPSILON_FLAG                                                                               \
    {                                                                                              \
        "--epsilon", "NUMBER", "how close to come to a strict bound on a real (default 0.000001)"  \
    }

/* From --epsilon, --range and --max-length. */
value_order session_order(session *s, bool greatest);

/* Prints one solution that meets the problem's objectives. */
exit_status solve_problem(session *s, problem *p);

#endif
