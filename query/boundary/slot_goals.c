/* The edges of one slot: its ends, holes, zero, labels and special dates. */
#include "query/boundary/goals.h"

#include "analysis/edges.h"
#include "base/num_bits.h"
#include "opt/projection/domain.h"
#include "query/patterns/edges.h"
#include "terms/calendar.h"
#include "terms/datatypes.h"

enum {
    HOLES_OF_MANY = 2, /* how many are goals when there are too many for all to be */
    HOLE_PARTS = 4,    /* the holes of a slot get one part in so many of a first budget, */
    HOLE_BUDGETS = 2,  /* and those of a whole group get so many budgets */
    ROUNDS_PER_HOLE = 2,
    LONG_LIST = 100,    /* of more elements, only the last has goals, */
    FIRST_OF_LONG = 16, /* and so many at the start */
    DATE_TRIES = 8,     /* special days that are tried before the solver is asked for any */
    USUAL_DAY = 19723,  /* 2024-01-01: special dates are sought from here on first */
};

typedef struct {
    planner *planner;
    optimizer *optimizer;
    term_store *terms;
    uint32_t index;
    const slot *slot;
    term measure;
    value_order order;
    slot_ends *ends;
} slot_planner;

/* What an element of a list or an optional value cannot do is not worth a report. */
static boundary_goal goal_for(const slot_planner *s, boundary_goal_kind kind, term formula)
{
    return (boundary_goal){.kind = kind,
                           .formula = term_and(s->terms, s->slot->in_use, formula),
                           .fixes = s->measure,
                           .slot = s->index,
                           .optional = s->slot->in_use != TRUE_TERM};
}

static void add_goal(const slot_planner *s, boundary_goal_kind kind, term formula, term shown)
{
    boundary_goal e = goal_for(s, kind, formula);
    e.subject = shown;
    planner_add(s->planner, e);
}

static void add_number(const slot_planner *s, boundary_goal_kind kind, num n)
{
    add_goal(s, kind, term_equals(s->terms, s->measure, n), NO_TERM);
}

static term at_least(const slot_planner *s, num n)
{
    return term_at_least(s->terms, s->measure, n);
}

static term at_most(const slot_planner *s, num n)
{
    return term_at_most(s->terms, s->measure, n);
}

/* An end of the range that propagation leaves an integer or a length. False if it has none. */
static bool propagated_end(slot_planner *s, bool greatest, num *end)
{
    planner *pl = s->planner;
    ranges *r = &pl->bounds;
    if (sort_of(s->terms, s->measure) != SORT_INT || is_measure_of_bits(s->terms, s->measure))
        return false;
    if (!r->pool) {
        *r = ranges_in(pool_new(pl->parts.pool), s->terms);
        vec_each (formula, &pl->formulas)
            ranges_assume(r, *formula);
        ranges_sweep(r);
    }
    range_view view = ranges_view(r, s->measure);
    range_end found = range_node_at(r, view.node)->ends[range_side_times(greatest, view.scale)];
    if (found.kind != RANGE_CLOSED)
        return false;
    *end = num_add_product(&s->optimizer->numbers, view.offset, view.scale, found.at);
    return s->measure == s->slot->variable || num_less(*end, num_of(ENDLESS_LENGTH));
}

/* Moves to the least or greatest value under the assumptions. None is past `limit`, unless that is
 * null. */
static optimum move_to_extreme(slot_planner *s, bool greatest, const num *limit)
{
    optimizer *o = s->optimizer;
    optimum found = {0};
    s->order.greatest = greatest;
    if (limit && sort_of(s->terms, s->measure) == SORT_INT) {
        num floor = greatest ? num_neg(&o->numbers, *limit) : *limit;
        term cost = greatest ? term_neg(s->terms, s->measure) : s->measure;
        found.kind = hold_least(o, cost, &floor, s->order.epsilon).kind;
    } else {
        found.kind = optimizer_settle_measure(o, s->slot->variable, &s->order);
        o->gave_up |= found.kind == OPTIMUM_UNPROVED;
    }
    found.value = optimizer_value(o, s->measure);
    return found;
}

