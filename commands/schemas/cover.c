/* `sonde cover` for a schema. */
#include "commands/schemas/cover.h"

#include "commands/cover.h"
#include "commands/host.h"
#include "commands/schemas/forms.h"
#include "commands/schemas/given_values.h"
#include "commands/schemas/rule_notes.h"
#include "formats/schema/validate.h"

#include <inttypes.h>

static bool is_any_name(const void *context, const char *name)
{
    (void)context;
    return *name != '\0';
}

static instance_suite *schema_suite_new(session *s, const instance_question *q)
{
    vec(const char *) names = {0};
    for (const char *list = flag_text(s, "--vars"); list;)
        vec_push(s->pool, &names, flag_take_name(s, &list, is_any_name, NULL));
    return instance_suite_new(q, names.items, names.count);
}

/* ---- check --strength ---- */

static void note_coverage_line(void *user, const char *line)
{
    note(user, "%s", line);
}

instance_suite *schema_coverage_new(session *s, const json_schema *schema)
{
    instance_question *q = pool_make(s->pool, instance_question);
    *q = (instance_question){s->pool, schema, .request = read_cover_request(s),
                             .listener = {.note = note_coverage_line, .user = s}};
    q->request.seed = 0;
    q->search = instances_new(s->pool, schema, &q->request, NULL);
    q->root = predicate_of_node(instances_claims(q->search), schema->root);
    answer found = instances_exist(q->search, q->root);
    const loaded_file *rules = session_rules_file(s);
    if (found == ANSWER_SAT && rules) {
        q->rules = schema_rules_new(q, rules);
        found = schema_rules_settle(q->rules).answer;
    }
    if (found == ANSWER_UNKNOWN)
        env_fail(s->env, FAILURE_LIMIT, "could not decide whether any value meets the schema");
    return found == ANSWER_SAT ? schema_suite_new(s, q) : NULL;
}

bool schema_coverage_note(session *s, instance_suite *suite)
{
    if (!suite) {
        note(s, "no value meets the schema, so no combination is feasible");
        return true;
    }
    query_outcome found = instance_suite_measure(suite);
    note_cover_totals(s, instance_suite_tally(suite), instance_suite_given_count(suite));
    return !found.reason;
}

/* ---- cover ---- */

/* Unless the result is STATUS_DONE, notes have said why. */
static exit_status keep_given_values(session *s, const instance_question *q, instance_suite *suite)
{
    schema_validator *validator = schema_validator_new(s->pool, q->schema);
    given_values *values = given_values_open(s, q->schema);
    uint64_t count = 0, lost = 0;
    bool has_bad_row = false;
    for (const datum *given; (given = given_values_next(values)) != NULL;) {
        count++;
        schema_report report = schema_explain(validator, q->schema->root, given);
        bool breaks_rule = q->rules && !rules_are_met(rules_judge(q->rules->judge, given));
        if (report.verdict == SCHEMA_MET && !breaks_rule) {
            instance_suite_keep(suite, given, true);
            continue;
        }
        has_bad_row |= breaks_rule || report.verdict == SCHEMA_BROKEN;
        if (lost++ < PLACES_SHOWN)
            note(s, "%s:%u: row %" PRIu64 " cannot be kept: %s (%s)", s->operands[1]->source.name,
                 given->where.line, count,
                 report.count > 0 ? report.faults->message : "it is not valid",
                 report.count > 0 ? report.faults->keyword->pointer : "`sonde check` says why");
    }
    given_values_close(values);
    if (lost == 0)
        return STATUS_DONE;
    note(s, "%" PRIu64 " of %" PRIu64 " given row%s cannot be kept", lost, count,
         count == 1 ? "" : "s");
    return has_bad_row ? STATUS_NO_SOLUTION : STATUS_UNDECIDED;
}

static exit_status cover_schema(session *s)
{
    if (flag_given(s, "--extend") && s->operand_count < 2)
        env_fail(s->env, FAILURE_INPUT,
                 "the library reads no file: give the rows to extend as the data");
    schema_printer *p = schema_printer_new(s, read_cover_request(s));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    instance_suite *suite = schema_suite_new(s, &p->question);
    exit_status kept =
        s->operand_count == 2 ? keep_given_values(s, &p->question, suite) : STATUS_DONE;
    if (kept != STATUS_DONE)
        return kept;
    instance_suite_give_kept(suite);
    schema_rules *rules = p->question.rules;
    const char *open_goal = rules ? schema_rules_give_goals(rules).reason : NULL;
    query_outcome found = instance_suite_answer(suite);
    if (!found.reason)
        found.reason = open_goal;
    covering_tally tally = instance_suite_tally(suite);
    note_total(s, "rows", p->row_count);
    note_total(s, "least", tally.least_rows);
    note_cover_totals(s, tally, tally.covered);
    return schema_printer_finish(p, found);
}

const schema_form cover_for_schemas = {
    "cover",
    "--strength --effort --extend --decimal --vars --seed --range --max-length --alphabet --rules",
    .run = cover_schema};
