#include "query/invalid/invalid.h"

#include "analysis/defined.h"
#include "base/formula.h"
#include "opt/partition.h"
#include "query/cover.h"
#include "query/invalid/cases.h"

enum {
    MAX_ALSO_NARROWED = 8,  /* other cases that a row makes narrow; each takes an optimisation */
    MAX_EDITED_PLACES = 16, /* characters of a string at which a wrong one is tried */
};

typedef struct {
    partition parts;
    pool *pool;
    term_store *terms;
    value_order order;
    breach_fn report;
    void *context;
    value *valid, *row;
    arena values;

    const group *group;
    uint32_t constraint;
    violation_finder finder;
    map families; /* of the cases that have a row, or have been reported as implied */
    substitution edit;
    definedness defined;
} breaker;

/* ---- Rows ---- */

static term atom_of(const breaker *b, const violation_case *s)
{
    return term_signed(b->terms, s->at.term, s->at.positive);
}

/* Where several cases fail together, as in a disjunction, the others fail narrowly too. */
static void narrow_others(breaker *b, const violation_case *own)
{
    optimizer *o = b->parts.optimizer;
    uint32_t count = 0;
    vec_each (s, &b->finder.cases) {
        if (s == own || s->kind != BREACH_AMOUNT || !model_holds(o->best, s->broken))
            continue;
        if (count++ == MAX_ALSO_NARROWED)
            return;
        optimizer_keep(o, s->broken);
        tighten_slack(o, s->excess, b->order.epsilon);
    }
}

static void shorten_lists(breaker *b)
{
    b->order.greatest = false;
    for (uint32_t i = 0; i < partition_slot_count(&b->parts, b->group); i++) {
        const slot *s = &b->parts.problem->slots.items[b->group->members[i]];
        if (s->kind == SLOT_LENGTH)
            optimizer_settle(b->parts.optimizer, s->variable, &b->order);
    }
}

static void show_row(breaker *b, const violation_case *own, breach_kind kind)
{
    optimizer *o = b->parts.optimizer;
    shorten_lists(b);
    narrow_others(b, own);
    optimizer_tidy(o);
    vec_each (s, &b->finder.cases) {
        if (!model_holds(o->best, s->broken))
            continue;
        if (s->kind == BREACH_AMOUNT) {
            num excess = optimizer_value(o, s->excess);
            s->least = s->shown ? num_min(s->least, excess) : excess;
        }
        s->shown = true;
    }
    arena_mark mark = arena_here(&b->values);
    partition_read(&b->parts, b->group, &b->values, b->row);
    breach found = {kind, b->constraint, .row = b->row};
    found.atom = own ? atom_of(b, own) : NO_TERM;
    found.excess = own ? own->excess : NO_TERM;
    b->report(b->context, &found);
    for (uint32_t i = partition_slot_count(&b->parts, b->group); i-- > 0;)
        b->row[b->group->members[i]] = b->valid[b->group->members[i]];
    arena_rewind(&b->values, mark);
}

/* ---- Strings ---- */

/* A string for which an atom holds, and the formula that its other strings are as they were. */
typedef struct {
    value string;
    term others;
} example;

static bool try_string(breaker *b, const violation_case *s, breach_kind kind, example edited)
{
    optimizer *o = b->parts.optimizer;
    if (o->env->options.avoids_formulas && is_formula(edited.string.chars, edited.string.index))
        return false;
    term candidate = term_string(b->terms, edited.string.chars, edited.string.index);
    substitution_clear(&b->edit);
    substitution_bind(&b->edit, s->excess, candidate);
    uint32_t kept = o->assumed.count;
    if ((edited.others == TRUE_TERM && model_holds(o->best, substitute(&b->edit, s->at.term))) ||
        !optimizer_keep_if_possible(
            o, term_and(b->terms, edited.others, term_eq(b->terms, s->excess, candidate))))
        return false;
    show_row(b, s, kind);
    o->assumed.count = kept;
    return true;
}

static bool try_misspelling(breaker *b, const violation_case *s, example valid)
{
    uint32_t length = valid.string.index;
    uint32_t *chars = arena_copy(&b->values, valid.string.chars, length * sizeof *chars);
    example edited = {value_string(chars, length), valid.others};
    for (uint32_t i = 0; i < length && i < MAX_EDITED_PLACES; i++) {
        uint32_t own = chars[i];
        const uint32_t wrong[] = {own - 1, own + 1, '!', 'a', '0'};
        for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++) {
            chars[i] = wrong[k];
            if (chars[i] >= ' ' && chars[i] <= '~' && try_string(b, s, BREACH_MISSPELT, edited))
                return true;
        }
        chars[i] = own;
    }
    return false;
}

/* Drops the first character, or else the last. */
static bool try_shortening(breaker *b, const violation_case *s, example valid)
{
    for (uint32_t start = 2; start-- > 0 && valid.string.index > 0;) {
        value shorter = value_string(valid.string.chars + start, valid.string.index - 1);
        if (try_string(b, s, BREACH_TOO_SHORT, (example){shorter, valid.others}))
            return true;
    }
    return false;
}

