/* The tiny workloads through sonde.h. */
#include "tiny.h"

#include <math.h>
#include <sonde.h>

const bool subject_reads_bounds = false;

static sonde *context;

bool subject_supports(mode m)
{
    return m < MODE_COUNT;
}

void subject_open(void)
{
    context = sonde_new(NULL);
}

void subject_close(void)
{
    sonde_free(context);
}

void subject_reset(void)
{
    sonde_reset(context);
}

handle subject_variable(value_type type, const char *name)
{
    if (type == TYPE_STRING)
        return sonde_string_var(context, name);
    return type == TYPE_INT ? sonde_int_var(context, name) : sonde_real_var(context, name);
}

handle subject_number(value_type type, int64_t n)
{
    (void)type;
    return sonde_int(context, n);
}

handle subject_string(const char *characters)
{
    return sonde_string(context, characters);
}

handle subject_apply(operation op, handle a, handle b)
{
    static sonde_term (*const builders[])(sonde *, sonde_term, sonde_term) = {
        [OP_AND] = sonde_and, [OP_OR] = sonde_or, [OP_EQ] = sonde_eq,
        [OP_LT] = sonde_lt,   [OP_LE] = sonde_le, [OP_ADD] = sonde_add,
    };
    return builders[op](context, a, b);
}

void subject_assert(handle formula)
{
    sonde_assert(context, formula);
}

bool subject_solve(mode m)
{
    static const sonde_choice choices[] = {SONDE_MIN, SONDE_MAX, SONDE_RANDOM};
    if (m == MODE_ROWS)
        return sonde_prepare(context, SONDE_RANDOM) == SONDE_SAT;
    return sonde_solve(context, choices[m]) == SONDE_SAT;
}

bool subject_next(void)
{
    return sonde_next(context) == SONDE_SAT;
}

int64_t subject_int(handle variable)
{
    int64_t n;
    return sonde_get_int64(context, variable, &n) == SONDE_OK ? n : INT32_MIN;
}

double subject_real(handle variable)
{
    double r;
    return sonde_get_double(context, variable, &r) == SONDE_OK ? r : NAN;
}

const char *subject_text(handle variable)
{
    return sonde_get_text(context, variable, NULL);
}
