/* The values of the nodes and the costs of the constraints. A change of an input updates only what
 * depends on it. */
#include "smt/sls/internal.h"

#include <math.h>

enum {
    DEMAND_WEIGHT = 3,            /* so that a move seldom gives up a demand to mend a need */
    FREE_WORK_PER_COPY = 1 << 16, /* before old values are collected, */
    WORK_PER_COPIED_WIRE = 16,    /* besides this */
    BITS_PER_UNIT_COST = 2,       /* a distance of so many bits doubles a cost */
    BITS_PER_WORK = 16,           /* of a big number */
    TICKS_PER_WORK = 3,
};

/* ---- Constraints ---- */

static int64_t cost_of(const sls *s, const sls_wire *condition)
{
    const sls_cell *cell = &s->cells[condition->node];
    if (cell->level > s->frontier || condition_holds(condition, cell->now.number))
        return 0;
    sls_kind kind = sls_at(s, condition->node)->kind;
    if (condition->negated || condition->set.count == 0)
        return SLS_UNIT_COST;
    if (kind == SLS_ALL)
        return (int64_t)SLS_UNIT_COST * (cell->now.index > 1 ? cell->now.index : 1);
    double distance = set_distance(condition->set, cell->now.number);
    if (kind == SLS_CLASHES)
        return (int64_t)(SLS_UNIT_COST * distance);
    int exponent;
    double mantissa = frexp(1 + (distance < 0x1p900 ? distance : 0x1p900), &exponent);
    double bits = exponent + 2 * mantissa - 3; /* about the logarithm, and 0 at a distance of 1 */
    return (int64_t)(SLS_UNIT_COST * (1 + bits / BITS_PER_UNIT_COST));
}

static void set_cost(sls *s, uint32_t index, int64_t cost)
{
    sls_constraint *c = &s->constraints.items[index];
    s->cost += (cost - c->cost) * c->weight;
    if (cost > c->cost)
        s->worsened = index;
    c->cost = cost;
    if (cost > 0 && !c->broken_at) {
        vec_push(s->pool, &s->broken, index);
        c->broken_at = s->broken.count;
    } else if (cost == 0 && c->broken_at) {
        uint32_t last = vec_pop(&s->broken);
        s->broken.items[c->broken_at - 1] = last;
        s->constraints.items[last].broken_at = c->broken_at;
        c->broken_at = 0;
    }
}

static inline void update_costs(sls *s, const sls_cell *cell)
{
    for (uint32_t at = cell->constraint; at; at = s->constraints.items[at - 1].next)
        sls_recost(s, at - 1);
}

void sls_recost(sls *s, uint32_t constraint)
{
    set_cost(s, constraint, cost_of(s, &s->constraints.items[constraint].condition));
}

void sls_reweigh(sls *s, uint32_t constraint, uint32_t weight)
{
    sls_constraint *c = &s->constraints.items[constraint];
    s->cost += c->cost * ((int64_t)weight - c->weight);
    c->weight = weight;
}

static void add_constraint(sls *s, sls_wire condition, uint32_t weight)
{
    sls_cell *cell = &s->cells[condition.node];
    vec_push(s->pool, &s->constraints,
             (sls_constraint){condition, .weight = weight, .next = cell->constraint});
    cell->constraint = s->constraints.count;
}

void sls_demand(sls *s, sls_wire condition)
{
    add_constraint(s, condition, DEMAND_WEIGHT);
    sls_recost(s, s->constraints.count - 1);
}

void sls_retract(sls *s, uint32_t count)
{
    while (s->constraints.count > count) {
        set_cost(s, s->constraints.count - 1, 0);
        sls_constraint last = vec_pop(&s->constraints);
        s->cells[last.condition.node].constraint = last.next;
    }
}

/* ---- Counting equal operands. Two values with one hash count as equal. ---- */

static uint64_t occurrence_key(sls_id clashes, value v)
{
    uint64_t owner = hash_mix(1, clashes);
    if (v.kind == VALUE_STRING) /* the hash alone confuses "" with "\u{4}" */
        return hash_mix(owner + v.index, value_hash(v));
    return hash_mix(owner, num_is_small_int(v.number) ? (uint64_t)v.number.top : value_hash(v));
}

