/* Instances are data (formats/rows/datum.h). A number is written in its shortest decimal form, so
 * equal scalars have equal texts.
 */
#ifndef SONDE_INSTANCES_JSON_VALUES_H
#define SONDE_INSTANCES_JSON_VALUES_H

#include "formats/schema/types.h"
#include "terms/value.h"

/* Of a Boolean, number or string. */
value json_to_scalar(arena *a, const datum *d);
datum json_of_scalar(arena *a, value v);

static inline datum json_null(void)
{
    return (datum){.kind = DATUM_NULL, .text = ""};
}

static inline datum json_named(datum d, const char *name, uint32_t length)
{
    d.name = name;
    d.name_length = length;
    return d;
}

/* Of an instance. The order of an object's members does not count. */
uint64_t json_hash(const datum *d);

/* A copy that depends on nothing but the arena. */
datum json_copy(arena *a, const datum *d);

#endif
