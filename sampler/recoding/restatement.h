/* A restatement has other variables than its part, and their solutions correspond one to one. So
 * it has the same count, and uniform rows of it are uniform rows of the part.
 *
 * Each step below makes it simpler for the exact engines. A step that returns false has not found
 * what it is for.
 */
#ifndef SONDE_SAMPLER_RECODING_RESTATEMENT_H
#define SONDE_SAMPLER_RECODING_RESTATEMENT_H

#include "sampler/recoding/recoding.h"
#include "sampler/strings/language.h"

typedef struct {
    pool *pool;
    term_store *terms;
    term_vec variables;
    term_vec formulas;      /* conjuncts */
    term_vec meanings;      /* by variable of the part: a term over `variables` */
    const term_map *hidden; /* or null: variables that a count leaves out, see projection.h */
} restatement;

static inline bool is_hidden(const restatement *r, term variable)
{
    return r->hidden && term_map_has(r->hidden, variable);
}

/* At first it is the part itself. It lives in `p`. */
restatement restatement_of(pool *p, const part *of);

static inline part restated_part(const restatement *r)
{
    return (part){r->terms, r->variables.items, r->formulas.items, r->variables.count,
                  r->formulas.count};
}

/* Applies a substitution to the formulas and the meanings, and drops the variables that it binds.
 */
void restate_by(restatement *r, substitution *s);

/* Replaces each variable that an equation defines by its definition. With `only` other than
 * NO_SORT, just those of that sort. Hidden variables define only hidden ones. */
bool restate_without_definitions(restatement *r, sort only);

/* States the bounds that propagation finds for the integers and Booleans, and folds the comparisons
 * that these settle. A variable with one value is replaced by it. */
void restate_with_bounds(restatement *r);

/* The ends of an integer, if formulas state both as `restate_with_bounds` does. */
bool stated_bounds(const restatement *r, term variable, num *low, num *high);

/* A number whose digits or bits are read with `div` and `mod` becomes those digits. */
bool restate_as_digits(restatement *r);

/* A wide number in a sum of which a remainder is taken becomes a quotient and a remainder, and only
 * the latter stays in that sum. */
bool restate_as_residues(restatement *r);

/* A bit-vector that is divided by a term over other variables becomes a quotient and a remainder.
 * No variable may be hidden. */
bool restate_as_quotients(restatement *r);

/* Short strings that are sliced or read as numbers become a length and the codes of characters. */
bool restate_as_characters(restatement *r, uint32_t max_length, string_purpose why);

/* Each bit-vector becomes the integer that it spells. Those of hidden ones are added to `hidden`,
 * which grows in `p`. False if a variable is of any other sort that is not built in; and where no
 * variable is a bit-vector, unless no term is one afterwards. */
bool restate_as_numbers(restatement *r, pool *p, term_map *hidden);

typedef enum {
    CELLS_FAILED,  /* the restatement is of no more use */
    CELLS_PARTIAL, /* most elements of a large array or function are alike, since no rule reads them
                    */
    CELLS_EXACT,
} cell_outcome;

/* Arrays and functions become their cells. Those of hidden ones are added to `hidden`, which grows
 * in the restatement's pool. */
cell_outcome restate_as_cells(restatement *r, term_map *hidden);

/* Makes the restatement's variables the codes, and plans them. If the request needs an exact plan
 * and there is none, as `recoding_abandon`. */
preparation recoding_prepare_restated(recoding *r, const restatement *restated);

/* The same, whatever the request needs. */
preparation recoding_prepare_exactly(recoding *r, const restatement *restated);

#endif
