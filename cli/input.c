/* Operands as files, texts and problems. */
#include "cli/program.h"

#include "formats/rows/encoding.h"
#include "formats/smtlib/dimacs.h"
#include "formats/smtlib/problem.h"
#include "formats/sonde/read.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

enum { READ_BLOCK = 1 << 16, NOT_OPEN = -1 };

typedef struct input {
    const char *path; /* null for a text from the command line */
    int descriptor;
    text read;       /* so far */
    size_t streamed; /* how much of `read` has gone to `session_stream` */
    bool is_whole;
    source source;
    input_language language;
} input;

void add_operand(session *s, const char *path, const char *literal)
{
    if (s->operand_count == MAX_OPERANDS)
        env_fail(s->env, FAILURE_INPUT, "too many operands; usage: sonde %s %s", s->command->name,
                 s->command->operands);
    input *in = pool_make(s->pool, input);
    *in = (input){.path = path, .descriptor = NOT_OPEN, .read = text_in(s->pool)};
    in->source.name = !path ? "<text>" : strcmp(path, "-") == 0 ? "<stdin>" : path;
    if (!path) {
        text_add(&in->read, literal);
        in->is_whole = true;
        s->inputs[s->operand_count] = s->inputs[0];
    }
    s->inputs[path ? s->operand_count : 0] = in;
    s->operand_count++;
}

