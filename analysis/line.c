/* Solving a group that has one degree of freedom: first its equalities, which make each member a
 * linear function of the parameter, and then its other formulas, each a set of parameter values.
 *
 * Terms are read by recursion and as trees. One that is deeper than MAX_DEPTH, or much larger as a
 * tree than the group is, makes the attempt fail, and the caller turns to a solver.
 */
#include "analysis/components.h"

enum { MAX_DEPTH = 40, BASE_STEPS = 1 << 16, STEPS_PER_FORMULA = 64, MAX_UNKNOWNS = 2 };

typedef struct {
    structure *st;
    const term_store *terms;
    arena *data;
    bool has_parameter, whole, failed;
    uint32_t unsolved; /* members */
    int64_t steps_left;
} line;

/* slope * parameter + offset + multiples of a few members that are not solved yet */
typedef struct {
    num slope, offset;
    uint32_t unknown_count;
    member *unknowns[MAX_UNKNOWNS];
    num coefficients[MAX_UNKNOWNS];
} form;

static bool add_member(line *l, form *f, num factor, member *m)
{
    if (m->solved) {
        f->slope = num_add_product(l->data, f->slope, factor, m->slope);
        f->offset = num_add_product(l->data, f->offset, factor, m->offset);
        return true;
    }
    for (uint32_t i = 0; i < f->unknown_count; i++) {
        if (f->unknowns[i] == m) {
            f->coefficients[i] = num_add(l->data, f->coefficients[i], factor);
            return !num_is_zero(f->coefficients[i]);
        }
    }
    if (f->unknown_count == MAX_UNKNOWNS || num_is_zero(factor))
        return false;
    f->unknowns[f->unknown_count] = m;
    f->coefficients[f->unknown_count++] = factor;
    return true;
}

static bool add_term(line *l, form *f, num factor, term t, uint32_t depth)
{
    const term_store *ts = l->terms;
    if (kind_of(ts, t) == TERM_NUMBER) {
        f->offset = num_add_product(l->data, f->offset, factor, term_number_value(ts, t));
        return true;
    }
    if (kind_of(ts, t) == TERM_VAR)
        return add_member(l, f, factor, structure_member(l->st, t));
    l->steps_left -= term_arity(ts, t);
    if (depth > MAX_DEPTH || l->steps_left < 0)
        return false;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_MUL && kind_of(ts, args[0]) == TERM_NUMBER) {
        factor = num_mul(l->data, factor, term_number_value(ts, args[0]));
        return add_term(l, f, factor, args[1], depth + 1);
    }
    if (kind_of(ts, t) != TERM_ADD && kind_of(ts, t) != TERM_TO_REAL)
        return false;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        if (!add_term(l, f, factor, args[i], depth + 1))
            return false;
    return true;
}

/* The left side of a comparison less its right side. */
static bool read_difference(line *l, term comparison, form *f)
{
    const term *args = term_args(l->terms, comparison);
    f->slope = f->offset = NUM_ZERO;
    f->unknown_count = 0;
    return add_term(l, f, NUM_ONE, args[0], 0) && add_term(l, f, NUM_MINUS_ONE, args[1], 0);
}

/* The x with coefficient * x + rest = 0. */
static num root_of(line *l, num coefficient, num rest)
{
    if (num_equal(coefficient, NUM_MINUS_ONE))
        return rest;
    rest = num_neg(l->data, rest);
    return num_is_one(coefficient) ? rest : num_div(l->data, rest, coefficient);
}

/* ---- Equalities ---- */

static bool is_int(const line *l, const member *m)
{
    return sort_of(l->terms, m->variable) == SORT_INT;
}

static void solve(line *l, member *m, num slope, num offset)
{
    m->slope = slope;
    m->offset = offset;
    m->solved = true;
    l->unsolved--;
}

static void make_parameter(line *l, member *m)
{
    solve(l, m, NUM_ONE, NUM_ZERO);
    l->has_parameter = true;
    l->whole = sort_of(l->terms, m->variable) != SORT_REAL;
}

/* Of two unknowns, the one from which the other is more likely to follow in whole numbers. */
static uint32_t better_parameter(line *l, const form *f)
{
    if (is_int(l, f->unknowns[0]) != is_int(l, f->unknowns[1]))
        return is_int(l, f->unknowns[1]);
    return num_less(num_abs(l->data, f->coefficients[0]), num_abs(l->data, f->coefficients[1]));
}

/* Returns true if the equation now holds for every value of the parameter. */
static bool solve_equation(line *l, term equation)
{
    form f;
    if (!read_difference(l, equation, &f) || f.unknown_count == 0)
        return false;
    uint32_t derived = 0;
    if (f.unknown_count == 2) {
        if (l->has_parameter)
            return false;
        derived = 1 - better_parameter(l, &f);
        make_parameter(l, f.unknowns[1 - derived]);
        f.slope = f.coefficients[1 - derived];
    }
    num slope = root_of(l, f.coefficients[derived], f.slope);
    num offset = root_of(l, f.coefficients[derived], f.offset);
    bool stays_whole = num_is_int(slope) && num_is_int(offset) && (l->whole || num_is_zero(slope));
    if (is_int(l, f.unknowns[derived]) && !stays_whole)
        return false;
    solve(l, f.unknowns[derived], slope, offset);
    return true;
}

