/* Unions: a value of one of several types, its *cases*.
 *
 * JSON shows only the value, so the value must say which case it has. It has the first case whose
 * form and declared limits it meets. A declaration keeps each case clear of the values of those
 * before it, so that each value is one row of slots, and refuses cases for which it cannot.
 */
#ifndef SONDE_TERMS_BUILDER_UNION_H
#define SONDE_TERMS_BUILDER_UNION_H

#include "terms/builder/builder.h"

/* ---- union.c ---- */

typedef struct {
    const data_type *type;
    const char *name; /* for paths and reports; null to call it by its type */
} union_case;

/* Cases that are unions give their own cases, and an optional one makes the whole optional. If just
 * one case is left, that is the result. There is at least one. */
const data_type *type_union(problem_builder *pb, const union_case *cases, uint32_t count,
                            place where);

/* `type_common`, where `a` is a union and `b` is not optional. */
const data_type *union_common(problem_builder *pb, const data_type *a, const data_type *b,
                              place where);

/* When the union has this case. `symbolic_member` reads it without asking that. */
term union_has_case(problem_builder *pb, symbolic whole, uint32_t index);

/* The value, which has the type of that case, as a value of the union. */
symbolic union_with_case(problem_builder *pb, const data_type *type, uint32_t index, symbolic v,
                         place where);

/* `results` has something for each case, or a null type. This is the one for the case that the
 * union has, and is not defined where there is none. Its type is null if all of theirs are. */
symbolic union_select(problem_builder *pb, symbolic whole, const symbolic *results, place where);

/* It is none in the cases that lack it. Its type is null if all do. */
symbolic union_member(problem_builder *pb, symbolic whole, const char *name, place where);

typedef uint32_t kind_set;

#define KIND(kind) ((kind_set)1 << (kind))
#define NUMBER_KINDS (KIND(TYPE_INT) | KIND(TYPE_DECIMAL) | KIND(TYPE_REAL))
#define MOMENT_KINDS (KIND(TYPE_DATE) | KIND(TYPE_TIME) | KIND(TYPE_DATETIME))
#define COLLECTION_KINDS (KIND(TYPE_LIST) | KIND(TYPE_MAP))

/* `symbolic_unwrap`; and of a union with cases of these kinds, the value in just those cases. */
symbolic symbolic_narrow(problem_builder *pb, symbolic v, kind_set kinds);

/* `symbolic_convert` and `symbolic_compare`, where a side is a union and none is optional. The
 * first has a null type if no case fits. */
symbolic union_convert(problem_builder *pb, symbolic v, const data_type *to, place where);
term union_compare(problem_builder *pb, const char *relation, symbolic a, symbolic b, place where);

/* ---- overlap.c ---- */

/* What the JSON of `v` is when it is read as a `to`; not defined where it is no valid one. It takes
 * for granted that `v` keeps its own limits, and refuses types for which it cannot say. */
symbolic symbolic_reread(problem_builder *pb, symbolic v, const data_type *to, place where);

/* That the value of a case is no valid value of an earlier one. With `spare_elements`, nor of a
 * later one if it breaks its own limits, so that an invalid row stays invalid when it is read. Sets
 * the flag if two cases have a number and a text in the same place, whatever their limits. */
term union_case_is_own(problem_builder *pb, symbolic whole, uint32_t index, bool *needs_json_types,
                       place where);

/* That the value of a case is a valid value of another one. */
term union_fits_other_case(problem_builder *pb, symbolic whole, uint32_t index, place where);

#endif
