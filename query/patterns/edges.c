#include "query/patterns/finder.h"

#include "terms/build.h"
#include "theories/strings/preference.h"

/* No further place gets edges once there are so many, for matches or for near misses. */
enum { ENOUGH_EDGES = 80 };

enum { MANY_STATES = 1000, MAX_EXAMPLE_STATES = 4000 };

typedef struct {
    pool *pool;
    term_store *terms;
    term strings, example;
} example_request;

static void seek_example(void *argument)
{
    example_request *r = argument;
    regexes *s = regexes_new(r->pool);
    arena characters = arena_in(r->pool);
    value found;
    if (regex_example(s, regex_of_term(s, r->terms, r->strings), &characters, &found))
        r->example = term_string(r->terms, found.chars, found.index);
}

/* False if there surely is none. A search that needs many states is left to the solver. */
static bool find_example(pool *p, term_store *ts, term strings, term *example)
{
    env *e = ts->env;
    example_request r = {pool_new(p), ts, strings, NO_TERM};
    int32_t max_states = e->options.max_regex_states;
    if (max_states > MAX_EXAMPLE_STATES)
        e->options.max_regex_states = MAX_EXAMPLE_STATES;
    bool is_done = env_protect(e, seek_example, &r);
    e->options.max_regex_states = max_states;
    pool_free(r.pool);
    if (!is_done && (e->failure.kind != FAILURE_LIMIT || limits_reached(e)))
        env_fail_again(e);
    *example = r.example;
    return !is_done || r.example != NO_TERM;
}

bool patterns_may_overlap(pool *p, term_store *ts, term a, term b)
{
    term example;
    return find_example(p, ts, term_regex_binary(ts, REGEX_INTERSECTION, a, b), &example);
}

void add_pattern_edge(edge_finder *f, term strings)
{
    term_store *ts = f->terms;
    pattern_edge edge = {.strings = strings};
    if (ts->env->options.avoids_formulas)
        edge.strings = term_regex_binary(ts, REGEX_DIFFERENCE, strings, spreadsheet_formulas(ts));
    regex_op op = f->matches ? REGEX_INTERSECTION : REGEX_DIFFERENCE;
    term wanted = term_regex_binary(ts, op, edge.strings, f->root->source);
    if (find_example(f->pool, ts, wanted, &edge.example)) {
        char *words = pool_array(f->pool, char, f->words.length + 1);
        edge.words = memcpy(words, text_string(&f->words), f->words.length);
        vec_push(f->pool, &f->edges, edge);
    }
    f->tried++;
    f->words.length = 0;
}

void at_each_place(edge_finder *f, void (*add)(edge_finder *f, const pattern_place *at))
{
    for (uint32_t i = 0; i < f->places.all.count && f->tried < ENOUGH_EDGES; i++)
        add(f, f->places.all.items[i]);
}

static bool is_letter_in_either_case(const pattern_node *n)
{
    const uint32_t *parts = n->set.items;
    return n->set.count >= 4 && parts[0] >= 'A' && parts[0] <= 'Z' && parts[1] == parts[0] + 1 &&
           parts[2] == parts[0] + ('a' - 'A') && parts[3] == parts[2] + 1;
}

bool is_class_with_edges(const pattern_place *at)
{
    return at->node->kind == PATTERN_CLASS && !at->is_negated &&
           (at->position == 0 || !is_letter_in_either_case(at->node));
}

static const char *ordinal_ending(uint32_t n)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    return endings[n % 10 <= 3 && n % 100 / 10 != 1 ? n % 10 : 0];
}

void say_ordinal(edge_finder *f, const pattern_place *at)
{
    if (f->places.count_of[at->node->index] > 1)
        text_format(&f->words, "the %u%s ", at->ordinal, ordinal_ending(at->ordinal));
}

void say_place(edge_finder *f, const pattern_place *at)
{
    say_ordinal(f, at);
    write_pattern(&f->words, at->node);
}

static bool has_many_states(regexes *s, regex root)
{
    regex_vec found = {0};
    map seen = {0};
    vec_push(s->pool, &found, root);
    for (uint32_t next = 0; next < found.count && found.count <= MANY_STATES; next++) {
        uint32_t count;
        const regex_move *moves = regex_moves(s, found.items[next], &count);
        for (uint32_t i = 0; i < count; i++) {
            if (map_get(&seen, moves[i].target) != MAP_NONE)
                continue;
            map_add(s->pool, &seen, moves[i].target, 0);
            vec_push(s->pool, &found, moves[i].target);
        }
    }
    return found.count > MANY_STATES;
}

static pattern_edge_vec find_edges(pool *p, term_store *ts, term pattern, bool matches)
{
    pool *scratch = pool_new(p);
    pattern_tree tree = {.pool = scratch, .terms = ts, .store = regexes_new(scratch)};
    edge_finder f = {.pool = p, .terms = ts, .matches = matches, .words = text_in(scratch)};
    regex whole = regex_of_term(tree.store, ts, pattern);
    if (whole != NO_REGEX) {
        f.has_many_states = matches && has_many_states(tree.store, whole);
        f.root = pattern_tree_read(&tree, pattern);
        f.places = places_find(&tree, f.root);
        if (matches)
            find_matches(&f);
        else
            find_near_misses(&f);
    }
    pool_free(scratch);
    return f.edges;
}

pattern_edge_vec pattern_edges_of_regex(pattern_edge_table *table, term pattern, bool matches)
{
    uint64_t key = 2 * (uint64_t)pattern + matches;
    if (map_get(&table->index_of, key) == MAP_NONE) {
        pattern_edge_vec found = find_edges(table->pool, table->terms, pattern, matches);
        map_add(table->pool, &table->index_of, key, table->known.count);
        vec_push(table->pool, &table->known, found);
    }
    return table->known.items[map_get(&table->index_of, key)];
}

pattern_edge_vec pattern_edges(pattern_edge_table *table, term atom, bool truth)
{
    return pattern_edges_of_regex(table, term_arg(table->terms, atom, 1), truth);
}

term pattern_edge_formula(term_store *ts, term atom, bool truth, const pattern_edge *edge)
{
    term at_edge = term_in_regex(ts, term_arg(ts, atom, 0), edge->strings);
    return term_and(ts, at_edge, term_signed(ts, atom, truth));
}

term pattern_edge_hint(term_store *ts, term atom, const pattern_edge *edge)
{
    return edge->example ? term_eq(ts, term_arg(ts, atom, 0), edge->example) : NO_TERM;
}

term strings_beyond_ascii(term_store *ts, bool is_astral)
{
    /* Without the long s, which a pattern that ignores case would let in. */
    static const char_range letters[] = {
        {0xe0, 0xf6}, {0xf8, 0x17e}, {0x180, 0x24f}, {0x391, 0x1fff}, {0x3041, 0xd7a3}};
    term wide =
        is_astral ? term_regex_range(ts, 0x1f600, 0x1f64f) : term_regex_constant(ts, REGEX_NONE);
    for (size_t i = 0; !is_astral && i < sizeof letters / sizeof *letters; i++)
        wide = term_regex_binary(ts, REGEX_UNION, wide,
                                 term_regex_range(ts, letters[i].low, letters[i].high));
    term all = term_regex_constant(ts, REGEX_ALL);
    return term_regex_op(ts, REGEX_CONCAT, (term[]){all, wide, all}, 3);
}
