#include "formats/schema/fault_text.h"

#include "base/escape.h"
#include "formats/schema/known_formats.h"

static void write_subject(text *out, const datum *given)
{
    enum { LONGEST_NUMBER = 40 };
    if (given->kind == DATUM_LIST || given->kind == DATUM_OBJECT)
        text_add(out, given->kind == DATUM_LIST ? "the array" : "the object");
    else if (given->kind == DATUM_NULL)
        text_add(out, "null");
    else if (given->kind == DATUM_STRING || given->length > LONGEST_NUMBER)
        add_excerpt(out, given->text, given->length);
    else
        text_add_bytes(out, given->text, given->length);
}

static void write_separator(text *out, uint32_t index, uint32_t count, const char *last)
{
    if (index > 0)
        text_add(out, index + 1 == count ? last : ", ");
}

static void write_types(text *out, const schema_keyword *k, const datum *given)
{
    static const char *const names[] = {"null",     "a Boolean", "a number",  "a string",
                                        "an array", "an object", "an integer"};
    uint32_t count = (uint32_t)__builtin_popcount(k->count);
    text_add(out, count == 0 ? " is not allowed" : " is not ");
    for (uint32_t bit = 0, written = 0; written < count; bit++) {
        if (k->count & (1U << bit)) {
            write_separator(out, written++, count, " or ");
            text_add(out, names[bit]);
        }
    }
    if (given->kind == DATUM_NUMBER && k->wants_bare_integer && (k->count & JSON_INTEGER_BIT))
        text_add(out, ", which has no point or exponent");
}

static void write_choices(text *out, const schema_keyword *k)
{
    enum { MOST_SHOWN = 6 };
    bool is_shown = k->count <= MOST_SHOWN;
    for (uint32_t i = 0; is_shown && i < k->count; i++)
        is_shown = k->values[i].kind != DATUM_LIST && k->values[i].kind != DATUM_OBJECT;
    if (!is_shown && k->count == 1)
        text_add(out, " is not the value that is allowed");
    else if (!is_shown)
        text_format(out, " is none of the %u values that are allowed", k->count);
    else
        text_add(out, " is not ");
    for (uint32_t i = 0; is_shown && i < k->count; i++) {
        write_separator(out, i, k->count, " or ");
        write_subject(out, &k->values[i]);
    }
}

static void write_bound(text *out, const schema_keyword *k)
{
    if (k->kind == KEYWORD_MULTIPLE_OF)
        text_add(out, " is not a multiple of ");
    else if (k->is_exclusive)
        text_add(out, k->kind == KEYWORD_MINIMUM ? " is not above " : " is not below ");
    else
        text_add(out, k->kind == KEYWORD_MINIMUM ? " is below the minimum of "
                                                 : " is above the maximum of ");
    num_write_decimal(out, k->number, 0);
}

static void write_size(text *out, const schema_keyword *k, const datum *given)
{
    uint32_t size = validator_size(given);
    const char *unit = given->kind == DATUM_STRING ? "character"
                       : given->kind == DATUM_LIST ? "item"
                                                   : "key";
    text_format(out, " has %u %s%s, and %s %u", size, unit, size == 1 ? "" : "s",
                size < k->count ? "needs at least" : "may have at most", k->count);
}

static void write_contained(text *out, schema_validator *v, const schema_keyword *k,
                            const datum *list)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (validator_node(v, k->inner, &list->items[i], NULL) == SCHEMA_MET)
            count++;
    }
    text_format(out, " has %u %s 'contains', and %s %u", count,
                count == 1 ? "item that meets" : "items that meet",
                count < k->count ? "needs at least" : "may have at most",
                count < k->count ? k->count : k->most);
}

static void write_branches(text *out, schema_validator *v, const schema_keyword *k,
                           const datum *given)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < k->count && found < 2; i++) {
        if (validator_node(v, k->branches[i], given, NULL) == SCHEMA_MET)
            text_format(out, found++ == 0 ? " meets both branch %u" : " and branch %u", i);
    }
    if (found > 0)
        text_add(out, ", and may meet only one");
    else if (k->count == 1)
        text_add(out, " does not meet the only branch");
    else
        text_format(out, " meets none of the %u branches", k->count);
}

void fault_write(text *out, schema_validator *v, const schema_keyword *k, const datum *given)
{
    uint32_t pair[2] = {0};
    write_subject(out, given);
    switch (k->kind) {
    case KEYWORD_TYPE:
        write_types(out, k, given);
        break;
    case KEYWORD_ENUM:
        write_choices(out, k);
        break;
    case KEYWORD_MINIMUM:
    case KEYWORD_MAXIMUM:
    case KEYWORD_MULTIPLE_OF:
        write_bound(out, k);
        break;
    case KEYWORD_MIN_LENGTH:
    case KEYWORD_MAX_LENGTH:
    case KEYWORD_MIN_ITEMS:
    case KEYWORD_MAX_ITEMS:
    case KEYWORD_MIN_PROPERTIES:
    case KEYWORD_MAX_PROPERTIES:
        write_size(out, k, given);
        break;
    case KEYWORD_PATTERN:
        text_add(out, " does not match ");
        add_excerpt(out, k->name, k->name_length);
        break;
    case KEYWORD_FORMAT:
        text_format(out, " does not have the format '%s'", k->format->name);
        break;
    case KEYWORD_UNIQUE_ITEMS:
        validator_find_repeat(v, given, pair);
        text_format(out, " has the same item at %u and %u", pair[0], pair[1]);
        break;
    case KEYWORD_CONTAINS:
        write_contained(out, v, k, given);
        break;
    case KEYWORD_REQUIRED:
    case KEYWORD_DEPENDENT:
        text_add(out, k->kind == KEYWORD_REQUIRED ? " lacks the key " : " may not have the key ");
        add_excerpt(out, k->name, k->name_length);
        break;
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        write_branches(out, v, k, given);
        break;
    case KEYWORD_NOT:
        text_add(out, " meets a schema that it must not meet");
        break;
    default:
        text_add(out, " is not allowed");
    }
}

void fault_write_undecided(text *out, const schema_keyword *k, const datum *given)
{
    text_add(out, "sonde cannot tell whether ");
    write_subject(out, given);
    if (k->kind == KEYWORD_PATTERN) {
        text_add(out, " matches ");
        add_excerpt(out, k->name, k->name_length);
    } else {
        text_add(out, " meets this keyword");
    }
}

void fault_write_unwanted(text *out, const datum *whole, uint32_t index)
{
    if (whole->kind == DATUM_LIST) {
        text_format(out, "no item is allowed at %u", index);
        return;
    }
    text_add(out, "the key ");
    add_excerpt(out, whole->items[index].name, whole->items[index].name_length);
    text_add(out, " is not allowed");
}
