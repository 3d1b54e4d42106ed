/* Building an automaton: its states are the derivatives of the expression. */
#include "terms/strings/regex.h"
#include "theories/strings/automaton_internal.h"

enum {
    MAX_STATES = 50000,
    MAX_CELLS = 1 << 23,
    MAX_COUNT_BITS = 1 << 30, /* of all the counts together */
};

static bool is_wide_open(const regex_node *set)
{
    if (set->parts[0] > 0 && set->parts[set->part_count - 1] <= MAX_CODE_POINT)
        return false;
    for (uint32_t i = 0; i < set->part_count; i += 2) {
        if (set->parts[i] <= '~' && set->parts[i + 1] > ' ')
            return true;
    }
    return false;
}

/* Printable ASCII and the sets that occur under an even number of complements. */
static regex preferred_characters(regexes *s, regex root)
{
    regex_vec sets = {0};
    index_vec stack = {0}; /* twice an expression, plus one if it is negated */
    map seen = {0};
    vec_push(s->pool, &sets, regex_range(s, ' ', '~'));
    vec_push(s->pool, &stack, 2 * root);
    while (stack.count > 0) {
        uint32_t item = vec_pop(&stack);
        if (map_get(&seen, item) != MAP_NONE)
            continue;
        map_add(s->pool, &seen, item, 0);
        const regex_node *n = regex_at(s, item / 2);
        bool negated = (item & 1) != (n->shape == SHAPE_NOT);
        if (n->shape == SHAPE_SET && !negated && !is_wide_open(n))
            vec_push(s->pool, &sets, item / 2);
        uint32_t operands = n->shape == SHAPE_LOOP ? 1 : n->part_count;
        for (uint32_t i = 0; i < operands && n->shape != SHAPE_SET; i++)
            vec_push(s->pool, &stack, 2 * n->parts[i] + negated);
    }
    return regex_union(s, sets.items, sets.count);
}

static bool explore(automaton *a, regexes *s, regex root)
{
    regex_vec found = {0};
    map state_of = {0};
    vec_push(s->pool, &found, root);
    map_add(s->pool, &state_of, root, 0);
    for (uint32_t state = 0; state < found.count; state++) {
        if (found.count > MAX_STATES ||
            s->size > (uint64_t)s->pool->env->options.max_regex_states * 8)
            return false;
        uint32_t count;
        const regex_move *moves = regex_moves(s, found.items[state], &count);
        uint32_t first_edge = a->edges.count;
        for (uint32_t i = 0; i < count; i++) {
            if (moves[i].target == NO_STRING)
                continue;
            uint32_t target = map_get(&state_of, moves[i].target);
            if (target == MAP_NONE) {
                target = found.count;
                vec_push(s->pool, &found, moves[i].target);
                map_add(s->pool, &state_of, moves[i].target, target);
            }
            vec_push(a->pool, &a->edges,
                     (automaton_edge){move_first(moves, i), moves[i].last, target});
        }
        bool accepting = regex_at(s, found.items[state])->nullable;
        vec_push(a->pool, &a->states, (automaton_state){first_edge, a->edges.count, accepting});
    }
    return true;
}

typedef struct {
    uint32_t source, next; /* `next` is an edge into the same state, plus one, or 0 */
} incoming_edge;

typedef struct {
    uint32_t *first; /* by state, as `next` */
    incoming_edge *edges;
} reversal;

static reversal reverse(const automaton *a, pool *p)
{
    reversal r = {pool_array(p, uint32_t, a->states.count),
                  pool_array(p, incoming_edge, a->edges.count + 1)};
    for (uint32_t state = 0; state < a->states.count; state++) {
        const automaton_state *from = &a->states.items[state];
        for (uint32_t e = from->first_edge; e < from->end_edge; e++) {
            uint32_t *first = &r.first[a->edges.items[e].target];
            r.edges[e + 1] = (incoming_edge){state, *first};
            *first = e + 1;
        }
    }
    return r;
}

static void drop_edges_to_dead_states(automaton *a, pool *p)
{
    reversal r = reverse(a, p);
    bool *live = pool_array(p, bool, a->states.count);
    index_vec stack = {0};
    for (uint32_t state = 0; state < a->states.count; state++) {
        live[state] = a->states.items[state].accepting;
        if (live[state])
            vec_push(p, &stack, state);
    }
    while (stack.count > 0) {
        for (uint32_t e = r.first[vec_pop(&stack)]; e; e = r.edges[e].next) {
            if (!live[r.edges[e].source])
                vec_push(p, &stack, r.edges[e].source);
            live[r.edges[e].source] = true;
        }
    }
    a->edges.count = 0;
    vec_each (state, &a->states) {
        uint32_t first = a->edges.count;
        for (uint32_t e = state->first_edge; e < state->end_edge; e++) {
            if (live[a->edges.items[e].target])
                a->edges.items[a->edges.count++] = a->edges.items[e];
        }
        state->first_edge = first;
        state->end_edge = a->edges.count;
    }
}