static bool fix(line *l, term variable, term constant)
{
    if (kind_of(l->terms, variable) != TERM_VAR || !term_is_constant(l->terms, constant))
        return false;
    member *m = structure_member(l->st, variable);
    if (m->solved)
        return false;
    solve(l, m, NUM_ZERO, NUM_ZERO);
    m->constant = constant;
    return true;
}

/* Uses the formula up, if it determines a member. */
static bool solve_formula(line *l, term formula)
{
    const term_store *ts = l->terms;
    const term *args = term_args(ts, formula);
    switch (kind_of(ts, formula)) {
    case TERM_VAR:
        return fix(l, formula, TRUE_TERM);
    case TERM_NOT:
        return fix(l, args[0], FALSE_TERM);
    case TERM_EQ:
        if (sort_is_numeric(sort_of(ts, args[0])))
            return solve_equation(l, formula);
        return fix(l, args[0], args[1]) || fix(l, args[1], args[0]);
    default:
        return false;
    }
}

static bool pick_parameter(line *l, const group *g)
{
    for (uint32_t i = 0; i < g->member_count && !l->has_parameter; i++) {
        member *m = &l->st->members.items[g->members[i]];
        sort s = sort_of(l->terms, m->variable);
        if (!m->solved && (sort_is_numeric(s) || s == SORT_BOOL)) {
            make_parameter(l, m);
            return true;
        }
    }
    return false;
}

/* Returns how many formulas are left, which it moves to the front. */
static uint32_t solve_members(line *l, const group *g, term *formulas)
{
    uint32_t count = g->formula_count;
    while (l->unsolved > 0 && l->steps_left >= 0) {
        uint32_t before = l->unsolved;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++)
            if (l->unsolved == 0 || !solve_formula(l, formulas[i]))
                formulas[kept++] = formulas[i];
        l->steps_left -= count;
        count = kept;
        if (l->unsolved == before && !pick_parameter(l, g))
            break;
    }
    return count;
}

/* ---- The set of parameter values for which a formula has a given truth value ---- */

static interval_set set_of(line *l, term formula, bool wanted, uint32_t depth);

static interval_set give_up(line *l)
{
    l->failed = true;
    return NO_NUMBERS;
}

static interval_set all_or_none(bool all)
{
    return all ? intervals_everything() : NO_NUMBERS;
}

static interval_set point_set(line *l, num n)
{
    return intervals_of(l->data, (interval){.low = n, .high = n}, l->whole);
}

static bool is_parameter(const line *l, term t)
{
    if (kind_of(l->terms, t) != TERM_VAR)
        return false;
    const member *m = structure_member(l->st, t);
    return num_is_one(m->slope) && num_is_zero(m->offset);
}

/* Most comparisons are of the parameter with a number, and need no arithmetic. */
static interval_set comparison_set(line *l, term comparison, bool wanted)
{
    const term *args = term_args(l->terms, comparison);
    bool is_equation = kind_of(l->terms, comparison) == TERM_EQ;
    bool rises = kind_of(l->terms, args[1]) == TERM_NUMBER;
    num root;
    if (kind_of(l->terms, args[rises]) == TERM_NUMBER && is_parameter(l, args[!rises])) {
        root = term_number_value(l->terms, args[rises]);
    } else {
        form f;
        if (!read_difference(l, comparison, &f))
            return give_up(l);
        int sign = num_sign(f.offset);
        if (num_is_zero(f.slope))
            return all_or_none(wanted == (is_equation ? sign == 0 : sign <= 0));
        root = root_of(l, f.slope, f.offset);
        rises = num_sign(f.slope) > 0;
    }
    if (is_equation) {
        interval_set point = point_set(l, root);
        return wanted ? point : intervals_complement(l->data, point, l->whole);
    }
    end_kind end = wanted ? END_CLOSED : END_OPEN;
    bool up_to_root = rises == wanted;
    interval ray = {root, root, up_to_root ? END_INFINITE : end, up_to_root ? end : END_INFINITE};
    return intervals_of(l->data, ray, l->whole);
}

/* NO_TERM if the term's value is not fixed. */
static term constant_of(const line *l, term t)
{
    if (kind_of(l->terms, t) == TERM_VAR)
        return structure_member(l->st, t)->constant;
    return term_is_constant(l->terms, t) ? t : NO_TERM;
}

