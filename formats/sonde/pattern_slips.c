/* Slips in a pattern: a missing anchor, branch or look-ahead, and a wrong count or class. The
 * pattern is known to be well formed, so one pass with a stack of groups finds its parts.
 */
#include "formats/sonde/pattern.h"
#include "formats/sonde/slips.h"
#include "formats/text/scanner.h"

#include <stdlib.h>

#define ANYTHING "[\\s\\S]*"

typedef struct {
    const char *open;   /* its parenthesis; null for the whole pattern */
    const char *branch; /* where the current one starts */
    bool has_branches;
} pattern_group;

typedef struct {
    arena *storage;
    const char *pattern, *end; /* from its first slash, and up to its last */
    pattern_slip_vec slips;
    pattern_group groups[PATTERN_MAX_DEPTH + 1];
    uint32_t depth;
    vec(const char *) starts, ends; /* of the outermost branches, inside look-aheads and anchors */
} pattern_editor;

static const char *keep(pattern_editor *p, const char *format, ...) PRINTF_LIKE(2);

static const char *keep(pattern_editor *p, const char *format, ...)
{
    text written = text_in(p->storage->pool);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&written, format, arguments);
    va_end(arguments);
    const char *kept = arena_string(p->storage, text_string(&written), written.length);
    text_free(&written);
    return kept;
}

static void edit(pattern_editor *p, const char *from, const char *to, const char *replacement,
                 const char *words)
{
    env_charge(p->storage->pool->env, (uint64_t)(p->end - p->pattern));
    pattern_slip slip = {replacement, words, (size_t)(from - p->pattern), .tail = strlen(to)};
    for (const char *byte = p->pattern; byte < from; byte++)
        slip.offset += (*byte & 0xc0) != 0x80;
    vec_push(p->storage->pool, &p->slips, slip);
}

/* `shown` is where the quote starts, at or before `from`. */
static void swap_after(pattern_editor *p, const char *shown, const char *from, const char *to,
                       const char *replacement)
{
    edit(p, from, to, replacement,
         keep(p, "`%.*s%s` for `%.*s`", (int)(from - shown), shown, replacement, (int)(to - shown),
              shown));
}

static void swap(pattern_editor *p, const char *from, const char *to, const char *replacement)
{
    swap_after(p, from, from, to, replacement);
}

/* ---- Characters and classes ---- */

static const char *after_character(const char *at)
{
    if (at[0] == '\\' && at[1] == 'u')
        return at[2] == '{' ? strchr(at, '}') + 1 : at + strlen("\\u0000");
    if (at[0] == '\\' && at[1] == 'x')
        return at[2] == '{' ? strchr(at, '}') + 1 : at + strlen("\\x00");
    if (at[0] == '\\' && ascii_lower(at[1]) == 'p')
        return at[2] == '{' ? strchr(at, '}') + 1 : at + strlen("\\pL");
    if (at[0] == '\\' && at[1] == 'c')
        return at + strlen("\\cA");
    uint32_t c;
    at += *at == '\\';
    return at + utf8_decode(at, strlen(at), &c);
}

