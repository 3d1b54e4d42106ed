/* Bit-vectors as the integers that they spell, for parts that tie them to strings, to reals or to
 * integers without bounds. What has no meaning in arithmetic stays, between two conversions. */
#include "base/num_bits.h"
#include "sampler/recoding/restatement.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

typedef struct {
    pool *pool;
    term_store *terms;
    arena numbers;
    term_map images;  /* by term: an equal one over the new variables */
    term_map spelled; /* by bit-vector: its number */
    term_map lengths; /* by bit-vector: how many of its low bits may be set, where not all */
    term_vec operands;
} number_speller;

static term power_of_two(number_speller *s, uint32_t exponent)
{
    return term_number(s->terms, SORT_INT, num_shift_left(&s->numbers, NUM_ONE, exponent));
}

static term operand_number(const number_speller *s, term t, uint32_t i)
{
    return term_map_get(&s->spelled, term_arg(s->terms, t, i), NO_TERM);
}

static term wrapped(number_speller *s, term n, uint32_t width)
{
    return term_divide(s->terms, TERM_MOD, n, power_of_two(s, width));
}

static uint32_t length_of(const number_speller *s, term t)
{
    return term_map_get(&s->lengths, t, term_width(s->terms, t));
}

/* How many bits the result would have if it were not cut to its width. */
static uint32_t full_length(const number_speller *s, term t)
{
    const term_store *ts = s->terms;
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_BITS)
        return bits_are_zeros(ts, t) ? 0 : num_bits(term_number_value(ts, t));
    if (term_is_bits_op(ts, t, BITS_CONCAT))
        return term_width(ts, t) - term_width(ts, args[0]) + length_of(s, args[0]);
    if (!term_is_bits_op(ts, t, BITS_ADD) && !term_is_bits_op(ts, t, BITS_MUL))
        return term_width(ts, t);
    uint32_t x = length_of(s, args[0]), y = length_of(s, args[1]);
    return term_is_bits_op(ts, t, BITS_MUL) ? x + y : (x > y ? x : y) + 1;
}

static term wrapped_if_long(number_speller *s, term t, term n)
{
    uint32_t width = term_width(s->terms, t);
    return full_length(s, t) > width ? wrapped(s, n, width) : n;
}

static term signed_operand(number_speller *s, term t, uint32_t i)
{
    term_store *ts = s->terms;
    uint32_t width = term_width(ts, term_arg(ts, t, i));
    term n = operand_number(s, t, i), is_negative = term_le(ts, power_of_two(s, width - 1), n);
    return term_ite(ts, is_negative, term_sub(ts, n, power_of_two(s, width)), n);
}

static term field_of(number_speller *s, term n, uint32_t low, uint32_t width)
{
    return wrapped(s, term_divide(s->terms, TERM_INT_DIV, n, power_of_two(s, low)), width);
}

static term spell_concat(number_speller *s, term t)
{
    term_store *ts = s->terms;
    term sum = term_int(ts, 0);
    for (uint32_t i = term_arity(ts, t), low = 0; i-- > 0;) {
        sum = term_add(ts, sum, term_mul(ts, power_of_two(s, low), operand_number(s, t, i)));
        low += term_width(ts, term_arg(ts, t, i));
    }
    return sum;
}

/* A field for each run of ones. */
static term spell_mask(number_speller *s, term n, num mask, uint32_t width)
{
    term_store *ts = s->terms;
    term sum = term_int(ts, 0);
    for (uint32_t low = 0, end = 0; low < width; low = end + 1) {
        for (end = low; end < width && num_bit(mask, end);)
            end++;
        if (end > low)
            sum = term_add(ts, sum,
                           term_mul(ts, power_of_two(s, low), field_of(s, n, low, end - low)));
    }
    return sum;
}

static term spell_by_constant(number_speller *s, bits_op op, term x, term y, uint32_t width)
{
    term_store *ts = s->terms;
    if (op == BITS_AND && kind_of(ts, x) == TERM_NUMBER)
        return spell_mask(s, y, term_number_value(ts, x), width);
    if (kind_of(ts, y) != TERM_NUMBER)
        return NO_TERM;
    num n = term_number_value(ts, y);
    if (op == BITS_AND)
        return spell_mask(s, x, n, width);
    if (op == BITS_UDIV)
        return num_is_zero(n) ? NO_TERM : term_divide(ts, TERM_INT_DIV, x, y);
    term weight = power_of_two(s, (uint32_t)num_min(n, num_of(width)).top);
    if (op == BITS_SHL)
        return wrapped(s, term_mul(ts, weight, x), width);
    return op == BITS_LSHR ? term_divide(ts, TERM_INT_DIV, x, weight) : NO_TERM;
}

/* NO_TERM if arithmetic has no word for it. */
static term spell_operator(number_speller *s, term t)
{
    term_store *ts = s->terms;
    uint32_t width = term_width(ts, t);
    bits_op op = (bits_op)term_data(ts, t);
    term x = operand_number(s, t, 0), y = term_arity(ts, t) > 1 ? operand_number(s, t, 1) : x;
    switch (op) {
    case BITS_ADD:
        return wrapped_if_long(s, t, term_add(ts, x, y));
    case BITS_SUB:
        return wrapped(s, term_sub(ts, x, y), width);
    case BITS_MUL:
        return wrapped_if_long(s, t, term_mul(ts, x, y));
    case BITS_UREM:
        return term_divide(ts, TERM_MOD, x, y);
    case BITS_NEG:
        return wrapped(s, term_neg(ts, x), width);
    case BITS_NOT:
        return term_sub(ts, term_sub(ts, power_of_two(s, width), term_int(ts, 1)), x);
    case BITS_CONCAT:
        return spell_concat(s, t);
    case BITS_SIGN_EXTEND:
        return wrapped(s, signed_operand(s, t, 0), width);
    case BITS_FROM_INT:
        return wrapped(s, term_map_get(&s->images, term_arg(ts, t, 0), NO_TERM), width);
    default:
        return spell_by_constant(s, op, x, y, width);
    }
}

