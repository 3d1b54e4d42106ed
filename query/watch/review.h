/* One review of the watched rows, for the files of this folder.
 *
 *   elements.c makes slots of the elements that the rules read in arrays
 *   columns.c  what the declarations and the rows say of each slot
 *   room.c     what else the rules allow, by checks of the solver
 *   crowded.c, starved.c, repeats.c  the kinds of dullness
 */
#ifndef SONDE_QUERY_WATCH_REVIEW_H
#define SONDE_QUERY_WATCH_REVIEW_H

#include "analysis/components.h"
#include "sampler/sampler.h"
#include "smt/solver.h"

enum {
    LEAST_USES = 100, /* a column that is in use in fewer rows is not judged */
    AMPLE_ROOM = 100, /* with fewer possible values, a column may well repeat them */
};

typedef struct {
    term formula;
    term branch;    /* the regular expression, for a branch of a pattern; or NO_TERM */
    term constant;  /* otherwise the value */
    uint32_t count; /* of rows; for a branch, counting stops once it has an equal share */
    bool is_possible;
} column_case;

typedef struct {
    bool is_shown;
    bool is_narrow;         /* it is declared with fewer values than AMPLE_ROOM */
    bool is_opaque;         /* its choices are not known, so any value may be tied to one */
    bool is_typical;        /* a type says what its values should look like */
    bool is_key;            /* of a map, whose keys are sorted: the first is seldom a late one */
    vec(column_case) cases; /* if it is a choice, or its pattern starts with one */
    term_vec patterns;      /* regular expressions that its values must match */

    bool *in_use; /* by row; a value that is given does not count */
    uint32_t uses, distinct;
    uint32_t top_count, top_row; /* of the commonest value, and a row that has it */
} watched_column;

typedef struct {
    pool *pool;
    env *env;
    term_store *terms;
    const problem *problem;
    const sample_request *request;
    const value *const *rows;
    uint32_t row_count;
    arena scratch;
    model *model;
    const bool *const *given; /* by row and slot; null if no value is */

    watched_column *columns; /* by slot */
    components groups;       /* their first members are the slots */
    term_vec conditions;     /* the atoms of the rules and of the target frequencies */

    work_quota quota;
    text *out;
    uint32_t warning_count;
} review;

/* Some of the slots, with all the constraints on them. */
typedef struct {
    review *review;
    pool *pool;
    uint32_t group; /* or NO_GROUP for the whole problem */
    index_vec slots;
    work_quota quota;
    solver *solver; /* null until it is needed */
} review_room;

static inline term column_variable(const review *r, uint32_t index)
{
    return r->problem->slots.items[index].variable;
}

/* ---- watch.c ---- */

/* Whether there are few enough warnings for one more. If not, says once that there may be more. */
bool review_may_warn(review *r);

/* ---- elements.c ---- */

/* An array that the rules only read at constant indices is judged by those elements, since the
 * others make any two rows differ. Gives the review a problem and rows with a further slot for
 * each, and returns which slots are shown then. It does nothing beside given values. */
const bool *review_add_elements(review *r, const bool *shown);

/* ---- columns.c ---- */

/* Fills in `columns`, `groups` and `conditions`. */
void review_read_columns(review *r, const bool *shown);

/* Appends formulas that keep a string in the branches of its patterns that this value takes. */
void column_hold_branches(review *r, uint32_t index, value v, term_vec *held);

/* ---- room.c ---- */

review_room room_open(review *r, uint32_t group);
void room_close(review_room *m);

/* Assertions go between these two. */
solver *room_push(review_room *m);
void room_pop(review_room *m);

/* ANSWER_UNKNOWN once the quota is spent. */
answer room_check(review_room *m, const term *assumptions, uint32_t count);

/* That the slot has the value. */
term room_equals(const review_room *m, uint32_t index, value v);

/* Asserts the values that this row was given. */
void room_hold_given(review_room *m, uint32_t row);

/* Asserts what may tie other values down in this row, but for the narrow columns: its given values,
 * the truth of each condition on wider ones and of each target frequency, and the branches of
 * patterns. */
void room_hold_branches(review_room *m, uint32_t witness);

/* ---- The kinds of dullness. Each writes its own warnings. ---- */

void find_crowded_columns(review_room *m);
void find_crowded_positions(review_room *m);
void find_starved_cases(review_room *m);
void find_near_copies(review_room *m);
void find_repeated_rows(review_room *m);

#endif
