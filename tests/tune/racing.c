/* The tuner on made-up instances, whose costs are a known function of three options. */
#include "tests/support.h"

#include "tune/tune.h"

enum { INSTANCES = 12, USUAL = 100000 };

#define TEST_KNOB(option, counter, value)                                                          \
    {                                                                                              \
        offsetof(options, option), offsetof(counters, counter), 1, 1,                              \
        {                                                                                          \
            value                                                                                  \
        }                                                                                          \
    }

static const knob three_knobs[] = {TEST_KNOB(sat_decay, conflicts, 800),
                                   TEST_KNOB(sat_restarts, conflicts, 0),
                                   TEST_KNOB(arith_phase, arith_atoms, 0)};

typedef struct made_up made_up;

struct made_up {
    /* The work of a run, in percent of the usual. */
    uint64_t (*percent)(made_up *m, const options *o, uint32_t instance, tune_run *result);
    tune_aim aim;
    uint64_t budget;
    bool counts_atoms;

    env *env;
    tune_role roles[INSTANCES];
    uint32_t runs[INSTANCES];
    uint32_t runs_with_phase;
};

static bool has_decay(const options *o)
{
    return o->sat_decay == 800;
}

static void run_made_up(void *user, pool *p, uint32_t instance, tune_run *result)
{
    made_up *m = user;
    env *e = p->env;
    m->runs[instance]++;
    m->runs_with_phase += e->options.arith_phase == 0;
    e->counters.conflicts = 1;
    e->counters.arith_atoms = m->counts_atoms;
    for (uint64_t left = m->percent(m, &e->options, instance, result); left > 0; left--)
        env_charge(e, (USUAL + 1000 * instance) / 100);
}

static tune_outcome tune_made_up(void **state, made_up *m)
{
    pool *p = *state;
    m->env = p->env;
    tune_request request = {m->aim,
                            &(knob_list){three_knobs, 3},
                            m->budget ? m->budget : 1000 * USUAL,
                            .roles = m->roles,
                            .instance_count = INSTANCES,
                            .run = run_made_up,
                            .user = m};
    return tune_settings(p, &request);
}

static void assert_defaults(options found)
{
    options usual = options_default();
    assert_memory_equal(&found, &usual, sizeof usual);
}

static uint64_t two_gains(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)instance, (void)result;
    return 100 - (has_decay(o) ? 30 : 0) - (o->sat_restarts == 0 ? 20 : 0);
}

static void gains_add_up_and_held_out_instances_see_only_the_winner(void **state)
{
    made_up m = {.percent = two_gains};
    tune_outcome o = tune_made_up(state, &m);
    assert_true(has_decay(&o.best) && o.best.sat_restarts == 0);
    assert_int_equal(o.held_out.count, INSTANCES / 3);
    assert_int_equal(2 * o.held_out.after.work, o.held_out.before.work);
    for (uint32_t i = 0; i < INSTANCES; i++)
        assert_true((m.roles[i] == ROLE_HELD_OUT) == (m.runs[i] == 2));
    assert_int_equal(o.verdict, HELD_OUT_GAIN);
    assert_int_equal(m.runs_with_phase, 0);
    assert_int_equal(m.env->budget.work, o.spent);
    assert_defaults(m.env->options);
}

static uint64_t overlapping(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)instance, (void)result;
    if (o->sat_restarts == 0 && o->arith_phase == 0)
        return 30;
    return 100 - (has_decay(o) ? 30 : 0) - (o->sat_restarts == 0 ? 10 : 0);
}

static void a_knob_that_later_ones_make_idle_is_turned_back(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){.percent = overlapping, .counts_atoms = true});
    assert_true(!has_decay(&o.best) && o.best.sat_restarts == 0 && o.best.arith_phase == 0);
}

static uint64_t luck(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)result;
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < instance; i++)
        earlier += m->roles[i] == ROLE_TRAINING;
    return !has_decay(o) ? 100 : earlier % 2 ? 60 : 130;
}

static void gains_and_losses_by_turns_are_no_win(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){.percent = luck});
    assert_defaults(o.best);
    assert_false(o.wants_more);
}

static uint64_t one_hard(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)result;
    if (instance == 0)
        return has_decay(o) ? 100 : 2000;
    if (instance == 1)
        return has_decay(o) ? 1200 : 900;
    return has_decay(o) ? 70 : 100;
}

/* The setting gains on all but one, yet the sum of the work is lower only for the hardest. */
static void one_hard_instance_does_not_carry_a_setting(void **state)
{
    made_up m = {.percent = one_hard, .roles = {ROLE_TRAINING, ROLE_TRAINING}};
    assert_defaults(tune_made_up(state, &m).best);
}

static uint64_t three_lucky(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)result;
    return has_decay(o) && instance < 3 ? 20 + 25 * instance : 100;
}

static void gains_on_a_few_instances_are_no_win(void **state)
{
    made_up m = {.percent = three_lucky, .roles = {ROLE_TRAINING, ROLE_TRAINING, ROLE_TRAINING}};
    assert_defaults(tune_made_up(state, &m).best);
}

static uint64_t overfits(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)result;
    return !has_decay(o) ? 100 : m->roles[instance] == ROLE_HELD_OUT ? 200 : 50;
}

static void a_held_out_loss_refutes_the_best_setting(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){.percent = overfits});
    assert_true(has_decay(&o.best));
    assert_int_equal(o.held_out.after.work, 2 * o.held_out.before.work);
    assert_int_equal(o.verdict, HELD_OUT_LOSS);
}

