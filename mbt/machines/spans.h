/* Sets of integers, and the set for which a formula holds once all its other variables are known.
 *
 * Most guards compare one unknown with known values. Reading the answer off such a guard takes no
 * search, which is what makes concrete steps and regions cheap.
 */
#ifndef SONDE_MBT_MACHINES_SPANS_H
#define SONDE_MBT_MACHINES_SPANS_H

#include "terms/model.h"

/* Every finite end is below SPAN_LIMIT in magnitude. */
#define SPAN_LIMIT ((int64_t)1 << 61)
#define NO_LOW INT64_MIN
#define NO_HIGH INT64_MAX

typedef struct {
    int64_t low, high; /* both included */
} span;

/* Ascending, and with a gap between neighbours. All zeros is the empty set. */
typedef struct {
    const span *items;
    uint32_t count;
} spans;

spans spans_between(arena *a, int64_t low, int64_t high);
spans spans_meet(arena *a, spans x, spans y);

/* UINT64_MAX if the set is infinite. */
uint64_t spans_size(spans x);

/* The member at this position of a finite set. */
int64_t spans_member(spans x, uint64_t position);

/* That an Int term is in the set. */
term spans_to_term(term_store *ts, spans x, term subject);

/* False unless `n` is an integer that may end a span. */
bool span_end_of(num n, int64_t *end);

typedef struct {
    pool *pool;
    term_store *terms;
    arena results; /* the owner clears it */
    walker walk;
    term_map shape_of;
    vec(struct shape) shapes;
    value_vec named; /* see `span_value` */
} span_reader;

static inline span_reader span_reader_in(pool *p, term_store *ts)
{
    return (span_reader){.pool = p, .terms = ts, .results = arena_in(p), .walk = walker_in(p, ts)};
}

/* The values of `unknown` for which the formula may hold. Variables in `others`, which may be null,
 * are unknown too; the rest have their values in `known`. Returns whether the set is exact. */
bool spans_read(span_reader *r, model *known, term formula, term unknown, const term_map *others,
                spans *result);

/* False only if the formula fails whatever the unknown variables are. */
bool spans_may_hold(span_reader *r, model *known, term formula, const term_map *unknowns);

/* Whether the term has any of the unknown variables in it. */
bool spans_depends(span_reader *r, model *known, term t, const term_map *unknowns);

/* What a member of the latest result stands for. A Bool is 0 or 1. For sorts other than Int, the
 * values that the formula equates the unknown with are numbered from 0, and the remaining integers
 * stand for all other values. It lasts until `known` changes. */
value span_value(const span_reader *r, sort s, int64_t member);

#endif
