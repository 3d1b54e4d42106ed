#include "sampler/rover.h"

#include "sampler/lattice.h"

rover rover_in(pool *p, const circuit *c, const span *limits)
{
    uint32_t count = c->gates.count;
    rover r = {.pool = p, .circuit = c, .limits = limits, .move = 1, .first_stale = NO_GATE};
    r.point = pool_array(p, wide, count);
    r.notes = pool_array(p, rover_note, count);
    r.stale = pool_array(p, uint64_t, count / 64 + 1);
    return r;
}

static inline void review(rover *r, gate_id id)
{
    rover_note *note = &r->notes[id];
    bool is_broken = !span_has(r->limits[id], r->point[id]);
    if (is_broken && !note->broken_at) {
        vec_push(r->pool, &r->broken, id);
        note->broken_at = r->broken.count;
    } else if (!is_broken && note->broken_at) {
        gate_id last = vec_pop(&r->broken);
        r->broken.items[note->broken_at - 1] = last;
        r->notes[last].broken_at = note->broken_at;
        note->broken_at = 0;
    }
}

static void forget_broken(rover *r)
{
    vec_each (id, &r->broken)
        r->notes[*id].broken_at = 0;
    r->broken.count = 0;
}

void rover_place(rover *r, const wide *point)
{
    const circuit *c = r->circuit;
    forget_broken(r);
    rover_begin(r);
    for (gate_id id = 0; id < c->gates.count; id++) {
        const gate *g = &c->gates.items[id];
        r->point[id] =
            g->kind == GATE_INPUT ? wide_clamp(point[id], r->limits[id]) : gate_value(g, r->point);
        review(r, id);
    }
    r->work += c->size;
}

void rover_begin(rover *r)
{
    r->changed.count = 0;
    if (++r->move != 0)
        return;
    for (gate_id id = 0; id < r->circuit->gates.count; id++)
        r->notes[id].stamp = 0;
    r->move = 1;
}

void rover_undo(rover *r)
{
    vec_each (id, &r->changed)
        r->point[*id] = r->notes[*id].before;
    forget_broken(r);
    rover_begin(r);
}

static inline void store(rover *r, gate_id id, wide n)
{
    rover_note *note = &r->notes[id];
    if (note->stamp != r->move) {
        note->stamp = r->move;
        note->before = r->point[id];
        vec_push(r->pool, &r->changed, id);
    }
    r->point[id] = n;
    review(r, id);
}

void rover_set(rover *r, gate_id id, wide n)
{
    const circuit *c = r->circuit;
    wide change = n - r->point[id];
    if (change == 0)
        return;
    store(r, id, n);
    r->work += 1 + c->first_use[id + 1] - c->first_use[id];
    for (uint32_t u = c->first_use[id]; u < c->first_use[id + 1]; u++) {
        wire use = c->uses[u];
        r->notes[use.gate].pending += use.factor * change;
        uint64_t bit = (uint64_t)1 << use.gate % 64;
        r->stale_count += !(r->stale[use.gate / 64] & bit);
        r->stale[use.gate / 64] |= bit;
        if (use.gate < r->first_stale)
            r->first_stale = use.gate;
    }
}

/* The work is charged by the row, and in a large group one row takes long. */
static void poll_limits(rover *r)
{
    enum { WORK_BETWEEN_POLLS = 1 << 15 };
    env *e = r->pool->env;
    r->next_poll = r->work + WORK_BETWEEN_POLLS;
    limits_check(e);
}

void rover_flush(rover *r)
{
    for (uint32_t word = r->first_stale / 64; r->stale_count > 0;) {
        if (r->stale[word] == 0) {
            word++;
            continue;
        }
        gate_id id = word * 64 + (uint32_t)__builtin_ctzll(r->stale[word]);
        r->stale[word] &= r->stale[word] - 1;
        r->stale_count--;
        const gate *g = &r->circuit->gates.items[id];
        wide pending = r->notes[id].pending;
        r->notes[id].pending = 0;
        rover_set(r, id, g->kind == GATE_SUM ? r->point[id] + pending : gate_value(g, r->point));
    }
    r->first_stale = NO_GATE;
    if (r->work >= r->next_poll)
        poll_limits(r);
}

