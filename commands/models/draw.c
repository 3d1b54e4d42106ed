#include "commands/models/machine_session.h"
#include "formats/machines/diagram.h"

static exit_status run_draw(session *s)
{
    if (session_is_lustre(s))
        env_fail(s->env, FAILURE_UNSUPPORTED, "only machines can be drawn, not Lustre models");
    machine_file *file = session_machines(s);
    goal_set *goals = NULL;
    exit_status status = STATUS_DONE;
    if (s->operand_count > 1) {
        goals = session_goals(s, file, 1U << COVER_STATES | 1U << COVER_TRANSITIONS);
        suite tests = session_suite(s, &file->system);
        status = note_if_vacuous(s, &file->system, &tests);
        replay r = replay_in(s->pool, &file->system);
        vec_each (t, &tests.tests) {
            verdict v = replay_judge(&r, t);
            replay_cover(&r, goals);
            if (v != VERDICT_ALLOWED)
                note_verdict(s, &r, t, v);
            status = status_with_verdict(status, v);
        }
    }
    diagram_write(&s->out, file, goals);
    output_ready(s);
    return status;
}

static const flag draw_flags[] = {
    {"--cover", "CRITERIA", "also mark transitions that miss a goal of pairs, mcdc or boundary"},
    {"--main", "NAME", "the system or machine to draw; by default the last"},
    {0},
};

const command draw_command = {
    .name = "draw",
    .operands = "MODEL [SUITE]",
    .summary = "machines as Graphviz DOT, with what a suite misses in red",
    .example = "sonde draw examples/vending.sonde suite.jsonl | dot -Tsvg > vending.svg",
    .flags = draw_flags,
    .run = run_draw,
};
