#include "formats/lustre/lexer.h"

#include "formats/text/common.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum { MAX_SHOWN = 60 };

static lus_symbol find_symbol(const lus_lexer *l, const char *bytes, size_t length)
{
    map_cursor candidates = map_find(&l->symbols, hash_bytes(bytes, length));
    for (lus_symbol s; (s = map_next(&candidates)) != MAP_NONE;)
        if (strlen(lus_spelling(l, s)) == length && !memcmp(lus_spelling(l, s), bytes, length))
            return s;
    return MAP_NONE;
}

lus_symbol lus_intern(lus_lexer *l, const char *bytes, size_t length)
{
    lus_symbol known = find_symbol(l, bytes, length);
    if (known != MAP_NONE)
        return known;
    map_add(l->pool, &l->symbols, hash_bytes(bytes, length), l->spellings.count);
    vec_push(l->pool, &l->spellings, arena_string(&l->strings, bytes, length));
    return l->spellings.count - 1;
}

static bool looking_at(const lus_lexer *l, const char *prefix)
{
    return *l->in.at == prefix[0] && !strncmp(l->in.at, prefix, strlen(prefix));
}

static uint32_t offset_here(const lus_lexer *l)
{
    return (uint32_t)(l->in.at - l->text);
}

void lus_lexer_open(lus_lexer *l, pool *p, const char *source, uint32_t length)
{
    *l = (lus_lexer){p, arena_in(p), source, .in = scanner_of_utf8(source, length)};
#define X(name, spelling) spelling,
    static const char fixed[][20] = {LUSTRE_SYMBOLS(X)};
#undef X
    for (lus_symbol s = 0; s < LUS_FIRST_NAME; s++)
        lus_intern(l, fixed[s], strlen(fixed[s]));
}

void lus_lexer_enter(lus_lexer *l, lus_token stretch)
{
    l->in = (scanner){l->text + stretch.start, l->text + stretch.end, .where = stretch.where};
    l->in_contract = true;
    l->ahead_count = 0;
    l->previous = (lus_token){0};
}

static bool is_name_part(char c)
{
    bool is_letter = ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
    return is_letter || is_ascii_digit(c) || c == '_' || c == '~' || c == '!';
}

static uint32_t run_length(const char *from, bool (*belongs)(char))
{
    uint32_t length = 0;
    while (belongs(from[length]))
        length++;
    return length;
}

/* The length of the annotation that starts here, or 0. Unknown ones are comments. */
static uint32_t annotation_length(const lus_lexer *l)
{
    if (!looking_at(l, "--%"))
        return 0;
    uint32_t length = 3 + run_length(l->in.at + 3, is_name_part);
    return find_symbol(l, l->in.at, length) == MAP_NONE ? 0 : length;
}

/* At the two characters that open a comment: their length with `@word` if that follows, or else 0.
 */
static uint32_t tag_length(const lus_lexer *l, const char *word)
{
    const char *here = l->in.at;
    if (here[2] != '@')
        return 0;
    const char *found = here + 3 + strspn(here + 3, " \t");
    uint32_t length = run_length(found, is_name_part);
    bool is_word = length == strlen(word) && !strncmp(found, word, length);
    return is_word ? (uint32_t)(found - here) + length : 0;
}

/* If a block comment starts here, what will end it; or else null. */
static const char *comment_closer(const lus_lexer *l)
{
    return looking_at(l, "(*") ? "*)" : looking_at(l, "/*") ? "*/" : NULL;
}

static void skip_block_comment(lus_lexer *l)
{
    const char *closer = comment_closer(l);
    place opened = l->in.where;
    for (scanner_skip(&l->in, 2); !scanner_accept(&l->in, closer); scanner_skip(&l->in, 1))
        if (l->in.at == l->in.end)
            refuse(l, opened, "this comment has no closing `%s`", closer);
}

/* The length of the string that starts here and ends on the same line, or 0. */
static uint32_t string_length(const lus_lexer *l)
{
    const char *here = l->in.at;
    if (*here != '"')
        return 0;
    uint32_t inside = (uint32_t)strcspn(here + 1, "\"\r\n");
    return here[1 + inside] == '"' && here + inside + 2 <= l->in.end ? inside + 2 : 0;
}

