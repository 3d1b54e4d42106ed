/* The unit cube test in floating point, for dense problems whose exact pivots need long numbers.
 *
 * A dual simplex on a dense tableau looks for a point so far inside all bounds that rounding cannot
 * take it out. The rounded point counts only if it passes an exact check.
 */
#include "theories/arith/internal.h"

#include "base/real.h"

enum {
    PIVOTS_PER_LINE = 4, /* for each row and column */
    CELLS_PER_TICK = 4,
    REAL_GRID = 1000, /* reals are rounded to thousandths */
};

static const double tolerance = 1e-7;
static const double least_cost = 1e-3;
static const double largest_value = 1e15;

typedef struct {
    arith_var var;
    double value, limits[2];
    double cost; /* of a column: what a unit step away from its bound adds to the objective */
} dense_line;

typedef struct {
    arith *arith;
    pool *pool;
    vec(dense_line) rows, columns;
    uint32_t *column_of; /* by original, at the start */
    double *cells;
} dense;

static double *row_cells(const dense *d, uint32_t row)
{
    return d->cells + (size_t)row * d->columns.count;
}

static dense_line line_for(const arith *a, arith_var v, double margin)
{
    const arith_bound *lower = bound_of(a, v, LOWER);
    const arith_bound *upper = bound_of(a, v, UPPER);
    return (dense_line){.var = v,
                        .limits = {lower ? num_to_double(lower->at) + margin : -INFINITY,
                                   upper ? num_to_double(upper->at) - margin : INFINITY}};
}

/* The most that rounding changes an original. */
static double rounding_error(const arith *a, arith_var v)
{
    if (is_fixed_var(a, v))
        return 0;
    return arith_var_at(a, v)->is_integer ? 0.5 : 1.0 / REAL_GRID;
}

static void add_column(dense *d, arith_var v)
{
    const arith *a = d->arith;
    dense_line column = line_for(a, v, arith_var_at(a, v)->is_integer ? 0 : rounding_error(a, v));
    if (has_bounds(arith_var_at(a, v))) {
        column.value = column.limits[bound_of(a, v, LOWER) ? LOWER : UPPER];
        column.cost = 1;
    }
    d->column_of[v] = d->columns.count;
    vec_push(d->pool, &d->columns, column);
}

/* False if the margins leave the slack no room. */
static bool add_row(dense *d, arith_var v)
{
    const arith_variable *slack = arith_var_at(d->arith, v);
    arith_sum sum = slack_sum(slack);
    double *cells = row_cells(d, d->rows.count);
    double value = 0;
    double margin = slack->is_integer ? -0.5 : 0;
    for (const monomial *m = sum.monomials; m != sum.monomials + sum.count; m++) {
        uint32_t column = d->column_of[m->var];
        cells[column] = num_to_double(m->coefficient);
        value += cells[column] * d->columns.items[column].value;
        margin += fabs(cells[column]) * rounding_error(d->arith, m->var);
    }
    dense_line row = line_for(d->arith, v, margin > 0 ? margin : 0);
    row.value = value;
    vec_push(d->pool, &d->rows, row);
    return row.limits[LOWER] <= row.limits[UPPER];
}

static bool fill(dense *d, size_t cell_count)
{
    const arith *a = d->arith;
    d->column_of = pool_array(d->pool, uint32_t, a->vars.count);
    d->cells = pool_array(d->pool, double, cell_count);
    for (arith_var v = 0; v < a->vars.count; v++)
        if (!arith_var_at(a, v)->is_slack)
            add_column(d, v);
    for (arith_var v = 0; v < a->vars.count; v++)
        if (arith_var_at(a, v)->is_slack && has_bounds(arith_var_at(a, v)) && !add_row(d, v))
            return false;
    return true;
}

/* What must be added to bring the value within its limits. */
static double shortfall(const dense_line *l)
{
    if (l->value < l->limits[LOWER] - tolerance)
        return l->limits[LOWER] - l->value;
    return l->value > l->limits[UPPER] + tolerance ? l->limits[UPPER] - l->value : 0;
}

/* The row that is farthest from its bound for its length (steepest edge), or NO_VAR. */
static uint32_t pick_row(const dense *d)
{
    uint32_t best = NO_VAR;
    double greatest = 0;
    for (uint32_t r = 0; r < d->rows.count; r++) {
        double gap = shortfall(&d->rows.items[r]);
        if (gap == 0)
            continue;
        double length = 1;
        const double *cells = row_cells(d, r);
        for (uint32_t c = 0; c < d->columns.count; c++)
            length += cells[c] * cells[c];
        if (gap * gap > greatest * length) {
            greatest = gap * gap / length;
            best = r;
        }
    }
    return best;
}

/* The column that closes the row's gap at the least cost, or NO_VAR. */
static uint32_t pick_column(const dense *d, uint32_t row)
{
    double gap = shortfall(&d->rows.items[row]);
    const double *cells = row_cells(d, row);
    uint32_t best = NO_VAR;
    double least = INFINITY;
    for (uint32_t c = 0; c < d->columns.count; c++) {
        const dense_line *column = &d->columns.items[c];
        bound_side direction = cells[c] * gap > 0 ? UPPER : LOWER;
        if (fabs(cells[c]) < tolerance || column->value == column->limits[direction])
            continue;
        double ratio = (column->cost + tolerance) / fabs(cells[c]);
        if (ratio < least) {
            least = ratio;
            best = c;
        }
    }
    return best;
}

