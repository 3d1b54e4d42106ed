/* The making of a suite. `draft.c` grows one test at a time, and `generate.c` decides which. */
#ifndef SONDE_MBT_MACHINES_GENERATOR_H
#define SONDE_MBT_MACHINES_GENERATOR_H

#include "mbt/machines/concretize.h"
#include "mbt/machines/interpreter.h"
#include "mbt/machines/search.h"

typedef struct {
    pool *pool;
    env *env;
    const transition_system *sys;
    const suite_request *request;
    goal_set *goals;
    suite *suite;
    space *space;
    reached_states *reached;
    searcher *searcher;
    concretizer *concretizer;
    interpreter *interpreter;
    course *course; /* of concrete walks */
    rng random;
    bool *wanted;      /* by goal: no test or draft has it yet, and it may be reachable */
    uint32_t *last_in; /* by goal: the number of the last test that reached it */
    uint32_t test_number;
    uint64_t visits_left; /* for all the searches for single goals */
    int64_t *allowances;  /* by goal, two: what is left for dear steps forward and backward */
    bool has_wandered;
    term *invariants; /* by location */

    /* The draft: a path that has values, though none are chosen yet. */
    action_vec path;
    region_id end;
    uint32_t length;
    bool is_closed; /* it ends in an unspecified input */
} generator;

/* A point in the draft, to which it can go back. */
typedef struct {
    uint32_t actions, length;
    region_id end;
} draft_mark;

static inline draft_mark draft_here(const generator *g)
{
    return (draft_mark){g->path.count, g->length, g->end};
}

static inline void draft_rewind(generator *g, draft_mark mark)
{
    g->path.count = mark.actions;
    g->length = mark.length;
    g->end = mark.end;
}

void draft_start(generator *g);

/* Searches on from the end of the draft, and appends what it finds. It fills in the request's
 * start, depth and wanted goals. */
search_result draft_search(generator *g, search_request request);

/* Makes the draft follow a path from the initial region. False if a check on the way fails. */
bool draft_follow(generator *g, const action_vec *path);

/* Appends the way to a nearby wanted goal. `banned` is by move, and may be null. */
bool draft_sweep(generator *g, const bool *banned, bool may_refuse);

/* Appends nearby goals while there are any, and then the outputs that are due. */
void draft_extend(generator *g);

/* Makes the draft a random walk, up to its last wanted goal. False if it met none. */
bool draft_walk(generator *g);

/* Whether a random walk from the end of the draft gets far. The draft stays as it is. */
bool draft_can_go_on(generator *g);

/* Adds one long test to the suite. */
void draft_tour(generator *g);

/* Adds the draft to the suite, and marks what it covers. False if no values were found. */
bool draft_finish(generator *g);

/* The same for the generator's course, whose values it keeps unless the request asks for others. */
bool draft_adopt(generator *g);

/* The same, always with the course's own values. */
bool draft_keep_course(generator *g);

/* Appends a way that starts at one of the course's locations, if picked values fit it. */
bool wander_by_way(generator *g, const way *w);

/* Adds tests for the faults that the suite misses, and gives it its `faults`. */
void hunt_faults(generator *g);

/* Adds tests for those open goals that concrete walks come upon. */
void wander_for_goals(generator *g);

/* Adds a few random walks, within a small budget of steps and work. */
void wander_for_variety(generator *g);

/* Adds a copy of the test at this index with other values. */
void repeat_test(generator *g, uint32_t index);

#endif
