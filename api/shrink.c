/* `sonde_shrink` is the command "run" on a suite of one row, with a predicate as its system. */
#include "api/context.h"

typedef struct {
    sonde *context;
    sonde_predicate fails;
    void *user;
    bool is_valid, is_stopped;
    const char *line;   /* the row in hand */
    const char *answer; /* that waits to be received, or null */
    text least;         /* the last row that failed, or empty */
} predicate_system;

static void keep_failing_row(void *system)
{
    predicate_system *p = system;
    p->least.length = 0;
    text_add(&p->least, p->line);
}

/* "run" sends a failing row again to see whether it is flaky. The predicate is spared that. */
static sonde_reply judge_sent_row(predicate_system *p, const char **why)
{
    p->answer = "{\"error\":\"the test fails\"}";
    if (p->least.length > 0 && strcmp(p->least.bytes, p->line) == 0)
        return SONDE_SERVED;
    int verdict = p->fails(p->user, p->line);
    p->is_stopped = verdict < 0;
    if (verdict == 0)
        p->answer = p->is_valid ? "{\"accepted\":true}" : "{\"accepted\":false}";
    if (verdict > 0 && !env_protect(&p->context->env, keep_failing_row, p)) {
        *why = "out of memory";
        return SONDE_GIVE_UP;
    }
    return p->is_stopped ? SONDE_GIVE_UP : SONDE_SERVED;
}

static sonde_reply serve_predicate(void *system, sonde_request request, const char *line,
                                   double wait, const char **answer)
{
    predicate_system *p = system;
    (void)wait;
    p->line = line;
    if (request == SONDE_SEND)
        return judge_sent_row(p, answer);
    if (request != SONDE_RECEIVE)
        return SONDE_SERVED;
    *answer = p->answer;
    p->answer = NULL;
    return *answer ? SONDE_SERVED : SONDE_SILENT;
}

static sonde_status pass_over_lines(sonde *s, sonde_status status)
{
    const char *line;
    while (status == SONDE_OK)
        status = sonde_next_line(s, &line, NULL);
    return status;
}

static sonde_status refuse_shrinking(sonde *s, const char *why)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_fail(s, "%s", why);
}

static sonde_status return_least(sonde *s, const text *found, const char **least)
{
    RETURN_STATUS_ON_FAILURE(s);
    text_add_bytes(api_start_text(s), found->bytes, found->length);
    *least = text_string(&s->returned);
    return SONDE_OK;
}

sonde_status sonde_shrink(sonde *s, const char *source, const char *row, const char *const *flags,
                          sonde_predicate fails, void *user, const char **least)
{
    if (!row || !fails || !least)
        return refuse_shrinking(s, "expected a row, a predicate and a place for the result, "
                                   "found a null pointer");
    *least = NULL;
    sonde_status status = pass_over_lines(s, sonde_run(s, "check", source, row, flags));
    if (status != SONDE_END && status != SONDE_REJECTED)
        return status;
    predicate_system p = {s, fails, user, status == SONDE_END, .least = text_in(s->pool)};
    status = sonde_run(s, "run", source, row, flags);
    if (status == SONDE_OK)
        status = pass_over_lines(s, sonde_set_system(s, serve_predicate, &p));
    bool has_ended = status == SONDE_END || status == SONDE_REJECTED || p.is_stopped;
    if (p.is_stopped)
        sonde_error(s); /* the caller knows why */
    if (has_ended && p.least.length > 0)
        status = return_least(s, &p.least, least);
    else if (has_ended)
        status = refuse_shrinking(s, "the row does not fail, so there is nothing to shrink");
    text_free(&p.least);
    return status;
}
