/* Reads a value of each kind of sort from a datum. The functions recurse on the datum, whose depth
 * is limited. */
#include "formats/rows/decode_slot.h"

#include "base/escape.h"
#include "base/num_bits.h"
#include "formats/rows/json.h"
#include "terms/bitvectors.h"
#include "terms/datatypes.h"
#include "terms/strings.h"
#include "terms/walk.h"

#include <stdlib.h>

enum { LABELS_LISTED = 8 };

static bool has_text(const datum *given)
{
    return given->kind >= DATUM_BOOL && given->kind <= DATUM_CELL;
}

decode_status decode_fault(decoder *d, decode_status status, const datum *given, const char *fault)
{
    d->where = given->where;
    d->doubt = status == DECODE_AMBIGUOUS ? DOUBT_OTHER : DOUBT_NONE;
    d->message.length = 0;
    if (datum_is_blank(given)) {
        text_add(&d->message, "there is no value");
        return status;
    }
    if (has_text(given)) {
        add_excerpt(&d->message, given->text, given->length);
        text_add_char(&d->message, ' ');
    } else {
        text_add(&d->message, given->kind == DATUM_LIST ? "this list " : "this object ");
    }
    text_add(&d->message, fault);
    return status;
}

static decode_status accept_reading(decoder *d, const datum *given, noted_value r, num *result)
{
    *result = r.number;
    if (!r.fault)
        return DECODE_OK;
    decode_status status =
        decode_fault(d, r.doubt ? DECODE_AMBIGUOUS : DECODE_WRONG, given, r.fault);
    d->doubt = r.doubt;
    return status;
}

static decode_status read_number(decoder *d, const datum *given, bool is_whole, num *result)
{
    number_hints hints = {d->decimal_mark, is_whole};
    return accept_reading(d, given, notation_number(&d->values, given, hints), result);
}

decode_status decode_number(decoder *d, const datum *given, num *result)
{
    return read_number(d, given, false, result);
}

/* What a cell holds if that is a JSON list or object; otherwise the datum itself. */
static const datum *unpacked(decoder *d, const datum *given)
{
    if (given->kind != DATUM_CELL)
        return given;
    scanner s = {given->text, given->text + given->length, given->where, false};
    const char *expected;
    const datum *inside = json_read(&s, &d->values, &expected);
    json_skip_space(&s);
    return inside && inside->kind >= DATUM_LIST && s.at == s.end ? inside : given;
}

static bool problem_has_string(const problem *p, value wanted)
{
    env_charge(p->pool->env, terms_count(p->terms) / 8);
    for (term t = 0; t < terms_count(p->terms); t++)
        if (kind_of(p->terms, t) == TERM_STRING && term_data(p->terms, t) == wanted.index &&
            memcmp(term_string_chars(p->terms, t), wanted.chars, wanted.index * sizeof(uint32_t)) ==
                0)
            return true;
    return false;
}

/* A cell such as #N/A. In quotes it is an ordinary text. */
static bool is_error_cell(const datum *given)
{
    return given->kind == DATUM_CELL && !given->quoted &&
           is_spreadsheet_error(given->text, given->length);
}

static decode_status complain_of_error(decoder *d, const datum *given)
{
    return decode_fault(d, DECODE_WRONG, given, "is an error of a spreadsheet");
}

static decode_status decode_string(decoder *d, sort s, const datum *given, value *result)
{
    (void)s;
    if (given->kind == DATUM_NUMBER)
        return decode_fault(d, DECODE_WRONG, given,
                            "is not a string but a number; put it in quotes");
    if (given->kind != DATUM_STRING && given->kind != DATUM_CELL)
        return decode_fault(d, DECODE_WRONG, given, "is not a string");
    uint32_t *chars = arena_array(&d->values, uint32_t, given->length + 1), count = 0;
    for (size_t at = 0; at < given->length; count++) {
        at += next_character(given->text + at, given->length - at, &chars[count]);
        if (chars[count] > MAX_CODE_POINT)
            return decode_fault(d, DECODE_WRONG, given, "has a character beyond U+2FFFF");
    }
    *result = value_string(chars, count);
    if (is_error_cell(given) && !problem_has_string(d->problem, *result))
        return complain_of_error(d, given);
    return DECODE_OK;
}

