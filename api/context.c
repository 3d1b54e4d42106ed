/* The life of a context, and its errors. */
#include "api/context.h"

#include "base/map.h"
#include "formats/smtlib/print.h"

#include <stdio.h>

const char *sonde_version(void)
{
    return SONDE_VERSION;
}

/* The address tells living contexts apart, and the clock those that follow one another. */
static uint32_t first_stamp(const sonde *s)
{
    return (uint32_t)(hash_mix(hash_mix(0, (uintptr_t)s), (uint64_t)(budget_clock() * 1e9)) >> 32);
}

static bool set_up(sonde *s)
{
    RETURN_ON_FAILURE(s, false);
    s->pool = env_new_pool(&s->env);
    s->terms = terms_new(s->pool);
    s->problem = problem_in(s->pool, s->terms);
    s->returned = text_in(s->pool);
    s->last_stamp = first_stamp(s);
    vec_push(s->pool, &s->scopes, api_scope_here(s));
    return true;
}

sonde *sonde_new(const sonde_config *config)
{
    sonde_config given = config ? *config : (sonde_config){0};
    env e;
    env_init(&e, given.allocate, given.user);
    sonde *s = e.memory.allocate(e.memory.user, NULL, 0, sizeof *s);
    if (!s)
        return NULL;
    *s = (sonde){.settings = {.seconds = given.time_limit,
                              .ticks = given.work_limit,
                              .order = value_order_default(false)}};
    env_init(&s->env, given.allocate, given.user);
    s->env.memory.limit = given.memory_limit;
    s->env.budget.suspended = true;
    if (set_up(s))
        return s;
    sonde_free(s);
    return NULL;
}

void sonde_free(sonde *s)
{
    if (!s)
        return;
    env_destroy(&s->env);
    s->env.memory.allocate(s->env.memory.user, s, sizeof *s, 0);
}

void sonde_reset(sonde *s)
{
    if (!s)
        return;
    api_change(s);
    if (s->solver)
        solver_free(s->solver);
    s->solver = NULL;
    if (s->machine)
        api_unload_machine(s);
    s->scopes.count = 1;
    s->assumed.count = 0;
    api_rewind(s, &s->scopes.items[0]);
    s->scopes.items[0].stamp = ++s->last_stamp;
    s->has_searched = s->error_is_unread = s->statement_was_dropped = false;
    s->error[0] = 0;
}

void sonde_interrupt(sonde *s)
{
    if (s)
        s->env.budget.interrupted = true;
}

/* ---- Limits ---- */

void api_start_limits(sonde *s)
{
    budget_start(&s->env.budget, s->settings.seconds, s->settings.ticks);
}

void api_end_limits(sonde *s)
{
    budget *b = &s->env.budget;
    if (b->stopped == STOP_INTERRUPT)
        b->interrupted = false;
    b->stopped = STOP_NONE;
    b->suspended = true;
}

/* ---- Errors ---- */

const char *sonde_error(sonde *s)
{
    if (!s)
        return "there is no context";
    s->error_is_unread = s->statement_was_dropped = false;
    return s->error[0] ? s->error : NULL;
}

sonde_status api_give_up(sonde *s, const char *reason)
{
    snprintf(s->error, sizeof s->error, "%s", reason);
    return SONDE_UNKNOWN;
}

void api_fail_again(sonde *s)
{
    s->env.failure.kind = FAILURE_NONE;
    env_fail_again(&s->env);
}

void api_free_call_pool(sonde *s)
{
    if (s->call_pool)
        pool_free(s->call_pool);
    s->call_pool = NULL;
}

/* The solver survives a failure; these may be half done. */
static void drop_searchers(sonde *s)
{
    api_forget_results(s);
    if (s->extremes)
        extremes_free(s->extremes);
    if (s->optimizer)
        optimizer_free(s->optimizer);
    s->extremes = NULL;
    s->optimizer = NULL;
}

/* An error that nobody has read may be the cause of this one, so it is kept after it. */
static void record_error(sonde *s, const failure *f)
{
    char where[sizeof "line 4294967295 column 4294967295: "] = "";
    if (f->where.line > 0)
        snprintf(where, sizeof where, "line %u column %u: ", f->where.line, f->where.column);
    char earlier[sizeof s->error];
    memcpy(earlier, s->error, sizeof earlier);
    snprintf(s->error, sizeof s->error, "%s%s%s%.*s", where, f->message,
             s->error_is_unread ? "; before that: " : "",
             s->error_is_unread ? FAILURE_MESSAGE_SIZE : 0, earlier);
}

sonde_status api_recover(sonde *s)
{
    const failure *f = &s->env.failure;
    if (f->kind != FAILURE_NONE)
        record_error(s, f);
    s->error_is_unread = true;
    s->statement_was_dropped |= s->call == CALL_STATEMENT;
    bool was_limited = !s->env.budget.suspended || s->call == CALL_SEARCH;
    api_end_limits(s);
    api_free_call_pool(s);
    if (s->call == CALL_SEARCH)
        drop_searchers(s);
    bool is_undecided = was_limited && s->call != CALL_STATEMENT && f->kind == FAILURE_LIMIT;
    return is_undecided ? SONDE_UNKNOWN : SONDE_ERROR;
}

/* ---- Handles ---- */

uint32_t api_stamp_of_older(const sonde *s, term t)
{
    uint32_t low = 0;
    uint32_t high = s->scopes.count - 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (t >= s->scopes.items[middle].terms.terms)
            low = middle;
        else
            high = middle;
    }
    return s->scopes.items[low].stamp;
}

void api_reject_handle(sonde *s, sonde_term handle)
{
    if (handle != SONDE_NO_TERM)
        api_fail(s, "the term died at a pop or a reset, or belongs to another context");
    if (s->error_is_unread)
        api_fail_again(s);
    api_fail(s, "expected a term, found SONDE_NO_TERM");
}

void api_reject_sort(sonde *s, term t, const char *expected)
{
    enum { SHOWN_TERM_LENGTH = 60 };
    text *found = pool_make(s->call_pool = pool_new(s->pool), text);
    *found = text_in(s->call_pool);
    smtlib_write_term(found, s->terms, t, SHOWN_TERM_LENGTH);
    text_add(found, " of sort ");
    smtlib_write_sort(found, s->terms, sort_of(s->terms, t));
    api_fail(s, "expected a term of sort %s, found %s", expected, text_string(found));
}
