/* The exact bytes of each format. */
#include "tests/language/support.h"

#include "formats/rows/decode.h"
#include "formats/rows/records.h"
#include "formats/rows/sheet.h"
#include "formats/rows/table.h"
#include "formats/smtlib/problem.h"

static problem *read_either(pool *p, const char *source)
{
    if (source[0] != '(')
        return read_text(p, source);
    problem *of = pool_make(p, problem);
    *of = problem_in(p, terms_new(p));
    smtlib_read_problem(of, source, strlen(source));
    return of;
}

/* Reads the one row of a file, and writes it with its header. */
static const char *rewrite(pool *p, const char *source, const char *file, row_style style)
{
    problem *of = read_either(p, source);
    name_vec columns = {0};
    vec_each (f, &of->fields)
        field_column_names(p, f, &columns);
    record_reader *rows = record_reader_new(p, file, strlen(file), columns.items, columns.count);
    record_reader_keep_empty_rows(rows, KEEP_ALL_EMPTY_ROWS);
    const datum *record = record_reader_next(rows);
    assert_non_null(record);
    decoder d = decoder_in(p, of);
    value *row = pool_array(p, value, of->slots.count);
    vec_each (f, &of->fields)
        if (decode_member(&d, f, record, row) != DECODE_OK)
            fail_msg("%s\n%s", file, text_string(&d.message));
    sheet *s = sheet_new(p, style);
    sheet_add_fields(s, of, NULL);
    text out = text_in(p);
    sheet_write_header(s, &out);
    sheet_write_row(s, &out, row, NULL);
    return text_string(&out);
}

static const char *as(pool *p, const char *source, const char *file, row_format format)
{
    return rewrite(p, source, file, (row_style){.format = format});
}

static const struct {
    const char *source, *json, *csv;
} samples[] = {
    {"a, b: int c, d: real e, f: decimal(2)",
     "{\"a\":-5,\"b\":123456789012345678901234567890,\"c\":0.125,\"d\":\"-1/3\",\"e\":-0.05,"
     "\"f\":12.50}\n",
     "a,b,c,d,e,f\r\n-5,123456789012345678901234567890,0.125,-1/3,-0.05,12.50\r\n"},
    {"d: date t: time m: datetime e: enum {on, off} b: bool",
     "{\"d\":\"0001-01-01\",\"t\":\"23:59:59\",\"m\":\"1969-12-31T00:00:01\",\"e\":\"off\","
     "\"b\":true}\n",
     "d,t,m,e,b\r\n0001-01-01,23:59:59,1969-12-31T00:00:01,off,true\r\n"},
    {"a, b, c, d, e: string",
     "{\"a\":\"x,\\\"y\\\"\\\\\",\"b\":\"\\u001b\\n\\u202eé\",\"c\":\" =1\",\"d\":\"'-\","
     "\"e\":\"\"}\n",
     "a,b,c,d,e\r\n\"x,\"\"y\"\"\\\",\"\x1b\n\xe2\x80\xaeé\",\" =1\",'-,\"\"\r\n"},
    {"a, b: optional string", "{\"a\":null,\"b\":\"\"}\n", "a,b\r\n,\"\"\r\n"},
    {"a: optional int", "{\"a\":null}\n", "a\r\n\"\"\r\n"},
    {"record P {x: int, y: optional int} p: P q, r: optional P",
     "{\"p\":{\"x\":1,\"y\":null},\"q\":null,\"r\":{\"x\":2,\"y\":3}}\n",
     "p.x,p.y,q.x,q.y,r.x,r.y\r\n1,,,,2,3\r\n"},
    {"record P {y: optional int} p: optional P", "{\"p\":{\"y\":null}}\n",
     "p\r\n\"{\"\"y\"\":null}\"\r\n"},
    {"xs: list(0..3) of list(0..2) of optional int m: map(0..2) of date to bool",
     "{\"xs\":[[],[1,null]],\"m\":{\"2024-01-01\":true}}\n",
     "xs,m\r\n\"[[],[1,null]]\",\"{\"\"2024-01-01\"\":true}\"\r\n"},
    {"m: map(0..2) of list(1) of int to int", "{\"m\":[[[1],2]]}\n", "m\r\n\"[[[1],2]]\"\r\n"},
    {"(declare-sort U 0) (declare-const |a,\"b| U) (declare-fun f (Int U) Bool)",
     "{\"a,\\\"b\":\"U!0\",\"f\":{\"entries\":[[1,\"U!1\",true],[2,\"U!0\",true]],"
     "\"default\":false}}\n",
     NULL},
    {"(declare-datatype L ((nil) (cons (head (Array Int Int)) (tail L)))) (declare-const l L)",
     "{\"l\":{\"cons\":{\"head\":{\"entries\":[],\"default\":7},\"tail\":\"nil\"}}}\n", NULL},
};

