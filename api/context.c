/* The life of a context, and its errors. */
#include "api/context.h"

#include "api/plugins.h"
#include "base/map.h"
#include "query/cover/suite.h"
#include "terms/print.h"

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

/* If this fails, the call that needed it may have been a statement. */
void api_set_up(sonde *s)
{
    s->call = CALL_STATEMENT;
    if (s->pool)
        pool_free(s->pool);
    s->pool = NULL;
    s->pool = env_new_pool(&s->env);
    s->terms = terms_new(s->pool);
    s->stated.problem = problem_in(s->pool, s->terms);
    s->returned = text_in(s->pool);
    s->last_stamp = first_stamp(s);
    vec_push(s->pool, &s->scopes, api_scope_here(s));
    s->call = CALL_PLAIN;
}

static void *allocate_by_caller(void *context, void *block, size_t old_size, size_t new_size)
{
    sonde *s = context;
    callback_state before = s->callback;
    s->callback = IN_ALLOCATOR;
    block = s->config.allocate(s->config.user, block, old_size, new_size);
    s->callback = before;
    return block;
}

/* It allocates once, so an allocator that throws leaves nothing behind. */
sonde *sonde_new(const sonde_config *config)
{
    sonde_config given = config ? *config : (sonde_config){0};
    env e;
    env_init(&e, given.allocate, given.user);
    sonde *s = e.memory.allocate(e.memory.user, NULL, 0, sizeof *s);
    if (!s)
        return NULL;
    *s = (sonde){.config = given,
                 .settings = {.seconds = given.time_limit,
                              .ticks = given.work_limit,
                              .spare_elements = SPARE_ELEMENTS_FOR_INVALID,
                              .defaults.aim = USUAL_COVER_AIM,
                              .defaults.order = value_order_default(false)}};
    env_init(&s->env, given.allocate ? allocate_by_caller : NULL, s);
    s->env.memory.limit = given.memory_limit;
    limits_pause(&s->env, true);
    return s;
}

/* An allocator that has thrown an exception looks as if it were still running. */
void sonde_free(sonde *s)
{
    if (!s || s->callback == IN_WATCHER || s->callback == IN_VIEW) {
        api_note_refusal(s);
        return;
    }
    api_free_view(s);
    sonde_free(s->unfinished_copy);
    env_destroy(&s->env);
    s->callback = IN_ALLOCATOR;
    allocate_fn release = s->config.allocate ? s->config.allocate : s->env.memory.allocate;
    release(s->config.user, s, sizeof *s, 0);
}

void sonde_reset(sonde *s)
{
    if (!api_is_callable(s)) {
        api_note_refusal(s);
        return;
    }
    s->has_searched = s->error_is_unread = s->statement_was_dropped = false;
    s->error[0] = 0;
    if (s->scopes.count == 0)
        return;
    api_change(s);
    if (s->solver)
        solver_free(s->solver);
    s->solver = NULL;
    if (s->machine_pool)
        pool_free(s->machine_pool);
    s->machine_pool = NULL;
    s->scopes.count = 1;
    s->assumed.count = s->selected.count = 0;
    api_rewind(s, &s->scopes.items[0]);
    s->scopes.items[0].stamp = ++s->last_stamp;
}

void sonde_interrupt(sonde *s)
{
    if (s)
        (s->viewed ? s->viewed->owner : s)->env.budget.interrupted = true;
}

/* ---- Limits ---- */

static bool ask_watcher(void *context)
{
    sonde *s = context;
    callback_state before = s->callback;
    s->callback = IN_WATCHER;
    bool goes_on = s->go_on(s->watcher) != 0;
    s->callback = before;
    return goes_on;
}

sonde_status sonde_set_watcher(sonde *s, int (*go_on)(void *user), void *user)
{
    if (!api_is_callable(s))
        return SONDE_ERROR;
    s->go_on = go_on;
    s->watcher = user;
    s->env.budget.go_on = go_on ? ask_watcher : NULL;
    s->env.budget.watcher = s;
    return SONDE_OK;
}

size_t sonde_memory_used(sonde *s)
{
    return api_is_callable(s) ? sizeof *s + s->env.memory.used : 0;
}

uint64_t sonde_work_done(sonde *s)
{
    return api_is_callable(s) ? s->env.budget.work : 0;
}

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
    b->paused = true;
    if (s->plugins && api_take_plugin_failure(s))
        env_fail_again(&s->env);
}

/* ---- Errors ---- */

void api_note_refusal(sonde *s)
{
    if (s)
        s->was_refused = true;
}

const char *sonde_error(sonde *s)
{
    if (s && s->viewed && s->callback != IN_VIEW)
        return "a view lasts only until the function that is given it returns";
    if (!api_is_callable_or_view(s))
        return s ? "a callback may not call its own context" : "there is no context";
    s->error_is_unread = s->statement_was_dropped = false;
    return s->error[0] ? s->error : NULL;
}

