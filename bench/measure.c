/* measure SECONDS PROGRAM [ARGUMENT...]
 *
 * Runs a program for at most that long, and then writes a last line to standard error: its wall and
 * CPU seconds, its peak memory in KB, and its exit status, or minus the signal that ended it. A
 * child inherits its parent's peak, so this cannot be measured from a process as large as Python.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static double seconds_of(struct timeval t)
{
    return (double)t.tv_sec + (double)t.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)strtoul(argv[1], NULL, 10));
        execvp(argv[2], argv + 2);
        _exit(CANNOT_RUN);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return EXIT_FAILURE;
    double wall = now() - start;
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    fprintf(stderr, "\n%f %f %ld %d\n", wall, seconds_of(used.ru_utime) + seconds_of(used.ru_stime),
            used.ru_maxrss, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    return EXIT_SUCCESS;
}
