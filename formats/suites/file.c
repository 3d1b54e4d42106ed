#include "formats/suites/file.h"

#include "base/sort.h"
#include "formats/text/common.h"

suite_file *suite_file_new(pool *p, const char *bytes, size_t length)
{
    pool *own = pool_new(p);
    suite_file *f = pool_make(own, suite_file);
    *f = (suite_file){own,
                      bytes,
                      length,
                      arena_in(own),
                      .decoder = decoder_in(own, NULL),
                      .current = MAP_NONE,
                      .digits = text_in(own),
                      .strangers = {.pool = own}};
    return f;
}

void suite_file_start(suite_file *f, const name_vec *columns)
{
    f->records = record_reader_new(f->pool, f->bytes, f->length, columns->items, columns->count);
}

const char *suite_file_word(suite_file *f, const datum *given, const char *expected)
{
    if (given->kind == DATUM_NULL || given->kind == DATUM_LIST || given->kind == DATUM_OBJECT)
        refuse(f, given->where, "expected %s", expected);
    const char *start = given->text + strspn(given->text, " \t");
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    return length == given->length ? given->text : arena_string(&f->memory, start, length);
}

void suite_file_require(suite_file *f, decode_status status, place otherwise)
{
    if (status != DECODE_OK)
        refuse(f, f->decoder.where.line ? f->decoder.where : otherwise, "%s",
               text_string(&f->decoder.message));
}

static bool is_given(const datum *d)
{
    return d && !datum_is_blank(d);
}

/* A test without a name gets its position. A spreadsheet may spell 1 as 1.0, which is the same
 * name. The result lasts until the next call. */
static const char *read_name(suite_file *f, const datum *given)
{
    num number = num_of(f->tests.count + 1);
    if (is_given(given)) {
        const char *word = suite_file_word(f, given, "a number or a name for the test");
        if (decode_number(&f->decoder, given, &number) != DECODE_OK || !num_is_small_int(number))
            return word;
    }
    f->digits.length = 0;
    num_write(&f->digits, number);
    return text_string(&f->digits);
}

static uint32_t add_test(suite_file *f, const char *name)
{
    vec_push(f->pool, &f->tests,
             (filed_test){.name = arena_string(&f->memory, name, strlen(name))});
    return f->tests.count - 1;
}

const datum *record_steps(const suite_file *f, const datum *record)
{
    const datum *steps = record_reader_header(f->records) ? NULL : datum_member(record, "steps");
    return steps && steps->kind == DATUM_LIST ? steps : NULL;
}

uint32_t suite_file_add_test(suite_file *f, const datum *record)
{
    const datum *name = datum_member(record, "test");
    uint32_t index = add_test(f, read_name(f, name ? name : datum_member(record, "sonde.test")));
    f->last = (filed_step){.number = NUM_ZERO};
    f->current = f->counts_steps ? index : MAP_NONE;
    if (f->counts_steps)
        name_add(f->pool, &f->named, 0, f->tests.items[index].name, index);
    return index;
}

uint32_t suite_file_place_row(suite_file *f, const datum *name, const datum *number)
{
    filed_step row = {.number = NUM_ZERO, .is_numbered = is_given(number)};
    if (row.is_numbered) {
        suite_file_require(f, decode_number(&f->decoder, number, &row.number), number->where);
        row.number = num_copy(&f->memory, row.number);
    }
    uint32_t index = f->current;
    if (is_given(name))
        index = name_find(&f->named, 0, read_name(f, name));
    else if (f->counts_steps && row.is_numbered && !num_less(f->last.number, row.number))
        index = MAP_NONE;
    if (index == MAP_NONE) {
        index = add_test(f, read_name(f, name));
        name_add(f->pool, &f->named, 0, f->tests.items[index].name, index);
    }
    const filed_test *t = &f->tests.items[index];
    if (!row.is_numbered && t->steps.count > 0)
        row.number = vec_last(&t->steps).number;
    f->last = row;
    f->current = index;
    return index;
}

void suite_file_add_step(suite_file *f, uint32_t test_index, place where, const void *content)
{
    vec_push(f->pool, &f->tests.items[test_index].steps,
             (filed_step){f->last.number, f->last.is_numbered, where, content});
}

static int compare_numbers(const void *a, const void *b, void *unused)
{
    (void)unused;
    return num_compare(((const filed_step *)a)->number, ((const filed_step *)b)->number);
}

static void check_numbers(suite_file *f, filed_test *t)
{
    vec_each (next, &t->steps) {
        bool is_first = next == t->steps.items;
        if (f->counts_steps && !is_first && next->is_numbered &&
            num_equal(next->number, next[-1].number))
            refuse(f, next->where, "test %s has a step with this number already, on line %u",
                   t->name, next[-1].where.line);
        int64_t due = t->counted + 1;
        bool is_a_count = t->counted > 0 || (f->counts_steps && is_first);
        if (num_equal(next->number, num_of(due)) || (f->counts_steps && !next->is_numbered)) {
            t->counted = due;
        } else if (is_a_count && t->missing_step == 0 && num_less(num_of(due), next->number)) {
            t->missing_step = due;
            t->after_gap = next->where;
        }
    }
}

void suite_file_finish(suite_file *f)
{
    vec_each (t, &f->tests) {
        if (t->steps.count > 1)
            sort_items(f->pool, t->steps.items, t->steps.count, sizeof(filed_step), compare_numbers,
                       NULL);
        check_numbers(f, t);
    }
}

sheet *suite_sheet(pool *p, row_style style, const char *const *first_notes,
                   const char *const *columns, const char *const *last_notes, text *out)
{
    sheet *made = sheet_new(p, style);
    while (first_notes && *first_notes)
        sheet_add_note(made, *first_notes++);
    while (*columns)
        sheet_add_column(made, *columns++);
    while (last_notes && *last_notes)
        sheet_add_note(made, *last_notes++);
    sheet_write_header(made, out);
    return made;
}

cell test_name_cell(arena *a, const char *name)
{
    num number;
    bool is_number = num_parse(a, name, strlen(name), &number) && num_is_small_int(number);
    return is_number ? cell_number(number) : cell_text(name);
}
