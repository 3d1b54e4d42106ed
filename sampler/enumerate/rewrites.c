#include "sampler/enumerate/rewrites.h"

#include "analysis/edges.h"
#include "analysis/ranges/ranges.h"
#include "sampler/circuit/definitions.h"
#include "terms/build.h"

enum {
    MAX_NUMERAL_BITS = 56,
    LEAST_NARROWING = 8, /* how many times fewer values a difference must have than its number */
};

typedef struct {
    restatement *restatement;
    pool *pool;
    term_store *terms;
    term_vec subterms;
    ranges known;
    bool has_ranges;
    linear sum;
    substitution results;
} term_rewriter;

static term_rewriter rewriter_for(restatement *r)
{
    pool *p = pool_new(r->pool);
    part whole = restated_part(r);
    return (term_rewriter){r,
                           p,
                           r->terms,
                           part_subterms(p, &whole),
                           ranges_in(p, r->terms),
                           .sum = linear_in(p, r->terms),
                           .results = substitution_in(p, r->terms)};
}

static bool finish_rewriting(term_rewriter *w, bool has_changed)
{
    if (has_changed)
        restate_by(w->restatement, &w->results);
    pool_free(w->pool);
    return has_changed;
}

static range_pair range_of(term_rewriter *w, term t)
{
    for (uint32_t i = 0; !w->has_ranges && i < w->restatement->formulas.count; i++)
        ranges_assume(&w->known, w->restatement->formulas.items[i]);
    w->has_ranges = true;
    uint32_t node = ranges_node(&w->known, t);
    ranges_sweep(&w->known);
    const range_end *ends = range_node_at(&w->known, node)->ends;
    return (range_pair){{ends[LOW], ends[HIGH]}};
}

/* A rewrite that rests on a range may take away the very formulas that gave it, so it is stated. */
static void keep_fact(term_rewriter *w, term fact)
{
    vec_push(w->restatement->pool, &w->restatement->formulas, fact);
}

/* ---- Lengths ---- */

static term length_of_numeral(term_rewriter *w, term number)
{
    term_store *ts = w->terms;
    range_end high = range_of(w, number).ends[HIGH];
    if (high.kind != RANGE_CLOSED || num_bits(high.at) > MAX_NUMERAL_BITS)
        return NO_TERM;
    keep_fact(w, term_le(ts, number, term_number(ts, SORT_INT, high.at)));
    term length =
        term_ite(ts, term_lt(ts, number, term_int(ts, 0)), term_int(ts, 0), term_int(ts, 1));
    for (int64_t unit = 10, digits = 2; unit <= high.at.top; unit *= 10, digits++)
        length =
            term_ite(ts, term_lt(ts, number, term_int(ts, unit)), length, term_int(ts, digits));
    return length;
}

/* `lengths` has those of the operands. */
static term length_from_operands(term_rewriter *w, const term_map *lengths, term string)
{
    term_store *ts = w->terms;
    term length = NO_TERM;
    bool is_operator = kind_of(ts, string) == TERM_STRING_OP;
    if (kind_of(ts, string) == TERM_ITE) {
        length = term_ite(ts, term_arg(ts, string, 0),
                          term_map_get(lengths, term_arg(ts, string, 1), NO_TERM),
                          term_map_get(lengths, term_arg(ts, string, 2), NO_TERM));
    } else if (is_operator && term_data(ts, string) == STRING_CONCAT) {
        length = term_int(ts, 0);
        for (uint32_t i = 0; i < term_arity(ts, string); i++)
            length = term_add(ts, length, term_map_get(lengths, term_arg(ts, string, i), NO_TERM));
    } else if (is_operator && term_data(ts, string) == STRING_FROM_INT) {
        length = length_of_numeral(w, term_arg(ts, string, 0));
    }
    return length != NO_TERM ? length : term_length(ts, string);
}

static term expanded_length(term_rewriter *w, term string)
{
    term_map lengths = {0};
    walker walk = walker_in(w->pool, w->terms);
    walker_add(&walk, string);
    for (term t; (t = walker_next(&walk)) != NO_TERM;)
        if (sort_of(w->terms, t) == SORT_STRING)
            term_map_set(w->pool, &lengths, t, length_from_operands(w, &lengths, t));
    term length = term_map_get(&lengths, string, NO_TERM);
    vec_free(w->pool, &lengths.cells);
    vec_free(w->pool, &walk.seen.cells);
    return length;
}

/* ---- Fractions ---- */

typedef struct {
    term top; /* an Int, or NO_TERM */
    num bottom;
} scaled_integer;

