#include "sampler/uniform/proposal.h"

/* ---- From a sorted lattice to a proposal ---- */

static affine affine_of(pool *p, const wide *row, uint32_t columns, wide constant)
{
    affine a = {.constant = constant};
    for (uint32_t j = 0; j < columns; j++)
        a.count += row[j] != 0;
    affine_addend *addends = pool_array(p, affine_addend, a.count);
    for (uint32_t j = 0, i = 0; j < columns; j++)
        if (row[j] != 0)
            addends[i++] = (affine_addend){j, row[j]};
    a.addends = addends;
    return a;
}

static double greatest_size(affine a, const double *column_sizes)
{
    double size = (double)wide_abs(a.constant);
    for (uint32_t i = 0; i < a.count; i++)
        size += (double)wide_abs(a.addends[i].factor) * column_sizes[a.addends[i].column];
    return size;
}

/* A draw is dropped as soon as a slack passes its width, so the widths bound every column. */
static bool cannot_overflow(pool *scratch, const proposal *p)
{
    double *sizes = pool_array(scratch, double, p->axes.count), greatest = 0;
    for (uint32_t j = 0; j < p->axes.count; j++) {
        const proposal_axis *a = &p->axes.items[j];
        double size = greatest_size(a->earlier, sizes) + (double)a->width;
        sizes[j] = size / (double)a->step + 1;
        greatest += size;
    }
    vec_each (input, &p->inputs)
        greatest += greatest_size(input->value, sizes);
    vec_each (quotient, &p->quotients)
        greatest += greatest_size(quotient->value, sizes);
    return greatest < 0x1p120;
}

static proposal *start_proposal(pool *own, const circuit *c, const span *spans)
{
    proposal *p = pool_make(own, proposal);
    vec_each (input, &c->inputs) {
        if (!span_is_point(spans[*input]))
            continue;
        vec_push(own, &p->inputs, (gate_placement){*input, {.constant = spans[*input].low}});
        p->flat_reals += c->gates.items[*input].unit > 1;
    }
    return p;
}

static void finish_proposal(pool *own, proposal *p)
{
    p->columns = pool_array(own, wide, p->axes.count);
    p->sorted = pool_array(own, wide, p->axes.count);
    vec_each (b, &p->blocks)
        p->cost += b->count * (4 + b->count / 4);
    vec_each (a, &p->axes)
        p->cost += a->earlier.count;
    vec_each (input, &p->inputs)
        p->cost += 1 + input->value.count;
}

static proposal *plain_box(pool *own, const circuit *c, const span *spans)
{
    proposal *p = start_proposal(own, c, spans);
    vec_each (input, &c->inputs) {
        span s = spans[*input];
        if (span_is_point(s))
            continue;
        affine_addend *itself = pool_make(own, affine_addend);
        *itself = (affine_addend){p->axes.count, 1};
        vec_push(own, &p->inputs, (gate_placement){*input, {s.low, itself, 1}});
        vec_push(own, &p->axes, (proposal_axis){.step = 1, .width = s.high - s.low});
    }
    proposal_choose_blocks(own, p, NULL, spans);
    return p;
}

/* Null if it could overflow, or if the lattice turns out to be empty. */
static proposal *in_basis(pool *own, lattice *l, const span *spans)
{
    proposal *p = start_proposal(own, l->circuit, spans);
    p->flat_reals += l->flat_reals;
    for (uint32_t j = 0; j < l->columns; j++) {
        const lattice_form *f = l->pivots[j];
        affine earlier = affine_of(own, f->row, j, lattice_constant(l, f->row) - f->span.low);
        vec_push(own, &p->axes, (proposal_axis){earlier, f->row[j], f->span.high - f->span.low, 0});
    }
    for (uint32_t i = 0; i < l->coordinate_count; i++) {
        const wide *row = lattice_coordinate(l, i);
        gate_placement at = {l->coordinates[i],
                             affine_of(own, row, l->columns, lattice_constant(l, row))};
        p->has_lattice |= at.value.count != 1 || wide_abs(at.value.addends[0].factor) != 1;
        if (l->circuit->gates.items[at.gate].kind == CIRCUIT_INPUT)
            vec_push(own, &p->inputs, at);
        else
            vec_push(own, &p->quotients, at);
    }
    if (!cannot_overflow(l->pool, p))
        return NULL;
    proposal_choose_blocks(own, p, l, spans);
    return l->is_empty ? NULL : p;
}

/* The sides nearest to the centre are those that shape the region. A side that others imply is a
 * sum of them, and so comes later. */
