/* Runs scripts for tests. `expect` runs each twice: read at once, and a byte at a time. */
#ifndef SONDE_TESTS_SMTLIB_RUNNING_H
#define SONDE_TESTS_SMTLIB_RUNNING_H

#include "tests/script.h"

static inline size_t read_one_byte(void *user, char *bytes, size_t capacity)
{
    (void)capacity;
    return source_of_span(user).read(user, bytes, 1);
}

static inline script_outcome run(pool *p, const char *script, bool slowly, text *replies)
{
    byte_span span = {script, strlen(script)};
    script_request request = {.input = source_of_span(&span), .write = collect, .user = replies};
    if (slowly)
        request.input.read = read_one_byte;
    pool *own = pool_new(p);
    script_outcome outcome = script_run(own, &request);
    pool_free(own);
    return outcome;
}

static inline const char *replies_to(void **state, const char *script)
{
    text replies = text_in(*state);
    run(*state, script, false, &replies);
    return text_string(&replies);
}

static inline void expect(void **state, const char *script, const char *expected)
{
    assert_string_equal(replies_to(state, script), expected);
    text replies = text_in(*state);
    run(*state, script, true, &replies);
    assert_string_equal(text_string(&replies), expected);
}

static inline void expect_part(void **state, const char *script, const char *part)
{
    const char *replies = replies_to(state, script);
    if (!strstr(replies, part))
        fail_msg("%s\ngave\n%s\nand not\n%s", script, replies, part);
}

#endif
