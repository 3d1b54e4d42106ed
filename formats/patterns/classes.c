/* The parts of a pattern that stand for one character: classes, escapes and the dot. */
#include "base/case_folding.h"
#include "base/sort.h"
#include "formats/patterns/reader.h"
#include "formats/text/common.h"

enum { LAST_OF_UNICODE = 0x10ffff };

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
    if (!r->options.ignores_case)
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

static uint32_t readable_member(const char_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i].high > ' ')
            return set->items[i].low > ' ' ? set->items[i].low : '!';
    return set->items[0].low;
}

/* The set as all characters but the others, so that it asks for none by name. Only those that
 * stand beside an open part, as the tab in [\W\t] does, are named too. */
static term open_set(pattern_reader *r)
{
    term parts[] = {term_regex_op(r->terms, REGEX_ANY_CHAR, NULL, 0), NO_TERM};
    normalize_set(r, true);
    if (r->set.count == 0)
        return parts[0];
    parts[1] = regex_term_of_ranges(r->pool, r->terms, &r->set);
    parts[0] = term_regex_op(r->terms, REGEX_DIFFERENCE, parts, 2);
    if (!r->is_open || r->listed.count == 0)
        return parts[0];
    parts[1] = regex_term_of_ranges(r->pool, r->terms, &r->listed);
    return term_regex_op(r->terms, REGEX_UNION, parts, 2);
}

/* Empties the set, which is in normal form. */
static const subpattern *subpattern_of_set(pattern_reader *r, bool negated)
{
    uint32_t endings = 0;
    vec_each (range, &r->set)
        endings |= range_endings(*range);
    term class = negated != r->is_open && r->set.count > 0
                     ? open_set(r)
                     : regex_term_of_ranges(r->pool, r->terms, &r->set);
    r->set.count = r->listed.count = 0;
    r->is_open = false;
    return subpattern_of_class(&r->maker, class, endings ? endings : PAST_START);
}

static const subpattern *take_set(pattern_reader *r, place where, bool negated)
{
    normalize_set(r, negated);
    if (r->set.count == 0) {
        if (!reads_ecmascript(r))
            refuse(r, where, "no character is in this class");
        r->lacks_example = true;
        return subpattern_of_set(r, negated);
    }
    vec_push(r->pool, &r->example, readable_member(&r->set));
    if (r->set.count > 1 || r->set.items[0].low < r->set.items[0].high)
        return subpattern_of_set(r, negated);
    r->set.count = r->listed.count = 0;
    r->is_open = false;
    return NULL;
}

/* Includes the characters of some ranges, in any case if that is ignored; or else all others. */
static void include_ranges(pattern_reader *r, const char_range *ranges, size_t count, bool negated)
{
    pattern_reader apart = {.pool = r->pool, .options = r->options};
    for (size_t i = 0; i < count; i++)
        include_all_cases(negated ? &apart : r, ranges[i].low, ranges[i].high);
    if (!negated)
        return;
    normalize_set(&apart, true);
    vec_append(r->pool, &r->set, apart.set.items, apart.set.count);
    r->is_open = true;
    vec_free(r->pool, &apart.set);
    vec_free(r->pool, &apart.listed);
}

static void include_dot(pattern_reader *r, bool matches_all)
{
    static const char_range line_ends[] = {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}};
    size_t count = reads_ecmascript(r) ? COUNT_OF(line_ends) : 1;
    include_ranges(r, line_ends, matches_all ? 0 : count, true);
}

static bool read_ecmascript_space(pattern_reader *r)
{
    static const char_range spaces[] = {
        {'\t', '\r'},     {' ', ' '},       {0xa0, 0xa0},     {0x1680, 0x1680}, {0x2000, 0x200a},
        {0x2028, 0x2029}, {0x202f, 0x202f}, {0x205f, 0x205f}, {0x3000, 0x3000}, {0xfeff, 0xfeff},
    };
    bool negated = scanner_accept(&r->text, "\\S");
    if (!negated && !scanner_accept(&r->text, "\\s"))
        return false;
    include_ranges(r, spaces, COUNT_OF(spaces), negated);
    return true;
}

