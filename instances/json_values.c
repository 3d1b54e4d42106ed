#include "instances/json_values.h"

#include "base/escape.h"
#include "formats/schema/exact.h"

static num number_of(arena *a, const datum *d)
{
    num n;
    if (!exact_number(a, d, &n))
        env_fail_at(a->pool->env, FAILURE_INPUT, d->where, "the number %s is out of range",
                    d->text);
    return n;
}

value json_to_scalar(arena *a, const datum *d)
{
    if (d->kind == DATUM_BOOL)
        return value_bool(d->text[0] == 't');
    if (d->kind == DATUM_NUMBER)
        return value_number(number_of(a, d));
    uint32_t *chars = arena_array(a, uint32_t, d->length), count = 0;
    for (size_t at = 0; at < d->length; count++)
        at += next_character(d->text + at, d->length - at, &chars[count]);
    return value_string(chars, count);
}

static datum json_of_text(datum_kind kind, arena *a, text *written)
{
    datum d = {kind, .text = arena_string(a, text_string(written), written->length),
               .length = (uint32_t)written->length};
    text_free(written);
    return d;
}

datum json_of_scalar(arena *a, value v)
{
    if (v.kind == VALUE_BOOL)
        return (datum){DATUM_BOOL, .text = v.index ? "true" : "false", .length = v.index ? 4 : 5};
    text written = text_in(a->pool);
    if (v.kind == VALUE_NUMBER) {
        num_write_decimal(&written, v.number, 0);
        return json_of_text(DATUM_NUMBER, a, &written);
    }
    char *ascii = arena_array(a, char, v.index + 1);
    uint32_t done = 0;
    for (; done < v.index && v.chars[done] < 0x80; done++)
        ascii[done] = (char)v.chars[done];
    ascii[done] = '\0';
    if (done == v.index)
        return (datum){DATUM_STRING, .text = ascii, .length = done};
    text_add_bytes(&written, ascii, done);
    for (; done < v.index; done++)
        text_add_utf8(&written, v.chars[done]);
    return json_of_text(DATUM_STRING, a, &written);
}

uint64_t json_hash(const datum *d)
{
    uint64_t hash = 0;
    if (d->kind == DATUM_LIST) {
        for (uint32_t i = 0; i < d->count; i++)
            hash = hash_mix(hash + 1, json_hash(&d->items[i]));
    } else if (d->kind == DATUM_OBJECT) {
        for (const datum *m = d->items; d->count > 0 && m < d->items + d->count; m++)
            hash += hash_mix(hash_mix(1, hash_bytes(m->name, m->name_length)), json_hash(m));
    } else if (d->kind != DATUM_NULL) {
        hash = hash_bytes(d->text, d->length);
    }
    return hash_mix(hash_mix(1, hash), d->kind);
}

datum json_copy(arena *a, const datum *d)
{
    datum copy = {d->kind, d->where, .count = d->count, .length = d->length};
    if (d->name)
        copy = json_named(copy, arena_string(a, d->name, d->name_length), d->name_length);
    if (d->text)
        copy.text = arena_string(a, d->text, d->length);
    if (d->kind != DATUM_LIST && d->kind != DATUM_OBJECT)
        return copy;
    datum *items = arena_array(a, datum, d->count);
    for (uint32_t i = 0; i < d->count; i++)
        items[i] = json_copy(a, &d->items[i]);
    copy.items = items;
    return copy;
}
