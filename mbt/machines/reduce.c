/* Shrinks a suite to the tests that its goals need, within a number of steps. */
#include "base/heap.h"
#include "mbt/machines/suite.h"

static void keep_only(suite *s, const bool *kept)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->tests.count; i++)
        if (kept[i])
            s->tests.items[count++] = s->tests.items[i];
    s->tests.count = count;
}

static double gain_per_step(const test *t, const uint32_t *uses)
{
    uint32_t gain = 0;
    vec_each (m, &t->milestones)
        gain += uses[m->goal] == 0;
    return gain / (t->steps.count + 1.0);
}

/* Ends the test at the last new goal that it reaches within so many steps. */
static void shorten(test *t, const uint32_t *uses, uint64_t steps)
{
    while (t->milestones.count > 0 &&
           (vec_last(&t->milestones).steps > steps || uses[vec_last(&t->milestones).goal] > 0))
        t->milestones.count--;
    t->steps.count = t->milestones.count > 0 ? vec_last(&t->milestones).steps : 0;
}

/* Greedy set cover. A gain only falls, so it is brought up to date when its test is on top. */
static void choose_tests(suite *s, pool *p, uint32_t *uses, bool *kept, uint64_t steps_left)
{
    heap best = {0};
    for (uint32_t i = 0; i < s->tests.count; i++)
        heap_set(p, &best, i, gain_per_step(&s->tests.items[i], uses));
    while (!heap_is_empty(&best)) {
        double expected = best.entries.items[0].priority;
        uint32_t i = heap_pop(&best);
        test *t = &s->tests.items[i];
        if (t->steps.count > steps_left)
            shorten(t, uses, steps_left);
        double gain = gain_per_step(t, uses);
        if (gain > 0 && gain < expected) {
            heap_set(p, &best, i, gain);
        } else if (gain > 0) {
            kept[i] = true;
            steps_left -= t->steps.count;
            vec_each (m, &t->milestones)
                uses[m->goal]++;
        }
    }
}

static bool adds_nothing(const test *t, const uint32_t *uses)
{
    vec_each (m, &t->milestones)
        if (uses[m->goal] == 1)
            return false;
    return true;
}

void suite_reduce(suite *s, goal_set *goals, uint64_t max_steps)
{
    pool *p = pool_new(s->pool);
    uint32_t *uses = pool_array(p, uint32_t, goals->goals.count);
    bool *kept = pool_array(p, bool, s->tests.count);
    choose_tests(s, p, uses, kept, max_steps);
    for (uint32_t i = 0; i < s->tests.count; i++) {
        if (kept[i] && adds_nothing(&s->tests.items[i], uses)) {
            kept[i] = false;
            vec_each (m, &s->tests.items[i].milestones)
                uses[m->goal]--;
        }
    }
    keep_only(s, kept);
    for (uint32_t i = 0; i < goals->goals.count; i++) {
        if (goals->goals.items[i].status == GOAL_COVERED && uses[i] == 0) {
            goals->goals.items[i].status = GOAL_OPEN;
            s->cut_goals++;
        }
    }
    pool_free(p);
}
