/* Optionals, records, lists and maps. The functions recurse on a datum, whose depth is limited. */
#include "formats/rows/decode_slot.h"

#include "base/escape.h"
#include "base/sort.h"
#include "formats/rows/scalar.h"

void decode_leave_idle(const decoder *d, uint32_t first, uint32_t end, value *row)
{
    for (uint32_t i = first; i < end; i++)
        row[i] = value_of_constant(d->problem->terms, d->problem->slots.items[i].idle);
}

static decode_status set_none(const decoder *d, const field *f, value *row)
{
    row[f->slot] = value_bool(false);
    decode_leave_idle(d, f->slot + 1, f->slot + f->slot_count, row);
    return DECODE_OK;
}

/* Words such as NULL are a none wherever they cannot be a value. */
static bool means_none(const decoder *d, const field *inner, const datum *given)
{
    const slot *s = &d->problem->slots.items[inner->slot];
    if (given->kind != DATUM_CELL)
        return given->kind == DATUM_NULL;
    if (inner->kind == FIELD_SCALAR && sort_of(d->problem->terms, s->variable) == SORT_STRING)
        return given->length == 0 && !given->quoted;
    for (uint32_t i = 0; !s->is_case && i < s->label_count; i++)
        if (datum_is_blank(given) ? given->quoted && strcmp(given->text, s->labels[i]) == 0
                                  : cell_spells(given, s->labels[i]))
            return false;
    if (datum_is_blank(given))
        return true;
    for (const char *const *word = words_for_none; *word; word++)
        if (cell_spells(given, *word))
            return true;
    return given->length == 0;
}

/* The order in which a map keeps its keys: slot by slot, and strings as in a dictionary. */
static int compare_keys(const void *a, const void *b, void *width)
{
    const value *x = a, *y = b;
    for (const value *end = x + *(const uint32_t *)width; x < end; x++, y++) {
        for (uint32_t i = 0; x->kind == VALUE_STRING && i < x->index && i < y->index; i++)
            if (x->chars[i] != y->chars[i])
                return x->chars[i] < y->chars[i] ? -1 : 1;
        int order = x->kind == VALUE_NUMBER ? num_compare(x->number, y->number)
                                            : (x->index > y->index) - (x->index < y->index);
        if (order != 0)
            return order;
    }
    return 0;
}

static decode_status sort_entries(decoder *d, const field *f, const datum *given, value *row)
{
    uint32_t key_width = f->children[0].slot_count;
    size_t stride = key_width + f->children[1].slot_count;
    value *entries = row + f->slot + 1;
    sort_items(d->pool, entries, given->count, stride * sizeof(value), compare_keys, &key_width);
    d->slot = f->slot;
    for (size_t i = 1; i < given->count; i++)
        if (compare_keys(entries + (i - 1) * stride, entries + i * stride, &key_width) == 0)
            return decode_fault(d, DECODE_WRONG, given, "has the same key twice");
    return DECODE_OK;
}

static decode_status decode_entry(decoder *d, const field *key, const datum *given, value *row)
{
    datum name = {DATUM_STRING, given->where, .text = given->name, .length = given->name_length};
    if (given->name && key->kind == FIELD_SCALAR &&
        sort_of(d->problem->terms, d->problem->slots.items[key->slot].variable) == SORT_BOOL &&
        (strcmp(given->name, "true") == 0 || strcmp(given->name, "false") == 0))
        name.kind = DATUM_BOOL;
    if (!given->name && (given->kind != DATUM_LIST || given->count != 2))
        return decode_fault(d, DECODE_WRONG, given, "is not a pair of a key and a value");
    /* The keys of an object are strings, whatever they stand for. */
    bool needs_bare_numbers = d->needs_bare_numbers;
    d->needs_bare_numbers = needs_bare_numbers && !given->name;
    decode_status status = decode_field(d, key, given->name ? &name : given->items, row);
    d->needs_bare_numbers = needs_bare_numbers;
    if (status != DECODE_OK)
        return status;
    return decode_field(d, key + 1, given->name ? given : given->items + 1, row);
}

static decode_status decode_collection(decoder *d, const field *f, const datum *given, value *row)
{
    bool is_map = f->kind == FIELD_MAP;
    uint32_t per_entry = is_map ? 2 : 1, capacity = f->child_count / per_entry;
    if (given->kind != DATUM_LIST && !(is_map && given->kind == DATUM_OBJECT))
        return decode_fault(d, DECODE_WRONG, given,
                            is_map ? "is not a JSON object" : "is not a JSON list such as [1, 2]");
    if (given->count > capacity) {
        /* More room is no help if the surplus is a key that cannot be. */
        for (uint32_t i = 0; is_map && capacity > 0 && i < given->count; i++) {
            decode_status status = decode_entry(d, f->children, &given->items[i], row);
            if (status != DECODE_OK)
                return status;
        }
        d->slot = f->slot;
        d->excess = given->count - capacity;
        return decode_fault(d, DECODE_TOO_LONG, given, "has too many elements");
    }
    row[f->slot] = value_number(num_of(given->count));
    uint32_t end = f->slot + 1;
    for (size_t i = 0; i < given->count; i++) {
        const field *first = &f->children[i * per_entry], *last = first + is_map;
        decode_status status =
            (is_map ? decode_entry : decode_field)(d, first, &given->items[i], row);
        if (status != DECODE_OK)
            return status;
        end = last->slot + last->slot_count;
    }
    decode_leave_idle(d, end, f->slot + f->slot_count, row);
    return is_map && given->count > 1 ? sort_entries(d, f, given, row) : DECODE_OK;
}