static term spell(number_speller *s, term t, term image)
{
    term_store *ts = s->terms;
    term number = kind_of(ts, t) == TERM_BITS_OP ? spell_operator(s, t) : NO_TERM;
    if (kind_of(ts, t) == TERM_EXTRACT)
        return field_of(s, operand_number(s, t, 0), term_data(ts, t), term_width(ts, t));
    if (kind_of(ts, t) == TERM_ITE)
        return term_ite(ts, term_map_get(&s->images, term_arg(ts, t, 0), NO_TERM),
                        operand_number(s, t, 1), operand_number(s, t, 2));
    return number != NO_TERM ? number : term_bits_to_int(ts, image);
}

static term image_of(number_speller *s, term t)
{
    term_store *ts = s->terms;
    if (term_arity(ts, t) == 0)
        return t;
    if (term_is_bits_op(ts, t, BITS_TO_INT))
        return operand_number(s, t, 0);
    if (term_is_bits_op(ts, t, BITS_ULE))
        return term_le(ts, operand_number(s, t, 0), operand_number(s, t, 1));
    if (term_is_bits_op(ts, t, BITS_SLE)) {
        term left = signed_operand(s, t, 0);
        return term_le(ts, left, signed_operand(s, t, 1));
    }
    bool takes_numbers = (kind_of(ts, t) == TERM_EQ || kind_of(ts, t) == TERM_DISTINCT) &&
                         term_width(ts, term_arg(ts, t, 0)) > 0;
    s->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, t); i++)
        vec_push(s->pool, &s->operands,
                 term_map_get(takes_numbers ? &s->spelled : &s->images, term_arg(ts, t, i), 0));
    return term_rebuild(ts, t, s->operands.items);
}

static void replace_variables(restatement *r, pool *hidden_pool, term_map *hidden,
                              number_speller *s, term_vec *bounds)
{
    term_store *ts = r->terms;
    substitution conversions = substitution_in(s->pool, ts);
    vec_each (variable, &r->variables) {
        uint32_t width = term_width(ts, *variable);
        if (width == 0)
            continue;
        term number = term_var(ts, SORT_INT, NULL), bits = term_bits_from_int(ts, number, width);
        term greatest = term_sub(ts, power_of_two(s, width), term_int(ts, 1));
        vec_push(s->pool, bounds, term_le(ts, term_int(ts, 0), number));
        vec_push(s->pool, bounds, term_le(ts, number, greatest));
        term_map_set(s->pool, &s->spelled, *variable, number);
        term_map_set(s->pool, &s->images, *variable, bits);
        substitution_bind(&conversions, *variable, bits);
        if (is_hidden(r, *variable))
            term_map_set(hidden_pool, hidden, number, true);
        *variable = number;
    }
    vec_each (meaning, &r->meanings)
        *meaning = substitute(&conversions, *meaning);
}

static term_vec spell_formulas(number_speller *s, const part *whole)
{
    const term_store *ts = s->terms;
    term_vec subterms = part_subterms(s->pool, whole), formulas = {0};
    vec_each (t, &subterms) {
        env_charge(ts->env, 16);
        if (term_map_has(&s->images, *t))
            continue;
        term image = image_of(s, *t);
        term_map_set(s->pool, &s->images, *t, image);
        if (term_width(ts, *t) > 0)
            term_map_set(s->pool, &s->spelled, *t, spell(s, *t, image));
        if (full_length(s, *t) < term_width(ts, *t))
            term_map_set(s->pool, &s->lengths, *t, full_length(s, *t));
    }
    for (uint32_t i = 0; i < whole->formula_count; i++)
        vec_push(s->pool, &formulas, term_map_get(&s->images, whole->formulas[i], NO_TERM));
    return formulas;
}

bool restate_as_numbers(restatement *r, pool *hidden_pool, term_map *hidden)
{
    term_store *ts = r->terms;
    vec_each (variable, &r->variables)
        if (term_width(ts, *variable) == 0 && sort_of(ts, *variable) > SORT_STRING)
            return false;
    part whole = restated_part(r);
    bool has_variable = part_has_bit_vector(&whole);
    if (!has_variable && !part_features_of(r->pool, &whole).bits)
        return false;
    pool *p = pool_new(r->pool);
    number_speller s = {.pool = p, .terms = ts, .numbers = arena_in(p)};
    term_vec bounds = {0};
    replace_variables(r, hidden_pool, hidden, &s, &bounds);
    term_vec formulas = spell_formulas(&s, &whole);
    whole.formulas = formulas.items;
    bool has_gained = has_variable || !part_features_of(p, &whole).bits;
    if (has_gained) {
        r->formulas.count = 0;
        vec_append(r->pool, &r->formulas, formulas.items, formulas.count);
        vec_append(r->pool, &r->formulas, bounds.items, bounds.count);
    }
    pool_free(p);
    return has_gained;
}

preparation prepare_bit_numbers(pool *p, const part *of, const sample_request *request)
{
    recoding *r = recoding_new(p, sizeof *r, "bit-vectors as numbers", of, request);
    restatement restated = restatement_of(r->pool, of);
    return restate_as_numbers(&restated, NULL, NULL) ? recoding_prepare_restated(r, &restated)
                                                     : recoding_abandon(r);
}
