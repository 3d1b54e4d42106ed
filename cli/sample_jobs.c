/* `sonde sample --jobs`. Each thread has its own environment, problem and query, and takes every
 * nth chunk of rows. It formats a chunk into one of its buffers, which the main thread then writes.
 */
#include "cli/program.h"

#include "commands/sample.h"

#include <pthread.h>

enum { BUFFERS = 3, PIECE_BYTES = 1 << 17 };

/* A chunk's rows. They are written in pieces, between which a limit can end the run. */
typedef struct {
    text rows;
    vec(size_t) cuts;
} buffer;

typedef struct team team;

typedef struct {
    team *team;
    uint32_t index;
    env *env;
    pthread_t thread;
    buffer buffers[BUFFERS];
    size_t whole_length; /* of the buffer that is being filled: up to the end of its last row */

    /* Under the team's lock */
    uint64_t filled, written; /* chunks */
    bool has_failed;          /* the last chunk that it filled is cut short */
} worker;

struct team {
    session *session;
    const sample_job *job;
    worker *workers;
    uint32_t size;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_dismissed;
};

static bool wait_for_buffer(worker *w)
{
    team *t = w->team;
    pthread_mutex_lock(&t->lock);
    while (w->filled - w->written == BUFFERS && !t->is_dismissed)
        pthread_cond_wait(&t->changed, &t->lock);
    bool goes_on = !t->is_dismissed;
    pthread_mutex_unlock(&t->lock);
    return goes_on;
}

static void publish(worker *w, bool has_failed)
{
    pthread_mutex_lock(&w->team->lock);
    w->buffers[w->filled % BUFFERS].rows.length = w->whole_length;
    w->whole_length = 0;
    w->filled++;
    w->has_failed = has_failed;
    pthread_cond_broadcast(&w->team->changed);
    pthread_mutex_unlock(&w->team->lock);
}

static void add_row(void *user, const query_row *row)
{
    worker *w = user;
    buffer *out = &w->buffers[w->filled % BUFFERS];
    sheet_write_row(w->team->job->sheet, &out->rows, row->values, NULL);
    w->whole_length = out->rows.length;
    if (w->whole_length / PIECE_BYTES > out->cuts.count) {
        vec_push(out->rows.pool, &out->cuts, w->whole_length);
        limits_poll_soon(w->env); /* a long row may have taken few ticks */
    }
}

static void draw_chunks(void *argument)
{
    worker *w = argument;
    const sample_job *job = w->team->job;
    pool *p = env_new_pool(w->env);
    for (int i = 0; i < BUFFERS; i++)
        w->buffers[i].rows = text_in(p);
    const problem *own = session_problem_again(w->team->session, p);
    query *q = query_new(p, own->terms);
    query_start(q, own, &job->request, (query_listener){.row = add_row, .user = w});
    if (query_result(q).answer != ANSWER_SAT)
        env_fail(w->env, FAILURE_LIMIT, "%s", query_result(q).reason);
    uint64_t stride = job->rows_per_chunk * w->team->size;
    for (uint64_t first = job->first + job->rows_per_chunk * w->index;
         first < job->request.count && wait_for_buffer(w); first += stride) {
        buffer *out = &w->buffers[w->filled % BUFFERS];
        out->rows.length = out->cuts.count = 0;
        query_seek(q, first);
        for (uint64_t i = 0; i < job->rows_per_chunk && query_step(q);)
            i++;
        publish(w, false);
    }
}

static void *run_worker(void *argument)
{
    worker *w = argument;
    if (!env_protect(w->env, draw_chunks, w))
        publish(w, true);
    return NULL;
}

static void write_buffer(session *s, const buffer *b)
{
    for (size_t i = 0, start = 0; start < b->rows.length; i++) {
        size_t end = i < b->cuts.count ? b->cuts.items[i] : b->rows.length;
        output_write(s, b->rows.bytes + start, end - start);
        start = end;
        limits_check(s->env);
    }
}

static void write_chunks(void *argument)
{
    team *t = argument;
    const sample_job *job = t->job;
    for (uint64_t chunk = 0; chunk * job->rows_per_chunk < job->request.count - job->first;
         chunk++) {
        worker *w = &t->workers[chunk % t->size];
        pthread_mutex_lock(&t->lock);
        while (w->filled == w->written)
            pthread_cond_wait(&t->changed, &t->lock);
        bool is_cut_short = w->has_failed && w->filled == w->written + 1;
        pthread_mutex_unlock(&t->lock);

        write_buffer(t->session, &w->buffers[w->written % BUFFERS]);
        if (is_cut_short)
            env_fail(t->session->env, w->env->failure.kind, "%s", w->env->failure.message);
        progress(t->session, job->first + chunk * job->rows_per_chunk, job->request.count, "rows");

        pthread_mutex_lock(&t->lock);
        w->written++;
        pthread_cond_broadcast(&t->changed);
        pthread_mutex_unlock(&t->lock);
    }
}

static void dismiss(team *t, uint32_t started)
{
    pthread_mutex_lock(&t->lock);
    t->is_dismissed = true;
    pthread_cond_broadcast(&t->changed);
    pthread_mutex_unlock(&t->lock);
    for (uint32_t i = 0; i < started; i++)
        t->workers[i].env->budget.interrupted = true;
    for (uint32_t i = 0; i < started; i++)
        pthread_join(t->workers[i].thread, NULL);
    for (uint32_t i = 0; i < t->size; i++)
        worker_close(t->session, t->workers[i].env);
}

void draw_in_threads(session *s, const sample_job *job)
{
    uint64_t chunks = (job->request.count - job->first - 1) / job->rows_per_chunk + 1;
    team t = {s, job, .size = chunks < job->thread_count ? (uint32_t)chunks : job->thread_count,
              .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    t.workers = pool_array(s->pool, worker, t.size);
    for (uint32_t i = 0; i < t.size; i++)
        t.workers[i] = (worker){&t, i, .env = worker_open(s, t.size)};
    uint32_t started = 0;
    while (started < t.size &&
           pthread_create(&t.workers[started].thread, NULL, run_worker, &t.workers[started]) == 0)
        started++;
    bool is_whole = started == t.size && env_protect(s->env, write_chunks, &t);
    dismiss(&t, started);
    if (started < t.size)
        env_fail(s->env, FAILURE_LIMIT, "cannot start %u threads; try fewer --jobs", t.size);
    if (!is_whole)
        env_fail_again(s->env);
}
