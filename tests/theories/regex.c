/* The matcher, the derivatives and the automata are checked against each other and by listing. */
#include "terms/strings/regex.h"
#include "terms/build.h"
#include "tests/support.h"
#include "theories/strings/automaton.h"

enum { LETTERS = 3, LONGEST = 5, WORD_COUNT = 1 + 3 + 9 + 27 + 81 + 243 };

static term quoted(term_store *ts, const char *ascii)
{
    uint32_t chars[64] = {0};
    uint32_t length = 0;
    for (; ascii[length]; length++)
        chars[length] = (unsigned char)ascii[length];
    return term_string(ts, chars, length);
}

static term word(term_store *ts, const char *ascii)
{
    return term_regex_op(ts, REGEX_OF_STRING, (term[]){quoted(ts, ascii)}, 1);
}

static term pair(term_store *ts, regex_op op, term a, term b)
{
    return term_regex_op(ts, op, (term[]){a, b}, 2);
}

static term range(term_store *ts, const char *low, const char *high)
{
    return pair(ts, REGEX_RANGE, quoted(ts, low), quoted(ts, high));
}

static term any_char(term_store *ts)
{
    return term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
}

static term star(term_store *ts, term a)
{
    return term_regex_op(ts, REGEX_STAR, &a, 1);
}

static term random_regex(term_store *ts, rng *random, int depth)
{
    static const regex_op unary[] = {REGEX_COMPLEMENT, REGEX_STAR, REGEX_PLUS, REGEX_OPTION};
    static const regex_op binary[] = {REGEX_CONCAT, REGEX_CONCAT, REGEX_UNION, REGEX_INTERSECTION,
                                      REGEX_DIFFERENCE};
    if (depth == 0) {
        term leaves[] = {word(ts, ""),        word(ts, "a"),       word(ts, "ab"), word(ts, "c"),
                         range(ts, "a", "b"), range(ts, "b", "z"), any_char(ts)};
        return leaves[rng_below(random, 7)];
    }
    term a = random_regex(ts, random, depth - 1);
    uint64_t choice = rng_below(random, 11);
    if (choice < 4)
        return term_regex_op(ts, unary[choice], &a, 1);
    if (choice < 9)
        return pair(ts, binary[choice - 4], a,
                    random_regex(ts, random, (int)rng_below(random, depth)));
    uint32_t least = (uint32_t)rng_below(random, 3);
    return term_regex_loop(ts, a, least, rng_flip(random) ? REGEX_UNBOUNDED : least + 1);
}

/* Words over a, b and c, by length and then alphabetically. */
static value nth_word(arena *a, uint32_t n)
{
    uint32_t *end = arena_array(a, uint32_t, LONGEST) + LONGEST;
    uint32_t length = 0;
    for (; n > 0; n = (n - 1) / LETTERS)
        *(end - ++length) = 'a' + (n - 1) % LETTERS;
    return value_string(end - length, length);
}

static void assert_text(arena *a, term_store *ts, value string, const char *expected)
{
    assert_true(value_equal(a, string, value_of_constant(ts, quoted(ts, expected))));
}

static void derivatives_agree_with_the_matcher(void **state)
{
    term_store *ts = terms_new(*state);
    regexes *store = regexes_new(*state);
    arena a = arena_in(*state);
    rng random = rng_seeded(1, 0);
    for (int i = 0; i < 1000; i++) {
        term t = random_regex(ts, &random, 1 + i % 5);
        regex r = regex_of_term(store, ts, t);
        value example;
        bool found = regex_example(store, r, &a, &example);
        assert_true(!found || regex_matches(&a, ts, t, example));
        for (uint32_t n = 0; n < WORD_COUNT; n++) {
            bool matches = regex_matches(&a, ts, t, nth_word(&a, n));
            assert_int_equal(matches, regex_accepts(store, r, nth_word(&a, n)));
            assert_true(found || !matches);
        }
        arena_clear(&a);
    }
}

static void check_listing(pool *p, term_store *ts, term t, rng *random)
{
    arena a = arena_in(p);
    automaton *strings = automaton_new(p, ts, t, LONGEST, ALPHABET_FULL);
    int64_t rank = 0;
    for (uint32_t n = 0; n < WORD_COUNT; n++) {
        value w = nth_word(&a, n);
        if (regex_matches(&a, ts, t, w))
            assert_true(value_equal(&a, w, automaton_string(strings, &a, num_of(rank++))));
    }
    assert_int_equal(automaton_is_empty(strings) || automaton_lengths(strings)->items[0] > LONGEST,
                     rank == 0);
    if (rank > 0) {
        assert_int_equal(automaton_count(strings).top, rank);
        const index_vec *lengths = automaton_lengths(strings);
        assert_true(value_equal(&a, automaton_least(strings, &a, lengths->items[0]),
                                automaton_string(strings, &a, NUM_ZERO)));
        assert_true(value_equal(&a, automaton_greatest(strings, &a, vec_last(lengths)),
                                automaton_string(strings, &a, num_of(rank - 1))));
        assert_true(regex_matches(&a, ts, t, automaton_draw_spread(strings, &a, random)));
    }
    automaton_free(strings);
    arena_free(&a);
}

