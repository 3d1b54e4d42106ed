/* String constraints, character by character.
 *
 * The *letter* of a string at a position is an uninterpreted function of the string, so equal
 * strings have equal letters. Every lemma here is valid; the candidate's lengths only choose which
 * are stated. Once a group is spelled out at those lengths, its letters leave nothing to guess.
 */
#include "theories/strings/internal.h"
#include "theories/strings/regular.h"

/* Letters count from here, since arithmetic leaves an unconstrained number at 0. */
enum { PLAINEST_LETTER = 'a' };

enum { MILLION = 1000000 };

static term in_range(term_store *ts, term code, uint32_t low, uint32_t high)
{
    return term_and(ts, term_ge(ts, code, term_int(ts, low)),
                    term_le(ts, code, term_int(ts, high)));
}

term letter_at(strings *s, term string, uint32_t position)
{
    term_store *ts = s->terms;
    if (term_is_constant(ts, string))
        return term_int(ts, term_string_chars(ts, string)[position]);
    sort signature = sort_function(ts, &(sort){SORT_STRING}, 1, SORT_INT);
    term function = term_skolem(ts, signature, SKOLEM_STRING, NO_TERM, position);
    term application = term_apply(ts, function, &string);
    term code = term_add(ts, application, term_int(ts, PLAINEST_LETTER));
    if (s->host->add_lemma(s->host, in_range(ts, code, 0, MAX_CODE_POINT))) {
        vec_push(s->host->pool, &s->letters.terms, application);
        vec_push(s->host->pool, &s->letters.terms, position);
        s->now.refined = true;
    }
    return code;
}

uint32_t letter_value(strings *s, term application)
{
    return (uint32_t)(s->host->value_of(s->host, application).number.top + PLAINEST_LETTER);
}

/* Simplex leaves a letter at one of its bounds, and the lowest is a null character. */
bool try_printable_letters(strings *s)
{
    term_store *ts = s->terms;
    bool is_new = false;
    for (uint32_t i = 0; i < s->letters.terms.count; i += 2) {
        term application = s->letters.terms.items[i];
        uint32_t now = letter_value(s, application);
        term code = term_add(ts, application, term_int(ts, PLAINEST_LETTER));
        if (now < ' ')
            is_new |= s->host->split(s->host, term_ge(ts, code, term_int(ts, ' ')));
        else if (now > '~')
            is_new |= s->host->split(s->host, term_le(ts, code, term_int(ts, '~')));
    }
    return is_new;
}

/* That a string of one character is in the range just if its code is. */
static void tie_range(strings *s, term string, uint32_t low, uint32_t high)
{
    term_store *ts = s->terms;
    term is_inside = in_range(ts, letter_at(s, string, 0), low, high);
    premise_equal(&s->now.lemma, term_length(ts, string), term_int(ts, 1));
    if (refine_with(
            s, term_eq(ts, is_inside, term_in_regex(ts, string, term_regex_range(ts, low, high)))))
        count_letter_lemmas(s, 1);
}

void tie_codes_to_ranges(strings *s)
{
    for (uint32_t i = 0, count = s->letters.terms.count; i < count; i += 2) {
        term application = s->letters.terms.items[i];
        term string = term_arg(s->terms, application, 0);
        string_class *c = string_class_of(s, string);
        if (s->letters.terms.items[i + 1] != 0 || !group_of(c)->failed || c->literal ||
            !num_is_one(c->length))
            continue;
        tie_range(s, string, 0, letter_value(s, application));
        tie_range(s, string, letter_value(s, application), MAX_CODE_POINT);
    }
}

term within_length_bound(strings *s)
{
    return term_skolem(s->terms, SORT_BOOL, SKOLEM_STRING, NO_TERM, s->length_bound);
}

bool limit_length(strings *s, const string_class *c)
{
    if (!c->measured || !num_less(num_of(s->length_bound), c->length))
        return false;
    premise(&s->now.lemma, within_length_bound(s));
    return refine_with(s, term_le(s->terms, term_length(s->terms, c->measured),
                                  term_int(s->terms, s->length_bound)));
}

void count_letter_lemmas(strings *s, uint32_t cost)
{
    env *e = s->terms->env;
    if (s->letter_lemmas == 0)
        s->letters_began = e->budget.work;
    s->letter_lemmas += cost;
    e->counters.spelling_lemmas++;
    if (s->letter_lemmas > (uint32_t)e->options.max_spelling ||
        (e->budget.work - s->letters_began) / MILLION >= (uint64_t)e->options.max_spelling_work)
        env_fail(e, FAILURE_LIMIT, "the string constraints are beyond the bounded search");
}

