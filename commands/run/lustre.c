/* `sonde run` for a Lustre model: each step's outputs are compared with the model's. */
#include "commands/models/models.h"
#include "commands/run/exchange.h"
#include "formats/rows/decode.h"
#include "mbt/dataflow/variants.h"

#include <inttypes.h>

enum { SUITE_DEPTH = 15, RANDOM_TEST_STEPS = 50, USUAL_RANDOM_STEPS = 1000 };

/* One test, as it went. */
typedef struct {
    pool *pool;
    run_fault fault;
    sequence inputs; /* up to the step that failed */
    vec(cell *) log; /* by step, a cell for each signal, with the outputs that came */
    text expected, came;
} flow_trial;

typedef struct {
    session *session;
    test_run *run;
    const lustre_model *model;
    const netlist *netlist;
    trace *trace;
    flow_trial last;      /* after a failure, the simplest failing test */
    flow_trial candidate; /* of the shrinker */
    sequence tried;       /* likewise */
    bool needs_reset;
    bool has_compared; /* some output, which the model did not leave open */
    uint64_t tests, steps, random_steps;
    sequence_vec passed; /* but for the random ones */
    const char *name;    /* of the last test */
} lustre_run;

/* ---- One test ---- */

/* A program computes reals with rounding, and the model exactly. */
static bool outputs_agree(const netlist *c, uint32_t signal, num expected, num came)
{
    static const double tolerance = 1e-9;
    if (num_equal(expected, came) || signal_wire(c, signal)->sort != SORT_REAL)
        return num_equal(expected, came);
    double wanted = num_to_double(expected), error = num_to_double(came) - wanted;
    double allowed = tolerance * (wanted > 1 ? wanted : wanted < -1 ? -wanted : 1);
    return error < allowed && -error < allowed;
}

static cell signal_cell(const lustre_run *u, uint32_t signal, num n)
{
    return cell_named(u->netlist->signals.items[signal].name,
                      flow_value_cell(&u->model->columns, signal, n));
}

static const char *cells_as_line(lustre_run *u, text *out, const cell *cells, uint32_t count)
{
    cell object = cell_object(cells, count);
    out->length = 0;
    cell_write_styled_json(out, &object, test_run_line_style(u->run));
    return text_string(out);
}

/* Logs the outputs that came, and keeps the model's for the first that is wrong or missing. */
static run_fault judge_outputs(lustre_run *u, flow_trial *trial, const datum *answered,
                               decoder *reader)
{
    const netlist *c = u->netlist;
    uint32_t step = trial->log.count - 1;
    value *row = arena_array(&reader->values, value, u->model->columns.slots.count + 1);
    run_fault found = {.kind = RUN_NO_FAULT};
    for (uint32_t i = c->input_count; i < oracle_end(c, u->model->oracle); i++) {
        const datum *given = datum_member(answered, c->signals.items[i].name);
        bool is_read = given && decode_field(reader, &u->model->columns.fields.items[i], given,
                                             row) == DECODE_OK;
        num came = !is_read                    ? NUM_ZERO
                   : row[i].kind == VALUE_BOOL ? num_of(row[i].index)
                                               : row[i].number;
        if (is_read)
            vec_last(&trial->log)[i] = signal_cell(u, i, came);
        if (found.kind != RUN_NO_FAULT || !trace_signal_is_known(u->trace, step, i, 0))
            continue;
        u->has_compared = true;
        num expected = trace_signal(u->trace, step, i, 0);
        if (is_read && outputs_agree(c, i, expected, came)) {
            vec_last(&trial->log)[i] = signal_cell(u, i, num_copy(&reader->values, expected));
            continue;
        }
        found = (run_fault){RUN_WRONG_ANSWER, i};
        cell wanted = signal_cell(u, i, expected);
        cells_as_line(u, &trial->expected, &wanted, 1);
    }
    return found;
}

static void try_step(lustre_run *u, flow_trial *trial, const num *inputs, decoder *reader,
                     text *line)
{
    const netlist *c = u->netlist;
    uint32_t count = oracle_end(c, u->model->oracle);
    cell *cells = arena_array(&reader->values, cell, count + 1);
    for (uint32_t i = 0; i < count; i++)
        cells[i] = i < c->input_count ? signal_cell(u, i, inputs[i])
                                      : cell_named(c->signals.items[i].name, cell_absent());
    vec_push(trial->pool, &trial->log, cells);
    const datum *answered = NULL;
    trial->fault = test_run_ask(u->run, cells_as_line(u, line, cells, c->input_count),
                                &reader->values, &answered);
    if (trial->fault.kind == RUN_NO_FAULT)
        trial->fault = judge_outputs(u, trial, answered, reader);
    test_run_end_exchange(u->run, &trial->fault, &trial->came);
}

