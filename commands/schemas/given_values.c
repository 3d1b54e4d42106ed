#include "commands/schemas/given_values.h"

#include "base/escape.h"
#include "commands/given_rows.h"
#include "commands/host.h"
#include "formats/rows/json.h"
#include "formats/schema/exact.h"
#include "formats/schema/property_names.h"
#include "formats/text/names.h"
#include "instances/json_values.h"

enum { TYPES_ARE_KNOWN = 1 << JSON_TYPE_COUNT };

typedef struct {
    uint32_t types;
    bool is_required;
} typed_column;

struct given_values {
    session *session;
    const json_schema *schema;
    record_reader *reader;
    uint8_t *types; /* by node, with TYPES_ARE_KNOWN */
    arena data;     /* of the value in hand */

    const datum *list; /* an array of rows, or null */
    uint32_t next_item;
    bool has_noted_list;

    name_vec names; /* of the columns; the last holds what has no column of its own */
    name_table column_index;
    vec(typed_column) columns;
    char decimal_mark;
};

static bool is_note_name(const char *name)
{
    return strncmp(name, "sonde.", strlen("sonde.")) == 0;
}

/* ---- What the schema says of types ---- */

static uint32_t possible_types(given_values *g, const schema_node *node);

static uint32_t types_by_keyword(given_values *g, const schema_keyword *k)
{
    if (k->kind == KEYWORD_TYPE || k->kind == KEYWORD_ENUM)
        return keyword_stated_types(k);
    if (k->kind == KEYWORD_APPLY)
        return possible_types(g, k->inner);
    if (k->kind != KEYWORD_ANY_OF && k->kind != KEYWORD_ONE_OF)
        return ALL_JSON_TYPES;
    uint32_t types = 0;
    for (uint32_t i = 0; i < k->count; i++)
        types |= possible_types(g, k->branches[i]);
    return types;
}

/* It may name too many. It recurses at most SCHEMA_MAX_DEPTH deep. */
static uint32_t possible_types(given_values *g, const schema_node *node)
{
    if (!g->types[node->id]) {
        uint32_t types = ALL_JSON_TYPES;
        for (uint32_t i = 0; i < node->keyword_count; i++)
            types &= types_by_keyword(g, &node->keywords[i]);
        g->types[node->id] = (uint8_t)(types | TYPES_ARE_KNOWN);
    }
    return g->types[node->id] & ALL_JSON_TYPES;
}

static void add_column(given_values *g, const char *name, uint32_t types)
{
    pool *p = g->session->pool;
    uint32_t index = name_find(&g->column_index, 0, name);
    if (index != MAP_NONE) {
        typed_column *known = &g->columns.items[index];
        if (types != ALL_JSON_TYPES) /* which is only a further rule on the property */
            known->types = known->types == ALL_JSON_TYPES ? types : known->types | types;
        return;
    }
    name_add(p, &g->column_index, 0, name, g->columns.count);
    vec_push(p, &g->names, name);
    vec_push(p, &g->columns, (typed_column){types, false});
}

static void mark_required(given_values *g, const schema_node *node, bool *is_seen)
{
    is_seen[node->id] = true;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        uint32_t at =
            k->kind == KEYWORD_REQUIRED ? name_find(&g->column_index, 0, k->name) : MAP_NONE;
        if (at != MAP_NONE)
            g->columns.items[at].is_required = true;
        if (k->kind == KEYWORD_APPLY && !is_seen[k->inner->id])
            mark_required(g, k->inner, is_seen);
    }
}

static void list_columns(given_values *g)
{
    pool *p = g->session->pool;
    const schema_node *root = g->schema->root;
    schema_keyword_vec properties = {0};
    schema_find_properties(p, g->schema, root, &properties);
    vec_each (k, &properties) {
        if ((*k)->name[0] && !is_note_name((*k)->name))
            add_column(g, (*k)->name, possible_types(g, (*k)->inner));
    }
    mark_required(g, root, pool_array(p, bool, g->schema->node_count));
    add_column(g, g->columns.count > 0 ? "sonde.rest" : "value", possible_types(g, root));
}

/* ---- CSV ---- */

