/* Attempts on the cases of one rule, in its session. */
#include "query/invalid/breaker.h"

enum { MAX_HINTS = 4 };

enum { LONE_CHECK_PARTS = 4 }; /* a case alone is checked with one part in so many of a budget */

case_state state_of_family(const breaker *b, const violation_case *s)
{
    uint32_t state = map_get(&b->rule->families, s->family);
    return state == MAP_NONE ? CASE_OPEN : (case_state)state;
}

static void set_state(breaker *b, violation_case *s, case_state state)
{
    s->state = state;
    if (state != CASE_IMPOSSIBLE)
        map_put(b->rule->pool, &b->rule->families, s->family, state);
}

static bool needs_attempt(const breaker *b, const violation_case *s)
{
    return (s->state == CASE_UNPROVED && !s->is_stalled) ||
           (s->state == CASE_OPEN && state_of_family(b, s) == CASE_OPEN);
}

/* Whether a row that is there already shows the case as well as any can. */
static bool is_shown_narrowly(breaker *b, const violation_case *s)
{
    num floor;
    if (!s->shown || s->kind == BREACH_ATOM)
        return s->shown;
    if (s->kind == BREACH_MISSPELT)
        return s->when.formula != TRUE_TERM;
    return least_possible_slack(b->parts.optimizer, s->fails, s->excess, &floor) &&
           num_equal(floor, s->least);
}

/* Of values that should be distinct, just two are equal if that can be. */
static void narrow_distinct(breaker *b, const violation_case *s)
{
    term_store *ts = b->terms;
    optimizer *o = b->parts.optimizer;
    if (kind_of(ts, s->at.term) != TERM_DISTINCT || !s->at.positive)
        return;
    const term *args = term_args(ts, s->at.term);
    uint32_t rest = term_arity(ts, s->at.term) - 1;
    extra_work begun = effort_begin_extra(&b->effort, o);
    bool is_narrow = optimizer_keep_if_possible(o, term_distinct(ts, args + 1, rest)) ||
                     optimizer_keep_if_possible(o, term_distinct(ts, args, rest));
    effort_end_extra(&b->effort, o, begun, is_narrow);
}

/* If the atom cannot fail alone, other parts of the rule may fail with it in a later turn. */
static void note_impossible(breaker *b, violation_case *s)
{
    bool is_plain = s->at.required && s->when.formula == TRUE_TERM && !s->is_later_element;
    bool may_share = is_plain || (!b->rule->has_row && !s->at.two_sided);
    if (!may_share || s->applies == s->broken) {
        set_state(b, s, CASE_IMPOSSIBLE);
        return;
    }
    s->broken = s->applies;
    s->is_shared = true;
}

void show_amount(breaker *b, const violation_case *s)
{
    if (!s->shown || num_less(optimizer_value(b->parts.optimizer, s->excess), s->least))
        show_row(b, s, BREACH_AMOUNT);
}

static void narrow_amount(breaker *b, violation_case *s)
{
    optimizer *o = b->parts.optimizer;
    if (hold_least_slack(o, s->fails, s->excess, b->order.epsilon).kind != OPTIMUM_UNPROVED) {
        set_state(b, s, CASE_SHOWN);
        show_amount(b, s);
        return;
    }
    set_state(b, s, CASE_UNPROVED);
    if (s->best)
        s->is_stalled = num_equal(model_number(s->best, s->excess), optimizer_value(o, s->excess));
    else
        s->best = model_new(b->rule->pool, b->terms);
    model_copy(s->best, o->best);
}

void hint_cases(breaker *b, const violation_case *first)
{
    optimizer *o = b->parts.optimizer;
    const violation_case *end = b->rule->cases.items + b->rule->cases.count;
    o->aim.hints.count = 0;
    for (const violation_case *s = first; o->propagation && s < end && s < first + MAX_HINTS; s++) {
        term narrow = slack_at_floor(o, s->fails, s->kind == BREACH_AMOUNT ? s->excess : NO_TERM);
        if (s->state == CASE_OPEN)
            vec_push(o->pool, &o->aim.hints, term_and(b->terms, s->applies, narrow));
    }
}

/* At least the capacity of a list, whose first element follows the slot of its length. */
static uint32_t room_in_list(const slot_facts *facts, uint32_t length)
{
    if (length + 1 == facts->problem->slots.count)
        return 0;
    return facts->of[facts->of[length + 1].first_element].element_count;
}

/* A search can lose itself in long lists where short ones would do. So a goal that has run out of
 * budget once is first sought with lists that are at most one longer than in the valid row. */
bool try_short_lists(breaker *b, term goal)
{
    optimizer *o = b->parts.optimizer;
    if (b->effort.round == 0)
        return false;
    term narrowed = goal;
    for (uint32_t i = 0; i < partition_slot_count(&b->parts, b->group); i++) {
        uint32_t index = b->group->members[i];
        const slot *s = &b->parts.problem->slots.items[index];
        if (s->kind != SLOT_LENGTH ||
            b->valid[index].number.top + 1 >= room_in_list(&b->facts, index))
            continue;
        term longest = term_int(b->terms, b->valid[index].number.top + 1);
        narrowed = term_and(b->terms, narrowed, term_le(b->terms, s->variable, longest));
    }
    if (narrowed == goal || model_holds(o->best, goal))
        return false;
    extra_work begun = effort_begin_extra(&b->effort, o);
    bool has_moved = move_near(o, narrowed, 0) == ANSWER_SAT;
    effort_end_extra(&b->effort, o, begun, has_moved);
    return has_moved;
}

