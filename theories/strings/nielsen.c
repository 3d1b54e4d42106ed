/* A search through the Nielsen transformations of a system of equations (Makanin, 1977; Diekert and
 * Robson, 1999).
 *
 * If `x ... = y ...`, one of the two is empty or starts with the other. Each case is a new system
 * with a shorter solution or fewer variables, so a solvable system leads to the empty one. If every
 * case instead ends in a contradiction or in a system that was met before, there is no solution.
 * That is sure to end where no variable occurs more than twice, since such a system never grows.
 */
#include "theories/strings/words.h"

typedef struct {
    word_store *store;
    vec(word_system) systems; /* breadth first */
    map by_hash;
    word_system next;
    bool is_solved;
} nielsen_search;

static uint64_t hash_system(const word_system *system)
{
    uint64_t hash = 0;
    vec_each (c, &system->constraints)
        for (int side = 0; side < 2; side++)
            hash = hash_mix(hash, hash_bytes(c->sides[side].symbols,
                                             c->sides[side].count * sizeof(word_symbol)));
    return hash;
}

static bool same_system(word_store *store, const word_system *a, const word_system *b)
{
    if (a->constraints.count != b->constraints.count)
        return false;
    for (uint32_t i = 0; i < a->constraints.count; i++) {
        for (int side = 0; side < 2; side++) {
            symbolic_word x = a->constraints.items[i].sides[side];
            symbolic_word y = b->constraints.items[i].sides[side];
            if (x.count != y.count || word_find(store, x, y) != 0)
                return false;
        }
    }
    return true;
}

static void start_from(nielsen_search *n, const word_system *system)
{
    n->next.constraints.count = 0;
    n->next.is_refuted = false;
    n->next.size = 0;
    vec_append(n->store->pool, &n->next.constraints, system->constraints.items,
               system->constraints.count);
}

/* Adds `next` to the systems, unless it is decided or known. */
static void add_system(nielsen_search *n)
{
    if (!simplify_words(n->store, &n->next)) {
        n->is_solved |= !n->next.is_refuted;
        return;
    }
    uint64_t hash = hash_system(&n->next);
    map_cursor known = map_find(&n->by_hash, hash);
    for (uint32_t i; (i = map_next(&known)) != MAP_NONE;)
        if (same_system(n->store, &n->systems.items[i], &n->next))
            return;
    map_add(n->store->pool, &n->by_hash, hash, n->systems.count);
    vec_push(n->store->pool, &n->systems, n->next);
    n->next = (word_system){0};
}

/* The rest of a variable keeps its name, so that a system can come back. */
static void add_cases(nielsen_search *n, word_system system)
{
    const symbolic_word *sides = system.constraints.items[0].sides;
    for (int side = 0; side < 2; side++) {
        word_symbol x = sides[side].symbols[0];
        if (!is_word_variable(x))
            continue;
        symbolic_word longer = word_followed_by(n->store, word_part(sides[!side], 0, 1), x);
        symbolic_word cases[] = {{0}, longer};
        for (int i = 0; i < 2; i++) {
            start_from(n, &system);
            substitute_word(n->store, &n->next, x, cases[i], NO_REASON);
            add_system(n);
        }
    }
}

bool has_no_words(word_store *store, const word_system *equations, work_quota quota)
{
    nielsen_search n = {.store = store};
    start_from(&n, equations);
    add_system(&n);
    for (uint32_t i = 0; i < n.systems.count && !n.is_solved; i++) {
        if (quota_is_spent(store->pool->env, quota))
            return false;
        add_cases(&n, n.systems.items[i]);
    }
    return !n.is_solved;
}