/* Unlike other comments, a contract may hold comments and strings. */
static void skip_contract(lus_lexer *l)
{
    const char *closer = comment_closer(l);
    place opened = l->in.where;
    scanner_skip(&l->in, tag_length(l, "contract"));
    lus_token inside = {.where = l->in.where, .start = offset_here(l)};
    while (!looking_at(l, closer)) {
        if (l->in.at == l->in.end)
            refuse(l, opened, "this contract has no closing `%s`", closer);
        if (looking_at(l, "--"))
            scanner_skip_line(&l->in);
        else if (comment_closer(l))
            skip_block_comment(l);
        else
            scanner_skip(&l->in, string_length(l) ? string_length(l) : 1);
    }
    inside.end = offset_here(l);
    vec_push(l->pool, &l->contracts, inside);
    scanner_skip(&l->in, 2);
}

static void skip_blanks(lus_lexer *l)
{
    while (l->in.at < l->in.end) {
        char c = *l->in.at;
        if (c == ' ' || (c >= '\t' && c <= '\r'))
            scanner_skip(&l->in, 1);
        else if (looking_at(l, "--") && (tag_length(l, "assume") || tag_length(l, "contract")))
            env_fail_at(
                l->pool->env, FAILURE_UNSUPPORTED, l->in.where,
                "a contract after `--@` is not supported; write `(*@contract assume ...; *)`");
        else if (looking_at(l, "--") && !annotation_length(l))
            scanner_skip_line(&l->in);
        else if (comment_closer(l) && tag_length(l, "contract"))
            skip_contract(l);
        else if (comment_closer(l))
            skip_block_comment(l);
        else if (!scanner_accept(&l->in, NO_BREAK_SPACE))
            return;
    }
}

static _Noreturn void fail_on_character(const lus_lexer *l, lus_token found)
{
    uint32_t code;
    if (!utf8_decode(l->text + found.start, (size_t)(l->in.end - l->text) - found.start, &code))
        refuse(l, found.where, "the byte 0x%02X is not UTF-8", (unsigned char)l->text[found.start]);
    if (code > ' ' && code <= '~')
        refuse(l, found.where, "unexpected character `%c`", (char)code);
    refuse(l, found.where, "unexpected character U+%04X", code);
}

static lus_symbol scan_symbol(lus_lexer *l, uint32_t *length)
{
    const char *here = l->in.at;
    if (is_ascii_digit(*here)) {
        *length = run_length(here, is_ascii_digit);
        if (here[*length] != '.' || !is_ascii_digit(here[*length + 1]))
            return LUS_INTEGER;
        *length += 1 + run_length(here + *length + 1, is_ascii_digit);
        return LUS_DECIMAL;
    }
    *length = is_name_part(*here) ? run_length(here, is_name_part) : annotation_length(l);
    if (*length)
        return lus_intern(l, here, *length);
    *length = string_length(l);
    if (*length)
        return LUS_STRING;
    for (*length = 2; *length; --*length) {
        lus_symbol mark = find_symbol(l, here, *length);
        if (mark != MAP_NONE)
            return mark;
    }
    *length = 1;
    return LUS_OTHER;
}

static lus_token scan(lus_lexer *l)
{
    uint32_t before = offset_here(l);
    skip_blanks(l);
    uint32_t length = 0;
    lus_symbol s = l->in.at == l->in.end ? LUS_END : scan_symbol(l, &length);
    lus_token token = {s, l->in.where, offset_here(l), offset_here(l) + length};
    scanner_skip(&l->in, length);
    env_charge(l->pool->env, 4 + token.end - before);
    return token;
}

lus_symbol lus_peek(lus_lexer *l, uint32_t distance)
{
    while (l->ahead_count <= distance) {
        l->ahead[l->ahead_count] = scan(l);
        l->ahead_count++;
    }
    return l->ahead[distance].symbol;
}

lus_token lus_next(lus_lexer *l)
{
    lus_peek(l, 0);
    l->previous = l->ahead[0];
    memmove(l->ahead, l->ahead + 1, --l->ahead_count * sizeof *l->ahead);
    return l->previous;
}

void lus_lexer_return(lus_lexer *l, const lus_lexer *earlier)
{
    l->in = earlier->in;
    memcpy(l->ahead, earlier->ahead, sizeof l->ahead);
    l->ahead_count = earlier->ahead_count;
    l->previous = earlier->previous;
    l->contracts.count = earlier->contracts.count;
}

lus_token lus_split(lus_lexer *l)
{
    lus_token first = lus_next(l);
    first.end = first.start + 1;
    l->in.at = l->text + first.start;
    l->in.where = first.where;
    scanner_skip(&l->in, 1);
    l->ahead_count = 0;
    return l->previous = first;
}

