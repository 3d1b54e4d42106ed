/* `sonde simulate`: whether a suite or a log fits a model, and which goals it covers. */
#include "commands/models/models.h"

static const char *const goal_labels[] = {[GOAL_OPEN] = "missed", [GOAL_COVERED] = "covered"};

/* ---- Machines ---- */

typedef struct {
    session *session;
    describer words;
    sheet *sheet;
    index_vec transitions;
    uint32_t allowed; /* tests */
} simulation;

static cell transitions_cell(simulation *sim, const replay *r, uint32_t layer_index)
{
    replay_transitions(r, layer_index, &sim->transitions);
    cell *names = arena_array(&sim->words.strings, cell, sim->transitions.count + 1);
    for (uint32_t i = 0; i < sim->transitions.count; i++)
        names[i] = cell_text(sim->words.sys->transitions.items[sim->transitions.items[i]].name);
    return cell_list(names, sim->transitions.count);
}

static void write_step(simulation *sim, replay *r, const test *t, const step *taken,
                       uint32_t number, verdict v)
{
    static const char *const verdicts[] = {"allowed", "not allowed", "undecided"};
    const transition_system *sys = sim->words.sys;
    arena_clear(&sim->words.strings);
    cell cells[] = {
        test_name_cell(&sim->words.strings, t->name),
        cell_number(num_of(number)),
        cell_text(step_direction(sys, taken)),
        cell_text(taken->gate == NO_INDEX ? NULL : sys->gates.items[taken->gate].name),
        step_values_cell(&sim->words.strings, sys, taken),
        cell_text(verdicts[v]),
        v == VERDICT_ALLOWED ? transitions_cell(sim, r, number) : cell_absent(),
        cell_text(v == VERDICT_ALLOWED
                      ? describe_outputs(&sim->words, &r->tracker, &r->layers.items[number])
                      : NULL),
    };
    sheet_write(sim->sheet, &sim->session->out, cells);
    output_ready(sim->session);
}

/* The steps that are allowed, and the first that is not. */
static void write_test(void *context, replay *r, const test *t, verdict v)
{
    simulation *sim = context;
    uint32_t number = 0;
    for (uint32_t i = 0; i < t->steps.count && number < r->layer_count; i++) {
        if (t->steps.items[i].kind == STEP_HIDDEN)
            continue;
        number++;
        write_step(sim, r, t, &t->steps.items[i], number,
                   number < r->layer_count ? VERDICT_ALLOWED : v);
    }
    if (v == VERDICT_ALLOWED)
        sim->allowed++;
}

static suite_verdict simulate_machine(session *s)
{
    static const char *const columns[] = {"test",    "step",        "direction", "gate", "values",
                                          "verdict", "transitions", "outputs",   NULL};
    machine_file *file = session_machines(s);
    goal_set *goals = session_goals(s, file, 0);
    suite tests = session_machine_suite(s, &file->system);
    suite_verdict v = note_if_vacuous(s, &file->system, &tests);
    if (v != SUITE_PASSES)
        return v;
    simulation sim = {s, describer_in(s->pool, &file->system, NULL),
                      .sheet = start_table(s, columns)};
    v = replay_machine_suite(s, &tests, goals, write_test, &sim);
    output_end_table(s);
    suite_summary sum = summarize_machine_suite(&tests, goals);
    note(s, "the model allows %u of %u test%s; %u of %u goal%s covered", sim.allowed, sum.tests,
         plural_ending(sum.tests), sum.by_status[GOAL_COVERED], sum.goals,
         plural_ending(sum.goals));
    note_suite_totals(s, &sum);
    note_total(s, "passed", sim.allowed);
    note_machine_goals(s, goals, goal_labels);
    return v;
}

/* ---- Lustre ---- */

