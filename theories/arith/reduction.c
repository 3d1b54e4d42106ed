/* The reduction of Lenstra, Lenstra and Lovász (1982) in floating point, and the enumeration of
 * close points, both as Schnorr and Euchner (1994) arrange them. */
#include "theories/arith/reduction.h"

#include "base/real.h"

enum { PRODUCTS_PER_TICK = 8 };

static const double swap_gain = 0.99;
static const double least_overlap = 0.51;
static const double telling_height = 0.01;
static const double largest_coordinate = 0x1p50;

box_basis box_basis_new(pool *p, uint32_t count, uint32_t width)
{
    box_basis b = {.pool = p, .count = count, .width = width};
    b.sides = pool_array(p, box_side, width);
    b.vectors = pool_array(p, double, ((size_t)count + 1) * width);
    b.duals = pool_array(p, double, (size_t)count *count);
    b.projections = pool_array(p, double, ((size_t)count + 1) * count);
    b.heights = pool_array(p, double, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        box_vector(&b, i)[i] = box_dual(&b, i)[i] = 1;
    return b;
}

static double *projections_of(const box_basis *b, uint32_t i)
{
    return b->projections + (size_t)i * b->count;
}

static bool is_out_of_ticks(const box_basis *b, work_quota quota, uint64_t products)
{
    env *e = b->pool->env;
    return env_spend(e, 1 + products / PRODUCTS_PER_TICK) || quota_is_spent(e, quota);
}

static double weighted_product(const box_basis *b, const double *x, const double *y)
{
    double total = 0;
    for (uint32_t c = 0; c < b->width; c++)
        total += x[c] * y[c] * b->sides[c].weight;
    return total;
}

static void add_scaled(double *to, double factor, const double *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

/* Works out row `k` of the projections and heights from the rows before it. */
static void orthogonalize(box_basis *b, uint32_t k)
{
    const double *vector = box_vector(b, k);
    double *own = projections_of(b, k);
    for (uint32_t j = 0; j < k; j++) {
        const double *earlier = projections_of(b, j);
        own[j] = weighted_product(b, vector, box_vector(b, j));
        for (uint32_t i = 0; i < j; i++)
            own[j] -= earlier[i] * own[i];
    }
    b->heights[k] = weighted_product(b, vector, vector);
    for (uint32_t j = 0; j < k; j++) {
        b->heights[k] -= own[j] * own[j] / b->heights[j];
        own[j] /= b->heights[j];
    }
}

/* Subtracts the nearest multiples of the earlier vectors, and says whether there were any. */
static bool shorten_vector(box_basis *b, uint32_t k)
{
    double *own = projections_of(b, k);
    bool changed = false;
    for (uint32_t j = k; j-- > 0;) {
        if (!(fabs(own[j]) > least_overlap && fabs(own[j]) < largest_coordinate))
            continue;
        double times = (double)real_round(own[j]);
        add_scaled(box_vector(b, k), -times, box_vector(b, j), b->width);
        add_scaled(box_dual(b, j), times, box_dual(b, k), b->count);
        add_scaled(own, -times, projections_of(b, j), j);
        changed = true;
    }
    return changed;
}

static bool is_exact_vector(const box_basis *b, uint32_t k)
{
    for (uint32_t c = 0; c < b->width; c++)
        if (!(fabs(box_vector(b, k)[c]) < largest_coordinate))
            return false;
    return true;
}

static void swap_doubles(double *x, double *y, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        double first = x[i];
        x[i] = y[i];
        y[i] = first;
    }
}

bool box_basis_reduce(box_basis *b, work_quota quota)
{
    for (uint32_t k = 0; k < b->count;) {
        if (is_out_of_ticks(b, quota, (uint64_t)(k + 1) * (b->width + k)) || !is_exact_vector(b, k))
            return false;
        orthogonalize(b, k);
        if (shorten_vector(b, k))
            continue;
        double overlap = k > 0 ? projections_of(b, k)[k - 1] : 0;
        if (k == 0 || b->heights[k] >= (swap_gain - overlap * overlap) * b->heights[k - 1]) {
            k++;
            continue;
        }
        swap_doubles(box_vector(b, k), box_vector(b, k - 1), b->width);
        swap_doubles(box_dual(b, k), box_dual(b, k - 1), b->count);
        k--;
    }
    return true;
}

/* ---- Points near the middle ---- */

/* The multiples of one vector are tried outwards from the best. */
typedef struct {
    double best, times, next_step;
    double distance; /* squared, as far as the later vectors decide it */
} multiple_trial;

static void start_trial(const box_basis *b, multiple_trial *trials, uint32_t k, double distance)
{
    double best = projections_of(b, b->count)[k];
    for (uint32_t j = k + 1; j < b->count; j++)
        best -= trials[j].times * projections_of(b, j)[k];
    double times = fabs(best) < largest_coordinate ? (double)real_round(best) : 0;
    trials[k] = (multiple_trial){best, times, best < times ? -1 : 1, distance};
}

/* Goes on to the next multiple of the first vector from `k` on that is long enough to matter, and
 * returns its index. Short ones would give countless points that all miss the box alike. */
static uint32_t try_next_from(const box_basis *b, multiple_trial *trials, uint32_t k)
{
    while (k < b->count && b->heights[k] < telling_height)
        k++;
    if (k < b->count) {
        multiple_trial *t = &trials[k];
        t->times += t->next_step;
        t->next_step = t->next_step > 0 ? -t->next_step - 1 : -t->next_step + 1;
    }
    return k;
}

static bool lands_in_box(const box_basis *b, const multiple_trial *trials, double *point)
{
    for (uint32_t c = b->width; c-- > 0;) {
        point[c] = 0;
        for (uint32_t i = 0; i < b->count; i++)
            point[c] += trials[i].times * box_vector(b, i)[c];
        if (!(point[c] >= b->sides[c].low && point[c] <= b->sides[c].high &&
              fabs(point[c]) < largest_coordinate))
            return false;
    }
    return true;
}

/* A random point of the box is this far from the middle, squared, in each dimension. */
static const double usual_distance = 1.0 / 12;

/* Visits the points that stay within `stretch` times the usual distance, as vector after vector is
 * added. A few dimensions are allowed in advance, so that the first may be unlucky. */
static bool search_near_middle(box_basis *b, multiple_trial *trials, double stretch, double *point,
                               work_quota quota)
{
    enum { DIMENSIONS_IN_ADVANCE = 3 };
    uint32_t k = b->count - 1;
    start_trial(b, trials, k, 0);
    while (k < b->count && !is_out_of_ticks(b, quota, (uint64_t)b->count * (k == 0 ? 4 : 1))) {
        multiple_trial *t = &trials[k];
        double distance = t->distance + (t->times - t->best) * (t->times - t->best) * b->heights[k];
        if (!(distance <= stretch * usual_distance * (b->count - k + DIMENSIONS_IN_ADVANCE))) {
            k = try_next_from(b, trials, k + 1);
        } else if (k > 0) {
            start_trial(b, trials, --k, distance);
        } else if (lands_in_box(b, trials, point)) {
            return true;
        } else {
            k = try_next_from(b, trials, 0);
        }
    }
    return false;
}

const double *box_basis_find_point(box_basis *b, work_quota quota)
{
    /* Beyond the last, the sphere around the middle holds the whole box. */
    static const double stretches[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.25, 1.5, 2, 3};
    for (uint32_t c = 0; c < b->width; c++)
        box_vector(b, b->count)[c] = b->sides[c].middle;
    orthogonalize(b, b->count);
    multiple_trial *trials = pool_array(b->pool, multiple_trial, b->count);
    double *point = pool_array(b->pool, double, b->width);
    for (size_t i = 0; i < sizeof stretches / sizeof *stretches; i++)
        if (search_near_middle(b, trials, stretches[i], point, quota))
            return point;
    return NULL;
}
