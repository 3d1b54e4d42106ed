/* Data as JSON, escaped as cells are. */
#ifndef SONDE_FORMATS_ROWS_WRITE_DATUM_H
#define SONDE_FORMATS_ROWS_WRITE_DATUM_H

#include "formats/rows/datum.h"

/* On one line, with no line end. A CSV cell is a string. */
void datum_write_json(text *out, const datum *d, bool quote_numbers);

#endif