/* ---- Straight moves ---- */

span rover_segment(rover *r, heading h)
{
    span steps = EVERYTHING;
    for (uint32_t i = 0; i < h.count; i++) {
        wire w = h.slopes[i];
        steps = span_meet(steps,
                          span_unscale(span_shift(r->limits[w.gate], -r->point[w.gate]), w.factor));
    }
    r->work += h.count;
    return steps;
}

void rover_advance(rover *r, heading h, wide steps)
{
    for (uint32_t i = 0; i < h.input_count; i++)
        rover_set(r, h.slopes[i].gate, r->point[h.slopes[i].gate] + steps * h.slopes[i].factor);
    rover_flush(r);
}

typedef struct {
    rover *rover;
    arena slopes;
    bool *is_linear;
    vec(wire) found;
    heading_vec headings;
    uint64_t work_limit;
} surveyor;

static bool *find_linear_gates(pool *p, const circuit *c)
{
    bool *is_linear = pool_array(p, bool, c->gates.count);
    for (gate_id id = 0; id < c->gates.count; id++) {
        const gate *g = &c->gates.items[id];
        is_linear[id] = g->kind == GATE_INPUT || g->kind == GATE_SUM;
        for (uint32_t i = 0; i < g->arity; i++)
            is_linear[id] &= is_linear[g->wires[i].gate];
    }
    return is_linear;
}

/* Takes one step with the inputs in `found`, to see what it does to the linear gates. */
static void add_heading(surveyor *s)
{
    rover *r = s->rover;
    heading h = {.slopes = s->found.items, .input_count = s->found.count, .count = s->found.count};
    span room = rover_segment(r, h);
    wide step = room.high > 0 ? 1 : -1;
    if (span_has(room, step) && r->work < s->work_limit) {
        rover_begin(r);
        rover_advance(r, h, step);
        for (uint32_t i = h.input_count; i < r->changed.count; i++) {
            gate_id id = r->changed.items[i];
            wide slope = rover_drift(r, id) * step;
            if (s->is_linear[id] && slope != 0 && wide_is_short(slope))
                vec_push(r->pool, &s->found, (wire){id, (int64_t)slope});
        }
        rover_undo(r);
    }
    h.count = s->found.count;
    h.slopes = arena_copy(&s->slopes, s->found.items, h.count * sizeof(wire));
    vec_push(r->pool, &s->headings, h);
    s->found.count = 0;
}

static void add_lattice_headings(surveyor *s)
{
    rover *r = s->rover;
    pool *scratch = pool_new(r->pool);
    lattice *l = lattice_of(scratch, r->circuit, r->limits);
    bool usable = l && lattice_has_thin_form(l) && lattice_solve(l) && lattice_sort_by_width(l);
    for (uint32_t column = 0; usable && column < l->columns; column++) {
        bool fits = true;
        for (uint32_t i = 0; i < l->coordinate_count; i++) {
            wide slope = lattice_coordinate(l, i)[column];
            fits &= wide_is_short(slope);
            if (slope != 0 && r->circuit->gates.items[l->coordinates[i]].kind == GATE_INPUT)
                vec_push(r->pool, &s->found, (wire){l->coordinates[i], (int64_t)slope});
        }
        if (fits &&
            (s->found.count > 1 || (s->found.count == 1 && wide_abs(s->found.items[0].factor) > 1)))
            add_heading(s);
        s->found.count = 0;
    }
    pool_free(scratch);
}

heading_vec rover_headings(rover *r)
{
    enum { WORK_PER_WIRE = 64 };
    const circuit *c = r->circuit;
    surveyor s = {.rover = r, .slopes = arena_in(r->pool)};
    s.is_linear = find_linear_gates(r->pool, c);
    s.work_limit = r->work + (uint64_t)WORK_PER_WIRE * c->size;
    vec_each (input, &c->inputs) {
        if (span_is_point(r->limits[*input]))
            continue;
        vec_push(r->pool, &s.found, (wire){*input, 1});
        add_heading(&s);
    }
    add_lattice_headings(&s);
    return s.headings;
}
