/* Keeps *keys* unique: some slots that together never repeat.
 *
 * A row whose key has come before is drawn again. Once that happens many times on end, the unused
 * values of the key are listed, with as much work as the repeats waste. When the list is whole, a
 * row that repeats the key takes one of them at random and is completed, so the last values cost no
 * more than the first. An empty list proves that the key has run out.
 *
 * Rows are taken in order, and none is taken back. So where the rules tie keys to each other or to
 * given values, they may run out before the most rows that another order would allow.
 */
#ifndef SONDE_SAMPLER_COMPLETION_KEYS_H
#define SONDE_SAMPLER_COMPLETION_KEYS_H

#include "sampler/sampler.h"

typedef struct unique_key {
    index_vec slots;
    index_vec presences; /* those of the slots that, if false, let a row repeat the key */
    const char *name;    /* null for the whole row */
} unique_key;

#define NO_UNIQUE_KEY UINT32_MAX

typedef struct {
    answer answer;
    uint32_t key; /* after ANSWER_UNSAT: the one that has run out, or NO_UNIQUE_KEY if no row fits
                     at all */
    const char *reason; /* after ANSWER_UNKNOWN */

    /* If a key has run out, it may have further values that sonde does not list: */
    bool needs_longer_strings;
    const char *omission; /* a line on characters that are left out, or null */

    bool is_repeat; /* the key has not run out: the row gives the values of an earlier one */
} key_outcome;

typedef struct key_keeper key_keeper;

/* In a child pool of `parent`. The problem and the keys must outlive it, as for a completer. Rows
 * that are given nothing come from `plain`, unless that is null. */
key_keeper *keeper_new(pool *parent, const problem *p, const unique_key *keys, uint32_t count,
                       const sample_request *request, sampler *plain);
void keeper_free(key_keeper *k);

/* Announces the next of some rows that are then drawn in this order, so that none takes a key that
 * a later one gives whole. It may overwrite the slots that are not given. */
void keeper_reserve(key_keeper *k, const bool *is_given, value *row);

/* As `completer_draw`. `is_given` is null if nothing is. Without keys the row has this number; with
 * them, it depends on all before it. */
key_outcome keeper_draw(key_keeper *k, const bool *is_given, uint64_t number, value *row);

/* Whether some row had to be drawn again. */
bool keeper_has_dropped(const key_keeper *k);

/* Those of its completer. */
const char *keeper_warnings(key_keeper *k);

#endif
