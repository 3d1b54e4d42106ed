#include "mbt/dataflow/cycles.h"

typedef struct {
    wire_id wire;
    uint32_t next_operand;
} cycle_step;

typedef struct {
    uint32_t entered, left; /* when the search did so, from 1 */
    wire_id component;      /* the wire by which the search entered it, once it is complete */
    wire_id latest;         /* the copy of the wire in the last round so far */
} cycle_mark;

/* Finds strongly connected components by Gabow's (2000) path-based search. */
typedef struct {
    netlist *netlist;
    pool *pool;
    cycle_mark *marks; /* by wire of the model */
    uint32_t time;
    vec(cycle_step) path;
    index_vec heads;    /* the wires on the path that may each start a component */
    index_vec finished; /* those that were left and have no component yet, operands first */
} cycle_finder;

static uint32_t instant_operands(const wire *w)
{
    return w->op == WIRE_PRE ? 0 : wire_arity(w->op);
}

/* Whether `user` reads `operand` from the round before. */
static bool is_cut(const cycle_finder *f, wire_id user, wire_id operand)
{
    const cycle_mark *from = &f->marks[user];
    const cycle_mark *to = &f->marks[operand];
    return from->component == to->component && to->left >= from->left;
}

static wire_id add_like(netlist *c, wire made, wire_id like)
{
    origin from = c->origins.items[like];
    from.signal = NO_SIGNAL;
    return netlist_add(c, made, from);
}

/* Starts each wire that is read from the round before as a free value, and lists those wires. */
static index_vec cut_component(cycle_finder *f, const wire_id *members, uint32_t count)
{
    netlist *c = f->netlist;
    index_vec cuts = {0};
    for (const wire_id *id = members; id < members + count; id++) {
        wire user = *wire_at(c, *id);
        for (uint32_t i = 0; i < instant_operands(&user); i++) {
            wire_id cut = user.in[i];
            if (!is_cut(f, *id, cut) || f->marks[cut].latest != NO_WIRE)
                continue;
            f->marks[cut].latest = add_like(c, free_wire_like(wire_at(c, cut)), cut);
            vec_push(f->pool, &cuts, cut);
        }
    }
    return cuts;
}

static void add_round(cycle_finder *f, const wire_id *members, uint32_t count)
{
    for (const wire_id *id = members; id < members + count; id++) {
        wire copy = *wire_at(f->netlist, *id);
        copy.written = false;
        if (copy.op == WIRE_VARIABLE)
            copy.op = WIRE_COPY;
        for (uint32_t i = 0; i < wire_arity(copy.op); i++)
            if (f->marks[copy.in[i]].component == f->marks[*id].component)
                copy.in[i] = f->marks[copy.in[i]].latest;
        f->marks[*id].latest = add_like(f->netlist, copy, *id);
    }
}

static void unroll_component(cycle_finder *f, const wire_id *members, uint32_t count)
{
    netlist *c = f->netlist;
    index_vec cuts = cut_component(f, members, count);
    if (!cuts.count)
        return;
    place where = c->origins.items[cuts.items[0]].where;
    netlist_require_room(c, (uint64_t)cuts.count * count, where);
    for (uint32_t round = 0; round < cuts.count; round++)
        add_round(f, members, count);
    for (const wire_id *id = members; id < members + count; id++) {
        wire *own = &c->wires.items[*id];
        c->origins.items[*id].in_cycle = true;
        for (uint32_t i = 0; i < wire_arity(own->op); i++)
            if (is_cut(f, *id, own->in[i]))
                own->in[i] = f->marks[own->in[i]].latest;
        if (own->op == WIRE_VARIABLE && own->data < c->cyclic_signal)
            c->cyclic_signal = own->data;
    }
    vec_each (cut, &cuts) {
        wire same = {.op = WIRE_EQ, .in = {*cut, f->marks[*cut].latest}};
        wire_id running = c->origins.items[*cut].clock;
        wire settled = {.op = WIRE_IMPLIES, .in = {running, add_like(c, same, *cut)}};
        vec_push(c->pool, &c->assertions, (assertion){add_like(c, settled, *cut), where, false});
    }
    vec_free(f->pool, &cuts);
}

static void enter_wire(cycle_finder *f, wire_id id)
{
    f->marks[id].entered = ++f->time;
    vec_push(f->pool, &f->path, (cycle_step){id, 0});
    vec_push(f->pool, &f->heads, id);
}

static void leave_wire(cycle_finder *f, wire_id id)
{
    f->marks[id].left = ++f->time;
    vec_push(f->pool, &f->finished, id);
    if (vec_last(&f->heads) != id)
        return;
    f->heads.count--;
    uint32_t first = f->finished.count;
    while (first && f->marks[f->finished.items[first - 1]].entered >= f->marks[id].entered)
        f->marks[f->finished.items[--first]].component = id;
    unroll_component(f, f->finished.items + first, f->finished.count - first);
    f->finished.count = first;
}

static void search_from(cycle_finder *f, wire_id root)
{
    enter_wire(f, root);
    while (f->path.count) {
        cycle_step *top = &vec_last(&f->path);
        const wire *w = wire_at(f->netlist, top->wire);
        if (top->next_operand == instant_operands(w)) {
            leave_wire(f, vec_pop(&f->path).wire);
            continue;
        }
        wire_id operand = w->in[top->next_operand++];
        const cycle_mark *seen = &f->marks[operand];
        if (operand == NO_WIRE || seen->component != NO_WIRE)
            continue;
        if (!seen->entered)
            enter_wire(f, operand);
        while (f->marks[vec_last(&f->heads)].entered > seen->entered)
            f->heads.count--;
    }
}

void netlist_unroll_cycles(netlist *c)
{
    uint32_t own_wires = c->wires.count;
    cycle_finder f = {.netlist = c, .pool = pool_new(c->pool)};
    f.marks = pool_array(f.pool, cycle_mark, own_wires);
    for (wire_id id = TRUE_WIRE; id < own_wires; id++)
        if (!f.marks[id].entered)
            search_from(&f, id);
    pool_free(f.pool);
}
