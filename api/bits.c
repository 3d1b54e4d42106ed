/* Bit-vectors, and the operators that go by their names. */
#include "api/context.h"

#include "terms/bits_names.h"
#include "terms/build.h"

static uint32_t require_width(sonde *s, size_t width)
{
    return checked_bits_width(&s->env, (place){0}, width);
}

sonde_term sonde_bits_var(sonde *s, const char *name, size_t width)
{
    RETURN_ON_FAILURE(s, SONDE_NO_TERM);
    return api_handle(s, api_add_variable(s, sort_bits(s->terms, require_width(s, width)), name));
}

sonde_term sonde_bits(sonde *s, uint64_t n, size_t width)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    uint32_t bits = require_width(s, width);
    if (bits < 64 && n >> bits != 0)
        api_fail(s, "%llu does not fit into %u bit%s", (unsigned long long)n, bits,
                 bits == 1 ? "" : "s");
    return api_handle(s, term_bits(s->terms, bits, num_from_int128(&s->terms->data, n)));
}

size_t sonde_width(sonde *s, sonde_term bits)
{
    RETURN_ON_FAILURE_IN_VIEW(s, 0);
    term t = api_term(s, bits);
    if (term_width(s->terms, t) == 0)
        api_reject_sort(s, t, "BitVec");
    return term_width(s->terms, t);
}

/* ---- Operators by name ---- */

/* What a caller has passed. */
typedef struct {
    const char *name;
    sonde_term operands[2];
    uint32_t count;
    size_t indices[2];
    uint32_t index_count;
} named_call;

static void check_shape(sonde *s, const named_call *call, const named_bits_op *op)
{
    bool takes_two = op->signature[1] != '\0';
    if (call->index_count == op->index_count && call->count == 1U + takes_two)
        return;
    api_fail(s, "'%s' is applied by %s", op->name,
             op->index_count == 2   ? "sonde_extract"
             : op->index_count == 1 ? "sonde_indexed"
             : takes_two            ? "sonde_binary"
                                    : "sonde_unary");
}

/* All operands of one operator have the first letter of its signature. */
static void check_sorts(sonde *s, const named_bits_op *op, const term *operands, uint32_t count)
{
    char letter = op->signature[0];
    for (const term *t = operands; t < operands + count; t++) {
        sort found = sort_of(s->terms, *t);
        if ((letter == 'I' && found != SORT_INT) || (letter == 'B' && found != SORT_BOOL))
            api_reject_sort(s, *t, letter == 'I' ? "Int" : "Bool");
        if ((letter == 'V' || letter == 'W') && !sort_is_bits(s->terms, found))
            api_reject_sort(s, *t, "BitVec");
        if (letter == 'W' && found != sort_of(s->terms, *operands))
            api_reject_unlike(s, *t, *operands);
    }
}

static term apply_to_bits(sonde *s, const named_call *call, const named_bits_op *op,
                          const term *operands)
{
    check_shape(s, call, op);
    check_sorts(s, op, operands, call->count);
    uint32_t indices[2] = {0};
    for (uint32_t i = 0; i < call->index_count; i++) {
        if (call->indices[i] > INT32_MAX)
            api_fail(s, "an index of '%s' must be from 0 to %d, not %td", op->name, INT32_MAX,
                     (ptrdiff_t)call->indices[i]);
        indices[i] = (uint32_t)call->indices[i];
    }
    return bits_call_build(
        &(bits_call){s->terms, op, operands, call->count, indices, .scratch = &s->terms->data});
}

/* NO_TERM if no such operator takes so many operands. */
static term apply_to_integers(sonde *s, const char *name, const term *operands, uint32_t count)
{
    static const char *const names[][8] = {{"~", "popcount"},
                                           {"&", "|", "^", "<<", ">>", "**", "wrap"}};
    const char *const *known = names[count - 1];
    while (*known && strcmp(*known, name) != 0)
        known++;
    if (!*known)
        return NO_TERM;
    for (uint32_t i = 0; i < count; i++)
        if (sort_of(s->terms, operands[i]) != SORT_INT)
            api_reject_sort(s, operands[i], "Int");
    return api_lower_bitwise(s, name, operands, count);
}

static sonde_term apply_by_name(sonde *s, const named_call *call)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    api_require_text(s, call->name, "the name of an operator");
    term operands[2] = {NO_TERM, NO_TERM}, result = NO_TERM;
    for (uint32_t i = 0; i < call->count; i++)
        operands[i] = api_term(s, call->operands[i]);
    named_bits_op op;
    if (bits_op_named(call->name, &op))
        result = apply_to_bits(s, call, &op, operands);
    else if (call->index_count == 0)
        result = apply_to_integers(s, call->name, operands, call->count);
    if (result == NO_TERM)
        api_fail(s, "there is no operator '%s' with %s", call->name,
                 call->index_count > 0 ? "an index"
                 : call->count == 1    ? "one operand"
                                       : "two operands");
    if (s->has_partial_terms)
        result = api_require_operands(s, result, operands, call->count);
    return api_handle(s, result);
}

sonde_term sonde_unary(sonde *s, const char *name, sonde_term a)
{
    return apply_by_name(s, &(named_call){name, {a}, .count = 1});
}

sonde_term sonde_binary(sonde *s, const char *name, sonde_term a, sonde_term b)
{
    return apply_by_name(s, &(named_call){name, {a, b}, .count = 2});
}

sonde_term sonde_indexed(sonde *s, const char *name, size_t index, sonde_term a)
{
    return apply_by_name(s, &(named_call){name, {a}, 1, {index}, 1});
}

sonde_term sonde_extract(sonde *s, size_t high, size_t low, sonde_term bits)
{
    return apply_by_name(s, &(named_call){"extract", {bits}, 1, {high, low}, 2});
}
