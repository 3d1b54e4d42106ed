/* Rules over a schema's properties, and the values that meet both.
 *
 * A question goes to the rules' problem (lowering.h), and each row of the answer is completed to a
 * whole value. A row that has no completion gives the problem a *lesson*, a constraint that
 * excludes it and its like, and the question is asked again.
 */
#ifndef SONDE_INSTANCES_RULES_RULES_H
#define SONDE_INSTANCES_RULES_RULES_H

#include "instances/rules/completion.h"
#include "instances/rules/verdicts.h"

typedef struct {
    const value *values;
    const char *const *reasons;
    uint32_t reason_count;
    const char *breaks; /* or null */
} rule_row;

typedef struct {
    pool *pool; /* a child of the question's, which has all of this */
    vec(rule_row) rows;
    vec(const char *) notes;
    query_outcome outcome;
} rule_answer;

typedef struct schema_rules {
    const instance_question *question;
    rule_source *source;
    rule_judge *judge;
    row_completer completer;
    lowered_rules *lowered;
    uint32_t lesson_count;
    bool has_unproved_lesson;

    /* Once there is no row: the problem with a constraint for each keyword. */
    problem conflict;
    bool has_conflict;

    struct rule_stream *drawn, *listed; /* of streams.c */
    struct rule_mender *mender;         /* of mending.c */
} schema_rules;

/* ---- rules.c ---- */

/* It lives in the question's pool. A mistake in the rules unwinds with its place. */
schema_rules *schema_rules_new(const instance_question *q, const loaded_file *file);

/* Whether a value meets the schema and the rules. All that follows needs ANSWER_SAT. */
query_outcome schema_rules_settle(schema_rules *r);

/* For a row that has no completion. False if it teaches nothing about other rows. */
bool schema_rules_learn(schema_rules *r, const value *row, bool even_if_narrow);

/* For a question that gives all its rows at once. Each of them has a completion. */
rule_answer schema_rules_ask(schema_rules *r, question asked);

/* The question about just the values that agree with the row. It has no rules, and its search lasts
 * until the next call on them. */
instance_question schema_rules_narrow(schema_rules *r, const value *row);

/* Gives the listener a plain value for each row of `schema_rules_ask`, and then its notes. */
query_outcome schema_rules_give(schema_rules *r, question asked);

/* The same for each `goal` of the rules. */
query_outcome schema_rules_give_goals(schema_rules *r);

/* ---- streams.c. A value lasts until the next call. ---- */

/* A random value, in the mode of the question. */
datum schema_rules_draw(schema_rules *r, arena *out);
void schema_rules_finish_drawing(schema_rules *r);

/* `schema_rules_narrow` for each row that has values, in ascending order. False after the last, and
 * `more` is then ANSWER_UNSAT, or ANSWER_UNKNOWN if some values may have been left out. */
bool schema_rules_next_row(schema_rules *r, instance_question *narrow, answer *more);

/* Each value of each of those rows. */
const datum *schema_rules_next_value(schema_rules *r, answer *more);

/* ---- strays.c ---- */

/* Takes out the members that only other branches declare, unless the value needs them. */
void schema_rules_drop_strays(schema_rules *r, arena *out, datum *found);

/* ---- mending.c ---- */

/* `found` meets the predicate, which is one of the question's search. This looks for a value that
 * also breaks no rule. After ANSWER_SAT, `found` is one; otherwise it breaks as few as were found.
 */
answer schema_rules_mend(schema_rules *r, predicate whole, arena *out, datum *found);

/* ---- room.c ---- */

typedef struct {
    bool has_grown;      /* so the rules must be lowered again */
    const char *too_few; /* if a variable can grow no more: what it lacks; or null */
} room_change;

/* Gives more room to the variables that lack some and occur in the constraints. With `may_grow`
 * unset it only says what they lack, and with null constraints it looks at all variables. */
room_change rules_widen_room(const lowered_rules *l, const constraint *const *among, uint32_t count,
                             bool may_grow);

#endif
