/* The scalars of a schema: decisions against brute force, the quality of draws, and formats. */
#include "instances/scalars/scalars.h"

#include "base/sort.h"
#include "formats/patterns/pattern.h"
#include "formats/schema/known_formats.h"
#include "instances/json_values.h"
#include "terms/strings.h"
#include "tests/support.h"

enum { MOST_LITERALS = 8, ROWS = 1000 };

typedef struct {
    pool *pool;
    json_schema schema;
    claim_store *claims;
    scalar_store *store;
    arena out;
    rng random;
    claim literals[MOST_LITERALS];
    uint32_t count;
} bench;

static bench *bench_for(void **state, query_request request)
{
    bench *b = pool_make(*state, bench);
    b->pool = *state;
    b->schema.terms = terms_new(b->pool);
    b->claims = claims_new(b->pool, &b->schema, NULL);
    b->store = scalars_new(b->pool, b->claims, &request);
    b->out = arena_in(b->pool);
    b->random = rng_seeded(1, 0);
    return b;
}

static bench *new_bench(void **state)
{
    return bench_for(state, (query_request){.question = ASK_SPREAD});
}

static num decimal(bench *b, const char *digits)
{
    num n;
    assert_true(num_parse(&b->out, digits, strlen(digits), &n));
    return n;
}

static void state_that(bench *b, claim literal)
{
    b->literals[b->count++] = literal;
    b->count = sort_unique(b->literals, b->count);
}

static claim on_number(bench *b, claim_kind kind, num n)
{
    value v = value_number(n);
    return claim_atom(b->claims, (claim_node){kind, .values = &v});
}

static claim at_most_long(bench *b, uint32_t length)
{
    return claim_atom(b->claims, (claim_node){CLAIM_SIZE, .count = length});
}

static claim matching(bench *b, const char *pattern)
{
    pattern_options options = {DIALECT_ECMASCRIPT, .is_search = true};
    term t =
        pattern_read(b->schema.terms, scanner_of_utf8(pattern, strlen(pattern)), options).regex;
    return claim_atom(b->claims, (claim_node){CLAIM_MATCHES, .regex = t});
}

static claim of_format(bench *b, claim_kind kind, const char *name)
{
    return claim_atom(b->claims, (claim_node){kind, .format = schema_format_named(name)});
}

static claim among(bench *b, value *values, uint32_t count)
{
    values_sort(&b->out, values, count);
    return claim_atom(b->claims, (claim_node){CLAIM_AMONG, count, .values = values});
}

static answer check(bench *b, json_type type)
{
    const char *reason = NULL;
    answer found = scalars_check(b->store, type, b->literals, b->count, &reason);
    assert_true(found != ANSWER_UNKNOWN || reason);
    return found;
}

/* It takes the literals so far. */
static scalar_case *take_case(bench *b, json_type type)
{
    assert_int_equal(check(b, type), ANSWER_SAT);
    scalar_case *c = scalars_case(b->store, type, b->literals, b->count);
    b->count = 0;
    return c;
}

static value draw(bench *b, scalar_case *c)
{
    return scalar_draw(b->store, c, SCALAR_VARIED, &b->random, &b->out);
}

static bool atom_holds(bench *b, const claim_node *atom, value v)
{
    switch (atom->kind) {
    case CLAIM_AT_MOST:
        return num_compare(v.number, atom->values[0].number) <= 0;
    case CLAIM_BELOW:
        return num_compare(v.number, atom->values[0].number) < 0;
    case CLAIM_MULTIPLE:
        return num_is_int(num_div(&b->out, v.number, atom->values[0].number));
    case CLAIM_SIZE:
        return v.index <= atom->count;
    case CLAIM_MATCHES:
        return regex_matches(&b->out, b->schema.terms, atom->regex, v);
    case CLAIM_FORMAT: {
        datum d = json_of_scalar(&b->out, v);
        return schema_format_accepts(&b->out, atom->format, &d);
    }
    default:
        for (uint32_t i = 0; i < atom->count; i++)
            if (value_equal(&b->out, v, atom->values[i]))
                return true;
        return atom->kind == CLAIM_HINT;
    }
}

static bool all_hold(bench *b, value v)
{
    for (uint32_t i = 0; i < b->count; i++)
        if (atom_holds(b, claim_at(b->claims, b->literals[i]), v) ==
            claim_is_negated(b->literals[i]))
            return false;
    return true;
}

