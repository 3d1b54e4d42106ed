/* What the extensions share for reading a candidate and writing lemmas about it. */
#ifndef SONDE_THEORIES_CANDIDATE_H
#define SONDE_THEORIES_CANDIDATE_H

#include "base/map.h"
#include "terms/build.h"
#include "theories/extension.h"

/* Terms that are forgotten with the scope in which they were added. */
typedef struct {
    term_vec terms;
    index_vec scopes;
} scoped_terms;

static inline void scoped_push(pool *p, scoped_terms *s)
{
    vec_push(p, &s->scopes, s->terms.count);
}

static inline void scoped_pop(scoped_terms *s)
{
    s->terms.count = vec_pop(&s->scopes);
}

static inline enode candidate_class(const theory_host *host, term t)
{
    return egraph_root(host->graph, egraph_node(host->graph, t));
}

static inline bool candidate_holds(theory_host *host, term formula)
{
    return host->value_of(host, formula).index;
}

/* Frees what the last candidate needed, and returns an empty pool for the next. */
pool *candidate_renew(const theory_host *host, pool *old);

/* A lemma in the making: the premises imply a conclusion. */
typedef struct {
    pool *pool;
    theory_host *host;
    term_vec clause;
} implication;

void premise(implication *lemma, term formula);
void premise_equal(implication *lemma, term a, term b);

/* Adds the lemma and starts the next. False if the solver has had it before. */
bool conclude_lemma(implication *lemma, term formula);

/* Numbers values as they come, so that equal values of one sort get one number. */
typedef struct {
    pool *pool;
    arena *scratch;
    map by_hash;
    value_vec values;
    index_vec sorts;
} value_numbers;

uint32_t value_number_find(const value_numbers *n, sort s, value v); /* or MAP_NONE */
uint32_t value_number_of(value_numbers *n, sort s, value v);

#endif
