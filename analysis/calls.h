/* What a call of a recursive function reads beside its operands. The body may mention any variable
 * or function that was declared before it, and neither a walker nor a substitution goes there.
 */
#ifndef SONDE_ANALYSIS_CALLS_H
#define SONDE_ANALYSIS_CALLS_H

#include "terms/walk.h"

static inline bool is_recursive_call(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t));
}

/* Appends the subterms of every body that the call leads to, but for the parameters and for what
 * the walker has yielded before. The walker is between two walks, and `found` grows in its pool. */
void append_called_terms(walker *w, term call, term_vec *found);

#endif