static void assert_values_hold(bench *b, json_type type, uint32_t draws)
{
    assert_int_equal(check(b, type), ANSWER_SAT);
    scalar_case *c = scalars_case(b->store, type, b->literals, b->count);
    assert_true(all_hold(b, scalar_example(b->store, c)));
    for (uint32_t i = 0; i < draws; i++) {
        scalar_style style = i % 4 == 0 ? SCALAR_PLAIN : SCALAR_VARIED;
        assert_true(all_hold(b, scalar_draw(b->store, c, style, &b->random, &b->out)));
    }
}

static value extreme(bench *b, json_type type, bool greatest)
{
    bool is_limited = false;
    scalar_case *c = scalars_case(b->store, type, b->literals, b->count);
    return scalar_extreme(b->store, c, greatest, &b->out, &is_limited);
}

/* How many of ROWS draws have the commonest value. */
static uint32_t commonest(bench *b, scalar_case *c)
{
    map counts = {0};
    uint32_t most = 0;
    for (uint32_t i = 0; i < ROWS; i++) {
        uint64_t hash = value_hash(draw(b, c));
        uint32_t count = map_get(&counts, hash) + 1;
        map_put(b->pool, &counts, hash, count);
        most = count + 1 > most ? count + 1 : most;
    }
    return most;
}

/* ---- Numbers ---- */

static num some_quarter(bench *b)
{
    return num_fraction(&b->out, (int64_t)rng_below(&b->random, 25) - 12, 4);
}

static claim some_number_atom(bench *b)
{
    static const int64_t quarters[] = {1, 2, 3, 4, 6, 8, 12};
    switch (rng_below(&b->random, 7)) {
    case 0:
    case 1:
        return on_number(b, CLAIM_AT_MOST, some_quarter(b));
    case 2:
    case 3:
        return on_number(b, CLAIM_BELOW, some_quarter(b));
    case 4:
        return among(b, (value[]){value_number(some_quarter(b)), value_number(num_of(4))}, 2);
    default:
        return on_number(b, CLAIM_MULTIPLE,
                         num_fraction(&b->out, quarters[rng_below(&b->random, 7)], 4));
    }
}

/* The constants are quarters, so if any number is left then some eighth is. */
static void numbers_are_decided_as_by_brute_force(void **state)
{
    bench *b = new_bench(state);
    for (uint32_t round = 0; round < 3000; round++) {
        b->count = 0;
        for (uint32_t i = 0; i <= round % 6; i++)
            state_that(b, some_number_atom(b) ^ rng_flip(&b->random));
        value_vec left = {0};
        for (int64_t k = -100; k <= 100; k++)
            if (all_hold(b, value_number(num_fraction(&b->out, k, 8))))
                vec_push(b->pool, &left, value_number(num_fraction(&b->out, k, 8)));
        assert_int_equal(check(b, JSON_NUMBER), left.count ? ANSWER_SAT : ANSWER_UNSAT);
        if (left.count == 0)
            continue;
        assert_values_hold(b, JSON_NUMBER, 8);
        value least = extreme(b, JSON_NUMBER, false), greatest = extreme(b, JSON_NUMBER, true);
        assert_true(all_hold(b, least) && all_hold(b, greatest));
        assert_false(num_less(left.items[0].number, least.number));
        assert_false(num_less(greatest.number, vec_last(&left).number));
        vec_free(b->pool, &left);
    }
}

static void a_range_of_numbers_has_its_ends_but_no_common_value(void **state)
{
    bench *b = new_bench(state);
    for (int is_whole = 0; is_whole <= 1; is_whole++) {
        state_that(b, claim_not(on_number(b, CLAIM_BELOW, num_of(18))));
        state_that(b, on_number(b, CLAIM_AT_MOST, num_of(100000)));
        if (is_whole)
            state_that(b, on_number(b, CLAIM_MULTIPLE, NUM_ONE));
        scalar_case *c = take_case(b, JSON_NUMBER);
        uint32_t lows = 0, highs = 0, upper_half = 0;
        for (uint32_t i = 0; i < ROWS; i++) {
            num x = draw(b, c).number;
            lows += num_equal(x, num_of(18));
            highs += num_equal(x, num_of(100000));
            upper_half += num_less(num_of(50000), x);
        }
        assert_true(lows > 0 && highs > 0 && upper_half > ROWS / 6);
        assert_in_range(commonest(b, c), 1, ROWS / 10);
    }
}

