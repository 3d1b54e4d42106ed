/* Turns data from a user's file into the values of slots: the inverse of what a sheet writes. */
#ifndef SONDE_FORMATS_ROWS_DECODE_H
#define SONDE_FORMATS_ROWS_DECODE_H

#include "base/map.h"
#include "formats/rows/members.h"
#include "formats/rows/notation.h"

typedef enum {
    DECODE_OK,
    DECODE_MISSING,   /* the record lacks the variable */
    DECODE_WRONG,     /* not a value of the type */
    DECODE_TOO_LONG,  /* a list or map has `excess` more elements than there are slots for */
    DECODE_AMBIGUOUS, /* can be read in two ways */
} decode_status;

typedef struct {
    pool *pool;
    const problem *problem;
    date_order dates;
    char decimal_mark;       /* as the user has declared it, or 0 */
    bool needs_bare_numbers; /* a string is no number, unless sonde writes that number so */
    strange_keys *strangers; /* may be null */
    arena values;            /* what rows point to; the owner clears it when it is done with them */
    /* After any status but DECODE_OK: */
    text message;
    place where;
    uint32_t slot; /* the first of the part that is at fault */
    uint32_t excess;
    doubt doubt;
    /* The names seen for elements of declared sorts. */
    name_vec names;
    map element_numbers; /* by the hash of a name and its sort */
    map element_names;   /* indices into `names`, by sort and number */
    uint32_t next_element;
    /* The declared ends of integers. They are looked for when a cell first needs them. */
    bool knows_ends;
    map lows, highs;
    uint32_t next_member;       /* where in a record to look first */
    struct model *limits_model; /* for the limits of a union's cases; null until it is needed */
} decoder;

static inline decoder decoder_in(pool *p, const problem *of)
{
    return (decoder){.pool = p, .problem = of, .values = arena_in(p), .message = text_in(p)};
}

/* `match_members` for a JSON record and the problem's variables, ahead of `decode_member`.
 * It lasts until `values` is cleared. */
const datum *decode_keys(decoder *d, const datum *record);

/* Fills in the field's slots of `row`, those not in use too, from the member of `record` that has
 * the field's name or, for a record in CSV, from the columns that start with it. */
decode_status decode_member(decoder *d, const field *f, const datum *record, value *row);

/* The same, from the value itself. */
decode_status decode_field(decoder *d, const field *f, const datum *given, value *row);

/* A plain number, such as the number of a step. */
decode_status decode_number(decoder *d, const datum *given, num *result);

#endif
