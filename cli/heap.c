/* Page faults are a third of the time of a short run. Where the system has huge pages to give, the
 * heap uses them, once a run is large enough to pay for the first. */
#define _GNU_SOURCE /* for MADV_HUGEPAGE */

#include "cli/program.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { SMALL_RUN_BYTES = 1 << 20 };

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)

#include <malloc.h>

enum {
    HUGE_PAGE = 2 << 20,
    RESERVED_BYTES = 30 << 20,
    LARGEST_IN_HEAP = 32 << 20, /* the most that the C library allows */
};

/* Marks a stretch of the heap, and gives it back for later blocks to come from. */
static void ask_for_huge_pages(heap_growth *growth)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_IN_HEAP);
    char *reserved = malloc(RESERVED_BYTES);
    if (!reserved)
        return;
    size_t padding = HUGE_PAGE - (uintptr_t)reserved % HUGE_PAGE;
    madvise(reserved + padding, RESERVED_BYTES - padding, MADV_HUGEPAGE);
    growth->padding = realloc(reserved, padding);
}

#else

static void ask_for_huge_pages(heap_growth *growth)
{
    (void)growth;
}

#endif

void *allocate_from_heap(void *user, void *block, size_t old_size, size_t new_size)
{
    heap_growth *growth = user;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    if (growth->bytes < SMALL_RUN_BYTES && new_size > old_size) {
        growth->bytes += new_size - old_size;
        if (growth->bytes >= SMALL_RUN_BYTES)
            ask_for_huge_pages(growth);
    }
    return realloc(block, new_size);
}
