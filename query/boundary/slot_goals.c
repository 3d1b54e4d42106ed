/* The edges of one slot: its ends, holes, zero, labels and special dates. */
#include "query/boundary/goals.h"

#include "analysis/edges.h"
#include "opt/projection/domain.h"
#include "terms/calendar.h"
#include "terms/datatypes.h"

enum {
    HOLES_OF_MANY = 2,      /* how many are goals when there are too many for all to be */
    DOMAIN_WORK = 10000000, /* ticks for finding the holes of one slot */
    ROUNDS_PER_HOLE = 2,
    DATE_TRIES = 64,
    USUAL_DAY = 19723, /* 2024-01-01: special dates are sought from here on first */
};

typedef struct {
    planner *planner;
    optimizer *optimizer;
    term_store *terms;
    uint32_t index;
    const slot *slot;
    term measure;
    value_order order;
} slot_planner;

/* What an element of a list or an optional value cannot do is not worth a report. */
static void add_goal(const slot_planner *s, boundary_goal_kind kind, term formula, term shown)
{
    planner_add(s->planner, (boundary_goal){.kind = kind,
                                            .formula = term_and(s->terms, s->slot->in_use, formula),
                                            .fixes = s->measure,
                                            .slot = s->index,
                                            .subject = shown,
                                            .optional = s->slot->in_use != TRUE_TERM});
}

static void add_number(const slot_planner *s, boundary_goal_kind kind, num n)
{
    add_goal(s, kind, term_equals(s->terms, s->measure, n), NO_TERM);
}

static term at_least(const slot_planner *s, num n)
{
    return term_ge(s->terms, s->measure, term_constant(s->terms, n));
}

static term at_most(const slot_planner *s, num n)
{
    return term_le(s->terms, s->measure, term_constant(s->terms, n));
}

/* The least or greatest value under a condition; false if the condition cannot hold. */
static bool extreme_where(slot_planner *s, term condition, bool greatest, optimum *found)
{
    optimizer *o = s->optimizer;
    uint32_t kept = o->assumed.count;
    if (!optimizer_keep_if_possible(o, condition))
        return false;
    s->order.greatest = greatest;
    found->kind = optimizer_settle_measure(o, s->slot->variable, &s->order);
    found->value = optimizer_value(o, s->measure);
    o->assumed.count = kept;
    return found->kind != OPTIMUM_UNPROVED;
}

static void add_extreme(slot_planner *s, boundary_goal_kind kind, term condition, bool greatest)
{
    optimum found;
    if (extreme_where(s, condition, greatest, &found))
        add_number(s, kind, found.value);
}

/* ---- Holes ---- */

static void add_hole(slot_planner *s, const interval *left, const interval *right)
{
    term_store *ts = s->terms;
    term before =
        left->high_end == END_OPEN ? term_not(ts, at_least(s, left->high)) : at_most(s, left->high);
    term after =
        right->low_end == END_OPEN ? term_not(ts, at_most(s, right->low)) : at_least(s, right->low);
    add_extreme(s, EDGE_BELOW_HOLE, before, true);
    add_extreme(s, EDGE_ABOVE_HOLE, after, false);
}

/* Returns false if intervals overlap, so that holes may lie among them as well. */
static bool add_holes_between_intervals(slot_planner *s, const domain *d)
{
    const interval *left = &d->intervals.items[0].range;
    uint32_t holes = 0;
    for (uint32_t i = 1; i < d->intervals.count && left->high_end != END_INFINITE; i++) {
        const interval *next = &d->intervals.items[i].range;
        if (next->low_end != END_INFINITE && !num_less(next->low, left->high)) {
            add_hole(s, left, next);
            holes++;
        }
        if (next->high_end == END_INFINITE || num_less(left->high, next->high))
            left = next;
    }
    return holes + 1 == d->intervals.count;
}

