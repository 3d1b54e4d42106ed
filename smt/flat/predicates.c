/* Tests of flat strings. */
#include "smt/flat/flatten.h"

/* A free outcome, for when both strings go on beyond `width`; FALSE_TERM if they cannot. */
static term if_both_longer(flat_encoder *f, flat_string a, flat_string b, uint32_t width)
{
    term both = term_and(f->terms, a.present[width], b.present[width]);
    return both == FALSE_TERM ? FALSE_TERM : term_var(f->terms, SORT_BOOL, NULL);
}

static term if_both_exact(flat_encoder *f, flat_string a, flat_string b, term value)
{
    return flat_if_exact(f, term_and(f->terms, a.exact, b.exact), value);
}

term flat_equal(flat_encoder *f, flat_string a, flat_string b)
{
    term_store *ts = f->terms;
    uint32_t width = a.width < b.width ? a.width : b.width;
    if (!flat_afford(f, 4 * (uint64_t)width + 4))
        return FALSE_TERM;
    term *parts = arena_array(&f->rows, term, 2 * (size_t)width + 2);
    uint32_t count = 0;
    for (uint32_t i = 0; i <= width; i++)
        parts[count++] = term_eq(ts, a.present[i], b.present[i]);
    for (uint32_t i = 0; i < width; i++) {
        bool is_there = a.present[i] == TRUE_TERM || b.present[i] == TRUE_TERM;
        term same = term_eq(ts, a.codes[i], b.codes[i]);
        parts[count++] = is_there ? same : term_implies(ts, a.present[i], same);
    }
    term rest = if_both_longer(f, a, b, width);
    if (rest != FALSE_TERM)
        parts[count++] =
            term_implies(ts, a.present[width], term_and(ts, rest, term_eq(ts, a.length, b.length)));
    return if_both_exact(f, a, b, term_all(ts, parts, count));
}

term flat_less(flat_encoder *f, flat_string a, flat_string b)
{
    term_store *ts = f->terms;
    uint32_t width = a.width < b.width ? a.width : b.width;
    if (!flat_afford(f, 6 * (uint64_t)width))
        return FALSE_TERM;
    term less = if_both_longer(f, a, b, width);
    for (uint32_t i = width + 1; i-- > 0;) {
        if (i < width)
            less = term_and(ts, term_le(ts, a.codes[i], b.codes[i]),
                            term_or(ts, term_lt(ts, a.codes[i], b.codes[i]), less));
        less = term_and(ts, b.present[i], term_implies(ts, a.present[i], less));
    }
    return if_both_exact(f, a, b, less);
}

/* ---- Parts ---- */

/* Both strings end within their rows. */
static term occurs_at(flat_encoder *f, flat_string s, flat_string part, uint32_t start)
{
    term_store *ts = f->terms;
    term *parts = arena_array(&f->rows, term, part.width + 1);
    for (uint32_t i = 0; i < part.width; i++) {
        uint32_t at = start + i;
        term same = at < s.width
                        ? term_and(ts, s.present[at], term_eq(ts, s.codes[at], part.codes[i]))
                        : FALSE_TERM;
        parts[i] = term_implies(ts, part.present[i], same);
    }
    parts[part.width] = flat_reaches(f, s, start);
    return term_all(ts, parts, part.width + 1);
}

term flat_has_part(flat_encoder *f, string_op op, flat_string s, flat_string part)
{
    term_store *ts = f->terms;
    part = flat_whole(f, part);
    if (op != STRING_PREFIX || s.width < part.width)
        s = flat_whole(f, s);
    uint32_t starts = op == STRING_PREFIX ? 1 : s.width + 1;
    if (!flat_afford(f, 3 * (uint64_t)starts * (part.width + 1)))
        return FALSE_TERM;
    term *ways = arena_array(&f->rows, term, starts);
    for (uint32_t i = 0; i < starts; i++) {
        ways[i] = occurs_at(f, s, part, i);
        if (op == STRING_SUFFIX)
            ways[i] = term_and(ts, ways[i],
                               term_le(ts, s.length, term_add(ts, part.length, term_int(ts, i))));
    }
    return if_both_exact(f, s, part, term_any(ts, ways, starts));
}