/* Returns how many of the test's claims hold, and names the others. */
static uint32_t confirm_claims(session *s, claim_checker *checker, given_test *given)
{
    static const char *const faults[] = {
        [CLAIM_MALFORMED] = "claims something that is no goal",
        [CLAIM_NO_SUCH_GOAL] = "does not cover this goal, which the model does not have",
        [CLAIM_UNMET] = "does not cover this goal"};
    uint32_t confirmed = 0;
    claims_check(checker, given);
    vec_each (claim, &given->claims) {
        if (claim->status == CLAIM_CONFIRMED)
            confirmed++;
        else
            note_at(s, claim->where, "test %s %s", given->name, faults[claim->status]);
    }
    return confirmed;
}

/* A column whose name is misspelt looks like one that was left out. */
static void note_uncompared(session *s, const netlist *c, const given_suite *given)
{
    const bool *is_expected = expected_signals(s->pool, c, given);
    text names = text_in(s->pool);
    for (uint32_t i = c->input_count; i < oracle_end(c, ORACLE_OUTPUTS); i++)
        if (!is_expected[i])
            text_format(&names, "%s%s", names.length > 0 ? ", " : "", c->signals.items[i].name);
    if (names.length > 0)
        note(s, "the suite expects nothing of %s", text_string(&names));
}

static suite_verdict simulate_lustre(session *s)
{
    lustre_model *m = session_lustre(s);
    given_suite given = session_lustre_suite(s, m);
    flow_criterion cover = session_criterion(s, given.criterion);
    bool checks_claims = !given.criterion || strcmp(given.criterion, criterion_name(cover)) == 0;
    flow_goal_vec goals = flow_goals(m->netlist, cover);
    flow_replay *r = flow_replay_new(s->pool, m->netlist, given.inputs, m->oracle, &goals,
                                     cover == CRITERION_OBSERVABLE);
    r->saves_memory = true;
    claim_checker *checker = claim_checker_new(r);
    flow_suite_writer writer =
        flow_suite_start(s->pool, &m->columns, session_row_style(s), &s->out);
    output_ready(s);
    uint32_t failed = 0, claims = 0, confirmed = 0;
    while (flow_replay_next(r)) {
        given_test *t = &given.tests.items[r->index];
        flow_suite_write(&writer, r, t->name, NULL);
        output_ready(s);
        vec_each (index, &r->new_goals[r->lane])
            goals.items[*index].status = GOAL_COVERED;
        if (!check_lustre_test(s, m, r, t))
            failed++;
        if (checks_claims) {
            claims += t->claims.count;
            confirmed += confirm_claims(s, checker, t);
        }
    }
    end_lustre_suite(s, &writer);
    note_uncompared(s, m->netlist, &given);
    note_lustre_goals(s, m->netlist, &goals, goal_labels);
    suite_summary sum = summarize_flow_suite(&given.inputs, &goals, false);
    note(s, "tests: %u, steps: %ju, failed: %u", sum.tests, (uintmax_t)sum.steps, failed);
    note(s, "the suite covers %u of %u %s goals", sum.by_status[GOAL_COVERED], sum.goals,
         criterion_name(cover));
    if (claims > 0)
        note(s, "confirmed %u of the %u goals that it claims", confirmed, claims);
    note_suite_totals(s, &sum);
    note_total(s, "passed", sum.tests - failed);
    return failed > 0 || confirmed < claims ? SUITE_FAILS : SUITE_PASSES;
}

static exit_status run_simulate(session *s)
{
    return status_of_verdict(session_is_lustre(s) ? simulate_lustre(s) : simulate_machine(s));
}

static const flag simulate_flags[] = {
    COVER_FLAG,
    {"--purpose", "NAME", "say whether a test meets this purpose"},
    {"--unspecified", NULL, "count inputs without a transition as goals too"},
    {"--goals", NULL, "list every goal with its status"},
    EPSILON_FLAG,
    MAIN_FLAG,
    ORACLE_FLAG,
    {0},
};

const command simulate_command = {
    .name = "simulate",
    .operands = "MODEL SUITE",
    .summary = "whether a suite or a log fits a model, and the coverage that it reaches",
    .example = "sonde simulate examples/vending.sonde suite.jsonl --cover mcdc",
    .flags = simulate_flags,
    .run = run_simulate,
};
