/* Each function reads a part of the pattern, and adds a short text that it matches to `example`. */
#include "formats/patterns/reader.h"
#include "formats/text/common.h"

enum { LONGEST_EXAMPLE = 1000 };

static const subpattern *read_alternatives(pattern_reader *r);

/* ---- Groups, anchors and look-arounds ---- */

/* The `i-s` of (?i-s) or (?i-s:a). They hold to the end of the group around them. */
static void read_flags(pattern_reader *r)
{
    scanner *s = &r->text;
    for (bool is_on = true;;) {
        if (scanner_accept(s, "i"))
            r->options.ignores_case = is_on;
        else if (scanner_accept(s, "m"))
            r->options.is_multiline = is_on;
        else if (scanner_accept(s, "s"))
            r->options.dot_matches_all = is_on;
        else if (scanner_accept(s, "-"))
            is_on = false;
        else
            return;
    }
}

/* A group with nothing but flags, such as (?i). */
static bool accept_flag_group(pattern_reader *r)
{
    pattern_options before = r->options;
    scanner start = r->text;
    if (scanner_accept(&r->text, "(?") && scanner_peek(&r->text, 0) != ')') {
        read_flags(r);
        if (scanner_accept(&r->text, ")"))
            return true;
    }
    r->options = before;
    r->text = start;
    return false;
}

static const subpattern *read_inside(pattern_reader *r, place where)
{
    if (++r->depth > PATTERN_MAX_DEPTH)
        refuse(r, where, "groups may nest at most %d deep", PATTERN_MAX_DEPTH);
    const subpattern *inside = read_alternatives(r);
    if (!scanner_accept(&r->text, ")"))
        refuse(r, where, "this '(' has no ')'");
    r->depth--;
    return inside;
}

static const subpattern *read_group(pattern_reader *r, place where)
{
    static const char *const looks[] = {"=", "!", "<=", "<!"};
    scanner *s = &r->text;
    if (!scanner_accept(s, "?"))
        return read_inside(r, where);
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        if (!scanner_accept(s, looks[i]))
            continue;
        r->lacks_example = true;
        return subpattern_look(&r->maker, looks[i][0] == '<' ? SUBPATTERN_BEHIND : SUBPATTERN_AHEAD,
                               strchr(looks[i], '!') != NULL, read_inside(r, where), where);
    }
    if (scanner_accept(s, "<") || scanner_accept(s, "P<")) {
        while (s->at < s->end && !scanner_accept(s, ">"))
            scanner_skip(s, 1);
        return read_inside(r, where);
    }
    read_flags(r);
    if (!scanner_accept(s, ":"))
        refuse(r, where, "unknown kind of group; the flags are (?i), (?m) and (?s)");
    return read_inside(r, where);
}

static const subpattern *word_boundary(pattern_reader *r, bool is_wanted, place where)
{
    subpattern_maker *m = &r->maker;
    const subpattern *word = pattern_word_class(r);
    m->word_class = word->relaxed;
    subpattern_vec branches = {0};
    for (int follows_word = 0; follows_word <= 1; follows_word++) {
        subpattern_vec sides = {0};
        vec_push(r->pool, &sides,
                 subpattern_look(m, SUBPATTERN_BEHIND, !follows_word, word, where));
        vec_push(r->pool, &sides,
                 subpattern_look(m, SUBPATTERN_AHEAD, follows_word == is_wanted, word, where));
        vec_push(r->pool, &branches, subpattern_sequence(m, &sides));
    }
    return subpattern_choice(m, branches);
}

/* Null if none comes next. */
static const subpattern *read_anchor(pattern_reader *r)
{
    scanner *s = &r->text;
    place where = s->where;
    char first = *s->at, second = scanner_peek(s, 1);
    if (scanner_accept(s, "\\b") || scanner_accept(s, "\\B"))
        return word_boundary(r, second == 'b', where);
    bool is_of_line = first != '\\' && r->options.is_multiline;
    if (scanner_accept(s, "^") || (!reads_ecmascript(r) && scanner_accept(s, "\\A")))
        return subpattern_look(&r->maker, SUBPATTERN_BEHIND, true,
                               pattern_dot_class(r, !is_of_line), where);
    if (scanner_accept(s, "$") ||
        (!reads_ecmascript(r) && (scanner_accept(s, "\\z") || scanner_accept(s, "\\Z"))))
        return subpattern_look(&r->maker, SUBPATTERN_AHEAD, true, pattern_dot_class(r, !is_of_line),
                               where);
    return NULL;
}

/* ---- Counts ---- */

/* In ECMAScript, a brace that starts no count is itself. */
static bool starts_count(const pattern_reader *r)
{
    const scanner *s = &r->text;
    char c = scanner_peek(s, 0);
    if (c != '{' || !reads_ecmascript(r))
        return c == '*' || c == '+' || c == '?' || c == '{';
    size_t ahead = 1;
    while (is_ascii_digit(scanner_peek(s, ahead)))
        ahead++;
    if (ahead > 1 && scanner_peek(s, ahead) == ',')
        for (ahead++; is_ascii_digit(scanner_peek(s, ahead));)
            ahead++;
    return ahead > 1 && scanner_peek(s, ahead) == '}';
}

