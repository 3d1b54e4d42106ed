#include "formats/rows/sheet.h"

#include "base/escape.h"
#include "base/formula.h"
#include "formats/rows/columns.h"
#include "formats/rows/scalar.h"
#include "terms/bitvectors.h"

typedef struct {
    const char *name;
    text key; /* as JSON, after a comma and with its colon */
    bool is_note;
    bool is_plain_scalar; /* a field that may take the short way when it holds a small integer */
    const problem *problem;
    const field *field; /* or null */
} column;

struct sheet {
    pool *pool;
    row_style style;
    vec(column) columns;
    name_vec headings;
    bool has_fields, may_hold_strings;
    bool marks_none; /* the first column may hold both */
};

/* Where the cells of one line come from. */
typedef struct {
    const value *row; /* or null, if fields have cells too */
    const cell *next;
} cell_source;

bool row_format_named(const char *name, row_format *format)
{
    static const char *const names[] = {"table", "jsonl", "csv", "csv-excel", "csv-raw", "smt2"};
    for (row_format f = FORMAT_TABLE; f <= FORMAT_SMT2; f++) {
        if (strcmp(name, names[f]) == 0) {
            *format = f;
            return true;
        }
    }
    return false;
}

sheet *sheet_new(pool *p, row_style style)
{
    sheet *s = pool_make(p, sheet);
    s->pool = p;
    s->style = style;
    return s;
}

static const char *joined(pool *p, const char *prefix, const char *name)
{
    text whole = text_in(p);
    text_add(&whole, prefix);
    text_add(&whole, name);
    return text_string(&whole);
}

static column *add_column(sheet *s, const char *name, bool is_note)
{
    column c = {.name = joined(s->pool, "", name), .key = text_in(s->pool), .is_note = is_note};
    cell key = cell_text(name);
    text_add_char(&c.key, ',');
    cell_write_json(&c.key, &key, false);
    text_add_char(&c.key, ':');
    vec_push(s->pool, &s->columns, c);
    return &vec_last(&s->columns);
}

void sheet_add_column(sheet *s, const char *name)
{
    const char *heading = add_column(s, name, false)->name;
    vec_push(s->pool, &s->headings, heading);
}

void sheet_add_note(sheet *s, const char *name)
{
    const char *heading = joined(s->pool, "sonde.", name);
    const char *taken = s->style.format == FORMAT_JSONL ? "sonde" : heading;
    vec_each (c, &s->columns)
        if (!c->is_note && strcmp(c->name, taken) == 0)
            env_fail(s->pool->env, FAILURE_INPUT,
                     "these rows have notes under the name '%s', so a variable cannot have it too",
                     taken);
    add_column(s, name, true);
    vec_push(s->pool, &s->headings, heading);
}

static void add_field(sheet *s, const problem *p, const field *f)
{
    column *c = add_column(s, f->name, false);
    c->problem = p;
    c->field = f;
    c->is_plain_scalar = f->kind == FIELD_SCALAR && p->slots.items[f->slot].kind == SLOT_PLAIN;
    field_column_names(s->pool, f, &s->headings);
    s->has_fields = true;
    for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++) {
        sort own = sort_of(p->terms, p->slots.items[i].variable);
        s->may_hold_strings |=
            own != SORT_BOOL && !sort_is_numeric(own) && !sort_is_bits(p->terms, own);
    }
}

void sheet_add_fields(sheet *s, const problem *p, const index_vec *chosen)
{
    uint32_t count = chosen ? chosen->count : p->fields.count;
    for (uint32_t i = 0; i < count; i++)
        add_field(s, p, &p->fields.items[chosen ? chosen->items[i] : i]);
}

const field *sheet_lone_field(const sheet *s)
{
    bool is_lone =
        format_is_csv(s->style.format) && s->columns.count == 1 && s->headings.count == 1;
    return is_lone ? s->columns.items->field : NULL;
}

void sheet_mark_none(sheet *s)
{
    s->marks_none = true;
}

static cell take_cell(cell_source *source, const column *c)
{
    if (c->field && source->row)
        return cell_field(c->problem, c->field, source->row);
    return *source->next++;
}

/* Most sampled values are small integers, which read the same in every format but smt2. */
static const value *small_integer(const cell_source *source, const column *c)
{
    if (!c->is_plain_scalar || !source->row)
        return NULL;
    const value *v = &source->row[c->field->slot];
    return v->kind == VALUE_NUMBER && num_is_small_int(v->number) ? v : NULL;
}

