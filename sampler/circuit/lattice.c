#include "sampler/circuit/lattice.h"

#include "base/sort.h"

enum { MAX_ENTRIES = 1 << 20 }; /* of the matrix */

/* ---- Reading the circuit ---- */

static wide *new_row(const lattice *l)
{
    return pool_array(l->pool, wide, l->coordinate_count + 1);
}

static bool add_to(wide *entry, wide factor, wide other)
{
    wide product = wide_times(factor, other);
    *entry += product;
    return !wide_is_endless(product) && !wide_is_endless(*entry);
}

bool lattice_add_row(const lattice *l, wide *row, wide factor, const wide *other)
{
    env_charge(l->pool->env, 1 + l->columns / 4);
    for (uint32_t j = 0; j < l->columns; j++)
        if (other[j] != 0 && !add_to(&row[j], factor, other[j]))
            return false;
    return add_to(&row[l->coordinate_count], factor, lattice_constant(l, other));
}

/* Of how many operands a gate is a linear function in the box; 0 if it is no such function. For a
 * sum they are its wires. A choice or a product has just one, which goes to `single`. */
static uint32_t linear_operands(const int_gate *g, const span *spans, int_wire *single)
{
    const int_wire *w = g->wires;
    if (g->kind == CIRCUIT_CHOICE && span_is_point(spans[w[0].gate])) {
        *single = w[spans[w[0].gate].low ? 1 : 2];
        return 1;
    }
    for (uint32_t i = 0; g->kind == CIRCUIT_PRODUCT && i < 2; i++) {
        if (span_is_point(spans[w[i].gate]) && wide_is_short(spans[w[i].gate].low)) {
            *single = (int_wire){w[1 - i].gate, (int64_t)spans[w[i].gate].low};
            return 1;
        }
    }
    return g->kind == CIRCUIT_SUM ? g->arity : 0;
}

/* What a gate is in the matrix: nothing, a coordinate, or a linear function of coordinates. */
typedef enum { ROLE_OPAQUE, ROLE_COORDINATE, ROLE_LINEAR } lattice_role;

static lattice_role role_of(const int_gate *g, bool is_fixed, const span *spans,
                            const uint8_t *roles)
{
    if (g->kind == CIRCUIT_INPUT)
        return is_fixed ? ROLE_OPAQUE : ROLE_COORDINATE;
    if (g->kind == CIRCUIT_QUOTIENT) {
        span divisor = spans[g->wires[1].gate];
        bool is_bound_by_remainder = !is_fixed && span_is_point(divisor) && divisor.low != 0 &&
                                     roles[g->wires[0].gate] != ROLE_OPAQUE;
        return is_bound_by_remainder ? ROLE_COORDINATE : ROLE_OPAQUE;
    }
    int_wire single;
    const int_wire *wires = g->kind == CIRCUIT_SUM ? g->wires : &single;
    uint32_t count = linear_operands(g, spans, &single), varying = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (span_is_point(spans[wires[i].gate]))
            continue;
        if (roles[wires[i].gate] == ROLE_OPAQUE)
            return ROLE_OPAQUE;
        varying++;
    }
    return varying ? ROLE_LINEAR : ROLE_OPAQUE;
}

static wide *row_of_gate(lattice *l, const int_gate *g, const span *spans, wide *const *rows)
{
    int_wire single;
    const int_wire *wires = g->kind == CIRCUIT_SUM ? g->wires : &single;
    uint32_t count = linear_operands(g, spans, &single);
    wide *row = new_row(l), *constant = &row[l->coordinate_count];
    *constant = g->kind == CIRCUIT_SUM ? g->constant : 0;
    for (uint32_t i = 0; i < count && !l->has_overflowed; i++) {
        span operand = spans[wires[i].gate];
        l->has_overflowed = span_is_point(operand)
                                ? !add_to(constant, wires[i].factor, operand.low)
                                : !lattice_add_row(l, row, wires[i].factor, rows[wires[i].gate]);
    }
    return row;
}

static void add_form(lattice *l, const wide *row, span s, gate_id id)
{
    wide *copy = memcpy(new_row(l), row, (l->coordinate_count + 1) * sizeof *row);
    vec_push(l->pool, &l->forms, (lattice_form){.row = copy, .span = s, .gate = id});
}

/* Whether the spans of the coordinates leave the row any value outside its own. */
static bool is_binding(const lattice *l, const wide *row, span own, const span *spans)
{
    span image = span_at(lattice_constant(l, row));
    for (uint32_t j = 0; j < l->columns; j++) {
        if (row[j] == 0)
            continue;
        span addend = span_scale(spans[l->coordinates[j]], row[j]);
        image = (span){image.low + addend.low, image.high + addend.high};
    }
    return !span_covers(own, image);
}

