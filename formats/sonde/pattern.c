/* Each function reads a part of the pattern, returns its term, and adds a short text that the part
 * matches to `example`.
 */
#include "formats/sonde/pattern.h"

#include "base/case_folding.h"
#include "base/sort.h"
#include "formats/text/common.h"
#include "formats/text/scanner.h"
#include "terms/build.h"
#include "terms/strings.h"
#include "terms/strings/regex.h"

enum { LONGEST_EXAMPLE = 1000, NO_MOST = PATTERN_MAX_REPEAT + 1 };

typedef vec(char_range) char_set;

typedef struct {
    pool *pool;
    term_store *terms;
    scanner text;
    bool ignores_case, dot_matches_all;
    uint32_t depth;
    char_set set;    /* of the class being read */
    char_set listed; /* its part that is written out, unlike that of \W or a dot */
    bool is_open;    /* it has a part that is written as what it leaves out */
    index_vec example;
    bool lacks_example;
} pattern_reader;

static term read_alternatives(pattern_reader *r, bool is_outermost, bool open_ended);

static void include(pattern_reader *r, uint32_t first, uint32_t last)
{
    vec_push(r->pool, &r->set, (char_range){first, last});
}

static void include_by_name(pattern_reader *r, uint32_t first, uint32_t last)
{
    include(r, first, last);
    vec_push(r->pool, &r->listed, (char_range){first, last});
}

/* `ends` lists the first and last character of each range, in ascending order. */
static void include_listed(pattern_reader *r, const char *ends, bool negated)
{
    uint32_t next = 0;
    r->is_open |= negated;
    for (; *ends; ends += 2) {
        if (negated)
            include(r, next, (uint32_t)ends[0] - 1);
        else
            include_by_name(r, (uint32_t)ends[0], (uint32_t)ends[1]);
        next = (uint32_t)ends[1] + 1;
    }
    if (negated)
        include(r, next, MAX_CODE_POINT);
}

/* Includes every character that folds to the same as one of the range. */
static void include_all_cases(pattern_reader *r, uint32_t first, uint32_t last)
{
    include_by_name(r, first, last);
    if (!r->ignores_case)
        return;
    index_vec outside = {0};
    case_variants_outside(r->pool, first, last, &outside);
    vec_each (c, &outside)
        include(r, *c, *c);
    vec_free(r->pool, &outside);
}

static int compare_ranges(const void *a, const void *b, void *context)
{
    (void)context;
    return (int)((const char_range *)a)->low - (int)((const char_range *)b)->low;
}

static void normalize_set(pattern_reader *r, bool negated)
{
    sort_items(r->pool, r->set.items, r->set.count, sizeof(char_range), compare_ranges, NULL);
    include(r, MAX_CODE_POINT + 1, 0);
    uint32_t kept = 0, next = 0;
    for (uint32_t i = 0; i < r->set.count; i++) {
        char_range range = r->set.items[i];
        if (negated && range.low > next)
            r->set.items[kept++] = (char_range){next, range.low - 1};
        if (range.high < next || range.low > range.high)
            continue;
        if (!negated && kept > 0 && range.low <= next)
            r->set.items[kept - 1].high = range.high;
        else if (!negated)
            r->set.items[kept++] = range;
        next = range.high + 1;
    }
    r->set.count = kept;
}

static term combine(pattern_reader *r, regex_op op, term_vec *parts)
{
    term whole = parts->count == 1 ? parts->items[0]
                                   : term_regex_op(r->terms, op, parts->items, parts->count);
    vec_free(r->pool, parts);
    return whole;
}

static term exactly(pattern_reader *r, const uint32_t *chars, uint32_t count)
{
    term string = term_string(r->terms, chars, count);
    return term_regex_op(r->terms, REGEX_OF_STRING, &string, 1);
}

static uint32_t readable_member(const char_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i].high > ' ')
            return set->items[i].low > ' ' ? set->items[i].low : '!';
    return set->items[0].low;
}

