/* A step copies the best row to the *draft*, changes and *pins* some slots of it, and has the
 * solver *repair* the others. The result is tested if it is simpler than the best row and new.
 *
 * Rows are ordered by their elements, then their present optionals, then their cases, and then slot
 * by slot in the order of *ranks*. Slots that a rule defines, such as a total, have the last ranks.
 * Every step descends in this order, so the search ends.
 */
#ifndef SONDE_QUERY_SHRINK_INTERNAL_H
#define SONDE_QUERY_SHRINK_INTERNAL_H

#include "query/check.h"
#include "query/shrink/trials.h"
#include "sampler/row_set.h"
#include "terms/model.h"

/* A conjunct that holds in the given row, and must go on holding. */
typedef struct {
    term formula;
    index_vec slots;
} kept_conjunct;

typedef struct {
    index_vec conjuncts; /* that mention the slot */
    uint32_t rank;
    bool is_defined;
    bool is_pinned;      /* in the draft */
    bool is_used;        /* in the best row */
    bool is_settled;     /* a search of its own has ended on `settled_at` */
    uint64_t settled_at; /* the hash of a value */
} shrink_slot;

typedef struct {
    pool *pool;
    const problem *problem;
    const shrink_request *request;
    shrink_trials trials;
    uint32_t slot_count;
    shrink_slot *slots;
    index_vec ranked; /* the slots */
    vec(kept_conjunct) conjuncts;

    value *best, *draft;
    arena *kept;   /* the caller's, for the values of best rows */
    arena scratch; /* cleared between searches */
    row_set tested;

    judge *judge;
    bool *known;      /* all true */
    index_vec broken; /* by the given row */
    uint32_t unjudged;
    model *model;
    substitution fixing;
} row_shrinker;

/* ---- shrinker.c ---- */

/* Enough for repairs, once `trials` is set. A search also needs `request` and `kept`. */
row_shrinker row_shrinker_in(pool *p, const problem *of, value *best);

void draft_begin(row_shrinker *s);
void draft_pin(row_shrinker *s, uint32_t at, value v);

bool draft_breaks_the_same(row_shrinker *s);

/* Repairs the draft, changing no slot below this rank, and tests it. True if it is now the best. */
bool draft_fails(row_shrinker *s, uint32_t first_free_rank);

/* ---- repair.c ---- */

/* Fills in the conjuncts and the ranks, once `broken` is known. */
void repair_prepare(row_shrinker *s);

/* Makes the draft keep every conjunct, with few changes to late slots. */
bool repair_draft(row_shrinker *s, uint32_t first_free_rank);

/* Looks for a value of a slot, or for a string its length, from `low` to `high`, with which the
 * draft can be repaired. It goes to the draft, whose other slots are then of no use. */
bool repair_find_value(row_shrinker *s, uint32_t at, num low, num high, uint32_t first_free_rank);

/* ---- shapes.c ---- */

/* Sets `is_used` from the best row. */
void shape_note_used(row_shrinker *s);

/* Negative if the first row has the simpler shape. */
int shape_compare(const row_shrinker *s, const value *row, const value *other);

void shrink_shapes(row_shrinker *s);

/* Steps that make one part larger, or move it, so that another can go. */
void shrink_by_merging(row_shrinker *s);

/* ---- values.c ---- */

/* An Int that measures something: no label, length or date. */
bool slot_is_amount(const row_shrinker *s, uint32_t at);

/* The integer nearest to `from`, on the way to `to`, that the slot can have beside the draft's
 * pins. */
bool draft_nearest(row_shrinker *s, uint32_t at, num from, num to, uint32_t first_free_rank,
                   num *found);

void shrink_each_value(row_shrinker *s);

/* For values that only the test ties to each other. */
void shrink_values_together(row_shrinker *s);

#endif
