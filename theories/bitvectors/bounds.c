/* Comparisons with constants. A path condition tests a few words against many, often at offsets.
 *
 * Each such test says that the word is in a run of values, which may wrap around. Stated so, it
 * needs no adder, and all the facts about one word can be merged.
 */
#include "analysis/intervals.h"
#include "base/num_bits.h"
#include "base/sort.h"
#include "checkers/formulas/formulas.h"
#include "terms/build.h"
#include "theories/bitvectors/rewrite.h"
#include "theories/certify.h"

#include <assert.h>

/* From `low` upwards to `high`, through zero if that is the lesser. */
typedef struct {
    term word;
    num low, high;
} wrapped_run;

/* False unless the formula compares a word with a constant. */
static bool read_run(bits_rewriter *r, term atom, wrapped_run *run)
{
    const term_store *ts = r->terms;
    if (!term_compares_bits(ts, atom))
        return false;
    const term *sides = term_args(ts, atom);
    bool is_lower_bound = bits_are_known(ts, sides[0]);
    if (!is_lower_bound && !bits_are_known(ts, sides[1]))
        return false;
    num limit = term_number_value(ts, sides[!is_lower_bound]);
    *run = (wrapped_run){sides[is_lower_bound], limit, limit};
    uint32_t width = term_width(ts, run->word);
    if (kind_of(ts, atom) == TERM_EQ)
        return true;
    if (width > 62 && !num_can_be_big())
        return false;
    bool is_signed = term_data(ts, atom) == BITS_SLE;
    num least = is_signed ? num_shift_left(&r->numbers, NUM_ONE, width - 1) : NUM_ZERO;
    if (is_lower_bound)
        run->high = num_wrap(&r->numbers, num_sub(&r->numbers, least, NUM_ONE), width);
    else
        run->low = least;
    return true;
}

term word_is_between(term_store *ts, term word, num low, num high)
{
    term first = term_bits(ts, term_width(ts, word), low);
    term last = term_bits(ts, term_width(ts, word), high);
    if (first == last)
        return term_eq(ts, word, first);
    term above = term_bits_op(ts, BITS_ULE, first, word);
    return term_and(ts, above, term_bits_op(ts, BITS_ULE, word, last));
}

static term is_in_run(bits_rewriter *r, wrapped_run run)
{
    arena *a = &r->numbers;
    if (!num_less(run.high, run.low))
        return word_is_between(r->terms, run.word, run.low, run.high);
    num first_out = num_add(a, run.high, NUM_ONE), last_out = num_sub(a, run.low, NUM_ONE);
    if (num_less(last_out, first_out))
        return TRUE_TERM;
    return term_not(r->terms, word_is_between(r->terms, run.word, first_out, last_out));
}

term rewrite_order(bits_rewriter *r, term order)
{
    const term_store *ts = r->terms;
    arena *a = &r->numbers;
    wrapped_run run;
    if (!read_run(r, order, &run))
        return order;
    num offset;
    term base = without_offset(ts, run.word, &offset);
    if (base == NO_TERM || base == run.word)
        return order;
    uint32_t width = term_width(ts, base);
    run = (wrapped_run){base, num_sub(a, run.low, offset), num_sub(a, run.high, offset)};
    if (term_is_bits_op(ts, run.word, BITS_NOT))
        run = (wrapped_run){term_arg(ts, run.word, 0), num_bit_not(a, run.high),
                            num_bit_not(a, run.low)};
    return is_in_run(
        r, (wrapped_run){run.word, num_wrap(a, run.low, width), num_wrap(a, run.high, width)});
}

/* ---- Merging facts ---- */

/* Each further one would cost time for all those before it. */
enum { MAX_RUNS = 16 };

typedef struct {
    term word;
    interval_set values;
    term_vec sources; /* the facts that say so; only in builds with assertions */
} bounded_word;

static interval_set closed_interval(arena *a, num low, num high)
{
    return intervals_of(a, (interval){low, high, END_CLOSED, END_CLOSED}, true);
}