/* Of the sum at hand. */
static scaled_integer clear_denominators(term_rewriter *w)
{
    linear *sum = &w->sum;
    arena *a = &w->known.numbers;
    num unit = num_denominator(a, sum->constant);
    vec_each (addend, &sum->parts)
        unit = num_lcm(a, unit, num_denominator(a, addend->coefficient));
    vec_each (addend, &sum->parts)
        addend->coefficient = num_mul(a, addend->coefficient, unit);
    sum->constant = num_mul(a, sum->constant, unit);
    term top = linear_has_int_leaves(sum) ? linear_to_term(sum, w->terms) : NO_TERM;
    return (scaled_integer){top, num_copy(a, unit)};
}

static scaled_integer as_scaled_integer(term_rewriter *w, num factor, term t)
{
    linear_clear(&w->sum);
    linear_add(&w->sum, factor, t);
    linear_finish(&w->sum);
    return clear_denominators(w);
}

/* Writes the sum at hand as one integer over another that is positive. False unless it has just one
 * fraction, and is otherwise made of integers. */
static bool as_one_fraction(term_rewriter *w, term *top, term *bottom)
{
    term_store *ts = w->terms;
    arena *a = &w->known.numbers;
    linear_part fraction = {.leaf = NO_TERM};
    uint32_t kept = 0;
    vec_each (addend, &w->sum.parts) {
        if (fraction.leaf == NO_TERM && kind_of(ts, addend->leaf) == TERM_DIV)
            fraction = (linear_part){num_copy(a, addend->coefficient), addend->leaf};
        else
            w->sum.parts.items[kept++] = *addend;
    }
    w->sum.parts.count = kept;
    if (fraction.leaf == NO_TERM)
        return false;
    scaled_integer rest = clear_denominators(w);
    scaled_integer below = as_scaled_integer(w, NUM_ONE, term_arg(ts, fraction.leaf, 1));
    scaled_integer above = as_scaled_integer(w, num_mul(a, fraction.coefficient, below.bottom),
                                             term_arg(ts, fraction.leaf, 0));
    if (rest.top == NO_TERM || below.top == NO_TERM || above.top == NO_TERM)
        return false;
    range_end low = range_of(w, below.top).ends[LOW];
    if (low.kind != RANGE_CLOSED || num_sign(low.at) <= 0)
        return false;
    keep_fact(w, term_le(ts, term_int(ts, 1), below.top));
    term divisor = term_scale(ts, above.bottom, below.top);
    *top = term_add(ts, term_scale(ts, rest.bottom, above.top), term_mul(ts, rest.top, divisor));
    *bottom = term_scale(ts, rest.bottom, divisor);
    return true;
}

static term in_integers(term_rewriter *w, term t)
{
    term_store *ts = w->terms;
    if (is_string_length(ts, t) && !term_is_leaf(ts, term_arg(ts, t, 0)))
        return expanded_length(w, term_arg(ts, t, 0));
    bool is_rounding = kind_of(ts, t) == TERM_TO_INT;
    if (!is_rounding && !is_comparison(ts, t))
        return t;
    term top, bottom;
    linear_read(&w->sum, term_arg(ts, t, 0), is_rounding ? NO_TERM : term_arg(ts, t, 1));
    if (!as_one_fraction(w, &top, &bottom))
        return t;
    return is_rounding ? term_divide(ts, TERM_INT_DIV, top, bottom)
                       : term_rebuild(ts, t, (term[]){top, term_int(ts, 0)});
}

bool restate_as_integers(restatement *r)
{
    term_rewriter w = rewriter_for(r);
    bool is_needed = false, has_changed = false;
    vec_each (t, &w.subterms)
        is_needed |= kind_of(r->terms, *t) == TERM_DIV || is_string_length(r->terms, *t);
    for (uint32_t i = 0; is_needed && i < w.subterms.count; i++) {
        term t = w.subterms.items[i], result = in_integers(&w, substitute(&w.results, t));
        substitution_bind(&w.results, t, result);
        has_changed |= result != t;
    }
    return finish_rewriting(&w, has_changed);
}

/* ---- Equations ---- */

term crossing_point(term_store *ts, linear *scratch, term comparison, term variable)
{
    linear_read(scratch, term_arg(ts, comparison, 0), term_arg(ts, comparison, 1));
    linear_make_primitive(scratch);
    num factor = NUM_ZERO;
    uint32_t kept = 0;
    vec_each (addend, &scratch->parts) {
        if (addend->leaf == variable)
            factor = addend->coefficient;
        else
            scratch->parts.items[kept++] = *addend;
    }
    scratch->parts.count = kept;
    if (num_is_zero(factor))
        return NO_TERM;
    term point = term_scale(ts, num_div(&scratch->numbers, NUM_MINUS_ONE, factor),
                            linear_to_term(scratch, ts));
    if (sort_of(ts, variable) == SORT_REAL)
        return term_coerce(ts, point, SORT_REAL);
    return sort_of(ts, point) == SORT_INT ? point : term_to_int(ts, point);
}

