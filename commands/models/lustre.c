#include "commands/models/lustre.h"

#include "commands/models/lustre_suite.h"
#include "commands/models/machine.h"
#include "formats/lustre/reader.h"
#include "mbt/dataflow/suite.h"
#include "terms/build.h"

enum { DEFAULT_DEPTH = 15, MAX_DEPTH = 10000, DEFAULT_MUTANTS = 100000 };

static const char *const criteria[] = {"branch", "decision",        "condition",
                                       "mcdc",   "observable-mcdc", NULL};
static const char *const styles[] = {"mixed", "min", "max", "boundary", "random", NULL};

/* The position of a flag's value among the names. */
static uint32_t choose(session *s, const char *flag_name, const char *given,
                       const char *const *names)
{
    text expected = text_in(s->pool);
    for (uint32_t i = 0; names[i]; i++) {
        if (!strcmp(names[i], given))
            return i;
        text_format(&expected, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    env_fail(s->env, FAILURE_INPUT, "for a Lustre model, %s is %s, not '%s'", flag_name,
             text_string(&expected), given);
}

static flow_criterion read_criterion(session *s, const char *if_absent)
{
    const char *given = flag_text(s, "--cover");
    return choose(s, "--cover", given ? given : if_absent ? if_absent : "mcdc", criteria);
}

static lustre_model *read_model(session *s)
{
    lustre_model *m = pool_make(s->pool, lustre_model);
    m->oracle = flag_choice(s, "--oracle", ORACLE_OUTPUTS);
    const source *file = session_read(s, 0);
    const netlist *c = m->netlist =
        lustre_read(s->pool, file->bytes, file->length, flag_text(s, "--main"));
    m->columns = problem_in(s->pool, s->terms);
    for (uint32_t i = 0; i < oracle_end(c, m->oracle); i++) {
        const wire *w = signal_wire(c, i);
        problem_add_variable(&m->columns, term_var(s->terms, w->sort, c->signals.items[i].name));
        if (w->enumeration) {
            slot *column = &vec_last(&m->columns.slots);
            column->kind = SLOT_ENUM;
            column->labels = c->enumerations.items[w->enumeration - 1].labels;
            column->label_count = c->enumerations.items[w->enumeration - 1].count;
        }
    }
    if (c->ignored_assertion.line)
        note_at(s, c->ignored_assertion,
                "an assertion of a called node limits nothing; only those of the main node do");
    if (m->columns.slots.count == c->input_count)
        note(s, "the node %s has no outputs; --oracle all shows its other variables", c->name);
    return m;
}

static const char *goal_text(pool *p, const netlist *c, const flow_goal *goal)
{
    text description = text_in(p);
    goal_describe(c, goal, &description);
    return text_string(&description);
}

/* ---- tests ---- */

/* Each goal is claimed by the first test that covers it. */
static void write_suite(session *s, const lustre_model *m, flow_suite *suite,
                        flow_criterion criterion)
{
    suite_writer out = lustre_start_suite(s, m);
    trace *t = trace_new(s->pool, m->netlist, REPLAY_BITS);
    lanes *covering = pool_array(s->pool, lanes, suite->goals.count + 1);
    bool *claimed = pool_array(s->pool, bool, suite->goals.count + 1);
    vec(cell) claims = {0};
    for (uint32_t first = 0, count; first < suite->tests.count; first += count) {
        count = replay_batch(t, &suite->tests, first);
        replay_goals(t, &suite->goals, criterion, m->oracle, covering);
        for (uint32_t lane = 0; lane < count; lane++) {
            claims.count = 0;
            for (uint32_t i = 0; out.style.format == FORMAT_JSONL && i < suite->goals.count; i++) {
                if (!claimed[i] && covering[i] & lane_bit(lane)) {
                    claimed[i] = true;
                    vec_push(s->pool, &claims,
                             cell_text(goal_text(s->pool, m->netlist, &suite->goals.items[i])));
                }
            }
            cell extra[] = {cell_named("cover", cell_text(criteria[criterion])),
                            cell_named("goals", cell_list(claims.items, claims.count))};
            lustre_write_test(&out, t, lane, cell_number(num_of(first + lane + 1)), extra, 2);
        }
    }
    lustre_end_suite(&out);
}

static void list_goals(session *s, const netlist *c, const flow_goal_vec *goals,
                       const char *const *statuses)
{
    if (flag_given(s, "--goals"))
        vec_each (goal, goals)
            note_line(s, "%-11s  %s", statuses[goal->status], goal_text(s->pool, c, goal));
}

static uint32_t count_steps(const sequence_vec *tests)
{
    uint32_t steps = 0;
    vec_each (test, tests)
        steps += test->length;
    return steps;
}

static void report_suite(session *s, const netlist *c, const flow_suite *suite)
{
    static const char *const statuses[] = {[GOAL_OPEN] = "open",
                                           [GOAL_COVERED] = "covered",
                                           [GOAL_UNREACHABLE] = "unreachable",
                                           [GOAL_NOT_REACHED] = "not reached"};
    list_goals(s, c, &suite->goals, statuses);
    uint32_t counts[GOAL_STATUS_COUNT] = {0};
    vec_each (goal, &suite->goals)
        counts[goal->status]++;
    note(s, "tests: %u, steps: %u", suite->tests.count, count_steps(&suite->tests));
    note_goals(s, counts, suite->depth);
    if (suite->left_out)
        note(s, "%u of the open goals have tests that do not fit in --max-steps", suite->left_out);
    if (suite->mutants && !limits_reached(s->env))
        note(s, "the suite exposes %u of the %u mutants that it was made for", suite->exposed,
             suite->mutants);
}

static void note_unguarded_pre(session *s, const netlist *c)
{
    const origin *first = NULL;
    vec_each (r, &c->registers)
        if (wire_at(c, *r)->partial && (!first || c->origins.items[*r].start < first->start))
            first = &c->origins.items[*r];
    if (first)
        note_at(s, first->where,
                "no `->` guards this `pre`, so its first value is unknown; what depends on that is "
                "not expected of a test and covers no goal");
}

static void show_progress(void *s, uint64_t done, uint64_t total, const char *unit)
{
    progress(s, done, total, unit);
}

exit_status lustre_tests(session *s)
{
    const char *style = flag_text(s, "--values");
    flow_request request = {
        .criterion = read_criterion(s, NULL),
        .style = style ? choose(s, "--values", style, styles) : INPUTS_MIXED,
        .depth = (uint32_t)flag_count(s, "--depth", 1, MAX_DEPTH, DEFAULT_DEPTH),
        .max_steps = (uint32_t)flag_count(s, "--max-steps", 1, UINT32_MAX, 0),
        .progress = show_progress,
        .user = s,
    };
    request.hunts =
        (request.max_steps || flag_given(s, "--faults")) && s->env->options.lustre_mutants;
    lustre_model *m = read_model(s);
    request.oracle = m->oracle;
    request.seed = session_seed(s);
    flow_suite suite = flow_generate(m->netlist, &request);

    bool stopped = limits_reached(s->env);
    limits_pause(s->env, true);
    if (suite.has_no_run) {
        note_at(s, m->netlist->assertions.items->where,
                "the model has no run: no first step meets all of its assertions and assumptions");
        return STATUS_NO_SOLUTION;
    }
    note_unguarded_pre(s, m->netlist);
    write_suite(s, m, &suite, request.criterion);
    report_suite(s, m->netlist, &suite);
    if (stopped)
        note(s, "%s: this is the best suite so far", budget_reason(&s->env->budget));
    else if (!suite.tests.count)
        note(s, "found no first step that the model allows, and no proof that there is none");
    return stopped || !suite.tests.count ? STATUS_UNDECIDED : STATUS_DONE;
}

/* ---- simulate and mutate ---- */

static void explain_early_end(session *s, trace *t, uint32_t lane, const test_notes *notes)
{
    uint32_t step = trace_length(t, lane);
    place where = notes->steps[step].where;
    if (t->overflowed & lane_bit(lane)) {
        note_at(s, where, "test %s, step %u: a number needs more than %d bits", notes->name,
                step + 1, REPLAY_BITS);
        env_fail(s->env, FAILURE_LIMIT, "the simulation cannot go on");
    }
    vec_each (asserted, &t->netlist->assertions) {
        if (trace_breaks(t, step, asserted) & lane_bit(lane)) {
            note_at(s, where, "test %s, step %u: the inputs break the %s on line %u of the model",
                    notes->name, step + 1, asserted->is_assumption ? "assumption" : "assertion",
                    asserted->where.line);
            return;
        }
    }
}

/* Names the first step of a test that the model does not allow, and returns false if there is one.
 */
static bool check_test(session *s, const lustre_model *m, trace *t, uint32_t lane, sequence test,
                       const test_notes *notes)
{
    uint32_t length = trace_length(t, lane);
    for (uint32_t step = 0; step < length; step++) {
        vec_each (expected, &notes->steps[step].expected) {
            const signal_info *about = &m->netlist->signals.items[expected->signal];
            num computed = trace_signal(t, step, expected->signal, lane);
            if (num_equal(computed, expected->value) ||
                !trace_signal_is_known(t, step, expected->signal, lane))
                continue;
            text shown = text_in(s->pool);
            cell result = lustre_cell(m, expected->signal, computed);
            cell_write_plain(&shown, &result);
            note_at(s, expected->where, "test %s, step %u: the model gives %s = %s", notes->name,
                    step + 1, about->name, text_string(&shown));
            return false;
        }
    }
    if (length < test.length)
        explain_early_end(s, t, lane, notes);
    return length == test.length;
}

/* A column whose name is misspelt looks like one that was left out. */
static void note_uncompared(session *s, const lustre_model *m, const given_suite *suite)
{
    const netlist *c = m->netlist;
    bool *given = pool_array(s->pool, bool, c->signals.count + 1);
    for (uint32_t i = 0; i < suite->tests.count; i++)
        for (uint32_t step = 0; step < suite->tests.items[i].length; step++)
            vec_each (expected, &suite->notes.items[i].steps[step].expected)
                given[expected->signal] = true;
    text names = text_in(s->pool);
    for (uint32_t i = c->input_count; i < oracle_end(c, ORACLE_OUTPUTS); i++)
        if (!given[i])
            text_format(&names, "%s%s", names.length ? ", " : "", c->signals.items[i].name);
    if (names.length)
        note(s, "the suite expects nothing of %s", text_string(&names));
}

static cell name_cell(session *s, const char *name)
{
    num number;
    return num_parse(&s->env->scratch, name, strlen(name), &number) && num_is_small_int(number)
               ? cell_number(number)
               : cell_text(name);
}

exit_status lustre_simulate(session *s)
{
    static const char *const statuses[] = {[GOAL_OPEN] = "missed", [GOAL_COVERED] = "covered"};
    lustre_model *m = read_model(s);
    given_suite suite = lustre_read_suite(s, m);
    flow_criterion criterion = read_criterion(s, suite.criterion);
    bool checks_claims = !suite.criterion || !strcmp(suite.criterion, criteria[criterion]);
    flow_goal_vec goals = flow_goals(m->netlist, criterion);
    claim_checker *checker = claim_checker_new(s, m->netlist, &goals);
    lanes *covering = pool_array(s->pool, lanes, goals.count + 1);
    trace *t = trace_new(s->pool, m->netlist, REPLAY_BITS);
    suite_writer out = lustre_start_suite(s, m);
    uint32_t failed = 0;
    uint32_t covered = 0;
    uint32_t claims = 0;
    uint32_t confirmed = 0;
    for (uint32_t first = 0, count; first < suite.tests.count; first += count) {
        count = replay_next(t, &suite.tests, first, &goals, criterion, m->oracle, covering);
        for (uint32_t i = 0; i < goals.count; i++) {
            covered += covering[i] && goals.items[i].status != GOAL_COVERED;
            goals.items[i].status = covering[i] ? GOAL_COVERED : goals.items[i].status;
        }
        for (uint32_t lane = 0; lane < count; lane++) {
            const test_notes *notes = &suite.notes.items[first + lane];
            lustre_write_test(&out, t, lane, name_cell(s, notes->name), NULL, 0);
            failed += !check_test(s, m, t, lane, suite.tests.items[first + lane], notes);
            if (checks_claims) {
                claims += notes->claims.count;
                confirmed += claims_confirm(checker, notes, covering, lane);
            }
        }
    }
    lustre_end_suite(&out);
    note_uncompared(s, m, &suite);
    list_goals(s, m->netlist, &goals, statuses);
    note(s, "tests: %u, steps: %u, failed: %u", suite.tests.count, count_steps(&suite.tests),
         failed);
    note(s, "the suite covers %u of %u %s goals", covered, goals.count, criteria[criterion]);
    if (claims)
        note(s, "confirmed %u of the %u goals that it claims", confirmed, claims);
    return failed || confirmed < claims ? STATUS_NO_SOLUTION : STATUS_DONE;
}

static bool suite_passes(session *s, const lustre_model *m, const given_suite *suite)
{
    bool passes = true;
    trace *t = trace_new(s->pool, m->netlist, REPLAY_BITS);
    for (uint32_t first = 0, count; first < suite->tests.count; first += count) {
        count = replay_batch(t, &suite->tests, first);
        for (uint32_t lane = 0; lane < count; lane++)
            passes &= check_test(s, m, t, lane, suite->tests.items[first + lane],
                                 &suite->notes.items[first + lane]);
    }
    return passes;
}

exit_status lustre_mutate(session *s)
{
    uint32_t limit = (uint32_t)flag_count(s, "--mutants", 1, UINT32_MAX, DEFAULT_MUTANTS);
    lustre_model *m = read_model(s);
    given_suite suite = lustre_read_suite(s, m);
    if (!suite_passes(s, m, &suite)) {
        note(s, "the suite fails on the model itself, so it has no score");
        return STATUS_NO_SOLUTION;
    }
    rng random = rng_seeded(session_seed(s), 1);
    flow_mutant_vec mutants = flow_mutants(s->pool, m->netlist, &random, NULL, limit);
    const bool *exposed = replay_mutants(s->pool, m->netlist, &suite.tests, &mutants, m->oracle);

    sheet *survivors = sheet_new(s->pool, session_row_style(s));
    sheet_add_column(survivors, "survivor");
    sheet_write_header(survivors, &s->out);
    text description = text_in(s->pool);
    uint32_t score = 0;
    for (uint32_t i = 0; i < mutants.count; i++) {
        score += exposed[i];
        if (exposed[i])
            continue;
        description.length = 0;
        mutant_describe(m->netlist, &mutants.items[i], &description);
        sheet_write(survivors, &s->out, (cell[]){cell_text(text_string(&description))});
        output_ready(s);
    }
    output_end_table(s);
    note(s, "the suite exposes %u of %u mutants (%.1f%%)", score, mutants.count,
         mutants.count ? 100.0 * score / mutants.count : 100.0);
    return STATUS_DONE;
}
