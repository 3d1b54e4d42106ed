/* Checks a test or a log against the model, without the solver. */
#ifndef SONDE_MBT_MACHINES_REPLAY_H
#define SONDE_MBT_MACHINES_REPLAY_H

#include "mbt/machines/tracker.h"

typedef enum {
    VERDICT_ALLOWED,
    VERDICT_NOT_ALLOWED,
    VERDICT_UNDECIDED,  /* no tracked state allows a step, but not all states could be tracked */
    VERDICT_UNFINISHED, /* every step is allowed, but the log ends with an output due */
} verdict;

typedef struct {
    tracker tracker;
    vec(layer) layers; /* before the first step, and after each that is allowed and not hidden */
    uint32_t layer_count;
    uint32_t stopped_at; /* the position in the test of the step that is not allowed */
    uncertainty doubt;   /* what left the verdict open */
    vec(bool *) on_run;  /* by layer and state: some run through it gets to the last layer */
    layer ahead;         /* what may follow the end of a log */
    arena marks;
} replay;

replay replay_in(pool *p, const transition_system *sys);

/* Follows the steps, up to the first that no tracked state allows. */
verdict replay_run(replay *r, const test *t);

/* `replay_run`, and for a log also whether it may end there. The tracker must keep its edges. */
verdict replay_judge(replay *r, const test *t);

/* Marks as covered the goals on any run that fits all the allowed steps. */
void replay_cover(replay *r, goal_set *goals);

/* The transitions that such runs take for the step that leads to a layer, in ascending order. */
void replay_transitions(const replay *r, uint32_t layer_index, index_vec *transitions);

/* Calls `visit` with each move and row that the model can give as an output in a layer, until it
 * returns false. At most `limit` rows are given for a move in one state. Returns whether those were
 * all. */
typedef bool (*output_visitor)(void *context, const step *output);
bool each_output(tracker *t, const layer *l, uint32_t limit, output_visitor visit, void *context);

#endif
