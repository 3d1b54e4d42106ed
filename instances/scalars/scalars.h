/* Booleans, numbers and strings that meet a conjunction of atoms: whether there are any, and which.
 *
 * Numbers are decimals, since JSON has no others. Strings hold no surrogates.
 */
#ifndef SONDE_INSTANCES_SCALARS_SCALARS_H
#define SONDE_INSTANCES_SCALARS_SCALARS_H

#include "instances/claims.h"
#include "query/query.h"

typedef enum {
    SCALAR_VARIED, /* in the request's mode; see docs/sampling.md */
    SCALAR_PLAIN,  /* random, but ordinary and short: it should draw no attention in an edge row */
    SCALAR_KEY,    /* the same for the name of a member */
} scalar_style;

typedef struct scalar_store scalar_store;
typedef struct scalar_case scalar_case;

/* It lives in `p`. Of the request it reads the mode, and the limits on range and length. */
scalar_store *scalars_new(pool *p, claim_store *claims, const query_request *request);

/* The literals are signed atoms about a value of this type, in ascending order. After
 * ANSWER_UNKNOWN, `reason` says why, and lasts as long as the store. */
answer scalars_check(scalar_store *s, json_type type, const claim *literals, uint32_t count,
                     const char **reason);

/* For literals that have been found satisfiable. What drawing needs is prepared at the first draw.
 */
scalar_case *scalars_case(scalar_store *s, json_type type, const claim *literals, uint32_t count);

/* A simple value, which lasts as long as the store. */
value scalar_example(scalar_store *s, scalar_case *c);

value scalar_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out);

/* The least or greatest value, as for a variable of `min` and `max`. `is_limited` is set if the
 * request's limits had to stand in for a missing bound. */
value scalar_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited);

/* Whether a string meets any claim on strings; unknown where an opaque atom decides that. */
truth scalars_string_meets(scalar_store *s, claim c, value string);

#endif
