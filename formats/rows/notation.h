/* The ways in which people and spreadsheets write numbers, dates and times. What can mean two
 * things is never guessed: only the user or other cells of the same column settle it. Reading a
 * cell adds to what its column has shown. JSON has types, so its values must be in their plain
 * form.
 */
#ifndef SONDE_FORMATS_ROWS_NOTATION_H
#define SONDE_FORMATS_ROWS_NOTATION_H

#include "formats/rows/datum.h"
#include "terms/problem.h"

/* Why a value is ambiguous, if it is. */
typedef enum { DOUBT_NONE, DOUBT_DECIMAL_MARK, DOUBT_DATE_ORDER, DOUBT_OTHER } doubt;

typedef struct {
    const char *fault; /* null, or what follows the quoted text in a message */
    doubt doubt;
    num number;
} noted_value;

/* How to read 01/02/2026. */
typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } date_order;

typedef struct {
    char decimal_mark; /* as the user has declared it, or 0 */
    bool is_whole;     /* a whole number is wanted, which hardly has three decimal places */
} number_hints;

noted_value notation_number(arena *a, const datum *given, number_hints hints);

/* A number in hexadecimal or binary: 0x1f, #x1f, 0b101 or #b101, perhaps with a sign. False if the
 * text does not start as one does. */
bool notation_bits(arena *a, const datum *given, noted_value *result);

/* For a date, time or datetime, in the units of the slot. */
noted_value notation_calendar(arena *a, const datum *given, const slot *like, date_order order);

/* The number is 0 or 1. */
noted_value notation_truth(const datum *given);

/* Lets a cell that has been read ahead show how its column writes numbers and dates. */
void notation_observe(arena *a, const datum *cell, column_habits *column);

#endif
