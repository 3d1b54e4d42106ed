#include "cli/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

extern char **environ;

enum { READ_END, WRITE_END };
enum { STREAM_COUNT = 3 };

void process_close_stream(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* Neither end is inherited, or takes the number of a standard stream that sonde lacks. */
static int open_private_pipe(int ends[2])
{
    int made[2];
    if (pipe(made) != 0)
        return errno;
    int error = 0;
    for (int i = READ_END; i <= WRITE_END; i++) {
        ends[i] = fcntl(made[i], F_DUPFD_CLOEXEC, STREAM_COUNT);
        if (ends[i] < 0)
            error = errno;
        close(made[i]);
    }
    return error;
}

static int spawn_in_group(pid_t *id, char *const *words, const int streams[STREAM_COUNT])
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawnattr_init(&attributes);
    if (!error) {
        sigset_t ignored_by_sonde;
        sigemptyset(&ignored_by_sonde);
        sigaddset(&ignored_by_sonde, SIGPIPE);
        posix_spawnattr_setsigdefault(&attributes, &ignored_by_sonde);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
        error = posix_spawnp(id, words[0], &actions, &attributes, words, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* It leaves sonde's group, so that a signal to that does not end it too. */
static _Noreturn void watch_lifeline(child_process *child, int watched)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    int held[] = {STDIN_FILENO,  STDOUT_FILENO, STDERR_FILENO,  child->input,
                  child->output, child->errors, child->lifeline};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        close(held[i]);
    char byte;
    while (read(watched, &byte, 1) < 0 && errno == EINTR)
        continue;
    kill(-child->id, SIGKILL);
    _exit(0);
}

static int start_watchdog(child_process *child)
{
    int ends[2] = {-1, -1};
    int error = open_private_pipe(ends);
    child->lifeline = ends[WRITE_END];
    if (!error) {
        child->watchdog = fork();
        if (child->watchdog == 0)
            watch_lifeline(child, ends[READ_END]);
        error = child->watchdog < 0 ? errno : 0;
    }
    process_close_stream(&ends[READ_END]);
    return error;
}

/* On Linux, orphans among the child's descendants become sonde's children. Not if sonde has been
 * handed children by an `exec`, since theirs could not be told apart. */
static bool adopt_orphans(void)
{
#ifdef __linux__
    siginfo_t info;
    bool is_childless = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
    return is_childless && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
#else
    return false;
#endif
}

int process_start(child_process *child, char *const *words)
{
    /* If it were ignored, the system would reap the child and drop its status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    int pipes[STREAM_COUNT][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    int error = 0;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        error = open_private_pipe(pipes[i]);
    *child = (child_process){.input = pipes[STDIN_FILENO][WRITE_END],
                             .output = pipes[STDOUT_FILENO][READ_END],
                             .errors = pipes[STDERR_FILENO][READ_END],
                             .lifeline = -1,
                             .adopts_orphans = adopt_orphans()};
    int theirs[] = {pipes[STDIN_FILENO][READ_END], pipes[STDOUT_FILENO][WRITE_END],
                    pipes[STDERR_FILENO][WRITE_END]};
    pid_t id = 0;
    if (!error)
        error = spawn_in_group(&id, words, theirs);
    for (int i = 0; i < STREAM_COUNT; i++)
        process_close_stream(&theirs[i]);
    if (!error) {
        child->id = id;
        fcntl(child->input, F_SETFL, O_NONBLOCK);
        fcntl(child->output, F_SETFL, O_NONBLOCK);
        fcntl(child->errors, F_SETFL, O_NONBLOCK);
        error = start_watchdog(child);
    }
    if (error)
        process_kill(child);
    return error;
}

static void reap_orphans(const child_process *child)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0 ||
            info.si_pid == child->id || info.si_pid == child->watchdog)
            return;
        waitpid(info.si_pid, NULL, 0);
    }
}

bool process_has_ended(child_process *child)
{
    if (child->adopts_orphans)
        reap_orphans(child);
    siginfo_t info = {0};
    if (child->has_ended ||
        waitid(P_PID, (id_t)child->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
        return child->has_ended;
    if (info.si_code == CLD_EXITED)
        child->exit_code = info.si_status;
    else
        child->fatal_signal = info.si_status;
    child->has_ended = true;
    return true;
}

/* False if there is none, or it is another user's. */
static bool kill_and_reap(pid_t id)
{
    if (id <= 0 || kill(id, SIGKILL) != 0)
        return false;
    while (waitpid(id, NULL, 0) < 0 && errno == EINTR)
        continue;
    return true;
}

/* Returns 0 if sonde has no child, or cannot tell. */
static pid_t some_child(void)
{
    char path[64], listed[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/children", (long)getpid());
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0 && read(file, listed, sizeof listed - 1) > 0;
    process_close_stream(&file);
    return is_read ? (pid_t)strtol(listed, NULL, 10) : 0;
}

void process_kill(child_process *child)
{
    if (child->id > 0)
        kill(-child->id, SIGKILL);
    kill_and_reap(child->watchdog);
    kill_and_reap(child->id);
    child->watchdog = child->id = 0;
    /* Each that dies leaves its own children to sonde. */
    while (child->adopts_orphans && kill_and_reap(some_child()))
        continue;
    process_close_stream(&child->input);
    process_close_stream(&child->output);
    process_close_stream(&child->errors);
    process_close_stream(&child->lifeline);
}
