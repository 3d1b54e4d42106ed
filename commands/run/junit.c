/* The JUnit report, in the form that Ant writes and CI servers read. */
#include "commands/run/run.h"

#include "commands/host.h"

#include <inttypes.h>

/* XML 1.0, section 2.2. Others cannot even be written as references. */
static bool is_xml_character(uint32_t c)
{
    return c == '\t' || c == '\n' || c == '\r' ||
           (c >= ' ' && !is_surrogate(c) && c != 0xfffe && c != 0xffff);
}

static void write_xml_text(text *out, const char *string, bool is_attribute)
{
    for (size_t left = strlen(string), size; left > 0; string += size, left -= size) {
        uint32_t c;
        size = utf8_decode(string, left, &c);
        if (size == 0 || !is_xml_character(c)) {
            size = 1;
            text_format(out, "\\x%02x", (unsigned char)*string);
        } else if (c == '&' || c == '<' || c == '>') {
            text_add(out, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
        } else if (c == '\r' || (is_attribute && (c < ' ' || c == '"'))) {
            text_format(out, "&#%u;", c);
        } else {
            text_add_bytes(out, string, size);
        }
    }
}

static void write_xml_attribute(text *out, const char *name, const char *string)
{
    text_format(out, " %s=\"", name);
    write_xml_text(out, string, true);
    text_add_char(out, '"');
}

/* Not by %f, whose decimal mark depends on an embedder's locale. */
static void write_junit_time(text *out, double seconds)
{
    uint64_t milliseconds = (uint64_t)(seconds * 1000);
    text_format(out, " time=\"%" PRIu64 ".%03" PRIu64 "\"", milliseconds / 1000,
                milliseconds % 1000);
}

/* `element` is null for a pass. */
static void write_junit_case(text *out, const char *file, const run_case *c, const char *element)
{
    text_add(out, "    <testcase");
    write_xml_attribute(out, "classname", file);
    write_xml_attribute(out, "name", c->name);
    write_junit_time(out, c->seconds);
    if (!element) {
        text_add(out, "/>\n");
        return;
    }
    text_format(out, ">\n      <%s", element);
    write_xml_attribute(out, "message", c->message ? c->message : "");
    text_add_char(out, '>');
    write_xml_text(out, c->details ? c->details : "", false);
    text_format(out, "</%s>\n    </testcase>\n", element);
}

void write_junit(const test_run *r, const char *stopped, text *out)
{
    static const char *const elements[] = {
        [SUITE_PASSES] = NULL, [SUITE_OPEN] = "skipped", [SUITE_FAILS] = "failure"};
    const session_operand *in = r->session->operands[0];
    const char *file = in ? in->source.name : "sonde";
    uint32_t counts[SUITE_FAILS + 1] = {0};
    double seconds = 0;
    vec_each (c, &r->cases) {
        counts[c->verdict]++;
        seconds += c->seconds;
    }
    uint32_t errors = stopped ? 1 : 0;
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    write_xml_attribute(out, "name", file);
    text_format(out, " tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\"",
                r->cases.count + errors, counts[SUITE_FAILS], errors, counts[SUITE_OPEN]);
    write_junit_time(out, seconds);
    text_format(out,
                ">\n    <properties><property name=\"seed\" value=\"%" PRIu64 "\"/></properties>\n",
                r->seed);
    vec_each (c, &r->cases)
        write_junit_case(out, file, c, elements[c->verdict]);
    if (stopped)
        write_junit_case(out, file, &(run_case){.name = "run", .message = stopped}, "error");
    text_add(out, "  </testsuite>\n</testsuites>\n");
}