/* The result may have numbers that are too wide for the word, or negative. */
static bool read_values(bits_rewriter *r, term formula, bool may_be_pair, bounded_word *result)
{
    const term_store *ts = r->terms;
    arena *a = &r->numbers;
    bool is_negated = kind_of(ts, formula) == TERM_NOT;
    term t = is_negated ? term_arg(ts, formula, 0) : formula;
    wrapped_run run;
    bounded_word other;
    if (read_run(r, t, &run)) {
        bool wraps = num_less(run.high, run.low);
        is_negated ^= wraps;
        result->word = run.word;
        result->values =
            wraps ? closed_interval(a, num_add(a, run.high, NUM_ONE), num_sub(a, run.low, NUM_ONE))
                  : closed_interval(a, run.low, run.high);
    } else if (may_be_pair && kind_of(ts, t) == TERM_AND && term_arity(ts, t) == 2 &&
               read_values(r, term_arg(ts, t, 0), false, result) &&
               read_values(r, term_arg(ts, t, 1), false, &other) && other.word == result->word) {
        result->values = intervals_intersect(a, result->values, other.values);
    } else {
        return false;
    }
    if (is_negated)
        result->values = intervals_complement(a, result->values, true);
    return true;
}

static void state_values(bits_rewriter *r, bounded_word known, term_vec *facts)
{
    term_store *ts = r->terms;
    arena *a = &r->numbers;
    num top = num_wrap(a, NUM_MINUS_ONE, term_width(ts, known.word));
    interval_set values = intervals_intersect(a, known.values, closed_interval(a, NUM_ZERO, top));
    if (values.count == 0) {
        vec_push(r->pool, facts, FALSE_TERM);
        return;
    }
    interval hull = intervals_hull(values);
    vec_push(r->pool, facts, word_is_between(ts, known.word, hull.low, hull.high));
    for (uint32_t i = 1; i < values.count; i++) {
        term is_in_gap =
            word_is_between(ts, known.word, num_add(a, values.items[i - 1].high, NUM_ONE),
                            num_sub(a, values.items[i].low, NUM_ONE));
        vec_push(r->pool, facts, term_not(ts, is_in_gap));
    }
}

static void replace_bounds(bits_rewriter *r, bounded_word *known, term_vec *facts)
{
    uint32_t first = facts->count;
    state_values(r, *known, facts);
    assert(facts_are_equivalent(r->terms, known->sources.items, known->sources.count,
                                facts->items + first, facts->count - first));
    (void)first;
    CERTIFY(vec_free(pool_annex(r->pool), &known->sources));
}

static int by_word(const void *a, const void *b, void *context)
{
    (void)context;
    term first = ((const bounded_word *)a)->word, second = ((const bounded_word *)b)->word;
    return (first > second) - (first < second);
}

void merge_bit_bounds(bits_rewriter *r, term_vec *facts)
{
    const term_store *ts = r->terms;
    vec(bounded_word) words = {0};
    map index_of = {0};
    term_vec others = {0};
    arena_clear(&r->numbers);
    vec_each (fact, facts) {
        bounded_word read = {0};
        env_charge(r->pool->env, 4);
        bool is_bound = read_values(r, *fact, true, &read) && term_width(ts, read.word) > 1 &&
                        (num_can_be_big() || term_width(ts, read.word) <= 62);
        uint32_t at = is_bound ? map_get(&index_of, read.word) : MAP_NONE;
        if (!is_bound || (at != MAP_NONE && words.items[at].values.count > MAX_RUNS)) {
            vec_push(r->pool, &others, *fact);
            continue;
        }
        if (at == MAP_NONE) {
            at = words.count;
            map_put(r->pool, &index_of, read.word, at);
            vec_push(r->pool, &words, read);
        } else {
            words.items[at].values =
                intervals_intersect(&r->numbers, words.items[at].values, read.values);
        }
        CERTIFY(vec_push(pool_annex(r->pool), &words.items[at].sources, *fact));
    }
    sort_items(r->pool, words.items, words.count, sizeof *words.items, by_word, NULL);
    facts->count = 0;
    vec_each (known, &words)
        replace_bounds(r, known, facts);
    vec_append(r->pool, facts, others.items, others.count);
    for (uint32_t i = 0; i < facts->count; i++) {
        if (facts->items[i] == FALSE_TERM) { /* so the rest need no circuits */
            facts->items[0] = FALSE_TERM;
            facts->count = 1;
        }
    }
    vec_free(r->pool, &others);
    vec_free(r->pool, &words);
    map_free(r->pool, &index_of);
}
