/* Splits a .sonde text into tokens. */
#include "formats/sonde/token.h"

#include "base/escape.h"
#include "formats/text/common.h"
#include "formats/text/exponent.h"
#include "terms/calendar.h"
#include "terms/strings.h"

enum { LONGEST_QUOTE = 100, MAX_EXPONENT_DIGITS = 3, MAX_DIGITS = 20000, MAX_PLACES = 9 };

typedef struct {
    pool *pool;
    arena *memory;
    scanner text;
    text digits;
    index_vec chars;
    uint32_t braces; /* that are open */
} tokenizer;

static uint32_t peek_character(scanner s)
{
    return scanner_take_character(&s);
}

static bool is_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0 || (c >= 0x2000 && c <= 0x200b) ||
           c == 0x202f || c == 0x3000 || c == 0xfeff;
}

/* Beyond ASCII, everything outside the blocks of punctuation and symbols counts as a letter. */
static bool is_letter(uint32_t c)
{
    if (c < 0xc0)
        return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == 0xb5;
    return c != 0xd7 && c != 0xf7 && (c < 0x2000 || c > 0x2bff) && (c < 0x3000 || c > 0x3004) &&
           (c < 0xd800 || c > 0xdfff) && c != 0xfeff && c != REPLACEMENT_CHARACTER;
}

static void skip_space(scanner *s)
{
    for (;;) {
        if (scanner_peek(s, 0) == '#')
            while (s->at < s->end && !is_line_end(*s->at))
                scanner_skip(s, 1);
        if (!is_space(peek_character(*s)))
            return;
        scanner_take_character(s);
    }
}

/* Whether the text has this shape next, where 0 stands for any digit. */
static bool comes_next(const scanner *s, const char *shape)
{
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !is_ascii_digit(scanner_peek(s, i)) : scanner_peek(s, i) != shape[i])
            return false;
    return true;
}

static int32_t take_digits(scanner *s, uint32_t most)
{
    uint32_t n = 0;
    scanner_digits(s, 10, 1, most, &n);
    return (int32_t)n;
}

/* Leaves the fraction as the token's number. */
static void read_fraction_of_second(tokenizer *t, lexeme *token)
{
    const char *first = t->text.at;
    int64_t units = take_digits(&t->text, MAX_PLACES);
    if (comes_next(&t->text, "0"))
        refuse(t, token->where, "a second has at most %d places", MAX_PLACES);
    token->places = (uint32_t)(t->text.at - first);
    token->number = times_power_of_ten(t->memory, num_of(units), -(int64_t)token->places);
}

static num read_clock(tokenizer *t, lexeme *token)
{
    place where = t->text.where;
    int64_t hour = take_digits(&t->text, 2), second = 0;
    scanner_skip(&t->text, 1);
    int64_t minute = take_digits(&t->text, 2);
    token->number = NUM_ZERO;
    if (comes_next(&t->text, ":00") && scanner_accept(&t->text, ":")) {
        second = take_digits(&t->text, 2);
        if (comes_next(&t->text, ".0") && scanner_accept(&t->text, "."))
            read_fraction_of_second(t, token);
    }
    if (comes_next(&t->text, ".0"))
        refuse(t, where, "only the seconds of a time have a fraction%s",
               t->braces > 0 ? "; " MAP_SPACING_ADVICE : ", as in 09:30:00.5");
    if (hour > 23 || minute > 59 || second > 59)
        refuse(t, where, "no such time: a day runs from 00:00:00 to 23:59:59%s",
               t->braces > 0 ? "; " MAP_SPACING_ADVICE : "");
    if (scanner_peek(&t->text, 0) == 'Z')
        refuse(t, t->text.where, "times have no zones; leave out the 'Z'");
    second += hour * SECONDS_PER_HOUR + minute * SECONDS_PER_MINUTE;
    return num_add(t->memory, num_of(second), token->number);
}

