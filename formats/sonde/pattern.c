#include "formats/sonde/pattern.h"

#include "formats/patterns/parts.h"
#include "formats/text/common.h"

static lowered_pattern read_between_slashes(term_store *ts, const char *written, place where,
                                            bool is_search)
{
    const char *closer = strrchr(written, '/');
    if (closer[strspn(closer, "/gimsu")] != '\0')
        refuse(ts, where, "unknown flag in '%s'; a pattern may end in i, m or s", closer + 1);
    pattern_options options = {.is_search = is_search,
                               .ignores_case = strchr(closer, 'i') != NULL,
                               .dot_matches_all = strchr(closer, 's') != NULL,
                               .is_multiline = strchr(closer, 'm') != NULL};
    scanner source = {written, closer, where, false};
    scanner_skip(&source, 1);
    return pattern_read(ts, source, options);
}

/* ---- The outline of a pattern that is well formed ---- */

typedef struct {
    const char *first, *end;         /* between the slashes */
    bool has_branches;               /* outside all groups */
    bool has_start, has_end;         /* the anchor is the first or the last thing in it */
    bool has_any_start, has_any_end; /* somewhere */
    bool starts_open, ends_open;     /* with .* or .+ */
} pattern_outline;

static bool starts_with(const char *at, const char *prefix)
{
    return strncmp(at, prefix, strlen(prefix)) == 0;
}

static pattern_outline outline_of(const char *written)
{
    pattern_outline o = {.first = written + 1, .end = strrchr(written, '/')};
    o.has_start = starts_with(o.first, "^") || starts_with(o.first, "\\A");
    o.starts_open = starts_with(o.first, ".*") || starts_with(o.first, ".+");
    uint32_t depth = 0;
    bool in_class = false;
    for (const char *at = o.first; at < o.end; at += *at == '\\' ? 2 : 1) {
        if (in_class || *at == '[') {
            in_class = !in_class || *at != ']';
            o.has_end = o.ends_open = false;
            continue;
        }
        depth += *at == '(';
        depth -= *at == ')' && depth > 0;
        o.has_branches |= *at == '|' && depth == 0;
        o.has_end = *at == '$' || starts_with(at, "\\z");
        o.has_any_end |= o.has_end;
        o.has_any_start |= *at == '^' || starts_with(at, "\\A");
        o.ends_open =
            starts_with(at, ".*") || starts_with(at, ".+") || (o.ends_open && strchr("*+?)", *at));
    }
    return o;
}

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern, problem *phrased)
{
    lowered_pattern result = read_between_slashes(ts, pattern->text, pattern->where, false);
    if (!phrased)
        return result;
    pattern_outline o = outline_of(pattern->text);
    if (o.has_start && o.has_end && !o.has_branches)
        return result;
    index_vec chars = {0};
    for (scanner s = scanner_of_utf8(pattern->text, strlen(pattern->text)); s.at < s.end;)
        vec_push(ts->pool, &chars, scanner_take_character(&s));
    term source = term_string(ts, chars.items, chars.count);
    vec_free(ts->pool, &chars);
    problem_add_phrase(phrased, result.regex,
                       (phrase){"a pattern", .kind = PHRASE_PATTERN, .meaning = source});
    return result;
}

typedef struct {
    term_store *terms;
    const char *written;
    term found;
} search_reading;

static void read_as_search(void *argument)
{
    search_reading *r = argument;
    r->found = read_between_slashes(r->terms, r->written, (place){0}, true).regex;
}

term pattern_as_search(term_store *ts, const char *written)
{
    search_reading r = {ts, written, NO_TERM};
    if (!env_protect(ts->env, read_as_search, &r) && ts->env->failure.kind != FAILURE_INPUT)
        env_fail_again(ts->env);
    return r.found;
}

bool pattern_is_plainly_search(term_store *ts, const char *written, term whole)
{
    pattern_outline o = outline_of(written);
    bool only_looks = strstr(written, "(?") && whole == regex_term_empty(ts);
    if (o.has_start && o.has_end)
        return false;
    return only_looks || (o.has_start && !o.has_any_end && !o.ends_open) ||
           (o.has_end && !o.has_any_start && !o.starts_open);
}

void pattern_write_as_search(text *out, const char *written)
{
    pattern_outline o = outline_of(written);
    int length = (int)(o.end - o.first);
    if (o.has_branches) {
        text_format(out, "/.*(?:%.*s).*%s", length, o.first, o.end);
        return;
    }
    bool needs_no_start = o.has_start || o.starts_open || starts_with(o.first, "(?=.*");
    text_format(out, "/%s%.*s%s%s", needs_no_start ? "" : ".*", length, o.first,
                o.has_end ? "" : ".*", o.end);
}
