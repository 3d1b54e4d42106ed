/* Cells as JSON. Cells and fields nest only as deep as the program or a type says, so they are
 * walked by recursion; the values of SMT-LIB's arrays and datatypes have no such limit.
 */
#include "base/escape.h"
#include "formats/rows/scalar.h"
#include "terms/datatypes.h"

typedef struct {
    text *out;
    bool quote_numbers, names_cases;
} json_writer;

static void quote_as_needed(json_writer w, size_t start, text_form form)
{
    if (form == FORM_WORD || (form == FORM_NUMBER && !w.quote_numbers))
        return;
    if (form == FORM_TEXT)
        escape_json(w.out, start);
    insert_byte(w.out, start, '"');
    text_add_char(w.out, '"');
}

static void write_key(text *out, const char *name, bool first)
{
    text_add(out, first ? "\"" : ",\"");
    size_t start = out->length;
    text_add(out, name);
    escape_json(out, start);
    text_add(out, "\":");
}

/* Each of these two writes what comes before the next part and returns its index, or writes the end
 * and returns NO_VALUE_PART. */
static uint32_t advance_data(text *out, const term_store *ts, value_frame at)
{
    const datatype *type = datatype_of(ts, at.sort);
    const constructor *maker = &type->constructors[at.value.index];
    if (at.done == at.value.part_count) {
        text_add(out, "}}");
        return NO_VALUE_PART;
    }
    if (at.done == 0) {
        text_add_char(out, '{');
        write_key(out, maker->name, true);
        text_add_char(out, '{');
    }
    write_key(out, type->fields[maker->first_field + at.done].name, at.done == 0);
    return at.done;
}

static uint32_t advance_table(text *out, value_frame at)
{
    if (at.done == at.value.part_count) {
        text_add_char(out, '}');
        return NO_VALUE_PART;
    }
    if (at.done == 0)
        text_add(out, "{\"entries\":[");
    if (at.done + 1 == at.value.part_count) {
        text_add(out, at.done > 0 ? "]],\"default\":" : "],\"default\":");
        return 0;
    }
    bool starts_entry = at.done % (at.value.index + 1) == 0;
    text_add(out, !starts_entry ? "," : at.done > 0 ? "],[" : "[");
    return at.done + 1;
}

static void write_compound(json_writer w, const term_store *ts, sort s, value v)
{
    vec(value_frame) stack = {0};
    vec_push(w.out->pool, &stack, (value_frame){v, s, 0});
    while (stack.count > 0) {
        value_frame at = vec_last(&stack);
        vec_last(&stack).done++;
        uint32_t next =
            at.value.kind == VALUE_DATA ? advance_data(w.out, ts, at) : advance_table(w.out, at);
        if (next == NO_VALUE_PART) {
            stack.count--;
            continue;
        }
        value_frame part = value_part(ts, at.sort, at.value, next);
        size_t start = w.out->length;
        if (value_is_compound(part.value))
            vec_push(w.out->pool, &stack, part);
        else
            quote_as_needed(w, start, write_scalar(w.out, ts, part.sort, part.value));
    }
    vec_free(w.out->pool, &stack);
}

static void write_slot_json(json_writer w, const problem *p, uint32_t index, value v)
{
    size_t start = w.out->length;
    if (value_is_compound(v))
        write_compound(w, p->terms, sort_of(p->terms, p->slots.items[index].variable), v);
    else
        quote_as_needed(w, start, write_slot(w.out, p, index, v));
}

static void write_field(json_writer w, const problem *p, const field *f, const value *row);

static void write_record(json_writer w, const problem *p, const field *f, const value *row)
{
    text_add_char(w.out, '{');
    size_t start = w.out->length;
    for (const field *member = f->children; member < f->children + f->child_count; member++) {
        if (member->omits_none && !row[member->slot].index)
            continue;
        write_key(w.out, member->name, w.out->length == start);
        write_field(w, p, member, row);
    }
    text_add_char(w.out, '}');
}

