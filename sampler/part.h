/* A *part* of a problem is some variables that depend on no others, and the formulas on them. */
#ifndef SONDE_SAMPLER_PART_H
#define SONDE_SAMPLER_PART_H

#include "analysis/components.h"
#include "smt/solver.h"
#include "terms/problem.h"

typedef struct {
    term_store *terms;
    const term *variables; /* all that the formulas have, function symbols too */
    const term *formulas;
    uint32_t variable_count, formula_count;
} part;

/* One group, after `components_split`. It lives in the components' pool. */
part part_of_group(const components *st, const group *g);

/* The same part, in a small store of its own where that pays. Values mean the same in both. */
part part_isolated(pool *p, const part *of);

/* Its variables and formulas as components that are not split yet. */
components part_components(pool *p, const part *of);

/* A problem with a plain slot for each variable. It lives in `p`. */
problem *part_problem(pool *p, const part *of);

bool part_has_string(const part *of);

/* Whether a variable is a bit-vector, or an array or function that takes or gives one. */
bool part_has_bit_vector(const part *of);

/* What the formulas have. This takes time in proportion to the part, and not to the store. */
typedef struct {
    bool bits;     /* a term is a bit-vector */
    bool masks;    /* an integer is divided by a power of two */
    uint32_t size; /* how many subterms */
} part_features;

part_features part_features_of(pool *p, const part *of);

/* Each subterm of the formulas once, operands first. */
term_vec part_subterms(pool *p, const part *of);

/* A new solver in which the formulas are asserted. */
solver *part_solver(pool *p, const part *of);

/* A check that gives up when the quota is spent. */
answer check_within(solver *s, const env *e, work_quota quota);

/* True only if there is no solution. The solver gets a moment, in which its rewriting refutes much
 * that gates alone would take very long on. */
bool part_is_refuted(pool *p, const part *of);

/* True only if the string matches the expression in no solution. This is quick, since it asks only
 * the formulas that have this string and no other. */
bool part_excludes_string(pool *p, const part *of, term string, term regex);

/* Copies the value of each variable out of a model. */
void part_read_model(const part *of, model *m, arena *a, value *values);

#endif
