/* Sorts the command line and the environment into flags and operands. */
#include "cli/program.h"

#include "script/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const flag program_flags[] = {
    {"--list-options", NULL, "the heuristics that --option sets"},
    {"--generate", "man|bash|zsh|fish", "the man page, or completion for a shell"},
    {"--version", NULL, "the version"},
    {NULL, NULL, NULL},
};

static void give(session *s, const flag *f, const char *given)
{
    if (strcmp(f->name, "-e") == 0)
        add_file_operand(s, NULL, given);
    session_give(s, f, given);
}

static void give_named(session *s, const char *name, const char *given)
{
    give(s, flag_named(s->command, name, strlen(name)), given);
}

static const char *after(const char *argument, const char *prefix)
{
    return strncmp(argument, prefix, strlen(prefix)) == 0 ? argument + strlen(prefix) : NULL;
}

/* Under another name than Z3's, `name=value` can only be a file. */
static bool read_z3_argument(session *s, const char *argument, bool speaks_z3)
{
    static const flag hard_limit = {"-T", "SECONDS", NULL};
    static const flag soft_limit = {"-t", "MS", NULL};
    static const flag final_model = {"-model", NULL, NULL};
    static const flag parameter = {Z3_PARAMETER, NULL, NULL};
    if (strcmp(argument, "-in") == 0)
        add_file_operand(s, "-", NULL);
    else if (after(argument, "-file:"))
        add_file_operand(s, after(argument, "-file:"), NULL);
    else if (after(argument, "-T:"))
        give(s, &hard_limit, after(argument, "-T:"));
    else if (after(argument, "-t:"))
        give(s, &soft_limit, after(argument, "-t:"));
    else if (after(argument, "-memory:"))
        give_named(s, "--memory", after(argument, "-memory:"));
    else if (strcmp(argument, "-model") == 0)
        give(s, &final_model, "");
    else if (strcmp(argument, "-st") == 0 && speaks_z3)
        give(s, &parameter, "stats=true");
    else if (strcmp(argument, "-st") == 0)
        give_named(s, "--stats", "");
    else if (speaks_z3 && *argument != '-' && strchr(argument, '=') && access(argument, F_OK) != 0)
        give(s, &parameter, argument);
    else
        return strcmp(argument, "-smt2") == 0 || strcmp(argument, "-dimacs") == 0 ||
               strcmp(argument, "-nw") == 0 || after(argument, "-v:");
    return true;
}

/* Takes `--name value`, `--name=value`, `-n value` and `-n5`. Returns the last argument used. */
static char *const *read_flag(session *s, char *const *at)
{
    const char *argument = strcmp(*at, "-h") == 0 ? "--help" : *at;
    size_t length = argument[1] == '-' ? strcspn(argument, "=") : 2;
    const flag *f = flag_named(s->command, argument, length);
    if (!f)
        env_fail(s->env, FAILURE_INPUT, "'sonde %s' has no flag %s; see 'sonde %s --help'",
                 s->command->name, argument, s->command->name);
    const char *given = argument + length + (argument[length] == '=');
    if (f->value && !argument[length])
        given = *++at;
    if (!given)
        env_fail(s->env, FAILURE_INPUT, "expected %s after %s", f->value, f->name);
    if (!f->value && *given && strcmp(argument, "--stats=json") != 0)
        env_fail(s->env, FAILURE_INPUT, "%s takes no value", f->name);
    give(s, f, given);
    return at;
}

void read_arguments(session *s, char *const *arguments, bool speaks_z3)
{
    static const flag further_file = {FURTHER_FILE, NULL, NULL};
    bool flags_ended = false;
    bool takes_command = s->command == command_named("run");
    for (char *const *at = arguments; *at; at++) {
        if (takes_command && strcmp(*at, "--") == 0) {
            program_of(s)->tested_command = at[1] ? at + 1 : NULL;
            break;
        }
        if (!flags_ended && s->command == command_named("solve") &&
            read_z3_argument(s, *at, speaks_z3))
            continue;
        if (takes_command && s->operand_count == MAX_OPERANDS && (*at)[0] != '-')
            break;
        bool is_operand = flags_ended || (*at)[0] != '-' || (*at)[1] == 0;
        if (is_operand && s->operand_count > 0 && s->command == command_named("tune"))
            give(s, &further_file, *at);
        else if (is_operand)
            add_file_operand(s, *at, NULL);
        else if (strcmp(*at, "--") == 0)
            flags_ended = true;
        else
            at = read_flag(s, at);
    }
    if (flag_given(s, "--extend") && s->operand_count > 0)
        add_file_operand(s, flag_text(s, "--extend"), NULL);
    if (takes_command && !program_of(s)->tested_command && !flag_given(s, "--help"))
        env_fail(s->env, FAILURE_INPUT,
                 "expected -- and the program to test, as in 'sonde run FILE -- python3 app.py'");
    if (flag_given(s, "--suite") && s->operand_count > 0)
        add_file_operand(s, flag_text(s, "--suite"), NULL);
}

/* A client that cannot be changed gets its settings from the environment. */
void read_environment(session *s)
{
    const char *values = getenv("SONDE_VALUES");
    model_choice choice;
    if (values && *values && !model_choice_named(values, &choice))
        env_fail(s->env, FAILURE_INPUT,
                 "expected SONDE_VALUES to be min, max or random, found '%s'", values);
    if (values && *values && !flag_given(s, "--values"))
        give_named(s, "--values", values);
    const char *seed = getenv("SONDE_SEED");
    if (!seed || !*seed)
        return;
    errno = 0;
    s->defaults.seed = strtoull(seed, NULL, 10);
    if (errno != 0 || strspn(seed, "0123456789") < strlen(seed))
        env_fail(s->env, FAILURE_INPUT,
                 "expected SONDE_SEED to be a whole number from 0 to 2^64 - 1, found '%s'", seed);
}
