/* The functions recurse on a datum, whose depth is limited. */
#include "formats/rows/partial.h"

#include "formats/rows/decode_slot.h"

#include <stdio.h>

partial_reader *partial_reader_new(pool *p, const problem *of)
{
    partial_reader *r = pool_make(p, partial_reader);
    *r = (partial_reader){decoder_in(p, of), .table = path_table_of(p, of)};
    r->blanks = pool_array(p, uint32_t, r->table.paths.count + 1);
    return r;
}

static sort sort_of_field(const partial_reader *r, const field *f)
{
    const problem *p = r->decoder.problem;
    return f->kind == FIELD_SCALAR ? sort_of(p->terms, p->slots.items[f->slot].variable) : NO_SORT;
}

/* Some programs quote every cell, so "" is a value only where a string may stand. */
static bool is_empty_for(const partial_reader *r, const field *f, const datum *given)
{
    const field *inner = f->kind == FIELD_OPTIONAL ? f->children : f;
    return datum_is_blank(given) || (given->kind == DATUM_CELL && given->length == 0 &&
                                     sort_of_field(r, inner) != SORT_STRING);
}

static void give_slot(partial_reader *r, uint32_t index, value v)
{
    r->row[index] = v;
    r->is_given[index] = true;
}

static decode_status give_whole(partial_reader *r, const field *f, const datum *given)
{
    sort s = sort_of_field(r, f);
    if (s != NO_SORT && kind_of_sort(r->decoder.problem->terms, s) == SORT_KIND_FUNCTION)
        return decode_fault(&r->decoder, DECODE_WRONG, given,
                            "is a function, which cannot be given");
    memset(r->is_given + f->slot, true, f->slot_count);
    return decode_field(&r->decoder, f, given, r->row);
}

/* The name at fault grows at its front, on the way out of the datum. */
static void prefix_fault(partial_reader *r, const char *mark, const char *name)
{
    size_t size = strlen(mark) + strlen(name) + strlen(r->name_at_fault) + 1;
    char *longer = arena_array(&r->decoder.values, char, size);
    snprintf(longer, size, "%s%s%s", mark, name, r->name_at_fault);
    r->name_at_fault = longer;
}

static decode_status give_part(partial_reader *r, const field *f, const datum *given);

static decode_status give_optional(partial_reader *r, const field *f, const datum *given)
{
    bool has_parts = f->children->kind != FIELD_SCALAR;
    bool may_be_none = given->kind == DATUM_NULL || given->kind == DATUM_CELL;
    if (!has_parts || (may_be_none && decode_field(&r->decoder, f, given, r->row) == DECODE_OK &&
                       !r->row[f->slot].index))
        return give_whole(r, f, given);
    give_slot(r, f->slot, value_bool(true));
    return give_part(r, f->children, given);
}

static const field *member_named(const field *record, const char *name)
{
    const field *alike = NULL;
    for (const field *f = record->children; f < record->children + record->child_count; f++) {
        if (strcmp(f->name, name) == 0)
            return f;
        if (!alike && names_alike(f->name, name))
            alike = f;
    }
    return alike;
}

static decode_status complain_of_key(partial_reader *r, const datum *member, const char *fault)
{
    datum key = {DATUM_STRING, member->where, .text = member->name, .length = member->name_length};
    return decode_fault(&r->decoder, DECODE_WRONG, &key, fault);
}

/* Two keys may spell one name, or name a record and a member of it. */
static decode_status give_once(partial_reader *r, const field *f, const datum *member)
{
    if (!is_empty_for(r, f, member) && memchr(r->is_given + f->slot, true, f->slot_count))
        return complain_of_key(r, member, "gives a value that the row has given already");
    return give_part(r, f, member);
}

static decode_status give_members(partial_reader *r, const field *f, const datum *given)
{
    if (given->kind != DATUM_OBJECT)
        return decode_fault(&r->decoder, DECODE_WRONG, given, "is not a JSON object");
    decode_status status = DECODE_OK;
    for (uint32_t i = 0; i < given->count && status == DECODE_OK; i++) {
        const field *member = member_named(f, given->items[i].name);
        status = member ? give_once(r, member, &given->items[i])
                        : complain_of_key(r, &given->items[i], "names no member");
        if (member && status != DECODE_OK)
            prefix_fault(r, ".", member->name);
    }
    return status;
}

static void give_idle_slots(partial_reader *r, uint32_t first, uint32_t end)
{
    const problem *p = r->decoder.problem;
    for (uint32_t i = first; i < end; i++)
        give_slot(r, i, value_of_constant(p->terms, p->slots.items[i].idle));
}

static bool has_all_keys(const field *f, const datum *object)
{
    for (uint32_t i = 0; f->kind == FIELD_RECORD && i < object->count; i++)
        if (!member_named(f, object->items[i].name))
            return false;
    return f->kind == FIELD_RECORD;
}

