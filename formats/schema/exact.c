#include "formats/schema/exact.h"

#include "base/map.h"
#include "formats/text/scanner.h"

/* Up to 18 digits and perhaps a point, as nearly all numbers are. */
static bool read_short_number(arena *a, const datum *d, num *result)
{
    enum { SAFE_LENGTH = 18 };
    uint32_t first = d->text[0] == '-';
    int64_t top = 0, bottom = 0;
    if (d->length > SAFE_LENGTH || d->length == first)
        return false;
    for (uint32_t i = first; i < d->length; i++) {
        if (is_ascii_digit(d->text[i])) {
            top = top * 10 + (d->text[i] - '0');
            bottom *= 10;
        } else if (d->text[i] == '.' && bottom == 0 && i > first && i + 1 < d->length) {
            bottom = 1;
        } else {
            return false;
        }
    }
    top = first ? -top : top;
    *result = bottom ? num_fraction(a, top, bottom) : num_of(top);
    return true;
}

static bool read_exponent(const char *at, const char *end, int32_t *exponent)
{
    bool is_negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+'))
        at++;
    if (at == end)
        return false;
    for (*exponent = 0; at < end; at++) {
        if (!is_ascii_digit(*at) || *exponent > EXACT_MAX_DIGITS)
            return false;
        *exponent = *exponent * 10 + (*at - '0');
    }
    *exponent = is_negative ? -*exponent : *exponent;
    return true;
}

bool exact_number(arena *a, const datum *d, num *result)
{
    if (read_short_number(a, d, result))
        return true;
    uint32_t length = 0;
    while (length < d->length && ascii_lower(d->text[length]) != 'e')
        length++;
    int32_t exponent = 0;
    if (length < d->length && !read_exponent(d->text + length + 1, d->text + d->length, &exponent))
        return false;
    uint32_t zeros = (uint32_t)(exponent < 0 ? -exponent : exponent);
    if (length + zeros > EXACT_MAX_DIGITS || memchr(d->text, '/', length) ||
        !num_parse(a, d->text, length, result))
        return false;
    num scale = num_power(a, num_of(10), zeros);
    *result = exponent < 0 ? num_div(a, *result, scale) : num_mul(a, *result, scale);
    return true;
}

static int compare_member_name(const datum *member, const char *name, size_t length)
{
    int order =
        memcmp(member->name, name, member->name_length < length ? member->name_length : length);
    return order ? order : (member->name_length > length) - (member->name_length < length);
}

const datum *exact_member(const datum *object, const char *name, size_t length)
{
    if (!object || object->kind != DATUM_OBJECT)
        return NULL;
    if (!object->by_name) {
        for (uint32_t i = object->count; i-- > 0;) {
            const datum *member = &object->items[i];
            if (member->name_length == length && memcmp(member->name, name, length) == 0)
                return member;
        }
        return NULL;
    }
    uint32_t low = 0;
    for (uint32_t high = object->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_member_name(object->by_name[middle], name, length) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || compare_member_name(object->by_name[low - 1], name, length) != 0)
        return NULL;
    return object->by_name[low - 1];
}

static bool have_same_text(const datum *a, const datum *b)
{
    return a->length == b->length && (a->length == 0 || memcmp(a->text, b->text, a->length) == 0);
}

bool exact_equal(arena *scratch, const datum *a, const datum *b)
{
    num x, y;
    if (a->kind != b->kind || a->kind == DATUM_NULL)
        return a->kind == b->kind;
    if (a->kind == DATUM_NUMBER && exact_number(scratch, a, &x) && exact_number(scratch, b, &y))
        return num_equal(x, y);
    if (a->kind != DATUM_LIST && a->kind != DATUM_OBJECT)
        return have_same_text(a, b);
    if (a->count != b->count)
        return false;
    env_charge(scratch->pool->env, a->count);
    for (uint32_t i = 0; i < a->count; i++) {
        const datum *own = &a->items[i];
        const datum *other =
            a->kind == DATUM_LIST ? &b->items[i] : exact_member(b, own->name, own->name_length);
        if (!other || !exact_equal(scratch, own, other))
            return false;
    }
    return true;
}

uint64_t exact_hash(arena *scratch, const datum *d)
{
    num n;
    uint64_t hash = d->kind;
    if (d->kind == DATUM_NULL)
        return hash;
    if (d->kind == DATUM_NUMBER && exact_number(scratch, d, &n))
        return num_hash(n);
    if (d->kind != DATUM_LIST && d->kind != DATUM_OBJECT)
        return hash_bytes(d->text, d->length);
    env_charge(scratch->pool->env, d->count);
    for (uint32_t i = 0; i < d->count; i++) {
        const datum *item = &d->items[i];
        if (d->kind == DATUM_LIST)
            hash = hash_mix(hash, exact_hash(scratch, item));
        else
            hash += hash_mix(hash_bytes(item->name, item->name_length), exact_hash(scratch, item));
    }
    return hash;
}
