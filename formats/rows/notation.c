/* Numbers and truth values. */
#include "base/num_bits.h"
#include "formats/rows/notation_text.h"
#include "formats/text/exponent.h"

enum {
    MOST_DIGITS = 20000,
    MOST_EXPONENT_DIGITS = 4,
    GROUP = 3,
    FIRST_ROUNDED_EXPONENT = 11, /* from here on spreadsheets show whole numbers as 1.23457E+11 */
};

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

/* A number as it is being read. */
typedef struct {
    arena *digits;
    const datum *given;
    number_hints hints;
    char shown_mark;   /* the decimal mark that it proves, or 0 */
    char assumed_mark; /* the one by which it was read, if it has two readings */
} numeral;

/* The decimal mark by which to read 1.234 or 1,234, whose own is `mark`; 0 if nothing tells. */
static char assume_mark(const numeral *n, char mark)
{
    const column_habits *column = n->given->column;
    if (n->hints.decimal_mark || !column)
        return n->hints.decimal_mark;
    bool may_be_usual = mark == '.' && column->is_between_commas;
    if (column->has_decimal_comma)
        return column->has_decimal_point || may_be_usual ? '\0' : ',';
    return column->has_decimal_point || (may_be_usual && !n->hints.is_whole) ? '.' : '\0';
}

/* The number of digits after the decimal mark. */
static noted_value count_places(numeral *n, const digit_runs *runs, bool has_exponent)
{
    char mark = runs->last_mark;
    bool may_lead = runs->first_run >= 1 && runs->first_run <= GROUP && runs->digits[0] != '0';
    bool is_grouped = mark == ' ' || (runs->mark_count > 1 && mark == runs->first_mark);
    if (runs->is_irregular || ((is_grouped || runs->mark_count > 1) && !may_lead) ||
        (is_grouped && (runs->last_run != GROUP || mark != runs->first_mark)))
        return wrong("is not a number");
    if (runs->mark_count == 0 || mark == ' ')
        return (noted_value){.number = NUM_ZERO};
    if (runs->mark_count == 1 && may_lead && runs->last_run == GROUP && !has_exponent) {
        n->assumed_mark = assume_mark(n, mark);
        if (!n->assumed_mark)
            return doubtful(DOUBT_DECIMAL_MARK,
                            mark == ',' ? "is ambiguous: the comma could be a thousands separator "
                                          "or a decimal comma, and its column does not tell"
                                        : "is ambiguous: the point could be a thousands separator "
                                          "or a decimal point, and its column does not tell");
        is_grouped = n->assumed_mark != mark;
    } else if (runs->last_run > 0) {
        n->shown_mark = is_grouped == (mark == '.') ? ',' : '.';
    }
    if (n->shown_mark && n->hints.decimal_mark && n->shown_mark != n->hints.decimal_mark)
        return wrong(n->hints.decimal_mark == '.' ? "is not a number with a decimal point"
                                                  : "is not a number with a decimal comma");
    return (noted_value){.number = num_of(is_grouped ? 0 : runs->last_run)};
}

static noted_value read_unsigned(numeral *n, scanner *s)
{
    arena *a = n->digits;
    digit_runs runs = {.digits = arena_alloc(a, n->given->length + 1)};
    read_runs(s, &runs);
    if (runs.digit_count == 0 || runs.digit_count > MOST_DIGITS)
        return wrong(runs.digit_count ? "has too many digits" : "is not a number");
    noted_value r = count_places(n, &runs, ascii_lower(scanner_peek(s, 0)) == 'e');
    bool by_spreadsheet = n->given->kind == DATUM_CELL && scanner_peek(s, 0) == 'E';
    int64_t places = r.number.top, exponent = scanner_exponent(s, MOST_EXPONENT_DIGITS);
    if (by_spreadsheet && exponent > places && exponent >= FIRST_ROUNDED_EXPONENT)
        return ambiguous("is ambiguous: a spreadsheet may have dropped its last digits; "
                         "format the column as text, and write them all");
    num_parse(a, runs.digits, runs.digit_count, &r.number);
    r.number = times_power_of_ten(a, r.number, exponent - places);
    return r;
}

