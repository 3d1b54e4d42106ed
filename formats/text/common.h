/* Shorthands of the readers. */
#ifndef SONDE_FORMATS_TEXT_COMMON_H
#define SONDE_FORMATS_TEXT_COMMON_H

#include "base/env.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Unwinds for bad input. The reader is anything that has a `pool`. */
#define refuse(reader, where, ...)                                                                 \
    env_fail_at((reader)->pool->env, FAILURE_INPUT, where, __VA_ARGS__)

#endif
