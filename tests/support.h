/* What every cmocka program needs: its headers, and a fresh environment for each test. */
#ifndef SONDE_TESTS_SUPPORT_H
#define SONDE_TESTS_SUPPORT_H

#include "base/env.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static inline int open_pool(void **state)
{
    env *e = malloc(sizeof *e);
    if (!e)
        return -1;
    env_init(e, NULL, NULL);
    *state = env_new_pool(e);
    return 0;
}

static inline int close_pool(void **state)
{
    env *e = ((pool *)*state)->env;
    env_destroy(e);
    size_t leaked = e->memory.used;
    free(e);
    return leaked ? -1 : 0;
}

/* The test finds a pool in `*state`. */
#define pool_test(function) cmocka_unit_test_setup_teardown(function, open_pool, close_pool)

#endif
