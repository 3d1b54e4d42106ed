/* The uniform engine for numbers that are too wide for a circuit. Each is recoded as the number of
 * its *block*, which is narrow, and its place in the block, which is drawn freely. The comparisons
 * are rounded outwards to compare blocks, so nearly all the rows that they allow are solutions.
 *
 * Block 0 is one value, the *origin*, and the other blocks go outwards from it. So a number that is
 * often pinned to a constant, as an absent one is, can be pinned by its block alone. The plan takes
 * that block to be as large as the others, and rejection makes up for that.
 */
#include "analysis/edges.h"
#include "analysis/univariate.h"
#include "opt/optimizer.h"
#include "sampler/recoding/enclosures.h"
#include "sampler/recoding/recoding.h"

enum {
    FACTOR_BITS = 24,   /* of the rounded factors of a comparison */
    CIRCUIT_BITS = 100, /* a comparison of numbers up to this size is left as it is */
    RECODED = 1U << 20, /* stands for the size of a term that cannot be left as it is */
};

/* The number is within `size` - 1 of `origin + size * block`. */
typedef struct {
    term number, block;
    num origin, size;
    num least, greatest; /* blocks */
    uint32_t size_bits;  /* the binary logarithm */
} coarse_number;

typedef struct {
    recoding recoding;
    term block_bits; /* the logarithm of how many rows the drawn blocks hold */
    int64_t most_block_bits;
} coarse_engine;

typedef struct {
    coarse_engine *engine;
    pool *pool;
    term_store *terms;
    arena numbers;
    linear sum;
    vec(coarse_number) coarse; /* every numeric code; a narrow one is its own block */
    term_map index_of;
    term_map origin_of; /* the first constant that a code is equated with */
    term_map bits;      /* by term: of its greatest magnitude, or that of a subterm */
    enclosures enclosures;
    term_vec conditions; /* on the new codes */
} coarsener;

/* Keeps a row with a chance in proportion to how many rows its blocks hold. */
static bool weigh_blocks(recoding *self, rng *random, arena *a, value *values)
{
    (void)a, (void)values;
    const coarse_engine *e = (const coarse_engine *)self;
    int64_t bits = model_number(self->codes, e->block_bits).top;
    while (bits < e->most_block_bits && rng_flip(random))
        bits++;
    return bits == e->most_block_bits;
}

/* ---- Numbers ---- */

static term integer(const coarsener *c, num n)
{
    return term_number(c->terms, SORT_INT, n);
}

static num block_of(coarsener *c, const coarse_number *of, num n)
{
    arena *a = &c->numbers;
    num blocks = num_div(a, num_sub(a, n, of->origin), of->size);
    return num_sign(blocks) < 0 ? num_floor(a, blocks) : num_ceil(a, blocks);
}

static void confine(coarsener *c, term code, num low, num high)
{
    vec_push(c->pool, &c->conditions, term_le(c->terms, integer(c, low), code));
    vec_push(c->pool, &c->conditions, term_le(c->terms, code, integer(c, high)));
}

static void find_origins(coarsener *c)
{
    term_store *ts = c->terms;
    const term_vec *formulas = &c->engine->recoding.formulas;
    part recoded = {ts, .formulas = formulas->items, .formula_count = formulas->count};
    term_vec subterms = part_subterms(c->pool, &recoded);
    vec_each (t, &subterms) {
        if (kind_of(ts, *t) != TERM_EQ || !is_comparison(ts, *t))
            continue;
        linear_read(&c->sum, term_arg(ts, *t, 0), term_arg(ts, *t, 1));
        if (c->sum.parts.count != 1 || term_map_has(&c->origin_of, c->sum.parts.items[0].leaf))
            continue;
        linear_part only = c->sum.parts.items[0];
        num root = affine_root(&c->numbers, only.coefficient, c->sum.constant);
        if (num_is_int(root))
            term_map_set(c->pool, &c->origin_of, only.leaf, integer(c, root));
    }
}

static coarse_number coarsen_number(coarsener *c, code_range range)
{
    arena *a = &c->numbers;
    coarse_number n = {range.code, range.code, NUM_ZERO, NUM_ONE, range.low, range.high, 0};
    if (num_bits(num_max(num_abs(a, range.low), num_abs(a, range.high))) <= MAX_NARROW_BITS)
        return n;
    term pin = term_map_get(&c->origin_of, range.code, integer(c, range.low));
    n.origin = num_max(range.low, num_min(term_number_value(c->terms, pin), range.high));
    uint32_t bits = num_bits(num_sub(a, range.high, range.low));
    n.size_bits = bits > MAX_NARROW_BITS ? bits - MAX_NARROW_BITS : 0;
    n.size = num_power(a, num_of(2), n.size_bits);
    n.block = term_var(c->terms, SORT_INT, NULL);
    n.least = block_of(c, &n, range.low);
    n.greatest = block_of(c, &n, range.high);
    return n;
}

