/* A process as the system under test (commands/run/sut.h).
 *
 * Whenever sonde waits, it reads both of the program's outputs, so the program never blocks on one.
 */
#include "cli/program.h"

#include "cli/process.h"
#include "commands/run/sut.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PIPE_BLOCK = 1 << 16, KEPT_ERROR_BYTES = 4096, MAX_PENDING_MEGABYTES = 16 };

/* In seconds. A grandchild may hold the pipes open, so an exit does not always end a `poll`. */
static const double longest_poll = 0.02;
static const double time_to_exit = 1;        /* after a stream has been closed */
static const double time_to_terminate = 0.2; /* after SIGTERM */

typedef struct {
    child_process child;
    text pending;    /* its output */
    size_t taken;    /* how much of that has been received */
    size_t searched; /* up to here, the rest has no newline */
    size_t sent;     /* bytes */
    bool has_read;   /* its start-up is over */
    bool is_stuck;   /* the last wait for it was in vain */
    bool lingers;    /* in an earlier run, it did not exit at the end of its input */
    double started;  /* when it was sent its first line */
} tested_program;

/* ---- Reading ---- */

static size_t read_pipe(int *descriptor, char *bytes)
{
    ssize_t count = *descriptor < 0 ? 0 : read(*descriptor, bytes, PIPE_BLOCK);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        process_close_stream(descriptor);
    return count > 0 ? (size_t)count : 0;
}

static void read_program_errors(sut *system)
{
    tested_program *t = system->state;
    char bytes[PIPE_BLOCK];
    text *tail = &system->error_tail;
    text_add_bytes(tail, bytes, read_pipe(&t->child.errors, bytes));
    if (tail->length > KEPT_ERROR_BYTES) {
        memmove(tail->bytes, tail->bytes + tail->length - KEPT_ERROR_BYTES, KEPT_ERROR_BYTES);
        tail->length = KEPT_ERROR_BYTES;
    }
}

static bool read_program_output(tested_program *t)
{
    if (t->taken > 0) {
        t->pending.length -= t->taken;
        memmove(t->pending.bytes, t->pending.bytes + t->taken, t->pending.length);
        t->searched -= t->taken;
        t->taken = 0;
    }
    char bytes[PIPE_BLOCK];
    size_t count = read_pipe(&t->child.output, bytes);
    text_add_bytes(&t->pending, bytes, count);
    return count > 0;
}

/* Waits a little for output or, if `would_write`, for room. True if some output came. */
static bool attend_program(sut *system, double seconds, bool would_write)
{
    tested_program *t = system->state;
    struct pollfd streams[] = {{t->child.output, POLLIN, 0},
                               {t->child.errors, POLLIN, 0},
                               {would_write ? t->child.input : -1, POLLOUT, 0}};
    seconds = seconds < longest_poll ? seconds : longest_poll;
    poll(streams, 3, seconds > 0 ? (int)(seconds * 1000) + 1 : 0);
    limits_check(system->session->env);
    if (streams[1].revents)
        read_program_errors(system);
    return streams[0].revents && read_program_output(t);
}

static bool take_pending_line(sut *system)
{
    tested_program *t = system->state;
    const char *bytes = text_string(&t->pending);
    const char *end = memchr(bytes + t->searched, '\n', t->pending.length - t->searched);
    t->searched = end ? (size_t)(end - bytes) + 1 : t->pending.length;
    if (!end)
        return false;
    text_add_bytes(&system->line, bytes + t->taken, t->searched - 1 - t->taken);
    t->taken = t->searched;
    return true;
}

/* A program has started up once it has taken something from its pipe. */
static bool is_starting_up(tested_program *t)
{
    int unread = 0;
    if (t->has_read || t->sent == 0)
        return false;
    t->has_read = ioctl(t->child.input, FIONREAD, &unread) != 0 || (size_t)unread < t->sent;
    return !t->has_read;
}

/* Start-up puts the end of a wait off. */
static double end_of_wait(sut *system, double end, double wait)
{
    tested_program *t = system->state;
    double now = budget_clock();
    return wait > 0 && now < t->started + system->startup && is_starting_up(t) ? now + wait : end;
}

/* ---- What went wrong ---- */

static void mention_half_line(sut *system)
{
    tested_program *t = system->state;
    if (t->taken == t->pending.length)
        return;
    text_add(&system->trouble, "; it has printed ");
    sut_quote(&system->trouble, t->pending.bytes + t->taken, t->pending.length - t->taken);
    text_add(&system->trouble, t->searched == t->pending.length ? " without a newline" : "");
}

static sut_event report_end(sut *system, const char *closed_stream)
{
    tested_program *t = system->state;
    for (double end = budget_clock() + time_to_exit;
         !process_has_ended(&t->child) && budget_clock() < end;) {
        poll(NULL, 0, 1);
        read_program_errors(system);
    }
    read_program_errors(system);
    t->is_stuck = true;
    system->ending = t->child.fatal_signal ? -t->child.fatal_signal : t->child.exit_code;
    if (!t->child.has_ended)
        text_format(&system->trouble, "the program closed its standard %s", closed_stream);
    else if (t->child.fatal_signal)
        text_format(&system->trouble, "the program was killed by signal %d (%s)",
                    t->child.fatal_signal, strsignal(t->child.fatal_signal));
    else
        text_format(&system->trouble, "the program exited with status %d", t->child.exit_code);
    mention_half_line(system);
    return SUT_ENDED;
}