/* The same under a condition; false if that cannot hold, or the extreme is not proved. */
static bool extreme_where(slot_planner *s, term condition, bool greatest, optimum *found)
{
    optimizer *o = s->optimizer;
    uint32_t kept = o->assumed.count;
    if (!optimizer_keep_if_possible(o, condition))
        return false;
    *found = move_to_extreme(s, greatest, NULL);
    o->assumed.count = kept;
    return found->kind != OPTIMUM_UNPROVED;
}

/* The least value from `from` on, or the greatest up to it; likewise. */
static bool nearest_value(slot_planner *s, num from, bool greatest, optimum *found)
{
    optimizer *o = s->optimizer;
    uint32_t kept = o->assumed.count;
    if (!optimizer_keep_if_possible(o, greatest ? at_most(s, from) : at_least(s, from)))
        return false;
    *found = move_to_extreme(s, greatest, &from);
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
    uint64_t ticks = pl->effort.first_budget / HOLE_PARTS;
    uint64_t started = o->env->budget.work;
    if (limit == 0 || pl->hole_work > HOLE_BUDGETS * pl->effort.first_budget ||
        !optimizer_keep_if_possible(o, within))
        return;
    pool *scratch = pool_new(pl->parts.pool);
    vec_push(pl->parts.pool, &pl->formulas, term_and(s->terms, s->slot->in_use, within));
    uint64_t rounds = sort_of(s->terms, s->slot->variable) == SORT_STRING ? s->order.max_length : 0;
    domain_limits limits = {limit + 1, rounds + (uint64_t)ROUNDS_PER_HOLE * limit, ticks};
    domain d = domain_find(scratch, o, &pl->formulas, s->measure, limits);
    pl->hole_work += o->env->budget.work - started;
    pl->formulas.count--;
    o->assumed.count = kept;

    bool few = d.runs_complete && d.runs.count <= limit + 1;
    for (uint32_t i = 1; i < d.runs.count && (few || i <= HOLES_OF_MANY); i++)
        add_hole(s, &d.runs.items[i - 1], &d.runs.items[i]);
    bool has_all = few || (d.complete && add_holes_between_intervals(s, &d));
    if (!has_all && d.runs.count > HOLES_OF_MANY + 1)
        vec_push(pl->pool, &pl->result.many_holes, s->index);
    o->gave_up = false; /* that there are no more holes is not worth another round */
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
    int64_t units = s->slot->kind == SLOT_DATETIME ? SECONDS_PER_DAY : 1;
    for (uint32_t i = 0; i < s->slot->places; i++)
        units *= 10;
    return units;
}

static num start_of_day(const slot_planner *s, int64_t day)
{
    return num_mul(&s->optimizer->numbers, num_of(day), num_of(units_per_day(s)));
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
        if (!nearest_value(s, start_of_day(s, day), false, &next))
            return ANSWER_UNSAT;
        int64_t possible = day_of(s, next.value);
        day = next_special(kind, possible);
        if (day > LAST_DATE)
            return ANSWER_UNSAT;
        if (day == possible) {
            bool is_end = kind != EDGE_MONTH_START && kind != EDGE_YEAR_START;
            num last = num_sub(&s->optimizer->numbers, start_of_day(s, day + 1), NUM_ONE);
            if (!is_end || unit == 1 || nearest_value(s, last, true, &next))
                add_number(s, kind, next.value);
            return ANSWER_SAT;
        }
    }
    return ANSWER_UNKNOWN;
}

