/* The replacements that no fixed number of lemmas defines: `str.replace_all`, `str.replace_re` and
 * `str.replace_re_all`.
 *
 * Each starts with an outline of what holds however many matches there are, and languages.c gives
 * it a language. One that a guess gets wrong is *unfolded*: its subject is cut at the first match,
 * and the text after that becomes the subject of a new replacement.
 */
#include "theories/strings/internal.h"
#include "theories/strings/regular.h"

/* Keys of the variables that belong to one replacement. */
enum { BEFORE_MATCH, THE_MATCH, AFTER_MATCH, MATCH_COUNT };

static void add_rule(strings *s, term condition, term formula)
{
    s->host->add_lemma(s->host, term_implies(s->terms, condition, formula));
}

static term empty_text(term_store *ts)
{
    return term_string(ts, NULL, 0);
}

static term followed_by(term_store *ts, term language, regex_op rest)
{
    return term_regex_binary(ts, REGEX_CONCAT, language, term_regex_constant(ts, rest));
}

static term somewhere(term_store *ts, term language)
{
    return term_regex_binary(ts, REGEX_CONCAT, term_regex_constant(ts, REGEX_ALL),
                             followed_by(ts, language, REGEX_ALL));
}

/* The strings that count as matches of a regular expression. */
static term matches_of(strings *s, term t)
{
    term_store *ts = s->terms;
    term pattern = term_arg(ts, t, 1);
    regex closed = regex_of_term(s->regexes, ts, pattern);
    if (term_data(ts, t) == STRING_REPLACE_REGEX ||
        (closed != NO_REGEX && !regex_at(s->regexes, closed)->nullable))
        return pattern;
    term not_empty = followed_by(ts, term_regex_constant(ts, REGEX_ANY_CHAR), REGEX_ALL);
    return term_regex_binary(ts, REGEX_INTERSECTION, pattern, not_empty);
}

static term has_match(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    if (term_data(ts, t) != STRING_REPLACE_ALL)
        return term_in_regex(ts, args[0], somewhere(ts, matches_of(s, t)));
    return term_and(ts, term_ne(ts, args[1], empty_text(ts)),
                    term_string_op(ts, STRING_CONTAINS, args, 2));
}

/* ---- The outline ---- */

/* Every match is between `shortest` and `longest` long. The latter may be NO_TERM. */
static void outline_length(strings *s, term t, term shortest, term longest)
{
    term_store *ts = s->terms;
    term added = term_length(ts, term_arg(ts, t, 2));
    term growth = term_sub(ts, term_length(ts, t), term_length(ts, term_arg(ts, t, 0)));
    term found = has_match(s, t);
    add_rule(s, found, term_ge(ts, term_length(ts, t), added));
    add_rule(s, term_and(ts, found, term_le(ts, added, shortest)),
             term_le(ts, growth, term_sub(ts, added, shortest)));
    if (longest != NO_TERM)
        add_rule(s, term_and(ts, found, term_ge(ts, added, longest)),
                 term_ge(ts, growth, term_sub(ts, added, longest)));
    if (!term_is_constant(ts, added) || !term_is_constant(ts, shortest))
        return;
    term count = term_skolem(ts, SORT_INT, SKOLEM_STRING, t, MATCH_COUNT);
    term counted[] = {
        term_ge(ts, count, term_int(ts, 1)),
        term_data(ts, t) == STRING_REPLACE_REGEX ? term_le(ts, count, term_int(ts, 1)) : TRUE_TERM,
        term_le(ts, term_mul(ts, added, count), term_length(ts, t)),
        term_le(ts, growth, term_mul(ts, term_sub(ts, added, shortest), count)),
        longest != NO_TERM ? term_ge(ts, growth, term_mul(ts, term_sub(ts, added, longest), count))
                           : TRUE_TERM,
    };
    add_rule(s, found, term_all(ts, counted, 5));
}

static void outline_regex_replacement(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    /* Congruence does not apply to an operator that takes a regular expression. */
    sort signature = sort_function(ts, (sort[]){SORT_STRING, SORT_STRING}, 2, SORT_STRING);
    term function = term_skolem(ts, signature, SKOLEM_STRING, args[1], term_data(ts, t));
    add_rule(s, TRUE_TERM, term_eq(ts, t, term_apply(ts, function, (term[]){args[0], args[2]})));
    regex closed = regex_of_term(s->regexes, ts, matches_of(s, t));
    regex_node bounds = *regex_at(s->regexes, closed == NO_REGEX ? ANY_STRING : closed);
    outline_length(s, t, term_int(ts, bounds.shortest),
                   bounds.longest == REGEX_UNBOUNDED ? NO_TERM : term_int(ts, bounds.longest));
}

void outline_replacement(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    add_rule(s, term_not(ts, has_match(s, t)), term_eq(ts, t, args[0]));
    if (term_data(ts, t) != STRING_REPLACE_ALL) {
        outline_regex_replacement(s, t);
        return;
    }
    add_rule(s, term_eq(ts, args[1], args[2]), term_eq(ts, t, args[0]));
    outline_length(s, t, term_length(ts, args[1]), term_length(ts, args[1]));
}

/* ---- Guesses ---- */

