/* What the files that lower expressions share among themselves.
 *
 * A term's index depends on when it is made, and C leaves the order of arguments open. So that
 * output is the same with every compiler, no call here has two arguments that make terms.
 */
#ifndef SONDE_FORMATS_SONDE_LOWER_H
#define SONDE_FORMATS_SONDE_LOWER_H

#include "formats/sonde/spec.h"
#include "terms/build.h"

/* ---- scope.c ---- */

/* Accounts for lowering work, and refuses a text that expands beyond reason. */
void spec_spend(spec *s, uint64_t steps, place where);

/* Binds a name of the file, which must be new. */
void spec_define(spec *s, const lexeme *name, meaning_kind kind, symbolic v);

void spec_suggest_names(const spec *s, spelling *guess, bool types);
const char *spec_format(spec *s, const char *format, ...) PRINTF_LIKE(2);
void spec_note_phrase(spec *s, term formula, const char *words);

/* For the formula that `symbolic_compare` has just returned, and the bounds that make it up. */
void spec_note_comparison(spec *s, term formula, const char *words);
void spec_note_range(spec *s, term t, int64_t low, int64_t high);

static inline const char *spec_describe(spec *s, symbolic v)
{
    return type_describe(v.type, &s->memory);
}

/* ---- type.c ---- */

/* Works out the width and depth of a draft, checks their limits, and keeps it. */
const data_type *type_make(spec *s, data_type draft, place where);

const data_type *type_decimal(spec *s, uint32_t places); /* real, if there are too many */
const data_type *type_resized(spec *s, const data_type *t, uint64_t capacity, place where);

/* The narrowest type to which both convert, or null. */
const data_type *type_common(spec *s, const data_type *a, const data_type *b, place where);

/* Whether `none` is a label of the type, and so means that label beside its values. */
bool type_has_label_none(const data_type *t);

/* The position of a label or member, or `t->count`. */
uint32_t type_find(const data_type *t, const char *name);

/* ---- symbolic.c: values of any type ---- */

/* Room for the parts of a value. */
term *symbolic_parts(spec *s, const data_type *type, place where);

symbolic symbolic_truth(spec *s, term formula);
symbolic symbolic_integer(spec *s, term t);
symbolic symbolic_requiring(spec *s, symbolic v, term condition);

/* What an optional holds, which is not defined if it is none; any other value as it is. */
symbolic symbolic_unwrap(spec *s, symbolic v);

/* The same without asking whether it is there, to read a part from for `symbolic_within`. */
symbolic symbolic_contents(symbolic v);

/* A member or element of the contents of `holder`: it is none if the holder is. */
symbolic symbolic_within(spec *s, symbolic holder, symbolic part, place where);

/* The formula as a condition, which has a value everywhere: false where `defined` is not met. */
symbolic symbolic_test(spec *s, term defined, term formula);

bool symbolic_is_none(symbolic v); /* the literal */
symbolic symbolic_member(symbolic record, uint32_t index);

/* Both have the same type. */
symbolic symbolic_choose(spec *s, term condition, symbolic then, symbolic otherwise, place where);

/* Converts all to their common type, and returns that. */
const data_type *symbolic_unify(spec *s, symbolic *values, uint32_t count, place where);

term parts_equal(spec *s, const data_type *type, const term *a, const term *b);
term parts_less(spec *s, const data_type *type, const term *a, const term *b);

/* `relation` is spelt as in the language, from "==" to ">=". False where either is not defined. */
term symbolic_compare(spec *s, const char *relation, symbolic a, symbolic b, place where);

/* ---- collections.c: lists and maps ---- */

term collection_holds(spec *s, symbolic collection, uint32_t position);
symbolic collection_key(symbolic dictionary, uint32_t position);
symbolic collection_element(symbolic collection, uint32_t position);

/* `type` is a list type that fits the items. */
symbolic collection_list(spec *s, const data_type *type, const symbolic *items, place where);

symbolic collection_get(spec *s, symbolic collection, symbolic index, place where);

/* The element has the collection's type. A map may grow, and its capacity with it. */
symbolic collection_put(spec *s, symbolic collection, symbolic index, symbolic element,
                        place where);

symbolic collection_remove(spec *s, symbolic collection, symbolic index, place where);
symbolic collection_join(spec *s, symbolic first, symbolic second, place where);
symbolic collection_slice(spec *s, symbolic list, term start, term length, place where);
symbolic collection_of_map(spec *s, symbolic dictionary, bool keys, place where);
term collection_contains(spec *s, symbolic collection, symbolic wanted, place where);

/* ---- arithmetic.c ---- */

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } rounding;

num power_of_ten(spec *s, uint32_t exponent);

/* `operation` is the token of + - * / div or mod. */
symbolic arithmetic_apply(spec *s, const lexeme *operation, symbolic a, symbolic b);

symbolic arithmetic_sum(spec *s, symbolic *values, uint32_t count, place where);
symbolic arithmetic_negate(spec *s, symbolic a, place where);
symbolic arithmetic_span(spec *s, symbolic amount, const lexeme *unit);
symbolic arithmetic_round(spec *s, symbolic a, uint32_t places, rounding how, place where);

/* a <= b and a == b, put as linear bounds on what is inside an `abs`, or inside a year or
 * quotient that is compared with a constant. */
term arithmetic_at_most(spec *s, term a, term b);
term arithmetic_equal(spec *s, term a, term b);

/* ---- lower.c, comparisons.c, aggregates.c, functions.c ---- */

/* Unwrapped, and refused unless it is of this kind. */
symbolic spec_lower_kind(spec *s, const expression *e, type_kind kind);

/* Null unless the call is to `sum`, `count`, `all`, `any`, `distinct`, `min` or `max`. */
typedef struct aggregate aggregate;
const aggregate *aggregate_named(const char *name, spelling *guess);
symbolic aggregate_lower(spec *s, const aggregate *which, const expression *call);

symbolic comparisons_lower(spec *s, const expression *chain);
symbolic function_lower(spec *s, const expression *call);

#endif
