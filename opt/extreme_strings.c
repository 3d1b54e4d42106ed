/* The least and greatest string of a settled length.
 *
 * The string's hull gives an automaton for a superset of its values, so no value lies beyond that
 * automaton's extreme string. Three steps take turns: keep the longest prefix of the extreme string
 * that can hold, let the solver settle the next character, and keep the characters after it that
 * can no longer change.
 */
#include "opt/internal.h"
#include "theories/strings/automaton.h"
#include "theories/strings/regular.h"

enum {
    FIRST_PRINTABLE = ' ',
    LAST_PRINTABLE = '~',
};

/* Adds the characters that the atoms of the assertions offer to this very string. */
static void add_own_names(optimizer *o, term string, character_names *names)
{
    term_store *ts = o->terms;
    pool *p = names->store->pool;
    index_vec stack = {0}; /* twice a formula, plus one if it is negated */
    map seen = {0};
    vec_each (formula, solver_assertions(o->solver))
        vec_push(p, &stack, 2 * *formula);
    while (stack.count > 0) {
        uint32_t item = vec_pop(&stack);
        if (map_get(&seen, item) != MAP_NONE)
            continue;
        map_add(p, &seen, item, 0);
        term t = item / 2;
        bool negated = (item % 2 == 1) != (kind_of(ts, t) == TERM_NOT);
        for (uint32_t i = 0; i < term_arity(ts, t); i++) {
            term operand = term_arg(ts, t, i);
            if (sort_of(ts, operand) == SORT_BOOL)
                vec_push(p, &stack, 2 * operand + negated);
            term regex =
                operand == string && !negated ? regex_of_formula(p, ts, t, string) : NO_TERM;
            if (regex != NO_TERM)
                names_add(names, ts, regex);
        }
    }
}

static bool is_printable_ascii(const index_vec *set)
{
    return set->count == 2 && set->items[0] == FIRST_PRINTABLE &&
           set->items[1] == LAST_PRINTABLE + 1;
}

/* Printable ASCII and what is named for the string, as the parts of a set in regex.h. */
static index_vec own_alphabet(optimizer *o, term string)
{
    const index_vec *shared = preference_characters(optimizer_preference(o));
    if (is_printable_ascii(shared))
        return *shared;
    character_names names = {.store = regexes_new(pool_new(o->pool))};
    add_own_names(o, string, &names);
    const regex_node *set = regex_at(names.store, alphabet_characters(&names, ALPHABET_PRINTABLE));
    index_vec own = {.count = set->part_count};
    own.items = arena_copy(&o->numbers, set->parts, set->part_count * sizeof *set->parts);
    pool_free(names.store->pool);
    return own;
}

bool optimizer_is_endless(optimizer *o, term string, uint32_t max_length)
{
    term_store *ts = o->terms;
    term length = term_measure(ts, string);
    if (optimizer_check(o, term_gt(ts, length, term_int(ts, max_length)), 0) != ANSWER_SAT)
        return false;
    /* The first question costs little, since no string that long is ever written down. */
    if (optimizer_refutes(o, term_gt(ts, length, term_int(ts, MAX_STRING_LENGTH))) &&
        optimizer_refutes(o, term_gt(ts, length, term_int(ts, MAX_DECLARED_LENGTH))))
        return false;
    answer longer =
        optimizer_check(o, term_gt(ts, length, term_int(ts, ENDLESS_LENGTH)), QUICK_CHECK_TICKS);
    if (longer == ANSWER_UNKNOWN && !o->reason)
        o->reason = "it could not be decided whether a string has a longest form";
    return longer != ANSWER_UNSAT;
}

/* A string whose length and first `done` characters are settled. */
typedef struct {
    optimizer *owner;
    term string;
    uint32_t *chars;
    uint32_t done;
    uint32_t length;
    bool greatest;
    index_vec alphabet;
    pool *scratch;
    term hull;
    automaton *own; /* of the hull, or null */
} string_prefix;

static uint32_t next_char(const string_prefix *s)
{
    return model_eval(s->owner->best, s->string).chars[s->done];
}

/* Looks for a model with the settled prefix, and then a character between these two. */
static answer move_to_range(const string_prefix *s, uint32_t a, uint32_t b)
{
    term_store *ts = s->owner->terms;
    uint32_t low = a < b ? a : b;
    uint32_t high = a < b ? b : a;
    if (low <= next_char(s) && next_char(s) <= high)
        return ANSWER_SAT;
    term parts[] = {term_regex_unary(ts, REGEX_OF_STRING, term_string(ts, s->chars, s->done)),
                    term_regex_range(ts, low, high), term_regex_constant(ts, REGEX_ALL)};
    term language = term_regex_op(ts, REGEX_CONCAT, parts, 3);
    return optimizer_move_to(s->owner, term_in_regex(ts, s->string, language));
}

/* Moves the next character towards `end`. The previous one is the first guess, since runs of one
 * class are common; then steps and bisections alternate. Returns false at a limit. */
static bool narrow_char(const string_prefix *s, int32_t end, int32_t inwards)
{
    int32_t guess = s->done ? (int32_t)s->chars[s->done - 1] : end;
    for (uint32_t round = 0;; round++) {
        int32_t room = ((int32_t)next_char(s) - end) * inwards;
        if (room <= 0)
            return true;
        int32_t reach = round == 0 ? (guess - end) * inwards : round % 2 ? room - 1 : room / 2;
        if (reach < 0 || reach >= room)
            continue;
        answer found = move_to_range(s, (uint32_t)end, (uint32_t)(end + reach * inwards));
        if (found == ANSWER_UNKNOWN)
            return false;
        if (found == ANSWER_UNSAT)
            end += (reach + 1) * inwards;
    }
}

