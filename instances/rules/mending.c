/* Makes a value that was found for a goal of the schema keep the rules too.
 *
 * The variables that the goal has a say in keep their values, and the others are drawn to fit them.
 * If that fails, a solver proposes rows and learns from each that the goal refuses.
 */
#include "instances/rules/rules.h"

#include "instances/rules/row_values.h"
#include "query/check.h"
#include "sampler/completion/completer.h"
#include "smt/solver.h"
#include "terms/walk.h"

enum { FIRST_TRIES = 2, MENDING_TRIES = 6, MOST_PROPOSALS = 32, PROPOSAL_TICKS = 1 << 22 };
enum { MOST_REDRAWS = 8 };

typedef struct rule_mender {
    problem posed;
    sample_request request;
    completer *completer;
    judge *judge;
    uint64_t draw_count;
    value *row, *own;
    bool *is_given, *is_read;
} rule_mender;

static rule_mender *mender_of(schema_rules *r)
{
    if (r->mender)
        return r->mender;
    pool *p = r->question->pool;
    rule_mender *m = r->mender = pool_make(p, rule_mender);
    m->posed = rules_copy_problem(r->lowered, p);
    m->request = sample_request_of(&r->question->request);
    m->request.mode = SAMPLE_SPREAD;
    m->completer = completer_new(p, &m->posed, &m->request);
    m->judge = judge_new(p, &m->posed);
    m->row = pool_array(p, value, m->posed.slots.count + 1);
    m->own = pool_array(p, value, m->posed.slots.count + 1);
    m->is_given = pool_array(p, bool, m->posed.slots.count + 1);
    m->is_read = pool_array(p, bool, m->posed.fields.count + 1);
    return m;
}

/* PREDICATE_NONE if it has no instance. */
static predicate narrowed(schema_rules *r, predicate whole, const row_pins *pins, arena *scratch)
{
    instance_search *search = r->question->search;
    claim_store *st = instances_claims(search);
    predicate both = predicate_and(st, whole, pins_predicate(pins, st, scratch));
    return instances_exist(search, both) == ANSWER_SAT ? both : PREDICATE_NONE;
}

static void set_loose(row_pins *pins, const field *f, bool is_loose)
{
    if (is_loose)
        map_put(pins->pool, &pins->is_loose, (uintptr_t)f, true);
    else
        map_remove(&pins->is_loose, (uintptr_t)f, true);
}

/* Pins as many variables as the goal allows. `first` says where to start. */
static predicate pin_most(schema_rules *r, predicate whole, row_pins *pins, uint32_t first,
                          arena *scratch)
{
    const field *all = &r->lowered->whole;
    map_clear(&pins->is_loose);
    predicate best = narrowed(r, whole, pins, scratch);
    if (best != PREDICATE_NONE || !mention_is_root_object(r->source->root))
        return best;
    for (uint32_t i = 0; i < all->child_count; i++)
        set_loose(pins, &all->children[i], true);
    for (uint32_t i = 0; i < all->child_count; i++) {
        const field *f = &all->children[(first + i) % all->child_count];
        set_loose(pins, f, false);
        predicate tighter = narrowed(r, whole, pins, scratch);
        if (tighter == PREDICATE_NONE)
            set_loose(pins, f, true);
        else
            best = tighter;
    }
    return best;
}

/* The given values of an invalid row may break keywords, which then cannot bind the others. */
static answer draw_beside_given(schema_rules *r, arena *out)
{
    rule_mender *m = r->mender;
    const index_vec *broken = &judge_row(m->judge, m->own, m->is_read)->broken;
    if (broken->count == 0)
        return completer_draw(m->completer, m->is_given, m->draw_count++, m->own);
    if (vec_last(broken) >= r->lowered->first_rule)
        return ANSWER_UNSAT;
    pool *scratch = pool_new(r->question->pool);
    problem relaxed = rules_copy_problem(r->lowered, scratch);
    vec_each (index, broken)
        relaxed.constraints.items[*index].formula = TRUE_TERM;
    answer found = completer_draw(completer_new(scratch, &relaxed, &m->request), m->is_given,
                                  m->draw_count++, m->own);
    for (uint32_t i = 0; found == ANSWER_SAT && i < relaxed.slots.count; i++)
        m->own[i] = value_copy(out, m->own[i]);
    pool_free(scratch);
    return found;
}

