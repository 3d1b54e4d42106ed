/* What is left of a claim on an array or object after one item or member, as Brzozowski (1964) did
 * it for regular expressions.
 */
#ifndef SONDE_INSTANCES_LISTING_DERIVATIVES_H
#define SONDE_INSTANCES_LISTING_DERIVATIVES_H

#include "instances/listing/inspector.h"

/* If the item or member has a value in the cell, the others must meet `rest`. */
typedef struct {
    predicate cell;
    claim rest;
} claim_derivative;

typedef vec(claim_derivative) derivative_vec;

/* The cells have instances and share none, and no rest is CLAIM_FALSE. */

/* Indices and lengths in the rest still count from the start of the array. Uniqueness is left to
 * the caller. Each cell lies within `cell`. */
void derive_by_item(inspector *in, claim c, uint32_t index, predicate cell, derivative_vec *out);

/* The rest speaks of the object without that key. */
void derive_by_member(inspector *in, claim c, json_key key, derivative_vec *out);
claim derive_by_absence(inspector *in, claim c, json_key key);

/* After an item that repeats an earlier one. */
claim derive_by_repeat(inspector *in, claim c);

/* Whether a rest holds if nothing more comes. */
bool derivative_accepts(inspector *in, claim c);

/* Appends the cells into which all the claim's predicates on items split the values. */
void split_item_values(inspector *in, const index_vec *atoms, index_vec *cells);

#endif
