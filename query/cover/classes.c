/* The levels that can be read off a column's sort, its own rules and the constants of its tests. */
#include "query/cover/columns.h"

#include "analysis/univariate.h"
#include "base/sort.h"
#include "terms/datatypes.h"

enum { MAX_DEPTH = 64, MAX_STEPS = 1 << 20 };

static term variable_of(const rule_groups *r, const cover_column *c)
{
    return r->problem->slots.items[c->slot].variable;
}

void column_add_value(rule_groups *r, cover_column *c, value v)
{
    term variable = variable_of(r, c);
    term constant = value_to_term(r->terms, sort_of(r->terms, variable), v);
    vec_push(r->pool, &c->levels,
             (column_level){LEVEL_VALUE, term_eq(r->terms, variable, constant), .example = v});
}

/* ---- Numbers ---- */

static bool refuse_leaf(univariate *u, affine_form *sum, num factor, term leaf)
{
    (void)u, (void)sum, (void)factor, (void)leaf;
    return false;
}

static interval_set refuse_atom(univariate *u, term atom, bool wanted)
{
    (void)atom, (void)wanted;
    return univariate_give_up(u);
}

/* The numbers that meet the formulas. If those are not linear, it may be more. */
static interval_set solve(rule_groups *r, const cover_column *c, const term *formulas,
                          uint32_t count, bool *is_exact)
{
    term variable = variable_of(r, c);
    univariate u = {r->terms,
                    &r->components.data,
                    variable,
                    .whole = sort_of(r->terms, variable) == SORT_INT,
                    .add_leaf = refuse_leaf,
                    .atom_set = refuse_atom,
                    .max_depth = MAX_DEPTH,
                    .steps_left = MAX_STEPS};
    interval_set found = univariate_solve_all(&u, formulas, count);
    *is_exact = !u.is_inexact;
    return found;
}

static bool is_point(const interval *span)
{
    return span->low_end == END_CLOSED && span->high_end == END_CLOSED &&
           num_equal(span->low, span->high);
}

/* False if there are too many. */
static bool list_numbers(rule_groups *r, cover_column *c, interval_set numbers)
{
    arena *a = &r->components.data;
    bool is_whole = sort_of(r->terms, variable_of(r, c)) == SORT_INT;
    num count = num_of(numbers.count);
    for (uint32_t i = 0; i < numbers.count; i++) {
        const interval *span = &numbers.items[i];
        if (span->low_end != END_CLOSED || span->high_end != END_CLOSED ||
            !(is_whole || is_point(span)))
            return false;
        if (!num_can_be_big() && !(is_small_end(a, span->low) && is_small_end(a, span->high)))
            return false;
        count = num_add(a, count, num_sub(a, span->high, span->low));
        if (num_less(num_of(MAX_SINGLE_VALUES), count))
            return false;
    }
    for (uint32_t i = 0; i < numbers.count; i++) {
        const interval *span = &numbers.items[i];
        for (num n = span->low; !num_less(span->high, n); n = num_add(a, n, NUM_ONE))
            column_add_value(r, c, value_number(n));
    }
    return true;
}

/* A place on the line of numbers: just below a number, or just above it. */
typedef struct {
    num at;
    bool is_above;
} line_cut;

typedef vec(line_cut) line_cut_vec;

static int compare_cuts(const void *a, const void *b, void *context)
{
    (void)context;
    const line_cut *left = a, *right = b;
    int order = num_compare(left->at, right->at);
    return order != 0 ? order : left->is_above - right->is_above;
}

static void add_cuts(pool *p, line_cut_vec *cuts, interval_set numbers)
{
    for (uint32_t i = 0; i < numbers.count; i++) {
        const interval *span = &numbers.items[i];
        if (span->low_end != END_INFINITE)
            vec_push(p, cuts, (line_cut){span->low, span->low_end == END_OPEN});
        if (span->high_end != END_INFINITE)
            vec_push(p, cuts, (line_cut){span->high, span->high_end == END_CLOSED});
    }
}