static void an_automaton_lists_its_strings_in_order(void **state)
{
    term_store *ts = terms_new(*state);
    rng random = rng_seeded(2, 0);
    term over_letters = star(ts, range(ts, "a", "c"));
    for (int i = 0; i < 300; i++) {
        term t = pair(ts, REGEX_INTERSECTION, random_regex(ts, &random, 1 + i % 4), over_letters);
        check_listing(*state, ts, t, &random);
    }
}

static void uniform_draws_follow_counts_and_spread_draws_do_not(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    rng random = rng_seeded(3, 0);
    term t = pair(ts, REGEX_UNION, word(ts, "x"), term_regex_loop(ts, range(ts, "1", "9"), 2, 2));
    automaton *strings = automaton_new(*state, ts, t, 64, ALPHABET_PRINTABLE);
    int uniform = 0;
    int spread = 0;
    for (int i = 0; i < 8200; i++) {
        uniform += automaton_draw_uniform(strings, &a, &random).index == 1;
        spread += automaton_draw_spread(strings, &a, &random).index == 1;
    }
    assert_in_range(uniform, 65, 135);
    assert_in_range(spread, 2550, 2950);
}

/* One branch has twice the strings of the other, and each has more than a double can count. */
static void uniform_draws_weigh_branches_of_any_size(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    rng random = rng_seeded(4, 0);
    term letters = term_regex_loop(ts, range(ts, "a", "j"), 400, 400);
    term digits = term_regex_loop(ts, range(ts, "0", "9"), 400, 400);
    term t = pair(ts, REGEX_UNION, pair(ts, REGEX_CONCAT, word(ts, "x"), letters),
                  pair(ts, REGEX_CONCAT, range(ts, "y", "z"), digits));
    automaton *strings = automaton_new(*state, ts, t, 401, ALPHABET_PRINTABLE);
    int lettered = 0;
    for (int i = 0; i < 3000; i++) {
        value drawn = automaton_draw_uniform(strings, &a, &random);
        assert_true(regex_matches(&a, ts, t, drawn));
        lettered += drawn.chars[0] == 'x';
    }
    assert_in_range(lettered, 900, 1100);
}

static void counts_pass_64_bits(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    term t = term_regex_loop(ts, range(ts, "0", "9"), 30, 30);
    automaton *strings = automaton_new(*state, ts, t, 8, ALPHABET_PRINTABLE);
    assert_true(num_equal(automaton_count(strings), num_power(&a, num_of(10), 30)));
    assert_int_equal(automaton_count_bits(strings), 100);
    assert_false(automaton_is_cut(strings));
    value string = automaton_string(strings, &a, num_power(&a, num_of(2), 70));
    assert_text(&a, ts, string, "000000001180591620717411303424");
}

static int64_t printable_count(pool *p, term_store *ts, term t)
{
    return automaton_count(automaton_new(p, ts, t, 1, ALPHABET_PRINTABLE)).top;
}

static void wildcards_stay_printable_and_named_characters_count(void **state)
{
    term_store *ts = terms_new(*state);
    term not_a = pair(ts, REGEX_DIFFERENCE, any_char(ts), word(ts, "a"));
    term not_printable = pair(ts, REGEX_DIFFERENCE, any_char(ts), range(ts, " ", "~"));
    assert_int_equal(printable_count(*state, ts, any_char(ts)), 95);
    assert_int_equal(printable_count(*state, ts, not_a), 94);
    assert_int_equal(printable_count(*state, ts, pair(ts, REGEX_UNION, not_a, word(ts, "\t"))), 95);
    assert_int_equal(printable_count(*state, ts, not_printable), 194382);
}

static void an_automaton_knows_what_it_leaves_out(void **state)
{
    term_store *ts = terms_new(*state);
    automaton *even = automaton_new(*state, ts, star(ts, word(ts, "ab")), 5, ALPHABET_FULL);
    assert_true(automaton_is_endless(even) && automaton_is_cut(even));
    assert_int_equal(vec_last(automaton_lengths(even)), 4);
    automaton *few =
        automaton_new(*state, ts, term_regex_loop(ts, any_char(ts), 0, 9), 5, ALPHABET_FULL);
    assert_true(!automaton_is_endless(few) && automaton_is_cut(few));
    term none = pair(ts, REGEX_INTERSECTION, word(ts, "a"), word(ts, "b"));
    assert_true(automaton_is_empty(automaton_new(*state, ts, none, 5, ALPHABET_PRINTABLE)));
}

