#include "sampler/tokens.h"

#include "terms/build.h"

enum {
    MAX_PATTERNS = 64,
    MAX_REGIONS = 128,
    MAX_CLASSES = 1 << 16,
    MAX_WHOLE_LENGTH = 1 << 12,
    MAX_CLASS_BITS = 60, /* larger classes get fewer tokens than they have strings */
};

automaton *language_of(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    automaton *cut = automaton_new(p, ts, regex, max_length, ALPHABET_PRINTABLE);
    if (!cut || !automaton_is_cut(cut) || automaton_is_endless(cut))
        return cut;
    automaton *whole = automaton_new(p, ts, regex, MAX_WHOLE_LENGTH, ALPHABET_PRINTABLE);
    if (whole)
        automaton_free(cut);
    return whole ? whole : cut;
}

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

static bool survey(token_table *t, const part *of)
{
    const term_store *ts = t->terms;
    walker w = walker_in(t->pool, ts);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        walker_add(&w, of->formulas[i]);
        for (term next; (next = walker_next(&w)) != NO_TERM;) {
            term_kind kind = kind_of(ts, next);
            if (kind == TERM_EQ || kind == TERM_DISTINCT || kind == TERM_ITE)
                note_literals(t, next);
            else if (kind == TERM_STRING_OP && term_data(ts, next) == STRING_LENGTH)
                t->by_length = true;
            else if (kind == TERM_STRING_OP &&
                     !(sort_of(ts, next) == SORT_BOOL && note_pattern(t, next)))
                return false;
        }
    }
    return true;
}

/* ---- Classes ---- */

/* The strings, literals apart, that match some patterns and none of the others so far. */
typedef struct {
    term regex;
    uint64_t matches;
    automaton *strings;
} region;

typedef vec(region) region_vec;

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

static bool add_region(token_table *t, region_vec *regions, region r, uint32_t max_length)
{
    r.strings = language_of(t->pool, t->terms, r.regex, max_length);
    if (r.strings && !automaton_is_empty(r.strings))
        vec_push(t->pool, regions, r);
    return r.strings && regions->count <= MAX_REGIONS;
}

static bool find_regions(token_table *t, region_vec *regions, uint32_t max_length)
{
    if (!add_region(t, regions, (region){.regex = all_but_literals(t)}, max_length))
        return false;
    for (uint32_t i = 0; i < t->patterns.count; i++) {
        term pattern = t->patterns.items[i];
        region_vec finer = {0};
        vec_each (r, regions) {
            region in = {both(t->terms, r->regex, pattern), r->matches | (uint64_t)1 << i, NULL};
            region out = {both(t->terms, r->regex, all_but(t->terms, pattern)), r->matches, NULL};
            automaton_free(r->strings);
            if (!add_region(t, &finer, in, max_length) || !add_region(t, &finer, out, max_length))
                return false;
        }
        *regions = finer;
    }
    return true;
}

static void add_class(token_table *t, string_class c, wide size)
{
    wide first = t->classes.count ? vec_last(&t->classes).tokens.high + 1 : 0;
    c.tokens = (span){first, first + size - 1};
    vec_push(t->pool, &t->classes, c);
}

/* For spread, a few tokens a class are enough, and make equal strings likely. */
static void add_language(token_table *t, automaton *strings, const region *of, uint32_t variables)
{
    arena example = arena_in(t->pool);
    uint32_t bits = automaton_count_bits(strings);
    uint32_t most_bits = num_can_be_big() ? MAX_CLASS_BITS : MAX_CLASS_BITS / 2;
    string_class c = {.strings = strings, .matches = of->matches};
    c.example = automaton_least(strings, &example, automaton_lengths(strings)->items[0]);
    c.is_endless = automaton_is_cut(strings);
    wide most = t->purpose == PURPOSE_SPREAD ? 2 * (wide)variables + 2 : (wide)1 << most_bits;
    wide size = bits > most_bits + 1 ? ENDLESS : wide_of_num(automaton_count(strings));
    c.is_whole = size <= most;
    if (!c.is_whole)
        size =
            t->purpose == PURPOSE_SPREAD ? most : most * (bits > most_bits ? bits - most_bits : 1);
    add_class(t, c, size);
}

