#include "mbt/dataflow/unknown.h"

static wire_id add(netlist *c, wire made)
{
    return netlist_add(c, made, c->origins.items[NO_WIRE]);
}

static wire_id add_not(netlist *c, wire_id a)
{
    return add(c, (wire){.op = WIRE_NOT, .in = {a}});
}

static wire_id add_or(netlist *c, wire_id a, wire_id b)
{
    if (a == NO_WIRE || a == b)
        return b;
    return b == NO_WIRE ? a : add(c, (wire){.op = WIRE_OR, .in = {a, b}});
}

static wire_id add_register(netlist *c, wire_id operand)
{
    wire_id made = add(c, (wire){.op = WIRE_PRE, .in = {operand}});
    vec_push(c->pool, &c->registers, made);
    return made;
}

wire_id netlist_either_unknown(netlist *c, wire_id a, wire_id b)
{
    return add_or(c, wire_at(c, a)->unknown, wire_at(c, b)->unknown);
}

/* An unknown operand makes the result unknown, unless a known one masks it. */
static wire_id unknown_through_operands(netlist *c, wire w)
{
    wire_id any = NO_WIRE;
    for (uint32_t i = 0; i < wire_arity(w.op); i++) {
        wire_id unknown = wire_at(c, w.in[i])->unknown;
        sensitizer way = wire_sensitizer(&w, i);
        if (unknown != NO_WIRE && way.control != TRUE_WIRE) {
            wire_id open = way.outcome ? way.control : add_not(c, way.control);
            wire_id may_be_open = add_or(c, open, wire_at(c, way.control)->unknown);
            unknown = add(c, (wire){.op = WIRE_AND, .in = {unknown, may_be_open}});
        }
        any = add_or(c, any, unknown);
    }
    return any;
}

wire_id netlist_add_logic(netlist *c, wire_op op, wire_id a, wire_id b)
{
    wire made = {.op = op, .in = {a, b}};
    made.unknown = unknown_through_operands(c, made);
    return add(c, made);
}

static wire_id add_is_zero(netlist *c, wire_id number)
{
    uint8_t s = wire_at(c, number)->sort;
    wire_id zero =
        add(c, (wire){.op = WIRE_CONSTANT, .sort = s, .data = netlist_keep(c, NUM_ZERO)});
    return add(c, (wire){.op = WIRE_EQ, .operand_sort = s, .in = {number, zero}});
}

/* What a register takes in when its node runs. Under a clock, it keeps its own value otherwise. */
static wire_id register_source(const netlist *c, wire_id held)
{
    wire_id operand = wire_at(c, held)->in[0];
    const wire *next = wire_at(c, operand);
    return next->op == WIRE_IF && next->in[2] == held ? next->in[1] : operand;
}

/* A `pre` is guarded if it lies on the right of an `->`, with no call or other `pre` between. */
static void unmark_guarded(pool *p, netlist *c)
{
    bool *used_at_first = pool_array(p, bool, c->model_wires);
    vec_each (named, &c->signals)
        used_at_first[named->wire] = true;
    vec_each (asserted, &c->assertions)
        used_at_first[asserted->wire] = true;
    vec_each (r, &c->registers)
        used_at_first[register_source(c, *r)] = true;
    for (wire_id id = 0; id < c->model_wires; id++)
        used_at_first[c->origins.items[id].clock] = true;
    for (wire_id id = c->model_wires; id-- > 0;) {
        wire *w = &c->wires.items[id];
        if (w->op == WIRE_PRE)
            w->partial &= used_at_first[id];
        for (uint32_t i = 0; w->op != WIRE_PRE && i < wire_arity(w->op); i++)
            used_at_first[w->in[i]] |= used_at_first[id] && !(w->op == WIRE_ARROW && i == 1);
    }
}

/* By wire: whether a partial one can have a part in its value. */
static bool *reached_by_partial(pool *p, const netlist *c)
{
    bool *reached = pool_array(p, bool, c->model_wires);
    index_vec stack = {0};
    for (wire_id id = 0; id < c->model_wires; id++)
        if (wire_at(c, id)->partial)
            vec_push(p, &stack, id);
    while (stack.count) {
        wire_id id = vec_pop(&stack);
        const uint32_t *first = &c->first_user.items[id];
        if (!reached[id] && first[0] < first[1])
            vec_append(p, &stack, c->users.items + first[0], first[1] - first[0]);
        reached[id] = true;
    }
    return reached;
}

