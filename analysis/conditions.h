/* The conditions of a formula: where each occurs, and when it decides the formula.
 *
 * A condition is *masked* when the formula would come out the same whatever its value, as `b` is in
 * `a or b` while `a` holds (Chilenski, 2001). A walk goes through the formula from the top down and
 * from left to right, and gives each subterm the formula under which nothing masks it:
 *
 *     conditions_start(&walk, formula);
 *     for (occurrence at; conditions_next(&walk, &at);)
 */
#ifndef SONDE_ANALYSIS_CONDITIONS_H
#define SONDE_ANALYSIS_CONDITIONS_H

#include "terms/walk.h"

/* What the caller knows of the formula's value. With a known value, a walk yields a subterm at most
 * once for each polarity. The sides of an equivalence and the condition of an `ite` have both. */
typedef enum {
    FORMULA_HOLDS, /* only disjuncts can mask each other */
    FORMULA_FAILS, /* only conjuncts can */
    /* Both can, as in MC/DC. A shared subterm is yielded once for each use. */
    FORMULA_VARIES,
} formula_outcome;

typedef struct {
    term term;
    term decides;   /* nothing masks the term on the way up to the formula */
    bool positive;  /* the truth value that helps the formula to hold */
    bool required;  /* only conjunctions lie above it */
    bool in_set;    /* it is one of so many disjuncts that `decides` ignores the others */
    uint32_t depth; /* how many disjunctions and branches lie above it */
    term context;   /* the caller's: what it sets in `operands` is handed down */

    /* Only if the formula's value is known. */
    term premise;   /* the term applies: the disjuncts beside it fail, and its branches are taken */
    term opposite;  /* within a side of an equivalence: the other side, as it is then; or NO_TERM */
    bool two_sided; /* it is also yielded with the other polarity */
} occurrence;

typedef struct {
    pool *pool;
    term_store *terms;
    formula_outcome outcome;
    vec(occurrence) operands; /* of the latest occurrence, whether they were seen before or not */
    vec(occurrence) stack;
    term_map seen[2]; /* by polarity */
} condition_walk;

static inline bool is_equivalence(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_EQ && sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL;
}

static inline condition_walk conditions_in(pool *p, term_store *ts, formula_outcome outcome)
{
    return (condition_walk){.pool = p, .terms = ts, .outcome = outcome};
}

/* Walk each formula to its end. What earlier ones have yielded is skipped, unless forgotten. */
void conditions_start(condition_walk *w, term formula);
bool conditions_next(condition_walk *w, occurrence *at);
void conditions_forget(condition_walk *w);

/* Leaves out all but the first operands of the latest occurrence. With 0, it counts as an atom. */
static inline void conditions_keep_operands(condition_walk *w, uint32_t count)
{
    if (w->operands.count > count)
        w->operands.count = count;
}

/* Makes the walk go on with a condition that the caller has found inside the latest atom. */
void conditions_enter(condition_walk *w, occurrence inner);

#endif
