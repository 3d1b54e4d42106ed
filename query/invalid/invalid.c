/* Rounds of attempts on each rule, and on each of its cases. */
#include "query/invalid/breaker.h"

#include "analysis/typical.h"
#include "query/patterns/edges.h"
#include "query/room_limits.h"

/* A solver simplifies what is asserted, but not what is assumed. So in a problem of at most this
 * size, each rule gets a new solver in which the others are asserted. */
enum { SMALL_RULES = 128, SMALL_TERMS = 1 << 15 };

enum { MAX_HINTS = 4 };

enum { LONE_CHECK_PARTS = 4 }; /* a case alone is checked with one part in so many of a budget */

typedef vec(rule_search) search_vec;

/* ---- Cases ---- */

static case_state state_of_family(const breaker *b, const violation_case *s)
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

/* Shows the model's row, unless an earlier one has as small an excess. */
static void show_amount(breaker *b, const violation_case *s)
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

/* Lets a dive in a large problem go straight to where the first few open cases fail narrowly. */
static void hint_cases(breaker *b, const violation_case *first)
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
 * budget once is first sought with lists that are at most one longer than in the valid row.
 * Returns whether that has moved to a model of it. */
static bool try_short_lists(breaker *b, term goal)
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

/* Returns whether all are decided. */
static bool attempt_cases(breaker *b)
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

/* ---- Sessions ---- */

static const constraint *constraint_at(const breaker *b, uint32_t index)
{
    return &b->parts.problem->constraints.items[index];
}

static uint32_t group_of_constraint(const breaker *b, uint32_t index)
{
    return components_group_of(&b->parts.components, constraint_at(b, index)->formula);
}

static const index_vec *rules_of_group(const breaker *b)
{
    return &b->rules[b->group - b->parts.components.groups.items];
}

/* The formulas of the group's rules, but for the one that is `left_out`. */
static term_vec other_rules(breaker *b, uint32_t left_out)
{
    const index_vec *rules = rules_of_group(b);
    term_vec others = {.items = arena_array(&b->values, term, rules->count + 1)};
    vec_each (rule, rules)
        if (*rule != left_out)
            others.items[others.count++] = constraint_at(b, *rule)->formula;
    return others;
}

static sieve *failures_of_group(breaker *b)
{
    sieve **failures = &b->failures[b->group - b->parts.components.groups.items];
    if (!*failures) {
        term_vec formulas = other_rules(b, UINT32_MAX);
        vec_each (formula, &formulas)
            *formula = term_not(b->terms, *formula);
        *failures = sieve_new(b->pool, b->terms, formulas.items, formulas.count);
    }
    return *failures;
}

/* The other rules that may fail where this one does. In a table of rules such as
 * `code == 7 implies ...`, those are few. */
static term_vec rules_beside(breaker *b, const rule_search *r)
{
    const index_vec *rules = rules_of_group(b);
    if (rules->count <= SMALL_RULES)
        return other_rules(b, r->constraint);
    const index_vec *near = sieve_beside(failures_of_group(b), r->fails);
    term_vec others = {.items = arena_array(&b->values, term, near->count + 1)};
    vec_each (i, near)
        if (rules->items[*i] != r->constraint)
            others.items[others.count++] = constraint_at(b, rules->items[*i])->formula;
    return others;
}

/* Leaves the solver with the group's structural constraints, and with these. */
static void assert_anew(breaker *b, term_vec formulas)
{
    partition *pt = &b->parts;
    if (b->is_small)
        partition_leave(pt);
    if (pt->solver)
        solver_pop(pt->solver);
    else
        pt->solver = solver_new(pt->pool, pt->terms);
    if (!b->is_small)
        solver_push(pt->solver);
    for (uint32_t i = 0; i < b->group->formula_count; i++)
        solver_assert(pt->solver, pt->components.formulas.items[b->group->formulas[i]]);
    vec_each (formula, &formulas)
        solver_assert(pt->solver, *formula);
    b->asserted = formulas.count == 0 ? b->group : NULL;
}

