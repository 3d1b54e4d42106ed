/* Rows of the even mode: the choices in the order of their declarations, and then the values. */
#include "sampler/construct/construction.h"

enum { SEARCHES_PER_ROW = 3 }; /* of the full patience, that pins may cost on average */

#define KNOWN_POSSIBLE (MAP_NONE - 1)

/* Mends the row, and then starts afresh up to so many times. The case stays demanded if it is met.
 * With its input held still, an impossible case soon leaves the search no move. */
static bool try_case(construction *c, const row_choice *choice, const sls_wire *wanted,
                     uint32_t restarts)
{
    sls *s = c->search;
    num n = wanted->set.items->low;
    bool has_input = choice->input != NO_SLS_ID && !sls_is_fixed(s, choice->input) &&
                     set_holds(sls_node_at(s->graph, choice->input)->reach, n);
    if (!sls_holds(s, wanted) || (has_input && !num_equal(sls_number(s, choice->input), n)))
        save_row(c);
    if (has_input)
        sls_pin(s, choice->input, value_number(n));
    sls_demand(s, *wanted);
    bool is_met = sls_search(s, row_patience(c));
    for (uint32_t i = 0; i < restarts && !is_met; i++)
        is_met = search_afresh(c, NULL, row_patience(c) << i, i % 2 == 1);
    if (is_met)
        return true;
    if (has_input)
        s->inputs[choice->input].is_pinned = false;
    sls_retract(s, s->constraints.count - 1);
    sls_restore_inputs(s, c->saved);
    return false;
}

/* A run of cases that has been met once is worth much work, and one that has often failed none. */
static bool pursue_case(construction *c, const row_choice *choice, const sls_wire *wanted,
                        uint64_t run)
{
    uint32_t record = map_get(&c->failures_of, run);
    bool is_possible = record == KNOWN_POSSIBLE || sls_holds(c->search, wanted);
    uint32_t failures = is_possible || record == MAP_NONE ? 0 : record;
    if (failures == ROW_ATTEMPTS)
        return false;
    bool is_met = try_case(c, choice, wanted, is_possible ? ROW_ATTEMPTS : failures);
    map_put(c->search->pool, &c->failures_of, run,
            is_met || is_possible ? KNOWN_POSSIBLE : failures + 1);
    return is_met;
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
        if (pursue_case(c, choice, condition, run))
            return run;
        *picked = vec_pop(&c->untried);
    }
    return earlier;
}

static bool is_to_be_evened(const construction *c, const row_choice *choice, uint32_t others_one_in)
{
    const sls *s = c->search;
    return choice->is_column && !s->cells[choice->cases->condition.node].is_decided &&
           sls_holds(s, &choice->cases->in_use) &&
           (choice->is_shape || others_one_in <= 1 || rng_below(s->random, others_one_in) == 0);
}

/* Where many choices rule each other's cases out, as in a permutation, most tries fail. The later
 * choices then stay as the search left them. */
void even_out_choices(construction *c, uint32_t others_one_in)
{
    uint64_t run = 1;
    c->spare_work += SEARCHES_PER_ROW * (int64_t)row_patience(c);
    vec_each (choice, &c->goals.choices) {
        uint64_t start = c->search->work;
        if (is_to_be_evened(c, choice, others_one_in))
            run = pin_a_case(c, choice, run);
        c->spare_work -= (int64_t)(c->search->work - start);
        if (c->spare_work < 0)
            break;
    }
    sls_loosen(c->search, true);
    sls_retract(c->search, c->need_count);
    for (uint32_t i = 0; i < c->search->graph->inputs.count; i++)
        c->search->inputs[i].is_pinned = c->search->cells[i].is_decided;
}

void make_even_row(construction *c)
{
    construct_any_row(c);
    even_out_choices(c, 1);
}
