/* Works back from a goal, to a path that reaches it or a proof that none does. */
#ifndef SONDE_MBT_MACHINES_BACKWARD_H
#define SONDE_MBT_MACHINES_BACKWARD_H

#include "mbt/machines/reached.h"
#include "mbt/machines/search.h"

typedef struct {
    const way *ways; /* any of them will do; a location may be NO_INDEX */
    uint32_t way_count;
    const term *invariants; /* by location */
    uint32_t depth, max_visits;
} backward_request;

/* SEARCH_FOUND, SEARCH_EXHAUSTED or SEARCH_GAVE_UP. Only the outcome and the visits are set. Unless
 * `path` is null, a path from the initial region is appended to it, in the space's pool. */
search_result backward_search(space *sp, reached_states *known, const backward_request *request,
                              action_vec *path);

#endif
