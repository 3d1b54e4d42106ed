/* The formats as parsers, for the validator. A function named `take_...` moves past what it names,
 * and one named `is_...` reads all of its text. */
#include "formats/schema/known_formats.h"

#include "terms/calendar.h"

typedef struct {
    const uint32_t *at, *end;
} code_points;

static size_t size_of(code_points t)
{
    return (size_t)(t.end - t.at);
}

static bool is_one_of(uint32_t c, const char *set)
{
    return c > 0 && c < 128 && strchr(set, (int)c);
}

static bool is_decimal_digit(uint32_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_ascii_letter(uint32_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_alphanumeric(uint32_t c)
{
    return is_decimal_digit(c) || is_ascii_letter(c);
}

static bool is_hexadecimal(uint32_t c)
{
    return is_decimal_digit(c) || is_one_of(c, "abcdefABCDEF");
}

static bool take(code_points *t, const char *set)
{
    if (t->at == t->end || !is_one_of(*t->at, set))
        return false;
    t->at++;
    return true;
}

static bool take_word(code_points *t, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; i < length; i++)
        if (i >= size_of(*t) || t->at[i] != (uint32_t)word[i])
            return false;
    t->at += length;
    return true;
}

static size_t take_all(code_points *t, bool (*fits)(uint32_t))
{
    const uint32_t *start = t->at;
    while (t->at < t->end && fits(*t->at))
        t->at++;
    return (size_t)(t->at - start);
}

/* The text up to the first of some characters, or all of it. */
static code_points take_until(code_points *t, const char *set)
{
    code_points taken = *t;
    while (t->at < t->end && !is_one_of(*t->at, set))
        t->at++;
    taken.end = t->at;
    return taken;
}

static bool take_field(code_points *t, int digits, int32_t least, int32_t most, int32_t *field)
{
    for (*field = 0; digits > 0; digits--) {
        if (t->at == t->end || !is_decimal_digit(*t->at))
            return false;
        *field = 10 * *field + (int32_t)(*t->at++ - '0');
    }
    return least <= *field && *field <= most;
}

/* ---- Dates and times ---- */

static bool take_date(code_points *t)
{
    int32_t year, month, day;
    return take_field(t, 4, 0, 9999, &year) && take(t, "-") && take_field(t, 2, 1, 12, &month) &&
           take(t, "-") && take_field(t, 2, 1, calendar_month_length(year, month), &day);
}

static bool take_minutes(code_points *t, int32_t *minutes)
{
    int32_t hour;
    if (!take_field(t, 2, 0, 23, &hour) || !take(t, ":") || !take_field(t, 2, 0, 59, minutes))
        return false;
    *minutes += 60 * hour;
    return true;
}

/* A leap second ends a day of UTC. */
static bool is_time(code_points t)
{
    enum { DAY = 24 * 60 };
    int32_t minutes, second, offset = 0;
    if (!take_minutes(&t, &minutes) || !take(&t, ":") || !take_field(&t, 2, 0, 60, &second) ||
        (take(&t, ".") && take_all(&t, is_decimal_digit) == 0))
        return false;
    bool is_behind = take(&t, "-");
    if (is_behind || take(&t, "+") ? !take_minutes(&t, &offset) : !take(&t, "Zz"))
        return false;
    int32_t utc = (minutes + (is_behind ? offset : DAY - offset)) % DAY;
    return t.at == t.end && (second < 60 || utc == DAY - 1);
}

/* Counts with units that follow each other in `units` without a gap. */
static bool is_run_of_units(code_points t, const char *units)
{
    for (const char *next = NULL; t.at < t.end; next++, t.at++) {
        if (take_all(&t, is_decimal_digit) == 0 || t.at == t.end || !is_one_of(*t.at, units))
            return false;
        if (!next)
            next = strchr(units, (int)*t.at);
        if ((uint32_t)*next != *t.at)
            return false;
    }
    return true;
}

static bool is_duration(code_points t)
{
    if (!take(&t, "P") || t.at == t.end)
        return false;
    if (is_run_of_units(t, "W"))
        return true;
    if (!is_run_of_units(take_until(&t, "T"), "YMD"))
        return false;
    return !take(&t, "T") || (t.at < t.end && is_run_of_units(t, "HMS"));
}

/* ---- Hosts and addresses ---- */

static bool is_ipv4(code_points t)
{
    for (int i = 0; i < 4; i++) {
        if (i > 0 && !take(&t, "."))
            return false;
        code_points digits = take_until(&t, ".");
        int32_t octet;
        size_t count = size_of(digits);
        if (count == 0 || count > 3 || (count > 1 && *digits.at == '0') ||
            !take_field(&digits, (int)count, 0, 255, &octet))
            return false;
    }
    return t.at == t.end;
}

static bool is_ipv6(code_points t)
{
    bool has_gap = take_word(&t, "::");
    uint32_t groups = 0;
    while (t.at < t.end) {
        if (is_ipv4(t)) {
            groups += 2;
            break;
        }
        size_t digits = take_all(&t, is_hexadecimal);
        if (digits == 0 || digits > 4)
            return false;
        groups++;
        if (!has_gap && take_word(&t, "::"))
            has_gap = true;
        else if (t.at < t.end && (!take(&t, ":") || t.at == t.end))
            return false;
    }
    return has_gap ? groups < 8 : groups == 8;
}

/* Only its form: the tables of IDNA, which say what letters may meet, are not applied. */
static bool is_label(code_points t, bool is_international)
{
    for (const uint32_t *c = t.at; c < t.end; c++)
        if (!is_alphanumeric(*c) && *c != '-' && (*c < 128 || !is_international))
            return false;
    return size_of(t) > 0 && size_of(t) <= 63 && *t.at != '-' && t.end[-1] != '-';
}

static bool is_hostname(code_points t, bool is_international)
{
    if (size_of(t) > 253)
        return false;
    do {
        if (!is_label(take_until(&t, "."), is_international))
            return false;
    } while (take(&t, "."));
    return true;
}

static bool take_mailbox_name(code_points *t, bool is_international)
{
    if (take(t, "\"")) {
        while (!take(t, "\"")) {
            take(t, "\\");
            if (t->at == t->end || *t->at < ' ' || *t->at == 127 ||
                (*t->at > 127 && !is_international))
                return false;
            t->at++;
        }
        return true;
    }
    do {
        code_points atom = take_until(t, ".@");
        for (const uint32_t *c = atom.at; c < atom.end; c++)
            if (!is_alphanumeric(*c) && !is_one_of(*c, "!#$%&'*+-/=?^_`{|}~") &&
                (*c < 128 || !is_international))
                return false;
        if (atom.at == atom.end)
            return false;
    } while (take(t, "."));
    return true;
}

static bool is_email(code_points t, bool is_international)
{
    const uint32_t *start = t.at;
    if (size_of(t) > 254 || !take_mailbox_name(&t, is_international) || t.at - start > 64 ||
        !take(&t, "@"))
        return false;
    if (!take(&t, "["))
        return is_hostname(t, is_international);
    code_points address = take_until(&t, "]");
    return size_of(t) == 1 && (take_word(&address, "IPv6:") ? is_ipv6(address) : is_ipv4(address));
}

/* ---- References ---- */

static bool is_private(uint32_t c)
{
    return (c >= 0xe000 && c <= 0xf8ff) || (c >= 0xf0000 && (c & 0xffff) <= 0xfffd);
}

/* `ucschar` in RFC 3987. */
static bool is_foreign(uint32_t c)
{
    if (c > 0xffff)
        return (c & 0xffff) <= 0xfffd && c < 0xf0000 && (c < 0xe0000 || c >= 0xe1000);
    return (c >= 0xa0 && c <= 0xd7ff) || (c >= 0xf900 && c <= 0xfdcf) ||
           (c >= 0xfdf0 && c <= 0xffef);
}

static bool take_escape(code_points *t)
{
    if (size_of(*t) < 3 || *t->at != '%' || !is_hexadecimal(t->at[1]) || !is_hexadecimal(t->at[2]))
        return false;
    t->at += 3;
    return true;
}

typedef enum { ONLY_ASCII, ALSO_FOREIGN, ALSO_PRIVATE } uri_letters;

static bool is_component(code_points t, const char *delimiters, uri_letters letters)
{
    while (t.at < t.end) {
        if (take_escape(&t) || take(&t, "-._~!$&'()*+,;=") || take(&t, delimiters))
            continue;
        uint32_t c = *t.at++;
        if (!is_alphanumeric(c) && !(letters >= ALSO_FOREIGN && is_foreign(c)) &&
            !(letters == ALSO_PRIVATE && is_private(c)))
            return false;
    }
    return true;
}

static bool is_address_literal(code_points t)
{
    if (!take(&t, "Vv"))
        return is_ipv6(t);
    if (take_all(&t, is_hexadecimal) == 0 || !take(&t, ".") || t.at == t.end)
        return false;
    return is_component(take_until(&t, "%"), ":", ONLY_ASCII) && t.at == t.end;
}

static bool is_authority(code_points t, uri_letters letters)
{
    code_points rest = t, user = take_until(&rest, "@");
    if (take(&rest, "@")) {
        if (!is_component(user, ":", letters))
            return false;
        t = rest;
    }
    bool has_host = take(&t, "[") ? is_address_literal(take_until(&t, "]")) && take(&t, "]")
                                  : is_component(take_until(&t, ":"), "", letters);
    if (take(&t, ":"))
        take_all(&t, is_decimal_digit);
    return has_host && t.at == t.end;
}

static bool is_scheme_character(uint32_t c)
{
    return is_alphanumeric(c) || is_one_of(c, "+-.");
}

static bool is_reference(code_points t, bool needs_scheme, bool is_international)
{
    uri_letters letters = is_international ? ALSO_FOREIGN : ONLY_ASCII;
    code_points rest = t, scheme = take_until(&rest, ":/?#");
    if (take(&rest, ":")) {
        if (take_all(&scheme, is_scheme_character) == 0 || scheme.at < scheme.end ||
            !is_ascii_letter(*t.at))
            return false;
        t = rest;
    } else if (needs_scheme) {
        return false;
    }
    if (take_word(&t, "//") && !is_authority(take_until(&t, "/?#"), letters))
        return false;
    if (!is_component(take_until(&t, "?#"), ":@/", letters) ||
        !is_component(take_until(&t, "#"), ":@/?", is_international ? ALSO_PRIVATE : ONLY_ASCII))
        return false;
    return !take(&t, "#") || is_component(t, ":@/?", letters);
}

static bool take_template_variable(code_points *t)
{
    do {
        const uint32_t *start = t->at;
        while (take_all(t, is_alphanumeric) > 0 || take(t, "_") || take_escape(t))
            continue;
        if (t->at == start)
            return false;
    } while (take(t, "."));
    if (take(t, "*") || !take(t, ":"))
        return true;
    return take(t, "123456789") && take_all(t, is_decimal_digit) <= 3;
}

static bool is_template(code_points t)
{
    while (t.at < t.end) {
        if (take(&t, "{")) {
            take(&t, "+#./;?&=,!@|");
            do {
                if (!take_template_variable(&t))
                    return false;
            } while (take(&t, ","));
            if (!take(&t, "}"))
                return false;
        } else if (!take_escape(&t)) {
            uint32_t c = *t.at++;
            if (c < 127 ? c <= ' ' || is_one_of(c, "\"%<>\\^`|}")
                        : !is_foreign(c) && !is_private(c))
                return false;
        }
    }
    return true;
}

static bool is_pointer(code_points t)
{
    if (t.at < t.end && *t.at != '/')
        return false;
    for (take_until(&t, "~"); take(&t, "~"); take_until(&t, "~"))
        if (!take(&t, "01"))
            return false;
    return true;
}

static bool is_relative_pointer(code_points t)
{
    if (!take(&t, "0") && take_all(&t, is_decimal_digit) == 0)
        return false;
    return take(&t, "#") ? t.at == t.end : is_pointer(t);
}

/* ---- Regular expressions ---- */

/* Gives the character that it stands for, or 0 if that is not known. */
static bool take_regex_character(code_points *t, uint32_t *c)
{
    bool is_escaped = take(t, "\\");
    if (t->at == t->end)
        return false;
    *c = *t->at++;
    if (!is_escaped || !is_alphanumeric(*c))
        return true;
    bool is_known = is_decimal_digit(*c) || is_one_of(*c, "bBcdDfknpPrsStuvwWx");
    if (*c == 'x' || *c == 'u')
        take_all(t, is_hexadecimal);
    if (is_one_of(*c, "pPu") && take(t, "{")) {
        take_until(t, "}");
        is_known = take(t, "}");
    }
    *c = 0;
    return is_known;
}

static bool take_rest_of_class(code_points *t)
{
    take(t, "^");
    while (!take(t, "]")) {
        uint32_t low, high;
        if (!take_regex_character(t, &low))
            return false;
        if (size_of(*t) > 1 && t->at[1] != ']' && take(t, "-") &&
            (!take_regex_character(t, &high) || (high > 0 && high < low)))
            return false;
    }
    return true;
}

static bool is_name_character(uint32_t c)
{
    return is_alphanumeric(c) || c == '_' || c == '$' || c > 127;
}

static bool take_kind_of_group(code_points *t)
{
    if (!take(t, "?") || take(t, ":=!"))
        return true;
    if (take(t, "<"))
        return take(t, "=!") || (take_all(t, is_name_character) > 0 && take(t, ">"));
    while (take(t, "ims-"))
        continue;
    return take(t, ":");
}

static bool take_quantifier(code_points *t)
{
    code_points rest = *t;
    if (take(&rest, "{") && take_all(&rest, is_decimal_digit) > 0) {
        if (take(&rest, ","))
            take_all(&rest, is_decimal_digit);
        if (!take(&rest, "}"))
            return false;
        *t = rest;
    } else if (!take(t, "*+?")) {
        return false;
    }
    take(t, "?");
    return true;
}

static bool is_regex(code_points t)
{
    size_t depth = 0;
    for (bool can_repeat = false; t.at < t.end;) {
        bool is_sound = true, is_atom = false;
        uint32_t c;
        if (take_quantifier(&t)) {
            is_sound = can_repeat;
        } else if (take(&t, "(")) {
            is_sound = take_kind_of_group(&t);
            depth++;
        } else if (take(&t, ")")) {
            is_sound = is_atom = depth-- > 0;
        } else if (!take(&t, "|^$")) {
            is_sound = is_atom =
                take(&t, "[") ? take_rest_of_class(&t) : take_regex_character(&t, &c);
        }
        if (!is_sound)
            return false;
        can_repeat = is_atom;
    }
    return depth == 0;
}

/* ---- Others ---- */

static bool is_uuid(code_points t)
{
    static const size_t digits[] = {8, 4, 4, 4, 12};
    for (size_t i = 0; i < sizeof digits / sizeof *digits; i++)
        if ((i > 0 && !take(&t, "-")) || take_all(&t, is_hexadecimal) != digits[i])
            return false;
    return t.at == t.end;
}

static bool is_base64_digit(uint32_t c)
{
    return is_alphanumeric(c) || c == '+' || c == '/';
}

static bool is_base64(code_points t)
{
    bool is_padded = size_of(t) % 4 == 0;
    take_all(&t, is_base64_digit);
    take(&t, "=");
    take(&t, "=");
    return is_padded && t.at == t.end;
}

/* For the text of a JSON number. */
static bool fits_bits(const schema_format *format, code_points t)
{
    enum { MOST_DIGITS = 20, FAR_EXPONENT = 1 << 30 };
    bool is_negative = take(&t, "-");
    code_points digits = take_until(&t, "eE"), whole = digits;
    int64_t exponent = 0, place = (int64_t)take_all(&whole, is_decimal_digit);
    take(&t, "eE");
    bool is_small = take(&t, "-");
    for (take(&t, "+"); t.at < t.end && exponent < FAR_EXPONENT; t.at++)
        exponent = 10 * exponent + (*t.at - '0');
    place += is_small ? -exponent : exponent;
    uint128 size = 0;
    for (; digits.at < digits.end; digits.at++) {
        if (*digits.at == '.')
            continue;
        uint128 worth = *digits.at - '0';
        if (--place < 0 || place >= MOST_DIGITS) {
            if (worth > 0)
                return false;
            continue;
        }
        for (int64_t i = 0; i < place; i++)
            worth *= 10;
        size += worth;
    }
    uint128 limit = (uint128)1 << (format->bits - format->is_signed);
    if (is_negative)
        return size <= (format->is_signed ? limit : 0);
    return size < limit;
}

static bool has_syntax(const schema_format *format, code_points t)
{
    switch (format->syntax) {
    case SYNTAX_NUMBER:
        return format->bits == 0 || fits_bits(format, t);
    case SYNTAX_DATE_TIME:
        return take_date(&t) && take(&t, "Tt") && is_time(t);
    case SYNTAX_DATE:
        return take_date(&t) && t.at == t.end;
    case SYNTAX_TIME:
        return is_time(t);
    case SYNTAX_DURATION:
        return is_duration(t);
    case SYNTAX_EMAIL:
        return is_email(t, format->is_international);
    case SYNTAX_HOSTNAME:
        return is_hostname(t, format->is_international);
    case SYNTAX_IPV4:
        return is_ipv4(t);
    case SYNTAX_IPV6:
        return is_ipv6(t);
    case SYNTAX_URI:
    case SYNTAX_URI_REFERENCE:
        return is_reference(t, format->syntax == SYNTAX_URI, format->is_international);
    case SYNTAX_URI_TEMPLATE:
        return is_template(t);
    case SYNTAX_UUID:
        return is_uuid(t);
    case SYNTAX_POINTER:
        return is_pointer(t);
    case SYNTAX_RELATIVE_POINTER:
        return is_relative_pointer(t);
    case SYNTAX_REGEX:
        return is_regex(t);
    default:
        return is_base64(t);
    }
}

bool schema_format_accepts(arena *scratch, const schema_format *format, const datum *given)
{
    env_charge(scratch->pool->env, 4 + (uint64_t)given->length);
    arena_mark mark = arena_here(scratch);
    uint32_t *chars = arena_array(scratch, uint32_t, given->length + 1), count = 0;
    size_t at = 0, step = 1;
    for (; at < given->length && step > 0; at += step)
        step = utf8_decode(given->text + at, given->length - at, &chars[count++]);
    bool accepts = step > 0 && has_syntax(format, (code_points){chars, chars + count});
    arena_rewind(scratch, mark);
    return accepts;
}