static void free_numbers_are_mostly_ordinary_and_all_fit_a_double(void **state)
{
    bench *b = new_bench(state);
    scalar_case *c = take_case(b, JSON_NUMBER);
    uint32_t ordinary = 0;
    for (uint32_t i = 0; i < ROWS; i++) {
        value v = draw(b, c);
        datum d = json_of_scalar(&b->out, v);
        ordinary += d.length <= 9;
        if (num_is_int(v.number))
            assert_in_range(num_bits(v.number), 0, 53);
        else
            assert_in_range(d.length - (d.text[0] == '-') - 1, 1, 15);
    }
    assert_in_range(ordinary, ROWS * 3 / 4, ROWS - 1);
}

static void thin_and_far_ranges_have_varied_numbers(void **state)
{
    static const char *const ends[][2] = {{"0.000000001", "0.000000002"},
                                          {"-0.5", "0.5"},
                                          {"100000000000000000", "900000000000000000"}};
    bench *b = new_bench(state);
    for (size_t i = 0; i < 3; i++) {
        state_that(b, claim_not(on_number(b, CLAIM_AT_MOST, decimal(b, ends[i][0]))));
        state_that(b, on_number(b, CLAIM_BELOW, decimal(b, ends[i][1])));
        assert_values_hold(b, JSON_NUMBER, 100);
        assert_in_range(commonest(b, take_case(b, JSON_NUMBER)), 1, ROWS / 10);
    }
}

static void the_range_of_a_request_stands_in_for_missing_bounds(void **state)
{
    query_request request = {ASK_EVEN, .order = value_order_default(false), .has_range = true};
    request.order.low = num_of(-5);
    request.order.high = num_of(5);
    bench *b = bench_for(state, request);
    scalar_case *c = take_case(b, JSON_NUMBER);
    for (uint32_t i = 0; i < 100; i++)
        assert_false(num_less(num_of(5), num_abs(&b->out, draw(b, c).number)));
    state_that(b, claim_not(on_number(b, CLAIM_AT_MOST, num_of(77))));
    assert_values_hold(b, JSON_NUMBER, 100);
}

/* ---- Strings ---- */

enum { LONGEST_TRIED = 4, STRINGS_TRIED = 1 + 3 + 9 + 27 + 81 };

/* The strings over a, b and c, by length. */
static value nth_string(bench *b, uint32_t n)
{
    uint32_t *chars = arena_array(&b->out, uint32_t, LONGEST_TRIED), length = 0;
    for (; n > 0; n = (n - 1) / 3)
        chars[length++] = 'a' + (n - 1) % 3;
    return value_string(chars, length);
}

/* No atom names c, so it stands for all other characters. */
static claim some_string_atom(bench *b)
{
    static const char *const patterns[] = {
        "a",     "^b",     "ab$",        "^(ab)*$",     "^[ab]{2,3}$", "a[^]b|^$",
        "^[^a]", "^a*b?$", "^(?!a)[^]b", "^([^]{2})*$", "^(a|bb)$",    "(?=[^]*a)[^]*b"};
    static const uint32_t without_c[] = {0, 1, 2, 4, 5, 7, 8};
    uint64_t kind = rng_below(&b->random, 6);
    if (kind == 0)
        return at_most_long(b, (uint32_t)rng_below(&b->random, LONGEST_TRIED));
    if (kind > 1)
        return matching(b, patterns[rng_below(&b->random, sizeof patterns / sizeof *patterns)]);
    uint64_t at = rng_below(&b->random, 6);
    return among(b, (value[]){nth_string(b, without_c[at]), nth_string(b, without_c[at + 1])}, 2);
}

static void strings_are_decided_as_by_brute_force(void **state)
{
    bench *b = new_bench(state);
    for (uint32_t round = 0; round < 600; round++) {
        b->count = 0;
        state_that(b, at_most_long(b, LONGEST_TRIED));
        for (uint32_t i = 0; i <= round % 5; i++)
            state_that(b, some_string_atom(b) ^ rng_flip(&b->random));
        uint32_t first = 0;
        while (first < STRINGS_TRIED && !all_hold(b, nth_string(b, first)))
            first++;
        assert_int_equal(check(b, JSON_STRING), first < STRINGS_TRIED ? ANSWER_SAT : ANSWER_UNSAT);
        if (first == STRINGS_TRIED)
            continue;
        assert_values_hold(b, JSON_STRING, 6);
        value least = extreme(b, JSON_STRING, false);
        assert_true(all_hold(b, least) && all_hold(b, extreme(b, JSON_STRING, true)));
        assert_int_equal(least.index, nth_string(b, first).index);
    }
}

