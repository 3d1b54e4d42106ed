/* Reading an automaton: counting and listing its paths, and drawing them uniformly. */
#include "base/sort.h"
#include "theories/strings/automaton_internal.h"

static const automaton_edge *edges_of(const automaton *a, uint32_t state)
{
    return a->edges.items + a->states.items[state].first_edge;
}

static uint32_t degree(const automaton *a, uint32_t state)
{
    return a->states.items[state].end_edge - a->states.items[state].first_edge;
}

static num width(const automaton_edge *edge)
{
    return num_of(edge->high - edge->low + 1);
}

static num paths_from(const automaton *a, uint32_t state, uint32_t remaining)
{
    return a->counts[automaton_cell(a, state, remaining)];
}

static num count_paths(automaton *a, arena *scratch, uint32_t state, uint32_t remaining)
{
    num sum = num_of(remaining == 0);
    for (uint32_t i = 0; remaining > 0 && i < degree(a, state); i++) {
        const automaton_edge *edge = edges_of(a, state) + i;
        sum =
            num_add_product(scratch, sum, width(edge), paths_from(a, edge->target, remaining - 1));
    }
    return num_copy(&a->numbers, sum);
}

/* The total comes last, so that a limit in between leaves nothing half done in use. */
static void make_counts(automaton *a)
{
    if (!num_is_zero(a->total) || automaton_is_empty(a))
        return;
    a->counts = pool_array(a->pool, num, a->cells);
    arena scratch = arena_in(a->pool);
    for (uint32_t cell = 0; cell < a->cells; cell++) {
        uint32_t state = cell % a->states.count, remaining = cell / a->states.count;
        if (automaton_finishes(a, state, remaining)) {
            a->counts[cell] = count_paths(a, &scratch, state, remaining);
            arena_clear(&scratch);
            env_charge(a->pool->env, 0); /* big numbers count their own work */
        }
    }
    num total = NUM_ZERO;
    vec_each (length, &a->lengths)
        total = num_add(&a->numbers, total, paths_from(a, 0, *length));
    a->total = total;
    arena_free(&scratch);
}

num automaton_count(automaton *a)
{
    make_counts(a);
    return a->total;
}

num automaton_count_of_length(automaton *a, uint32_t length)
{
    make_counts(a);
    if (a->lengths.count == 0 || length < a->lengths.items[0] || length > vec_last(&a->lengths))
        return NUM_ZERO;
    return paths_from(a, 0, length);
}

/* The least or greatest character after which `remaining` more can follow, from any of the states.
 */
static uint32_t extreme_character(const automaton *a, const index_vec *states, uint32_t remaining,
                                  bool greatest)
{
    uint32_t best = greatest ? 0 : MAX_CODE_POINT;
    vec_each (state, states) {
        const automaton_edge *edge = edges_of(a, *state) + (greatest ? degree(a, *state) - 1 : 0);
        while (!automaton_finishes(a, edge->target, remaining))
            edge += greatest ? -1 : 1;
        if (greatest ? edge->high > best : edge->low < best)
            best = greatest ? edge->high : edge->low;
    }
    return best;
}

/* The states that the character leads to, and from which `remaining` more can follow. */
static void advance(const automaton *a, const index_vec *from, uint32_t c, uint32_t remaining,
                    index_vec *to)
{
    to->count = 0;
    vec_each (state, from) {
        const automaton_edge *edge = edges_of(a, *state), *end = edge + degree(a, *state);
        for (; edge < end && edge->low <= c; edge++)
            if (c <= edge->high && automaton_finishes(a, edge->target, remaining))
                vec_push(a->pool, to, edge->target);
    }
    if (to->count > 1)
        to->count = sort_unique(to->items, to->count);
}

bool automaton_complete(const automaton *a, uint32_t *chars, uint32_t done, uint32_t length,
                        bool greatest)
{
    index_vec states = {0}, next = {0};
    if (automaton_finishes(a, 0, length))
        vec_push(a->pool, &states, 0);
    for (uint32_t i = 0; i < length && states.count > 0; i++) {
        if (i >= done)
            chars[i] = extreme_character(a, &states, length - i - 1, greatest);
        advance(a, &states, chars[i], length - i - 1, &next);
        index_vec old = states;
        states = next;
        next = old;
    }
    bool is_complete = states.count > 0;
    vec_free(a->pool, &states);
    vec_free(a->pool, &next);
    return is_complete;
}

static value extreme_path(const automaton *a, arena *out, uint32_t length, bool greatest)
{
    uint32_t *chars = arena_array(out, uint32_t, length);
    automaton_complete(a, chars, 0, length, greatest);
    return value_string(chars, length);
}

value automaton_least(const automaton *a, arena *out, uint32_t length)
{
    return extreme_path(a, out, length, false);
}

value automaton_greatest(const automaton *a, arena *out, uint32_t length)
{
    return extreme_path(a, out, length, true);
}

