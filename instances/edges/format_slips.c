/* The mistakes that people and programs usually make with each format. */
#include "instances/edges/internal.h"

#include "formats/schema/known_formats.h"

static const struct {
    format_syntax syntax;
    const char *text, *words;
} format_slips[] = {
    {SYNTAX_DATE_TIME, "2024-03-15T10:30:00", "has no time zone"},
    {SYNTAX_DATE_TIME, "2024-03-15", "has no time"},
    {SYNTAX_DATE_TIME, "2024-03-15T10:30Z", "has no seconds"},
    {SYNTAX_DATE_TIME, "2023-02-29T10:30:00Z", "has a day that does not exist"},
    {SYNTAX_DATE_TIME, "2024-03-15T25:30:00Z", "has an hour that does not exist"},
    {SYNTAX_DATE, "2023-02-29", "has a day that does not exist"},
    {SYNTAX_DATE, "2024-13-01", "has a month that does not exist"},
    {SYNTAX_DATE, "2024-3-5", "lacks its leading zeros"},
    {SYNTAX_DATE, "15/03/2024", "has the day first"},
    {SYNTAX_DATE, "2024-03-15T10:30:00Z", "has a time too"},
    {SYNTAX_TIME, "10:30:00", "has no time zone"},
    {SYNTAX_TIME, "10:30Z", "has no seconds"},
    {SYNTAX_TIME, "25:30:00Z", "has an hour that does not exist"},
    {SYNTAX_DURATION, "3D", "has no P"},
    {SYNTAX_DURATION, "P2H", "has hours without a T"},
    {SYNTAX_DURATION, "P", "has no amount"},
    {SYNTAX_EMAIL, "ada.example.com", "has no @"},
    {SYNTAX_EMAIL, "ada@@example.com", "has two @"},
    {SYNTAX_EMAIL, "@example.com", "has nothing before the @"},
    {SYNTAX_EMAIL, "ada@", "has no domain"},
    {SYNTAX_EMAIL, "ada kim@example.com", "has a space"},
    {SYNTAX_EMAIL, "ada..kim@example.com", "has two dots in a row"},
    {SYNTAX_HOSTNAME, "-api.example.com", "starts with a hyphen"},
    {SYNTAX_HOSTNAME, "api..example.com", "has two dots in a row"},
    {SYNTAX_HOSTNAME, "api.example.com:8080", "has a port"},
    {SYNTAX_HOSTNAME, "https://example.com", "has a scheme"},
    {SYNTAX_IPV4, "192.0.2.256", "has a part above 255"},
    {SYNTAX_IPV4, "192.0.2", "has three parts"},
    {SYNTAX_IPV4, "192.0.2.01", "has a leading zero"},
    {SYNTAX_IPV4, "192.0.2.0/24", "has a prefix length"},
    {SYNTAX_IPV6, "2001:db8::1::2", "has :: twice"},
    {SYNTAX_IPV6, "2001:db8:1:2:3:4:5", "has seven groups"},
    {SYNTAX_IPV6, "2001:db8::12345", "has a group of five digits"},
    {SYNTAX_IPV6, "192.0.2.1", "is an IPv4 address"},
    {SYNTAX_URI, "www.example.com/items", "has no scheme"},
    {SYNTAX_URI, "/items/1", "is only a path"},
    {SYNTAX_URI, "https://example.com/my items", "has a space"},
    {SYNTAX_URI, "https://example.com/100%", "has a bare %"},
    {SYNTAX_URI_REFERENCE, "/my items", "has a space"},
    {SYNTAX_URI_REFERENCE, "/items/100%", "has a bare %"},
    {SYNTAX_URI_REFERENCE, "items\\1", "has a backslash"},
    {SYNTAX_URI_TEMPLATE, "/items/{id", "has an open brace"},
    {SYNTAX_URI_TEMPLATE, "/items/{}", "has empty braces"},
    {SYNTAX_UUID, "3f2b8c1e7a4d4e9b8c5f1d2e3a4b5c6d", "has no hyphens"},
    {SYNTAX_UUID, "3f2b8c1e-7a4d-4e9b-8c5f-1d2e3a4b5c6g", "has a letter past f"},
    {SYNTAX_UUID, "{3f2b8c1e-7a4d-4e9b-8c5f-1d2e3a4b5c6d}", "is in braces"},
    {SYNTAX_POINTER, "items/0", "has no leading slash"},
    {SYNTAX_POINTER, "#/items/0", "starts with #"},
    {SYNTAX_POINTER, "/a~b", "has a bare ~"},
    {SYNTAX_RELATIVE_POINTER, "/items/0", "has no count of levels"},
    {SYNTAX_RELATIVE_POINTER, "-1/items", "has a negative count of levels"},
    {SYNTAX_REGEX, "(abc", "has an open parenthesis"},
    {SYNTAX_REGEX, "[abc", "has an open bracket"},
    {SYNTAX_REGEX, "*abc", "repeats nothing"},
    {SYNTAX_BASE64, "c29uZGU", "lacks its padding"},
    {SYNTAX_BASE64, "c2-uZG_h", "has the alphabet for URLs"},
};

void goals_of_format_slips(const goal_draft *m)
{
    for (size_t i = 0; i < sizeof format_slips / sizeof *format_slips; i++) {
        if (format_slips[i].syntax != m->keyword->format->syntax)
            continue;
        const char *wrong = format_slips[i].text;
        datum d = {.kind = DATUM_STRING, .text = wrong, .length = (uint32_t)strlen(wrong)};
        goal_add(m, AIM_EXTRA, predicate_among(m->walk->claims, &d, 1), format_slips[i].words);
    }
}

void goals_of_format_width(const goal_draft *m)
{
    edge_walk *w = m->walk;
    arena *a = &w->data;
    const schema_format *format = m->keyword->format;
    if (!format_has_ends(format))
        return;
    bool holds = m->site->holds;
    num past = holds ? NUM_ZERO : NUM_ONE;
    num low = num_sub(a, format_end(a, format, false), past);
    num high = num_add(a, format_end(a, format, true), past);
    goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, low),
             edge_words(w, holds ? "is the least %s" : "is too low for %s", format->name));
    goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, high),
             edge_words(w, holds ? "is the greatest %s" : "is too high for %s", format->name));
}