static term meaning_of(coarsener *c, const coarse_number *n)
{
    term_store *ts = c->terms;
    term zero = term_int(ts, 0), place = term_var(ts, SORT_INT, NULL);
    confine(c, place, NUM_ZERO, num_sub(&c->numbers, n->size, NUM_ONE));
    term outer_end = term_add(ts, integer(c, n->origin), term_scale(ts, n->size, n->block));
    term inwards = term_ite(ts, term_lt(ts, n->block, zero), place,
                            term_ite(ts, term_lt(ts, zero, n->block), term_neg(ts, place), zero));
    return term_add(ts, outer_end, inwards);
}

static void coarsen_numbers(coarsener *c, const code_range_vec *ranges)
{
    term_store *ts = c->terms;
    substitution meanings = substitution_in(c->pool, ts);
    term_vec sizes = {0};
    vec_push(c->pool, &sizes, term_int(ts, 0));
    vec_each (range, ranges) {
        coarse_number n = coarsen_number(c, *range);
        term_map_set(c->pool, &c->index_of, n.number, c->coarse.count);
        vec_push(c->pool, &c->coarse, n);
        confine(c, n.block, n.least, n.greatest);
        if (n.block != n.number)
            substitution_bind(&meanings, n.number, meaning_of(c, &n));
        term is_origin = term_eq(ts, n.block, term_int(ts, 0));
        vec_push(c->pool, &sizes,
                 term_ite(ts, is_origin, term_int(ts, 0), term_int(ts, n.size_bits)));
    }
    vec_each (meaning, &c->engine->recoding.meanings)
        *meaning = substitute(&meanings, *meaning);
    c->engine->block_bits = term_sum(ts, sizes.items, sizes.count);
}

/* ---- Comparisons ---- */

static const coarse_number *coarse_of(const coarsener *c, term code)
{
    return &c->coarse.items[term_map_get(&c->index_of, code, 0)];
}

/* That a term over the blocks, which lies from `low` to `high`, is at most `limit`. */
static term at_most(const coarsener *c, term t, num low, num high, num limit)
{
    if (num_less(limit, low) || !num_less(limit, high))
        return term_bool(!num_less(limit, high));
    return term_le(c->terms, t, integer(c, limit));
}

/* That one integer is at most `limit`. Blocks ascend with their numbers, so this is tight. */
static enclosure enclose_bound(coarsener *c, const coarse_number *n, num limit)
{
    arena *a = &c->numbers;
    num first_beyond = block_of(c, n, num_add(a, limit, NUM_ONE));
    return (enclosure){
        at_most(c, n->block, n->least, n->greatest, num_sub(a, first_beyond, NUM_ONE)),
        at_most(c, n->block, n->least, n->greatest, block_of(c, n, limit))};
}

/* That `sign` times the sum is at most 0. In multiples of a unit that keeps the factors small, the
 * sum is a form of the blocks plus a constant, give or take an error. */
static enclosure enclose_sum(coarsener *c, num sign)
{
    term_store *ts = c->terms;
    arena *a = &c->numbers;
    uint32_t bits = FACTOR_BITS;
    vec_each (addend, &c->sum.parts) {
        uint32_t own = num_bits(addend->coefficient) + coarse_of(c, addend->leaf)->size_bits;
        bits = own > bits ? own : bits;
    }
    num unit = num_power(a, num_of(2), bits - FACTOR_BITS);
    num constant = num_mul(a, sign, c->sum.constant), error = NUM_ZERO, reach = NUM_ZERO;
    term form = term_int(ts, 0);
    vec_each (addend, &c->sum.parts) {
        const coarse_number *n = coarse_of(c, addend->leaf);
        num factor = num_mul(a, sign, addend->coefficient);
        num exact = num_mul(a, factor, n->size);
        num rounded = num_floor(a, num_add(a, num_div(a, exact, unit), num_fraction(a, 1, 2)));
        num farthest = num_max(num_abs(a, n->least), num_abs(a, n->greatest));
        form = term_add(ts, form, term_scale(ts, rounded, n->block));
        constant = num_add_product(a, constant, factor, n->origin);
        reach = num_add_product(a, reach, num_abs(a, rounded), farthest);
        error = num_add_product(a, error, num_abs(a, factor), num_sub(a, n->size, NUM_ONE));
        error = num_add_product(a, error, num_abs(a, num_sub(a, exact, num_mul(a, rounded, unit))),
                                farthest);
    }
    num safe = num_div(a, num_neg(a, num_add(a, constant, error)), unit);
    num utmost = num_div(a, num_sub(a, error, constant), unit);
    utmost = linear_has_int_leaves(&c->sum) ? num_floor(a, utmost) : num_ceil(a, utmost);
    return (enclosure){at_most(c, form, num_neg(a, reach), reach, num_floor(a, safe)),
                       at_most(c, form, num_neg(a, reach), reach, utmost)};
}