static value guessed_pattern(strings *s, term t)
{
    if (term_data(s->terms, t) == STRING_REPLACE_ALL)
        return string_class_of(s, term_arg(s->terms, t, 1))->value;
    term closed = with_guessed_leaves(s, t, NULL);
    if (closed == NO_TERM)
        env_fail(s->terms->env, FAILURE_LIMIT, "a RegLan constant has no definition");
    return (value){.kind = VALUE_REGEX, .index = term_arg(s->terms, closed, 1)};
}

static value result_for_guess(strings *s, term t)
{
    term_store *ts = s->terms;
    value args[] = {string_class_of(s, term_arg(ts, t, 0))->value, guessed_pattern(s, t),
                    string_class_of(s, term_arg(ts, t, 2))->value};
    if (term_data(ts, t) == STRING_REPLACE_ALL)
        return string_apply(s->host->values, STRING_REPLACE_ALL, args, 3);
    return regex_replace(s->host->values, ts, term_data(ts, t), args);
}

bool suits_replacement(strings *s, term t)
{
    return value_equal(s->host->values, result_for_guess(s, t), string_class_of(s, t)->value);
}

/* ---- Unfolding ---- */

/* States the result outright if every operand equals a literal. */
static bool evaluate_replacement(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    for (uint32_t i = 0; i < 3; i++) {
        if (sort_of(ts, args[i]) == SORT_REGEX ? regex_of_term(s->regexes, ts, args[i]) == NO_REGEX
                                               : !string_class_of(s, args[i])->literal)
            return false;
    }
    for (uint32_t i = 0; i < 3; i++)
        if (sort_of(ts, args[i]) == SORT_STRING)
            premise_equal(&s->now.lemma, args[i], string_class_of(s, args[i])->literal);
    return refine_with(s, term_eq(ts, t, value_to_term(ts, SORT_STRING, result_for_guess(s, t))));
}

/* No match lies wholly before the first one. One that starts there and overlaps it is left to
 * `exclude_earlier_match`. */
static void cut_at_first_match(strings *s, term t, term *before, term *after)
{
    term_store *ts = s->terms;
    term matches = matches_of(s, t);
    term match = term_skolem(ts, SORT_STRING, SKOLEM_STRING, t, THE_MATCH);
    *before = term_skolem(ts, SORT_STRING, SKOLEM_STRING, t, BEFORE_MATCH);
    *after = term_skolem(ts, SORT_STRING, SKOLEM_STRING, t, AFTER_MATCH);
    term longer = followed_by(ts, followed_by(ts, matches, REGEX_ANY_CHAR), REGEX_ALL);
    term cut[] = {
        term_eq(ts, term_arg(ts, t, 0),
                term_string_op(ts, STRING_CONCAT, (term[]){*before, match, *after}, 3)),
        term_in_regex(ts, match, matches),
        term_not(ts, term_in_regex(ts, match, longer)),
        term_implies(ts, term_in_regex(ts, *before, somewhere(ts, matches)),
                     term_eq(ts, *before, empty_text(ts))),
    };
    add_rule(s, has_match(s, t), term_all(ts, cut, 4));
}

/* False if it has been unfolded before. */
static bool unfold_once(strings *s, term t)
{
    term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    string_op op = term_data(ts, t);
    term before;
    term after;
    if (op == STRING_REPLACE_ALL)
        cut_at_first(s, args[0], args[1], &before, &after);
    else
        cut_at_first_match(s, t, &before, &after);
    term rest = after;
    if (op != STRING_REPLACE_REGEX)
        rest = term_string_op(ts, op, (term[]){after, args[1], args[2]}, 3);
    term result = term_string_op(ts, STRING_CONCAT, (term[]){before, args[2], rest}, 3);
    term occurs =
        op == STRING_REPLACE_ALL ? term_string_op(ts, STRING_CONTAINS, args, 2) : has_match(s, t);
    add_rule(s, term_not(ts, occurs), term_eq(ts, after, empty_text(ts)));
    premise(&s->now.lemma, has_match(s, t));
    return refine_with(s, term_eq(ts, t, result));
}

static bool exclude_earlier_match(strings *s, term t)
{
    term_store *ts = s->terms;
    term subject = term_arg(ts, t, 0);
    first_match first = regex_find(s->host->values, ts, guessed_pattern(s, t).index,
                                   string_class_of(s, subject)->value,
                                   term_data(ts, t) == STRING_REPLACE_REGEX ? 0 : 1);
    if (!first.found)
        return false;
    term skipped =
        term_regex_loop(ts, term_regex_constant(ts, REGEX_ANY_CHAR), first.start, first.start);
    term starts_there =
        term_regex_binary(ts, REGEX_CONCAT, skipped, followed_by(ts, matches_of(s, t), REGEX_ALL));
    term before = term_skolem(ts, SORT_STRING, SKOLEM_STRING, t, BEFORE_MATCH);
    premise(&s->now.lemma, term_in_regex(ts, subject, starts_there));
    return refine_with(s, term_le(ts, term_length(ts, before), term_int(ts, first.start)));
}

/* The subject's length is limited meanwhile, since the unfolding need not end otherwise. */
void unfold_replacement(strings *s, term t)
{
    term_store *ts = s->terms;
    if (evaluate_replacement(s, t))
        return;
    if (unfold_once(s, t) ||
        (term_data(ts, t) != STRING_REPLACE_ALL && exclude_earlier_match(s, t)))
        count_letter_lemmas(s, INSTANCE_COST);
    limit_length(s, string_class_of(s, term_arg(ts, t, 0)));
}
