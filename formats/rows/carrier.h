/* Writes rows together with columns of the user's own, which sonde only *carries* from the input.
 * They come first. JSON keeps them as they were written, and a CSV cell is a string there. In the
 * other formats, the first row decides which there are. */
#ifndef SONDE_FORMATS_ROWS_CARRIER_H
#define SONDE_FORMATS_ROWS_CARRIER_H

#include "formats/rows/datum.h"
#include "formats/rows/sheet.h"

typedef struct carrier carrier;

/* What one row carries. */
typedef struct {
    const char *json; /* members, each with a comma after it */
    size_t json_length;
    const cell *cells; /* by carried column */
} carried_values;

/* For the chosen fields, and the columns of the first row. It lives in `p`. */
carrier *carrier_new(pool *p, row_style style, const problem *of, const index_vec *chosen,
                     const datum *const *columns, uint32_t count);

sheet *carrier_sheet(const carrier *c);

/* Copies the members into the arena. One for which the header has no room is a FAILURE_INPUT. */
carried_values carrier_load(carrier *c, arena *a, const datum *const *members, uint32_t count);

/* There is a cell in `notes` for each note that the caller has added to the sheet. */
void carrier_write(const carrier *c, text *out, const value *row, carried_values beside,
                   const cell *notes, uint32_t note_count);

#endif