static void read_counts(pattern_reader *r, uint32_t *least, uint32_t *most)
{
    scanner *s = &r->text;
    place where = s->where;
    char c = *s->at;
    scanner_skip(s, 1);
    *least = c == '+';
    *most = c == '?' ? 1 : REGEX_UNBOUNDED;
    if (c == '{') {
        bool has_least = scanner_digits(s, 10, 1, 9, least), has_most = has_least;
        if (scanner_accept(s, ","))
            has_most = scanner_digits(s, 10, 1, 9, most);
        else
            *most = *least;
        if (*least > PATTERN_MAX_REPEAT || (has_most && *most > PATTERN_MAX_REPEAT))
            refuse(r, where, "a count may be at most %d", PATTERN_MAX_REPEAT);
        if (!(has_least || has_most) || *least > *most || !scanner_accept(s, "}"))
            refuse(r, where, "expected a count such as {3}, {2,5} or {2,}; for a brace, write \\{");
    }
    scanner_accept(s, "?"); /* laziness does not change which strings match */
}

/* The example of `body` starts at `start`. */
static const subpattern *read_repetition(pattern_reader *r, const subpattern *body, uint32_t start)
{
    uint32_t least, most;
    read_counts(r, &least, &most);
    size_t length = r->example.count - start, needed = start + length * least;
    r->lacks_example |= needed > LONGEST_EXAMPLE;
    if (r->lacks_example || least == 0)
        r->example.count = start;
    while (!r->lacks_example && r->example.count < needed)
        vec_push(r->pool, &r->example, r->example.items[r->example.count - length]);
    return subpattern_repeat(&r->maker, body, least, most);
}

/* ---- Sequences and branches ---- */

/* Null for a lone character, which is the last of the example. */
static const subpattern *read_item(pattern_reader *r)
{
    place where = r->text.where;
    uint32_t start = r->example.count;
    if (starts_count(r))
        refuse(r, where, "nothing to repeat; for the character itself, write \\%c", *r->text.at);
    const subpattern *item = read_anchor(r);
    if (item) {
        r->has_anchors = true;
        return item;
    }
    pattern_options outside = r->options;
    item = scanner_accept(&r->text, "(") ? read_group(r, where) : pattern_read_class(r);
    r->options = outside;
    if (!starts_count(r))
        return item;
    return read_repetition(
        r, item ? item : subpattern_of_word(&r->maker, &vec_last(&r->example), 1), start);
}

/* Lone characters in a row become one word. */
static const subpattern *read_sequence(pattern_reader *r)
{
    const scanner *s = &r->text;
    subpattern_vec items = {0};
    index_vec run = {0};
    while (s->at < s->end && *s->at != '|' && *s->at != ')') {
        env_charge(r->pool->env, 20);
        if (accept_flag_group(r))
            continue;
        const subpattern *item = read_item(r);
        if (!item) {
            vec_push(r->pool, &run, vec_last(&r->example));
            continue;
        }
        if (run.count > 0)
            vec_push(r->pool, &items, subpattern_of_word(&r->maker, run.items, run.count));
        run.count = 0;
        vec_push(r->pool, &items, item);
    }
    if (run.count > 0 || items.count == 0)
        vec_push(r->pool, &items, subpattern_of_word(&r->maker, run.items, run.count));
    const subpattern *whole = subpattern_sequence(&r->maker, &items);
    vec_free(r->pool, &run);
    vec_free(r->pool, &items);
    return whole;
}

static const subpattern *read_alternatives(pattern_reader *r)
{
    subpattern_vec branches = {0};
    do {
        uint32_t example_length = r->example.count;
        const subpattern *branch = read_sequence(r);
        if (branches.count > 0)
            r->example.count = example_length;
        vec_push(r->pool, &branches, branch);
    } while (scanner_accept(&r->text, "|"));
    return subpattern_choice(&r->maker, branches);
}

lowered_pattern pattern_read(term_store *ts, scanner source, pattern_options options)
{
    pool *p = pool_new(ts->pool);
    pattern_reader r = {p, ts, source, options, .maker = {p, ts, NO_TERM}};
    const subpattern *whole = read_alternatives(&r);
    if (r.text.at < r.text.end)
        refuse(&r, r.text.where, "this ')' has no '('; for the character itself, write \\)");
    lowered_pattern result = {subpattern_lower(&r.maker, whole, options.is_search), NO_TERM};
    arena scratch = arena_in(p);
    value example = value_string(r.example.items, r.example.count);
    if (!r.lacks_example && (!r.has_anchors || regex_matches(&scratch, ts, result.regex, example)))
        result.example = term_string(ts, r.example.items, r.example.count);
    pool_free(p);
    return result;
}
