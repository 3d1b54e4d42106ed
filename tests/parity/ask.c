/* Asks the C API one question for test_doors.py.
 *
 * usage: ask WAY QUESTION SOURCE-FILE DATA-FILE [ARGUMENT...]
 *
 * The ways `text` and `own` run a command, on the text or on the context's own problem, with the
 * arguments as its flags. They print its lines and exit as the program does; its notes and then its
 * totals go to standard error. The ways `typed` and `copy` use the other calls, and print each
 * answer as some lines and an empty one. An empty name stands for no data.
 */
#include "sonde.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 100, FAILED = 2 };

static char *read_file(const char *name)
{
    enum { MAX_TEXT = 1 << 22 };
    FILE *file = fopen(name, "rb");
    char *bytes = calloc(MAX_TEXT, 1);
    if (!file || !bytes || fread(bytes, 1, MAX_TEXT, file) == MAX_TEXT)
        exit(FAILED);
    fclose(file);
    return bytes;
}

static int run_command(sonde *s, const char *command, const char *source, const char *data,
                       const char *const *flags)
{
    const char *line;
    sonde_status status = sonde_run(s, command, source, data, flags);
    while (status == SONDE_OK && (status = sonde_next_line(s, &line, NULL)) == SONDE_OK)
        puts(line);
    if (status == SONDE_UNKNOWN || status == SONDE_ERROR)
        return FAILED;
    const char *notes = sonde_get_notes(s);
    fprintf(stderr, "%s%s", notes, *notes ? "\n" : "");
    fprintf(stderr, "%s\n", sonde_get_totals(s));
    return status == SONDE_END ? 0 : 1;
}

/* ---- The typed calls ---- */

static sonde_choice choice_named(const char *question)
{
    static const char *const names[] = {
        [SONDE_MIN] = "min",         [SONDE_MAX] = "max",           [SONDE_RANDOM] = "uniform",
        [SONDE_SPREAD] = "spread",   [SONDE_BOUNDARY] = "boundary", [SONDE_INVALID] = "invalid",
        [SONDE_EVERY] = "enumerate", [SONDE_EVEN] = "even",         [SONDE_COVER] = "cover",
    };
    for (sonde_choice choice = SONDE_MIN; choice <= SONDE_COVER; choice++)
        if (strcmp(question, names[choice]) == 0)
            return choice;
    return SONDE_ANY;
}

static void print_row(sonde *s, sonde_choice choice)
{
    puts(sonde_get_json(s, NULL));
    if (choice == SONDE_BOUNDARY || choice == SONDE_INVALID)
        puts(sonde_get_reasons(s));
    puts("");
}

static void print_rows(sonde *s, sonde_choice choice)
{
    if (choice < SONDE_RANDOM) {
        if (sonde_solve(s, choice) == SONDE_SAT)
            print_row(s, choice);
    } else if (sonde_prepare(s, choice) == SONDE_SAT) {
        for (int i = 0; i < MOST_ROWS && sonde_next(s) == SONDE_SAT; i++)
            print_row(s, choice);
    }
}

/* An optimum is a bare number. The solution that attains it has it as a date or a label. */
static void print_bound(sonde *s, sonde_term subject, sonde_choice choice)
{
    sonde_extent extent;
    const char *digits;
    if (sonde_bound(s, subject, choice) != SONDE_SAT ||
        sonde_get_optimum(s, 0, &extent, &digits) != SONDE_OK)
        return;
    if (extent == SONDE_UNBOUNDED)
        puts("[null,false]\n");
    else if (extent == SONDE_ATTAINED)
        printf("[\"%s\",true]\n\n", sonde_get_text(s, subject, NULL));
    else
        printf("[\"%s\",false]\n\n", digits);
}

/* The size of a list is a variable called `length(name)`. That of a string is a term. */
static sonde_term number_named(sonde *s, const char *name)
{
    char string[64];
    if (!sonde_describe(s, name) && sscanf(name, "length(%63[^)])", string) == 1)
        return sonde_length(s, sonde_find(s, string));
    return sonde_find(s, name);
}

static int ask_typed(sonde *s, const char *question, const char *const *names)
{
    if (strcmp(question, "bounds") == 0) {
        for (; *names; names++) {
            print_bound(s, number_named(s, *names), SONDE_MIN);
            print_bound(s, number_named(s, *names), SONDE_MAX);
        }
    } else if (strcmp(question, "conflict") == 0) {
        if (sonde_solve(s, SONDE_ANY) == SONDE_UNSAT)
            printf("null\n%s\n\n", sonde_get_conflict(s));
    } else {
        print_rows(s, choice_named(question));
    }
    return sonde_error(s) ? FAILED : 0;
}

int main(int count, char **arguments)
{
    if (count < 5)
        return FAILED;
    const char *way = arguments[1];
    const char *question = arguments[2];
    char *source = read_file(arguments[3]);
    char *data = *arguments[4] ? read_file(arguments[4]) : NULL;
    const char *const *rest = (const char *const *)arguments + 5;
    bool is_text = strcmp(way, "text") == 0;

    sonde *s = sonde_new(NULL);
    sonde_set_option(s, "seed", "1");
    if (!is_text)
        sonde_parse(s, source);
    if (strcmp(way, "copy") == 0) {
        sonde *original = s;
        s = sonde_copy(original);
        sonde_free(original);
    }
    int status = is_text || strcmp(way, "own") == 0
                     ? run_command(s, question, is_text ? source : NULL, data, rest)
                     : ask_typed(s, question, rest);
    if (status == FAILED)
        fprintf(stderr, "%s\n", sonde_error(s));
    sonde_free(s);
    free(source);
    free(data);
    return status;
}