static void lengths_are_exact_through_cycles_and_long_counts(void **state)
{
    term_store *ts = terms_new(*state);
    term runs = pair(ts, REGEX_CONCAT, term_regex_loop(ts, word(ts, "b"), 60, 70),
                     star(ts, term_regex_loop(ts, word(ts, "c"), 50, 50)));
    term endless = pair(ts, REGEX_CONCAT, term_regex_loop(ts, word(ts, "d"), 290, 290),
                        star(ts, word(ts, "e")));
    term branches[] = {star(ts, word(ts, "aaaaaaa")), runs, endless};
    const index_vec *lengths = automaton_lengths(
        automaton_new_unweighed(*state, ts, term_regex_op(ts, REGEX_UNION, branches, 3), 330));
    uint32_t next = 0;
    for (uint32_t n = 0; n <= 330; n++)
        if (n % 7 == 0 || (n >= 60 && (n - 60) % 50 <= 10) || n >= 290)
            assert_int_equal(lengths->items[next++], n);
    assert_int_equal(next, lengths->count);
}

static void an_automaton_that_forks_still_has_its_extreme_strings(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    term letter = range(ts, "a", "c");
    term parts[] = {star(ts, letter), word(ts, "b"), term_regex_loop(ts, letter, 20, 20)};
    automaton *strings =
        automaton_new_unweighed(*state, ts, term_regex_op(ts, REGEX_CONCAT, parts, 3), 64);
    assert_false(automaton_can_count(strings));
    assert_text(&a, ts, automaton_least(strings, &a, 24), "aaabaaaaaaaaaaaaaaaaaaaa");
    assert_text(&a, ts, automaton_greatest(strings, &a, 24), "cccbcccccccccccccccccccc");
}

static void automata_that_are_too_large_are_refused(void **state)
{
    term_store *ts = terms_new(*state);
    term huge = term_regex_loop(ts, any_char(ts), 1000000000, 1000000000);
    assert_null(automaton_new(*state, ts, huge, 64, ALPHABET_PRINTABLE));
    term parts[] = {star(ts, any_char(ts)), word(ts, "a"),
                    term_regex_loop(ts, any_char(ts), 40, 40)};
    term exponential = term_regex_op(ts, REGEX_CONCAT, parts, 3);
    assert_null(automaton_new(*state, ts, exponential, 64, ALPHABET_FULL));
}

static void a_formula_on_one_string_becomes_an_expression(void **state)
{
    term_store *ts = terms_new(*state);
    arena a = arena_in(*state);
    model *m = model_new(*state, ts);
    term x = term_var(ts, SORT_STRING, "x");
    term twice_length = term_scale(ts, num_of(2), term_length(ts, x));
    term_vec formulas = {0};
    for (string_op op = STRING_PREFIX; op <= STRING_LESS_EQUAL; op++) {
        if (string_operators[op].result != SORT_BOOL)
            continue;
        vec_push(*state, &formulas, term_string_op(ts, op, (term[]){x, quoted(ts, "bab")}, 2));
        vec_push(*state, &formulas, term_string_op(ts, op, (term[]){quoted(ts, "bab"), x}, 2));
    }
    term is_short = term_lt(ts, twice_length, term_int(ts, 7));
    vec_push(*state, &formulas, term_xor(ts, is_short, term_eq(ts, x, quoted(ts, "ab"))));
    vec_push(*state, &formulas, term_eq(ts, twice_length, term_int(ts, 5)));
    vec_each (formula, &formulas) {
        term strings = regex_of_formula(*state, ts, *formula, x);
        for (uint32_t n = 0; n < WORD_COUNT; n++) {
            model_set(m, x, nth_word(&a, n));
            assert_int_equal(regex_matches(&a, ts, strings, nth_word(&a, n)),
                             model_holds(m, *formula));
        }
    }
    term with_another = term_eq(ts, x, term_var(ts, SORT_STRING, "y"));
    assert_int_equal(regex_of_formula(*state, ts, with_another, x), NO_TERM);
}

static void deep_expressions_need_no_deep_stack(void **state)
{
    enum { DEPTH = 100000 };
    term_store *ts = terms_new(*state);
    regexes *store = regexes_new(*state);
    arena a = arena_in(*state);
    term t = word(ts, "a");
    for (int i = 0; i < DEPTH; i++)
        t = pair(ts, REGEX_CONCAT, t, range(ts, "b", "c"));
    value example;
    assert_true(regex_example(store, regex_of_term(store, ts, t), &a, &example));
    assert_int_equal(example.index, DEPTH + 1);
    assert_true(regex_matches(&a, ts, t, example));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(derivatives_agree_with_the_matcher),
        pool_test(an_automaton_lists_its_strings_in_order),
        pool_test(uniform_draws_follow_counts_and_spread_draws_do_not),
        pool_test(uniform_draws_weigh_branches_of_any_size),
        pool_test(counts_pass_64_bits),
        pool_test(wildcards_stay_printable_and_named_characters_count),
        pool_test(an_automaton_knows_what_it_leaves_out),
        pool_test(lengths_are_exact_through_cycles_and_long_counts),
        pool_test(an_automaton_that_forks_still_has_its_extreme_strings),
        pool_test(automata_that_are_too_large_are_refused),
        pool_test(a_formula_on_one_string_becomes_an_expression),
        pool_test(deep_expressions_need_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