static void add_holes(slot_planner *s, num greatest)
{
    planner *pl = s->planner;
    optimizer *o = s->optimizer;
    uint32_t limit = (uint32_t)o->env->options.opt_holes;
    term within =
        sort_of(s->terms, s->slot->variable) == SORT_STRING ? at_most(s, greatest) : TRUE_TERM;
    uint32_t kept = o->assumed.count;
    if (limit == 0 || !optimizer_keep_if_possible(o, within))
        return;
    pool *scratch = pool_new(pl->parts.pool);
    vec_push(pl->parts.pool, &pl->formulas, term_and(s->terms, s->slot->in_use, within));
    uint64_t rounds = sort_of(s->terms, s->slot->variable) == SORT_STRING ? s->order.max_length : 0;
    domain_limits limits = {limit + 1, rounds + (uint64_t)ROUNDS_PER_HOLE * limit, DOMAIN_WORK};
    domain d = domain_find(scratch, o, &pl->formulas, s->measure, limits);
    pl->formulas.count--;
    o->assumed.count = kept;

    bool few = d.runs_complete && d.runs.count <= limit + 1;
    for (uint32_t i = 1; i < d.runs.count && (few || i <= HOLES_OF_MANY); i++)
        add_hole(s, &d.runs.items[i - 1], &d.runs.items[i]);
    if (!few && !(d.complete && add_holes_between_intervals(s, &d)))
        vec_push(pl->pool, &pl->result.many_holes, s->index);
    pool_free(scratch);
}

/* ---- Dates ---- */

static bool is_special(boundary_goal_kind kind, civil_date date)
{
    bool is_last = date.day == calendar_month_length(date.year, date.month);
    switch (kind) {
    case EDGE_MONTH_START:
        return date.day == 1;
    case EDGE_MONTH_END:
        return is_last;
    case EDGE_FEBRUARY_END:
        return date.month == 2 && date.day == 28 && is_last;
    case EDGE_LEAP_DAY:
        return date.month == 2 && date.day == 29;
    case EDGE_YEAR_START:
        return date.month == 1 && date.day == 1;
    default:
        return date.month == 12 && is_last;
    }
}

static int64_t next_special(boundary_goal_kind kind, int64_t day)
{
    while (day <= LAST_DATE && !is_special(kind, calendar_date(day)))
        day++;
    return day;
}

static int64_t units_per_day(const slot_planner *s)
{
    return s->slot->kind == SLOT_DATETIME ? SECONDS_PER_DAY : 1;
}

static int64_t day_of(const slot_planner *s, num n)
{
    num day = num_int_div(&s->optimizer->numbers, n, num_of(units_per_day(s)));
    return num_max(num_of(FIRST_DATE), num_min(day, num_of(LAST_DATE + 1))).top;
}

/* Goes in turn to the next possible day and the next special one, until they are the same. */
static answer seek_special_day(slot_planner *s, boundary_goal_kind kind, int64_t day)
{
    int64_t unit = units_per_day(s);
    for (int i = 0; i < DATE_TRIES; i++) {
        optimum next;
        if (!extreme_where(s, at_least(s, num_of(day * unit)), false, &next))
            return ANSWER_UNSAT;
        int64_t possible = day_of(s, next.value);
        day = next_special(kind, possible);
        if (day > LAST_DATE)
            return ANSWER_UNSAT;
        if (day == possible) {
            term that_day = term_and(s->terms, at_least(s, num_of(day * unit)),
                                     at_most(s, num_of((day + 1) * unit - 1)));
            add_extreme(s, kind, that_day, kind != EDGE_MONTH_START && kind != EDGE_YEAR_START);
            return ANSWER_SAT;
        }
    }
    return ANSWER_UNKNOWN;
}

static void add_special_days(slot_planner *s, num least, num greatest)
{
    for (boundary_goal_kind kind = EDGE_MONTH_START; kind <= EDGE_YEAR_END; kind++) {
        if (next_special(kind, day_of(s, least)) > day_of(s, greatest))
            continue;
        answer found = seek_special_day(s, kind, USUAL_DAY);
        if (found != ANSWER_SAT)
            found = seek_special_day(s, kind, FIRST_DATE);
        if (found == ANSWER_UNSAT && !s->optimizer->reason)
            add_goal(s, kind, FALSE_TERM, NO_TERM);
    }
}

/* ---- Numbers and lengths ---- */

