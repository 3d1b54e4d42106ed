/* Inputs that are a JSON Schema, and perhaps values for it. */
#include "tests/fuzz/command.h"

/* What follows the first blank line are values. Some of every type are added. */
void fuzz_schema(trial *t)
{
    size_t length = 0;
    while (length < t->input.length &&
           (length == 0 || t->input.bytes[length - 1] != '\n' || t->input.bytes[length] != '\n'))
        length++;
    text rows = text_in(t->pool);
    text_add(&rows, "null\ntrue\n-1.5\n7\n\"ab\"\n[1,\"a\",1]\n{\"a\":{\"a\":[]},\"k\":\"Cat\"}\n");
    if (length < t->input.length)
        text_add_bytes(&rows, t->input.bytes + length, t->input.length - length);
    memory_file schema_file = {"input.json", {t->input.bytes, length}};
    memory_file values = {"values", {text_string(&rows), rows.length}};

    text how = text_in(t->pool);
    text_add(&how, trial_pick(t, "|||--draft 4|--draft 7|--draft 2019-09|--assert-formats"));
    if (trial_input_has(t, "openapi"))
        text_format(
            &how, " --pointer %s",
            trial_pick(t, "/components/schemas/Pet|/paths/~1a|/paths/~1a/put/responses/200"));
    outcome o = try_command(t, &schema_file, &values, "check --all %s", text_string(&how));
    t->answered = o.out.length > 0;
    trial_expect(t, o.status != STATUS_NO_SOLUTION || strstr(o.out.bytes, "\"breaks\":[\""),
                 "a value that is not valid breaks some keyword");
    if (!t->answered)
        return;

    o = try_command(t, &schema_file, NULL, "sample -n 3 --seed 1 %s", text_string(&how));
    if (o.out.length == 0)
        return;
    try_command(t, &schema_file, NULL, "%s %s",
                trial_pick(t, "boundary|invalid|min|max|enumerate -n 5|cover --seed 1"),
                text_string(&how));
    values.contents = o.out;
    o = try_command(t, &schema_file, &values, "check %s", text_string(&how));
    trial_expect(t, o.status == STATUS_DONE || o.status == STATUS_UNDECIDED,
                 "a value that sonde gives passes `check`");
}
