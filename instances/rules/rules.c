#include "instances/rules/rules.h"

#include "instances/rules/row_values.h"

enum { MOST_ROUNDS = 200, MOST_EDGE_ROUNDS = 12 };

static bool is_random(question asked)
{
    return asked == ASK_SPREAD || asked == ASK_UNIFORM || asked == ASK_EVEN;
}

static void lower_again(void *rules)
{
    schema_rules *r = rules;
    question asked = r->question->request.question;
    lowered_rules *before = r->lowered;
    r->lowered = rules_lower(r->source, FOR_MAKING, is_random(asked) && asked != ASK_UNIFORM);
    r->has_unproved_lesson = r->has_conflict = false;
    if (before)
        pool_free(before->pool);
}

schema_rules *schema_rules_new(const instance_question *q, const loaded_file *file)
{
    schema_rules *r = pool_make(q->pool, schema_rules);
    r->question = q;
    r->source = rule_source_new(q->pool, q->schema, file);
    r->source->has_range = q->request.has_range;
    r->judge = rule_judge_new(r->source);
    r->completer = row_completer_for(q);
    lower_again(r);
    return r;
}

bool schema_rules_learn(schema_rules *r, const value *row, bool even_if_narrow)
{
    lowered_rules *l = r->lowered;
    completer_renew_search(&r->completer);
    row_lesson lesson = learn_from_row(l, row, NULL, r->completer.search, r->completer.root);
    if (!lesson.is_general && !even_if_narrow)
        return false;
    vec_push(l->pool, &l->problem.constraints, lesson.rule);
    r->lesson_count++;
    r->has_unproved_lesson |= !lesson.is_proved;
    return true;
}

instance_question schema_rules_narrow(schema_rules *r, const value *row)
{
    row_completer *c = &r->completer;
    completer_renew_search(c);
    claim_store *st = instances_claims(c->search);
    predicate pinned =
        pins_predicate(&(row_pins){.lowered = r->lowered, .row = row}, st, &c->scratch);
    instance_question narrow = *r->question;
    narrow.search = c->search;
    narrow.root = predicate_and(st, c->root, pinned);
    narrow.rules = NULL;
    return narrow;
}

/* ---- Questions that give all their rows at once ---- */

typedef struct {
    rule_answer answer;
    arena memory;
    uint32_t slot_count;
} answer_keeper;

static const char *keep_words(answer_keeper *k, const char *words)
{
    return arena_string(&k->memory, words, strlen(words));
}

static void keep_row(void *keeper, const query_row *row)
{
    answer_keeper *k = keeper;
    value *values = arena_array(&k->memory, value, k->slot_count + 1);
    for (uint32_t i = 0; i < k->slot_count; i++)
        values[i] = value_copy(&k->memory, row->values[i]);
    const char **reasons = arena_array(&k->memory, const char *, row->reason_count + 1);
    for (uint32_t i = 0; i < row->reason_count; i++)
        reasons[i] = keep_words(k, row->reasons[i]);
    text label = text_in(k->answer.pool);
    if (row->constraint)
        constraint_write_label(&label, row->constraint);
    rule_row kept = {values, reasons, row->reason_count,
                     row->constraint ? text_string(&label) : NULL};
    vec_push(k->answer.pool, &k->answer.rows, kept);
}

static void keep_note(void *keeper, const char *line)
{
    answer_keeper *k = keeper;
    const char *kept = keep_words(k, line);
    vec_push(k->answer.pool, &k->answer.notes, kept);
}

/* The schema's keywords have goals of their own, so here they only hold. Declared limits still give
 * edges, since the rules may move those. */
static problem problem_for(const lowered_rules *l, question asked, pool *p)
{
    problem copy = rules_copy_problem(l, p);
    for (uint32_t i = 0; i < l->first_rule; i++) {
        constraint *c = &copy.constraints.items[i];
        c->structural |= asked == ASK_INVALID || !c->declared;
    }
    return copy;
}

/* A row for a goal need not meet the objectives. TRUE_TERM is a goal like any other. */
static rule_answer ask_once(schema_rules *r, question asked, term goal)
{
    pool *p = pool_new(r->question->pool);
    answer_keeper k = {{.pool = p}, arena_in(p), r->lowered->problem.slots.count};
    problem posed = problem_for(r->lowered, asked, p);
    if (goal != NO_TERM) {
        posed.objectives.count = 0;
        vec_push(p, &posed.constraints, (constraint){goal, .structural = true});
    }
    query_request request = r->question->request;
    request.question = asked;
    query *q = query_new(p, posed.terms);
    query_start(q, &posed, &request, (query_listener){keep_row, keep_note, &k});
    query_finish(q);
    k.answer.outcome = query_result(q);
    if (k.answer.outcome.reason)
        k.answer.outcome.reason = keep_words(&k, k.answer.outcome.reason);
    query_free(q);
    return k.answer;
}

