/* The workloads of de Geus's thesis on SMT solvers in model-based testing, and three with more
 * degrees of freedom. Each round states a problem with fresh constants, solves it, and reads and
 * checks every value.
 *
 * Prints a line for each workload and mode: their names, and microseconds of CPU time per round.
 */
#include "tiny.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LARGEST = 5000, QUARTER = LARGEST / 4, WIDE = 268435455, BATCHES = 5 };
enum { STEPS = 10, DEPOSIT = LARGEST / STEPS };

/* The default epsilon, and the rounding of a double as large as WIDE. */
static const double TOLERANCE = 1.1e-6;

typedef struct {
    int64_t constants[4];
    handle variables[2 * STEPS];
} instance;

typedef struct {
    const char *name;
    value_type type;
    bool has_rows;
    void (*state)(instance *, value_type);
    bool (*check)(const instance *, value_type, mode);
} workload;

/* Two ascending numbers from neighbouring quarters are at least 2 apart. */
static void draw_constants(instance *p, uint64_t *seed)
{
    for (int64_t i = 0; i < 4; i++) {
        *seed = *seed * 6364136223846793005U + 1442695040888963407U;
        p->constants[i] = i * QUARTER + 1 + (int64_t)((*seed >> 33) % (QUARTER - 1));
    }
}

static handle between(handle x, value_type type, int64_t low, operation upper, int64_t high)
{
    return subject_apply(OP_AND, subject_apply(OP_LT, subject_number(type, low), x),
                         subject_apply(upper, x, subject_number(type, high)));
}

/* Whether the variable is in (low, high), or in (low, high] if `closed`, and at the end asked for.
 */
static bool is_right(handle x, value_type type, mode m, int64_t low, bool closed, int64_t high)
{
    if (type == TYPE_INT) {
        int64_t n = subject_int(x);
        int64_t top = closed ? high : high - 1;
        return m == MODE_MIN ? n == low + 1 : m == MODE_MAX ? n == top : low < n && n <= top;
    }
    double r = subject_real(x);
    bool valid = (double)low < r && (closed ? r <= (double)high : r < (double)high);
    if (m != MODE_MIN && m != MODE_MAX)
        return valid;
    double distance = m == MODE_MIN ? r - (double)low : (double)high - r;
    if (subject_reads_bounds || (m == MODE_MAX && closed))
        return distance == 0;
    return valid && distance <= TOLERANCE;
}

static void state_holes(instance *p, value_type type)
{
    const int64_t *c = p->constants;
    handle x = p->variables[0] = subject_variable(type, "x");
    subject_assert(subject_apply(OP_OR, between(x, type, c[0], OP_LT, c[1]),
                                 between(x, type, c[2], OP_LT, c[3])));
}

static bool check_holes(const instance *p, value_type type, mode m)
{
    const int64_t *c = p->constants;
    return (m != MODE_MAX && is_right(p->variables[0], type, m, c[0], false, c[1])) ||
           (m != MODE_MIN && is_right(p->variables[0], type, m, c[2], false, c[3]));
}

/* Two numbers that are not negative, and a relation between their sum and a constant. */
static void state_pair(instance *p, value_type type, operation relation)
{
    handle x = p->variables[0] = subject_variable(type, "x");
    handle y = p->variables[1] = subject_variable(type, "y");
    handle zero = subject_number(type, 0);
    handle total = subject_number(type, p->constants[3]);
    subject_assert(subject_apply(relation, subject_apply(OP_ADD, x, y), total));
    subject_assert(subject_apply(OP_LE, zero, x));
    subject_assert(subject_apply(OP_LE, zero, y));
}

static void state_sum(instance *p, value_type type)
{
    state_pair(p, type, OP_EQ);
}

static bool check_sum(const instance *p, value_type type, mode m)
{
    (void)type;
    int64_t x = subject_int(p->variables[0]);
    int64_t y = subject_int(p->variables[1]);
    return x + y == p->constants[3] && x >= 0 && y >= 0 && (m != MODE_MIN || x == 0) &&
           (m != MODE_MAX || y == 0);
}

static void state_budget(instance *p, value_type type)
{
    state_pair(p, type, OP_LE);
}

static void state_ordered(instance *p, value_type type)
{
    state_pair(p, type, OP_LE);
    subject_assert(subject_apply(OP_LT, p->variables[0], p->variables[1]));
}

/* Whether y is at least `gap` above x, or just not negative if there is no gap. */
static bool check_pair(const instance *p, mode m, int64_t gap)
{
    int64_t x = subject_int(p->variables[0]), y = subject_int(p->variables[1]);
    int64_t total = p->constants[3];
    if (m == MODE_MIN)
        return x == 0 && y == gap;
    if (m == MODE_MAX)
        return x == (gap ? (total - gap) / 2 : total) && y == total - x;
    return x >= 0 && y >= (gap ? x + gap : 0) && x + y <= total;
}

static bool check_budget(const instance *p, value_type type, mode m)
{
    (void)type;
    return check_pair(p, m, 0);
}

static bool check_ordered(const instance *p, value_type type, mode m)
{
    (void)type;
    return check_pair(p, m, 1);
}