static sut_event report_deafness(sut *system)
{
    tested_program *t = system->state;
    t->is_stuck = true;
    text_add(&system->trouble, "no answer came: the program does not read its standard input");
    if (!t->has_read)
        text_add(&system->trouble, "; if it is slow to start, raise --wait");
    return SUT_DEAF;
}

static bool is_flooding(sut *system)
{
    tested_program *t = system->state;
    if (t->pending.length - t->taken <= (size_t)MAX_PENDING_MEGABYTES << 20)
        return false;
    t->is_stuck = true;
    text_format(&system->trouble, "the program floods its output: over %d MB came at once",
                MAX_PENDING_MEGABYTES);
    return true;
}

static sut_event report_silence(sut *system, double wait)
{
    tested_program *t = system->state;
    if (wait > 0 && is_starting_up(t))
        return report_deafness(system);
    t->is_stuck = wait >= system->patience;
    text_format(&system->trouble, "no answer came within %g s", wait);
    mention_half_line(system);
    if (!system->has_ever_answered && t->pending.length == 0)
        text_add(&system->trouble, " (does the program flush its output after each line?)");
    return SUT_SILENT;
}

/* ---- The methods ---- */

static void start_program(sut *system)
{
    session *s = system->session;
    char *const *words = program_of(s)->tested_command;
    if (!system->state) {
        tested_program *made = pool_make(s->pool, tested_program);
        *made = (tested_program){.pending = text_in(s->pool)};
        system->state = made;
    }
    tested_program *t = system->state;
    *t = (tested_program){.pending = t->pending, .lingers = t->lingers};
    t->pending.length = 0;
    int error = process_start(&t->child, words);
    if (!error)
        return;
    const char *hint = "";
    if (error == ENOENT && strpbrk(words[0], " |<>="))
        hint = "; no shell reads the command, so give its words one by one";
    else if (error == ENOENT && !strchr(words[0], '/') && access(words[0], F_OK) == 0)
        hint = "; put ./ before a file in this folder";
    else if (error == ENOEXEC)
        hint = "; a script needs a #! line";
    env_fail(s->env, FAILURE_INPUT, "cannot start '%s': %s%s", words[0], strerror(error), hint);
}

/* Lines that it printed before its end are still to be received, and the end is noticed after them.
 */
static sut_event report_closed_input(sut *system)
{
    tested_program *t = system->state;
    read_program_output(t);
    bool has_line =
        memchr(text_string(&t->pending) + t->searched, '\n', t->pending.length - t->searched);
    return has_line ? SUT_OK : report_end(system, "input");
}

static sut_event send_bytes(sut *system, const char *bytes, size_t length)
{
    tested_program *t = system->state;
    if (t->sent == 0)
        t->started = budget_clock();
    for (double end = budget_clock() + system->patience;;) {
        ssize_t count = write(t->child.input, bytes, length);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return report_closed_input(system);
        if (count > 0) {
            t->sent += (size_t)count;
            bytes += count;
            length -= (size_t)count;
        }
        if (length == 0)
            return SUT_OK;
        end = end_of_wait(system, end, system->patience);
        if (budget_clock() > end)
            return report_deafness(system);
        attend_program(system, longest_poll, true);
        if (is_flooding(system))
            return SUT_FLOODED;
        if (process_has_ended(&t->child))
            return report_end(system, "input");
    }
}

static sut_event send_to_program(sut *system, const char *line)
{
    text whole = text_in(system->session->pool);
    text_add(&whole, line);
    text_add_char(&whole, '\n');
    sut_event event = send_bytes(system, whole.bytes, whole.length);
    text_free(&whole);
    return event;
}

static sut_event receive_from_program(sut *system, double wait)
{
    tested_program *t = system->state;
    t->is_stuck = false;
    bool is_late = false;
    for (double end = budget_clock() + wait; !take_pending_line(system);) {
        if (is_flooding(system))
            return SUT_FLOODED;
        if (t->child.output < 0)
            return report_end(system, "output");
        if (is_late)
            return report_silence(system, wait);
        end = end_of_wait(system, end, wait);
        double left = end - budget_clock();
        is_late = left <= 0;
        /* What it printed just before its end still counts. */
        if (!attend_program(system, left, false) && process_has_ended(&t->child) &&
            !read_program_output(t))
            return report_end(system, "output");
    }
    return SUT_OK;
}

static void wait_for_exit(child_process *child, double seconds)
{
    char dropped[PIPE_BLOCK];
    for (double end = budget_clock() + seconds; !process_has_ended(child) && budget_clock() < end;)
        if (read_pipe(&child->output, dropped) + read_pipe(&child->errors, dropped) == 0)
            poll(NULL, 0, 1);
}

/* A sound program gets the time to clean up, and to write out its coverage. */
static void stop_program(sut *system)
{
    tested_program *t = system->state;
    process_close_stream(&t->child.input);
    if (!t->is_stuck && !t->lingers && !limits_reached(system->session->env)) {
        wait_for_exit(&t->child, time_to_exit);
        t->lingers = !t->child.has_ended;
    }
    kill(-t->child.id, SIGTERM);
    wait_for_exit(&t->child, time_to_terminate);
    process_kill(&t->child);
}

static void write_report_file(session *s, const char *xml, size_t length)
{
    const char *path = flag_text(s, "--junit");
    refuse_to_overwrite(s, "--junit", path);
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(xml, 1, length, file) == length;
    if (!file || fclose(file) != 0 || !is_written)
        env_fail(s->env, FAILURE_INPUT, "cannot write %s: %s", path, strerror(errno));
}

const sut_methods tested_program_methods = {start_program, send_to_program,   receive_from_program,
                                            stop_program,  write_report_file, write_command_line};
