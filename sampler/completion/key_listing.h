/* The values that a key can still take beside some given values, as far as they have been listed.
 */
#ifndef SONDE_SAMPLER_COMPLETION_KEY_LISTING_H
#define SONDE_SAMPLER_COMPLETION_KEY_LISTING_H

#include "sampler/completion/excerpt.h"
#include "sampler/enumerate/enumerator.h"

typedef struct {
    arena *data;
    index_vec slots;      /* the free ones of the key */
    value_vec candidates; /* a value for each of the slots, in turn */
    int64_t credit;       /* ticks that may be spent on listing */
    bool is_relied_on;    /* draws find nothing new, so candidates are taken before it is whole */

    pool *source_pool; /* null once the list is whole, */
    const problem *source_problem;
    enumerator *source;
    bool is_endless;      /* and then: longer strings would give more, */
    const char *omission; /* or other characters */
} key_listing;

/* Lists the first `count` of the chosen slots. It lives in the arena and its pool. */
key_listing *key_listing_new(arena *data, const problem *whole, const problem_selection *chosen,
                             uint32_t count, const sample_request *request);

static inline bool key_listing_is_whole(const key_listing *l)
{
    return l->source_pool == NULL;
}

static inline uint32_t key_listing_count(const key_listing *l)
{
    return l->candidates.count / l->slots.count;
}

/* Writes the next values into their slots of `row`. False if that makes the list whole. */
bool key_listing_advance(key_listing *l, value *row);

/* These copy a candidate from a row, and into one. */
void key_listing_keep(key_listing *l, const value *row);
void key_listing_load(const key_listing *l, uint32_t index, value *row);

/* The last candidate takes its place. */
void key_listing_remove(key_listing *l, uint32_t index);

#endif
