/* Cells as S-expressions. A variable is the definitions of its slots that are in use. */
#include "base/escape.h"
#include "formats/rows/scalar.h"
#include "terms/print.h"

static void make_string(text *out, size_t start)
{
    index_vec characters = {0};
    for (size_t at = start; at < out->length;) {
        uint32_t c;
        at += next_character(out->bytes + at, out->length - at, &c);
        vec_push(out->pool, &characters, c);
    }
    out->length = start;
    smtlib_write_string(out, characters.items, characters.count);
    vec_free(out->pool, &characters);
}

static sort shown_sort(const problem *p, const slot *s)
{
    if (s->kind == SLOT_DECIMAL && s->places > 0)
        return SORT_REAL;
    if (s->kind >= SLOT_ENUM && s->kind <= SLOT_DATETIME)
        return SORT_STRING;
    return sort_of(p->terms, s->variable);
}

static void write_slot_value(text *out, const problem *p, uint32_t index, value v)
{
    const slot *s = &p->slots.items[index];
    sort shown = shown_sort(p, s);
    if (shown == sort_of(p->terms, s->variable)) {
        smtlib_write_value(out, p->terms, shown, v);
        return;
    }
    bool negative = shown == SORT_REAL && num_sign(v.number) < 0;
    text_add(out, negative ? "(" : "");
    size_t start = out->length;
    write_slot(out, p, index, v);
    if (shown == SORT_STRING)
        make_string(out, start);
    if (negative) {
        insert_byte(out, start + 1, ' ');
        text_add_char(out, ')');
    }
}

/* No symbol can hold a bar or a backslash, so these are written as in a URL. */
static const char *symbol_for(text *scratch, const char *name)
{
    if (!strpbrk(name, "|\\"))
        return name;
    for (; *name; name++)
        text_format(scratch, strchr("|\\%", *name) ? "%%%02X" : "%c", *name);
    return text_string(scratch);
}

static void write_definition(text *out, const problem *p, uint32_t index, value v)
{
    const slot *s = &p->slots.items[index];
    sort shown = shown_sort(p, s);
    text scratch = text_in(out->pool);
    const char *name = symbol_for(&scratch, s->name);
    if (shown == sort_of(p->terms, s->variable)) {
        smtlib_write_definition(out, p->terms, name, shown, v);
    } else {
        text_add(out, "(define-fun ");
        smtlib_write_symbol(out, name);
        text_add(out, shown == SORT_REAL ? " () Real " : " () String ");
        write_slot_value(out, p, index, v);
        text_add_char(out, ')');
    }
    text_free(&scratch);
}

static void write_definitions(text *out, const problem *p, const field *f, const value *row)
{
    child_range used = field_children_in_use(f, row);
    if (f->kind != FIELD_RECORD)
        write_definition(out, p, f->slot, row[f->slot]);
    for (uint32_t i = used.first; i < used.end; i++) {
        if (i > 0 || f->kind != FIELD_RECORD)
            text_add_char(out, ' ');
        write_definitions(out, p, &f->children[i], row);
    }
}

static void write_items(text *out, const cell *c)
{
    text_add_char(out, '(');
    size_t start = out->length;
    for (uint32_t i = 0; i < c->count; i++) {
        const cell *item = &c->items[i];
        if (item->kind == CELL_ABSENT)
            continue;
        text_add(out, out->length > start ? " " : "");
        bool as_pair = c->kind == CELL_OBJECT && item->kind != CELL_FIELD;
        if (as_pair) {
            text_add_char(out, '(');
            smtlib_write_symbol(out, item->name);
            text_add_char(out, ' ');
        }
        cell_write_smt2(out, item);
        text_add(out, as_pair ? ")" : "");
    }
    text_add_char(out, ')');
}

void cell_write_smt2(text *out, const cell *c)
{
    size_t start = out->length;
    if (c->kind == CELL_FIELD)
        write_definitions(out, c->owner, c->field, c->row);
    else if (c->kind == CELL_SLOT)
        write_slot_value(out, c->owner, c->count, c->single);
    else if (c->kind == CELL_LIST || c->kind == CELL_OBJECT)
        write_items(out, c);
    else if (c->kind == CELL_NUMBER)
        smtlib_write_number(out, num_is_int(c->number) ? SORT_INT : SORT_REAL, c->number);
    else if (write_unquoted(out, c) == FORM_TEXT)
        make_string(out, start);
    escape_controls(out, start);
}