uint32_t lus_selector_length(const lus_lexer *l, uint32_t offset)
{
    const char *here = l->text + offset;
    if (*here == '.' && is_name_part(here[1]))
        return 1 + run_length(here + 1, is_name_part);
    uint32_t digits = *here == '[' ? run_length(here + 1, is_ascii_digit) : 0;
    return digits && here[1 + digits] == ']' ? digits + 2 : 0;
}

bool lus_accept(lus_lexer *l, lus_symbol wanted)
{
    if (lus_peek(l, 0) != wanted)
        return false;
    lus_next(l);
    return true;
}

bool lus_at_word(lus_lexer *l, const char *word)
{
    return !strcmp(lus_spelling(l, lus_peek(l, 0)), word);
}

bool lus_accept_word(lus_lexer *l, const char *word)
{
    return lus_at_word(l, word) && lus_accept(l, lus_peek(l, 0));
}

void lus_fail_if_foreign(const lus_lexer *l, lus_token token)
{
    static const char features[][2][28] = {{"when", "a clock operator"},
                                           {"current", "a clock operator"},
                                           {"merge", "a clock operator"},
                                           {"activate", "a clock operator"},
                                           {"restart", "a restart of a node"},
                                           {"fby", "a delay with a first value"},
                                           {"automaton", "a state machine"},
                                           {"include", "another file"},
                                           {"package", "a module"},
                                           {"forall", "a quantifier"},
                                           {"exists", "a quantifier"},
                                           {"any", "a free choice"},
                                           {"choose", "a free choice"},
                                           {"subtype", "a refinement type"},
                                           {"frame", "a block of equations"},
                                           {"param", "a system parameter"},
                                           {"opaque", "an opacity mark"},
                                           {"transparent", "an opacity mark"},
                                           {"foreach", "an array comprehension"},
                                           {"match", "pattern matching"},
                                           {"datatype", "an algebraic type"},
                                           {"#", "at most one of"},
                                           {"|", "array concatenation"},
                                           {"@", "a type argument"},
                                           {"::", "a path to a mode"}};
    size_t length = token.symbol == LUS_OTHER ? 1 : strlen(lus_spelling(l, token.symbol));
    const char *word =
        token.symbol == LUS_OTHER ? l->text + token.start : lus_spelling(l, token.symbol);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (strlen(features[i][0]) == length && !memcmp(features[i][0], word, length))
            env_fail_at(l->pool->env, FAILURE_UNSUPPORTED, token.where,
                        "`%s` is not supported (%s)", features[i][0], features[i][1]);
}

_Noreturn void lus_fail_expecting(lus_lexer *l, const char *expected)
{
    lus_token before = l->previous;
    lus_token found = lus_next(l);
    if (before.symbol >= LUS_FIRST_NAME)
        lus_fail_if_foreign(l, before);
    lus_fail_if_foreign(l, found);
    if (found.symbol == LUS_OTHER || found.symbol == LUS_STRING)
        fail_on_character(l, found);
    if (found.symbol == LUS_END)
        refuse(l, found.where, "expected %s, but the %s ends", expected,
               l->in_contract ? "contract" : "file");
    uint32_t length = found.end - found.start;
    refuse(l, found.where, "expected %s, found `%.*s`", expected,
           length < MAX_SHOWN ? (int)length : MAX_SHOWN, l->text + found.start);
}

lus_token lus_expect(lus_lexer *l, lus_symbol wanted)
{
    if (lus_peek(l, 0) == wanted)
        return lus_next(l);
    text expected = text_in(l->pool);
    const char *quote = wanted > LUS_DECIMAL ? "`" : "";
    text_format(&expected, "%s%s%s", quote, lus_spelling(l, wanted), quote);
    lus_fail_expecting(l, text_string(&expected));
}

lus_token lus_expect_name(lus_lexer *l)
{
    if (lus_peek(l, 0) < LUS_FIRST_NAME)
        lus_fail_expecting(l, "a name");
    return lus_next(l);
}

void lus_skip_to(lus_lexer *l, lus_symbol wanted)
{
    for (uint32_t depth = 0;; lus_next(l)) {
        lus_symbol s = lus_peek(l, 0);
        if (!depth && (s == wanted || s == LUS_SEMICOLON))
            return;
        bool closes = s == LUS_CLOSE || s == LUS_CLOSE_SQUARE || s == LUS_CLOSE_CURLY;
        if (s == LUS_END || (closes && !depth) || lus_at_word(l, "assume") ||
            lus_at_word(l, "import"))
            lus_fail_expecting(l, depth ? "a closing bracket" : "`;`");
        if (s == LUS_OPEN || s == LUS_OPEN_SQUARE || s == LUS_OPEN_CURLY)
            depth++;
        else if (closes)
            depth--;
    }
}
