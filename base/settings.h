/* Options and counters. Each is declared once, by a line in the table `settings.def`:
 *
 *     OPTION(field, "name", default, least, greatest, "what it does and trades")
 *     COUNTER(field, "name", "what it counts")
 *
 * Code reads `env->options.field` and adds to `env->counters.field`.
 */
#ifndef SONDE_BASE_SETTINGS_H
#define SONDE_BASE_SETTINGS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
#define OPTION(field, name, initial, least, greatest, help) int32_t field;
#include "base/settings.def"
} options;

typedef struct {
#define COUNTER(field, name, help) uint64_t field;
#include "base/settings.def"
} counters;

typedef struct {
    const char *name, *help;
    int32_t initial, least, greatest;
    size_t offset;
} option_info;

typedef struct {
    const char *name, *help;
    size_t offset;
} counter_info;

extern const option_info option_table[];
extern const size_t option_count;
extern const counter_info counter_table[];
extern const size_t counter_count;

options options_default(void);

/* The values of `options.alphabet`. From ASCII on, each has the characters of those before it. */
typedef enum { REPERTOIRE_BY_MODE, REPERTOIRE_ASCII, REPERTOIRE_TEXT, REPERTOIRE_ANY } repertoire;

/* That of spread rows and of boundary rows. */
static inline repertoire spread_repertoire(const options *o)
{
    return o->alphabet == REPERTOIRE_BY_MODE ? REPERTOIRE_TEXT : (repertoire)o->alphabet;
}

/* Null if there is no option of that name. */
const option_info *option_find(const char *name);

int32_t *option_field(options *o, const option_info *which);
uint64_t *counter_field(counters *c, const counter_info *which);

#endif
