/* `sonde run` for a JSON Schema. */
#include "commands/run/row_tester.h"
#include "commands/schemas/forms.h"
#include "commands/schemas/given_values.h"
#include "commands/schemas/value_sheet.h"
#include "formats/rows/write_datum.h"
#include "formats/schema/validate.h"
#include "instances/instance_sampler.h"
#include "instances/json_values.h"
#include "instances/listing/suites.h"
#include "instances/rules/rules.h"
#include "instances/shrink/instance_shrinker.h"

typedef struct {
    schema_printer *source;
    datum value;
} kept_instance;

typedef struct {
    session *session;
    row_tester *tester;
    const json_schema *schema;
    schema_printer *source; /* of the values that are being sent */
    text json, breaks;
    arena memory;
    const kept_instance *failed; /* or null */
    const datum *shrunk;
} schema_run;

static const char *instance_as_line(schema_run *u, const datum *given)
{
    u->json.length = 0;
    datum_write_json(&u->json, given, test_run_line_style(u->tester->run).quote_numbers);
    return text_string(&u->json);
}

static void add_break(schema_run *u, const char *name)
{
    text_format(&u->breaks, "%s%s", u->breaks.length > 0 ? "; " : "", name);
}

static const kept_instance *keep_instance(schema_run *u, const datum *given)
{
    kept_instance kept = {u->source, json_copy(&u->memory, given)};
    return arena_copy(&u->memory, &kept, sizeof kept);
}

static void send_instance(schema_run *u, const datum *given, bool is_valid)
{
    const char *breaks = is_valid ? NULL : text_string(&u->breaks);
    if (row_tester_is_planning(u->tester))
        row_tester_plan(u->tester, instance_as_line(u, given), breaks, keep_instance(u, given));
    else if (row_tester_fails_on(u->tester, instance_as_line(u, given), breaks))
        u->failed = keep_instance(u, given);
}

/* ---- Values that are made ---- */

static void send_instance_row(void *form, const instance_row *row)
{
    schema_run *u = form;
    u->breaks.length = 0;
    for (uint32_t i = 0; i < row->break_count; i++)
        add_break(u, row->breaks[i]);
    send_instance(u, row->value, u->tester->source != ROWS_INVALID);
}

static void hold_instance_note(void *form, const char *line)
{
    row_tester_hold_note(((schema_run *)form)->tester, line);
}

static void open_source(schema_run *u, query_request request)
{
    u->source =
        schema_printer_diverted(u->session, u->schema, request,
                                (instance_listener){send_instance_row, hold_instance_note, u});
}

static answer send_made_instances(void *form)
{
    schema_run *u = form;
    if (u->tester->source == ROWS_RELATED)
        return ANSWER_SAT; /* they need the slots of rules */
    open_source(u, row_tester_request(u->tester));
    schema_printer *p = u->source;
    const instance_question *q = &p->question;
    if (!schema_printer_start(p)) {
        schema_printer_finish(p, p->outcome);
        return p->outcome.answer;
    }
    if (u->tester->source == ROWS_RANDOM) {
        instance_sampler *sampler = instance_sampler_new(q, NULL, 0);
        while (row_tester_wants_more(u->tester) && instance_sampler_step(sampler))
            continue;
        instance_sampler_finish(sampler);
    } else if (u->tester->source == ROWS_PAIRWISE) {
        instance_suite_answer(instance_suite_new(q, NULL, 0));
    } else {
        give_edge_instances(p, q->request.question);
    }
    return ANSWER_SAT;
}

/* ---- Stored values ---- */

static void send_stored_instance(schema_run *u, schema_validator *validator, const datum *given)
{
    schema_report report = schema_explain(validator, u->schema->root, given);
    schema_rules *rules = u->source->question.rules;
    rule_verdict by_rules = rules ? rules_judge(rules->judge, given) : (rule_verdict){0};
    bool is_invalid = report.verdict == SCHEMA_BROKEN || !rules_are_met(by_rules);
    u->breaks.length = 0;
    for (uint32_t i = 0; i < report.count; i++)
        if (report.faults[i].level == 0 && !report.faults[i].is_undecided)
            add_break(u, report.faults[i].keyword->pointer);
    for (uint32_t i = 0; i < by_rules.broken_count; i++)
        add_break(u, by_rules.broken[i]);
    if (!is_invalid && report.verdict == SCHEMA_UNDECIDED)
        u->tester->undecided++;
    else
        send_instance(u, given, !is_invalid);
}

static answer send_stored_instances(void *form)
{
    schema_run *u = form;
    session *s = u->session;
    open_source(u, session_request(s, ASK_ANY));
    schema_printer_start(u->source);
    schema_validator *validator = schema_validator_new(s->pool, u->schema);
    given_values *values = given_values_open(s, u->schema);
    for (const datum *given;
         row_tester_wants_more(u->tester) && (given = given_values_next(values)) != NULL;)
        send_stored_instance(u, validator, given);
    given_values_close(values);
    return ANSWER_SAT;
}

/* ---- The failing value ---- */

static retest retest_instance(void *form, const datum *given)
{
    schema_run *u = form;
    return row_tester_retest(u->tester, instance_as_line(u, given));
}

static shrink_tally shrink_failing_instance(void *form)
{
    schema_run *u = form;
    instance_shrink_request request = {.test = retest_instance, .user = u};
    shrunk_instance least =
        shrink_instance(&u->failed->source->question, &u->failed->value, &request);
    u->shrunk = least.value;
    return least.tally;
}

static void print_failing_instance(void *form, bool is_shrunk)
{
    schema_run *u = form;
    value_sheet_write(value_sheet_new(u->session, u->schema, NULL, 0),
                      is_shrunk ? u->shrunk : &u->failed->value, NULL);
}

void run_schema(test_run *r)
{
    session *s = r->session;
    schema_run u = {s, .schema = session_schema(s), .json = text_in(s->pool),
                    .breaks = text_in(s->pool), .memory = arena_in(s->pool)};
    open_source(&u, session_request(s, ASK_ANY)); /* refuses a wrong file of rules */
    u.tester = row_tester_new(r);
    row_tester_draw(u.tester, r->has_suite ? send_stored_instances : send_made_instances, &u);
    if (u.tester->failed_plan)
        u.failed = u.tester->failed_plan;
    row_tester_finish(u.tester, (failing_row){shrink_failing_instance, print_failing_instance,
                                              u.failed ? &u : NULL});
}
