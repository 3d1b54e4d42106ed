/* A guess at the strings of a candidate.
 *
 * A class with a length has a *cell* for each character, and concatenations make cells one. Cells
 * are filled from literals, then from letters that the search has decided, then from the languages,
 * outermost string first. The guess never backtracks; whether it is right is tested afterwards.
 */
#include "base/random.h"
#include "theories/strings/internal.h"

enum {
    MAX_STEPS = 1000,    /* along a path, to a string that no other class has */
    MAX_EXTRA_LENGTH = 5 /* that a string without a length gains to be different */
};

#define BLANK UINT32_MAX

typedef struct {
    uint32_t parent; /* union-find */
    uint32_t code;   /* at a root: a code point, or BLANK */
} letter_cell;

typedef struct {
    strings *strings;
    regexes *store;
    pool *pool;
    vec(letter_cell) cells;
    value_numbers taken;
    rng random;
    bool plain;
    bool failed;
} string_guess;

static uint32_t size_of(const string_class *c)
{
    return (uint32_t)c->length.top;
}

static letter_cell *cell_at(string_guess *g, const string_class *c, uint32_t position)
{
    letter_cell *cells = g->cells.items;
    uint32_t i = c->first_cell + position;
    for (; cells[i].parent != i; i = cells[i].parent)
        cells[i].parent = cells[cells[i].parent].parent;
    return &cells[i];
}

static void fail(string_guess *g, string_class *c)
{
    group_of(c)->failed = g->failed = true;
}

static void fill(string_guess *g, string_class *c, letter_cell *target, uint32_t code)
{
    if (target->code == BLANK)
        target->code = code;
    else if (target->code != code)
        fail(g, c);
}

static void make_cells(string_guess *g, string_class *c)
{
    c->first_cell = g->cells.count;
    const uint32_t *chars = c->literal ? term_string_chars(g->strings->terms, c->literal) : NULL;
    env_charge(g->pool->env, 4 * (uint64_t)size_of(c));
    for (uint32_t i = 0; i < size_of(c); i++)
        vec_push(g->pool, &g->cells, (letter_cell){g->cells.count, chars ? chars[i] : BLANK});
}

static void share_cells(string_guess *g, string_class *whole, term concat)
{
    term_store *ts = g->strings->terms;
    for (uint32_t k = 0, offset = 0; k < term_arity(ts, concat); k++) {
        const string_class *part = string_class_of(g->strings, term_arg(ts, concat, k));
        for (uint32_t i = 0; i < size_of(part); i++) {
            letter_cell *outer = cell_at(g, whole, offset++);
            letter_cell *inner = cell_at(g, part, i);
            if (inner->code != BLANK)
                fill(g, whole, outer, inner->code);
            if (!part->literal)
                inner->parent = outer->parent;
        }
    }
}

static void fill_letters(string_guess *g)
{
    strings *s = g->strings;
    const term_vec *letters = &s->letters.terms;
    for (uint32_t i = 0; i < letters->count; i += 2) {
        string_class *c = string_class_of(s, term_arg(s->terms, letters->items[i], 0));
        uint32_t position = letters->items[i + 1];
        if (has_length(c) && position < size_of(c))
            fill(g, c, cell_at(g, c, position), letter_value(s, letters->items[i]));
    }
}

static void fill_digits(string_guess *g, term conversion)
{
    strings *s = g->strings;
    value number = s->host->value_of(s->host, conversion);
    value digits = string_apply(s->host->values, STRING_FROM_INT, &number, 1);
    string_class *c = string_class_of(s, term_arg(s->terms, conversion, 0));
    for (uint32_t i = 1; digits.index > 0 && i <= size_of(c); i++) {
        letter_cell *target = cell_at(g, c, size_of(c) - i);
        if (target->code == BLANK)
            target->code = i <= digits.index ? digits.chars[digits.index - i] : '0';
    }
}