/* Costs stay positive, so that the objective rises with each pivot and none repeats. */
static void update_costs(dense *d, uint32_t row, uint32_t entering)
{
    double gap = shortfall(&d->rows.items[row]);
    const double *cells = row_cells(d, row);
    double ratio = d->columns.items[entering].cost / fabs(cells[entering]);
    for (uint32_t c = 0; c < d->columns.count; c++) {
        dense_line *column = &d->columns.items[c];
        bool helps = column->value != column->limits[cells[c] * gap > 0 ? UPPER : LOWER];
        column->cost = fabs(column->cost + ratio * (helps ? -fabs(cells[c]) : fabs(cells[c])));
    }
    d->rows.items[row].cost = ratio + least_cost * (1 + rng_unit(&d->arith->random));
}

static void pivot(dense *d, uint32_t row, uint32_t entering)
{
    uint32_t width = d->columns.count;
    dense_line leaving = d->rows.items[row];
    double *solved = row_cells(d, row);
    double step = shortfall(&leaving) / solved[entering];
    double scale = -1 / solved[entering];
    solved[entering] = -1;
    for (uint32_t c = 0; c < width; c++)
        solved[c] *= scale;
    for (uint32_t r = 0; r < d->rows.count; r++) {
        double *cells = row_cells(d, r);
        double factor = cells[entering];
        if (r == row || factor == 0)
            continue;
        d->rows.items[r].value += factor * step;
        cells[entering] = 0;
        for (uint32_t c = 0; c < width; c++)
            cells[c] += factor * solved[c];
    }
    leaving.value = leaving.limits[shortfall(&leaving) > 0 ? LOWER : UPPER];
    d->rows.items[row] = d->columns.items[entering];
    d->rows.items[row].value += step;
    d->columns.items[entering] = leaving;
}

static bool find_point(dense *d)
{
    uint64_t ticks = (uint64_t)d->rows.count * d->columns.count / CELLS_PER_TICK;
    for (uint32_t i = 0; i < PIVOTS_PER_LINE * (d->rows.count + d->columns.count); i++) {
        uint32_t row = pick_row(d);
        if (row == NO_VAR)
            return true;
        uint32_t column = pick_column(d, row);
        if (column == NO_VAR || env_spend(d->arith->env, ticks))
            return false;
        update_costs(d, row, column);
        pivot(d, row, column);
    }
    return false;
}

static bool round_line(arith *a, const dense_line *l, num *point)
{
    const arith_variable *x = arith_var_at(a, l->var);
    int64_t grid = x->is_integer ? 1 : REAL_GRID;
    if (x->is_slack)
        return true;
    if (!(fabs(l->value) < largest_value))
        return false;
    point[l->var] = is_fixed_var(a, l->var)
                        ? bound_of(a, l->var, LOWER)->at
                        : num_fraction(&a->numbers, real_round(l->value * (double)grid), grid);
    return true;
}

static bool adopt_point(dense *d)
{
    arith *a = d->arith;
    num *point = pool_array(d->pool, num, a->vars.count);
    bool fits = true;
    vec_each (l, &d->rows)
        fits = fits && round_line(a, l, point);
    vec_each (l, &d->columns)
        fits = fits && round_line(a, l, point);
    for (arith_var v = 0; v < a->vars.count && fits; v++) {
        const arith_variable *x = arith_var_at(a, v);
        for (uint32_t i = 0; x->is_slack && i < slack_sum(x).count; i++)
            point[v] = num_add_product(&a->numbers, point[v], x->terms.items[i].coefficient,
                                       point[x->terms.items[i].var]);
        fits = simplex_allows(a, v, delta_of(point[v]));
    }
    for (arith_var v = 0; v < a->vars.count && fits; v++)
        if (!arith_var_at(a, v)->is_slack)
            simplex_set(a, v, delta_of(point[v]));
    return fits;
}

/* The size of the dense tableau; 0 if an equality leaves no room for rounding. */
static uint64_t count_cells(const arith *a)
{
    uint64_t rows = 0;
    uint64_t columns = 0;
    for (arith_var v = 0; v < a->vars.count; v++) {
        const arith_variable *x = arith_var_at(a, v);
        if (x->is_slack && is_fixed_var(a, v))
            return 0;
        rows += x->is_slack && has_bounds(x);
        columns += !x->is_slack;
    }
    return rows * columns;
}

bool guess_solution(arith *a)
{
    budget *b = &a->env->budget;
    if (b->work < a->next_guess)
        return false;
    uint64_t began = b->work;
    uint64_t cells = count_cells(a);
    b->work += a->vars.count;
    bool found = false;
    if (cells && cells <= (uint64_t)a->env->options.arith_guess_cells) {
        dense d = {.arith = a, .pool = pool_new(a->pool)};
        b->work += cells;
        found = fill(&d, cells) && find_point(&d) && adopt_point(&d);
        pool_free(d.pool);
    }
    a->failed_guesses = found ? 0 : a->failed_guesses + 1;
    a->next_guess = b->work + (b->work - began) * a->failed_guesses * a->failed_guesses;
    a->env->counters.arith_guesses += found;
    return found;
}
