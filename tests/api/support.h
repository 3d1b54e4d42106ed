/* For tests of the C API, which see it as a caller does. */
#ifndef SONDE_TESTS_API_SUPPORT_H
#define SONDE_TESTS_API_SUPPORT_H

#include "sonde.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline int open_context(void **state)
{
    *state = sonde_new(NULL);
    return *state ? 0 : -1;
}

static inline int close_context(void **state)
{
    sonde_free(*state);
    return 0;
}

#define context_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, open_context, close_context)
#define assert_ok(call) assert_int_equal(call, SONDE_OK)
#define assert_sat(call) assert_int_equal(call, SONDE_SAT)

static inline int64_t int_value(sonde *s, sonde_term t)
{
    int64_t value = 0;
    assert_ok(sonde_get_int64(s, t, &value));
    return value;
}

static inline void assert_error(sonde *s, const char *part)
{
    const char *message = sonde_error(s);
    if (!message || !strstr(message, part))
        fail_msg("expected an error with '%s', found '%s'", part, message ? message : "none");
}

static inline sonde_term int_between(sonde *s, const char *name, int64_t low, int64_t high)
{
    sonde_term x = sonde_int_var(s, name);
    assert_ok(sonde_assert(
        s, sonde_and(s, sonde_le(s, sonde_int(s, low), x), sonde_le(s, x, sonde_int(s, high)))));
    return x;
}

static inline void state_sum(sonde *s, int64_t total, sonde_term *x, sonde_term *y)
{
    *x = int_between(s, "x", 0, 1000);
    *y = int_between(s, "y", 0, 1000);
    assert_ok(sonde_assert(s, sonde_eq(s, sonde_add(s, *x, *y), sonde_int(s, total))));
}

/* No solution, and no quick way to see it. */
static inline void state_pigeons(sonde *s)
{
    enum { HOLES = 14 };
    sonde_term sits[HOLES + 1][HOLES];
    for (int i = 0; i <= HOLES; i++) {
        for (int j = 0; j < HOLES; j++) {
            sits[i][j] = sonde_bool_var(s, "sits");
            for (int k = 0; k < i; k++)
                sonde_assert(s, sonde_not(s, sonde_and(s, sits[i][j], sits[k][j])));
        }
        sonde_assert(s, sonde_any(s, sits[i], HOLES));
    }
}

static inline void assert_cause(sonde *s, sonde_cause cause)
{
    assert_int_equal(sonde_error_cause(s, NULL, NULL), cause);
}

static inline void load_echo(sonde *s)
{
    assert_ok(sonde_machine_load(s,
                                 "machine Echo {\n"
                                 "  var last: int = 0\n"
                                 "  input say(n: int in 0..9)\n"
                                 "  output reply(m: int)\n"
                                 "  initial idle\n"
                                 "  hear: idle -> busy on say(n) when n > 2 do last = n\n"
                                 "  answer: busy -> idle on reply(m) when m == 2 * last\n"
                                 "}\n",
                                 NULL));
}

#endif
