/* The readers of single keywords, for the table in read_keywords.c. Each is given the keyword's
 * value, and adds what that states to the keywords in hand.
 */
#ifndef SONDE_FORMATS_SCHEMA_KEYWORD_READERS_H
#define SONDE_FORMATS_SCHEMA_KEYWORD_READERS_H

#include "formats/schema/reader.h"

typedef struct {
    schema_reader *reader;
    const node_source *source; /* the schema that has the keyword */
    schema_dialect dialect;
    schema_location at;
    schema_keyword_kind kind; /* for a reader that serves several */
} written_keyword;

typedef void keyword_reader(const written_keyword *w);

/* In assertions.c. */
keyword_reader keyword_read_type, keyword_read_enum, keyword_read_const, keyword_read_bound,
    keyword_read_exclusive_bound, keyword_read_multiple, keyword_read_count, keyword_read_pattern,
    keyword_read_format, keyword_read_unique, keyword_read_required, keyword_read_nullable,
    keyword_read_int_or_string, keyword_read_list_type;

/* In applicators.c. */
keyword_reader keyword_read_inner, keyword_read_reference, keyword_read_dynamic_reference,
    keyword_read_all, keyword_read_branches, keyword_read_if, keyword_read_items,
    keyword_read_prefix_items, keyword_read_additional_items, keyword_read_contains,
    keyword_read_properties, keyword_read_dependencies;

static inline const datum *keyword_sibling(const written_keyword *w, const char *name)
{
    const datum *sibling = schema_member(w->source->at.value, name);
    return sibling && sibling->kind != DATUM_NULL ? sibling : NULL;
}

/* "'items' must be a schema". */
_Noreturn void keyword_refuse(const written_keyword *w, const char *wanted);

/* A fraction is rounded towards the counts that meet the keyword. */
uint32_t keyword_count_in(schema_reader *r, const datum *given, bool is_least);

/* NO_TERM, and a warning, if sonde cannot honour the pattern. */
term keyword_regex(schema_reader *r, const char *bytes, uint32_t length, place where);

/* Adds a KEYWORD_REQUIRED for each name in the list. */
void keyword_require_each(const written_keyword *w, schema_location list);

#endif
