/* Which language a text is in, and reading a problem in any of them. */
#ifndef SONDE_FORMATS_LANGUAGE_H
#define SONDE_FORMATS_LANGUAGE_H

#include "terms/problem.h"

typedef enum {
    LANGUAGE_SMTLIB,
    LANGUAGE_SONDE,
    LANGUAGE_DIMACS,
    LANGUAGE_LUSTRE,
    LANGUAGE_SCHEMA
} language;

/* How many bytes of white space a text starts with. */
size_t leading_blanks(const char *bytes, size_t length);

/* False unless the name, which may be null, has a known ending. YAML counts as a schema, whose
 * reader says how to convert it. */
bool language_of_name(const char *file_name, language *found);

/* The length of `api.json` in `api.json#/components/schemas/Pet`. A name without such a fragment
 * counts whole. */
size_t length_before_fragment(const char *name);

/* By the ending of the file's name, which may be null, or else by the text. A script is told by its
 * first token, so that the start of a stream is enough; the others need the whole text, with its
 * terminating zero. A blank text is an empty script. */
language language_of(const char *file_name, const char *bytes, size_t length);

/* Not for Lustre or a schema. See formats/sonde/read.h for the spare elements. */
void read_problem(problem *into, language of, const char *bytes, size_t length,
                  uint32_t spare_elements);

#endif
