/* The embedder's function as the system under test of the command `run`. */
#ifndef SONDE_API_SYSTEM_H
#define SONDE_API_SYSTEM_H

#include "api/context.h"
#include "commands/run/sut.h"

typedef struct {
    sonde *context;
    sonde_system serve; /* or null */
    void *user;
} api_system;

extern const sut_methods api_system_methods;

/* Of a session that the library hosts; in run.c. */
api_system *api_system_of(session *s);

#endif
