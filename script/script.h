/* Runs an SMT-LIB script, as a solver at the other end of a pipe does (docs/smtlib.md). */
#ifndef SONDE_SCRIPT_SCRIPT_H
#define SONDE_SCRIPT_SCRIPT_H

#include "formats/smtlib/lexer.h"
#include "script/settings.h"

typedef struct {
    byte_source input;
    /* Replies are written before each read and each check, so none is ever held back. */
    void (*write)(void *user, const char *bytes, size_t length);
    /* If not null, hears of each check, and of its optima unless other ones would be right too. */
    void (*checked)(void *user, answer found, const optimum *optima, uint32_t count);
    void *user;

    script_settings settings; /* at the start, and after each `reset` */
    bool final_model;         /* writes the model of the last check at the end */
    bool unwinds_at_error;    /* in place of a reply */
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
