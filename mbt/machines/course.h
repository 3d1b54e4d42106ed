/* A course is a concrete run of the model, which grows and shrinks at its end. */
#ifndef SONDE_MBT_MACHINES_COURSE_H
#define SONDE_MBT_MACHINES_COURSE_H

#include "mbt/machines/picker.h"
#include "mbt/machines/suite.h"

typedef struct {
    pool *pool;
    const transition_system *sys;
    picker picker;
    arena memory; /* of the rows and states; it is cleared only by `course_start` */
    action_vec path;
    vec(const value *) rows;   /* by action */
    vec(const value *) states; /* before each action, and after the last */
    uint32_t length;           /* the actions that are steps */
    uint64_t taste;            /* decides which moves random steps favour; 0 for none */
    bool is_eager;             /* random steps send inputs before outputs that are due */
    index_vec moves;
} course;

course *course_new(pool *p, const transition_system *sys, const suite_request *request);

void course_start(course *c);

/* Keeps the first `count` actions. */
void course_cut(course *c, uint32_t count);

/* Appends the action with this row, or with picked values if that is null. False, with no change,
 * if the values do not fit. The locations must allow the action. */
bool course_take(course *c, action a, const value *row);

/* Appends a step by the weights of the transitions. False if it finds none. */
bool course_wander(course *c);

/* Appends the outputs that are due, within a depth. */
void course_drain(course *c, uint32_t depth);

/* Starts again with the first steps of a test that was made. */
void course_replay(course *c, const test *t, uint32_t steps);

/* Appends the course's steps to `t`, in the suite's memory. */
void course_write(const course *c, suite *s, test *t);

static inline const value *course_state(const course *c)
{
    return vec_last(&c->states);
}

#endif
