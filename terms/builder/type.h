/* The types that a front end can declare. Each lays its values out as `width` scalars in a row:
 *
 *     record    its members in turn
 *     optional  a flag, then the value
 *     list      the length, then `capacity` elements
 *     map       the size, then `capacity` keys and values in turn, by ascending key
 *     union     the number of its case, then a value of each case
 *
 * Types are immutable and nest at most TYPE_MAX_DEPTH deep, so functions may recurse on them.
 */
#ifndef SONDE_TERMS_BUILDER_TYPE_H
#define SONDE_TERMS_BUILDER_TYPE_H

#include "terms/problem.h"

enum { TYPE_MAX_DEPTH = 32, TYPE_MAX_WIDTH = 500000, TYPE_MAX_PLACES = 100 };
enum { TYPE_MAX_SECOND_PLACES = 9 };

typedef enum {
    TYPE_BOOL,
    TYPE_INT,
    TYPE_DECIMAL, /* an Int in units of 10^-places */
    TYPE_REAL,
    TYPE_ENUM,
    TYPE_STRING,
    TYPE_DATE,
    TYPE_TIME, /* this, the next and TYPE_SECONDS count units of 10^-places seconds */
    TYPE_DATETIME,
    /* The next five cannot be declared: only computed values have them. */
    TYPE_DAYS,
    TYPE_SECONDS,
    TYPE_MONTHS,
    TYPE_LABEL,   /* a label that several enumerations have; `name` is the label */
    TYPE_NOTHING, /* inside `none`, `[]` and `{}`; its width is 0 */
    TYPE_RECORD,
    TYPE_OPTIONAL,
    TYPE_LIST,
    TYPE_MAP,
    TYPE_UNION, /* its cases are its members; see union.h */
} type_kind;

/* Constants, or NO_TERM at an open end. A single value is both ends. */
typedef struct {
    term low, high;
} type_range;

/* What a declaration allows of a scalar, or of the size of a list or map. */
typedef struct {
    const type_range *ranges; /* one of them must hold the value, if there are any */
    uint32_t range_count;
    type_range length; /* of a string; for `type_collection`, the size */
    term pattern;      /* or NO_TERM */
    term example;      /* an allowed constant, or NO_TERM if none is known */
    const char *text;  /* for reports: follows the name, as " in 1..9" does; of a size, "0..5" */
    place where;
} type_limits;

struct data_type;

/* A condition that a front end attaches to a type. */
typedef struct type_clause {
    /* The condition for one value, which reports call `path`; `words` gets its text. */
    term (*lower)(const struct type_clause *clause, const struct data_type *type, const term *parts,
                  const char *path, const char **words);
    void *closure;
    const char *name;
    bool is_typical; /* it is no constraint: sampled values meet it where the rules let them */
    place where;
    const struct type_clause *earlier; /* or null */
} type_clause;

typedef struct data_type {
    type_kind kind;
    const char *name; /* of an enumeration or a record */
    uint32_t width, depth;
    uint32_t places;
    uint32_t capacity;
    uint32_t count;                         /* of labels or members */
    const char *const *names;               /* likewise; equal pointers mean the same declaration */
    map index;                              /* from the hash of a name to its position */
    const uint32_t *offsets;                /* of the members' parts */
    const struct data_type *const *members; /* of a record or a union */
    const struct data_type *key;            /* of a map */
    const struct data_type *element;        /* of a list, a map or an optional */
    const type_limits *limits;              /* or null */
    const type_clause *clauses;             /* the last of them, or null */
    bool has_union;                         /* it is one, or has one among its parts */
    bool omits_none;    /* an optional whose key JSON leaves out where it is none */
    bool takes_strings; /* an enumeration whose labels rules may write as strings */
} data_type;

/* For the kinds that need no more than their kind. */
const data_type *type_plain(type_kind kind);

static inline bool type_is_scalar(const data_type *t)
{
    return t->kind < TYPE_NOTHING;
}

static inline bool type_is_number(const data_type *t)
{
    return t->kind >= TYPE_INT && t->kind <= TYPE_REAL;
}

/* The number of scalars in an element of a list, or in a key and its value. */
static inline uint32_t type_stride(const data_type *t)
{
    return t->element->width + (t->key ? t->key->width : 0);
}

sort type_sort(const data_type *scalar);

/* For messages: "int", "list of Line". */
const char *type_describe(const data_type *t, arena *storage);

#endif
