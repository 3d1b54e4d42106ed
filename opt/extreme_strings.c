/* The least and greatest string of a settled length.
 *
 * The assertions that speak of the string alone give an automaton for a superset of its values, so
 * the first of that automaton's strings that can hold is the extreme one. When a few have failed,
 * the solver settles one character after the other.
 */
#include "opt/internal.h"
#include "theories/strings/automaton.h"
#include "theories/strings/regular.h"

enum {
    FIRST_PRINTABLE = ' ',
    LAST_PRINTABLE = '~',
    MAX_CANDIDATES = 64, /* strings of the automaton that are checked; each takes one check */
};

/* In `p`; null if there is none. */
static automaton *own_automaton(pool *p, optimizer *o, term string, uint32_t max_length)
{
    term_store *ts = o->terms;
    if (kind_of(ts, string) != TERM_VAR)
        return NULL;
    term_vec own = {0};
    vec_each (formula, solver_assertions(o->solver)) {
        term regex = regex_of_formula(p, ts, *formula, string);
        if (regex)
            vec_push(p, &own, regex);
    }
    if (own.count == 0)
        return NULL;
    term all =
        own.count > 1 ? term_regex_op(ts, REGEX_INTERSECTION, own.items, own.count) : *own.items;
    return automaton_new_unweighed(p, ts, all, max_length);
}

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

/* Printable ASCII and what is named for the string, as the parts of a set in regex.h. */
static index_vec own_alphabet(optimizer *o, term string)
{
    const index_vec *shared = preference_characters(optimizer_preference(o));
    if (shared->count == 2 && shared->items[0] == FIRST_PRINTABLE &&
        shared->items[1] == LAST_PRINTABLE + 1)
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
    index_vec alphabet;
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
static bool settle_char(string_prefix *s, bool greatest)
{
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

static bool try_candidates(optimizer *o, term t, automaton *own, uint32_t length, bool greatest)
{
    arena *a = &o->numbers;
    if (!own || automaton_is_empty(own) || vec_last(automaton_lengths(own)) != length)
        return false;
    value candidate =
        greatest ? automaton_greatest(own, a, length) : automaton_least(own, a, length);
    for (int64_t tried = 1; !o->reason; tried++) {
        if (optimizer_keep_if_possible(
                o, term_eq(o->terms, t, term_string(o->terms, candidate.chars, length))))
            return true;
        if (!automaton_can_count(own))
            break;
        num of_length = automaton_count_of_length(own, length);
        if (tried == MAX_CANDIDATES || !num_less(num_of(tried), of_length))
            break;
        num from_end = greatest ? num_of(tried + 1) : num_sub(a, of_length, num_of(tried));
        candidate = automaton_string(own, a, num_sub(a, automaton_count(own), from_end));
    }
    return false;
}

typedef struct {
    optimizer *owner;
    pool *scratch;
    term string;
    uint32_t length;
    bool greatest, found;
} automaton_search;

static void search_automaton(void *argument)
{
    automaton_search *g = argument;
    automaton *own = own_automaton(g->scratch, g->owner, g->string, g->length);
    g->found = try_candidates(g->owner, g->string, own, g->length, g->greatest);
}

/* An automaton can take long to build, so the limits hold meanwhile. One that is reached only ends
 * the guessing. */
static bool find_by_automaton(optimizer *o, term t, uint32_t length, bool greatest)
{
    automaton_search g = {o, pool_new(o->pool), t, length, greatest, false};
    bool paused = limits_pause(o->env, false);
    bool is_done = env_protect(o->env, search_automaton, &g);
    limits_pause(o->env, paused);
    pool_free(g.scratch);
    if (!is_done && o->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(o->env);
    return g.found;
}

optimum_kind optimizer_spell(optimizer *o, term t, bool greatest)
{
    term_store *ts = o->terms;
    uint32_t length = model_eval(o->best, t).index;
    if (find_by_automaton(o, t, length, greatest))
        return OPTIMUM_ATTAINED;
    if (optimizer_must_stop(o))
        return OPTIMUM_UNPROVED;
    term as_found = term_eq(ts, t, term_string(ts, model_eval(o->best, t).chars, length));
    string_prefix s = {o, t, arena_array(&o->numbers, uint32_t, length), 0, own_alphabet(o, t)};
    for (uint32_t i = 0; i < length; i++)
        s.chars[i] = greatest ? vec_last(&s.alphabet) - 1 : s.alphabet.items[0];
    if (optimizer_keep_if_possible(o, term_eq(ts, t, term_string(ts, s.chars, length))))
        return OPTIMUM_ATTAINED;
    if (optimizer_move_to(o, term_not(ts, as_found)) == ANSWER_UNSAT)
        s.done = length;
    while (s.done < length && settle_char(&s, greatest))
        continue;
    optimizer_keep(o, term_eq(ts, t, term_string(ts, model_eval(o->best, t).chars, length)));
    return s.done == length ? OPTIMUM_ATTAINED : OPTIMUM_UNPROVED;
}
