/* Random and listed values, one by one. */
#include "instances/rules/rules.h"

/* Learning starts the sampler again, so it is worth only so many tries. */
enum { MOST_TRIED_LESSONS = 200, MOST_NARROW_LESSONS = 16, MOST_REFUSALS = 5000 };

typedef struct rule_stream {
    schema_rules *rules;
    query *query;
    problem posed; /* as it was at the start; lessons go to the original */
    const value *row;
    uint32_t tried_lessons, narrow_lessons;
    text noted; /* each line between newlines, so that a new start does not repeat it */

    /* For listing */
    predicate pinned;
    uint32_t next_index;
    bool has_doubt;
} rule_stream;

static void take_row(void *stream, const query_row *row)
{
    ((rule_stream *)stream)->row = row->values;
}

static void pass_note_on(void *stream, const char *line)
{
    rule_stream *s = stream;
    if (strstr(text_string(&s->noted), line))
        return;
    text_format(&s->noted, "%s\n", line);
    question_give_note(s->rules->question, line);
}

static void start_stream(rule_stream *s, question asked)
{
    schema_rules *r = s->rules;
    query_forget(s->query);
    s->posed = rules_copy_problem(r->lowered, r->question->pool);
    query_request request = r->question->request;
    request.question = asked;
    request.seed += r->lesson_count;
    request.count = asked == ASK_EVERY && request.count == ALL_ROWS ? ALL_ROWS : ALL_ROWS - 1;
    request.skip = 0;
    request.unique = false;
    query_start(s->query, &s->posed, &request, (query_listener){take_row, pass_note_on, s});
}

static rule_stream *open_stream(schema_rules *r, question asked)
{
    pool *p = r->question->pool;
    rule_stream *s = pool_make(p, rule_stream);
    *s = (rule_stream){r, query_new(p, r->lowered->problem.terms), .noted = text_in(p),
                       .pinned = NO_PREDICATE};
    start_stream(s, asked);
    return s;
}

static void learn_and_restart(rule_stream *s)
{
    if (s->tried_lessons == MOST_TRIED_LESSONS || s->narrow_lessons == MOST_NARROW_LESSONS)
        return;
    s->tried_lessons++;
    if (schema_rules_learn(s->rules, s->row, false))
        start_stream(s, s->rules->question->request.question);
    else
        s->narrow_lessons++;
}

datum schema_rules_draw(schema_rules *r, arena *out)
{
    env *e = r->question->pool->env;
    if (!r->drawn)
        r->drawn = open_stream(r, r->question->request.question);
    rule_stream *s = r->drawn;
    for (uint32_t refusals = 0; refusals < MOST_REFUSALS; refusals++) {
        if (!query_step(s->query)) {
            const char *reason = query_result(s->query).reason;
            env_fail(e, FAILURE_LIMIT, "%s",
                     reason ? reason : "no value meets the rules within --range and --max-length");
        }
        arena_mark mark = arena_here(out);
        datum found;
        if (complete_rule_row(&r->completer, r->lowered, s->row, INSTANCE_VARIED, out, &found) ==
            ANSWER_SAT) {
            schema_rules_drop_strays(r, out, &found);
            return found;
        }
        arena_rewind(out, mark);
        learn_and_restart(s);
    }
    env_fail(e, FAILURE_LIMIT,
             "the schema has refused %d values in a row that meet the rules; let a rule mention "
             "the properties that its choices and conditions depend on",
             MOST_REFUSALS);
}

void schema_rules_finish_drawing(schema_rules *r)
{
    if (r->drawn)
        query_finish(r->drawn->query);
}

bool schema_rules_next_row(schema_rules *r, instance_question *narrow, answer *more)
{
    if (!r->listed)
        r->listed = open_stream(r, ASK_EVERY);
    rule_stream *s = r->listed;
    *more = ANSWER_UNKNOWN;
    for (uint32_t refusals = 0; query_step(s->query); refusals++) {
        *narrow = schema_rules_narrow(r, s->row);
        answer exists = instances_exist(narrow->search, narrow->root);
        if (exists == ANSWER_SAT)
            return true;
        s->has_doubt |= exists == ANSWER_UNKNOWN;
        if (refusals == MOST_REFUSALS) {
            pass_note_on(s, "the schema has refused too many values in a row that meet the rules");
            return false;
        }
    }
    query_finish(s->query);
    const char *too_few = rules_widen_room(r->lowered, NULL, 0, false).too_few;
    if (too_few)
        pass_note_on(
            s, builder_format(r->lowered->builder, "only values in which %s are listed", too_few));
    if (!too_few && !s->has_doubt && !query_result(s->query).reason)
        *more = ANSWER_UNSAT;
    return false;
}

const datum *schema_rules_next_value(schema_rules *r, answer *more)
{
    for (;;) {
        rule_stream *s = r->listed;
        if (s && s->pinned != NO_PREDICATE) {
            const datum *next =
                instances_nth(r->question->search, s->pinned, s->next_index++, more);
            if (next)
                return next;
            s->has_doubt |= *more == ANSWER_UNKNOWN;
            s->pinned = NO_PREDICATE;
            s->next_index = 0;
        }
        instance_question narrow;
        if (!schema_rules_next_row(r, &narrow, more))
            return NULL;
        claim_store *st = instances_claims(r->question->search);
        row_pins pins = {.lowered = r->lowered, .row = r->listed->row};
        predicate pinned = pins_predicate(&pins, st, &r->completer.scratch);
        r->listed->pinned = predicate_and(st, r->question->root, pinned);
    }
}