static void huge_lengths_are_decided_and_make_no_huge_rows(void **state)
{
    bench *b = new_bench(state);
    state_that(b, matching(b, "^(ab)+$"));
    state_that(b, at_most_long(b, INT32_MAX));
    scalar_case *c = take_case(b, JSON_STRING);
    for (uint32_t i = 0; i < 100; i++)
        assert_in_range(draw(b, c).index, 2, 100);
    state_that(b, matching(b, "^(ab)+$"));
    state_that(b, claim_not(at_most_long(b, 10000)));
    assert_values_hold(b, JSON_STRING, 2);
    state_that(b, at_most_long(b, 10001));
    assert_int_equal(check(b, JSON_STRING), ANSWER_UNSAT);
}

static void an_expression_past_its_limit_is_unknown_and_the_store_goes_on(void **state)
{
    bench *b = new_bench(state);
    b->pool->env->options.max_regex_states = 100;
    state_that(b, matching(b, "^(a{50}b){50}$"));
    assert_int_equal(check(b, JSON_STRING), ANSWER_UNKNOWN);
    b->count = 0;
    state_that(b, matching(b, "^ab?$"));
    assert_values_hold(b, JSON_STRING, 10);
}

static void an_opaque_atom_is_unknown_unless_the_rest_has_no_value(void **state)
{
    bench *b = new_bench(state);
    state_that(b, claim_atom(b->claims, (claim_node){CLAIM_OPAQUE, .count = 3}));
    state_that(b, matching(b, "abc"));
    assert_int_equal(check(b, JSON_STRING), ANSWER_UNKNOWN);
    state_that(b, at_most_long(b, 2));
    assert_int_equal(check(b, JSON_STRING), ANSWER_UNSAT);
}

static void a_match_is_varied_but_not_buried(void **state)
{
    bench *b = new_bench(state);
    state_that(b, matching(b, "abc"));
    scalar_case *c = take_case(b, JSON_STRING);
    for (uint32_t i = 0; i < ROWS; i++)
        assert_in_range(draw(b, c).index, 3, 12);
    assert_in_range(commonest(b, c), 1, ROWS / 10);
}

static void free_text_has_other_scripts_and_no_controls(void **state)
{
    bench *b = new_bench(state);
    scalar_case *c = take_case(b, JSON_STRING);
    uint32_t foreign = 0;
    for (uint32_t i = 0; i < ROWS; i++) {
        value v = draw(b, c);
        bool is_foreign = false;
        for (uint32_t k = 0; k < v.index; k++) {
            assert_true(v.chars[k] >= ' ' && (v.chars[k] < 0x7f || v.chars[k] > 0xa0));
            is_foreign |= v.chars[k] > '~';
        }
        foreign += is_foreign;
    }
    assert_in_range(foreign, ROWS / 10, ROWS / 3);
    assert_in_range(commonest(b, c), 1, ROWS / 10);
}

static void strings_are_those_on_which_engines_agree(void **state)
{
    bench *b = new_bench(state);
    claim literals[] = {matching(b, "^\\W+$"), matching(b, "^[\\w\\s]+$"),
                        claim_not(matching(b, "^\\w*$")), claim_not(matching(b, "^.*$"))};
    for (size_t i = 0; i < 4; i++) {
        state_that(b, literals[i]);
        scalar_case *c = take_case(b, JSON_STRING);
        for (uint32_t row = 0; row < 200; row++) {
            value v = draw(b, c);
            for (uint32_t k = 0; k < v.index; k++) {
                bool is_inner_break = i == 3 && k + 1 < v.index && v.chars[k] == '\n';
                assert_true((v.chars[k] >= ' ' && v.chars[k] <= '~') || is_inner_break);
            }
        }
    }
}

/* ---- Formats ---- */

static const char *const text_formats[] = {
    "date-time",
    "date",
    "time",
    "duration",
    "email",
    "idn-email",
    "hostname",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "uri",
    "url",
    "uri-reference",
    "iri",
    "iri-reference",
    "uri-template",
    "uuid",
    "json-pointer",
    "relative-json-pointer",
    "regex",
    "byte",
};

enum { TEXT_FORMAT_COUNT = sizeof text_formats / sizeof *text_formats };

static void each_format_is_drawn_in_both_signs(void **state)
{
    bench *b = new_bench(state);
    for (size_t i = 0; i < 2 * (size_t)TEXT_FORMAT_COUNT; i++) {
        state_that(b, of_format(b, CLAIM_FORMAT, text_formats[i / 2]) ^ (i % 2));
        assert_values_hold(b, JSON_STRING, 100);
        b->count = 0;
    }
    for (uint32_t is_negated = 0; is_negated <= 1; is_negated++) {
        state_that(b, of_format(b, CLAIM_FORMAT, "int8") ^ is_negated);
        assert_values_hold(b, JSON_NUMBER, 100);
        b->count = 0;
    }
}

