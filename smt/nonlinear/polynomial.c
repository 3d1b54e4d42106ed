#include "smt/nonlinear/polynomial.h"

#include "base/sort.h"
#include "terms/build.h"

polynomial_ring polynomial_ring_in(pool *p, term_store *ts)
{
    polynomial_ring r = {.pool = p, .terms = ts, .numbers = arena_in(p), .sum = linear_in(p, ts)};
    vec_extend(p, &r.products, EMPTY_PRODUCT + 1);
    return r;
}

void ring_use_model(polynomial_ring *r, model *m)
{
    arena_clear(&r->numbers);
    r->model = m;
    r->model_number++;
}

/* ---- Power products ---- */

static power_product intern_power(polynomial_ring *r, const power_product_node *node)
{
    if (node->degree == 0)
        return EMPTY_PRODUCT;
    size_t size = node->degree * sizeof(term);
    uint64_t hash = hash_bytes(node->leaves, size);
    env_charge(r->pool->env, 8 + node->degree);
    map_cursor known = map_find(&r->by_hash, hash);
    for (power_product x; (x = map_next(&known)) != MAP_NONE;)
        if (power_at(r, x)->degree == node->degree &&
            !memcmp(power_at(r, x)->leaves, node->leaves, size))
            return x;
    map_add(r->pool, &r->by_hash, hash, r->products.count);
    vec_push(r->pool, &r->products, *node);
    if (node->degree == 1)
        vec_last(&r->products).variable = node->leaves[0];
    return r->products.count - 1;
}

power_product power_of_leaf(polynomial_ring *r, term leaf)
{
    power_product named = map_get(&r->by_variable, leaf);
    if (named != MAP_NONE)
        return named;
    return intern_power(r, &(power_product_node){.degree = 1, .leaves = {leaf}});
}

power_product power_times(polynomial_ring *r, power_product x, power_product y)
{
    if (x == EMPTY_PRODUCT || y == EMPTY_PRODUCT)
        return x == EMPTY_PRODUCT ? y : x;
    uint64_t key = x < y ? map_pair(x, y) : map_pair(y, x);
    power_product known = map_get(&r->by_factors, key);
    if (known != MAP_NONE)
        return known;
    power_product_node node = {.degree = power_at(r, x)->degree + power_at(r, y)->degree};
    memcpy(node.leaves, power_at(r, x)->leaves, power_at(r, x)->degree * sizeof(term));
    memcpy(node.leaves + power_at(r, x)->degree, power_at(r, y)->leaves,
           power_at(r, y)->degree * sizeof(term));
    sort_indices(node.leaves, node.degree);
    power_product product = intern_power(r, &node);
    map_add(r->pool, &r->by_factors, key, product);
    return product;
}

power_product power_over(polynomial_ring *r, power_product x, power_product y)
{
    const power_product_node *top = power_at(r, x);
    const power_product_node *bottom = power_at(r, y);
    power_product_node node = {0};
    uint32_t cancelled = 0;
    env_charge(r->pool->env, 2);
    for (uint32_t i = 0; i < top->degree; i++) {
        if (cancelled < bottom->degree && top->leaves[i] == bottom->leaves[cancelled])
            cancelled++;
        else
            node.leaves[node.degree++] = top->leaves[i];
    }
    return cancelled < bottom->degree ? NO_PRODUCT : intern_power(r, &node);
}

bool power_is_integer(const polynomial_ring *r, power_product x)
{
    for (uint32_t i = 0; i < power_at(r, x)->degree; i++)
        if (sort_of(r->terms, power_at(r, x)->leaves[i]) != SORT_INT)
            return false;
    return true;
}

num power_true_value(polynomial_ring *r, power_product x)
{
    num product = NUM_ONE;
    for (uint32_t i = 0; i < power_at(r, x)->degree; i++)
        product = num_mul(&r->numbers, product, model_number(r->model, power_at(r, x)->leaves[i]));
    return product;
}

num power_value(polynomial_ring *r, power_product x)
{
    power_product_node *node = &r->products.items[x];
    if (node->valued_in != r->model_number) {
        node->value =
            node->variable ? model_number(r->model, node->variable) : power_true_value(r, x);
        node->valued_in = r->model_number;
    }
    return node->value;
}

static term name_power(polynomial_ring *r, power_product x)
{
    power_product_node *node = &r->products.items[x];
    if (x == EMPTY_PRODUCT)
        return term_int(r->terms, 1);
    if (node->variable)
        return node->variable;
    node->variable = term_var(r->terms, power_is_integer(r, x) ? SORT_INT : SORT_REAL, NULL);
    map_add(r->pool, &r->by_variable, node->variable, x);
    vec_push(r->pool, &r->named, x);
    return node->variable;
}