static term union_of(pattern_reader *r, const char_set *set)
{
    term_vec ranges = {0};
    vec_each (range, set) {
        term ends[2];
        ends[0] = term_string(r->terms, &range->low, 1);
        ends[1] = term_string(r->terms, &range->high, 1);
        vec_push(r->pool, &ranges, term_regex_op(r->terms, REGEX_RANGE, ends, 2));
    }
    return combine(r, REGEX_UNION, &ranges);
}

/* The set as all characters but the others, so that it asks for none by name. Only those that
 * stand beside an open part, as the tab in [\W\t] does, are named too. */
static term open_set(pattern_reader *r)
{
    term parts[] = {term_regex_op(r->terms, REGEX_ANY_CHAR, NULL, 0), NO_TERM};
    normalize_set(r, true);
    if (r->set.count == 0)
        return parts[0];
    parts[1] = union_of(r, &r->set);
    parts[0] = term_regex_op(r->terms, REGEX_DIFFERENCE, parts, 2);
    if (!r->is_open || r->listed.count == 0)
        return parts[0];
    parts[1] = union_of(r, &r->listed);
    return term_regex_op(r->terms, REGEX_UNION, parts, 2);
}

/* Empties the set. A lone character gives NO_TERM: it is the last of the example. */
static term take_set(pattern_reader *r, place where, bool negated)
{
    normalize_set(r, negated);
    if (r->set.count == 0)
        refuse(r, where, "no character is in this class");
    vec_push(r->pool, &r->example, readable_member(&r->set));
    term set = NO_TERM;
    if (r->set.count > 1 || r->set.items[0].low < r->set.items[0].high)
        set = negated != r->is_open ? open_set(r) : union_of(r, &r->set);
    r->set.count = r->listed.count = 0;
    r->is_open = false;
    return set;
}

/* These stay ASCII when case is ignored, or \W would take in `k` by way of the Kelvin sign. */
static bool read_named_class(pattern_reader *r)
{
    static const char *const classes[][2] = {
        {"\\d", "09"},
        {"\\w", "09AZ__az"},
        {"\\s", "\t\r  "},
        {"\\D", "09"},
        {"\\W", "09AZ__az"},
        {"\\S", "\t\r  "},
        {"[:digit:]", "09"},
        {"[:alpha:]", "AZaz"},
        {"[:alnum:]", "09AZaz"},
        {"[:upper:]", "AZ"},
        {"[:lower:]", "az"},
        {"[:space:]", "\t\r  "},
        {"[:print:]", " ~"},
        {"[:graph:]", "!~"},
        {"[:blank:]", "\t\t  "},
        {"[:xdigit:]", "09AFaf"},
        {"[:punct:]", "!/:@[`{~"},
    };
    if (r->ignores_case &&
        (scanner_accept(&r->text, "[:upper:]") || scanner_accept(&r->text, "[:lower:]"))) {
        include_listed(r, "AZaz", false);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (scanner_accept(&r->text, classes[i][0])) {
            include_listed(r, classes[i][1], ascii_lower(classes[i][0][1]) != classes[i][0][1]);
            return true;
        }
    }
    return false;
}

static uint32_t read_character(pattern_reader *r)
{
    place where = r->text.where;
    uint32_t c = scanner_take_character(&r->text);
    if (c == '\\' && !scanner_escape(&r->text, &c)) {
        char next = ascii_lower(scanner_peek(&r->text, 0));
        if (is_ascii_digit(next) || next == 'k')
            refuse(r, where, "back-references are not supported; join strings with + instead");
        if (next == 'b')
            refuse(r, where, "word boundaries are not supported");
        if (next == 'p')
            refuse(r, where, "Unicode properties are not supported; list ranges, as in [à-ÿ]");
        if (next >= 'a' && next <= 'z')
            refuse(r, where, "unknown escape '\\%c'", *r->text.at);
        c = scanner_take_character(&r->text);
    }
    if (c > MAX_CODE_POINT)
        refuse(r, where, "characters beyond U+%X are not supported", MAX_CODE_POINT);
    return c;
}

