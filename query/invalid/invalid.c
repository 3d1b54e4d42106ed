/* Rounds of work on each rule, and the reports on what has no row. */
#include "query/invalid/breaker.h"

#include "query/room_limits.h"

typedef vec(rule_search) search_vec;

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