static void write_json_line(const sheet *s, text *out, cell_source source)
{
    bool first = true, in_notes = false;
    text_add_char(out, '{');
    for (uint32_t i = 0; i < s->columns.count; i++) {
        const column *c = &s->columns.items[i];
        const value *integer = s->style.quote_numbers ? NULL : small_integer(&source, c);
        cell content = integer ? cell_null() : take_cell(&source, c);
        if (cell_is_left_out(&content))
            continue;
        if (c->is_note != in_notes) {
            text_add(out, in_notes ? "}" : first ? "\"sonde\":{" : ",\"sonde\":{");
            first = in_notes = c->is_note;
        }
        text_add_bytes(out, c->key.bytes + first, c->key.length - first);
        if (integer)
            text_add_int(out, integer->number.top);
        else
            cell_write_styled_json(out, &content, s->style);
        first = false;
    }
    text_add(out, in_notes ? "}}\n" : "}\n");
}

static char separator(const sheet *s)
{
    return s->style.format == FORMAT_TABLE ? '\t' : ',';
}

static void refuse_formula(pool *p, const char *bytes, size_t length)
{
    if (!is_formula_in_utf8(bytes, length))
        return;
    text excerpt = text_in(p);
    add_excerpt(&excerpt, bytes, length);
    env_fail(p->env, FAILURE_INPUT,
             "a spreadsheet would run the cell %s as a formula; pass --format csv-excel to guard "
             "such cells, or --format csv-raw to keep them as they are",
             text_string(&excerpt));
}

/* A text of sonde's own that starts with a minus, such as a range or a condition, means the same in
 * parentheses. A value cannot be changed. */
static void rule_out_formula(text *out, size_t start, const cell *c)
{
    bool is_value = c->kind == CELL_FIELD || c->kind == CELL_SLOT;
    if (!is_value && out->bytes[start] == '-' &&
        is_formula_in_utf8(out->bytes + start, out->length - start)) {
        insert_byte(out, start, '(');
        text_add_char(out, ')');
    }
    refuse_formula(out->pool, out->bytes + start, out->length - start);
}

/* Adds a separator too. An empty cell is a none, so an empty string gets quotes. */
static void write_one_cell(const sheet *s, text *out, const cell *c)
{
    size_t start = out->length;
    if (s->style.format == FORMAT_TABLE) {
        cell_write_plain(out, c);
    } else if (c->kind != CELL_NULL) {
        text_form form = write_unquoted(out, c);
        if (s->style.format == FORMAT_CSV && form == FORM_TEXT && out->length > start)
            rule_out_formula(out, start, c);
        if (s->style.format == FORMAT_CSV_EXCEL && form >= FORM_CODE && out->length > start &&
            looks_like_formula(out->bytes + start, out->length - start))
            insert_byte(out, start, '\'');
        if (form == FORM_TEXT && s->style.to_terminal)
            escape_controls(out, start);
        if (form >= FORM_TEXT)
            escape_csv(out, start);
        if (form == FORM_TEXT && out->length == start)
            text_add(out, "\"\"");
    }
    text_add_char(out, separator(s));
}

static void write_repeated(const sheet *s, text *out, cell c, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        write_one_cell(s, out, &c);
}

static void write_field_cells(const sheet *s, text *out, const cell *c)
{
    const field *f = c->field, *record = field_spread(f);
    if (f->kind == FIELD_OPTIONAL && !c->row[f->slot].index) {
        write_repeated(s, out, cell_null(), field_column_count(f));
    } else if (!record) {
        write_one_cell(s, out, c);
    } else {
        for (uint32_t i = 0; i < record->child_count; i++) {
            cell member = cell_field(c->owner, &record->children[i], c->row);
            write_field_cells(s, out, &member);
        }
    }
}

static void end_line(const sheet *s, text *out)
{
    if (s->headings.count > 0)
        out->length--;
    text_add(out, s->style.format == FORMAT_TABLE ? "\n" : "\r\n");
}

static void write_separated_line(const sheet *s, text *out, cell_source source)
{
    size_t start = out->length;
    for (uint32_t i = 0; i < s->columns.count; i++) {
        const column *c = &s->columns.items[i];
        const value *integer = small_integer(&source, c);
        if (integer) {
            text_add_int(out, integer->number.top);
            text_add_char(out, separator(s));
            continue;
        }
        cell content = take_cell(&source, c);
        if (!c->field)
            write_one_cell(s, out, &content);
        else if (content.kind == CELL_FIELD)
            write_field_cells(s, out, &content);
        else
            write_repeated(s, out, content, field_column_count(c->field));
    }
    bool is_blank = s->headings.count == 1 && out->length == start + 1;
    if (s->marks_none) {
        text_add(out, is_blank ? "true," : "false,");
    } else if (is_blank && format_is_csv(s->style.format)) {
        /* Readers of CSV skip a blank line. */
        insert_byte(out, start, '"');
        insert_byte(out, start, '"');
    }
    end_line(s, out);
}