uint32_t sls_occurrences(const sls *s, sls_id clashes, value v)
{
    uint32_t count = map_get(&s->occurrences, occurrence_key(clashes, v));
    return count == MAP_NONE ? 0 : count;
}

/* These two return whether another operand has the value. */
static bool count_in(sls *s, sls_id clashes, value v)
{
    uint32_t others = sls_occurrences(s, clashes, v);
    map_put(s->pool, &s->occurrences, occurrence_key(clashes, v), others + 1);
    return others > 0;
}

static bool count_out(sls *s, sls_id clashes, value v)
{
    uint32_t count = sls_occurrences(s, clashes, v);
    if (count > 1)
        map_put(s->pool, &s->occurrences, occurrence_key(clashes, v), count - 1);
    else
        map_remove(&s->occurrences, occurrence_key(clashes, v), count);
    return count > 1;
}

static int recount(sls *s, sls_id clashes, value before, value after)
{
    int resolved = count_out(s, clashes, before);
    s->work += 4;
    return count_in(s, clashes, after) - resolved;
}

/* ---- Values ---- */

static inline value conjunction_value(uint32_t failing)
{
    return (value){VALUE_NUMBER, failing, .number = num_of(failing == 0)};
}

static value operator_value(sls *s, const sls_node *n)
{
    if (n->kind == SLS_CHOICE) {
        value chosen = sls_value(s, n->wires[active_branch(s, n)].node);
        return n->is_string ? chosen : value_number(chosen.number);
    }
    value *operands = s->operands.items;
    for (uint32_t i = 0; i < n->arity; i++)
        operands[i] = sls_value(s, n->wires[i].node);
    s->work += 2;
    if (n->kind == SLS_MATCH) {
        s->work += operands->index / 2;
        return value_number(num_of(sls_matches(s, n->pattern, *operands)));
    }
    if (n->kind == SLS_STRING_OP && n->op != STRING_LENGTH && n->op != STRING_SUBSTR)
        s->work += 4 + (operands->kind == VALUE_STRING ? operands->index / 4 : 0);
    if (n->kind == SLS_STRING_OP && string_op_replaces_regex(n->op)) {
        value args[] = {operands[0], {.kind = VALUE_REGEX, .index = n->pattern}, operands[1]};
        return regex_replace(&s->values, s->graph->terms, n->op, args);
    }
    return sls_apply(&s->values, n, operands);
}

static value compute(sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    num sum = n->constant.number;
    uint32_t count = 0;
    switch (n->kind) {
    case SLS_INPUT:
        return sls_value(s, id);
    case SLS_CONSTANT:
        return n->constant;
    case SLS_SUM:
        for (uint32_t i = 0; i < n->arity; i++)
            sum = num_add_product(&s->values, sum, n->wires[i].factor,
                                  sls_number(s, n->wires[i].node));
        return value_number(sum);
    case SLS_ALL:
        for (uint32_t i = 0; i < n->arity; i++)
            count += !sls_holds(s, &n->wires[i]);
        return conjunction_value(count);
    case SLS_CLASHES:
        for (uint32_t i = 0; i < n->arity; i++)
            count += count_in(s, id, sls_value(s, n->wires[i].node));
        return value_number(num_of(count));
    default:
        return operator_value(s, n);
    }
}

static void compute_all(sls *s)
{
    if (s->occurrences.count > 0)
        map_clear(&s->occurrences);
    for (sls_id id = 0; id < s->graph->nodes.count; id++)
        s->cells[id].now = compute(s, id);
    for (sls_id id = 0; s->has_gates && id < s->graph->nodes.count; id++)
        if (s->cells[id].gate)
            sls_follow_gate(s, id);
    s->next_copy = s->work + FREE_WORK_PER_COPY + WORK_PER_COPIED_WIRE * s->graph->size;
}

