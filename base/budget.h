/* Work is counted in ticks, each roughly one memory access (a few nanoseconds).
 *
 * Heuristics read only `work`, so runs repeat exactly. The clock and the interrupt flag are polled
 * every few thousand ticks and can only stop the work. Once stopped, a budget stays so until
 * `budget_start`.
 */
#ifndef SONDE_BASE_BUDGET_H
#define SONDE_BASE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { STOP_NONE, STOP_TIME, STOP_WORK, STOP_CONFLICTS, STOP_INTERRUPT } stop_reason;

typedef struct {
    uint64_t work;           /* only ever grows */
    uint64_t next_poll;      /* the value of `work` at which the limits are next looked at */
    uint64_t work_limit;     /* a value of `work`, or 0 */
    uint64_t conflicts_left; /* until the work stops, or 0 for no such limit */
    double deadline;         /* a value of `budget_clock`, or 0 */
    bool (*go_on)(void *);   /* or null; asked now and then, and false counts as an interrupt */
    void *watcher;           /* its argument */
    double next_question;    /* a value of `budget_clock`, or 0 before the first poll */
    struct tracer *tracer;   /* or null; it is told what the work is spent on */
    stop_reason stopped;
    bool paused;             /* no limit holds for now: for handing over what was found in time */
    atomic_bool interrupted; /* safe to set from a signal handler or another thread */
} budget;

/* Allows this much more time and work from now on; 0 means no limit. Leaves `interrupted` alone. */
void budget_start(budget *b, double seconds, uint64_t ticks);

/* Looks at the limits now, and returns whether the work must stop. */
bool budget_poll(budget *b);

static inline void budget_count_conflict(budget *b)
{
    if (b->conflicts_left > 0 && --b->conflicts_left == 0 && b->stopped == STOP_NONE) {
        b->stopped = STOP_CONFLICTS;
        b->next_poll = 0;
    }
}

/* Why the work stopped: "timeout", "work limit", "conflict limit" or "interrupted". */
const char *budget_reason(const budget *b);

/* Seconds on a monotonic clock. For limits and reports, never for heuristics. */
double budget_clock(void);

#endif
