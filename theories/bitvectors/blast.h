/* Bit-blasting: from terms to nets.
 *
 * The blaster takes bit-vectors, their comparisons, and the connectives in the conditions of their
 * `ite`s. Any other term is *foreign*: it becomes inputs, and is listed for the caller to tie to
 * its own theory. A wide product or division also becomes inputs at first, and gets its circuit
 * only once a candidate has it wrong (refine.c).
 */
#ifndef SONDE_THEORIES_BITVECTORS_BLAST_H
#define SONDE_THEORIES_BITVECTORS_BLAST_H

#include "terms/scoped_map.h"
#include "theories/bitvectors/clauses.h"
#include "theories/bitvectors/datapath.h"
#include "theories/bitvectors/extents.h"

typedef struct {
    net *bus; /* of one net, for a formula */
    bits_extent extent;
} blasted_term;

/* A net of a bus that has been replaced by the constant to which the root fixed it. */
typedef struct {
    net *at;
    net original;
} folded_net;

typedef struct {
    uint32_t gates, buses, postponed, folds;
    arena_mark storage;
} blaster_scope;

typedef struct {
    pool *pool;
    term_store *terms;
    uint64_t eager_cost; /* the most gates of an operator that is not postponed */
    net_graph nets;
    net_encoder *encoder; /* or null; the nets that it has fixed count as constants */
    arena storage;        /* of the buses */
    scoped_map bus_index; /* by term */
    vec(blasted_term) buses;
    vec(folded_net) folds; /* those made in scopes */
    term_vec foreign;      /* for the caller to empty */
    term_vec postponed;    /* operands first */
    map guesses; /* how often such a term was put off; only a guide, so a pop just empties it */
    scoped_map completed; /* the set of those that have their circuit by now */
    vec(blaster_scope) scopes;
    vec(walk_frame) stack;
    struct gate_runs *runs; /* null but in builds with assertions; see audit.c */
} blaster;

/* It must not move afterwards. With UINT64_MAX for `eager_cost`, nothing is postponed. */
void blaster_init(blaster *b, pool *p, term_store *ts, uint64_t eager_cost);

/* The bus of a bit-vector or a formula. It lasts as long as the scope. */
const net *blast(blaster *b, term t);

static inline bool is_blasted(const blaster *b, term t)
{
    return scoped_has(&b->bus_index, t);
}

/* The net that says that a postponed term has its true value. A very large circuit is put off a few
 * more times, with NET_TRUE for the result, while other values are tried for its operands. */
net blaster_complete(blaster *b, term postponed);

void blaster_push(blaster *b);
void blaster_pop(blaster *b);

/* ---- audit.c, in builds with assertions ---- */

/* Whether the bus has the term's value, and the extent holds it, in some runs of the gates. Of a
 * stand-in, only the extent and the constant bits must be right. */
bool circuit_is_right(blaster *b, term t, blasted_term result, bool is_stand_in);

void forget_dead_gates(blaster *b);

/* ---- refine.c ---- */

/* What the candidate gives a term that has been blasted. */
num blasted_value(blaster *b, net_encoder *e, arena *a, term t);

/* Appends the postponed terms that the candidate has wrong. */
void list_wrong_terms(blaster *b, net_encoder *e, arena *a, term_vec *wrong);

#endif
