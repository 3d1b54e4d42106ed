#include "theories/arith/hermite.h"

static void add_member(hermite *h, arith_var v)
{
    if (h->parameters[v].is_member)
        return;
    h->parameters[v] = (parameter){.pinned_by = NO_VAR, .is_member = true};
    vec_push(h->pool, &h->members, v);
}

/* A fixed original ties nothing together. */
static void find_members(hermite *h)
{
    arith *a = h->arith;
    for (arith_var v = 0; v < a->vars.count; v++)
        if (is_fractional(arith_var_at(a, v)))
            add_member(h, v);
    for (uint32_t i = 0; i < h->members.count; i++) {
        const arith_variable *x = arith_var_at(a, h->members.items[i]);
        if (!x->is_slack && is_fixed_var(a, h->members.items[i]))
            continue;
        vec_each (m, &x->terms)
            if (x->is_slack || has_bounds(arith_var_at(a, m->var)))
                add_member(h, m->var);
        a->env->budget.work += x->terms.count;
    }
}

static void add_row(hermite *h, arith_var v)
{
    const arith_variable *x = arith_var_at(h->arith, v);
    monomial alone = {NUM_ONE, v};
    arith_sum sum = x->is_slack ? slack_sum(x) : (arith_sum){.monomials = &alone, .count = 1};
    combination_start(&h->scratch);
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++)
        vec_push(h->pool, &h->scratch.terms,
                 (monomial){num_copy(&h->numbers, m->coefficient), m->var});
    sparse_set_row(&h->rows, v, &h->scratch);
}

hermite *hermite_new(arith *a)
{
    pool *p = pool_new(a->pool);
    hermite *h = pool_make(p, hermite);
    *h = (hermite){.arith = a, .pool = p, .numbers = arena_in(p)};
    h->parameters = pool_array(p, parameter, a->vars.count);
    h->rows = (sparse_matrix){.pool = p, .numbers = &h->numbers};
    h->scratch = (combination){.pool = p, .numbers = &h->numbers};
    find_members(h);
    vec_each (v, &h->members)
        if (has_bounds(arith_var_at(a, *v)))
            add_row(h, *v);
    hermite_read_values(h);
    return h;
}

static bool is_free(const hermite *h, arith_var p)
{
    return h->parameters[p].pinned_by == NO_VAR;
}

static bool is_integer(const hermite *h, arith_var p)
{
    return arith_var_at(h->arith, p)->is_integer;
}

static void step_forward(hermite *h, const hermite_step *step)
{
    delta_num total = {0};
    for (uint32_t i = 0; i < step->count; i++) {
        monomial m = h->step_terms.items[step->first + i];
        total = delta_add_product(&h->numbers, total, m.coefficient, h->parameters[m.var].value);
    }
    h->parameters[step->changed].value = total;
}

static void step_back(hermite *h, const hermite_step *step)
{
    arena *n = &h->numbers;
    delta_num rest = h->parameters[step->changed].value;
    num own = NUM_ONE;
    for (uint32_t i = 0; i < step->count; i++) {
        monomial m = h->step_terms.items[step->first + i];
        if (m.var == step->changed)
            own = m.coefficient;
        else
            rest =
                delta_add_product(n, rest, num_neg(n, m.coefficient), h->parameters[m.var].value);
    }
    h->parameters[step->changed].value = delta_div(n, rest, own);
}

/* From now on the parameter stands for the sum in `scratch`, which mentions it. */
static void redefine(hermite *h, arith_var p)
{
    combination *c = &h->scratch;
    vec_push(h->pool, &h->steps, (hermite_step){p, h->step_terms.count, c->terms.count});
    vec_append(h->pool, &h->step_terms, c->terms.items, c->terms.count);
    step_forward(h, &vec_last(&h->steps));
    combination_solve_for(c, p, p);
    h->arith->env->budget.work += sparse_substitute(&h->rows, p, c);
}

/* A real if there is one, else the least coefficient; of those, the one in the fewest rows. */
static const row_entry *pick_free(hermite *h, const sparse_row *row)
{
    arena *n = &h->numbers;
    const row_entry *best = NULL;
    vec_each (e, &row->entries) {
        if (!is_free(h, e->var))
            continue;
        int order = best ? is_integer(h, e->var) - is_integer(h, best->var) : -1;
        if (order == 0)
            order = num_compare(num_abs(n, e->coefficient), num_abs(n, best->coefficient));
        if (order < 0 || (order == 0 && sparse_column_of(&h->rows, e->var).count <
                                            sparse_column_of(&h->rows, best->var).count))
            best = e;
    }
    return best;
}

/* Euclid's algorithm on the coefficients of the free parameters, all at once. */
arith_var hermite_pin(hermite *h, arith_var row)
{
    arena *n = &h->numbers;
    const sparse_row *r = &h->rows.rows.items[row];
    for (const row_entry *least; (least = pick_free(h, r));) {
        arith_var p = least->var;
        combination_start(&h->scratch);
        vec_each (e, &r->entries) {
            if (!is_free(h, e->var))
                continue;
            num factor = is_integer(h, p)
                             ? nearest_integer(n, divided_by(n, e->coefficient, least->coefficient))
                             : e->coefficient;
            vec_push(h->pool, &h->scratch.terms, (monomial){factor, e->var});
        }
        if (h->scratch.terms.count == 1) {
            h->parameters[p].pinned_by = row;
            return p;
        }
        redefine(h, p);
    }
    return NO_VAR;
}

