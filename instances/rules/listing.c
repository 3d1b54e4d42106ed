#include "instances/rules/listing.h"

#include "instances/listing/extremes.h"
#include "instances/listing/lister.h"

query_outcome schema_rules_find_extreme(schema_rules *r)
{
    const instance_question *q = r->question;
    rule_answer a = schema_rules_ask(r, q->request.question);
    vec_each (line, &a.notes)
        question_give_note(q, *line);
    if (a.rows.count == 0)
        return a.outcome;
    const char *too_few = rules_widen_room(r->lowered, NULL, 0, false).too_few;
    if (too_few)
        question_give_note(q, builder_format(r->lowered->builder,
                                             "only values in which %s are compared", too_few));
    instance_question narrow = schema_rules_narrow(r, a.rows.items[0].values);
    answer exists = instances_exist(narrow.search, narrow.root);
    if (exists != ANSWER_SAT)
        return (query_outcome){ANSWER_UNKNOWN, "the rest of the value was not found"};
    query_outcome rest = instances_find_extreme(&narrow);
    return rest.reason ? rest : a.outcome;
}

struct rule_lister {
    schema_rules *rules;
    instance_question narrow; /* for the row in hand, with a pool of its own */
    instance_lister *lister;  /* of that question; null between rows */
    uint64_t left;            /* or ALL_ROWS */
    text noted;
    const char *reason;
};

rule_lister *rule_lister_new(schema_rules *r)
{
    pool *p = r->question->pool;
    rule_lister *l = pool_make(p, rule_lister);
    *l = (rule_lister){r, .left = r->question->request.count, .noted = text_in(p)};
    return l;
}

static void pass_listed_row(void *lister, const instance_row *row)
{
    const rule_lister *l = lister;
    question_give_row(l->rules->question, *row);
}

static void pass_new_note(void *lister, const char *line)
{
    rule_lister *l = lister;
    if (strstr(text_string(&l->noted), line))
        return;
    text_format(&l->noted, "%s\n", line);
    question_give_note(l->rules->question, line);
}

static bool open_next_row(rule_lister *l, bool counts)
{
    answer more;
    if (!schema_rules_next_row(l->rules, &l->narrow, &more)) {
        if (more != ANSWER_UNSAT)
            l->reason = "some values may be missing";
        return false;
    }
    l->narrow.pool = pool_new(l->rules->question->pool);
    l->narrow.request.count = l->left;
    l->narrow.listener = (instance_listener){pass_listed_row, pass_new_note, l};
    l->lister = instance_lister_new(&l->narrow, counts);
    return true;
}

static void close_row(rule_lister *l)
{
    if (instance_lister_finish(l->lister).reason)
        l->reason = "some values may be missing";
    pool_free(l->narrow.pool);
    l->lister = NULL;
}

bool rule_lister_step(rule_lister *l)
{
    while (l->left > 0 && (l->lister || open_next_row(l, false))) {
        if (instance_lister_step(l->lister)) {
            if (l->left != ALL_ROWS)
                l->left--;
            return true;
        }
        close_row(l);
    }
    return false;
}

num rule_lister_count(rule_lister *l)
{
    arena digits = arena_in(l->rules->question->pool);
    num total = NUM_ZERO;
    while (l->left > 0 && open_next_row(l, true)) {
        num own = instance_lister_count(l->lister);
        total = num_copy(&digits, num_add(&digits, total, own));
        if (l->left != ALL_ROWS)
            l->left -= (uint64_t)own.top;
        close_row(l);
    }
    return total;
}

query_outcome rule_lister_finish(rule_lister *l)
{
    if (l->lister)
        close_row(l);
    return (query_outcome){ANSWER_SAT, l->reason};
}
