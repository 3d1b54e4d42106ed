#include "base/arena.h"

#include <string.h>

enum { FIRST_BLOCK_SIZE = 512, LARGEST_USUAL_BLOCK = 256 * 1024 };

typedef struct arena_block {
    struct arena_block *previous;
    size_t size; /* with this header */
} arena_block;

static void enter_block(arena *a, arena_block *block, char *cursor)
{
    a->block = block;
    a->cursor = cursor;
    a->end = block ? (char *)block + block->size : NULL;
}

void *arena_alloc_slowly(arena *a, size_t size)
{
    size_t block_size = FIRST_BLOCK_SIZE;
    while (block_size <= a->held && block_size < LARGEST_USUAL_BLOCK)
        block_size *= 2;
    if (block_size < size + sizeof(arena_block))
        block_size = size + sizeof(arena_block);
    arena_block *block = pool_alloc(a->pool, block_size);
    *block = (arena_block){a->block, block_size};
    arena_forbid(block + 1, block_size - sizeof *block);
    a->held += block_size;
    enter_block(a, block, (char *)(block + 1) + size);
    return block + 1;
}

void *arena_copy(arena *a, const void *data, size_t size)
{
    void *copy = arena_alloc(a, size);
    return size > 0 ? memcpy(copy, data, size) : copy;
}

char *arena_string(arena *a, const char *bytes, size_t length)
{
    char *copy = arena_alloc(a, length + 1);
    if (length > 0)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

static void release_blocks(arena *a, arena_block *newest, const arena_block *kept)
{
    for (arena_block *block = newest, *previous; block != kept; block = previous) {
        previous = block->previous;
        a->held -= block->size;
        arena_allow(block, block->size);
        pool_release(a->pool, block, block->size);
    }
}

void arena_rewind(arena *a, arena_mark mark)
{
    release_blocks(a, a->block, mark.block);
    enter_block(a, mark.block, mark.cursor);
    arena_forbid(a->cursor, (uintptr_t)a->end - (uintptr_t)a->cursor);
}

void arena_clear(arena *a)
{
    if (!a->block)
        return;
    release_blocks(a, a->block->previous, NULL);
    a->block->previous = NULL;
    a->cursor = (char *)(a->block + 1);
    arena_forbid(a->cursor, (size_t)(a->end - a->cursor));
}

void arena_free(arena *a)
{
    arena_rewind(a, (arena_mark){0});
}
