/* Covering arrays under rules: few valid rows that hold every feasible *combination*, which is a
 * level for each of `strength` different factors.
 *
 * A *factor* splits the solutions of the rules into *levels*. A row here is a level for each
 * factor, and it is valid if some solution has those levels. What a level means in the user's
 * columns is for the caller to know.
 *
 *     covering *c = covering_new(pool, terms, &request);
 *     covering_keep(c, given);     // for each row that the user has
 *     covering_build(c);
 *     covering_shrink(c, effort);
 *
 * Work is counted, so the rows depend on the request alone.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_COVERING_H
#define SONDE_QUERY_COVERING_ARRAY_COVERING_H

#include "sat/sat.h"
#include "terms/value.h"

enum { MAX_STRENGTH = 6, COVER_MAX_EFFORT = 10, COVER_USUAL_EFFORT = 5 };

#define MAX_COMBINATIONS 50000000
#define ANY_LEVEL UINT32_MAX

typedef struct {
    const term *levels; /* formulas, of which every solution meets exactly one */
    uint32_t level_count;

    /* The variables to which each level gives one value, if there are any. Rules on such variables
     * alone need no solver. */
    const term *variables;
    uint32_t variable_count;
    const value *values; /* of variable v in level l: values[l * variable_count + v] */
} covering_factor;

/* Numbers of combinations. The four parts add up to `total`. */
typedef struct {
    uint64_t total;
    uint64_t covered;
    uint64_t infeasible; /* proved so */
    uint64_t undecided;  /* the solver gave up on them */
    uint64_t open;       /* not looked at yet */
    uint64_t least_rows; /* after `covering_build`: no suite has fewer */
} covering_tally;

typedef struct {
    const term *rules;
    uint32_t rule_count;
    const covering_factor *factors;
    uint32_t factor_count;
    uint32_t strength; /* from 1 to the number of factors */
    uint64_t seed;

    /* Called now and then, if it is not null. Shrinking has begun when nothing is open. */
    void (*progress)(void *user, const covering_tally *tally, uint32_t row_count);

    /* Null if the rules alone say which rows are valid. Otherwise valid rows meet them, but this
     * has the last word: whether one has these levels. If so, it puts that row's in place of
     * ANY_LEVEL. */
    answer (*complete)(void *user, uint32_t *levels);
    void *user;
} covering_request;

typedef struct covering covering;

/* The number of combinations, or UINT64_MAX if that is too many to count. At most MAX_COMBINATIONS
 * may be given to `covering_new`. */
uint64_t covering_size(const covering_factor *factors, uint32_t count, uint32_t strength);

/* In a child pool of `parent`. What the request points to must last. A limit unwinds. */
covering *covering_new(pool *parent, term_store *ts, const covering_request *request);
void covering_free(covering *c);

/* Before building: adds a valid row that is never changed or dropped. */
void covering_keep(covering *c, const uint32_t *levels);

/* Before building: how many open combinations such a row would cover. */
uint64_t covering_gain(covering *c, const uint32_t *levels);

/* Adds rows until no combination is open. False if a limit came first; the rows so far are valid.
 * If the rules have no solution, there are no rows. */
bool covering_build(covering *c);

/* After building: looks for fewer rows that cover the same. Each step of effort, from 0 up to
 * COVER_MAX_EFFORT, allows some times more work. False if a limit ended it; the rows are whole even
 * so. */
bool covering_shrink(covering *c, uint32_t effort);

/* The kept rows come first, in their order. */
uint32_t covering_row_count(const covering *c);
const uint32_t *covering_row(const covering *c, uint32_t index);

covering_tally covering_count(const covering *c);

/* The factors ascend. It returns false to end the visits. */
typedef bool (*combination_visitor)(void *user, const uint32_t *factors, const uint32_t *levels);

/* After building: each feasible combination that the kept rows lack; and each that was tried and
 * not decided. */
void covering_each_missed(covering *c, combination_visitor visit, void *user);
void covering_each_undecided(covering *c, combination_visitor visit, void *user);

/* How many combinations the kept rows cover. */
uint64_t covering_kept_count(const covering *c);

#endif