void sls_evaluate(sls *s)
{
    compute_all(s);
    /* The list is made afresh, so that its order owes nothing to earlier values. */
    while (s->broken.count > 0)
        set_cost(s, vec_last(&s->broken), 0);
    for (uint32_t i = 0; i < s->constraints.count; i++)
        sls_recost(s, i);
    for (uint32_t i = 0; i < s->graph->inputs.count; i++)
        s->inputs[i].has_moved = false;
    s->work += s->graph->size / 2;
    sls_begin(s);
}

/* ---- Moves ---- */

void sls_begin(sls *s)
{
    s->trail.count = s->toggled.count = 0;
    if (++s->move != 0)
        return;
    /* The count has wrapped around. */
    for (sls_id id = 0; id < s->graph->nodes.count; id++)
        s->cells[id].stamp = 0;
    s->move = 1;
}

static inline void mark_stale(sls *s, sls_id id)
{
    uint64_t bit = (uint64_t)1 << id % 64;
    s->stale_count += !(s->stale[id / 64] & bit);
    s->stale[id / 64] |= bit;
    if (id < s->first_stale)
        s->first_stale = id;
}

static void tell_users(sls *s, const sls_cell *cell, value before)
{
    arena *a = &s->values;
    value after = cell->now;
    num change = after.kind == VALUE_NUMBER ? num_sub(a, after.number, before.number) : NUM_ONE;
    if (num_is_zero(change))
        return;
    const sls_use *use = s->uses + cell->first_use;
    for (const sls_use *end = use + cell->use_count; use < end; use++) {
        num *pending = &s->cells[use->owner].pending;
        if (use->kind == SLS_SUM && sls_is_asleep(s, use->owner))
            continue;
        s->work++;
        if (use->kind == SLS_SUM) {
            *pending = num_add_product(a, *pending, use->wire->factor, change);
        } else if (use->kind == SLS_ALL) {
            bool holds = condition_holds(use->wire, after.number);
            if (holds == condition_holds(use->wire, before.number))
                continue;
            pending->top += holds ? -1 : 1;
        } else if (use->kind == SLS_CLASHES) {
            pending->top += recount(s, use->owner, before, after);
        }
        mark_stale(s, use->owner);
    }
}

static inline bool is_unchanged(value x, value y)
{
    if (x.index != y.index)
        return false;
    if (x.kind == VALUE_NUMBER)
        return num_equal(x.number, y.number);
    return x.index == 0 || memcmp(x.chars, y.chars, x.index * sizeof *x.chars) == 0;
}

void sls_set(sls *s, sls_id id, value v)
{
    sls_cell *cell = &s->cells[id];
    value before = cell->now;
    s->work++;
    if (is_unchanged(before, v))
        return;
    if (v.kind == VALUE_NUMBER && num_is_big(v.number))
        s->work += num_bits(v.number) / BITS_PER_WORK;
    if (cell->stamp != s->move)
        vec_push(s->pool, &s->trail, (sls_change){id, before});
    cell->stamp = s->move;
    cell->now = v;
    update_costs(s, cell);
    tell_users(s, cell, before);
}

static void follow_gate(sls *s, sls_id clause)
{
    if (!sls_follow_gate(s, clause))
        return;
    vec_push(s->pool, &s->toggled, clause);
    const sls_node *n = sls_at(s, clause);
    for (const sls_wire *w = n->wires; w < n->wires + n->arity && !sls_is_asleep(s, clause); w++)
        if (s->cells[w->node].may_sleep)
            sls_set(s, w->node, compute(s, w->node));
}

static inline value updated(sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    sls_cell *cell = &s->cells[id];
    if (cell->gate)
        follow_gate(s, id);
    num pending = cell->pending;
    cell->pending = NUM_ZERO;
    if (n->kind == SLS_SUM || n->kind == SLS_CLASHES)
        return value_number(num_add(&s->values, cell->now.number, pending));
    if (n->kind == SLS_ALL)
        return conjunction_value((uint32_t)(cell->now.index + pending.top));
    return operator_value(s, n);
}

