/* Each job that has a table by kind of sort can handle a variable of every kind. */
#include "terms/sorts.h"

#include "formats/rows/decode_slot.h"
#include "formats/rows/json.h"
#include "formats/rows/scalar.h"
#include "opt/optimizer.h"
#include "sampler/values.h"
#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/print.h"
#include "tests/support.h"

static sort example_datatype(term_store *ts)
{
    sort list = sort_declare(ts, SORT_KIND_DATATYPE, "List");
    datatype body = {.constructor_count = 2, .field_count = 2};
    body.constructors = (constructor[]){{"nil", 0, 0}, {"cons", 0, 2}};
    body.fields = (datatype_field[]){{"head", SORT_INT}, {"tail", list}};
    assert_true(datatypes_define(ts, &list, &body, 1));
    return list;
}

static sort example_sort(term_store *ts, sort_kind kind)
{
    sort s = kind;
    if (kind == SORT_KIND_DECLARED)
        s = sort_declare(ts, kind, "U");
    else if (kind == SORT_KIND_ARRAY)
        s = sort_array(ts, SORT_INT, SORT_STRING);
    else if (kind == SORT_KIND_FUNCTION)
        s = sort_function(ts, (sort[]){SORT_INT, SORT_BOOL}, 2, SORT_REAL);
    else if (kind == SORT_KIND_DATATYPE)
        s = example_datatype(ts);
    else if (kind == SORT_KIND_BITS)
        s = sort_bits(ts, 13);
    else if (s >= FIRST_USER_SORT)
        fail_msg("the sort kind %d has no example", kind);
    return s;
}

static void a_drawn_value_is_read_back_from_its_json(void **state)
{
    arena a = arena_in(*state);
    rng random = rng_seeded(1, 0);
    for (sort_kind kind = 0; kind < SORT_KIND_COUNT; kind++) {
        problem p = problem_in(*state, terms_new(*state));
        sort s = example_sort(p.terms, kind);
        problem_add_variable(&p, term_var(p.terms, s, "x"));
        inventor in = inventor_for(p.terms, &(sample_request){0}, &random, &a);
        for (int round = 0; round < 20; round++) {
            value drawn = invent_value(&in, s), read;
            text json = text_in(*state);
            cell field = cell_field(&p, p.fields.items, &drawn);
            cell_write_json(&json, &field, false);
            scanner source = {json.bytes, json.bytes + json.length, {1, 1, NULL}, false};
            const char *expected;
            const datum *given = json_read(&source, &a, &expected);
            decoder d = decoder_in(*state, &p);
            decode_status status = decode_slot(&d, 0, given, &read);
            assert_int_equal(status, s == SORT_REGEX ? DECODE_AMBIGUOUS : DECODE_OK);
            assert_true(s == SORT_REGEX || value_equal(&a, drawn, read));
        }
    }
}

static void an_array_that_lists_every_index_is_read_whatever_its_default(void **state)
{
    static const char json[] = "{\"entries\":[[true,1],[false,1]],\"default\":0}";
    problem p = problem_in(*state, terms_new(*state));
    sort s = sort_array(p.terms, SORT_BOOL, SORT_INT);
    problem_add_variable(&p, term_var(p.terms, s, "x"));
    decoder d = decoder_in(*state, &p);
    scanner source = {json, json + strlen(json), {1, 1, NULL}, false};
    const char *expected;
    value read;
    assert_int_equal(decode_slot(&d, 0, json_read(&source, &d.values, &expected), &read),
                     DECODE_OK);
    term ones = term_const_array(p.terms, s, term_int(p.terms, 1));
    assert_true(value_equal(&d.values, read, model_eval(model_new(*state, p.terms), ones)));
}

static void a_drawn_value_is_written_as_the_term_that_has_it(void **state)
{
    arena a = arena_in(*state);
    rng random = rng_seeded(2, 0);
    term_store *ts = terms_new(*state);
    inventor in = inventor_for(ts, &(sample_request){0}, &random, &a);
    for (sort_kind kind = 0; kind < SORT_KIND_COUNT; kind++) {
        sort s = example_sort(ts, kind);
        for (int round = 0; round < 20 && kind != SORT_KIND_FUNCTION; round++) {
            value drawn = invent_value(&in, s);
            term t = value_to_term(ts, s, drawn);
            text of_value = text_in(*state), of_term = text_in(*state);
            smtlib_write_value(&of_value, ts, s, drawn);
            smtlib_write_term(&of_term, ts, t, SIZE_MAX);
            assert_string_equal(text_string(&of_value), text_string(&of_term));
            assert_true(value_equal(&a, drawn, model_eval(model_new(*state, ts), t)));
        }
    }
}

static void a_free_variable_settles_at_its_default_where_the_range_starts_at_zero(void **state)
{
    arena a = arena_in(*state);
    value_order least = value_order_default(false);
    least.low = NUM_ZERO;
    for (sort_kind kind = 0; kind < SORT_KIND_COUNT; kind++) {
        term_store *ts = terms_new(*state);
        sort s = example_sort(ts, kind);
        term x = term_var(ts, s, "x");
        optimizer *o = optimizer_new(*state, ts);
        assert_int_equal(optimizer_start(o, solver_new(*state, ts), NULL, 0), ANSWER_SAT);
        assert_int_not_equal(optimizer_settle(o, x, &least), OPTIMUM_UNPROVED);
        assert_true(value_equal(&a, model_eval(optimizer_model(o), x), value_default(&a, ts, s)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_drawn_value_is_read_back_from_its_json),
        pool_test(an_array_that_lists_every_index_is_read_whatever_its_default),
        pool_test(a_drawn_value_is_written_as_the_term_that_has_it),
        pool_test(a_free_variable_settles_at_its_default_where_the_range_starts_at_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
