#include "formats/rows/notation.h"

#include "formats/common.h"
#include "formats/rows/scanner.h"
#include "terms/calendar.h"

enum {
    MOST_DIGITS = 20000,
    GROUP = 3,
    FIRST_ROUNDED_EXPONENT = 11, /* from here on spreadsheets show whole numbers as 1.23457E+11 */
};

static noted_value wrong(const char *fault)
{
    return (noted_value){.fault = fault};
}

static noted_value ambiguous(const char *fault)
{
    return (noted_value){.fault = fault, .is_ambiguous = true};
}

static bool accept_any(scanner *s, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (scanner_accept(s, choices[i]))
            return true;
    return false;
}

static bool accept_space(scanner *s)
{
    static const char *const spaces[] = {" ", "\t", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89"};
    return accept_any(s, spaces, COUNT_OF(spaces));
}

static void skip_spaces(scanner *s)
{
    while (accept_space(s))
        continue;
}

static scanner open_text(const datum *given)
{
    scanner s = {given->text, given->text + given->length, given->where, false};
    skip_spaces(&s);
    scanner_accept(&s, "'"); /* a spreadsheet's mark for text */
    return s;
}

static bool is_finished(scanner *s)
{
    skip_spaces(s);
    return s->at == s->end;
}

static void skip_currency(scanner *s)
{
    static const char *const signs[] = {"$", "€", "£", "¥"};
    skip_spaces(s);
    accept_any(s, signs, COUNT_OF(signs));
    skip_spaces(s);
}

/* Runs of digits and the marks between them. Any mark but a point or a comma is a space. */
typedef struct {
    char *digits;
    uint32_t digit_count, mark_count;
    uint32_t first_run, last_run;
    char first_mark, last_mark;
    bool is_irregular; /* before the last mark, the marks differ or do not set off thousands */
} digit_runs;

static char accept_mark(scanner *s)
{
    static const char *const others[] = {"'", "_", "’"};
    char c = scanner_peek(s, 0);
    scanner after = *s;
    if (c == '.' || c == ',')
        scanner_skip(&after, 1);
    else if (accept_space(&after) || accept_any(&after, others, COUNT_OF(others)))
        c = ' ';
    if (after.at == s->at || (c != '.' && !is_ascii_digit(scanner_peek(&after, 0))))
        return '\0';
    *s = after;
    return c;
}

static void read_runs(scanner *s, digit_runs *runs)
{
    for (;;) {
        for (runs->last_run = 0; is_ascii_digit(scanner_peek(s, 0)); scanner_skip(s, 1)) {
            runs->digits[runs->digit_count++] = *s->at;
            runs->last_run++;
        }
        char mark = accept_mark(s);
        if (!mark)
            return;
        if (runs->mark_count++ == 0) {
            runs->first_run = runs->last_run;
            runs->first_mark = mark;
        } else {
            runs->is_irregular |= runs->last_run != GROUP || runs->last_mark != runs->first_mark;
        }
        runs->last_mark = mark;
    }
}

/* The number of digits after the decimal mark. */
static noted_value count_places(const digit_runs *runs, const datum *given)
{
    bool may_lead = runs->first_run >= 1 && runs->first_run <= GROUP && runs->digits[0] != '0';
    bool is_grouped =
        runs->last_mark == ' ' || (runs->mark_count > 1 && runs->last_mark == runs->first_mark);
    if (runs->is_irregular || ((is_grouped || runs->mark_count > 1) && !may_lead) ||
        (is_grouped && (runs->last_run != GROUP || runs->last_mark != runs->first_mark)))
        return wrong("is not a number");
    if (runs->mark_count == 1 && may_lead && runs->last_run == GROUP) {
        if (runs->last_mark == ',' && !given->decimal_comma)
            return ambiguous("is ambiguous: the comma could be a thousands separator or a decimal "
                             "comma; write it without separators and with a decimal point");
        if (runs->last_mark == '.' && given->decimal_comma)
            return ambiguous("is ambiguous: this file has decimal commas, so the point could be a "
                             "thousands separator; write it without one");
    }
    return (noted_value){.number =
                             num_of(runs->mark_count == 0 || is_grouped ? 0 : runs->last_run)};
}

static noted_value read_unsigned(arena *a, scanner *s, const datum *given)
{
    digit_runs runs = {.digits = arena_alloc(a, given->length + 1)};
    read_runs(s, &runs);
    if (runs.digit_count == 0 || runs.digit_count > MOST_DIGITS)
        return wrong(runs.digit_count ? "has too many digits" : "is not a number");
    noted_value r = count_places(&runs, given);
    int64_t exponent = -r.number.top;
    if (scanner_accept(s, "e") || scanner_accept(s, "E")) {
        bool by_spreadsheet = given->kind == DATUM_CELL && s->at[-1] == 'E';
        bool negative = !scanner_accept(s, "+") && scanner_accept(s, "-");
        uint32_t size;
        if (!scanner_digits(s, 10, 1, 4, &size))
            return wrong("is not a number");
        exponent += negative ? -(int64_t)size : size;
        if (by_spreadsheet && exponent > 0 && size >= FIRST_ROUNDED_EXPONENT)
            return ambiguous("is ambiguous: a spreadsheet may have dropped its last digits; "
                             "format the column as text, and write them all");
    }
    num_parse(a, runs.digits, runs.digit_count, &r.number);
    if (exponent != 0) {
        num scale = num_power(a, num_of(10), (uint32_t)(exponent < 0 ? -exponent : exponent));
        r.number = (exponent < 0 ? num_div : num_mul)(a, r.number, scale);
    }
    return r;
}

noted_value notation_number(arena *a, const datum *given)
{
    static const char *const minus_signs[] = {"-", "−", "–"};
    scanner s = open_text(given);
    bool in_brackets = scanner_accept(&s, "(");
    skip_currency(&s);
    bool negative = !scanner_accept(&s, "+") && accept_any(&s, minus_signs, COUNT_OF(minus_signs));
    skip_currency(&s);
    noted_value r = read_unsigned(a, &s, given);
    if (!r.fault && scanner_accept(&s, "/")) {
        noted_value bottom = read_unsigned(a, &s, given);
        if (bottom.fault || num_is_zero(bottom.number))
            return wrong("is not a number");
        r.number = num_div(a, r.number, bottom.number);
    }
    negative = negative || accept_any(&s, minus_signs, COUNT_OF(minus_signs));
    skip_currency(&s);
    if (!r.fault && scanner_accept(&s, "%"))
        return ambiguous("is ambiguous: 5% could stand for 5 or for 0.05; write the plain number");
    if (in_brackets != scanner_accept(&s, ")") || (in_brackets && negative) || !is_finished(&s))
        return wrong("is not a number");
    if (negative || in_brackets)
        r.number = num_neg(a, r.number);
    return r;
}

static bool accept_word(scanner *s, const char *lower_case, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (ascii_lower(scanner_peek(s, i)) != lower_case[i])
            return false;
    scanner_skip(s, length);
    return true;
}

typedef struct {
    uint32_t number;
    uint32_t digits; /* 0 for the name of a month */
} date_part;

static bool read_date_part(scanner *s, date_part *part)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (uint32_t i = 0; i < COUNT_OF(months); i++) {
        if (accept_word(s, months[i], strlen(months[i])) || accept_word(s, months[i], 3)) {
            *part = (date_part){i + 1, 0};
            return true;
        }
    }
    const char *start = s->at;
    bool found = scanner_digits(s, 10, 1, 8, &part->number);
    part->digits = (uint32_t)(s->at - start);
    return found;
}

