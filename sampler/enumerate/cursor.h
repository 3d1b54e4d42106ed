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

    /* The length of the whole list, after which it starts again. Null if only listing can tell. */
    num (*count)(struct part_cursor *self, arena *a);

    bool is_unproved; /* `endless` may be finite after all: the solver could not tell */

    /* The listed strings keep to an alphabet. For each wanted string of `part`, `unlisted` has the
     * regular expression for the values that this leaves out; for other variables, NO_TERM. */
    part part;
    term *unlisted;
} part_cursor;

/* A finite list that leaves nothing out, and has no quick count. */
static inline part_cursor cursor_of(pool *p, const part *of, bool (*next)(part_cursor *, value *))
{
    return (part_cursor){NO_VARIABLE, next, .part = *of,
                         .unlisted = pool_array(p, term, of->variable_count + 1)};
}

/* These live in `p`. The first is null if a circuit cannot state the part in full. */
part_cursor *cursor_by_bisection(pool *p, const part *of, const bool *wanted,
                                 const sample_request *request);
part_cursor *cursor_by_solving(pool *p, const part *of, const bool *wanted,
                               const sample_request *request);

#endif
