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

static sls_wire pin_condition(const construction *c, uint32_t formula, bool truth)
{
    const sls_graph *g = c->search->graph;
    sls_wire condition = g->watched.items[g->variables.count + formula];
    condition.negated ^= !truth;
    return condition;
}

bool construction_pin(sampling_engine *self, uint32_t formula, bool wanted, bool is_urgent)
{
    enum { HASTE = 16 };
    construction *c = (construction *)self;
    sls_wire condition = pin_condition(c, formula, wanted);
    if (try_demand(c, condition, is_urgent ? row_patience(c) : row_patience(c) / HASTE))
        return wanted;
    condition.negated = !condition.negated;
    sls_demand(c->search, condition);
    return !wanted;
}

bool construction_pin_as_is(sampling_engine *self, uint32_t formula)
{
    construction *c = (construction *)self;
    sls_wire condition = pin_condition(c, formula, true);
    bool holds = sls_holds(c->search, &condition);
    sls_demand(c->search, pin_condition(c, formula, holds));
    return holds;
}

bool construction_can_meet(sampling_engine *self, uint32_t formula, bool truth,
                           const uint32_t *given)
{
    construction *c = (construction *)self;
    uint32_t pinned = c->search->constraints.count;
    bool is_met = (!given || try_demand(c, pin_condition(c, *given, true), row_patience(c))) &&
                  try_demand(c, pin_condition(c, formula, truth), row_patience(c));
    sls_retract(c->search, pinned);
    return is_met;
}

void construction_keep_pins(sampling_engine *self)
{
    construction *c = (construction *)self;
    sls_loosen(c->search, true);
    arena_clear(&c->pinned_values);
    sls_save_inputs(c->search, &c->pinned_values, c->pinned);
    c->need_count = c->search->constraints.count;
}
