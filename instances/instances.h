/* Finds and draws the JSON values that meet a predicate.
 *
 * It is DPLL(T) one level at a time. A *goal* is a claim about a value of one type, and a *case* of
 * it is a conjunction of atoms that implies it. The theory of a case asks in turn whether the
 * predicates of its items or members have instances. Only finite values count, so a goal that needs
 * itself is empty. The method follows Attouche, Baazizi, Colazzo, Ghelli, Sartiani and Scherzinger
 * (2022), but expands nothing before it is needed.
 *
 * What has been found is kept, so a draw depends on the calls before it. A limit of the environment
 * unwinds, and the search can then only be freed; the data that it gave last until then.
 */
#ifndef SONDE_INSTANCES_INSTANCES_H
#define SONDE_INSTANCES_INSTANCES_H

#include "instances/claims.h"
#include "query/query.h"

/* A predicate whose instances are all larger or deeper than this is undecided. */
enum { MOST_INSTANCE_VALUES = 1 << 20, DEEPEST_INSTANCE = 180 };

typedef enum {
    INSTANCE_VARIED, /* any case, with optional members and items */
    INSTANCE_LEAN,   /* only what is required, with ordinary random scalars */
} instance_style;

typedef struct instance_search instance_search;

/* In a child pool of `parent`. Of the request it reads the seed, the mode and the limits on range
 * and length. `is_ignored` is for `claims_new`. */
instance_search *instances_new(pool *parent, const json_schema *schema,
                               const query_request *request, const bool *is_ignored);
void instances_free(instance_search *s);

/* Frees what has been found, and so the instances that were given. Claims and predicates stay. */
void instances_forget(instance_search *s);

claim_store *instances_claims(const instance_search *s);

/* Each later search gives up after this many ticks; 0 stands for the default. */
void instances_limit_work(instance_search *s, uint64_t ticks);

answer instances_exist(instance_search *s, predicate p);

/* After ANSWER_UNKNOWN: why. */
const char *instances_reason(const instance_search *s);

/* A different instance for each index; it lasts as long as the search. Null once there are no more,
 * and `more` is then ANSWER_UNSAT, or ANSWER_UNKNOWN if that is not proved. */
const datum *instances_nth(instance_search *s, predicate p, uint32_t index, answer *more);

/* For a predicate that has instances. The result may share parts with the search. */
datum instances_draw(instance_search *s, predicate p, instance_style style, arena *out);

/* The optional parts and the types that draws have left out because they are undecided. */
typedef struct {
    uint32_t count;
    const char *reason, *pointer; /* of the first; the pointer may be null */
} undecided_parts;

undecided_parts instances_left_out(const instance_search *s);

#endif
