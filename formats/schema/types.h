/* The JSON types of values, and those that keywords name. A set has the bit `1 << type` of each. */
#ifndef SONDE_FORMATS_SCHEMA_TYPES_H
#define SONDE_FORMATS_SCHEMA_TYPES_H

#include "formats/schema/schema.h"

enum { ALL_JSON_TYPES = (1 << JSON_TYPE_COUNT) - 1 };

json_type json_type_of(const datum *d);

/* The types that `type` or `enum` allows, with integers as numbers. Empty for other keywords. */
uint32_t keyword_stated_types(const schema_keyword *k);

/* The one type whose values it can refuse, such as numbers for `minimum`; else JSON_TYPE_COUNT. */
json_type keyword_limited_type(const schema_keyword *k);

#endif
