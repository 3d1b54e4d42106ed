#include "theories/arith/sparse.h"

/* A big operation costs about this many small ones. */
enum { BIG_NUMBER_TICKS = 30 };

void combination_add(combination *c, num coefficient, arith_var v)
{
    vec_extend(c->pool, &c->positions, v + 1);
    uint32_t position = c->positions.items[v];
    if (position) {
        monomial *m = &c->terms.items[position - 1];
        m->coefficient = num_add(c->numbers, m->coefficient, coefficient);
    } else {
        vec_push(c->pool, &c->terms, (monomial){coefficient, v});
        c->positions.items[v] = c->terms.count;
    }
}

void combination_finish(combination *c)
{
    uint32_t kept = 0;
    vec_each (m, &c->terms) {
        c->positions.items[m->var] = 0;
        if (!num_is_zero(m->coefficient))
            c->terms.items[kept++] = *m;
    }
    c->terms.count = kept;
}

void combination_reduce(combination *c)
{
    arena *n = c->numbers;
    num scale = NUM_ONE;
    vec_each (m, &c->terms)
        if (!num_is_int(m->coefficient))
            scale = num_lcm(n, scale, num_denominator(n, m->coefficient));
    if (!num_is_one(scale)) {
        c->denominator = num_mul(n, c->denominator, scale);
        vec_each (m, &c->terms)
            m->coefficient = num_mul(n, m->coefficient, scale);
    }
    num common = c->denominator;
    for (uint32_t i = 0; i < c->terms.count && !num_is_one(common); i++)
        common = num_gcd(n, common, c->terms.items[i].coefficient);
    if (num_is_one(common))
        return;
    c->denominator = num_int_div(n, c->denominator, common);
    vec_each (m, &c->terms)
        m->coefficient = num_int_div(n, m->coefficient, common);
}

void combination_solve_for(combination *c, arith_var v, arith_var left)
{
    monomial *solved = c->terms.items;
    while (solved->var != v)
        solved++;
    num coefficient = solved->coefficient;
    *solved = (monomial){num_neg(c->numbers, c->denominator), left};
    c->denominator = num_abs(c->numbers, coefficient);
    if (num_sign(coefficient) > 0)
        vec_each (m, &c->terms)
            m->coefficient = num_neg(c->numbers, m->coefficient);
}

void combination_remove(combination *c, arith_var v)
{
    monomial *gone = c->terms.items;
    while (gone->var != v)
        gone++;
    *gone = vec_last(&c->terms);
    c->terms.count--;
    combination_reduce(c);
}

static inline void append_entry(sparse_matrix *m, uint32_t r, num coefficient, arith_var v)
{
    sparse_row *row = &m->rows.items[r];
    sparse_column *column = &m->columns.items[v];
    vec_push(m->pool, &row->entries, (row_entry){coefficient, v, column->count});
    vec_push(m->pool, column, (column_entry){r, row->entries.count - 1});
    m->entry_count++;
}

/* The last entries of the row and of the column fill the gaps. */
static inline void remove_entry(sparse_matrix *m, sparse_row *row, uint32_t position)
{
    row_entry *gone = &row->entries.items[position];
    sparse_column *column = &m->columns.items[gone->var];
    column_entry below = vec_pop(column);
    column->items[gone->mirror] = below;
    m->rows.items[below.row].entries.items[below.mirror].mirror = gone->mirror;
    if (position != --row->entries.count) {
        *gone = row->entries.items[row->entries.count];
        m->columns.items[gone->var].items[gone->mirror].mirror = position;
    }
    m->entry_count--;
}

static void make_columns(sparse_matrix *m, const combination *c)
{
    vec_each (t, &c->terms)
        vec_extend(m->pool, &m->columns, t->var + 1);
    vec_extend(m->pool, &m->positions, m->columns.count);
}

void sparse_set_row(sparse_matrix *m, uint32_t row, const combination *c)
{
    vec_extend(m->pool, &m->rows, row + 1);
    make_columns(m, c);
    m->rows.items[row].denominator = c->denominator;
    vec_each (t, &c->terms)
        append_entry(m, row, t->coefficient, t->var);
}

void sparse_clear_row(sparse_matrix *m, uint32_t row)
{
    sparse_row *r = &m->rows.items[row];
    while (r->entries.count)
        remove_entry(m, r, r->entries.count - 1);
    r->denominator = NUM_ONE;
}

/* Division of multiples of a small positive integer, by its odd part's inverse modulo 2^64
 * (Granlund and Montgomery, 1994). The processor's own division takes many times as long. */
typedef struct {
    uint64_t inverse, greatest_quotient;
    int twos;
} exact_divisor;

