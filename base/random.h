/* Random bits: xoshiro256** (Blackman and Vigna, 2021), the same on every machine. */
#ifndef SONDE_BASE_RANDOM_H
#define SONDE_BASE_RANDOM_H

#include "base/num.h"

typedef struct {
    uint64_t state[4];
} rng;

/* Different streams of one seed are independent. */
rng rng_seeded(uint64_t seed, uint64_t stream);

static inline uint64_t rotate_left(uint64_t bits, int by)
{
    return bits << by | bits >> (64 - by);
}

static inline uint64_t rng_bits(rng *r)
{
    uint64_t *s = r->state;
    uint64_t result = rotate_left(s[1] * 5, 7) * 9;
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate_left(s[3], 45);
    return result;
}

/* Exactly uniform in [0, bound), for a positive bound (Lemire, 2019). */
static inline uint64_t rng_below(rng *r, uint64_t bound)
{
    uint128 scaled = (uint128)rng_bits(r) * bound;
    if ((uint64_t)scaled < bound) {
        uint64_t surplus = -bound % bound;
        while ((uint64_t)scaled < surplus)
            scaled = (uint128)rng_bits(r) * bound;
    }
    return (uint64_t)(scaled >> 64);
}

static inline bool rng_flip(rng *r)
{
    return rng_bits(r) >> 63;
}

/* Uniform in [0, 1). */
static inline double rng_unit(rng *r)
{
    return (double)(rng_bits(r) >> 11) * 0x1p-53;
}

/* Exactly uniform in [0, bound), for a positive integer of any size. */
num rng_num_below(arena *a, rng *r, num bound);

#endif
