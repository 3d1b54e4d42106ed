#include "commands/schemas/value_sheet.h"

#include "base/escape.h"
#include "base/formula.h"
#include "base/map.h"
#include "formats/rows/scalar.h"
#include "formats/rows/sheet.h"
#include "formats/rows/write_datum.h"
#include "formats/schema/property_names.h"
#include "instances/json_values.h"

typedef struct {
    const char *name;
    uint32_t name_length;
    bool has_only_texts; /* by the schema's word, so a cell such as 12 is a string */
} property_column;

struct value_sheet {
    session *session;
    row_style style;
    const char *const *note_names;
    uint32_t note_count;
    cell *cells;

    /* For tables and CSV */
    vec(property_column) columns;
    map column_index; /* by the hash of the name */
    bool rest_has_only_texts;
    sheet *sheet;
    bool has_header;
    arena cell_data;
    text cell_json;
};

/* ---- Columns ---- */

static uint32_t find_property(const value_sheet *v, const char *name, uint32_t length)
{
    map_cursor c = map_find(&v->column_index, hash_bytes(name, length));
    for (uint32_t i; (i = map_next(&c)) != MAP_NONE;)
        if (v->columns.items[i].name_length == length &&
            memcmp(v->columns.items[i].name, name, length) == 0)
            return i;
    return MAP_NONE;
}

/* It follows only the first reference of each node, which is enough for a plain declaration. */
static bool declares_text(const schema_node *node)
{
    enum { TEXT_OR_NULL = 1 << JSON_STRING | 1 << JSON_NULL };
    while (node) {
        const schema_node *next = NULL;
        for (uint32_t i = 0; i < node->keyword_count; i++) {
            const schema_keyword *k = &node->keywords[i];
            if (k->kind == KEYWORD_TYPE && (k->count & ~(uint32_t)TEXT_OR_NULL) == 0)
                return true;
            if (k->kind == KEYWORD_APPLY && !next)
                next = k->inner;
        }
        node = next;
    }
    return false;
}

static void add_property(value_sheet *v, const schema_keyword *k)
{
    pool *p = v->session->pool;
    if (k->name_length == 0 || strlen(k->name) < k->name_length ||
        strncmp(k->name, "sonde.", strlen("sonde.")) == 0)
        return;
    uint32_t known = find_property(v, k->name, k->name_length);
    if (known != MAP_NONE) {
        v->columns.items[known].has_only_texts &= declares_text(k->inner);
        return;
    }
    map_add(p, &v->column_index, hash_bytes(k->name, k->name_length), v->columns.count);
    vec_push(p, &v->columns, (property_column){k->name, k->name_length, declares_text(k->inner)});
}

static void make_columns(value_sheet *v, const json_schema *schema)
{
    session *s = v->session;
    schema_keyword_vec properties = {0};
    schema_find_properties(s->pool, schema, schema->root, &properties);
    vec_each (k, &properties)
        add_property(v, *k);
    v->rest_has_only_texts = declares_text(schema->root);
    v->sheet = sheet_new(s->pool, v->style);
    vec_each (c, &v->columns)
        sheet_add_column(v->sheet, c->name);
    sheet_add_column(v->sheet, v->columns.count > 0 ? "sonde.rest" : "value");
    for (uint32_t i = 0; i < v->note_count; i++)
        sheet_add_note(v->sheet, v->note_names[i]);
}

value_sheet *value_sheet_new(session *s, const json_schema *schema, const char *const *note_names,
                             uint32_t note_count)
{
    value_sheet *v = pool_make(s->pool, value_sheet);
    *v = (value_sheet){s,          session_row_style(s),           note_names,
                       note_count, .cell_data = arena_in(s->pool), .cell_json = text_in(s->pool)};
    if (v->style.format == FORMAT_SMT2)
        env_fail(s->env, FAILURE_INPUT, "the values of a JSON Schema have no --format smt2");
    if (v->style.format != FORMAT_JSONL)
        make_columns(v, schema);
    v->cells = pool_array(s->pool, cell, v->columns.count + 1 + note_count);
    return v;
}

