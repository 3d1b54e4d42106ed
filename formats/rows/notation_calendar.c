#include "formats/rows/notation_text.h"

#include "terms/calendar.h"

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

/* For 01/02/2026 when the user has not said which comes first. */
static noted_value date_by_column(column_habits *column, uint32_t first, uint32_t second,
                                  uint32_t year)
{
    noted_value day_first = checked_date(year, second, first);
    noted_value month_first = checked_date(year, first, second);
    if (first == second || (day_first.fault && month_first.fault))
        return day_first;
    column->has_day_first |= month_first.fault != NULL;
    column->has_month_first |= day_first.fault != NULL;
    if (column->has_day_first != column->has_month_first)
        return column->has_day_first ? day_first : month_first;
    return doubtful(DOUBT_DATE_ORDER,
                    column->has_day_first
                        ? "is ambiguous: in its column, some dates have the day first and some the "
                          "month; write them as in 2026-02-28"
                        : "is ambiguous: the day or the month could come first; write the date as "
                          "in 2026-02-28");
}

static noted_value read_date(scanner *s, date_order order, column_habits *column)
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
    if (parts[2].digits == 0 || (parts[0].digits == 0 && parts[1].digits == 0))
        return wrong("is not a date such as 2026-02-28");
    if (parts[0].digits == 4)
        return checked_date(first, second, third);
    if (parts[2].digits != 4)
        return ambiguous("is ambiguous: the year needs four digits, as in 2026-02-28");
    if (parts[0].digits == 0 || parts[1].digits == 0)
        order = parts[0].digits == 0 ? DATES_MONTH_FIRST : DATES_DAY_FIRST;
    else if (order == DATES_UNKNOWN && mark == '.')
        order = DATES_DAY_FIRST;
    if (order == DATES_UNKNOWN)
        return date_by_column(column, first, second, third);
    return order == DATES_DAY_FIRST ? checked_date(third, second, first)
                                    : checked_date(third, first, second);
}

/* Moves over an offset from UTC if it is zero. */
static void skip_universal_zone(scanner *s)
{
    static const char *const zones[] = {"z", "utc", "+00:00", "+0000", "-00:00", "-0000", "+00"};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        scanner after = *s;
        if (accept_word(&after, zones[i], strlen(zones[i])) && is_finished(&after))
            *s = after;
    }
}

/* In units of 10^-places seconds. It stops at a further digit that is not zero. */
static int64_t read_fraction(scanner *s, uint32_t places)
{
    int64_t units = 0;
    if (!scanner_accept(s, "."))
        return 0;
    for (uint32_t i = 0; i < places; i++) {
        uint32_t digit = 0;
        if (is_ascii_digit(scanner_peek(s, 0)))
            scanner_digits(s, 10, 1, 1, &digit);
        units = 10 * units + digit;
    }
    while (scanner_accept(s, "0"))
        continue;
    return units;
}

/* After a T, ISO 8601 allows 093000 for 09:30:00. */
static noted_value read_time(scanner *s, uint32_t places, int64_t *fraction)
{
    uint32_t hour, minute, second = 0, packed;
    if (accept_word(s, "t", 1) && scanner_digits(s, 10, 6, 6, &packed)) {
        hour = packed / 10000;
        minute = packed / 100 % 100;
        second = packed % 100;
    } else if (!scanner_digits(s, 10, 1, 2, &hour) || !scanner_accept(s, ":") ||
               !scanner_digits(s, 10, 2, 2, &minute)) {
        return wrong("has no time such as 14:30:00");
    } else if (scanner_peek(s, 0) == '.') {
        return ambiguous("is ambiguous: a spreadsheet may have dropped its hour, and kept the "
                         "minutes and seconds; write all three, as in 14:30:00.5");
    } else if (scanner_accept(s, ":") && !scanner_digits(s, 10, 2, 2, &second)) {
        return wrong("has no time such as 14:30:00");
    }
    *fraction = read_fraction(s, places);
    if (is_ascii_digit(scanner_peek(s, 0)))
        return wrong(places == 0 ? "has a fraction of a second"
                                 : "has more places of a second than its type");
    skip_spaces(s);
    bool after_noon = accept_word(s, "pm", 2);
    if (after_noon || accept_word(s, "am", 2))
        hour = hour > 12 ? 24 : hour % 12 + (after_noon ? 12 : 0);
    if (hour > 23 || minute > 59 || second > 59)
        return wrong("has no time from 00:00:00 to 23:59:59");
    skip_universal_zone(s);
    if (scanner_peek(s, 0) == '+' || scanner_peek(s, 0) == '-')
        return ambiguous("is ambiguous: times here have no zones; write it without the offset");
    return (noted_value){
        .number = num_of(hour * SECONDS_PER_HOUR + minute * SECONDS_PER_MINUTE + second)};
}

static bool starts_with_year(const datum *given)
{
    return strspn(given->text, "0123456789") == 4 && given->text[4] == '-';
}

noted_value notation_calendar(arena *a, const datum *given, const slot *like, date_order order)
{
    slot_kind kind = like->kind;
    if (given->kind != DATUM_CELL && given->kind != DATUM_STRING)
        return wrong("is not a string, as dates and times are in JSON");
    if (given->kind == DATUM_STRING && kind != SLOT_TIME && order == DATES_UNKNOWN &&
        !starts_with_year(given))
        return wrong("is not a date such as 2026-02-28");
    scanner s = open_text(given);
    column_habits alone = {0};
    noted_value date = {0}, time = {0};
    int64_t fraction = 0;
    if (kind != SLOT_TIME)
        date = read_date(&s, order, given->column ? given->column : &alone);
    if (date.fault)
        return date;
    if (kind == SLOT_TIME || !is_finished(&s))
        time = read_time(&s, like->places, &fraction);
    if (time.fault)
        return time;
    if (!is_finished(&s))
        return wrong("has something after the time");
    if (kind == SLOT_DATE)
        return num_is_zero(time.number) ? date : wrong("is more than a date");
    num seconds = num_of(date.number.top * SECONDS_PER_DAY + time.number.top);
    num second = num_power(a, num_of(10), like->places);
    return (noted_value){.number = num_add_product(a, num_of(fraction), seconds, second)};
}
