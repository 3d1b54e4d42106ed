#include "base/budget.h"

#include <time.h>

/* Often enough to stop within a millisecond or so, seldom enough for the clock to cost nothing. */
enum { TICKS_BETWEEN_POLLS = 8192 };

/* A watcher may have to wait for an interpreter's lock, so it is asked only as often as a person
 * who presses Ctrl-C would notice. */
static const double SECONDS_BETWEEN_QUESTIONS = 0.02;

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
    b->conflicts_left = 0;
    b->stopped = STOP_NONE;
    b->paused = false;
    b->next_poll = b->work;
    b->next_question = 0;
}

static bool watcher_objects(budget *b)
{
    bool is_first = b->next_question == 0;
    if (!is_first && budget_clock() < b->next_question)
        return false;
    bool objects = !is_first && !b->go_on(b->watcher);
    b->next_question = budget_clock() + SECONDS_BETWEEN_QUESTIONS;
    return objects;
}

static stop_reason limit_reached(budget *b)
{
    if (b->go_on && watcher_objects(b))
        b->interrupted = true;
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
    if (b->paused)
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
    case STOP_CONFLICTS:
        return "conflict limit";
    default:
        return "work limit";
    }
}
