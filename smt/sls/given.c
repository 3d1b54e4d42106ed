/* Variables whose values the caller gives. Their inputs are pinned, and each node that they alone
 * decide has just its value as its reach, so that a descent takes it for a constant. */
#include "smt/sls/internal.h"

typedef struct sls_given {
    value *values;       /* by input */
    interval_set *reach; /* by node: as it was compiled */
    arena points;
    bool is_narrowed;
} sls_given;

void sls_find_given(sls *s)
{
    const sls_graph *g = s->graph;
    if (!g->is_given)
        return;
    s->given = pool_make(s->pool, sls_given);
    *s->given = (sls_given){pool_array(s->pool, value, g->inputs.count + 1),
                            pool_array(s->pool, interval_set, g->nodes.count + 1),
                            .points = arena_in(s->pool)};
    for (sls_id id = 0; id < g->nodes.count; id++)
        s->given->reach[id] = sls_at(s, id)->reach;
    for (uint32_t i = 0; i < g->inputs.count; i++)
        s->cells[i].is_decided = s->inputs[i].is_pinned = g->is_given[g->inputs.items[i].variable];
}

bool sls_give(sls *s, const value *variables)
{
    sls_graph *g = s->graph;
    s->given->is_narrowed = false;
    for (sls_id id = 0; id < g->nodes.count; id++)
        g->nodes.items[id].reach = s->given->reach[id];
    for (uint32_t i = 0; i < g->inputs.count; i++) {
        if (!s->cells[i].is_decided)
            continue;
        value v = variables[g->inputs.items[i].variable];
        if (v.kind == VALUE_BOOL)
            v = value_number(num_of(v.index));
        if (v.kind == VALUE_NUMBER && !set_holds(sls_at(s, i)->reach, v.number))
            return false;
        s->given->values[i] = v;
    }
    return true;
}

value sls_given_value(const sls *s, uint32_t input)
{
    return s->given->values[input];
}

static bool is_decided(const sls *s, const sls_node *n)
{
    if (n->kind == SLS_CHOICE)
        return sls_is_fixed(s, n->wires[0].node) &&
               sls_is_fixed(s, n->wires[active_branch(s, n)].node);
    bool are_all_fixed = true;
    for (uint32_t i = 0; i < n->arity; i++) {
        if (!sls_is_fixed(s, n->wires[i].node))
            are_all_fixed = false;
        else if (n->kind == SLS_ALL && !sls_holds(s, &n->wires[i]))
            return true;
    }
    return are_all_fixed;
}

void sls_narrow_to_given(sls *s)
{
    sls_graph *g = s->graph;
    if (!s->given || s->given->is_narrowed)
        return;
    s->given->is_narrowed = true;
    arena *a = &s->given->points;
    arena_clear(a);
    for (sls_id id = 0; id < g->nodes.count; id++) {
        sls_node *n = &g->nodes.items[id];
        sls_cell *cell = &s->cells[id];
        if (n->kind != SLS_INPUT)
            cell->is_decided = !cell->may_sleep && is_decided(s, n);
        if (n->is_string)
            continue;
        if (cell->is_decided) {
            interval point = interval_at(num_copy(a, cell->now.number));
            n->reach = (interval_set){arena_copy(a, &point, sizeof point), 1};
        } else if (n->kind == SLS_CHOICE && sls_is_fixed(s, n->wires[0].node)) {
            n->reach = sls_at(s, n->wires[active_branch(s, n)].node)->reach;
        }
    }
}