/* Makes the formulas hold in the session that begins next. Returns those that it has to assume. */
static term_vec prepare_solver(breaker *b, term_vec formulas)
{
    bool are_few_of_many = formulas.count + b->group->formula_count <= SMALL_RULES / 2 &&
                           rules_of_group(b)->count > SMALL_RULES;
    if (b->is_small || are_few_of_many) {
        assert_anew(b, formulas);
        return (term_vec){0};
    }
    if (b->asserted != b->group)
        assert_anew(b, (term_vec){0});
    return formulas;
}

static answer start_at_valid_row(breaker *b)
{
    term_vec assumed = prepare_solver(b, other_rules(b, UINT32_MAX));
    return optimizer_start_coreless(b->parts.optimizer, b->parts.solver, assumed.items,
                                    assumed.count);
}

/* The valid row alone is no model if it took a result for a division by zero. */
static bool enter_group(breaker *b, const group *g)
{
    if (b->group == g)
        return true;
    b->group = g;
    model_clear(b->valid_model);
    for (uint32_t i = 0; i < partition_slot_count(&b->parts, g); i++)
        model_set(b->valid_model, b->parts.problem->slots.items[g->members[i]].variable,
                  b->valid[g->members[i]]);
    bool is_model = true;
    term_vec rules = other_rules(b, UINT32_MAX);
    vec_each (rule, &rules)
        is_model &= model_holds(b->valid_model, *rule);
    for (uint32_t i = 0; i < g->formula_count; i++)
        is_model &= model_holds(b->valid_model, b->parts.components.formulas.items[g->formulas[i]]);
    if (is_model)
        return true;
    if (start_at_valid_row(b) != ANSWER_SAT) {
        b->group = NULL;
        return false;
    }
    model_copy(b->valid_model, b->parts.optimizer->best);
    return true;
}

/* Begins a session in which the other rules hold. False at a limit. */
static bool enter_rule(breaker *b, rule_search *r)
{
    optimizer *o = b->parts.optimizer;
    arena_clear(&b->values);
    if (!enter_group(b, &b->parts.components.groups.items[group_of_constraint(b, r->constraint)]))
        return false;
    term_vec assumed = prepare_solver(b, rules_beside(b, r));
    optimizer_start_at(o, b->parts.solver, assumed.items, assumed.count,
                       r->broken ? r->broken : b->valid_model);
    optimizer_expect(o, r->fails);
    return true;
}

/* ---- Rules ---- */

/* Whether propagation refutes a formula from the declarations, or else from the lowering alone. */
static bool is_out_of_range(breaker *b, term formula, bool by_declarations)
{
    ranges *known = by_declarations ? &b->declared : &b->structural;
    if (!known->pool) {
        *known = ranges_in(pool_new(b->pool), b->terms);
        vec_each (c, &b->parts.problem->constraints)
            if (by_declarations ? c->declared : c->structural)
                ranges_assume(known, c->formula);
        vec_each (s, &b->parts.problem->slots)
            if (sort_of(b->terms, s->variable) == SORT_STRING)
                ranges_assume(known, term_le(b->terms, term_int(b->terms, 0),
                                             term_length(b->terms, s->variable)));
        ranges_sweep(known);
    }
    ranges_mark mark = ranges_here(known);
    ranges_assume(known, formula);
    bool is_refuted = !ranges_propagate(known);
    ranges_undo(known, mark);
    return is_refuted;
}

static void report_missing(breaker *b, const violation_case *s, bool is_undecided)
{
    breach missing = breach_of(b, s, s ? s->kind : BREACH_WHOLE);
    missing.is_undecided = is_undecided;
    missing.is_confined = b->rule->is_confined;
    b->report(b->context, &missing);
}

/* Reports each family that has no row: if it is undecided, or if the rule plainly suggests it.
 * What no value of its type can do, such as a length below zero, is no goal. */