/* A cell may be in another case, if just one label fits it. */
static decode_status decode_label(decoder *d, const char *const *labels, uint32_t count,
                                  const datum *given, uint32_t *result)
{
    if (given->kind != DATUM_STRING && given->kind != DATUM_CELL)
        return decode_fault(d, DECODE_WRONG, given, "is not a string, as labels are in JSON");
    uint32_t alike = 0;
    for (*result = 0; *result < count; ++*result)
        if (strcmp(labels[*result], given->text) == 0 && strlen(given->text) == given->length)
            return DECODE_OK;
    for (uint32_t i = 0; i < count; i++)
        if (given->kind == DATUM_CELL && cell_spells(given, labels[i]) && alike++ == 0)
            *result = i;
    if (alike == 1)
        return DECODE_OK;
    decode_fault(d, DECODE_WRONG, given, "is not one of ");
    for (uint32_t i = 0; i < count && i <= LABELS_LISTED && !datum_is_blank(given); i++)
        text_format(&d->message, "%s%s", i > 0 ? ", " : "", i < LABELS_LISTED ? labels[i] : "...");
    return DECODE_WRONG;
}

/* A name such as U!3 keeps its number if that is free, since a script can mention that element. */
static uint32_t number_element(decoder *d, sort s, const char *name)
{
    enum { MAX_DIGITS = 9 };
    const char *mark = strrchr(name, '!');
    size_t digits = mark ? strspn(mark + 1, "0123456789") : 0;
    uint32_t number = digits > 0 && digits <= MAX_DIGITS && !mark[1 + digits]
                          ? (uint32_t)strtoul(mark + 1, NULL, 10)
                          : d->next_element++;
    while (map_get(&d->element_names, map_pair(s, number)) != MAP_NONE)
        number = d->next_element++;
    text copy = text_in(d->pool);
    text_add(&copy, name);
    vec_push(d->pool, &d->names, text_string(&copy));
    map_put(d->pool, &d->element_names, map_pair(s, number), d->names.count - 1);
    return number;
}

/* Different names are different elements. */
static decode_status decode_element(decoder *d, sort s, const datum *given, value *result)
{
    if (!has_text(given) || datum_is_blank(given) || strlen(given->text) < given->length)
        return decode_fault(d, DECODE_WRONG, given, "is not a name");
    if (is_error_cell(given))
        return complain_of_error(d, given);
    uint64_t hash = hash_mix(hash_bytes(given->text, strlen(given->text)), s);
    map_cursor cursor = map_find(&d->element_numbers, hash);
    uint32_t number;
    while ((number = map_next(&cursor)) != MAP_NONE) {
        uint32_t name = map_get(&d->element_names, map_pair(s, number));
        if (name != MAP_NONE && strcmp(d->names.items[name], given->text) == 0)
            break;
    }
    if (number == MAP_NONE) {
        number = number_element(d, s, given->text);
        map_add(d->pool, &d->element_numbers, hash, number);
    }
    *result = value_element(number);
    return DECODE_OK;
}

decode_status decode_unpack(decoder *d, const datum **given)
{
    *given = unpacked(d, *given);
    if (!(*given)->repeated)
        return DECODE_OK;
    decode_fault(d, DECODE_WRONG, *given, "has the same key twice: ");
    add_excerpt(&d->message, (*given)->repeated->name, (*given)->repeated->name_length);
    return DECODE_WRONG;
}

static decode_status decode_value(decoder *d, sort s, const datum *given, value *result);

static decode_status decode_data(decoder *d, sort s, const datum *given, value *result)
{
    const datatype *type = sort_describe(d->problem->terms, s)->datatype;
    if (decode_unpack(d, &given) != DECODE_OK)
        return DECODE_WRONG;
    const datum *fields = given->kind == DATUM_OBJECT && given->count == 1 ? given->items : NULL;
    datum name = *given;
    if (fields)
        name = (datum){DATUM_STRING, given->where, .text = fields->name,
                       .length = fields->name_length};
    const char **names = arena_array(&d->values, const char *, type->constructor_count);
    for (uint32_t i = 0; i < type->constructor_count; i++)
        names[i] = type->constructors[i].name;
    uint32_t index;
    decode_status status = decode_label(d, names, type->constructor_count, &name, &index);
    if (status != DECODE_OK)
        return status;
    const constructor *maker = &type->constructors[index];
    if (fields && (fields->kind != DATUM_OBJECT || fields->count > maker->field_count))
        return decode_fault(d, DECODE_WRONG, fields,
                            "is not an object of its constructor's fields");
    value *parts = arena_array(&d->values, value, maker->field_count + 1);
    for (uint32_t i = 0; i < maker->field_count && status == DECODE_OK; i++) {
        const datatype_field *wanted = &type->fields[maker->first_field + i];
        const datum *part = fields ? datum_exact_member(fields, wanted->name) : NULL;
        status = part ? decode_value(d, wanted->sort, part, &parts[i])
                      : decode_fault(d, DECODE_WRONG, given, "lacks a field of its constructor");
    }
    *result = (value){VALUE_DATA, index, .parts = parts, .part_count = maker->field_count};
    return status;
}