static noted_value checked_date(uint32_t year, uint32_t month, uint32_t day)
{
    civil_date date = {(int32_t)year, (int32_t)month, (int32_t)day};
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        date.day > calendar_month_length(date.year, date.month))
        return wrong("is not a day of the calendar");
    return (noted_value){.number = num_of(calendar_days(date))};
}

static noted_value read_date(scanner *s, date_order order)
{
    date_part parts[3];
    char mark = '\0';
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!read_date_part(s, &parts[i]))
            return wrong("is not a date such as 2026-02-28");
        if (i == 0 && parts->digits == 8)
            return checked_date(parts->number / 10000, parts->number / 100 % 100,
                                parts->number % 100);
        if (i == 0 && parts->digits == 5)
            return ambiguous("is ambiguous: spreadsheets count days from 1900 or from 1904; "
                             "write the date as in 2026-02-28");
        mark = (char)(i == 0 ? scanner_peek(s, 0) : mark);
        while (i < 2 && s->at < s->end && *s->at && strchr("-/., ", *s->at))
            scanner_skip(s, 1);
    }
    uint32_t first = parts[0].number, second = parts[1].number, third = parts[2].number;
    if (parts[0].digits == 4)
        return checked_date(first, second, third);
    if (parts[2].digits != 4)
        return ambiguous("is ambiguous: the year needs four digits, as in 2026-02-28");
    if (parts[0].digits == 0 || parts[1].digits == 0)
        order = parts[0].digits == 0 ? DATES_MONTH_FIRST : DATES_DAY_FIRST;
    else if (order == DATES_UNKNOWN && (mark == '.' || first > 12 || first == second))
        order = DATES_DAY_FIRST;
    else if (order == DATES_UNKNOWN && second > 12)
        order = DATES_MONTH_FIRST;
    if (order != DATES_UNKNOWN)
        return order == DATES_DAY_FIRST ? checked_date(third, second, first)
                                        : checked_date(third, first, second);
    return ambiguous("is ambiguous: the day or the month could come first; "
                     "write the date as in 2026-02-28");
}

