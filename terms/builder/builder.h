/* Builds a problem from typed variables, for any front end: make types, declare variables of them,
 * compute with their symbolic values, and state rules. It reads no text.
 *
 * Names, texts and arrays are not copied, and must last as long as the problem. A mistake unwinds
 * with FAILURE_INPUT and the place that was passed, which may be {0}.
 *
 * A term's index depends on when it is made, and C leaves the order of arguments open. So that
 * output is the same with every compiler, no call here or in a front end has two arguments that
 * make terms.
 */
#ifndef SONDE_TERMS_BUILDER_BUILDER_H
#define SONDE_TERMS_BUILDER_BUILDER_H

#include "terms/build.h"
#include "terms/builder/type.h"
#include "terms/linear.h"

/* The value of an expression. Where `defined` is false, it has read a missing key, an index out of
 * range or a none, or has divided by zero, and its parts mean nothing. Otherwise the parts that
 * are not in use hold their defaults, so two values of a type are equal if all their parts are. */
typedef struct {
    const data_type *type;
    const term *parts; /* `type->width` of them; see type.h */
    term defined;
} symbolic;

typedef struct {
    int64_t low, high;
} declared_range;

/* The least and the greatest value of a number, in the rows where the premise holds. */
typedef struct {
    bool is_bounded;
    num low, high;
    term premise;
} extent;

typedef struct {
    pool *pool;
    env *env;
    term_store *terms;
    problem *problem;         /* gets the declarations and rules */
    arena memory;             /* types, symbolic values and the names of slots */
    uint32_t spare_elements;  /* room in each list and map for rows that break its size */
    bool ignores_capacity;    /* a list or map that overflows is cut short, and stays defined */
    term_vec overrun_lengths; /* of the lists that were read or padded past their capacity */
    bool ignores_cases;   /* a value may break the limits of its case if it is valid in another */
    place latest;         /* of what was last built */
    uint64_t steps_left;  /* before the problem is refused as too large */
    uint32_t preferences; /* the index of their objective, or MAP_NONE */
    vec(declared_range) ranges;
    map range_of;     /* from an Int term, or a string variable for its length, into `ranges` */
    map pattern_of;   /* from a string variable to its declared pattern */
    map date_of_year; /* from the term of `year(d)` to that of `d` */
    map inside_abs;   /* likewise for `abs(x)` */
    term compared; /* the last comparison of scalars, less the conditions for its being defined */
    linear sum;
    index_vec dotted_fields; /* those with a dot in their names */
    vec(extent) extents;
    term_vec trusted;   /* the numbers whose extents some lowering rests on */
    map limits_of;      /* from a numeric variable to its declared entry in `extents` */
    map extent_of[2];   /* likewise for any numeric term, without room and with it */
    map signed_bits_of; /* from an Int term to the bit-vector that spells it in two's complement */
} problem_builder;

/* It lives in `p`, which must last as long as the problem. A larger source may build more. */
problem_builder *builder_new(pool *p, term_store *ts, problem *into, size_t source_size);

/* Lets it build more, for a further source. */
void builder_allow_source(problem_builder *pb, size_t source_size);

/* Makes new variables for a value of the type, and adds their slots, one field, the structural
 * constraints, and a named constraint for each declared range and pattern. */
symbolic builder_declare(problem_builder *pb, const char *name, const data_type *type, place where);

/* The name and the text may be null. */
void builder_require(problem_builder *pb, term formula, const char *name, const char *written,
                     place where);

/* All preferences are one objective, which ranks where the first of them was added. */
void builder_prefer(problem_builder *pb, term formula, num weight);

/* Minimises or maximises a scalar. Rows in which it has a value are better than all others. */
void builder_optimize(problem_builder *pb, objective_kind kind, symbolic v, const char *name,
                      place where);

/* A target frequency: the formula should hold in this share of the sampled rows, from 0 to 1. */
void builder_aim_at_share(problem_builder *pb, term formula, double share, const char *written);

/* Accounts for work, and refuses a problem that expands beyond reason. */
void builder_spend(problem_builder *pb, uint64_t steps, place where);

