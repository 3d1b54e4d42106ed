/* The engine that constructs each row afresh. It draws the inputs, computes the columns that they
 * define, and lets local search mend what that leaves broken. The search is reluctant to change the
 * row's *shape*: its lengths, flags and labels. Rows owe each other nothing but their goals.
 *
 * Invariants: between rows, the search has just `need_count` constraints. Budgets count the
 * search's own work, and only what is marked so lasts within a block, so a block owes nothing to
 * another.
 */
#ifndef SONDE_SAMPLER_CONSTRUCT_CONSTRUCTION_H
#define SONDE_SAMPLER_CONSTRUCT_CONSTRUCTION_H

#include "sampler/construct/choices.h"
#include "sampler/construct/fixed_lengths.h"

enum {
    LEAST_PATIENCE = 2000,  /* work for any search, however small the graph */
    PATIENCE_FACTOR = 4,    /* a search is given up at so many times the usual work, */
    ROW_ATTEMPTS = 4,       /* and the row after so many searches, each twice as long */
    WASTE_PER_ROW = 400,    /* work on what may fail, besides a share of what rows take */
    MAX_UNWANTED_ROWS = 64, /* that are dropped before one is let through */
};

typedef struct {
    sampling_engine engine;
    sls *search;
    fixed_lengths *fixed_lengths; /* or null */
    row_goals goals;
    uint32_t need_count; /* the constraints that every row meets */
    uint64_t usual_work; /* of a row */
    uint64_t least_patience;
    uint64_t seed;
    bool sweeps;           /* rather than mending constraints in any order */
    bool fixes_length;     /* for every row, and not only for one whose goal is a length */
    bool has_made_strings; /* some string is computed, and so may be a spreadsheet formula */
    value *anchor;         /* the inputs of a solution */
    value *saved;          /* inputs to go back to, */
    arena saved_values;
    arena demanded;    /* the sets of this row's demands */
    index_vec untried; /* cases */

    bool has_no_goals;       /* it stands in for an engine of uniform rows */
    uint32_t own_need_count; /* without the pins */
    value *pinned;           /* the inputs of a row that meets the pins, if there are any */
    arena pinned_values;

    /* Within the block */
    int64_t spare_work; /* for goals that may fail */
    int64_t crowd_work; /* for getting rid of common values */
    map failures_of;    /* in the even mode, by the hash of a run of cases */
} construction;

static inline uint64_t row_patience(const construction *c)
{
    return c->least_patience + PATIENCE_FACTOR * c->usual_work;
}

/* ---- engine.c ---- */

/* One that has had no trial, in a child pool of `parent`; or null. `is_given` is null, or has a
 * flag for each variable. The formulas can be pinned. */
construction *construction_new(pool *parent, const part *of, const bool *is_given,
                               const term *formulas, uint32_t count, const sample_request *request);

/* Whether a spreadsheet would run a string that the search has made. */
bool has_unwanted_string(const construction *c);

/* ---- rows.c. A row is what the search holds. ---- */

/* Searches from fresh inputs, and leaves the goal demanded. With `switches`, it sweeps just if that
 * is not the usual way. */
bool search_afresh(construction *c, const row_goal *goal, uint64_t work, bool switches);

/* A finished row that meets the goal, which may be null. False if that much work was not enough. */
bool construct_row(construction *c, const row_goal *goal, uint64_t work);
void construct_any_row(construction *c);

/* Adds a demand if it can be met. Otherwise the row stays as it was. */
bool try_demand(construction *c, sls_wire condition, uint64_t work);

/* Keeps the inputs in `saved`. */
void save_row(construction *c);

/* ---- The two modes ---- */

void make_spread_row(construction *c);
void make_even_row(construction *c);

/* The part of that which starts from a row. It takes the choices of the shape, and each other
 * column's with a chance of one in so many. It retracts all demands. */
void even_out_choices(construction *c, uint32_t others_one_in);

/* ---- trial.c ---- */

/* Sets the anchor, the usual work and the way to search. ANSWER_UNKNOWN if another engine should
 * take the part. */
answer try_out_construction(construction *c, const part *of);

#endif