/* `is_special` as a formula about the slot. */
static term is_on_special_day(const slot_planner *s, boundary_goal_kind kind)
{
    term_store *ts = s->terms;
    term day = s->measure, one = term_int(ts, 1);
    if (units_per_day(s) > 1)
        day = term_divide(ts, TERM_INT_DIV, day, term_int(ts, units_per_day(s)));
    term month = term_month(ts, day), day_of_month = term_day(ts, day);
    term is_last = term_eq(ts, term_day(ts, term_add(ts, day, one)), one);
    term is_february = term_eq(ts, month, term_int(ts, 2));
    switch (kind) {
    case EDGE_MONTH_START:
        return term_eq(ts, day_of_month, one);
    case EDGE_MONTH_END:
        return term_and(ts, is_last, term_le(ts, term_int(ts, 28), day_of_month));
    case EDGE_FEBRUARY_END:
        return term_and(ts, term_and(ts, is_february, is_last),
                        term_eq(ts, day_of_month, term_int(ts, 28)));
    case EDGE_LEAP_DAY:
        return term_and(ts, is_february, term_eq(ts, day_of_month, term_int(ts, 29)));
    case EDGE_YEAR_START:
        return term_and(ts, term_eq(ts, month, one), term_eq(ts, day_of_month, one));
    default:
        return term_and(ts, term_eq(ts, month, term_int(ts, 12)),
                        term_eq(ts, day_of_month, term_int(ts, 31)));
    }
}

/* Stepping never ends where the rules skip each special day, as `day(d) in 10..20` does. The
 * formula is harder to solve, and stays out of later checks. */
static answer solve_for_special_day(slot_planner *s, boundary_goal_kind kind)
{
    optimizer *o = s->optimizer;
    begin_apart(o, true);
    answer found = move_near(o, is_on_special_day(s, kind), 0);
    end_apart(o, true);
    if (found != ANSWER_SAT)
        return found;
    return seek_special_day(s, kind, day_of(s, optimizer_value(o, s->measure)));
}

static void add_special_day(slot_planner *s, boundary_goal_kind kind)
{
    optimizer *o = s->optimizer;
    if (next_special(kind, day_of(s, s->ends->at[LOW].value)) > day_of(s, s->ends->at[HIGH].value))
        return;
    answer found = seek_special_day(s, kind, USUAL_DAY);
    if (found == ANSWER_UNSAT && !o->gave_up)
        found = seek_special_day(s, kind, FIRST_DATE);
    if (found == ANSWER_UNKNOWN && !o->gave_up)
        found = solve_for_special_day(s, kind);
    if (found == ANSWER_UNKNOWN)
        o->gave_up = true;
    if (found == ANSWER_UNSAT && !o->gave_up)
        add_goal(s, kind, FALSE_TERM, NO_TERM);
}

/* ---- Numbers and lengths ---- */

static void add_around_zero(slot_planner *s)
{
    const optimum *ends = s->ends->at;
    num least = ends[LOW].kind == OPTIMUM_UNBOUNDED ? NUM_MINUS_ONE : ends[LOW].value;
    num greatest = ends[HIGH].kind == OPTIMUM_UNBOUNDED ? NUM_ONE : ends[HIGH].value;
    if (!s->ends->is_found[HIGH])
        return;
    num step = neighbour_distance(sort_of(s->terms, s->measure) == SORT_INT, s->order.epsilon);
    const num values[] = {NUM_ZERO, num_neg(&s->optimizer->numbers, step), step};
    const boundary_goal_kind kinds[] = {EDGE_ZERO, EDGE_BELOW_ZERO, EDGE_ABOVE_ZERO};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (!num_less(values[i], least) && !num_less(greatest, values[i]))
            add_number(s, kinds[i], values[i]);
}

