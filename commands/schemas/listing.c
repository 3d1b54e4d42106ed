/* `sonde min`, `max` and `enumerate` for a schema. */
#include "commands/schemas/forms.h"

#include "instances/listing/extremes.h"
#include "instances/listing/lister.h"
#include "instances/rules/listing.h"

static exit_status print_extreme_instance(session *s, question asked)
{
    schema_printer *p = schema_printer_new(s, session_request(s, asked));
    if (!schema_printer_start(p))
        return schema_printer_finish(p, p->outcome);
    if (p->question.rules)
        return schema_printer_finish(p, schema_rules_find_extreme(p->question.rules));
    return schema_printer_finish(p, instances_find_extreme(&p->question));
}

static exit_status min_of_schema(session *s)
{
    return print_extreme_instance(s, ASK_MIN);
}

static exit_status max_of_schema(session *s)
{
    return print_extreme_instance(s, ASK_MAX);
}

static const char extreme_flags[] = "--range --max-length --epsilon --rules";

const schema_form min_for_schemas = {"min", extreme_flags, .run = min_of_schema};
const schema_form max_for_schemas = {"max", extreme_flags, .run = max_of_schema};

static void print_instance_count(session *s, num count)
{
    num_write(&s->out, count);
    text_add_char(&s->out, '\n');
    output_ready(s);
}

static exit_status finish_listing(schema_printer *p)
{
    return schema_printer_finish(p, p->question.rules ? rule_lister_finish(p->state)
                                                      : instance_lister_finish(p->state));
}

static exit_status enumerate_schema(session *s)
{
    query_request request = session_request(s, ASK_EVERY);
    request.count = flag_count(s, "-n", 0, ALL_ROWS, ALL_ROWS);
    bool counts = flag_given(s, "--count");
    schema_printer *p = schema_printer_new(s, request);
    if (!schema_printer_start(p)) {
        if (counts && p->outcome.answer == ANSWER_UNSAT)
            print_instance_count(s, NUM_ZERO);
        return schema_printer_finish(p, p->outcome);
    }
    schema_rules *rules = p->question.rules;
    if (rules)
        p->state = rule_lister_new(rules);
    else
        p->state = instance_lister_new(&p->question, counts);
    if (!counts)
        return STATUS_UNFINISHED;
    print_instance_count(s, rules ? rule_lister_count(p->state) : instance_lister_count(p->state));
    return finish_listing(p);
}

static exit_status print_next_listed(session *s)
{
    enum { ROWS_PER_PROGRESS = 1024 };
    schema_printer *p = s->state;
    if (!(p->question.rules ? rule_lister_step(p->state) : instance_lister_step(p->state)))
        return finish_listing(p);
    if (p->row_count % ROWS_PER_PROGRESS == 0)
        progress(s, p->row_count, 0, "rows");
    return STATUS_UNFINISHED;
}

const schema_form enumerate_for_schemas = {"enumerate", "-n --count --range --max-length --rules",
                                           enumerate_schema, print_next_listed};