static decode_status decode_table(decoder *d, sort s, const datum *given, value *result)
{
    sort_info info = *sort_describe(d->problem->terms, s);
    if (decode_unpack(d, &given) != DECODE_OK)
        return DECODE_WRONG;
    const datum *entries = datum_member(given, "entries"), *others = datum_member(given, "default");
    if (!entries || !others || entries->kind != DATUM_LIST)
        return decode_fault(d, DECODE_WRONG, given,
                            "is not {\"entries\": [...], \"default\": ...}");
    value fallback;
    value *parts = arena_array(&d->values, value, (size_t)entries->count * info.part_count + 1);
    decode_status status = decode_value(d, info.parts[info.part_count - 1], others, &fallback);
    for (size_t i = 0; i < entries->count && status == DECODE_OK; i++) {
        const datum *entry = &entries->items[i];
        if (entry->kind != DATUM_LIST || entry->count != info.part_count)
            return decode_fault(d, DECODE_WRONG, entry, "is not a list of the keys and the result");
        for (uint32_t j = 0; j < info.part_count && status == DECODE_OK; j++)
            status = decode_value(d, info.parts[j], &entry->items[j], &parts[i * entry->count + j]);
    }
    if (status == DECODE_OK)
        *result = table_of_sort(&d->values, d->problem->terms, s, fallback, parts, entries->count);
    return status;
}

static decode_status decode_truth(decoder *d, sort s, const datum *given, value *result)
{
    (void)s;
    num truth;
    decode_status status = accept_reading(d, given, notation_truth(given), &truth);
    *result = value_bool(num_is_one(truth));
    return status;
}

static decode_status decode_numeric(decoder *d, sort s, const datum *given, value *result)
{
    *result = value_number(NUM_ZERO);
    noted_value digits;
    if (s == SORT_INT && notation_bits(&d->values, given, &digits))
        return accept_reading(d, given, digits, &result->number);
    decode_status status = read_number(d, given, s == SORT_INT, &result->number);
    if (status == DECODE_OK && s == SORT_INT && !num_is_int(result->number))
        return decode_fault(d, DECODE_WRONG, given, "is not a whole number");
    return status;
}

static decode_status decode_bits(decoder *d, sort s, const datum *given, value *result)
{
    uint32_t width = sort_width(d->problem->terms, s);
    decode_status status = decode_numeric(d, SORT_INT, given, result);
    if (status != DECODE_OK || (num_sign(result->number) >= 0 && num_bits(result->number) <= width))
        return status;
    decode_fault(d, DECODE_WRONG, given, "is not an unsigned number of ");
    text_format(&d->message, "%u bit%s", width, width == 1 ? "" : "s");
    return DECODE_WRONG;
}

static decode_status refuse_regex(decoder *d, sort s, const datum *given, value *result)
{
    (void)s, (void)result;
    return decode_fault(d, DECODE_AMBIGUOUS, given, "cannot be read as a regular expression");
}

typedef decode_status (*decode_method)(decoder *d, sort s, const datum *given, value *result);

static const decode_method decode_by_kind[] = {
    [SORT_KIND_BOOL] = decode_truth,    [SORT_KIND_INT] = decode_numeric,
    [SORT_KIND_REAL] = decode_numeric,  [SORT_KIND_STRING] = decode_string,
    [SORT_KIND_REGEX] = refuse_regex,   [SORT_KIND_DECLARED] = decode_element,
    [SORT_KIND_ARRAY] = decode_table,   [SORT_KIND_FUNCTION] = decode_table,
    [SORT_KIND_DATATYPE] = decode_data, [SORT_KIND_BITS] = decode_bits,
};
REQUIRE_ALL_SORT_KINDS(decode_by_kind);

