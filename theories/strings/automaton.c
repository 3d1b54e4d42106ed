/* Building an automaton: its states are the derivatives of the expression. */
#include "terms/strings/regex.h"
#include "theories/strings/automaton_internal.h"

/* An automaton past these sizes is not built, and its strings are left to the solver. */
enum {
    MAX_STATES = 50000,
    MAX_UNWEIGHED_STATES = 250000, /* room for a set of ten thousand names */
    MAX_SUBSETS = 10000, /* past so many states, one that needs no counts stops forming subsets */
    MAX_EDGES = 1 << 22,
    MAX_WEIGHED_CELLS = 1 << 23, /* of 16 bytes each */
    MAX_CELLS = 1 << 27,         /* of one bit each */
    MAX_COUNT_BITS = 1 << 30,    /* of all the counts together */
};

/* ---- Lengths apart from characters ----
 *
 * A state for each length would make the tables grow with the square of a bound. */

static void narrow(length_range *lengths, uint32_t least, uint32_t most)
{
    lengths->least = least > lengths->least ? least : lengths->least;
    lengths->most = most < lengths->most ? most : lengths->most;
}

static bool is_fixed_length(const regex_node *n)
{
    return n->shortest == n->longest;
}

/* In a sequence whose other members have fixed lengths, the counts of a loop say no more than the
 * length of the whole: id-[a-z]{1,5000} is id-[a-z]* with 4 to 5,003 characters. */
static regex loosen_loop(regexes *s, regex r, length_range *lengths)
{
    regex_vec members = {0};
    regex rest = r;
    for (; regex_at(s, rest)->shape == SHAPE_CONCAT; rest = regex_at(s, rest)->parts[1])
        vec_push(s->pool, &members, regex_at(s, rest)->parts[0]);
    vec_push(s->pool, &members, rest);
    regex *loop = NULL;
    vec_each (member, &members) {
        const regex_node *n = regex_at(s, *member);
        if (is_fixed_length(n) && members.count > 1)
            continue;
        if (loop || n->shape != SHAPE_LOOP || !is_fixed_length(regex_at(s, n->parts[0])))
            return r;
        loop = member;
    }
    if (!loop)
        return r;
    narrow(lengths, regex_at(s, r)->shortest, regex_at(s, r)->longest);
    *loop = regex_loop(s, regex_at(s, *loop)->parts[0], 0, REGEX_UNBOUNDED);
    regex loose = EMPTY_STRING;
    while (members.count > 0)
        loose = regex_concat(s, vec_pop(&members), loose);
    return loose;
}

static regex take_bound(regexes *s, regex r, length_range *lengths)
{
    if (regex_at(s, r)->shape != SHAPE_NOT)
        return loosen_loop(s, r, lengths);
    const regex_node *others = regex_at(s, regex_at(s, r)->parts[0]);
    if (others->shape != SHAPE_LOOP || others->parts[0] != ANY_CHAR)
        return r;
    if (others->parts[1] == 0)
        narrow(lengths, others->parts[2] + 1, REGEX_UNBOUNDED);
    else if (others->parts[2] == REGEX_UNBOUNDED)
        narrow(lengths, 0, others->parts[1] - 1);
    else
        return r;
    return ANY_STRING;
}

/* Returns an expression that has the same strings as `r` within `lengths`. */
static regex take_bounds(regexes *s, regex r, length_range *lengths)
{
    regex_node n = *regex_at(s, r);
    if (n.shape != SHAPE_INTERSECTION)
        return take_bound(s, r, lengths);
    regex_vec rest = {0};
    for (uint32_t i = 0; i < n.part_count; i++)
        vec_push(s->pool, &rest, take_bound(s, n.parts[i], lengths));
    return regex_intersection(s, rest.items, rest.count);
}

/* ---- States ---- */

typedef struct {
    automaton *automaton;
    regexes *store;
    bool may_fork;
    regex_vec found, cases;
    map state_of;
} state_explorer;