/* An object may leave members open if its keys fit just one case. */
static decode_status give_case(partial_reader *r, const field *f, const datum *given)
{
    uint32_t chosen = 0, fitting = 0;
    for (uint32_t i = 0; given->kind == DATUM_OBJECT && i < f->child_count; i++) {
        if (has_all_keys(&f->children[i], given) || f->children[i].kind == FIELD_MAP) {
            chosen = i;
            fitting++;
        }
    }
    const field *record = &f->children[chosen];
    if (fitting != 1 || record->kind != FIELD_RECORD || given->repeated)
        return give_whole(r, f, given);
    give_slot(r, f->slot, value_number(num_of(chosen)));
    give_idle_slots(r, f->slot + 1, record->slot);
    give_idle_slots(r, record->slot + record->slot_count, f->slot + f->slot_count);
    return give_members(r, record, given);
}

static decode_status give_elements(partial_reader *r, const field *f, const datum *given)
{
    if (given->kind != DATUM_LIST || given->count > f->child_count)
        return give_whole(r, f, given); /* which says what is wrong */
    give_slot(r, f->slot, value_number(num_of(given->count)));
    if (given->count < f->child_count)
        give_idle_slots(r, f->children[given->count].slot, f->slot + f->slot_count);
    decode_status status = DECODE_OK;
    for (uint32_t i = 0; i < given->count && status == DECODE_OK; i++) {
        status = give_part(r, &f->children[i], &given->items[i]);
        if (status != DECODE_OK) {
            char index[sizeof "4294967295]"];
            snprintf(index, sizeof index, "%u]", i);
            prefix_fault(r, "[", index);
        }
    }
    return status;
}

static decode_status give_part(partial_reader *r, const field *f, const datum *given)
{
    if (f->kind == FIELD_OPTIONAL)
        return give_optional(r, f, given);
    if (is_empty_for(r, f, given))
        return DECODE_OK;
    if (f->kind == FIELD_UNION)
        return give_case(r, f, given);
    if (f->kind != FIELD_RECORD && f->kind != FIELD_LIST)
        return give_whole(r, f, given);
    if (decode_unpack(&r->decoder, &given) != DECODE_OK)
        return DECODE_WRONG;
    return (f->kind == FIELD_RECORD ? give_members : give_elements)(r, f, given);
}

/* ---- Columns ---- */

/* A value in a column says that the optional records around it are there. One whose columns are all
 * empty is a none. */
static decode_status give_surroundings(partial_reader *r, const field_path *column,
                                       const datum *member)
{
    bool is_empty = is_empty_for(r, column->field, member);
    for (uint32_t at = column->parent; at != NO_FIELD_PATH; at = r->table.paths.items[at].parent) {
        const field *outer = r->table.paths.items[at].field;
        if (outer->kind != FIELD_OPTIONAL)
            continue;
        if (!is_empty && r->is_given[outer->slot] && !r->row[outer->slot].index)
            return complain_of_key(r, member, "gives a part of what the row has given as none");
        if (!is_empty)
            give_slot(r, outer->slot, value_bool(true));
        else if (!column->is_length && ++r->blanks[at] == field_column_count(outer))
            give_whole(r, outer, &(datum){DATUM_NULL, member->where, .text = ""});
    }
    return DECODE_OK;
}

static decode_status give_column(partial_reader *r, const field_path *column, const datum *member)
{
    field length = {FIELD_SCALAR, .slot = column->field->slot, .slot_count = 1};
    r->name_at_fault = "";
    decode_status status = give_once(r, column->is_length ? &length : column->field, member);
    if (status == DECODE_OK)
        status = give_surroundings(r, column, member);
    if (status != DECODE_OK)
        prefix_fault(r, "", column->name);
    return status;
}

/* Most records have the keys of the one before. */
static uint32_t path_of_member(partial_reader *r, const datum *record, uint32_t position)
{
    const datum *member = &record->items[position];
    if (position == r->last_paths.count)
        vec_push(r->decoder.pool, &r->last_paths, NO_FIELD_PATH);
    uint32_t *path = &r->last_paths.items[position];
    if (*path == NO_FIELD_PATH || strcmp(r->table.paths.items[*path].name, member->name) != 0)
        *path = path_named(&r->table, member->name);
    return strlen(member->name) == member->name_length ? *path : NO_FIELD_PATH;
}

decode_status decode_partial(partial_reader *r, const datum *record, value *row, bool *is_given)
{
    r->row = row;
    r->is_given = is_given;
    r->strangers.count = 0;
    r->name_at_fault = "the row";
    memset(is_given, false, r->decoder.problem->slots.count);
    memset(r->blanks, 0, r->table.paths.count * sizeof *r->blanks);
    if (record->kind != DATUM_OBJECT)
        return decode_fault(&r->decoder, DECODE_WRONG, record, "is not a JSON object");
    decode_status status = DECODE_OK;
    for (uint32_t i = 0; i < record->count; i++) {
        const datum *member = &record->items[i];
        uint32_t path = path_of_member(r, record, i);
        if (path == NO_FIELD_PATH && (member->name_length > 0 || member->kind != DATUM_CELL))
            vec_push(r->decoder.pool, &r->strangers, member);
        else if (path != NO_FIELD_PATH && status == DECODE_OK)
            status = give_column(r, &r->table.paths.items[path], member);
    }
    return status;
}
