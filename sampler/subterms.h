/* Questions about the subterms of a term. */
#ifndef SONDE_SAMPLER_SUBTERMS_H
#define SONDE_SAMPLER_SUBTERMS_H

#include "terms/walk.h"

/* Afterwards, the walker has `seen` all the subterms of the root. */
void visit_subterms(walker *w, term root);

/* The walker only lends its space, and forgets what it has seen. */
bool is_subterm_of(walker *w, term sought, term whole);

/* For each subterm, the one variable that it has: NO_TERM if none, and TRUE_TERM if several. The
 * list must have operands first. */
term_map find_subjects(pool *p, const term_store *ts, const term_vec *subterms);

#endif
