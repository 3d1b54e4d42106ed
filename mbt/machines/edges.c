#include "mbt/machines/edges.h"

#include "terms/build.h"
#include "terms/walk.h"

bool comparison_read(linear *sum, term_store *ts, term atom, comparison *c)
{
    bool is_equation = kind_of(ts, atom) == TERM_EQ;
    if ((!is_equation && kind_of(ts, atom) != TERM_LE) ||
        !sort_is_numeric(sort_of(ts, term_arg(ts, atom, 0))))
        return false;
    linear_read(sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    if (sum->parts.count == 0)
        return false;
    linear_make_primitive(sum);
    arena *a = &sum->numbers;
    bool is_whole = linear_has_int_leaves(sum);
    num edge = num_neg(a, sum->constant);
    edge = is_whole ? num_floor(a, edge) : edge;
    int sign = num_sign(sum->parts.items[0].coefficient);
    sum->constant = NUM_ZERO;
    vec_each (part, &sum->parts)
        part->coefficient = num_mul(a, num_of(sign), part->coefficient);
    *c = (comparison){linear_to_term(sum, ts), num_mul(a, num_of(sign), edge), sign, is_whole,
                      is_equation};
    return true;
}

term comparison_at(const comparison *c, term_store *ts, arena *a, num distance)
{
    num place = num_add_product(a, c->edge, num_of(c->outward), distance);
    return term_eq(ts, c->measure, term_number(ts, c->is_whole ? SORT_INT : SORT_REAL, place));
}

/* Keeps a real measure just outside its edge, if it can be there. */
static bool try_just_outside(optimizer *o, term_store *ts, const comparison *c, num epsilon)
{
    term edge = term_number(ts, SORT_REAL, c->edge);
    term excess = c->outward > 0 ? term_sub(ts, c->measure, edge) : term_sub(ts, edge, c->measure);
    term step = term_number(ts, SORT_REAL, epsilon);
    if (optimizer_try(o, term_eq(ts, excess, step)))
        return true;
    term is_outside = term_lt(ts, term_number(ts, SORT_REAL, NUM_ZERO), excess);
    if (!optimizer_try(o, term_and(ts, is_outside, term_lt(ts, excess, step))))
        return false;
    value_order least = value_order_default(false);
    least.epsilon = epsilon;
    optimizer_settle(o, excess, &least);
    return true;
}

static void hug_edge(optimizer *o, term_store *ts, arena *a, comparison c, num epsilon, rng *random)
{
    /* Labels are integers too, and an equation between labels has no neighbours. */
    if (c.is_whole && c.is_equation)
        return;
    if (optimizer_try(o, comparison_at(&c, ts, a, NUM_ZERO)))
        return;
    if (c.is_whole) {
        optimizer_try(o, comparison_at(&c, ts, a, NUM_ONE));
        return;
    }
    if (c.is_equation && rng_flip(random))
        c.outward = -c.outward;
    if (!try_just_outside(o, ts, &c, epsilon) && c.is_equation) {
        c.outward = -c.outward;
        try_just_outside(o, ts, &c, epsilon);
    }
}

void hug_edges(pool *p, term_store *ts, optimizer *o, const term_vec *guards, num epsilon,
               rng *random)
{
    pool *scratch = pool_new(p);
    walker walk = walker_in(scratch, ts);
    term_vec atoms = {0};
    vec_each (guard, guards) {
        walker_add(&walk, *guard);
        for (term t; (t = walker_next(&walk)) != NO_TERM;)
            if (kind_of(ts, t) == TERM_LE || kind_of(ts, t) == TERM_EQ)
                vec_push(scratch, &atoms, t);
    }
    linear sum = linear_in(scratch, ts);
    while (atoms.count > 0) {
        term *pick = &atoms.items[rng_below(random, atoms.count)];
        comparison c;
        if (comparison_read(&sum, ts, *pick, &c))
            hug_edge(o, ts, &sum.numbers, c, epsilon, random);
        *pick = vec_last(&atoms);
        atoms.count--;
    }
    pool_free(scratch);
}
