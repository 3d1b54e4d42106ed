/* Rows of the even mode: the choices in the order of their declarations, and then the values. */
#include "sampler/construct/construction.h"

enum { SEARCHES_PER_ROW = 3 }; /* of the full patience, that pins may cost on average */

/* With its input held still, an impossible case soon leaves the search no move. */
static bool try_case(construction *c, const row_choice *choice, const sls_wire *wanted)
{
    sls *s = c->search;
    num n = wanted->set.items->low;
    bool has_input =
        choice->input != NO_SLS_ID && set_holds(sls_node_at(s->graph, choice->input)->reach, n);
    if (!has_input)
        return try_demand(c, *wanted, row_patience(c));
    if (!sls_holds(s, wanted) || !num_equal(sls_number(s, choice->input), n))
        save_row(c);
    sls_pin(s, choice->input, value_number(n));
    s->inputs[choice->input].is_pinned = demand_or_restore(c, *wanted, row_patience(c));
    return s->inputs[choice->input].is_pinned;
}

/* Pins one of the cases that the choices before it leave, each as likely as another. Returns the
 * hash of the cases so far. */
static uint64_t pin_a_case(construction *c, const row_choice *choice, uint64_t earlier)
{
    sls *s = c->search;
    c->untried.count = 0;
    for (uint32_t i = 0; i < choice->count; i++)
        vec_push(s->pool, &c->untried, i);
    sls_demand(s, choice->cases->in_use);
    while (c->untried.count > 0) {
        uint32_t *picked = &c->untried.items[rng_below(s->random, c->untried.count)];
        const sls_wire *condition = &choice->cases[*picked].condition;
        uint64_t run = hash_mix(earlier, map_pair(condition->node, *picked));
        uint32_t failures = map_get(&c->impossible, run) + 1;
        if ((failures < ROW_ATTEMPTS || sls_holds(s, condition)) && try_case(c, choice, condition))
            return run;
        map_put(s->pool, &c->impossible, run, failures);
        *picked = vec_pop(&c->untried);
    }
    return earlier;
}

/* Where many choices rule each other's cases out, as in a permutation, most tries fail. The later
 * choices then stay as the search left them. */
void make_even_row(construction *c)
{
    uint64_t run = 1;
    construct_any_row(c);
    c->spare_work += SEARCHES_PER_ROW * (int64_t)row_patience(c);
    vec_each (choice, &c->goals.choices) {
        uint64_t start = c->search->work;
        if (sls_holds(c->search, &choice->cases->in_use))
            run = pin_a_case(c, choice, run);
        c->spare_work -= (int64_t)(c->search->work - start);
        if (c->spare_work < 0)
            break;
    }
    loosen_row(c, true);
    sls_retract(c->search, c->need_count);
    for (uint32_t i = 0; i < c->search->graph->inputs.count; i++)
        c->search->inputs[i].is_pinned = false;
}
