/* The *form* that a command takes when its first operand is a JSON Schema, and what all forms
 * share.
 *
 * A file of this folder defines a `schema_form`, and forms.def lists it. Most are like this:
 *
 *     schema_printer *p = schema_printer_new(s, session_request(s, ASK_BOUNDARY));
 *     if (!schema_printer_start(p))
 *         return schema_printer_finish(p, p->outcome);
 *     return schema_printer_finish(p, find_the_rows(&p->question));
 */
#ifndef SONDE_COMMANDS_SCHEMAS_FORMS_H
#define SONDE_COMMANDS_SCHEMAS_FORMS_H

#include "commands/command.h"
#include "instances/instance_rows.h"

typedef struct schema_form {
    const char *command;

    /* The command's flags that it honours, between spaces, as in "-n --count --range". Any other is
     * refused, but for the common ones and those that say how to read a schema. */
    const char *flags;

    exit_status (*run)(session *s);
    exit_status (*resume)(session *s);
} schema_form;

/* Null unless the first operand is a schema. Fails if the command or a flag does not fit that. */
const schema_form *schema_form_of(session *s);

/* Reads the first operand, and notes the reader's warnings. */
const json_schema *session_schema(session *s);

/* ---- Printing ---- */

typedef struct {
    session *session;
    instance_question question; /* its listener is the printer */
    query_outcome outcome;      /* whether the schema has an instance, once it has started */
    uint64_t row_count;
    void *state; /* the form's own, for `resume` */

    struct schema_output *output; /* the printer's own */
} schema_printer;

/* Reads the schema and makes the search. The printer becomes the session's state. The seed is that
 * of --seed if the command has this flag, and otherwise 0.
 *
 * The rows of ASK_BOUNDARY, ASK_INVALID and ASK_COVER are printed with their reasons, and others as
 * bare values. The validator sees each value first: it must be valid, or for ASK_INVALID invalid.
 */
schema_printer *schema_printer_new(session *s, query_request request);

/* Such a printer prints nothing: the values that it has judged, and the notes, go to `to`. */
schema_printer *schema_printer_diverted(session *s, const json_schema *schema,
                                        query_request request, instance_listener to);

/* For ASK_BOUNDARY or ASK_INVALID, once it has started; in edges.c. */
query_outcome give_edge_instances(schema_printer *p, question asked);

/* Whether the schema is known to have an instance. */
bool schema_printer_start(schema_printer *p);

/* Ends the table. Says why there is no instance, or why that is unknown. After ANSWER_SAT, a reason
 * only sets the status: the question has noted what is missing. */
exit_status schema_printer_finish(schema_printer *p, query_outcome found);

#endif