static noted_value read_time(scanner *s)
{
    uint32_t hour, minute, second = 0;
    if (!scanner_digits(s, 10, 1, 2, &hour) || !scanner_accept(s, ":") ||
        !scanner_digits(s, 10, 2, 2, &minute) ||
        (scanner_accept(s, ":") && !scanner_digits(s, 10, 2, 2, &second)))
        return wrong("has no time such as 14:30:00");
    if (scanner_accept(s, "."))
        while (scanner_accept(s, "0"))
            continue;
    if (is_ascii_digit(scanner_peek(s, 0)))
        return wrong("has a fraction of a second");
    skip_spaces(s);
    bool after_noon = accept_word(s, "pm", 2);
    if (after_noon || accept_word(s, "am", 2))
        hour = hour > 12 ? 24 : hour % 12 + (after_noon ? 12 : 0);
    if (hour > 23 || minute > 59 || second > 59)
        return wrong("has no time from 00:00:00 to 23:59:59");
    bool is_universal = scanner_accept(s, "Z") || scanner_accept(s, "+00:00");
    if (!is_universal && (scanner_peek(s, 0) == '+' || scanner_peek(s, 0) == '-'))
        return ambiguous("is ambiguous: times here have no zones; write it without the offset");
    return (noted_value){
        .number = num_of(hour * SECONDS_PER_HOUR + minute * SECONDS_PER_MINUTE + second)};
}

noted_value notation_calendar(const datum *given, slot_kind kind, date_order order)
{
    scanner s = open_text(given);
    noted_value date = kind == SLOT_TIME ? (noted_value){0} : read_date(&s, order), time = {0};
    if (date.fault)
        return date;
    if (kind == SLOT_TIME || !is_finished(&s)) {
        scanner_accept(&s, "T");
        time = read_time(&s);
    }
    if (time.fault)
        return time;
    if (!is_finished(&s))
        return wrong("has something after the time");
    if (kind == SLOT_DATE)
        return num_is_zero(time.number) ? date : wrong("is more than a date");
    return (noted_value){.number = num_of(date.number.top * SECONDS_PER_DAY + time.number.top)};
}

noted_value notation_truth(const datum *given)
{
    static const char *const words[] = {
        "false", "true", "0",      "1",    "no",   "yes",  "f",     "t",         "n",     "y",
        "0.0",   "1.0",  "falsch", "wahr", "faux", "vrai", "falso", "verdadero", "falso", "vero",
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        scanner s = open_text(given);
        if (accept_word(&s, words[i], strlen(words[i])) && is_finished(&s))
            return (noted_value){.number = num_of((int64_t)(i % 2))};
    }
    return wrong("is not true or false");
}
