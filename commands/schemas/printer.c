/* Has each value of a question judged and printed, and says why there are none. */
#include "commands/schemas/forms.h"

#include "base/escape.h"
#include "base/files.h"
#include "commands/host.h"
#include "commands/schemas/rule_notes.h"
#include "commands/schemas/value_sheet.h"
#include "formats/rows/write_datum.h"
#include "formats/schema/validate.h"
#include "instances/keyword_conflict.h"

enum { FAULTS_SHOWN = 3, MOST_FAULTS = 1000 };

typedef struct schema_output {
    schema_validator *validator;
    value_sheet *sheet; /* null if the rows are diverted */
    instance_listener diverted;
    arena note_data;
    text joined;
    uint32_t fault_count; /* of values that the validator has refused */
    bool has_instance;    /* the schema, without any rules */
} schema_output;

/* ---- Rows ---- */

static void note_fault(schema_printer *p, const datum *given, schema_verdict verdict)
{
    session *s = p->session;
    if (++p->output->fault_count == MOST_FAULTS)
        env_fail(s->env, FAILURE_LIMIT, "gave up after %d such values", MOST_FAULTS);
    if (p->output->fault_count > FAULTS_SHOWN)
        return;
    text json = text_in(s->pool), line = text_in(s->pool);
    datum_write_json(&json, given, false);
    add_excerpt(&line, json.bytes, json.length);
    text_add(&line, verdict == SCHEMA_MET      ? " is valid"
                    : verdict == SCHEMA_BROKEN ? " is not valid"
                                               : " cannot be judged");
    schema_report report = schema_explain(p->output->validator, p->question.schema->root, given);
    if (report.count > 0)
        text_format(&line, " (%s: %s)", report.faults->keyword->pointer, report.faults->message);
    note(s, "a value is left out by a fault of sonde's own; please report it: %s",
         text_string(&line));
}

static cell joined_cell(schema_output *o, const char *const *parts, uint32_t count)
{
    o->joined.length = 0;
    for (uint32_t i = 0; i < count; i++)
        text_format(&o->joined, "%s%s", i > 0 ? "; " : "", parts[i]);
    return cell_text(arena_string(&o->note_data, text_string(&o->joined), o->joined.length));
}

