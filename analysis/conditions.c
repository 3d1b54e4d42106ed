#include "analysis/conditions.h"

#include "analysis/conjuncts.h"

/* A wider disjunction is taken for a set of values. Asking that all its other members fail would
 * make each question large, and is seldom needed. */
enum { MAX_MASKING_DISJUNCTS = 16 };

static void list_operand(condition_walk *w, occurrence operand)
{
    vec_push(w->pool, &w->operands, operand);
}

/* An operand decides when those before it and those after it are neutral. The operands share these
 * two chains, so the size of all their formulas together is linear. */
static void require_neutral_siblings(condition_walk *w, bool neutral)
{
    term_store *ts = w->terms;
    occurrence *operands = w->operands.items;
    for (uint32_t i = 1; i < w->operands.count; i++)
        operands[i].decides =
            term_and(ts, operands[i - 1].decides, term_signed(ts, operands[i - 1].term, neutral));
    term after = TRUE_TERM;
    for (uint32_t i = w->operands.count; i-- > 0;) {
        operands[i].decides = term_and(ts, operands[i].decides, after);
        after = term_and(ts, after, term_signed(ts, operands[i].term, neutral));
    }
}

static void open_connective(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    uint32_t arity = term_arity(ts, at.term);
    bool needs_all = is_conjunction(ts, with_sign(ts, at.term, !at.positive));
    bool is_choice = !needs_all && w->outcome == FORMULA_HOLDS;
    bool is_set = is_choice && arity > MAX_MASKING_DISJUNCTS;
    for (uint32_t i = 0; i < arity; i++)
        list_operand(w, (occurrence){term_arg(ts, at.term, i), at.decides, at.positive,
                                     at.required && needs_all, is_set, at.depth + !needs_all});
    if (w->outcome != (needs_all ? FORMULA_HOLDS : FORMULA_FAILS) && !is_set)
        require_neutral_siblings(w, kind_of(ts, at.term) == TERM_AND);
    if (is_choice)
        vec_each (chosen, &w->operands)
            chosen->decides =
                term_and(ts, term_signed(ts, chosen->term, at.positive), chosen->decides);
}

/* The branches come last among the operands. */
static void open_ite(condition_walk *w, occurrence at)
{
    term_store *ts = w->terms;
    const term *args = term_args(ts, at.term);
    term matters = w->outcome == FORMULA_VARIES ? term_xor(ts, args[1], args[2]) : TRUE_TERM;
    if (w->outcome != FORMULA_FAILS)
        list_operand(w, (occurrence){args[0], term_and(ts, at.decides, matters), .positive = true,
                                     .depth = at.depth});
    for (uint32_t i = 1; i <= 2; i++) {
        term taken = term_and(ts, at.decides, term_signed(ts, args[0], i == 1));
        list_operand(w, (occurrence){args[i], taken, at.positive, .depth = at.depth + 1});
    }
}

static void list_operands(condition_walk *w, occurrence at)
{
    const term_store *ts = w->terms;
    term_kind kind = kind_of(ts, at.term);
    const term *args = term_args(ts, at.term);
    bool is_equivalence = kind == TERM_EQ && sort_of(ts, args[0]) == SORT_BOOL;
    w->operands.count = 0;
    if (kind == TERM_NOT) {
        list_operand(w,
                     (occurrence){args[0], at.decides, !at.positive, at.required, false, at.depth});
    } else if (kind == TERM_AND || kind == TERM_OR) {
        open_connective(w, at);
    } else if (kind == TERM_ITE) {
        open_ite(w, at);
    } else if (w->outcome == FORMULA_HOLDS || (w->outcome == FORMULA_VARIES && is_equivalence)) {
        for (uint32_t i = 0; i < term_arity(ts, at.term); i++)
            list_operand(w, (occurrence){args[i], at.decides, .positive = true, .depth = at.depth});
    }
}

static void visit_later(condition_walk *w, occurrence at)
{
    if (term_is_constant(w->terms, at.term) || term_map_has(&w->seen[at.positive], at.term))
        return;
    if (w->outcome != FORMULA_VARIES)
        term_map_set(w->pool, &w->seen[at.positive], at.term, 0);
    vec_push(w->pool, &w->stack, at);
}

void conditions_start(condition_walk *w, term formula)
{
    visit_later(w, (occurrence){formula, TRUE_TERM, .positive = true, .required = true});
}

bool conditions_next(condition_walk *w, occurrence *at)
{
    if (w->stack.count == 0)
        return false;
    *at = vec_pop(&w->stack);
    list_operands(w, *at);
    env_charge(w->terms->env, 1 + w->operands.count);
    for (uint32_t i = w->operands.count; i-- > 0;)
        visit_later(w, w->operands.items[i]);
    return true;
}

void conditions_forget(condition_walk *w)
{
    term_map_clear(&w->seen[false]);
    term_map_clear(&w->seen[true]);
}
