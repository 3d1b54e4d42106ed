/* Counts the solutions of a part by taking it apart, as a model counter does (Bayardo and
 * Pehoushek, 2000): columns that others define are dropped, independent groups multiply, and the
 * cases of a length, flag or label add up. What is left goes to a cursor.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_COUNTER_H
#define SONDE_SAMPLER_ENUMERATE_COUNTER_H

#include "sampler/engine.h"

/* Whether the part has only sorts that the counter knows, and strings over the usual alphabet. */
bool counter_suits(pool *p, const part *of);

/* Over all of a part's variables, which have finitely many values. False if the quota runs out. */
bool count_by_parts(pool *p, const part *of, work_quota quota, arena *a, num *total);

#endif
