/* Finds the command, runs it under a guard, and reports how it ended. */
#include "cli/program.h"

#include "cli/encoding.h"
#include "cli/generate.h"

#include <time.h>
#include <unistd.h>

/* Clients read Z3's version to decide which commands they may send. */
#define Z3_VERSION_CLAIMED "4.12.0"

static const session_host program_host = {.write = write_bytes,
                                          .note = write_note,
                                          .progress = write_progress,
                                          .read_more = read_more_of_file,
                                          .draw_in_threads = draw_in_threads,
                                          .system = &tested_program_methods,
                                          .open_log = open_log_file,
                                          .write_log = write_log_file};

typedef struct {
    session *session;
    char *const *arguments;
    exit_status status;
} invocation;

static bool is_either(const char *argument, const char *one, const char *other)
{
    return argument && (strcmp(argument, one) == 0 || strcmp(argument, other) == 0);
}

/* False unless the arguments only ask about the program. */
static bool describe_program(text *out, char *const *arguments, bool speaks_z3)
{
    for (char *const *at = arguments; *at && strcmp(*at, "--") != 0; at++) {
        if (is_either(*at, "--version", "-version")) {
            text_add(out, speaks_z3 ? "Z3 version " Z3_VERSION_CLAIMED
                                      " - 64 bit - sonde " SONDE_VERSION "\n"
                                    : "sonde " SONDE_VERSION "\n");
            return true;
        }
        if (strcmp(*at, "--list-options") == 0) {
            write_options(out);
            return true;
        }
        if (strcmp(*at, "--generate") == 0 || strncmp(*at, "--generate=", 11) == 0) {
            write_generated(out, strchr(*at, '=') ? strchr(*at, '=') + 1 : at[1]);
            return true;
        }
    }
    const char *first = arguments[0];
    bool wants_help = is_either(first, "--help", "-h") || is_either(first, "help", "-?");
    if (wants_help && command_named(arguments[1]))
        write_help(out, command_named(arguments[1]));
    else if (wants_help || (!first && isatty(STDIN_FILENO)))
        write_overview(out);
    return out->length > 0;
}

/* `sonde smaple FILE` should not be told that it has too many files. */
static void reject_misspelt_command(session *s, const char *word)
{
    if (word && word[0] != '-' && !strpbrk(word, "./=") && access(word, F_OK) != 0)
        env_fail(s->env, FAILURE_INPUT, "there is no command or file '%s'; see 'sonde --help'",
                 word);
}

static uint64_t fresh_seed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t bits =
        hash_mix(hash_mix((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec), (uint64_t)getpid());
    return bits % 1000000000; /* short enough to type again */
}

static void start_limits(session *s)
{
    if (flag_given(s, "--memory"))
        s->env->memory.limit = (size_t)flag_count(s, "--memory", 1, SIZE_MAX >> 20, 0) << 20;
    /* No work has been done yet, so a work limit that the caller has set stays as it is. */
    budget_start(&s->env->budget, flag_seconds(s, "--timeout"), s->env->budget.work_limit);
    program_of(s)->deadline = s->env->budget.deadline;
    if (flag_given(s, "-T"))
        exit_after((unsigned)flag_count(s, "-T", 0, UINT32_MAX, 0));
}

/* False if the command line has only asked for a text, which is then in `out`. */
static bool read_command_line(session *s, char *const *arguments)
{
    const char *slash = strrchr(arguments[0], '/');
    bool speaks_z3 = strncmp(slash ? slash + 1 : arguments[0], "z3", 2) == 0;
    if (describe_program(&s->out, ++arguments, speaks_z3))
        return false;
    s->command = command_named(arguments[0]);
    if (s->command) {
        arguments++;
    } else {
        reject_misspelt_command(s, arguments[0]);
        s->command = command_named("solve");
    }
    read_arguments(s, arguments, speaks_z3);
    if (flag_given(s, "--help")) {
        write_help(&s->out, s->command);
        return false;
    }
    s->defaults.seed = fresh_seed();
    s->must_tell_seed = true;
    if (s->command == command_named("solve")) {
        read_environment(s);
        if (s->operand_count == 0 && !isatty(STDIN_FILENO))
            add_file_operand(s, "-", NULL);
    }
    return true;
}

static void run(void *argument)
{
    invocation *call = argument;
    session *s = call->session;
    session_open(s, env_new_pool(s->env));
    if (!read_command_line(s, call->arguments)) {
        output_flush(s);
        return;
    }
    session_prepare(s);
    if (flag_given(s, "--encoding"))
        require_encoding(s->env, flag_text(s, "--encoding"));
    offer_files(s);
    s->wants_stats = flag_given(s, "--stats");
    start_limits(s);
    do
        call->status = session_advance(s);
    while (call->status == STATUS_UNFINISHED);
}

static void finish_statistics(void *argument)
{
    note_statistics(argument);
}

exit_status program_run(program *p, env *e, char *const *arguments)
{
    session *s = &p->session;
    s->env = e;
    s->host = &program_host;
    p->arguments = arguments;
    p->started = budget_clock();
    invocation call = {.session = s, .arguments = arguments};
    bool ran = env_protect(e, run, &call);
    e->memory.limit = 0;
    limits_pause(e, true);
    if (!ran) {
        call.status = session_recover(s);
        const failure *f = &e->failure;
        note_at(s, f->where, "%s%s", f->where.line > 0 ? "error: " : "", f->message);
    }
    if (s->wants_stats)
        env_protect(e, finish_statistics, s);
    clear_progress(s);
    close_operands(s);
    close_log_files(s);
    return call.status;
}