/* An object where the keys are scalars, and otherwise a list of pairs. */
static void write_map(json_writer w, const problem *p, const field *f, const value *row)
{
    bool as_object = f->child_count == 0 || f->children[0].kind == FIELD_SCALAR;
    text_add_char(w.out, as_object ? '{' : '[');
    for (size_t i = 0; i < field_length(f, row); i++) {
        const field *key = &f->children[2 * i];
        text_add(w.out, i > 0 ? "," : "");
        if (as_object) {
            size_t start = w.out->length;
            write_slot(w.out, p, key->slot, row[key->slot]);
            quote_as_needed(w, start, FORM_TEXT);
        } else {
            text_add_char(w.out, '[');
            write_field(w, p, key, row);
        }
        text_add_char(w.out, as_object ? ':' : ',');
        write_field(w, p, key + 1, row);
        text_add(w.out, as_object ? "" : "]");
    }
    text_add_char(w.out, as_object ? '}' : ']');
}

static void write_union(json_writer w, const problem *p, const field *f, const value *row)
{
    uint32_t own = field_children_in_use(f, row).first;
    w.quote_numbers &= !f->needs_json_types;
    if (w.names_cases) {
        text_add_char(w.out, '{');
        write_key(w.out, p->slots.items[f->slot].labels[own], true);
    }
    write_field(w, p, &f->children[own], row);
    text_add(w.out, w.names_cases ? "}" : "");
}

static void write_field(json_writer w, const problem *p, const field *f, const value *row)
{
    switch (f->kind) {
    case FIELD_SCALAR:
        write_slot_json(w, p, f->slot, row[f->slot]);
        break;
    case FIELD_OPTIONAL:
        if (row[f->slot].index)
            write_field(w, p, f->children, row);
        else
            text_add(w.out, "null");
        break;
    case FIELD_RECORD:
        write_record(w, p, f, row);
        break;
    case FIELD_LIST:
        text_add_char(w.out, '[');
        for (uint32_t i = 0; i < field_length(f, row); i++) {
            text_add(w.out, i > 0 ? "," : "");
            write_field(w, p, &f->children[i], row);
        }
        text_add_char(w.out, ']');
        break;
    case FIELD_MAP:
        write_map(w, p, f, row);
        break;
    case FIELD_UNION:
        write_union(w, p, f, row);
        break;
    }
}

static void write_items(text *out, const cell *c, row_style style)
{
    bool first = true;
    text_add_char(out, c->kind == CELL_LIST ? '[' : '{');
    for (const cell *item = c->items; c->count > 0 && item < c->items + c->count; item++) {
        if (c->kind == CELL_OBJECT ? cell_is_left_out(item) : item->kind == CELL_ABSENT)
            continue;
        if (c->kind == CELL_OBJECT)
            write_key(out, item->name, first);
        else if (!first)
            text_add_char(out, ',');
        cell_write_styled_json(out, item, style);
        first = false;
    }
    text_add_char(out, c->kind == CELL_LIST ? ']' : '}');
}

void cell_write_json(text *out, const cell *c, bool quote_numbers)
{
    cell_write_styled_json(out, c, (row_style){.quote_numbers = quote_numbers});
}

void cell_write_styled_json(text *out, const cell *c, row_style style)
{
    json_writer w = {out, style.quote_numbers, style.names_cases};
    size_t start = out->length;
    if (c->kind == CELL_FIELD)
        write_field(w, c->owner, c->field, c->row);
    else if (c->kind == CELL_SLOT)
        write_slot_json(w, c->owner, c->count, c->single);
    else if (c->kind == CELL_LIST || c->kind == CELL_OBJECT)
        write_items(out, c, style);
    else if (c->kind == CELL_ABSENT || c->kind == CELL_NULL)
        text_add(out, "null");
    else
        quote_as_needed(w, start, write_unquoted(out, c));
}
