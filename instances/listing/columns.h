/* The *columns* of `cover` for a schema, and their *levels*.
 *
 * A *place* is the root or a member of a place. It has a column for its value, and one for each
 * choice among branches. A level is a predicate on the whole instance.
 *
 * Invariants: every instance is in exactly one level of each column. No level is known to be empty.
 */
#ifndef SONDE_INSTANCES_LISTING_COLUMNS_H
#define SONDE_INSTANCES_LISTING_COLUMNS_H

#include "instances/listing/outline.h"

enum { MOST_SCHEMA_COLUMNS = 100, DEEPEST_COLUMN = 6, MOST_COLUMN_VALUES = 64 };

#define NO_PLACE_LEVEL UINT32_MAX

typedef struct {
    predicate local; /* on the value at the place; NO_PREDICATE if there is none */
    predicate whole;
    const char *words;
} place_level;

typedef struct place_column {
    const char *name;                  /* `to.country`; "the value" for the root */
    const struct place_column *parent; /* the column of the object that has the place; or null */
    json_key key;
    uint32_t depth;
    const struct place_column *owner; /* of a choice: the column of its place's value; else null */
    vec(place_level) levels;

    /* Some levels by their index, or NO_PLACE_LEVEL. A choice has no `absent`, only `unused`. */
    uint32_t unused; /* the parent is no object, or the instance is out of scope */
    uint32_t absent, object;

    predicate scope; /* the whole instances that have a declaration of the place */

    const place_outline *outline;
    index_vec tests; /* the predicates that the schema applies to the place */
    bool is_wanted;  /* by --vars */
} place_column;

typedef struct {
    vec(place_column *) columns; /* that are wanted and have several levels */
    text notes;                  /* lines on what was left out */
} place_columns;

/* With names, only those places and their members count. One that is no place fails. */
place_columns place_columns_of(inspector *in, const char *const *names, uint32_t name_count);

/* For an instance. NO_PLACE_LEVEL if a keyword that sonde cannot honour decides it. */
uint32_t place_column_level(inspector *in, const place_column *c, const datum *instance);

/* ---- In scopes.c ---- */

/* For a member. Only valid instances that have its parent are told apart rightly. */
predicate place_scope(inspector *in, const place_column *c);

/* Whether labels, such as the `kind` of two branches, show that no value meets both predicates. */
bool labels_differ(inspector *in, predicate a, predicate b);

/* ---- In classes.c ---- */

/* False only if that is proved of all instances that meet the predicate. */
bool place_may_occur(inspector *in, predicate whole);

/* Adds the level unless no instance is in it. Returns its index, or NO_PLACE_LEVEL. */
uint32_t place_column_add(inspector *in, place_column *c, predicate local, const char *words);

/* The same for instances that have no value at the place. */
uint32_t place_column_add_gap(inspector *in, place_column *c, predicate whole, const char *words);

/* The instances in scope that have a value at the place, which meets the predicate. */
predicate place_predicate(inspector *in, const place_column *c, predicate local);

/* Adds levels that split the values of one type, other than objects, that meet the claim. False if
 * there would have been too many classes, so that some tests split none. */
bool place_column_add_classes(inspector *in, place_column *c, json_type type, claim declared);

#endif