/* The loose variables keep what the value has, and the row gets others that fit. */
static bool fit_to_loose(schema_rules *r, const row_pins *pins, const datum *found, arena *scratch)
{
    rule_mender *m = r->mender;
    const field *all = &r->lowered->whole;
    row_read_variables(&(row_reading){r->lowered, scratch, .row = m->own}, found, m->is_read);
    for (uint32_t i = 0; i < all->child_count; i++) {
        const field *f = &all->children[i];
        bool is_kept = map_get(&pins->is_loose, (uintptr_t)f) != MAP_NONE;
        if (is_kept && !m->is_read[i])
            return false;
        memset(m->is_given + f->slot, is_kept, f->slot_count);
        m->is_read[i] = is_kept;
    }
    return draw_beside_given(r, scratch) == ANSWER_SAT;
}

static bool breaks_no_rule(schema_rules *r, const datum *given)
{
    rule_verdict verdict = rules_judge(r->judge, given);
    return r->question->request.question == ASK_INVALID ? verdict.broken_count == 0
                                                        : rules_are_met(verdict);
}

static bool try_mending(schema_rules *r, predicate whole, uint32_t turn, arena *out, datum *found)
{
    rule_mender *m = mender_of(r);
    instance_search *search = r->question->search;
    memset(m->is_given, false, m->posed.slots.count);
    if (completer_draw(m->completer, m->is_given, m->draw_count++, m->row) != ANSWER_SAT)
        return false;
    row_pins pins = {r->lowered, m->row, .pool = pool_new(r->question->pool)};
    predicate pinned = pin_most(r, whole, &pins, turn, out);
    *found = instances_draw(search, pinned == PREDICATE_NONE ? whole : pinned, INSTANCE_LEAN, out);
    if (pins.is_loose.count > 0 && !breaks_no_rule(r, found) &&
        fit_to_loose(r, &pins, found, out)) {
        pinned = narrowed(r, whole, &(row_pins){.lowered = r->lowered, .row = m->own}, out);
        if (pinned != PREDICATE_NONE)
            *found = instances_draw(search, pinned, INSTANCE_LEAN, out);
    }
    pool_free(pins.pool);
    return breaks_no_rule(r, found);
}

/* ---- With a solver ---- */

typedef struct {
    schema_rules *rules;
    pool *pool;
    solver *solver;
    term_vec assumed;
    bool has_unproved_lesson;
} proposer;

static void state_problem(proposer *w)
{
    vec_each (c, &w->rules->mender->posed.constraints) {
        if (c->structural && !c->name)
            solver_assert(w->solver, c->formula);
        else
            vec_push(w->pool, &w->assumed, c->formula);
    }
    solver_limit_work(w->solver, PROPOSAL_TICKS);
}

/* Whether the solver's conflict holds whatever room the variables have. */
static bool conflict_is_proof(proposer *w)
{
    if (w->has_unproved_lesson || w->rules->has_unproved_lesson)
        return false;
    const term_vec *core = solver_core(w->solver);
    constraint *members = pool_array(w->pool, constraint, core->count + 1);
    const constraint **among = pool_array(w->pool, const constraint *, core->count + 1);
    for (uint32_t i = 0; i < core->count; i++) {
        members[i].formula = core->items[i];
        among[i] = &members[i];
    }
    return !rules_widen_room(w->rules->lowered, among, core->count, false).too_few;
}

/* A solver's values are dull, such as 0 throughout. This draws them anew, and takes over from the
 * proposed row only those for which the goal has refused a draw. */
