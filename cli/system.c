/* Hints to Linux and glibc. A short run spends much of its time in the kernel, on page faults and
 * on waiting for a pipe. Elsewhere, and where a hint is refused, nothing changes.
 */
#define _GNU_SOURCE

#include "cli/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE) && !defined(__SANITIZE_ADDRESS__)
#include <malloc.h>

/* A huge page stands for 512 small ones and costs about as much as 25, but it counts as used in
 * full. So the heap gets just one, and only for a file of a size at which that saving shows. */
void prepare_heap(int descriptor)
{
    enum { HUGE_PAGE = 2 << 20, SMALLEST_FILE = 2 << 10, LARGEST_FILE = 512 << 10 };
    static void *volatile filler; /* up to the page's boundary; never touched */
    struct stat file;
    if (filler || fstat(descriptor, &file) != 0 || file.st_size < SMALLEST_FILE ||
        file.st_size > LARGEST_FILE)
        return;
    mallopt(M_TRIM_THRESHOLD, 4 * HUGE_PAGE);
    mallopt(M_MMAP_THRESHOLD, 4 * HUGE_PAGE);
    char *room = malloc((size_t)2 * HUGE_PAGE);
    if (!room)
        return;
    size_t gap = HUGE_PAGE - (uintptr_t)room % HUGE_PAGE;
    madvise(room + gap, HUGE_PAGE, MADV_HUGEPAGE);
    filler = realloc(room, gap);
}
#else
void prepare_heap(int descriptor)
{
    (void)descriptor;
}
#endif

void widen_output_pipe(void)
{
#ifdef F_SETPIPE_SZ
    enum { PIPE_SIZE = 1 << 20 };
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
#endif
}
