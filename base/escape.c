#include "base/escape.h"

size_t next_character(const char *bytes, size_t available, uint32_t *code_point)
{
    size_t length = utf8_decode(bytes, available, code_point);
    if (length > 0)
        return length;
    if (available >= 3 && bytes[0] == '\xed' && is_utf8_continuation(bytes[1]) &&
        is_utf8_continuation(bytes[2])) {
        *code_point = 0xd000 | (uint32_t)(bytes[1] & 0x3f) << 6 | (uint32_t)(bytes[2] & 0x3f);
        return 3;
    }
    *code_point = REPLACEMENT_CHARACTER;
    return 1;
}

void add_characters(text *out, const uint32_t *code_points, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t c = code_points[i];
        if (c < 0x80) {
            text_add_char(out, (char)c);
        } else if (is_surrogate(c)) {
            char bytes[] = {'\xed', (char)(0x80 | (c >> 6 & 0x3f)), (char)(0x80 | (c & 0x3f))};
            text_add_bytes(out, bytes, sizeof bytes);
        } else {
            text_add_utf8(out, c);
        }
    }
}

void insert_byte(text *out, size_t at, char byte)
{
    text_add_char(out, byte);
    memmove(out->bytes + at + 1, out->bytes + at, out->length - 1 - at);
    out->bytes[at] = byte;
}

/* Control codes, line separators, the marks that change the direction of text, and non-text. */
static bool is_unsafe(uint32_t c)
{
    return is_control_code(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
           is_surrogate(c) || c == 0xfeff || c == REPLACEMENT_CHARACTER;
}

static bool is_simple(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Moves the bytes from `start` to `end` away, and what follows them up. */
static void close_gap(text *out, size_t start, size_t end)
{
    memmove(out->bytes + start, out->bytes + end, out->length - end);
    out->length -= end - start;
}

static void escape(text *out, size_t start, bool quotes_too)
{
    size_t end = out->length;
    while (start < end && is_simple(out->bytes[start]))
        start++;
    if (start == end)
        return;
    for (size_t at = start; at < end;) {
        uint32_t c;
        at += next_character(out->bytes + at, end - at, &c);
        if (c == '\n' || c == '\t' || c == '\r')
            text_add(out, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
        else if (is_unsafe(c))
            text_format(out, "\\u%04x", c);
        else if (quotes_too && (c == '"' || c == '\\'))
            text_add(out, c == '"' ? "\\\"" : "\\\\");
        else
            text_add_utf8(out, c);
    }
    close_gap(out, start, end);
}

void escape_controls(text *out, size_t start)
{
    escape(out, start, false);
}

void add_excerpt(text *out, const char *bytes, size_t length)
{
    enum { MOST_BYTES = 60 };
    size_t shown = length < MOST_BYTES ? length : MOST_BYTES;
    while (shown > 0 && shown < length && is_utf8_continuation(bytes[shown]))
        shown--;
    text_add_char(out, '\'');
    size_t start = out->length;
    text_add_bytes(out, bytes, shown);
    escape_controls(out, start);
    text_add(out, shown < length ? "...'" : "'");
}

void escape_json(text *out, size_t start)
{
    escape(out, start, true);
}

static bool is_clear_unquoted(const char *bytes, size_t length, bool may_be_none)
{
    if (length == 0 || bytes[0] == ' ' || bytes[0] == '"' || bytes[length - 1] == ' ')
        return false;
    uint32_t c = 0;
    for (size_t at = 0; at < length;) {
        uint32_t previous = c;
        at += next_character(bytes + at, length - at, &c);
        if (is_unsafe(c) || (c == ' ' && previous == ' '))
            return false;
    }
    return !may_be_none || length != strlen("none") || memcmp(bytes, "none", length) != 0;
}

void escape_plain(text *out, size_t start, bool may_be_none)
{
    if (out->length > start &&
        is_clear_unquoted(out->bytes + start, out->length - start, may_be_none))
        return;
    escape_json(out, start);
    insert_byte(out, start, '"');
    text_add_char(out, '"');
}

/* Some spreadsheets start a new cell at a semicolon that is not in quotes. */
static bool needs_csv_quotes(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == ',' || bytes[i] == '"' || (unsigned char)bytes[i] < ' ' ||
            (bytes[i] == ';' && looks_like_formula(bytes + i + 1, length - i - 1)))
            return true;
    return bytes[0] == ' ' || bytes[length - 1] == ' ' || is_spreadsheet_error(bytes, length);
}

void escape_csv(text *out, size_t start)
{
    size_t end = out->length;
    if (start == end || !needs_csv_quotes(out->bytes + start, end - start))
        return;
    text_add_char(out, '"');
    for (size_t at = start; at < end; at++) {
        if (out->bytes[at] == '"')
            text_add_char(out, '"');
        text_add_char(out, out->bytes[at]);
    }
    text_add_char(out, '"');
    close_gap(out, start, end);
}

bool looks_like_formula(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length && (bytes[at] == '\'' || bytes[at] == ' '))
        at++;
    return at < length && bytes[at] != '\0' && strchr("=+-@\t\r\n", bytes[at]);
}

bool is_spreadsheet_error(const char *bytes, size_t length)
{
    /* In English, German, French, Spanish, Italian, Portuguese and Dutch. */
    static const char *const errors[] = {
        "#N/A",          "#DIV/0!",  "#VALUE!", "#REF!",     "#NAME?",   "#NUM!",     "#NULL!",
        "#SPILL!",       "#CALC!",   "#FIELD!", "#BLOCKED!", "#BUSY!",   "#CONNECT!", "#UNKNOWN!",
        "#GETTING_DATA", "#ERROR!",  "#NV",     "#WERT!",    "#BEZUG!",  "#ZAHL!",    "#VALEUR!",
        "#NOM?",         "#NOMBRE!", "#NUL!",   "#N/D",      "#¡DIV/0!", "#¡VALOR!",  "#¡REF!",
        "#¿NOMBRE?",     "#¡NUM!",   "#¡NULO!", "#VALORE!",  "#RIF!",    "#NOME?",    "#VALOR!",
        "#NÚM!",         "#NULO!",   "#N/B",    "#DEEL/0!",  "#WAARDE!", "#VERW!",    "#NAAM?",
        "#GETAL!",
    };
    if (length == strlen("Err:502") && memcmp(bytes, "Err:5", 5) == 0) /* LibreOffice's */
        return bytes[5] >= '0' && bytes[5] <= '4' && bytes[6] >= '0' && bytes[6] <= '9';
    for (size_t i = 0; length > 0 && bytes[0] == '#' && i < sizeof errors / sizeof *errors; i++)
        if (strlen(errors[i]) == length && memcmp(errors[i], bytes, length) == 0)
            return true;
    return false;
}
