/* What the program says about itself. */
#include "cli/program.h"

#include <inttypes.h>
#include <stdio.h>

static size_t first_line_length(const char *words, size_t width)
{
    if (strlen(words) <= width)
        return strlen(words);
    size_t length = width;
    while (length > 0 && words[length] != ' ')
        length--;
    return length > 0 ? length : width;
}

/* A long heading gets a line to itself. */
static void write_entry(text *out, const char *heading, const char *detail, const char *help)
{
    enum { HELP_COLUMN = 26, HELP_WIDTH = 74 };
    size_t start = out->length;
    text_format(out, "  %s%s%s", heading, detail ? " " : "", detail ? detail : "");
    int width = (int)(out->length - start);
    if (width + 2 > HELP_COLUMN) {
        text_add_char(out, '\n');
        width = 0;
    }
    for (; *help; width = 0) {
        size_t length = first_line_length(help, HELP_WIDTH);
        text_format(out, "%*s%.*s\n", HELP_COLUMN - width, "", (int)length, help);
        help += length + (help[length] == ' ');
    }
}

void write_overview(text *out)
{
    text_add(out, "sonde finds test data that satisfies constraints.\n\n"
                  "usage: sonde [COMMAND] FILE [FLAGS]\n\n");
    for (const command *const *c = commands; *c; c++)
        write_entry(out, (*c)->name, (*c)->operands, (*c)->summary);
    text_add(out,
             "\nFILE is in the .sonde language, SMT-LIB 2.6 or DIMACS; - is standard input.\n"
             "It may also be a JSON Schema: pet.json, or openapi.json#/components/schemas/Pet.\n"
             "MODEL is a .sonde file with a machine, or Lustre (.lus).\n\n");
    write_entry(out, "COMMAND --help", NULL, "the flags of a command, and an example");
    for (const flag *f = program_flags; f->name; f++)
        write_entry(out, f->name, f->value, f->help);
    text_add(out,
             "\nexit status: 0 done, 1 no solution or bad rows, 2 bad input, 3 undecided\n\n"
             "example:\n"
             "  sonde sample -n 3 -e 'x: int in 0..10  y: int in 0..10  require x + y == 10'\n");
}

void write_help(text *out, const command *c)
{
    const char *dashes = strstr(c->operands, " -- "); /* flags must come before them */
    int before = dashes ? (int)(dashes - c->operands) : (int)strlen(c->operands);
    text_format(out, "usage: sonde %s %.*s [FLAGS]%s\n\n%s\n\n", c->name, before, c->operands,
                c->operands + before, c->summary);
    const flag *f;
    for (uint32_t i = 0; (f = flag_at(c, i)); i++) {
        bool has_own_help = c->format_help && strcmp(f->name, "--format") == 0;
        write_entry(out, f->name, f->value, has_own_help ? c->format_help : f->help);
    }
    text_add(out, "\nexample:\n");
    for (const char *line = c->example; *line;) {
        size_t length = strcspn(line, "\n");
        text_format(out, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

void write_options(text *out)
{
    for (const option_info *o = option_table; o < option_table + option_count; o++)
        text_format(out, "%s=%d  (%d to %d)\n    %s\n", o->name, o->initial, o->least, o->greatest,
                    o->help);
}

void note_statistics(session *s)
{
    env *e = s->env;
    double seconds = budget_clock() - program_of(s)->started;
    const char *format = flag_text(s, "--format");
    bool as_json = *flag_text(s, "--stats") || (format && strcmp(format, "jsonl") == 0);
    text line = text_in(s->pool);
    text_format(&line,
                as_json
                    ? "{\"seconds\":%.6f,\"work\":%" PRIu64 ",\"memory.peak\":%zu"
                    : "seconds                      %12.6f\nwork                         %12" PRIu64
                      "\nmemory.peak                  %12zu",
                seconds, e->budget.work, e->memory.peak);
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++) {
        uint64_t count = *counter_field(&e->counters, c);
        if (as_json)
            text_format(&line, ",\"%s\":%" PRIu64, c->name, count);
        else if (count > 0)
            text_format(&line, "\n%-28s %12" PRIu64 "  %s", c->name, count, c->help);
    }
    text_add(&line, as_json ? "}\n" : "\n");
    clear_progress(s);
    fputs(text_string(&line), program_of(s)->notes);
}
