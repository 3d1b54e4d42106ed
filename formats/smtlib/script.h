/* Runs an SMT-LIB script, as a solver at the other end of a pipe does (docs/smtlib.md). */
#ifndef SONDE_FORMATS_SMTLIB_SCRIPT_H
#define SONDE_FORMATS_SMTLIB_SCRIPT_H

#include "formats/smtlib/lexer.h"

typedef enum { MODELS_ANY, MODELS_LEAST, MODELS_GREATEST, MODELS_RANDOM } model_choice;

/* Reads `any`, `min`, `max` or `random`. */
bool model_choice_named(const char *name, size_t length, model_choice *choice);

typedef struct {
    byte_source input;
    /* Replies are written before each read and each check, so none is ever held back. */
    void (*write)(void *user, const char *bytes, size_t length);
    void *user;

    /* The script may change these. */
    model_choice models;
    uint64_t seed;
    uint64_t check_milliseconds; /* or 0 */
} script_request;

typedef enum {
    SCRIPT_DONE,
    SCRIPT_HAD_ERRORS,
    SCRIPT_STOPPED, /* by the environment's limits */
} script_outcome;

/* An error is a reply, and the script goes on. Once the environment's deadline has passed or it is
 * interrupted, the queries that follow are still answered, and the next other command is the end.
 * The memory is left in the pool. */
script_outcome script_run(pool *p, const script_request *request);

#endif
