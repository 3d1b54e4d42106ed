/* Reading a .sonde text in a test. */
#ifndef SONDE_TESTS_LANGUAGE_SUPPORT_H
#define SONDE_TESTS_LANGUAGE_SUPPORT_H

#include "formats/sonde/read.h"
#include "tests/support.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct {
    problem problem;
    const char *source;
} attempt;

static inline void attempt_to_read(void *argument)
{
    attempt *a = argument;
    spec_read_problem(&a->problem, a->source, strlen(a->source), 0);
}

/* Null if the text is refused; the environment then says why. */
static inline problem *try_reading(pool *p, const char *source)
{
    attempt *a = pool_make(p, attempt);
    *a = (attempt){problem_in(p, terms_new(p)), source};
    return env_protect(p->env, attempt_to_read, a) ? &a->problem : NULL;
}

static inline problem *read_text(pool *p, const char *source)
{
    problem *result = try_reading(p, source);
    if (!result)
        fail_msg("%s\n%s", source, p->env->failure.message);
    return result;
}

#endif
