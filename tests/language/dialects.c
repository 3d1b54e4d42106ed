/* The reader of patterns as another front end calls it: ECMAScript's syntax, and searches. */
#include "base/random.h"
#include "formats/patterns/pattern.h"
#include "terms/strings.h"
#include "terms/strings/regex.h"
#include "tests/language/support.h"

typedef struct {
    term_store *terms;
    const char *source;
    bool is_search;
    lowered_pattern read;
} pattern_attempt;

static void attempt_pattern(void *argument)
{
    pattern_attempt *a = argument;
    a->read = pattern_read(a->terms, scanner_of_utf8(a->source, strlen(a->source)),
                           (pattern_options){DIALECT_ECMASCRIPT, .is_search = a->is_search});
}

static lowered_pattern read_ecmascript(term_store *ts, const char *source, bool is_search)
{
    pattern_attempt a = {ts, source, .is_search = is_search};
    if (!env_protect(ts->env, attempt_pattern, &a))
        fail_msg("%s\n%s", source, ts->env->failure.message);
    return a.read;
}

static bool is_found(pool *p, const char *source, const char *subject)
{
    term_store *ts = terms_new(p);
    index_vec chars = {0};
    for (scanner s = scanner_of_utf8(subject, strlen(subject)); s.at < s.end;)
        vec_push(p, &chars, scanner_take_character(&s));
    arena scratch = arena_in(p);
    term regex = read_ecmascript(ts, source, true).regex;
    return regex_matches(&scratch, ts, regex, value_string(chars.items, chars.count));
}

static void a_search_has_the_meaning_that_ecmascript_gives_it(void **state)
{
    static const struct {
        const char *source, *found, *missed;
    } cases[] = {
        {"\\d", "a\n1b", "ab"},
        {"^https?:", "http://x", " http:"},
        {"\\.pdf$", "a.pdf", "a.pdf\n"},
        {"^a|b$", "xb", "bxa"},
        {"(?:^|,)x", "a,x", "ax"},
        {"\\bcat\\b", "a cat.", "concat"},
        {"(?<!\\d)5", "15 5", "15"},
        {"^\\s$", "\xe2\x80\x89", "\xc2\x85"},
        {"^\\S$", "\xc2\x85", "\xc2\xa0"},
        {"^.$", "\xf0\x9f\x98\x80", "\r"},
        {"^.$", "\t", "\xe2\x80\xa8"},
        {"^\\cJ\\ci$", "\n\t", "cJci"},
        {"^[^\\0]$", "0", ""},
        {"^[^]$", "\n", "ab"},
        {"[]|a", "a", "]"},
        {"^[\\b]$", "\b", "b"},
        {"^[\\uD83D\\uDE00-\\u{10FFFF}]$", "\xf0\x9f\x98\x81", "a"},
        {"^\\/\\-\\_\\$$", "/-_$", "/-_"},
        {"^{a}{,2}$", "{a}{,2}", "{a}"},
        {"^[[:a:]]$", ":]", "a"},
        {"^[\\w-.]+$", "a-.", ","},
        {"^(?<year>\\p{Nd})$", "\xd9\xa3", "x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!is_found(*state, cases[i].source, cases[i].found) ||
            is_found(*state, cases[i].source, cases[i].missed))
            fail_msg("%s", cases[i].source);
}

static void add_random_pattern(text *out, rng *random, uint32_t depth)
{
    static const char *const atoms[] = {"a", "-", "b*", ".", "[ab]?", "^", "$", "\\b", "\\B"};
    static const char *const openers[] = {"(", "(", "(?=", "(?!", "(?<=", "(?<!"};
    static const char *const closers[] = {")", ")*", ")?", "|a)", "){2}"};
    for (uint64_t left = 1 + rng_below(random, 3); left > 0; left--) {
        if (depth == 0 || rng_flip(random)) {
            text_add(out, atoms[rng_below(random, COUNT_OF(atoms))]);
            continue;
        }
        text_add(out, openers[rng_below(random, COUNT_OF(openers))]);
        add_random_pattern(out, random, depth - 1);
        text_add(out, closers[rng_below(random, COUNT_OF(closers))]);
    }
}

static void a_search_is_a_whole_match_with_anything_around_it(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        pool *p = pool_new(*state);
        term_store *ts = terms_new(p);
        rng random = rng_seeded(seed, 0);
        text sought = text_in(p), padded = text_in(p);
        add_random_pattern(&sought, &random, 2);
        text_format(&padded, "[^]*(?:%s)[^]*", text_string(&sought));
        regexes *s = regexes_new(p);
        lowered_pattern search = read_ecmascript(ts, text_string(&sought), true);
        regex found = regex_of_term(s, ts, search.regex);
        regex whole = regex_of_term(s, ts, read_ecmascript(ts, text_string(&padded), false).regex);
        if (regex_search(s, regex_mismatch(s, found, whole)).found ||
            (search.example && !regex_accepts(s, found, value_of_constant(ts, search.example))))
            fail_msg("%s", text_string(&sought));
        pool_free(p);
    }
}

static void what_cannot_be_read_is_refused_at_its_place(void **state)
{
    static const struct {
        const char *source, *words;
        uint32_t column;
    } cases[] = {
        {"(a)\\1", "back-references", 4},
        {"a\\", "backslash", 2},
        {"a\\A", "unknown escape", 2},
        {"[a-", "has no ']'", 1},
        {"a\\p{Elvish}", "unknown Unicode property", 2},
        {"\\p{L", "in braces", 1},
        {"a^*", "nothing to repeat", 3},
        {"x(?:(?=.{20}a).)*y", "too many states", 5},
    };
    pool *p = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pattern_attempt a = {terms_new(p), cases[i].source, .is_search = true};
        assert_false(env_protect(p->env, attempt_pattern, &a));
        assert_non_null(strstr(p->env->failure.message, cases[i].words));
        assert_int_equal(p->env->failure.where.column, cases[i].column);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(a_search_has_the_meaning_that_ecmascript_gives_it),
        pool_test(a_search_is_a_whole_match_with_anything_around_it),
        pool_test(what_cannot_be_read_is_refused_at_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