/* Where the top bit never changes, the ends are these values already. */
static void add_signed_end(slot_planner *s, boundary_goal_kind kind)
{
    uint32_t width = term_width(s->terms, s->slot->variable);
    if (num_bits(s->ends->at[LOW].value) == width || num_bits(s->ends->at[HIGH].value) < width)
        return;
    arena *a = &s->optimizer->numbers;
    bool greatest = kind == EDGE_SIGNED_GREATEST;
    num from = num_shift_left(a, NUM_ONE, width - 1);
    optimum found;
    if (nearest_value(s, greatest ? num_sub(a, from, NUM_ONE) : from, greatest, &found))
        add_number(s, kind, found.value);
}

static void search_end(slot_planner *s, goal_candidate *c, bool greatest)
{
    num limit;
    optimum found =
        move_to_extreme(s, greatest, propagated_end(s, greatest, &limit) ? &limit : NULL);
    if (s->optimizer->gave_up)
        found.kind = OPTIMUM_UNPROVED;
    s->ends->is_found[greatest] = true;
    s->ends->at[greatest] = found;
    boundary_goal_kind kind = c->goal.kind;
    if (found.kind == OPTIMUM_UNBOUNDED)
        kind = greatest ? EDGE_RANGE_HIGH : EDGE_RANGE_LOW;
    planner_offer(s->planner, c, goal_for(s, kind, term_equals(s->terms, s->measure, found.value)));
}

/* The neighbour of an end that is not proved is no more certain than that. */
static void search_neighbour(slot_planner *s, goal_candidate *c, bool greatest)
{
    optimizer *o = s->optimizer;
    optimum end = s->ends->at[greatest];
    if (end.kind != OPTIMUM_ATTAINED && end.kind != OPTIMUM_UNPROVED)
        return;
    term at_end = greatest ? at_least(s, end.value) : at_most(s, end.value);
    num next = num_add(&o->numbers, end.value, greatest ? NUM_MINUS_ONE : NUM_ONE);
    o->aim.inset = true;
    if (assume_if_possible(o, term_not(s->terms, at_end)) == ANSWER_SAT) {
        num found = move_to_extreme(s, greatest, &next).value;
        boundary_goal e = goal_for(s, c->goal.kind, term_equals(s->terms, s->measure, found));
        e.is_unproved = end.kind == OPTIMUM_UNPROVED;
        planner_offer(s->planner, c, e);
    }
    o->aim.inset = false;
}

/* ---- Strings and values ---- */

static void search_extreme_string(slot_planner *s, boundary_goal_kind kind)
{
    optimizer *o = s->optimizer;
    s->measure = s->slot->variable;
    s->order.greatest = kind == EDGE_LAST_STRING;
    if (optimizer_settle(o, s->slot->variable, &s->order) == OPTIMUM_UNPROVED) {
        o->gave_up = true;
        return;
    }
    term found = value_to_term(s->terms, SORT_STRING, model_eval(o->best, s->slot->variable));
    add_goal(s, kind, term_eq(s->terms, s->slot->variable, found), NO_TERM);
    o->gave_up = false;
}

/* FALSE_TERM if the slot's declared pattern rules it out. */
static term beyond_ascii(const slot_planner *s, bool is_astral)
{
    term strings = strings_beyond_ascii(s->terms, is_astral);
    term pattern = term_map_get(&s->planner->declared_patterns, s->slot->variable, NO_TERM);
    if (pattern && !patterns_may_overlap(s->planner->parts.pool, s->terms, pattern, strings))
        return FALSE_TERM;
    return term_in_regex(s->terms, s->slot->variable, strings);
}

/* A validator may count bytes, or the units of UTF-16, where the rules count characters. */
static void search_beyond_ascii(slot_planner *s)
{
    term_store *ts = s->terms;
    term astral = beyond_ascii(s, true), other = beyond_ascii(s, false);
    term longest = term_equals(ts, s->measure, s->ends->at[HIGH].value);
    term formula = term_and(ts, longest, term_or(ts, astral, other));
    if (!optimizer_keep_if_possible(s->optimizer, formula))
        return;
    if (optimizer_keep_if_possible(s->optimizer, astral))
        formula = term_and(ts, formula, astral);
    if (optimizer_keep_if_possible(s->optimizer, other))
        formula = term_and(ts, formula, other);
    s->optimizer->gave_up = false;
    add_goal(s, EDGE_BEYOND_ASCII, formula, NO_TERM);
}

