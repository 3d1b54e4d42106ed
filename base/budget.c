#include "base/budget.h"

#include <time.h>

/* Often enough to stop within a millisecond or so, seldom enough for the clock to cost nothing. */
enum { TICKS_BETWEEN_POLLS = 8192 };

double budget_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void budget_start(budget *b, double seconds, uint64_t ticks)
{
    b->deadline = seconds > 0 ? budget_clock() + seconds : 0;
    b->work_limit = ticks > 0 && ticks < UINT64_MAX - b->work ? b->work + ticks : 0;
    b->stopped = STOP_NONE;
    b->suspended = false;
    b->next_poll = b->work;
}

static stop_reason limit_reached(budget *b)
{
    if (atomic_load_explicit(&b->interrupted, memory_order_relaxed))
        return STOP_INTERRUPT;
    if (b->work_limit && b->work >= b->work_limit)
        return STOP_WORK;
    if (b->deadline > 0 && budget_clock() >= b->deadline)
        return STOP_TIME;
    return STOP_NONE;
}

bool budget_poll(budget *b)
{
    if (b->suspended)
        return false;
    if (b->stopped == STOP_NONE)
        b->stopped = limit_reached(b);
    if (b->stopped != STOP_NONE) {
        b->next_poll = 0;
        return true;
    }
    b->next_poll = b->work + TICKS_BETWEEN_POLLS;
    if (b->work_limit && b->next_poll > b->work_limit)
        b->next_poll = b->work_limit;
    return false;
}

const char *budget_reason(const budget *b)
{
    switch (b->stopped) {
    case STOP_TIME:
        return "timeout";
    case STOP_INTERRUPT:
        return "interrupted";
    default:
        return "work limit";
    }
}
