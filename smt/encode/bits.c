/* From bit-vectors to gates and clauses, and their ties to the other theories.
 *
 * A bit-vector that a function, an array or a datatype takes or gives is a node of the e-graph as
 * well. An equation between two such terms is known to both sides. Where the e-graph merges two of
 * them for another reason, their equation is made once a candidate gives them different bits.
 */
#include "base/num_bits.h"
#include "checkers/formulas/formulas.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"

#include <assert.h>

static bit_solver *bits_of(engine *e)
{
    if (e->bits)
        return e->bits;
    bit_solver *b = e->bits = pool_make(e->pool, bit_solver);
    blaster_init(&b->blaster, e->pool, e->terms, (uint64_t)e->env->options.bits_eager);
    b->encoder = (net_encoder){.pool = e->pool, .core = e->core, .nets = &b->blaster.nets};
    b->blaster.encoder = &b->encoder;
    for (uint32_t i = 0; i < e->scopes.count; i++)
        push_bits(e);
    return b;
}

void push_bits(engine *e)
{
    blaster_push(&e->bits->blaster);
    vec_push(e->pool, &e->bits->scopes, e->bits->encoder.encoded.count);
}

void pop_bits(engine *e)
{
    net_forget_literals(&e->bits->encoder, vec_pop(&e->bits->scopes));
    blaster_pop(&e->bits->blaster);
}

/* ---- Foreign terms ---- */

/* Encoding the formula now would start a second walk inside this one. */
static void bind_formula(engine *e, term formula, net input)
{
    literal l = known_literal(e, formula);
    if (!literal_exists(l)) {
        l = literal_of(sat_new_var(e->core));
        if (kind_of(e->terms, formula) == TERM_VAR) {
            note_variable(e, formula);
            scoped_set(e->pool, &e->literals, formula, l.code);
            trace_atom(e, formula, l);
        } else {
            vec_push(e->pool, &e->pending_foreign, formula);
        }
    }
    net_bind(&e->bits->encoder, input, l);
}

const net *encode_bus(engine *e, term t)
{
    blaster *b = &bits_of(e)->blaster;
    const net *bus = blast(b, t);
    e->env->counters.bits_buses++;
    vec_each (foreign, &b->foreign) {
        if (sort_of(e->terms, *foreign) == SORT_BOOL)
            bind_formula(e, *foreign, *blast(b, *foreign));
        else if (kind_of(e->terms, *foreign) == TERM_VAR)
            note_variable(e, *foreign);
        else
            vec_push(e->pool, &e->pending_foreign, *foreign);
    }
    b->foreign.count = 0;
    return bus;
}

static term power_of_two(engine *e, uint32_t exponent)
{
    arena_mark before = arena_here(&e->values);
    term power = term_number(e->terms, SORT_INT, num_shift_left(&e->values, NUM_ONE, exponent));
    arena_rewind(&e->values, before);
    return power;
}

/* The number that the bits spell, as a sum for arithmetic. */
static term weighted_bits(engine *e, term t)
{
    term_store *ts = e->terms;
    term_vec addends = {0};
    term zero = term_int(ts, 0), one = term_int(ts, 1);
    for (uint32_t i = 0; i < term_width(ts, t); i++) {
        term digit = term_ite(ts, term_bit_is_set(ts, t, i), one, zero);
        vec_push(e->pool, &addends, term_mul(ts, power_of_two(e, i), digit));
    }
    term sum = term_sum(ts, addends.items, addends.count);
    vec_free(e->pool, &addends);
    return sum;
}

void define_number_of_bits(engine *e, term leaf)
{
    term sum = weighted_bits(e, term_arg(e->terms, leaf, 0));
    assert(rewrite_keeps_value(e->terms, leaf, sum));
    encode_fact(e, term_eq(e->terms, leaf, sum), LITERAL_TRUE);
}

void define_foreign(engine *e, term t)
{
    term_store *ts = e->terms;
    if (sort_of(ts, t) == SORT_BOOL) {
        literal input = net_literal(&e->bits->encoder, *encode_bus(e, t));
        gates_equate(&e->gates, input, encode_formula(e, t));
    } else if (term_is_bits_op(ts, t, BITS_FROM_INT)) {
        term modulus = power_of_two(e, term_width(ts, t));
        term rest = term_divide(ts, TERM_MOD, term_arg(ts, t, 0), modulus);
        term sum = weighted_bits(e, t);
        assert(rewrite_keeps_value(ts, rest, sum));
        encode_fact(e, term_eq(ts, rest, sum), LITERAL_TRUE);
    } else {
        encode_node(e, t);
    }
}

/* ---- Formulas ---- */

/* Without arithmetic, connectives are gates too, since the conditions of `ite`s share them. */
bool suits_bits(const engine *e, term formula)
{
    const term_store *ts = e->terms;
    if (term_compares_bits(ts, formula))
        return true;
    if (!e->simplifier.has_met_bits || e->simplifier.has_met_numbers)
        return false;
    if (kind_of(ts, formula) == TERM_EQ)
        return sort_of(ts, term_arg(ts, formula, 0)) == SORT_BOOL;
    return operator_of(ts, formula)->role == OPERATOR_CONNECTIVE;
}

literal encode_bits_formula(engine *e, term formula)
{
    net output = *encode_bus(e, formula);
    if (kind_of(e->terms, formula) == TERM_EQ && term_compares_bits(e->terms, formula)) {
        vec_push(e->pool, &e->equations, formula);
        scoped_set(e->pool, &e->measured, formula, 0);
    }
    return net_literal(&e->bits->encoder, output);
}

void require_bits_formula(engine *e, signed_term fact, literal guard)
{
    net output = net_not_if(*encode_bus(e, fact >> 1), fact & 1);
    net_require(&e->bits->encoder, output, guard);
}

/* ---- Candidates ---- */

num candidate_bits(engine *e, term t)
{
    if (!e->bits || !is_blasted(&e->bits->blaster, t))
        return NUM_ZERO;
    return blasted_value(&e->bits->blaster, &e->bits->encoder, &e->values, t);
}

void check_bit_classes(engine *e)
{
    for (enode n = 0; n < egraph_size(e->graph); n++) {
        term member = egraph_term(e->graph, n);
        term root = egraph_term(e->graph, egraph_root(e->graph, n));
        if (member != root && term_width(e->terms, member) > 0 &&
            !num_equal(candidate_bits(e, member), candidate_value(e, root).number))
            request_split(e, term_eq(e->terms, member, root));
    }
}

void check_postponed(engine *e)
{
    list_wrong_terms(&e->bits->blaster, &e->bits->encoder, &e->values, &e->pending_circuits);
}

void complete_circuit(engine *e, term postponed)
{
    net_require(&e->bits->encoder, blaster_complete(&e->bits->blaster, postponed), LITERAL_TRUE);
}
