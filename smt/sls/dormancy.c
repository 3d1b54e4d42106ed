/* A rule on all pairs, such as "shifts of one worker do not overlap", has a clause for each pair,
 * and nearly all of them hold because the workers differ. While such a *gate* is shut, the sums
 * that only its clause reads *sleep*: they keep old values, and moves pass them by. */
#include "smt/sls/internal.h"

enum { MANY_CLAUSES = 2000 }; /* fewer are cheap enough, and their edges are worth watching */

/* The position of the clause's gate plus one, or 0 if the node is no such clause. */
static uint32_t find_gate(const sls *s, const sls_wire *need)
{
    const sls_node *n = sls_at(s, need->node);
    if (n->kind != SLS_ALL || s->cells[need->node].use_count > 0 ||
        !condition_holds(need, NUM_ZERO))
        return 0;
    for (uint32_t i = 0; i < n->arity; i++)
        if (!n->wires[i].negated && n->wires[i].set.count == 1 &&
            interval_is_point(*n->wires[i].set.items))
            return i + 1;
    return 0;
}

void sls_find_gates(sls *s)
{
    uint32_t count = 0;
    s->asleep = pool_array(s->pool, uint64_t, s->graph->nodes.count / 64 + 1);
    vec_each (need, &s->graph->needs)
        count += find_gate(s, need) > 0;
    if (count < MANY_CLAUSES)
        return;
    vec_each (need, &s->graph->needs) {
        const sls_node *n = sls_at(s, need->node);
        uint32_t gate = s->cells[need->node].gate = find_gate(s, need);
        for (uint32_t i = 0; gate > 0 && i < n->arity; i++) {
            sls_cell *read = &s->cells[n->wires[i].node];
            read->may_sleep = i + 1 != gate && sls_at(s, n->wires[i].node)->kind == SLS_SUM &&
                              read->use_count == 1 && !read->constraint;
        }
    }
    vec_each (v, &s->graph->variables)
        s->cells[v->node].may_sleep = false;
    vec_each (condition, &s->graph->watched)
        s->cells[condition->node].may_sleep = false;
    s->has_gates = true;
}

void sls_toggle_sleep(sls *s, sls_id clause)
{
    const sls_node *n = sls_at(s, clause);
    s->asleep[clause / 64] ^= (uint64_t)1 << clause % 64;
    for (const sls_wire *w = n->wires; w < n->wires + n->arity; w++)
        if (s->cells[w->node].may_sleep)
            s->asleep[w->node / 64] ^= (uint64_t)1 << w->node % 64;
}

bool sls_follow_gate(sls *s, sls_id clause)
{
    bool is_shut = !sls_holds(s, &sls_at(s, clause)->wires[s->cells[clause].gate - 1]);
    if (is_shut == sls_is_asleep(s, clause))
        return false;
    sls_toggle_sleep(s, clause);
    return true;
}
