/* What `set-option` and Z3's arguments of the form `name=value` set.
 *
 * An option is obeyed, or ignored because it only tunes Z3's search, or refused.
 */
#ifndef SONDE_SCRIPT_SETTINGS_H
#define SONDE_SCRIPT_SETTINGS_H

#include "base/text.h"
#include "opt/optimizer.h"

typedef enum { MODELS_ANY, MODELS_LEAST, MODELS_GREATEST, MODELS_RANDOM } model_choice;

/* Reads `any`, `min`, `max` or `random`. */
bool model_choice_named(const char *name, model_choice *choice);

/* A check stops when it reaches one of these; 0 means never. */
typedef struct {
    uint64_t milliseconds, ticks, conflicts;
} check_limits;

static inline uint64_t tighter_limit(uint64_t a, uint64_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

check_limits tighter_limits(check_limits a, check_limits b);

/* Starts the budget anew, but keeps its deadline and work limit where they come first. */
void check_limits_start(env *e, check_limits limits);

/* Z3's own value for a limit that is not set. */
#define Z3_NO_LIMIT UINT32_MAX

/* As a limit: the first conflict past those that are allowed. */
static inline uint64_t conflict_limit_allowing(uint64_t conflicts)
{
    return conflicts >= Z3_NO_LIMIT ? 0 : conflicts + 1;
}

/* All zeros are the defaults. */
typedef struct {
    bool print_success, quote_echoes, dump_models, final_statistics;
    bool global_declarations, track_names, minimize_cores, keep_assertions;
    bool remembered[4]; /* options for what is always on: only `get-option` reads them */
    priority priority;
    model_choice models;
    uint64_t seed, verbosity;

    /* Z3 keeps limits for each of its parts. */
    check_limits limits, core_limits, objective_limits;
} script_settings;

check_limits settings_limits(const script_settings *s, bool has_objectives);

/* False if the option, or this value of it, is refused. A value of the wrong form fails at `where`.
 * Heuristics and the limit on memory are set in the environment. */
bool settings_set(script_settings *s, env *e, const char *name, const char *given, place where);

/* Writes an option's value, or returns false if none is kept. */
bool settings_write(text *out, const script_settings *s, env *e, const char *name);

#endif
