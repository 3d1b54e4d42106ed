/* `sonde solve`, which is also what `sonde FILE` and a link named z3 do. */
#include "commands/host.h"
#include "commands/logs.h"
#include "commands/rows.h"

#include "base/escape.h"
#include "script/dimacs.h"
#include "script/script.h"

static void write_replies(void *user, const char *bytes, size_t length)
{
    session *s = user;
    if (!s->out_is_terminal) {
        output_write(s, bytes, length);
        return;
    }
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t start = s->out.length;
        text_add_bytes(&s->out, bytes, (size_t)((newline ? newline : end) - bytes));
        escape_controls(&s->out, start);
        text_add(&s->out, newline ? "\n" : "");
        bytes = newline ? newline + 1 : end;
    }
    output_flush(s);
}

/* Z3's -t counts milliseconds. A time that is not 0 must not round to it, which means no limit. */
static uint64_t check_milliseconds(session *s)
{
    double given = flag_seconds(s, "--check-timeout") * 1000;
    uint64_t rounded = given < UINT32_MAX ? (uint64_t)given + (given > 0 && given < 1) : UINT32_MAX;
    return flag_count(s, "-t", 0, UINT32_MAX, rounded);
}

static void apply_parameter(session *s, script_settings *settings, const char *argument)
{
    arena names = arena_in(s->pool);
    size_t length = strcspn(argument, "=");
    const char *name = arena_string(&names, argument, length);
    if (!settings_set(settings, s->env, name, argument + length + 1, (place){0}))
        env_fail(s->env, FAILURE_UNSUPPORTED, "unknown or unsupported parameter %s", argument);
}

static script_settings settings_from_flags(session *s)
{
    script_settings settings = {.seed = s->defaults.seed,
                                .limits.milliseconds = check_milliseconds(s)};
    settings.models = (model_choice)flag_choice(s, "--values", MODELS_ANY);
    settings.seed = flag_count(s, "--seed", 0, UINT64_MAX, settings.seed);
    const char *argument;
    for (uint32_t i = 0; (argument = flag_text_at(s, Z3_PARAMETER, i)); i++)
        apply_parameter(s, &settings, argument);
    return settings;
}

static exit_status solve_script(session *s, const script_settings *settings)
{
    script_request request = {.input = {session_stream, s},
                              .write = write_replies,
                              .user = s,
                              .settings = *settings,
                              .final_model = flag_given(s, "-model")};
    script_outcome outcome = script_run(s->pool, &request);
    return outcome == SCRIPT_DONE      ? STATUS_DONE
           : outcome == SCRIPT_STOPPED ? STATUS_UNDECIDED
                                       : STATUS_BAD_INPUT;
}

static exit_status run_solve(session *s)
{
    script_settings settings = settings_from_flags(s);
    if (flag_given(s, "--proof"))
        refuse_name_of_problem(s, "--proof");
    language of = s->operands[0] ? session_language(s) : LANGUAGE_SONDE;
    if (of != LANGUAGE_DIMACS && flag_given(s, "--proof"))
        env_fail(s->env, FAILURE_INPUT,
                 "--proof is only for DIMACS: DRAT has no steps for theories");
    if (of == LANGUAGE_SMTLIB)
        return solve_script(s, &settings);
    s->wants_stats |= settings.final_statistics;
    check_limits_start(s->env, settings_limits(&settings, false));
    if (of != LANGUAGE_DIMACS)
        return print_answer(s, session_request(s, ASK_ANY));
    const source *file = session_read(s, 0);
    line_writer *proof = session_open_log(s, "--proof");
    answer result = dimacs_prove(s->pool, file->bytes, file->length, &s->out, proof);
    return result == ANSWER_UNKNOWN ? STATUS_UNDECIDED : STATUS_DONE;
}

static const flag solve_flags[] = {
    {"--values", "any|min|max|random", "which values a script's models have (also SONDE_VALUES)"},
    {"--check-timeout", "SECONDS", "a script's check-sat answers unknown after this long"},
    {"--proof", "FILE", "for DIMACS, write a DRAT proof of an unsatisfiable answer"},
    {NULL, NULL, NULL},
};

const command solve_command = {
    .name = "solve",
    .operands = "FILE",
    .summary = "one solution, or the replies to an SMT-LIB script (the default)",
    .example = "sonde -e '(declare-const x Int) (assert (< 2 x 4)) (check-sat) (get-value (x))'",
    .shared_flags = TAKES_SEED | TAKES_SCHEMA,
    .flags = solve_flags,
    .run = run_solve,
};
