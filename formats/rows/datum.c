#include "formats/rows/datum.h"

#include "base/case_folding.h"
#include "base/escape.h"
#include "base/map.h"

static bool is_space(uint32_t c)
{
    return c == ' ' || c == '\t' || c == 0xa0 || c == 0xfeff;
}

/* The next character that counts, case-folded; 0 at the end. */
static uint32_t next_folded(const char **name)
{
    uint32_t c;
    do {
        if (**name == '\0')
            return 0;
        *name += next_character(*name, strnlen(*name, 4), &c);
    } while (is_space(c) || c == '_' || c == '-');
    return fold_case(c);
}

bool names_alike(const char *a, const char *b)
{
    for (;;) {
        uint32_t c = next_folded(&a);
        if (c != next_folded(&b))
            return false;
        if (c == 0)
            return true;
    }
}

uint64_t hash_alike(const char *name)
{
    uint64_t hash = 0;
    for (uint32_t c; (c = next_folded(&name)) != 0;)
        hash = hash_mix(hash, c);
    return hash;
}

bool cell_spells(const datum *cell, const char *word)
{
    const char *rest = word;
    for (size_t at = 0; at < cell->length;) {
        uint32_t c, wanted;
        at += next_character(cell->text + at, cell->length - at, &c);
        if (is_space(c) && (rest == word || !*rest))
            continue;
        if (!*rest)
            return false;
        rest += next_character(rest, strnlen(rest, 4), &wanted);
        if (fold_case(c) != fold_case(wanted))
            return false;
    }
    return !*rest;
}

const datum *datum_exact_member(const datum *object, const char *name)
{
    for (uint32_t low = 0, high = object->count; low < high;) {
        uint32_t middle = object->by_name ? low + (high - low) / 2 : low;
        const datum *member = object->by_name ? object->by_name[middle] : &object->items[middle];
        int order = strcmp(member->name, name);
        if (order == 0)
            return member->name_length == strlen(name) ? member : NULL;
        if (order < 0 || !object->by_name)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const datum *datum_member(const datum *object, const char *name)
{
    if (object->kind != DATUM_OBJECT)
        return NULL;
    const datum *exact = datum_exact_member(object, name);
    if (exact)
        return exact;
    for (uint32_t i = 0; i < object->count; i++)
        if (names_alike(object->items[i].name, name))
            return &object->items[i];
    size_t length = strcspn(name, ".");
    for (uint32_t i = 0; name[length] && i < object->count; i++)
        if (object->items[i].name_length == length && !memcmp(object->items[i].name, name, length))
            return datum_member(&object->items[i], name + length + 1);
    return NULL;
}

bool datum_is_blank(const datum *d)
{
    if (d->kind != DATUM_CELL)
        return d->kind == DATUM_NULL;
    return !d->quoted && strspn(d->text, " \t") == d->length;
}
