#include "theories/candidate.h"

pool *candidate_renew(const theory_host *host, pool *old)
{
    if (old)
        pool_free(old);
    return pool_new(host->pool);
}

void premise(implication *lemma, term formula)
{
    term negation = term_not(lemma->host->terms, formula);
    if (negation != FALSE_TERM)
        vec_push(lemma->pool, &lemma->clause, negation);
}

void premise_equal(implication *lemma, term a, term b)
{
    if (a != b)
        premise(lemma, term_eq(lemma->host->terms, a, b));
}

bool conclude_lemma(implication *lemma, term formula)
{
    vec_push(lemma->pool, &lemma->clause, formula);
    term clause = term_any(lemma->host->terms, lemma->clause.items, lemma->clause.count);
    lemma->clause.count = 0;
    return clause != TRUE_TERM && lemma->host->add_lemma(lemma->host, clause);
}

uint32_t value_number_find(const value_numbers *n, sort s, value v)
{
    map_cursor cursor = map_find(&n->by_hash, hash_mix(value_hash(v), s));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        if (n->sorts.items[i] == s && value_equal(n->scratch, n->values.items[i], v))
            return i;
    }
    return MAP_NONE;
}

uint32_t value_number_of(value_numbers *n, sort s, value v)
{
    uint32_t known = value_number_find(n, s, v);
    if (known != MAP_NONE)
        return known;
    map_add(n->pool, &n->by_hash, hash_mix(value_hash(v), s), n->values.count);
    vec_push(n->pool, &n->values, v);
    vec_push(n->pool, &n->sorts, s);
    return n->values.count - 1;
}