/* A program could not tell such a step from the line that resets it. */
static bool steps_look_like_reset(const netlist *c)
{
    return c->input_count == 1 && strcmp(c->signals.items[0].name, "reset") == 0 &&
           signal_wire(c, 0)->sort == SORT_BOOL;
}

/* The assertions hold at each of its steps. */
static void try_flow_test(lustre_run *u, flow_trial *trial, sequence test)
{
    pool *p = pool_new(u->session->pool);
    decoder reader = decoder_in(p, &u->model->columns);
    reader.needs_bare_numbers = !test_run_line_style(u->run).quote_numbers;
    test = sequence_copy(&reader.values, u->netlist, test);
    if (trial->pool)
        pool_free(trial->pool);
    *trial = (flow_trial){p, .inputs = test, .expected = text_in(p), .came = text_in(p)};
    trace_run(u->trace, &test, 1);
    sut *system = u->run->system;
    if (u->needs_reset && system->is_running) {
        if (steps_look_like_reset(u->netlist))
            sut_start(system);
        else
            trial->fault = fault_of_event(system, sut_reset(system));
    }
    u->needs_reset = true;
    if (trial->fault.kind != RUN_NO_FAULT) {
        text_add(&trial->expected, "{\"reset\":true}");
        test_run_end_exchange(u->run, &trial->fault, &trial->came);
    }
    text line = text_in(p);
    while (trial->log.count < test.length && trial->fault.kind == RUN_NO_FAULT)
        try_step(u, trial, sequence_row(u->netlist, test, trial->log.count), &reader, &line);
    trial->inputs.length = trial->log.count;
}

/* ---- The tests ---- */

static bool wants_more_steps(const lustre_run *u)
{
    return u->last.fault.kind == RUN_NO_FAULT && (u->run->count == 0 || u->steps < u->run->count);
}

/* A null name stands for a random test; those share one case of the report. */
static void send_flow_test(lustre_run *u, sequence test, const char *name)
{
    test_run *r = u->run;
    if (r->count > 0 && test.length > r->count - u->steps)
        test.length = (uint32_t)(r->count - u->steps);
    text words = text_in(u->session->pool);
    if (name)
        text_format(&words, "test %s", name);
    u->name = name ? text_string(&words) : "random tests";
    try_flow_test(u, &u->last, test);
    u->tests++;
    u->steps += u->last.log.count;
    progress(u->session, u->steps, r->count, "steps");
    if (name && u->last.fault.kind == RUN_NO_FAULT) {
        vec_push(u->session->pool, &u->passed, test);
        test_run_record(r, u->name, SUITE_PASSES, NULL, NULL);
    }
}

static void send_random_tests(lustre_run *u, const sequence_vec *examples)
{
    enum { MOST_EMPTY_TESTS = 100 };
    test_run *r = u->run;
    rng random = rng_seeded(r->seed, 0);
    arena memory = arena_in(u->session->pool);
    uint64_t end = r->count > 0 ? r->count : u->steps + USUAL_RANDOM_STEPS;
    for (uint32_t empty = 0; wants_more_steps(u) && u->steps < end && empty < MOST_EMPTY_TESTS;) {
        uint64_t length = end - u->steps < RANDOM_TEST_STEPS ? end - u->steps : RANDOM_TEST_STEPS;
        arena_clear(&memory);
        sequence test = sequence_at_random(&memory, u->trace, examples, (uint32_t)length, &random);
        empty = test.length == 0 ? empty + 1 : 0;
        if (test.length > 0)
            send_flow_test(u, test, NULL);
        u->random_steps += test.length;
    }
    if (u->random_steps > 0 && u->last.fault.kind == RUN_NO_FAULT)
        test_run_record(r, u->name, SUITE_PASSES, NULL, NULL);
}

static void show_search_progress(void *s, uint64_t done, uint64_t total, const char *unit)
{
    progress(s, done, total, unit);
}

