#include "smt/sls/definitions.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"
#include "terms/linear.h"

#include <math.h>

enum {
    FEW_ADDENDS = 3,
    MAX_DISJUNCTS = 8,      /* of a clause that may hold a guarded definition */
    MAX_CANDIDATES = 4,     /* variables that are tried for one equation */
    NARROW_WINDOW = 4,      /* a window defines a variable whose range is so many times as wide */
    CYCLE_CHECK_STEPS = 64, /* for each term, over all checks for cycles */
};

/* All that the formulas say about one sum. */
typedef struct {
    term sum;
    interval window;
    term equation; /* a formula that says it all, or NO_TERM */
} sum_window;

typedef struct {
    pool *pool;
    term_store *terms;
    variable_definitions found;
    arena numbers;
    linear sum;
    vec(sum_window) windows;
    term_map window_of; /* by sum */
    term_map is_read;   /* by term: it is part of some definition */
    term_map is_given;  /* by variable */
    term_map visited;
    term_map first_body, own_of; /* by a variable with just one guard: its two branches */
    term_map is_replaced;        /* by a new variable: a later definition has taken its place */
    term_vec stack, conjuncts;
    int64_t steps_left;
} definer;

static void find_sole_variables(definer *d, const term_vec *formulas)
{
    walker w = walker_in(d->pool, d->terms);
    vec_each (formula, formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            term sole = kind_of(d->terms, t) == TERM_VAR ? t : NO_TERM;
            for (uint32_t i = 0; i < term_arity(d->terms, t); i++) {
                term other = term_map_get(&d->found.sole_variable, term_arg(d->terms, t, i), 0);
                if (other != NO_TERM)
                    sole = sole == NO_TERM || sole == other ? other : MANY_VARIABLES;
            }
            term_map_set(d->pool, &d->found.sole_variable, t, sole);
        }
    }
}

static bool links_variables(const definer *d, term formula)
{
    return term_map_get(&d->found.sole_variable, formula, NO_TERM) == MANY_VARIABLES;
}

/* ---- Cycles ---- */

/* A variable that no definition reads yet can only be in the term itself. When the steps run out,
 * the answer is yes. */
static bool depends_on(definer *d, term root, term variable)
{
    bool is_read = term_map_has(&d->is_read, variable);
    term_map_clear(&d->visited);
    d->stack.count = 0;
    vec_push(d->pool, &d->stack, root);
    while (d->stack.count > 0) {
        term t = vec_pop(&d->stack);
        if (t == variable || --d->steps_left < 0)
            return true;
        if (term_map_has(&d->visited, t) || (!is_read && term_map_has(&d->is_read, t)))
            continue;
        term_map_set(d->pool, &d->visited, t, true);
        vec_append(d->pool, &d->stack, term_args(d->terms, t), term_arity(d->terms, t));
        if (is_read && term_map_has(&d->found.body_of, t))
            vec_push(d->pool, &d->stack, term_map_get(&d->found.body_of, t, NO_TERM));
    }
    return false;
}

static void define(definer *d, term variable, term body)
{
    term_map_set(d->pool, &d->found.body_of, variable, body);
    d->stack.count = 0;
    vec_push(d->pool, &d->stack, body);
    while (d->stack.count > 0) {
        term t = vec_pop(&d->stack);
        if (term_map_has(&d->is_read, t))
            continue;
        term_map_set(d->pool, &d->is_read, t, true);
        vec_append(d->pool, &d->stack, term_args(d->terms, t), term_arity(d->terms, t));
    }
}

/* ---- Windows on sums ---- */

static bool compares_numbers(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_LE ||
           (kind_of(ts, t) == TERM_EQ && sort_is_numeric(sort_of(ts, term_arg(ts, t, 0))));
}

