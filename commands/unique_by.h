/* The flag --unique-by, which `sample` and `fill` share. */
#ifndef SONDE_COMMANDS_UNIQUE_BY_H
#define SONDE_COMMANDS_UNIQUE_BY_H

#include "commands/command.h"
#include "sampler/completion/keys.h"

#define UNIQUE_BY_FLAG                                                                             \
    {                                                                                              \
        "--unique-by", "A,B", "these columns together never repeat; may be given several times"    \
    }

/* Gives the request a key for each use of the flag. */
void read_unique_by(session *s, const problem *p, query_request *request);

#endif
