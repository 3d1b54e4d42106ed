/* The instances of a model: a suite is made with some seed, and judged by half of the mutants.
 *
 * The held-out instances have other seeds, and the other half. The judge always has the start's
 * options. It reads only as many steps as --max-steps allows, or else as the start's suite has, so
 * no setting wins by being longer.
 */
#include "commands/tune/tuning.h"

#include "base/map.h"
#include "commands/models/models.h"

/* For each half. Between these, there are as many as let a budget pay for so many laps. */
enum { FEWEST_SEEDS = 2, MOST_SEEDS = 48, WANTED_LAPS = 60 };

enum { JUDGED_MUTANTS = 4000 }; /* of a Lustre model; more are sampled */

static void count_mutant(const tuning *t, uint32_t instance, uint32_t index, bool is_exposed,
                         tune_run *result)
{
    /* One of each pair is held out. */
    rng random = rng_seeded(t->request.seed, index / 2);
    bool is_held_out = rng_flip(&random) == (index % 2 == 1);
    if (is_held_out != (t->request.roles[instance] == ROLE_HELD_OUT))
        return;
    result->faults++;
    result->missed += !is_exposed;
}

/* False if a limit has cut the suite short. */
static bool start_judging(tuning *t, tune_instance *run, const suite_summary *sum, uint64_t most,
                          tune_run *result)
{
    env *e = t->session->env;
    if (limits_reached(e))
        return false;
    if (run->steps == 0)
        run->steps = most > 0 ? most : sum->steps;
    result->goals = sum->by_status[GOAL_COVERED];
    result->end = sum->verdict == SUITE_PASSES && sum->steps > 0 ? RUN_DECIDED : RUN_UNDECIDED;
    e->options = t->start;
    return result->end == RUN_DECIDED;
}

static void keep_visible_steps(suite *made, uint64_t steps)
{
    vec_each (each, &made->tests) {
        uint32_t kept = 0;
        while (kept < each->steps.count &&
               (steps > 0 || each->steps.items[kept].kind == STEP_HIDDEN))
            steps -= each->steps.items[kept++].kind != STEP_HIDDEN;
        each->steps.count = kept;
    }
}

static void run_machine_suite(void *user, pool *p, uint32_t instance, tune_run *result)
{
    tuning *t = user;
    tune_instance *run = &t->instances.items[instance];
    session *s = subject_session(t, p, run->subject);
    session_is_lustre(s);
    suite_request request = session_suite_request(s);
    request.seed = run->seed;
    machine_file *file = session_machines(s);

    options setting = s->env->options;
    s->env->options = t->start;
    mutant_vec mutants = mutants_of(p, &file->system);
    s->env->options = setting;

    goal_set *goals = session_goals(s, file, 0);
    suite made = suite_generate(p, goals, &request);
    suite_summary sum = summarize_machine_suite(&made, goals);
    if (!start_judging(t, run, &sum, request.max_steps, result))
        return;
    keep_visible_steps(&made, run->steps);
    mutants_judge(p, &file->system, &made, &mutants);
    for (uint32_t i = 0; i < mutants.count; i++)
        count_mutant(t, instance, i, mutants.items[i].exposed, result);
}

static void keep_flow_steps(sequence_vec *tests, uint64_t steps)
{
    uint32_t kept = 0;
    for (; kept < tests->count && steps > 0; kept++) {
        sequence *each = &tests->items[kept];
        each->length = each->length < steps ? each->length : (uint32_t)steps;
        steps -= each->length;
    }
    tests->count = kept;
}

static void run_lustre_suite(void *user, pool *p, uint32_t instance, tune_run *result)
{
    tuning *t = user;
    tune_instance *run = &t->instances.items[instance];
    session *s = subject_session(t, p, run->subject);
    flow_request request = session_flow_request(s);
    lustre_model *m = session_lustre(s);
    request.oracle = m->oracle;
    request.seed = run->seed;
    flow_suite made = flow_generate(m->netlist, &request);
    suite_summary sum = summarize_flow_suite(&made.tests, &made.goals, false);
    if (!start_judging(t, run, &sum, request.max_steps, result))
        return;
    keep_flow_steps(&made.tests, run->steps);
    rng random = rng_seeded(t->request.seed, 1);
    flow_mutant_vec mutants = flow_mutants(p, m->netlist, &random, NULL, JUDGED_MUTANTS);
    const bool *exposed = replay_mutants(p, m->netlist, &made.tests, &mutants, m->oracle);
    for (uint32_t i = 0; i < mutants.count; i++)
        count_mutant(t, instance, i, exposed[i], result);
}

static void list_suite_instances(tuning *t, uint32_t seeds, uint32_t halves)
{
    pool *p = t->session->pool;
    rng random = rng_seeded(t->request.seed, 2);
    t->instances.count = 0;
    t->request.roles = pool_array(p, tune_role, halves * seeds * t->subjects.count);
    for (uint32_t i = 0; i < halves * seeds; i++) {
        uint64_t seed = rng_bits(&random);
        vec_each (subject, &t->subjects) {
            t->request.roles[t->instances.count] = i < seeds ? ROLE_TRAINING : ROLE_HELD_OUT;
            vec_push(p, &t->instances, (tune_instance){.subject = *subject, .seed = seed});
        }
    }
}

/* Makes one suite of each model, and takes its cost from the budget. */
static uint32_t affordable_seeds(tuning *t)
{
    list_suite_instances(t, 1, 1);
    tune_request trial = t->request;
    trial.knobs = &(knob_list){0};
    trial.instance_count = t->instances.count;
    uint64_t lap = tune_settings(t->session->pool, &trial).spent;
    t->request.budget -= lap < t->request.budget ? lap : t->request.budget - 1;
    uint64_t seeds = t->request.budget / WANTED_LAPS / (lap + 1);
    return seeds < FEWEST_SEEDS ? FEWEST_SEEDS : seeds > MOST_SEEDS ? MOST_SEEDS : (uint32_t)seeds;
}

void plan_suites(tuning *t)
{
    bool is_lustre = t->subjects.items[0]->kind == SUBJECT_LUSTRE;
    t->request.aim = AIM_FEWEST_MISSED;
    t->request.knobs = is_lustre ? &dataflow_knobs : &machine_knobs;
    t->request.run = is_lustre ? run_lustre_suite : run_machine_suite;
    list_suite_instances(t, affordable_seeds(t), 2);
}
