/* `sonde boundary` and `sonde invalid` for a schema. */
#include "commands/schemas/forms.h"

#include "instances/edges/edge_instances.h"
#include "instances/rules/rules.h"

typedef vec(const char *) held_notes;

/* Notes wait for the end, since a table holds its rows back to measure them. */
static void hold_note(void *printer, const char *line)
{
    schema_printer *p = printer;
    text copy = text_in(p->session->pool);
    text_add(&copy, line);
    vec_push(p->session->pool, (held_notes *)p->state, text_string(&copy));
}

query_outcome give_edge_instances(schema_printer *p, question asked)
{
    const instance_question *q = &p->question;
    query_outcome of_rules = q->rules ? schema_rules_give(q->rules, asked) : p->outcome;
    if (of_rules.reason && limits_reached(p->session->env))
        return (query_outcome){ANSWER_SAT, of_rules.reason};
    query_outcome found = asked == ASK_BOUNDARY ? boundary_instances(q) : invalid_instances(q);
    if (!found.reason)
        found.reason = of_rules.reason;
    return found;
}

static exit_status print_edge_instances(session *s, question asked)
{
    schema_printer *p = schema_printer_new(s, session_request(s, asked));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    held_notes *notes = p->state = pool_make(s->pool, held_notes);
    p->question.listener.note = hold_note;
    exit_status status = schema_printer_finish(p, give_edge_instances(p, asked));
    vec_each (line, notes)
        note(s, "%s", *line);
    return status;
}

static exit_status run_schema_boundary(session *s)
{
    return print_edge_instances(s, ASK_BOUNDARY);
}

const schema_form boundary_for_schemas = {
    .command = "boundary",
    .flags = "--epsilon --range --max-length --alphabet --rules",
    .run = run_schema_boundary,
};

static exit_status run_schema_invalid(session *s)
{
    return print_edge_instances(s, ASK_INVALID);
}

const schema_form invalid_for_schemas = {
    .command = "invalid",
    .flags = "--epsilon --max-length --alphabet --rules",
    .run = run_schema_invalid,
};
