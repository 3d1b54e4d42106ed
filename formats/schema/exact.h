/* The exact meaning of JSON data: numbers without rounding, and equality as JSON Schema has it. */
#ifndef SONDE_FORMATS_SCHEMA_EXACT_H
#define SONDE_FORMATS_SCHEMA_EXACT_H

#include "base/num.h"
#include "formats/rows/datum.h"

enum { EXACT_MAX_DIGITS = 5000 }; /* counting the zeros that an exponent stands for */

/* Reads the datum's text. False if that is no JSON number, or has too many digits. */
bool exact_number(arena *a, const datum *d, num *result);

/* 1 equals 1.0, and the order of an object's members does not count. */
bool exact_equal(arena *scratch, const datum *a, const datum *b);
uint64_t exact_hash(arena *scratch, const datum *d);

/* The last member with this name. Null if there is none, or the datum is null or no object. */
const datum *exact_member(const datum *object, const char *name, size_t length);

#endif