static void read_date(tokenizer *t, lexeme *token)
{
    civil_date date = {.year = take_digits(&t->text, 4)};
    scanner_skip(&t->text, 1);
    date.month = take_digits(&t->text, 2);
    scanner_skip(&t->text, 1);
    date.day = take_digits(&t->text, 2);
    if (date.year < 1 || date.month < 1 || date.month > 12)
        refuse(t, token->where, "no such date; write YEAR-MONTH-DAY, from the year 0001 on");
    int32_t last = calendar_month_length(date.year, date.month);
    if (date.day < 1 || date.day > last)
        refuse(t, token->where, "no such date: %04d-%02d has %d days", date.year, date.month, last);
    int64_t n = calendar_days(date);
    token->kind = LEXEME_DATE;
    token->number = num_of(n);
    if (comes_next(&t->text, "T00:00") || comes_next(&t->text, " 00:00")) {
        scanner_skip(&t->text, 1);
        token->kind = LEXEME_DATETIME;
        token->number = num_add(t->memory, num_of(n * SECONDS_PER_DAY), read_clock(t, token));
    }
}

static uint32_t gather_digits(tokenizer *t)
{
    size_t before = t->digits.length;
    while (comes_next(&t->text, "0") || comes_next(&t->text, "_0")) {
        if (*t->text.at != '_')
            text_add_char(&t->digits, *t->text.at);
        scanner_skip(&t->text, 1);
    }
    return (uint32_t)(t->digits.length - before);
}

static int32_t read_exponent(tokenizer *t)
{
    place where = t->text.where;
    int32_t exponent = scanner_exponent(&t->text, MAX_EXPONENT_DIGITS);
    if (comes_next(&t->text, "0"))
        refuse(t, where, "an exponent may have at most %d digits", MAX_EXPONENT_DIGITS);
    return exponent;
}

static void require_few_digits(const tokenizer *t, const lexeme *number, size_t count)
{
    if (count > MAX_DIGITS)
        refuse(t, number->where, "a number may have at most %d digits", MAX_DIGITS);
}

/* The digits after `0x` or `0b`. An underscore may stand before any of them. */
static void read_in_base(tokenizer *t, lexeme *token, uint32_t base)
{
    uint32_t count = 0;
    for (;; count++) {
        scanner next = t->text;
        uint32_t digit;
        scanner_accept(&next, "_");
        if (!scanner_digits(&next, base == 16 ? 16 : 10, 1, 1, &digit))
            break;
        if (digit >= base)
            refuse(t, t->text.where, "a binary number has only the digits 0 and 1");
        require_few_digits(t, token, count + 1);
        token->number = num_add_product(t->memory, num_of(digit), token->number, num_of(base));
        t->text = next;
    }
    if (count == 0)
        refuse(t, token->where, "expected %s",
               base == 16 ? "hexadecimal digits after 0x" : "binary digits after 0b");
}

static void read_number(tokenizer *t, lexeme *token)
{
    token->kind = LEXEME_NUMBER;
    if (scanner_accept(&t->text, "0x") || scanner_accept(&t->text, "0X")) {
        read_in_base(t, token, 16);
        return;
    }
    if (*t->text.at == '0' && (scanner_peek(&t->text, 1) | 0x20) == 'b' &&
        (is_ascii_digit(scanner_peek(&t->text, 2)) || scanner_peek(&t->text, 2) == '_')) {
        scanner_skip(&t->text, 2);
        read_in_base(t, token, 2);
        return;
    }
    t->digits.length = 0;
    gather_digits(t);
    int64_t places = 0;
    if (comes_next(&t->text, ".0") && scanner_accept(&t->text, "."))
        places = gather_digits(t);
    places -= read_exponent(t);
    require_few_digits(t, token, t->digits.length);
    num_parse(t->memory, t->digits.bytes, t->digits.length, &token->number);
    token->number = times_power_of_ten(t->memory, token->number, -places);
    token->places = places < 0 ? 0 : (uint32_t)places;
}

static bool is_one_of(char c, const char *choices)
{
    return c != '\0' && strchr(choices, c) != NULL;
}

/* How many of the characters from `from` on are among these. */
static size_t run_length(const scanner *s, size_t from, const char *choices)
{
    size_t end = from;
    while (is_one_of(scanner_peek(s, end), choices))
        end++;
    return end - from;
}

static bool word_ends_at(const scanner *s, size_t at)
{
    char c = scanner_peek(s, at);
    return !is_ascii_digit(c) && !is_letter((unsigned char)c);
}

