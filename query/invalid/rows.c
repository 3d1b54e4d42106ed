/* From the session's model to a row that is easy to read. */
#include "query/invalid/breaker.h"

/* How many other cases a row makes narrow. Each takes an optimisation. */
enum { MAX_ALSO_NARROWED = 8 };

enum { READABLE_LENGTH = 24 }; /* a longer near miss is made as short as it can be */

breach breach_of(const breaker *b, const violation_case *own, breach_kind kind)
{
    breach found = {.kind = kind, .constraint = b->rule->constraint};
    if (!own)
        return found;
    found.atom = term_signed(b->terms, own->at.term, own->at.positive);
    found.excess = own->excess;
    found.is_unproved = own->state == CASE_UNPROVED;
    found.fails = own->fails;
    found.opposite = own->at.opposite;
    found.context = own->at.context;
    found.is_machinery = own->role == ROLE_MACHINERY;
    found.edge = own->edge;
    found.when = own->when;
    found.is_label_test = own->is_label_test;
    return found;
}

/* Where several cases fail together, as in a disjunction, the others fail narrowly too. */
static void narrow_others(breaker *b, const violation_case *own)
{
    optimizer *o = b->parts.optimizer;
    uint32_t count = 0;
    vec_each (s, &b->rule->cases) {
        if (s->kind != BREACH_AMOUNT || s->when.formula != TRUE_TERM ||
            (own && s->excess == own->excess) || !model_holds(o->best, s->broken))
            continue;
        if (count++ == MAX_ALSO_NARROWED)
            return;
        optimizer_keep(o, s->broken);
        extra_work begun = effort_begin_extra(&b->effort, o);
        optimum least = hold_least_slack(o, s->fails, s->excess, b->order.epsilon);
        effort_end_extra(&b->effort, o, begun, least.kind != OPTIMUM_UNPROVED);
    }
}

void shorten_lists(breaker *b)
{
    optimizer *o = b->parts.optimizer;
    for (uint32_t i = 0; i < partition_slot_count(&b->parts, b->group); i++) {
        const slot *s = &b->parts.problem->slots.items[b->group->members[i]];
        if (s->kind != SLOT_LENGTH)
            continue;
        extra_work begun = effort_begin_extra(&b->effort, o);
        optimum least = hold_least(o, s->variable, &NUM_ZERO, b->order.epsilon);
        effort_end_extra(&b->effort, o, begun, least.kind != OPTIMUM_UNPROVED);
    }
}

void make_typical(breaker *b)
{
    size_t index = (size_t)(b->group - b->parts.components.groups.items);
    effort_make_typical(&b->effort, b->parts.optimizer, &b->traits[index]);
}

/* The solver keeps the length of an earlier row, in which a near miss would be hard to see. */
static void shorten_near_miss(breaker *b, term string)
{
    optimizer *o = b->parts.optimizer;
    if (model_eval(o->best, string).index <= READABLE_LENGTH)
        return;
    extra_work begun = effort_begin_extra(&b->effort, o);
    term length = term_length(b->terms, string);
    bool is_short = optimizer_keep_if_possible(
                        o, term_le(b->terms, length, term_int(b->terms, READABLE_LENGTH))) ||
                    hold_least(o, length, NULL, b->order.epsilon).kind != OPTIMUM_UNPROVED;
    effort_end_extra(&b->effort, o, begun, is_short);
}

static void mark_shown_cases(breaker *b)
{
    optimizer *o = b->parts.optimizer;
    arena numbers = arena_in(b->rule->pool);
    vec_each (s, &b->rule->cases) {
        if (!model_holds(o->best, s->broken))
            continue;
        if (s->kind == BREACH_AMOUNT) {
            num excess = num_copy(&numbers, model_number(o->best, s->excess));
            s->least = s->shown ? num_min(s->least, excess) : excess;
        }
        s->shown = true;
    }
}

static bool is_idle_slot(const breaker *b, term t)
{
    uint32_t index = measured_slot(&b->facts, t);
    return index != NO_SLOT &&
           !model_holds(b->parts.optimizer->best, b->parts.problem->slots.items[index].in_use);
}