/* The chosen integers come out whole, so each new equation says the same as the old one. */
bool restate_without_equations(restatement *r)
{
    term_store *ts = r->terms;
    pool *p = pool_new(r->pool);
    part whole = restated_part(r);
    term_map chosen = choose_definitions(p, &whole), solved = {0};
    linear sum = linear_in(p, ts);
    vec_each (variable, &r->variables) {
        term equation = term_map_get(&chosen, *variable, NO_TERM);
        if (equation != NO_TERM && sort_of(ts, *variable) == SORT_INT)
            term_map_set(p, &solved, equation,
                         term_eq(ts, *variable, crossing_point(ts, &sum, equation, *variable)));
    }
    vec_each (formula, &r->formulas)
        *formula = term_map_get(&solved, *formula, *formula);
    pool_free(p);
    return restate_without_definitions(r, SORT_INT);
}

/* ---- Differences ---- */

static bool find_width(term_rewriter *w, term t, num *width)
{
    range_pair range = range_of(w, t);
    if (range.ends[LOW].kind != RANGE_CLOSED || range.ends[HIGH].kind != RANGE_CLOSED)
        return false;
    *width = num_sub(&w->known.numbers, range.ends[HIGH].at, range.ends[LOW].at);
    return true;
}

/* If the formula bounds the difference of two integers closely, notes the older as the origin of
 * the newer. */
static bool note_origin(term_rewriter *w, term formula, term_map *origins)
{
    term_store *ts = w->terms;
    arena *a = &w->known.numbers;
    term atom = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : formula;
    if (kind_of(ts, atom) != TERM_LE)
        return false;
    linear_read(&w->sum, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    const linear_part *parts = w->sum.parts.items;
    if (w->sum.parts.count != 2 || !linear_has_int_leaves(&w->sum) ||
        kind_of(ts, parts[0].leaf) != TERM_VAR || kind_of(ts, parts[1].leaf) != TERM_VAR ||
        !num_is_zero(num_add(a, parts[0].coefficient, parts[1].coefficient)))
        return false;
    term older = parts[0].leaf, newer = parts[1].leaf;
    num own, relative;
    if (term_map_has(origins, newer) || !find_width(w, newer, &own) ||
        !find_width(w, term_sub(ts, newer, older), &relative) ||
        !num_less(num_mul(a, relative, num_of(LEAST_NARROWING)), own))
        return false;
    term_map_set(w->pool, origins, newer, older);
    return true;
}

static term collected(term_rewriter *w, term a, term b)
{
    linear_read(&w->sum, a, b);
    return linear_to_term(&w->sum, w->terms);
}

/* Collects like addends, so that an origin cancels out of a difference. */
static term with_sums_collected(term_rewriter *w, term t)
{
    term_store *ts = w->terms;
    if (is_comparison(ts, t))
        return term_rebuild(
            ts, t, (term[]){collected(w, term_arg(ts, t, 0), term_arg(ts, t, 1)), term_int(ts, 0)});
    return kind_of(ts, t) == TERM_ADD ? term_coerce(ts, collected(w, t, NO_TERM), sort_of(ts, t))
                                      : t;
}

bool restate_as_differences(restatement *r)
{
    term_store *ts = r->terms;
    term_rewriter w = rewriter_for(r);
    term_map origins = {0};
    bool has_origin = false;
    vec_each (formula, &r->formulas)
        has_origin |= note_origin(&w, *formula, &origins);
    for (term t = 0; t < origins.cells.count; t++) { /* ascending, so origins come first */
        if (!term_map_has(&origins, t))
            continue;
        term difference = term_var(ts, SORT_INT, NULL);
        term origin = substitute(&w.results, term_map_get(&origins, t, NO_TERM));
        substitution_bind(&w.results, t, term_add(ts, origin, difference));
        vec_push(r->pool, &r->variables, difference);
    }
    for (uint32_t i = 0; has_origin && i < w.subterms.count; i++) {
        term t = w.subterms.items[i], result = substitute(&w.results, t);
        if (result != t)
            substitution_bind(&w.results, t, with_sums_collected(&w, result));
    }
    return finish_rewriting(&w, has_origin);
}
