/* The entry points of libFuzzer. `--target=NAME` picks the harness; see `run`. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The limits allow an input some hundredths of a second, so this is a loop that is not charged. */
enum { TOLERATED_SECONDS = 3 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const fuzz_target *target;
static env own;
static piece words;

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    for (int i = 1; i < *count; i++)
        for (const fuzz_target *t = fuzz_targets; t->name; t++)
            if (strncmp((*arguments)[i], "--target=", strlen("--target=")) == 0 &&
                strcmp((*arguments)[i] + strlen("--target="), t->name) == 0)
                target = t;
    if (!target) {
        fputs("expected --target=NAME\n", stderr);
        exit(2);
    }
    env_init(&own, NULL, NULL);
    words = target_words(env_new_pool(&own), target);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    clock_t start = clock();
    trial_run(target, (piece){(const char *)data, size}, 0);
    if (clock() - start > TOLERATED_SECONDS * CLOCKS_PER_SEC) {
        fputs("BROKEN PROMISE: every long loop counts its work\n", stderr);
        abort();
    }
    return 0;
}

static size_t mutate_into(uint8_t *into, size_t capacity, piece original, piece donor, rng *r)
{
    text edited = text_in(env_new_pool(&own));
    mutate(r, original, donor, &edited);
    size_t size = edited.length < capacity ? edited.length : capacity;
    memcpy(into, edited.bytes, size);
    pool_free(edited.pool);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    rng r = rng_seeded(seed, 0);
    if (target->run == fuzz_api || rng_below(&r, 5) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    piece original = {(const char *)data, size};
    return mutate_into(data, capacity, original, rng_flip(&r) ? original : words, &r);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *into, size_t capacity, unsigned seed)
{
    rng r = rng_seeded(seed, 0);
    return mutate_into(into, capacity, (piece){(const char *)data, size},
                       (piece){(const char *)other, other_size}, &r);
}