static term read_class(pattern_reader *r, place where)
{
    bool negated = scanner_accept(&r->text, "^");
    do {
        place start = r->text.where;
        if (r->text.at == r->text.end)
            refuse(r, where, "this '[' has no ']'");
        if (read_named_class(r))
            continue;
        if (scanner_accept(&r->text, "[:"))
            refuse(r, start, "unknown class; there are [:alpha:], [:digit:] and the like");
        uint32_t first = read_character(r), last = first;
        if (scanner_peek(&r->text, 1) != ']' && scanner_accept(&r->text, "-"))
            last = read_character(r);
        if (last < first)
            refuse(r, start, "this range runs backwards; for a hyphen itself, write \\-");
        include_all_cases(r, first, last);
    } while (!scanner_accept(&r->text, "]"));
    return take_set(r, where, negated);
}

static term read_group(pattern_reader *r, place where, bool open_ended)
{
    if (++r->depth > PATTERN_MAX_DEPTH)
        refuse(r, where, "groups may nest at most %d deep", PATTERN_MAX_DEPTH);
    term inside = read_alternatives(r, false, open_ended);
    if (!scanner_accept(&r->text, ")"))
        refuse(r, where, "this '(' has no ')'");
    r->depth--;
    return inside;
}

static void skip_group_prefix(pattern_reader *r, place where)
{
    scanner *s = &r->text;
    if (!scanner_accept(s, "?") || scanner_accept(s, ":"))
        return;
    if (scanner_accept(s, "=") || scanner_accept(s, "!"))
        refuse(r, where, "a look-ahead is supported only at the start of a pattern");
    if (scanner_accept(s, "<=") || scanner_accept(s, "<!"))
        refuse(r, where, "a look-behind is not supported");
    if (!scanner_accept(s, "<") && !scanner_accept(s, "P<"))
        refuse(r, where,
               "unknown kind of group; for either case write [Aa], or /abc/i in a .sonde text");
    while (s->at < s->end && !scanner_accept(s, ">"))
        scanner_skip(s, 1);
}

/* NO_TERM for a lone character, as with `take_set`. */
static term read_atom(pattern_reader *r)
{
    place where = r->text.where;
    char c = *r->text.at;
    if (scanner_accept(&r->text, "(")) {
        skip_group_prefix(r, where);
        return read_group(r, where, false);
    }
    if (scanner_accept(&r->text, "["))
        return read_class(r, where);
    if (scanner_accept(&r->text, ".")) {
        include_listed(r, r->dot_matches_all ? "" : "\n\n", true);
        return take_set(r, where, false);
    }
    if (c == '*' || c == '+' || c == '?' || c == '{')
        refuse(r, where, "nothing to repeat; for the character itself, write \\%c", c);
    if (c == '^' || c == '$')
        refuse(r, where,
               "the whole string must match, so '%c' can stand only at its %s; "
               "for the character itself, write \\%c",
               c, c == '^' ? "start" : "end", c);
    if (!read_named_class(r)) {
        uint32_t lone = read_character(r);
        include_all_cases(r, lone, lone);
    }
    return take_set(r, where, false);
}

static bool read_counts(pattern_reader *r, uint32_t *least, uint32_t *most)
{
    scanner *s = &r->text;
    place where = s->where;
    char c = scanner_peek(s, 0);
    if (c != '*' && c != '+' && c != '?' && c != '{')
        return false;
    scanner_skip(s, 1);
    *least = c == '+';
    *most = c == '?' ? 1 : NO_MOST;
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
    scanner_accept(s, "?"); /* laziness does not change which whole strings match */
    return true;
}

/* The example of `part` starts at `start`. */
static term repeat(pattern_reader *r, term part, uint32_t start, uint32_t least, uint32_t most)
{
    size_t length = r->example.count - start, needed = start + length * least;
    r->lacks_example |= needed > LONGEST_EXAMPLE;
    if (r->lacks_example || least == 0)
        r->example.count = start;
    while (!r->lacks_example && r->example.count < needed)
        vec_push(r->pool, &r->example, r->example.items[r->example.count - length]);
    if (least <= 1 && most == NO_MOST)
        return term_regex_op(r->terms, least ? REGEX_PLUS : REGEX_STAR, &part, 1);
    if (least == 0 && most == 1)
        return term_regex_op(r->terms, REGEX_OPTION, &part, 1);
    term args[] = {part, term_int(r->terms, least), NO_TERM};
    args[2] = term_int(r->terms, most);
    return term_regex_op(r->terms, REGEX_LOOP, args, most == NO_MOST ? 2 : 3);
}