/* A quotient is tied to its dividend by the remainder. */
static void add_remainder(lattice *l, gate_id id, const span *spans, wide *const *rows)
{
    const int_wire *w = l->circuit->gates.items[id].wires;
    wide divisor = spans[w[1].gate].low, *row = new_row(l);
    l->has_overflowed |= !lattice_add_row(l, row, 1, rows[w[0].gate]) ||
                         !lattice_add_row(l, row, -divisor, rows[id]);
    add_form(l, row, (span){0, wide_abs(divisor) - 1}, NO_GATE);
}

static void read_rows(lattice *l, const span *spans, const uint8_t *roles)
{
    const circuit *c = l->circuit;
    wide **rows = pool_array(l->pool, wide *, c->gates.count);
    for (uint32_t j = 0; j < l->columns; j++) {
        gate_id id = l->coordinates[j];
        rows[id] = lattice_coordinate(l, j);
        rows[id][j] = 1;
        add_form(l, rows[id], spans[id], id);
    }
    for (gate_id id = 0; id < c->gates.count && !l->has_overflowed; id++) {
        if (roles[id] == ROLE_COORDINATE && c->gates.items[id].kind == CIRCUIT_QUOTIENT)
            add_remainder(l, id, spans, rows);
        if (roles[id] != ROLE_LINEAR)
            continue;
        rows[id] = row_of_gate(l, &c->gates.items[id], spans, rows);
        if (is_binding(l, rows[id], spans[id], spans))
            add_form(l, rows[id], spans[id], id);
    }
}

lattice *lattice_of(pool *p, const circuit *c, const span *spans)
{
    uint8_t *roles = pool_array(p, uint8_t, c->gates.count);
    index_vec coordinates = {0};
    uint64_t rows = 0;
    for (gate_id id = 0; id < c->gates.count; id++) {
        roles[id] = (uint8_t)role_of(&c->gates.items[id], span_is_point(spans[id]), spans, roles);
        rows += roles[id] != ROLE_OPAQUE;
        if (roles[id] == ROLE_COORDINATE)
            vec_push(p, &coordinates, id);
    }
    uint32_t n = coordinates.count;
    env_charge(p->env, c->size);
    if (rows * n > MAX_ENTRIES)
        return NULL;
    lattice *l = pool_make(p, lattice);
    *l = (lattice){.pool = p, .circuit = c, .columns = n, .coordinate_count = n};
    l->coordinates = coordinates.items;
    l->coordinate_rows = pool_array(p, wide, (size_t)n * (n + 1));
    l->pivots = pool_array(p, lattice_form *, n);
    read_rows(l, spans, roles);
    return l->has_overflowed ? NULL : l;
}

static wide width_of(const lattice_form *f)
{
    return f->span.high - f->span.low;
}

bool lattice_has_thin_form(const lattice *l)
{
    enum { THIN = 4 };
    for (uint32_t i = l->coordinate_count; i < l->forms.count; i++) {
        const lattice_form *f = &l->forms.items[i];
        for (uint32_t j = 0; j < l->columns; j++)
            if (f->row[j] != 0 && THIN * width_of(f) < width_of(&l->forms.items[j]))
                return true;
    }
    return false;
}

/* ---- Column operations ---- */

static uint32_t row_count(const lattice *l)
{
    return l->coordinate_count + l->forms.count;
}

static wide *row_at(const lattice *l, uint32_t i)
{
    return i < l->coordinate_count ? lattice_coordinate(l, i)
                                   : l->forms.items[i - l->coordinate_count].row;
}

/* The column `to` may be that of the constants. */
static void add_column(lattice *l, uint32_t to, wide factor, uint32_t from)
{
    if (factor == 0)
        return;
    env_charge(l->pool->env, row_count(l));
    for (uint32_t i = 0; i < row_count(l) && !l->has_overflowed; i++) {
        wide *row = row_at(l, i);
        l->has_overflowed = row[from] != 0 && !add_to(&row[to], factor, row[from]);
    }
}

static void move_column(lattice *l, uint32_t from, uint32_t to, int sign)
{
    for (uint32_t i = 0; i < row_count(l); i++) {
        wide *row = row_at(l, i), moved = row[from];
        row[from] = row[to];
        row[to] = sign * moved;
    }
}

static wide nearest_quotient(wide a, wide b)
{
    return wide_floor(2 * a + b, 2 * b);
}

/* Euclid's algorithm on the columns from `first` on, until the row has just one of them; that one
 * goes to `target`. False if it has none. */