static decode_status decode_value(decoder *d, sort s, const datum *given, value *result)
{
    return decode_by_kind[kind_of_sort(d->problem->terms, s)](d, s, given, result);
}

static decode_status decode_decimal(decoder *d, uint32_t places, const datum *given, num *units)
{
    decode_status status = read_number(d, given, places == 0, units);
    if (status != DECODE_OK)
        return status;
    *units = num_mul(&d->values, *units, num_power(&d->values, num_of(10), places));
    if (num_is_int(*units))
        return DECODE_OK;
    decode_fault(d, DECODE_WRONG, given, "has more than ");
    text_format(&d->message, "%u decimal place%s", places, places == 1 ? "" : "s");
    return DECODE_WRONG;
}

static void find_declared_ends(decoder *d)
{
    const term_store *ts = d->problem->terms;
    pool *scratch = pool_new(d->pool);
    walker walk = walker_in(scratch, ts);
    vec_each (c, &d->problem->constraints) {
        if (!c->declared)
            continue;
        walker_add(&walk, c->formula);
        for (term t; (t = walker_next(&walk)) != NO_TERM;) {
            if (kind_of(ts, t) != TERM_LE)
                continue;
            term below = term_arg(ts, t, 0), above = term_arg(ts, t, 1);
            if (kind_of(ts, below) == TERM_NUMBER)
                map_put(d->pool, &d->lows, above, below);
            else if (kind_of(ts, above) == TERM_NUMBER)
                map_put(d->pool, &d->highs, below, above);
        }
    }
    pool_free(scratch);
    d->knows_ends = true;
}

/* Whether `n` is above the variable's range, but within it as two's complement: of the range's own
 * width, or of a greater one in whole bytes. */
static bool may_be_negative_bits(decoder *d, term variable, num n)
{
    if (!d->knows_ends)
        find_declared_ends(d);
    uint32_t ends[] = {map_get(&d->lows, variable), map_get(&d->highs, variable)};
    if (ends[0] == MAP_NONE || ends[1] == MAP_NONE || num_sign(n) <= 0)
        return false;
    arena *a = &d->values;
    num low = term_number_value(d->problem->terms, ends[0]);
    if (num_sign(low) >= 0 || !num_less(term_number_value(d->problem->terms, ends[1]), n))
        return false;
    uint32_t width = num_bits(n), own = num_bits(num_bit_not(a, low)) + 1;
    num complement = num_bit_xor(a, n, num_wrap(a, NUM_MINUS_ONE, width));
    return (width == own || (width > own && width % 8 == 0)) &&
           !num_less(num_bit_not(a, complement), low);
}

static decode_status decode_integer(decoder *d, term variable, const datum *given, value *result)
{
    noted_value digits;
    if (notation_bits(&d->values, given, &digits) && !digits.fault &&
        may_be_negative_bits(d, variable, digits.number))
        return decode_fault(d, DECODE_AMBIGUOUS, given,
                            "is ambiguous: it could be too high, or the bits of a negative number; "
                            "write it in decimal, or with a minus sign");
    return decode_numeric(d, SORT_INT, given, result);
}

decode_status decode_slot(decoder *d, uint32_t index, const datum *given, value *result)
{
    const slot *s = &d->problem->slots.items[index];
    *result = value_number(NUM_ZERO);
    if (s->kind == SLOT_DECIMAL)
        return decode_decimal(d, s->places, given, &result->number);
    if (s->kind >= SLOT_DATE && s->kind <= SLOT_DATETIME)
        return accept_reading(d, given, notation_calendar(&d->values, given, s, d->dates),
                              &result->number);
    if (s->kind == SLOT_PLAIN && sort_of(d->problem->terms, s->variable) == SORT_INT)
        return decode_integer(d, s->variable, given, result);
    if (s->kind != SLOT_ENUM)
        return decode_value(d, sort_of(d->problem->terms, s->variable), given, result);
    uint32_t label;
    decode_status status = decode_label(d, s->labels, s->label_count, given, &label);
    result->number = num_of(label);
    return status;
}
