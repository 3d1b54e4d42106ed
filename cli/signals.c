/* Ctrl-C, and the environments that it must reach. */
#include "cli/program.h"

#include <signal.h>
#include <unistd.h>

/* Never freed, since a handler on another thread may be walking the list. */
typedef struct worker {
    env env;
    struct worker *next;
} worker;

static env *main_env;
static _Atomic(worker *) workers;
static atomic_bool interrupted;
static _Atomic double interrupted_at;

/* Supervisors such as `timeout` signal both the process and its group: that counts as once. */
static void on_interrupt(int number)
{
    double now = budget_clock(); /* NOLINT(bugprone-signal-handler): only clock_gettime */
    if (!interrupted)
        interrupted_at = now;
    else if (now - interrupted_at > 0.2)
        _exit(128 + number);
    interrupted = true;
    main_env->budget.interrupted = true;
    for (worker *w = workers; w; w = w->next)
        w->env.budget.interrupted = true;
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

void catch_signals(env *e)
{
    main_env = e;
    handle(SIGINT, on_interrupt);
    handle(SIGPIPE, SIG_IGN);
}

bool was_interrupted(void)
{
    return interrupted;
}

void exit_after(unsigned seconds)
{
    handle(SIGALRM, on_alarm);
    alarm(seconds);
}

env *worker_open(session *s)
{
    worker *w = pool_make(s->pool, worker);
    env_init(&w->env, NULL, NULL);
    w->env.options = s->env->options;
    w->env.memory.limit = s->env->memory.limit;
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
    env_destroy(worker_env);
}
