/* A child process in a process group of its own, with pipes for its three streams.
 *
 * Nothing here allocates or unwinds. The child is reaped only once its group has been killed, so
 * its id cannot pass to another process before that.
 */
#ifndef SONDE_CLI_PROCESS_H
#define SONDE_CLI_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    int input, output, errors; /* sonde's ends, which do not block; -1 once closed */

    /* A second child, which kills the group when the lifeline closes: however sonde dies. */
    pid_t watchdog;
    int lifeline;
    bool adopts_orphans; /* so that those who leave the group can be killed too */

    bool has_ended;
    int exit_code, fatal_signal; /* once it has ended; the signal is 0 after an exit */
} child_process;

/* Searches PATH as a shell would. Returns 0, or the `errno` that says why it cannot start. */
int process_start(child_process *child, char *const *words);

/* Does not wait. */
bool process_has_ended(child_process *child);

void process_close_stream(int *descriptor);

/* Kills the whole group and the orphans, and closes all streams. */
void process_kill(child_process *child);

#endif