static bool ends_branch(const scanner *s, size_t ahead)
{
    char c = scanner_peek(s, ahead);
    return c == '\0' || c == '|' || c == ')';
}

/* Lone characters in a row become one literal. An open-ended sequence may be followed by anything,
 * unless it ends with `$`. */
static term read_sequence(pattern_reader *r, bool may_anchor, bool open_ended)
{
    term_vec parts = {0};
    index_vec run = {0};
    while (!ends_branch(&r->text, 0)) {
        env_charge(r->pool->env, 20);
        if (may_anchor && ends_branch(&r->text, 1) && scanner_accept(&r->text, "$")) {
            open_ended = false;
            break;
        }
        uint32_t start = r->example.count, least, most;
        term part = read_atom(r);
        if (read_counts(r, &least, &most))
            part =
                repeat(r, part ? part : exactly(r, &vec_last(&r->example), 1), start, least, most);
        if (!part) {
            vec_push(r->pool, &run, vec_last(&r->example));
            continue;
        }
        if (run.count > 0)
            vec_push(r->pool, &parts, exactly(r, run.items, run.count));
        run.count = 0;
        vec_push(r->pool, &parts, part);
    }
    if (run.count > 0 || parts.count == 0)
        vec_push(r->pool, &parts, exactly(r, run.items, run.count));
    if (open_ended)
        vec_push(r->pool, &parts, term_regex_op(r->terms, REGEX_ALL, NULL, 0));
    vec_free(r->pool, &run);
    return combine(r, REGEX_CONCAT, &parts);
}

/* A look-ahead at the start is a second pattern for the whole string. */
static term read_outermost_branch(pattern_reader *r)
{
    term_vec conditions = {0};
    for (;;) {
        scanner_accept(&r->text, "^");
        place where = r->text.where;
        bool negative = scanner_accept(&r->text, "(?!");
        if (!negative && !scanner_accept(&r->text, "(?="))
            break;
        term ahead = read_group(r, where, true);
        if (negative)
            ahead = term_regex_op(r->terms, REGEX_COMPLEMENT, &ahead, 1);
        vec_push(r->pool, &conditions, ahead);
        r->lacks_example = true;
    }
    term rest = read_sequence(r, true, false);
    vec_push(r->pool, &conditions, rest);
    return combine(r, REGEX_INTERSECTION, &conditions);
}

static term read_alternatives(pattern_reader *r, bool is_outermost, bool open_ended)
{
    term_vec branches = {0};
    do {
        uint32_t example_length = r->example.count;
        term branch =
            is_outermost ? read_outermost_branch(r) : read_sequence(r, open_ended, open_ended);
        if (branches.count > 0)
            r->example.count = example_length;
        vec_push(r->pool, &branches, branch);
    } while (scanner_accept(&r->text, "|"));
    return combine(r, REGEX_UNION, &branches);
}

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern)
{
    const char *closer = strrchr(pattern->text, '/');
    pattern_reader r = {.pool = pool_new(ts->pool),
                        .terms = ts,
                        .text = {pattern->text, closer, pattern->where, false},
                        .ignores_case = strchr(closer, 'i') != NULL,
                        .dot_matches_all = strchr(closer, 's') != NULL};
    if (closer[strspn(closer, "/isu")] != '\0')
        refuse(&r, pattern->where, "unknown flag in '%s'; a pattern may end in i or s", closer + 1);
    scanner_skip(&r.text, 1);
    lowered_pattern result = {read_alternatives(&r, true, false), NO_TERM};
    if (r.text.at < r.text.end)
        refuse(&r, r.text.where, "this ')' has no '('; for the character itself, write \\)");
    if (!r.lacks_example)
        result.example = term_string(ts, r.example.items, r.example.count);
    pool_free(r.pool);
    return result;
}
