/* The table of sort methods, and the rows for scalars and functions. */
#include "terms/sorts.h"

#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/print.h"
#include "terms/strings.h"

static value smallest_scalar(arena *a, term_store *ts, sort s)
{
    static const uint32_t no_chars[1];
    (void)a;
    if (sort_is_numeric(s))
        return value_number(NUM_ZERO);
    if (s == SORT_STRING)
        return value_string(no_chars, 0);
    if (s == SORT_REGEX)
        return (value){.kind = VALUE_REGEX, .index = term_regex_op(ts, REGEX_NONE, NULL, 0)};
    return s == SORT_BOOL ? value_bool(false) : value_element(0);
}

static term scalar_to_term(term_store *ts, sort s, value x, const term *parts)
{
    (void)parts;
    if (x.kind == VALUE_NUMBER)
        return term_number(ts, s, x.number);
    if (x.kind == VALUE_STRING)
        return term_string(ts, x.chars, x.index);
    if (x.kind == VALUE_ELEMENT)
        return term_element(ts, s, x.index);
    return x.kind == VALUE_BOOL ? term_bool(x.index) : x.index;
}

/* (ite (and (= x!0 key) (= x!1 key)) result default) */
static uint32_t write_function(text *out, const term_store *ts, const value_frame *f)
{
    (void)ts;
    uint32_t width = f->value.index;
    uint32_t column = f->done % (width + 1);
    if (f->done == f->value.part_count) {
        for (uint32_t i = value_table_size(f->value); i > 0; i--)
            text_add_char(out, ')');
        return NO_VALUE_PART;
    }
    text_add(out, column == 0 && f->done > 0 ? " " : "");
    if (f->done + 1 == f->value.part_count)
        return 0;
    if (column == 0)
        text_add(out, width > 1 ? "(ite (and (= x!0 " : "(ite (= x!0 ");
    else if (column < width)
        text_format(out, ") (= x!%u ", column);
    else
        text_add(out, width > 1 ? ")) " : ") ");
    return f->done + 1;
}

static const sort_methods scalar_methods = {THEORY_CORE, .smallest = smallest_scalar,
                                            .to_term = scalar_to_term,
                                            .write = smtlib_write_scalar};
static const sort_methods function_methods = {THEORY_FUNCTIONS, "->", .smallest = table_of_defaults,
                                              .write_to_part = write_function};

static const sort_methods *const methods_by_kind[] = {
    [SORT_KIND_BOOL] = &scalar_methods,
    [SORT_KIND_INT] = &scalar_methods,
    [SORT_KIND_REAL] = &scalar_methods,
    [SORT_KIND_STRING] = &scalar_methods,
    [SORT_KIND_REGEX] = &scalar_methods,
    [SORT_KIND_DECLARED] = &scalar_methods,
    [SORT_KIND_ARRAY] = &array_sort_methods,
    [SORT_KIND_FUNCTION] = &function_methods,
    [SORT_KIND_DATATYPE] = &datatype_sort_methods,
    [SORT_KIND_BITS] = &bits_sort_methods,
};
REQUIRE_ALL_SORT_KINDS(methods_by_kind);

const sort_methods *methods_of_sort(const term_store *ts, sort s)
{
    return methods_by_kind[kind_of_sort(ts, s)];
}

sort table_part_sort(const term_store *ts, sort s, uint32_t index)
{
    const sort_info *info = sort_describe(ts, s);
    return index == 0 ? sort_result(ts, s) : info->parts[(index - 1) % info->part_count];
}

value_frame value_part(const term_store *ts, sort s, value whole, uint32_t index)
{
    if (whole.kind == VALUE_TABLE)
        return (value_frame){whole.parts[index], table_part_sort(ts, s, index), 0};
    const datatype *d = datatype_of(ts, s);
    uint32_t field = d->constructors[whole.index].first_field + index;
    return (value_frame){whole.parts[index], d->fields[field].sort, 0};
}

value table_of_sort(arena *a, term_store *ts, sort s, value fallback, const value *entries,
                    uint32_t count)
{
    value table = value_table(a, sort_describe(ts, s)->part_count - 1, fallback, entries, count);
    const sort_methods *methods = methods_of_sort(ts, s);
    return methods->normalize && count > 0 ? methods->normalize(a, ts, s, table) : table;
}

value table_of_defaults(arena *a, term_store *ts, sort s)
{
    return table_of_sort(a, ts, s, value_default(a, ts, sort_result(ts, s)), NULL, 0);
}

uint32_t sort_size(const term_store *ts, sort s)
{
    if (s == SORT_BOOL)
        return 2;
    const sort_methods *methods = methods_of_sort(ts, s);
    return methods->size ? methods->size(ts, s) : MANY_VALUES;
}

value sort_value(arena *a, term_store *ts, sort s, uint32_t rank)
{
    return s == SORT_BOOL ? value_bool(rank) : methods_of_sort(ts, s)->ranked(a, ts, s, rank);
}

value sort_take_digit(arena *a, term_store *ts, sort s, uint32_t *rank)
{
    uint32_t size = sort_size(ts, s);
    value digit = sort_value(a, ts, s, *rank % size);
    *rank /= size;
    return digit;
}
