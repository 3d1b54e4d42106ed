/* What the tests of machines share. */
#ifndef SONDE_TESTS_MACHINES_SUPPORT_H
#define SONDE_TESTS_MACHINES_SUPPORT_H

#include "formats/machines/reader.h"
#include "formats/suites/machine.h"
#include "mbt/machines/replay.h"
#include "tests/support.h"

#include <stdio.h>

static inline machine_file *read_machines(pool *p, const char *source)
{
    env_guard guard;
    env_enter(p->env, &guard);
    machine_file *volatile file = NULL;
    if (setjmp(guard.jump) == 0)
        file = machine_file_read(p, terms_new(p), source, strlen(source), NULL);
    if (!env_leave(p->env, &guard))
        fail_msg("line %u: %s\n%s", p->env->failure.where.line, p->env->failure.message, source);
    return file;
}

static inline uint32_t transition_named(const transition_system *sys, const char *name)
{
    for (uint32_t i = 0; i < sys->transitions.count; i++)
        if (strcmp(strchr(sys->transitions.items[i].name, '.') + 1, name) == 0)
            return i;
    fail_msg("no transition %s", name);
    return NO_INDEX;
}

static inline uint32_t gate_named(const transition_system *sys, const char *name)
{
    for (uint32_t i = 0; i < sys->gates.count; i++)
        if (strcmp(sys->gates.items[i].name, name) == 0)
            return i;
    fail_msg("no gate %s", name);
    return NO_INDEX;
}

/* The suite as it comes back from a file. */
static inline suite through_file(pool *p, const suite *made, const goal_set *goals,
                                 row_format format)
{
    text out = text_in(p);
    machine_suite_writer *writer =
        machine_suite_start(p, made, goals, (row_style){.format = format}, &out);
    for (uint32_t i = 0; i < made->tests.count; i++)
        machine_suite_write(writer, i);
    const char *bytes = text_string(&out);
    return machine_suite_read(p, suite_file_new(p, bytes, out.length), made->sys);
}

#endif