static datum datum_spelt(datum_kind kind, const char *bytes, size_t length)
{
    return (datum){.kind = kind, .text = bytes, .length = (uint32_t)length};
}

/* Null unless all of the cell is JSON. */
static const datum *cell_as_json(given_values *g, const datum *given)
{
    scanner s = scanner_of_utf8(given->text, given->length);
    s.where = given->where;
    const char *expected;
    const datum *read = json_read(&s, &g->data, &expected);
    json_skip_space(&s);
    num n;
    if (!read || s.at < s.end || (read->kind == DATUM_NUMBER && !exact_number(&g->data, read, &n)))
        return NULL;
    return read;
}

static bool cell_as_number(given_values *g, const datum *given, datum *result)
{
    noted_value read = notation_number(&g->data, given, (number_hints){g->decimal_mark, false});
    text digits = text_in(g->session->pool);
    if (read.fault && read.doubt == DOUBT_DECIMAL_MARK) {
        add_excerpt(&digits, given->text, given->length);
        env_fail_at(g->session->env, FAILURE_INPUT, given->where, "%s %s%s", text_string(&digits),
                    read.fault, advice_on_doubt(read.doubt));
    }
    bool is_number = !read.fault && num_write_decimal(&digits, read.number, 0);
    if (is_number)
        *result = datum_spelt(DATUM_NUMBER, arena_string(&g->data, digits.bytes, digits.length),
                              digits.length);
    text_free(&digits);
    return is_number;
}

/* A cell is JSON where that is clear, and otherwise of a type that its column can have. */
static datum cell_as_value(given_values *g, const datum *given, uint32_t types)
{
    bool takes_text = types & (1 << JSON_STRING);
    datum result = datum_spelt(DATUM_STRING, given->text, given->length);
    if (!takes_text && (types & (1 << JSON_NUMBER)) && cell_as_number(g, given, &result))
        return result;
    const datum *json = cell_as_json(g, given);
    if (json && (!takes_text || strchr("\"[{", *given->text) || types & (1U << json_type_of(json))))
        return *json;
    noted_value truth = notation_truth(given);
    if (takes_text || !(types & (1 << JSON_BOOLEAN)) || truth.fault)
        return result;
    const char *word = num_is_zero(truth.number) ? "false" : "true";
    return datum_spelt(DATUM_BOOL, word, strlen(word));
}

/* An empty cell is a key that is left out, unless that is required and can be null or empty. */
static bool read_cell(given_values *g, const datum *given, typed_column column, datum *result)
{
    if (!datum_is_blank(given))
        *result = cell_as_value(g, given, column.types);
    else if (column.is_required && column.types & (1 << JSON_NULL))
        *result = json_null();
    else if (column.is_required && column.types & (1 << JSON_STRING))
        *result = datum_spelt(DATUM_STRING, given->text, given->length);
    else
        return false;
    *result = json_named(*result, given->name, given->name_length);
    result->where = given->where;
    return true;
}

static const datum *value_of_row(given_values *g, const datum *row)
{
    datum *members = arena_array(&g->data, datum, row->count);
    datum whole = {.kind = DATUM_OBJECT, .where = row->where, .text = "", .items = members};
    datum rest = whole;
    for (uint32_t i = 0; i < row->count; i++) {
        const datum *given = &row->items[i];
        uint32_t at = name_find(&g->column_index, 0, given->name);
        typed_column column =
            at == MAP_NONE ? (typed_column){ALL_JSON_TYPES, false} : g->columns.items[at];
        if (at == g->columns.count - 1)
            read_cell(g, given, column, &rest);
        else if (!is_note_name(given->name) && read_cell(g, given, column, &members[whole.count]))
            whole.count++;
    }
    if (whole.count == 0)
        return arena_copy(&g->data, &rest, sizeof rest);
    if (rest.kind != DATUM_OBJECT)
        env_fail_at(g->session->env, FAILURE_INPUT, rest.where,
                    "beside other cells, this one must be a JSON object");
    datum *all = arena_array(&g->data, datum, whole.count + rest.count);
    memcpy(all, members, whole.count * sizeof *all);
    for (uint32_t i = 0; i < rest.count; i++)
        all[whole.count++] = rest.items[i];
    whole.items = all;
    return arena_copy(&g->data, &whole, sizeof whole);
}

