/* Signals to stop, and the deadline, and the environments and the pipe that they must reach. */
#define _GNU_SOURCE /* for F_SETPIPE_SZ */
#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { WIDEST_PIPE = 1 << 20 }; /* that Linux grants to any user */

/* Never freed, since a handler on another thread may be walking the list. */
typedef struct worker_node {
    env env;
    struct worker_node *next;
} worker_node;

static env *main_env;
static _Atomic(worker_node *) workers;
static atomic_bool interrupted;
static _Atomic double interrupted_at;
static atomic_int ending_signal; /* that the process is to die of once its rows are out; or 0 */

/* Only Linux allows it. Safe in a handler. */
static void grow_pipe(int descriptor, int size)
{
#ifdef F_SETPIPE_SZ
    int earlier_error = errno;
    if (fcntl(descriptor, F_GETPIPE_SZ) < size)
        fcntl(descriptor, F_SETPIPE_SZ, size);
    errno = earlier_error;
#else
    (void)descriptor;
    (void)size;
#endif
}

/* Supervisors such as `timeout` signal both the process and its group: that counts as once. */
static void on_interrupt(int number)
{
    double now = budget_clock(); /* NOLINT(bugprone-signal-handler): only clock_gettime */
    if (!interrupted)
        interrupted_at = now;
    else if (now - interrupted_at > 0.2)
        _exit(128 + number);
    interrupted = true;
    if (number != SIGINT)
        ending_signal = number;
    main_env->budget.interrupted = true;
    for (worker_node *w = workers; w; w = w->next)
        w->env.budget.interrupted = true;
    grow_pipe(STDOUT_FILENO, WIDEST_PIPE);
}

static void on_deadline(int number)
{
    (void)number;
    grow_pipe(STDOUT_FILENO, WIDEST_PIPE);
}

static void on_alarm(int number)
{
    (void)number;
    static const char message[] = "timeout\n";
    bool written = write(STDOUT_FILENO, message, sizeof message - 1) > 0;
    _exit(written ? STATUS_UNDECIDED : STATUS_DONE);
}

/* Without SA_RESTART, so that a wait for input ends. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, NULL);
}

/* A shell ignores SIGINT for its background jobs, and `nohup` ignores SIGHUP. */
static void stop_on(int number)
{
    struct sigaction inherited;
    sigaction(number, NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN)
        handle(number, on_interrupt);
}

void catch_signals(env *e)
{
    main_env = e;
    stop_on(SIGINT);
    stop_on(SIGTERM);
    stop_on(SIGHUP);
    handle(SIGPIPE, SIG_IGN);
}

void raise_ending_signal(void)
{
    if (ending_signal == 0)
        return;
    handle(ending_signal, SIG_DFL);
    raise(ending_signal);
}

bool was_interrupted(void)
{
    return interrupted;
}

void widen_pipe(const program *p)
{
    enum { MILLION = 1000000 };
    grow_pipe(p->output, WIDEST_PIPE / 2);
    double left = p->deadline - budget_clock();
    if (p->deadline == 0 || left > INT32_MAX || flag_given(&p->session, "-T"))
        return;
    int64_t microseconds = left > 0 ? (int64_t)(left * MILLION) + 1 : 1;
    struct itimerval timer = {.it_value = {microseconds / MILLION, microseconds % MILLION}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_deadline, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

void exit_after(unsigned seconds)
{
    handle(SIGALRM, on_alarm);
    alarm(seconds);
}

env *worker_open(session *s, uint32_t count)
{
    worker_node *w = pool_make(s->pool, worker_node);
    env_init(&w->env, NULL, NULL);
    w->env.options = s->env->options;
    const memory *shared = &s->env->memory;
    if (shared->limit)
        w->env.memory.limit = (shared->limit - shared->used) / count + 1;
    budget_start(&w->env.budget, 0, 0);
    w->env.budget.deadline = s->env->budget.deadline;
    w->next = workers;
    workers = w;
    if (interrupted)
        w->env.budget.interrupted = true;
    return &w->env;
}

void worker_close(session *s, env *worker_env)
{
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++)
        *counter_field(&s->env->counters, c) += *counter_field(&worker_env->counters, c);
    s->env->budget.work += worker_env->budget.work;
    s->env->memory.peak += worker_env->memory.peak;
    env_destroy(worker_env);
}
