/* Searches the regions of a space for a path to a goal. */
#ifndef SONDE_MBT_MACHINES_SEARCH_H
#define SONDE_MBT_MACHINES_SEARCH_H

#include "mbt/machines/reached.h"

typedef struct {
    region_id start;
    uint32_t depth;      /* the most steps that the path may have */
    uint32_t max_visits; /* before giving up */
    bool shortest;       /* otherwise the search heads for the goal, and tries new values first */
    uint32_t goal;       /* or, with `shortest`, NO_INDEX for any that is wanted */
    const bool *wanted;  /* by goal */
    const bool *banned;  /* by move; may be null */
    bool may_refuse;     /* the path may end in an unspecified input */
} search_request;

typedef enum {
    SEARCH_FOUND,
    SEARCH_EXHAUSTED, /* no path of any length exists */
    SEARCH_TOO_DEEP,  /* none exists within the depth */
    SEARCH_GAVE_UP,
} search_outcome;

typedef struct {
    search_outcome outcome;
    uint32_t visits;
    uint32_t goal; /* this and the rest are for SEARCH_FOUND */
    uint32_t length;
    region_id end;
} search_result;

/* A visit that takes much work counts as several, so that limits on visits bound the time. */
static inline uint32_t visits_for_work(const env *e, uint64_t work_before)
{
    return (uint32_t)((e->budget.work - work_before) / (uint64_t)e->options.visit_work);
}

typedef struct searcher searcher;

/* Searches record the regions that they come upon in `known`. */
searcher *searcher_new(space *sp, reached_states *known, const goal_set *goals);

#define NO_PATH UINT32_MAX

/* By location: the fewest transitions to the target, whatever their guards; or NO_PATH. The table
 * lasts until the next call or search. */
const uint32_t *distances_to(searcher *s, uint32_t target);

/* Appends the path to `path`, which grows in the space's pool. */
search_result forward_search(searcher *s, const search_request *request, action_vec *path);

#endif
