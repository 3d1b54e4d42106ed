#include "sampler/circuit/local_search.h"

#include "sampler/circuit/lattice.h"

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

/* ---- Straight moves ---- */

span local_search_segment(local_search *ls, move_direction d)
{
    span steps = EVERYTHING;
    for (uint32_t i = 0; i < d.count; i++) {
        int_wire w = d.slopes[i];
        steps = span_meet(
            steps, span_unscale(span_shift(ls->limits[w.gate], -ls->point[w.gate]), w.factor));
    }
    ls->work += d.count;
    return steps;
}

void local_search_advance(local_search *ls, move_direction d, wide steps)
{
    for (uint32_t i = 0; i < d.input_count; i++)
        local_search_set(ls, d.slopes[i].gate,
                         ls->point[d.slopes[i].gate] + steps * d.slopes[i].factor);
    local_search_flush(ls);
}

typedef struct {
    local_search *search;
    arena slopes;
    bool *is_linear;
    vec(int_wire) found;
    move_direction_vec directions;
    uint64_t work_limit;
} direction_finder;

static bool *find_linear_gates(pool *p, const circuit *c)
{
    bool *is_linear = pool_array(p, bool, c->gates.count);
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        is_linear[id] = g->kind == CIRCUIT_INPUT || g->kind == CIRCUIT_SUM;
        for (uint32_t i = 0; i < g->arity; i++)
            is_linear[id] &= is_linear[g->wires[i].gate];
    }
    return is_linear;
}

/* Takes one step with the inputs in `found`, to see what it does to the linear gates. */
static void add_direction(direction_finder *s)
{
    local_search *ls = s->search;
    move_direction d = {
        .slopes = s->found.items, .input_count = s->found.count, .count = s->found.count};
    span room = local_search_segment(ls, d);
    wide step = room.high > 0 ? 1 : -1;
    if (span_has(room, step) && ls->work < s->work_limit) {
        local_search_begin(ls);
        local_search_advance(ls, d, step);
        for (uint32_t i = d.input_count; i < ls->changed.count; i++) {
            gate_id id = ls->changed.items[i];
            wide slope = local_search_drift(ls, id) * step;
            if (s->is_linear[id] && slope != 0 && wide_is_short(slope))
                vec_push(ls->pool, &s->found, (int_wire){id, (int64_t)slope});
        }
        local_search_undo(ls);
    }
    d.count = s->found.count;
    d.slopes = arena_copy(&s->slopes, s->found.items, d.count * sizeof(int_wire));
    vec_push(ls->pool, &s->directions, d);
    s->found.count = 0;
}

static void add_lattice_directions(direction_finder *s)
{
    local_search *ls = s->search;
    pool *scratch = pool_new(ls->pool);
    lattice *l = lattice_of(scratch, ls->circuit, ls->limits);
    bool usable = l && lattice_has_thin_form(l) && lattice_solve(l) && lattice_sort_by_width(l);
    for (uint32_t column = 0; usable && column < l->columns; column++) {
        bool fits = true;
        for (uint32_t i = 0; i < l->coordinate_count; i++) {
            wide slope = lattice_coordinate(l, i)[column];
            fits &= wide_is_short(slope);
            if (slope != 0 && ls->circuit->gates.items[l->coordinates[i]].kind == CIRCUIT_INPUT)
                vec_push(ls->pool, &s->found, (int_wire){l->coordinates[i], (int64_t)slope});
        }
        if (fits &&
            (s->found.count > 1 || (s->found.count == 1 && wide_abs(s->found.items[0].factor) > 1)))
            add_direction(s);
        s->found.count = 0;
    }
    pool_free(scratch);
}

move_direction_vec local_search_directions(local_search *ls)
{
    enum { WORK_PER_WIRE = 64 };
    const circuit *c = ls->circuit;
    direction_finder s = {.search = ls, .slopes = arena_in(ls->pool)};
    s.is_linear = find_linear_gates(ls->pool, c);
    s.work_limit = ls->work + (uint64_t)WORK_PER_WIRE * c->size;
    vec_each (input, &c->inputs) {
        if (span_is_point(ls->limits[*input]))
            continue;
        vec_push(ls->pool, &s.found, (int_wire){*input, 1});
        add_direction(&s);
    }
    add_lattice_directions(&s);
    return s.directions;
}
