#include "api/system.h"

static sonde_reply call_system(session *s, sonde_request request, const char *line, double wait,
                               const char **answer)
{
    api_system *embedder = api_system_of(s);
    *answer = NULL;
    /* It may no more use the context than a watcher may. */
    embedder->context->callback = IN_WATCHER;
    sonde_reply reply = embedder->serve(embedder->user, request, line, wait, answer);
    embedder->context->callback = IN_NO_CALLBACK;
    return reply;
}

static sonde_reply ask_system(session *s, sonde_request request, const char *line, double wait,
                              const char **answer)
{
    if (!api_system_of(s)->serve)
        env_fail(s->env, FAILURE_INPUT, "'run' needs a system to test; see sonde_set_system");
    limits_check(s->env);
    sonde_reply reply = call_system(s, request, line, wait, answer);
    if (reply != SONDE_SERVED && reply != SONDE_SILENT && reply != SONDE_CRASHED)
        env_fail(s->env, FAILURE_INPUT, "%s", *answer ? *answer : "the system has given up");
    return reply;
}

static sut_event embedded_crash(sut *system, const char *why)
{
    why = why ? why : "the system has crashed";
    sut_quote(&system->trouble, why, strlen(why));
    system->ending = 1; /* as for a program that fails */
    return SUT_ENDED;
}

static void start_embedded(sut *system)
{
    const char *why;
    if (ask_system(system->session, SONDE_START, NULL, 0, &why) == SONDE_CRASHED)
        env_fail(system->session->env, FAILURE_INPUT, "cannot start the system%s%s",
                 why ? ": " : "", why ? why : "");
}

static sut_event send_to_embedded(sut *system, const char *line)
{
    const char *why;
    if (ask_system(system->session, SONDE_SEND, line, system->patience, &why) == SONDE_CRASHED)
        return embedded_crash(system, why);
    return SUT_OK;
}

static sut_event receive_from_embedded(sut *system, double wait)
{
    const char *answer;
    sonde_reply reply = ask_system(system->session, SONDE_RECEIVE, NULL, wait, &answer);
    if (reply == SONDE_CRASHED)
        return embedded_crash(system, answer);
    if (reply == SONDE_SILENT || !answer)
        return SUT_SILENT;
    text_add(&system->line, answer);
    return SUT_OK;
}

static void stop_embedded(sut *system)
{
    const char *unused;
    call_system(system->session, SONDE_STOP, NULL, 0, &unused);
}

static void hand_over_report(session *s, const char *xml, size_t length)
{
    const char *unused;
    (void)length;
    ask_system(s, SONDE_REPORT, xml, 0, &unused);
}

const sut_methods api_system_methods = {start_embedded, send_to_embedded, receive_from_embedded,
                                        stop_embedded, .keep_report = hand_over_report};
