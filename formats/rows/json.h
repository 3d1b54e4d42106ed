/* Reads JSON. A comma after the last item is let through. */
#ifndef SONDE_FORMATS_ROWS_JSON_H
#define SONDE_FORMATS_ROWS_JSON_H

#include "formats/rows/datum.h"
#include "formats/text/scanner.h"

void json_skip_space(scanner *s);

/* Reads one value into the arena. On bad input, returns null and says what was expected; the
 * scanner is then at the fault. */
const datum *json_read(scanner *s, arena *into, const char **expected);

#endif
