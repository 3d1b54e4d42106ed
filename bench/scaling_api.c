/* scaling-api SCENARIO SIZE
 *
 * Builds and solves a problem of that size through the public interface, for scaling.py. The exit
 * status says whether the answers were right.
 */
#include "sonde.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 24, DECIMAL = 10 };

static const char *name_of(char name[NAME_SIZE], int64_t i)
{
    snprintf(name, NAME_SIZE, "x%ld", (long)i);
    return name;
}

static sonde_term new_number(sonde *s, int64_t i, int64_t low, int64_t high)
{
    char name[NAME_SIZE];
    sonde_term x = sonde_int_var(s, name_of(name, i));
    sonde_assert(s, sonde_le(s, sonde_int(s, low), x));
    sonde_assert(s, sonde_le(s, x, sonde_int(s, high)));
    return x;
}

static int64_t value_of(sonde *s, sonde_term t)
{
    int64_t value;
    return sonde_get_int64(s, t, &value) == SONDE_OK ? value : -1;
}

/* Whether each variable's least value is its number. */
static bool counts_up(sonde *s, int64_t n)
{
    char name[NAME_SIZE];
    bool right = sonde_solve(s, SONDE_MIN) == SONDE_SAT;
    for (int64_t i = 0; i < n; i++)
        right &= value_of(s, sonde_find(s, name_of(name, i))) == i;
    return right;
}

static bool ranges(sonde *s, int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        new_number(s, i, i, n);
    return counts_up(s, n);
}

static bool chain(sonde *s, int64_t n)
{
    sonde_term last = new_number(s, 0, 0, n);
    for (int64_t i = 1; i < n; i++) {
        sonde_term next = new_number(s, i, 0, n);
        sonde_assert(s, sonde_lt(s, last, next));
        last = next;
    }
    return counts_up(s, n);
}

/* Looks each variable up between the statements. */
static bool find(sonde *s, int64_t n)
{
    char name[NAME_SIZE];
    for (int64_t i = 0; i < n; i++) {
        new_number(s, i, 0, n);
        sonde_assert(s, sonde_ge(s, sonde_find(s, name_of(name, i)), sonde_int(s, i)));
    }
    return counts_up(s, n);
}

static bool rounds(sonde *s, int64_t n)
{
    sonde_term x = new_number(s, 0, 0, n);
    sonde_term y = new_number(s, 1, 0, n);
    bool right = true;
    for (int64_t i = 0; i < n; i++) {
        sonde_push(s);
        sonde_assert(s, sonde_ge(s, sonde_add(s, x, y), sonde_int(s, i)));
        right &= sonde_solve(s, SONDE_MIN) == SONDE_SAT && value_of(s, y) == i;
        sonde_pop(s);
    }
    return right;
}

static bool rows(sonde *s, int64_t n)
{
    sonde_term x = new_number(s, 0, 0, INT32_MAX);
    sonde_term y = new_number(s, 1, 0, INT32_MAX);
    sonde_assert(s, sonde_lt(s, x, y));
    bool right = sonde_prepare(s, SONDE_RANDOM) == SONDE_SAT;
    for (int64_t i = 0; i < n; i++)
        right &= sonde_next(s) == SONDE_SAT && value_of(s, x) < value_of(s, y);
    return right;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(sonde *, int64_t);
    } scenarios[] = {
        {"ranges", ranges}, {"chain", chain}, {"find", find}, {"rounds", rounds}, {"rows", rows},
    };
    sonde *s = sonde_new(NULL);
    bool right = false;
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            right = scenarios[i].run(s, strtoll(argv[2], NULL, DECIMAL));
    sonde_free(s);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
