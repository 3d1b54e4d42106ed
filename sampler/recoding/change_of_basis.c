/* Changes the codes of a recoding over numbers, one to one, until its solutions fill a fair part of
 * the box that bounds them: equations are solved, and thin strips and congruences become axes.
 * This is what circuit/lattice.h does for circuits, but in terms, and so in numbers of any size.
 */
#include "analysis/edges.h"
#include "opt/optimizer.h"
#include "sampler/circuit/definitions.h"
#include "sampler/recoding/recoding.h"
#include "sampler/subterms.h"

enum {
    THIN_BITS = 8,       /* a form is thin beside a code whose range has so many bits more */
    WIDE_REAL_BITS = 32, /* before the point */
};

typedef struct {
    recoding *recoding;
    pool *pool;
    term_store *terms;
    arena numbers;
    linear sum;
    walker walker;
    substitution substitution;
    solver *solver; /* has the linear formulas, and what links each new code to the old ones */
    optimizer *optimizer;
    bool ignores_formulas; /* the solver lacks some */
    code_range_vec ranges;
    term_map range_of; /* a code's index in `ranges` */
} basis_changer;

static void require(basis_changer *b, term formula)
{
    vec_push(b->recoding->pool, &b->recoding->formulas, formula);
    solver_assert(b->solver, formula);
}

static void replace(basis_changer *b, term from, term to)
{
    substitution_clear(&b->substitution);
    substitution_bind(&b->substitution, from, to);
    vec_each (formula, &b->recoding->formulas)
        *formula = substitute(&b->substitution, *formula);
    vec_each (meaning, &b->recoding->meanings)
        *meaning = substitute(&b->substitution, *meaning);
}

static void start_walk(basis_changer *b, term root)
{
    walker_forget(&b->walker);
    walker_add(&b->walker, root);
}

static bool is_number(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NUMBER;
}

static bool is_division(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_INT_DIV || kind_of(ts, t) == TERM_MOD;
}

static bool is_nonlinear(basis_changer *b, term whole)
{
    const term_store *ts = b->terms;
    bool found = false;
    start_walk(b, whole);
    for (term t; (t = walker_next(&b->walker)) != NO_TERM;)
        found |= (kind_of(ts, t) == TERM_MUL && !is_number(ts, term_arg(ts, t, 0))) ||
                 (is_division(ts, t) && !is_number(ts, term_arg(ts, t, 1)));
    return found;
}

/* Replaces each variable that an equation defines by a product or a choice. */
static void inline_definitions(basis_changer *b)
{
    term_store *ts = b->terms;
    for (uint32_t i = 0; i < b->recoding->formulas.count; i++) {
        for (uint32_t side = 0; side < 2; side++) {
            term formula = b->recoding->formulas.items[i];
            if (kind_of(ts, formula) != TERM_EQ)
                break;
            term variable = term_arg(ts, formula, side), body = term_arg(ts, formula, 1 - side);
            if (kind_of(ts, variable) != TERM_VAR || sort_of(ts, variable) != SORT_INT ||
                sort_of(ts, body) != SORT_INT || is_subterm_of(&b->walker, variable, body))
                continue;
            linear_read(&b->sum, body, NO_TERM);
            bool is_plain = true;
            vec_each (addend, &b->sum.parts)
                is_plain &= kind_of(ts, addend->leaf) == TERM_VAR;
            if (!is_plain)
                replace(b, variable, body);
        }
    }
}

/* ---- Ranges ---- */

/* The least and the greatest value, or null if they are unknown. They last until the next call. */
static const optimum *find_ends(basis_changer *b, term t)
{
    objective both[] = {{.kind = OBJECTIVE_MINIMIZE, .term = t},
                        {.kind = OBJECTIVE_MAXIMIZE, .term = t}};
    if (optimizer_start(b->optimizer, b->solver, NULL, 0) != ANSWER_SAT)
        return NULL;
    const optimum *ends = optimizer_meet(b->optimizer, both, 2, PRIORITY_BOX);
    return optimizer_reason(b->optimizer) ? NULL : ends;
}

static bool find_range(basis_changer *b, term t, code_range *range)
{
    const optimum *ends = find_ends(b, t);
    if (!ends || ends[0].kind == OPTIMUM_UNBOUNDED || ends[1].kind == OPTIMUM_UNBOUNDED)
        return false;
    arena *a = &b->numbers;
    *range = (code_range){t, num_floor(a, num_copy(a, ends[0].value)),
                          num_ceil(a, num_copy(a, ends[1].value))};
    return true;
}

static bool add_code(basis_changer *b, term code)
{
    code_range range;
    if (!find_range(b, code, &range))
        return false;
    term_map_set(b->pool, &b->range_of, code, b->ranges.count);
    vec_push(b->pool, &b->ranges, range);
    return true;
}

