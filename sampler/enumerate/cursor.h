/* A cursor lists the solutions of one part, projected on its wanted variables. */
#ifndef SONDE_SAMPLER_ENUMERATE_CURSOR_H
#define SONDE_SAMPLER_ENUMERATE_CURSOR_H

#include "sampler/engine.h"

#define NO_VARIABLE UINT32_MAX

typedef struct part_cursor {
    uint32_t endless; /* a wanted variable with infinitely many values, or NO_VARIABLE */

    /* Writes a value per variable, valid until the next call. False at the end, after which the
     * list starts again. */
    bool (*next)(struct part_cursor *self, value *values);

    /* Finds the length of the whole list, and uses the cursor up. False if the quota runs out.
     * Null if only listing can tell. */
    bool (*count)(struct part_cursor *self, work_quota quota, arena *a, num *total);

    bool is_unproved; /* `endless` may be finite after all: the solver could not tell */
    bool is_too_long; /* `endless` is a string that has a longest form, but one out of reach */

    /* The listed strings keep to an alphabet. For each wanted string of `part`, `unlisted` has the
     * regular expression for the values that this leaves out; for other variables, NO_TERM. */
    part part;
    term *unlisted;
    uint32_t omitting; /* a variable whose data hold such a string, or NO_VARIABLE */
} part_cursor;

/* A finite list that leaves nothing out, and has no quick count. */
static inline part_cursor cursor_of(pool *p, const part *of, bool (*next)(part_cursor *, value *))
{
    return (part_cursor){NO_VARIABLE, next, .part = *of,
                         .unlisted = pool_array(p, term, of->variable_count + 1), NO_VARIABLE};
}

/* ---- The cursors, in the order in which they are tried. They live in `p`. ---- */

/* Null unless the part is one string. */
part_cursor *cursor_by_ranking(pool *p, const part *of, const sample_request *request);

/* Null unless a wanted variable is of a datatype with fields. */
part_cursor *cursor_by_shapes(pool *p, const part *of, const bool *wanted,
                              const sample_request *request);

/* Null if a circuit cannot state the part in full. */
part_cursor *cursor_by_bisection(pool *p, const part *of, const bool *wanted,
                                 const sample_request *request);

/* Null if bits cannot state the part. */
part_cursor *cursor_by_bits(pool *p, const part *of, const bool *wanted);

/* For any part. */
part_cursor *cursor_by_solving(pool *p, const part *of, const bool *wanted,
                               const sample_request *request);

/* ---- enumerator.c ---- */

/* Counts the values of a part's wanted variables with its cursors alone, which live in `p`. False
 * if there are infinitely many, or the quota runs out. If `wanted` is null, all are. */
bool part_count_by_cursor(pool *p, const part *of, const bool *wanted, work_quota quota, arena *a,
                          num *total);

#endif