sonde_cause sonde_error_cause(sonde *s, size_t *line, size_t *column)
{
    bool has_error = api_is_callable_or_view(s) && s->error[0];
    if (line)
        *line = has_error ? s->error_place.line : 0;
    if (column)
        *column = has_error ? s->error_place.column : 0;
    if (!api_is_callable_or_view(s))
        return s ? SONDE_BAD_INPUT : SONDE_NO_MEMORY;
    return has_error ? s->cause : SONDE_NO_CAUSE;
}

const char *sonde_error_file(sonde *s)
{
    return api_is_callable(s) && s->error[0] && s->error_file[0] ? s->error_file : NULL;
}

sonde_cause api_cause_of(const sonde *s, failure_kind kind)
{
    static const sonde_cause causes[] = {[FAILURE_INPUT] = SONDE_BAD_INPUT,
                                         [FAILURE_UNSUPPORTED] = SONDE_UNSUPPORTED,
                                         [FAILURE_LIMIT] = SONDE_TOO_HARD,
                                         [FAILURE_MEMORY] = SONDE_NO_MEMORY};
    stop_reason stopped = s->env.budget.stopped;
    if (kind != FAILURE_LIMIT || stopped == STOP_NONE)
        return causes[kind];
    return stopped == STOP_INTERRUPT ? SONDE_INTERRUPTED : SONDE_LIMIT;
}

size_t api_require_text(sonde *s, const char *given, const char *what)
{
    api_require(s, given, what);
    size_t size = strlen(given);
    place where = {.line = 1, .column = 1};
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code_point = (unsigned char)given[at];
        length = code_point < 0x80 ? 1 : utf8_decode(given + at, size - at, &code_point);
        if (length == 0)
            env_fail_at(&s->env, FAILURE_INPUT, where,
                        "expected %s in UTF-8, found the byte 0x%02x", what,
                        (unsigned char)given[at]);
        where = code_point == '\n' ? (place){.line = where.line + 1, .column = 1}
                                   : (place){.line = where.line, .column = where.column + 1};
    }
    return size;
}

sonde_status api_give_up(sonde *s, const char *reason)
{
    api_record_error(s, api_cause_of(s, FAILURE_LIMIT), (place){0}, "", reason);
    api_end_limits(s);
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
    if (s->query)
        query_free(s->query);
    if (s->optimizer)
        optimizer_free(s->optimizer);
    s->query = NULL;
    s->optimizer = NULL;
}

/* An error that nobody has read may be the cause of this one, so it is kept after it. */
void api_record_error(sonde *s, sonde_cause cause, place where, const char *lead,
                      const char *message)
{
    char at[sizeof "line 4294967295 column 4294967295 of : " + sizeof s->error_file] = "";
    snprintf(s->error_file, sizeof s->error_file, "%s", where.file ? where.file->name : "");
    if (where.line > 0)
        snprintf(at, sizeof at, "line %u column %u%s%s: ", where.line, where.column,
                 where.file ? " of " : "", s->error_file);
    s->cause = cause;
    s->error_place = (place){where.line, where.column, NULL};
    char earlier[sizeof s->error];
    memcpy(earlier, s->error, sizeof earlier);
    snprintf(s->error, sizeof s->error, "%s%s%.*s%s%.*s", at, lead, FAILURE_MESSAGE_SIZE, message,
             s->error_is_unread ? "; before that: " : "",
             s->error_is_unread ? FAILURE_MESSAGE_SIZE : 0, earlier);
}

sonde_status api_recover(sonde *s)
{
    const failure *f = &s->env.failure;
    api_take_plugin_failure(s);
    if (f->kind != FAILURE_NONE)
        api_record_error(s, api_cause_of(s, f->kind), f->where, "", f->message);
    s->error_is_unread = true;
    s->statement_was_dropped |= s->call == CALL_STATEMENT;
    bool was_limited = !limits_are_paused(&s->env) || s->call == CALL_SEARCH;
    api_end_limits(s);
    api_free_call_pool(s);
    if (s->has_partial_terms)
        definedness_forget(&s->defined);
    if (s->call == CALL_SEARCH)
        drop_searchers(s);
    bool is_limit = s->cause >= SONDE_TOO_HARD && s->cause <= SONDE_INTERRUPTED;
    return is_limit && was_limited && s->call != CALL_STATEMENT ? SONDE_UNKNOWN : SONDE_ERROR;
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
    if (handle != SONDE_NO_TERM && s->viewed)
        api_fail(s, "the term was not made from this view in this call: see sonde_watched");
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

void api_reject_unlike(sonde *s, term t, term before)
{
    text *expected = api_start_text(s);
    smtlib_write_sort(expected, s->terms, sort_of(s->terms, before));
    text_add(expected, " like the one before it");
    api_reject_sort(s, t, text_string(expected));
}
