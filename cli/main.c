/* The `sonde` command as a process: its streams and signals. */
#include "cli/program.h"

#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    /* Nothing is freed: that would only cost time. */
    static env e;
    static char error_buffer[BUFSIZ];
    if (count < 1)
        return STATUS_BAD_INPUT;
    setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
    env_init(&e, NULL, NULL);
    catch_signals(&e);
    program p = {.session.out_is_terminal = isatty(STDOUT_FILENO),
                 .output = STDOUT_FILENO,
                 .notes = stderr,
                 .shows_progress = isatty(STDERR_FILENO)};
    exit_status status = program_run(&p, &e, arguments);
    raise_ending_signal();
    return (int)status;
}
