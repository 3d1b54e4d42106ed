/* The finite domain that a problem gives its declared sorts, as in the search for a finite algebra
 * or a colouring: variables that are stated to differ, and terms that must equal one of them.
 *
 *     (distinct a b c)    (or (= (f a) a) (= (f a) b) (= (f a) c))    (= (f b) c)
 */
#ifndef SONDE_SMT_PREPROCESS_DOMAIN_H
#define SONDE_SMT_PREPROCESS_DOMAIN_H

#include "terms/walk.h"
#include "theories/equality/tables.h"

typedef struct {
    term_vec members;   /* at most MAX_TABLE_VALUES; the facts say that those of one sort differ */
    term_map positions; /* in `members` */
    term_vec subjects;  /* the terms that facts confine to some members */
    term_map confined;  /* for each of those, the `value_mask` of what it can be */
    term_vec others;    /* the facts that do more than confine a term */
} finite_domain;

/* A quick look at the store, before the facts are listed. */
bool may_have_finite_domain(const term_store *ts);

/* The result lives in `p`. False if no fact confines a term to several members. */
bool find_finite_domain(pool *p, term_store *ts, const term_vec *facts, finite_domain *result);

#endif
