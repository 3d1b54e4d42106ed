/* The mutation operators. */
#include "mbt/dataflow/mutants.h"

#include "base/sort.h"

typedef struct {
    pool *pool;
    const netlist *netlist;
    rng *random;
    uint32_t limit;
    uint64_t offered;
    flow_mutant_vec kept;
    index_vec *earlier; /* by type key: the variables that come before the site */
    wire_id site;
} mutator;

enum { ENUMERATION_KEYS = SORT_REAL + 2 * MAX_MACHINE_BITS };

/* Variables with the same key can stand for each other. */
static uint32_t type_key_of(const wire *w)
{
    if (w->word.bits)
        return SORT_REAL + w->word.bits + (w->word.is_signed ? MAX_MACHINE_BITS : 0);
    return w->enumeration ? ENUMERATION_KEYS + w->enumeration : w->sort;
}

/* Keeps a uniform sample (Vitter's algorithm R). */
static void offer(mutator *m, wire inner, twist how)
{
    flow_mutant made = {m->site, how, inner};
    uint64_t at = m->offered++ < m->limit ? m->kept.count : rng_below(m->random, m->offered);
    if (at < m->limit) {
        vec_extend(m->pool, &m->kept, at + 1);
        m->kept.items[at] = made;
    }
}

static void offer_copy(mutator *m, wire_id other)
{
    uint8_t s = wire_at(m->netlist, other)->sort;
    offer(m, (wire){.op = WIRE_COPY, .sort = s, .operand_sort = s, .in = {other}}, TWIST_NONE);
}

static void offer_operators(mutator *m, wire w, wire_op first, wire_op last)
{
    wire_op original = w.op;
    for (w.op = first; w.op <= last; w.op++)
        if (w.op != original)
            offer(m, w, TWIST_NONE);
}

static void offer_other_variables(mutator *m, const wire *read)
{
    index_vec *others = &m->earlier[type_key_of(read)];
    uint32_t wanted = (uint32_t)m->pool->env->options.lustre_replacements;
    for (uint32_t i = 0; i < wanted && i < others->count; i++) {
        uint32_t *chosen = &others->items[i + rng_below(m->random, others->count - i)];
        wire_id other = *chosen;
        *chosen = others->items[i];
        others->items[i] = other;
        if (other != read->in[0])
            offer_copy(m, other);
    }
}

static void mutate_operator(mutator *m, const wire *w)
{
    const wire *left = wire_at(m->netlist, w->in[0]);
    if (w->op >= WIRE_AND && w->op <= WIRE_IMPLIES) {
        offer_operators(m, *w, WIRE_AND, WIRE_IMPLIES);
    } else if (op_is_comparison(w->op) && left->sort != SORT_BOOL && !left->enumeration) {
        offer_operators(m, *w, WIRE_EQ, WIRE_GE);
    } else if (w->op >= WIRE_ADD && w->op <= WIRE_DIV) {
        offer_operators(m, *w, WIRE_ADD, WIRE_MUL);
    } else if (w->op == WIRE_INT_DIV || w->op == WIRE_MOD) {
        offer_operators(m, *w, WIRE_INT_DIV, WIRE_MOD);
    } else if (w->op == WIRE_BIT_AND || w->op == WIRE_BIT_OR) {
        offer_operators(m, *w, WIRE_BIT_AND, WIRE_BIT_OR);
    } else if (w->op == WIRE_SHIFT_LEFT || w->op == WIRE_SHIFT_RIGHT) {
        offer_operators(m, *w, WIRE_SHIFT_LEFT, WIRE_SHIFT_RIGHT);
    }
    bool can_drop_operand =
        w->op == WIRE_AND || w->op == WIRE_OR || w->op == WIRE_ADD || w->op == WIRE_SUB;
    if (can_drop_operand || w->op == WIRE_NEGATE)
        offer_copy(m, w->in[0]);
    if (can_drop_operand || w->op == WIRE_ARROW)
        offer_copy(m, w->in[1]);
}

static void mutate_number(mutator *m, const wire *w)
{
    const netlist *c = m->netlist;
    bool up = !w->enumeration;
    bool down = !w->enumeration;
    if (w->enumeration && w->op == WIRE_CONSTANT) {
        int64_t label = c->constants.items[w->data].top;
        up = label + 1 < c->enumerations.items[w->enumeration - 1].count;
        down = label > 0;
    }
    if (up)
        offer(m, *w, TWIST_ADD_ONE);
    if (down)
        offer(m, *w, TWIST_SUBTRACT_ONE);
    if (w->op == WIRE_COPY && !w->enumeration)
        offer(m, *w, TWIST_NEGATE);
}

static void mutate(mutator *m, const wire *w)
{
    mutate_operator(m, w);
    if (w->sort == SORT_BOOL)
        offer(m, *w, TWIST_NEGATE);
    else if (w->op == WIRE_CONSTANT || w->op == WIRE_COPY)
        mutate_number(m, w);
    if (w->op == WIRE_COPY && !w->fixed) {
        offer(m, *w, TWIST_DELAY);
        offer_other_variables(m, w);
    }
}

flow_mutant_vec flow_mutants(pool *p, const netlist *c, rng *random, const bool *only,
                             uint32_t limit)
{
    mutator m = {.pool = p, .netlist = c, .random = random, .limit = limit};
    m.earlier = pool_array(p, index_vec, ENUMERATION_KEYS + 1 + c->enumerations.count);
    for (m.site = 0; m.site < c->model_wires; m.site++) {
        const wire *w = wire_at(c, m.site);
        if (w->op == WIRE_INPUT || (w->op == WIRE_VARIABLE && w->data < c->model_signals))
            vec_push(p, &m.earlier[type_key_of(w)], m.site);
        if (w->written && (!only || only[m.site]))
            mutate(&m, w);
    }
    env_spend(p->env, m.offered);
    sort_items(p, m.kept.items, m.kept.count, sizeof *m.kept.items, compare_in_source, (void *)c);
    return m.kept;
}

void mutant_describe(const netlist *c, const flow_mutant *m, text *out)
{
    static const char twists[][16] = {[TWIST_ADD_ONE] = " plus one",
                                      [TWIST_SUBTRACT_ONE] = " minus one",
                                      [TWIST_NEGATE] = " negated",
                                      [TWIST_DELAY] = " a step late"};
    const wire *w = wire_at(c, m->site);
    const char *name = wire_op_name(w->op);
    netlist_describe(c, m->site, out);
    if (m->twist)
        text_add(out, twists[m->twist]);
    else if (m->inner.op != WIRE_COPY)
        text_format(out, " with `%s` for `%s`", wire_op_name(m->inner.op), name);
    else if (w->op == WIRE_COPY)
        text_format(out, " replaced by `%s`",
                    c->signals.items[wire_at(c, m->inner.in[0])->data].name);
    else
        text_format(out, " without the %s of `%s`",
                    w->op == WIRE_NEGATE         ? "sign"
                    : m->inner.in[0] == w->in[0] ? "right side"
                                                 : "left side",
                    name);
}
