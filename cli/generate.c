/* The man page, and the choice among what can be generated. */
#include "cli/generate.h"

#include "cli/program.h"

static const char MAN_OPENING[] =
    ".TH SONDE 1 \"\" \"sonde " SONDE_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "sonde \\- find test data that satisfies constraints\n"
    ".SH SYNOPSIS\n"
    ".B sonde\n"
    "[\\fICOMMAND\\fR] \\fIFILE\\fR [\\fIFLAGS\\fR]\n"
    ".SH DESCRIPTION\n"
    "sonde is an SMT solver for test data.\n"
    "It finds the least and greatest values, the edges, random rows that respect\n"
    "dependencies, and input sequences that drive a model.\n"
    ".PP\n"
    "\\fIFILE\\fR is in the .sonde language, SMT\\-LIB 2.6 or DIMACS, or is a JSON Schema,\n"
    "as in \\fBpet.json\\fR or \\fBopenapi.json#/components/schemas/Pet\\fR;\n"
    "\\fB\\-\\fR is standard input.\n"
    "\\fIMODEL\\fR is a .sonde file with a machine, or Lustre (.lus).\n"
    "Data goes to standard output, and notes to standard error.\n"
    "The same version, input and seed give the same bytes.\n"
    ".SH COMMANDS\n";

static const char MAN_CLOSING[] =
    ".SH ENVIRONMENT\n"
    "For a client that runs sonde as an SMT\\-LIB solver and cannot pass flags:\n"
    ".TP\n.B SONDE_VALUES\n"
    "the default of \\fBsolve \\-\\-values\\fR\n"
    ".TP\n.B SONDE_SEED\n"
    "the default of \\fBsolve \\-\\-seed\\fR\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\ndone; for a script or DIMACS, whatever the answer was\n"
    ".TP\n.B 1\nthere is no solution, or rows or tests break the rules\n"
    ".TP\n.B 2\nbad input or usage\n"
    ".TP\n.B 3\nundecided, or a limit or Ctrl\\-C ended the work; the rows so far are whole\n"
    ".SH SEE ALSO\n"
    "The manual, installed in \\fIshare/doc/sonde\\fR, has a tutorial, the language,\n"
    "the output formats and the library.\n";

/* Keeps roff from reading requests, escapes, hyphens or curly quotes into plain text. */
static void add_roff(text *out, const char *plain)
{
    for (const char *c = plain; *c; c++) {
        if (*c == '.' && out->bytes[out->length - 1] == '\n')
            text_add(out, "\\&");
        if (*c == '\\')
            text_add(out, "\\e");
        else if (*c == '\'')
            text_add(out, "\\(aq");
        else if (*c == '-')
            text_add(out, "\\-");
        else
            text_add_char(out, *c);
    }
}

static void write_man_flag(text *out, const flag *f)
{
    text_add(out, ".TP\n\\fB");
    add_roff(out, f->name);
    if (f->value) {
        text_add(out, " \\fI");
        add_roff(out, f->value);
    }
    text_add(out, "\\fR\n");
    add_roff(out, f->help);
    text_add_char(out, '\n');
}

static void write_man_command(text *out, const command *c)
{
    text_format(out, ".SS sonde %s %s\nPrints ", c->name, c->operands);
    add_roff(out, c->summary);
    text_add(out, ".\n.PP\n.RS\n.nf\n");
    add_roff(out, c->example);
    text_add(out, "\n.fi\n.RE\n");
    for (uint32_t i = 0; flag_at(c, i); i++)
        if (!flag_is_common(flag_at(c, i)))
            write_man_flag(out, flag_at(c, i));
}

static void write_man_page(text *out)
{
    text_add(out, MAN_OPENING);
    for (const command *const *c = commands; *c; c++)
        write_man_command(out, *c);
    text_add(out, ".SH OPTIONS\nEvery command takes these:\n");
    for (uint32_t i = 0; flag_at(commands[0], i); i++)
        if (flag_is_common(flag_at(commands[0], i)))
            write_man_flag(out, flag_at(commands[0], i));
    text_add(out, ".PP\nThese stand alone:\n");
    for (const flag *f = program_flags; f->name; f++)
        write_man_flag(out, f);
    text_add(out, MAN_CLOSING);
}

void write_generated(text *out, const char *kind)
{
    static const struct {
        const char *name;
        void (*write)(text *out);
    } kinds[] = {{"man", write_man_page},
                 {"bash", write_bash_completion},
                 {"zsh", write_zsh_completion},
                 {"fish", write_fish_completion}};
    for (size_t i = 0; kind && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kind, kinds[i].name) == 0) {
            kinds[i].write(out);
            return;
        }
    }
    env_fail(out->pool->env, FAILURE_INPUT, "expected man, bash, zsh or fish after --generate");
}
