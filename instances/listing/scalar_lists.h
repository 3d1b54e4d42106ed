/* The values of one scalar type that meet a claim, as a list that grows on demand.
 *
 * Every value comes once, at some index. Numbers ascend if there are finitely many. Strings keep to
 * the characters that sonde chooses.
 */
#ifndef SONDE_INSTANCES_LISTING_SCALAR_LISTS_H
#define SONDE_INSTANCES_LISTING_SCALAR_LISTS_H

#include "instances/listing/inspector.h"

typedef struct {
    const char *text;
    uint32_t length;
} listed_scalar;

typedef struct scalar_list {
    inspector *inspector;
    json_type type;
    claim claim;
    bool is_endless;       /* or too long to count */
    bool omits_characters; /* strings with other characters meet the claim too */
    bool is_unproved;      /* there may be more values than it has */
    num count;             /* unless it is endless */

    vec(listed_scalar) found;
    bool is_complete;                                       /* no more will be found */
    void (*extend)(struct scalar_list *l, uint32_t wanted); /* until there are so many, or all */
    void *state;                                            /* for that */
} scalar_list;

/* `is_limited` says whether --range and --max-length stand in for missing bounds, if given. */
scalar_list *scalar_list_new(inspector *in, json_type type, claim c, bool is_limited);

/* How many values there are, up to `most`. */
uint32_t scalar_list_reach(scalar_list *l, uint32_t most);

/* For an index that the list has. */
datum scalar_list_at(scalar_list *l, uint64_t index);

/* ---- For number_lists.c ---- */

void scalar_list_add(scalar_list *l, value v);

/* False if the claim has too many kinds of multiples. */
bool number_list_start(scalar_list *l, const index_vec *atoms, bool is_limited);

#endif