static bool isolate_column(lattice *l, const wide *row, uint32_t first, uint32_t target)
{
    while (!l->has_overflowed) {
        uint32_t least = 0, count = 0;
        for (uint32_t j = first; j < l->columns; j++) {
            if (row[j] == 0)
                continue;
            if (count == 0 || wide_abs(row[j]) < wide_abs(row[least]))
                least = j;
            count++;
        }
        if (count == 1)
            move_column(l, least, target, row[least] < 0 ? -1 : 1);
        if (count <= 1)
            return count == 1;
        for (uint32_t j = first; j < l->columns; j++)
            if (j != least && row[j] != 0)
                add_column(l, j, -nearest_quotient(row[j], row[least]), least);
    }
    return false;
}

static void make_primitive(lattice *l, lattice_form *f)
{
    wide common = 0, *constant = &f->row[l->coordinate_count];
    for (uint32_t j = 0; j < l->columns && common != 1; j++)
        common = wide_gcd(f->row[j], common);
    if (common == 0) {
        l->is_empty |= !span_has(f->span, *constant);
        f->span = span_at(*constant);
    } else if (common > 1) {
        for (uint32_t j = 0; j < l->columns; j++)
            f->row[j] /= common;
        f->span = span_unscale(span_shift(f->span, -*constant), common);
        f->gate = NO_GATE;
        *constant = 0;
        l->is_empty |= span_is_empty(f->span);
    }
}

static bool is_real_coordinate(const lattice *l, uint32_t i)
{
    const int_gate *g = &l->circuit->gates.items[l->coordinates[i]];
    return g->kind == CIRCUIT_INPUT && g->unit > 1;
}

static bool has_real_coordinate(const lattice *l, const lattice_form *f)
{
    for (uint32_t j = 0; j < l->columns; j++)
        if (f->row[j] != 0 && is_real_coordinate(l, j))
            return true;
    return false;
}

static bool is_sound(const lattice *l)
{
    return !l->is_empty && !l->has_overflowed;
}

bool lattice_solve(lattice *l)
{
    vec_each (f, &l->forms)
        f->has_real = has_real_coordinate(l, f); /* the columns are still the coordinates */
    for (bool again = true; again && is_sound(l);) {
        again = false;
        vec_each (f, &l->forms) {
            make_primitive(l, f);
            if (!is_sound(l) || !span_is_point(f->span) ||
                !isolate_column(l, f->row, 0, l->columns - 1))
                continue;
            l->columns--;
            add_column(l, l->coordinate_count, f->span.low - lattice_constant(l, f->row),
                       l->columns);
            if (f->has_real)
                l->flat_reals++;
            again = true;
        }
    }
    return is_sound(l);
}

uint32_t lattice_set_integers_apart(lattice *l)
{
    uint32_t rank = 0;
    for (uint32_t i = 0; i < l->coordinate_count; i++)
        if (!is_real_coordinate(l, i) && isolate_column(l, lattice_coordinate(l, i), rank, rank))
            rank++;
    return rank;
}

static int compare_priorities(const void *a, const void *b, void *context)
{
    (void)context;
    double x = (*(lattice_form *const *)a)->priority, y = (*(lattice_form *const *)b)->priority;
    return (x > y) - (x < y);
}

/* Reducing a pivot's other factors, and bringing its constant to the low end of its span, keeps the
 * columns about as small as the spans. */
bool lattice_sort(lattice *l)
{
    lattice_form **order = pool_array(l->pool, lattice_form *, l->forms.count);
    for (uint32_t i = 0; i < l->forms.count; i++) {
        order[i] = &l->forms.items[i];
        order[i]->is_pivot = false;
    }
    sort_items(l->pool, order, l->forms.count, sizeof(lattice_form *), compare_priorities, NULL);
    for (uint32_t i = 0, rank = 0; i < l->forms.count && rank < l->columns; i++) {
        lattice_form *f = order[i];
        if (!isolate_column(l, f->row, rank, rank))
            continue;
        wide step = f->row[rank];
        for (uint32_t j = 0; j < rank; j++)
            add_column(l, j, -nearest_quotient(f->row[j], step), rank);
        add_column(l, l->coordinate_count,
                   wide_ceil(f->span.low - lattice_constant(l, f->row), step), rank);
        f->is_pivot = true;
        l->pivots[rank++] = f;
    }
    return is_sound(l);
}

bool lattice_sort_by_width(lattice *l)
{
    vec_each (f, &l->forms)
        f->priority = (double)width_of(f);
    return lattice_sort(l);
}

void lattice_negate(const lattice *l, lattice_form *f)
{
    for (uint32_t j = 0; j <= l->coordinate_count; j++)
        f->row[j] = -f->row[j];
    f->span = (span){-f->span.high, -f->span.low};
    f->gate = NO_GATE;
}