/* Doubles the first character, or else the last. */
static bool try_lengthening(breaker *b, const violation_case *s, example valid)
{
    uint32_t length = valid.string.index;
    uint32_t *chars = arena_array(&b->values, uint32_t, length + 2);
    for (uint32_t i = 0; i < length; i++)
        chars[i + 1] = valid.string.chars[i];
    chars[0] = length ? chars[1] : 'a';
    chars[length + 1] = chars[length];
    for (uint32_t start = 0; start < 2; start++)
        if (try_string(b, s, BREACH_TOO_LONG,
                       (example){value_string(chars + start, length + 1), valid.others}))
            return true;
    return false;
}

/* The shortest or longest string for which the atom holds while the other constraints do. The last
 * assumption, that the constraint fails, is set aside meanwhile. */
static bool find_example(breaker *b, const violation_case *s, bool longest, example *found)
{
    optimizer *o = b->parts.optimizer;
    term_store *ts = b->terms;
    term fails = vec_pop(&o->assumed);
    uint32_t kept = o->assumed.count;
    bool holds = optimizer_keep_if_possible(o, term_and(ts, s->at.decides, s->at.term));
    if (holds) {
        b->order.greatest = longest;
        optimizer_settle_measure(o, s->excess, &b->order);
        optimizer_tidy(o);
        *found = (example){value_copy(&b->values, model_eval(o->best, s->excess)), TRUE_TERM};
    }
    for (uint32_t i = 0; holds && i < term_arity(ts, s->at.term); i++) {
        term other = term_arg(ts, s->at.term, i);
        if (other == s->excess || sort_of(ts, other) != SORT_STRING)
            continue;
        term same = term_eq(ts, other, value_to_term(ts, SORT_STRING, model_eval(o->best, other)));
        found->others = term_and(ts, found->others, same);
    }
    o->assumed.count = kept;
    return optimizer_keep_if_possible(o, fails) && holds;
}

/* Returns whether there were any. An equation gets one row, and a pattern up to three. */
static bool show_near_misses(breaker *b, const violation_case *s)
{
    example valid;
    if (!find_example(b, s, false, &valid) ||
        !optimizer_keep_if_possible(b->parts.optimizer, s->broken))
        return false;
    bool any = try_misspelling(b, s, valid);
    bool is_equation = kind_of(b->terms, s->at.term) == TERM_EQ;
    if (!any || !is_equation)
        any |= try_shortening(b, s, valid);
    if (is_equation)
        return any || try_lengthening(b, s, valid);
    b->parts.optimizer->assumed.count--;
    bool longer = find_example(b, s, true, &valid) &&
                  optimizer_keep_if_possible(b->parts.optimizer, s->broken) &&
                  try_lengthening(b, s, valid);
    return any || longer;
}

/* ---- Cases ---- */

/* Of values that should be distinct, just two are equal if that can be. */
static void narrow_distinct(breaker *b, const violation_case *s)
{
    term_store *ts = b->terms;
    if (kind_of(ts, s->at.term) != TERM_DISTINCT || !s->at.positive)
        return;
    const term *args = term_args(ts, s->at.term);
    uint32_t rest = term_arity(ts, s->at.term) - 1;
    if (!optimizer_keep_if_possible(b->parts.optimizer, term_distinct(ts, args + 1, rest)))
        optimizer_keep_if_possible(b->parts.optimizer, term_distinct(ts, args, rest));
}

/* Returns false if the case cannot fail while the other constraints hold. */
static bool break_case(breaker *b, violation_case *s)
{
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    if (s->kind == BREACH_MISSPELT && show_near_misses(b, s))
        return true;
    if (o->assumed.count < kept)
        return true; /* a limit kept the failure from being assumed again */
    if (s->shown && s->kind != BREACH_AMOUNT)
        return true;
    if (!optimizer_keep_if_possible(o, s->broken)) {
        if (!s->at.required || !optimizer_keep_if_possible(o, s->fails))
            return false;
        s->broken = s->fails; /* other cases of the same constraint fail with it */
    }
    if (s->kind == BREACH_AMOUNT) {
        tighten_slack(o, s->excess, b->order.epsilon);
        if (!s->shown || num_less(optimizer_value(o, s->excess), s->least))
            show_row(b, s, BREACH_AMOUNT);
    } else {
        narrow_distinct(b, s);
        show_row(b, s, BREACH_ATOM);
    }
    return true;
}

static bool is_covered(const breaker *b, const violation_case *s)
{
    return map_get(&b->families, s->family) != MAP_NONE;
}

