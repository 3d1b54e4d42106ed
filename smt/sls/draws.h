/* Random numbers of any size from intervals. A real is drawn as a decimal. */
#ifndef SONDE_SMT_SLS_DRAWS_H
#define SONDE_SMT_SLS_DRAWS_H

#include "base/random.h"
#include "smt/sls/interval.h"

typedef enum {
    DRAW_EVEN,   /* each number is as likely as another */
    DRAW_EDGED,  /* the same, but for an edge or a round number now and then */
    DRAW_VARIED, /* and small magnitudes come up too */
} draw_style;

/* Every integer up to `greatest` can come, and each length in bits is as likely as another. */
num draw_distance(arena *a, rng *r, num greatest);

/* From integers between finite ends. `unit` is the one that stands for the number 1. */
num draw_integer(arena *a, rng *r, interval from, num unit, draw_style style);

/* The interval is not empty, and has closed ends if it is `whole`. An endless one is cut where it
 * has grown well past `beside`. */
num draw_number(arena *a, rng *r, interval from, bool whole, draw_style style, num beside);

/* The same, at a distance of any magnitude from the member that is nearest to `beside`. */
num draw_near(arena *a, rng *r, interval from, bool whole, num beside);

/* One of the intervals of a set that is not empty. In the uneven styles, all the wide ones are
 * about equally likely, and a narrow one gets no more than a small share for each of its numbers.
 */
interval draw_interval(rng *r, interval_set from, bool whole, draw_style style);

#endif
