/* Reads a Lustre model and its suite, and puts verdicts into words. */
#include "commands/models/models.h"

#include "formats/lustre/reader.h"

static const char *const criteria[] = {"branch", "decision",        "condition",
                                       "mcdc",   "observable-mcdc", NULL};

flow_criterion session_criterion(session *s, const char *otherwise)
{
    const char *word = flag_given(s, "--cover") ? flag_text(s, "--cover") : otherwise;
    return word ? choose_word(s, "for a Lustre model, --cover is", word, criteria) : CRITERION_MCDC;
}

const char *criterion_name(flow_criterion c)
{
    return criteria[c];
}

lustre_model *session_lustre(session *s)
{
    lustre_model *m = pool_make(s->pool, lustre_model);
    m->oracle = flag_choice(s, "--oracle", ORACLE_OUTPUTS);
    const source *file = session_read(s, 0);
    const netlist *c = m->netlist =
        lustre_read(s->pool, file->bytes, file->length, flag_text(s, "--main"));
    m->columns = flow_columns(s->pool, s->terms, c, m->oracle);
    if (c->ignored_assertion.line)
        note_at(s, c->ignored_assertion,
                "an assertion of a called node limits nothing; only those of the main node do");
    if (c->first_guarantee.line)
        note_at(s, c->first_guarantee,
                "guarantees are not checked; an output is compared only where a body or a "
                "guarantee such as `y = e` gives its value");
    if (c->cyclic_signal != NO_SIGNAL) {
        const signal_info *cyclic = &c->signals.items[c->cyclic_signal];
        note_at(s, c->origins.items[cyclic->wire].where,
                "`%s` depends on itself with no `pre` between, so it is unknown at each step "
                "where no condition breaks that cycle",
                cyclic->name);
    }
    if (m->columns.slots.count == c->input_count)
        note(s, "the node %s has no outputs; --oracle all shows its other variables", c->name);
    return m;
}

given_suite session_lustre_suite(session *s, const lustre_model *m)
{
    suite_file *f = open_suite(s);
    given_suite read = flow_suite_read(s->pool, f, m->netlist, &m->columns);
    close_suite(s, f);
    if (read.tests.count == 0)
        env_fail(s->env, FAILURE_INPUT, "%s has no steps", session_read(s, 1)->name);
    return read;
}

bool check_lustre_test(session *s, const lustre_model *m, const flow_replay *r,
                       const given_test *given)
{
    flow_verdict v = flow_replay_judge(r, given);
    place where = given->steps[v.step].where;
    if (v.outcome == FLOW_WRONG_VALUE) {
        text shown = text_in(s->pool);
        cell computed = flow_value_cell(&m->columns, v.wrong->signal, v.computed);
        cell_write_plain(&shown, &computed);
        note_at(s, v.wrong->where, "test %s, step %u: the model gives %s = %s", given->name,
                v.step + 1, m->netlist->signals.items[v.wrong->signal].name, text_string(&shown));
    } else if (v.outcome == FLOW_BREAKS_ASSERTION) {
        note_at(s, where, "test %s, step %u: the inputs break the %s on line %u of the model",
                given->name, v.step + 1, v.broken->is_assumption ? "assumption" : "assertion",
                v.broken->where.line);
    } else if (v.outcome == FLOW_OVERFLOWS) {
        note_at(s, where, "test %s, step %u: a number needs more than %d bits", given->name,
                v.step + 1, REPLAY_BITS);
        env_fail(s->env, FAILURE_LIMIT, "the simulation cannot go on");
    }
    return v.outcome == FLOW_PASSES;
}

void end_lustre_suite(session *s, const flow_suite_writer *w)
{
    output_end_table(s);
    if (w->unknown > 0)
        note(s, "values that the model leaves open, and so are neither shown nor compared: %ju",
             (uintmax_t)w->unknown);
}

void note_lustre_goals(session *s, const netlist *c, const flow_goal_vec *goals,
                       const char *const *labels)
{
    arena words = arena_in(s->pool);
    if (flag_given(s, "--goals"))
        vec_each (g, goals)
            note_line(s, "%-11s  %s", labels[g->status], goal_describe(&words, c, g));
}
