#include "theories/strings/preference.h"

#include "base/formula.h"
#include "terms/build.h"

struct string_preference {
    pool *pool;
    term_store *terms;
    index_vec alphabets[ALPHABET_FULL]; /* as the parts of a set in regex.h */
    term_vec spelt_out;                 /* the literals that are formulas */
};

/* Returns the set of the characters that the operands of a term name. */
static regex read_operands(string_preference *p, regexes *s, term t)
{
    term_store *ts = p->terms;
    regex named = NO_STRING;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        regex strings = NO_REGEX;
        if (sort_of(ts, operand) == SORT_REGEX) {
            strings = regex_of_term(s, ts, operand);
        } else if (kind_of(ts, operand) == TERM_STRING) {
            value literal = value_of_constant(ts, operand);
            strings = regex_literal(s, literal);
            if (is_formula(literal.chars, literal.index))
                vec_push(p->pool, &p->spelt_out, operand);
        }
        if (strings != NO_REGEX)
            named = regex_or(s, named, named_characters(s, strings));
    }
    return named;
}

string_preference *preference_new(pool *p, term_store *ts, const term *constraints, uint32_t count)
{
    string_preference *made = pool_make(p, string_preference);
    *made = (string_preference){.pool = p, .terms = ts};
    regexes *s = regexes_new(pool_new(p));
    regex named = NO_STRING;
    walker w = walker_in(s->pool, ts);
    for (uint32_t i = 0; i < count; i++) {
        walker_add(&w, constraints[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            if (sort_of(ts, t) != SORT_REGEX)
                named = regex_or(s, named, read_operands(made, s, t));
    }
    for (alphabet_choice rank = 0; rank < ALPHABET_FULL; rank++) {
        const regex_node *set = regex_at(s, alphabet_characters(s, rank, named));
        vec_append(p, &made->alphabets[rank], set->parts, set->part_count);
    }
    pool_free(s->pool);
    return made;
}

bool is_plain_string(const env *e, value string)
{
    for (uint32_t i = 0; i < string.index; i++)
        if (string.chars[i] < ' ' || string.chars[i] > '~')
            return false;
    return !e->options.avoids_formulas || !is_formula(string.chars, string.index);
}

bool is_unwanted_formula(const string_preference *p, value string)
{
    if (!p->pool->env->options.avoids_formulas || !is_formula(string.chars, string.index))
        return false;
    vec_each (literal, &p->spelt_out) {
        value named = value_of_constant(p->terms, *literal);
        if (named.index == string.index &&
            memcmp(named.chars, string.chars, string.index * sizeof *string.chars) == 0)
            return false;
    }
    return true;
}

static bool set_has(const index_vec *flips, uint32_t c)
{
    uint32_t passed = 0;
    while (passed < flips->count && flips->items[passed] <= c)
        passed++;
    return passed % 2 == 1;
}

alphabet_choice preference_rank(const string_preference *p, value string)
{
    alphabet_choice rank = is_unwanted_formula(p, string) ? ALPHABET_FULL : ALPHABET_PRINTABLE;
    for (uint32_t i = 0; i < string.index; i++)
        while (rank < ALPHABET_FULL && !set_has(&p->alphabets[rank], string.chars[i]))
            rank++;
    return rank;
}

/* ---- As terms ---- */

static term range_term(term_store *ts, uint32_t low, uint32_t high)
{
    term ends[] = {term_string(ts, &low, 1), term_string(ts, &high, 1)};
    return term_regex_op(ts, REGEX_RANGE, ends, 2);
}

static term either(term_store *ts, term a, term b)
{
    return term_regex_op(ts, REGEX_UNION, (term[]){a, b}, 2);
}

static term without(term_store *ts, term a, term b)
{
    return term_regex_op(ts, REGEX_DIFFERENCE, (term[]){a, b}, 2);
}

static term followed(term_store *ts, term a, term b)
{
    return term_regex_op(ts, REGEX_CONCAT, (term[]){a, b}, 2);
}

static term repeated(term_store *ts, term a)
{
    return term_regex_op(ts, REGEX_STAR, &a, 1);
}

static term one_of(term_store *ts, const char *characters)
{
    term set = term_regex_op(ts, REGEX_NONE, NULL, 0);
    for (const char *c = characters; *c; c++)
        set = either(ts, set, range_term(ts, (uint32_t)*c, (uint32_t)*c));
    return set;
}

/* What `is_formula` accepts, and signed numbers with an exponent. */
static term formulas(term_store *ts)
{
    term digit = range_term(ts, '0', '9');
    term digits = followed(ts, digit, repeated(ts, digit));
    term area_code = followed(ts, one_of(ts, "("), followed(ts, digits, one_of(ts, ")")));
    term number =
        followed(ts, one_of(ts, "+-"), repeated(ts, either(ts, digit, one_of(ts, ".,/ "))));
    term phone =
        followed(ts, one_of(ts, "+"),
                 repeated(ts, either(ts, area_code, either(ts, digit, one_of(ts, "./ -")))));
    term risky = followed(ts, one_of(ts, "=@+-\t\r"), term_regex_op(ts, REGEX_ALL, NULL, 0));
    term run = without(ts, risky, either(ts, number, phone));
    return followed(ts, repeated(ts, one_of(ts, " \n")), run);
}

static term words_over(const string_preference *p, alphabet_choice alphabet)
{
    term_store *ts = p->terms;
    const index_vec *flips = &p->alphabets[alphabet];
    term set = term_regex_op(ts, REGEX_NONE, NULL, 0);
    for (uint32_t i = 0; i < flips->count; i += 2)
        set = either(ts, set, range_term(ts, flips->items[i], flips->items[i + 1] - 1));
    return repeated(ts, set);
}

term preference_alphabet(const string_preference *p, term string, alphabet_choice alphabet)
{
    if (alphabet == ALPHABET_FULL)
        return TRUE_TERM;
    return term_in_regex(p->terms, string, words_over(p, alphabet));
}

term preference_constraint(const string_preference *p, term string, alphabet_choice rank)
{
    term_store *ts = p->terms;
    if (rank == ALPHABET_FULL || !ts->env->options.avoids_formulas)
        return preference_alphabet(p, string, rank);
    term unwanted = formulas(ts);
    vec_each (literal, &p->spelt_out)
        unwanted = without(ts, unwanted, term_regex_op(ts, REGEX_OF_STRING, literal, 1));
    return term_in_regex(ts, string, without(ts, words_over(p, rank), unwanted));
}
