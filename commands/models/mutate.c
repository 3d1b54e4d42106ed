#include "commands/models/lustre.h"
#include "commands/models/machine_session.h"

/* Against a test that the model itself fails, every mutant would count as exposed. */
static exit_status check_suite(session *s, const suite *tests)
{
    exit_status status = note_if_vacuous(s, tests->sys, tests);
    replay r = replay_in(s->pool, tests->sys);
    for (uint32_t i = 0; i < tests->tests.count && status == STATUS_DONE; i++) {
        verdict v = replay_run(&r, &tests->tests.items[i]);
        if (v != VERDICT_ALLOWED)
            note_verdict(s, &r, &tests->tests.items[i], v);
        status = status_with_verdict(status, v);
    }
    return status;
}

static uint32_t write_survivors(session *s, const transition_system *sys, const mutant_vec *mutants)
{
    static const char *const columns[] = {"transition", "line", "kind", "fault"};
    static const char *const kinds[] = {"guard", "update", "update", "target"};
    describer words = describer_in(s->pool, sys, NULL);
    sheet *table = sheet_new(s->pool, session_row_style(s));
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        sheet_add_column(table, columns[i]);
    sheet_write_header(table, &s->out);
    uint32_t count = 0;
    vec_each (m, mutants) {
        if (m->exposed)
            continue;
        const transition *t = &sys->transitions.items[m->transition];
        sheet_write(table, &s->out,
                    (cell[]){cell_text(t->name), cell_number(num_of(t->where.line)),
                             cell_text(kinds[m->kind]), cell_text(describe_mutant(&words, m))});
        output_ready(s);
        count++;
    }
    output_end_table(s);
    return count;
}

static exit_status run_mutate(session *s)
{
    if (session_is_lustre(s))
        return lustre_mutate(s);
    transition_system *sys = &session_machines(s)->system;
    suite tests = session_suite(s, sys);
    exit_status status = check_suite(s, &tests);
    if (status != STATUS_DONE)
        return status;
    mutant_vec mutants = mutants_of(s->pool, sys);
    mutants_judge(s->pool, sys, &tests, &mutants);
    uint32_t exposed = mutants.count - write_survivors(s, sys, &mutants);
    note(s, "the suite exposes %u of %u fault%s (%.1f%%)", exposed, mutants.count,
         plural_ending(mutants.count), mutants.count ? 100.0 * exposed / mutants.count : 100.0);
    return STATUS_DONE;
}

static const flag mutate_flags[] = {
    MAIN_FLAG,
    ORACLE_FLAG,
    {"--mutants", "N", "Lustre: how many faults to draw"},
    {0},
};

const command mutate_command = {
    .name = "mutate",
    .operands = "MODEL SUITE",
    .summary = "the share of seeded faults that a suite exposes, and the survivors",
    .example = "sonde mutate examples/vending.sonde suite.jsonl",
    .shared_flags = TAKES_SEED,
    .flags = mutate_flags,
    .run = run_mutate,
};
