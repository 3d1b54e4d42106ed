/* Which strings to flatten, and how many characters each needs.
 *
 * Strings that meet in a term form a *class*. A class is flattened if some operator looks at the
 * positions of its characters, and none takes it to another theory. The others stay words: the
 * theory of strings needs no characters for patterns, lengths and equality.
 */
#ifndef SONDE_SMT_FLAT_PLAN_H
#define SONDE_SMT_FLAT_PLAN_H

#include "smt/flat/usual.h"
#include "terms/strings/regex.h"
#include "terms/walk.h"

/* The most characters of one variable that get variables of their own. */
enum { MAX_FLAT_WIDTH = 255 };

typedef struct {
    term term;
    uint32_t parent;    /* union-find over the notes of strings */
    usual_range sure;   /* from the formulas that must hold */
    usual_range seen;   /* the hull of all that it is compared with */
    usual_range usual;  /* from those two, or from its operands */
    bool is_positional; /* these two are about the class, at its root */
    bool is_foreign;
    bool is_flat;
} flat_note;

typedef struct {
    pool *pool;
    term_store *terms;
    regexes *regexes;
    vec(flat_note) notes; /* operands first */
    term_map note_of;
    bool has_flat;           /* some class is flattened */
    bool has_many_equations; /* between flat strings, as a `distinct` has */
    double longest;          /* usual length of any flat variable */
    uint64_t fingerprint;    /* a hash of all that the encoding depends on */
} flat_plan;

/* Whether the operator reads or makes characters by their position. */
bool is_positional(const term_store *ts, term t);

/* Whether the term's strings may be flat. */
bool can_flatten(regexes *store, const term_store *ts, term t);

/* The plan lives in `p`. */
flat_plan *flat_plan_new(pool *p, term_store *ts, const term_vec *formulas);

/* Leaves every string a word. */
void flat_plan_cancel(flat_plan *plan);

/* Null for a term that the formulas lacked. */
static inline const flat_note *flat_note_of(const flat_plan *plan, term t)
{
    return term_map_has(&plan->note_of, t) ? &plan->notes.items[term_map_get(&plan->note_of, t, 0)]
                                           : NULL;
}

#endif