/* What follows a number in C and in Verilog. */
static void refuse_foreign_ending(const tokenizer *t, const lexeme *number)
{
    const scanner *s = &t->text;
    size_t suffix = run_length(s, 0, "uUlL");
    if (suffix > 0 && word_ends_at(s, suffix))
        refuse(t, s->where, "a number has no size of its own; leave out the '%.*s'", (int)suffix,
               s->at);
    if (num_is_zero(number->number) && (comes_next(s, "o0") || comes_next(s, "O0")))
        refuse(t, number->where, "there are no octal numbers; write 0o17 as 15, 0xf or 0b1111");
    if (scanner_peek(s, 0) == '\'' &&
        is_one_of(scanner_peek(s, 1 + run_length(s, 1, "sS")), "bodhBODH"))
        refuse(t, number->where, "a number has no width; write 8'hFF as 0xFF, and 2'b10 as 0b10");
}

/* SMT-LIB's `#xff` would be a comment, so it is refused where an operand is due. */
static void refuse_smtlib_number(const tokenizer *t, const lexeme *previous)
{
    if (!previous || previous->kind != LEXEME_SYMBOL || is_one_of(*previous->text, ")]};%."))
        return;
    scanner s = t->text;
    scanner_skip(&s, run_length(&s, 0, " \t"));
    size_t digits = comes_next(&s, "#x")   ? run_length(&s, 2, "0123456789abcdefABCDEF")
                    : comes_next(&s, "#b") ? run_length(&s, 2, "01")
                                           : 0;
    bool may_end_line = is_one_of(*previous->text, "([{,");
    if (digits > 0 && word_ends_at(&s, 2 + digits) &&
        (!may_end_line || is_one_of(scanner_peek(&s, 2 + digits), ",)]}")))
        refuse(t, s.where, "'#' starts a comment; for a number, write 0%.*s",
               (int)(digits < LONGEST_QUOTE ? digits : LONGEST_QUOTE) + 1, s.at + 1);
}

static void read_numeric(tokenizer *t, lexeme *token)
{
    if (comes_next(&t->text, "0000-00-0") || comes_next(&t->text, "0000-0-0")) {
        read_date(t, token);
    } else if (comes_next(&t->text, "00:00") || comes_next(&t->text, "0:00")) {
        token->kind = LEXEME_TIME;
        token->number = read_clock(t, token);
    } else {
        read_number(t, token);
        refuse_foreign_ending(t, token);
    }
}

static void read_string(tokenizer *t, lexeme *token)
{
    uint32_t quote = scanner_take_character(&t->text);
    t->chars.count = 0;
    for (;;) {
        if (t->text.at == t->text.end || is_line_end(*t->text.at))
            refuse(t, token->where, "this %s has no closing quote on its line",
                   quote == '`' ? "name" : "string");
        place where = t->text.where;
        uint32_t c = scanner_take_character(&t->text);
        if (c == quote)
            break;
        if (c == '\\' && !scanner_escape(&t->text, &c)) {
            c = scanner_take_character(&t->text);
            if (c != '\\' && c != '"' && c != '\'' && c != '/' && c != '`')
                refuse(t, where, "unknown escape; write \\\\ for a backslash");
        }
        if (c > MAX_CODE_POINT)
            refuse(t, where, "characters beyond U+%X are not supported", MAX_CODE_POINT);
        vec_push(t->pool, &t->chars, c);
    }
    token->kind = LEXEME_STRING;
    token->char_count = t->chars.count;
    vec_push(t->pool, &t->chars, 0);
    token->chars = arena_copy(t->memory, t->chars.items, t->chars.count * sizeof(uint32_t));
}

static void read_word(scanner *s)
{
    while (is_letter(peek_character(*s)) || is_ascii_digit(scanner_peek(s, 0)))
        scanner_take_character(s);
}

/* Moves over a byte, or a backslash and the byte after it. */
static void skip_in_pattern(tokenizer *t, const lexeme *pattern, char closer)
{
    scanner *s = &t->text;
    if (s->at == s->end || is_line_end(*s->at))
        refuse(t, pattern->where, "this pattern has no closing '%c' on its line", closer);
    scanner_skip(s, *s->at == '\\' && !is_line_end(scanner_peek(s, 1)) ? 2 : 1);
}

/* A slash within a class does not end the pattern. Its first member may be `]`, and others are such
 * as [:alpha:]. */
