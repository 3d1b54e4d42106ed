#include "commands/models/lustre.h"
#include "commands/models/machine_session.h"

typedef struct {
    session *session;
    const transition_system *sys;
    replay replay;
    describer words;
    sheet *sheet;
    index_vec transitions;
} simulation;

static cell values_cell(simulation *sim, const step *taken)
{
    if (taken->gate == NO_INDEX || taken->oversized)
        return cell_absent();
    const problem *p = &sim->sys->gates.items[taken->gate].parameters;
    cell *members = arena_array(&sim->words.strings, cell, p->fields.count + 1);
    for (uint32_t i = 0; i < p->fields.count; i++)
        members[i] =
            cell_named(p->fields.items[i].name, cell_field(p, &p->fields.items[i], taken->row));
    return cell_object(members, p->fields.count);
}

static cell transitions_cell(simulation *sim, uint32_t layer_index)
{
    replay_transitions(&sim->replay, layer_index, &sim->transitions);
    cell *names = arena_array(&sim->words.strings, cell, sim->transitions.count + 1);
    for (uint32_t i = 0; i < sim->transitions.count; i++)
        names[i] = cell_text(sim->sys->transitions.items[sim->transitions.items[i]].name);
    return cell_list(names, sim->transitions.count);
}

static void write_step(simulation *sim, const test *t, const step *taken, uint32_t number,
                       verdict v)
{
    static const char *const verdicts[] = {"allowed", "not allowed", "undecided"};
    replay *r = &sim->replay;
    arena_clear(&sim->words.strings);
    num test_number;
    bool is_numbered = num_parse(&sim->words.strings, t->name, strlen(t->name), &test_number);
    const char *gate_name =
        taken->gate == NO_INDEX ? NULL : sim->sys->gates.items[taken->gate].name;
    cell cells[] = {
        is_numbered ? cell_number(test_number) : cell_text(t->name),
        cell_number(num_of(number)),
        cell_text(step_direction(sim->sys, taken)),
        cell_text(gate_name),
        values_cell(sim, taken),
        cell_text(verdicts[v]),
        v == VERDICT_ALLOWED ? transitions_cell(sim, number) : cell_absent(),
        cell_text(v == VERDICT_ALLOWED
                      ? describe_outputs(&sim->words, &r->tracker, &r->layers.items[number])
                      : NULL),
    };
    sheet_write(sim->sheet, &sim->session->out, cells);
    output_ready(sim->session);
}

static verdict simulate_test(simulation *sim, const test *t, goal_set *goals)
{
    if (is_empty_log(t)) {
        note(sim->session, "test %s has no steps, so nothing is checked", t->name);
        return VERDICT_UNFINISHED;
    }
    verdict v = replay_judge(&sim->replay, t);
    replay_cover(&sim->replay, goals);
    uint32_t number = 0;
    for (uint32_t i = 0; i < t->steps.count && number < sim->replay.layer_count; i++) {
        if (t->steps.items[i].kind == STEP_HIDDEN)
            continue;
        number++;
        write_step(sim, t, &t->steps.items[i], number,
                   number < sim->replay.layer_count ? VERDICT_ALLOWED : v);
    }
    if (v != VERDICT_ALLOWED) {
        output_flush(sim->session);
        note_verdict(sim->session, &sim->replay, t, v);
    }
    return v;
}

static exit_status run_simulate(session *s)
{
    static const char *const columns[] = {"test",   "step",    "direction",   "gate",
                                          "values", "verdict", "transitions", "outputs"};
    static const char *const labels[] = {"missed", "covered"};
    if (session_is_lustre(s))
        return lustre_simulate(s);
    machine_file *file = session_machines(s);
    goal_set *goals = session_goals(s, file, 0);
    const transition_system *sys = &file->system;
    suite tests = session_suite(s, sys);
    exit_status status = note_if_vacuous(s, sys, &tests);
    if (status != STATUS_DONE)
        return status;
    simulation sim = {s, sys, replay_in(s->pool, sys), describer_in(s->pool, sys, NULL),
                      .sheet = sheet_new(s->pool, session_row_style(s))};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        sheet_add_column(sim.sheet, columns[i]);
    sheet_write_header(sim.sheet, &s->out);

    uint32_t allowed = 0;
    vec_each (t, &tests.tests) {
        verdict v = simulate_test(&sim, t, goals);
        status = status_with_verdict(status, v);
        if (v == VERDICT_ALLOWED)
            allowed++;
    }
    output_end_table(s);
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(goals, counts);
    note(s, "the model allows %u of %u test%s; %u of %u goal%s covered", allowed, tests.tests.count,
         plural_ending(tests.tests.count), counts[GOAL_COVERED], goals->goals.count,
         plural_ending(goals->goals.count));
    note_each_goal(s, goals, labels);
    return status;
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