static void every_type_has_its_own_form_and_reads_back(void **state)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *source = samples[i].source, *json = samples[i].json;
        const char *files[] = {
            json, as(*state, source, json, FORMAT_CSV_RAW),
            as(*state, source, json, FORMAT_CSV_EXCEL),
            rewrite(*state, source, json, (row_style){FORMAT_JSONL, .quote_numbers = true})};
        if (samples[i].csv)
            assert_string_equal(files[1], samples[i].csv);
        for (size_t j = 0; j < COUNT_OF(files); j++)
            assert_string_equal(as(*state, source, files[j], FORMAT_JSONL), json);
    }
}

static void map_keys_come_out_in_order(void **state)
{
    assert_string_equal(as(*state, "m: map(0..4) of string to int",
                           "{\"m\": {\"b\": 1, \"ab\": 2, \"a\": 3}}", FORMAT_JSONL),
                        "{\"m\":{\"a\":3,\"ab\":2,\"b\":1}}\n");
}

static void numbers_can_be_quoted(void **state)
{
    assert_string_equal(rewrite(*state, "a: int b: list(1) of decimal(1)", "{\"a\":1,\"b\":[2]}",
                                (row_style){FORMAT_JSONL, .quote_numbers = true}),
                        "{\"a\":\"1\",\"b\":[\"2.0\"]}\n");
}

static void spreadsheets_get_no_formulas(void **state)
{
    assert_string_equal(as(*state, "a, b: string c: int d: real",
                           "{\"a\":\"=1+1\",\"b\":\"@x\",\"c\":-1,\"d\":\"-1/3\"}",
                           FORMAT_CSV_EXCEL),
                        "\xef\xbb\xbf"
                        "a,b,c,d\r\n'=1+1,'@x,-1,'-1/3\r\n");
}

static void control_characters_never_reach_a_terminal(void **state)
{
    const char *source = "(declare-const |a\x1b| String)", *row = "{\"a\\u001b\":\"\\t\\u009b\"}";
    assert_string_equal(as(*state, source, row, FORMAT_TABLE), "\"a\\u001b\"\n\"\\t\\u009b\"\n");
    assert_string_equal(
        rewrite(*state, source, row, (row_style){FORMAT_CSV_RAW, .to_terminal = true}),
        "a\\u001b\r\n\\t\\u009b\r\n");
    assert_null(strpbrk(as(*state, source, row, FORMAT_SMT2), "\x1b\t\x9b"));
}

static void smt2_defines_the_slots_in_use(void **state)
{
    assert_string_equal(as(*state, "xs: list(0..3) of decimal(1) d: date",
                           "{\"xs\":[-1.5],\"d\":\"2024-02-29\"}", FORMAT_SMT2),
                        "((define-fun |length(xs)| () Int 1) (define-fun |xs[0]| () Real (- 1.5)) "
                        "(define-fun d () String \"2024-02-29\"))\n");
}

static const char *with_notes(pool *p, row_format format, cell note)
{
    sheet *s = sheet_new(p, (row_style){.format = format});
    sheet_add_column(s, "min");
    sheet_add_note(s, "why");
    text out = text_in(p);
    sheet_write_header(s, &out);
    sheet_write(s, &out, (cell[]){cell_null(), note});
    return text_string(&out);
}

static void notes_go_under_the_reserved_name(void **state)
{
    cell reasons = cell_list((cell[]){cell_text("a"), cell_text("b")}, 2);
    assert_string_equal(with_notes(*state, FORMAT_JSONL, reasons),
                        "{\"min\":null,\"sonde\":{\"why\":[\"a\",\"b\"]}}\n");
    assert_string_equal(with_notes(*state, FORMAT_JSONL, cell_absent()), "{\"min\":null}\n");
    assert_string_equal(with_notes(*state, FORMAT_CSV, reasons), "min,sonde.why\r\n,a; b\r\n");
}

static void tables_align_numbers_right_and_wide_characters_too(void **state)
{
    static const char lines[] = "n\tname\tend\n5\t日本語\tx\n-100\ta\t\n";
    table_layout *t = table_layout_new(*state);
    text out = text_in(*state);
    table_layout_add(t, &out, lines, strlen(lines));
    table_layout_finish(t, &out);
    assert_string_equal(text_string(&out), "   n  name    end\n   5  日本語  x\n-100  a\n");
}

static void long_tables_stream_in_constant_memory(void **state)
{
    pool *p = *state;
    table_layout *t = table_layout_new(p);
    text out = text_in(p);
    size_t settled = 0;
    for (int i = 0; i < 100000; i++) {
        out.length = 0;
        table_layout_add(t, &out, "1\t2\n", 4);
        settled = i == 1000 ? p->env->memory.used : settled;
    }
    assert_string_equal(text_string(&out), "1  2\n");
    assert_int_equal(p->env->memory.used, settled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_type_has_its_own_form_and_reads_back),
        pool_test(map_keys_come_out_in_order),
        pool_test(numbers_can_be_quoted),
        pool_test(spreadsheets_get_no_formulas),
        pool_test(control_characters_never_reach_a_terminal),
        pool_test(smt2_defines_the_slots_in_use),
        pool_test(notes_go_under_the_reserved_name),
        pool_test(tables_align_numbers_right_and_wide_characters_too),
        pool_test(long_tables_stream_in_constant_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
