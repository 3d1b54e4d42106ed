/* What a claim on an array or object says about each of its *parts*: its items or members.
 *
 * The *tests* of a part are the predicates that atoms apply to it, and a *cell* is the set of
 * values on which all tests agree. Values of one cell can stand for each other.
 */
#ifndef SONDE_INSTANCES_LISTING_PARTS_H
#define SONDE_INSTANCES_LISTING_PARTS_H

#include "instances/listing/inspector.h"

typedef struct {
    inspector *inspector;
    json_type type;
    claim claim;      /* it fixes the length or the keys, and has instances */
    map firm;         /* the atoms that occur only as conjuncts, without a negation */
    map atoms_of;     /* by key or index: those that speak of just that part */
    index_vec wide;   /* the other atoms on parts */
    claim uniqueness; /* its atom, if that occurs; else CLAIM_TRUE */
    bool is_plain;    /* all atoms on parts are firm, and treat all parts alike */
} part_settler;

void settler_init(part_settler *s, inspector *in, json_type type, claim c);
void settler_free(part_settler *s);

/* The values that the part with this key or index can have, given the `earlier` items. `is_free` is
 * set if the choice among them has no bearing on the claim. Without a proof that there are no more,
 * it sets the inspector's `doubt`. */
predicate settler_options(part_settler *s, uint32_t part, const datum *earlier, bool *is_free);

/* For a part that is not free: narrows the claim to what this option leaves. */
void settler_choose(part_settler *s, uint32_t part, const datum *chosen);

#endif
