/* Operands as texts, streams and problems. */
#include "commands/host.h"

#include "base/files.h"
#include "commands/search_hints.h"

/* The operand that later places refer to. */
static session_operand *turn_to(session *s, uint32_t index)
{
    session_operand *in = s->operands[index];
    if (!in)
        env_fail(s->env, FAILURE_INPUT, "'%s' needs a text to work on", s->command->name);
    s->current = &in->source;
    return in;
}

const source *session_read(session *s, uint32_t index)
{
    session_operand *in = turn_to(s, index);
    while (!in->is_whole)
        s->host->read_more(s, in);
    return &in->source;
}

static size_t stream(session *s, session_operand *in, char *bytes, size_t capacity)
{
    if (in->streamed == in->read.length && !in->is_whole) {
        in->streamed = in->read.length = 0;
        s->host->read_more(s, in);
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
    return stream(s, s->operands[0], bytes, capacity);
}

static size_t stream_rows(void *user, char *bytes, size_t capacity)
{
    session *s = user;
    if (s->operands[1]->streamed == s->operands[1]->read.length)
        output_flush(s); /* the writer may wait for these rows before it sends more */
    return stream(s, s->operands[1], bytes, capacity);
}

static record_reader *attach_records(session *s)
{
    record_reader *rows = record_reader_of(s->pool, (byte_source){stream_rows, s});
    turn_to(s, 1)->source.rows = rows;
    return rows;
}

record_reader *session_values(session *s, const char *const *expected, uint32_t expected_count)
{
    record_reader *rows = attach_records(s);
    record_reader_take_any_value(rows);
    record_reader_start(rows, expected, expected_count);
    return rows;
}

record_reader *session_records(session *s, const char *const *expected, uint32_t expected_count)
{
    record_reader *rows = attach_records(s);
    record_reader_start(rows, expected, expected_count);
    return rows;
}

void note_skipped(session *s, const char *skipped)
{
    if (skipped)
        note(s, "passed over in %s: %s", s->operands[1]->source.name, skipped);
}

/* ---- Problems ---- */

language session_language(session *s)
{
    session_operand *in = turn_to(s, 0);
    size_t blanks = 0;
    for (;;) {
        blanks += leading_blanks(text_string(&in->read) + blanks, in->read.length - blanks);
        if (blanks < in->read.length || in->is_whole)
            break;
        s->host->read_more(s, in);
    }
    if (language_of(NULL, text_string(&in->read), in->read.length) != LANGUAGE_SMTLIB)
        session_read(s, 0);
    return language_of(in->file_name, text_string(&in->read), in->read.length);
}

static problem *read_operand(const session *s, pool *p, term_store *ts)
{
    const session_operand *in = s->operands[0];
    problem *result = pool_make(p, problem);
    *result = problem_in(p, ts);
    if (s->room > result->room)
        result->room = s->room;
    if (in)
        read_problem(result, in->language, in->source.bytes, in->source.length, s->spare_elements);
    else
        s->host->state_problem(s, result);
    return result;
}

problem *session_problem(session *s)
{
    session_operand *in = s->operands[0];
    if (in) {
        const source *file = session_read(s, 0);
        if (leading_blanks(file->bytes, file->length) == file->length)
            env_fail(s->env, FAILURE_INPUT, "expected a problem, but %s is empty", file->name);
        in->language = session_language(s);
        if (in->language == LANGUAGE_LUSTRE)
            env_fail(s->env, FAILURE_INPUT, "%s is a Lustre model; try 'sonde tests' on it",
                     file->name);
    }
    problem *result = read_operand(s, s->pool, s->terms);
    text hints = text_in(s->pool);
    write_plain_search_hints(s->pool, result, &hints);
    note_hints(s, &hints);
    return result;
}

problem *session_problem_again(const session *s, pool *p)
{
    if (p->env != s->env)
        p->env->files = files_copy(p, s->env->files);
    return read_operand(s, p, terms_new(p));
}
