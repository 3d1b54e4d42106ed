/* The environment is the root of a context: its memory, limits, settings and way out on failure.
 *
 * The library has no mutable global, so everything that would be one lives here. One thread uses
 * an environment at a time; only `budget.interrupted` may be set from another.
 */
#ifndef SONDE_BASE_ENV_H
#define SONDE_BASE_ENV_H

#include "base/arena.h"
#include "base/budget.h"
#include "base/pool.h"
#include "base/settings.h"

#include <setjmp.h>

typedef enum {
    FAILURE_NONE,
    FAILURE_INPUT,       /* the input or the call is wrong */
    FAILURE_UNSUPPORTED, /* the input is fine, but sonde lacks something that it uses */
    FAILURE_LIMIT,       /* time, work, an interrupt, or a limit on size */
    FAILURE_MEMORY,      /* the allocator refused, or the memory limit was reached */
} failure_kind;

/* A position in a text. Both count from 1, columns in code points; line 0 means no position. */
typedef struct {
    uint32_t line, column;
    const struct loaded_file *file; /* null in the text that the caller gave; see files.h */
} place;

enum { FAILURE_MESSAGE_SIZE = 512 };

typedef struct {
    failure_kind kind;
    place where;
    char message[FAILURE_MESSAGE_SIZE];
} failure;

/* A point that a failure unwinds to:
 *
 *     env_guard guard;
 *     env_enter(e, &guard);
 *     if (setjmp(guard.jump) == 0)
 *         work(e);
 *     bool ok = env_leave(e, &guard);
 *
 * Unwinding leaks nothing, since each block belongs to a pool, but it may leave the structure that
 * was being changed half done. Drop its pool, unless its header promises more.
 */
typedef struct env_guard {
    jmp_buf jump;
    struct env_guard *outer;
    volatile bool failed;
} env_guard;

struct env {
    memory memory;
    pool *root;    /* the ancestor of every other pool */
    arena scratch; /* temporaries of one operation on big numbers */
    env_guard *guard;
    budget budget;
    options options;
    counters counters;
    failure failure;
    struct file_store *files;    /* null until it is needed; see files.h */
    struct plugin_host *plugins; /* null until there is one; see terms/plugin.h */
};

/* Allocates nothing. A null `allocate` stands for the C library's allocator. */
void env_init(env *e, allocate_fn allocate, void *user);
void env_destroy(env *e);

/* A new pool with no parent but the environment. */
pool *env_new_pool(env *e);

static inline void env_enter(env *e, env_guard *guard)
{
    guard->outer = e->guard;
    guard->failed = false;
    e->guard = guard;
}

/* Returns false if the guarded work failed; `e->failure` then says why. */
static inline bool env_leave(env *e, env_guard *guard)
{
    e->guard = guard->outer;
    return !guard->failed;
}

/* Runs `work` under a guard of its own. */
bool env_protect(env *e, void (*work)(void *), void *argument);

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

_Noreturn void env_fail(env *e, failure_kind kind, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void env_fail_at(env *e, failure_kind kind, place where, const char *format, ...)
    PRINTF_LIKE(4);

/* Passes the recorded failure on to the enclosing guard, after `env_leave`. */
_Noreturn void env_fail_again(env *e);

/* Whether a limit has been seen to be reached. It does not read the clock. */
static inline bool limits_reached(const env *e)
{
    return e->budget.stopped != STOP_NONE;
}

/* For readers: runs `work`. If that fails at a limit on size, the failure gets the place that `at`
 * has by then. */
static inline void env_locate(env *e, void (*work)(void *), void *argument, const place *at)
{
    if (env_protect(e, work, argument))
        return;
    if (e->failure.kind == FAILURE_LIMIT && !limits_reached(e) && e->failure.where.line == 0)
        e->failure.where = *at;
    env_fail_again(e);
}

/* ---- Limits. These are the only ways to look at them. ---- */

/* Counts work, and says whether a limit has been reached. A search then returns `unknown`. */
static inline bool env_spend(env *e, uint64_t ticks)
{
    e->budget.work += ticks;
    return e->budget.work >= e->budget.next_poll && budget_poll(&e->budget);
}

/* The same for phases that have no partial result: a limit unwinds with FAILURE_LIMIT. */
static inline void env_charge(env *e, uint64_t ticks)
{
    if (env_spend(e, ticks))
        env_fail(e, FAILURE_LIMIT, "%s", budget_reason(&e->budget));
}

/* Makes the next of those two read the clock: for work that took time but few ticks. */
static inline void limits_poll_soon(env *e)
{
    e->budget.next_poll = 0;
}

/* Reads the clock now, and unwinds at a limit. */
static inline void limits_check(env *e)
{
    limits_poll_soon(e);
    env_charge(e, 0);
}

/* While limits are paused nothing unwinds at one, so what was found in time can be handed over.
 * Returns whether they were paused before, for the call that restores that. */
static inline bool limits_pause(env *e, bool paused)
{
    bool before = e->budget.paused;
    e->budget.paused = paused;
    return before;
}

static inline bool limits_are_paused(const env *e)
{
    return e->budget.paused;
}

/* `env_spend` for a loop that can end early by itself: it looks at paused limits too. */
static inline bool env_spend_unpaused(env *e, uint64_t ticks)
{
    bool paused = limits_pause(e, false);
    bool is_reached = env_spend(e, ticks);
    limits_pause(e, paused);
    return is_reached;
}

/* After a limit was reached: "timeout", "work limit", "conflict limit" or "interrupted". */
static inline const char *limits_reason(const env *e)
{
    return budget_reason(&e->budget);
}

/* ---- Quotas. A quota is a tighter limit on one piece of work that is optional, or takes turns
 * with another. Spending it stops only the code that looks at it. All zeros is no limit. ---- */

typedef struct {
    uint64_t end; /* a value of `budget.work`, or 0 */
} work_quota;

/* This many ticks from now on; 0 means no limit. */
static inline work_quota quota_of(const env *e, uint64_t ticks)
{
    return (work_quota){ticks > 0 ? e->budget.work + ticks : 0};
}

static inline work_quota quota_tighter(work_quota a, work_quota b)
{
    return a.end == 0 || (b.end != 0 && b.end < a.end) ? b : a;
}

static inline bool quota_is_spent(const env *e, work_quota q)
{
    return q.end != 0 && e->budget.work >= q.end;
}

#endif