static predicate redrawn(proposer *w, predicate whole, predicate proposed, arena *out)
{
    schema_rules *r = w->rules;
    rule_mender *m = r->mender;
    uint32_t count = m->posed.slots.count;
    walker refused = walker_in(w->pool, m->posed.terms);
    for (uint32_t turn = 0; turn < MOST_REDRAWS; turn++) {
        for (uint32_t i = 0; i < count; i++) {
            m->is_given[i] = term_map_has(&refused.seen, m->posed.slots.items[i].variable);
            m->own[i] = m->row[i];
        }
        if (completer_draw(m->completer, m->is_given, m->draw_count++, m->own) != ANSWER_SAT)
            break;
        predicate pinned =
            narrowed(r, whole, &(row_pins){.lowered = r->lowered, .row = m->own}, out);
        if (pinned != PREDICATE_NONE)
            return pinned;
        row_lesson lesson = learn_from_row(r->lowered, m->own, m->row, r->question->search, whole);
        walker_add(&refused, lesson.rule.formula);
        while (walker_next(&refused) != NO_TERM)
            continue;
    }
    return proposed;
}

static answer propose_rows(proposer *w, predicate whole, arena *out, datum *found)
{
    schema_rules *r = w->rules;
    rule_mender *m = r->mender;
    instance_search *search = r->question->search;
    memset(m->own, 0, m->posed.slots.count * sizeof *m->own);
    row_read_variables(&(row_reading){r->lowered, out, .row = m->own}, found, m->is_read);
    for (uint32_t turn = 0; turn < MOST_PROPOSALS; turn++) {
        answer exists = solver_check(w->solver, w->assumed.items, w->assumed.count);
        if (exists != ANSWER_SAT)
            return exists == ANSWER_UNSAT && conflict_is_proof(w) ? ANSWER_UNSAT : ANSWER_UNKNOWN;
        for (uint32_t i = 0; i < m->posed.slots.count; i++)
            m->row[i] = value_copy(
                out, model_eval(solver_model(w->solver), m->posed.slots.items[i].variable));
        predicate pinned =
            narrowed(r, whole, &(row_pins){.lowered = r->lowered, .row = m->row}, out);
        if (pinned != PREDICATE_NONE) {
            *found = instances_draw(search, redrawn(w, whole, pinned, out), INSTANCE_LEAN, out);
            return ANSWER_SAT;
        }
        row_lesson lesson = learn_from_row(r->lowered, m->row, m->own, search, whole);
        w->has_unproved_lesson |= !lesson.is_proved;
        vec_push(w->pool, &w->assumed, lesson.rule.formula);
    }
    return ANSWER_UNKNOWN;
}

static answer mend_by_solver(schema_rules *r, predicate whole, arena *out, datum *found)
{
    proposer w = {r, .pool = pool_new(r->question->pool)};
    w.solver = solver_new(w.pool, r->lowered->problem.terms);
    state_problem(&w);
    answer exists = propose_rows(&w, whole, out, found);
    pool_free(w.pool);
    return exists;
}

answer schema_rules_mend(schema_rules *r, predicate whole, arena *out, datum *found)
{
    if (breaks_no_rule(r, found))
        return ANSWER_SAT;
    /* The problem has only rows that keep the schema, so it proves nothing about invalid values. */
    bool is_valid = r->question->request.question != ASK_INVALID;
    for (uint32_t turn = 0; turn < MENDING_TRIES; turn++) {
        datum other = *found;
        answer exists = ANSWER_UNKNOWN;
        if (turn == FIRST_TRIES && is_valid)
            exists = mend_by_solver(r, whole, out, &other);
        else if (try_mending(r, whole, turn, out, &other))
            exists = ANSWER_SAT;
        uint32_t broken = rules_judge(r->judge, &other).broken_count;
        if (exists == ANSWER_SAT || broken < rules_judge(r->judge, found).broken_count)
            *found = other;
        if (exists != ANSWER_UNKNOWN)
            return exists;
        limits_check(r->question->pool->env);
    }
    return ANSWER_UNKNOWN;
}
