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
    const char *first, *end;         /* between the slashes, and after any flags at the start */
    bool has_branches;               /* outside all groups */
    bool has_start, has_end;         /* the anchor is the first or the last thing in it */
    bool has_any_start, has_any_end; /* somewhere */
    bool starts_open, ends_open;     /* with a run such as .* */
    bool looks_around;
} pattern_outline;

static bool starts_with(const char *at, const char *prefix)
{
    return strncmp(at, prefix, strlen(prefix)) == 0;
}

const char *pattern_after_flags(const char *at)
{
    size_t count = starts_with(at, "(?") ? strspn(at + 2, "ims-") : 0;
    return count > 0 && at[2 + count] == ')' ? at + count + strlen("(?)") : at;
}

/* The end of a run of any characters that has no greatest length, such as .{8,}; or else `at`. */
static const char *after_open_run(const char *at)
{
    bool is_class = starts_with(at, "[\\s\\S]") || starts_with(at, "[\\S\\s]");
    if (!is_class && *at != '.')
        return at;
    const char *count = at + (is_class ? strlen("[\\s\\S]") : 1);
    if (*count == '*' || *count == '+')
        return count + 1;
    if (*count != '{')
        return at;
    const char *comma = count + 1 + strspn(count + 1, "0123456789");
    return starts_with(comma, ",}") ? comma + 2 : at;
}

/* The first member of a class may be `]`, and others are such as [:alpha:]. */
static const char *after_class(const char *at)
{
    const char *first = at + (at[1] == '^' ? 2 : 1);
    for (at = first; *at && (at == first || *at != ']');) {
        const char *name_end = starts_with(at, "[:") ? strstr(at + 2, ":]") : NULL;
        at = name_end ? name_end + 2 : at + (*at == '\\' ? 2 : 1);
    }
    return *at ? at + 1 : at;
}

static const char *after_symbol(const char *at)
{
    if (after_open_run(at) > at)
        return after_open_run(at);
    if (*at == '[')
        return after_class(at);
    return at + (*at == '\\' ? 2 : 1);
}

static pattern_outline outline_of(const char *written)
{
    pattern_outline o = {.first = pattern_after_flags(written + 1), .end = strrchr(written, '/')};
    o.has_start = starts_with(o.first, "^") || starts_with(o.first, "\\A");
    o.starts_open = after_open_run(o.first) > o.first;
    uint32_t depth = 0;
    for (const char *at = o.first; at < o.end; at = after_symbol(at)) {
        depth += *at == '(';
        depth -= *at == ')' && depth > 0;
        o.has_branches |= *at == '|' && depth == 0;
        o.has_end = *at == '$' || starts_with(at, "\\z") || starts_with(at, "\\Z");
        o.has_any_end |= o.has_end;
        o.has_any_start |= *at == '^' || starts_with(at, "\\A");
        o.ends_open = after_open_run(at) > at || (o.ends_open && strchr("?)", *at));
        o.looks_around |= starts_with(at, "(?=") || starts_with(at, "(?!") ||
                          starts_with(at, "(?<=") || starts_with(at, "(?<!");
    }
    return o;
}

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern, problem *phrased)
{
    lowered_pattern result = read_between_slashes(ts, pattern->text, pattern->where, false);
    if (!phrased)
        return result;
    index_vec chars = {0};
    for (scanner s = scanner_of_utf8(pattern->text, strlen(pattern->text)); s.at < s.end;)
        vec_push(ts->pool, &chars, scanner_take_character(&s));
    term source = term_string(ts, chars.items, chars.count);
    vec_free(ts->pool, &chars);
    problem_add_phrase(phrased, term_regex_op(ts, REGEX_OF_STRING, &source, 1),
                       (phrase){"a pattern", .kind = PHRASE_PATTERN, .meaning = result.regex});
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

bool pattern_is_anchored(const char *written)
{
    pattern_outline o = outline_of(written);
    return o.has_start && o.has_end && !o.has_branches;
}

bool pattern_is_plainly_search(term_store *ts, const char *written, term whole)
{
    pattern_outline o = outline_of(written);
    if (o.has_start && o.has_end)
        return false;
    bool takes_no_character =
        whole == regex_term_empty(ts) || whole == term_regex_op(ts, REGEX_NONE, NULL, 0);
    return (o.looks_around && takes_no_character) ||
           (o.has_start && !o.has_any_end && !o.ends_open) ||
           (o.has_end && !o.has_any_start && !o.starts_open);
}

void pattern_write_as_search(text *out, const char *written)
{
    pattern_outline o = outline_of(written);
    int length = (int)(o.end - o.first);
    text_format(out, "%.*s", (int)(o.first - written), written);
    if (o.has_branches)
        text_format(out, ".*(?:%.*s).*%s", length, o.first, o.end);
    else
        text_format(out, "%s%.*s%s%s", o.has_start || o.starts_open ? "" : ".*", length, o.first,
                    o.has_end || o.ends_open ? "" : ".*", o.end);
}