/* The strings that agree with the cells filled so far. */
static regex pattern_of(string_guess *g, const string_class *c)
{
    regex pattern = EMPTY_STRING;
    uint32_t blanks = 0;
    for (uint32_t i = size_of(c); i-- > 0;) {
        uint32_t code = cell_at(g, c, i)->code;
        if (code == BLANK) {
            blanks++;
            continue;
        }
        pattern = regex_concat(g->store, regex_loop(g->store, ANY_CHAR, blanks, blanks), pattern);
        pattern = regex_concat(g->store, regex_range(g->store, code, code), pattern);
        blanks = 0;
    }
    return regex_concat(g->store, regex_loop(g->store, ANY_CHAR, blanks, blanks), pattern);
}

/* ANY_STRING if the parts have no languages, so that the cells say all there is to say. */
static regex sized_concat(string_guess *g, term concat)
{
    term_store *ts = g->strings->terms;
    bool constrained = false;
    for (uint32_t i = 0; i < term_arity(ts, concat); i++)
        constrained |= string_class_of(g->strings, term_arg(ts, concat, i))->sized != ANY_STRING;
    if (!constrained)
        return ANY_STRING;
    regex language = EMPTY_STRING;
    for (uint32_t i = term_arity(ts, concat); i-- > 0;) {
        const string_class *part = string_class_of(g->strings, term_arg(ts, concat, i));
        regex sized = regex_loop(g->store, ANY_CHAR, size_of(part), size_of(part));
        language = regex_concat(g->store, regex_and(g->store, part->sized, sized), language);
    }
    return language;
}

static void find_sized_language(string_guess *g, string_class *c)
{
    const fact *facts = g->strings->now.facts.items;
    regex_vec languages = {0};
    for (uint32_t i = c->last_fact; i; i = facts[i].next) {
        if (facts[i].because)
            vec_push(g->pool, &languages, facts[i].language);
    }
    vec_each (concat, &c->concats)
        vec_push(g->pool, &languages, sized_concat(g, *concat));
    if (!c->literal)
        c->sized = regex_intersection(g->store, languages.items, languages.count);
    vec_free(g->pool, &languages);
}

static regex_path path_in(string_guess *g, const string_class *c, regex language)
{
    if (!has_length(c))
        return regex_search(g->store, language);
    if (language != ANY_STRING)
        return regex_search(g->store, regex_and(g->store, language, pattern_of(g, c)));
    char_range *ranges = arena_array(g->strings->host->values, char_range, size_of(c));
    for (uint32_t i = 0; i < size_of(c); i++) {
        uint32_t code = cell_at(g, c, i)->code;
        ranges[i] = code == BLANK ? (char_range){'a', 'z'} : (char_range){code, code};
    }
    return (regex_path){ranges, size_of(c), true};
}

static bool is_taken(const string_guess *g, value string)
{
    env_charge(g->pool->env, 4 + string.index);
    return value_number_find(&g->taken, SORT_STRING, string) != MAP_NONE;
}

/* Steps to the path's next string; after the last, returns false and starts again. */
static bool advance(uint32_t *chars, regex_path path)
{
    for (uint32_t i = path.length; i-- > 0;) {
        if (chars[i]++ < path.ranges[i].high)
            return true;
        chars[i] = path.ranges[i].low;
    }
    return false;
}

/* Sets the class's value to a string of the path, and says whether no other class has it. */
static bool draw(string_guess *g, string_class *c, regex_path path)
{
    uint32_t *chars = arena_array(g->strings->host->values, uint32_t, path.length);
    c->value = value_string(chars, path.length);
    for (uint32_t i = 0; i < path.length; i++)
        chars[i] = path.ranges[i].low;
    if (g->plain && !is_taken(g, c->value))
        return true;
    for (uint32_t i = 0; i < path.length; i++)
        chars[i] += (uint32_t)rng_below(&g->random, path.ranges[i].high - path.ranges[i].low + 1);
    for (uint32_t steps = 0, laps = 0; steps < MAX_STEPS && laps < 2; steps++) {
        if (!is_taken(g, c->value))
            return true;
        laps += !advance(chars, path);
    }
    return false;
}

