/* `sonde cover` for a schema. */
#include "commands/schemas/cover.h"

#include "commands/cover.h"
#include "commands/schemas/forms.h"
#include "instances/rules/rules.h"

static bool is_any_name(const void *context, const char *name)
{
    (void)context;
    return *name != '\0';
}

instance_suite *schema_suite_new(session *s, const instance_question *q)
{
    vec(const char *) names = {0};
    for (const char *list = flag_text(s, "--vars"); list;)
        vec_push(s->pool, &names, flag_take_name(s, &list, is_any_name, NULL));
    return instance_suite_new(q, names.items, names.count);
}

static exit_status cover_schema(session *s)
{
    schema_printer *p = schema_printer_new(s, read_cover_request(s));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    instance_suite *suite = schema_suite_new(s, &p->question);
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
    "cover", "--strength --effort --vars --seed --range --max-length --alphabet --rules",
    .run = cover_schema};
