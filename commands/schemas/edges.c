/* `sonde boundary` and `sonde invalid` for a schema. */
#include "commands/schemas/forms.h"

#include "instances/edges/edge_instances.h"
#include "instances/rules/rules.h"

static exit_status print_edge_instances(session *s, question asked)
{
    schema_printer *p = schema_printer_new(s, session_request(s, asked));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    const instance_question *q = &p->question;
    query_outcome of_rules = q->rules ? schema_rules_give(q->rules, asked) : p->outcome;
    if (of_rules.reason && limits_reached(s->env))
        return schema_printer_finish(p, (query_outcome){ANSWER_SAT, of_rules.reason});
    query_outcome found = asked == ASK_BOUNDARY ? boundary_instances(q) : invalid_instances(q);
    if (!found.reason)
        found.reason = of_rules.reason;
    return schema_printer_finish(p, found);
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
