/* The names under which a user can speak of a variable or a part of one: `home`, `home.zip`, and
 * `length(lines)` for the length of a list. */
#ifndef SONDE_FORMATS_ROWS_PATHS_H
#define SONDE_FORMATS_ROWS_PATHS_H

#include "formats/rows/columns.h"

#define NO_FIELD_PATH UINT32_MAX

typedef struct {
    const char *name;
    const field *field;
    uint32_t parent; /* the record, or optional record, that has it; or NO_FIELD_PATH */
    bool is_length;
} field_path;

typedef struct {
    vec(field_path) paths; /* each after its parent */
    map by_hash;
} field_path_table;

/* It lives in `p`. */
field_path_table path_table_of(pool *p, const problem *of);

/* The path of this very name, or else one that differs only in case, spaces and underscores; or
 * NO_FIELD_PATH. */
uint32_t path_named(const field_path_table *table, const char *name);

/* The name that this one may be a slip for, or null. */
const char *path_near(const field_path_table *table, const char *name);

/* Sets the flags, by slot, of what a dotted name stands for. Unlike the table, this knows the
 * members of a union's cases. Returns the index of the variable, or NO_FIELD_PATH. */
uint32_t mark_named_slots(const problem *of, const char *name, bool *is_marked);

#endif