static void the_extremes_that_lack_a_format_lie_on_both_sides_of_it(void **state)
{
    bench *b = new_bench(state);
    state_that(b, claim_not(of_format(b, CLAIM_FORMAT, "int8")));
    state_that(b, claim_not(on_number(b, CLAIM_BELOW, num_of(-200))));
    state_that(b, on_number(b, CLAIM_AT_MOST, num_of(300)));
    assert_true(num_equal(extreme(b, JSON_NUMBER, false).number, num_of(-200)));
    assert_true(num_equal(extreme(b, JSON_NUMBER, true).number, num_of(300)));
}

static value with_slip(bench *b, value v)
{
    static const char slips[] = "0169afzTZ:-.@/%[]~#?{}= +";
    uint32_t *chars = arena_array(&b->out, uint32_t, v.index + 1), length = 0;
    uint64_t at = rng_below(&b->random, v.index + 1), kind = rng_below(&b->random, 3);
    for (uint32_t i = 0; i <= v.index; i++) {
        if (i == at && kind > 0)
            chars[length++] = (uint32_t)slips[rng_below(&b->random, sizeof slips - 1)];
        if (i < v.index && (i != at || kind == 2))
            chars[length++] = v.chars[i];
    }
    return value_string(chars, length);
}

static void the_patterns_and_the_parser_of_each_format_agree(void **state)
{
    bench *b = new_bench(state);
    for (size_t i = 0; i < TEXT_FORMAT_COUNT; i++) {
        claim format = of_format(b, CLAIM_FORMAT, text_formats[i]);
        state_that(b, format);
        scalar_case *c = take_case(b, JSON_STRING);
        for (uint32_t round = 0; round < ROWS; round++) {
            value v = with_slip(b, draw(b, c));
            while (rng_flip(&b->random))
                v = with_slip(b, v);
            bool is_accepted = atom_holds(b, claim_at(b->claims, format), v);
            if (scalars_string_meets(b->store, format, v) !=
                (is_accepted ? TRUTH_TRUE : TRUTH_FALSE))
                fail_msg("%s: %s", text_formats[i], json_of_scalar(&b->out, v).text);
        }
    }
}

static void a_hint_is_kept_beside_other_rules_and_dropped_only_if_it_must_be(void **state)
{
    bench *b = new_bench(state);
    claim hint = of_format(b, CLAIM_HINT, "email");
    claim others[] = {matching(b, "\\.org$"), claim_not(at_most_long(b, 99)),
                      matching(b, "^[A-Z]+@")};
    for (size_t i = 0; i < 3; i++) {
        state_that(b, hint);
        state_that(b, others[i]);
        scalar_case *c = take_case(b, JSON_STRING);
        state_that(b, of_format(b, CLAIM_FORMAT, "email"));
        state_that(b, others[i]);
        for (uint32_t row = 0; row < 20; row++)
            assert_true(all_hold(b, draw(b, c)));
        b->count = 0;
    }
    state_that(b, hint);
    state_that(b, matching(b, "^\\d+$"));
    assert_values_hold(b, JSON_STRING, 20);
    b->count = 0;
    state_that(b, claim_not(hint));
    assert_int_equal(check(b, JSON_STRING), ANSWER_UNSAT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(numbers_are_decided_as_by_brute_force),
        pool_test(a_range_of_numbers_has_its_ends_but_no_common_value),
        pool_test(free_numbers_are_mostly_ordinary_and_all_fit_a_double),
        pool_test(thin_and_far_ranges_have_varied_numbers),
        pool_test(the_range_of_a_request_stands_in_for_missing_bounds),
        pool_test(strings_are_decided_as_by_brute_force),
        pool_test(huge_lengths_are_decided_and_make_no_huge_rows),
        pool_test(an_expression_past_its_limit_is_unknown_and_the_store_goes_on),
        pool_test(an_opaque_atom_is_unknown_unless_the_rest_has_no_value),
        pool_test(a_match_is_varied_but_not_buried),
        pool_test(free_text_has_other_scripts_and_no_controls),
        pool_test(strings_are_those_on_which_engines_agree),
        pool_test(each_format_is_drawn_in_both_signs),
        pool_test(the_extremes_that_lack_a_format_lie_on_both_sides_of_it),
        pool_test(the_patterns_and_the_parser_of_each_format_agree),
        pool_test(a_hint_is_kept_beside_other_rules_and_dropped_only_if_it_must_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
