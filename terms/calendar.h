/* The proleptic Gregorian calendar, on numbers and on terms.
 *
 * A date is a count of days since 1970-01-01, and a moment a count of seconds since that midnight.
 * There are no zones and no leap seconds.
 */
#ifndef SONDE_TERMS_CALENDAR_H
#define SONDE_TERMS_CALENDAR_H

#include "terms/term.h"

enum {
    SECONDS_PER_MINUTE = 60,
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400,
    FIRST_DATE = -719162, /* 0001-01-01 */
    LAST_DATE = 2932896,  /* 9999-12-31 */
};

typedef struct {
    int32_t year, month, day; /* months and days count from 1 */
} civil_date;

int32_t calendar_month_length(int32_t year, int32_t month);
int64_t calendar_days(civil_date date);
civil_date calendar_date(int64_t days); /* from FIRST_DATE to LAST_DATE */

/* Each takes and gives an Int term. */
term term_year(term_store *ts, term date);
term term_month(term_store *ts, term date);
term term_day(term_store *ts, term date);
term term_weekday(term_store *ts, term date); /* Monday is 1 */

/* The same day of another month, or that month's last day if it is too short. */
term term_add_months(term_store *ts, term date, term months);

#endif
