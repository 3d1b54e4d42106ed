#include "sampler/bits/words.h"

#include "base/num_bits.h"
#include "smt/bridge/sums.h"
#include "terms/build.h"

enum { MAX_DISTINCT = 256 }; /* operands, which are compared in pairs */

/* ---- Variables ---- */

/* With a sign, the word is the two's complement with its highest bit flipped. The bounds stay among
 * the formulas. */
static bool bind_word(restatement *r, term_map *hidden, term variable, substitution *s)
{
    term_store *ts = r->terms;
    arena a = arena_in(s->pool);
    num low, high;
    if (!stated_bounds(r, variable, &low, &high))
        return false;
    bool is_signed = num_sign(low) < 0;
    uint32_t width = num_bits(num_max(num_max(high, num_bit_not(&a, low)), NUM_ONE));
    if (width >= MAX_WORD_BITS)
        return false;
    term code = term_var(ts, sort_bits(ts, width + is_signed), NULL);
    term number = term_bits_to_int(ts, code);
    if (is_signed)
        number = term_add(ts, number,
                          term_number(ts, SORT_INT, num_shift_left(&a, NUM_MINUS_ONE, width)));
    substitution_bind(s, variable, number);
    vec_push(r->pool, &r->variables, code);
    if (is_hidden(r, variable))
        term_map_set(r->pool, hidden, code, true);
    return true;
}

bool restate_as_words(restatement *r, term_map *hidden, word_translator *w)
{
    term_store *ts = r->terms;
    bool has_integer = false;
    vec_each (variable, &r->variables) {
        sort s = sort_of(ts, *variable);
        has_integer |= s == SORT_INT;
        if (s != SORT_INT && s != SORT_BOOL && !sort_is_bits(ts, s))
            return false;
    }
    if (has_integer)
        restate_with_bounds(r);
    substitution words = substitution_in(r->pool, ts);
    for (uint32_t i = 0, count = r->variables.count; i < count; i++)
        if (sort_of(ts, r->variables.items[i]) == SORT_INT &&
            !bind_word(r, hidden, r->variables.items[i], &words))
            return false;
    if (has_integer)
        restate_by(r, &words);
    *w = (word_translator){r->pool, ts, bits_rewriter_in(r->pool, ts),
                           .walk = walker_in(r->pool, ts)};
    w->bridge = bridge_new(r->pool, ts, &w->rewriter);
    return true;
}

/* ---- Terms ---- */

static term translate_pairs(word_translator *w, term distinct)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, distinct);
    w->operands.count = 0;
    for (uint32_t i = 1; i < term_arity(ts, distinct); i++)
        for (uint32_t j = 0; j < i; j++)
            vec_push(w->pool, &w->operands,
                     term_not(ts, bridge_term(w->bridge, term_eq(ts, args[j], args[i]))));
    return term_all(ts, w->operands.items, w->operands.count);
}

/* The bridge leaves sums without a word to arithmetic, so a choice of constants is given one. */
static term translate_choice(word_translator *w, term choice)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, choice);
    term bit = term_ite(ts, args[0], term_bits(ts, 1, NUM_ONE), term_bits(ts, 1, NUM_ZERO));
    term step = term_sub(ts, args[1], args[2]);
    return term_add(ts, args[2], term_mul(ts, step, term_bits_to_int(ts, bit)));
}

static term translate_one(word_translator *w, term original)
{
    term_store *ts = w->terms;
    if (term_arity(ts, original) == 0)
        return original;
    w->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, original); i++)
        vec_push(w->pool, &w->operands, term_map_get(&w->images, term_arg(ts, original, i), 0));
    term t = term_rebuild(ts, original, w->operands.items);
    if (kind_of(ts, t) == TERM_DISTINCT && term_arity(ts, t) <= MAX_DISTINCT)
        return translate_pairs(w, t);
    if (kind_of(ts, t) == TERM_ITE && sort_of(ts, t) == SORT_INT &&
        term_is_constant(ts, term_arg(ts, t, 1)) && term_is_constant(ts, term_arg(ts, t, 2)))
        return translate_choice(w, t);
    return bridge_term(w->bridge, t);
}

term word_translate(word_translator *w, term root)
{
    walker_add(&w->walk, root);
    for (term t; (t = walker_next(&w->walk)) != NO_TERM; env_charge(w->pool->env, 8))
        term_map_set(w->pool, &w->images, t, translate_one(w, t));
    return term_map_get(&w->images, root, root);
}

term word_bits_of(word_translator *w, term t)
{
    term_store *ts = w->terms;
    sort s = sort_of(ts, t);
    if (s == SORT_BOOL || sort_is_bits(ts, s))
        return word_translate(w, t);
    if (s != SORT_INT)
        return NO_TERM;
    word_sum sum = read_word_sum(w->bridge, word_translate(w, t), NO_TERM);
    if (sum.rest != NO_TERM)
        return NO_TERM;
    if (num_sign(sum.low) < 0)
        sum = word_sum_plus(w->bridge, sum, num_neg(&w->bridge->numbers, sum.low));
    uint32_t width = num_bits(num_max(sum.high, NUM_ONE));
    return width > MAX_WORD_BITS ? NO_TERM : word_sum_bits(w->bridge, sum, width);
}
