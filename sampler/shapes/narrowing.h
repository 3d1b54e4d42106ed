/* Builds the *shape* of a part's data: which constructor stands where. The other fields stay
 * variables, and the part's formulas become plain ones over those, which any engine can take.
 *
 * The variables that get a shape are the *roots*. Each starts as a hole. A *step* fills the first
 * hole with a constructor, whose own holes come first then, and reduces the formulas. So a partial
 * shape is refuted with all that it could become, as in lazy narrowing (Antoy, Echahed and Hanus,
 * 2000). The *size* of a root counts its constructors that have a field of a recursive datatype:
 * the elements of a list, or the inner nodes of a tree.
 *
 * Invariant: with the steps applied, `settled` and the open formulas together say what the part's
 * formulas do. All terms are in a store of its own, and a step's terms die when it is undone.
 */
#ifndef SONDE_SAMPLER_SHAPES_NARROWING_H
#define SONDE_SAMPLER_SHAPES_NARROWING_H

#include "analysis/ranges/ranges.h"
#include "sampler/engine.h"
#include "sampler/shapes/reduction.h"
#include "theories/datatypes/result_bounds.h"

#define NO_HOLE UINT32_MAX

/* A root that can be larger than its least size by this much counts as having no greatest. */
enum { BOUNDLESS_SIZE = 256 };

typedef struct {
    term variable;
    uint32_t root;
    uint32_t next; /* the hole to be filled after this one and its own, or NO_HOLE */
} shape_hole;

/* How long the lists of a narrowing are. */
typedef struct {
    terms_mark terms;
    ranges_mark ranges;
    uint32_t holes, fields, settled, first_open, open;
} narrowing_mark;

typedef struct {
    uint32_t hole, constructor;
    narrowing_mark before;
} shape_step;

/* A formula that holds whatever value the variable has. */
typedef struct {
    term variable, formula;
} shape_lemma;

typedef struct {
    pool *pool;
    part part;           /* a copy */
    index_vec roots;     /* variables of the part */
    uint32_t free_roots; /* these come first; equations define the others */
    index_vec sizes;     /* by root */
    uint32_t size;       /* of all roots */
    bool *is_plain;      /* by variable: no root, and more than a part of a function's definition */
    map is_recursive;    /* by sort: it has values of any depth */

    vec(shape_step) steps;
    vec(shape_hole) holes; /* filled ones too; the first are the roots */
    uint32_t first_hole;   /* NO_HOLE if the shape is complete */
    term_vec fields;       /* the variables that the steps have made, but for holes */
    term_vec settled;      /* the conjuncts without holes */
    term_vec open;         /* those with holes, from `first_open` on */
    uint32_t first_open;

    reducer reducer;
    ranges ranges;
    result_bounds result_bounds;
    vec(shape_lemma) lemmas;
    conjunct_splitter splitter;
    term_vec conjuncts, args;
    bool is_refuted; /* before any step */

    /* Set by the user. SMT-LIB lets the head of `nil` be any number, but with this a step is
     * refuted if a formula would depend on such a field. */
    bool needs_values;
    bool has_lacked_value; /* some step was refuted for that */
} narrowing;

/* In a child pool of `parent`. The roots are the variables of datatypes with fields that are
 * `wanted`; null stands for all. Null if there are none, or the formulas cannot be reduced. */
narrowing *narrowing_new(pool *parent, const part *of, const bool *wanted);

typedef enum { STEP_TAKEN, STEP_REFUTED, STEP_TOO_COSTLY } step_outcome;

/* Fills the first hole. Nothing changes unless the step is taken. */
step_outcome narrowing_step(narrowing *n, uint32_t constructor_index);

/* Returns the constructor of the step that it takes back. */
uint32_t narrowing_undo(narrowing *n);

/* Takes back every step. The free roots will be filled from this one on, round to the one before,
 * and then the others. */
void narrowing_restart(narrowing *n, uint32_t first_root);

const struct datatype *narrowing_hole_type(const narrowing *n, uint32_t hole);

bool narrowing_is_recursive(narrowing *n, sort s);

/* How many fields of recursive datatypes a constructor has. */
uint32_t narrowing_branches(narrowing *n, const struct datatype *d, uint32_t constructor_index);

/* Whether the settled formulas have a solution, as far as the solver can tell with little work. */
answer narrowing_check(narrowing *n);

/* For a complete shape: writes the value of each root among those of the part's variables. */
void narrowing_read(narrowing *n, const value *field_values, arena *a, value *values);

/* ---- lemmas.c, for narrowing.c ---- */

/* Before any formula is reduced. Also restates the formulas with the definitions put in. */
void narrowing_set_defined_roots_last(narrowing *n);

/* Once the formulas have been reduced for the first time. */
void narrowing_prove_lemmas(narrowing *n);

/* About the terms from `first_new` on that the last reduction has left. */
void narrowing_assume_lemmas(narrowing *n, term first_new);

/* ---- growth.c ---- */

/* Starts again, and makes a random complete shape in which each free root is about as large as its
 * target, or as near to that as the formulas seem to allow. False if it gets stuck. */
bool shape_grow(narrowing *n, const uint32_t *targets, rng *random);

/* The same, with a few tries for a shape whose fields are known to have values. The later ones may
 * go past the targets. */
bool shape_grow_solvable(narrowing *n, const uint32_t *targets, rng *random);

#endif
