#include "analysis/conditions.h"

#include "analysis/conjuncts.h"

/* A wider disjunction is taken for a set of values. Asking that all its other members fail would
 * make each question large, and is seldom needed. */
enum { MAX_MASKING_DISJUNCTS = 16 };

static void list_operand(condition_walk *w, occurrence operand)
{
    vec_push(w->pool, &w->operands, operand);
}

/* An operand that applies and decides when its parent does. */
static occurrence operand_of(occurrence parent, term operand)
{
    parent.term = operand;
    parent.required = parent.in_set = false;
    return parent;
}

static occurrence provided(term_store *ts, occurrence at, term condition)
{
    at.decides = term_and(ts, at.decides, condition);
    at.premise = term_and(ts, at.premise, condition);
    return at;
}

static term *decides_of(occurrence *at)
{
    return &at->decides;
}

static term *premise_of(occurrence *at)
{
    return &at->premise;
}

/* Adds to a formula of each operand that those before it and those after it are neutral. The
 * operands share these two chains, so the size of all their formulas together is linear. */
static void require_neutral_siblings(condition_walk *w, bool neutral, term *(*of)(occurrence *))
{
    term_store *ts = w->terms;
    occurrence *operands = w->operands.items;
    for (uint32_t i = 1; i < w->operands.count; i++)
        *of(&operands[i]) =
            term_and(ts, *of(&operands[i - 1]), term_signed(ts, operands[i - 1].term, neutral));
    term after = TRUE_TERM;
    for (uint32_t i = w->operands.count; i-- > 0;) {
        *of(&operands[i]) = term_and(ts, *of(&operands[i]), after);
        after = term_and(ts, after, term_signed(ts, operands[i].term, neutral));
    }
}

static void open_connective(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    uint32_t arity = term_arity(ts, at.term);
    bool needs_all = is_conjunction(ts, with_sign(ts, at.term, !at.positive));
    bool is_choice = !needs_all && w->outcome == FORMULA_HOLDS;
    bool is_wide = arity > MAX_MASKING_DISJUNCTS;
    for (uint32_t i = 0; i < arity; i++) {
        occurrence operand = operand_of(at, term_arg(ts, at.term, i));
        operand.required = at.required && needs_all;
        operand.in_set = is_choice && is_wide;
        operand.depth += !needs_all;
        list_operand(w, operand);
    }
    bool neutral = kind_of(ts, at.term) == TERM_AND;
    if (w->outcome != (needs_all ? FORMULA_HOLDS : FORMULA_FAILS) && !(is_choice && is_wide))
        require_neutral_siblings(w, neutral, decides_of);
    if (w->outcome != FORMULA_VARIES && !needs_all && !is_wide)
        require_neutral_siblings(w, neutral, premise_of);
    if (is_choice)
        vec_each (chosen, &w->operands)
            chosen->decides =
                term_and(ts, term_signed(ts, chosen->term, at.positive), chosen->decides);
}

/* A two-sided operand, for the case that its being `helpful` is what helps the formula. */
static occurrence side_of(condition_walk *w, occurrence at, term operand, bool helpful)
{
    occurrence side = operand_of(at, operand);
    side.positive = helpful;
    side.two_sided = true;
    if (w->outcome == FORMULA_HOLDS)
        side.decides = term_and(w->terms, side.decides, term_signed(w->terms, operand, helpful));
    return side;
}

static void open_equivalence(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, at.term);
    for (uint32_t i = 0; i < 2; i++) {
        if (w->outcome == FORMULA_VARIES) {
            occurrence side = operand_of(at, args[i]);
            side.positive = true;
            list_operand(w, side);
            continue;
        }
        for (int helpful = true; helpful >= false; helpful--) {
            occurrence side = side_of(w, at, args[i], helpful);
            side.opposite = term_signed(ts, args[1 - i], helpful == at.positive);
            list_operand(w, provided(ts, side, side.opposite));
        }
    }
}

static void list_ite_condition(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, at.term);
    if (w->outcome == FORMULA_VARIES) {
        occurrence condition = operand_of(at, args[0]);
        condition.decides = term_and(ts, at.decides, term_xor(ts, args[1], args[2]));
        condition.positive = true;
        list_operand(w, condition);
        return;
    }
    for (uint32_t good = 1; good <= 2; good++) {
        occurrence condition = side_of(w, at, args[0], good == 1);
        term differ = term_and(ts, term_signed(ts, args[good], at.positive),
                               term_signed(ts, args[3 - good], !at.positive));
        condition.decides = term_and(ts, condition.decides, differ);
        list_operand(w, condition);
    }
}

/* The branches come last among the operands. */
static void open_ite(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, at.term);
    list_ite_condition(w, at);
    at.depth++;
    for (uint32_t i = 1; i <= 2; i++)
        list_operand(w, provided(ts, operand_of(at, args[i]), term_signed(ts, args[0], i == 1)));
}

static void list_operands(condition_walk *w, occurrence at)
{
    const term_store *ts = w->terms;
    term_kind kind = kind_of(ts, at.term);
    if (kind == TERM_NOT) {
        at.term = term_arg(ts, at.term, 0);
        at.positive = !at.positive;
        at.in_set = false;
        list_operand(w, at);
    } else if (kind == TERM_AND || kind == TERM_OR) {
        open_connective(w, at);
    } else if (kind == TERM_ITE) {
        open_ite(w, at);
    } else if (is_equivalence(ts, at.term)) {
        open_equivalence(w, at);
    }
}

void conditions_enter(condition_walk *w, occurrence inner)
{
    if (term_is_constant(w->terms, inner.term) ||
        term_map_has(&w->seen[inner.positive], inner.term))
        return;
    if (w->outcome != FORMULA_VARIES)
        term_map_set(w->pool, &w->seen[inner.positive], inner.term, 0);
    vec_push(w->pool, &w->stack, inner);
}

void conditions_start(condition_walk *w, term formula)
{
    conditions_enter(w, (occurrence){formula, TRUE_TERM, .positive = true, .required = true,
                                     .premise = TRUE_TERM});
}

bool conditions_next(condition_walk *w, occurrence *at)
{
    while (w->operands.count > 0)
        conditions_enter(w, vec_pop(&w->operands));
    if (w->stack.count == 0)
        return false;
    *at = vec_pop(&w->stack);
    list_operands(w, *at);
    env_charge(w->terms->env, 1 + w->operands.count);
    return true;
}

void conditions_forget(condition_walk *w)
{
    term_map_clear(&w->seen[false]);
    term_map_clear(&w->seen[true]);
}
