#include "opt/projection/witness.h"

#include "analysis/conjuncts.h"
#include "base/num_bits.h"
#include "opt/internal.h"
#include "terms/bitvectors.h"

/* Each equation that is used rewrites the whole formula. */
enum { MAX_EQUATIONS = 16, MAX_CONJUNCTS = 1024 };

typedef struct {
    pool *pool;
    term_store *terms;
    term variable; /* of the subject */
    substitution rewrite;
} witness_maker;

static bool is_other_variable(const witness_maker *w, term t)
{
    return kind_of(w->terms, t) == TERM_VAR && t != w->variable;
}

/* Binds a variable so that `side` equals `other`, if one can be had by undoing one operator. */
static bool solve_side(witness_maker *w, term side, term other)
{
    term_store *ts = w->terms;
    if (is_other_variable(w, side) && sort_of(ts, side) == sort_of(ts, other)) {
        substitution_bind(&w->rewrite, side, other);
        return true;
    }
    bool is_xor = term_is_bits_op(ts, side, BITS_XOR);
    bool is_difference = term_is_bits_op(ts, side, BITS_SUB);
    if (!is_xor && !is_difference && !term_is_bits_op(ts, side, BITS_ADD))
        return false;
    uint32_t at = is_other_variable(w, term_arg(ts, side, 1));
    term unknown = term_arg(ts, side, at), rest = term_arg(ts, side, 1 - at);
    if (!is_other_variable(w, unknown))
        return false;
    bits_op inverse = is_xor ? BITS_XOR : is_difference && at == 0 ? BITS_ADD : BITS_SUB;
    substitution_bind(&w->rewrite, unknown,
                      is_difference && at == 1 ? term_bits_op(ts, BITS_SUB, rest, other)
                                               : term_bits_op(ts, inverse, other, rest));
    return true;
}

static term use_equations(witness_maker *w, term formula)
{
    term_store *ts = w->terms;
    term_vec parts = {0};
    gather_operands(w->pool, ts, formula, TERM_AND, MAX_CONJUNCTS, &parts);
    for (uint32_t i = 0, used = 0; i < parts.count && used < MAX_EQUATIONS; i++) {
        if (kind_of(ts, parts.items[i]) != TERM_EQ)
            continue;
        const term *sides = term_args(ts, parts.items[i]);
        substitution_clear(&w->rewrite);
        if (!solve_side(w, sides[0], sides[1]) && !solve_side(w, sides[1], sides[0]))
            continue;
        used++;
        formula = substitute(&w->rewrite, formula);
        vec_each (part, &parts)
            *part = substitute(&w->rewrite, *part);
    }
    return formula;
}

/* NO_TERM if the formula applies a function, since a term cannot stand for one. */
static term use_values(witness_maker *w, model *m, term formula)
{
    term_store *ts = w->terms;
    walker subterms = walker_in(w->pool, ts);
    substitution_clear(&w->rewrite);
    walker_add(&subterms, formula);
    for (term t; (t = walker_next(&subterms)) != NO_TERM;) {
        if (kind_of(ts, t) == TERM_APPLY)
            return NO_TERM;
        if (is_other_variable(w, t))
            substitution_bind(&w->rewrite, t, value_to_term(ts, sort_of(ts, t), model_eval(m, t)));
    }
    return substitute(&w->rewrite, formula);
}

/* A search among the values past `start`. */
typedef struct {
    optimizer *optimizer;
    term subject;
    num start;
    bool upwards;
} ray_search;

/* Finds the nearest value for which the formula holds. */
static answer find_nearest(ray_search *s, term formula, num *nearest)
{
    optimizer *o = s->optimizer;
    term behind = (s->upwards ? term_at_most : term_at_least)(o->terms, s->subject, s->start);
    term wanted = term_and(o->terms, term_not(o->terms, behind), formula);
    o->assumed.count = 0;
    answer found = optimizer_move_to(o, wanted);
    if (found != ANSWER_SAT)
        return found;
    optimizer_keep(o, wanted);
    optimum end = optimizer_extreme(o, s->subject, !s->upwards);
    *nearest = end.value;
    return end.kind == OPTIMUM_ATTAINED ? ANSWER_SAT : ANSWER_UNKNOWN;
}

/* Where a run that never fails ends: with the last such value of a bit-vector, or nowhere. */
static end_kind last_in_step(const ray_search *s, num stride, num *last)
{
    optimizer *o = s->optimizer;
    arena *a = &o->numbers;
    if (!term_is_bits_op(o->terms, s->subject, BITS_TO_INT))
        return END_INFINITE;
    *last = num_mod(a, s->start, stride);
    if (s->upwards) {
        num ones =
            num_wrap(a, NUM_MINUS_ONE, term_width(o->terms, term_arg(o->terms, s->subject, 0)));
        *last = num_sub(a, ones, num_mod(a, num_sub(a, ones, s->start), stride));
    }
    return END_CLOSED;
}

/* The distance to the next possible value is taken for the stride. */
static strided_interval follow_run(ray_search *s, term holds)
{
    term_store *ts = s->optimizer->terms;
    arena *a = &s->optimizer->numbers;
    strided_interval run = {.range = {.low = s->start, .high = s->start}, .phase = s->start};
    num next, last = NUM_ZERO;
    if (find_nearest(s, holds, &next) != ANSWER_SAT)
        return run;
    num step = num_sub(a, next, s->start), stride = num_abs(a, step);
    term in_step = term_in_step(ts, s->subject, stride, num_mod(a, s->start, stride));
    answer fails = find_nearest(s, term_and(ts, in_step, term_not(ts, holds)), &last);
    end_kind end = END_CLOSED;
    if (fails == ANSWER_UNSAT)
        end = last_in_step(s, stride, &last);
    else
        last = fails == ANSWER_SAT ? num_sub(a, last, step) : next;
    run.stride = stride;
    run.range = s->upwards ? (interval){s->start, last, END_CLOSED, end}
                           : (interval){last, s->start, end, END_CLOSED};
    return run;
}

strided_interval witnessed_run(pool *p, model *m, const term_vec *formulas, term subject,
                               bool upwards, uint64_t ticks)
{
    term_store *ts = m->terms;
    bool is_measure = term_is_bits_op(ts, subject, BITS_TO_INT);
    witness_maker w = {p, ts, is_measure ? term_arg(ts, subject, 0) : subject,
                       substitution_in(p, ts)};
    num start = model_number(m, subject);
    term holds =
        use_values(&w, m, use_equations(&w, term_all(ts, formulas->items, formulas->count)));
    if (holds == NO_TERM)
        return (strided_interval){.range = {.low = start, .high = start}};
    ray_search s = {optimizer_new(p, ts), subject, start, upwards};
    optimizer_start_at(s.optimizer, solver_new(p, ts), NULL, 0, model_new(p, ts));
    s.optimizer->quota = quota_of(ts->env, ticks);
    return follow_run(&s, holds);
}
