/* What the files that lower expressions share among themselves. */
#ifndef SONDE_FORMATS_SONDE_LOWER_H
#define SONDE_FORMATS_SONDE_LOWER_H

#include "formats/sonde/modules.h"
#include "terms/builder/union.h"

/* ---- read.c ---- */

/* Reads the whole text as a data file. */
void spec_read_statements(spec *s, problem *into);

/* ---- scope.c ---- */

/* Binds a name of the file, which must be new. */
void spec_define(spec *s, const lexeme *name, meaning_kind kind, symbolic v);

void spec_suggest_names(const spec *s, spelling *guess, bool types);

/* ---- phrases.c ---- */

/* Begins a rule or a definition, to which the next phrases are credited. */
void spec_begin_statement(spec *s);

void spec_note_phrase(spec *s, term formula, const char *words);
void spec_note_operand(spec *s, symbolic v, const expression *e);

/* For `element`, which `e` has read from a collection. If that is a constant table, the words for
 * the element mean the disjunction of its entries; see `table_entries`. */
void spec_note_lookup(spec *s, symbolic table, symbolic key, symbolic element, const expression *e);

/* Gives the words to each floor that the rounded number was lowered to. */
void spec_note_rounding(spec *s, term rounded, const char *words, phrase_kind kind);

/* For the result of a bit operator, which the tokens from `first` to before `end` spell. */
void spec_note_bits(spec *s, symbolic result, const lexeme *first, const lexeme *end);

/* For the formula that `symbolic_compare` has just returned, and the bounds that make it up.
 * `of_truths` says that its operands are conditions themselves. */
void spec_note_comparison(spec *s, term formula, const char *words, bool of_truths);

/* ---- read_type.c, unions.c ---- */

/* A type that has no `|`, except inside it. */
const data_type *spec_read_single_type(spec *s);

/* The type that the user has given this name, or null. A variable does not hide it. */
const meaning *spec_find_type(const spec *s, const char *name);

/* A `type_start_test`, whose context is a spec. */
bool spec_starts_type(void *context, const lexeme *t);

/* `right` is what follows `is`. */
term spec_lower_is(spec *s, symbolic v, const expression *right);

/* Whether `e` is a name that `is` would take for a case of the type. */
bool spec_names_case(spec *s, const data_type *t, const expression *e);

symbolic spec_lower_union_member(spec *s, symbolic whole, const lexeme *name);

/* `spec_lower` for a value that is to get this type. The branches of an `if` and the elements of a
 * list may then be of different cases of a union. */
symbolic spec_lower_towards(spec *s, const expression *e, const data_type *type);

/* ---- quoted_names.c ---- */

/* Whether it is a string with the name of a variable that was declared in quotes. The second
 * refuses such a string, and is for places where a constant makes no sense. */
bool spec_spells_variable(spec *s, const expression *e);
void spec_refuse_spelled_variable(spec *s, const expression *e);

/* Refuses an unknown word with which such a name starts, as `content` in content-type. */
void spec_refuse_start_of_name(spec *s, const char *word, place where);

/* Whether it is a literal, or a set or range of them. */
bool expression_is_literal(const expression *e);

/* ---- lower.c, comparisons.c, aggregates.c, functions.c ---- */

/* Unwrapped, and refused unless it is of this kind. */
symbolic spec_lower_kind(spec *s, const expression *e, type_kind kind);

/* For `v`, the value of `e`, if it is a constant. In a loop, one that rests on the loop's variable
 * passes, since a condition may keep that turn out. */
void spec_refuse_negative(spec *s, symbolic v, const expression *e, const char *what);

/* Null unless the call is to `sum`, `count`, `all`, `any`, `distinct`, `min` or `max`. */
typedef struct aggregate aggregate;
const aggregate *aggregate_named(const char *name, spelling *guess);
symbolic aggregate_lower(spec *s, const aggregate *which, const expression *call);

/* Calls `visit` for each turn of a SYNTAX_EACH, with its names bound. The guard says in which rows
 * there is such a turn. */
void spec_each_turn(spec *s, const expression *each, void (*visit)(void *user, term guard),
                    void *user);

symbolic comparisons_lower(spec *s, const expression *chain);
symbolic function_lower(spec *s, const expression *call);

#endif
