#include "theories/strings/preference.h"

#include "analysis/pattern_tree.h"
#include "base/formula.h"
#include "theories/strings/regular.h"

struct string_preference {
    pool *pool;
    term_store *terms;
    index_vec alphabets[ALPHABET_FULL]; /* as the parts of a set in regex.h */
    term_vec spelt_out;                 /* the literals that are formulas */
};

static void read_operands(string_preference *p, character_names *names, term t)
{
    term_store *ts = p->terms;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = term_arg(ts, t, i);
        if (kind_of(ts, operand) == TERM_STRING &&
            is_formula(term_string_chars(ts, operand), term_data(ts, operand)))
            vec_push(p->pool, &p->spelt_out, operand);
        if (kind_of(ts, operand) == TERM_STRING || kind_of(ts, operand) == TERM_REGEX_OP)
            names_add(names, ts, operand);
    }
}

string_preference *preference_new(pool *p, term_store *ts, const term *constraints, uint32_t count)
{
    string_preference *made = pool_make(p, string_preference);
    *made = (string_preference){.pool = p, .terms = ts};
    regexes *s = regexes_new(pool_new(p));
    character_names names = {.store = s};
    walker w = walker_in(s->pool, ts);
    for (uint32_t i = 0; i < count; i++) {
        walker_add(&w, constraints[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            if (sort_of(ts, t) != SORT_REGEX)
                read_operands(made, &names, t);
    }
    for (alphabet_choice rank = 0; rank < ALPHABET_FULL; rank++) {
        const regex_node *set = regex_at(s, alphabet_characters(&names, rank));
        vec_append(p, &made->alphabets[rank], set->parts, set->part_count);
    }
    pool_free(s->pool);
    return made;
}

const index_vec *preference_characters(const string_preference *p)
{
    return &p->alphabets[ALPHABET_PRINTABLE];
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

static bool set_has(const index_vec *set, uint32_t c)
{
    return character_set_has(set->items, set->count, c);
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
        set = either(ts, set, term_regex_range(ts, (uint32_t)*c, (uint32_t)*c));
    return set;
}

term spreadsheet_formulas(term_store *ts)
{
    term digit = term_regex_range(ts, '0', '9');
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

term preference_words(const string_preference *p, alphabet_choice alphabet)
{
    if (alphabet == ALPHABET_FULL)
        return term_regex_op(p->terms, REGEX_ALL, NULL, 0);
    return words_over(p->terms, &p->alphabets[alphabet]);
}

term preference_constraint(const string_preference *p, term string, alphabet_choice rank)
{
    term_store *ts = p->terms;
    if (rank == ALPHABET_FULL || !ts->env->options.avoids_formulas)
        return term_in_regex(ts, string, preference_words(p, rank));
    term unwanted = spreadsheet_formulas(ts);
    vec_each (literal, &p->spelt_out)
        unwanted = without(ts, unwanted, term_regex_op(ts, REGEX_OF_STRING, literal, 1));
    return term_in_regex(ts, string, without(ts, preference_words(p, rank), unwanted));
}
