#include "instances/rules/verdicts.h"

#include "instances/rules/row_values.h"
#include "query/check.h"

struct rule_judge {
    const rule_source *source;
    arena values;
    vec(const char *) broken;

    /* In the pool of the lowering */
    lowered_rules *lowered;
    problem rules; /* without the declared limits, which are the validator's business */
    judge *judge;
    const char **labels;
    value *row;
    bool *known;
};

static void lower_for_judging(rule_judge *j)
{
    if (j->lowered)
        pool_free(j->lowered->pool);
    lowered_rules *l = j->lowered = rules_lower(j->source, FOR_JUDGING, false);
    j->rules = l->problem;
    j->rules.constraints.count -= l->first_rule;
    if (l->first_rule > 0)
        j->rules.constraints.items += l->first_rule;
    j->judge = judge_new(l->pool, &j->rules);
    j->row = pool_array(l->pool, value, j->rules.slots.count + 1);
    j->known = pool_array(l->pool, bool, j->rules.fields.count + 1);
    j->labels = pool_array(l->pool, const char *, j->rules.constraints.count + 1);
    for (uint32_t i = 0; i < j->rules.constraints.count; i++) {
        text label = text_in(l->pool);
        constraint_write_label(&label, &j->rules.constraints.items[i]);
        j->labels[i] = text_string(&label);
    }
}

rule_judge *rule_judge_new(const rule_source *source)
{
    rule_judge *j = pool_make(source->pool, rule_judge);
    *j = (rule_judge){.source = source, .values = arena_in(source->pool)};
    lower_for_judging(j);
    return j;
}

rule_verdict rules_judge(rule_judge *j, const datum *given)
{
    row_reading r;
    do {
        arena_clear(&j->values);
        r = (row_reading){j->lowered, &j->values, .row = j->row};
        row_read_variables(&r, given, j->known);
        if (r.has_grown)
            lower_for_judging(j);
    } while (r.has_grown);
    j->broken.count = 0;
    const row_faults *faults = judge_row(j->judge, j->row, j->known);
    vec_each (index, &faults->broken)
        vec_push(j->source->pool, &j->broken, j->labels[*index]);
    const char *unread = !r.unread ? NULL : *r.unread->path ? r.unread->path : "the value";
    return (rule_verdict){j->broken.items, j->broken.count, unread};
}