static void add_around_zero(slot_planner *s, num least, num greatest)
{
    num step = neighbour_distance(sort_of(s->terms, s->measure) == SORT_INT, s->order.epsilon);
    const num values[] = {NUM_ZERO, num_neg(&s->optimizer->numbers, step), step};
    const boundary_goal_kind kinds[] = {EDGE_ZERO, EDGE_BELOW_ZERO, EDGE_ABOVE_ZERO};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (!num_less(values[i], least) && !num_less(greatest, values[i]))
            add_number(s, kinds[i], values[i]);
}

static void add_ordered(slot_planner *s)
{
    optimum least;
    if (!extreme_where(s, TRUE_TERM, false, &least))
        return;
    bool no_least = least.kind == OPTIMUM_UNBOUNDED;
    add_number(s, no_least ? EDGE_RANGE_LOW : EDGE_LEAST, least.value);
    optimum greatest;
    if (!extreme_where(s, TRUE_TERM, true, &greatest))
        return;
    bool no_greatest = greatest.kind == OPTIMUM_UNBOUNDED;
    add_number(s, no_greatest ? EDGE_RANGE_HIGH : EDGE_GREATEST, greatest.value);
    s->optimizer->aim.inset = true;
    if (least.kind == OPTIMUM_ATTAINED)
        add_extreme(s, EDGE_ABOVE_LEAST, term_not(s->terms, at_most(s, least.value)), false);
    if (greatest.kind == OPTIMUM_ATTAINED)
        add_extreme(s, EDGE_BELOW_GREATEST, term_not(s->terms, at_least(s, greatest.value)), true);
    s->optimizer->aim.inset = false;
    add_holes(s, greatest.value);
    if (s->slot->kind == SLOT_DATE || s->slot->kind == SLOT_DATETIME)
        add_special_days(s, least.value, greatest.value);
    else if (s->slot->kind != SLOT_TIME)
        add_around_zero(s, no_least ? NUM_MINUS_ONE : least.value,
                        no_greatest ? NUM_ONE : greatest.value);
}

static void add_extreme_string(slot_planner *s, bool greatest)
{
    optimizer *o = s->optimizer;
    uint32_t kept = o->assumed.count;
    s->order.greatest = greatest;
    o->check_ticks = DOMAIN_WORK;
    if (optimizer_settle(o, s->slot->variable, &s->order) != OPTIMUM_UNPROVED) {
        term found = value_to_term(s->terms, SORT_STRING, model_eval(o->best, s->slot->variable));
        add_goal(s, greatest ? EDGE_LAST_STRING : EDGE_FIRST_STRING,
                 term_eq(s->terms, s->slot->variable, found), NO_TERM);
    }
    o->check_ticks = 0;
    o->assumed.count = kept;
}

static void add_value(const slot_planner *s, term constant)
{
    add_goal(s, EDGE_VALUE, term_eq(s->terms, s->slot->variable, constant), constant);
}

void add_slot_goals(planner *pl, uint32_t index)
{
    optimizer *o = pl->parts.optimizer;
    term_store *ts = o->terms;
    const slot *own = &pl->parts.problem->slots.items[index];
    sort type = sort_of(ts, own->variable);
    slot_planner s = {
        pl, o, ts, index, own, own->variable, value_order_for(&o->numbers, pl->order, own)};
    if (!optimizer_keep_if_possible(o, own->in_use))
        return;
    if (type == SORT_BOOL) {
        add_value(&s, FALSE_TERM);
        add_value(&s, TRUE_TERM);
    } else if (own->kind == SLOT_ENUM) {
        for (uint32_t i = 0; i < own->label_count; i++)
            add_value(&s, term_int(ts, i));
    } else if (kind_of_sort(ts, type) == SORT_KIND_DATATYPE) {
        for (uint32_t c = 0; c < datatype_of(ts, type)->constructor_count; c++)
            planner_add(pl, (boundary_goal){EDGE_VALUE, term_is(ts, c, own->variable),
                                            .slot = index, .ordinal = c});
    } else if (term_measure(ts, own->variable)) {
        s.measure = term_measure(ts, own->variable);
        add_ordered(&s);
    }
    if (type == SORT_STRING) {
        s.measure = own->variable;
        add_extreme_string(&s, false);
        add_extreme_string(&s, true);
    }
    o->assumed.count = 0;
}
