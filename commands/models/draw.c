/* `sonde draw`: machines as a diagram, and what a suite misses of them. */
#include "commands/models/models.h"
#include "formats/machines/diagram.h"

static exit_status run_draw(session *s)
{
    if (session_is_lustre(s))
        env_fail(s->env, FAILURE_UNSUPPORTED, "only machines can be drawn, not Lustre models");
    machine_file *file = session_machines(s);
    goal_set *goals = NULL;
    suite_verdict v = SUITE_PASSES;
    if (s->operand_count > 1) {
        goals = session_goals(s, file, 1U << COVER_STATES | 1U << COVER_TRANSITIONS);
        suite tests = session_machine_suite(s, &file->system);
        v = note_if_vacuous(s, &file->system, &tests);
        if (v == SUITE_PASSES)
            v = replay_machine_suite(s, &tests, goals, NULL, NULL);
    }
    diagram_write(&s->out, file, goals);
    output_ready(s);
    return status_of_verdict(v);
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
    .format_help = "has no effect, since the output is always DOT",
    .run = run_draw,
};
