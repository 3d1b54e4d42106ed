/* What is new in each row of a suite: a few of its levels that no earlier row has together. */
#ifndef SONDE_INSTANCES_LISTING_NOVELTY_H
#define SONDE_INSTANCES_LISTING_NOVELTY_H

#include "instances/listing/columns.h"

typedef struct {
    pool *pool;
    const place_columns *found;
    index_vec rows;        /* of levels, one after the other */
    index_vec **rows_with; /* by column and level: where they start in `rows` */
    index_vec alike;
    text words;
} novelty_finder;

novelty_finder novelty_finder_in(pool *p, const place_columns *found);

/* Takes the next row. The words last until the next call. */
const char *novelty_of_row(novelty_finder *f, const uint32_t *levels);

#endif
