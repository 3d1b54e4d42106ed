/* A convex region of solutions around one model, and its shadow on one variable.
 *
 * Invariant: every point that satisfies the relations, with whole numbers for the whole axes,
 * extends to a solution of the formulas that the region was made from; and `value` is such a point.
 */
#ifndef SONDE_OPT_PROJECTION_REGION_H
#define SONDE_OPT_PROJECTION_REGION_H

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
    bool policy_mattered; /* to the last shadow */
} region;

/* The numbers in a range that are `phase` plus a multiple of `stride`; all of them if that is 0. */
typedef struct {
    interval range; /* with a stride, a finite end is closed and is one of the numbers */
    num stride, phase;
} stretch;

/* The region in which the formulas hold for the same reasons as in the model. Axis 0 is the numeric
 * term `subject`. Whatever is not linear keeps the value that it has, unless `strings_grow`. */
region *region_around(pool *p, model *m, const term *formulas, uint32_t count, term subject,
                      bool strings_grow);

/* Where the shadow is not one stretch, this says whether to follow a stride or a run. */
typedef enum { PREFER_RUN, PREFER_STRIDE } shadow_policy;

/* Values that axis 0 takes in the region, among them the model's. After `work` ticks it gives
 * only that one. Numbers live in the region. */
stretch region_shadow(region *r, shadow_policy policy, uint64_t work);

#endif
