/* What coverage means, for machines and dataflow models alike. */
#ifndef SONDE_MBT_COVERAGE_H
#define SONDE_MBT_COVERAGE_H

typedef enum {
    GOAL_OPEN,        /* a limit on time or work ended the search for it */
    GOAL_COVERED,     /* a test reaches it */
    GOAL_UNREACHABLE, /* proved: no test of any length does */
    GOAL_NOT_REACHED, /* no test within the depth does; a longer one may */
} goal_status;

enum { GOAL_STATUS_COUNT = GOAL_NOT_REACHED + 1 };

#endif
