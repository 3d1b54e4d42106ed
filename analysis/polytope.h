/* A small group of integers and Booleans under linear comparisons, solved without a search.
 *
 * Its formulas fall into a few *cases*, each a conjunction of inequalities and equations. In a
 * case, the variables are eliminated from the last to the first (Fourier, 1826; Motzkin, 1936).
 * What remains is a triangle: the conditions of each variable have only earlier ones beside it.
 *
 * Invariant: a point is a solution of the case just when it meets every condition. A start of a
 * point that meets the conditions so far can be completed in reals, but not always in integers.
 */
#ifndef SONDE_ANALYSIS_POLYTOPE_H
#define SONDE_ANALYSIS_POLYTOPE_H

#include "analysis/components.h"

enum { MAX_POLYTOPE_VARIABLES = 32, MAX_POLYTOPE_CHOICES = 6 };

/* constant + the sum of coefficients[i] * variable i is at most 0, or is 0. */
typedef struct linear_condition {
    struct linear_condition *next; /* of the same last variable */
    bool is_equation;
    int64_t constant;
    int64_t coefficients[];
} linear_condition;

typedef struct {
    const components *components;
    const group *group;
    arena *data;
    uint32_t count;
    term variables[MAX_POLYTOPE_VARIABLES];

    /* By last variable. One that has an equation has nothing else, once it is eliminated. */
    linear_condition *conditions[MAX_POLYTOPE_VARIABLES];
    bool is_empty;

    /* The case: which way it goes at each choice, in the order in which they are met. */
    struct {
        uint32_t taken, ways;
    } choices[MAX_POLYTOPE_CHOICES];
    uint32_t choice_count, choices_met;

    int32_t steps_left; /* for all cases; negative once the group has turned out not to suit */
} polytope;

/* `order` lists the group's members. False if they do not suit. */
bool polytope_start(polytope *p, components *st, const group *g, const uint32_t *order);

/* Reads the present case and makes its triangle. False if the group does not suit. */
bool polytope_solve_case(polytope *p);

/* False after the last. */
bool polytope_next_case(polytope *p);

/* An open end is INT64_MIN or INT64_MAX. */
typedef struct {
    int64_t low, high;
} whole_range;

/* The values that the conditions of a variable allow, given the earlier ones of the point. */
whole_range polytope_range(polytope *p, uint32_t variable, const int64_t *point);

/* The same, given only a range for each earlier variable. */
whole_range polytope_hull(polytope *p, uint32_t variable, const whole_range *box);

static inline bool whole_range_is_finite(whole_range r)
{
    return r.low != INT64_MIN && r.high != INT64_MAX;
}

/* The lexicographically least or greatest solution of any case. If the result is false and the
 * group still suits, there is none. */
bool polytope_find_extreme(polytope *p, bool greatest, int64_t *best);

static inline bool polytope_suits(const polytope *p)
{
    return p->steps_left >= 0;
}

static inline value polytope_value(const polytope *p, uint32_t variable, int64_t n)
{
    bool is_truth = sort_of(p->components->terms, p->variables[variable]) == SORT_BOOL;
    return is_truth ? value_bool(n != 0) : value_number(num_of(n));
}

#endif
