/* The state of the checker.
 *
 * Invariants: between rulings, `ends` holds just the facts. An end of an integer is whole and not
 * strict. What a pop forgets has its numbers in `scoped`, and a ruling has its own in `scratch`.
 */
#ifndef SONDE_CHECKERS_ARITH_INTERNAL_H
#define SONDE_CHECKERS_ARITH_INTERNAL_H

#include "base/env.h"
#include "base/map.h"
#include "base/vec.h"
#include "checkers/arith/checker.h"

#define NOBODY UINT32_MAX

typedef struct {
    num coefficient;
    uint32_t var;
} form_term;

typedef struct {
    const form_term *terms;
    uint32_t count;
    num constant;
} checked_form;

typedef struct {
    checked_form definition; /* over variables that name no sum */
    checked_end ends[2];     /* the lower and the upper */
    checked_form equation;   /* empty, or 0 for good and with this as its newest variable */
    bool is_integer;
    uint32_t newest_gap; /* or NOBODY */
} checked_variable;

typedef struct {
    checked_end upper; /* open for a Boolean variable that is no atom */
    uint32_t var;
} checked_atom;

typedef struct {
    checked_form value;
    uint32_t group, holds, in_use;
    uint32_t var, addend; /* or NOBODY */
} checked_member;

typedef struct {
    checked_end first, last;
    uint32_t when, var;
    uint32_t previous; /* of the same variable, or NOBODY */
} checked_gap;

typedef struct {
    checked_end old;
    uint32_t var;
    bool is_upper;
} end_change;

typedef struct {
    uint32_t variables, atoms, members, gaps, changes;
    bool is_refuted;
    arena_mark numbers;
} checked_scope;

typedef struct {
    checked_form sum;
    uint32_t order;
} hinted_row;

typedef struct {
    uint32_t var;
    num weight, at;
} hinted_weight;

typedef struct {
    num coefficient;
    bool is_listed;
} adder_cell;

struct arith_checker {
    pool *pool;
    arena lasting, scoped, scratch;
    is_fact_fn is_fact;
    void *context;

    vec(checked_variable) vars;
    vec(checked_atom) atoms; /* by Boolean variable */
    vec(checked_member) members;
    vec(checked_gap) gaps;
    vec(end_change) changes;
    vec(checked_scope) scopes;
    bool is_refuted; /* some variable has no value left */

    index_vec zeros; /* variables that are 0 for good, and have not yet given an `equation` */

    vec(form_term) sum;
    vec(hinted_row) rows;
    checked_form split; /* its constant is the divisor */
    vec(hinted_weight) weights;
    index_vec equations, counted;
    uint32_t total; /* or NOBODY */

    const uint32_t *clause;
    uint32_t clause_size;
    uint32_t subject; /* the variable of its last literal, or NOBODY */

    vec(adder_cell) cells; /* the form that is being added up, by variable */
    index_vec listed;
    num constant;
};

static inline checked_variable *checked_var(const arith_checker *ch, uint32_t var)
{
    return &ch->vars.items[var];
}

static inline checked_end closed_end(num at)
{
    return (checked_end){.at = at, .exists = true};
}

/* ---- forms.c. Results are in `scratch`. ---- */

/* One form at a time is added up. Its variables are replaced by their definitions. */
void form_begin(arith_checker *ch);
void form_add_variable(arith_checker *ch, num factor, uint32_t var);
void form_add(arith_checker *ch, num factor, checked_form f);
checked_form form_end(arith_checker *ch);

/* x + factor * y */
checked_form form_combine(arith_checker *ch, checked_form x, num factor, checked_form y);

checked_form form_copy(arena *to, checked_form f);
num form_coefficient(checked_form f, uint32_t var);

/* Whether the terms are `scale` times the variable, which is not zero times. */
bool form_is_multiple(arith_checker *ch, checked_form f, uint32_t var, num *scale);

/* Whether the terms sum to zero at all values at which the zeros are 0. */
bool form_vanishes(arith_checker *ch, checked_form f);

/* ---- ends.c ---- */

/* For an integer, the nearest whole end within. */
checked_end end_rounded(arith_checker *ch, uint32_t var, bool is_upper, checked_end end);

/* Narrows the variable's range, if this is news. */
void end_tighten(arith_checker *ch, uint32_t var, bool is_upper, checked_end end);
void end_undo(arith_checker *ch, uint32_t changes);
bool ends_meet(const arith_checker *ch, uint32_t var);

/* The end that the ranges of its variables give the form, without the term `omitted` if any. */
checked_end end_of_form(arith_checker *ch, checked_form f, const form_term *omitted, bool is_upper);

/* ---- The rules. Each tightens ranges or sets `is_refuted`, as far as its hints are right. ---- */

void apply_rows(arith_checker *ch);      /* farkas.c */
void apply_split(arith_checker *ch);     /* farkas.c */
void apply_equations(arith_checker *ch); /* diophantine.c */
void apply_distinct(arith_checker *ch);  /* pigeonhole.c */

#endif
