/* A *point* gives each variable of a claim a value. It is drawn at random, and then *steered*:
 * changed so that some terms get the values that are wanted of them.
 *
 * Nothing here need be right. It only proposes, and the evaluator judges.
 */
#ifndef SONDE_CHECKERS_FORMULAS_POINT_H
#define SONDE_CHECKERS_FORMULAS_POINT_H

#include "base/random.h"
#include "checkers/formulas/claim.h"

typedef struct {
    term term;
    value wanted;
} steering_goal;

typedef struct {
    pool *pool;
    const formula_claim *claim;
    term_store *terms;
    model *model;
    rng random;
    arena values; /* last as long as the point */
    vec(steering_goal) goals;
    regexes *regexes; /* null until it is needed */
    map languages;    /* by string term: what it has been steered into */
} claim_point;

claim_point claim_point_for(const formula_claim *c, uint64_t seed);

/* Edge values, the claim's constants and their neighbours, equal values, and any others. */
void point_draw(claim_point *p);
value point_draw_value(claim_point *p, sort s);
uint32_t point_draw_character(claim_point *p);

/* Unlike `model_eval`, it outlasts a change of the point. */
static inline value point_value(claim_point *p, term t)
{
    return value_copy(&p->values, model_eval(p->model, t));
}

static inline uint32_t point_choose(claim_point *p, uint64_t count)
{
    return (uint32_t)rng_below(&p->random, count);
}

/* ---- steer.c ---- */

/* It may fail, and it may undo what was reached before. */
void point_steer(claim_point *p, term t, value wanted);

/* For a step of that. */
void point_want(claim_point *p, term t, value wanted);

/* An operand that is no constant, if it has one, as its position. */
uint32_t point_pick_operand(claim_point *p, term t);

/* ---- steer_strings.c ---- */

void steer_string_operator(claim_point *p, term t, value wanted);

#endif
