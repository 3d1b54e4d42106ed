/* What is the same for every kind of system under test. */
#include "commands/run/sut.h"

#include "commands/host.h"
#include "formats/rows/json.h"

void sut_stop(sut *system)
{
    if (system->is_running)
        system->session->host->system->stop(system);
    system->is_running = false;
    system->postponed = SUT_OK;
}

void sut_start(sut *system)
{
    sut_stop(system);
    limits_check(system->session->env);
    system->trouble.length = system->error_tail.length = 0;
    system->lines_received = 0;
    system->ending = 0;
    system->starts++;
    system->session->host->system->start(system);
    system->is_running = true;
}

static sut_event stop_if_lost(sut *system, sut_event event)
{
    if (event >= SUT_ENDED)
        sut_stop(system);
    return event;
}

sut_event sut_send(sut *system, const char *line)
{
    if (system->postponed != SUT_OK)
        return stop_if_lost(system, system->postponed);
    if (!system->is_running)
        sut_start(system);
    system->trouble.length = 0;
    return stop_if_lost(system, system->session->host->system->send(system, line));
}

/* Drops a byte-order mark and a carriage return. False if the line is blank. */
static bool tidy_line(text *line)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (strncmp(text_string(line), mark, strlen(mark)) == 0) {
        line->length -= strlen(mark);
        memmove(line->bytes, line->bytes + strlen(mark), line->length);
    }
    if (line->length > 0 && line->bytes[line->length - 1] == '\r')
        line->length--;
    return strspn(text_string(line), " \t\r") < line->length;
}

sut_event sut_receive(sut *system, double wait)
{
    enum { MAX_BLANK_LINES = 10000 };
    if (!system->is_running)
        return SUT_ENDED;
    double end = budget_clock() + wait;
    for (uint32_t blanks = 0; blanks < MAX_BLANK_LINES; blanks++) {
        double left = blanks == 0 ? wait : end - budget_clock();
        system->trouble.length = system->line.length = 0;
        sut_event event = system->session->host->system->receive(system, left > 0 ? left : 0);
        if (event == SUT_SILENT && system->trouble.length == 0)
            text_format(&system->trouble, "no answer came within %g s", wait);
        if (event != SUT_OK)
            return stop_if_lost(system, event);
        if (tidy_line(&system->line)) {
            system->lines_received++;
            system->has_ever_answered = true;
            return SUT_OK;
        }
    }
    text_add(&system->trouble, "the program floods its output with blank lines");
    return stop_if_lost(system, SUT_FLOODED);
}

bool sut_has_more(sut *system, double wait)
{
    if (!system->is_running)
        return false;
    sut_event event = sut_receive(system, wait);
    if (event >= SUT_ENDED)
        system->postponed = event;
    return event == SUT_OK;
}

const datum *sut_line_as_json(sut *system, arena *into)
{
    const char *bytes = text_string(&system->line);
    size_t length = system->line.length;
    if (utf8_prefix(bytes, length, false) < length)
        return NULL;
    scanner in = scanner_of_utf8(bytes, length);
    const char *expected;
    json_skip_space(&in);
    const datum *read = json_read(&in, into, &expected);
    json_skip_space(&in);
    return in.at == in.end ? read : NULL;
}

bool is_reset_record(const datum *record)
{
    if (!record || record->kind != DATUM_OBJECT || datum_exact_member(record, "gate"))
        return false;
    const datum *reset = datum_exact_member(record, "reset");
    return reset && reset->kind == DATUM_BOOL && strcmp(reset->text, "true") == 0;
}

static bool line_is_reset(sut *system)
{
    pool *p = pool_new(system->session->pool);
    arena data = arena_in(p);
    bool is_reset = is_reset_record(sut_line_as_json(system, &data));
    pool_free(p);
    return is_reset;
}

sut_event sut_reset(sut *system)
{
    enum { MAX_PASSED_LINES = 10000 };
    sut_event event = sut_send(system, "{\"reset\":true}");
    text passed = text_in(system->session->pool);
    double end = 0;
    for (uint32_t count = 0; event == SUT_OK; count++) {
        event = sut_receive(system, system->patience);
        if (event != SUT_OK || line_is_reset(system))
            break;
        passed.length = 0;
        sut_quote(&passed, system->line.bytes, system->line.length);
        if (count == 0)
            end = budget_clock() + system->patience;
        if (count == MAX_PASSED_LINES || budget_clock() > end) {
            text_add(&system->trouble, "the program floods its output");
            event = stop_if_lost(system, SUT_FLOODED);
        }
    }
    if (event != SUT_OK)
        text_format(&system->trouble, ", where {\"reset\":true} was expected%s%s",
                    passed.length > 0 ? "; its last line was " : "", text_string(&passed));
    text_free(&passed);
    return event;
}

void sut_quote(text *out, const char *bytes, size_t length)
{
    enum { MAX_QUOTED = 300 };
    size_t at = 0;
    while (at < length && at < MAX_QUOTED) {
        uint32_t c;
        size_t size = utf8_decode(bytes + at, length - at, &c);
        if (size == 0 || is_control_code(c)) {
            text_format(out, "\\x%02x", (unsigned char)bytes[at++]);
        } else {
            text_add_bytes(out, bytes + at, size);
            at += size;
        }
    }
    text_add(out, at < length ? "..." : "");
}

void sut_write_error_tail(sut *system, text *out)
{
    enum { SHOWN_LINES = 10 };
    const char *bytes = text_string(&system->error_tail);
    size_t end = system->error_tail.length;
    while (end > 0 && (bytes[end - 1] == '\n' || bytes[end - 1] == '\r'))
        end--;
    size_t start = end;
    for (uint32_t lines = 0; start > 0; start--)
        if (bytes[start - 1] == '\n' && ++lines == SHOWN_LINES)
            break;
    if (start < end)
        text_add(out, "\nits standard error ends with:");
    while (start < end) {
        const char *newline = memchr(bytes + start, '\n', end - start);
        size_t length = newline ? (size_t)(newline - bytes) - start : end - start;
        bool has_return = length > 0 && bytes[start + length - 1] == '\r';
        text_add(out, "\n  ");
        sut_quote(out, bytes + start, has_return ? length - 1 : length);
        start += length + 1;
    }
}

void sut_explain(sut *system, text *out)
{
    text_add(out, text_string(&system->trouble));
    sut_write_error_tail(system, out);
}