static num member_of(arena *a, const interval *span)
{
    if (span->low_end == END_CLOSED)
        return span->low;
    if (span->high_end == END_CLOSED)
        return span->high;
    if (span->low_end == END_INFINITE)
        return span->high_end == END_INFINITE ? NUM_ZERO : num_sub(a, span->high, NUM_ONE);
    if (span->high_end == END_INFINITE)
        return num_add(a, span->low, NUM_ONE);
    return num_div(a, num_add(a, span->low, span->high), num_of(2));
}

/* That one term is below the other, or with a closed end at most that. */
static term ordered(term_store *ts, term low, term high, end_kind end)
{
    return end == END_OPEN ? term_lt(ts, low, high) : term_le(ts, low, high);
}

static void add_number_class(rule_groups *r, cover_column *c, interval_set numbers)
{
    term_store *ts = r->terms;
    interval span = intervals_hull(numbers);
    if (is_point(&span)) {
        column_add_value(r, c, value_number(span.low));
        return;
    }
    term x = variable_of(r, c), within = TRUE_TERM;
    if (span.low_end != END_INFINITE)
        within = ordered(ts, term_number(ts, sort_of(ts, x), span.low), x, span.low_end);
    if (span.high_end != END_INFINITE)
        within = term_and(
            ts, within, ordered(ts, x, term_number(ts, sort_of(ts, x), span.high), span.high_end));
    value example = value_number(member_of(&r->components.data, numbers.items));
    vec_push(r->pool, &c->levels,
             (column_level){LEVEL_CLASS, within, example, .has_span = true, .span = span});
}

static void add_classes_between(rule_groups *r, cover_column *c, const line_cut_vec *cuts,
                                interval_set domain)
{
    arena *a = &r->components.data;
    bool is_whole = sort_of(r->terms, variable_of(r, c)) == SORT_INT;
    interval span = {.low_end = END_INFINITE};
    for (uint32_t i = 0; i <= cuts->count; i++) {
        env_charge(r->pool->env, domain.count);
        span.high_end = END_INFINITE;
        if (i < cuts->count) {
            span.high = cuts->items[i].at;
            span.high_end = cuts->items[i].is_above ? END_CLOSED : END_OPEN;
        }
        interval_set numbers = intervals_intersect(a, intervals_of(a, span, is_whole), domain);
        if (numbers.count > 0)
            add_number_class(r, c, numbers);
        span.low = span.high;
        span.low_end = span.high_end == END_CLOSED ? END_OPEN : END_CLOSED;
    }
}

/* The holes in a column's own range cut it too, unless there are very many. */
static term_vec cut_numbers(rule_groups *r, cover_column *c)
{
    const slot_rules *rules = &r->of[c->slot];
    interval_set domain = solve(r, c, rules->own.items, rules->own.count, &c->has_examples);
    line_cut_vec cuts = {0};
    term_vec left = {0};
    if (domain.count <= MAX_SINGLE_VALUES)
        add_cuts(r->pool, &cuts, domain);
    vec_each (test, &rules->tests) {
        bool is_linear;
        interval_set passing = solve(r, c, test, 1, &is_linear);
        if (is_linear)
            add_cuts(r->pool, &cuts, passing);
        else
            vec_push(r->pool, &left, *test);
    }
    if (cuts.count > 1)
        sort_items(r->pool, cuts.items, cuts.count, sizeof(line_cut), compare_cuts, NULL);
    add_classes_between(r, c, &cuts, domain);
    vec_free(r->pool, &cuts);
    c->has_examples &= left.count == 0 && !rules->is_entangled;
    return left;
}

/* ---- Other sorts ---- */

/* The constant with which a test equates the variable, or NO_TERM. */
static term equated_constant(const term_store *ts, term test, term variable)
{
    if (kind_of(ts, test) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, test);
    term other = sides[0] == variable ? sides[1] : sides[0];
    bool has_variable = sides[0] == variable || sides[1] == variable;
    return has_variable && term_is_constant(ts, other) &&
                   sort_of(ts, other) == sort_of(ts, variable)
               ? other
               : NO_TERM;
}

