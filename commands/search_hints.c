#include "commands/search_hints.h"

#include "commands/command.h"
#include "formats/sonde/pattern.h"
#include "query/patterns/edges.h"
#include "smt/solver.h"
#include "terms/build.h"
#include "terms/walk.h"

enum { MAX_DOUBTED_PATTERNS = 64, HINT_TICKS = 1 << 23, MAX_TALLIED_ROWS = 100 };

static const char *written_pattern(pool *p, const term_store *ts, const phrased_formula *said)
{
    text written = text_in(p);
    value source = value_of_constant(ts, term_arg(ts, said->formula, 0));
    for (uint32_t i = 0; i < source.index; i++)
        text_add_utf8(&written, source.chars[i]);
    return text_string(&written);
}

static void write_search_hint(text *out, const char *written)
{
    text_format(out, "hint: the whole string must match %s; to search for it, write ", written);
    pattern_write_as_search(out, written);
    text_add_char(out, '\n');
}

void write_plain_search_hints(pool *p, const problem *of, text *out)
{
    pool *scratch = NULL;
    vec_each (said, &of->phrases) {
        if (said->words.kind != PHRASE_PATTERN)
            continue;
        scratch = scratch ? scratch : pool_new(p);
        const char *written = written_pattern(scratch, of->terms, said);
        if (pattern_is_plainly_search(of->terms, written, said->words.meaning))
            write_search_hint(out, written);
    }
    if (scratch)
        pool_free(scratch);
}

/* ---- The tests of patterns that could be searches ---- */

typedef struct {
    term whole, found;
    term rule;         /* the first constraint that has it */
    term lenient_rule; /* the same with all doubted tests as searches; only for a tally */
    const char *written;
    bool is_plain;  /* it has had its hint */
    term is_strict; /* a variable that picks the reading */
    uint32_t blame; /* the rows that it refused; or 1 if it has a part in the conflict */
} doubted_test;

typedef vec(doubted_test) doubted_tests;

typedef struct {
    term regex;
    const char *written;
} spelled_pattern;

typedef vec(spelled_pattern) spelled_patterns;

/* /\d/ and /^\d$/ have one expression, so it may take the rule's text to tell which was written.
 * Null if that is not known. */
static const char *spelling_in(const spelled_patterns *all, const constraint *rule, term regex)
{
    uint32_t count = 0, quoted_count = 0;
    const char *any = NULL, *quoted = NULL;
    vec_each (pattern, all) {
        if (pattern->regex != regex)
            continue;
        count++;
        any = pattern->written;
        if (rule->text && strstr(rule->text, any)) {
            quoted_count++;
            quoted = any;
        }
    }
    if (count == 1)
        return any;
    return quoted_count == 1 ? quoted : NULL;
}

static void doubt_test(pool *p, term_store *ts, doubted_test test, doubted_tests *tests)
{
    if (!test.written || pattern_is_anchored(test.written))
        return;
    term regex = term_arg(ts, test.whole, 1), search = pattern_as_search(ts, test.written);
    if (!search || search == regex)
        return;
    test.found = term_in_regex(ts, term_arg(ts, test.whole, 0), search);
    test.is_plain = pattern_is_plainly_search(ts, test.written, regex);
    vec_push(p, tests, test);
}

static doubted_tests doubted_tests_of(pool *p, const problem *of)
{
    term_store *ts = of->terms;
    spelled_patterns patterns = {0};
    vec_each (said, &of->phrases)
        if (said->words.kind == PHRASE_PATTERN)
            vec_push(p, &patterns,
                     (spelled_pattern){said->words.meaning, written_pattern(p, ts, said)});
    doubted_tests tests = {0};
    walker w = walker_in(p, ts);
    for (uint32_t i = 0; patterns.count > 0 && i < of->constraints.count; i++) {
        const constraint *rule = &of->constraints.items[i];
        walker_add(&w, rule->formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            if (!is_pattern_test(ts, t) || tests.count == MAX_DOUBTED_PATTERNS)
                continue;
            env_charge(p->env, patterns.count);
            const char *written = spelling_in(&patterns, rule, term_arg(ts, t, 1));
            doubt_test(p, ts, (doubted_test){t, .rule = rule->formula, .written = written}, &tests);
        }
    }
    return tests;
}

/* Once for each pattern, however many elements it tests. */
static void write_hints_of(const doubted_tests *tests, uint32_t least_blame, text *out)
{
    vec_each (test, tests) {
        bool is_new = !test->is_plain && test->blame >= least_blame;
        for (const doubted_test *earlier = tests->items; is_new && earlier < test; earlier++)
            is_new = earlier->blame < least_blame || strcmp(earlier->written, test->written) != 0;
        if (is_new)
            write_search_hint(out, test->written);
    }
}

