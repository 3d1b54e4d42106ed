/* The search for a string of an expression: best first through its derivatives. */
#include "base/heap.h"
#include "terms/strings/narrow.h"

#define NO_STEP UINT32_MAX

/* Covers kept under one key. More would prune more states, but each new state is compared with all.
 */
enum { MAX_COVERS = 16 };

/* Ranges from which examples are taken, the most readable first. */
static const char_range readable[] = {
    {'a', 'z'}, {'A', 'Z'}, {'0', '9'}, {'!', '~'}, {' ', ' '}, {0xa1, 0xd7ff}, {0, MAX_CODE_POINT},
};

enum { LAST_PRINTABLE_CHOICE = 4, NO_CHARACTER = sizeof readable / sizeof *readable };

typedef struct {
    regex state;
    uint32_t previous;
    uint32_t length;     /* of the path to here */
    uint32_t unreadable; /* how many of its characters are not printable */
    uint32_t choice;     /* the index in `readable` of `range`, or NO_CHARACTER */
    char_range range;
} path_step;

typedef struct {
    regexes *store;
    pool *pool;
    vec(path_step) steps;
    map step_of; /* by state */
    map covers;  /* intersections whose moves are taken, by their members that are not negated */
    heap open;
    regex_vec cases;
    bool too_long; /* a state was dropped for the length of its strings */
} example_search;

/* An estimate of the characters still to come. Each member of an intersection counts, so that
 * progress in any of them shows. */
static double distance(const regexes *s, regex r)
{
    const regex_node *n = regex_at(s, r);
    if (n->shape != SHAPE_INTERSECTION)
        return n->shortest;
    double sum = 0;
    for (uint32_t i = 0; i < n->part_count; i++)
        sum += regex_at(s, n->parts[i])->shortest;
    return sum;
}

static void reach(example_search *x, path_step next)
{
    if (next.state == NO_STRING)
        return;
    uint64_t length = (uint64_t)next.length + regex_at(x->store, next.state)->shortest;
    if (length > MAX_STRING_LENGTH || length > (uint64_t)x->pool->env->options.max_regex_states) {
        x->too_long = true;
        return;
    }
    uint32_t id = map_get(&x->step_of, next.state);
    if (id == MAP_NONE) {
        id = x->steps.count;
        vec_push(x->pool, &x->steps, next);
        map_add(x->pool, &x->step_of, next.state, id);
    } else if (x->steps.items[id].previous == next.previous &&
               x->steps.items[id].choice > next.choice) {
        x->steps.items[id] = next;
    } else {
        return;
    }
    /* Nearest first; of those, the furthest from the start, and then the most readable. */
    double cost = distance(x->store, next.state) + 2.0 * next.unreadable;
    double tie = next.length - (double)(next.choice % NO_CHARACTER) / NO_CHARACTER;
    heap_set(x->pool, &x->open, id, tie / (2.0 * MAX_STRING_LENGTH) - cost);
}

static uint32_t readability_rank(char_range range)
{
    uint32_t rank = 0;
    while (readable[rank].high < range.low || range.high < readable[rank].low)
        rank++;
    return rank;
}

static void choose_range(path_step *next, uint32_t low, uint32_t high)
{
    const char_range *best = &readable[readability_rank((char_range){low, high})];
    next->choice = (uint32_t)(best - readable);
    next->range.low = low > best->low ? low : best->low;
    next->range.high = high < best->high ? high : best->high;
    next->unreadable += next->choice > LAST_PRINTABLE_CHOICE;
}

static bool has_all_members(const regex_node *more, const regex_node *fewer)
{
    uint32_t matched = 0;
    for (uint32_t i = 0; i < more->part_count && matched < fewer->part_count; i++)
        matched += more->parts[i] == fewer->parts[matched];
    return matched == fewer->part_count;
}

/* An intersection that only adds members to one whose moves have been taken has nothing new to
 * find. That tames the subsets of a complement (antichains; De Wulf and others, 2006). */
static bool is_covered(example_search *x, regex state)
{
    const regex_node *n = regex_at(x->store, state);
    if (n->shape != SHAPE_INTERSECTION)
        return false;
    uint64_t key = 0;
    for (uint32_t i = 0; i < n->part_count; i++) {
        if (regex_at(x->store, n->parts[i])->shape != SHAPE_NOT)
            key = hash_mix(key + 1, n->parts[i]);
    }
    uint32_t tried = 0;
    map_cursor cursor = map_find(&x->covers, key);
    for (regex cover; (cover = map_next(&cursor)) != MAP_NONE; tried++) {
        if (has_all_members(n, regex_at(x->store, cover)))
            return true;
    }
    if (tried < MAX_COVERS)
        map_add(x->pool, &x->covers, key, state);
    return false;
}

static void expand(example_search *x, uint32_t id)
{
    path_step from = x->steps.items[id];
    path_step next = {.previous = id,
                      .length = from.length,
                      .unreadable = from.unreadable,
                      .choice = NO_CHARACTER};
    x->cases.count = 0;
    if (regex_split(x->store, from.state, &x->cases)) {
        vec_each (one, &x->cases) {
            next.state = *one;
            reach(x, next);
        }
        return;
    }
    if (is_covered(x, from.state))
        return;
    uint32_t count;
    const regex_move *moves = regex_moves(x->store, from.state, &count);
    env_charge(x->pool->env, 4 * (uint64_t)count);
    next.length++;
    for (uint32_t i = 0; i < count; i++) {
        next.state = moves[i].target;
        next.unreadable = from.unreadable;
        choose_range(&next, move_first(moves, i), moves[i].last);
        reach(x, next);
    }
}

static regex_path trace_back(const example_search *x, uint32_t id)
{
    uint32_t length = x->steps.items[id].length;
    char_range *ranges = arena_array(&x->store->data, char_range, length);
    for (; id != NO_STEP; id = x->steps.items[id].previous) {
        const path_step *at = &x->steps.items[id];
        if (at->choice != NO_CHARACTER)
            ranges[at->length - 1] = at->range;
    }
    return (regex_path){ranges, length, true};
}

static regex_path explore(regexes *s, regex r)
{
    example_search x = {.store = s, .pool = pool_new(s->pool)};
    regex_path path = {0};
    reach(&x, (path_step){.state = r, .previous = NO_STEP, .choice = NO_CHARACTER});
    while (!path.found && !heap_is_empty(&x.open)) {
        uint32_t id = heap_pop(&x.open);
        if (regex_at(s, x.steps.items[id].state)->nullable)
            path = trace_back(&x, id);
        else
            expand(&x, id);
    }
    s->pool->env->counters.regex_states += x.steps.count;
    vec_free(s->pool, &x.cases);
    pool_free(x.pool);
    if (!path.found && x.too_long)
        env_fail(s->pool->env, FAILURE_LIMIT, "a string would be too long");
    return path;
}

regex_path regex_search(regexes *s, regex r)
{
    uint32_t known = map_get(&s->examples, r);
    if (known != MAP_NONE)
        return s->paths.items[known];
    regex_path path = explore(s, regex_narrowed(s, r, readability_rank));
    vec_push(s->pool, &s->paths, path);
    map_add(s->pool, &s->examples, r, s->paths.count - 1);
    return path;
}

bool regex_example(regexes *s, regex r, arena *out, value *example)
{
    regex_path path = regex_search(s, r);
    uint32_t *chars = arena_array(out, uint32_t, path.length);
    for (uint32_t i = 0; i < path.length; i++)
        chars[i] = path.ranges[i].low;
    *example = value_string(chars, path.length);
    return path.found;
}