term flat_index_of(flat_encoder *f, flat_string s, flat_string part, term start)
{
    term_store *ts = f->terms;
    s = flat_whole(f, s);
    part = flat_whole(f, part);
    term nowhere = term_int(ts, -1);
    if (!flat_afford(f, 3 * (uint64_t)(s.width + 1) * (part.width + 1)))
        return nowhere;
    term index = nowhere;
    for (uint32_t i = s.width + 1; i-- > 0;) {
        term here = term_int(ts, i);
        term found = term_and(ts, term_le(ts, start, here), occurs_at(f, s, part, i));
        index = term_ite(ts, found, here, index);
    }
    index = term_ite(ts, term_ge(ts, start, term_int(ts, 0)), index, nowhere);
    return if_both_exact(f, s, part, index);
}

/* ---- Languages ---- */

/* A state of a language's automaton, after so many characters. */
typedef struct {
    uint32_t position;
    regex state;
    term accepts; /* whether the rest of the string is in the state's language */
} automaton_stop;

typedef struct {
    flat_encoder *owner;
    pool *pool;
    regexes *store;
    flat_string string;
    vec(automaton_stop) stops; /* by ascending position */
    map stop_of;
    term beyond; /* whether what follows the row is accepted */
    term_vec ways;
} automaton_run;

static void add_stop(automaton_run *run, uint32_t position, regex state)
{
    if (map_get(&run->stop_of, map_pair(position, state)) != MAP_NONE)
        return;
    map_add(run->pool, &run->stop_of, map_pair(position, state), run->stops.count);
    vec_push(run->pool, &run->stops, (automaton_stop){position, state, NO_TERM});
}

static bool may_take(const term_store *ts, term code, const regex_move *moves, uint32_t i)
{
    if (moves[i].target == NO_STRING)
        return false;
    if (!term_is_constant(ts, code))
        return true;
    int64_t known = term_number_value(ts, code).top;
    return move_first(moves, i) <= known && known <= moves[i].last;
}

static bool find_stops(automaton_run *run, regex language)
{
    add_stop(run, 0, language);
    for (uint32_t next = 0; next < run->stops.count; next++) {
        automaton_stop from = run->stops.items[next];
        if (from.position == run->string.width || from.state == ANY_STRING)
            continue;
        uint32_t count;
        const regex_move *moves = regex_moves(run->store, from.state, &count);
        if (!flat_afford(run->owner, 2 * (uint64_t)count))
            return false;
        for (uint32_t i = 0; i < count; i++) {
            if (may_take(run->owner->terms, run->string.codes[from.position], moves, i))
                add_stop(run, from.position + 1, moves[i].target);
        }
    }
    return true;
}

/* Whether the rest is accepted, given that it is not empty. */
static term goes_on(automaton_run *run, automaton_stop at)
{
    term_store *ts = run->owner->terms;
    if (at.state == ANY_STRING)
        return TRUE_TERM;
    if (at.position == run->string.width) {
        const regex_node *n = regex_at(run->store, at.state);
        term is_short_enough = TRUE_TERM;
        if (n->longest < MAX_STRING_LENGTH)
            is_short_enough =
                term_not(ts, flat_reaches(run->owner, run->string, at.position + n->longest + 1));
        return term_and(ts, is_short_enough, run->beyond);
    }
    term code = run->string.codes[at.position];
    uint32_t count;
    const regex_move *moves = regex_moves(run->store, at.state, &count);
    run->ways.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!may_take(ts, code, moves, i))
            continue;
        uint32_t next = map_get(&run->stop_of, map_pair(at.position + 1, moves[i].target));
        term fits = code_between(ts, code, move_first(moves, i), moves[i].last);
        vec_push(run->pool, &run->ways, term_and(ts, fits, run->stops.items[next].accepts));
    }
    return term_any(ts, run->ways.items, run->ways.count);
}

term flat_in_regex(flat_encoder *f, flat_string s, regex language)
{
    term_store *ts = f->terms;
    automaton_run run = {.owner = f,
                         .pool = pool_new(f->pool),
                         .store = f->plan->regexes,
                         .string = s,
                         .beyond = term_var(ts, SORT_BOOL, NULL)};
    term accepts = FALSE_TERM;
    for (uint32_t i = find_stops(&run, language) ? run.stops.count : 0; i-- > 0;) {
        automaton_stop *at = &run.stops.items[i];
        term rest = goes_on(&run, *at);
        accepts = at->accepts = term_ite(ts, s.present[at->position], rest,
                                         term_bool(regex_at(run.store, at->state)->nullable));
    }
    pool_free(run.pool);
    return flat_if_exact(f, s.exact, accepts);
}
