#include "sampler/enumerate/alphabet.h"

#include "terms/build.h"
#include "theories/strings/regular.h"

static term preferred_words(pool *p, const part *of)
{
    return preference_words(preference_new(p, of->terms, of->formulas, of->formula_count),
                            ALPHABET_NAMED);
}

term words_of_part(pool *parent, const part *of)
{
    if (!part_has_string(of))
        return NO_TERM;
    term_store *ts = of->terms;
    pool *p = pool_new(parent);
    regexes *store = regexes_new(p);
    uint32_t count;
    const regex_move *moves =
        regex_moves(store, regex_of_term(store, ts, preferred_words(p, of)), &count);
    term characters = term_regex_constant(ts, REGEX_NONE);
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].target != NO_STRING)
            characters =
                term_regex_binary(ts, REGEX_UNION, characters,
                                  term_regex_range(ts, move_first(moves, i), moves[i].last));
    pool_free(p);
    return term_regex_unary(ts, REGEX_STAR, characters);
}

static term in_just_one(term_store *ts, term a, term b)
{
    return term_regex_binary(ts, REGEX_UNION, term_regex_binary(ts, REGEX_DIFFERENCE, a, b),
                             term_regex_binary(ts, REGEX_DIFFERENCE, b, a));
}

bool cursor_keeps_to_words(pool *parent, const part_cursor *c, const bool *wanted)
{
    const part *of = &c->part;
    term_store *ts = of->terms;
    pool *p = pool_new(parent);
    terms_mark mark = terms_here(ts);
    term others = term_regex_unary(ts, REGEX_COMPLEMENT, preferred_words(p, of));
    bool keeps = true;
    for (uint32_t i = 0; i < of->variable_count && keeps; i++) {
        term string = of->variables[i], unlisted = c->unlisted[i];
        if (!wanted[i] || sort_of(ts, string) != SORT_STRING || unlisted == others)
            continue;
        term disputed = unlisted == NO_TERM ? others : in_just_one(ts, unlisted, others);
        keeps = part_excludes_string(p, of, string, disputed);
    }
    pool_free(p);
    terms_rewind(ts, mark);
    return keeps;
}

bool is_confined(const restatement *r, term string, term words)
{
    part whole = restated_part(r);
    return part_excludes_string(r->pool, &whole, string,
                                term_regex_unary(r->terms, REGEX_COMPLEMENT, words));
}

void confine_strings(restatement *r, term words)
{
    vec_each (variable, &r->variables)
        if (sort_of(r->terms, *variable) == SORT_STRING && !is_hidden(r, *variable))
            vec_push(r->pool, &r->formulas, term_in_regex(r->terms, *variable, words));
}

bool spell_confined_strings(restatement *r, term words)
{
    uint32_t own_formulas = r->formulas.count;
    confine_strings(r, words);
    if (restate_as_characters(r, DEFAULT_STRING_LENGTH, FOR_LISTING))
        return true;
    r->formulas.count = own_formulas;
    return false;
}
