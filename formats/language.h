/* Which language a text is in, and reading a problem in any of them. */
#ifndef SONDE_FORMATS_LANGUAGE_H
#define SONDE_FORMATS_LANGUAGE_H

#include "terms/problem.h"

typedef enum { LANGUAGE_SMTLIB, LANGUAGE_SONDE, LANGUAGE_DIMACS, LANGUAGE_LUSTRE } language;

/* How many bytes of white space a text starts with. */
size_t leading_blanks(const char *bytes, size_t length);

/* By the ending of the file's name, which may be null, or else by the text. A script is told by its
 * first token, so that the start of a stream is enough; the others need the whole text, with its
 * terminating zero. A blank text is an empty script. */
language language_of(const char *file_name, const char *bytes, size_t length);

/* Not for Lustre. See formats/sonde/read.h for the spare elements. */
void read_problem(problem *into, language of, const char *bytes, size_t length,
                  uint32_t spare_elements);

#endif