/* The length of the longest path, or REGEX_UNBOUNDED if there is a cycle: peels off states whose
 * successors are all done. */
static uint32_t longest_path(const automaton *a, pool *p)
{
    reversal r = reverse(a, p);
    uint32_t *waiting = pool_array(p, uint32_t, a->states.count);
    uint32_t *longest = pool_array(p, uint32_t, a->states.count);
    index_vec done = {0};
    for (uint32_t state = 0; state < a->states.count; state++) {
        waiting[state] = a->states.items[state].end_edge - a->states.items[state].first_edge;
        if (waiting[state] == 0)
            vec_push(p, &done, state);
    }
    while (done.count > 0) {
        uint32_t state = vec_pop(&done);
        for (uint32_t e = r.first[state]; e; e = r.edges[e].next) {
            uint32_t source = r.edges[e].source;
            if (longest[source] <= longest[state])
                longest[source] = longest[state] + 1;
            if (--waiting[source] == 0)
                vec_push(p, &done, source);
        }
    }
    return waiting[0] ? REGEX_UNBOUNDED : longest[0];
}

/* Fills in a row of `finishes`, and returns how many of its states do. */
static uint32_t add_length(automaton *a, uint32_t length)
{
    uint32_t finishing = 0;
    env_charge(a->pool->env, a->states.count + a->edges.count);
    vec_each (state, &a->states) {
        bool finishes = length == 0 && state->accepting;
        for (uint32_t e = state->first_edge; length > 0 && !finishes && e < state->end_edge; e++)
            finishes = automaton_finishes(a, a->edges.items[e].target, length - 1);
        vec_push(a->pool, &a->finishes, finishes);
        finishing += finishes;
    }
    if (automaton_finishes(a, 0, length))
        vec_push(a->pool, &a->lengths, length);
    return finishing;
}

static bool find_lengths(automaton *a, pool *p, uint32_t max_length)
{
    uint32_t longest = longest_path(a, p);
    uint32_t widest = 1;
    vec_each (edge, &a->edges)
        widest = edge->high - edge->low >= widest ? edge->high - edge->low + 1 : widest;
    uint64_t bits_per_char = num_bits(num_of(widest));
    uint64_t count_bits = 0;
    for (uint32_t length = 0; length <= longest && (length <= max_length || !a->lengths.count);
         length++) {
        count_bits += add_length(a, length) * bits_per_char * length;
        if (a->finishes.count > MAX_CELLS || count_bits > MAX_COUNT_BITS ||
            bits_per_char * length > NUM_MAX_BITS / 2)
            return false;
    }
    a->endless = longest == REGEX_UNBOUNDED;
    a->cut = a->lengths.count > 0 && vec_last(&a->lengths) < longest;
    return true;
}

static automaton *build(pool *parent, regexes *s, regex r, uint32_t max_length)
{
    pool *p = pool_new(parent);
    automaton *a = pool_make(p, automaton);
    a->pool = p;
    a->numbers = arena_in(p);
    if ((r == NO_STRING || regex_at(s, r)->shortest < MAX_STATES) && explore(a, s, r)) {
        drop_edges_to_dead_states(a, s->pool);
        if (find_lengths(a, s->pool, max_length))
            return a;
    }
    pool_free(p);
    return NULL;
}

automaton *automaton_new(pool *parent, term_store *ts, term regex_term, uint32_t max_length,
                         alphabet_choice alphabet)
{
    regexes *s = regexes_new(pool_new(parent));
    regex r = regex_of_term(s, ts, regex_term);
    automaton *a = NULL;
    if (r != NO_REGEX && alphabet == ALPHABET_PRINTABLE) {
        regex preferred = regex_loop(s, preferred_characters(s, r), 0, REGEX_UNBOUNDED);
        a = build(parent, s, regex_and(s, r, preferred), max_length);
        if (a && automaton_is_empty(a)) {
            automaton_free(a);
            alphabet = ALPHABET_FULL;
        }
    }
    if (r != NO_REGEX && alphabet == ALPHABET_FULL)
        a = build(parent, s, r, max_length);
    pool_free(s->pool);
    return a;
}

void automaton_free(automaton *a)
{
    pool_free(a->pool);
}

bool automaton_is_empty(const automaton *a)
{
    return a->lengths.count == 0;
}

bool automaton_is_cut(const automaton *a)
{
    return a->cut;
}

bool automaton_is_endless(const automaton *a)
{
    return a->endless;
}

const index_vec *automaton_lengths(const automaton *a)
{
    return &a->lengths;
}