/* Drops the rows that have no completion, and learns from them. Returns their number. */
static uint32_t drop_refused(schema_rules *r, rule_answer *a)
{
    arena values = arena_in(a->pool);
    uint32_t kept = 0, count = a->rows.count;
    vec_each (row, &a->rows) {
        datum found;
        arena_clear(&values);
        if (complete_rule_row(&r->completer, r->lowered, row->values, INSTANCE_LEAN, &values,
                              &found) == ANSWER_SAT)
            a->rows.items[kept++] = *row;
        else
            schema_rules_learn(r, row->values, true);
    }
    a->rows.count = kept;
    return count - kept;
}

static rule_answer ask_until_complete(schema_rules *r, question asked, term goal)
{
    bool has_one_row = asked == ASK_ANY || asked == ASK_MIN || asked == ASK_MAX;
    for (uint32_t round = 1;; round++) {
        rule_answer a = ask_once(r, asked, goal);
        uint32_t refused = drop_refused(r, &a);
        if (refused == 0)
            return a;
        if (round < (has_one_row ? MOST_ROUNDS : MOST_EDGE_ROUNDS)) {
            pool_free(a.pool);
            continue;
        }
        a.outcome.reason = "the schema has refused too many values that meet the rules";
        if (has_one_row)
            a.outcome.answer = ANSWER_UNKNOWN;
        else
            vec_push(a.pool, &a.notes,
                     "some goals of the rules have no row: the schema refused it");
        return a;
    }
}

rule_answer schema_rules_ask(schema_rules *r, question asked)
{
    rule_answer a = ask_until_complete(r, asked, NO_TERM);
    if (a.outcome.answer == ANSWER_UNSAT) /* but a value is known to exist */
        a.outcome = (query_outcome){ANSWER_UNKNOWN, "none was found within the limits"};
    return a;
}

query_outcome schema_rules_give(schema_rules *r, question asked)
{
    rule_answer a = schema_rules_ask(r, asked);
    arena values = arena_in(a.pool);
    vec_each (row, &a.rows) {
        datum found;
        if (complete_rule_row(&r->completer, r->lowered, row->values, INSTANCE_LEAN, &values,
                              &found) != ANSWER_SAT) {
            a.outcome.reason = "a row of the rules could not be completed";
            question_give_note(r->question, a.outcome.reason);
            continue;
        }
        question_give_row(r->question, (instance_row){&found, row->reasons, row->reason_count,
                                                      &row->breaks, row->breaks != NULL});
    }
    const char *too_few = rules_widen_room(r->lowered, NULL, 0, false).too_few;
    if (too_few && asked != ASK_ANY)
        vec_push(a.pool, &a.notes,
                 builder_format(r->lowered->builder, "only values in which %s are tried", too_few));
    env *e = a.pool->env;
    bool is_unsaid = a.outcome.answer != ANSWER_SAT || (!a.outcome.reason && limits_reached(e));
    if (is_unsaid && asked != ASK_ANY) {
        a.outcome.reason = a.outcome.reason ? a.outcome.reason : limits_reason(e);
        vec_push(a.pool, &a.notes, a.outcome.reason);
    }
    text line = text_in(a.pool);
    vec_each (words, &a.notes) {
        line.length = 0;
        text_format(&line, "%s%s", asked == ASK_ANY ? "" : "for the rules: ", *words);
        question_give_note(r->question, text_string(&line));
    }
    return a.outcome;
}

query_outcome schema_rules_give_goals(schema_rules *r)
{
    query_outcome outcome = {.answer = ANSWER_SAT};
    vec_each (goal, &r->lowered->problem.goals) {
        rule_answer a = ask_until_complete(r, ASK_ANY, goal->formula);
        arena values = arena_in(a.pool);
        datum found;
        if (a.rows.count > 0 && complete_rule_row(&r->completer, r->lowered, a.rows.items->values,
                                                  INSTANCE_LEAN, &values, &found) == ANSWER_SAT) {
            question_give_row(r->question, (instance_row){&found, &goal->name, .reason_count = 1});
            continue;
        }
        bool is_proved = a.outcome.answer == ANSWER_UNSAT && !r->has_unproved_lesson &&
                         !rules_widen_room(r->lowered, NULL, 0, false).too_few;
        if (!is_proved)
            outcome.reason = "a goal was not decided";
        question_give_note(r->question,
                           builder_format(r->lowered->builder, "%s: %s",
                                          is_proved ? "cannot be met" : "not decided", goal->name));
    }
    return outcome;
}

