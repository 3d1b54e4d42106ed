/* Straight moves of a local search, and the directions that they can take. */
#include "sampler/circuit/lattice.h"
#include "sampler/circuit/local_search.h"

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