/* Cases with an amount go first, since their rows often show the others too. */
static void break_cases(breaker *b)
{
    static const breach_kind turns[] = {BREACH_AMOUNT, BREACH_MISSPELT, BREACH_ATOM};
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    map_clear(&b->families);
    for (size_t turn = 0; turn < sizeof turns / sizeof *turns; turn++) {
        vec_each (s, &b->finder.cases) {
            if (s->kind != turns[turn] || is_covered(b, s))
                continue;
            if (break_case(b, s))
                map_put(b->pool, &b->families, s->family, 0);
            if (o->assumed.count < kept || limits_reached(o->env))
                return;
            o->assumed.count = kept;
        }
    }
    if (b->families.count == 0)
        show_row(b, NULL, BREACH_WHOLE);
    vec_each (s, &b->finder.cases) {
        if (!s->at.required || is_covered(b, s) || o->reason)
            continue;
        map_put(b->pool, &b->families, s->family, 0);
        b->report(b->context, &(breach){s->kind, b->constraint, atom_of(b, s), s->excess, NULL});
    }
}

/* ---- Constraints ---- */

static uint32_t group_of_constraint(const breaker *b, uint32_t index)
{
    const constraint *c = &b->parts.problem->constraints.items[index];
    return components_group_of(&b->parts.components, c->formula);
}

/* SMT-LIB lets a division by zero give anything, and the formula must fail whatever that is. */
static term surely_fails(breaker *b, term formula)
{
    term has_value = defined_when(&b->defined, formula);
    return term_and(b->terms, has_value, term_not(b->terms, formula));
}

/* Starts a session in which the group's rules hold, but for the one that is `broken`. */
static answer assume_rules(breaker *b, const index_vec *rules, uint32_t broken, bool revisit)
{
    const constraint *constraints = b->parts.problem->constraints.items;
    term *assumed = arena_array(&b->values, term, rules->count);
    uint32_t count = 0;
    vec_each (rule, rules)
        if (*rule != broken)
            assumed[count++] = constraints[*rule].formula;
    if (count < rules->count)
        assumed[count++] = surely_fails(b, constraints[broken].formula);
    return revisit ? partition_visit(&b->parts, b->group, assumed, count, false)
                   : optimizer_start_coreless(b->parts.optimizer, b->parts.solver, assumed, count);
}

static answer find_valid_row(breaker *b, const index_vec *rules, arena *a, const char **reason)
{
    const components *st = &b->parts.components;
    for (uint32_t g = 0; g < st->groups.count; g++) {
        b->group = &st->groups.items[g];
        answer found = assume_rules(b, &rules[g], UINT32_MAX, true);
        *reason = partition_reason(&b->parts, a, *reason);
        if (found != ANSWER_SAT)
            return found;
        shorten_lists(b);
        optimizer_tidy(b->parts.optimizer);
        partition_read(&b->parts, b->group, a, b->valid);
        partition_read(&b->parts, b->group, a, b->row);
    }
    return ANSWER_SAT;
}

static void break_constraints(breaker *b, const index_vec *rules, arena *a, const char **reason)
{
    const problem *p = b->parts.problem;
    for (uint32_t i = 0; i < p->constraints.count && !limits_reached(b->pool->env); i++) {
        if (!constraint_is_rule(b->terms, &p->constraints.items[i]))
            continue;
        uint32_t g = group_of_constraint(b, i);
        answer found = ANSWER_UNSAT;
        arena_clear(&b->values);
        b->constraint = i;
        if (g != NO_GROUP) {
            const group *before = b->group;
            b->group = &b->parts.components.groups.items[g];
            found = assume_rules(b, &rules[g], i, b->group != before);
            if (found == ANSWER_SAT) {
                find_violation_cases(&b->finder, p->constraints.items[i].formula);
                break_cases(b);
            }
            *reason = partition_reason(&b->parts, a, *reason);
        }
        if (found == ANSWER_UNSAT)
            b->report(b->context, &(breach){.kind = BREACH_WHOLE, .constraint = i});
    }
    if (limits_reached(b->pool->env) && !*reason)
        *reason = limits_reason(b->pool->env);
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
                 .valid = pool_array(scratch, value, pr->slots.count + 1),
                 .row = pool_array(scratch, value, pr->slots.count + 1),
                 .values = arena_in(scratch),
                 .finder = violation_finder_for(scratch, pr),
                 .edit = substitution_in(scratch, pr->terms),
                 .defined = definedness_in(scratch, pr->terms)};
    partition_load(&b.parts, pr, true);
    components_split(&b.parts.components);
    index_vec *rules = pool_array(scratch, index_vec, b.parts.components.groups.count + 1);
    for (uint32_t i = 0; i < pr->constraints.count; i++)
        if (constraint_is_rule(pr->terms, &pr->constraints.items[i]) &&
            group_of_constraint(&b, i) != NO_GROUP)
            vec_push(scratch, &rules[group_of_constraint(&b, i)], i);

    arena lasting = arena_in(p);
    *reason = NULL;
    bool paused = limits_pause(p->env, true);
    answer result = find_valid_row(&b, rules, &lasting, reason);
    if (result == ANSWER_SAT)
        break_constraints(&b, rules, &lasting, reason);
    limits_pause(p->env, paused);
    pool_free(scratch);
    return result;
}