static bool sort_by_slack(lattice *l)
{
    const double *centre = lattice_centre(l);
    if (!centre)
        return false;
    vec_each (f, &l->forms) {
        double below = (double)(lattice_constant(l, f->row) - f->span.low);
        for (uint32_t j = 0; j < l->columns; j++)
            below += (double)f->row[j] * centre[j];
        double above = (double)(f->span.high - f->span.low) - below;
        f->priority = above < below ? above : below;
        if (above < below)
            lattice_negate(l, f);
    }
    return lattice_sort(l);
}

static proposal *smaller(proposal *best, proposal *other)
{
    static const double worthwhile = 0.01;
    if (!other || other->flat_reals < best->flat_reals)
        return best;
    return bulk_rank(other->size) < bulk_rank(best->size) - worthwhile ? other : best;
}

proposal *proposal_for(pool *own, const circuit *c, const span *spans)
{
    proposal *best = plain_box(own, c, spans);
    pool *scratch = pool_new(own);
    lattice *l = lattice_of(scratch, c, spans);
    if (l && lattice_solve(l) && lattice_sort_by_width(l)) {
        best = smaller(best, in_basis(own, l, spans));
        if (l->forms.count > l->columns && !l->is_empty && sort_by_slack(l))
            best = smaller(best, in_basis(own, l, spans));
    }
    bool is_empty = l && l->is_empty && !l->has_overflowed;
    pool_free(scratch);
    finish_proposal(own, best);
    return is_empty ? NULL : best;
}

static bool is_linear(const circuit *c)
{
    vec_each (g, &c->gates)
        if (g->kind != CIRCUIT_INPUT && g->kind != CIRCUIT_SUM)
            return false;
    return true;
}

bool proposal_count(pool *parent, const circuit *c, const span *spans, arena *a, num *count)
{
    pool *own = pool_new(parent);
    const proposal *p = is_linear(c) ? proposal_for(own, c, spans) : NULL;
    bool is_tight = p && p->is_tight;
    *count = NUM_ONE;
    for (uint32_t k = 0; is_tight && k < p->blocks.count; k++)
        for (uint32_t i = 0; i < p->blocks.items[k].count; i++)
            *count = num_div(a, num_mul(a, *count, wide_to_num(a, p->blocks.items[k].choices - i)),
                             num_of(i + 1));
    pool_free(own);
    return is_tight;
}

/* ---- Drawing ---- */

/* Adds a number below `choices` that is not among the `count` in `sorted`, and returns it. */
static wide draw_another(wide *sorted, uint32_t count, wide choices, rng *random)
{
    wide drawn = span_draw((span){0, choices - count - 1}, random);
    uint32_t at = count;
    for (; at > 0 && sorted[at - 1] - (at - 1) > drawn; at--)
        sorted[at] = sorted[at - 1];
    sorted[at] = drawn + at;
    return sorted[at];
}

/* Leaves in `columns` a number that each axis then rounds down to its slack. The gaps between
 * different random numbers are uniform over a simplex: "stars and bars". */
static void draw_block(const proposal *p, const axis_block *b, rng *random)
{
    for (uint32_t i = 0; i < b->count; i++) {
        wide drawn = draw_another(p->sorted, i, b->choices, random);
        p->columns[b->axes[i]] = drawn - p->axes.items[b->axes[i]].weight;
    }
    for (uint32_t i = 0; b->kind == BLOCK_SIMPLEX && i < b->count; i++) {
        wide gap = i == 0 ? p->sorted[0] : p->sorted[i] - p->sorted[i - 1] - 1;
        p->columns[b->axes[i]] = wide_floor(gap, p->axes.items[b->axes[i]].weight);
    }
}

static wide affine_value(affine a, const wide *columns)
{
    wide sum = a.constant;
    for (uint32_t i = 0; i < a.count; i++)
        sum += a.addends[i].factor * columns[a.addends[i].column];
    return sum;
}

/* Given the earlier columns, an axis can reach only every `step`th slack. Each of those is the
 * rounding of exactly `step` drawn numbers, so all are equally likely. */
gate_id proposal_draw(const proposal *p, const circuit *c, const span *limits, rng *random,
                      wide *point)
{
    vec_each (b, &p->blocks)
        draw_block(p, b, random);
    for (uint32_t j = 0; j < p->axes.count; j++) {
        const proposal_axis *a = &p->axes.items[j];
        wide drawn = p->columns[j];
        if (drawn < 0 || drawn >= a->width + a->step)
            return vec_last(&p->inputs).gate;
        p->columns[j] = wide_floor(drawn - affine_value(a->earlier, p->columns), a->step);
    }
    vec_each (input, &p->inputs)
        point[input->gate] = affine_value(input->value, p->columns);
    gate_id outside = circuit_evaluate(c, limits, point);
    if (outside != NO_GATE)
        return outside;
    vec_each (quotient, &p->quotients)
        if (point[quotient->gate] != affine_value(quotient->value, p->columns))
            return quotient->gate;
    return NO_GATE;
}
