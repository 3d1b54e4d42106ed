#include "mbt/coverage.h"

#include "terms/build.h"

/* Shared subterms count once for each use, so a small term can have very many conditions. */
enum { MAX_CONDITIONS = 1 << 16 };

/* Pushes the operands of `and` or `or`, last first. One decides when the others are neutral. */
static void push_operands(pool *p, term_store *ts, condition_use parent, condition_use_vec *stack)
{
    uint32_t count = term_arity(ts, parent.condition);
    const term *args = term_args(ts, parent.condition);
    bool is_and = kind_of(ts, parent.condition) == TERM_AND;
    term others = parent.decides;
    uint32_t first = stack->count;
    for (uint32_t i = count; i-- > 0;) {
        vec_push(p, stack, (condition_use){args[i], others});
        others = term_and(ts, others, is_and ? args[i] : term_not(ts, args[i]));
    }
    others = TRUE_TERM;
    for (uint32_t i = 0; i < count; i++) {
        condition_use *use = &stack->items[first + count - 1 - i];
        use->decides = term_and(ts, others, use->decides);
        others = term_and(ts, others, is_and ? args[i] : term_not(ts, args[i]));
    }
}

void decision_conditions(pool *p, term_store *ts, term decision, condition_use_vec *uses)
{
    condition_use_vec stack = {0};
    vec_push(p, &stack, (condition_use){decision, TRUE_TERM});
    for (uint32_t found = 0; stack.count > 0;) {
        env_charge(ts->env, 1);
        condition_use use = vec_pop(&stack);
        term_kind kind = kind_of(ts, use.condition);
        const term *args = term_args(ts, use.condition);
        if (kind == TERM_NOT) {
            vec_push(p, &stack, (condition_use){args[0], use.decides});
        } else if (kind == TERM_AND || kind == TERM_OR) {
            push_operands(p, ts, use, &stack);
        } else if (kind == TERM_EQ && sort_of(ts, args[0]) == SORT_BOOL) {
            vec_push(p, &stack, (condition_use){args[1], use.decides});
            vec_push(p, &stack, (condition_use){args[0], use.decides});
        } else if (kind == TERM_ITE) {
            term selects[] = {term_xor(ts, args[1], args[2]), args[0], term_not(ts, args[0])};
            for (uint32_t i = 3; i-- > 0;)
                vec_push(p, &stack,
                         (condition_use){args[i], term_and(ts, use.decides, selects[i])});
        } else if (kind != TERM_BOOL) {
            if (++found > MAX_CONDITIONS)
                env_fail(ts->env, FAILURE_LIMIT, "a decision has over %d conditions",
                         MAX_CONDITIONS);
            vec_push(p, uses, use);
        }
    }
    vec_free(p, &stack);
}
