/* Operands that are files, or a text on the command line. */
#include "cli/program.h"

#include "cli/encoding.h"
#include "formats/text/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BLOCK = 1 << 15, NOT_OPEN = -1 };

typedef struct {
    session_operand text; /* first, so that the two have one address */
    int descriptor;
    transcoder bytes;
    bool has_ended; /* no more bytes will come */
} input;

/* Cuts the fragment off a schema's path, unless a file has the whole name. */
static const char *take_fragment(session *s, const char **path)
{
    const char *whole = *path;
    size_t length = length_before_fragment(whole);
    if (!whole[length] || access(whole, F_OK) == 0)
        return NULL;
    arena names = arena_in(s->pool);
    *path = arena_string(&names, whole, length);
    return whole + length + 1;
}

void add_file_operand(session *s, const char *path, const char *literal)
{
    if (s->operand_count == MAX_OPERANDS)
        env_fail(s->env, FAILURE_INPUT, "too many operands; usage: sonde %s %s", s->command->name,
                 s->command->operands);
    const char *fragment = path && s->operand_count == 0 ? take_fragment(s, &path) : NULL;
    const char *name = !path ? "<text>" : strcmp(path, "-") == 0 ? "<stdin>" : path;
    input *in = pool_make(s->pool, input);
    *in = (input){.text = {.file_name = path,
                           .fragment = fragment,
                           .source.name = name,
                           .read = text_in(s->pool)},
                  .descriptor = NOT_OPEN,
                  .bytes = transcoder_in(s->pool, name)};
    if (!path) {
        text_add(&in->bytes.raw, literal);
        in->has_ended = true;
        s->operands[s->operand_count] = s->operands[0];
    }
    s->operands[path ? s->operand_count : 0] = &in->text;
    s->operand_count++;
}

void close_operands(session *s)
{
    for (uint32_t i = 0; i < s->operand_count; i++) {
        input *in = (input *)s->operands[i];
        transcoder_close(&in->bytes);
        if (in->descriptor > STDIN_FILENO)
            close(in->descriptor);
    }
}

/* ---- Bytes ---- */

/* Waits no longer than the limits allow. False if a signal came first. */
static bool await_bytes(session *s, input *in)
{
    enum { LONGEST_POLL = 1 << 30 };
    double deadline = program_of(s)->deadline;
    double left = deadline > 0 ? 1000 * (deadline - budget_clock()) + 1 : LONGEST_POLL;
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
        in->descriptor = strcmp(in->text.file_name, "-") == 0
                             ? STDIN_FILENO
                             : open(in->text.file_name, O_RDONLY | O_NONBLOCK);
    for (bool waits = is_new || program_of(s)->deadline > 0 || was_interrupted();
         in->descriptor != NOT_OPEN; waits = true) {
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
    env_fail(s->env, FAILURE_INPUT, "cannot read %s: %s", in->text.source.name, strerror(errno));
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
    if (!name || (in->text.file_name && &in->text == s->operands[s->operand_count - 1]))
        return name;
    while (!in->has_ended)
        read_bytes(s, in);
    const char *bytes = text_string(&in->bytes.raw);
    return utf8_prefix(bytes, strlen(bytes), false) == in->bytes.raw.length ? NULL : name;
}

static void decode_bytes(input *in)
{
    bool is_decoded = transcode(&in->bytes, &in->text.read, in->has_ended);
    in->text.source.bytes = text_string(&in->text.read);
    in->text.source.length = in->text.read.length;
    if (!is_decoded)
        transcoder_refuse(&in->bytes);
}

/* Adds some text, unless the file has ended. A failure ends it too: a script would ask again. */
void read_more_of_file(session *s, session_operand *file)
{
    input *in = (input *)file;
    in->text.is_whole = true;
    if (!in->bytes.has_started) {
        in->bytes.encoding = declared_encoding(s, in);
        in->bytes.takes_surrogates = file != s->operands[0];
    }
    size_t before = in->text.read.length;
    decode_bytes(in);
    while (in->text.read.length == before && !in->has_ended) {
        read_bytes(s, in);
        decode_bytes(in);
    }
    in->text.is_whole = in->text.read.length == before;
}
