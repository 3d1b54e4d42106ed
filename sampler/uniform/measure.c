/* The lattice gives the steps that change only reals and keep the equations. Each is carried
 * through the gates to the variables, and the measure is the volume that the results span.
 */
#include "sampler/uniform/measure.h"

#include "sampler/circuit/lattice.h"

typedef struct {
    const lowering *lowering;
    const circuit *circuit;
    const span *spans;
    double *slopes; /* by gate, along the step at hand */
    gate_id *bends; /* by gate: what its slope varies with, or NO_GATE */
} slope_tracer;

static double middle(span s)
{
    return ((double)s.low + (double)s.high) / 2;
}

/* Adds `factor` times an operand's slope to a gate's. */
static void follow(const slope_tracer *t, gate_id id, gate_id operand, double factor)
{
    t->slopes[id] += factor * t->slopes[operand];
    if (t->bends[id] == NO_GATE && factor != 0)
        t->bends[id] = t->bends[operand];
}

static bool moves(const slope_tracer *t, gate_id id)
{
    return t->slopes[id] != 0 || t->bends[id] != NO_GATE;
}

static void trace_choice(const slope_tracer *t, gate_id id, const int_wire *w)
{
    span condition = t->spans[w[0].gate];
    if (t->slopes[w[1].gate] != t->slopes[w[2].gate] && !span_is_point(condition))
        t->bends[id] = w[0].gate;
    follow(t, id, w[1].gate, middle(condition));
    follow(t, id, w[2].gate, 1 - middle(condition));
}

static void trace_product(const slope_tracer *t, gate_id id, const int_wire *w)
{
    for (int side = 0; side < 2; side++) {
        gate_id other = w[1 - side].gate;
        if (moves(t, w[side].gate) && !span_is_point(t->spans[other]))
            t->bends[id] = moves(t, other) ? id : other;
        follow(t, id, w[side].gate, middle(t->spans[other]));
    }
}

/* Tests and quotients are step functions, and so have no slope. */
static void trace_column(const slope_tracer *t, const lattice *l, uint32_t column)
{
    const circuit *c = t->circuit;
    env_charge(l->pool->env, c->size);
    memset(t->slopes, 0, c->gates.count * sizeof *t->slopes);
    for (uint32_t i = 0; i < l->coordinate_count; i++)
        t->slopes[l->coordinates[i]] = (double)lattice_coordinate(l, i)[column];
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        t->bends[id] = NO_GATE;
        for (uint32_t i = 0; g->kind == CIRCUIT_SUM && i < g->arity; i++)
            follow(t, id, g->wires[i].gate, (double)g->wires[i].factor);
        if (g->kind == CIRCUIT_CHOICE)
            trace_choice(t, id, g->wires);
        if (g->kind == CIRCUIT_PRODUCT)
            trace_product(t, id, g->wires);
    }
}

static double dot(const double *x, const double *y, uint32_t size)
{
    double sum = 0;
    for (uint32_t i = 0; i < size; i++)
        sum += x[i] * y[i];
    return sum;
}

/* Gram and Schmidt: the vector's distance from the span of the orthonormal ones, which it joins. */
static double orthonormalise(double *vector, const double *basis, uint32_t count, uint32_t size)
{
    for (const double *other = basis; other < basis + (size_t)count * size; other += size) {
        double along = dot(vector, other, size);
        for (uint32_t i = 0; i < size; i++)
            vector[i] -= along * other[i];
    }
    double length = real_sqrt(dot(vector, vector, size));
    for (uint32_t i = 0; i < size && length > 0; i++)
        vector[i] /= length;
    return length;
}

static point_measure measure_steps(const slope_tracer *t, const lattice *l, uint32_t first_column)
{
    const lowering *of = t->lowering;
    uint32_t size = of->part.variable_count, count = l->columns - first_column;
    double *basis = pool_array(l->pool, double, size *(size_t)count);
    point_measure result = {BULK_ONE, NO_GATE};
    for (uint32_t j = 0; j < count; j++) {
        double *step = basis + (size_t)j * size;
        trace_column(t, l, first_column + j);
        for (uint32_t i = 0; i < size; i++) {
            gate_id output = t->circuit->outputs.items[i];
            step[i] = t->slopes[output] * (double)of->grid / (double)of->units[i];
            if (result.bend == NO_GATE)
                result.bend = t->bends[output];
        }
        env_charge(l->pool->env, (uint64_t)j * size / 4);
        double length = orthonormalise(step, basis, j, size);
        result.per_point = bulk_times(result.per_point, length > 0 ? length : 1);
    }
    return result;
}

point_measure measure_in(pool *parent, const lowering *of, const span *spans)
{
    point_measure result = {BULK_ONE, NO_GATE};
    if (of->grid == 0)
        return result;
    const circuit *c = &of->circuit;
    pool *scratch = pool_new(parent);
    lattice *l = lattice_of(scratch, c, spans);
    if (l && lattice_solve(l)) {
        uint32_t first_real = lattice_set_integers_apart(l);
        slope_tracer t = {of, c, spans, pool_array(scratch, double, c->gates.count),
                          pool_array(scratch, gate_id, c->gates.count)};
        if (!l->has_overflowed)
            result = measure_steps(&t, l, first_real);
    }
    pool_free(scratch);
    return result;
}