const char *builder_format(problem_builder *pb, const char *format, ...) PRINTF_LIKE(2);
void builder_note_range(problem_builder *pb, term t, int64_t low, int64_t high);

/* The greatest length that its declaration allows a string, and `spare_elements` more. False if
 * it has none, or is neither a variable nor a constant. */
bool builder_string_capacity(problem_builder *pb, term string, int64_t *capacity);

#define builder_fail(pb, where, ...) env_fail_at((pb)->env, FAILURE_INPUT, where, __VA_ARGS__)

/* ---- typical.c ---- */

/* Once all rules are stated: makes what is typical of the types yield to them. */
void builder_settle_typical(problem_builder *pb);

/* ---- type.c ---- */

/* The labels of an enumeration or the members of a record. All zeros is an empty list. */
typedef struct {
    vec(const char *) names;
    map index;
    bool has_quoted; /* some were written as strings */
} name_list;

/* Refuses a name that is there already. */
void name_list_add(problem_builder *pb, name_list *list, const char *name, place where);
bool name_list_has(const name_list *list, const char *name);

const data_type *type_enum(problem_builder *pb, const char *name, name_list labels, place where);
const data_type *type_record(problem_builder *pb, const char *name, name_list names,
                             const data_type *const *members, place where);
const data_type *type_optional(problem_builder *pb, const data_type *element, place where);

/* For a variable or member whose key JSON leaves out where it is none. `type` may be optional. */
const data_type *type_omissible(problem_builder *pb, const data_type *type, place where);

const data_type *type_limited(problem_builder *pb, const data_type *scalar, type_limits limits);

/* A list, or a map if there is a key, which is not optional. `size.length` has an upper end. */
const data_type *type_collection(problem_builder *pb, const data_type *key,
                                 const data_type *element, type_limits size, place where);

/* Works out the width and depth of a draft, checks their limits, and keeps it. */
const data_type *type_make(problem_builder *pb, data_type draft, place where);

const data_type *type_decimal(problem_builder *pb, uint32_t places); /* real, if too many */
const data_type *type_resized(problem_builder *pb, const data_type *t, uint64_t capacity,
                              place where);

/* The narrowest type to which both convert, or null. */
const data_type *type_common(problem_builder *pb, const data_type *a, const data_type *b,
                             place where);

/* Whether `none` is a label of the type, and so means that label beside its values. */
bool type_has_label_none(const data_type *t);

/* The position of a label or member, or `t->count`. */
uint32_t type_find(const data_type *t, const char *name);

/* ---- names.c ---- */

/* A name as it stands in paths and reports, where it must not break a line. */
const char *builder_shown_name(problem_builder *pb, const char *name);

/* The constant with this text, which is UTF-8. */
term builder_string(problem_builder *pb, const char *words);

/* A label as a string, and the position of the label that a constant spells, or `labels->count`. */
term label_text(problem_builder *pb, symbolic v, place where);
uint32_t label_of_string(problem_builder *pb, const data_type *labels, term string);

/* For the variable that was declared last: refuses a name such as "a.b" beside a record `a` with a
 * `b`. */
void builder_refuse_clashes(problem_builder *pb, place where);

/* ---- symbolic.c: values of any type ---- */

/* Room for the parts of a value. */
term *symbolic_parts(problem_builder *pb, const data_type *type, place where);

/* A scalar that is always defined. */
symbolic symbolic_scalar(problem_builder *pb, const data_type *type, term t);

/* The value that unused slots of the type are pinned to. Scalars meet their declared limits where
 * that is easy; lists and maps are empty. */
symbolic symbolic_default(problem_builder *pb, const data_type *type);

/* Whether the value meets the declared ranges, sizes and patterns of its type. */
term symbolic_allowed(problem_builder *pb, symbolic v);

/* The value as one of the type, with the parts that are not in use at their defaults. Not defined
 * if a list or map overflows. Declared ranges and patterns are left to `symbolic_allowed`. */
symbolic symbolic_convert(problem_builder *pb, symbolic v, const data_type *type, place where);

