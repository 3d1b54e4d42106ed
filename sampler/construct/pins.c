#include "sampler/construct/pins.h"

#include "sampler/construct/construction.h"

void construction_unpin(sampling_engine *self, rng *random)
{
    construction *c = (construction *)self;
    c->search->random = random;
    c->need_count = c->own_need_count;
    sls_retract(c->search, c->need_count);
    construct_any_row(c);
}

bool construction_pin(sampling_engine *self, uint32_t formula, bool wanted, bool is_urgent)
{
    enum { HASTE = 16 };
    construction *c = (construction *)self;
    const sls_graph *g = c->search->graph;
    sls_wire condition = g->watched.items[g->variables.count + formula];
    condition.negated ^= !wanted;
    if (try_demand(c, condition, is_urgent ? row_patience(c) : row_patience(c) / HASTE))
        return wanted;
    condition.negated = !condition.negated;
    sls_demand(c->search, condition);
    return !wanted;
}

void construction_keep_pins(sampling_engine *self)
{
    construction *c = (construction *)self;
    sls_loosen(c->search, true);
    arena_clear(&c->pinned_values);
    sls_save_inputs(c->search, &c->pinned_values, c->pinned);
    c->need_count = c->search->constraints.count;
}