static uint64_t fades(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)result;
    return !has_decay(o) ? 100 : m->roles[instance] == ROLE_HELD_OUT ? 99 : 50;
}

static void a_slight_held_out_gain_is_told_apart_but_refutes_nothing(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){.percent = fades});
    assert_true(has_decay(&o.best));
    assert_int_equal(o.verdict, HELD_OUT_SLIGHT);
    assert_false(tune_is_refuted(&o));
}

static uint64_t overruns(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    if (!has_decay(o) || m->roles[instance] != ROLE_HELD_OUT)
        return overfits(m, o, instance, result);
    env_charge(m->env, INSTANCES / 2 * USUAL);
    m->env->budget.stopped = STOP_TIME;
    return 0;
}

static void a_timeout_hides_no_loss_that_is_already_plain(void **state)
{
    assert_int_equal(tune_made_up(state, &(made_up){.percent = overruns}).verdict,
                     HELD_OUT_TOO_DEAR);
}

static uint64_t hoards(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    if (has_decay(o))
        env_fail(m->env, FAILURE_MEMORY, "memory limit");
    return two_gains(m, o, instance, result);
}

static void a_setting_that_reaches_the_memory_limit_only_loses(void **state)
{
    ((pool *)*state)->env->memory.limit = 1 << 30;
    tune_outcome o = tune_made_up(state, &(made_up){.percent = hoards});
    assert_true(!has_decay(&o.best) && o.best.sat_restarts == 0);
}

static uint64_t gives_up(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m;
    if (instance == 0 || (has_decay(o) && instance >= INSTANCES - 3))
        result->end = RUN_UNDECIDED;
    return has_decay(o) ? 10 : 100;
}

static void giving_up_is_no_win(void **state)
{
    made_up m = {.percent = gives_up};
    assert_defaults(tune_made_up(state, &m).best);
    assert_int_equal(m.roles[0], ROLE_UNDECIDED);
}

static uint64_t errs(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)instance;
    result->answer = o->sat_restarts == 0;
    return 100;
}

static void different_answers_end_the_search(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){.percent = errs});
    assert_true(o.is_contradicted);
    assert_int_equal(o.contradicting.sat_restarts, 0);
}

static uint64_t endless(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)result;
    return instance == 5 || has_decay(o) ? UINT64_MAX : o->sat_restarts == 0 ? 50 : 100;
}

static void endless_runs_are_capped_within_the_budget(void **state)
{
    made_up m = {.percent = endless, .budget = 100 * USUAL};
    tune_outcome o = tune_made_up(state, &m);
    assert_int_equal(m.roles[5], ROLE_TOO_HARD);
    assert_true(!has_decay(&o.best) && o.best.sat_restarts == 0);
    assert_true(o.spent <= m.budget);
}

static uint64_t interrupts(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    if (has_decay(o) && o->sat_restarts == 0)
        m->env->budget.interrupted = true;
    return two_gains(m, o, instance, result);
}

static void an_interrupt_leaves_the_best_so_far(void **state)
{
    made_up m = {.percent = interrupts};
    tune_outcome o = tune_made_up(state, &m);
    assert_true(has_decay(&o.best) && o.best.sat_restarts != 0);
    assert_int_equal(o.verdict, HELD_OUT_UNMEASURED);
    assert_int_equal(m.env->budget.stopped, STOP_INTERRUPT);
}

static uint64_t suites(made_up *m, const options *o, uint32_t instance, tune_run *result)
{
    (void)m, (void)instance;
    result->faults = 100;
    result->missed = 50 - (has_decay(o) ? 30 : 0) - (o->sat_restarts == 0 ? 10 : 0);
    result->goals = has_decay(o) ? 9 : 10;
    return o->sat_restarts == 0 ? 200 : 100;
}

static void faults_may_cost_work_but_no_goals(void **state)
{
    tune_outcome o = tune_made_up(state, &(made_up){suites, .aim = AIM_FEWEST_MISSED});
    assert_true(!has_decay(&o.best) && o.best.sat_restarts == 0);
}

static void knobs_have_only_values_that_their_options_take(void **state)
{
    (void)state;
    const knob_list lists[] = {solver_knobs, machine_knobs, dataflow_knobs};
    for (const knob_list *list = lists; list < lists + 3; list++) {
        for (const knob *k = list->items; k < list->items + list->count; k++) {
            const option_info *option = option_table;
            while (option->offset != k->option)
                option++;
            for (uint32_t i = 0; i < k->value_count; i++) {
                assert_in_range(k->values[i], option->least, option->greatest);
                assert_int_not_equal(k->values[i], option->initial);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(gains_add_up_and_held_out_instances_see_only_the_winner),
        pool_test(a_knob_that_later_ones_make_idle_is_turned_back),
        pool_test(gains_and_losses_by_turns_are_no_win),
        pool_test(one_hard_instance_does_not_carry_a_setting),
        pool_test(gains_on_a_few_instances_are_no_win),
        pool_test(a_held_out_loss_refutes_the_best_setting),
        pool_test(a_slight_held_out_gain_is_told_apart_but_refutes_nothing),
        pool_test(a_timeout_hides_no_loss_that_is_already_plain),
        pool_test(a_setting_that_reaches_the_memory_limit_only_loses),
        pool_test(giving_up_is_no_win),
        pool_test(different_answers_end_the_search),
        pool_test(endless_runs_are_capped_within_the_budget),
        pool_test(an_interrupt_leaves_the_best_so_far),
        pool_test(faults_may_cost_work_but_no_goals),
        cmocka_unit_test(knobs_have_only_values_that_their_options_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
