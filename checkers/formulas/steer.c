/* Steering goes down from a term to its variables. At each operator it picks an operand, and works
 * out what that would have to be (compare Niemetz, Preiner and Biere, 2016). */
#include "base/num_bits.h"
#include "checkers/formulas/point.h"
#include "terms/bitvectors.h"

#ifndef NDEBUG

void point_want(claim_point *p, term t, value wanted)
{
    vec_push(p->pool, &p->goals, (steering_goal){t, wanted});
}

uint32_t point_pick_operand(claim_point *p, term t)
{
    uint32_t arity = term_arity(p->terms, t), at = point_choose(p, arity);
    for (uint32_t i = 0; i < arity && term_is_constant(p->terms, term_arg(p->terms, t, at)); i++)
        at = (at + 1) % arity;
    return at;
}

/* The nearest number of the term's sort, on one side or the other. */
static void want_number(claim_point *p, term t, num n)
{
    uint32_t width = term_width(p->terms, t);
    if (sort_of(p->terms, t) != SORT_REAL)
        n = rng_flip(&p->random) ? num_floor(&p->values, n) : num_ceil(&p->values, n);
    point_want(p, t, value_number(width > 0 ? num_wrap(&p->values, n, width) : n));
}

static void want_any(claim_point *p, term t)
{
    point_want(p, t, point_draw_value(p, sort_of(p->terms, t)));
}

static num number_at(claim_point *p, term t, uint32_t operand)
{
    return point_value(p, term_arg(p->terms, t, operand)).number;
}

/* ---- Formulas ---- */

static void steer_connective(claim_point *p, term t, value wanted)
{
    const term *args = term_args(p->terms, t);
    if (wanted.index != (kind_of(p->terms, t) == TERM_AND)) {
        point_want(p, args[point_pick_operand(p, t)], wanted);
        return;
    }
    for (uint32_t i = term_arity(p->terms, t); i-- > 0;)
        point_want(p, args[i], wanted);
}

static void steer_choice(claim_point *p, term t, value wanted)
{
    const term *args = term_args(p->terms, t);
    bool holds = model_holds(p->model, args[0]);
    value taken = model_eval(p->model, args[holds ? 1 : 2]);
    bool is_fixed =
        term_is_constant(p->terms, args[holds ? 1 : 2]) && !value_equal(&p->values, taken, wanted);
    if (is_fixed || rng_flip(&p->random))
        holds = !holds;
    point_want(p, args[holds ? 1 : 2], wanted);
    point_want(p, args[0], value_bool(holds));
}

/* Mostly the least step, since a fault in a comparison shows at its edge. */
static num draw_gap(claim_point *p, term side, bool is_strict)
{
    if (point_choose(p, 3) == 0)
        return num_of(1 + point_choose(p, 8));
    if (!is_strict)
        return NUM_ZERO;
    return sort_of(p->terms, side) == SORT_REAL ? num_fraction(&p->values, 1, 64) : NUM_ONE;
}

static void steer_order(claim_point *p, term t, bool holds)
{
    uint32_t i = point_pick_operand(p, t);
    term side = term_arg(p->terms, t, i);
    num gap = draw_gap(p, side, !holds), other = number_at(p, t, 1 - i);
    bool is_lesser = (i == 0) == holds;
    want_number(p, side, (is_lesser ? num_sub : num_add)(&p->values, other, gap));
}

static void steer_equation(claim_point *p, term t, bool holds)
{
    uint32_t i = point_pick_operand(p, t);
    term side = term_arg(p->terms, t, i);
    value other = point_value(p, term_arg(p->terms, t, i == 0 ? 1 : 0));
    if (other.kind == VALUE_NUMBER) {
        num gap = holds ? NUM_ZERO : draw_gap(p, side, true);
        want_number(p, side,
                    (rng_flip(&p->random) ? num_sub : num_add)(&p->values, other.number, gap));
    } else if (other.kind == VALUE_BOOL) {
        point_want(p, side, value_bool(other.index == holds));
    } else if (holds) {
        point_want(p, side, other);
    } else {
        want_any(p, side);
    }
}

/* ---- Numbers ---- */

static void steer_arithmetic(claim_point *p, term t, num wanted)
{
    arena *a = &p->values;
    uint32_t i = point_pick_operand(p, t);
    term operand = term_arg(p->terms, t, i);
    num other = number_at(p, t, i == 0 ? term_arity(p->terms, t) - 1 : 0);
    num lacking = num_sub(a, wanted, point_value(p, t).number);
    term_kind kind = kind_of(p->terms, t);
    if (kind == TERM_MUL && !num_is_zero(other))
        want_number(p, operand, num_div(a, wanted, other));
    else if (kind == TERM_MUL || (i == 1 && kind != TERM_ADD))
        want_any(p, operand);
    else if (kind == TERM_DIV || kind == TERM_INT_DIV)
        want_number(p, operand, num_mul(a, wanted, other));
    else
        want_number(p, operand, num_add(a, number_at(p, t, i), lacking));
}