static bool is_alphanumeric(char c)
{
    return is_ascii_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

static void slip_escape(pattern_editor *p, const char *at, const char *end)
{
    if (at[1] == 'd') {
        swap(p, at, end, "[1-9]");
        swap(p, at, end, "\\w");
    } else if (at[1] == '.') {
        swap(p, at, end, ".");
    } else if (ascii_lower(at[1]) == 'p') {
        swap(p, at, end, ".");
        swap(p, at, end,
             keep(p, "[^\\%c%.*s\\P{ASCII}]", at[1] == 'p' ? 'P' : 'p', (int)(end - at - 2),
                  at + 2));
        vec_last(&p->slips).words = keep(p, "`%.*s` takes only ASCII", (int)(end - at), at);
    } else if (ascii_lower(at[1]) == 'b') {
        edit(p, at, end, "(?:)", keep(p, "`\\%c` is left out", at[1]));
    }
}

static void swap_member(pattern_editor *p, const char *open, const char *close, const char *from,
                        const char *to, const char *replacement)
{
    swap(p, open, close,
         keep(p, "%.*s%s%.*s", (int)(from - open), open, replacement, (int)(close - to), to));
}

static bool is_named_class(const char *at)
{
    return at[0] == '\\' && strchr("dwspDWSP", at[1]);
}

static const char *after_member(const char *at)
{
    if (at[0] == '[' && at[1] == ':')
        return strstr(at, ":]") + 2;
    const char *end = after_character(at);
    bool is_range =
        !is_named_class(at) && end[0] == '-' && end[1] != ']' && !is_named_class(end + 1);
    return is_range ? after_character(end + 1) : end;
}

/* Returns the end of the class. */
static const char *slip_class(pattern_editor *p, const char *open)
{
    const char *first = open + 1 + (open[1] == '^'), *close = after_member(first);
    bool has_several = *close != ']';
    while (*close != ']')
        close = after_member(close);
    close++;
    swap(p, open, close, ".");
    for (const char *at = first, *end; at + 1 < close; at = end) {
        end = after_member(at);
        if (has_several)
            swap_member(p, open, close, at, end, "");
        if (end - at != 3 || at[1] != '-' || !is_alphanumeric(at[0]) || !is_alphanumeric(at[2]))
            continue;
        swap_member(p, open, close, at, end, keep(p, "%c-%c", at[0] + 1, at[2]));
        swap_member(p, open, close, at, end, keep(p, "%c-%c", at[0], at[2] - 1));
        if (strncmp(at, "a-z", 3) == 0 || strncmp(at, "A-Z", 3) == 0)
            swap_member(p, open, close, at, end, "A-Za-z");
    }
    return close;
}

/* ---- Counts ---- */

static void swap_counts(pattern_editor *p, const char *atom, const char *at, const char *end,
                        long least, long most)
{
    if (least >= 0 && least <= most)
        swap_after(p, atom, at, end, keep(p, "{%ld,%ld}", least, most));
}

static const char *slip_braces(pattern_editor *p, const char *atom, const char *at)
{
    char *rest;
    const char *end = strchr(at, '}') + 1;
    long least = strtol(at + 1, &rest, 10);
    bool is_open = rest[0] == ',' && rest[1] == '}';
    long most = *rest == ',' ? strtol(rest + 1, NULL, 10) : least;
    for (long step = -1; step <= 1; step += 2) {
        if (!is_open) {
            swap_counts(p, atom, at, end, least + step, most);
            swap_counts(p, atom, at, end, least, most + step);
        } else if (least + step >= 0) {
            swap_after(p, atom, at, end, keep(p, "{%ld,}", least + step));
        }
    }
    return end;
}

/* Returns the end of the count that follows an atom, if there is one. */
static const char *slip_count(pattern_editor *p, const char *atom, const char *at)
{
    const char *end = at + 1;
    if (*at == '{') {
        end = slip_braces(p, atom, at);
    } else if (*at == '*' || *at == '+') {
        swap_after(p, atom, at, end, *at == '*' ? "+" : "*");
    } else if (*at == '?') {
        swap_after(p, atom, at, end, "");
        edit(p, atom, end, "", keep(p, "`%.*s` is left out", (int)(end - atom), atom));
    } else {
        return at;
    }
    return end + (*end == '?');
}

/* ---- Groups and branches ---- */

static void end_branch(pattern_editor *p, const char *at)
{
    pattern_group *g = &p->groups[p->depth];
    const char *words = keep(p, "the branch `%.*s` is left out", (int)(at - g->branch), g->branch);
    if (*at == '|')
        edit(p, g->branch, at + 1, "", words);
    else if (g->has_branches)
        edit(p, g->branch - 1, at, "", words);
    g->has_branches = true;
    g->branch = at + 1;
}

static bool is_look_ahead(const char *at)
{
    return strncmp(at, "(?=", 3) == 0 || strncmp(at, "(?!", 3) == 0;
}

static bool is_look_behind(const char *at)
{
    return strncmp(at, "(?<=", 4) == 0 || strncmp(at, "(?<!", 4) == 0;
}

static const char *open_group(pattern_editor *p, const char *at)
{
    const char *inside = at + 3;
    if (at[1] != '?')
        inside = at + 1;
    else if (is_look_behind(at))
        inside = at + 4;
    else if (at[2] == '<' || at[2] == 'P')
        inside = strchr(at, '>') + 1;
    else if (!is_look_ahead(at))
        inside = strchr(at, ':') + 1;
    p->groups[++p->depth] = (pattern_group){at, inside, false};
    return inside;
}

static const char *close_group(pattern_editor *p, const char *at)
{
    end_branch(p, at++);
    const char *open = p->groups[p->depth--].open, *end = slip_count(p, open, at);
    if (is_look_ahead(open) || is_look_behind(open))
        edit(p, open, end, "",
             keep(p, "the look-%s `%.*s` is left out", is_look_ahead(open) ? "ahead" : "behind",
                  (int)(at - open), open));
    if (is_look_ahead(open) && vec_last(&p->starts) == open)
        vec_last(&p->starts) = end;
    return end;
}

/* Flags stay where they are, whatever is left out or put in after them. */
static const char *pass_flags(pattern_editor *p, const char *at)
{
    const char *end = pattern_after_flags(at);
    if (vec_last(&p->starts) == at)
        vec_last(&p->starts) = end;
    if (p->groups[p->depth].branch == at)
        p->groups[p->depth].branch = end;
    return end;
}

/* Those around an outermost branch are left to `add_missing_anchor`. */
static const char *slip_anchor(pattern_editor *p, const char *at, const char *end)
{
    bool is_start = at[0] == '^' || strncmp(at, "\\A", 2) == 0;
    if (is_start && vec_last(&p->starts) == at)
        vec_last(&p->starts) = end;
    else if (!is_start && p->depth == 0 && (end == p->end || *end == '|'))
        vec_last(&p->ends) = at;
    else if (p->depth > 0)
        edit(p, at, end, "(?:)", keep(p, "an inner `%.*s` is left out", (int)(end - at), at));
    return end;
}

/* A validator that searches for the pattern, and does not match the whole string. */
static void add_missing_anchor(pattern_editor *p, const char *const *places, uint32_t count,
                               const char *words)
{
    text edited = text_in(p->storage->pool);
    const char *copied = places[0];
    for (uint32_t i = 0; i < count; copied = places[i++])
        text_format(&edited, "%.*s" ANYTHING, (int)(places[i] - copied), copied);
    edit(p, places[0], copied, text_string(&edited), words);
}

/* Returns the end of what starts here, which is not the end of an outermost branch. */
static const char *slip_part(pattern_editor *p, const char *at)
{
    if (*at == '(')
        return pattern_after_flags(at) > at ? pass_flags(p, at) : open_group(p, at);
    if (*at == ')')
        return close_group(p, at);
    if (*at == '|') {
        end_branch(p, at);
        return at + 1;
    }
    if (*at == '^' || *at == '$' || (at[0] == '\\' && (at[1] == 'A' || ascii_lower(at[1]) == 'z')))
        return slip_anchor(p, at, after_character(at));
    const char *end = *at == '[' ? slip_class(p, at) : after_character(at);
    if (*at == '\\')
        slip_escape(p, at, end);
    return slip_count(p, at, end);
}

pattern_slip_vec slips_of_pattern(arena *storage, const char *pattern)
{
    pattern_editor p = {storage, pattern, strrchr(pattern, '/'),
                        .groups = {{.branch = pattern + 1}}};
    for (const char *at = pattern + 1; at <= p.end; at++) {
        vec_push(storage->pool, &p.starts, at);
        vec_push(storage->pool, &p.ends, NULL);
        while (at < p.end && (*at != '|' || p.depth > 0))
            at = slip_part(&p, at);
        if (!vec_last(&p.ends))
            vec_last(&p.ends) = at;
        end_branch(&p, at);
    }
    add_missing_anchor(&p, p.starts.items, p.starts.count, "the start is not anchored");
    add_missing_anchor(&p, p.ends.items, p.ends.count, "the end is not anchored");
    return p.slips;
}
