#include "sampler/circuit/local_search.h"

enum { WORK_BETWEEN_POLLS = 1 << 15 };

local_search local_search_in(pool *p, const circuit *c, const span *limits)
{
    uint32_t count = c->gates.count;
    local_search ls = {
        .pool = p, .circuit = c, .limits = limits, .move = 1, .first_stale = NO_GATE};
    ls.point = pool_array(p, wide, count);
    ls.states = pool_array(p, gate_state, count);
    ls.stale = pool_array(p, uint64_t, count / 64 + 1);
    ls.stale_words = pool_array(p, uint64_t, count / 64 / 64 + 1);
    return ls;
}

static inline void update_broken(local_search *ls, gate_id id)
{
    gate_state *state = &ls->states[id];
    bool is_broken = !span_has(ls->limits[id], ls->point[id]);
    if (is_broken && !state->broken_at) {
        vec_push(ls->pool, &ls->broken, id);
        state->broken_at = ls->broken.count;
    } else if (!is_broken && state->broken_at) {
        gate_id last = vec_pop(&ls->broken);
        ls->broken.items[state->broken_at - 1] = last;
        ls->states[last].broken_at = state->broken_at;
        state->broken_at = 0;
    }
}

static void forget_broken(local_search *ls)
{
    vec_each (id, &ls->broken)
        ls->states[*id].broken_at = 0;
    ls->broken.count = 0;
}

void local_search_place(local_search *ls, const wide *point)
{
    const circuit *c = ls->circuit;
    forget_broken(ls);
    local_search_begin(ls);
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        ls->point[id] = g->kind == CIRCUIT_INPUT ? wide_clamp(point[id], ls->limits[id])
                                                 : gate_value(g, ls->point);
        update_broken(ls, id);
    }
    ls->work += c->size;
}

void local_search_begin(local_search *ls)
{
    ls->changed.count = 0;
    if (++ls->move != 0)
        return;
    /* The count has wrapped around. */
    for (gate_id id = 0; id < ls->circuit->gates.count; id++)
        ls->states[id].stamp = 0;
    ls->move = 1;
}

void local_search_undo(local_search *ls)
{
    vec_each (id, &ls->changed)
        ls->point[*id] = ls->states[*id].before;
    forget_broken(ls);
    local_search_begin(ls);
}

static inline void store(local_search *ls, gate_id id, wide n)
{
    gate_state *state = &ls->states[id];
    if (state->stamp != ls->move) {
        state->stamp = ls->move;
        state->before = ls->point[id];
        vec_push(ls->pool, &ls->changed, id);
    }
    ls->point[id] = n;
    update_broken(ls, id);
}

static inline void mark_stale(local_search *ls, gate_id id)
{
    uint32_t word = id / 64;
    if (ls->stale[word] == 0) {
        ls->stale_words[word / 64] |= (uint64_t)1 << word % 64;
        ls->stale_count++;
        if (word < ls->first_stale)
            ls->first_stale = word;
    }
    ls->stale[word] |= (uint64_t)1 << id % 64;
}

void local_search_set(local_search *ls, gate_id id, wide n)
{
    const circuit *c = ls->circuit;
    wide change = n - ls->point[id];
    if (change == 0)
        return;
    store(ls, id, n);
    ls->work += 1 + c->first_use[id + 1] - c->first_use[id];
    for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++) {
        int_wire use = c->uses[u];
        ls->states[use.gate].pending += use.factor * change;
        mark_stale(ls, use.gate);
    }
}

/* In ascending order, and with those in the word that go stale meanwhile. */
static inline void update_word(local_search *ls, uint32_t word)
{
    while (ls->stale[word] != 0) {
        gate_id id = word * 64 + (uint32_t)__builtin_ctzll(ls->stale[word]);
        const int_gate *g = &ls->circuit->gates.items[id];
        wide pending = ls->states[id].pending;
        ls->states[id].pending = 0;
        local_search_set(
            ls, id, g->kind == CIRCUIT_SUM ? ls->point[id] + pending : gate_value(g, ls->point));
        ls->stale[word] &= ls->stale[word] - 1;
    }
}

/* Updates the stale gates in ascending order, so each one after all its operands. */
void local_search_flush(local_search *ls)
{
    for (uint32_t group = ls->first_stale / 64; ls->stale_count > 0; group++) {
        for (uint64_t *words = &ls->stale_words[group]; *words != 0; *words &= *words - 1) {
            update_word(ls, group * 64 + (uint32_t)__builtin_ctzll(*words));
            ls->stale_count--;
        }
    }
    ls->first_stale = NO_GATE;
    /* The work is charged by the row, and in a large group one row takes long. */
    if (ls->work >= ls->next_poll) {
        ls->next_poll = ls->work + WORK_BETWEEN_POLLS;
        limits_check(ls->pool->env);
    }
}
