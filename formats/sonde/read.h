/* Reads a problem in the .sonde language (docs/language.md). */
#ifndef SONDE_FORMATS_SONDE_READ_H
#define SONDE_FORMATS_SONDE_READ_H

#include "terms/problem.h"

/* Adds the text's variables, constraints and objectives to `into`, whose pool then owns all that
 * they point to. Bad input unwinds with a place, and leaves the problem half done.
 *
 * Each list and map gets slots for `spare_elements` more than its declared size allows. That is 0
 * except to break declared sizes on purpose, or to judge rows that do. With any, the bit operators
 * also have room for numbers outside their declared ranges. */
void spec_read_problem(problem *into, const char *bytes, size_t length, uint32_t spare_elements);

/* The same for a text that is to judge the rows of a problem that it differs from a little. There,
 * a value of a union may have another case, so it is valid if any case allows it. */
void spec_read_variant(problem *into, const char *bytes, size_t length, uint32_t spare_elements);

/* Whether the text defines a machine, and so is no data file. `parent` lends space. */
bool spec_has_machine(pool *parent, const char *bytes, size_t length);

#endif