static cell listed_cell(schema_output *o, const char *const *parts, uint32_t count)
{
    cell *items = arena_array(&o->note_data, cell, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = cell_text(parts[i]);
    return cell_list(items, count);
}

/* An invalid row names each rule that it breaks, after its own keywords. */
static schema_verdict judge_by_rules(schema_printer *p, instance_row *row, schema_verdict by_schema)
{
    rule_verdict found = rules_judge(p->question.rules->judge, row->value);
    if (p->question.request.question != ASK_INVALID)
        return rules_are_met(found) ? by_schema : SCHEMA_BROKEN;
    uint32_t count = 0, kept = by_schema == SCHEMA_BROKEN ? row->break_count : 0;
    const char **breaks =
        arena_array(&p->output->note_data, const char *, kept + found.broken_count + 1);
    for (; count < kept; count++)
        breaks[count] = row->breaks[count];
    for (uint32_t i = 0; i < found.broken_count; i++)
        breaks[count++] = found.broken[i];
    row->breaks = breaks;
    row->break_count = count;
    return found.broken_count > 0 ? SCHEMA_BROKEN : by_schema;
}

static void print_instance(void *printer, const instance_row *given)
{
    instance_row judged = *given, *row = &judged;
    schema_printer *p = printer;
    schema_output *o = p->output;
    question asked = p->question.request.question;
    schema_verdict verdict = schema_validate(o->validator, p->question.schema->root, row->value);
    arena_clear(&o->note_data);
    if (p->question.rules)
        verdict = judge_by_rules(p, row, verdict);
    if (verdict != (asked == ASK_INVALID ? SCHEMA_BROKEN : SCHEMA_MET)) {
        note_fault(p, row->value, verdict);
        return;
    }
    if (!o->sheet) {
        o->diverted.row(o->diverted.user, row);
        return;
    }
    cell notes[2] = {cell_absent(), cell_absent()};
    if (asked == ASK_INVALID) {
        notes[0] = joined_cell(o, row->breaks, row->break_count);
        notes[1] = joined_cell(o, row->reasons, row->reason_count);
    } else if (asked == ASK_BOUNDARY || asked == ASK_COVER) {
        notes[0] = listed_cell(o, row->reasons, row->reason_count);
    }
    value_sheet_write(o->sheet, row->value, notes);
    p->row_count++;
}

static void print_note(void *printer, const char *line)
{
    const schema_printer *p = printer;
    output_flush(p->session);
    if (p->output->sheet)
        note(p->session, "%s", line);
    else
        p->output->diverted.note(p->output->diverted.user, line);
}

/* ---- The start ---- */

static value_sheet *sheet_for(session *s, const json_schema *schema, question asked)
{
    static const char *const notes[] = {"breaks", "why"};
    if (asked == ASK_INVALID)
        return value_sheet_new(s, schema, notes, 2);
    return value_sheet_new(s, schema, notes + 1, asked == ASK_BOUNDARY || asked == ASK_COVER);
}

/* The lone value of `solve` is the same in each run. */
static uint64_t seed_for(session *s, question asked)
{
    if (asked == ASK_ANY || !(s->command->shared_flags & TAKES_SEED))
        return flag_count(s, "--seed", 0, UINT64_MAX, 0);
    return session_seed(s);
}

schema_printer *schema_printer_diverted(session *s, const json_schema *schema,
                                        query_request request, instance_listener to)
{
    schema_printer *p = s->state = pool_make(s->pool, schema_printer);
    p->session = s;
    p->output = pool_make(s->pool, schema_output);
    *p->output = (schema_output){schema_validator_new(s->pool, schema), .diverted = to,
                                 .note_data = arena_in(s->pool), .joined = text_in(s->pool)};
    instance_question *q = &p->question;
    *q = (instance_question){s->pool, schema, .request = request,
                             .listener = {print_instance, print_note, p}};
    q->search = instances_new(s->pool, schema, &q->request, NULL);
    q->root = predicate_of_node(instances_claims(q->search), schema->root);
    const loaded_file *rules = session_rules_file(s);
    if (rules)
        q->rules = schema_rules_new(q, rules);
    return p;
}

schema_printer *schema_printer_new(session *s, query_request request)
{
    const json_schema *schema = session_schema(s);
    value_sheet *rows = sheet_for(s, schema, request.question);
    request.seed = seed_for(s, request.question);
    schema_printer *p = schema_printer_diverted(s, schema, request, (instance_listener){0});
    p->output->sheet = rows;
    return p;
}

bool schema_printer_start(schema_printer *p)
{
    instance_search *search = p->question.search;
    answer found = instances_exist(search, p->question.root);
    p->outcome = (query_outcome){found, found == ANSWER_UNKNOWN ? instances_reason(search) : NULL};
    p->output->has_instance = found == ANSWER_SAT;
    if (found == ANSWER_SAT && p->question.rules)
        p->outcome = schema_rules_settle(p->question.rules);
    return p->outcome.answer == ANSWER_SAT;
}

/* ---- The end ---- */

static void note_keywords_in_conflict(schema_printer *p)
{
    session *s = p->session;
    const instance_question *q = &p->question;
    keyword_conflict found = find_keyword_conflict(s->pool, q->schema, &q->request);
    limits_pause(s->env, true);
    if (found.keywords.count == 0)
        note(s, "no value meets the schema");
    else
        note(s, "no value meets the schema: %s%s:",
             found.keywords.count == 1 ? "this keyword cannot hold"
                                       : "these keywords cannot hold together",
             found.is_minimal ? "" : " (fewer may do)");
    text pointers = text_in(s->pool);
    vec_each (each, &found.keywords) {
        place where = (*each)->where;
        note_line(s, "  %s:%u: %s", where.file ? where.file->name : s->operands[0]->source.name,
                  where.line, (*each)->pointer);
        text_format(&pointers, "%s%s", pointers.length > 0 ? "\n" : "", (*each)->pointer);
    }
    if (found.loop)
        note_line(s, "A value would have to nest without end, through %s.", found.loop->pointer);
    s->conflict = text_string(&pointers);
}

static void note_left_out(schema_printer *p)
{
    undecided_parts parts = instances_left_out(p->question.search);
    if (parts.count > 0)
        note(p->session,
             "warning: no value has %u part%s of the schema that could not be decided%s%s: %s",
             parts.count, parts.count == 1 ? "" : "s", parts.pointer ? ", such as " : "",
             parts.pointer ? parts.pointer : "", parts.reason);
}

exit_status schema_printer_finish(schema_printer *p, query_outcome found)
{
    session *s = p->session;
    if (found.answer == ANSWER_SAT && !flag_given(s, "--count"))
        value_sheet_finish(p->output->sheet);
    output_end_table(s);
    if (found.answer != ANSWER_SAT && p->output->has_instance && p->question.rules)
        return note_rules_unmet(s, p->question.rules, found);
    if (found.answer == ANSWER_UNSAT) {
        note_keywords_in_conflict(p);
        return STATUS_NO_SOLUTION;
    }
    if (found.answer == ANSWER_UNKNOWN)
        note(s, "could not decide whether any value meets the schema: %s", found.reason);
    note_left_out(p);
    if (p->output->fault_count > FAULTS_SHOWN)
        note(s, "%u values in all are left out in this way", p->output->fault_count);
    bool is_whole = found.answer == ANSWER_SAT && !found.reason && p->output->fault_count == 0;
    return is_whole ? STATUS_DONE : STATUS_UNDECIDED;
}
