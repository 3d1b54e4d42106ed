#include "base/pool.h"

#include "base/env.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 16,
    LARGEST_SMALL_BLOCK = SMALLEST_BLOCK << (POOL_SIZE_CLASSES - 1),
    CHUNK_SIZE = 32 * 1024,
    MAX_SPARE_CHUNKS = 32,
};

typedef struct pool_chunk {
    _Alignas(16) struct pool_chunk *next;
    size_t size;
} pool_chunk;

typedef struct pool_block {
    _Alignas(16) struct pool_block *previous;
    struct pool_block *next;
    size_t size; /* with this header */
} pool_block;

/* ---- The caller's allocator ---- */

static void *reallocate(env *e, void *block, size_t old_size, size_t new_size)
{
    memory *m = &e->memory;
    if (m->limit && new_size > old_size && m->used + (new_size - old_size) > m->limit)
        env_fail(e, FAILURE_MEMORY, "memory limit");
    void *moved = m->allocate(m->user, block, old_size, new_size);
    if (!moved)
        env_fail(e, FAILURE_MEMORY, "out of memory");
    limits_poll_soon(e); /* filling fresh memory takes time that no tick counts */
    m->used += new_size - old_size;
    if (m->used > m->peak)
        m->peak = m->used;
    return moved;
}

static void deallocate(memory *m, void *block, size_t size)
{
    m->allocate(m->user, block, size, 0);
    m->used -= size;
}

/* ---- Chunks ---- */

static pool_chunk *take_chunk(env *e, size_t size)
{
    memory *m = &e->memory;
    pool_chunk *chunk = m->spare_chunks;
    if (chunk && size == CHUNK_SIZE) {
        m->spare_chunks = chunk->next;
        m->spare_count--;
    } else {
        chunk = reallocate(e, NULL, 0, size);
    }
    *chunk = (pool_chunk){.size = size};
    return chunk;
}

static void return_chunk(memory *m, pool_chunk *chunk)
{
    if (chunk->size != CHUNK_SIZE || m->spare_count >= MAX_SPARE_CHUNKS) {
        deallocate(m, chunk, chunk->size);
        return;
    }
    chunk->next = m->spare_chunks;
    m->spare_chunks = chunk;
    m->spare_count++;
}

void memory_trim(memory *m)
{
    for (pool_chunk *chunk; (chunk = m->spare_chunks);) {
        m->spare_chunks = chunk->next;
        deallocate(m, chunk, chunk->size);
    }
    m->spare_count = 0;
}

/* ---- Pools ---- */

/* A pool lives at the start of its first chunk. */
pool *pool_new_root(env *e)
{
    size_t header = sizeof(pool_chunk) + (sizeof(pool) + 15) / 16 * 16;
    pool_chunk *chunk = take_chunk(e, e->memory.separate_blocks ? header : CHUNK_SIZE);
    pool *p = (pool *)(chunk + 1);
    *p = (pool){.env = e, .chunks = chunk};
    p->cursor = (char *)chunk + header;
    p->end = (char *)chunk + chunk->size;
    return p;
}

pool *pool_new(pool *parent)
{
    pool *p = pool_new_root(parent->env);
    p->parent = parent;
    p->next = parent->first_child;
    if (p->next)
        p->next->previous = p;
    parent->first_child = p;
    return p;
}

pool *pool_annex(pool *p)
{
    if (!p->annex) {
        p->annex = malloc(sizeof *p->annex);
        if (!p->annex)
            env_fail(p->env, FAILURE_MEMORY, "out of memory");
        env_init(p->annex, NULL, NULL);
        pool_free(env_new_pool(p->annex)); /* which makes the root */
    }
    return p->annex->root;
}

static void free_childless(pool *p)
{
    if (p->annex) {
        env_destroy(p->annex);
        free(p->annex);
    }
    if (p->previous)
        p->previous->next = p->next;
    else if (p->parent)
        p->parent->first_child = p->next;
    if (p->next)
        p->next->previous = p->previous;

    memory *m = &p->env->memory;
    for (pool_block *block = p->large_blocks, *next; block; block = next) {
        next = block->next;
        deallocate(m, block, block->size);
    }
    for (pool_chunk *chunk = p->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        return_chunk(m, chunk);
    }
}

void pool_free(pool *p)
{
    for (pool *at = p; at;) {
        while (at->first_child)
            at = at->first_child;
        pool *next = at == p ? NULL : at->parent;
        free_childless(at);
        at = next;
    }
}

/* ---- Blocks ---- */

static bool is_small(const pool *p, size_t size)
{
    return size <= LARGEST_SMALL_BLOCK && !p->env->memory.separate_blocks;
}

/* Class k holds blocks of 16 << k bytes. */
static unsigned size_class(size_t size)
{
    return size <= SMALLEST_BLOCK ? 0 : 60 - (unsigned)__builtin_clzll(size - 1);
}

/* Makes the neighbours of a block point to where it now is. */
static void relink(pool *p, pool_block *block)
{
    *(block->previous ? &block->previous->next : &p->large_blocks) = block;
    if (block->next)
        block->next->previous = block;
}

static void *resize_large(pool *p, pool_block *old, size_t size)
{
    if (size > SIZE_MAX / 2)
        env_fail(p->env, FAILURE_MEMORY, "out of memory");
    size += sizeof(pool_block);
    bool is_new = !old;
    pool_block *block = reallocate(p->env, old, is_new ? 0 : old->size, size);
    if (is_new)
        *block = (pool_block){.next = p->large_blocks};
    block->size = size;
    relink(p, block);
    return block + 1;
}

static void add_chunk(pool *p)
{
    pool_chunk *chunk = take_chunk(p->env, CHUNK_SIZE);
    chunk->next = p->chunks;
    p->chunks = chunk;
    p->cursor = (char *)(chunk + 1);
    p->end = (char *)chunk + CHUNK_SIZE;
}

void *pool_alloc(pool *p, size_t size)
{
    if (!is_small(p, size))
        return resize_large(p, NULL, size);
    unsigned k = size_class(size);
    void *block = p->free_blocks[k];
    if (block) {
        memcpy(&p->free_blocks[k], block, sizeof block);
        return block;
    }
    size = (size_t)SMALLEST_BLOCK << k;
    if (size > (size_t)(p->end - p->cursor))
        add_chunk(p);
    block = p->cursor;
    p->cursor += size;
    return block;
}

void *pool_alloc_zero(pool *p, size_t size)
{
    return memset(pool_alloc(p, size), 0, size);
}

void pool_release(pool *p, void *block, size_t size)
{
    if (!block)
        return;
    if (is_small(p, size)) {
        void **list = &p->free_blocks[size_class(size)];
        memcpy(block, list, sizeof *list);
        *list = block;
        return;
    }
    pool_block *large = (pool_block *)block - 1;
    *(large->previous ? &large->previous->next : &p->large_blocks) = large->next;
    if (large->next)
        large->next->previous = large->previous;
    deallocate(&p->env->memory, large, large->size);
}

void *pool_resize(pool *p, void *block, size_t old_size, size_t new_size)
{
    if (!block)
        return pool_alloc(p, new_size);
    if (!is_small(p, old_size) && !is_small(p, new_size))
        return resize_large(p, (pool_block *)block - 1, new_size);
    void *moved = pool_alloc(p, new_size);
    memcpy(moved, block, old_size < new_size ? old_size : new_size);
    pool_release(p, block, old_size);
    return moved;
}