static string_class *rival_in(string_guess *g, const string_class *c, term equality)
{
    const term *sides = term_args(g->strings->terms, equality);
    string_class *first = string_class_of(g->strings, sides[0]);
    return first == c ? string_class_of(g->strings, sides[1]) : first;
}

/* The class's language without the values of the classes from which it must differ. */
static regex without_rivals(string_guess *g, const string_class *c)
{
    regex_vec values = {0};
    vec_each (equality, &c->rivals) {
        const string_class *rival = rival_in(g, c, *equality);
        if (rival->has_value && (!has_length(c) || rival->value.index == size_of(c)))
            vec_push(g->pool, &values, regex_literal(g->store, rival->value));
    }
    regex others = regex_union(g->store, values.items, values.count);
    vec_free(g->pool, &values);
    return regex_and(g->store, c->sized, regex_not(g->store, others));
}

/* Different classes get different values where that is easy, which spares the solver splits. */
static bool choose_value(string_guess *g, string_class *c)
{
    regex_path path = path_in(g, c, c->sized);
    if (!path.found)
        return false;
    if (draw(g, c, path))
        return true;
    for (uint32_t extra = 1; !has_length(c) && extra <= MAX_EXTRA_LENGTH; extra++) {
        regex longer = regex_loop(g->store, ANY_CHAR, path.length + extra, REGEX_UNBOUNDED);
        regex_path other = path_in(g, c, regex_and(g->store, c->sized, longer));
        if (other.found && draw(g, c, other))
            return true;
    }
    regex_path unrivalled = path_in(g, c, without_rivals(g, c));
    draw(g, c, unrivalled.found ? unrivalled : path);
    return true;
}

static void give_value(string_guess *g, string_class *c)
{
    if (!choose_value(g, c)) {
        fail(g, c);
        return;
    }
    for (uint32_t i = 0; c->measured && i < size_of(c); i++)
        fill(g, c, cell_at(g, c, i), c->value.chars[i]);
    c->has_value = true;
    value_number_of(&g->taken, SORT_STRING, c->value);
}

static void write_strings(string_guess *g)
{
    strings *s = g->strings;
    string_candidate *now = &s->now;
    vec_each (c, &now->classes) {
        c->failed = false;
        c->sized = ANY_STRING;
        c->has_value = c->literal;
        make_cells(g, c);
        if (c->literal) {
            c->value = value_of_constant(s->terms, c->literal);
            value_number_of(&g->taken, SORT_STRING, c->value);
        }
    }
    vec_each (c, &now->order) {
        vec_each (concat, &(*c)->concats)
            share_cells(g, *c, *concat);
        find_sized_language(g, *c);
    }
    fill_letters(g);
    vec_each (t, &s->operators.terms) {
        if (term_data(s->terms, *t) == STRING_TO_INT)
            fill_digits(g, *t);
    }
    for (uint32_t i = now->order.count; i-- > 0;) {
        string_class *c = now->order.items[i];
        if (!c->literal && !group_of(c)->failed)
            give_value(g, c);
    }
}

term with_guessed_leaves(strings *s, term atom, implication *lemma)
{
    term_store *ts = s->terms;
    term_vec leaves = {0};
    if (!list_regex_leaves(s, s->now.pool, atom, &leaves))
        return NO_TERM;
    substitution values = substitution_in(pool_new(s->now.pool), ts);
    vec_each (leaf, &leaves) {
        sort leaf_sort = sort_of(ts, *leaf);
        value v = leaf_sort == SORT_BOOL ? s->host->value_of(s->host, *leaf)
                                         : string_class_of(s, *leaf)->value;
        term constant = value_to_term(ts, leaf_sort, v);
        substitution_bind(&values, *leaf, constant);
        if (lemma)
            premise_equal(lemma, *leaf, constant);
    }
    uint32_t arity = term_arity(ts, atom);
    term args[] = {term_arg(ts, atom, 0), substitute(&values, term_arg(ts, atom, 1)),
                   term_arg(ts, atom, arity - 1)};
    if (term_data(ts, atom) == STRING_SAME_REGEX)
        args[0] = substitute(&values, args[0]);
    pool_free(values.pool);
    return term_intern(ts, TERM_STRING_OP, sort_of(ts, atom), term_data(ts, atom), args, arity);
}