/* Whether an atom is about an element or a value that the session's model does not have. */
static bool is_about_nothing(const breaker *b, term atom)
{
    linear *sum = &b->parts.optimizer->sum;
    for (uint32_t i = 0; i < term_arity(b->terms, atom); i++) {
        term operand = term_arg(b->terms, atom, i);
        if (is_idle_slot(b, operand))
            return true;
        if (!sort_is_numeric(sort_of(b->terms, operand)))
            continue;
        linear_read(sum, operand, NO_TERM);
        vec_each (part, &sum->parts)
            if (is_idle_slot(b, part->leaf))
                return true;
    }
    return is_idle_slot(b, atom);
}

/* The case that best explains the session's model, which was made for `own`. Of equally good ones,
 * one that alone makes the rule fail is better. */
static const violation_case *best_explanation(const breaker *b, const violation_case *own)
{
    model *row = b->parts.optimizer->best;
    const violation_case *best = own;
    vec_each (s, &b->rule->cases) {
        if (s->edge || s->when.formula != TRUE_TERM || s->role >= own->role ||
            !model_holds(row, s->applies) || is_about_nothing(b, s->at.term))
            continue;
        if (s->role < best->role || (s->role == best->role && !model_holds(row, best->broken) &&
                                     model_holds(row, s->broken)))
            best = s;
    }
    return best;
}

/* A value that the rule wants to be missing, but that the session's model has. */
static const violation_case *surplus_value(const breaker *b)
{
    vec_each (s, &b->rule->cases) {
        uint32_t index = variable_slot(&b->facts, s->at.term);
        if (index != NO_SLOT && b->parts.problem->slots.items[index].kind == SLOT_PRESENCE &&
            !s->at.positive && !s->at.two_sided && model_holds(b->parts.optimizer->best, s->broken))
            return s;
    }
    return NULL;
}

/* "note is given when urgent is false" says more than its second half. */
static bool explain_surplus(const breaker *b, const violation_case *best, breach *found)
{
    bool is_flag = variable_slot(&b->facts, best->at.term) != NO_SLOT;
    if (best->role != ROLE_CIRCUMSTANCE || (!is_flag && !best->is_label_test))
        return false;
    const violation_case *surplus = surplus_value(b);
    if (!surplus)
        return false;
    *found = breach_of(b, surplus, BREACH_ATOM);
    if (is_flag)
        found->circumstance = best->fails;
    else
        found->when = best->when;
    return true;
}

static breach explain_row(const breaker *b, const violation_case *own, breach_kind kind)
{
    const violation_case *best = own && kind <= BREACH_AMOUNT ? best_explanation(b, own) : own;
    breach found;
    if (best && explain_surplus(b, best, &found))
        return found;
    if (best == own) {
        found = breach_of(b, own, kind);
        found.is_machinery |= own && own->is_shared && is_about_nothing(b, own->at.term);
        return found;
    }
    found = breach_of(b, best, best->kind == BREACH_AMOUNT ? BREACH_AMOUNT : BREACH_ATOM);
    found.is_unproved = own->state == CASE_UNPROVED;
    if (own->role == ROLE_CIRCUMSTANCE && own->is_label_test && !best->is_label_test)
        found.when = own->when;
    else if (own->role == ROLE_CIRCUMSTANCE && own->is_written)
        found.circumstance = term_signed(b->terms, own->at.term, !own->at.positive);
    return found;
}

static void keep_if_cheap(breaker *b, term wanted)
{
    optimizer *o = b->parts.optimizer;
    extra_work begun = effort_begin_extra(&b->effort, o);
    answer found = assume_if_possible(o, wanted);
    effort_end_extra(&b->effort, o, begun, found != ANSWER_UNKNOWN);
}

void show_row(breaker *b, const violation_case *own, breach_kind kind)
{
    if (own && own->wanted && own->wanted != TRUE_TERM)
        keep_if_cheap(b, own->wanted);
    shorten_lists(b);
    if (own && own->edge)
        shorten_near_miss(b, term_arg(b->terms, own->at.term, 0));
    narrow_others(b, own);
    make_typical(b);
    effort_tidy(&b->effort, b->parts.optimizer);
    mark_shown_cases(b);
    b->rule->has_row = true;
    arena_mark mark = arena_here(&b->values);
    partition_read(&b->parts, b->group, &b->values, b->row);
    breach found = explain_row(b, own, kind);
    found.row = b->row;
    b->report(b->context, &found);
    for (uint32_t i = partition_slot_count(&b->parts, b->group); i-- > 0;)
        b->row[b->group->members[i]] = b->valid[b->group->members[i]];
    arena_rewind(&b->values, mark);
}
