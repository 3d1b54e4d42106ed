/* A model gives variables values, and evaluates any term under them.
 *
 * The evaluator is the judge of every answer that sonde gives, so it shares no logic with the
 * search. A variable without a value has the default of its sort. Results are cached until the
 * model next changes, and what they point to lasts as long.
 */
#ifndef SONDE_TERMS_MODEL_H
#define SONDE_TERMS_MODEL_H

#include "terms/value.h"
#include "terms/walk.h"

typedef struct {
    term variable;
    term definition; /* or NO_TERM */
    value value;
} binding;

typedef struct {
    term term;
    uint32_t next_arg;
    term stand_in; /* the term whose value this one takes, once that is settled */
} eval_frame;

/* The last long string that was joined, and the room around it. A string that only adds to its ends
 * shares its characters, so a deep nest of concatenations takes linear time and space. */
typedef struct {
    uint32_t *chars;
    uint32_t length, room_before, room_after;
} growing_string;

typedef struct model {
    pool *pool;
    term_store *terms;
    arena owned;    /* what the bindings point to; freed by `model_clear` */
    arena results;  /* what cached results point to */
    term_map bound; /* a variable's index in `bindings` */
    vec(binding) bindings;
    term_map known; /* a term's index in `cache` */
    value_vec cache;
    vec(eval_frame) stack;
    growing_string joined; /* in `results` */
    substitution unfolding;
    uint32_t unfoldings; /* of recursive functions, since the results were last forgotten */
} model;

/* The model lives in `p`, and dies with it. */
model *model_new(pool *p, term_store *ts);

/* Forgets every binding. Required before reuse once terms that the model has seen have died. */
void model_clear(model *m);

/* Drops the cached results. Required once terms that it has only evaluated have died. */
void model_forget_results(model *m);

/* Copies the value. It may be a result of this model. */
void model_set(model *m, term variable, value v);

/* Lets a variable have whatever value a term has. Definitions must not form a cycle. */
void model_define(model *m, term variable, term t);

/* Makes `to` an independent copy of `from`. */
void model_copy(model *to, const model *from);

value model_eval(model *m, term t);

/* For an operator that `is_chain`: looks through the variables that have a definition and no result
 * yet. */
term model_next_link(const model *m, term link);

static inline bool model_holds(model *m, term formula)
{
    return model_eval(m, formula).index;
}

static inline num model_number(model *m, term t)
{
    return model_eval(m, t).number;
}

#endif