/* The variables or the other cells, as one list. */
static void write_smt2_list(const sheet *s, text *out, cell_source source, bool variables)
{
    vec(cell) members = {0};
    for (uint32_t i = 0; i < s->columns.count; i++) {
        const column *c = &s->columns.items[i];
        cell content = cell_named(c->name, take_cell(&source, c));
        if ((content.kind == CELL_FIELD) == variables && content.kind != CELL_ABSENT)
            vec_push(out->pool, &members, content);
    }
    cell list = cell_object(members.items, members.count);
    if (!variables && s->has_fields && members.count > 0)
        text_add(out, " ; ");
    if (variables || !s->has_fields || members.count > 0)
        cell_write_smt2(out, &list);
    vec_free(out->pool, &members);
}

/* The first in a string at any depth of the value, or 0. */
static uint32_t find_surrogate(pool *p, value v)
{
    value_vec pending = {0};
    uint32_t found = 0;
    for (;; v = vec_pop(&pending)) {
        for (uint32_t i = 0; v.kind == VALUE_STRING && i < v.index && !found; i++)
            found = is_surrogate(v.chars[i]) ? v.chars[i] : 0;
        if (v.kind == VALUE_DATA || v.kind == VALUE_TABLE) {
            env_charge(p->env, v.part_count);
            vec_append(p, &pending, v.parts, v.part_count);
        }
        if (found || pending.count == 0)
            break;
    }
    vec_free(p, &pending);
    return found;
}

static bool must_be_text(const sheet *s)
{
    return s->may_hold_strings && s->style.format != FORMAT_SMT2 && s->style.format != FORMAT_TABLE;
}

uint32_t sheet_unwritable(const sheet *s, pool *p, const cell *c)
{
    uint32_t surrogate = 0;
    for (uint32_t i = 0; must_be_text(s) && i < c->field->slot_count && !surrogate; i++)
        surrogate = find_surrogate(p, c->row[c->field->slot + i]);
    return surrogate;
}

static void refuse_surrogates(const sheet *s, pool *p, cell_source source)
{
    for (uint32_t i = 0; i < s->columns.count; i++) {
        cell content = take_cell(&source, &s->columns.items[i]);
        uint32_t surrogate = content.kind == CELL_FIELD ? sheet_unwritable(s, p, &content) : 0;
        if (surrogate)
            env_fail(p->env, FAILURE_INPUT,
                     "%s holds U+%X, a lone surrogate, which is not text; only --format smt2 and "
                     "--format table can show it",
                     content.field->name, surrogate);
    }
}

static void write_line(const sheet *s, text *out, cell_source source)
{
    if (must_be_text(s))
        refuse_surrogates(s, out->pool, source);
    if (s->style.format == FORMAT_JSONL) {
        write_json_line(s, out, source);
    } else if (s->style.format != FORMAT_SMT2) {
        write_separated_line(s, out, source);
    } else {
        if (s->has_fields)
            write_smt2_list(s, out, source, true);
        write_smt2_list(s, out, source, false);
        text_add_char(out, '\n');
    }
}

void sheet_write_header(const sheet *s, text *out)
{
    if (s->style.format == FORMAT_JSONL || s->style.format == FORMAT_SMT2)
        return;
    if (s->style.format == FORMAT_CSV_EXCEL)
        text_add(out, "\xef\xbb\xbf");
    for (uint32_t i = 0; i < s->headings.count; i++) {
        cell name = cell_text(s->headings.items[i]);
        size_t start = out->length;
        if (s->style.format == FORMAT_CSV)
            refuse_formula(out->pool, name.text, strlen(name.text));
        write_one_cell(s, out, &name);
        /* Without quotes, the file would be taken for JSON. */
        if (i == 0 && s->style.format != FORMAT_TABLE && strchr("{[", out->bytes[start])) {
            insert_byte(out, start, '"');
            insert_byte(out, out->length - 1, '"');
        }
    }
    if (s->marks_none)
        text_add(out, "sonde.none,");
    end_line(s, out);
}

void sheet_write(const sheet *s, text *out, const cell *cells)
{
    write_line(s, out, (cell_source){NULL, cells});
}

void sheet_write_row(const sheet *s, text *out, const value *row, const cell *others)
{
    write_line(s, out, (cell_source){row, others});
}
