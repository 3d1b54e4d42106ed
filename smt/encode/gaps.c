/* The gaps in the domains of integers, which arithmetic needs in order to count the values that are
 * left for a `distinct`. They only repeat what the clauses say. */
#include "base/sort.h"
#include "smt/engine.h"

enum {
    VALUES_PER_OPERAND = 8,     /* a variable with more will hardly run out of them */
    MOST_EVALUATIONS = 1 << 16, /* of comparisons, for one batch of formulas */
    MOST_SUBTERMS = 256,        /* of such a comparison, read as a tree */
};

/* ---- Equations ---- */

/* If the formula is `x = c` for an integer that arithmetic has, returns `x`; else NO_TERM. */
static term subject_of_equation(const engine *e, term formula, num *value)
{
    const term_store *ts = e->terms;
    if (kind_of(ts, formula) != TERM_EQ)
        return NO_TERM;
    const term *sides = term_args(ts, formula);
    bool number_first = kind_of(ts, sides[0]) == TERM_NUMBER;
    term subject = sides[number_first], number = sides[!number_first];
    if (kind_of(ts, number) != TERM_NUMBER || sort_of(ts, number) != SORT_INT ||
        sort_of(ts, subject) != SORT_INT || !scoped_has(&e->leaves, subject))
        return NO_TERM;
    *value = term_number_value(ts, number);
    return subject;
}

void note_excluded_value(engine *e, term equation, literal holds)
{
    num value;
    term subject = subject_of_equation(e, equation, &value);
    if (subject != NO_TERM)
        arith_note_not_equal(e->arith, negate(holds), scoped_get(&e->leaves, subject), value);
}

static int by_size(const void *x, const void *y, void *context)
{
    (void)context;
    return num_compare(*(const num *)x, *(const num *)y);
}

void note_alternatives(engine *e, term disjunction, literal holds)
{
    vec(num) values = {0};
    term subject = NO_TERM;
    uint32_t count = term_arity(e->terms, disjunction);
    for (uint32_t i = 0; i < count; i++) {
        num value;
        term own = subject_of_equation(e, term_arg(e->terms, disjunction, i), &value);
        if (own == NO_TERM || (i > 0 && own != subject))
            break;
        subject = own;
        vec_push(e->pool, &values, value);
    }
    if (values.count == count) {
        sort_items(e->pool, values.items, count, sizeof(num), by_size, NULL);
        arith_note_one_of(e->arith, holds, scoped_get(&e->leaves, subject), values.items, count);
    }
    vec_free(e->pool, &values);
}

/* ---- Comparisons such as `weekday(d) <= 5`, by trying each value ---- */

void note_remainder_test(engine *e, term comparison)
{
    vec_each (part, &e->sum.parts) {
        if (kind_of(e->terms, part->leaf) == TERM_MOD) {
            vec_push(e->pool, &e->remainder_tests, comparison);
            return;
        }
    }
}

/* The one variable of a small term of plain arithmetic, or NO_TERM. */
static term only_variable(const term_store *ts, term root)
{
    term found = NO_TERM, queue[MOST_SUBTERMS] = {root};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        term t = queue[next];
        if (!term_is_basic(ts, t) || count + term_arity(ts, t) > MOST_SUBTERMS ||
            (kind_of(ts, t) == TERM_VAR && found != NO_TERM && found != t))
            return NO_TERM;
        found = kind_of(ts, t) == TERM_VAR ? t : found;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            queue[count++] = term_arg(ts, t, i);
    }
    return found;
}

static void note_runs(engine *e, model *m, term comparison, term x, value_run all)
{
    bool was_true = false;
    for (int64_t first = all.first, at = all.first; at <= all.last + 1; at++) {
        model_clear(m);
        model_set(m, x, value_number(num_of(at)));
        bool is_true = model_holds(m, comparison);
        if (at > first && (is_true != was_true || at > all.last)) {
            arith_note_gap(e->arith, negate_if(known_literal(e, comparison), was_true),
                           scoped_get(&e->leaves, x), (value_run){first, at - 1});
            first = at;
        }
        was_true = is_true;
    }
}

void note_remainder_gaps(engine *e)
{
    if (e->distincts.count == 0 || e->remainder_tests_seen == e->remainder_tests.count)
        return;
    int64_t most = 0, allowance = MOST_EVALUATIONS;
    vec_each (distinct, &e->distincts)
        most = term_arity(e->terms, *distinct) > most ? term_arity(e->terms, *distinct) : most;
    pool *scratch = pool_new(e->pool);
    model *m = model_new(scratch, e->terms);
    while (e->remainder_tests_seen < e->remainder_tests.count) {
        term comparison = e->remainder_tests.items[e->remainder_tests_seen++];
        term x = only_variable(e->terms, comparison);
        value_run all;
        if (allowance < 0 || x == NO_TERM || sort_of(e->terms, x) != SORT_INT ||
            !scoped_has(&e->leaves, x) ||
            !arith_usual_values(e->arith, encode_sum(e, x, NO_TERM), &all) ||
            all.last - all.first > VALUES_PER_OPERAND * most)
            continue;
        note_runs(e, m, comparison, x, all);
        allowance -= all.last - all.first + 1;
    }
    pool_free(scratch);
}
