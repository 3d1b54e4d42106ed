#include "base/random.h"

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t split_mix(uint64_t *counter)
{
    uint64_t z = *counter += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

rng rng_seeded(uint64_t seed, uint64_t stream)
{
    uint64_t counter = split_mix(&seed) ^ stream;
    counter = split_mix(&counter);
    rng r;
    for (int i = 0; i < 4; i++)
        r.state[i] = split_mix(&counter);
    return r;
}

static num random_bits(arena *a, rng *r, uint32_t count)
{
    enum { STEP = 62 };
    num drawn = NUM_ZERO;
    while (count > 0) {
        uint32_t step = count < STEP ? count : STEP;
        num low = num_of((int64_t)(rng_bits(r) >> (64 - step)));
        drawn = num_add_product(a, low, drawn, num_of((int64_t)1 << step));
        count -= step;
    }
    return drawn;
}

num rng_num_below(arena *a, rng *r, num bound)
{
    if (num_is_small_int(bound))
        return num_of((int64_t)rng_below(r, (uint64_t)bound.top));
    for (;;) {
        num drawn = random_bits(a, r, num_bits(bound));
        if (num_less(drawn, bound))
            return drawn;
    }
}
