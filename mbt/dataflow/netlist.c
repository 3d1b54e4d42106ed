#include "mbt/dataflow/netlist.h"

enum { MAX_QUOTED = 72 };

num word_high(arena *a, machine_word word)
{
    uint32_t bits = word.is_signed ? word.bits - 1u : word.bits;
    if (bits < 64)
        return num_of((int64_t)(((uint64_t)1 << bits) - 1));
    return num_sub(a, num_power(a, num_of(2), bits), NUM_ONE);
}

num word_low(arena *a, machine_word word)
{
    return word.is_signed ? num_sub(a, NUM_MINUS_ONE, word_high(a, word)) : NUM_ZERO;
}

netlist *netlist_new(pool *p)
{
    netlist *c = pool_make(p, netlist);
    c->pool = p;
    c->data = arena_in(p);
    c->cyclic_signal = NO_SIGNAL;
    origin nowhere = {.signal = NO_SIGNAL, .clock = TRUE_WIRE};
    netlist_add(c, (wire){.op = WIRE_CONSTANT, .data = netlist_keep(c, NUM_ZERO)}, nowhere);
    netlist_add(c, (wire){.op = WIRE_CONSTANT, .data = netlist_keep(c, NUM_ONE)}, nowhere);
    return c;
}

void netlist_require_room(const netlist *c, uint64_t wires, place where)
{
    enum { MAX_WIRES = 1 << 22 };
    if (c->wires.count + wires > MAX_WIRES)
        env_fail_at(c->pool->env, FAILURE_LIMIT, where,
                    "the model has more than %d operations once its calls and arrays are expanded",
                    MAX_WIRES);
}

wire_id netlist_add(netlist *c, wire g, origin from)
{
    env_charge(c->pool->env, 8);
    netlist_require_room(c, 1, from.where);
    vec_push(c->pool, &c->origins, from);
    vec_push(c->pool, &c->wires, g);
    return c->wires.count - 1;
}

uint32_t netlist_keep(netlist *c, num value)
{
    vec_push(c->pool, &c->constants, num_copy(&c->data, value));
    return c->constants.count - 1;
}

typedef struct {
    wire_id wire;
    uint32_t next_operand;
} path_entry;

typedef struct {
    netlist *netlist;
    pool *pool;
    uint32_t *rank; /* by wire: 0, ON_PATH, or its place in `order` plus one */
    index_vec order;
    index_vec roots;
    vec(path_entry) path;
} sorter;

#define ON_PATH UINT32_MAX

static void place_from(sorter *s, wire_id root)
{
    if (s->rank[root])
        return;
    s->rank[root] = ON_PATH;
    vec_push(s->pool, &s->path, (path_entry){root, 0});
    while (s->path.count) {
        path_entry *top = &vec_last(&s->path);
        const wire *g = wire_at(s->netlist, top->wire);
        if (g->op != WIRE_PRE && top->next_operand < wire_arity(g->op)) {
            wire_id operand = g->in[top->next_operand++];
            if (!s->rank[operand]) {
                s->rank[operand] = ON_PATH;
                vec_push(s->pool, &s->path, (path_entry){operand, 0});
            }
            continue;
        }
        if (g->op == WIRE_PRE)
            vec_push(s->pool, &s->roots, g->in[0]);
        vec_push(s->pool, &s->roots, s->netlist->origins.items[top->wire].clock);
        vec_push(s->pool, &s->order, top->wire);
        env_charge(s->pool->env, 4);
        s->rank[top->wire] = s->order.count;
        s->path.count--;
    }
}

static void renumber(sorter *s)
{
    netlist *c = s->netlist;
    wire *wires = pool_array(s->pool, wire, s->order.count);
    origin *origins = pool_array(s->pool, origin, s->order.count);
    for (wire_id g = 0; g < s->order.count; g++) {
        wire *moved = &wires[g];
        *moved = c->wires.items[s->order.items[g]];
        moved->fixed = moved->op != WIRE_INPUT && moved->op != WIRE_FREE && moved->op != WIRE_PRE;
        for (uint32_t i = 0; i < wire_arity(moved->op); i++) {
            moved->in[i] = s->rank[moved->in[i]] - 1;
            moved->fixed &= wires[moved->in[i]].fixed;
        }
        moved->operand_sort = wires[moved->in[0]].sort;
        origins[g] = c->origins.items[s->order.items[g]];
        origins[g].clock = s->rank[origins[g].clock] - 1;
        if (moved->op == WIRE_PRE)
            vec_push(c->pool, &c->registers, g);
    }
    c->model_wires = c->wires.count = c->origins.count = s->order.count;
    memcpy(c->wires.items, wires, c->model_wires * sizeof *wires);
    memcpy(c->origins.items, origins, c->model_wires * sizeof *origins);
    vec_each (named, &c->signals)
        named->wire = s->rank[named->wire] - 1;
    vec_each (asserted, &c->assertions)
        asserted->wire = s->rank[asserted->wire] - 1;
}