bool operand_has_suffix(const session *s, uint32_t operand, const char *suffix)
{
    const char *path = s->inputs[operand]->path;
    size_t length = path ? strlen(path) : 0;
    return length >= strlen(suffix) && path &&
           strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

void close_operands(session *s)
{
    for (uint32_t i = 0; i < s->operand_count; i++)
        if (s->inputs[i]->descriptor > STDIN_FILENO)
            close(s->inputs[i]->descriptor);
}

/* ---- Bytes ---- */

/* Waits no longer than the limits allow. False if a signal came first. */
static bool await_bytes(session *s, input *in)
{
    enum { LONGEST_POLL = 1 << 30 };
    double left = s->deadline > 0 ? 1000 * (s->deadline - budget_clock()) + 1 : LONGEST_POLL;
    int milliseconds = left < 0 || was_interrupted() ? 0
                       : left < LONGEST_POLL         ? (int)left
                                                     : LONGEST_POLL;
    if (poll(&(struct pollfd){.fd = in->descriptor, .events = POLLIN}, 1, milliseconds) > 0)
        return true;
    if (milliseconds > 0)
        return false;
    in->is_whole = true;
    s->env->budget.stopped = was_interrupted() ? STOP_INTERRUPT : STOP_TIME;
    env_fail(s->env, FAILURE_LIMIT, "%s", budget_reason(&s->env->budget));
}

/* A file is opened without blocking, since a named pipe may never get a writer. */
static size_t read_some(session *s, input *in, char *bytes, size_t capacity)
{
    bool is_new = in->descriptor == NOT_OPEN;
    if (is_new)
        in->descriptor =
            strcmp(in->path, "-") == 0 ? STDIN_FILENO : open(in->path, O_RDONLY | O_NONBLOCK);
    for (bool waits = is_new || s->deadline > 0 || was_interrupted(); in->descriptor != NOT_OPEN;
         waits = true) {
        if (waits && !await_bytes(s, in))
            continue;
        ssize_t count = read(in->descriptor, bytes, capacity);
        if (count >= 0) {
            in->is_whole = count == 0;
            return (size_t)count;
        }
        if (errno != EAGAIN && errno != EINTR)
            break;
    }
    in->is_whole = true;
    env_fail(s->env, FAILURE_INPUT, "cannot read %s: %s", in->source.name, strerror(errno));
}

static void read_more(session *s, input *in, size_t count)
{
    if (in->read.capacity - in->read.length <= count)
        text_grow(&in->read, count);
    in->read.length += read_some(s, in, in->read.bytes + in->read.length, count);
    env_charge(s->env, count / 8);
}

/* Windows programs save text as UTF-16, with a byte-order mark. */
static void convert_utf16(text *t)
{
    const char *bytes = text_string(t);
    if (strncmp(bytes, "\xff\xfe", 2) != 0 && strncmp(bytes, "\xfe\xff", 2) != 0)
        return;
    scanner converted = scanner_open(t->pool, bytes, t->length);
    t->length = 0;
    text_add_bytes(t, converted.at, (size_t)(converted.end - converted.at));
}

const source *session_read(session *s, uint32_t operand)
{
    input *in = s->inputs[operand];
    if (!in->source.bytes) {
        while (!in->is_whole)
            read_more(s, in, READ_BLOCK);
        convert_utf16(&in->read);
        in->source.bytes = text_string(&in->read);
        in->source.length = in->read.length;
    }
    s->current = &in->source;
    return s->current;
}

size_t session_stream(void *user, char *bytes, size_t capacity)
{
    session *s = user;
    input *in = s->inputs[0];
    size_t count = in->read.length - in->streamed;
    if (count == 0)
        return in->is_whole ? 0 : read_some(s, in, bytes, capacity);
    count = count < capacity ? count : capacity;
    memcpy(bytes, in->read.bytes + in->streamed, count);
    in->streamed += count;
    return count;
}

static size_t stream_rows(void *user, char *bytes, size_t capacity)
{
    session *s = user;
    return read_some(s, s->inputs[1], bytes, capacity);
}

record_reader *session_records(session *s, const char *const *expected, uint32_t expected_count)
{
    input *in = s->inputs[1];
    if (!in->path) {
        const source *given = session_read(s, 1);
        return record_reader_new(s->pool, given->bytes, given->length, expected, expected_count);
    }
    record_reader *rows = record_reader_of(s->pool, (byte_source){stream_rows, s});
    in->source.rows = rows;
    s->current = &in->source;
    record_reader_start(rows, expected, expected_count);
    return rows;
}

/* ---- Problems ---- */

input_language session_language(session *s)
{
    enum { FIRST_BLOCK = 1 << 10 };
    input *in = s->inputs[0];
    first_look look = smtlib_first_look(in->read.bytes, in->read.length);
    while (look == LOOKS_BLANK && !in->is_whole) {
        read_more(s, in, FIRST_BLOCK + in->read.length);
        look = smtlib_first_look(in->read.bytes, in->read.length);
    }
    if (look == LOOKS_OTHER) {
        const source *file = session_read(s, 0);
        look = smtlib_first_look(file->bytes, file->length);
    }
    if (operand_has_suffix(s, 0, ".sonde"))
        return LANGUAGE_SONDE;
    if (operand_has_suffix(s, 0, ".cnf") || operand_has_suffix(s, 0, ".dimacs"))
        return LANGUAGE_DIMACS;
    if (look != LOOKS_OTHER || operand_has_suffix(s, 0, ".smt2"))
        return LANGUAGE_SMTLIB;
    if (operand_has_suffix(s, 0, ".lus"))
        env_fail(s->env, FAILURE_INPUT, "%s is a Lustre model; try 'sonde tests' on it", in->path);
    return dimacs_has_header(in->read.bytes, in->read.length) ? LANGUAGE_DIMACS : LANGUAGE_SONDE;
}

static problem *read_problem(const session *s, pool *p, term_store *ts)
{
    const input *in = s->inputs[0];
    problem *result = pool_make(p, problem);
    *result = problem_in(p, ts);
    if (in->language == LANGUAGE_SMTLIB)
        smtlib_read_problem(result, in->source.bytes, in->source.length);
    else if (in->language == LANGUAGE_DIMACS)
        dimacs_read_problem(result, in->source.bytes, in->source.length);
    else
        spec_read_problem(result, in->source.bytes, in->source.length, s->spare_elements);
    return result;
}

problem *session_problem(session *s)
{
    const source *file = session_read(s, 0);
    if (smtlib_first_look(file->bytes, file->length) == LOOKS_BLANK)
        env_fail(s->env, FAILURE_INPUT, "expected a problem, but %s is empty", file->name);
    s->inputs[0]->language = session_language(s);
    return read_problem(s, s->pool, s->terms);
}

problem *session_problem_again(const session *s, pool *p)
{
    return read_problem(s, p, terms_new(p));
}
