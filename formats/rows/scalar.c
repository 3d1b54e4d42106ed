/* The bare text of each kind of cell. */
#include "formats/rows/scalar.h"

#include "base/escape.h"

static bool write_joined(text *out, const cell *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].kind != CELL_TEXT)
            return false;
    for (uint32_t i = 0; i < list->count; i++) {
        text_add(out, i > 0 ? "; " : "");
        text_add(out, list->items[i].text);
    }
    return true;
}

text_form write_unquoted(text *out, const cell *c)
{
    switch (c->kind) {
    case CELL_ABSENT:
        return FORM_WORD;
    case CELL_NULL:
        text_add(out, "none");
        return FORM_WORD;
    case CELL_BOOL:
        return write_scalar(out, NULL, SORT_BOOL, value_bool(c->count));
    case CELL_NUMBER:
        return write_number(out, c->number);
    case CELL_TEXT:
        text_add(out, c->text);
        return FORM_TEXT;
    case CELL_SLOT:
        if (!value_is_compound(c->single))
            return write_slot(out, c->owner, c->count, c->single);
        break;
    case CELL_FIELD:
        if (c->field->kind == FIELD_SCALAR && !value_is_compound(c->row[c->field->slot]))
            return write_slot(out, c->owner, c->field->slot, c->row[c->field->slot]);
        if (c->field->kind == FIELD_OPTIONAL) {
            bool present = c->row[c->field->slot].index;
            cell inner = present ? cell_field(c->owner, c->field->children, c->row) : cell_null();
            return write_unquoted(out, &inner);
        }
        break;
    case CELL_LIST:
        if (write_joined(out, c))
            return c->count > 0 ? FORM_TEXT : FORM_WORD;
        break;
    case CELL_OBJECT:
        break;
    }
    cell_write_json(out, c, false);
    return FORM_JSON;
}

void cell_write_plain(text *out, const cell *c)
{
    size_t start = out->length;
    if (write_unquoted(out, c) == FORM_TEXT)
        escape_plain(out, start, c->kind == CELL_FIELD && c->field->kind == FIELD_OPTIONAL);
}
