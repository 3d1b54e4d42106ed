/* The values of `format` that sonde knows. */
#ifndef SONDE_FORMATS_SCHEMA_KNOWN_FORMATS_H
#define SONDE_FORMATS_SCHEMA_KNOWN_FORMATS_H

#include "formats/schema/schema.h"

struct schema_format {
    const char *name;
    json_type type; /* JSON_STRING or JSON_NUMBER; it says nothing of other values */
};

/* Null if it is not known. */
const schema_format *schema_format_named(const char *name);

/* For the validator: whether a value of the format's type has the format. */
bool schema_format_accepts(arena *scratch, const schema_format *format, const datum *given);

#endif