static decode_status complain_of_rival(decoder *d, const datum *given)
{
    decode_fault(d, DECODE_AMBIGUOUS, given, "");
    d->message.length = 0;
    bool is_missing = given->kind == DATUM_NULL;
    text_add(&d->message, is_missing ? "it has no value, but the key " : "the key ");
    add_excerpt(&d->message, given->rival, strlen(given->rival));
    text_add(&d->message, is_missing
                              ? " may be meant for it; correct that key, or give this one as null"
                              : " is a second spelling of its key; remove one of the two");
    return DECODE_AMBIGUOUS;
}

static decode_status decode_scalar(decoder *d, uint32_t index, const datum *given, value *result)
{
    decode_status status = decode_slot(d, index, given, result);
    if (status != DECODE_OK || !d->needs_bare_numbers || given->kind != DATUM_STRING ||
        result->kind != VALUE_NUMBER)
        return status;
    /* JSON has no fractions. */
    if (!num_is_int(result->number) && strchr(given->text, '/'))
        return DECODE_OK;
    text written = text_in(d->pool);
    bool is_bare = write_slot(&written, d->problem, index, *result) == FORM_NUMBER;
    text_free(&written);
    return is_bare ? decode_fault(d, DECODE_WRONG, given, "is a string, not a number") : DECODE_OK;
}

decode_status decode_field(decoder *d, const field *f, const datum *given, value *row)
{
    d->slot = f->slot;
    if (given->rival)
        return complain_of_rival(d, given);
    if (f->kind == FIELD_SCALAR)
        return decode_scalar(d, f->slot, given, &row[f->slot]);
    if (f->kind == FIELD_OPTIONAL) {
        row[f->slot] = value_bool(true);
        return means_none(d, f->children, given) ? set_none(d, f, row)
                                                 : decode_field(d, f->children, given, row);
    }
    if (f->kind == FIELD_UNION)
        return decode_union(d, f, given, row);
    if (decode_unpack(d, &given) != DECODE_OK)
        return DECODE_WRONG;
    if (f->kind != FIELD_RECORD)
        return decode_collection(d, f, given, row);
    if (given->kind != DATUM_OBJECT)
        return decode_fault(d, DECODE_WRONG, given, "is not a JSON object");
    given = match_members(&d->values, f->children, f->child_count, given, d->strangers);
    decode_status status = DECODE_OK;
    for (uint32_t i = 0; i < f->child_count && status == DECODE_OK; i++)
        status = decode_member(d, &f->children[i], given, row);
    return status;
}

/* Files mostly list their members in the order of the declarations. */
static const datum *find_member(decoder *d, const datum *record, const char *name)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        uint32_t at = attempt == 0 ? d->next_member : 0;
        if (at < record->count && strcmp(record->items[at].name, name) == 0) {
            d->next_member = at + 1;
            return &record->items[at];
        }
    }
    const datum *found = datum_member(record, name);
    if (found && found >= record->items && found < record->items + record->count)
        d->next_member = (uint32_t)(found - record->items) + 1;
    return found;
}

/* Spares the search for a record that has columns instead of a member of its own. */
static bool columns_come_next(const decoder *d, const datum *record, const char *path)
{
    if (d->next_member >= record->count || record->items[d->next_member].kind != DATUM_CELL)
        return false;
    const char *next = record->items[d->next_member].name;
    return strncmp(next, path, strlen(path)) == 0 && next[strlen(path)] == '.';
}

static const char *member_path(decoder *d, const char *path, const field *member)
{
    size_t length = strlen(path), rest = strlen(member->name) + 1;
    char *whole = arena_alloc(&d->values, length + 1 + rest);
    memcpy(whole, path, length + 1);
    whole[length] = '.';
    memcpy(whole + length + 1, member->name, rest);
    return whole;
}

static bool all_blank(decoder *d, const field *f, const char *path, const datum *record)
{
    const field *spread = field_spread(f);
    for (uint32_t i = 0; spread && i < spread->child_count; i++)
        if (!all_blank(d, &spread->children[i], member_path(d, path, &spread->children[i]), record))
            return false;
    const datum *given = spread ? NULL : find_member(d, record, path);
    return !given || (datum_is_blank(given) && !given->rival);
}

static decode_status decode_path(decoder *d, const field *f, const char *path, const datum *record,
                                 value *row)
{
    const datum *given =
        field_spread(f) && columns_come_next(d, record, path) ? NULL : find_member(d, record, path);
    if (given)
        return decode_field(d, f, given, row);
    uint32_t first_column = d->next_member;
    if (f->kind == FIELD_OPTIONAL && all_blank(d, f, path, record))
        return set_none(d, f, row);
    d->next_member = first_column;
    const field *spread = field_spread(f);
    if (!spread) {
        d->slot = f->slot;
        return decode_fault(d, DECODE_MISSING, &(datum){.where = record->where}, "");
    }
    if (f->kind == FIELD_OPTIONAL)
        row[f->slot] = value_bool(true);
    decode_status status = DECODE_OK;
    for (const field *member = spread->children;
         member < spread->children + spread->child_count && status == DECODE_OK; member++)
        status = decode_path(d, member, member_path(d, path, member), record, row);
    return status;
}

const datum *decode_keys(decoder *d, const datum *record)
{
    return match_members(&d->values, d->problem->fields.items, d->problem->fields.count, record,
                         d->strangers);
}

decode_status decode_member(decoder *d, const field *f, const datum *record, value *row)
{
    if (record->kind != DATUM_OBJECT)
        return decode_fault(d, DECODE_WRONG, record, "is not a JSON object");
    return decode_path(d, f, f->name, record, row);
}
