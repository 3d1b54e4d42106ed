#include "formats/schema/types.h"

#include "formats/schema/known_formats.h"

json_type json_type_of(const datum *d)
{
    static const json_type types[] = {
        [DATUM_NULL] = JSON_NULL,     [DATUM_BOOL] = JSON_BOOLEAN, [DATUM_NUMBER] = JSON_NUMBER,
        [DATUM_STRING] = JSON_STRING, [DATUM_CELL] = JSON_STRING,  [DATUM_LIST] = JSON_ARRAY,
        [DATUM_OBJECT] = JSON_OBJECT};
    return types[d->kind];
}

uint32_t keyword_stated_types(const schema_keyword *k)
{
    uint32_t types = 0;
    if (k->kind == KEYWORD_TYPE)
        types = (k->count & ALL_JSON_TYPES) | (k->count & JSON_INTEGER_BIT ? 1U << JSON_NUMBER : 0);
    for (uint32_t i = 0; k->kind == KEYWORD_ENUM && i < k->count; i++)
        types |= 1U << json_type_of(&k->values[i]);
    return types;
}

json_type keyword_limited_type(const schema_keyword *k)
{
    if (k->kind == KEYWORD_FORMAT)
        return k->format->type;
    if (k->kind >= KEYWORD_MINIMUM && k->kind <= KEYWORD_MULTIPLE_OF)
        return JSON_NUMBER;
    if (k->kind >= KEYWORD_MIN_LENGTH && k->kind <= KEYWORD_PATTERN)
        return JSON_STRING;
    if (k->kind >= KEYWORD_MIN_ITEMS && k->kind <= KEYWORD_UNEVALUATED_ITEMS)
        return JSON_ARRAY;
    if (k->kind >= KEYWORD_MIN_PROPERTIES && k->kind <= KEYWORD_DEPENDENT)
        return JSON_OBJECT;
    return JSON_TYPE_COUNT;
}