static void report_missing_cases(breaker *b)
{
    rule_search *r = b->rule;
    for (int is_undecided = true; is_undecided >= false; is_undecided--) {
        vec_each (s, &r->cases) {
            bool is_plain = s->at.required && s->is_written && !s->is_later_element &&
                            s->when.formula == TRUE_TERM;
            if (state_of_family(b, s) != CASE_OPEN ||
                !(is_undecided ? s->state == CASE_OPEN && !s->shown : is_plain && !s->shown))
                continue;
            map_put(r->pool, &r->families, s->family, CASE_IMPOSSIBLE);
            if (!is_out_of_range(b, s->fails, false))
                report_missing(b, s, is_undecided);
        }
    }
}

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
static void refute_by_forms(breaker *b)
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

/* In the rule's session, with the assumption that it fails. */
static void finish_rule(breaker *b)
{
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    vec_each (s, &b->rule->cases) {
        if (s->state != CASE_UNPROVED)
            continue;
        optimizer_return_to(o, s->best);
        optimizer_keep(o, s->broken);
        optimizer_keep(o, term_equals(b->terms, s->excess, optimizer_value(o, s->excess)));
        show_amount(b, s);
        o->assumed.count = kept;
    }
    if (!b->rule->has_row)
        show_row(b, NULL, BREACH_WHOLE);
    report_missing_cases(b);
}

static answer find_broken_model(breaker *b)
{
    optimizer *o = b->parts.optimizer;
    rule_search *r = b->rule;
    if (!effort_begin(&b->effort, o, r->constraint))
        return ANSWER_UNKNOWN;
    if (r->cases.count == 0)
        r->cases = find_violation_cases(r->pool, &b->finder, &b->patterns,
                                        constraint_at(b, r->constraint));
    if (r->cases.count > 0)
        hint_cases(b, r->cases.items);
    answer found = try_short_lists(b, r->fails) ? ANSWER_SAT : move_near(o, r->fails, 0);
    effort_end(&b->effort, o);
    if (found == ANSWER_SAT) {
        r->broken = model_new(r->pool, b->terms);
        model_copy(r->broken, o->best);
    }
    return found;
}

/* A session takes time in proportion to its group. So in a large problem, the declared ranges get
 * the first chance to show that a rule cannot fail. */
static bool follows_from_declarations(breaker *b, const rule_search *r)
{
    return !b->is_small && !constraint_at(b, r->constraint)->declared &&
           is_out_of_range(b, r->fails, true);
}

/* One round of attempts. Returns whether that has finished the rule. */
static bool work_on_rule(breaker *b, rule_search *r)
{
    b->rule = r;
    bool is_implied =
        group_of_constraint(b, r->constraint) == NO_GROUP || follows_from_declarations(b, r);
    answer found = is_implied ? ANSWER_UNSAT : ANSWER_SAT;
    if (found == ANSWER_SAT && (!effort_is_left(&b->effort) || !enter_rule(b, r)))
        return false;
    if (found == ANSWER_SAT && !r->broken)
        found = find_broken_model(b);
    if (found == ANSWER_UNSAT)
        report_missing(b, NULL, false);
    if (found != ANSWER_SAT)
        return found == ANSWER_UNSAT;
    optimizer_keep(b->parts.optimizer, r->fails);
    if (!attempt_cases(b)) {
        if (b->is_small && b->effort.round == 0)
            refute_by_forms(b);
        return false;
    }
    finish_rule(b);
    return true;
}

/* Reports what the last round has left. */
static void give_up_rule(breaker *b, rule_search *r)
{
    b->rule = r;
    if (!r->broken || !enter_rule(b, r)) {
        report_missing(b, NULL, true);
        return;
    }
    optimizer_keep(b->parts.optimizer, r->fails);
    finish_rule(b);
}

/* SMT-LIB lets a division by zero give anything, and the formula must fail whatever that is. */
static term surely_fails(breaker *b, term formula)
{
    term has_value = defined_when(&b->defined, formula);
    return term_and(b->terms, has_value, term_not(b->terms, formula));
}

static void keep_unless_finished(breaker *b, rule_search r, search_vec *open)
{
    if (work_on_rule(b, &r))
        pool_free(r.pool);
    else
        vec_push(b->pool, open, r);
}

