/* The order of online tests. Planned tests head for the transitions, and then for the other goals
 * that are still open. Walks come between those, and go on once there is nothing left to plan.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_CAMPAIGN_H
#define SONDE_MBT_MACHINES_ONLINE_CAMPAIGN_H

#include "mbt/machines/online/cues.h"
#include "mbt/machines/online/walk.h"

typedef struct {
    dialogue *dialogue;
    goal_set *goals;
    suite_request request;
    forecaster forecaster;
    online_walker *walker;
    replay replay;

    pool *plan_pool; /* or null */
    suite plans;
    uint32_t next_plan, rounds;
    uint32_t walks_due;   /* before the next planned test */
    uint32_t passed_over; /* inputs of the last test that the model had no place for */
} campaign;

campaign *campaign_new(pool *p, goal_set *goals, system_link link, const suite_request *request);

/* These run a whole test that has begun, and mark the goals that it covers. They send no input
 * after `max_steps` steps. */
void campaign_next_test(campaign *c, uint64_t max_steps);
void campaign_play(campaign *c, const test *planned, uint64_t max_steps);

#endif