static noted_value read_signed(numeral *n)
{
    static const char *const minus_signs[] = {"-", "−", "–"};
    arena *a = n->digits;
    scanner s = open_text(n->given);
    bool in_brackets = scanner_accept(&s, "(");
    skip_currency(&s);
    bool negative = !scanner_accept(&s, "+") && accept_any(&s, minus_signs, COUNT_OF(minus_signs));
    skip_currency(&s);
    noted_value r = read_unsigned(n, &s);
    if (!r.fault && scanner_accept(&s, "/")) {
        noted_value bottom = read_unsigned(n, &s);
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

static bool accept_digits(scanner *s)
{
    const char *start = s->at;
    while (is_ascii_digit(scanner_peek(s, 0)))
        scanner_skip(s, 1);
    return s->at > start;
}

/* A number of JSON, or a string as sonde writes them: "12", "-0.5" or "1/3". */
static bool is_plain_number(const datum *given)
{
    scanner s = {given->text, given->text + given->length, given->where, false};
    bool is_string = given->kind == DATUM_STRING;
    scanner_accept(&s, "-");
    if ((!is_string && given->kind != DATUM_NUMBER) ||
        (!scanner_accept(&s, "0") && !accept_digits(&s)))
        return false;
    if ((scanner_accept(&s, ".") || (is_string && scanner_accept(&s, "/"))) && !accept_digits(&s))
        return false;
    if (!is_string && accept_word(&s, "e", 1)) {
        if (!scanner_accept(&s, "+"))
            scanner_accept(&s, "-");
        return accept_digits(&s) && s.at == s.end;
    }
    return s.at == s.end;
}

static void learn_mark(column_habits *column, char mark)
{
    column->has_decimal_point |= mark == '.';
    column->has_decimal_comma |= mark == ',';
}

noted_value notation_number(arena *a, const datum *given, number_hints hints)
{
    if (given->kind != DATUM_CELL) {
        if (!is_plain_number(given))
            return wrong("is not a number");
        hints.decimal_mark = '.';
    }
    numeral n = {.digits = a, .given = given, .hints = hints};
    noted_value r = read_signed(&n);
    column_habits *column = given->column;
    if (r.fault || !column || hints.decimal_mark)
        return r;
    learn_mark(column, n.shown_mark);
    if (n.assumed_mark)
        column->assumed_mark = n.assumed_mark;
    if (n.shown_mark && column->assumed_mark && n.shown_mark != column->assumed_mark)
        return doubtful(DOUBT_DECIMAL_MARK, "makes its column ambiguous: numbers such as 1.234 "
                                            "above it were read with the other decimal mark");
    return r;
}

/* Each digit has `step` bits. Underscores may stand between digits. */
static noted_value read_bit_digits(arena *a, scanner *s, uint32_t step)
{
    uint8_t *digits = arena_alloc(a, (size_t)(s->end - s->at) + 1);
    uint32_t count = 0;
    bool are_digits = true;
    for (uint32_t digit; scanner_digits(s, 16, 1, 1, &digit);) {
        digits[count++] = (uint8_t)digit;
        are_digits &= digit >> step == 0;
        if (scanner_peek(s, 1) > ' ')
            scanner_accept(s, "_");
    }
    if (count == 0 || !are_digits || !is_finished(s))
        return wrong(step == 1 ? "is not a binary number" : "is not a hexadecimal number");
    if ((uint64_t)count * step > NUM_MAX_BITS)
        return wrong("has too many digits");
    uint32_t word_count = count * step / 64 + 1;
    uint64_t *words = memset(arena_array(a, uint64_t, word_count), 0, word_count * sizeof *words);
    for (uint32_t at = 0; count > 0; at += step)
        words[at / 64] |= (uint64_t)digits[--count] << at % 64;
    return (noted_value){.number = num_from_words(a, words, word_count)};
}

bool notation_bits(arena *a, const datum *given, noted_value *result)
{
    if (given->kind != DATUM_CELL && given->kind != DATUM_STRING)
        return false;
    scanner s = open_text(given);
    bool negative = !scanner_accept(&s, "+") && scanner_accept(&s, "-");
    if (!scanner_accept(&s, "0") && !scanner_accept(&s, "#"))
        return false;
    uint32_t step = accept_word(&s, "x", 1) ? 4 : accept_word(&s, "b", 1) ? 1 : 0;
    if (step == 0)
        return false;
    *result = read_bit_digits(a, &s, step);
    if (negative && !result->fault)
        result->number = num_neg(a, result->number);
    return true;
}

void notation_observe(arena *a, const datum *cell, column_habits *column)
{
    datum placed = *cell;
    placed.column = column;
    notation_calendar(a, &placed, &(slot){.kind = SLOT_DATETIME}, DATES_UNKNOWN);
    numeral n = {.digits = a, .given = cell};
    if (strpbrk(cell->text, ".,") && !read_signed(&n).fault)
        learn_mark(column, n.shown_mark);
}

noted_value notation_truth(const datum *given)
{
    static const char *const words[] = {
        "false", "true", "0",      "1",    "no",   "yes",  "f",     "t",         "n",     "y",
        "0.0",   "1.0",  "falsch", "wahr", "faux", "vrai", "falso", "verdadero", "falso", "vero",
    };
    if (given->kind != DATUM_CELL && given->kind != DATUM_BOOL)
        return wrong(given->kind == DATUM_STRING ? "is a string, not true or false"
                                                 : "is not true or false");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        scanner s = open_text(given);
        if (accept_word(&s, words[i], strlen(words[i])) && is_finished(&s))
            return (noted_value){.number = num_of((int64_t)(i % 2))};
    }
    return wrong("is not true or false");
}