static void break_rules(breaker *b)
{
    search_vec open = {0};
    const problem *p = b->parts.problem;
    term_map rooms = room_of_variables(b->pool, p);
    walker walk = walker_in(b->pool, b->terms);
    for (uint32_t i = 0; i < p->constraints.count; i++) {
        const constraint *c = constraint_at(b, i);
        if (!constraint_is_rule(b->terms, c))
            continue;
        term room = c->declared ? room_of_formula(&walk, p, &rooms, c->formula) : TRUE_TERM;
        term fails = term_and(b->terms, surely_fails(b, c->formula), room);
        keep_unless_finished(
            b, (rule_search){pool_new(b->pool), i, fails, .is_confined = room != TRUE_TERM}, &open);
    }
    while (open.count > 0 && effort_next_round(&b->effort)) {
        uint32_t count = open.count;
        open.count = 0;
        for (uint32_t i = 0; i < count; i++)
            keep_unless_finished(b, open.items[i], &open);
    }
    vec_each (r, &open)
        give_up_rule(b, r);
}

/* A row keeps these values in the groups that its rule does not read. */
static answer find_valid_row(breaker *b, arena *a, const char **reason)
{
    const components *st = &b->parts.components;
    const env *e = b->pool->env;
    for (uint32_t g = 0; g < st->groups.count; g++) {
        uint64_t started = e->budget.work;
        b->group = &st->groups.items[g];
        answer found = start_at_valid_row(b);
        if (found != ANSWER_SAT) {
            *reason = partition_reason(&b->parts, a, NULL);
            return found;
        }
        effort_note_valid_row(&b->effort, e->budget.work - started);
        shorten_lists(b);
        make_typical(b);
        optimizer_tidy(b->parts.optimizer);
        partition_read(&b->parts, b->group, a, b->valid);
        partition_read(&b->parts, b->group, a, b->row);
    }
    b->group = NULL;
    return ANSWER_SAT;
}

static void split_rules(breaker *b, const problem *pr)
{
    partition_load(&b->parts, pr, true);
    b->traits = split_with_traits(&b->parts.components, pr);
    b->rules = pool_array(b->pool, index_vec, b->parts.components.groups.count + 1);
    b->failures = pool_array(b->pool, sieve *, b->parts.components.groups.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < pr->constraints.count; i++) {
        if (!constraint_is_rule(pr->terms, constraint_at(b, i)) ||
            group_of_constraint(b, i) == NO_GROUP)
            continue;
        vec_push(b->pool, &b->rules[group_of_constraint(b, i)], i);
        count++;
    }
    b->is_small = count <= SMALL_RULES && terms_count(b->terms) <= SMALL_TERMS;
}

answer invalid_find(pool *p, const problem *pr, const value_order *order, breach_fn report,
                    void *context, const char **reason)
{
    pool *scratch = pool_new(p);
    breaker b = {.parts = partition_in(scratch, pr->terms),
                 .pool = scratch,
                 .terms = pr->terms,
                 .order = *order,
                 .report = report,
                 .context = context,
                 .patterns = {.pool = scratch, .terms = pr->terms},
                 .effort = effort_for(scratch, pr->terms),
                 .facts = slot_facts_for(scratch, pr),
                 .valid = pool_array(scratch, value, pr->slots.count + 1),
                 .row = pool_array(scratch, value, pr->slots.count + 1),
                 .values = arena_in(scratch),
                 .edit = substitution_in(scratch, pr->terms),
                 .defined = definedness_in(scratch, pr->terms),
                 .valid_model = model_new(scratch, pr->terms)};
    b.parts.optimizer = optimizer_new(scratch, pr->terms);
    b.finder = rule_parts_in(scratch, &b.facts, FORMULA_FAILS);
    split_rules(&b, pr);

    arena lasting = arena_in(p);
    *reason = NULL;
    bool paused = limits_pause(p->env, true);
    answer result = find_valid_row(&b, &lasting, reason);
    if (result == ANSWER_SAT)
        break_rules(&b);
    if (limits_reached(p->env) && !*reason)
        *reason = limits_reason(p->env);
    limits_pause(p->env, paused);
    pool_free(scratch);
    return result;
}
