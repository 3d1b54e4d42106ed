/* Asks the C API one question about a file, and prints each row with its reasons for test_doors.py.
 */
#include "sonde.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT = 1 << 16 };

static sonde_choice choice_named(const char *question)
{
    static const char *const names[] = {
        [SONDE_MIN] = "min",         [SONDE_MAX] = "max",           [SONDE_RANDOM] = "uniform",
        [SONDE_SPREAD] = "spread",   [SONDE_BOUNDARY] = "boundary", [SONDE_INVALID] = "invalid",
        [SONDE_EVERY] = "enumerate",
    };
    for (sonde_choice choice = SONDE_MIN; choice <= SONDE_EVERY; choice++)
        if (strcmp(question, names[choice]) == 0)
            return choice;
    return SONDE_ANY;
}

/* The row, a line for each reason, and an empty line. */
static void print_row(sonde *s, sonde_choice choice)
{
    puts(sonde_get_json(s, NULL));
    if (choice == SONDE_BOUNDARY || choice == SONDE_INVALID)
        puts(sonde_get_reasons(s));
    puts("");
}

static void ask(sonde *s, sonde_choice choice, long most)
{
    if (choice < SONDE_RANDOM) {
        if (sonde_solve(s, choice) == SONDE_SAT)
            print_row(s, choice);
    } else if (sonde_prepare(s, choice) == SONDE_SAT) {
        for (long i = 0; i < most && sonde_next(s) == SONDE_SAT; i++)
            print_row(s, choice);
    }
}

/* usage: ask QUESTION MOST-ROWS < FILE */
int main(int count, char **arguments)
{
    static char source[MAX_TEXT];
    if (count != 3 || fread(source, 1, sizeof source, stdin) == sizeof source)
        return 2;
    sonde_choice choice = choice_named(arguments[1]);
    sonde *s = sonde_new(NULL);
    sonde_set_option(s, "seed", "1");
    sonde_parse(s, source);
    ask(s, choice, strtol(arguments[2], NULL, 10));
    const char *error = sonde_error(s);
    if (error)
        fprintf(stderr, "%s\n", error);
    sonde_free(s);
    return error ? 1 : 0;
}