/* Each constant that a test names is a level, unless the column's own rules forbid it. */
static term_vec cut_out_constants(rule_groups *r, cover_column *c)
{
    term_store *ts = r->terms;
    const slot_rules *rules = &r->of[c->slot];
    term variable = variable_of(r, c), own = term_all(ts, rules->own.items, rules->own.count);
    pool *scratch = pool_new(r->pool);
    model *trial = model_new(scratch, ts);
    term_vec left = {0}, others = {0};
    vec_each (test, &rules->tests) {
        term constant = equated_constant(ts, *test, variable);
        if (constant == NO_TERM) {
            vec_push(r->pool, &left, *test);
            continue;
        }
        model_set(trial, variable, value_of_constant(ts, constant));
        if (model_holds(trial, own)) {
            column_add_value(r, c, value_of_constant(ts, constant));
            vec_push(scratch, &others, term_not(ts, *test));
        }
    }
    term rest = term_all(ts, others.items, others.count);
    vec_push(r->pool, &c->levels, (column_level){LEVEL_CLASS, rest, .is_rest = others.count > 0});
    pool_free(scratch);
    return left;
}

static term_vec cut_by_constructor(rule_groups *r, cover_column *c)
{
    term variable = variable_of(r, c);
    uint32_t count = datatype_of(r->terms, sort_of(r->terms, variable))->constructor_count;
    for (uint32_t i = 0; i < count; i++) {
        column_level made = {.kind = LEVEL_CLASS, .formula = term_is(r->terms, i, variable)};
        if (count > 1)
            vec_push(r->pool, &made.facts, made.formula);
        vec_push(r->pool, &c->levels, made);
    }
    return r->of[c->slot].tests;
}

term_vec column_cut(rule_groups *r, cover_column *c)
{
    sort s = sort_of(r->terms, variable_of(r, c));
    if (sort_has_fields(r->terms, s))
        return cut_by_constructor(r, c);
    if (sort_is_numeric(s) && r->problem->slots.items[c->slot].kind != SLOT_ENUM)
        return cut_numbers(r, c);
    return cut_out_constants(r, c);
}

/* ---- Without a solver ---- */

/* A value that is declared is a level even if a rule forbids it, so that the user hears of that. */
static bool read_number_levels(rule_groups *r, cover_column *c)
{
    const slot_rules *rules = &r->of[c->slot];
    uint32_t declared_count = rules->own.count - rules->stated_count;
    bool is_exact;
    if (declared_count > 0 &&
        list_numbers(
            r, c, solve(r, c, rules->own.items + rules->stated_count, declared_count, &is_exact)))
        return true;
    interval_set domain = solve(r, c, rules->own.items, rules->own.count, &is_exact);
    if (is_exact && list_numbers(r, c, domain))
        return true;
    const group *g = &r->components.groups.items[group_of_slot(r, c->slot)];
    bool is_alone = g->member_count == 1 || (rules->tests.count == 0 && !rules->is_entangled);
    if (!is_exact || !is_alone)
        return false;
    if (column_cut(r, c).count == 0 && c->has_examples)
        return true;
    c->levels.count = 0;
    return false;
}

bool column_read_levels(rule_groups *r, cover_column *c)
{
    term_store *ts = r->terms;
    arena *a = &r->components.data;
    sort s = sort_of(ts, variable_of(r, c));
    if (sort_is_numeric(s))
        return read_number_levels(r, c);
    uint32_t size = kind_of_sort(ts, s) == SORT_KIND_FUNCTION ? MANY_VALUES : sort_size(ts, s);
    if (size > MAX_SINGLE_VALUES)
        return false;
    for (uint32_t rank = 0; rank < size; rank++)
        column_add_value(r, c, sort_value(a, ts, s, rank));
    return true;
}