/* ---- Polynomials ---- */

void polynomial_add_part(polynomial_ring *r, num coefficient, power_product x)
{
    vec_push(r->pool, &r->draft, (polynomial_part){coefficient, x});
}

void polynomial_add(polynomial_ring *r, num factor, polynomial p)
{
    vec_each (part, &p)
        polynomial_add_part(r, num_mul(&r->numbers, factor, part->coefficient), part->product);
}

static int by_power(const void *a, const void *b, void *context)
{
    (void)context;
    power_product x = ((const polynomial_part *)a)->product;
    power_product y = ((const polynomial_part *)b)->product;
    return (x > y) - (x < y);
}

polynomial polynomial_take(polynomial_ring *r)
{
    polynomial_part *parts = r->draft.items;
    uint32_t count = r->draft.count;
    env_charge(r->pool->env, 8 + 8 * (uint64_t)count);
    sort_items(r->pool, parts, count, sizeof *parts, by_power, NULL);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count;) {
        polynomial_part total = parts[i++];
        for (; i < count && parts[i].product == total.product; i++)
            total.coefficient = num_add(&r->numbers, total.coefficient, parts[i].coefficient);
        if (!num_is_zero(total.coefficient))
            parts[kept++] = total;
    }
    r->draft.count = 0;
    return (polynomial){kept ? arena_copy(&r->numbers, parts, kept * sizeof *parts) : NULL, kept};
}

polynomial polynomial_of_power(polynomial_ring *r, power_product x)
{
    polynomial_add_part(r, NUM_ONE, x);
    return polynomial_take(r);
}

polynomial polynomial_of_sum(polynomial_ring *r, const linear *sum)
{
    polynomial_add_part(r, num_copy(&r->numbers, sum->constant), EMPTY_PRODUCT);
    vec_each (part, &sum->parts)
        polynomial_add_part(r, num_copy(&r->numbers, part->coefficient),
                            power_of_leaf(r, part->leaf));
    return polynomial_take(r);
}

polynomial polynomial_of_term(polynomial_ring *r, term t)
{
    linear_read(&r->sum, t, NO_TERM);
    return polynomial_of_sum(r, &r->sum);
}

polynomial polynomial_plus(polynomial_ring *r, polynomial p, num factor, polynomial q)
{
    polynomial_add(r, NUM_ONE, p);
    polynomial_add(r, factor, q);
    return polynomial_take(r);
}

polynomial polynomial_times(polynomial_ring *r, polynomial p, polynomial q)
{
    vec_each (x, &p)
        vec_each (y, &q)
            polynomial_add_part(r, num_mul(&r->numbers, x->coefficient, y->coefficient),
                                power_times(r, x->product, y->product));
    return polynomial_take(r);
}

polynomial polynomial_divide(polynomial_ring *r, polynomial *p, polynomial divisor,
                             polynomial_part head)
{
    enum { MAX_DIVISION_STEPS = 4 };
    polynomial quotient = {0};
    for (uint32_t steps = 0; steps < MAX_DIVISION_STEPS; steps++) {
        vec_each (part, p) {
            power_product times = power_over(r, part->product, head.product);
            if (times != NO_PRODUCT)
                polynomial_add_part(r, num_div(&r->numbers, part->coefficient, head.coefficient),
                                    times);
        }
        polynomial step = polynomial_take(r);
        if (step.count == 0 ||
            polynomial_degree(r, step) + polynomial_degree(r, divisor) > MAX_POLYNOMIAL_DEGREE)
            break;
        *p = polynomial_plus(r, *p, NUM_MINUS_ONE, polynomial_times(r, step, divisor));
        quotient = polynomial_plus(r, quotient, NUM_ONE, step);
    }
    return quotient;
}

uint32_t polynomial_degree(const polynomial_ring *r, polynomial p)
{
    uint32_t degree = 0;
    vec_each (part, &p)
        if (power_at(r, part->product)->degree > degree)
            degree = power_at(r, part->product)->degree;
    return degree;
}

num polynomial_value(polynomial_ring *r, polynomial p)
{
    num total = NUM_ZERO;
    env_charge(r->pool->env, 2 * (uint64_t)p.count);
    vec_each (part, &p)
        total =
            num_add_product(&r->numbers, total, part->coefficient, power_value(r, part->product));
    return total;
}

term polynomial_to_term(polynomial_ring *r, polynomial p)
{
    term *parts = arena_array(&r->numbers, term, p.count + 1);
    for (uint32_t i = 0; i < p.count; i++)
        parts[i] = term_scale(r->terms, p.items[i].coefficient, name_power(r, p.items[i].product));
    return term_sum(r->terms, parts, p.count);
}
