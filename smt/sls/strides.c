#include "smt/sls/strides.h"

#include "terms/model.h"

enum {
    MAX_PERIOD = 1 << 24,
    MAX_TRIALS = 4096,   /* values that are tried for one formula */
    MAX_SIZE = 64,       /* subterms of a formula */
    SCRAMBLER = 1000003, /* a prime, so that the trials come in no order and still miss no value */
};

/* A term f with f(x + period) = f(x) + slope * period for every x. A period of 0 is none. */
typedef struct {
    term term;
    num slope;
    int64_t period;
} periodic_term;

typedef struct {
    const term_store *terms;
    arena *numbers;
    periodic_term known[MAX_SIZE];
    uint32_t count;
} period_finder;

static const periodic_term *known_as(const period_finder *f, term t)
{
    for (uint32_t i = 0; i < f->count; i++)
        if (f->known[i].term == t)
            return &f->known[i];
    return NULL;
}

static int64_t joint_period(arena *a, int64_t period, num other)
{
    num joint = period && !num_is_zero(other) ? num_lcm(a, num_of(period), other) : NUM_ZERO;
    return num_less(num_of(MAX_PERIOD), joint) ? 0 : joint.top;
}

static periodic_term from_operands(const period_finder *f, term t)
{
    const term_store *ts = f->terms;
    arena *a = f->numbers;
    term_kind kind = kind_of(ts, t);
    uint32_t arity = term_arity(ts, t);
    periodic_term result = {t, num_of(kind == TERM_VAR), 1};
    bool is_flat = true;
    for (uint32_t i = 0; i < arity; i++) {
        const periodic_term *operand = known_as(f, term_arg(ts, t, i));
        result.period = joint_period(a, result.period, num_of(operand->period));
        result.slope = num_add(a, result.slope, operand->slope);
        is_flat &= num_is_zero(operand->slope);
    }
    if (is_flat || kind == TERM_ADD || kind == TERM_TO_REAL)
        return result;
    term last = term_arg(ts, t, arity - 1), before = term_arg(ts, t, arity > 1 ? arity - 2 : 0);
    bool is_level = num_equal(known_as(f, last)->slope, known_as(f, before)->slope);
    if (kind == TERM_MUL && kind_of(ts, before) == TERM_NUMBER) {
        result.slope = num_mul(a, result.slope, term_number_value(ts, before));
    } else if ((kind == TERM_INT_DIV || kind == TERM_MOD) && kind_of(ts, last) == TERM_NUMBER) {
        result.slope = num_div(a, result.slope, term_number_value(ts, last));
        result.period = joint_period(a, result.period, num_denominator(a, result.slope));
        result.slope = kind == TERM_MOD ? NUM_ZERO : result.slope;
    } else if ((kind == TERM_EQ || kind == TERM_LE || kind == TERM_ITE) && is_level) {
        result.slope = kind == TERM_ITE ? known_as(f, last)->slope : NUM_ZERO;
    } else {
        result.period = 0;
    }
    return result;
}

static int64_t period_of(arena *a, const term_store *ts, term formula)
{
    period_finder f = {.terms = ts, .numbers = a};
    term pending[MAX_SIZE] = {formula};
    for (uint32_t depth = 1; depth > 0;) {
        term t = pending[depth - 1];
        uint32_t next = 0;
        while (next < term_arity(ts, t) && known_as(&f, term_arg(ts, t, next)))
            next++;
        if (depth + f.count >= MAX_SIZE)
            return 0;
        if (next < term_arity(ts, t)) {
            pending[depth++] = term_arg(ts, t, next);
            continue;
        }
        periodic_term found = from_operands(&f, t);
        f.known[f.count++] = found;
        depth--;
    }
    return f.known[f.count - 1].period;
}

/* Tries each member of the stride within one period, or until it is plain that nothing is gained.
 */
static number_stride refine(model *m, arena *a, term variable, term formula, int64_t period,
                            number_stride known)
{
    int64_t whole = joint_period(a, period, num_of(known.step)), count = whole / known.step;
    number_stride found = {whole, -1};
    for (int64_t i = 0; i < count && found.step > known.step; i++) {
        if (i == MAX_TRIALS)
            return known;
        int64_t n = known.residue + known.step * (i * SCRAMBLER % count);
        model_set(m, variable, value_number(num_of(n)));
        if (!model_holds(m, formula))
            continue;
        if (found.residue >= 0)
            found.step = num_gcd(a, num_of(found.step), num_of(n - found.residue)).top;
        found.residue = n;
    }
    return found.residue < 0 ? known : (number_stride){found.step, found.residue % found.step};
}

number_stride find_stride(pool *p, term_store *ts, term variable, const term_vec *formulas)
{
    number_stride known = {1, 0};
    pool *scratch = pool_new(p);
    arena a = arena_in(scratch);
    model *m = NULL;
    /* Seconds that are 0 must be known before minutes can tell anything, in whichever order. */
    for (int64_t before = 0; known.step > before;) {
        before = known.step;
        vec_each (formula, formulas) {
            int64_t period = period_of(&a, ts, *formula);
            m = m || period < 2 ? m : model_new(scratch, ts);
            if (period >= 2)
                known = refine(m, &a, variable, *formula, period, known);
        }
    }
    pool_free(scratch);
    return known;
}
