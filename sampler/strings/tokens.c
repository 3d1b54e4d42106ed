#include "sampler/strings/tokens.h"

#include "base/sort.h"
#include "terms/build.h"

enum {
    MAX_PATTERNS = 64, /* each has a bit in a word */
    MAX_REGIONS = 128,
    MAX_CLASSES = 1 << 16,
    CLASHES_PER_STRING = 32,  /* redraws for a new string, after which it may be a formula */
    MAX_LISTED_HORIZON = 512, /* in a listing, greater constants do not make strings longer */
    SHORT_LENGTH = 64,        /* up to here, each length has a class of its own */
    MAX_WEIGHT = 512,         /* of a length whose strings are too many for a token each */
    MAX_CLASS_BITS = 60,      /* larger classes get fewer tokens than they have strings */
};

/* ---- What the part does with strings ---- */

term tokens_subject(const term_store *ts, term atom)
{
    for (uint32_t i = 0; i < term_arity(ts, atom); i++)
        if (kind_of(ts, term_arg(ts, atom, i)) == TERM_VAR)
            return term_arg(ts, atom, i);
    return NO_TERM;
}

static bool note_pattern(token_table *t, term atom)
{
    term subject = tokens_subject(t->terms, atom);
    term regex = subject ? regex_of_formula(t->pool, t->terms, atom, subject) : NO_TERM;
    if (regex == NO_TERM)
        return false;
    uint32_t index = 0;
    while (index < t->patterns.count && t->patterns.items[index] != regex)
        index++;
    if (index == t->patterns.count)
        vec_push(t->pool, &t->patterns, regex);
    term_map_set(t->pool, &t->index_of, atom, index);
    return t->patterns.count <= MAX_PATTERNS;
}

static void note_literals(token_table *t, term user)
{
    for (uint32_t i = 0; i < term_arity(t->terms, user); i++) {
        term arg = term_arg(t->terms, user, i);
        if (kind_of(t->terms, arg) == TERM_STRING && !term_map_has(&t->index_of, arg)) {
            term_map_set(t->pool, &t->index_of, arg, t->literals.count);
            vec_push(t->pool, &t->literals, arg);
        }
    }
}

static void raise_horizon(token_table *t, term string, uint32_t length)
{
    if (length > term_map_get(&t->horizon_of, string, 0))
        term_map_set(t->pool, &t->horizon_of, string, length);
}

static void note_length(token_table *t, term user, uint32_t index)
{
    const term_store *ts = t->terms;
    term string = term_arg(ts, term_arg(ts, user, index), 0);
    bool compares = kind_of(ts, user) == TERM_LE || kind_of(ts, user) == TERM_EQ;
    if (!compares || kind_of(ts, term_arg(ts, user, 1 - index)) != TERM_NUMBER) {
        t->computes_lengths = true;
        raise_horizon(t, string, ANY_LENGTH);
        return;
    }
    double bound = num_to_double(term_number_value(ts, term_arg(ts, user, 1 - index)));
    if (bound > MAX_DECLARED_LENGTH) {
        t->computes_lengths = true;
    } else if (bound >= 0) {
        vec_push(t->pool, &t->cuts, (uint32_t)bound);
        raise_horizon(t, string, (uint32_t)bound);
    }
}

/* Notes the constants that lengths are compared with, and the strings that may have to be as long
 * as another one. */
static void note_lengths(token_table *t, term user)
{
    const term_store *ts = t->terms;
    bool equates = kind_of(ts, user) == TERM_EQ && !term_is_constant(ts, term_arg(ts, user, 0)) &&
                   !term_is_constant(ts, term_arg(ts, user, 1));
    for (uint32_t i = 0; i < term_arity(ts, user); i++) {
        term arg = term_arg(ts, user, i);
        if (is_string_length(ts, arg))
            note_length(t, user, i);
        else if (sort_of(ts, arg) == SORT_STRING && (equates || kind_of(ts, user) == TERM_ITE))
            raise_horizon(t, arg, ANY_LENGTH);
    }
}

static bool note_string_uses(token_table *t, const part *of)
{
    const term_store *ts = t->terms;
    walker w = walker_in(t->pool, ts);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        term formula = of->formulas[i];
        term denied = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : NO_TERM;
        walker_add(&w, formula);
        for (term next; (next = walker_next(&w)) != NO_TERM;) {
            term_kind kind = kind_of(ts, next);
            bool keeps_strings_apart = next == denied && kind == TERM_EQ &&
                                       sort_of(ts, term_arg(ts, next, 0)) == SORT_STRING;
            if (!keeps_strings_apart)
                note_lengths(t, next);
            if (kind == TERM_EQ || kind == TERM_DISTINCT || kind == TERM_ITE)
                note_literals(t, next);
            else if (is_string_length(ts, next))
                t->by_length = true;
            else if (kind == TERM_STRING_OP &&
                     !(sort_of(ts, next) == SORT_BOOL && note_pattern(t, next)))
                return false;
        }
    }
    sort_indices(t->cuts.items, t->cuts.count);
    return true;
}