static flow_goal_vec send_made_tests(lustre_run *u, flow_criterion cover)
{
    session *s = u->session;
    flow_request request = {.criterion = cover,
                            .oracle = u->model->oracle,
                            .depth = SUITE_DEPTH,
                            .seed = u->run->seed,
                            .progress = show_search_progress,
                            .user = s};
    flow_suite made = flow_generate(u->model->netlist, &request);
    limits_check(s->env);
    if (made.has_no_run)
        env_fail_at(s->env, FAILURE_INPUT, u->netlist->assertions.items->where,
                    "the model has no run: no first step meets all of its assertions");
    u->trace = trace_new(s->pool, u->netlist, REPLAY_BITS);
    u->trace->strict = true;
    text name = text_in(s->pool);
    for (uint32_t i = 0; i < made.tests.count && wants_more_steps(u); i++) {
        name.length = 0;
        text_add_int(&name, i + 1);
        send_flow_test(u, made.tests.items[i], text_string(&name));
    }
    /* A model without conditions has no goals, and so no suite. */
    if (made.tests.count == 0) {
        sequence plain = {pool_array(s->pool, num, u->netlist->stimuli.count + 1), 1};
        for (uint32_t i = 0; i < u->netlist->stimuli.count; i++)
            plain.inputs[i] =
                u->netlist->stimuli.items[i].bounded ? u->netlist->stimuli.items[i].low : NUM_ZERO;
        vec_push(s->pool, &made.tests, plain);
    }
    send_random_tests(u, &made.tests);
    return made.goals;
}

static flow_goal_vec send_stored_tests(lustre_run *u, const given_suite *given,
                                       flow_criterion cover)
{
    session *s = u->session;
    flow_goal_vec goals = flow_goals(u->model->netlist, cover);
    flow_replay *replayed =
        flow_replay_new(s->pool, u->netlist, given->inputs, u->model->oracle, NULL, false);
    while (flow_replay_next(replayed))
        if (!check_lustre_test(s, u->model, replayed, &given->tests.items[replayed->index]) &&
            trace_length(replayed->trace, replayed->lane) <
                given->inputs.items[replayed->index].length)
            env_fail(s->env, FAILURE_INPUT, "the model does not allow the suite's inputs");
    u->trace = trace_new(s->pool, u->netlist, REPLAY_BITS);
    for (uint32_t i = 0; i < given->tests.count && wants_more_steps(u); i++)
        send_flow_test(u, given->inputs.items[i], given->tests.items[i].name);
    return goals;
}

/* ---- A failure ---- */

static run_fault try_flow_candidate(void *form)
{
    lustre_run *u = form;
    try_flow_test(u, &u->candidate, u->tried);
    return u->candidate.fault;
}

/* Each candidate follows a reset, which must not count as its failure. */
static retest retest_flow(void *form, sequence *candidate)
{
    lustre_run *u = form;
    u->tried = *candidate;
    retest found = test_run_retest(u->run, u->last.fault, try_flow_candidate, u);
    if (found != RETEST_FAILS || u->candidate.log.count == 0)
        return found == RETEST_STOP ? RETEST_STOP : RETEST_PASSES;
    flow_trial earlier = u->last;
    u->last = u->candidate;
    u->candidate = earlier;
    candidate->length = u->last.inputs.length;
    return RETEST_FAILS;
}

static retest repeat_flow_test(lustre_run *u, sequence test)
{
    sut_stop(u->run->system);
    return retest_flow(u, &test);
}

/* As for a row, the result is tried once more on a fresh program. RETEST_PASSES means flaky. */
static retest shrink_flow_test(lustre_run *u, shrink_tally *tally)
{
    arena memory = arena_in(u->session->pool);
    sequence first = sequence_copy(&memory, u->netlist, u->last.inputs);
    test_run_hurry(u->run, u->last.fault);
    retest again = repeat_flow_test(u, first);
    sequence least = sequence_copy(&memory, u->netlist, u->last.inputs);
    if (again == RETEST_FAILS)
        *tally = sequence_shrink(&memory, u->trace, &least, (sequence_test){retest_flow, u});
    test_run_calm_down(u->run);
    if (again != RETEST_FAILS || repeat_flow_test(u, least) != RETEST_PASSES)
        return again;
    *tally = (shrink_tally){0};
    return repeat_flow_test(u, first);
}

