/* A specification being read: its tokens, the names in scope, and the lowering of its expressions
 * to terms. Data files and machines share all of it. Every error unwinds with its place.
 */
#ifndef SONDE_FORMATS_SONDE_SPEC_H
#define SONDE_FORMATS_SONDE_SPEC_H

#include "base/map.h"
#include "formats/sonde/expression.h"
#include "formats/sonde/type.h"
#include "terms/linear.h"

/* The value of an expression. Where `defined` is false, it has read a missing key, an index out of
 * range or a none, or has divided by zero, and its parts mean nothing. Otherwise the parts that
 * are not in use hold their defaults, so two values of a type are equal if all their parts are. */
typedef struct {
    const data_type *type;
    const term *parts; /* `type->width` of them; see type.h */
    term defined;
} symbolic;

typedef enum { MEANING_VALUE, MEANING_LABEL, MEANING_TYPE } meaning_kind;

typedef struct {
    meaning_kind kind;
    const char *name;
    place where;
    symbolic value;  /* of a type, only `type` */
    uint32_t hidden; /* the meaning that the name had before, or MAP_NONE */
} meaning;

typedef struct {
    int64_t low, high;
} known_range;

typedef struct {
    pool *pool;
    env *env;
    term_store *terms;
    arena memory; /* tokens, trees, types and symbolic values */
    lexer in;
    vec(meaning) meanings;
    map by_name; /* from a name's hash to its newest meaning */
    vec(known_range) ranges;
    map range_of;     /* from an Int term to its entry in `ranges` */
    map date_of_year; /* from the term of `year(d)` to that of `d` */
    map inside_abs;   /* likewise for `abs(x)` */
    term compared; /* the last comparison of scalars, less the conditions for its being defined */
    linear sum;
    problem *phrased;        /* if not null, it learns the words for each condition */
    uint32_t spare_elements; /* see read.h */
    bool ignores_capacity;   /* a list or map that overflows is cut short, and stays defined */
    uint32_t type_depth;
    place latest;        /* of what was last lowered */
    uint64_t steps_left; /* before the lowering is refused as too large */
} spec;

/* It lives in `p`. Slots, fields and constraints point into it, so `p` must last as they do. */
spec *spec_new(pool *p, term_store *ts, const char *bytes, size_t length);

#define spec_fail(s, where, ...) env_fail_at((s)->env, FAILURE_INPUT, where, __VA_ARGS__)

/* Names. A new meaning hides an older one until its scope is left. A name may be dotted, such as
 * `Till.credit`. It is not copied. */
void spec_bind(spec *s, const char *name, place where, symbolic v);
const meaning *spec_find(const spec *s, const char *name); /* null, or valid until the next bind */
uint32_t spec_enter_scope(const spec *s);
void spec_leave_scope(spec *s, uint32_t scope);

/* Reads an `enum`, `record`, `type`, `const` or `let` if one comes next. */
bool spec_read_definition(spec *s);

/* Reads a type with its ranges and patterns. It stops before `=`, `,` and `)`. */
const data_type *spec_read_type(spec *s);

/* Makes new variables for a value of the type, and adds to `into` their slots, one field, the
 * structural constraints, and a named constraint for each declared range and pattern. It does not
 * bind the name. */
symbolic spec_declare(spec *s, problem *into, const char *name, place where, const data_type *type);

symbolic spec_lower(spec *s, const expression *e);

/* A formula. It is false where the expression is not defined. */
term spec_lower_condition(spec *s, const expression *e);

/* The expression as a value of `type`, with the parts that are not in use pinned as `spec_declare`
 * pins them. Not defined if a list or map overflows or a date or time leaves its calendar or day.
 * Declared ranges and patterns are not looked at: see `symbolic_allowed`. */
symbolic spec_lower_as(spec *s, const expression *e, const data_type *type);

/* The value of a variable after `target = e`, where the target is the variable or a part of it such
 * as `v.lines[i].price` or `v[new_key]`. `before` is its value so far; otherwise as above. */
symbolic spec_lower_update(spec *s, symbolic before, const expression *target, const expression *e);

/* The name that a target starts with. */
const lexeme *expression_root(const expression *target);

/* A scalar that is always defined. */
symbolic symbolic_scalar(spec *s, const data_type *type, term t);

/* The value that unused slots of the type are pinned to. Scalars meet their declared limits where
 * that is easy; lists and maps are empty. */
symbolic symbolic_default(spec *s, const data_type *type);

/* Whether the value meets the declared ranges, sizes and patterns of its type. */
term symbolic_allowed(spec *s, symbolic v);

/* As `spec_lower_as`, for a value. */
symbolic symbolic_convert(spec *s, symbolic v, const data_type *type, place where);

#endif