/* The same, and not defined either if a date or time has left its calendar or day. */
symbolic symbolic_fit(problem_builder *pb, symbolic v, const data_type *type, place where);

static inline const char *symbolic_describe(problem_builder *pb, symbolic v)
{
    return type_describe(v.type, &pb->memory);
}

symbolic symbolic_truth(problem_builder *pb, term formula);
symbolic symbolic_integer(problem_builder *pb, term t);
symbolic symbolic_requiring(problem_builder *pb, symbolic v, term condition);

/* What an optional holds, which is not defined if it is none; any other value as it is. */
symbolic symbolic_unwrap(problem_builder *pb, symbolic v);

/* The same without asking whether it is there, to read a part from for `symbolic_within`. */
symbolic symbolic_contents(symbolic v);

/* A member or element of the contents of `holder`: it is none if the holder is. */
symbolic symbolic_within(problem_builder *pb, symbolic holder, symbolic part, place where);

/* The formula as a condition, which has a value everywhere: false where `defined` is not met. */
symbolic symbolic_test(problem_builder *pb, term defined, term formula);

bool symbolic_is_none(symbolic v); /* the literal */
symbolic symbolic_member(symbolic record, uint32_t index);

/* Both have the same type. */
symbolic symbolic_choose(problem_builder *pb, term condition, symbolic then, symbolic otherwise,
                         place where);

/* Converts all to their common type, and returns that. */
const data_type *symbolic_unify(problem_builder *pb, symbolic *values, uint32_t count, place where);

term parts_equal(problem_builder *pb, const data_type *type, const term *a, const term *b);
term parts_less(problem_builder *pb, const data_type *type, const term *a, const term *b);

/* `relation` is "==", "!=", "<", "<=", ">" or ">=". False where either is not defined. */
term symbolic_compare(problem_builder *pb, const char *relation, symbolic a, symbolic b,
                      place where);

/* ---- collections.c: lists and maps ---- */

/* When the position is in use. The next two read it without asking that. */
term collection_holds(problem_builder *pb, symbolic collection, uint32_t position);
symbolic collection_key(symbolic dictionary, uint32_t position);
symbolic collection_element(symbolic collection, uint32_t position);

/* `type` is a list type that fits the items. */
symbolic collection_list(problem_builder *pb, const data_type *type, const symbolic *items,
                         place where);

/* By index or key. Not defined where there is no such element. */
symbolic collection_get(problem_builder *pb, symbolic collection, symbolic index, place where);

/* The element has the collection's type. A map may grow, and its capacity with it. */
symbolic collection_put(problem_builder *pb, symbolic collection, symbolic index, symbolic element,
                        place where);

symbolic collection_remove(problem_builder *pb, symbolic collection, symbolic index, place where);
symbolic collection_join(problem_builder *pb, symbolic first, symbolic second, place where);
symbolic collection_slice(problem_builder *pb, symbolic list, term start, term length, place where);
symbolic collection_of_map(problem_builder *pb, symbolic dictionary, bool keys, place where);
term collection_contains(problem_builder *pb, symbolic collection, symbolic wanted, place where);

/* ---- tables.c ---- */

/* The keys have one type, and the elements too. Of equal keys, the last counts. */
symbolic collection_map(problem_builder *pb, const symbolic *keys, const symbolic *elements,
                        uint32_t count, place where);

/* The size of a large map whose keys are constants, or 0 for any other collection. The next two
 * are `collection_contains` and `collection_get` for such a map. */
uint32_t table_size(const term_store *ts, symbolic collection);
term table_has(problem_builder *pb, symbolic table, symbolic wanted, place where);
symbolic table_get(problem_builder *pb, symbolic table, symbolic wanted, place where);

/* For a constant list or map: the disjunction that `wanted` is one of its first `most` indices or
 * keys, in their order. FALSE_TERM for any other collection. */
term table_entries(problem_builder *pb, symbolic table, symbolic wanted, uint32_t most,
                   place where);

/* ---- distinct.c ---- */

