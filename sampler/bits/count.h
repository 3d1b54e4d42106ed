/* Counts the solutions of a logic exactly. Those that differ only in hidden inputs count as one. */
#ifndef SONDE_SAMPLER_BITS_COUNT_H
#define SONDE_SAMPLER_BITS_COUNT_H

#include "sampler/bits/logic.h"

/* Of a logic that has been reduced. False if the quota runs out. */
bool logic_count(const bit_logic *l, work_quota quota, arena *a, num *total);

#endif