/* ---- Classes ---- */

/* The strings, literals apart, that match some patterns and none of the others so far. */
typedef struct {
    term regex;
    uint64_t matches;
    automaton *strings;
} pattern_region;

typedef vec(pattern_region) pattern_region_vec;

static term both(term_store *ts, term a, term b)
{
    return term_regex_op(ts, REGEX_INTERSECTION, (term[]){a, b}, 2);
}

static term all_but(term_store *ts, term regex)
{
    return term_regex_op(ts, REGEX_COMPLEMENT, &regex, 1);
}

static term all_but_literals(token_table *t)
{
    term_vec words = {0};
    vec_each (constant, &t->literals)
        vec_push(t->pool, &words, term_regex_op(t->terms, REGEX_OF_STRING, constant, 1));
    if (words.count == 0)
        return term_regex_op(t->terms, REGEX_ALL, NULL, 0);
    if (words.count == 1)
        return all_but(t->terms, words.items[0]);
    return all_but(t->terms, term_regex_op(t->terms, REGEX_UNION, words.items, words.count));
}

static bool add_region(token_table *t, pattern_region_vec *regions, pattern_region r,
                       uint32_t max_length)
{
    r.strings = language_automaton(t->pool, t->terms, r.regex, max_length, t->purpose);
    if (r.strings && !automaton_is_empty(r.strings))
        vec_push(t->pool, regions, r);
    return r.strings && regions->count <= MAX_REGIONS;
}

static bool find_regions(token_table *t, pattern_region_vec *regions, uint32_t max_length)
{
    if (!add_region(t, regions, (pattern_region){.regex = all_but_literals(t)}, max_length))
        return false;
    for (uint32_t i = 0; i < t->patterns.count; i++) {
        term pattern = t->patterns.items[i];
        pattern_region_vec finer = {0};
        vec_each (r, regions) {
            pattern_region in = {both(t->terms, r->regex, pattern), r->matches | (uint64_t)1 << i,
                                 NULL};
            pattern_region out = {both(t->terms, r->regex, all_but(t->terms, pattern)), r->matches,
                                  NULL};
            automaton_free(r->strings);
            if (!add_region(t, &finer, in, max_length) || !add_region(t, &finer, out, max_length))
                return false;
        }
        *regions = finer;
    }
    return true;
}

/* The regular expression for the strings that the alphabets leave out. */
static term strings_without_token(token_table *t, const pattern_region_vec *regions)
{
    term_vec missing = {0};
    vec_each (r, regions)
        vec_push(t->pool, &missing,
                 both(t->terms, r->regex, outside_alphabet(t->terms, r->strings)));
    return term_regex_op(t->terms, REGEX_UNION, missing.items, missing.count);
}

static void add_class(token_table *t, token_class c, wide size)
{
    wide first = t->classes.count ? vec_last(&t->classes).tokens.high + 1 : 0;
    c.tokens = (span){first, first + size - 1};
    vec_push(t->pool, &t->classes, c);
}

/* Where the exact counts are too large to be made, a number of strings that there surely are. */
static wide count_strings(automaton *strings, uint32_t length, uint32_t bits)
{
    if (!automaton_can_count(strings))
        return (wide)1 << (bits > 2 ? bits - 2 : 0);
    return wide_of_num(length == ANY_LENGTH ? automaton_count(strings)
                                            : automaton_count_of_length(strings, length));
}

/* How many tokens stand for the strings of a length, or of all. */
static wide count_tokens(token_class *c)
{
    automaton *strings = c->strings;
    bool of_all = c->length == ANY_LENGTH;
    uint32_t bits =
        of_all ? automaton_count_bits(strings) : automaton_count_bits_of_length(strings, c->length);
    uint32_t most_bits = num_can_be_big() ? MAX_CLASS_BITS : MAX_CLASS_BITS / 2;
    wide most = (wide)1 << most_bits;
    wide size = bits > most_bits + 1 ? ENDLESS : count_strings(strings, c->length, bits);
    c->is_whole = size <= most;
    if (c->is_whole)
        return size;
    uint32_t weight = bits > most_bits ? bits - most_bits : 1;
    return most * (of_all || weight < MAX_WEIGHT ? weight : MAX_WEIGHT);
}

