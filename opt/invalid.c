#include "opt/invalid.h"

#include "opt/partition.h"

enum { MAX_ALSO_NARROWED = 8, MAX_EDITED_PLACES = 16 };

typedef struct {
    term term;
    bool positive;
    bool needed;  /* only conjunctions lie above it */
    term context; /* when the constraint fails, this makes the term the reason */
} position;

typedef struct {
    position at;
    breach_kind kind; /* BREACH_MISSPELT stands for all near misses */
    term broken;      /* the context, and that the atom fails in this way */
    term excess;
    bool shown; /* by an earlier row, */
    num least;  /* with this excess */
} side;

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
    vec(side) sides;
    vec(position) stack;
    term_map seen[2];
    substitution edit;
} breaker;

/* ---- Sides ---- */

static void visit(breaker *b, position at)
{
    if (term_map_has(&b->seen[at.positive], at.term))
        return;
    term_map_set(b->pool, &b->seen[at.positive], at.term, 0);
    vec_push(b->pool, &b->stack, at);
}

static void add_side(breaker *b, position at, breach_kind kind, term broken, term excess)
{
    side s = {at, kind, term_and(b->terms, at.context, broken), .excess = excess};
    vec_push(b->pool, &b->sides, s);
}

/* The one string operand that is not a constant, or NO_TERM. */
static term string_operand(const term_store *ts, term atom)
{
    term found = NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, atom); i++) {
        term operand = term_arg(ts, atom, i);
        if (sort_of(ts, operand) != SORT_STRING || term_is_constant(ts, operand))
            continue;
        if (found)
            return NO_TERM;
        found = operand;
    }
    return found;
}

static void add_sides_of_atom(breaker *b, position at)
{
    term_store *ts = b->terms;
    term_kind kind = kind_of(ts, at.term);
    const term *args = term_args(ts, at.term);
    term fails = term_signed(ts, at.term, !at.positive);
    if (kind == TERM_LE) {
        add_side(b, at, BREACH_AMOUNT, fails, term_sub(ts, args[!at.positive], args[at.positive]));
    } else if (kind == TERM_EQ && at.positive && sort_is_numeric(sort_of(ts, args[0]))) {
        for (int i = 0; i < 2; i++)
            add_side(b, at, BREACH_AMOUNT, term_lt(ts, args[i], args[!i]),
                     term_sub(ts, args[!i], args[i]));
    } else if (at.positive && string_operand(ts, at.term)) {
        add_side(b, at, BREACH_MISSPELT, fails, string_operand(ts, at.term));
    } else {
        add_side(b, at, BREACH_ATOM, fails, NO_TERM);
    }
}

/* An operand is the reason that a conjunction fails if all those before and after it hold. */
static void visit_conjuncts(breaker *b, position at)
{
    term_store *ts = b->terms;
    uint32_t arity = term_arity(ts, at.term);
    const term *args = term_args(ts, at.term);
    term *before = arena_array(&b->values, term, arity);
    before[0] = at.context;
    for (uint32_t i = 1; i < arity; i++)
        before[i] = term_and(ts, before[i - 1], term_signed(ts, args[i - 1], at.positive));
    term after = TRUE_TERM;
    for (uint32_t i = arity; i-- > 0;) {
        visit(b, (position){args[i], at.positive, at.needed, term_and(ts, before[i], after)});
        after = term_and(ts, after, term_signed(ts, args[i], at.positive));
    }
}

static void find_sides(breaker *b, term formula)
{
    term_store *ts = b->terms;
    b->sides.count = 0;
    term_map_clear(&b->seen[false]);
    term_map_clear(&b->seen[true]);
    for (visit(b, (position){formula, true, true, TRUE_TERM}); b->stack.count > 0;) {
        position at = vec_pop(&b->stack);
        term_kind kind = kind_of(ts, at.term);
        const term *args = term_args(ts, at.term);
        if (kind == TERM_NOT) {
            visit(b, (position){args[0], !at.positive, at.needed, at.context});
        } else if (kind == TERM_ITE) {
            for (uint32_t i = 2; i > 0; i--)
                visit(b, (position){args[i], at.positive, false,
                                    term_and(ts, at.context, term_signed(ts, args[0], i == 1))});
        } else if (kind == (at.positive ? TERM_AND : TERM_OR)) {
            visit_conjuncts(b, at);
        } else if (kind == TERM_AND || kind == TERM_OR) {
            for (uint32_t i = term_arity(ts, at.term); i-- > 0;)
                visit(b, (position){args[i], at.positive, false, at.context});
        } else {
            add_sides_of_atom(b, at);
        }
    }
}