static exact_divisor exact_divisor_of(int64_t n)
{
    /* An odd number is its own inverse in the last 3 bits, and each step doubles those. */
    enum { NEWTON_STEPS = 5 };
    int twos = __builtin_ctzll((uint64_t)n);
    uint64_t odd = (uint64_t)n >> twos;
    uint64_t inverse = odd;
    for (int i = 0; i < NEWTON_STEPS; i++)
        inverse *= 2 - odd * inverse;
    return (exact_divisor){inverse, UINT64_MAX / odd, twos};
}

/* False unless `x` is a small multiple of the divisor. It is not 0. */
static inline bool divide_exactly(num x, exact_divisor by, num *quotient)
{
    uint64_t size = (uint64_t)(x.top < 0 ? -x.top : x.top);
    uint64_t times = (size >> by.twos) * by.inverse;
    if (!num_is_small_int(x) || __builtin_ctzll(size) < by.twos || times > by.greatest_quotient)
        return false;
    *quotient = num_of(x.top < 0 ? -(int64_t)times : (int64_t)times);
    return true;
}

static void reduce_row(arena *n, sparse_row *row)
{
    num common = row->denominator;
    exact_divisor by = {0};
    bool has_divisor = false;
    num quotient;
    vec_each (e, &row->entries) {
        if (has_divisor && divide_exactly(e->coefficient, by, &quotient))
            continue;
        common = num_gcd(n, common, e->coefficient);
        if (num_is_one(common))
            return;
        has_divisor = num_is_small_int(common);
        if (has_divisor)
            by = exact_divisor_of(common.top);
    }
    row->denominator = num_int_div(n, row->denominator, common);
    vec_each (e, &row->entries)
        if (!has_divisor || !divide_exactly(e->coefficient, by, &e->coefficient))
            e->coefficient = num_int_div(n, e->coefficient, common);
}

/* Scales the row so that `factor / denominator` becomes an integer, and returns that. */
static num clear_denominator(arena *n, sparse_row *row, num factor, num denominator)
{
    num common = num_gcd(n, factor, denominator);
    num scale = num_int_div(n, denominator, common);
    if (!num_is_one(scale)) {
        row->denominator = num_mul(n, row->denominator, scale);
        vec_each (e, &row->entries)
            e->coefficient = num_mul(n, e->coefficient, scale);
    }
    return num_int_div(n, factor, common);
}

static void add_multiple(sparse_matrix *m, uint32_t r, num factor, const combination *c)
{
    arena *n = m->numbers;
    sparse_row *row = &m->rows.items[r];
    if (!num_is_one(c->denominator))
        factor = clear_denominator(n, row, factor, c->denominator);
    for (uint32_t i = row->entries.count; i--;) {
        row_entry *e = &row->entries.items[i];
        uint32_t position = m->positions.items[e->var];
        if (!position--)
            continue;
        m->merged.items[position] = r + 1;
        e->coefficient =
            num_add_product(n, e->coefficient, factor, c->terms.items[position].coefficient);
        if (num_is_zero(e->coefficient))
            remove_entry(m, row, i);
    }
    for (uint32_t i = 0; i < c->terms.count; i++) {
        const monomial *t = &c->terms.items[i];
        if (m->merged.items[i] != r + 1)
            append_entry(m, r, num_mul(n, factor, t->coefficient), t->var);
    }
    if (!num_is_one(row->denominator))
        reduce_row(n, row);
}

uint64_t sparse_substitute(sparse_matrix *m, arith_var v, const combination *c)
{
    if (sparse_column_of(m, v).count == 0)
        return 1;
    make_columns(m, c);
    m->targets.count = 0;
    for (sparse_column *column = &m->columns.items[v]; column->count;) {
        column_entry at = vec_last(column);
        vec_push(m->pool, &m->targets, (monomial){sparse_coefficient(m, at), at.row});
        remove_entry(m, &m->rows.items[at.row], at.mirror);
    }
    m->merged.count = 0;
    vec_extend(m->pool, &m->merged, c->terms.count);
    for (uint32_t i = 0; i < c->terms.count; i++)
        m->positions.items[c->terms.items[i].var] = i + 1;
    uint64_t work = 0;
    vec_each (target, &m->targets) {
        add_multiple(m, target->var, target->coefficient, c);
        uint64_t length = m->rows.items[target->var].entries.count + c->terms.count;
        work += num_is_big(target->coefficient) ? length * BIG_NUMBER_TICKS : length;
    }
    vec_each (t, &c->terms)
        m->positions.items[t->var] = 0;
    return work;
}

void sparse_relocate(sparse_matrix *m, arena *to)
{
    vec_each (row, &m->rows) {
        row->denominator = num_copy(to, row->denominator);
        vec_each (e, &row->entries)
            e->coefficient = num_copy(to, e->coefficient);
    }
}
