#include "base/env.h"

#include "base/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

static void *allocate_with_libc(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

void env_init(env *e, allocate_fn allocate, void *user)
{
    *e = (env){.options = options_default()};
    e->memory.allocate = allocate ? allocate : allocate_with_libc;
    e->memory.user = user;
#ifdef HAS_ADDRESS_SANITIZER
    e->memory.separate_blocks = true;
#endif
}

void env_destroy(env *e)
{
    if (e->root)
        pool_free(e->root);
    e->root = NULL;
    memory_trim(&e->memory);
}

pool *env_new_pool(env *e)
{
    if (!e->root) {
        e->root = pool_new_root(e);
        e->scratch = arena_in(e->root);
    }
    return pool_new(e->root);
}

bool env_protect(env *e, void (*work)(void *), void *argument)
{
    env_guard guard;
    env_enter(e, &guard);
    if (setjmp(guard.jump) == 0)
        work(argument);
    return env_leave(e, &guard);
}

void env_fail_again(env *e)
{
    assert(e->guard);
    e->guard->failed = true;
    longjmp(e->guard->jump, 1);
}

/* The arguments may point into the message that is being replaced. */
static void record_failure(env *e, failure_kind kind, place where, const char *format, va_list args)
{
    failure recorded = {.kind = kind, .where = where};
    format_to_fit(recorded.message, sizeof recorded.message, format, args);
    e->failure = recorded;
}

void env_fail(env *e, failure_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    record_failure(e, kind, (place){0}, format, args);
    va_end(args);
    env_fail_again(e);
}

void env_fail_at(env *e, failure_kind kind, place where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    record_failure(e, kind, where, format, args);
    va_end(args);
    env_fail_again(e);
}