/* ---- Rows ---- */

static void narrow(breaker *b, const side *s)
{
    optimizer *o = b->parts.optimizer;
    optimizer_hold(o, s->excess, optimizer_extreme(o, s->excess, false), b->order.epsilon);
}

/* Where several sides fail together, as in a disjunction, the others fail narrowly too. */
static void narrow_others(breaker *b, const side *own)
{
    optimizer *o = b->parts.optimizer;
    uint32_t count = 0;
    vec_each (s, &b->sides) {
        if (s == own || s->kind != BREACH_AMOUNT || !model_holds(o->best, s->broken))
            continue;
        if (count++ == MAX_ALSO_NARROWED)
            return;
        optimizer_keep(o, s->broken);
        narrow(b, s);
    }
}

static void show_row(breaker *b, const side *own, breach_kind kind)
{
    optimizer *o = b->parts.optimizer;
    narrow_others(b, own);
    vec_each (s, &b->sides) {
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
    found.atom = own ? own->at.term : NO_TERM;
    found.excess = own ? own->excess : NO_TERM;
    b->report(b->context, &found);
    for (uint32_t i = partition_slot_count(&b->parts, b->group); i-- > 0;)
        b->row[b->group->members[i]] = b->valid[b->group->members[i]];
    arena_rewind(&b->values, mark);
}

static bool try_string(breaker *b, const side *s, breach_kind kind, const uint32_t *chars,
                       uint32_t length)
{
    optimizer *o = b->parts.optimizer;
    term candidate = term_string(b->terms, chars, length);
    substitution_clear(&b->edit);
    substitution_bind(&b->edit, s->excess, candidate);
    uint32_t kept = o->assumed.count;
    if (model_holds(o->best, substitute(&b->edit, s->at.term)) ||
        !optimizer_try(o, term_eq(b->terms, s->excess, candidate)))
        return false;
    show_row(b, s, kind);
    o->assumed.count = kept;
    return true;
}

static bool try_misspelling(breaker *b, const side *s, value valid)
{
    uint32_t *chars = arena_copy(&b->values, valid.chars, valid.index * sizeof *chars);
    for (uint32_t i = 0; i < valid.index && i < MAX_EDITED_PLACES; i++) {
        uint32_t own = valid.chars[i];
        const uint32_t wrong[] = {own - 1, own + 1, '!', 'a', '0'};
        for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++) {
            chars[i] = wrong[k];
            if (chars[i] >= ' ' && chars[i] <= '~' &&
                try_string(b, s, BREACH_MISSPELT, chars, valid.index))
                return true;
        }
        chars[i] = own;
    }
    return false;
}

/* The shortest or longest string for which the atom holds, in a row that is valid. Afterwards the
 * best model no longer breaks the constraint. */
static bool valid_example(breaker *b, const side *s, bool longest, value *example)
{
    optimizer *o = b->parts.optimizer;
    term failure_assumed = vec_pop(&o->assumed);
    uint32_t kept = o->assumed.count;
    bool found = optimizer_try(o, term_and(b->terms, s->at.context, s->at.term));
    if (found) {
        b->order.greatest = longest;
        optimizer_settle_measure(o, s->excess, &b->order);
        *example = value_copy(&b->values, model_eval(o->best, s->excess));
    }
    o->assumed.count = kept;
    return optimizer_try(o, failure_assumed) && found;
}

/* Returns whether there were any. */
static bool show_near_misses(breaker *b, const side *s)
{
    optimizer *o = b->parts.optimizer;
    bool is_literal = kind_of(b->terms, s->at.term) == TERM_EQ;
    value shortest;
    value longest;
    if (!valid_example(b, s, false, &shortest) || !valid_example(b, s, true, &longest) ||
        !optimizer_try(o, s->broken))
        return false;
    bool any = try_misspelling(b, s, shortest);
    if (any && is_literal)
        return true;
    if (shortest.index > 0)
        any |= try_string(b, s, BREACH_TOO_SHORT, shortest.chars + 1, shortest.index - 1);
    uint32_t *longer = arena_array(&b->values, uint32_t, longest.index + 1);
    longer[0] = longest.index ? longest.chars[0] : 'a';
    for (uint32_t i = 0; i < longest.index; i++)
        longer[i + 1] = longest.chars[i];
    return try_string(b, s, BREACH_TOO_LONG, longer, longest.index + 1) || any;
}

