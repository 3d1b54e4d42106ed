/* Running an SMT-LIB script in a test. */
#ifndef SONDE_TESTS_SCRIPT_H
#define SONDE_TESTS_SCRIPT_H

#include "script/script.h"
#include "tests/support.h"

static inline void collect(void *replies, const char *bytes, size_t length)
{
    text_add_bytes(replies, bytes, length);
}

/* The replies, which are in `p`. */
static inline text script_replies(pool *p, const char *script)
{
    text replies = text_in(p);
    byte_span span = {script, strlen(script)};
    script_request request = {.input = source_of_span(&span), .write = collect, .user = &replies};
    script_run(p, &request);
    return replies;
}

#endif