/* Takes the outermost range of the alphabet that is possible, and any character if none is. */
static bool settle_char(string_prefix *s)
{
    bool greatest = s->greatest;
    answer found = ANSWER_UNSAT;
    uint32_t end = 0;
    for (uint32_t i = 0; i < s->alphabet.count && found == ANSWER_UNSAT; i += 2) {
        const uint32_t *range = s->alphabet.items + (greatest ? s->alphabet.count - 2 - i : i);
        found = move_to_range(s, range[0], range[1] - 1);
        end = greatest ? range[1] - 1 : range[0];
    }
    if (found == ANSWER_UNSAT)
        end = greatest ? MAX_CODE_POINT : 0;
    if (found == ANSWER_UNKNOWN || !narrow_char(s, (int32_t)end, greatest ? -1 : 1))
        return false;
    s->chars[s->done] = next_char(s);
    s->done++;
    return true;
}

/* ---- Runs of characters ---- */

/* That the string starts with so many of `chars`. */
static term starts_as_guessed(const string_prefix *s, uint32_t count)
{
    term_store *ts = s->owner->terms;
    term start = term_string(ts, s->chars, count);
    if (count == s->length)
        return term_eq(ts, s->string, start);
    return term_string_op(ts, STRING_PREFIX, (term[]){start, s->string}, 2);
}

static bool can_start_so(const string_prefix *s, uint32_t count)
{
    term starts = starts_as_guessed(s, count);
    return model_holds(s->owner->best, starts) || optimizer_move_to(s->owner, starts) == ANSWER_SAT;
}

static bool must_start_so(const string_prefix *s, uint32_t count)
{
    term_store *ts = s->owner->terms;
    term differs =
        term_and(ts, starts_as_guessed(s, s->done), term_not(ts, starts_as_guessed(s, count)));
    return optimizer_refutes(s->owner, differs);
}

/* Settles the most characters that pass a test. It tries all of them, and then steps that double
 * from both ends in turn, since rules tend to be about the start or the end of a string. */
static void settle_run(string_prefix *s, bool (*passes)(const string_prefix *, uint32_t))
{
    if (s->done == s->length || passes(s, s->length)) {
        s->done = s->length;
        return;
    }
    uint32_t failing = s->length;
    for (uint32_t round = 0, step = 1; failing - s->done > 1 && !optimizer_must_stop(s->owner);
         round++) {
        uint32_t half = (failing - s->done) / 2;
        uint32_t reach = step < half ? step : half;
        uint32_t count = round % 2 == 0 ? s->done + reach : failing - reach;
        if (passes(s, count))
            s->done = count;
        else
            failing = count;
        if (round % 2 == 1 && step < half)
            step *= 2;
    }
}

/* No string with the settled prefix lies beyond this guess. */
static void guess_rest(string_prefix *s)
{
    if (s->own && automaton_complete(s->own, s->chars, s->done, s->length, s->greatest))
        return;
    for (uint32_t i = s->done; i < s->length; i++)
        s->chars[i] = s->greatest ? vec_last(&s->alphabet) - 1 : s->alphabet.items[0];
}

static void settle_characters(string_prefix *s)
{
    while (s->done < s->length && !optimizer_must_stop(s->owner) && !s->owner->reason) {
        guess_rest(s);
        settle_run(s, can_start_so);
        if (s->done == s->length || s->owner->reason || !settle_char(s))
            return;
        memcpy(s->chars, model_eval(s->owner->best, s->string).chars, s->length * sizeof *s->chars);
        settle_run(s, must_start_so);
    }
}

static void build_automaton(void *argument)
{
    string_prefix *s = argument;
    automaton *own = automaton_new_unweighed(s->scratch, s->owner->terms, s->hull, s->length);
    if (own && !automaton_is_empty(own) && vec_last(automaton_lengths(own)) == s->length)
        s->own = own;
}

/* An automaton can take long to build, so the limits hold meanwhile. */
static void try_building_automaton(string_prefix *s)
{
    env *e = s->owner->env;
    if (kind_of(s->owner->terms, s->string) != TERM_VAR)
        return;
    /* Characters that are named for other strings would join the automaton's alphabet. */
    bool reads_parts = is_printable_ascii(preference_characters(optimizer_preference(s->owner)));
    s->hull = optimizer_string_hull(s->owner, s->scratch, s->string, reads_parts);
    bool paused = limits_pause(e, false);
    bool is_done = env_protect(e, build_automaton, s);
    limits_pause(e, paused);
    if (!is_done && e->failure.kind != FAILURE_LIMIT)
        env_fail_again(e);
}

optimum_kind optimizer_spell(optimizer *o, term t, bool greatest)
{
    term_store *ts = o->terms;
    uint32_t length = model_eval(o->best, t).index;
    string_prefix s = {.owner = o,
                       .string = t,
                       .chars = arena_array(&o->numbers, uint32_t, length),
                       .length = length,
                       .greatest = greatest,
                       .alphabet = own_alphabet(o, t),
                       .scratch = pool_new(o->pool)};
    try_building_automaton(&s);
    settle_characters(&s);
    pool_free(s.scratch);
    optimizer_keep(o, term_eq(ts, t, term_string(ts, model_eval(o->best, t).chars, length)));
    return s.done == length ? OPTIMUM_ATTAINED : OPTIMUM_UNPROVED;
}