static void break_case(breaker *b, violation_case *s)
{
    hint_cases(b, s);
    optimizer *o = b->parts.optimizer;
    if (s->best)
        optimizer_return_to(o, s->best);
    try_short_lists(b, s->broken);
    if (s->kind == BREACH_AMOUNT && s->at.required)
        try_floor(o, s->broken, s->fails, s->excess);
    answer found = assume_with_hint(o, s->broken, s->hint);
    if (found == ANSWER_UNSAT) {
        note_impossible(b, s);
    } else if (found == ANSWER_SAT && s->kind == BREACH_AMOUNT) {
        narrow_amount(b, s);
    } else if (found == ANSWER_SAT) {
        set_state(b, s, CASE_SHOWN);
        narrow_distinct(b, s);
        show_row(b, s, BREACH_ATOM);
    }
}

/* Restores the invariant after an attempt that began with `kept` assumptions. */
static void return_to_rule(breaker *b, uint32_t kept)
{
    optimizer *o = b->parts.optimizer;
    if (o->assumed.count >= kept && o->assumed.items[kept - 1] == b->rule->fails) {
        o->assumed.count = kept;
        return;
    }
    o->assumed.count = kept - 1;
    if (!model_holds(o->best, b->rule->fails))
        optimizer_return_to(o, b->rule->broken);
    optimizer_keep(o, b->rule->fails);
}

static void attempt_case(breaker *b, violation_case *s)
{
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    if (is_shown_narrowly(b, s)) {
        set_state(b, s, CASE_SHOWN);
        return;
    }
    uint64_t family = hash_mix(s->edge ? s->at.term : s->family, b->rule->constraint);
    if (s->is_shared && !s->at.required && b->rule->has_row && s->state == CASE_OPEN) {
        set_state(b, s, CASE_IMPOSSIBLE);
        return;
    }
    if (s->kind == BREACH_MISSPELT && s->when.formula == TRUE_TERM && !s->is_shared) {
        if (!effort_begin(&b->effort, o, hash_mix(family, s->kind)))
            return;
        bool has_near_misses = show_near_misses(b, s);
        effort_end(&b->effort, o);
        return_to_rule(b, kept);
        if (has_near_misses || s->shown) {
            set_state(b, s, CASE_SHOWN);
            return;
        }
    }
    if (!effort_begin(&b->effort, o, family))
        return;
    bool is_apart = begin_apart(o, s->edge != NULL);
    break_case(b, s);
    end_apart(o, is_apart);
    effort_end(&b->effort, o);
    return_to_rule(b, kept);
}

enum { TURNS_BY_KIND = 6, LATER_ELEMENT_TURN = TURNS_BY_KIND, SHARED_TURN, TURNS };

/* Cases with an amount go first, since their rows often show the others too. In `a implies b`, that
 * `b` is false makes a better reason than that `a` is true. */
static uint32_t turn_of(const violation_case *s)
{
    if (s->is_shared || s->is_later_element)
        return s->is_shared ? SHARED_TURN : LATER_ELEMENT_TURN;
    uint32_t by_kind = s->kind == BREACH_AMOUNT ? 0 : s->kind == BREACH_MISSPELT ? 1 : 2;
    return 2 * by_kind + (s->is_antecedent && !s->at.required);
}

bool attempt_cases(breaker *b)
{
    for (uint32_t turn = 0; turn < TURNS; turn++)
        vec_each (s, &b->rule->cases)
            if (turn_of(s) == turn && needs_attempt(b, s))
                attempt_case(b, s);
    vec_each (s, &b->rule->cases)
        if (needs_attempt(b, s))
            return false;
    return true;
}

/* ---- Cases that a pattern rules out ---- */

/* The declarations, and the patterns that the other rules require. */
static solver *solver_of_forms(breaker *b)
{
    solver *alone = solver_new(b->pool, b->terms);
    conjunct_splitter splitter = {b->rule->pool, b->terms, .keeps_negations = true};
    term_vec parts = {0};
    vec_each (rule, rules_of_group(b)) {
        const constraint *other = constraint_at(b, *rule);
        if (*rule == b->rule->constraint)
            continue;
        parts.count = 0;
        append_conjuncts(&splitter, other->formula, &parts);
        vec_each (part, &parts)
            if (other->declared || is_pattern_test(b->terms, *part))
                solver_assert(alone, *part);
    }
    return alone;
}

/* One pattern may rule out the near misses of another. Arithmetic, as of a check digit, can hide
 * that from the session's solver, so a new one does without it. */
void refute_by_forms(breaker *b)
{
    env *e = b->pool->env;
    solver *alone = solver_of_forms(b);
    solver_limit_work(alone, b->effort.first_budget / LONE_CHECK_PARTS);
    work_quota quota = quota_of(e, b->effort.first_budget);
    vec_each (s, &b->rule->cases) {
        if (s->state != CASE_OPEN || !needs_attempt(b, s) ||
            !is_pattern_test(b->terms, s->at.term) || quota_is_spent(e, quota))
            continue;
        solver_push(alone);
        solver_assert(alone, s->fails);
        bool paused = limits_pause(e, false);
        if (solver_check(alone, NULL, 0) == ANSWER_UNSAT)
            set_state(b, s, CASE_IMPOSSIBLE);
        limits_pause(e, paused);
        solver_pop(alone);
    }
    solver_free(alone);
}
