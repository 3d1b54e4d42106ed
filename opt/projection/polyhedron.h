/* Model-based projection (Bjørner and Janota, 2015): a convex polyhedron of solutions around one
 * model, and the values that one term takes in it.
 *
 * Invariant: every point that satisfies the relations, with whole numbers for the whole axes,
 * extends to a solution of the formulas that it was made from; and `value` is such a point.
 */
#ifndef SONDE_OPT_PROJECTION_POLYHEDRON_H
#define SONDE_OPT_PROJECTION_POLYHEDRON_H

#include "analysis/intervals.h"
#include "terms/model.h"

typedef struct {
    num coefficient;
    uint32_t axis;
} summand;

typedef enum { IS_AT_MOST_ZERO, IS_BELOW_ZERO, IS_ZERO } relation_kind;

typedef struct {
    const summand *summands; /* by ascending axis, with no zero coefficient */
    uint32_t count;
    relation_kind kind;
    num constant;
} relation;

typedef struct {
    num value;
    bool whole;
} axis;

typedef vec(relation) relation_vec;

typedef struct {
    pool *pool;
    arena numbers;
    vec(axis) axes;
    relation_vec relations;
    bool policy_mattered; /* to the last projection */
} polyhedron;

/* A strided interval: the numbers in a range that are `phase` plus a multiple of `stride`; all of
 * them if that is 0. */
typedef struct {
    interval range; /* with a stride, a finite end is closed and is one of the numbers */
    num stride, phase;
} strided_interval;

/* The polyhedron in which the formulas hold for the same reasons as in the model. Axis 0 is the
 * numeric term `subject`. Whatever is not linear keeps the value that it has, unless
 * `strings_grow`. */
polyhedron *polyhedron_around(pool *p, model *m, const term *formulas, uint32_t count, term subject,
                              bool strings_grow);

/* Where the projection is not one strided interval, this says which part of it to give: the
 * unbroken run around the model's value, or the values at equal distances from it. */
typedef enum { PREFER_RUN, PREFER_STRIDE } projection_policy;

/* Values that axis 0 takes in the polyhedron, among them the model's. After `work` ticks it gives
 * only that one. Numbers live in the polyhedron. */
strided_interval polyhedron_project(polyhedron *r, projection_policy policy, uint64_t work);

#endif