static void index_users(netlist *c)
{
    vec_extend(c->pool, &c->first_user, c->model_wires + 1);
    uint32_t *first = c->first_user.items;
    vec_each (g, &c->wires)
        for (uint32_t i = 0; i < wire_arity(g->op); i++)
            first[g->in[i]]++;
    for (wire_id g = 0; g < c->model_wires; g++)
        first[g + 1] += first[g];
    vec_extend(c->pool, &c->users, first[c->model_wires]);
    for (wire_id g = c->model_wires; g-- > 0;)
        for (uint32_t i = 0; i < wire_arity(wire_at(c, g)->op); i++)
            c->users.items[--first[wire_at(c, g)->in[i]]] = g;
}

void netlist_sort(netlist *c)
{
    sorter s = {.netlist = c, .pool = pool_new(c->pool)};
    s.rank = pool_array(s.pool, uint32_t, c->wires.count);
    place_from(&s, NO_WIRE);
    place_from(&s, TRUE_WIRE);
    vec_each (named, &c->signals)
        place_from(&s, named->wire);
    vec_each (asserted, &c->assertions)
        place_from(&s, asserted->wire);
    for (uint32_t i = 0; i < s.roots.count; i++)
        place_from(&s, s.roots.items[i]);
    renumber(&s);
    index_users(c);
    pool_free(s.pool);
}

const char *wire_op_name(wire_op op)
{
    static const char names[][6] = {
        [WIRE_PRE] = "pre",         [WIRE_NOT] = "not",
        [WIRE_NEGATE] = "-",        [WIRE_FLOOR] = "floor",
        [WIRE_TO_REAL] = "real",    [WIRE_AND] = "and",
        [WIRE_OR] = "or",           [WIRE_XOR] = "xor",
        [WIRE_IMPLIES] = "=>",      [WIRE_EQ] = "=",
        [WIRE_NE] = "<>",           [WIRE_LT] = "<",
        [WIRE_LE] = "<=",           [WIRE_GT] = ">",
        [WIRE_GE] = ">=",           [WIRE_ADD] = "+",
        [WIRE_SUB] = "-",           [WIRE_MUL] = "*",
        [WIRE_DIV] = "/",           [WIRE_INT_DIV] = "div",
        [WIRE_MOD] = "mod",         [WIRE_IF] = "if",
        [WIRE_ARROW] = "->",        [WIRE_CAST] = "int",
        [WIRE_BIT_NOT] = "!",       [WIRE_BIT_AND] = "&&",
        [WIRE_BIT_OR] = "||",       [WIRE_SHIFT_LEFT] = "lsh",
        [WIRE_SHIFT_RIGHT] = "rsh",
    };
    return names[op];
}

void netlist_describe(const netlist *c, wire_id g, text *out)
{
    const origin *from = &c->origins.items[g];
    text_format(out, "%u:%u", from->where.line, from->where.column);
    if (from->signal != NO_SIGNAL)
        text_format(out, " in %s", c->signals.items[from->signal].name);
    text_add(out, ": `");
    uint32_t at = from->start;
    for (uint32_t written = 0; at < from->end && written < MAX_QUOTED; at++) {
        unsigned char letter = (unsigned char)c->source[at];
        bool blank = letter <= ' ';
        if (blank && (unsigned char)c->source[at - 1] <= ' ')
            continue;
        text_add_char(out, (char)(blank ? ' ' : letter > '~' ? '?' : letter));
        written++;
    }
    text_add(out, at < from->end ? "...`" : "`");
}

int compare_in_source(const void *a, const void *b, void *of_netlist)
{
    const origin *origins = ((const netlist *)of_netlist)->origins.items;
    uint32_t x = origins[*(const wire_id *)a].start;
    uint32_t y = origins[*(const wire_id *)b].start;
    return (x > y) - (x < y);
}

bool *netlist_cone(pool *p, const netlist *c, index_vec *roots)
{
    bool *matters = pool_array(p, bool, c->wires.count);
    while (roots->count) {
        wire_id w = vec_pop(roots);
        if (!matters[w])
            vec_append(p, roots, wire_at(c, w)->in, wire_arity(wire_at(c, w)->op));
        matters[w] = true;
    }
    vec_free(p, roots);
    return matters;
}

bool *netlist_influence(pool *p, const netlist *c, flow_oracle o)
{
    index_vec seen = {0};
    for (uint32_t i = c->input_count; i < oracle_end(c, o); i++)
        vec_push(p, &seen, c->signals.items[i].wire);
    return netlist_cone(p, c, &seen);
}