void hermite_reduce(hermite *h, arith_var p)
{
    arena *n = &h->numbers;
    const sparse_row *row = &h->rows.rows.items[h->parameters[p].pinned_by];
    const row_entry *own = row->entries.items;
    while (own->var != p)
        own++;
    combination_start(&h->scratch);
    vec_each (e, &row->entries) {
        num factor = nearest_integer(n, divided_by(n, e->coefficient, own->coefficient));
        if (is_integer(h, e->var) && !num_is_zero(factor))
            vec_push(h->pool, &h->scratch.terms, (monomial){factor, e->var});
    }
    if (h->scratch.terms.count > 1)
        redefine(h, p);
}

/* Whether the term adds a multiple of the period whatever its pinned parameter is. */
static bool is_absorbed(hermite *h, const sparse_row *row, const row_entry *e, num period)
{
    arena *n = &h->numbers;
    return is_integer(h, e->var) && !num_is_zero(period) &&
           num_is_int(divided_by(n, e->coefficient, num_mul(n, period, row->denominator)));
}

row_values hermite_values_of(hermite *h, arith_var row)
{
    arena *n = &h->numbers;
    const sparse_row *r = &h->rows.rows.items[row];
    row_values values = {.is_discrete = true};
    vec_each (e, &r->entries) {
        if (!is_free(h, e->var))
            continue;
        if (!is_integer(h, e->var)) {
            values.is_discrete = false;
            continue;
        }
        values.period = num_gcd(n, values.period, e->coefficient);
        values.swing = num_add(n, values.swing, num_abs(n, e->coefficient));
    }
    values.period = divided_by(n, values.period, r->denominator);
    values.swing = divided_by(n, values.swing, r->denominator);
    vec_each (e, &r->entries)
        if (!is_free(h, e->var) && !is_absorbed(h, r, e, values.period))
            values.offset =
                num_add_product(n, values.offset, e->coefficient, h->parameters[e->var].value.real);
    values.offset = divided_by(n, values.offset, r->denominator);
    return values;
}

static void cite_parameter(hermite *h, arith_var p, index_vec *cited)
{
    if (!h->parameters[p].is_cited)
        vec_push(h->pool, cited, p);
    h->parameters[p].is_cited = true;
}

void hermite_cite(hermite *h, arith_var row, num period)
{
    index_vec cited = {0};
    const sparse_row *r = &h->rows.rows.items[row];
    vec_each (e, &r->entries)
        if (!is_free(h, e->var) && !is_absorbed(h, r, e, period))
            cite_parameter(h, e->var, &cited);
    for (uint32_t i = 0; i < cited.count; i++) {
        arith_var cause = h->parameters[cited.items[i]].pinned_by;
        explain_cite_fixed(h->arith, cause);
        vec_each (e, &h->rows.rows.items[cause].entries)
            cite_parameter(h, e->var, &cited);
    }
    vec_each (p, &cited)
        h->parameters[*p].is_cited = false;
    vec_free(h->pool, &cited);
}

arith_sum hermite_sum_of(hermite *h, arith_var p)
{
    combination *c = &h->scratch;
    combination_start(c);
    combination_add(c, NUM_ONE, p);
    for (uint32_t i = h->steps.count; i--;) {
        const hermite_step *step = &h->steps.items[i];
        num factor = combination_coefficient(c, step->changed);
        for (uint32_t j = 0; j < step->count && !num_is_zero(factor); j++) {
            monomial m = h->step_terms.items[step->first + j];
            if (m.var != step->changed)
                combination_add(c, num_mul(&h->numbers, factor, m.coefficient), m.var);
        }
    }
    combination_finish(c);
    return (arith_sum){.monomials = c->terms.items, .count = c->terms.count};
}

void hermite_read_values(hermite *h)
{
    vec_each (v, &h->members) {
        const arith_variable *x = arith_var_at(h->arith, *v);
        if (!x->is_slack)
            h->parameters[*v].value = delta_copy(&h->numbers, x->value);
    }
    vec_each (step, &h->steps)
        step_forward(h, step);
}

void hermite_round(hermite *h)
{
    arith *a = h->arith;
    vec_each (v, &h->members) {
        delta_num *value = &h->parameters[*v].value;
        if (is_integer(h, *v))
            *value = delta_of(nearest_integer(&h->numbers, value->real));
    }
    for (uint32_t i = h->steps.count; i--;)
        step_back(h, &h->steps.items[i]);
    vec_each (v, &h->members)
        if (!arith_var_at(a, *v)->is_slack)
            simplex_set(a, *v, delta_copy(&a->numbers, h->parameters[*v].value));
}