static void add_region_class(token_table *t, const pattern_region *r)
{
    token_class c = {.strings = r->strings, .length = ANY_LENGTH, .matches = r->matches};
    c.is_endless = automaton_is_cut(r->strings);
    wide size = count_tokens(&c);
    add_class(t, c, size);
}

/* Whether a constant of the part, or a neighbour of one, lies from `low` to `high`. */
static bool has_cut_near(const token_table *t, uint32_t low, uint32_t high)
{
    uint32_t first = 0;
    for (uint32_t end = t->cuts.count; first < end;) {
        uint32_t middle = (first + end) / 2;
        if (t->cuts.items[middle] + 1 < low)
            first = middle + 1;
        else
            end = middle;
    }
    return first < t->cuts.count && t->cuts.items[first] <= high + 1;
}

/* Adds the next length to the last class, if that has the one before it and is alike. */
static bool extend_class(token_table *t, const token_class *next, uint32_t previous_length)
{
    token_class *last = &vec_last(&t->classes);
    uint32_t stride = next->length - previous_length;
    if (t->purpose == FOR_LISTING || previous_length <= SHORT_LENGTH ||
        (last->length <= t->max_length && next->length > t->max_length) ||
        has_cut_near(t, previous_length, next->length) || last->per_length != next->per_length ||
        last->is_whole != next->is_whole || (last->stride != 0 && last->stride != stride))
        return false;
    last->stride = stride;
    last->tokens.high += next->per_length;
    return true;
}

static bool add_by_length(token_table *t, const pattern_region *r)
{
    const index_vec *lengths = automaton_lengths(r->strings);
    arena numbers = arena_in(t->pool);
    num rank = NUM_ZERO;
    for (uint32_t i = 0; i < lengths->count; i++) {
        token_class c = {.strings = r->strings,
                         .length = lengths->items[i],
                         .first_rank = rank,
                         .matches = r->matches,
                         .is_optional = i > 0 && automaton_is_cut(r->strings)};
        c.per_length = count_tokens(&c);
        if (i == 0 || !extend_class(t, &c, lengths->items[i - 1]))
            add_class(t, c, c.per_length);
        if (t->classes.count > MAX_CLASSES)
            return false;
        if (t->purpose == FOR_LISTING)
            rank = num_add(&numbers, rank, automaton_count_of_length(r->strings, c.length));
    }
    vec_last(&t->classes).is_endless = automaton_is_cut(r->strings);
    return true;
}

static void add_literal_classes(token_table *t)
{
    if (t->literals.count == 0)
        return;
    model *m = model_new(t->pool, t->terms);
    vec_each (constant, &t->literals) {
        value literal = value_of_constant(t->terms, *constant);
        token_class c = {.literal = literal, .length = literal.index, .is_whole = true};
        for (uint32_t i = 0; i < t->patterns.count; i++) {
            term args[] = {*constant, t->patterns.items[i]};
            c.matches |=
                (uint64_t)model_holds(m, term_string_op(t->terms, STRING_IN_REGEX, args, 2)) << i;
        }
        add_class(t, c, 1);
    }
}

/* A length that a formula compares with a constant may have to pass that constant. */
static uint32_t length_horizon(const token_table *t)
{
    uint32_t horizon = t->max_length;
    vec_each (cut, &t->cuts)
        if (*cut > t->max_length && (t->purpose != FOR_LISTING || *cut < MAX_LISTED_HORIZON))
            horizon = *cut + 1;
    return horizon;
}

bool tokens_plan(token_table *t, pool *p, const part *of, string_purpose why, uint32_t max_length)
{
    *t = (token_table){.pool = p, .terms = of->terms, .purpose = why, .max_length = max_length};
    if (!note_string_uses(t, of))
        return false;
    add_literal_classes(t);
    if (!part_has_string(of))
        return true;
    t->avoid = formula_preference(p, of);
    pattern_region_vec regions = {0};
    if (!find_regions(t, &regions, length_horizon(t)))
        return false;
    if (why == FOR_LISTING)
        t->unlisted = strings_without_token(t, &regions);
    vec_each (r, &regions) {
        if (!t->by_length)
            add_region_class(t, r);
        else if (!add_by_length(t, r))
            return false;
    }
    return true;
}

/* ---- Gates ---- */

span tokens_all(const token_table *t)
{
    return (span){0, vec_last(&t->classes).tokens.high};
}

wide tokens_of_literal(const token_table *t, term constant)
{
    return term_map_get(&t->index_of, constant, 0);
}

