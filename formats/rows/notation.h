/* The ways in which people and spreadsheets write numbers, dates and times. What can mean two
 * things is never guessed.
 */
#ifndef SONDE_FORMATS_ROWS_NOTATION_H
#define SONDE_FORMATS_ROWS_NOTATION_H

#include "formats/rows/datum.h"
#include "terms/problem.h"

typedef struct {
    const char *fault; /* null, or what follows the quoted text in a message */
    bool is_ambiguous;
    num number;
} noted_value;

/* How to read 01/02/2026. */
typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } date_order;

noted_value notation_number(arena *a, const datum *given);

/* `kind` is SLOT_DATE, SLOT_TIME or SLOT_DATETIME. */
noted_value notation_calendar(const datum *given, slot_kind kind, date_order order);

/* The number is 0 or 1. */
noted_value notation_truth(const datum *given);

#endif