static void skip_class(tokenizer *t, const lexeme *pattern)
{
    scanner *s = &t->text;
    scanner_accept(s, "^");
    scanner_accept(s, "]");
    while (!scanner_accept(s, "]")) {
        size_t name = comes_next(s, "[:") ? run_length(s, 2, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (name > 0 && scanner_peek(s, name + 2) == ':' && scanner_peek(s, name + 3) == ']')
            scanner_skip(s, name + strlen("[::]"));
        else
            skip_in_pattern(t, pattern, ']');
    }
}

static void read_pattern(tokenizer *t, lexeme *token)
{
    scanner *s = &t->text;
    scanner_skip(s, 1);
    while (!scanner_accept(s, "/")) {
        if (scanner_accept(s, "["))
            skip_class(t, token);
        else
            skip_in_pattern(t, token, '/');
    }
    read_word(s);
    token->kind = LEXEME_PATTERN;
}

static void read_symbol(tokenizer *t, lexeme *token)
{
    static const char *const long_symbols[][2] = {
        {"==", "=="}, {"!=", "!="}, {"<=", "<="}, {">=", ">="}, {"->", "->"},
        {"..", ".."}, {"&&", "&&"}, {"||", "||"}, {"=>", "=>"}, {"<>", "<>"},
        {"//", "//"}, {"**", "**"}, {"<<", "<<"}, {">>", ">>"}, {"≤", "<="},
        {"≥", ">="},  {"≠", "!="},  {"−", "-"},   {"×", "*"},   {"→", "->"},
    };
    token->kind = LEXEME_SYMBOL;
    for (size_t i = 0; i < COUNT_OF(long_symbols); i++) {
        if (scanner_accept(&t->text, long_symbols[i][0])) {
            token->text = long_symbols[i][1];
            return;
        }
    }
    uint32_t c = scanner_take_character(&t->text);
    if (c >= 0x2018 && c <= 0x201f)
        refuse(t, token->where, "this is a typographic quote; write a straight one (\")");
    if (c == 0x2013 || c == 0x2014)
        refuse(t, token->where, "this is a dash; write '-' for minus or '..' for a range");
    if (c <= ' ' || c > '~')
        refuse(t, token->where, "unexpected character U+%04X", c);
}

static bool is_reserved(const char *word)
{
    static const char *const words[] = {"and", "or",      "not", "implies", "if",
                                        "in",  "then",    "for", "else",    "true",
                                        "div", "matches", "mod", "false",   "none"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (word[0] == words[i][0] && strcmp(word, words[i]) == 0)
            return true;
    return false;
}

static lexeme read_token(tokenizer *t, const lexeme *previous)
{
    scanner before = t->text;
    refuse_smtlib_number(t, previous);
    skip_space(&t->text);
    const char *start = t->text.at;
    lexeme token = {.where = t->text.where,
                    .starts_line = !previous || t->text.where.line > before.where.line,
                    .follows_space = start > before.at};
    uint32_t c = peek_character(t->text);
    if (start == t->text.end) {
        token.where = before.where;
    } else if (is_letter(c)) {
        token.kind = LEXEME_NAME;
        read_word(&t->text);
    } else if (is_ascii_digit(*start)) {
        read_numeric(t, &token);
    } else if (c == '"' || c == '\'' || c == '`') {
        read_string(t, &token);
    } else if (c == '/' && previous && lexeme_is(previous, "matches")) {
        read_pattern(t, &token);
    } else {
        read_symbol(t, &token);
    }
    if (memchr(start, '\0', (size_t)(t->text.at - start)))
        refuse(t, token.where, "a zero byte; write it as \\x00");
    if (!token.text)
        token.text = arena_string(t->memory, start, (size_t)(t->text.at - start));
    if (token.kind == LEXEME_NAME && is_reserved(token.text))
        token.kind = LEXEME_RESERVED;
    if (c == '`')
        lexeme_make_name(&token, t->memory);
    return token;
}

lexer lexer_open(pool *p, arena *storage, const char *bytes, size_t length)
{
    tokenizer t = {p, storage, scanner_open(p->env, length ? bytes : "", length, false),
                   .digits = text_in(p)};
    vec(lexeme) tokens = {0};
    do {
        env_charge(p->env, 20);
        lexeme token = read_token(&t, tokens.count ? &vec_last(&tokens) : NULL);
        vec_push(p, &tokens, token);
        if (lexeme_is(&token, "{"))
            t.braces++;
        else if (lexeme_is(&token, "}") && t.braces > 0)
            t.braces--;
    } while (vec_last(&tokens).kind != LEXEME_END);
    return (lexer){p->env, storage, tokens.items};
}

bool lexeme_is(const lexeme *t, const char *written)
{
    return t->text[0] == written[0] && !t->quoted && strcmp(t->text, written) == 0;
}

const lexeme *lexer_peek(const lexer *in, uint32_t ahead)
{
    const lexeme *t = in->at;
    for (; ahead > 0 && t->kind != LEXEME_END; ahead--)
        t++;
    return t;
}

const lexeme *lexer_take(lexer *in)
{
    return in->at->kind == LEXEME_END ? in->at : in->at++;
}

bool lexer_accept(lexer *in, const char *written)
{
    bool found = lexeme_is(in->at, written);
    if (found)
        in->at++;
    return found;
}

/* What other languages write, and what this one does. */
static const char *advice_on(const lexeme *t)
{
    static const char *const advice[][2] = {
        {"=", "; to compare, write '=='"},
        {"&&", "; write 'and'"},
        {"AND", "; write 'and'"},
        {"||", "; write 'or'"},
        {"OR", "; write 'or'"},
        {"!", "; write 'not'"},
        {"=>", "; write 'implies'"},
        {"<>", "; write '!='"},
        {"%", "; for a remainder, write 'mod'"},
        {"//", "; a comment starts with #"},
        {"?", "; write 'if ... then ... else ...'"},
        {".", "; a range is written 1..9, and a fraction 0.5"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (lexeme_is(t, advice[i][0]))
            return advice[i][1];
    return "";
}

void lexer_expected(const lexer *in, const char *what)
{
    const lexeme *t = in->at;
    if (t->kind == LEXEME_END)
        env_fail_at(in->env, FAILURE_INPUT, t->where, "expected %s, but the text ends", what);
    env_fail_at(in->env, FAILURE_INPUT, t->where, "expected %s, found '%s'%s", what,
                lexer_quote(in, t, t + 1), advice_on(t));
}

const lexeme *lexer_expect(lexer *in, const char *written)
{
    if (!lexeme_is(in->at, written)) {
        text what = text_in(in->memory->pool);
        text_format(&what, "'%s'", written);
        lexer_expected(in, text_string(&what));
    }
    return lexer_take(in);
}

const lexeme *lexer_expect_name(lexer *in, const char *what)
{
    if (in->at->kind == LEXEME_RESERVED)
        env_fail_at(in->env, FAILURE_INPUT, in->at->where,
                    "expected %s, but '%s' is a reserved word", what, in->at->text);
    if (in->at->kind != LEXEME_NAME)
        lexer_expected(in, what);
    return lexer_take(in);
}

/* Stops soon after `limit` bytes. */
static void write_lexemes(text *out, const lexeme *first, const lexeme *end, size_t limit)
{
    for (const lexeme *t = first; t < end && out->length <= limit; t++) {
        text_add(out, t > first && t->follows_space ? " " : "");
        text_add(out, lexeme_written(t));
    }
}

/* The first of the last lexemes that take at most half of a quotation. */
static const lexeme *start_of_tail(const lexeme *first, const lexeme *end)
{
    size_t length = 0;
    for (; end > first; end--) {
        length += strlen(lexeme_written(end - 1)) + end[-1].follows_space;
        if (length > LONGEST_QUOTE / 2)
            break;
    }
    return end;
}

/* A long quotation loses its middle, since a comparison has its limit at one end. */
const char *lexer_quote(const lexer *in, const lexeme *first, const lexeme *end)
{
    text quote = text_in(in->memory->pool);
    write_lexemes(&quote, first, end, LONGEST_QUOTE);
    if (quote.length > LONGEST_QUOTE) {
        const lexeme *tail = start_of_tail(first, end);
        quote.length = (tail < end ? LONGEST_QUOTE / 2 : LONGEST_QUOTE) - strlen("...");
        while (((unsigned char)quote.bytes[quote.length] & 0xc0) == 0x80)
            quote.length--;
        text_add(&quote, "...");
        write_lexemes(&quote, tail, end, SIZE_MAX);
    }
    const char *copy = arena_string(in->memory, text_string(&quote), quote.length);
    text_free(&quote);
    return copy;
}
