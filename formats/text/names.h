/* A table from names to indices. Each owner, such as a machine, has names of its own. All zeros is
 * an empty table. It does not copy the names.
 */
#ifndef SONDE_FORMATS_TEXT_NAMES_H
#define SONDE_FORMATS_TEXT_NAMES_H

#include "base/map.h"
#include "formats/text/spelling.h"

typedef struct {
    map by_hash;
    vec(struct name_entry) entries;
} name_table;

/* MAP_NONE, which is also NO_INDEX, if the owner has no such name. */
uint32_t name_find(const name_table *table, uint32_t owner, const char *name);
void name_add(pool *p, name_table *table, uint32_t owner, const char *name, uint32_t index);

/* For a name that is not there: a hint at the nearest of the owner's, as from `spelling_hint`. */
const char *name_hint(const name_table *table, uint32_t owner, const char *name, arena *a);

#endif