static bool add_by_length(token_table *t, const region *r, uint32_t variables)
{
    term_store *ts = t->terms;
    term any = term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
    vec_each (length, automaton_lengths(r->strings)) {
        term exactly = term_regex_loop(ts, any, *length, *length);
        automaton *strings = language_of(t->pool, ts, both(ts, r->regex, exactly), *length);
        if (!strings || t->classes.count > MAX_CLASSES)
            return false;
        if (!automaton_is_empty(strings))
            add_language(t, strings, r, variables);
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
        string_class c = {.example = value_of_constant(t->terms, *constant), .is_whole = true};
        for (uint32_t i = 0; i < t->patterns.count; i++) {
            term args[] = {*constant, t->patterns.items[i]};
            c.matches |=
                (uint64_t)model_holds(m, term_string_op(t->terms, STRING_IN_REGEX, args, 2)) << i;
        }
        add_class(t, c, 1);
    }
}

/* A length that a formula compares with a constant may have to pass that constant. */
static uint32_t length_horizon(const token_table *t, const part *of, uint32_t max_length)
{
    enum { MAX_HORIZON = 512 };
    const term_store *ts = t->terms;
    walker w = walker_in(t->pool, ts);
    for (uint32_t i = 0; i < of->formula_count; i++) {
        walker_add(&w, of->formulas[i]);
        for (term next; (next = walker_next(&w)) != NO_TERM;) {
            if (kind_of(ts, next) != TERM_LE && kind_of(ts, next) != TERM_EQ)
                continue;
            for (uint32_t side = 0; side < 2; side++) {
                term bound = term_arg(ts, next, side), other = term_arg(ts, next, 1 - side);
                if (kind_of(ts, bound) != TERM_NUMBER || kind_of(ts, other) != TERM_STRING_OP)
                    continue;
                double length = num_to_double(term_number_value(ts, bound));
                if (length > max_length && length < MAX_HORIZON)
                    max_length = (uint32_t)length + 1;
            }
        }
    }
    return max_length;
}

bool tokens_plan(token_table *t, pool *p, const part *of, purpose why, uint32_t max_length)
{
    *t = (token_table){.pool = p, .terms = of->terms, .purpose = why};
    if (!survey(t, of))
        return false;
    uint32_t variables = 0;
    for (uint32_t i = 0; i < of->variable_count; i++)
        variables += sort_of(of->terms, of->variables[i]) == SORT_STRING;
    add_literal_classes(t);
    if (variables == 0)
        return true;
    region_vec regions = {0};
    if (!find_regions(t, &regions, t->by_length ? length_horizon(t, of, max_length) : max_length))
        return false;
    vec_each (r, &regions) {
        if (!t->by_length)
            add_language(t, r->strings, r, variables);
        else if (!add_by_length(t, r, variables))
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
    const string_class *classes = t->classes.items;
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

/* A staircase: the length of the first class, and a step wherever the next class differs. */
gate_id tokens_length(const token_table *t, circuit *c, gate_id token)
{
    vec(wire) steps = {0};
    int64_t length = 0;
    vec_each (next, &t->classes) {
        if (next->example.index == length)
            continue;
        gate_id reached = circuit_test(c, token, (span){next->tokens.low, ENDLESS});
        vec_push(t->pool, &steps, (wire){reached, next->example.index - length});
        length = next->example.index;
    }
    vec_each (step, &steps)
        circuit_add_part(c, step->gate, step->factor);
    vec_free(t->pool, &steps);
    return circuit_take_sum(c);
}

/* ---- Reading ---- */

static const string_class *class_of(const token_table *t, wide token)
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
    const string_class *c = class_of(t, token);
    if (!c->strings)
        return c->example;
    if (t->purpose == PURPOSE_LISTING)
        return automaton_string(c->strings, a, wide_to_num(a, token - c->tokens.low));
    uint64_t key = hash_mix((uint64_t)(token >> 64), (uint64_t)token);
    uint32_t earlier = map_get(&t->given, key);
    if (earlier != MAP_NONE)
        return t->strings.items[earlier];
    value string = t->purpose == PURPOSE_SPREAD ? automaton_draw_spread(c->strings, a, random)
                                                : automaton_draw_uniform(c->strings, a, random);
    while (map_get(&t->taken, value_hash(string)) != MAP_NONE)
        string = automaton_draw_uniform(c->strings, a, random);
    map_put(t->pool, &t->given, key, t->strings.count);
    map_put(t->pool, &t->taken, value_hash(string), 0);
    vec_push(t->pool, &t->strings, string);
    return string;
}