/* ---- Rows ---- */

static void write_json_row(value_sheet *v, const datum *given, const cell *notes)
{
    text *out = &v->session->out;
    if (v->note_count > 0)
        text_add(out, "{\"value\":");
    datum_write_json(out, given, v->style.quote_numbers);
    if (v->note_count > 0) {
        for (uint32_t i = 0; i < v->note_count; i++)
            v->cells[i] = cell_named(v->note_names[i], notes[i]);
        cell all = cell_object(v->cells, v->note_count);
        text_add(out, ",\"sonde\":");
        cell_write_styled_json(out, &all, v->style);
        text_add_char(out, '}');
    }
    text_add_char(out, '\n');
}

/* A sheet would put parentheses round a text that starts with a minus, which changes the value. */
static cell bare_text(const value_sheet *v, const datum *d)
{
    if (v->style.format == FORMAT_CSV && is_formula_in_utf8(d->text, d->length)) {
        text excerpt = text_in(v->session->pool);
        add_excerpt(&excerpt, d->text, d->length);
        env_fail(v->session->env, FAILURE_INPUT,
                 "a spreadsheet would run the cell %s as a formula; pass --format csv-excel to "
                 "guard such cells, or --format csv-raw to keep them as they are",
                 text_string(&excerpt));
    }
    return cell_text(d->text);
}

/* The value as JSON, but a string goes without its quotes where that is clear. */
static cell cell_of_datum(value_sheet *v, const datum *d, bool has_only_texts)
{
    if (d->kind == DATUM_NUMBER)
        return cell_number(json_to_scalar(&v->cell_data, d).number);
    if (d->kind == DATUM_STRING && strlen(d->text) == d->length &&
        (d->length == 0 || !union_text_is_unclear(d->text, d->length, has_only_texts)))
        return bare_text(v, d);
    v->cell_json.length = 0;
    datum_write_json(&v->cell_json, d, false);
    return cell_text(arena_string(&v->cell_data, v->cell_json.bytes, v->cell_json.length));
}

/* Fills in the cells of the members that have a column, and returns an object of the others. */
static datum spread_members(value_sheet *v, const datum *object)
{
    datum *others = arena_array(&v->cell_data, datum, object->count);
    datum rest = {.kind = DATUM_OBJECT, .items = others};
    for (uint32_t i = 0; i < object->count; i++) {
        const datum *member = &object->items[i];
        uint32_t at = find_property(v, member->name, member->name_length);
        if (at == MAP_NONE)
            others[rest.count++] = *member;
        else
            v->cells[at] = cell_of_datum(v, member, v->columns.items[at].has_only_texts);
    }
    return rest;
}

static void require_header(value_sheet *v)
{
    if (v->sheet && !v->has_header)
        sheet_write_header(v->sheet, &v->session->out);
    v->has_header = true;
}

static void write_cells(value_sheet *v, const datum *given, const cell *notes)
{
    uint32_t width = v->columns.count;
    arena_clear(&v->cell_data);
    for (uint32_t i = 0; i <= width; i++)
        v->cells[i] = cell_absent();
    datum rest = given->kind == DATUM_OBJECT ? spread_members(v, given) : *given;
    bool is_all_in_columns = rest.count == 0 && given->count > 0;
    if (!is_all_in_columns)
        v->cells[width] = cell_of_datum(v, &rest, v->rest_has_only_texts);
    for (uint32_t i = 0; i < v->note_count; i++)
        v->cells[width + 1 + i] = notes[i];
    require_header(v);
    sheet_write(v->sheet, &v->session->out, v->cells);
}

void value_sheet_write(value_sheet *v, const datum *given, const cell *notes)
{
    if (v->sheet)
        write_cells(v, given, notes);
    else
        write_json_row(v, given, notes);
    output_ready(v->session);
}

void value_sheet_finish(value_sheet *v)
{
    require_header(v);
    output_end_table(v->session);
}
