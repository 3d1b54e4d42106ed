/* Solving a group that has one degree of freedom: first its equalities, which make each member a
 * linear function of the parameter, and then its other formulas, each a set of parameter values.
 *
 * A term that is deeper than MAX_DEPTH, or much larger as a tree than the group is, makes the
 * attempt fail, and the caller turns to a solver.
 */
#include "analysis/components.h"
#include "analysis/univariate.h"

enum { MAX_DEPTH = 64, BASE_STEPS = 1 << 16, STEPS_PER_FORMULA = 64, MAX_UNKNOWNS = 2 };

typedef struct {
    /* First, so that its hooks can find the rest. Its unknown is the parameter. */
    univariate solver;
    components *st;
    uint32_t unsolved; /* members */

    /* The members of the equation being read that are not solved yet. */
    uint32_t unknown_count;
    member *unknowns[MAX_UNKNOWNS];
    num coefficients[MAX_UNKNOWNS];
} line_solver;

static bool add_member(univariate *u, affine_form *sum, num factor, term leaf)
{
    line_solver *l = (line_solver *)u;
    if (kind_of(u->terms, leaf) != TERM_VAR)
        return false;
    member *m = components_member(l->st, leaf);
    if (m->solved) {
        affine_add(u->data, sum, factor, (affine_form){m->slope, m->offset});
        return true;
    }
    for (uint32_t i = 0; i < l->unknown_count; i++) {
        if (l->unknowns[i] == m) {
            l->coefficients[i] = num_add(u->data, l->coefficients[i], factor);
            return !num_is_zero(l->coefficients[i]);
        }
    }
    if (l->unknown_count == MAX_UNKNOWNS || num_is_zero(factor))
        return false;
    l->unknowns[l->unknown_count] = m;
    l->coefficients[l->unknown_count++] = factor;
    return true;
}

/* ---- Equalities ---- */

static bool is_int(const line_solver *l, const member *m)
{
    return sort_of(l->solver.terms, m->variable) == SORT_INT;
}

static void solve(line_solver *l, member *m, num slope, num offset)
{
    m->slope = slope;
    m->offset = offset;
    m->solved = true;
    l->unsolved--;
}

static void make_parameter(line_solver *l, member *m)
{
    solve(l, m, NUM_ONE, NUM_ZERO);
    l->solver.unknown = m->variable;
    l->solver.whole = sort_of(l->solver.terms, m->variable) != SORT_REAL;
}

/* Of two unknowns, the one from which the other is more likely to follow in whole numbers. */
static uint32_t better_parameter(line_solver *l)
{
    if (is_int(l, l->unknowns[0]) != is_int(l, l->unknowns[1]))
        return is_int(l, l->unknowns[1]);
    return num_less(num_abs(l->solver.data, l->coefficients[0]),
                    num_abs(l->solver.data, l->coefficients[1]));
}

/* Returns true if the equation now holds for every value of the parameter. */
static bool solve_equation(line_solver *l, term equation)
{
    const term *args = term_args(l->solver.terms, equation);
    affine_form rest = {0};
    l->unknown_count = 0;
    if (!univariate_add(&l->solver, &rest, NUM_ONE, args[0]) ||
        !univariate_add(&l->solver, &rest, NUM_MINUS_ONE, args[1]) || l->unknown_count == 0)
        return false;
    uint32_t derived = 0;
    if (l->unknown_count == 2) {
        if (l->solver.unknown)
            return false;
        derived = 1 - better_parameter(l);
        make_parameter(l, l->unknowns[1 - derived]);
        rest.slope = l->coefficients[1 - derived];
    }
    num slope = affine_root(l->solver.data, l->coefficients[derived], rest.slope);
    num offset = affine_root(l->solver.data, l->coefficients[derived], rest.offset);
    bool stays_whole =
        num_is_int(slope) && num_is_int(offset) && (l->solver.whole || num_is_zero(slope));
    if (is_int(l, l->unknowns[derived]) && !stays_whole)
        return false;
    solve(l, l->unknowns[derived], slope, offset);
    return true;
}

