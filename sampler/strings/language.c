#include "sampler/strings/language.h"

#include "terms/build.h"

/* Draws in search of a string that is no spreadsheet formula. After FAITHFUL_DRAWS they are spread
 * instead of uniform, since that finds a branch of the pattern that has few strings. */
enum { FAITHFUL_DRAWS = 64, MAX_DRAWS = 256 };

enum { ROOM_PAST_STATED = 16 }; /* for the repeats that have no greatest count */

/* Listing needs exact counts, and they must fit. */
static automaton *automaton_for(pool *p, term_store *ts, term regex, uint32_t length,
                                string_purpose why)
{
    if (why == FOR_SPREAD)
        return automaton_new_unweighed(p, ts, regex, length);
    bool lists = why == FOR_LISTING;
    automaton *a = automaton_new(p, ts, regex, length, lists ? ALPHABET_NAMED : ALPHABET_PRINTABLE);
    if (!a || !lists || automaton_can_count(a))
        return a;
    automaton_free(a);
    return NULL;
}

automaton *language_automaton(pool *p, term_store *ts, term regex, uint32_t max_length,
                              string_purpose why)
{
    automaton *cut = automaton_for(p, ts, regex, max_length, why);
    if (!cut || !automaton_is_cut(cut) || automaton_is_endless(cut))
        return cut;
    for (uint32_t length = MAX_DECLARED_LENGTH; length > max_length; length /= 2) {
        automaton *longer = automaton_for(p, ts, regex, length, why);
        if (!longer)
            continue;
        bool has_no_longest = automaton_is_cut(longer) && length == MAX_DECLARED_LENGTH;
        bool keeps_cut = has_no_longest || (why == FOR_LISTING && automaton_is_cut(longer));
        automaton_free(keeps_cut ? longer : cut);
        return keeps_cut ? cut : longer;
    }
    return cut;
}

automaton *roomy_automaton(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    automaton *cut = language_automaton(p, ts, regex, max_length, FOR_SPREAD);
    if (!cut || automaton_is_empty(cut) || !automaton_is_endless(cut))
        return cut;
    uint32_t stated = automaton_stated_length(cut);
    if (stated <= max_length || stated > MAX_DECLARED_LENGTH)
        return cut;
    automaton *longer = automaton_new_unweighed(p, ts, regex, stated + ROOM_PAST_STATED);
    if (!longer)
        return cut;
    automaton_free(cut);
    return longer;
}

automaton *part_automaton(pool *p, const part *of, const sample_request *request,
                          string_purpose why)
{
    if (of->variable_count != 1 || sort_of(of->terms, of->variables[0]) != SORT_STRING)
        return NULL;
    part isolated = part_isolated(p, of);
    of = &isolated;
    term all = term_all(of->terms, of->formulas, of->formula_count);
    term regex = regex_of_formula(p, of->terms, all, of->variables[0]);
    if (regex == NO_TERM)
        return NULL;
    if (why == FOR_SPREAD && request->max_length == 0)
        return roomy_automaton(p, of->terms, regex, request_max_length(request));
    return language_automaton(p, of->terms, regex, request_max_length(request), why);
}

term outside_alphabet(term_store *ts, const automaton *strings)
{
    term words = words_over(ts, automaton_alphabet(strings));
    return term_regex_op(ts, REGEX_COMPLEMENT, &words, 1);
}

const string_preference *formula_preference(pool *p, const part *of)
{
    if (!p->env->options.avoids_formulas)
        return NULL;
    return preference_new(p, of->terms, of->formulas, of->formula_count);
}

static value draw_once(automaton *strings, uint32_t length, bool is_uniform, rng *random, arena *a)
{
    if (length == ANY_LENGTH)
        return is_uniform ? automaton_draw_uniform(strings, a, random)
                          : automaton_draw_spread(strings, a, random);
    return is_uniform ? automaton_draw_uniform_of_length(strings, a, random, length)
                      : automaton_draw_spread_of_length(strings, a, random, length);
}

value draw_string(automaton *strings, uint32_t length, string_purpose why,
                  const string_preference *avoid, rng *random, arena *a)
{
    arena_mark mark = arena_here(a);
    for (uint32_t draws = 1;; draws++) {
        bool is_uniform = why == FOR_UNIFORM && draws <= FAITHFUL_DRAWS;
        value string = draw_once(strings, length, is_uniform, random, a);
        if (!avoid || draws == MAX_DRAWS || !is_unwanted_formula(avoid, string))
            return string;
        arena_rewind(a, mark);
    }
}
