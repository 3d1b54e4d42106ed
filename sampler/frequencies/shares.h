/* Counts how often each target's formula holds in some rows. Leaving out repeated rows can take a
 * target frequency far from the share with which it is drawn. */
#ifndef SONDE_SAMPLER_FREQUENCIES_SHARES_H
#define SONDE_SAMPLER_FREQUENCIES_SHARES_H

#include "terms/problem.h"

typedef struct share_count share_count;

/* It lives in `p`. */
share_count *share_count_new(pool *p, const problem *of);
void share_count_clear(share_count *c);

/* `row` has a value per slot. */
void share_count_add(share_count *c, const value *row);

/* Writes a line for each target frequency that misses its share in `drawn` by more than chance. */
void share_count_write_losses(const share_count *c, const double *drawn, text *out);

/* Writes a line for each whose share in `drawn` is not its own. */
void write_unfitted_shares(const problem *of, const double *drawn, text *out);

#endif
