/* Inputs that are what a tested program prints: a digit that picks a model, then its lines. */
#include "tests/fuzz/fuzz.h"

#include <sonde.h>

static const char *const tested_models[] = {
    "x: int in 0..9 s: string(0..2)",
    "{\"type\": \"array\", \"items\": {\"type\": \"boolean\"}, \"maxItems\": 2}",
    "node n(a: bool) returns (y: bool; r: real); let y = a and (true -> pre a); r = 0.5; tel",
    ("machine M { input a output b(x: int, s: list(0..1) of bool) initial p "
     "t: p -> q on a u: q -> p on b(x, s) when x > 0 }"),
};

typedef struct {
    trial *trial;
    size_t at; /* in the input; each start goes back to its first line */
    bool is_running, owes_answer;
    text line;
} scripted_system;

static sonde_reply play_script(void *user, sonde_request request, const char *line, double wait,
                               const char **answer)
{
    scripted_system *system = user;
    trial *t = system->trial;
    (void)wait;
    if (request == SONDE_REPORT) {
        for (const char *c = line; *c; c++)
            trial_expect(t, (unsigned char)*c >= ' ' || strchr("\t\n", *c), "a report is text");
        return SONDE_SERVED;
    }
    trial_expect(t, system->is_running == (request != SONDE_START), "starts and stops take turns");
    system->is_running = request != SONDE_STOP;
    if (request == SONDE_START)
        system->at = 1;
    bool is_due = system->owes_answer && request == SONDE_RECEIVE;
    system->owes_answer = request == SONDE_SEND;
    if (!is_due)
        return request == SONDE_RECEIVE ? SONDE_SILENT : SONDE_SERVED;
    if (system->at >= t->input.length)
        return SONDE_CRASHED;
    system->line.length = 0;
    for (char c; system->at < t->input.length && (c = t->input.bytes[system->at++]) != '\n';)
        text_add_char(&system->line, c);
    *answer = text_string(&system->line);
    return SONDE_SERVED;
}

void fuzz_answers(trial *t)
{
    if (t->input.length == 0)
        return;
    size_t index =
        (unsigned char)(t->input.bytes[0] - '0') % (sizeof tested_models / sizeof *tested_models);
    scripted_system system = {t, .line = text_in(t->pool)};
    sonde *s = sonde_new(NULL);
    sonde_run(s, "run", tested_models[index], NULL, (const char *[]){"n=3", "junit=j", NULL});
    sonde_set_system(s, play_script, &system);
    const char *line;
    sonde_status status;
    while ((status = sonde_next_line(s, &line, NULL)) == SONDE_OK)
        text_format(&t->log, "%s\n", line);
    text_add(&t->log, sonde_get_notes(s));
    trial_expect(t, status == SONDE_END || status == SONDE_REJECTED || status == SONDE_UNKNOWN,
                 "there is a verdict");
    trial_expect(t, !system.is_running, "the system is stopped");
    t->answered = true;
    sonde_free(s);
}
