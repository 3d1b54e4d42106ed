/* Makes each run as a fresh process would, and remembers it. */
#include "tune/tuner.h"

#include "base/sort.h"

static uint32_t index_of_setting(tuner *t, const options *setting)
{
    uint64_t hash = hash_bytes(setting, sizeof *setting);
    map_cursor known = map_find(&t->setting_of_hash, hash);
    for (uint32_t i; (i = map_next(&known)) != MAP_NONE;)
        if (memcmp(&t->settings.items[i], setting, sizeof *setting) == 0)
            return i;
    vec_push(t->pool, &t->settings, *setting);
    map_add(t->pool, &t->setting_of_hash, hash, t->settings.count - 1);
    return t->settings.count - 1;
}

tune_run tuner_recall(tuner *t, const options *setting, uint32_t instance)
{
    uint32_t index = map_get(&t->run_of, map_pair(index_of_setting(t, setting), instance));
    return index == MAP_NONE ? (tune_run){.end = RUN_CAPPED} : t->runs.items[index];
}

uint64_t tuner_work_on(tuner *t, const options *setting, const index_vec *instances)
{
    uint64_t work = 0;
    vec_each (instance, instances)
        work += tuner_recall(t, setting, *instance).work;
    return work;
}

static int compare_by_work(const void *a, const void *b, void *works)
{
    uint64_t first = ((const uint64_t *)works)[*(const uint32_t *)a];
    uint64_t second = ((const uint64_t *)works)[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

void tuner_sort_by_work(tuner *t, const options *setting, index_vec *instances)
{
    uint64_t *works = pool_array(t->pool, uint64_t, t->request->instance_count);
    vec_each (instance, instances)
        works[*instance] = tuner_recall(t, setting, *instance).work;
    sort_items(t->pool, instances->items, instances->count, sizeof(uint32_t), compare_by_work,
               works);
    pool_release(t->pool, works, t->request->instance_count * sizeof *works);
}

/* ---- A new run ---- */

/* What a run may change in the environment. */
typedef struct {
    counters counters;
    uint64_t work, work_limit;
    double deadline;
    size_t memory_limit;
    struct tracer *tracer;
} outer_state;

/* Heuristics may look at all the work and counts so far, so those start from 0. A trace of
 * thousands of runs would be of no use. */
static outer_state enter_run(env *e, const options *setting, uint64_t cap)
{
    budget *b = &e->budget;
    outer_state outer = {e->counters, b->work,         b->work_limit,
                         b->deadline, e->memory.limit, b->tracer};
    if (b->work_limit > 0 && b->work_limit - b->work < cap)
        cap = b->work_limit - b->work;
    b->work = 0;
    b->tracer = NULL;
    budget_start(b, 0, cap);
    b->deadline = outer.deadline;
    e->options = *setting;
    e->counters = (counters){0};
    e->failure.kind = FAILURE_NONE;
    return outer;
}

/* The cap stops only the run. Any other limit stays reached. */
static void leave_run(tuner *t, outer_state outer, uint64_t cap)
{
    env *e = t->env;
    budget *b = &e->budget;
    if (b->stopped == STOP_CONFLICTS || (b->stopped == STOP_WORK && b->work >= cap))
        b->stopped = STOP_NONE;
    b->work += outer.work;
    b->work_limit = outer.work_limit;
    b->deadline = outer.deadline;
    b->tracer = outer.tracer;
    limits_pause(e, false);
    limits_poll_soon(e);
    e->memory.limit = outer.memory_limit;
    e->options = t->start;
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++)
        *counter_field(&e->counters, c) += *counter_field(&outer.counters, c);
}

typedef struct {
    const tune_request *request;
    pool *pool;
    uint32_t instance;
    tune_run result;
} runner_call;

static void call_runner(void *argument)
{
    runner_call *call = argument;
    call->request->run(call->request->user, call->pool, call->instance, &call->result);
}

/* The start's failures unwind, and so does a refusal of the allocator. Another setting that fails,
 * or that reaches the limit on memory, only loses its race. */
static tune_run make_run(tuner *t, const options *setting, uint32_t instance, uint64_t cap)
{
    env *e = t->env;
    runner_call call = {t->request, pool_new(t->pool), instance, {.end = RUN_DECIDED}};
    outer_state outer = enter_run(e, setting, cap);
    bool has_failed = !env_protect(e, call_runner, &call) && !limits_reached(e);
    bool lacks_memory = e->failure.kind == FAILURE_MEMORY;
    bool is_refused = lacks_memory && e->memory.limit == 0;
    has_failed |= lacks_memory;
    tune_run made = call.result;
    made.end = limits_reached(e) ? RUN_CAPPED : has_failed ? RUN_UNDECIDED : made.end;
    made.work = e->budget.work;
    made.knobs_in_use = knobs_in_use(t->request->knobs, &e->counters);
    leave_run(t, outer, cap);
    pool_free(call.pool);
    if (is_refused || (has_failed && index_of_setting(t, setting) == 0))
        env_fail_again(e);
    e->failure.kind = FAILURE_NONE;
    t->outcome.spent += made.work;
    t->outcome.runs++;
    if (t->request->progress)
        t->request->progress(t->request->user, t->outcome.spent);
    return made;
}

static void check_answer(tuner *t, const options *setting, uint32_t instance, tune_run made)
{
    if (made.end != RUN_DECIDED || made.answer == tuner_recall(t, &t->start, instance).answer)
        return;
    t->outcome.is_contradicted = true;
    t->outcome.contradicting = *setting;
    t->outcome.contradicted_instance = instance;
}

tune_run tuner_run(tuner *t, const options *setting, uint32_t instance, uint64_t cap)
{
    tune_run run = tuner_recall(t, setting, instance);
    if (run.end == RUN_CAPPED && run.work < cap) {
        uint64_t left = tuner_ticks_left(t);
        t->has_run_out |= left <= run.work;
        if (env_spend(t->env, 0) || tuner_must_stop(t))
            return run;
        run = make_run(t, setting, instance, cap < left ? cap : left);
        t->has_run_out |= run.end == RUN_CAPPED && left < cap;
        vec_push(t->pool, &t->runs, run);
        map_put(t->pool, &t->run_of, map_pair(index_of_setting(t, setting), instance),
                t->runs.count - 1);
        check_answer(t, setting, instance, run);
    }
    if (run.work > cap)
        run.end = RUN_CAPPED;
    return run;
}
