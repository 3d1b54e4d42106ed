/* Numbers, dates, labels and other scalars as plain text. */
#include "terms/slot_text.h"

#include "base/escape.h"
#include "terms/calendar.h"
#include "terms/datatypes.h"
#include "terms/print.h"

text_form write_number(text *out, num n)
{
    if (num_is_small_int(n)) {
        text_add_int(out, n.top);
        return FORM_NUMBER;
    }
    if (num_write_decimal(out, n, 0))
        return FORM_NUMBER;
    num_write(out, n);
    return FORM_CODE;
}

static text_form write_decimal(text *out, num units, uint32_t places)
{
    size_t digits = out->length + (num_sign(units) < 0);
    write_number(out, units);
    if (places == 0)
        return FORM_NUMBER;
    while (out->length - digits <= places)
        insert_byte(out, digits, '0');
    insert_byte(out, out->length - places, '.');
    return FORM_NUMBER;
}

static void put_two_digits(char *at, int64_t n)
{
    at[0] = (char)('0' + n / 10);
    at[1] = (char)('0' + n % 10);
}

static void write_date(text *out, int64_t days)
{
    civil_date date = calendar_date(days);
    char form[] = "YYYY-MM-DD";
    put_two_digits(form, date.year / 100);
    put_two_digits(form + 2, date.year % 100);
    put_two_digits(form + 5, date.month);
    put_two_digits(form + 8, date.day);
    text_add_bytes(out, form, sizeof form - 1);
}

static void write_time(text *out, int64_t seconds)
{
    char form[] = "hh:mm:ss";
    put_two_digits(form, seconds / SECONDS_PER_HOUR);
    put_two_digits(form + 3, seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE);
    put_two_digits(form + 6, seconds % SECONDS_PER_MINUTE);
    text_add_bytes(out, form, sizeof form - 1);
}

/* False, with nothing written, for a number outside the calendar or the day. */
static bool write_calendar(text *out, slot_kind kind, int64_t n)
{
    int64_t days = kind == SLOT_DATE ? n : n / SECONDS_PER_DAY - (n % SECONDS_PER_DAY < 0);
    if (kind == SLOT_TIME ? days != 0 : days < FIRST_DATE || days > LAST_DATE)
        return false;
    if (kind != SLOT_TIME)
        write_date(out, days);
    if (kind == SLOT_DATETIME)
        text_add_char(out, 'T');
    if (kind != SLOT_DATE)
        write_time(out, n - days * SECONDS_PER_DAY);
    return true;
}

/* The same, for a count of units of 10^-places seconds. It may need more than 64 bits. */
static bool write_moment(text *out, const slot *s, num units)
{
    if (s->places == 0)
        return num_is_small_int(units) && write_calendar(out, s->kind, units.top);
    arena scratch = arena_in(out->pool);
    num second = num_power(&scratch, num_of(10), s->places);
    num whole = num_int_div(&scratch, units, second);
    bool is_written = num_is_small_int(whole) && write_calendar(out, s->kind, whole.top);
    if (is_written)
        text_format(out, ".%0*d", (int)s->places, (int)num_mod(&scratch, units, second).top);
    arena_free(&scratch);
    return is_written;
}

text_form write_scalar(text *out, const term_store *ts, sort s, value v)
{
    switch (v.kind) {
    case VALUE_BOOL:
        text_add(out, v.index ? "true" : "false");
        return FORM_WORD;
    case VALUE_NUMBER:
        return write_number(out, v.number);
    case VALUE_STRING:
        add_characters(out, v.chars, v.index);
        return FORM_TEXT;
    case VALUE_ELEMENT:
        text_format(out, "%s!%u", sort_describe(ts, s)->name, v.index);
        return FORM_TEXT;
    case VALUE_DATA:
        text_add(out, sort_describe(ts, s)->datatype->constructors[v.index].name);
        return FORM_TEXT;
    default:
        smtlib_write_value(out, ts, s, v);
        return FORM_TEXT;
    }
}

text_form write_slot(text *out, const problem *p, uint32_t index, value v)
{
    const slot *s = &p->slots.items[index];
    if (v.kind != VALUE_NUMBER) {
        bool needs_sort = v.kind != VALUE_BOOL && v.kind != VALUE_STRING;
        return write_scalar(out, p->terms, needs_sort ? sort_of(p->terms, s->variable) : NO_SORT,
                            v);
    }
    if (s->kind == SLOT_DECIMAL && num_is_int(v.number))
        return write_decimal(out, v.number, s->places);
    if (s->kind >= SLOT_DATE && s->kind <= SLOT_DATETIME && num_is_int(v.number) &&
        write_moment(out, s, v.number))
        return FORM_CODE;
    if (s->kind == SLOT_PLAIN || !num_is_small_int(v.number))
        return write_number(out, v.number);
    if (s->kind == SLOT_ENUM && (uint64_t)v.number.top < s->label_count) {
        text_add(out, s->labels[v.number.top]);
        return FORM_TEXT;
    }
    return write_number(out, v.number);
}

void write_slot_plain(text *out, const problem *p, uint32_t index, value v)
{
    size_t start = out->length;
    if (write_slot(out, p, index, v) == FORM_TEXT)
        escape_plain(out, start, false);
}