static uint32_t bits_across(basis_changer *b, code_range range)
{
    return num_bits(num_sub(&b->numbers, range.high, range.low));
}

/* 0 for a term that is no code. */
static uint32_t bits_of_code(basis_changer *b, term t)
{
    uint32_t index = term_map_get(&b->range_of, t, UINT32_MAX);
    return index == UINT32_MAX ? 0 : bits_across(b, b->ranges.items[index]);
}

static void change_code(basis_changer *b, term code, term meaning)
{
    solver_assert(b->solver, term_eq(b->terms, code, meaning));
    term_map_unset(&b->range_of, code);
    replace(b, code, meaning);
}

/* Where a variable has no bound, it stops at the request's range. */
static bool close_open_sides(basis_changer *b, const term_vec *variables)
{
    const sample_request *request = &b->recoding->request;
    term_store *ts = b->terms;
    term_vec limits = {0};
    vec_each (variable, variables) {
        const optimum *ends = find_ends(b, *variable);
        if (!ends)
            return false;
        for (int side = 0; side < 2; side++) {
            if (ends[side].kind != OPTIMUM_UNBOUNDED)
                continue;
            num end = request_end(request, *variable, side == 1, &b->numbers);
            term limit = term_number(ts, num_is_int(end) ? SORT_INT : SORT_REAL, end);
            vec_push(b->pool, &limits,
                     side == 0 ? term_le(ts, limit, *variable) : term_le(ts, *variable, limit));
        }
    }
    vec_each (limit, &limits)
        require(b, *limit);
    b->recoding->engine.exact &= limits.count == 0 || !b->ignores_formulas;
    return true;
}

static bool add_variables(basis_changer *b)
{
    const recoding *r = b->recoding;
    term_vec variables = {0};
    for (uint32_t i = 0; i < r->part.variable_count; i++)
        if (r->meanings.items[i] == r->part.variables[i] &&
            sort_is_numeric(sort_of(b->terms, r->part.variables[i])))
            vec_push(b->pool, &variables, r->part.variables[i]);
    if (!close_open_sides(b, &variables))
        return false;
    vec_each (variable, &variables)
        if (!add_code(b, *variable))
            return false;
    return true;
}

/* ---- Changes of the codes ---- */

/* A wide real becomes an integer that counts the steps of the grid. */
static bool count_wide_reals(basis_changer *b)
{
    term_store *ts = b->terms;
    int64_t grid = 0;
    for (uint32_t i = 0; i < b->ranges.count; i++) {
        code_range real = b->ranges.items[i];
        if (sort_of(ts, real.code) != SORT_REAL ||
            (num_bits(real.low) <= WIDE_REAL_BITS && num_bits(real.high) <= WIDE_REAL_BITS))
            continue;
        if (grid == 0 && (grid = choose_grid(b->pool, &b->recoding->part, NUM_ONE)) == 0)
            return false;
        term steps = term_var(ts, SORT_INT, NULL);
        change_code(b, real.code,
                    term_scale(ts, num_fraction(&b->numbers, 1, grid), term_to_real(ts, steps)));
        if (!add_code(b, steps))
            return false;
    }
    return true;
}

/* A quotient or remainder of something wide by a constant, or NO_TERM. */
static term find_wide_division(basis_changer *b, term formula)
{
    const term_store *ts = b->terms;
    term found = NO_TERM;
    start_walk(b, formula);
    for (term t; (t = walker_next(&b->walker)) != NO_TERM;) {
        if (found || !is_division(ts, t) || !is_number(ts, term_arg(ts, t, 1)) ||
            num_is_zero(term_number_value(ts, term_arg(ts, t, 1))))
            continue;
        linear_read(&b->sum, term_arg(ts, t, 0), NO_TERM);
        bool is_wide = false, is_plain = true;
        vec_each (addend, &b->sum.parts) {
            is_wide |= bits_of_code(b, addend->leaf) > MAX_NARROW_BITS;
            is_plain &= kind_of(ts, addend->leaf) == TERM_VAR;
        }
        found = is_wide && is_plain ? t : NO_TERM;
    }
    return found;
}

/* The quotient becomes a code, which its remainder ties to the dividend. */
static bool name_quotient(basis_changer *b, term division)
{
    term_store *ts = b->terms;
    term dividend = term_arg(ts, division, 0), divisor = term_arg(ts, division, 1);
    term quotient = term_var(ts, SORT_INT, NULL);
    term remainder = term_sub(ts, dividend, term_mul(ts, divisor, quotient));
    replace(b, term_divide(ts, TERM_INT_DIV, dividend, divisor), quotient);
    replace(b, term_divide(ts, TERM_MOD, dividend, divisor), remainder);
    require(b, term_le(ts, term_int(ts, 0), remainder));
    require(b, term_lt(ts, remainder, term_abs(ts, divisor)));
    return add_code(b, quotient);
}

