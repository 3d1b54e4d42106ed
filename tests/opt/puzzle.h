/* Small random problems, with every point of their box judged by the evaluator. */
#ifndef SONDE_TESTS_OPT_PUZZLE_H
#define SONDE_TESTS_OPT_PUZZLE_H

#include "base/random.h"
#include "terms/model.h"
#include "terms/problem.h"

enum { PUZZLE_SLOTS = 3 };

typedef struct {
    value values[PUZZLE_SLOTS];
    uint32_t broken; /* a bit for each constraint that fails */
} point;

/* Structural constraints keep each slot in a box: integers, halves of a real, or a Boolean. */
typedef struct {
    pool *pool;
    term_store *terms;
    rng random;
    problem problem;
    model *model;
    arena numbers;
    vec(point) points, solutions;
} puzzle;

/* In a child pool. */
puzzle *puzzle_new(pool *parent, uint64_t seed);

term puzzle_sum(puzzle *z);
term puzzle_formula(puzzle *z, int depth);

/* These bind the puzzle's model to the row. A Boolean counts as 0 or 1. */
num puzzle_number(puzzle *z, const value *row, term t);
bool puzzle_holds(puzzle *z, const value *row, term formula);
uint32_t puzzle_broken(puzzle *z, const value *row);

#endif