static uint32_t state_for(state_explorer *x, regex r)
{
    uint32_t state = map_get(&x->state_of, r);
    if (state != MAP_NONE)
        return state;
    map_add(x->store->pool, &x->state_of, r, x->found.count);
    vec_push(x->store->pool, &x->found, r);
    return x->found.count - 1;
}

/* One edge, or else one to each case of the target: .{1,64}@.{1,255} has some 300 cases, but a
 * subset of them for each choice of places that hold an @. */
static void add_edges(state_explorer *x, uint32_t low, uint32_t high, regex target)
{
    automaton *a = x->automaton;
    vec_push(x->store->pool, &x->cases, target);
    while (x->cases.count > 0) {
        regex next = vec_pop(&x->cases);
        env_charge(a->pool->env, 1);
        bool is_new = map_get(&x->state_of, next) == MAP_NONE;
        if (x->may_fork && x->found.count > MAX_SUBSETS && is_new &&
            regex_split(x->store, next, &x->cases))
            a->forks = true;
        else if (next != NO_STRING)
            vec_push(a->pool, &a->edges, (automaton_edge){low, high, state_for(x, next)});
    }
}

static bool explore(automaton *a, regexes *s, regex root, bool may_fork)
{
    state_explorer x = {a, s, .may_fork = may_fork};
    uint32_t max_states = may_fork ? MAX_UNWEIGHED_STATES : MAX_STATES;
    for (uint32_t state = state_for(&x, root); state < x.found.count; state++) {
        if (x.found.count > max_states || a->edges.count > MAX_EDGES ||
            s->size > (uint64_t)s->pool->env->options.max_regex_states * 8)
            return false;
        uint32_t count;
        const regex_move *moves = regex_moves(s, x.found.items[state], &count);
        uint32_t first_edge = a->edges.count;
        for (uint32_t i = 0; i < count; i++)
            if (moves[i].target != NO_STRING)
                add_edges(&x, move_first(moves, i), moves[i].last, moves[i].target);
        bool accepting = regex_at(s, x.found.items[state])->nullable;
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

/* ---- Tables ---- */

typedef struct {
    length_range allowed;
    uint32_t max_length, max_cells;
    bool may_fork;
} table_limits;

static uint64_t bits_per_character(const automaton *a)
{
    uint32_t widest = 1;
    vec_each (edge, &a->edges)
        widest = edge->high - edge->low >= widest ? edge->high - edge->low + 1 : widest;
    return num_bits(num_of(widest));
}

/* Whether the exact counts of the whole table would be small enough. */
static bool counts_fit(const automaton *a)
{
    if (automaton_is_empty(a))
        return true;
    uint64_t longest = vec_last(&a->lengths), bits_per_char = bits_per_character(a), characters = 0;
    if (a->cells > MAX_WEIGHED_CELLS || bits_per_char * longest > NUM_MAX_BITS / 2)
        return false;
    for (uint32_t i = 0; i < a->finishes.count; i++) {
        uint64_t length = (uint64_t)(i / a->states.count + 1) * LENGTHS_PER_WORD;
        characters += (uint64_t)__builtin_popcountll(a->finishes.items[i]) *
                      (length < longest ? length : longest);
    }
    return characters * bits_per_char <= MAX_COUNT_BITS;
}

static bool find_lengths(automaton *a, pool *p, table_limits limits)
{
    length_range allowed = limits.allowed;
    narrow(&allowed, 0, longest_path(a, p));
    uint64_t rows_needed = allowed.most < limits.max_length ? allowed.most : limits.max_length;
    if (allowed.least <= allowed.most && rows_needed * a->states.count > limits.max_cells)
        return false;
    a->endless = allowed.most == REGEX_UNBOUNDED;
    finishing_order order = finishing_order_of(a, p);
    for (uint32_t length = 0; allowed.least <= allowed.most && length <= allowed.most; length++) {
        if (length % LENGTHS_PER_WORD == 0)
            add_finishing_words(a, &order);
        bool is_beyond = length > limits.max_length && a->lengths.count > 0;
        bool has_strings = length >= allowed.least && automaton_finishes(a, 0, length);
        if (is_beyond && (has_strings || a->endless)) {
            a->cut = true;
            break;
        }
        if (automaton_cell(a, 0, length + 1) > limits.max_cells)
            return false;
        if (has_strings)
            vec_push(a->pool, &a->lengths, length);
    }
    a->cells = a->lengths.count ? (vec_last(&a->lengths) + 1) * a->states.count : 0;
    a->can_count = counts_fit(a);
    return true;
}

static automaton *build(pool *parent, regexes *s, regex r, table_limits limits)
{
    pool *p = pool_new(parent);
    automaton *a = pool_make(p, automaton);
    a->pool = p;
    a->numbers = arena_in(p);
    bool is_too_long = r != NO_STRING && regex_at(s, r)->shortest >= MAX_STATES;
    if (!is_too_long && limits.allowed.least < MAX_WEIGHED_CELLS &&
        explore(a, s, r, limits.may_fork)) {
        drop_edges_to_dead_states(a, s->pool);
        if (find_lengths(a, s->pool, limits))
            return a;
    }
    pool_free(p);
    return NULL;
}

static automaton *build_over(pool *parent, const character_names *names, regex r,
                             table_limits limits, alphabet_choice alphabet)
{
    regexes *s = names->store;
    r = take_bounds(s, r, &limits.allowed);
    for (;; alphabet++) {
        regex set = alphabet_characters(names, alphabet);
        automaton *a =
            build(parent, s, regex_and(s, r, regex_loop(s, set, 0, REGEX_UNBOUNDED)), limits);
        if (!a)
            return NULL;
        vec_append(a->pool, &a->alphabet, regex_at(s, set)->parts, regex_at(s, set)->part_count);
        if (!automaton_is_empty(a) || alphabet == ALPHABET_FULL)
            return a;
        automaton_free(a);
    }
}

static automaton *build_for_term(pool *parent, term_store *ts, term regex_term, table_limits limits,
                                 alphabet_choice alphabet)
{
    character_names names = {.store = regexes_new(pool_new(parent))};
    regex r = regex_of_term(names.store, ts, regex_term);
    names_add(&names, ts, regex_term);
    automaton *a = r == NO_REGEX ? NULL : build_over(parent, &names, r, limits, alphabet);
    if (a && !automaton_is_empty(a)) {
        a->drafts = draft_plan_new(a->pool, names.store, ts, regex_term, &a->alphabet);
        a->twins = twins_find(a->pool, names.store, r, spread_repertoire(&ts->env->options));
    }
    pool_free(names.store->pool);
    return a;
}

automaton *automaton_new(pool *parent, term_store *ts, term regex_term, uint32_t max_length,
                         alphabet_choice alphabet)
{
    table_limits limits = {{0, REGEX_UNBOUNDED}, max_length, MAX_WEIGHED_CELLS, false};
    return build_for_term(parent, ts, regex_term, limits, alphabet);
}

automaton *automaton_new_unweighed(pool *parent, term_store *ts, term regex_term,
                                   uint32_t max_length)
{
    table_limits limits = {{0, REGEX_UNBOUNDED}, max_length, MAX_CELLS, true};
    return build_for_term(parent, ts, regex_term, limits, ALPHABET_PRINTABLE);
}

void automaton_keep_to_alphabet(automaton *a)
{
    a->twins = NULL;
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

uint32_t automaton_stated_length(const automaton *a)
{
    return draft_stated_length(a->drafts);
}

bool automaton_can_count(const automaton *a)
{
    return a->can_count && !a->forks;
}

const index_vec *automaton_alphabet(const automaton *a)
{
    return &a->alphabet;
}

const index_vec *automaton_lengths(const automaton *a)
{
    return &a->lengths;
}
