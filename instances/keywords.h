/* What keywords.c and unevaluated.c share. */
#ifndef SONDE_INSTANCES_KEYWORDS_H
#define SONDE_INSTANCES_KEYWORDS_H

#include "instances/claims.h"

static inline bool keyword_is_ignored(const claim_store *st, const schema_keyword *k)
{
    return st->is_ignored && st->is_ignored[k->id];
}

/* CLAIM_TRUE for a null node. */
claim claim_of_node(claim_store *st, const schema_node *node, json_type type);

claim claim_has_key(claim_store *st, const char *name, uint32_t length);

/* The strings that the pattern of `pattern` or `patternProperties` matches. It is opaque if sonde
 * cannot honour that. */
claim claim_of_pattern(claim_store *st, const schema_keyword *k);

/* For `unevaluatedItems` or `unevaluatedProperties` in this node, and a value of its type. */
claim claim_of_unevaluated(claim_store *st, const schema_node *node, const schema_keyword *k);

#endif
