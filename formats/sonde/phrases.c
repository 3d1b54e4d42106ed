/* Tells the problem the user's words for its terms, so that reasons can quote them. */
#include "formats/sonde/lower.h"

#include "analysis/edges.h"
#include "terms/bitvectors.h"

enum { MAX_NOTED_ENTRIES = 64 }; /* of a table; each becomes a goal of `boundary` */

void spec_begin_statement(spec *s)
{
    s->used = (statement_set)1 << s->statement_count++ % 64;
    if (s->phrased)
        s->phrased->sources = s->used;
}

void spec_note_phrase(spec *s, term formula, const char *words)
{
    if (s->phrased)
        problem_add_phrase(s->phrased, formula, (phrase){.text = words});
}

void spec_note_operand(spec *s, symbolic v, const expression *e)
{
    v = symbolic_contents(v);
    if (s->phrased && v.type->kind == TYPE_BOOL && !term_is_leaf(s->terms, *v.parts))
        spec_note_phrase(s, *v.parts, expression_words(&s->in, e));
    if (!s->phrased || !type_is_scalar(v.type) || !sort_is_numeric(type_sort(v.type)) ||
        v.type->kind == TYPE_ENUM)
        return;
    if (v.type->kind >= TYPE_DATE && v.type->kind <= TYPE_DATETIME)
        return; /* reasons would call it too high or too low */
    term t = without_scale(s->terms, *v.parts);
    if (!term_is_leaf(s->terms, t))
        problem_add_phrase(s->phrased, t,
                           (phrase){expression_words(&s->in, e), .kind = PHRASE_OPERAND});
}

void spec_note_lookup(spec *s, symbolic table, symbolic key, symbolic element, const expression *e)
{
    term entries = NO_TERM;
    for (uint32_t i = 0; s->phrased && i < element.type->width; i++) {
        term part = element.parts[i];
        if (kind_of(s->terms, part) != TERM_ITE || sort_of(s->terms, part) == SORT_BOOL)
            continue;
        if (entries == NO_TERM)
            entries = table_entries(s->builder, table, key, MAX_NOTED_ENTRIES, e->first->where);
        if (kind_of(s->terms, entries) != TERM_OR)
            return;
        phrase said = {expression_words(&s->in, e), .kind = PHRASE_OPERAND, .meaning = entries};
        problem_add_phrase(s->phrased, part, said);
    }
}

void spec_note_rounding(spec *s, term rounded, const char *words, phrase_kind kind)
{
    const term_store *ts = s->terms;
    bool goes_by_sign = kind_of(ts, rounded) == TERM_ITE;
    for (uint32_t side = 1; s->phrased && side <= 1U + goes_by_sign; side++) {
        term t = goes_by_sign ? term_arg(ts, rounded, side) : rounded;
        t = kind_of(ts, t) == TERM_MUL ? term_arg(ts, t, 1) : t;
        if (kind_of(ts, t) == TERM_TO_INT ||
            (kind_of(ts, t) == TERM_INT_DIV && term_is_constant(ts, term_arg(ts, t, 1))))
            problem_add_phrase(s->phrased, t, (phrase){words, .kind = kind});
    }
}

void spec_note_bits(spec *s, symbolic result, const lexeme *first, const lexeme *end)
{
    term_store *ts = s->terms;
    term t = *result.parts;
    if (!s->phrased || term_is_leaf(ts, t) || kind_of(ts, t) == TERM_ITE)
        return;
    phrase said = problem_phrase(s->phrased, t);
    if (said.text) {
        problem_add_phrase(s->phrased, t, said);
        return;
    }
    said = (phrase){lexer_quote(&s->in, first, end), .is_mask = true, .kind = PHRASE_OPERAND};
    problem_add_phrase(s->phrased, t, said);
    term bits = term_is_bits_op(ts, t, BITS_TO_INT) ? term_arg(ts, t, 0)
                                                    : map_get(&s->builder->signed_bits_of, t);
    /* A shift has edges at its width, which is not the user's. */
    if (bits == MAP_NONE || kind_of(ts, bits) != TERM_BITS_OP || term_data(ts, bits) > BITS_XOR)
        return;
    problem_add_phrase(s->phrased, bits, said);
    problem_add_phrase(s->phrased, term_bits_to_int(ts, bits), said);
}

void spec_note_comparison(spec *s, term formula, const char *words, bool of_truths)
{
    term_store *ts = s->terms;
    term compared = s->builder->compared;
    if (!s->phrased)
        return;
    bool of_scalars = compared != TRUE_TERM && !of_truths;
    phrase said = {words, .kind = of_scalars ? PHRASE_COMPARISON : PHRASE_CONDITION,
                   .meaning = formula};
    problem_add_phrase(s->phrased, formula, said);
    problem_add_phrase(s->phrased, compared, said);
    bool negated = kind_of(ts, compared) == TERM_NOT;
    term whole = negated ? term_arg(ts, compared, 0) : compared;
    if (kind_of(ts, whole) != TERM_AND && kind_of(ts, whole) != TERM_OR)
        return;
    for (uint32_t i = 0; i < term_arity(ts, whole); i++)
        problem_add_phrase(s->phrased, term_signed(ts, term_arg(ts, whole, i), !negated), said);
}
