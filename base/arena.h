/* An arena hands out blocks that never move and are given back in bulk: all of them, or all since
 * a mark. It holds immutable data such as big numbers, strings and the operands of terms.
 */
#ifndef SONDE_BASE_ARENA_H
#define SONDE_BASE_ARENA_H

#include "base/pool.h"

/* GCC and Clang announce AddressSanitizer differently. */
#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER 1
#endif
#endif

/* Under it, blocks lie apart, and what is not handed out may not be touched. */
#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define ARENA_GAP 8
#define arena_forbid(bytes, size) ASAN_POISON_MEMORY_REGION(bytes, size)
#define arena_allow(bytes, size) ASAN_UNPOISON_MEMORY_REGION(bytes, size)
#else
#define ARENA_GAP 0
#define arena_forbid(bytes, size) ((void)0)
#define arena_allow(bytes, size) ((void)0)
#endif

typedef struct {
    pool *pool;
    struct arena_block *block; /* the newest; each links to the one before */
    char *cursor, *end;
    size_t held; /* bytes in all blocks, for owners that compact when it has grown */
} arena;

typedef struct {
    struct arena_block *block;
    char *cursor;
} arena_mark;

static inline arena arena_in(pool *p)
{
    return (arena){.pool = p};
}

void *arena_alloc_slowly(arena *a, size_t size);

/* Aligned to 8 bytes, and not zeroed. */
static inline void *arena_alloc(arena *a, size_t size)
{
    size_t taken = (size + ARENA_GAP + 7) & ~(size_t)7;
    void *block = a->cursor;
    if (taken >= (uintptr_t)a->end - (uintptr_t)a->cursor)
        block = arena_alloc_slowly(a, taken);
    else
        a->cursor += taken;
    arena_allow(block, size);
    return block;
}

#define arena_array(a, type, count) ((type *)arena_alloc(a, sizeof(type) * (size_t)(count)))

void *arena_copy(arena *a, const void *data, size_t size);

/* Copies `length` bytes and adds a terminating zero. */
char *arena_string(arena *a, const char *bytes, size_t length);

static inline arena_mark arena_here(const arena *a)
{
    return (arena_mark){a->block, a->cursor};
}

void arena_rewind(arena *a, arena_mark mark);

/* Empties the arena and keeps its newest block for reuse. Earlier marks become invalid. */
void arena_clear(arena *a);

/* Empties the arena and gives every block back to the pool. */
void arena_free(arena *a);

#endif