/* Whether the guess gives an atom whose expressions have variables the candidate's truth value. */
static bool suits_open_atom(strings *s, term atom)
{
    term_store *ts = s->terms;
    term closed = with_guessed_leaves(s, atom, NULL);
    if (closed == NO_TERM)
        return false;
    regex language = regex_of_term(s->regexes, ts, term_arg(ts, closed, 1));
    bool holds;
    if (term_data(ts, atom) == STRING_IN_REGEX) {
        holds =
            regex_accepts(s->regexes, language, string_class_of(s, term_arg(ts, atom, 0))->value);
    } else {
        regex other = regex_of_term(s->regexes, ts, term_arg(ts, closed, 0));
        holds = !regex_search(s->regexes, regex_mismatch(s->regexes, language, other)).found;
    }
    return holds == candidate_holds(s->host, atom);
}

static bool suits_operator(strings *s, term t)
{
    term_store *ts = s->terms;
    string_op op = term_data(ts, t);
    if (op == STRING_LENGTH || op == STRING_CONCAT || op == STRING_FROM_INT)
        return true;
    if (op == STRING_IN_REGEX && regex_of_term(s->regexes, ts, term_arg(ts, t, 1)) != NO_REGEX)
        return true;
    if (op == STRING_IN_REGEX || op == STRING_SAME_REGEX)
        return suits_open_atom(s, t);
    if (term_is_scanning_replacement(ts, t))
        return suits_replacement(s, t);
    value args[2];
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        args[i] = string_class_of(s, term_arg(ts, t, i))->value;
    value guessed = string_apply(s->host->values, op, args, term_arity(ts, t));
    return value_equal(s->host->values, guessed, s->host->value_of(s->host, t));
}

static void find_broken(string_guess *g)
{
    strings *s = g->strings;
    vec_each (t, &s->operators.terms) {
        if (!suits_operator(s, *t))
            vec_push(s->now.pool, &s->now.broken, *t);
    }
    vec_each (c, &s->now.classes) {
        vec_each (equality, &c->rivals) {
            const string_class *rival = rival_in(g, c, *equality);
            if (c < rival && value_equal(s->host->values, c->value, rival->value))
                vec_push(s->now.pool, &s->now.broken, *equality);
        }
    }
}

/* Arithmetic knows no limit on lengths; memory does. */
static bool lengths_fit(strings *s)
{
    uint64_t total = 0;
    vec_each (c, &s->now.classes)
        total += (uint64_t)num_min(c->length, num_of(UINT32_MAX)).top;
    if (total <= MAX_STRING_LENGTH)
        return true;
    vec_each (c, &s->now.classes)
        limit_length(s, c);
    if (!s->now.refined)
        env_fail(s->terms->env, FAILURE_LIMIT, "a string would be too long");
    return false;
}

/* The first guess takes the plainest characters, and the others take random ones. */
bool guess_strings(strings *s)
{
    if (!lengths_fit(s))
        return false;
    for (uint32_t attempt = 0; attempt < (uint32_t)s->terms->env->options.string_guesses;
         attempt++) {
        pool *p = pool_new(s->now.pool);
        string_guess g = {.strings = s,
                          .store = s->regexes,
                          .pool = p,
                          .taken = {.pool = p, .scratch = s->host->values},
                          .random = rng_seeded(attempt, 0),
                          .plain = attempt == 0};
        s->now.broken.count = 0;
        write_strings(&g);
        if (!g.failed)
            find_broken(&g);
        pool_free(p);
        if (g.failed || s->now.broken.count == 0)
            return !g.failed;
    }
    return false;
}