/* The next character of the string with this rank among those from `*state`; updates both. */
static uint32_t unrank_char(const automaton *a, arena *out, uint32_t *state, uint32_t remaining,
                            num *rank)
{
    for (const automaton_edge *edge = edges_of(a, *state);; edge++) {
        num each = paths_from(a, edge->target, remaining - 1);
        num through = edge->low == edge->high ? each : num_mul(out, width(edge), each);
        if (num_less(*rank, through)) {
            num offset = edge->low == edge->high ? NUM_ZERO : num_int_div(out, *rank, each);
            *rank = num_sub(out, *rank, num_mul(out, offset, each));
            *state = edge->target;
            return edge->low + (uint32_t)offset.top;
        }
        *rank = num_sub(out, *rank, through);
    }
}

value automaton_string(automaton *a, arena *out, num rank)
{
    make_counts(a);
    const uint32_t *length = a->lengths.items;
    for (; !num_less(rank, paths_from(a, 0, *length)); length++)
        rank = num_sub(out, rank, paths_from(a, 0, *length));
    uint32_t *chars = arena_array(out, uint32_t, *length);
    arena_mark mark = arena_here(out);
    for (uint32_t i = 0, state = 0; i < *length; i++)
        chars[i] = unrank_char(a, out, &state, *length - i, &rank);
    arena_rewind(out, mark);
    return value_string(chars, *length);
}

static bulk size_through(const automaton *a, const automaton_edge *edge, uint32_t remaining)
{
    return bulk_times(a->sizes[automaton_cell(a, edge->target, remaining - 1)],
                      edge->high - edge->low + 1);
}

static void make_sizes(automaton *a)
{
    if (a->size.mantissa > 0)
        return;
    a->sizes = pool_array(a->pool, bulk, a->cells);
    for (uint32_t cell = 0; cell < a->cells; cell++) {
        uint32_t state = cell % a->states.count, remaining = cell / a->states.count;
        if (!automaton_finishes(a, state, remaining))
            continue;
        env_charge(a->pool->env, degree(a, state) + 1);
        bulk sum = remaining == 0 ? BULK_ONE : (bulk){0};
        for (uint32_t i = 0; remaining > 0 && i < degree(a, state); i++)
            sum = bulk_add(sum, size_through(a, edges_of(a, state) + i, remaining));
        a->sizes[cell] = sum;
    }
    vec_each (length, &a->lengths)
        a->size = bulk_add(a->size, a->sizes[automaton_cell(a, 0, *length)]);
}

uint32_t automaton_count_bits(automaton *a)
{
    make_sizes(a);
    return (uint32_t)a->size.exponent;
}

uint32_t automaton_count_bits_of_length(automaton *a, uint32_t length)
{
    make_sizes(a);
    return (uint32_t)a->sizes[automaton_cell(a, 0, length)].exponent;
}

/* Here and below, what rounding leaves over goes to the last choice. */
static uint32_t draw_length(const automaton *a, rng *random)
{
    double pick = rng_unit(random);
    const uint32_t *length = &vec_last(&a->lengths);
    for (; length > a->lengths.items; length--) {
        pick -= bulk_share(a->sizes[automaton_cell(a, 0, *length)], a->size);
        if (pick < 0)
            break;
    }
    return *length;
}

static const automaton_edge *draw_edge_by_size(const automaton *a, rng *random, uint32_t state,
                                               uint32_t remaining)
{
    const automaton_edge *edges = edges_of(a, state), *chosen = edges;
    bulk whole = a->sizes[automaton_cell(a, state, remaining)];
    double pick = degree(a, state) > 1 ? rng_unit(random) : -1;
    for (uint32_t i = 0; pick >= 0 && i < degree(a, state); i++) {
        if (automaton_finishes(a, edges[i].target, remaining - 1)) {
            chosen = &edges[i];
            pick -= bulk_share(size_through(a, chosen, remaining), whole);
        }
    }
    return chosen;
}

value automaton_draw_uniform(automaton *a, arena *out, rng *random)
{
    make_sizes(a);
    return automaton_draw_uniform_of_length(a, out, random, draw_length(a, random));
}

value automaton_draw_uniform_of_length(automaton *a, arena *out, rng *random, uint32_t length)
{
    make_sizes(a);
    uint32_t *chars = arena_array(out, uint32_t, length);
    for (uint32_t i = 0, state = 0; i < length; i++) {
        const automaton_edge *edge = draw_edge_by_size(a, random, state, length - i);
        chars[i] = edge->low + (uint32_t)rng_below(random, edge->high - edge->low + 1);
        state = edge->target;
    }
    if (a->twins && a->pool->env->options.alphabet != REPERTOIRE_BY_MODE)
        mix_in_scripts(a->twins, chars, length, random);
    return value_string(chars, length);
}
