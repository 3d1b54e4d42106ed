/* Vertical cuts where two sides cross leave slabs, each with one side above and one below. The
 * points under a side are a sum of rounded values, which Euclid's algorithm adds up.
 */
#include "sampler/enumerate/polygons.h"

#include "sampler/enumerate/inequalities.h"

enum { MAX_FORMULAS = 32 };

/* y <= slope * x + offset for a side above, and -y <= slope * x + offset for one below. */
typedef struct {
    num slope, offset;
    bool is_above;
} polygon_side;

typedef struct {
    pool *pool;
    arena numbers;
    term x, y;
    num left, right;
    vec(polygon_side) sides;
    vec(num) cuts; /* the last x of each slab */
} convex_polygon;

static bool read_side(convex_polygon *p, linear *sum, term formula)
{
    arena *a = &p->numbers;
    if (!read_integer_inequality(sum, formula))
        return false;
    num of_x = NUM_ZERO, of_y = NUM_ZERO, constant = num_copy(a, sum->constant);
    vec_each (addend, &sum->parts) {
        if (addend->leaf != p->x && addend->leaf != p->y)
            return false;
        *(addend->leaf == p->x ? &of_x : &of_y) = num_copy(a, addend->coefficient);
    }
    if (!num_is_zero(of_y)) {
        num unit = num_neg(a, num_abs(a, of_y));
        polygon_side side = {num_div(a, of_x, unit), num_div(a, constant, unit),
                             num_sign(of_y) > 0};
        vec_push(p->pool, &p->sides, side);
    } else if (num_sign(of_x) > 0) {
        p->right = num_min(p->right, num_neg(a, constant));
    } else {
        p->left = num_max(p->left, constant);
    }
    return true;
}

/* A crossing at a whole x gets a slab to itself, since it may be the polygon's tip. */
static void cut_at_crossings(convex_polygon *p)
{
    arena *a = &p->numbers;
    vec_push(p->pool, &p->cuts, p->right);
    vec_each (one, &p->sides) {
        for (const polygon_side *other = p->sides.items; other < one; other++) {
            num sign = one->is_above == other->is_above ? NUM_MINUS_ONE : NUM_ONE;
            num slope = num_add_product(a, one->slope, sign, other->slope);
            num offset = num_add_product(a, one->offset, sign, other->offset);
            if (num_is_zero(slope))
                continue;
            num crossing = num_neg(a, num_div(a, offset, slope));
            vec_push(p->pool, &p->cuts, num_floor(a, crossing));
            vec_push(p->pool, &p->cuts, num_sub(a, num_ceil(a, crossing), NUM_ONE));
        }
    }
    sort_numbers(p->pool, p->cuts.items, p->cuts.count);
}

/* The sum of floor(slope * i + offset) for i from 0 to count - 1. Once the whole parts are taken
 * out, the points under the line are counted by rows instead, which inverts the slope. */
static num floor_sum(arena *a, num slope, num offset, num count)
{
    num total = NUM_ZERO;
    while (num_sign(count) > 0) {
        num pairs = num_div(a, num_mul(a, count, num_sub(a, count, NUM_ONE)), num_of(2));
        total = num_add_product(a, total, num_floor(a, slope), pairs);
        total = num_add_product(a, total, num_floor(a, offset), count);
        slope = num_sub(a, slope, num_floor(a, slope));
        num top = num_add_product(a, num_sub(a, offset, num_floor(a, offset)), slope, count);
        count = num_floor(a, top);
        if (num_is_zero(count))
            break;
        offset = num_div(a, num_sub(a, top, count), slope);
        slope = num_div(a, NUM_ONE, slope);
    }
    return total;
}

static num height_at(arena *a, const polygon_side *side, num x)
{
    return num_add_product(a, side->offset, side->slope, x);
}

static num count_slab(convex_polygon *p, num first, num last)
{
    arena *a = &p->numbers;
    num middle = num_div(a, num_add(a, first, last), num_of(2));
    const polygon_side *nearest[2] = {NULL, NULL};
    vec_each (side, &p->sides) {
        const polygon_side **best = &nearest[side->is_above];
        if (!*best || num_less(height_at(a, side, middle), height_at(a, *best, middle)))
            *best = side;
    }
    num room = num_add(a, height_at(a, nearest[0], middle), height_at(a, nearest[1], middle));
    if (num_sign(room) < 0)
        return NUM_ZERO;
    num width = num_add(a, num_sub(a, last, first), NUM_ONE), total = width;
    for (int i = 0; i < 2; i++)
        total = num_add(a, total,
                        floor_sum(a, nearest[i]->slope, height_at(a, nearest[i], first), width));
    return total;
}

bool count_polygon(const restatement *r, arena *a, num *total)
{
    if (r->variables.count != 2 || r->formulas.count > MAX_FORMULAS)
        return false;
    convex_polygon p = {r->pool, arena_in(r->pool), .x = r->variables.items[0],
                        .y = r->variables.items[1]};
    num bottom, top, sum = NUM_ZERO;
    if (sort_of(r->terms, p.x) != SORT_INT || sort_of(r->terms, p.y) != SORT_INT ||
        !stated_bounds(r, p.x, &p.left, &p.right) || !stated_bounds(r, p.y, &bottom, &top))
        return false;
    p.left = num_ceil(&p.numbers, p.left);
    p.right = num_floor(&p.numbers, p.right);
    linear reader = linear_in(r->pool, r->terms);
    vec_each (formula, &r->formulas)
        if (!read_side(&p, &reader, *formula))
            return false;
    cut_at_crossings(&p);
    num first = p.left;
    vec_each (last, &p.cuts) {
        if (num_less(*last, first) || num_less(p.right, *last))
            continue;
        sum = num_add(&p.numbers, sum, count_slab(&p, first, *last));
        first = num_add(&p.numbers, *last, NUM_ONE);
    }
    *total = num_copy(a, sum);
    return true;
}
