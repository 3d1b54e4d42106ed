/* Which member of a JSON object belongs to which variable.
 *
 * A key that is a variable's very name is that variable's alone. Another may differ from a name in
 * case, spaces and underscores. A missing key is a none, so a misspelt one must not go unnoticed.
 */
#ifndef SONDE_FORMATS_ROWS_MEMBERS_H
#define SONDE_FORMATS_ROWS_MEMBERS_H

#include "formats/rows/columns.h"
#include "formats/rows/datum.h"

/* The first few keys that named nothing, in objects that lacked a member. */
typedef struct {
    pool *pool;
    name_vec names;
} strange_keys;

/* Keeps a copy of the key, if it is new and there is room. `strangers` may be null. */
void strange_keys_add(strange_keys *strangers, const char *key);

/* The object with its members under the fields' own names, and a null for each that is missing.
 * Keys such as `size.width` stay, in place of their record. A member has a `rival` if a second key
 * spells its name, or if it is optional and missing while a key nearly does. `strangers` may be
 * null. */
const datum *match_members(arena *a, const field *fields, uint32_t count, const datum *object,
                           strange_keys *strangers);

#endif