static void steer_concatenation(claim_point *p, term t, num wanted)
{
    for (uint32_t i = term_arity(p->terms, t); i-- > 0;) {
        term part = term_arg(p->terms, t, i);
        want_number(p, part, wanted);
        wanted = num_shift_right(&p->values, wanted, term_width(p->terms, part));
    }
}

static void steer_word(claim_point *p, term t, num wanted)
{
    arena *a = &p->values;
    uint32_t i = point_pick_operand(p, t), data = term_data(p->terms, t);
    term operand = term_arg(p->terms, t, i);
    num now = number_at(p, t, i), result = point_value(p, t).number;
    num lacking = num_sub(a, wanted, result), wrong = num_bit_xor(a, wanted, result);
    if (kind_of(p->terms, t) == TERM_EXTRACT)
        want_number(p, operand, num_bit_xor(a, now, num_shift_left(a, wrong, data)));
    else if (data == BITS_CONCAT)
        steer_concatenation(p, t, wanted);
    else if (data <= BITS_XOR || data == BITS_NOT)
        want_number(p, operand, num_bit_xor(a, now, wrong));
    else if (data == BITS_NEG || (data == BITS_SUB && i == 1))
        want_number(p, operand, num_sub(a, now, lacking));
    else if (data <= BITS_SUB || data > BITS_CONCAT)
        want_number(p, operand, num_add(a, now, lacking));
    else
        want_any(p, operand);
}

/* ---- Arrays ---- */

/* Two indices are seldom equal by chance, so the read is led to one of the stores below it. */
static void steer_read(claim_point *p, term t, value wanted)
{
    const term_store *ts = p->terms;
    term index = term_arg(ts, t, 1), store = NO_TERM;
    uint32_t count = 1;
    for (term a = term_arg(ts, t, 0); kind_of(ts, a) == TERM_STORE; a = term_arg(ts, a, 0))
        if (point_choose(p, ++count) == 0)
            store = a;
    env_charge(p->pool->env, count);
    if (store == NO_TERM) {
        want_any(p, term_arg(ts, t, point_pick_operand(p, t)));
        return;
    }
    term written = term_arg(ts, store, 1);
    point_want(p, term_arg(ts, store, 2), wanted);
    if (term_is_constant(ts, index))
        point_want(p, written, point_value(p, index));
    else
        point_want(p, index, point_value(p, written));
}

/* ---- Any term ---- */

static void steer_one_step(claim_point *p, term t, value wanted)
{
    term_store *ts = p->terms;
    switch (kind_of(ts, t)) {
    case TERM_VAR:
        model_set(p->model, t, wanted);
        compute_skolems(p->claim, p->model);
        break;
    case TERM_NOT:
        point_want(p, term_arg(ts, t, 0), value_bool(!wanted.index));
        break;
    case TERM_AND:
    case TERM_OR:
        steer_connective(p, t, wanted);
        break;
    case TERM_ITE:
        steer_choice(p, t, wanted);
        break;
    case TERM_EQ:
    case TERM_DISTINCT:
        steer_equation(p, t, wanted.index == (kind_of(ts, t) == TERM_EQ));
        break;
    case TERM_LE:
        steer_order(p, t, wanted.index);
        break;
    case TERM_SELECT:
        steer_read(p, t, wanted);
        break;
    case TERM_STRING_OP:
        steer_string_operator(p, t, wanted);
        break;
    default:
        if (term_compares_bits(ts, t))
            steer_order(p, t, wanted.index);
        else if (operator_of(ts, t)->theory == THEORY_BITVECTORS)
            steer_word(p, t, wanted.number);
        else if (operator_of(ts, t)->theory == THEORY_ARITHMETIC)
            steer_arithmetic(p, t, wanted.number);
        else if (term_arity(ts, t) > 0)
            want_any(p, term_arg(ts, t, point_pick_operand(p, t)));
    }
}

/* A membership is steered even where it holds, so that later steps keep it. */
static bool needs_step(claim_point *p, steering_goal goal)
{
    const term_store *ts = p->terms;
    if (term_is_constant(ts, goal.term) || sort_of(ts, goal.term) == SORT_REGEX)
        return false;
    term atom = kind_of(ts, goal.term) == TERM_NOT ? term_arg(ts, goal.term, 0) : goal.term;
    return (kind_of(ts, atom) == TERM_STRING_OP && term_data(ts, atom) == STRING_IN_REGEX) ||
           !value_equal(&p->values, model_eval(p->model, goal.term), goal.wanted);
}

void point_steer(claim_point *p, term t, value wanted)
{
    enum { MOST_STEPS = 100 };
    p->goals.count = 0;
    point_want(p, t, wanted);
    for (uint32_t steps = 0; p->goals.count > 0 && steps < MOST_STEPS; steps++) {
        steering_goal goal = vec_pop(&p->goals);
        env_charge(p->pool->env, 8);
        if (needs_step(p, goal))
            steer_one_step(p, goal.term, goal.wanted);
    }
}

#endif
