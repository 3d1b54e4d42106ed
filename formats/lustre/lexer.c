#include "formats/lustre/lexer.h"

#include <stdio.h>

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
    return l->text[l->at] == prefix[0] && !strncmp(l->text + l->at, prefix, strlen(prefix));
}

void lus_lexer_open(lus_lexer *l, pool *p, const char *source, uint32_t length)
{
    *l = (lus_lexer){
        .pool = p, .strings = arena_in(p), .text = source, .length = length, .where = {1, 1}};
#define X(name, spelling) spelling,
    static const char fixed[][20] = {LUSTRE_SYMBOLS(X)};
#undef X
    for (lus_symbol s = 0; s < LUS_FIRST_NAME; s++)
        lus_intern(l, fixed[s], strlen(fixed[s]));
    if (looking_at(l, "\xef\xbb\xbf"))
        l->at = 3;
}

void lus_lexer_enter(lus_lexer *l, lus_token stretch)
{
    l->at = stretch.start;
    l->length = stretch.end;
    l->where = stretch.where;
    l->ahead_count = 0;
    l->previous = (lus_token){0};
}

static void advance(lus_lexer *l, uint32_t count)
{
    for (; count; count--) {
        char passed = l->text[l->at++];
        if (passed == '\n' || (passed == '\r' && l->text[l->at] != '\n'))
            l->where = (place){l->where.line + 1, 1};
        else
            l->where.column += (passed & 0xc0) != 0x80;
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || is_digit(c) || c == '_' || c == '~' ||
           c == '!';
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
    uint32_t length = 3 + run_length(l->text + l->at + 3, is_name_part);
    return find_symbol(l, l->text + l->at, length) == MAP_NONE ? 0 : length;
}

/* The length of a comment's opener with `@word`, if that is what follows it here; or 0. */
static uint32_t tag_length(const lus_lexer *l, const char *opener, const char *word)
{
    if (!looking_at(l, opener) || l->text[l->at + 2] != '@')
        return 0;
    const char *here = l->text + l->at;
    const char *found = here + 3 + strspn(here + 3, " \t");
    uint32_t length = run_length(found, is_name_part);
    bool is_word = length == strlen(word) && !strncmp(found, word, length);
    return is_word ? (uint32_t)(found - here) + length : 0;
}

static uint32_t contract_opener_length(const lus_lexer *l)
{
    return tag_length(l, l->text[l->at] == '(' ? "(*" : "/*", "contract");
}

static void skip_block_comment(lus_lexer *l, const char *closer)
{
    place opened = l->where;
    for (advance(l, 2); !looking_at(l, closer); advance(l, 1))
        if (l->at == l->length)
            env_fail_at(l->pool->env, FAILURE_INPUT, opened, "this comment has no closing `%s`",
                        closer);
    advance(l, 2);
}

/* The length of the string that starts here and ends on the same line, or 0. */
static uint32_t string_length(const lus_lexer *l)
{
    const char *here = l->text + l->at;
    if (*here != '"')
        return 0;
    uint32_t inside = (uint32_t)strcspn(here + 1, "\"\r\n");
    return here[1 + inside] == '"' && l->at + inside + 2 <= l->length ? inside + 2 : 0;
}

static void skip_line(lus_lexer *l)
{
    advance(l, (uint32_t)strcspn(l->text + l->at, "\r\n"));
}

/* Unlike other comments, a contract may hold comments and strings. */
static void skip_contract(lus_lexer *l, const char *closer)
{
    place opened = l->where;
    advance(l, contract_opener_length(l));
    lus_token inside = {.where = l->where, .start = l->at};
    while (!looking_at(l, closer)) {
        if (l->at == l->length)
            env_fail_at(l->pool->env, FAILURE_INPUT, opened, "this contract has no closing `%s`",
                        closer);
        if (looking_at(l, "--"))
            skip_line(l);
        else if (looking_at(l, "(*") || looking_at(l, "/*"))
            skip_block_comment(l, looking_at(l, "(*") ? "*)" : "*/");
        else
            advance(l, string_length(l) ? string_length(l) : 1);
    }
    inside.end = l->at;
    vec_push(l->pool, &l->contracts, inside);
    advance(l, 2);
}

static void skip_blanks(lus_lexer *l)
{
    while (l->at < l->length) {
        char c = l->text[l->at];
        if (c == ' ' || (c >= '\t' && c <= '\r') || (c == '\x1a' && l->at + 1 == l->length))
            advance(l, 1);
        else if (looking_at(l, "\xc2\xa0"))
            advance(l, 2);
        else if (tag_length(l, "--", "assume") || tag_length(l, "--", "contract"))
            env_fail_at(
                l->pool->env, FAILURE_UNSUPPORTED, l->where,
                "a contract after `--@` is not supported; write `(*@contract assume ...; *)`");
        else if (looking_at(l, "--") && !annotation_length(l))
            skip_line(l);
        else if (contract_opener_length(l))
            skip_contract(l, c == '(' ? "*)" : "*/");
        else if (looking_at(l, "(*"))
            skip_block_comment(l, "*)");
        else if (looking_at(l, "/*"))
            skip_block_comment(l, "*/");
        else
            return;
    }
}

static _Noreturn void fail_on_character(const lus_lexer *l, lus_token found)
{
    env *e = l->pool->env;
    uint32_t code;
    if (!utf8_decode(l->text + found.start, l->length - found.start, &code))
        env_fail_at(e, FAILURE_INPUT, found.where, "the byte 0x%02X is not UTF-8",
                    (unsigned char)l->text[found.start]);
    if (code > ' ' && code <= '~')
        env_fail_at(e, FAILURE_INPUT, found.where, "unexpected character `%c`", (char)code);
    env_fail_at(e, FAILURE_INPUT, found.where, "unexpected character U+%04X", code);
}

static lus_symbol scan_symbol(lus_lexer *l, uint32_t *length)
{
    const char *here = l->text + l->at;
    if (is_digit(*here)) {
        *length = run_length(here, is_digit);
        if (here[*length] != '.' || !is_digit(here[*length + 1]))
            return LUS_INTEGER;
        *length += 1 + run_length(here + *length + 1, is_digit);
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
    uint32_t before = l->at;
    skip_blanks(l);
    uint32_t length = 0;
    lus_symbol s = l->at >= l->length ? LUS_END : scan_symbol(l, &length);
    lus_token token = {s, l->where, l->at, l->at + length};
    advance(l, length);
    env_charge(l->pool->env, 4 + l->at - before);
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

/* Words of other dialects, which are plain names in this one. */
static bool is_foreign(const lus_lexer *l, lus_symbol s)
{
    static const char words[][10] = {"when",      "current",  "merge",   "fby",
                                     "automaton", "include",  "package", "forall",
                                     "exists",    "imported", "activate"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (!strcmp(words[i], lus_spelling(l, s)))
            return true;
    return false;
}

_Noreturn void lus_fail_expecting(lus_lexer *l, const char *expected)
{
    env *e = l->pool->env;
    lus_symbol before = l->previous.symbol;
    lus_token found = lus_next(l);
    if (found.symbol == LUS_OTHER || found.symbol == LUS_STRING)
        fail_on_character(l, found);
    if (found.symbol == LUS_COLON && l->text[found.end] == ':')
        env_fail_at(e, FAILURE_UNSUPPORTED, found.where,
                    "a reference to a mode is not supported; write what the mode requires");
    if (is_foreign(l, found.symbol) || is_foreign(l, before))
        env_fail_at(e, FAILURE_UNSUPPORTED, found.where,
                    "`%s` is not supported: sonde reads JKind's dialect of Lustre",
                    lus_spelling(l, is_foreign(l, before) ? before : found.symbol));
    if (found.symbol == LUS_END)
        env_fail_at(e, FAILURE_INPUT, found.where, "expected %s, but the %s ends", expected,
                    l->text[l->length] ? "contract" : "file");
    uint32_t length = found.end - found.start;
    env_fail_at(e, FAILURE_INPUT, found.where, "expected %s, found `%.*s`", expected,
                length < MAX_SHOWN ? (int)length : MAX_SHOWN, l->text + found.start);
}

lus_token lus_expect(lus_lexer *l, lus_symbol wanted)
{
    if (lus_peek(l, 0) == wanted)
        return lus_next(l);
    char expected[MAX_SHOWN];
    const char *quote = wanted > LUS_DECIMAL ? "`" : "";
    snprintf(expected, sizeof expected, "%s%s%s", quote, lus_spelling(l, wanted), quote);
    lus_fail_expecting(l, expected);
}

lus_token lus_expect_name(lus_lexer *l)
{
    if (lus_peek(l, 0) < LUS_FIRST_NAME)
        lus_fail_expecting(l, "a name");
    return lus_next(l);
}
