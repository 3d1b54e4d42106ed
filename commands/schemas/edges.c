/* `sonde boundary` and `sonde invalid` for a schema. */
#include "commands/schemas/forms.h"

#include "instances/edges/edge_instances.h"

static exit_status print_edge_instances(session *s, question asked)
{
    schema_printer *p = schema_printer_new(s, session_request(s, asked));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    return schema_printer_finish(p, asked == ASK_BOUNDARY ? boundary_instances(&p->question)
                                                          : invalid_instances(&p->question));
}

static exit_status run_schema_boundary(session *s)
{
    return print_edge_instances(s, ASK_BOUNDARY);
}

const schema_form boundary_for_schemas = {
    .command = "boundary",
    .flags = "--epsilon --range --max-length --alphabet",
    .run = run_schema_boundary,
};

static exit_status run_schema_invalid(session *s)
{
    return print_edge_instances(s, ASK_INVALID);
}

const schema_form invalid_for_schemas = {
    .command = "invalid",
    .flags = "--epsilon --max-length --alphabet",
    .run = run_schema_invalid,
};