static void check_header(given_values *g, const datum *header)
{
    const datum *stranger = NULL;
    bool has_known = false;
    for (uint32_t i = header->count; i-- > 0;) {
        const datum *heading = &header->items[i];
        if (name_find(&g->column_index, 0, heading->name) != MAP_NONE)
            has_known = true;
        else if (!is_note_name(heading->name))
            stranger = heading;
    }
    if (!has_known)
        env_fail_at(g->session->env, FAILURE_INPUT, header->where,
                    "expected JSON, or CSV with a column such as '%s'", g->names.items[0]);
    if (stranger)
        note(g->session, "the schema does not declare the column '%s'; it counts as a further key",
             stranger->name);
}

/* ---- JSON ---- */

static bool rows_end_with(const session *s, const char *ending)
{
    const char *dot = strrchr(s->operands[1]->source.name, '.');
    return dot && names_alike(dot, ending);
}

/* An array on one line of JSON Lines is a value, whatever the schema. */
static bool is_list_of_rows(given_values *g, const datum *given)
{
    if (given->kind != DATUM_LIST || given->count == 0 ||
        possible_types(g, g->schema->root) & (1 << JSON_ARRAY))
        return false;
    for (uint32_t i = 0; i < given->count; i++) {
        if (given->items[i].kind != DATUM_OBJECT)
            return false;
    }
    return rows_end_with(g->session, ".json") ||
           given->items[given->count - 1].where.line > given->where.line;
}

static const datum *without_notes(const datum *given)
{
    const datum *inner = exact_member(given, "value", strlen("value"));
    const datum *notes = exact_member(given, "sonde", strlen("sonde"));
    return inner && notes && notes->kind == DATUM_OBJECT && given->count == 2 ? inner : given;
}

static const datum *next_json_value(given_values *g)
{
    if (g->list && g->next_item < g->list->count)
        return without_notes(&g->list->items[g->next_item++]);
    const datum *given = record_reader_next(g->reader);
    g->list = given && is_list_of_rows(g, given) ? given : NULL;
    if (!g->list)
        return without_notes(given);
    if (!g->has_noted_list)
        note(g->session, "the schema allows no array, so each item of the array is taken as a row");
    g->has_noted_list = true;
    g->next_item = 1;
    return without_notes(given->items);
}

/* The reader of rows lets NaN and the like through. This recurses as deep as the data nest. */
static void check_numbers(given_values *g, const datum *given)
{
    num n;
    if (given->kind == DATUM_NUMBER && !exact_number(&g->data, given, &n))
        env_fail_at(g->session->env, FAILURE_INPUT, given->where,
                    "this is not a JSON number of at most %d digits", EXACT_MAX_DIGITS);
    for (uint32_t i = 0; i < given->count; i++)
        check_numbers(g, &given->items[i]);
}

given_values *given_values_open(session *s, const json_schema *schema)
{
    given_values *g = pool_make(s->pool, given_values);
    *g = (given_values){s, schema, .data = arena_in(s->pool),
                        .decimal_mark = declared_decimal_mark(s)};
    g->types = pool_array(s->pool, uint8_t, schema->node_count);
    list_columns(g);
    if (rows_end_with(s, ".csv") || rows_end_with(s, ".tsv"))
        g->reader = session_records(s, g->names.items, g->names.count);
    else
        g->reader = session_values(s, g->names.items, g->names.count);
    record_reader_keep_empty_rows(g->reader, KEEP_INNER_EMPTY_ROWS);
    if (record_reader_header(g->reader))
        check_header(g, record_reader_header(g->reader));
    return g;
}

const datum *given_values_next(given_values *g)
{
    arena_clear(&g->data);
    bool is_csv = record_reader_header(g->reader) != NULL;
    const datum *given = is_csv ? record_reader_next(g->reader) : next_json_value(g);
    if (given && is_csv)
        given = value_of_row(g, given);
    if (given)
        check_numbers(g, given);
    return given;
}

void given_values_close(given_values *g)
{
    note_skipped(g->session, record_reader_skipped(g->reader, g->session->pool));
}