/* Where all the formulas have the truth value, or where any has. Halving keeps this n log n. */
static interval_set combine(line *l, const term *formulas, uint32_t count, bool wanted, bool all,
                            uint32_t depth)
{
    if (count <= 1)
        return count ? set_of(l, formulas[0], wanted, depth) : all_or_none(all);
    interval_set x = combine(l, formulas, count / 2, wanted, all, depth);
    interval_set y = combine(l, formulas + count / 2, count - count / 2, wanted, all, depth);
    return all ? intervals_intersect(l->data, x, y) : intervals_unite(l->data, x, y, l->whole);
}

/* `then` where the condition holds, and `otherwise` elsewhere. */
static interval_set choose(line *l, term condition, interval_set then, interval_set otherwise,
                           uint32_t depth)
{
    interval_set holds = set_of(l, condition, true, depth);
    interval_set fails = intervals_complement(l->data, holds, l->whole);
    return intervals_unite(l->data, intervals_intersect(l->data, holds, then),
                           intervals_intersect(l->data, fails, otherwise), l->whole);
}

static interval_set equality_set(line *l, term equality, bool wanted, uint32_t depth)
{
    const term *args = term_args(l->terms, equality);
    if (sort_is_numeric(sort_of(l->terms, args[0])))
        return comparison_set(l, equality, wanted);
    if (sort_of(l->terms, args[0]) == SORT_BOOL) {
        interval_set same = set_of(l, args[1], wanted, depth);
        return choose(l, args[0], same, intervals_complement(l->data, same, l->whole), depth);
    }
    term left = constant_of(l, args[0]);
    term right = constant_of(l, args[1]);
    return left && right ? all_or_none(wanted == (left == right)) : give_up(l);
}

static interval_set set_of(line *l, term formula, bool wanted, uint32_t depth)
{
    const term_store *ts = l->terms;
    const term *args = term_args(ts, formula);
    if (l->failed || ++depth > MAX_DEPTH || --l->steps_left < 0)
        return give_up(l);
    switch (kind_of(ts, formula)) {
    case TERM_LE:
        return comparison_set(l, formula, wanted);
    case TERM_NOT:
        return set_of(l, args[0], !wanted, depth);
    case TERM_AND:
        return combine(l, args, term_arity(ts, formula), wanted, wanted, depth);
    case TERM_OR:
        return combine(l, args, term_arity(ts, formula), wanted, !wanted, depth);
    case TERM_EQ:
        return equality_set(l, formula, wanted, depth);
    case TERM_ITE: {
        interval_set then = set_of(l, args[1], wanted, depth);
        return choose(l, args[0], then, set_of(l, args[2], wanted, depth), depth);
    }
    case TERM_BOOL:
    case TERM_VAR: {
        term constant = constant_of(l, formula);
        return constant ? all_or_none(wanted == (constant == TRUE_TERM))
                        : point_set(l, num_of(wanted));
    }
    default:
        return give_up(l);
    }
}

/* The values that the parameter has by its sort. */
static interval_set parameter_domain(line *l, const group *g)
{
    if (!l->has_parameter)
        return point_set(l, NUM_ZERO);
    for (uint32_t i = 0; i < g->member_count; i++) {
        const member *m = &l->st->members.items[g->members[i]];
        if (sort_of(l->terms, m->variable) == SORT_BOOL && !m->constant)
            return intervals_of(l->data, (interval){.low = NUM_ZERO, .high = NUM_ONE}, true);
    }
    return intervals_everything();
}

bool structure_solve_line(structure *st, group *g)
{
    int64_t steps = BASE_STEPS + (int64_t)STEPS_PER_FORMULA * g->formula_count;
    line l = {.st = st,
              .terms = st->terms,
              .data = &st->data,
              .whole = true,
              .unsolved = g->member_count,
              .steps_left = steps};
    for (uint32_t i = 0; i < g->member_count; i++) {
        st->members.items[g->members[i]].solved = false;
        st->members.items[g->members[i]].constant = NO_TERM;
    }
    term *formulas = arena_array(l.data, term, g->formula_count);
    for (uint32_t i = 0; i < g->formula_count; i++)
        formulas[i] = st->formulas.items[g->formulas[i]];

    uint32_t left = solve_members(&l, g, formulas);
    l.failed = l.unsolved > 0;
    if (!l.failed) {
        interval_set allowed = combine(&l, formulas, left, true, true, 0);
        g->line = intervals_intersect(l.data, allowed, parameter_domain(&l, g));
        g->whole = l.whole;
    }
    env_charge(st->terms->env, (uint64_t)(steps - l.steps_left));
    return !l.failed;
}

value member_value(arena *a, const term_store *ts, const member *m, num parameter)
{
    if (m->constant)
        return value_of_constant(ts, m->constant);
    num n = num_is_one(m->slope) ? parameter : num_mul(a, m->slope, parameter);
    if (!num_is_zero(m->offset))
        n = num_add(a, n, m->offset);
    return sort_of(ts, m->variable) == SORT_BOOL ? value_bool(!num_is_zero(n)) : value_number(n);
}
