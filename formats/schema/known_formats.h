/* The values of `format` that sonde knows.
 *
 * Each is stated twice. The patterns in known_formats.c are for making values. The parsers in
 * known_formats_check.c are for the validator, and use none of those patterns.
 */
#ifndef SONDE_FORMATS_SCHEMA_KNOWN_FORMATS_H
#define SONDE_FORMATS_SCHEMA_KNOWN_FORMATS_H

#include "formats/schema/schema.h"

typedef enum {
    SYNTAX_NUMBER,
    SYNTAX_DATE_TIME,
    SYNTAX_DATE,
    SYNTAX_TIME,
    SYNTAX_DURATION,
    SYNTAX_EMAIL,
    SYNTAX_HOSTNAME,
    SYNTAX_IPV4,
    SYNTAX_IPV6,
    SYNTAX_URI,
    SYNTAX_URI_REFERENCE,
    SYNTAX_URI_TEMPLATE,
    SYNTAX_UUID,
    SYNTAX_POINTER,
    SYNTAX_RELATIVE_POINTER,
    SYNTAX_REGEX,
    SYNTAX_BASE64,
} format_syntax;

struct schema_format {
    const char *name;
    json_type type; /* JSON_STRING or JSON_NUMBER; it says nothing of other values */
    format_syntax syntax;

    /* Patterns for whole strings, in ECMAScript's syntax, where the dot is any character. The first
     * four have only strings of the format, and go from the best looking to the most general.
     * `typical` and `near_miss` have no look-ahead, and no count without a greatest. */
    const char *typical;   /* what real data looks like */
    const char *roomy;     /* still ordinary, but of any length; or null */
    const char *simple;    /* still readable, but of any domain; or null */
    const char *certain;   /* they have the format */
    const char *possible;  /* no others have it; null if that is true of `certain` */
    const char *near_miss; /* they lack it by little */
    uint32_t longest;      /* or 0 */
    bool is_international;

    uint32_t bits; /* of a whole number; 0 if any number will do */
    bool is_signed;
};

/* Null if it is not known. */
const schema_format *schema_format_named(const char *name);

/* Whether it is a format such as int32, and this build has numbers for its ends. It may be null. */
bool format_has_ends(const schema_format *format);
num format_end(arena *a, const schema_format *format, bool is_high);

/* For the validator: whether a value of the format's type has the format. */
bool schema_format_accepts(arena *scratch, const schema_format *format, const datum *given);

#endif
