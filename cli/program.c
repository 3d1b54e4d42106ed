/* Finds the command, runs it under a guard, and reports how it ended. */
#include "cli/program.h"
#include "cli/generate.h"

#include <stdio.h>
#include <unistd.h>

/* Clients read Z3's version to decide which commands they may send. */
#define Z3_VERSION_CLAIMED "4.12.0"

typedef struct {
    session *session;
    char *const *arguments;
    exit_status status;
} program;

static bool is_either(const char *argument, const char *one, const char *other)
{
    return argument && (strcmp(argument, one) == 0 || strcmp(argument, other) == 0);
}

static const command *find_command(const char *name)
{
    for (const command *const *c = commands; name && *c; c++)
        if (strcmp((*c)->name, name) == 0)
            return *c;
    return NULL;
}

/* False unless the arguments only ask about the program. */
static bool describe_program(text *out, char *const *arguments, bool speaks_z3)
{
    for (char *const *at = arguments; *at; at++) {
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
    if (wants_help && find_command(arguments[1]))
        write_help(out, find_command(arguments[1]));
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

static void run(void *argument)
{
    program *p = argument;
    session *s = p->session;
    s->pool = env_new_pool(s->env);
    s->out = text_in(s->pool);
    s->aligned = text_in(s->pool);
    const char *slash = strrchr(p->arguments[0], '/');
    bool speaks_z3 = strncmp(slash ? slash + 1 : p->arguments[0], "z3", 2) == 0;
    char *const *arguments = p->arguments + 1;
    if (describe_program(&s->out, arguments, speaks_z3))
        return;

    s->command = find_command(arguments[0]);
    if (s->command) {
        arguments++;
    } else {
        reject_misspelt_command(s, arguments[0]);
        s->command = &solve_command;
    }
    read_arguments(s, arguments, speaks_z3);
    if (flag_given(s, "--help")) {
        write_help(&s->out, s->command);
        return;
    }
    if (s->command == &solve_command && s->operand_count == 0 && !isatty(STDIN_FILENO))
        add_operand(s, "-", NULL);
    check_operand_count(s);
    apply_settings(s);
    s->terms = terms_new(s->pool);
    p->status = s->command->run(s);
}

static void finish_output(void *argument)
{
    output_end_table(argument);
}

static void finish_statistics(void *argument)
{
    note_statistics(argument);
}

static void fail(program *p)
{
    session *s = p->session;
    failure f = s->env->failure;
    s->out.length = s->ready;
    env_protect(s->env, finish_output, s);
    report_failure(s, &f);
    /* A limit with a place is one on the size of the input, which no further time would help. */
    bool is_limit = (f.kind == FAILURE_LIMIT && f.where.line == 0) || f.kind == FAILURE_MEMORY;
    p->status = is_limit ? STATUS_UNDECIDED : STATUS_BAD_INPUT;
}

exit_status program_run(session *s, char *const *arguments)
{
    env *e = s->env;
    s->started = budget_clock();
    program p = {.session = s, .arguments = arguments};
    bool ran = env_protect(e, run, &p);
    e->memory.limit = 0;
    budget_start(&e->budget, 0, 0);
    limits_pause(e, true);
    if (!ran || !env_protect(e, finish_output, s))
        fail(&p);
    if (s->wants_stats)
        env_protect(e, finish_statistics, s);
    clear_progress(s);
    close_operands(s);
    return p.status;
}
