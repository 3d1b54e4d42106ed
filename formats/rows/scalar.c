/* The bare text of each kind of cell. */
#include "formats/rows/scalar.h"

#include "base/escape.h"

const char *const words_for_none[] = {"null", "none", "na", "n/a", "nan", "\\n", NULL};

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

bool union_has_only_texts(const problem *p, const field *f)
{
    for (const field *one = f->children; one < f->children + f->child_count; one++) {
        const slot *s = &p->slots.items[one->slot];
        bool is_text = sort_of(p->terms, s->variable) == SORT_STRING ||
                       (s->kind >= SLOT_ENUM && s->kind <= SLOT_DATETIME);
        if (one->kind != FIELD_SCALAR || !is_text)
            return false;
    }
    return true;
}

static bool spells_word(const char *bytes, const char *word)
{
    while (*word && (*bytes >= 'A' && *bytes <= 'Z' ? *bytes - 'A' + 'a' : *bytes) == *word) {
        bytes++;
        word++;
    }
    return *bytes == '\0' && *word == '\0';
}

static bool may_be_json_number(const char *bytes)
{
    bytes += *bytes == '-';
    size_t length = strspn(bytes, "0123456789.");
    if (length > 0 && (bytes[length] == 'e' || bytes[length] == 'E'))
        length += 1 + strspn(bytes + length + 1, "0123456789+-");
    return length > 0 && bytes[length] == '\0';
}

bool union_text_is_unclear(const char *bytes, size_t length, bool has_only_texts)
{
    if (length == 0 || strchr("\"[{", bytes[0]) || (unsigned char)bytes[0] <= ' ' ||
        (unsigned char)bytes[length - 1] <= ' ')
        return true;
    for (const char *const *word = words_for_none; *word; word++)
        if (spells_word(bytes, *word))
            return true;
    return !has_only_texts &&
           (may_be_json_number(bytes) || spells_word(bytes, "true") || spells_word(bytes, "false"));
}

/* The value as JSON, but a string goes without its quotes where that is clear. */
static text_form write_case(text *out, const cell *c)
{
    const field *own = &c->field->children[field_children_in_use(c->field, c->row).first];
    cell inner = cell_field(c->owner, own, c->row);
    size_t start = out->length;
    text_form form = write_unquoted(out, &inner);
    if (form != FORM_TEXT || !union_text_is_unclear(text_string(out) + start, out->length - start,
                                                    union_has_only_texts(c->owner, c->field)))
        return form;
    out->length = start;
    cell_write_json(out, &inner, false);
    return FORM_JSON;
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
        if (c->field->kind == FIELD_UNION)
            return write_case(out, c);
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