/* ---- Conflicts ---- */

static solver *solver_with_doubts(pool *p, const problem *of, const doubted_tests *tests)
{
    term_store *ts = of->terms;
    substitution either = substitution_in(p, ts);
    vec_each (test, tests) {
        test->is_strict = term_var(ts, SORT_BOOL, "strict");
        substitution_bind(&either, test->whole,
                          term_ite(ts, test->is_strict, test->whole, test->found));
    }
    solver *s = solver_new(p, ts);
    solver_limit_work(s, HINT_TICKS);
    vec_each (c, &of->constraints)
        solver_assert(s, substitute(&either, c->formula));
    return s;
}

/* Those that are blamed are read as searches, and the others as they stand. */
static answer check_blame(pool *p, solver *s, term_store *ts, const doubted_tests *tests)
{
    term_vec assumed = {0};
    vec_each (test, tests)
        vec_push(p, &assumed, term_signed(ts, test->is_strict, test->blame == 0));
    return solver_check(s, assumed.items, assumed.count);
}

void write_conflict_search_hints(pool *parent, const problem *of, text *out)
{
    pool *p = pool_new(parent);
    doubted_tests tests = doubted_tests_of(p, of);
    solver *s = tests.count > 0 ? solver_with_doubts(p, of, &tests) : NULL;
    work_quota quota = quota_of(p->env, 4 * HINT_TICKS);
    answer found = ANSWER_UNKNOWN;
    for (bool is_blaming = s != NULL; is_blaming && !quota_is_spent(p->env, quota);) {
        found = check_blame(p, s, of->terms, &tests);
        is_blaming = false;
        for (uint32_t i = 0; found == ANSWER_UNSAT && i < solver_core(s)->count; i++) {
            vec_each (test, &tests) {
                if (test->is_strict != solver_core(s)->items[i])
                    continue;
                test->blame = 1;
                is_blaming = true;
            }
        }
    }
    vec_each (test, &tests) {
        if (found != ANSWER_SAT || test->blame == 0 || quota_is_spent(p->env, quota))
            continue;
        test->blame = 0;
        if (check_blame(p, s, of->terms, &tests) != ANSWER_SAT)
            test->blame = 1;
    }
    if (found == ANSWER_SAT)
        write_hints_of(&tests, 1, out);
    pool_free(p);
}

/* ---- The user's rows ---- */

struct search_tally {
    pool *pool;
    const problem *problem;
    doubted_tests tests;
    model *model; /* it and the tests are made at the first bad row */
    uint32_t rows;
};

search_tally *search_tally_new(pool *p, const problem *of)
{
    search_tally *t = pool_make(p, search_tally);
    *t = (search_tally){.pool = p, .problem = of};
    return t;
}

static void start_tally(search_tally *t)
{
    t->tests = doubted_tests_of(t->pool, t->problem);
    t->model = model_new(t->pool, t->problem->terms);
    substitution as_searches = substitution_in(t->pool, t->problem->terms);
    vec_each (test, &t->tests)
        substitution_bind(&as_searches, test->whole, test->found);
    vec_each (test, &t->tests)
        test->lenient_rule = substitute(&as_searches, test->rule);
}

void search_tally_add(search_tally *t, const value *row, const bool *known, bool is_bad)
{
    if (t->rows == MAX_TALLIED_ROWS)
        return;
    t->rows++;
    if (!is_bad)
        return;
    if (!t->model)
        start_tally(t);
    model_clear(t->model);
    for (uint32_t i = 0; i < t->problem->fields.count; i++) {
        const field *f = &t->problem->fields.items[i];
        for (uint32_t k = f->slot; known[i] && k < f->slot + f->slot_count; k++)
            model_set(t->model, t->problem->slots.items[k].variable, row[k]);
    }
    vec_each (test, &t->tests)
        if (!model_holds(t->model, test->whole) && model_holds(t->model, test->found) &&
            !model_holds(t->model, test->rule) && model_holds(t->model, test->lenient_rule))
            test->blame++;
}

void search_tally_write_hints(const search_tally *t, text *out)
{
    write_hints_of(&t->tests, t->rows / 2 + 1, out);
}

void note_hints(session *s, text *lines)
{
    s->hints.pool = s->pool;
    text_add(&s->hints, text_string(lines));
    note_each_line(s, text_string(lines));
}