static void add_value(const slot_planner *s, term constant)
{
    add_goal(s, EDGE_VALUE, term_eq(s->terms, s->slot->variable, constant), constant);
}

static void add_values(slot_planner *s)
{
    term_store *ts = s->terms;
    const slot_facts *facts = &s->planner->facts;
    sort type = sort_of(ts, s->slot->variable);
    s->measure = s->slot->variable;
    if (type == SORT_BOOL) {
        add_value(s, FALSE_TERM);
        add_value(s, TRUE_TERM);
    } else if (kind_of_sort(ts, type) == SORT_KIND_DATATYPE) {
        for (uint32_t c = 0; c < datatype_of(ts, type)->constructor_count; c++)
            planner_add(s->planner, (boundary_goal){EDGE_VALUE, term_is(ts, c, s->slot->variable),
                                                    .slot = s->index, .ordinal = c});
    } else if (facts->of[s->index].declaration) {
        for (uint32_t i = 0; i < facts->of[s->index].label_count; i++)
            add_value(s, slot_labels(facts, s->index)[i]);
    } else {
        for (uint32_t i = 0; i < s->slot->label_count; i++)
            add_value(s, term_int(ts, i));
    }
}

/* ---- Searches ---- */

static void list_search(planner *pl, uint32_t index, boundary_goal_kind kind)
{
    goal_candidate search = {.goal = {kind, .slot = index},
                             .family = map_pair(kind, pl->facts.of[index].first_element)};
    if (kind > EDGE_BELOW_GREATEST && kind != EDGE_VALUE && kind != EDGE_ZERO)
        search.enough = GOALS_PER_FAMILY;
    vec_push(pl->parts.pool, &pl->searches, search);
}

static bool is_amid_long_list(const slot_facts *facts, uint32_t index)
{
    uint32_t place = facts->of[index].earlier_elements;
    uint32_t count = facts->of[facts->of[index].first_element].element_count;
    return count > LONG_LIST && place >= FIRST_OF_LONG && place + 1 < count;
}

void list_slot_searches(planner *pl, uint32_t index)
{
    if (is_amid_long_list(&pl->facts, index))
        return;
    const slot *own = &pl->parts.problem->slots.items[index];
    sort type = sort_of(pl->parts.terms, own->variable);
    if (type == SORT_BOOL || own->kind == SLOT_ENUM || pl->facts.of[index].declaration ||
        kind_of_sort(pl->parts.terms, type) == SORT_KIND_DATATYPE) {
        list_search(pl, index, EDGE_VALUE);
        return;
    }
    if (!term_measure(pl->parts.terms, own->variable))
        return;
    list_search(pl, index, EDGE_LEAST);
    list_search(pl, index, EDGE_GREATEST);
    if (sort_width(pl->parts.terms, type) == 1)
        return;
    list_search(pl, index, EDGE_ABOVE_LEAST);
    list_search(pl, index, EDGE_BELOW_GREATEST);
    list_search(pl, index, EDGE_BELOW_HOLE);
    if (own->kind == SLOT_DATE || own->kind == SLOT_DATETIME) {
        for (boundary_goal_kind kind = EDGE_MONTH_START; kind <= EDGE_YEAR_END; kind++)
            list_search(pl, index, kind);
    } else if (own->kind != SLOT_TIME) {
        list_search(pl, index, EDGE_ZERO);
    }
    if (sort_is_bits(pl->parts.terms, type)) {
        list_search(pl, index, EDGE_SIGNED_GREATEST);
        list_search(pl, index, EDGE_SIGNED_LEAST);
    }
    if (type == SORT_STRING) {
        list_search(pl, index, EDGE_FIRST_STRING);
        list_search(pl, index, EDGE_LAST_STRING);
    }
    if (type == SORT_STRING && spread_repertoire(&pl->pool->env->options) != REPERTOIRE_ASCII) {
        list_search(pl, index, EDGE_BEYOND_ASCII);
        vec_last(&pl->searches).enough = 1;
    }
}

