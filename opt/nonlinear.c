/* Checks of problems with products, in which branch and prune and the solver take turns.
 *
 * The solver sees a product as a linear relaxation, which suits sums of many. Where few variables
 * are multiplied and rounded, the best row is a matter of divisibility, and halving ranges finds
 * and proves it far sooner. The one that answered last goes first, and gets the longer turns.
 */
#include "opt/internal.h"

enum {
    FREE_TICKS = 20000,   /* in the first turn, beside */
    TICKS_PER_TERM = 100, /* these; each round doubles them */
    MOST_LUCK = 3,        /* one turn can be 2 to this power times as long as the other */
    LAST_TURN = 1 << 24,  /* of branch and prune, once the solver has given up */
};

static bool is_product(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_MUL)
        return kind_of(ts, term_arg(ts, t, 0)) != TERM_NUMBER;
    return (kind == TERM_DIV || kind == TERM_INT_DIV || kind == TERM_MOD) &&
           kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER;
}

static bool has_product(walker *w, const term_vec *formulas)
{
    bool found = false;
    for (uint32_t i = 0; i < formulas->count && !found; i++) {
        walker_add(w, formulas->items[i]);
        for (term t; (t = walker_next(w)) != NO_TERM;)
            found |= is_product(w->terms, t);
    }
    return found;
}

bool optimizer_has_products(optimizer *o)
{
    walker_forget(&o->walker);
    return has_product(&o->walker, solver_assertions(o->solver)) ||
           has_product(&o->walker, &o->assumed);
}

/* The turn of a method, which is shorter if its luck has been bad. */
static work_quota turn_of(const optimizer *o, work_quota allowed, uint64_t ticks, int luck)
{
    return quota_tighter(allowed, quota_of(o->env, luck < 0 ? ticks >> -luck : ticks));
}

static answer note_winner(optimizer *o, answer result, int change)
{
    if (result != ANSWER_UNKNOWN && o->pruning_luck != change * MOST_LUCK)
        o->pruning_luck += change;
    return result;
}

answer optimizer_take_turns(optimizer *o, const optimizer_question *q, work_quota allowed)
{
    uint64_t first = FREE_TICKS + (uint64_t)TICKS_PER_TERM * terms_count(o->terms);
    bool prunes = o->pruning_luck >= 0, is_stuck = false;
    for (uint32_t turns = 0; !is_stuck; turns++, prunes = !prunes) {
        if (quota_is_spent(o->env, allowed) || optimizer_must_stop(o))
            return ANSWER_UNKNOWN;
        int own = prunes ? 1 : -1;
        work_quota turn = turn_of(o, allowed, first << turns / 2, own * o->pruning_luck);
        answer result =
            prunes ? propagation_search(o, q, turn, &is_stuck) : optimizer_call_solver(o, q, turn);
        if (result != ANSWER_UNKNOWN)
            return note_winner(o, result, own);
        if (!prunes && !quota_is_spent(o->env, turn))
            return note_winner(
                o, propagation_search(o, q, turn_of(o, allowed, LAST_TURN, 0), &is_stuck), 1);
    }
    return optimizer_call_solver(o, q, allowed);
}
