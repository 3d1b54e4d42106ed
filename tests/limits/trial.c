#include "tests/limits/trial.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void stop_work(const trial *t)
{
    enum { PRIME_STEP = 7919, MOST_TICKS = 500 };
    budget *b = &t->env->budget;
    if (t->fault == FAULT_INTERRUPT)
        b->interrupted = true;
    else
        b->work_limit = b->work + 1 + t->at * PRIME_STEP % MOST_TICKS;
    b->next_poll = 0;
}

void *trial_allocate(void *user, void *block, size_t old_size, size_t new_size)
{
    trial *t = user;
    if (new_size == 0) {
        t->held -= old_size;
        free(block);
        return NULL;
    }
    bool is_due = ++t->allocations == t->at;
    if (t->fault == FAULT_ALL_ALLOCATIONS ? t->allocations >= t->at
                                          : t->fault == FAULT_ONE_ALLOCATION && is_due)
        return NULL;
    if (is_due && t->env && (t->fault == FAULT_WORK || t->fault == FAULT_INTERRUPT))
        stop_work(t);
    t->held += new_size - old_size;
    return realloc(block, new_size);
}

void trial_require(const trial *t, bool holds, const char *format, ...)
{
    if (holds)
        return;
    fprintf(stderr, "%s, with fault %d at %zu: ", t->scenario, t->fault, t->at);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}