static void add_unknowns(pool *p, netlist *c)
{
    const bool *reached = reached_by_partial(p, c);
    index_vec waiting = {0}; /* new registers, which still read the wire and not its `unknown` */
    wire_id first_step = NO_WIRE;
    for (wire_id id = 0; id < c->model_wires; id++) {
        wire w = *wire_at(c, id);
        wire_id unknown = NO_WIRE;
        if (w.op != WIRE_PRE) {
            unknown = unknown_through_operands(c, w);
        } else if (reached[w.in[0]]) {
            unknown = add_register(c, w.in[0]);
            vec_push(p, &waiting, unknown);
        }
        if (w.partial && w.op == WIRE_PRE && first_step == NO_WIRE)
            first_step = add_not(c, add_register(c, TRUE_WIRE));
        if (w.op == WIRE_FREE)
            unknown = TRUE_WIRE;
        else if (w.partial)
            unknown = add_or(c, unknown, w.op == WIRE_PRE ? first_step : add_is_zero(c, w.in[1]));
        c->wires.items[id].unknown = unknown;
    }
    vec_each (r, &waiting)
        c->wires.items[*r].in[0] = wire_at(c, wire_at(c, *r)->in[0])->unknown;
}

signal_info netlist_open_range(arena *a, const netlist *c, wire_id open)
{
    const wire *source = wire_at(c, open);
    uint32_t signal = c->origins.items[open].signal;
    if (source->op == WIRE_PRE) {
        source = wire_at(c, wire_source(c, register_source(c, open)));
        bool is_named = source->op == WIRE_INPUT || source->op == WIRE_VARIABLE;
        signal = is_named ? source->data : NO_SIGNAL;
    }
    signal_info range = {.low = NUM_ZERO, .high = NUM_ZERO};
    if (source->enumeration) {
        range.bounded = true;
        range.high = num_of(c->enumerations.items[source->enumeration - 1].count - 1);
    } else if (source->word.bits) {
        range.bounded = true;
        range.low = word_low(a, source->word);
        range.high = word_high(a, source->word);
    } else if (signal != NO_SIGNAL) {
        range = c->signals.items[signal];
    }
    range.wire = open;
    return range;
}

/* Registers that read the same wire start with the same value. */
static void list_stimuli(pool *p, netlist *c)
{
    for (uint32_t i = 0; i < c->input_count; i++)
        vec_push(c->pool, &c->stimuli, c->signals.items[i]);
    index_vec asserted = {0};
    vec_each (one, &c->assertions)
        vec_push(p, &asserted, one->wire);
    const bool *matters = netlist_cone(p, c, &asserted);
    for (wire_id id = 0; id < c->model_wires; id++) {
        if (wire_at(c, id)->op == WIRE_FREE && matters[id]) {
            vec_push(c->pool, &c->stimuli, netlist_open_range(&c->data, c, id));
            c->wires.items[id].data = c->stimuli.count;
        }
    }
    c->step_stimuli = c->stimuli.count;
    uint32_t *by_source = pool_array(p, uint32_t, c->model_wires);
    vec_each (r, &c->registers) {
        wire *held = &c->wires.items[*r];
        if (!held->partial || !matters[*r])
            continue;
        uint32_t *shared = &by_source[wire_source(c, held->in[0])];
        if (!*shared) {
            vec_push(c->pool, &c->stimuli, netlist_open_range(&c->data, c, *r));
            *shared = c->stimuli.count;
        }
        held->data = *shared;
    }
}

void netlist_track_unknowns(netlist *c)
{
    pool *p = pool_new(c->pool);
    unmark_guarded(p, c);
    list_stimuli(p, c);
    add_unknowns(p, c);
    env_charge(p->env, 8 * (uint64_t)c->model_wires);
    pool_free(p);
}