static bool name_quotients(basis_changer *b)
{
    for (uint32_t i = 0; i < b->recoding->formulas.count; i++)
        for (term t; (t = find_wide_division(b, b->recoding->formulas.items[i])) != NO_TERM;)
            if (!name_quotient(b, t))
                return false;
    return true;
}

/* Leaves in `sum` the form that a formula compares, but only the multiples of integer codes that
 * range over more than `bits`. */
static void read_wide_part(basis_changer *b, term comparison, uint32_t bits)
{
    linear *sum = &b->sum;
    linear_read(sum, term_arg(b->terms, comparison, 0), term_arg(b->terms, comparison, 1));
    linear_make_primitive(sum);
    uint32_t kept = 0;
    vec_each (addend, &sum->parts) {
        uint32_t own =
            sort_of(b->terms, addend->leaf) == SORT_INT ? bits_of_code(b, addend->leaf) : 0;
        if (own > 0 && own + num_bits(addend->coefficient) > bits + 1)
            sum->parts.items[kept++] = *addend;
    }
    sum->parts.count = kept;
    sum->constant = NUM_ZERO;
    linear_make_primitive(sum);
}

/* A step of Euclid's algorithm on `sum`: the code with the least factor is replaced by one that
 * takes up multiples of the others, and leaves them only the remainders of their factors. */
static bool reduce_form(basis_changer *b)
{
    term_store *ts = b->terms;
    linear *sum = &b->sum;
    arena *a = &b->numbers;
    linear_part *least = sum->parts.items;
    vec_each (addend, &sum->parts)
        if (num_less(num_abs(a, addend->coefficient), num_abs(a, least->coefficient)))
            least = addend;
    linear_part pivot = *least;
    term fresh = term_var(ts, SORT_INT, NULL), meaning = fresh;
    uint32_t kept = 0;
    vec_each (addend, &sum->parts) {
        if (addend->leaf == pivot.leaf)
            continue;
        num quotient = num_int_div(a, addend->coefficient, pivot.coefficient);
        meaning = term_sub(ts, meaning, term_scale(ts, quotient, addend->leaf));
        addend->coefficient = num_mod(a, addend->coefficient, pivot.coefficient);
        if (!num_is_zero(addend->coefficient))
            sum->parts.items[kept++] = *addend;
    }
    sum->parts.items[kept] = (linear_part){pivot.coefficient, fresh};
    sum->parts.count = kept + 1;
    change_code(b, pivot.leaf, meaning);
    return add_code(b, fresh);
}

/* If a formula keeps a form of wide codes thin, makes that form a code. */
static bool align_with(basis_changer *b, term formula)
{
    term_store *ts = b->terms;
    term atom = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : formula;
    if (!is_comparison(ts, atom))
        return true;
    read_wide_part(b, atom, MAX_NARROW_BITS);
    code_range form;
    if (b->sum.parts.count < 2)
        return true;
    if (!find_range(b, linear_to_term(&b->sum, ts), &form))
        return false;
    uint32_t bits = bits_across(b, form) + THIN_BITS;
    read_wide_part(b, atom, bits > MAX_NARROW_BITS ? bits : MAX_NARROW_BITS);
    while (b->sum.parts.count > 1)
        if (!reduce_form(b))
            return false;
    return true;
}

bool recoding_change_basis(recoding *r, pool *scratch, code_range_vec *ranges)
{
    term_store *ts = r->part.terms;
    basis_changer b = {r, scratch, ts, arena_in(scratch), .sum = linear_in(scratch, ts)};
    b.walker = walker_in(scratch, ts);
    b.substitution = substitution_in(scratch, ts);
    b.solver = solver_new(scratch, ts);
    b.optimizer = optimizer_new(scratch, ts);
    vec_append(r->pool, &r->formulas, r->part.formulas, r->part.formula_count);
    inline_definitions(&b);
    vec_each (formula, &r->formulas) {
        if (is_nonlinear(&b, *formula))
            b.ignores_formulas = true;
        else
            solver_assert(b.solver, *formula);
    }
    if (!add_variables(&b) || !count_wide_reals(&b) || !name_quotients(&b))
        return false;
    for (uint32_t i = 0; i < r->formulas.count; i++)
        if (!align_with(&b, r->formulas.items[i]))
            return false;
    vec_each (range, &b.ranges)
        if (term_map_has(&b.range_of, range->code))
            vec_push(scratch, ranges, *range);
    return true;
}
