/* The properties that a schema declares for a value, in any of its branches. */
#ifndef SONDE_FORMATS_SCHEMA_PROPERTY_NAMES_H
#define SONDE_FORMATS_SCHEMA_PROPERTY_NAMES_H

#include "formats/schema/schema.h"

typedef vec(const schema_keyword *) schema_keyword_vec;

/* Adds each KEYWORD_PROPERTY in the order written; several may have one name. */
void schema_find_properties(pool *p, const json_schema *schema, const schema_node *node,
                            schema_keyword_vec *found);

#endif