static bool read_property(pattern_reader *r)
{
    scanner *s = &r->text;
    place where = s->where;
    bool negated = scanner_accept(s, "\\P");
    if (!negated && !scanner_accept(s, "\\p"))
        return false;
    bool has_braces = scanner_accept(s, "{");
    if (has_braces && scanner_accept(s, "^"))
        negated = !negated;
    const char *name = s->at;
    const char *end = has_braces ? memchr(name, '}', (size_t)(s->end - name)) : NULL;
    char letter = ascii_lower(scanner_peek(s, 0));
    if (!has_braces && letter >= 'a' && letter <= 'z')
        end = name + 1;
    if (!end)
        refuse(r, where, "expected a Unicode property in braces, as in \\p{L}");
    char_set members = {0};
    if (scanner_accept(s, "Any}")) {
        negated = !negated;
    } else if (scanner_accept(s, "Assigned}")) {
        static const char unassigned[] = "Cn";
        unicode_property_add(r->pool, unassigned, unassigned + strlen(unassigned), &members);
        negated = !negated;
    } else if (unicode_property_add(r->pool, name, end, &members)) {
        scanner_skip(s, (size_t)(end - name) + has_braces);
    } else {
        refuse(r, where,
               "unknown Unicode property; there are categories such as \\p{Lu}, scripts such as "
               "\\p{Greek}, and others such as \\p{Emoji}");
    }
    env_charge(r->pool->env, 20 * (uint64_t)members.count);
    include_ranges(r, members.items, members.count, negated);
    vec_free(r->pool, &members);
    return true;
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
    if (read_property(r) || (reads_ecmascript(r) && read_ecmascript_space(r)))
        return true;
    if (reads_ecmascript(r) && scanner_peek(&r->text, 0) == '[')
        return false;
    if (r->options.ignores_case &&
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

/* After a backslash. `\b` comes here only in a class, where it is a backspace. */
static uint32_t read_escape(pattern_reader *r, place where)
{
    enum { CONTROL_CODES = 32 };
    scanner *s = &r->text;
    uint32_t c;
    if (scanner_escape(s, &c))
        return c;
    if (s->at == s->end)
        refuse(r, where, "a pattern cannot end with a backslash");
    char next = ascii_lower(*s->at), second = ascii_lower(scanner_peek(s, 1));
    if (!is_ascii_digit(second) && scanner_accept(s, "0"))
        return 0;
    if (scanner_accept(s, "b"))
        return '\b';
    if (second >= 'a' && second <= 'z' && scanner_accept(s, "c"))
        return scanner_take_character(s) % CONTROL_CODES;
    if (next == '0')
        refuse(r, where, "octal escapes are not supported; write \\x and two hex digits");
    if (is_ascii_digit(next) || next == 'k')
        refuse(r, where, "back-references are not supported%s",
               reads_ecmascript(r) ? "" : "; join strings with + instead");
    if (next >= 'a' && next <= 'z')
        refuse(r, where, "unknown escape '\\%c'", *s->at);
    return scanner_take_character(s);
}

static uint32_t read_character(pattern_reader *r, uint32_t greatest)
{
    place where = r->text.where;
    uint32_t c = scanner_take_character(&r->text);
    if (c == '\\')
        c = read_escape(r, where);
    if (c > greatest)
        refuse(r, where, "characters beyond U+%X are not supported", MAX_CODE_POINT);
    return c;
}

/* The hyphen of [a-] or [+-\d] is only itself. */
static bool accept_range_hyphen(scanner *s)
{
    char next = scanner_peek(s, 1), letter = ascii_lower(scanner_peek(s, 2));
    bool is_named = next == '\\' && letter != '\0' && strchr("dwsp", letter);
    return s->end - s->at > 1 && next != ']' && !is_named && scanner_accept(s, "-");
}

static void read_member(pattern_reader *r)
{
    place start = r->text.where;
    if (read_named_class(r))
        return;
    if (!reads_ecmascript(r) && scanner_accept(&r->text, "[:"))
        refuse(r, start, "unknown class; there are [:alpha:], [:digit:] and the like");
    uint32_t first = read_character(r, MAX_CODE_POINT), last = first;
    if (accept_range_hyphen(&r->text))
        last = read_character(r, LAST_OF_UNICODE);
    if (last < first)
        refuse(r, start, "this range runs backwards; for a hyphen itself, write \\-");
    include_all_cases(r, first, last < MAX_CODE_POINT ? last : MAX_CODE_POINT);
}

static const subpattern *read_brackets(pattern_reader *r, place where)
{
    bool negated = scanner_accept(&r->text, "^");
    bool may_close = reads_ecmascript(r); /* elsewhere, a `]` that comes first is a member */
    for (; !may_close || !scanner_accept(&r->text, "]"); may_close = true) {
        if (r->text.at == r->text.end)
            refuse(r, where, "this '[' has no ']'");
        read_member(r);
    }
    return take_set(r, where, negated);
}

const subpattern *pattern_read_class(pattern_reader *r)
{
    place where = r->text.where;
    if (scanner_accept(&r->text, "["))
        return read_brackets(r, where);
    if (scanner_accept(&r->text, ".")) {
        include_dot(r, r->options.dot_matches_all);
    } else if (!read_named_class(r)) {
        uint32_t lone = read_character(r, MAX_CODE_POINT);
        include_all_cases(r, lone, lone);
    }
    return take_set(r, where, false);
}

const subpattern *pattern_word_class(pattern_reader *r)
{
    include_listed(r, "09AZ__az", false);
    return subpattern_of_set(r, false);
}

const subpattern *pattern_dot_class(pattern_reader *r, bool matches_all)
{
    include_dot(r, matches_all);
    return subpattern_of_set(r, false);
}