static enclosure enclose_side(coarsener *c, num sign)
{
    if (c->sum.parts.count != 1 || !linear_has_int_leaves(&c->sum))
        return enclose_sum(c, sign);
    arena *a = &c->numbers;
    linear_part only = c->sum.parts.items[0];
    const coarse_number *n = coarse_of(c, only.leaf);
    num root = affine_root(a, only.coefficient, c->sum.constant);
    if (num_sign(only.coefficient) == num_sign(sign))
        return enclose_bound(c, n, num_floor(a, root));
    enclosure below = enclose_bound(c, n, num_sub(a, num_ceil(a, root), NUM_ONE));
    return (enclosure){term_not(c->terms, below.possibly), term_not(c->terms, below.surely)};
}

static enclosure enclose_atom(coarsener *c, term t)
{
    term_store *ts = c->terms;
    if (term_map_get(&c->bits, t, 0) <= CIRCUIT_BITS)
        return (enclosure){t, t};
    if (kind_of(ts, t) == TERM_DISTINCT)
        return ANY_TRUTH;
    linear_read(&c->sum, term_arg(ts, t, 0), term_arg(ts, t, 1));
    linear_make_primitive(&c->sum);
    vec_each (addend, &c->sum.parts)
        if (!term_map_has(&c->index_of, addend->leaf))
            return ANY_TRUTH;
    enclosure e = enclose_side(c, NUM_ONE);
    if (kind_of(ts, t) == TERM_LE)
        return e;
    enclosure other = enclose_side(c, NUM_MINUS_ONE);
    return (enclosure){term_and(ts, e.surely, other.surely),
                       term_and(ts, e.possibly, other.possibly)};
}

/* For a term whose operands have been measured. */
static uint32_t measure(const coarsener *c, term t)
{
    const term_store *ts = c->terms;
    if (kind_of(ts, t) == TERM_NUMBER)
        return num_bits(term_number_value(ts, t));
    if (term_map_has(&c->index_of, t)) {
        const coarse_number *n = coarse_of(c, t);
        uint32_t below = num_bits(n->least), above = num_bits(n->greatest);
        if (n->block != t)
            return RECODED;
        return below > above ? below : above;
    }
    uint32_t bits = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        uint32_t own = term_map_get(&c->bits, term_arg(ts, t, i), 0);
        if (kind_of(ts, t) == TERM_MUL)
            bits += own;
        else if (own > bits)
            bits = own;
    }
    return bits < RECODED ? bits : RECODED;
}

static void coarsen_formulas(coarsener *c)
{
    recoding *r = &c->engine->recoding;
    walker w = walker_in(c->pool, c->terms);
    vec_each (formula, &r->formulas) {
        walker_add(&w, *formula);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            term_map_set(c->pool, &c->bits, t, measure(c, t));
            if (sort_of(c->terms, t) == SORT_BOOL && !enclosures_combine(&c->enclosures, t))
                enclosures_set(&c->enclosures, t, enclose_atom(c, t));
        }
        *formula = enclosures_get(&c->enclosures, *formula).possibly;
    }
    vec_append(r->pool, &r->formulas, c->conditions.items, c->conditions.count);
}

/* ---- The part ---- */

static bool find_most_block_bits(coarsener *c)
{
    coarse_engine *e = c->engine;
    solver *s = solver_new(c->pool, c->terms);
    optimizer *o = optimizer_new(c->pool, c->terms);
    vec_each (formula, &e->recoding.formulas)
        solver_assert(s, *formula);
    if (optimizer_start(o, s, NULL, 0) != ANSWER_SAT)
        return false;
    objective most = {.kind = OBJECTIVE_MAXIMIZE, .term = e->block_bits};
    const optimum *best = optimizer_meet(o, &most, 1, PRIORITY_LEX);
    e->most_block_bits = best->value.top;
    return best->kind == OPTIMUM_ATTAINED;
}

static bool is_arithmetic(pool *scratch, const part *of)
{
    const term_store *ts = of->terms;
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(ts, of->variables[i]) > SORT_REAL)
            return false;
    term_vec subterms = part_subterms(scratch, of);
    vec_each (t, &subterms)
        if (sort_of(ts, *t) > SORT_REAL || kind_of(ts, *t) == TERM_DIV)
            return false;
    return true;
}

preparation prepare_coarse(pool *p, const part *of, const sample_request *request)
{
    if (request->is_coarse || !num_can_be_big())
        return UNSUITED;
    coarse_engine *e = recoding_new(p, sizeof *e, "rejection from coarse numbers", of, request);
    recoding *r = &e->recoding;
    pool *scratch = pool_new(r->pool);
    coarsener c = {e, scratch, of->terms, arena_in(scratch), .sum = linear_in(scratch, of->terms)};
    c.enclosures = (enclosures){.pool = scratch, .terms = of->terms};
    code_range_vec ranges = {0};
    if (!is_arithmetic(scratch, of) || !recoding_change_basis(r, scratch, &ranges))
        return recoding_abandon(r);
    find_origins(&c);
    coarsen_numbers(&c, &ranges);
    coarsen_formulas(&c);
    if (!find_most_block_bits(&c))
        return recoding_abandon(r);
    pool_free(scratch);
    r->request.is_coarse = true;
    r->finish = weigh_blocks;
    return recoding_prepare(r);
}
