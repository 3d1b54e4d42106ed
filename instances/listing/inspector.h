/* Takes claims apart, and evaluates them on a value: what `min`, `max`, `enumerate` and `cover`
 * share.
 *
 * Recursion is on the nesting of a claim and of a value, which the schema's limits bound.
 */
#ifndef SONDE_INSTANCES_LISTING_INSPECTOR_H
#define SONDE_INSTANCES_LISTING_INSPECTOR_H

#include "instances/instance_rows.h"
#include "instances/scalars/scalars.h"

typedef struct {
    pool *pool;
    env *env;
    const instance_question *question;
    claim_store *claims;
    scalar_store *scalars;
    arena data;
    const char *doubt; /* why some question was left undecided; or null */
} inspector;

/* In the question's pool. */
inspector *inspector_new(const instance_question *q);

/* Gives each line of the text as a note. */
void inspector_note_lines(const inspector *in, text *lines);

/* Whether there is known to be an instance. An unknown answer sets `doubt`. */
bool inspect_exists(inspector *in, predicate p);

/* Some instance; or null, in the same way. */
const datum *inspect_witness(inspector *in, predicate p);

/* An opaque atom counts as false, and sets `doubt`. */
bool inspect_claim(inspector *in, claim c, const datum *given);
bool inspect_predicate(inspector *in, predicate p, const datum *given);

/* Whether an atom of kind CLAIM_MEMBERS speaks of the key, or may. The latter sets `doubt`. */
bool inspect_applies_to_key(inspector *in, const claim_node *members, json_key key);

/* Appends each atom of the claim once, without its sign. */
void claim_collect_atoms(inspector *in, claim c, index_vec *atoms);

/* Appends claims that are no conjunctions, and that together say the same. */
void claim_collect_conjuncts(inspector *in, claim c, index_vec *conjuncts);

/* The claim with what `replace` gives for each unsigned atom. */
typedef claim (*atom_replacer)(void *user, claim atom);
claim claim_rewrite(inspector *in, claim c, atom_replacer replace, void *user);

/* That an object has the key, with a value that meets the predicate. */
claim claim_has_member(inspector *in, json_key key, predicate p);

/* That an object has no keys but these. */
claim claim_only_keys(inspector *in, const index_vec *keys);

/* Null if the datum is no object, or lacks the key. */
const datum *member_with_key(const inspector *in, const datum *given, json_key key);

/* 0 for a scalar and for what is empty. */
uint32_t height_of_datum(const datum *given);

#endif
