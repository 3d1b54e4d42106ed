/* Judges the keywords that hold no schemas. */
#include "base/escape.h"
#include "formats/schema/known_formats.h"
#include "formats/schema/types.h"
#include "formats/schema/validator.h"
#include "terms/strings.h"

enum { SHORT_LIST = 8 }; /* of values, which is searched without hashes */

static schema_verdict judge_type(schema_validator *v, const schema_keyword *k, const datum *given)
{
    if (k->count & (1U << json_type_of(given)))
        return SCHEMA_MET;
    if (given->kind != DATUM_NUMBER || !(k->count & JSON_INTEGER_BIT))
        return SCHEMA_BROKEN;
    uint32_t end = given->text[0] == '-';
    while (end < given->length && given->text[end] >= '0' && given->text[end] <= '9')
        end++;
    if (end == given->length || k->wants_bare_integer)
        return verdict_of(end == given->length);
    num n;
    return exact_number(&v->scratch, given, &n) ? verdict_of(num_is_int(n)) : SCHEMA_UNDECIDED;
}

static bool is_in_enum(schema_validator *v, const schema_keyword *k, const datum *given)
{
    if (k->count <= SHORT_LIST) {
        for (uint32_t i = 0; i < k->count; i++) {
            if (exact_equal(&v->scratch, given, &k->values[i]))
                return true;
        }
        return false;
    }
    for (uint32_t i = 0; !v->is_indexed[k->id] && i < k->count; i++)
        map_add(v->pool, &v->enum_index, hash_mix(exact_hash(&v->scratch, &k->values[i]), k->id),
                i);
    v->is_indexed[k->id] = true;
    map_cursor cursor = map_find(&v->enum_index, hash_mix(exact_hash(&v->scratch, given), k->id));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        if (i < k->count && exact_equal(&v->scratch, given, &k->values[i]))
            return true;
    }
    return false;
}

static schema_verdict judge_number(schema_validator *v, const schema_keyword *k, const datum *given)
{
    num n;
    if (!exact_number(&v->scratch, given, &n))
        return SCHEMA_UNDECIDED;
    if (k->kind == KEYWORD_MULTIPLE_OF)
        return verdict_of(num_is_int(num_div(&v->scratch, n, k->number)));
    int order = num_compare(n, k->number);
    if (order == 0)
        return verdict_of(!k->is_exclusive);
    return verdict_of((order > 0) == (k->kind == KEYWORD_MINIMUM));
}

uint32_t validator_size(const datum *given)
{
    if (given->kind != DATUM_STRING)
        return given->count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < given->length; i++)
        count += ((unsigned char)given->text[i] & 0xc0) != 0x80;
    return count;
}

/* Terms have no characters beyond MAX_CODE_POINT, so no pattern names one. This gives one that has
 * the same general category as those that are assigned in its block. */
static uint32_t nearer_character(uint32_t c)
{
    enum { IDEOGRAPH = 0x20000, FORMAT = 0x1d173, MARK = 0x1d167, PRIVATE = 0xe000 };
    if (c <= MAX_CODE_POINT)
        return c;
    if (c < 0xe0000)
        return IDEOGRAPH;
    if (c < 0xf0000)
        return c < 0xe0100 ? FORMAT : MARK;
    return PRIVATE;
}

/* A far character is tried as an unassigned one and as one of its kind. They must agree. */
schema_verdict validator_search(schema_validator *v, term regex, const char *bytes, uint32_t length)
{
    if (regex == NO_TERM)
        return SCHEMA_UNDECIDED;
    vec_reserve(v->pool, &v->chars, 2 * (size_t)length + 1);
    uint32_t *unassigned = v->chars.items, *alike = unassigned + length, count = 0;
    bool has_far = false;
    for (size_t at = 0; at < length; count++) {
        uint32_t c = (unsigned char)bytes[at];
        at += c < 0x80 ? 1 : next_character(bytes + at, length - at, &c);
        has_far = has_far || c > MAX_CODE_POINT;
        unassigned[count] = c < MAX_CODE_POINT ? c : MAX_CODE_POINT;
        alike[count] = nearer_character(c);
    }
    term_store *ts = v->schema->terms;
    bool matches = regex_matches(&v->scratch, ts, regex, value_string(unassigned, count));
    if (has_far && matches != regex_matches(&v->scratch, ts, regex, value_string(alike, count)))
        return SCHEMA_UNDECIDED;
    return verdict_of(matches);
}

bool validator_find_repeat(schema_validator *v, const datum *list, uint32_t pair[2])
{
    map seen = {0};
    bool is_found = false;
    for (uint32_t i = 0; i < list->count && !is_found; i++) {
        const datum *item = &list->items[i];
        pair[1] = i;
        if (list->count <= SHORT_LIST) {
            for (uint32_t k = 0; k < i && !is_found; k++) {
                is_found = exact_equal(&v->scratch, &list->items[k], item);
                pair[0] = k;
            }
            continue;
        }
        map_cursor cursor = map_find(&seen, exact_hash(&v->scratch, item));
        while (!is_found && (pair[0] = map_next(&cursor)) != MAP_NONE)
            is_found = exact_equal(&v->scratch, &list->items[pair[0]], item);
        map_add(v->pool, &seen, cursor.key, i);
    }
    map_free(v->pool, &seen);
    return is_found;
}

static bool has_format(schema_validator *v, const schema_format *format, const datum *given)
{
    return !v->schema->asserts_formats || json_type_of(given) != format->type ||
           schema_format_accepts(&v->scratch, format, given);
}

schema_verdict validator_assertion(schema_validator *v, const schema_keyword *k, const datum *given)
{
    datum_kind kind = given->kind;
    uint32_t pair[2];
    switch (k->kind) {
    case KEYWORD_TYPE:
        return judge_type(v, k, given);
    case KEYWORD_ENUM:
        return verdict_of(is_in_enum(v, k, given));
    case KEYWORD_MINIMUM:
    case KEYWORD_MAXIMUM:
    case KEYWORD_MULTIPLE_OF:
        return kind == DATUM_NUMBER ? judge_number(v, k, given) : SCHEMA_MET;
    case KEYWORD_MIN_LENGTH: /* a character has one to four bytes */
        return verdict_of(kind != DATUM_STRING || (given->length + 3) / 4 >= k->count ||
                          validator_size(given) >= k->count);
    case KEYWORD_MAX_LENGTH:
        return verdict_of(kind != DATUM_STRING || given->length <= k->count ||
                          validator_size(given) <= k->count);
    case KEYWORD_PATTERN:
        return kind == DATUM_STRING ? validator_search(v, k->regex, given->text, given->length)
                                    : SCHEMA_MET;
    case KEYWORD_FORMAT:
        return verdict_of(has_format(v, k->format, given));
    case KEYWORD_MIN_ITEMS:
        return verdict_of(kind != DATUM_LIST || given->count >= k->count);
    case KEYWORD_MAX_ITEMS:
        return verdict_of(kind != DATUM_LIST || given->count <= k->count);
    case KEYWORD_UNIQUE_ITEMS:
        return verdict_of(kind != DATUM_LIST || !validator_find_repeat(v, given, pair));
    case KEYWORD_MIN_PROPERTIES:
        return verdict_of(kind != DATUM_OBJECT || given->count >= k->count);
    case KEYWORD_MAX_PROPERTIES:
        return verdict_of(kind != DATUM_OBJECT || given->count <= k->count);
    case KEYWORD_REQUIRED:
        return verdict_of(kind != DATUM_OBJECT || exact_member(given, k->name, k->name_length));
    default:
        return SCHEMA_UNDECIDED;
    }
}