/* False unless the formula keeps a sum within an interval. */
static bool read_window(definer *d, term formula, sum_window *read)
{
    term_store *ts = d->terms;
    arena *a = &d->numbers;
    bool is_negated = kind_of(ts, formula) == TERM_NOT;
    term atom = is_negated ? term_arg(ts, formula, 0) : formula;
    if (!compares_numbers(ts, atom) || (is_negated && kind_of(ts, atom) == TERM_EQ))
        return false;
    linear_read(&d->sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (d->sum.parts.count == 0)
        return false;
    interval window = interval_at(num_neg(a, num_copy(a, d->sum.constant)));
    if (is_negated)
        window = (interval){window.low, .low_end = END_OPEN, .high_end = END_INFINITE};
    else if (kind_of(ts, atom) == TERM_LE)
        window.low_end = END_INFINITE;
    num first = num_copy(a, d->sum.parts.items[0].coefficient);
    d->sum.constant = NUM_ZERO;
    linear_make_primitive(&d->sum);
    vec_each (part, &d->sum.parts)
        if (num_sign(first) < 0)
            part->coefficient = num_neg(&d->sum.numbers, part->coefficient);
    num scale = num_copy(a, num_div(a, first, d->sum.parts.items[0].coefficient));
    *read = (sum_window){linear_to_term(&d->sum, ts),
                         interval_unscaled(a, window, scale, linear_has_int_leaves(&d->sum)),
                         kind_of(ts, atom) == TERM_EQ ? formula : NO_TERM};
    return true;
}

static void gather_windows(definer *d, const term_vec *formulas)
{
    vec_each (formula, formulas) {
        sum_window read;
        if (!read_window(d, *formula, &read))
            continue;
        uint32_t at = term_map_get(&d->window_of, read.sum, d->windows.count);
        if (at == d->windows.count) {
            term_map_set(d->pool, &d->window_of, read.sum, at);
            vec_push(d->pool, &d->windows, read);
        }
        d->windows.items[at].window = interval_meet(d->windows.items[at].window, read.window);
    }
}

/* Joins the windows from `first` on, which are those of one clause. */
static void add_guarded_window(definer *d, term formula, uint32_t first)
{
    sum_window read;
    if (!read_window(d, formula, &read))
        return;
    read.equation = NO_TERM;
    for (uint32_t i = first; i < d->windows.count; i++) {
        sum_window *w = &d->windows.items[i];
        if (w->sum == read.sum) {
            w->window = interval_meet(w->window, read.window);
            return;
        }
    }
    vec_push(d->pool, &d->windows, read);
}

static bool is_narrow(sum_window w)
{
    return interval_is_finite(w.window) && !interval_is_void(w.window);
}

static double declared_width(const definer *d, term variable)
{
    uint32_t at = term_map_get(&d->window_of, variable, UINT32_MAX);
    return interval_width(at == UINT32_MAX ? ALL_NUMBERS : d->windows.items[at].window);
}

/* ---- Definitions ---- */

static bool is_undefined(const definer *d, term t)
{
    return kind_of(d->terms, t) == TERM_VAR && !term_map_has(&d->found.body_of, t);
}

/* A guard may join those that a variable has already. */
static bool may_define(const definer *d, term t, term guard)
{
    if (term_map_has(&d->is_given, t))
        return false;
    return is_undefined(d, t) || (guard != TRUE_TERM && term_map_has(&d->found.guard_of, t));
}

static term new_stand_in(definer *d, free_variable made)
{
    made.variable = term_var(d->terms, sort_of(d->terms, made.meaning), NULL);
    vec_push(d->pool, &d->found.frees, made);
    return made.variable;
}

static bool can_define(definer *d, term variable, term body, term guard)
{
    return !depends_on(d, body, variable) && !depends_on(d, guard, variable);
}

static void define_under(definer *d, term variable, term body, term guard)
{
    term_store *ts = d->terms;
    term otherwise = term_map_get(&d->found.body_of, variable, NO_TERM);
    if (guard == TRUE_TERM) {
        define(d, variable, body);
        return;
    }
    if (otherwise == NO_TERM) {
        term own = new_stand_in(d, (free_variable){.serves = variable, .meaning = variable});
        term_map_set(d->pool, &d->found.guard_of, variable, guard);
        term_map_set(d->pool, &d->first_body, variable, body);
        term_map_set(d->pool, &d->own_of, variable, own);
        otherwise = own;
    } else if (term_map_has(&d->first_body, variable)) {
        /* An element that is defined wherever it is in use needs no value of its own. */
        if (guard == term_not(ts, term_map_get(&d->found.guard_of, variable, NO_TERM))) {
            otherwise = term_map_get(&d->first_body, variable, NO_TERM);
            term_map_set(d->pool, &d->is_replaced, term_map_get(&d->own_of, variable, 0), true);
            term_map_unset(&d->found.guard_of, variable);
        }
        term_map_unset(&d->first_body, variable);
    }
    define(d, variable, term_ite(ts, guard, body, otherwise));
}

static bool try_defining(definer *d, term variable, term body, term guard)
{
    bool can = can_define(d, variable, body, guard);
    if (can)
        define_under(d, variable, body, guard);
    return can;
}

/* The variable of the sum in hand that is best computed from the others: it has the most room, and
 * else was declared last. */
static const linear_part *choose_variable(const definer *d, const term_vec *tried, term guard)
{
    const linear_part *best = NULL;
    double most = -1;
    vec_each (part, &d->sum.parts) {
        bool was_tried = false;
        vec_each (other, tried)
            was_tried |= *other == part->leaf;
        if (was_tried || !may_define(d, part->leaf, guard))
            continue;
        double room = declared_width(d, part->leaf), step = num_to_double(part->coefficient);
        bool is_exact = step == 1 || step == -1 || sort_of(d->terms, part->leaf) == SORT_REAL;
        room = is_exact ? 1 + room : room > 0x1p100 ? 0x1p100 : 0;
        if (room >= most) {
            best = part;
            most = room;
        }
    }
    return best;
}

/* In `a + b + c + d == 100`, one addend that took up every change in the others would seldom stay
 * within its bounds. */
static bool is_one_of_many(const definer *d, linear_part part)
{
    uint32_t alike = 0;
    vec_each (other, &d->sum.parts)
        alike += num_sign(other->coefficient) == num_sign(part.coefficient);
    return alike > FEW_ADDENDS && declared_width(d, part.leaf) < INFINITY;
}

/* The value of one part's variable at which the sum is `total`, rounded down if it must be. */
static term solved_for(definer *d, term sum, linear_part part, term total, bool *is_exact)
{
    term_store *ts = d->terms;
    num size = num_abs(&d->numbers, part.coefficient);
    linear_clear(&d->sum);
    linear_add(&d->sum, NUM_ONE, total);
    linear_add(&d->sum, NUM_MINUS_ONE, sum);
    linear_add(&d->sum, part.coefficient, part.leaf);
    linear_finish(&d->sum);
    term rest = linear_to_term(&d->sum, ts);
    term exact = term_scale(ts, num_div(&d->numbers, NUM_ONE, part.coefficient), rest);
    *is_exact = sort_of(ts, part.leaf) == SORT_REAL || sort_of(ts, exact) == SORT_INT;
    if (*is_exact)
        return term_coerce(ts, exact, sort_of(ts, part.leaf));
    if (sort_of(ts, rest) == SORT_REAL)
        return term_to_int(ts, exact);
    rest = num_sign(part.coefficient) < 0 ? term_neg(ts, rest) : rest;
    return term_divide(ts, TERM_INT_DIV, rest, term_number(ts, SORT_INT, size));
}

static void define_by_window(definer *d, sum_window w, term guard)
{
    term_store *ts = d->terms;
    bool is_offset = !interval_is_point(w.window), is_exact;
    term room[MAX_CANDIDATES];
    for (term_vec tried = {room, 0, MAX_CANDIDATES}; tried.count < MAX_CANDIDATES;) {
        linear_read(&d->sum, w.sum, NO_TERM);
        const linear_part *chosen = choose_variable(d, &tried, guard);
        if (!chosen)
            return;
        linear_part part = {num_copy(&d->numbers, chosen->coefficient), chosen->leaf};
        tried.items[tried.count++] = part.leaf;
        if (is_offset && declared_width(d, part.leaf) < NARROW_WINDOW * interval_width(w.window))
            return;
        if (is_one_of_many(d, part))
            continue;
        term least = term_number(ts, sort_of(ts, w.sum), w.window.low);
        term body = solved_for(d, w.sum, part, least, &is_exact);
        if ((is_offset && !is_exact) || !can_define(d, part.leaf, body, guard))
            continue;
        if (is_offset) {
            term offset = new_stand_in(d, (free_variable){0, part.leaf, w.sum, true, w.window});
            body = solved_for(d, w.sum, part, offset, &is_exact);
        }
        define_under(d, part.leaf, body, guard);
        if (is_exact && w.equation != NO_TERM)
            term_map_set(d->pool, &d->found.is_met, w.equation, true);
        return;
    }
}

/* Equations go first, since they leave no freedom that a later window could use. Among them, one
 * that can define only one variable goes before those that have a choice. */
static int turn_of(const term_store *ts, sum_window w)
{
    uint32_t variables = 0;
    for (uint32_t i = 0; i < term_arity(ts, w.sum); i++) {
        term part = term_arg(ts, w.sum, i);
        if (kind_of(ts, part) == TERM_MUL && term_is_constant(ts, term_arg(ts, part, 0)))
            part = term_arg(ts, part, 1);
        variables += kind_of(ts, part) == TERM_VAR;
    }
    return !interval_is_point(w.window) ? 2 : variables > 1;
}

static void define_by_windows(definer *d)
{
    for (int turn = 0; turn < 3; turn++)
        vec_each (w, &d->windows)
            if (kind_of(d->terms, w->sum) == TERM_ADD && is_narrow(*w) &&
                turn_of(d->terms, *w) == turn)
                define_by_window(d, *w, TRUE_TERM);
}

/* For strings and Booleans. Of two variables, the later is defined. */
static bool define_by_equation(definer *d, term equation, term guard)
{
    term_store *ts = d->terms;
    bool differs = kind_of(ts, equation) == TERM_NOT;
    term atom = differs ? term_arg(ts, equation, 0) : equation;
    if (kind_of(ts, atom) != TERM_EQ || compares_numbers(ts, atom) ||
        (differs && sort_of(ts, term_arg(ts, atom, 0)) != SORT_BOOL))
        return false;
    uint32_t later = term_arg(ts, atom, 1) > term_arg(ts, atom, 0);
    for (uint32_t i = 0; i < 2; i++) {
        term side = term_arg(ts, atom, later ^ i), other = term_arg(ts, atom, later ^ i ^ 1);
        bool is_negated = kind_of(ts, side) == TERM_NOT;
        term variable = is_negated ? term_arg(ts, side, 0) : side;
        if (may_define(d, variable, guard) &&
            try_defining(d, variable, is_negated != differs ? term_not(ts, other) : other, guard))
            return true;
    }
    return false;
}

/* Whether one side is a variable, as in an equation that was meant to define it. */
static bool names_a_variable(const term_store *ts, term equation)
{
    for (uint32_t i = 0; kind_of(ts, equation) == TERM_EQ && i < 2; i++) {
        term side = term_arg(ts, equation, i);
        if (kind_of(ts, side) == TERM_MUL && term_is_constant(ts, term_arg(ts, side, 0)))
            side = term_arg(ts, side, 1);
        if (kind_of(ts, side) == TERM_VAR)
            return true;
    }
    return false;
}

static void define_by_flag(definer *d, term literal_term, term guard)
{
    bool is_negated = kind_of(d->terms, literal_term) == TERM_NOT;
    term flag = is_negated ? term_arg(d->terms, literal_term, 0) : literal_term;
    if (may_define(d, flag, guard))
        try_defining(d, flag, term_bool(!is_negated), guard);
}

static bool is_flag(const term_store *ts, term t)
{
    return kind_of(ts, kind_of(ts, t) == TERM_NOT ? term_arg(ts, t, 0) : t) == TERM_VAR;
}

/* The last part of `a or b or (x == t and 1 <= y - z <= 9)` defines x and y wherever the others
 * fail. */
static void define_by_clause(definer *d, term clause)
{
    term_store *ts = d->terms;
    uint32_t count = term_arity(ts, clause);
    if (kind_of(ts, clause) != TERM_OR || count > MAX_DISJUNCTS)
        return;
    term last = term_arg(ts, clause, count - 1);
    if (!is_flag(ts, last) && !names_a_variable(ts, last) && kind_of(ts, last) != TERM_AND)
        return;
    for (uint32_t i = 0; i + 1 < count; i++)
        if (kind_of(ts, term_arg(ts, clause, i)) == TERM_AND)
            return; /* these are alternatives, as from `any`, and not a guard and its consequence */
    term guard = term_not(ts, term_any(ts, term_args(ts, clause), count - 1));
    gather_operands(d->pool, ts, last, TERM_AND, MAX_DISJUNCTS * MAX_DISJUNCTS, &d->conjuncts);
    uint32_t first = d->windows.count;
    vec_each (conjunct, &d->conjuncts) {
        if (is_flag(ts, *conjunct))
            define_by_flag(d, *conjunct, guard);
        else if (!define_by_equation(d, *conjunct, guard))
            add_guarded_window(d, *conjunct, first);
    }
    for (uint32_t i = first; i < d->windows.count; i++) {
        sum_window w = d->windows.items[i];
        bool has_one_variable = kind_of(ts, w.sum) != TERM_ADD;
        if (is_narrow(w) && (!has_one_variable || interval_is_point(w.window)))
            define_by_window(d, w, guard);
    }
    d->windows.count = first;
    d->conjuncts.count = 0;
}

static int by_variable(const void *x, const void *y, void *context)
{
    (void)context;
    term first = ((const free_variable *)x)->serves, second = ((const free_variable *)y)->serves;
    return (first > second) - (first < second);
}

static void list_free_variables(definer *d, const term_vec *variables)
{
    uint32_t kept = 0;
    vec_each (made, &d->found.frees)
        if (!term_map_has(&d->is_replaced, made->variable))
            d->found.frees.items[kept++] = *made;
    d->found.frees.count = kept;
    vec_each (v, variables)
        if (is_undefined(d, *v))
            vec_push(d->pool, &d->found.frees, (free_variable){*v, *v, .meaning = *v});
    sort_items(d->pool, d->found.frees.items, d->found.frees.count, sizeof(free_variable),
               by_variable, NULL);
}

variable_definitions define_variables(pool *p, term_store *ts, const term_vec *variables,
                                      const bool *is_given, const term_vec *formulas)
{
    definer d = {.pool = p, .terms = ts, .numbers = arena_in(p), .sum = linear_in(p, ts)};
    d.steps_left = (int64_t)CYCLE_CHECK_STEPS * terms_count(ts);
    for (uint32_t i = 0; is_given && i < variables->count; i++)
        if (is_given[i])
            term_map_set(p, &d.is_given, variables->items[i], true);
    find_sole_variables(&d, formulas);
    gather_windows(&d, formulas);
    vec_each (formula, formulas)
        if (links_variables(&d, *formula) && define_by_equation(&d, *formula, TRUE_TERM))
            term_map_set(p, &d.found.is_met, *formula, true);
    define_by_windows(&d);
    vec_each (formula, formulas)
        if (links_variables(&d, *formula))
            define_by_clause(&d, *formula);
    list_free_variables(&d, variables);
    return d.found;
}
