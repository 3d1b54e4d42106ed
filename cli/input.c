/* Operands as files, texts and problems. */
#include "cli/program.h"

#include "cli/encoding.h"
#include "formats/dimacs/dimacs.h"
#include "formats/smtlib/problem.h"
#include "formats/sonde/read.h"
#include "formats/text/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

enum { READ_BLOCK = 1 << 15, NOT_OPEN = -1 };

typedef struct input {
    const char *path; /* null for a text from the command line */
    int descriptor;
    transcoder bytes;
    bool has_ended;  /* no more bytes will come */
    text read;       /* in UTF-8, so far; a stream drops what it has handed on */
    size_t streamed; /* how much of `read` has been handed on */
    bool is_whole;   /* nothing more will be added to `read` */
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
    in->bytes = transcoder_in(s->pool, in->source.name);
    if (!path) {
        text_add(&in->bytes.raw, literal);
        in->has_ended = true;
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
    for (uint32_t i = 0; i < s->operand_count; i++) {
        transcoder_close(&s->inputs[i]->bytes);
        if (s->inputs[i]->descriptor > STDIN_FILENO)
            close(s->inputs[i]->descriptor);
    }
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
            in->has_ended = count == 0;
            return (size_t)count;
        }
        if (errno != EAGAIN && errno != EINTR)
            break;
    }
    env_fail(s->env, FAILURE_INPUT, "cannot read %s: %s", in->source.name, strerror(errno));
}

static void read_bytes(session *s, input *in)
{
    text *raw = &in->bytes.raw;
    if (raw->capacity - raw->length <= READ_BLOCK)
        text_grow(raw, READ_BLOCK);
    size_t count = read_some(s, in, raw->bytes + raw->length, READ_BLOCK);
    raw->length += count;
    env_charge(s->env, count / 8);
}

/* ---- Text ---- */

/* --encoding is for the files that are not UTF-8. Rules are mostly kept in UTF-8 while their rows
 * come from elsewhere, so it does not apply to such rules, nor to such a text after -e. */
static const char *declared_encoding(session *s, input *in)
{
    const char *name = flag_text(s, "--encoding");
    if (!name || (in->path && in == s->inputs[s->operand_count - 1]))
        return name;
    while (!in->has_ended)
        read_bytes(s, in);
    const char *bytes = text_string(&in->bytes.raw);
    return utf8_prefix(bytes, strlen(bytes), false) == in->bytes.raw.length ? NULL : name;
}

static void decode_bytes(input *in)
{
    bool is_decoded = transcode(&in->bytes, &in->read, in->has_ended);
    in->source.bytes = text_string(&in->read);
    in->source.length = in->read.length;
    if (!is_decoded)
        transcoder_refuse(&in->bytes);
}

/* Adds some text, unless the file has ended. A failure ends it too: a script would ask again. */
static void read_more(session *s, input *in)
{
    in->is_whole = true;
    if (!in->bytes.has_started) {
        in->bytes.encoding = declared_encoding(s, in);
        in->bytes.takes_surrogates = in != s->inputs[0];
    }
    size_t before = in->read.length;
    decode_bytes(in);
    while (in->read.length == before && !in->has_ended) {
        read_bytes(s, in);
        decode_bytes(in);
    }
    in->is_whole = in->read.length == before;
}

const source *session_read(session *s, uint32_t operand)
{
    input *in = s->inputs[operand];
    s->current = &in->source;
    while (!in->is_whole)
        read_more(s, in);
    return s->current;
}

static size_t stream(session *s, input *in, char *bytes, size_t capacity)
{
    if (in->streamed == in->read.length && !in->is_whole) {
        in->streamed = in->read.length = 0;
        read_more(s, in);
    }
    size_t count = in->read.length - in->streamed;
    count = count < capacity ? count : capacity;
    memcpy(bytes, text_string(&in->read) + in->streamed, count);
    in->streamed += count;
    return count;
}

size_t session_stream(void *user, char *bytes, size_t capacity)
{
    session *s = user;
    return stream(s, s->inputs[0], bytes, capacity);
}

static size_t stream_rows(void *user, char *bytes, size_t capacity)
{
    session *s = user;
    return stream(s, s->inputs[1], bytes, capacity);
}

record_reader *session_records(session *s, const char *const *expected, uint32_t expected_count)
{
    input *in = s->inputs[1];
    record_reader *rows = record_reader_of(s->pool, (byte_source){stream_rows, s});
    in->source.rows = rows;
    s->current = &in->source;
    record_reader_start(rows, expected, expected_count);
    return rows;
}

void note_skipped(session *s, const char *skipped)
{
    if (skipped)
        note(s, "passed over in %s: %s", s->inputs[1]->source.name, skipped);
}

/* ---- Problems ---- */

input_language session_language(session *s)
{
    input *in = s->inputs[0];
    first_look look = smtlib_first_look(in->read.bytes, in->read.length);
    while (look == LOOKS_BLANK && !in->is_whole) {
        size_t blank = in->read.length;
        s->current = &in->source;
        read_more(s, in);
        look = smtlib_first_look(text_string(&in->read) + blank, in->read.length - blank);
    }
    if (look == LOOKS_OTHER)
        session_read(s, 0);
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