/* Values of one type, each of which is in use where its guard holds. */
typedef struct {
    const symbolic *values;
    const term *guards;
    uint32_t count;
    bool has_gaps; /* otherwise each guard implies those before it */
} guarded_values;

/* Whether no two values in use are equal. For numbers, labels and records of them it is one term of
 * linear size; other values are compared in pairs, unless they are scalars that are all in use. */
term values_differ(problem_builder *pb, const data_type *type, guarded_values of, place where);

/* ---- arithmetic.c ---- */

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } rounding;

num power_of_ten(problem_builder *pb, uint32_t exponent);

/* `symbol` is "+", "-", "*", "/", "div" or "mod". */
symbolic arithmetic_apply(problem_builder *pb, const char *symbol, symbolic a, symbolic b,
                          place where);

symbolic arithmetic_sum(problem_builder *pb, symbolic *values, uint32_t count, place where);
symbolic arithmetic_negate(problem_builder *pb, symbolic a, place where);
symbolic arithmetic_round(problem_builder *pb, symbolic a, uint32_t places, rounding how,
                          place where);

/* a <= b and a == b, put as linear bounds on what is inside an `abs`, or inside a year or
 * quotient that is compared with a constant. */
term arithmetic_at_most(problem_builder *pb, term a, term b);
term arithmetic_equal(problem_builder *pb, term a, term b);

/* ---- moments.c ---- */

/* A date, time, datetime or span of seconds. A date has no places. */
const data_type *type_timed(problem_builder *pb, type_kind kind, uint32_t places);

/* So many seconds, in the units of the type. */
num moment_units(problem_builder *pb, const data_type *t, int64_t seconds);

/* All the values of a date, time or datetime, in its units; unbounded for any other type. */
extent moment_extent(problem_builder *pb, const data_type *t);

/* How many whole periods of so many seconds a time or datetime has, and the time that is left. */
term moment_count(problem_builder *pb, symbolic v, int64_t seconds);
symbolic moment_within(problem_builder *pb, symbolic v, int64_t seconds);

/* A date, time or datetime plus a span that it can move by. It has the places of the finer one. */
symbolic moment_shift(problem_builder *pb, symbolic point, symbolic span, place where);

/* ---- extents.c ---- */

/* From now on, the variables among the parts lie in the ranges that the value's type declares. */
void builder_note_limits(problem_builder *pb, symbolic v);

/* By the declared ranges. `has_room` widens these, for rows that break them; only then is there a
 * premise. */
extent builder_extent(problem_builder *pb, term number, bool has_room);

/* Notes the limit in the problem, and returns its formula. */
term builder_limit_room(problem_builder *pb, room_limit limit);

/* The `declared` extent of a number, with room for rows that break it. */
extent builder_widen_extent(problem_builder *pb, term t, extent declared, bool may_be_negative);

/* Gives its declared extent to a term that is equal to it in the rows that keep all ranges. */
void builder_share_extent(problem_builder *pb, term number, term equal);

/* Notes that a lowering rests on the extent. Once all rules are stated, the second marks the
 * declarations behind such extents as `is_trusted`. */
void builder_trust(problem_builder *pb, term number);
void builder_mark_trusted(problem_builder *pb);

/* ---- bitwise.c: on integers, with Python's meaning ---- */

/* The most bits of an operand, which is also the greatest constant shift or exponent. */
enum { MAX_OPERAND_BITS = 4096, MAX_VARIABLE_EXPONENT = 1024 };

/* These refuse an operand that needs a range and has none. Without `spare_elements`, a result is
 * right only in rows that keep the declared ranges. With them it is right or has no value.
 *
 * `symbol` is "&", "|", "^", "<<", ">>" or "**". The base of a power is any number. A negative
 * shift or exponent gives no value. */
symbolic bitwise_apply(problem_builder *pb, const char *symbol, symbolic a, symbolic b,
                       place where);

symbolic bitwise_not(problem_builder *pb, symbolic a, place where);
symbolic bitwise_count(problem_builder *pb, symbolic a, place where); /* the ones in abs(a) */
symbolic bitwise_wrap(problem_builder *pb, symbolic a, symbolic width, place where);

#endif