static void spell(strings *s, term conclusion)
{
    env_charge(s->terms->env, 100);
    if (refine_with(s, conclusion))
        count_letter_lemmas(s, 1);
}

static term is_sized(term_store *ts, term string, uint32_t length)
{
    return term_eq(ts, term_length(ts, string), term_int(ts, length));
}

static term reaches(term_store *ts, term string, uint32_t length)
{
    return term_ge(ts, term_length(ts, string), term_int(ts, length));
}

static term same_letter(strings *s, term a, uint32_t i, term b, uint32_t k)
{
    term first = letter_at(s, a, i);
    return term_eq(s->terms, first, letter_at(s, b, k));
}

static void spell_concat(strings *s, term concat)
{
    term_store *ts = s->terms;
    term start = term_int(ts, 0);
    for (uint32_t k = 0, offset = 0; k < term_arity(ts, concat); k++) {
        term part = term_arg(ts, concat, k);
        term starts_here = term_eq(ts, start, term_int(ts, offset));
        for (uint32_t i = 0; i < size_of_term(s, part); i++) {
            premise(&s->now.lemma, starts_here);
            premise(&s->now.lemma, reaches(ts, part, i + 1));
            spell(s, same_letter(s, concat, offset++, part, i));
        }
        start = term_add(ts, start, term_length(ts, part));
    }
}

static void spell_literal(strings *s, term string)
{
    term known = string_class_of(s, string)->literal;
    for (uint32_t i = 0; known && string != known && i < term_data(s->terms, known); i++) {
        premise_equal(&s->now.lemma, string, known);
        spell(s, same_letter(s, string, i, known, i));
    }
}

/* That the string's characters from a position on are in the language. */
static term rest_is_in(strings *s, term string, uint32_t position, regex language)
{
    if (language == NO_STRING || language == ANY_STRING)
        return term_bool(language == ANY_STRING);
    term_store *ts = s->terms;
    term spot = term_skolem(ts, SORT_REAL, SKOLEM_STRING, string, position);
    return term_skolem(ts, SORT_BOOL, SKOLEM_STRING, spot, s->retired_states + language);
}

/* Its value in the candidate, or `PLAINEST_LETTER` if it is too new to have one. */
static uint32_t candidate_letter(strings *s, term string, uint32_t position)
{
    if (term_is_constant(s->terms, string))
        return position < term_data(s->terms, string)
                   ? term_string_chars(s->terms, string)[position]
                   : PLAINEST_LETTER;
    const term *letters = s->letters.terms.items;
    env_charge(s->terms->env, s->now.valued_letters / 8);
    for (uint32_t i = 0; i < s->now.valued_letters; i += 2)
        if (letters[i + 1] == position && term_arg(s->terms, letters[i], 0) == string)
            return letter_value(s, letters[i]);
    return PLAINEST_LETTER;
}

/* That the letter lies within the span of these moves, and the rest is in one of their targets. */
static term take_moves(strings *s, term string, uint32_t position, const regex_move *moves,
                       uint32_t first, uint32_t end, regex_vec *next)
{
    term_store *ts = s->terms;
    term_vec rests = {0};
    uint32_t low = MAX_CODE_POINT, high = 0, known = next->count;
    env_charge(ts->env, end - first);
    for (uint32_t i = first; i < end; i++) {
        if (moves[i].target == NO_STRING)
            continue;
        if (rests.count == 0)
            low = move_first(moves, i);
        high = moves[i].last;
        if (next->count > known && vec_last(next) == moves[i].target)
            continue;
        vec_push(s->now.pool, &rests, rest_is_in(s, string, position + 1, moves[i].target));
        vec_push(s->regexes->pool, next, moves[i].target);
    }
    if (rests.count == 0)
        return FALSE_TERM;
    term goes_on = term_any(ts, rests.items, rests.count);
    vec_free(s->now.pool, &rests);
    return term_and(ts, in_range(ts, letter_at(s, string, position), low, high), goes_on);
}

/* Appends the languages that may follow to `next`. A broad class would give each letter a thousand
 * bounds. So beyond ASCII, only the move of the candidate's letter is exact; those below it count
 * as one, and so do those above. If the letter then strays into a gap, the next round closes that.
 */
