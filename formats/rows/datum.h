/* A datum is a piece of a user's file of rows: a JSON value, or a CSV cell whose type is unknown.
 * Data are immutable, live in an arena, and nest at most DATUM_MAX_DEPTH deep.
 */
#ifndef SONDE_FORMATS_ROWS_DATUM_H
#define SONDE_FORMATS_ROWS_DATUM_H

#include "base/text.h"

enum { DATUM_MAX_DEPTH = 200 };

typedef enum {
    DATUM_NULL,
    DATUM_BOOL, /* this and the next three have a text */
    DATUM_NUMBER,
    DATUM_STRING,
    DATUM_CELL,
    DATUM_LIST,
    DATUM_OBJECT,
} datum_kind;

/* What the cells of one CSV column have shown so far. Only this may settle a cell with two
 * readings.
 */
typedef struct {
    bool is_between_commas;
    bool has_decimal_point, has_decimal_comma;
    bool has_day_first, has_month_first;
    char assumed_mark; /* the decimal mark by which a cell such as 1.234 has been read, or 0 */
} column_habits;

typedef struct datum {
    datum_kind kind;
    place where;
    const char *name; /* as a member of an object; terminated */
    const char *text; /* UTF-8 without its quotes and escapes; terminated, but may hold zeros */
    uint32_t name_length, length;
    uint32_t count;
    bool quoted; /* a cell in quotes that it had no need of: an empty string, not a none */
    column_habits *column;        /* of a cell in a row; otherwise null */
    const char *rival;            /* another key that may be meant for this member; see members.h */
    const struct datum *repeated; /* a member, at any depth, whose object has its key twice */
    const struct datum *items;
    const struct datum **by_name; /* the members of a large JSON object in order, or null */
} datum;

/* Null if the object has no member with this very name. */
const datum *datum_exact_member(const datum *object, const char *name);

/* The member with this name, or else one that differs only in case, spaces and underscores; null if
 * there is none. A name such as `sonde.test` also finds `test` inside `sonde`. */
const datum *datum_member(const datum *object, const char *name);

/* Null, or a cell with nothing in it. */
bool datum_is_blank(const datum *d);

/* Whether two names differ only in case, spaces, hyphens and underscores. */
bool names_alike(const char *a, const char *b);
uint64_t hash_alike(const char *name);

/* Whether a cell is this word, in any case and with any spaces around it. */
bool cell_spells(const datum *cell, const char *word);

#endif