/* As `sonde tests` writes a suite. */
static void write_flow_log(lustre_run *u, row_style style, text *out)
{
    enum { NOTES = 2 };
    pool *p = u->session->pool;
    uint32_t width = u->model->columns.slots.count, length = u->last.log.count;
    flow_suite_writer w = flow_suite_start(p, &u->model->columns, style, out);
    cell name = cell_number(num_of(1));
    cell *cells = pool_array(p, cell, NOTES + width + length);
    for (uint32_t step = 0; step < length; step++) {
        if (w.is_nested) {
            cells[step] = cell_object(u->last.log.items[step], width);
        } else {
            cells[0] = name;
            cells[1] = cell_number(num_of(step + 1));
            memcpy(cells + NOTES, u->last.log.items[step], width * sizeof *cells);
            sheet_write(w.sheet, out, cells);
        }
    }
    if (w.is_nested && length > 0)
        sheet_write(w.sheet, out,
                    (cell[]){name, cell_list(cells, length), cell_absent(), cell_absent()});
}

static void report_failing_flow(lustre_run *u)
{
    test_run *r = u->run;
    session *s = u->session;
    shrink_tally tally = {0};
    bool is_flaky = fault_is_shrinkable(u->last.fault) && u->last.log.count > 0 &&
                    shrink_flow_test(u, &tally) == RETEST_PASSES;
    limits_pause(s->env, true);
    write_flow_log(u, session_row_style(s), &s->out);
    output_end_table(s);
    if (u->last.log.count == 0)
        note(s, "fail at the reset before %s", u->name);
    else
        note(s, "fail in %s, after %" PRIu64 " step%s in all; at step %u of the log:", u->name,
             u->steps, plural_ending(u->steps), u->last.log.count);
    text message = text_in(s->pool), details = text_in(s->pool);
    write_flow_log(u, test_run_line_style(r), &details);
    const char *expected = text_string(&u->last.expected);
    test_run_note_mismatch(r, *expected ? expected : "one object with the step's outputs",
                           text_string(&u->last.came), &message, &details);
    if (is_flaky)
        test_run_note_flaky(r);
    else if (tally.calls > 0)
        test_run_note_shrinking(r, tally);
    test_run_record(r, u->name, SUITE_FAILS, text_string(&message), text_string(&details));
}

/* ---- A pass ---- */

static void report_passed_flow(lustre_run *u, flow_goal_vec goals, flow_criterion cover)
{
    session *s = u->session;
    flow_replay *replayed = flow_replay_new(s->pool, u->netlist, u->passed, u->model->oracle,
                                            &goals, cover == CRITERION_OBSERVABLE);
    uint32_t covered = 0, unreachable = 0;
    while (flow_replay_next(replayed))
        covered += replayed->new_goals[replayed->lane].count;
    vec_each (g, &goals)
        if (g->status == GOAL_UNREACHABLE)
            unreachable++;
    note(s, "the suite covers %u of %u %s goals; %u are proved unreachable", covered, goals.count,
         criterion_name(cover), unreachable);
    note_total(s, "goals", goals.count);
    note_total(s, "covered", covered);
    if (!u->has_compared) {
        note(s, "no output was compared, so nothing is checked");
        test_run_record(u->run, "outputs", SUITE_OPEN, "no output was compared", NULL);
        return;
    }
    note(s,
         "pass: %" PRIu64 " test%s, %" PRIu64 " step%s (%" PRIu64 " random), with --seed %" PRIu64,
         u->tests, plural_ending(u->tests), u->steps, plural_ending(u->steps), u->random_steps,
         u->run->seed);
}

void run_lustre(test_run *r)
{
    session *s = r->session;
    lustre_run u = {s, r, .model = session_lustre(s)};
    const netlist *c = u.netlist = u.model->netlist;
    for (uint32_t i = c->input_count; i < oracle_end(c, u.model->oracle); i++)
        if (names_alike(c->signals.items[i].name, "error"))
            r->error_is_output = true;
    given_suite given = r->has_suite ? session_lustre_suite(s, u.model) : (given_suite){0};
    flow_criterion cover = session_criterion(s, given.criterion);
    sut_start(r->system);
    flow_goal_vec goals =
        r->has_suite ? send_stored_tests(&u, &given, cover) : send_made_tests(&u, cover);
    if (u.steps > 0 && u.last.fault.kind == RUN_NO_FAULT)
        test_run_end_last_exchange(r, &u.last.fault, &u.last.came);
    note_total(s, "tests", u.tests);
    note_total(s, "steps", u.steps);
    if (u.last.fault.kind == RUN_NO_FAULT)
        report_passed_flow(&u, goals, cover);
    else
        report_failing_flow(&u);
}
