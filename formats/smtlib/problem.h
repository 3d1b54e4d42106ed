/* Reads an SMT-LIB script as a problem, for the commands that produce data. */
#ifndef SONDE_FORMATS_SMTLIB_PROBLEM_H
#define SONDE_FORMATS_SMTLIB_PROBLEM_H

#include "terms/problem.h"

/* Adds what is in force at the script's last check, with that check's assumptions and what follows
 * it in the same scope; or at its end if it has no check. Ignores its queries. The script may use
 * the plain variables that `into` already has. Bad input unwinds with a place, and adds nothing. */
void smtlib_read_problem(problem *into, const char *bytes, size_t length);

#endif