/* Of values that should be distinct, just two are equal if that can be. */
static void narrow_distinct(breaker *b, const side *s)
{
    term_store *ts = b->terms;
    if (kind_of(ts, s->at.term) != TERM_DISTINCT || !s->at.positive)
        return;
    const term *args = term_args(ts, s->at.term);
    uint32_t rest = term_arity(ts, s->at.term) - 1;
    if (!optimizer_try(b->parts.optimizer, term_distinct(ts, args + 1, rest)))
        optimizer_try(b->parts.optimizer, term_distinct(ts, args, rest));
}

/* Returns false if the side cannot be the only reason. */
static bool break_side(breaker *b, side *s)
{
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    if (s->kind == BREACH_MISSPELT && show_near_misses(b, s))
        return true;
    if (o->assumed.count < kept)
        return true; /* a limit kept the failure from being assumed again */
    if (s->shown && s->kind != BREACH_AMOUNT)
        return true;
    if (!optimizer_try(o, s->broken))
        return false;
    if (s->kind == BREACH_AMOUNT) {
        narrow(b, s);
        if (!s->shown || num_less(optimizer_value(o, s->excess), s->least))
            show_row(b, s, BREACH_AMOUNT);
    } else {
        narrow_distinct(b, s);
        show_row(b, s, BREACH_ATOM);
    }
    return true;
}

/* Sides with an amount go first, since their rows often show the others too. */
static void break_sides(breaker *b)
{
    static const breach_kind turns[] = {BREACH_AMOUNT, BREACH_MISSPELT, BREACH_ATOM};
    optimizer *o = b->parts.optimizer;
    uint32_t kept = o->assumed.count;
    bool any = false;
    for (size_t turn = 0; turn < sizeof turns / sizeof *turns; turn++) {
        vec_each (s, &b->sides) {
            if (s->kind != turns[turn])
                continue;
            bool broken = break_side(b, s);
            if (o->assumed.count < kept || o->env->budget.stopped)
                return;
            o->assumed.count = kept;
            any |= broken;
            if (!broken && s->at.needed && !o->reason)
                b->report(b->context,
                          &(breach){s->kind, b->constraint, s->at.term, s->excess, NULL});
        }
    }
    if (!any)
        show_row(b, NULL, BREACH_WHOLE);
}

/* ---- Constraints ---- */

static uint32_t group_of_constraint(const breaker *b, uint32_t index)
{
    const constraint *c = &b->parts.problem->constraints.items[index];
    return structure_group_of(&b->parts.structure, c->formula);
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
        assumed[count++] = term_not(b->terms, constraints[broken].formula);
    return revisit ? partition_visit(&b->parts, b->group, assumed, count, false)
                   : optimizer_start(b->parts.optimizer, b->parts.solver, assumed, count);
}

static answer find_valid_row(breaker *b, const index_vec *rules, arena *a, const char **reason)
{
    const structure *st = &b->parts.structure;
    for (uint32_t g = 0; g < st->groups.count; g++) {
        b->group = &st->groups.items[g];
        answer found = assume_rules(b, &rules[g], UINT32_MAX, true);
        *reason = partition_reason(&b->parts, a, *reason);
        if (found != ANSWER_SAT)
            return found;
        partition_read(&b->parts, b->group, a, b->valid);
        partition_read(&b->parts, b->group, a, b->row);
    }
    return ANSWER_SAT;
}

static void break_constraints(breaker *b, const index_vec *rules, arena *a, const char **reason)
{
    const problem *p = b->parts.problem;
    for (uint32_t i = 0; i < p->constraints.count && !b->pool->env->budget.stopped; i++) {
        if (p->constraints.items[i].structural)
            continue;
        uint32_t g = group_of_constraint(b, i);
        answer found = ANSWER_UNSAT;
        arena_clear(&b->values);
        b->constraint = i;
        if (g != NO_GROUP) {
            const group *before = b->group;
            b->group = &b->parts.structure.groups.items[g];
            found = assume_rules(b, &rules[g], i, b->group != before);
            if (found == ANSWER_SAT) {
                find_sides(b, p->constraints.items[i].formula);
                break_sides(b);
            }
            *reason = partition_reason(&b->parts, a, *reason);
        }
        if (found == ANSWER_UNSAT)
            b->report(b->context, &(breach){.kind = BREACH_WHOLE, .constraint = i});
    }
    if (b->pool->env->budget.stopped && !*reason)
        *reason = budget_reason(&b->pool->env->budget);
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
                 .edit = substitution_in(scratch, pr->terms)};
    partition_load(&b.parts, pr, true);
    structure_split(&b.parts.structure);
    index_vec *rules = pool_array(scratch, index_vec, b.parts.structure.groups.count + 1);
    for (uint32_t i = 0; i < pr->constraints.count; i++)
        if (!pr->constraints.items[i].structural && group_of_constraint(&b, i) != NO_GROUP)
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
