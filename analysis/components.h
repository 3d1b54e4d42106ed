/* What can be known about a conjunction without any search: its connected components, or
 * *groups* of variables that no formula ties to others, and all the solutions of each group that
 * is a *line*.
 *
 * A group is a line if its equalities leave at most one degree of freedom, the *parameter*, and
 * the rest of it is linear comparisons under connectives. Its solutions then correspond one to one
 * to a set of values of the parameter. A lone Boolean is a parameter that is 0 or 1.
 *
 *     components_clear(&st);
 *     components_add_variable(&st, x);   // for each variable of interest
 *     components_add_conjuncts(&st, f);  // for each formula
 *     components_split(&st);
 *     vec_each (g, &st.groups)
 *         if (components_solve_line(&st, g)) ...
 *
 * Keep `st` and reuse it: once warm, it allocates nothing. Time is close to linear.
 */
#ifndef SONDE_ANALYSIS_COMPONENTS_H
#define SONDE_ANALYSIS_COMPONENTS_H

#include "analysis/conjuncts.h"
#include "analysis/intervals.h"
#include "terms/value.h"
#include "terms/walk.h"

typedef struct {
    term variable;  /* or function symbol */
    uint32_t group; /* until the split, its parent in a union-find forest */

    /* On a line, a number is `slope * parameter + offset`, and so is a Boolean unless it has a
     * `constant`. Any other variable has a `constant`. */
    num slope, offset;
    term constant;
    bool solved;
} member;

typedef struct {
    const uint32_t *members;  /* ascending indices into `components.members` */
    const uint32_t *formulas; /* ascending indices into `components.formulas` */
    uint32_t member_count, formula_count;

    /* On a line: the values of the parameter; empty if there is no solution. If no member depends
     * on the parameter, it is 0. If it is not `whole`, no Int depends on it. */
    interval_set line;
    bool whole;
} group;

typedef struct {
    term term;
    uint32_t next_arg;
    uint32_t member; /* of the operands so far */
} join_frame;

typedef struct {
    pool *pool;
    term_store *terms;
    arena data;          /* what members and groups point to */
    vec(member) members; /* those added, in that order; then others that the formulas have */
    term_vec formulas;
    vec(group) groups; /* in the order of their first members; then one for formulas without any */

    term_map member_in; /* the index of some member that a term has: for a variable, its own */
    conjunct_splitter splitter;
    term_vec links; /* pairs */
    vec(join_frame) stack;
} components;

static inline components components_in(pool *p, term_store *ts)
{
    return (components){
        .pool = p, .terms = ts, .data = arena_in(p), .splitter = {p, ts, .keeps_negations = true}};
}

void components_clear(components *st);

/* Once for each variable. One that no formula has is a group of its own. */
void components_add_variable(components *st, term variable);

void components_add_formula(components *st, term formula);

static inline void components_add_conjuncts(components *st, term formula)
{
    append_conjuncts(&st->splitter, formula, &st->formulas);
}

/* Puts all the variables of both terms, which may be the same term, in one group. */
void components_link(components *st, term a, term b);

void components_split(components *st);

/* The group of a subterm of a formula or link, or NO_GROUP if it has no variable. */
uint32_t components_group_of(const components *st, term t);

#define NO_GROUP UINT32_MAX

/* The member that a variable is. */
static inline member *components_member(const components *st, term variable)
{
    return &st->members.items[term_map_get(&st->member_in, variable, 0)];
}

/* False if the group is not seen to be a line. Otherwise fills in the group and its members. */
bool components_solve_line(components *st, group *g);

/* The value of a member of a line. Big numbers go to the arena. */
value member_value(arena *a, const term_store *ts, const member *m, num parameter);

#endif
