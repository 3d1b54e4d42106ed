/* `sonde tune`: the --option flags that serve some problems or models best. */
#include "commands/tune/tuning.h"

#include "commands/models/models.h"

/* Some seconds each: the simulation of a Lustre model has quicker ticks than the solver. */
static const uint64_t USUAL_TUNING_WORK = 2000000000;
static const uint64_t USUAL_LUSTRE_TUNING_WORK = 10000000000;

static void refuse_model_flags(session *s)
{
    static const char *const names[] = {"--cover",  "--max-steps", "--depth",  "--faults",
                                        "--values", "--main",      "--oracle", NULL};
    for (const char *const *name = names; *name; name++)
        if (flag_given(s, *name))
            env_fail(s->env, FAILURE_INPUT, "%s is only for models", *name);
}

/* In the library, the context's limit on work stands in for the flag. */
static uint64_t take_work_limit(session *s)
{
    budget *b = &s->env->budget;
    if (flag_given(s, "--work") || b->work_limit <= b->work)
        return flag_count(s, "--work", 1, INT64_MAX, 0);
    uint64_t ticks = b->work_limit - b->work;
    b->work_limit = 0;
    return ticks;
}

static void show_tuning_progress(void *user, uint64_t spent)
{
    enum { MILLION = 1000000 };
    const tuning *t = user;
    progress(t->session, spent / MILLION, t->request.budget / MILLION, "million ticks");
}

static exit_status run_tune(session *s)
{
    /* --format is about the printed setting, and no part of it. */
    s->env->options.avoids_formulas = options_default().avoids_formulas;
    tuning t = {s, .start = s->env->options};
    t.request = (tune_request){
        .budget = take_work_limit(s),
        .seed = flag_count(s, "--seed", 0, UINT64_MAX, s->must_tell_seed ? 0 : s->defaults.seed),
        .progress = show_tuning_progress,
        .user = &t};
    read_subjects(&t);
    subject_kind kind = t.subjects.items[0]->kind;
    if (t.request.budget == 0)
        t.request.budget = kind == SUBJECT_LUSTRE ? USUAL_LUSTRE_TUNING_WORK : USUAL_TUNING_WORK;
    if (kind == SUBJECT_PROBLEM) {
        refuse_model_flags(s);
        plan_problems(&t);
    } else {
        plan_suites(&t);
    }
    t.request.instance_count = t.instances.count;
    tune_outcome outcome = tune_settings(s->pool, &t.request);
    return report_tuning(&t, &outcome);
}

static const flag tune_flags[] = {
    {"--work", "TICKS", "the budget for all runs (default 2e9, or 1e10 for Lustre: some seconds)"},
    {"--seed", "N", "picks the files or mutants that are held out (default 0)"},
    {"--files", "A,B", "further files, for a caller of the library"},
    COVER_FLAG,
    {"--max-steps", "N", "models: the most steps in a suite; by default as many as it has now"},
    {"--depth", "N", "models: as for `tests`"},
    {"--values", "min|max|boundary|random", "models: as for `tests`"},
    {"--faults", NULL, "models: as for `tests`"},
    MAIN_FLAG,
    ORACLE_FLAG,
    {0},
};

const command tune_command = {
    .name = "tune",
    .operands = "FILE...",
    .summary = "the --option flags that serve these problems or models best",
    .example = "sonde $(sonde tune a.smt2 b.smt2 c.smt2) d.smt2\n"
               "sonde tests examples/vending.sonde $(sonde tune examples/vending.sonde)",
    .flags = tune_flags,
    .format_help = "prints rows with `option` and `value` in place of flags",
    .run = run_tune,
};