/* Each step has a deposit and then a balance. The last balance is a constant. */
static void state_trace(instance *p, value_type type)
{
    handle balance = subject_number(type, 0);
    for (int i = 0; i < 2 * STEPS; i += 2) {
        char name[] = {'d', (char)('0' + i / 2), 0};
        handle deposit = p->variables[i] = subject_variable(type, name);
        name[0] = 'b';
        handle next = p->variables[i + 1] = subject_variable(type, name);
        subject_assert(between(deposit, type, 0, OP_LE, DEPOSIT));
        subject_assert(subject_apply(OP_EQ, next, subject_apply(OP_ADD, balance, deposit)));
        balance = next;
    }
    subject_assert(subject_apply(OP_EQ, balance, subject_number(type, p->constants[2])));
}

static bool check_trace(const instance *p, value_type type, mode m)
{
    (void)type;
    int64_t due = p->constants[2];
    for (int64_t step = 0, later = STEPS - 1; step < STEPS; step++, later--) {
        int64_t least = due - later * DEPOSIT > 1 ? due - later * DEPOSIT : 1;
        int64_t greatest = due - later < DEPOSIT ? due - later : DEPOSIT;
        int64_t deposit = subject_int(p->variables[2 * step]);
        due -= deposit;
        if (deposit < (m == MODE_MAX ? greatest : least) ||
            deposit > (m == MODE_MIN ? least : greatest) ||
            subject_int(p->variables[2 * step + 1]) != p->constants[2] - due)
            return false;
    }
    return true;
}

static void state_mixed(instance *p, value_type type)
{
    static const char *const names[] = {"i", "j", "p", "q"};
    for (int i = 0; i < 4; i++) {
        type = i < 2 ? TYPE_INT : TYPE_REAL;
        handle x = p->variables[i] = subject_variable(type, names[i]);
        subject_assert(between(x, type, i % 2 ? p->constants[i] : 0, i % 2 ? OP_LE : OP_LT, WIDE));
    }
    p->variables[4] = subject_variable(TYPE_STRING, "s");
    subject_assert(subject_apply(OP_EQ, p->variables[4], subject_string("text")));
}

static bool check_mixed(const instance *p, value_type type, mode m)
{
    for (int i = 0; i < 4; i++) {
        type = i < 2 ? TYPE_INT : TYPE_REAL;
        if (!is_right(p->variables[i], type, m, i % 2 ? p->constants[i] : 0, i % 2, WIDE))
            return false;
    }
    const char *text = subject_text(p->variables[4]);
    return text && strcmp(text, "text") == 0;
}

static const workload workloads[] = {
    {"holes-int", TYPE_INT, true, state_holes, check_holes},
    {"holes-real", TYPE_REAL, true, state_holes, check_holes},
    {"sum", TYPE_INT, true, state_sum, check_sum},
    {"mixed", TYPE_INT, false, state_mixed, check_mixed},
    {"budget", TYPE_INT, true, state_budget, check_budget},
    {"ordered", TYPE_INT, true, state_ordered, check_ordered},
    {"trace", TYPE_INT, false, state_trace, check_trace},
};

static const char *const mode_names[] = {"min", "max", "random", "rows"};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_batch(const workload *w, mode m, uint64_t rounds, uint64_t *seed)
{
    instance p;
    double start = cpu_seconds();
    for (uint64_t i = 0; i < rounds; i++) {
        bool found = true;
        if (m != MODE_ROWS || i == 0) {
            draw_constants(&p, seed);
            subject_reset();
            w->state(&p, w->type);
            found = subject_solve(m);
        }
        if (!found || (m == MODE_ROWS && !subject_next()) || !w->check(&p, w->type, m)) {
            fprintf(stderr, "wrong result: %s %s\n", w->name, mode_names[m]);
            exit(EXIT_FAILURE);
        }
    }
    return cpu_seconds() - start;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Doubles the batch until it is long enough, which also warms up, and then takes a median. */
static double time_round(const workload *w, mode m, double batch_seconds)
{
    uint64_t seed = 1;
    uint64_t rounds = 1;
    time_batch(w, m, rounds, &seed);
    while (time_batch(w, m, rounds, &seed) < batch_seconds)
        rounds *= 2;
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(w, m, rounds, &seed);
    qsort(times, BATCHES, sizeof *times, compare_doubles);
    return times[BATCHES / 2] / (double)rounds;
}

/* Usage: PROGRAM SECONDS_PER_BATCH [WORKLOAD [MODE]] */
int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;
    subject_open();
    for (const workload *w = workloads; w < workloads + sizeof workloads / sizeof *w; w++) {
        for (mode m = MODE_MIN; m < MODE_COUNT; m++) {
            bool chosen = (argc < 3 || strcmp(argv[2], w->name) == 0) &&
                          (argc < 4 || strcmp(argv[3], mode_names[m]) == 0);
            if (chosen && subject_supports(m) && (m != MODE_ROWS || w->has_rows))
                printf("%s %s %.4f\n", w->name, mode_names[m],
                       time_round(w, m, strtod(argv[1], NULL)) * 1e6);
        }
    }
    subject_close();
    return EXIT_SUCCESS;
}
