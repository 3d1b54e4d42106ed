/* Completion of commands, flags, their choices and file names, for three shells. */
#include "cli/generate.h"

#include "cli/program.h"

/* Writes the values that a flag can take, apart by spaces; false if they are not a fixed few. */
static bool add_choices(text *out, const flag *f)
{
    if (strcmp(f->name, "--option") == 0) {
        for (size_t i = 0; i < option_count; i++)
            text_format(out, "%s%s", i > 0 ? " " : "", option_table[i].name);
        return true;
    }
    if (!strchr(f->value, '|'))
        return false;
    for (const char *c = f->value; *c; c++)
        text_add_char(out, *c == '|' ? ' ' : *c);
    return true;
}

/* For the inside of single quotes. Each of the `special` characters gets a backslash. */
static void add_quoted(text *out, const char *words, const char *special)
{
    for (const char *c = words; *c; c++) {
        if (strchr(special, *c))
            text_add_char(out, '\\');
        if (*c == '\'')
            text_add(out, "'\\''");
        else
            text_add_char(out, *c);
    }
}

static void add_command_names(text *out)
{
    for (const command *const *c = commands; *c; c++)
        text_format(out, "%s%s", c == commands ? "" : " ", (*c)->name);
}

/* ---- Bash ---- */

static void write_bash_flag(text *out, const char *command_name, const flag *f)
{
    if (!f->value)
        return;
    text_format(out, "    %s:%s) words='", command_name, f->name);
    add_choices(out, f);
    text_add(out, "' ;;\n");
}

void write_bash_completion(text *out)
{
    text_add(out, "_sonde() {\n"
                  "    local current=$2 previous=$3 command=solve words='' commands='");
    add_command_names(out);
    text_add(out, "'\n"
                  "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    [[ \" $commands \" != *\" ${COMP_WORDS[1]} \"* ]] || "
                  "command=${COMP_WORDS[1]}\n"
                  "    case $command:$previous in\n");
    for (const flag *f = program_flags; f->name; f++)
        write_bash_flag(out, "*", f);
    for (const command *const *c = commands; *c; c++)
        for (uint32_t i = 0; flag_at(*c, i); i++)
            if (c == commands || !flag_is_common(flag_at(*c, i)))
                write_bash_flag(out, flag_is_common(flag_at(*c, i)) ? "*" : (*c)->name,
                                flag_at(*c, i));
    text_add(out, "    *)\n        case $command:$current in\n");
    for (const command *const *c = commands; *c; c++) {
        text_format(out, "        %s:-*) words='", (*c)->name);
        for (uint32_t i = 0; flag_at(*c, i); i++)
            text_format(out, "%s ", flag_at(*c, i)->name);
        text_add(out, "' ;;\n");
    }
    text_add(out, "        esac\n        ((COMP_CWORD > 1)) || words+=\"$commands");
    for (const flag *f = program_flags; f->name; f++)
        text_format(out, " %s", f->name);
    text_add(out, "\"\n"
                  "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -f -- \"$current\")\n"
                  "        return\n"
                  "        ;;\n"
                  "    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                  "}\n"
                  "complete -o filenames -F _sonde sonde\n");
}

/* ---- Zsh ---- */

static void write_zsh_flag(text *out, const flag *f)
{
    const char *joint = !f->value ? "" : f->name[1] == '-' ? "=" : "+";
    text_format(out, "        '*%s%s[", f->name, joint);
    add_quoted(out, f->help, "[]\\");
    text_add(out, "]");
    if (f->value) {
        text_format(out, ":%s:(", f->value);
        add_choices(out, f);
        text_add(out, ")");
    }
    text_add(out, "' \\\n");
}

void write_zsh_completion(text *out)
{
    text_add(out, "#compdef sonde\n\nlocal -a summaries=(\n");
    for (const command *const *c = commands; *c; c++) {
        text_format(out, "    '%s:", (*c)->name);
        add_quoted(out, (*c)->summary, "");
        text_add(out, "'\n");
    }
    text_add(out, ")\nlocal command=solve\n"
                  "if ((CURRENT == 2)); then\n"
                  "    _describe command summaries\n"
                  "elif [[ -n ${(M)summaries:#$words[2]:*} ]]; then\n"
                  "    command=$words[2]\n"
                  "    shift words\n"
                  "    ((CURRENT--))\n"
                  "fi\n"
                  "case $command in\n");
    for (const command *const *c = commands; *c; c++) {
        text_format(out, "%s)\n    _arguments -S \\\n", (*c)->name);
        for (uint32_t i = 0; flag_at(*c, i); i++)
            write_zsh_flag(out, flag_at(*c, i));
        for (const flag *f = program_flags; *c == command_named("solve") && f->name; f++)
            write_zsh_flag(out, f);
        text_add(out, "        '*:file:_files'\n    ;;\n");
    }
    text_add(out, "esac\n");
}

/* ---- Fish ---- */

/* Without a command's name, the flag is offered until one has been typed. */
static void write_fish_flag(text *out, const char *command_name, const flag *f)
{
    if (command_name)
        text_format(out, "complete -c sonde -n '__fish_seen_subcommand_from %s'", command_name);
    else
        text_add(out, "complete -c sonde -n \"not __fish_seen_subcommand_from $commands\"");
    bool is_long = f->name[1] == '-';
    text_format(out, " -%c %s -d '", is_long ? 'l' : 's', f->name + 1 + is_long);
    add_quoted(out, f->help, "\\");
    if (f->value) {
        text_add(out, "' -x -a '");
        add_choices(out, f);
    }
    text_add(out, "'\n");
}

void write_fish_completion(text *out)
{
    text_add(out, "set -l commands ");
    add_command_names(out);
    text_add_char(out, '\n');
    for (const flag *f = program_flags; f->name; f++)
        write_fish_flag(out, NULL, f);
    for (uint32_t i = 0; flag_at(command_named("solve"), i); i++)
        write_fish_flag(out, NULL, flag_at(command_named("solve"), i));
    for (const command *const *c = commands; *c; c++) {
        text_format(out, "complete -c sonde -n __fish_use_subcommand -a %s -d '", (*c)->name);
        add_quoted(out, (*c)->summary, "\\");
        text_add(out, "'\n");
        for (uint32_t i = 0; flag_at(*c, i); i++)
            write_fish_flag(out, (*c)->name, flag_at(*c, i));
    }
}
