#include "commands/schemas/rule_notes.h"

#include "commands/host.h"

const loaded_file *session_rules_file(session *s)
{
    const char *name = flag_text(s, "--rules");
    return name ? files_load(s->env, name, (place){0}) : NULL;
}

typedef struct {
    session *session;
    text labels;
} conflict_notes;

static void note_member_of_conflict(void *notes, const query_row *row)
{
    conflict_notes *n = notes;
    session *s = n->session;
    const constraint *c = row->constraint;
    if (row->is_given)
        return;
    text line = text_in(s->pool);
    if (c->where.line > 0)
        text_format(&line,
                    "%s:%u: ", c->where.file ? c->where.file->name : s->operands[0]->source.name,
                    c->where.line);
    text_format(&line, "%s%s%s", c->name ? c->name : "", c->name && c->text ? ": " : "",
                c->text ? c->text : "");
    note_line(s, "  %s", text_string(&line));
    text_add(&n->labels, n->labels.length > 0 ? "\n" : "");
    constraint_write_label(&n->labels, c);
}

exit_status note_rules_unmet(session *s, const schema_rules *r, query_outcome found)
{
    bool is_proved = found.answer == ANSWER_UNSAT;
    if (is_proved)
        note(s, "no value meets the schema and the rules, since these cannot hold together:");
    else
        note(s, "could not decide whether any value meets the schema and the rules: %s%s",
             found.reason, r->has_conflict ? ", since these cannot hold together then:" : "");
    conflict_notes notes = {s, text_in(s->pool)};
    if (r->has_conflict)
        query_start(query_new(s->pool, s->terms), &r->conflict,
                    &(query_request){.question = ASK_CONFLICT},
                    (query_listener){.row = note_member_of_conflict, .user = &notes});
    if (is_proved)
        s->conflict = text_string(&notes.labels);
    return is_proved ? STATUS_NO_SOLUTION : STATUS_UNDECIDED;
}
