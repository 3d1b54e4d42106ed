/* Years are counted from March here, which puts the leap day last. The divisions are those of Neri
 * and Schneider (2023): first take out the centuries that skip a leap day, then the Julian cycles.
 */
#include "terms/calendar.h"

#include "terms/build.h"

enum {
    DAYS_BEFORE_1970 = 719468, /* since 0000-03-01 */
    DAYS_PER_400_YEARS = 146097,
    DAYS_PER_4_YEARS = 1461,
    MONTHS = 12,
    JANUARY = 10, /* in months since March */
};

static int32_t days_before(int32_t months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

static int32_t month_number(int32_t months_since_march)
{
    return (months_since_march + 2) % MONTHS + 1;
}

static bool calendar_is_leap(int32_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int32_t calendar_month_length(int32_t year, int32_t month)
{
    static const int32_t lengths[MONTHS] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && calendar_is_leap(year));
}

int64_t calendar_days(civil_date date)
{
    int64_t year = date.year - (date.month <= 2);
    int64_t start = 365 * year + year / 4 - year / 100 + year / 400;
    return start + days_before((date.month + 9) % MONTHS) + date.day - 1 - DAYS_BEFORE_1970;
}

civil_date calendar_date(int64_t days)
{
    int32_t count = (int32_t)days + DAYS_BEFORE_1970;
    int32_t century = (4 * count + 3) / DAYS_PER_400_YEARS;
    int32_t julian = count + century - century / 4;
    int32_t year = (4 * julian + 3) / DAYS_PER_4_YEARS;
    int32_t day = julian - 365 * year - year / 4;
    int32_t month = (5 * day + 2) / 153;
    return (civil_date){year + (month >= JANUARY), month_number(month),
                        day - days_before(month) + 1};
}

static term plus(term_store *ts, term a, int64_t n)
{
    return term_add(ts, a, term_int(ts, n));
}

static term times(term_store *ts, int64_t n, term a)
{
    return term_scale(ts, num_of(n), a);
}

static term quotient(term_store *ts, term a, int64_t n)
{
    return term_divide(ts, TERM_INT_DIV, a, term_int(ts, n));
}

static term modulo(term_store *ts, term a, int64_t n)
{
    return term_divide(ts, TERM_MOD, a, term_int(ts, n));
}

typedef struct {
    term year, day; /* the day counts from 0 on 1 March */
} march_date;

static march_date split_date(term_store *ts, term date)
{
    term count = plus(ts, date, DAYS_BEFORE_1970);
    term century = quotient(ts, plus(ts, times(ts, 4, count), 3), DAYS_PER_400_YEARS);
    term skipped = term_sub(ts, century, quotient(ts, century, 4));
    term julian = term_add(ts, count, skipped);
    term year = quotient(ts, plus(ts, times(ts, 4, julian), 3), DAYS_PER_4_YEARS);
    term common_days = times(ts, 365, year);
    term start = term_add(ts, common_days, quotient(ts, year, 4));
    return (march_date){year, term_sub(ts, julian, start)};
}

/* A choice among constants, by the month of a day, leaves the search Booleans to decide where a
 * division would leave it an integer to branch on. */
static term by_month(term_store *ts, term day, int32_t (*of_month)(int32_t))
{
    term result = term_int(ts, of_month(MONTHS - 1));
    for (int32_t month = MONTHS - 2; month >= 0; month--) {
        term within = term_le(ts, day, term_int(ts, days_before(month + 1) - 1));
        result = term_ite(ts, within, term_int(ts, of_month(month)), result);
    }
    return result;
}

static int32_t month_itself(int32_t months_since_march)
{
    return months_since_march;
}

term term_year(term_store *ts, term date)
{
    march_date parts = split_date(ts, date);
    term old_year = term_le(ts, parts.day, term_int(ts, days_before(JANUARY) - 1));
    return term_ite(ts, old_year, parts.year, plus(ts, parts.year, 1));
}

term term_month(term_store *ts, term date)
{
    return by_month(ts, split_date(ts, date).day, month_number);
}

term term_day(term_store *ts, term date)
{
    term day = split_date(ts, date).day;
    return plus(ts, term_sub(ts, day, by_month(ts, day, days_before)), 1);
}

term term_weekday(term_store *ts, term date)
{
    return plus(ts, modulo(ts, plus(ts, date, 3), 7), 1);
}

static term first_of_march(term_store *ts, term year)
{
    term parts[] = {times(ts, 365, year), term_int(ts, -DAYS_BEFORE_1970), NO_TERM, NO_TERM,
                    NO_TERM};
    parts[2] = quotient(ts, year, 4);
    parts[3] = term_neg(ts, quotient(ts, year, 100));
    parts[4] = quotient(ts, year, 400);
    return term_sum(ts, parts, sizeof parts / sizeof *parts);
}

static term month_start(term_store *ts, term year, term months_since_march)
{
    term start = first_of_march(ts, term_add(ts, year, quotient(ts, months_since_march, MONTHS)));
    term month = modulo(ts, months_since_march, MONTHS);
    return term_add(ts, start, quotient(ts, plus(ts, times(ts, 153, month), 2), 5));
}

static term earlier(term_store *ts, term a, term b)
{
    return term_ite(ts, term_le(ts, a, b), a, b);
}

term term_add_months(term_store *ts, term date, term months)
{
    march_date parts = split_date(ts, date);
    if (modulo(ts, months, MONTHS) == term_int(ts, 0)) {
        term year = term_add(ts, parts.year, quotient(ts, months, MONTHS));
        term same_day = term_add(ts, first_of_march(ts, year), parts.day);
        return earlier(ts, same_day, plus(ts, first_of_march(ts, plus(ts, year, 1)), -1));
    }
    term month = term_add(ts, by_month(ts, parts.day, month_itself), months);
    term offset = plus(ts, term_day(ts, date), -1);
    term same_day = term_add(ts, month_start(ts, parts.year, month), offset);
    return earlier(ts, same_day, plus(ts, month_start(ts, parts.year, plus(ts, month, 1)), -1));
}