/* ---- Whether there is a value ---- */

static void state_conflict(schema_rules *r)
{
    lowered_rules *l = r->lowered;
    problem *p = &r->conflict;
    *p = l->problem;
    p->constraints.items = NULL;
    p->constraints.count = p->constraints.capacity = 0;
    vec_each (keyword, &l->declared) {
        vec_push(l->pool, &p->constraints, *keyword);
        vec_last(&p->constraints).declared = false;
    }
    for (uint32_t i = 0; i < l->problem.constraints.count; i++) {
        if (map_get(&l->is_branch_link, i) != MAP_NONE)
            continue; /* it would take the place of its keyword */
        constraint c = l->problem.constraints.items[i];
        bool is_lesson = c.structural && c.name;
        c.structural &= !is_lesson;
        if (!c.declared || i >= l->first_rule)
            vec_push(l->pool, &p->constraints, c);
    }
    r->has_conflict = true;
}

typedef struct {
    pool *pool;
    vec(const constraint *) members;
} conflict_members;

static void add_member_of_conflict(void *found, const query_row *row)
{
    conflict_members *c = found;
    if (!row->is_given)
        vec_push(c->pool, &c->members, row->constraint);
}

static room_change widen_for_conflict(schema_rules *r)
{
    state_conflict(r);
    conflict_members found = {.pool = pool_new(r->lowered->pool)};
    query *q = query_new(found.pool, r->conflict.terms);
    query_start(q, &r->conflict, &(query_request){.question = ASK_CONFLICT},
                (query_listener){.row = add_member_of_conflict, .user = &found});
    room_change change =
        rules_widen_room(r->lowered, found.members.items, found.members.count, true);
    pool_free(found.pool);
    return change;
}

/* JSON has no fractions such as 1/3, so a real serves only to prove that there is no value. */
static const slot *find_real(const problem *p)
{
    vec_each (s, &p->slots)
        if (sort_of(p->terms, s->variable) == SORT_REAL)
            return s;
    return NULL;
}

static query_outcome undecided_because(const char *reason)
{
    return (query_outcome){ANSWER_UNKNOWN, reason};
}

/* False if the rules cannot be stated for the wider types. */
static bool try_lowering_again(schema_rules *r)
{
    env *e = r->question->pool->env;
    if (env_protect(e, lower_again, r))
        return true;
    if (e->failure.kind != FAILURE_INPUT)
        env_fail_again(e);
    return false;
}

static query_outcome settle_with_room(schema_rules *r)
{
    for (;;) {
        problem_builder *pb = r->lowered->builder;
        const slot *real = find_real(&r->lowered->problem);
        rule_answer a =
            real ? ask_once(r, ASK_ANY, TRUE_TERM) : ask_until_complete(r, ASK_ANY, TRUE_TERM);
        if (real && a.outcome.answer != ANSWER_UNSAT)
            return undecided_because(
                builder_format(pb, "%s may need more decimal places than sonde tries", real->name));
        if (a.outcome.answer != ANSWER_UNSAT)
            return a.outcome.answer == ANSWER_SAT ? (query_outcome){.answer = ANSWER_SAT}
                                                  : a.outcome;
        room_change change = widen_for_conflict(r);
        if (!change.has_grown && change.too_few)
            return undecided_because(
                builder_format(pb, "there is none in which %s", change.too_few));
        if (!change.has_grown && r->has_unproved_lesson)
            return undecided_because("the schema has refused each that was tried");
        if (!change.has_grown)
            return a.outcome;
        if (!try_lowering_again(r))
            return undecided_because("there is none with short arrays and few decimal places");
    }
}

static bool has_format(const mention *m)
{
    vec_each (n, &m->nodes)
        for (uint32_t i = 0; i < n->node->keyword_count; i++)
            if (n->node->keywords[i].kind == KEYWORD_FORMAT)
                return true;
    vec_each (member, &m->members)
        if (has_format(*member))
            return true;
    return m->item && has_format(m->item);
}

/* Values are made with their formats. But where those are only annotations, a proof that there is
 * no value must hold without them. */
query_outcome schema_rules_settle(schema_rules *r)
{
    query_outcome found = settle_with_room(r);
    if (found.answer != ANSWER_UNSAT || r->question->schema->asserts_formats ||
        !has_format(r->source->root))
        return found;
    problem with_formats = r->conflict;
    r->source->drops_formats = true;
    r->lowered = NULL; /* it is not freed, since the conflict is in its pool */
    if (try_lowering_again(r) && settle_with_room(r).answer == ANSWER_UNSAT)
        return found;
    r->conflict = with_formats;
    r->has_conflict = true;
    return undecided_because("there is none in which the properties have their formats");
}