static term unfold_state(strings *s, term string, uint32_t position, regex state, regex_vec *next)
{
    term_store *ts = s->terms;
    uint32_t count;
    const regex_move *moves = regex_moves(s->regexes, state, &count);
    bool is_broad = is_broad_set(count);
    uint32_t letter = is_broad ? candidate_letter(s, string, position) : 0;
    term_vec ways = {0};
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        if (is_broad && move_first(moves, first) > '~')
            while (end < count && (move_first(moves, first) > letter || moves[end].last < letter))
                end++;
        vec_push(s->now.pool, &ways, take_moves(s, string, position, moves, first, end, next));
    }
    term goes_on = term_any(ts, ways.items, ways.count);
    vec_free(s->now.pool, &ways);
    return term_ite(ts, reaches(ts, string, position + 1), goes_on,
                    term_bool(regex_at(s->regexes, state)->nullable));
}

static term any_case(strings *s, term string, uint32_t position, const regex *cases, uint32_t count)
{
    term *ways = pool_array(s->now.pool, term, count);
    for (uint32_t i = 0; i < count; i++)
        ways[i] = rest_is_in(s, string, position, cases[i]);
    return term_any(s->terms, ways, count);
}

/* Runs the language's automaton along the letters, with a variable for each state and position. */
static void spell_fact(strings *s, const fact *f)
{
    regex_vec layer = {0};
    regex_vec next = {0};
    map seen = {0};
    premise(&s->now.lemma, f->because);
    spell(s, rest_is_in(s, f->subject, 0, f->language));
    vec_push(s->regexes->pool, &layer, f->language);
    for (uint32_t position = 0; position <= size_of_term(s, f->subject); position++) {
        for (uint32_t i = 0; i < layer.count; i++) {
            regex state = layer.items[i];
            uint64_t key = map_pair(position, state);
            if (state == NO_STRING || state == ANY_STRING || map_get(&seen, key) != MAP_NONE)
                continue;
            map_add(s->now.pool, &seen, key, 0);
            uint32_t first = layer.count;
            term follows =
                regex_split(s->regexes, state, &layer)
                    ? any_case(s, f->subject, position, layer.items + first, layer.count - first)
                    : unfold_state(s, f->subject, position, state, &next);
            premise(&s->now.lemma, rest_is_in(s, f->subject, position, state));
            spell(s, follows);
        }
        vec_free(s->regexes->pool, &layer);
        layer = next;
        next = (regex_vec){0};
    }
    vec_free(s->regexes->pool, &layer);
}

void spell_class(strings *s, const string_class *c)
{
    spell_literal(s, c->member);
    vec_each (concat, &c->concats) {
        spell_concat(s, *concat);
        for (uint32_t i = 0; i < term_arity(s->terms, *concat); i++)
            spell_literal(s, term_arg(s->terms, *concat, i));
    }
    for (uint32_t i = c->last_fact; i; i = s->now.facts.items[i].next) {
        if (s->now.facts.items[i].because)
            spell_fact(s, &s->now.facts.items[i]);
    }
}

/* Premises: `part` has its present length, and its letters are those of `whole` from `offset`. */
static void premise_occurrence(strings *s, term whole, uint32_t offset, term part)
{
    premise(&s->now.lemma, is_sized(s->terms, part, size_of_term(s, part)));
    for (uint32_t i = 0; i < size_of_term(s, part); i++)
        premise(&s->now.lemma, same_letter(s, whole, offset + i, part, i));
}

static void spell_contains(strings *s, term atom, term whole, term part)
{
    for (uint32_t end = size_of_term(s, part); end <= size_of_term(s, whole); end++) {
        premise(&s->now.lemma, reaches(s->terms, whole, end));
        premise_occurrence(s, whole, end - size_of_term(s, part), part);
        spell(s, atom);
    }
}

static void spell_number(strings *s, term number, term string)
{
    term_store *ts = s->terms;
    uint32_t length = size_of_term(s, string);
    term *digits = pool_array(s->now.pool, term, length);
    num weight = NUM_ONE;
    for (uint32_t i = length; i-- > 0;) {
        digits[i] =
            term_scale(ts, weight, term_sub(ts, letter_at(s, string, i), term_int(ts, '0')));
        weight = num_mul(s->host->values, weight, num_of(10));
    }
    premise(&s->now.lemma, is_sized(ts, string, length));
    premise(&s->now.lemma, term_ge(ts, number, term_int(ts, 0)));
    spell(s, term_eq(ts, number, term_sum(ts, digits, length)));
}

void spell_constraint(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_EQ) {
        premise(&s->now.lemma, is_sized(ts, args[0], size_of_term(s, args[0])));
        premise_occurrence(s, args[0], 0, args[1]);
        spell(s, t);
    } else if (is_string_op(ts, t, STRING_CONTAINS)) {
        spell_contains(s, t, args[0], args[1]);
    } else if (is_string_op(ts, t, STRING_TO_INT)) {
        spell_number(s, t, args[0]);
    }
}