static bool fix(line_solver *l, term variable, term constant)
{
    if (kind_of(l->solver.terms, variable) != TERM_VAR ||
        !term_is_constant(l->solver.terms, constant))
        return false;
    member *m = components_member(l->st, variable);
    if (m->solved)
        return false;
    solve(l, m, NUM_ZERO, NUM_ZERO);
    m->constant = constant;
    return true;
}

/* Uses the formula up, if it determines a member. */
static bool solve_formula(line_solver *l, term formula)
{
    const term_store *ts = l->solver.terms;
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

static bool pick_parameter(line_solver *l, const group *g)
{
    for (uint32_t i = 0; i < g->member_count && !l->solver.unknown; i++) {
        member *m = &l->st->members.items[g->members[i]];
        sort s = sort_of(l->solver.terms, m->variable);
        if (!m->solved && (sort_is_numeric(s) || s == SORT_BOOL)) {
            make_parameter(l, m);
            return true;
        }
    }
    return false;
}

/* Returns how many formulas are left, which it moves to the front. */
static uint32_t solve_members(line_solver *l, const group *g, term *formulas)
{
    uint32_t count = g->formula_count;
    while (l->unsolved > 0 && l->solver.steps_left >= 0) {
        uint32_t before = l->unsolved;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++)
            if (l->unsolved == 0 || !solve_formula(l, formulas[i]))
                formulas[kept++] = formulas[i];
        l->solver.steps_left -= count;
        count = kept;
        if (l->unsolved == before && !pick_parameter(l, g))
            break;
    }
    return count;
}

/* ---- The other formulas ---- */

/* NO_TERM if the term's value is not fixed. */
static term constant_of(const line_solver *l, term t)
{
    if (kind_of(l->solver.terms, t) == TERM_VAR)
        return components_member(l->st, t)->constant;
    return term_is_constant(l->solver.terms, t) ? t : NO_TERM;
}

/* A Boolean that is fixed, or an equation between fixed values. */
static interval_set fixed_atom_set(univariate *u, term atom, bool wanted)
{
    const line_solver *l = (line_solver *)u;
    bool is_equation = kind_of(u->terms, atom) == TERM_EQ;
    term left = constant_of(l, is_equation ? term_arg(u->terms, atom, 0) : atom);
    term right = is_equation ? constant_of(l, term_arg(u->terms, atom, 1)) : TRUE_TERM;
    if (left && right)
        return intervals_all_or_none(wanted == (left == right));
    u->max_depth = 0; /* the attempt has failed, so the rest need not be read */
    return univariate_give_up(u);
}

/* The values that the parameter has by its sort. */
static interval_set parameter_domain(const univariate *u)
{
    if (u->unknown && sort_of(u->terms, u->unknown) != SORT_BOOL)
        return intervals_everything();
    return integers_between(u->data, 0, u->unknown ? 1 : 0);
}

bool components_solve_line(components *st, group *g)
{
    int64_t steps = BASE_STEPS + (int64_t)STEPS_PER_FORMULA * g->formula_count;
    line_solver l = {{st->terms, &st->data, .whole = true, .add_leaf = add_member,
                      .atom_set = fixed_atom_set, .max_depth = MAX_DEPTH, .steps_left = steps},
                     st,
                     .unsolved = g->member_count};
    for (uint32_t i = 0; i < g->member_count; i++) {
        st->members.items[g->members[i]].solved = false;
        st->members.items[g->members[i]].constant = NO_TERM;
    }
    term *formulas = arena_array(&st->data, term, g->formula_count);
    for (uint32_t i = 0; i < g->formula_count; i++)
        formulas[i] = st->formulas.items[g->formulas[i]];

    uint32_t left = solve_members(&l, g, formulas);
    if (l.unsolved == 0) {
        interval_set allowed = univariate_solve_all(&l.solver, formulas, left);
        g->line = intervals_intersect(&st->data, allowed, parameter_domain(&l.solver));
        g->whole = l.solver.whole;
    }
    env_charge(st->terms->env, (uint64_t)(steps - l.solver.steps_left));
    return l.unsolved == 0 && !l.solver.is_inexact;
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
