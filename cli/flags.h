/* The flags that the program knows, for reading arguments and for describing them. */
#ifndef SONDE_CLI_FLAGS_H
#define SONDE_CLI_FLAGS_H

#include "commands/command.h"

/* Those that take the place of a command. Ends with a null name. */
extern const flag program_flags[];

/* A command's own flags, then those that it shares; null past the last. */
const flag *flag_at(const command *c, uint32_t index);

/* Whether every command takes it. */
bool is_common(const flag *f);

/* A flag's value as a time; 0 if it is absent. */
double flag_seconds(session *s, const char *name);

#endif
