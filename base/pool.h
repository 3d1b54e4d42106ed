/* A pool owns memory. Freeing it frees its blocks and its child pools, so a structure that keeps
 * everything in a pool of its own needs no destructor and cannot leak.
 *
 * Small blocks are cut from chunks that the environment recycles, so a warm context solves a small
 * problem without calling the allocator. Allocation never returns null: it unwinds (see env.h).
 */
#ifndef SONDE_BASE_POOL_H
#define SONDE_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct env env;

/* Resizes a block as `realloc` does. A null block allocates, and a new size of 0 frees. */
typedef void *(*allocate_fn)(void *user, void *block, size_t old_size, size_t new_size);

typedef struct {
    allocate_fn allocate;
    void *user;
    size_t used, peak;
    size_t limit; /* in bytes, or 0 */
    struct pool_chunk *spare_chunks;
    uint32_t spare_count;
    bool separate_blocks; /* each block comes from the allocator: for sanitizers and fault tests */
} memory;

enum { POOL_SIZE_CLASSES = 10 };

typedef struct pool {
    env *env;
    struct pool *parent, *first_child, *previous, *next;
    struct pool_chunk *chunks;
    struct pool_block *large_blocks;
    char *cursor, *end; /* what is left of the newest chunk */
    void *free_blocks[POOL_SIZE_CLASSES];
    env *annex; /* or null; see `pool_annex` */
} pool;

pool *pool_new(pool *parent);
pool *pool_new_root(env *e);
void pool_free(pool *p);

/* For the checkers of a build with assertions, which must leave no mark on what they watch: a pool
 * in an environment of its own, with its own work, counters and guards, no limits, and the C
 * library's allocator. It is the same pool at each call, and is freed with `p`. A failure in it
 * that no guard of its own catches is a failed assertion. */
pool *pool_annex(pool *p);

/* Blocks are aligned to 16 bytes. The caller remembers their sizes. */
void *pool_alloc(pool *p, size_t size);
void *pool_alloc_zero(pool *p, size_t size);
void *pool_resize(pool *p, void *block, size_t old_size, size_t new_size);
void pool_release(pool *p, void *block, size_t size);

/* Zeroed objects. */
#define pool_make(p, type) ((type *)pool_alloc_zero(p, sizeof(type)))
#define pool_array(p, type, count) ((type *)pool_alloc_zero(p, sizeof(type) * (size_t)(count)))

/* Gives the recycled chunks back to the allocator. */
void memory_trim(memory *m);

#endif
