/* What a suite comes to as a whole, for machines and dataflow models alike. */
#ifndef SONDE_MBT_REPORT_H
#define SONDE_MBT_REPORT_H

#include "mbt/dataflow/suite.h"
#include "mbt/machines/replay.h"

/* Of one test or many, from best to worst. A suite has the worst of its tests. */
typedef enum { SUITE_PASSES, SUITE_OPEN, SUITE_FAILS } suite_verdict;

typedef struct {
    uint32_t tests;
    uint64_t steps, hidden_steps;
    uint32_t goals, by_status[GOAL_STATUS_COUNT];
    bool checks_nothing;   /* goals are missed, and no test has a step that a tester could see */
    suite_verdict verdict; /* on the making of the suite: open if a longer search may do better */
} suite_summary;

suite_summary summarize_machine_suite(const suite *made, const goal_set *goals);

/* `is_stopped` says that a limit ended the search. */
suite_summary summarize_flow_suite(const sequence_vec *tests, const flow_goal_vec *goals,
                                   bool is_stopped);

/* Of the tests so far and one more. */
suite_verdict suite_verdict_with(suite_verdict so_far, verdict v);

/* Those that are not hidden. */
uint32_t test_visible_steps(const test *t);

/* A log without steps checks nothing. A planned test without steps is no such case: it is for a
 * goal that is met at the start. */
bool test_is_empty_log(const test *t);
bool suite_is_empty_log(const suite *tests);

#endif