bool slot_search_is_ready(const planner *pl, const goal_candidate *s)
{
    const slot_ends *ends = &pl->ends[s->goal.slot];
    bool is_proved[2];
    for (range_side side = LOW; side <= HIGH; side++)
        is_proved[side] = ends->is_found[side] && ends->at[side].kind != OPTIMUM_UNPROVED;
    switch (s->goal.kind) {
    case EDGE_VALUE:
    case EDGE_LEAST:
    case EDGE_GREATEST:
    case EDGE_FIRST_STRING:
    case EDGE_LAST_STRING:
        return true;
    case EDGE_ABOVE_LEAST: /* by its later rounds, the ends have had all of theirs */
        return is_proved[LOW] || (ends->is_found[LOW] && pl->effort.round > 0);
    case EDGE_BELOW_GREATEST:
        return is_proved[HIGH] || (ends->is_found[HIGH] && pl->effort.round > 0);
    case EDGE_BELOW_HOLE:
        return is_proved[LOW] && is_proved[HIGH];
    case EDGE_ZERO: /* with no negative values, the goals at the low end cover it */
        return ends->is_found[LOW] && (ends->is_found[HIGH] || num_sign(ends->at[LOW].value) >= 0);
    default:
        return ends->is_found[LOW] && ends->is_found[HIGH];
    }
}

/* A slot that is never in use has no goals. */
static void drop_searches(planner *pl, goal_candidate *first)
{
    const goal_candidate *end = pl->searches.items + pl->searches.count;
    for (goal_candidate *c = first;
         c < end && c->goal.formula == NO_TERM && c->goal.slot == first->goal.slot; c++)
        c->is_settled = true;
}

void search_slot_goal(planner *pl, goal_candidate *c)
{
    optimizer *o = pl->parts.optimizer;
    const slot *own = &pl->parts.problem->slots.items[c->goal.slot];
    slot_planner s = {pl,
                      o,
                      o->terms,
                      c->goal.slot,
                      own,
                      term_measure(o->terms, own->variable),
                      value_order_for(&o->numbers, pl->order, own),
                      &pl->ends[c->goal.slot]};
    answer in_use = assume_if_possible(o, own->in_use);
    if (in_use == ANSWER_UNSAT)
        drop_searches(pl, c);
    if (in_use != ANSWER_SAT)
        return;
    boundary_goal_kind kind = c->goal.kind;
    if (kind == EDGE_VALUE)
        add_values(&s);
    else if (kind == EDGE_LEAST || kind == EDGE_GREATEST)
        search_end(&s, c, kind == EDGE_GREATEST);
    else if (kind == EDGE_ABOVE_LEAST || kind == EDGE_BELOW_GREATEST)
        search_neighbour(&s, c, kind == EDGE_BELOW_GREATEST);
    else if (kind == EDGE_BELOW_HOLE)
        add_holes(&s, s.ends->at[HIGH].value);
    else if (kind == EDGE_ZERO)
        add_around_zero(&s);
    else if (kind == EDGE_SIGNED_GREATEST || kind == EDGE_SIGNED_LEAST)
        add_signed_end(&s, kind);
    else if (kind == EDGE_FIRST_STRING || kind == EDGE_LAST_STRING)
        search_extreme_string(&s, kind);
    else if (kind == EDGE_BEYOND_ASCII)
        search_beyond_ascii(&s);
    else
        add_special_day(&s, kind);
    if (!o->gave_up)
        planner_count(pl, c);
}
