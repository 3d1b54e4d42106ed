/* Reads a *partial row*, which gives values to only some slots.
 *
 * What a record lacks is left open, at any depth. So is a null or an empty cell, unless its place
 * is optional: it is a none there. A list gives its length, whatever its elements leave open.
 */
#ifndef SONDE_FORMATS_ROWS_PARTIAL_H
#define SONDE_FORMATS_ROWS_PARTIAL_H

#include "formats/rows/decode.h"
#include "formats/rows/paths.h"

typedef struct {
    decoder decoder; /* has the values, and says what is wrong */
    field_path_table table;
    index_vec last_paths; /* by position in the last record */
    uint32_t *blanks;     /* by path: how many of its columns are */

    /* Of the last record */
    value *row;
    bool *is_given;
    vec(const datum *) strangers; /* the members that name no variable */
    const char *name_at_fault;    /* such as `lines[2].sku` */
} partial_reader;

/* It lives in `p`. */
partial_reader *partial_reader_new(pool *p, const problem *of);

/* Writes the given values and a flag for each slot. */
decode_status decode_partial(partial_reader *r, const datum *record, value *row, bool *is_given);

#endif
