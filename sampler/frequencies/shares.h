/* Counts how often each target's formula holds in some rows. Leaving out repeated rows can take a
 * target frequency far from the share with which it is drawn. */
#ifndef SONDE_SAMPLER_FREQUENCIES_SHARES_H
#define SONDE_SAMPLER_FREQUENCIES_SHARES_H

#include "terms/problem.h"

/* A share that is off by no more than this is kept. */
#define SHARE_TOLERANCE 0.01

typedef struct share_count share_count;

/* It lives in `p`. */
share_count *share_count_new(pool *p, const problem *of);
void share_count_clear(share_count *c);

/* `row` has a value per slot. */
void share_count_add(share_count *c, const value *row);

/* Writes a line for each target frequency that misses its share in `drawn` by more than chance. */
void share_count_write_losses(const share_count *c, const double *drawn, text *out);

/* Writes that a target frequency has this share instead of its own, with no line end. */
void write_missed_share(text *out, const target_frequency *t, double share);

#endif