gate_id tokens_test(const token_table *t, circuit *c, term atom, gate_id token)
{
    uint64_t bit = (uint64_t)1 << term_map_get(&t->index_of, atom, 0);
    const token_class *classes = t->classes.items;
    index_vec runs = {0};
    for (uint32_t i = 0; i < t->classes.count; i++) {
        if (!(classes[i].matches & bit))
            continue;
        span run = classes[i].tokens;
        while (i + 1 < t->classes.count && classes[i + 1].matches & bit)
            run.high = classes[++i].tokens.high;
        gate_id test = circuit_test(c, token, run);
        vec_push(t->pool, &runs, test);
    }
    vec_each (run, &runs)
        circuit_add_part(c, *run, 1);
    vec_free(t->pool, &runs);
    return circuit_take_test(c, (span){1, ENDLESS});
}

/* How many strides the token lies past the first length of a class, or 0 if it is of another. */
static gate_id strides_into(circuit *c, const token_class *run, gate_id token)
{
    circuit_add_part(c, token, 1);
    circuit_add_constant(c, -run->tokens.low);
    gate_id offset = circuit_take_sum(c);
    gate_id strides = circuit_quotient(c, offset, circuit_constant(c, run->per_length));
    gate_id is_inside = circuit_test(c, token, run->tokens);
    return circuit_choice(c, is_inside, strides, circuit_constant(c, 0));
}

/* A staircase: the length of the first class, and a step wherever the next class differs. For a
 * comparison with a constant, a class's first length stands for all of them. */
gate_id tokens_length(const token_table *t, circuit *c, gate_id token)
{
    vec(int_wire) steps = {0};
    int64_t length = 0;
    vec_each (next, &t->classes) {
        if (next->stride > 0 && t->computes_lengths)
            vec_push(t->pool, &steps, (int_wire){strides_into(c, next, token), next->stride});
        if (next->length == length)
            continue;
        gate_id reached = circuit_test(c, token, (span){next->tokens.low, ENDLESS});
        vec_push(t->pool, &steps, (int_wire){reached, next->length - length});
        length = next->length;
    }
    vec_each (step, &steps)
        circuit_add_part(c, step->gate, step->factor);
    vec_free(t->pool, &steps);
    return circuit_take_sum(c);
}

void tokens_limit_length(const token_table *t, circuit *c, term variable, gate_id token)
{
    uint32_t own = term_map_get(&t->horizon_of, variable, 0);
    if (own == ANY_LENGTH || t->purpose == FOR_LISTING)
        return;
    uint32_t horizon = own >= t->max_length ? own + 1 : t->max_length;
    const token_class *classes = t->classes.items;
    for (uint32_t i = 0; i < t->classes.count; i++) {
        if (!classes[i].is_optional || classes[i].length <= horizon)
            continue;
        span too_long = classes[i].tokens;
        while (i + 1 < t->classes.count && classes[i + 1].is_optional)
            too_long.high = classes[++i].tokens.high;
        circuit_require(c, circuit_test(c, token, too_long), span_at(0));
    }
}

/* ---- Reading ---- */

static const token_class *class_of_token(const token_table *t, wide token)
{
    uint32_t low = 0, high = t->classes.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (t->classes.items[middle].tokens.high < token)
            low = middle + 1;
        else
            high = middle;
    }
    return &t->classes.items[low];
}

void tokens_start_row(token_table *t)
{
    if (t->strings.count == 0)
        return;
    map_clear(&t->given);
    map_clear(&t->taken);
    t->strings.count = 0;
}

/* Strings of a class are interchangeable, so giving its tokens different uniform strings keeps a
 * uniform point uniform. */
value tokens_read(token_table *t, wide token, rng *random, arena *a)
{
    const token_class *c = class_of_token(t, token);
    if (!c->strings)
        return c->literal;
    wide offset = token - c->tokens.low;
    if (t->purpose == FOR_LISTING)
        return automaton_string(c->strings, a, num_add(a, c->first_rank, wide_to_num(a, offset)));
    uint64_t key = hash_mix((uint64_t)(token >> 64), (uint64_t)token);
    uint32_t earlier = map_get(&t->given, key);
    if (earlier != MAP_NONE)
        return t->strings.items[earlier];
    uint32_t length = c->length + (c->stride ? c->stride * (uint32_t)(offset / c->per_length) : 0);
    value string = draw_string(c->strings, length, FOR_UNIFORM, t->avoid, random, a);
    /* The row may already have every string of the class that is no formula. */
    for (uint32_t clashes = 0; map_get(&t->taken, value_hash(string)) != MAP_NONE; clashes++) {
        bool may_avoid = clashes < CLASHES_PER_STRING * (t->strings.count + 1);
        string =
            draw_string(c->strings, length, FOR_UNIFORM, may_avoid ? t->avoid : NULL, random, a);
    }
    map_put(t->pool, &t->given, key, t->strings.count);
    map_put(t->pool, &t->taken, value_hash(string), 0);
    vec_push(t->pool, &t->strings, string);
    return string;
}
