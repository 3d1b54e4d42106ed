/* The table of lengths with which each state can finish, made a word of 64 lengths at a time.
 *
 * A state finishes with one character more than its successors do, so its word is theirs shifted by
 * one. With successors first, one pass settles all states that lie on no cycle of several.
 */
#include "theories/strings/automaton_internal.h"

typedef struct {
    uint32_t state, next_edge;
} open_state;

finishing_order finishing_order_of(const automaton *a, pool *p)
{
    enum { UNSEEN, OPEN, CLOSED };
    finishing_order order = {0};
    uint8_t *progress = pool_array(p, uint8_t, a->states.count);
    vec(open_state) stack = {0};
    vec_push(p, &stack, (open_state){0, a->states.items[0].first_edge});
    progress[0] = OPEN;
    while (stack.count > 0) {
        open_state *top = &vec_last(&stack);
        if (top->next_edge == a->states.items[top->state].end_edge) {
            progress[top->state] = CLOSED;
            vec_push(p, &order.states, top->state);
            stack.count--;
            continue;
        }
        uint32_t target = a->edges.items[top->next_edge++].target;
        order.has_cycle |= progress[target] == OPEN && target != top->state;
        if (progress[target] == UNSEEN) {
            progress[target] = OPEN;
            vec_push(p, &stack, (open_state){target, a->states.items[target].first_edge});
        }
    }
    return order;
}

/* `before` has the words of the 64 lengths before these, or is null. */
static uint64_t word_from_successors(const automaton *a, uint32_t state, const uint64_t *words,
                                     const uint64_t *before)
{
    const automaton_state *from = &a->states.items[state];
    uint64_t word = !before && from->accepting;
    bool loops = false;
    for (uint32_t e = from->first_edge; e < from->end_edge; e++) {
        uint32_t target = a->edges.items[e].target;
        word |= words[target] << 1 | (before ? before[target] >> (LENGTHS_PER_WORD - 1) : 0);
        loops |= target == state;
    }
    /* A state that can stay where it is has every length from its least on. */
    return loops ? word | -word : word;
}

void add_finishing_words(automaton *a, const finishing_order *order)
{
    uint32_t first = a->finishes.count;
    vec_extend(a->pool, &a->finishes, (size_t)first + a->states.count);
    uint64_t *words = a->finishes.items + first;
    const uint64_t *before = first > 0 ? words - a->states.count : NULL;
    for (bool is_settled = false; !is_settled;) {
        is_settled = true;
        env_charge(a->pool->env, a->states.count + a->edges.count);
        vec_each (state, &order->states) {
            uint64_t word = word_from_successors(a, *state, words, before);
            is_settled &= word == words[*state] || !order->has_cycle;
            words[*state] = word;
        }
    }
}
