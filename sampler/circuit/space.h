/* A space is a circuit with finite limits on every gate: the set that the engines sample.
 *
 * Where a variable has no bound, the limits cut the solutions off at the request's range. If that
 * leaves none, the solver finds one outside, and the limits reach past it by the width of the
 * range.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_SPACE_H
#define SONDE_SAMPLER_CIRCUIT_SPACE_H

#include "sampler/circuit/box.h"
#include "sampler/circuit/lower.h"
#include "sampler/circuit/oracle.h"

typedef struct {
    pool *pool;
    const lowering *lowering;
    const circuit *circuit;
    const sample_request *request;
    span *proved;    /* by gate: what holds in every solution */
    span *limits;    /* by gate; the circuit fits them */
    wide *anchor;    /* a solution within the limits, or null if none is known yet */
    bool is_cut;     /* the limits may have cut off solutions of a variable that is bounded */
    bool spans_word; /* some variable has no bound, and its limits reach across 64 bits */
} sample_space;

/* These return ANSWER_UNSAT if the circuit has no solution, and ANSWER_UNKNOWN if it overflows or
 * the solver cannot tell. */

/* Sets `proved`. With `thorough`, asks the solver about each variable that seems unbounded. */
answer space_prove(sample_space *s, bool thorough);

/* Sets the limits. ANSWER_SAT here means only that they are usable. */
answer space_limit(sample_space *s);

/* Sets the anchor, and changes the limits if it must. */
answer space_anchor(sample_space *s, rng *random);

/* Puts integers near the centre of the linear constraints in the inputs of `point`. */
bool space_centre(const sample_space *s, const span *limits, wide *point);

/* Whether far more tests are open than there are inputs, as with a rule for each pair of them. */
bool space_has_many_cases(const sample_space *s);

/* What draws the points of a space. */
typedef struct point_source {
    const char *name;
    bool exact;
    void (*restart)(struct point_source *self); /* may be null */
    const wide *(*next)(struct point_source *self, rng *random);
} point_source;

/* These two sources move from one solution to the next, so the space must have an anchor. */

/* Local moves towards what the block has not shown yet, and solver calls where those fail. */
point_source *steering_source(const sample_space *of);

/* Needs no anchor. False if the circuit has so many cases, or is so far from linear, that a walk
 * would get nowhere. */
bool hit_and_run_suits(const sample_space *s);

/* A Markov chain whose rows are uniform in the limit. Null if a trial finds it stuck. */
point_source *hit_and_run_source(const sample_space *s, rng *random);

/* A new copy of a point. */
static inline wide *space_copy_point(const sample_space *s, const wide *point)
{
    size_t size = s->circuit->gates.count * sizeof *point;
    return memcpy(pool_alloc(s->pool, size), point, size);
}

#endif
