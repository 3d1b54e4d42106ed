/* `sonde mutate`: which seeded faults a suite exposes. The model itself must pass the suite, or
 * else every mutant would count as exposed. For rules and rows, see commands/slips.h. */
#include "base/files.h"
#include "commands/given_rows.h"
#include "commands/host.h"
#include "commands/models/models.h"
#include "commands/slips.h"
#include "formats/sonde/read.h"
#include "mbt/machines/equivalence.h"

enum { DEFAULT_MUTANTS = 100000 };

static exit_status report_score(session *s, uint32_t exposed, uint32_t count, const char *noun)
{
    output_end_table(s);
    note(s, "the suite exposes %u of %u %s%s (%.1f%%)", exposed, count, noun, plural_ending(count),
         count > 0 ? 100.0 * exposed / count : 100.0);
    note_total(s, "faults", count);
    note_total(s, "exposed", exposed);
    return STATUS_DONE;
}

static exit_status mutate_machine(session *s)
{
    static const char *const columns[] = {"transition", "line", "kind", "fault", "status", NULL};
    static const char *const kinds[] = {"guard", "update", "update", "target"};
    transition_system *sys = &session_machines(s)->system;
    suite tests = session_machine_suite(s, sys);
    suite_verdict v = note_if_vacuous(s, sys, &tests);
    if (v == SUITE_PASSES)
        v = replay_machine_suite(s, &tests, NULL, NULL, NULL);
    if (v != SUITE_PASSES)
        return status_of_verdict(v);
    mutant_vec mutants = mutants_of(s->pool, sys);
    mutants_judge(s->pool, sys, &tests, &mutants);
    mutants_prove(s->pool, sys, &mutants);
    mutants_judge_crowded(s->pool, sys, &tests, &mutants);

    describer words = describer_in(s->pool, sys, NULL);
    text fault = text_in(s->pool);
    sheet *table = start_table(s, columns);
    vec_each (m, &mutants) {
        if (m->exposed || m->proof == PROOF_EQUIVALENT)
            continue;
        const transition *t = &sys->transitions.items[m->transition];
        fault.length = 0;
        if (t->where.file)
            text_format(&fault, "in %s: ", t->where.file->name);
        text_add(&fault, describe_mutant(&words, m));
        sheet_write(table, &s->out,
                    (cell[]){cell_text(t->name), cell_number(num_of(t->where.line)),
                             cell_text(kinds[m->kind]), cell_text(text_string(&fault)),
                             cell_text(m->proof == PROOF_LAXER ? "allows more" : "missed")});
        output_ready(s);
    }
    fault_score score = mutants_score(&mutants);
    report_score(s, score.exposed, mutants.count, "fault");
    note_fault_proofs(s, score);
    return STATUS_DONE;
}

static bool passes_on_model(session *s, const lustre_model *m, const given_suite *given)
{
    pool *p = pool_new(s->pool);
    flow_replay *r = flow_replay_new(p, m->netlist, given->inputs, m->oracle, NULL, false);
    bool passes = true;
    while (flow_replay_next(r))
        passes &= check_lustre_test(s, m, r, &given->tests.items[r->index]);
    pool_free(p);
    return passes;
}

static exit_status mutate_lustre(session *s)
{
    static const char *const columns[] = {"survivor", NULL};
    uint32_t limit = (uint32_t)flag_count(s, "--mutants", 1, UINT32_MAX, DEFAULT_MUTANTS);
    lustre_model *m = session_lustre(s);
    given_suite given = session_lustre_suite(s, m);
    if (!passes_on_model(s, m, &given)) {
        note(s, "the suite fails on the model itself, so it has no score");
        return STATUS_NO_SOLUTION;
    }
    rng random = rng_seeded(session_seed(s), 1);
    flow_mutant_vec mutants = flow_mutants(s->pool, m->netlist, &random, NULL, limit);
    const bool *exposed = replay_mutants(s->pool, m->netlist, &given.inputs, &mutants, m->oracle);

    text description = text_in(s->pool);
    sheet *table = start_table(s, columns);
    uint32_t survivors = 0;
    for (uint32_t i = 0; i < mutants.count; i++) {
        if (exposed[i])
            continue;
        description.length = 0;
        mutant_describe(m->netlist, &mutants.items[i], &description);
        sheet_write(table, &s->out, (cell[]){cell_text(text_string(&description))});
        output_ready(s);
        survivors++;
    }
    return report_score(s, mutants.count - survivors, mutants.count, "mutant");
}

static bool holds_rules(session *s)
{
    if (!s->operands[0])
        return true;
    const source *file = session_read(s, 0);
    language written_in = session_language(s);
    return written_in == LANGUAGE_SONDE ? !spec_has_machine(s->pool, file->bytes, file->length)
                                        : written_in != LANGUAGE_LUSTRE;
}

static void refuse_flags(session *s, const char *first, const char *second, const char *meant_for)
{
    if (flag_given(s, first) || flag_given(s, second))
        env_fail(s->env, FAILURE_INPUT, "%s is only for %s", flag_given(s, first) ? first : second,
                 meant_for);
}

static exit_status run_mutate(session *s)
{
    if (holds_rules(s)) {
        refuse_flags(s, "--main", "--oracle", "models");
        return mutate_rules(s);
    }
    refuse_flags(s, "--dates", "--decimal", "rules");
    return session_is_lustre(s) ? mutate_lustre(s) : mutate_machine(s);
}

static const flag mutate_flags[] = {
    MAIN_FLAG,  ORACLE_FLAG,  {"--mutants", "N", "rules and Lustre: how many faults to draw"},
    DATES_FLAG, DECIMAL_FLAG, {0},
};

const command mutate_command = {
    .name = "mutate",
    .operands = "FILE TESTS",
    .summary = "the seeded faults that rows miss in rules, or a suite in a model",
    .example = "sonde mutate examples/subscription.sonde rows.jsonl\n"
               "sonde mutate examples/vending.sonde suite.jsonl",
    .shared_flags = TAKES_SEED,
    .flags = mutate_flags,
    .run = run_mutate,
};