/* Updates the stale nodes in ascending order, so each one after all its operands. */
void sls_flush(sls *s)
{
    for (uint32_t word = s->first_stale / 64; s->stale_count > 0;) {
        if (s->stale[word] == 0) {
            word++;
            continue;
        }
        sls_id id = word * 64 + (uint32_t)__builtin_ctzll(s->stale[word]);
        s->stale[word] &= s->stale[word] - 1;
        s->stale_count--;
        sls_set(s, id, updated(s, id));
    }
    s->first_stale = NO_SLS_ID;
}

void sls_undo(sls *s)
{
    vec_each (old, &s->trail) {
        sls_cell *cell = &s->cells[old->node];
        for (uint32_t i = 0; cell->is_counted && i < cell->use_count; i++)
            if (s->uses[cell->first_use + i].kind == SLS_CLASHES)
                recount(s, s->uses[cell->first_use + i].owner, cell->now, old->to);
        cell->now = old->to;
        update_costs(s, cell);
    }
    vec_each (clause, &s->toggled)
        sls_toggle_sleep(s, *clause);
    s->work += s->trail.count / 2;
    sls_begin(s);
}

void sls_tidy(sls *s)
{
    env_charge(s->pool->env, TICKS_PER_WORK * (s->work - s->charged_work));
    s->charged_work = s->work;
    if (s->work < s->next_copy)
        return;
    arena old = s->values;
    s->values = s->spare;
    for (sls_id id = 0; id < s->graph->nodes.count; id++)
        if (sls_at(s, id)->kind == SLS_INPUT)
            s->cells[id].now = value_copy(&s->values, s->cells[id].now);
    compute_all(s);
    arena_free(&old);
    s->spare = old;
    sls_begin(s);
}

/* ---- Setting up ---- */

static void index_uses(sls *s)
{
    const sls_graph *g = s->graph;
    vec_each (n, &g->nodes)
        for (uint32_t i = 0; i < n->arity; i++)
            s->cells[n->wires[i].node].use_count++;
    uint32_t total = 0;
    for (sls_id id = 0; id < g->nodes.count; id++) {
        s->cells[id].first_use = total;
        total += s->cells[id].use_count;
        s->cells[id].use_count = 0;
    }
    s->uses = pool_array(s->pool, sls_use, total + 1);
    for (sls_id id = 0; id < g->nodes.count; id++) {
        const sls_node *n = sls_node_at(g, id);
        vec_extend(s->pool, &s->operands, n->kind > SLS_CLASHES ? n->arity : 2);
        s->cells[id].level = n->kind == SLS_INPUT ? id : 0;
        s->cells[id].has_xor = n->kind == SLS_BITWISE && n->bits.op == BITS_XOR;
        for (uint32_t i = 0; i < n->arity; i++) {
            sls_cell *cell = &s->cells[n->wires[i].node];
            s->cells[id].has_xor |= cell->has_xor;
            s->uses[cell->first_use + cell->use_count++] = (sls_use){id, n->kind, &n->wires[i]};
            cell->is_counted |= n->kind == SLS_CLASHES;
            if (cell->level > s->cells[id].level)
                s->cells[id].level = cell->level;
        }
    }
}

sls *sls_new(sls_graph *g, sls_settings settings)
{
    pool *p = g->pool;
    sls *s = pool_make(p, sls);
    *s = (sls){p, g, settings, .values = arena_in(p), .spare = arena_in(p)};
    s->first_stale = s->frontier = NO_SLS_ID;
    s->cells = pool_array(p, sls_cell, g->nodes.count + 1);
    s->stale = pool_array(p, uint64_t, g->nodes.count / 64 + 1);
    s->inputs = pool_array(p, sls_input_state, g->inputs.count + 1);
    s->descent = pool_make(p, sls_descent);
    index_uses(s);
    vec_each (need, &g->needs)
        add_constraint(s, *need, 1);
    for (uint32_t i = 0; i < g->inputs.count; i++)
        s->inputs[i].usual = sls_at(s, g->inputs.items[i].node)->reach;
    sls_find_given(s);
    sls_find_gates(s);
    sls_prepare_strings(s);
    sls_find_runs(s);
    sls_find_families(s);
    return s;
}
