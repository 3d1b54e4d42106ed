/* The command line again, as a shell must be given it. */
#include "cli/program.h"

#include <inttypes.h>

static bool has_control_byte(const char *word)
{
    for (; *word; word++)
        if ((unsigned char)*word < ' ' || *word == 0x7f)
            return true;
    return false;
}

/* A word with a control character takes POSIX's form $'...', so that the command is one line. */
static void write_shell_word(text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    text_add_char(out, ' ');
    if (*word && *word != '=' && word[strspn(word, plain)] == '\0') {
        text_add(out, word);
        return;
    }
    bool has_escapes = has_control_byte(word);
    text_add(out, has_escapes ? "$'" : "'");
    for (const char *c = word; *c; c++) {
        if (!has_escapes && *c == '\'')
            text_add(out, "'\\''");
        else if (has_escapes && *c == '\n')
            text_add(out, "\\n");
        else if (has_escapes && ((unsigned char)*c < ' ' || strchr("\\'\x7f", *c)))
            text_format(out, "\\%03o", (unsigned char)*c);
        else
            text_add_char(out, *c);
    }
    text_add_char(out, '\'');
}

void write_command_line(session *s, uint64_t seed, text *out)
{
    const program *p = program_of(s);
    text_add_char(out, ' ');
    for (char *const *word = p->arguments; *word; word++) {
        if (word + 1 == p->tested_command && !flag_given(s, "--seed"))
            text_format(out, " --seed %" PRIu64, seed);
        write_shell_word(out, *word);
    }
}
