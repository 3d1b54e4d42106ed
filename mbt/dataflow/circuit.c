#include "mbt/dataflow/circuit.h"

enum { MAX_GATES = 1 << 22, MAX_QUOTED = 72, MAX_NAMED_IN_CYCLE = 8 };

circuit *circuit_new(pool *p)
{
    circuit *c = pool_make(p, circuit);
    c->pool = p;
    c->data = arena_in(p);
    origin nowhere = {.signal = NO_SIGNAL, .clock = TRUE_GATE};
    circuit_add(c, (gate){.op = GATE_CONSTANT, .data = circuit_keep(c, NUM_ZERO)}, nowhere);
    circuit_add(c, (gate){.op = GATE_CONSTANT, .data = circuit_keep(c, NUM_ONE)}, nowhere);
    return c;
}

gate_id circuit_add(circuit *c, gate g, origin from)
{
    env *e = c->pool->env;
    env_charge(e, 8);
    if (c->gates.count == MAX_GATES)
        env_fail_at(e, FAILURE_LIMIT, from.where,
                    "the model has more than %d operations once its calls and arrays are expanded",
                    MAX_GATES);
    vec_push(c->pool, &c->origins, from);
    vec_push(c->pool, &c->gates, g);
    return c->gates.count - 1;
}

uint32_t circuit_keep(circuit *c, num value)
{
    vec_push(c->pool, &c->constants, num_copy(&c->data, value));
    return c->constants.count - 1;
}

typedef struct {
    gate_id gate;
    uint32_t next_operand;
} visit;

typedef struct {
    circuit *circuit;
    pool *pool;
    uint32_t *rank; /* by gate: 0, ON_PATH, or its place in `order` plus one */
    index_vec order;
    index_vec roots;
    vec(visit) path;
} sorter;

#define ON_PATH UINT32_MAX

static _Noreturn void fail_on_cycle(const sorter *s, gate_id again)
{
    const circuit *c = s->circuit;
    uint32_t from = 0;
    while (s->path.items[from].gate != again)
        from++;
    text names = text_in(s->pool);
    gate_id first = NO_GATE;
    for (uint32_t i = from, named = 0; i < s->path.count && named <= MAX_NAMED_IN_CYCLE; i++) {
        gate_id g = s->path.items[i].gate;
        if (gate_at(c, g)->op != GATE_VARIABLE)
            continue;
        first = first ? first : g;
        const char *name = c->signals.items[gate_at(c, g)->data].name;
        text_format(&names, "%s, which needs ", named++ < MAX_NAMED_IN_CYCLE ? name : "...");
    }
    env_fail_at(c->pool->env, FAILURE_INPUT, c->origins.items[first].where,
                "a cycle with no `pre` in it: %s%s", text_string(&names),
                c->signals.items[gate_at(c, first)->data].name);
}

static void place_from(sorter *s, gate_id root)
{
    if (s->rank[root])
        return;
    s->rank[root] = ON_PATH;
    vec_push(s->pool, &s->path, (visit){root, 0});
    while (s->path.count) {
        visit *top = &vec_last(&s->path);
        const gate *g = gate_at(s->circuit, top->gate);
        if (g->op != GATE_PRE && top->next_operand < gate_arity(g->op)) {
            gate_id operand = g->in[top->next_operand++];
            if (s->rank[operand] == ON_PATH)
                fail_on_cycle(s, operand);
            if (!s->rank[operand]) {
                s->rank[operand] = ON_PATH;
                vec_push(s->pool, &s->path, (visit){operand, 0});
            }
            continue;
        }
        if (g->op == GATE_PRE)
            vec_push(s->pool, &s->roots, g->in[0]);
        vec_push(s->pool, &s->roots, s->circuit->origins.items[top->gate].clock);
        vec_push(s->pool, &s->order, top->gate);
        s->rank[top->gate] = s->order.count;
        s->path.count--;
    }
}

static void renumber(sorter *s)
{
    circuit *c = s->circuit;
    gate *gates = pool_array(s->pool, gate, s->order.count);
    origin *origins = pool_array(s->pool, origin, s->order.count);
    for (gate_id g = 0; g < s->order.count; g++) {
        gate *moved = &gates[g];
        *moved = c->gates.items[s->order.items[g]];
        moved->fixed = moved->op != GATE_INPUT && moved->op != GATE_PRE;
        for (uint32_t i = 0; i < gate_arity(moved->op); i++) {
            moved->in[i] = s->rank[moved->in[i]] - 1;
            moved->fixed &= gates[moved->in[i]].fixed;
        }
        origins[g] = c->origins.items[s->order.items[g]];
        origins[g].clock = s->rank[origins[g].clock] - 1;
        if (moved->op == GATE_PRE)
            vec_push(c->pool, &c->registers, g);
    }
    c->model_gates = c->gates.count = c->origins.count = s->order.count;
    memcpy(c->gates.items, gates, c->model_gates * sizeof *gates);
    memcpy(c->origins.items, origins, c->model_gates * sizeof *origins);
    vec_each (named, &c->signals)
        named->gate = s->rank[named->gate] - 1;
    vec_each (asserted, &c->assertions)
        asserted->gate = s->rank[asserted->gate] - 1;
}

static void index_users(circuit *c)
{
    vec_extend(c->pool, &c->first_user, c->model_gates + 1);
    uint32_t *first = c->first_user.items;
    vec_each (g, &c->gates)
        for (uint32_t i = 0; i < gate_arity(g->op); i++)
            first[g->in[i]]++;
    for (gate_id g = 0; g < c->model_gates; g++)
        first[g + 1] += first[g];
    vec_extend(c->pool, &c->users, first[c->model_gates]);
    for (gate_id g = c->model_gates; g-- > 0;)
        for (uint32_t i = 0; i < gate_arity(gate_at(c, g)->op); i++)
            c->users.items[--first[gate_at(c, g)->in[i]]] = g;
}

void circuit_sort(circuit *c)
{
    sorter s = {.circuit = c, .pool = pool_new(c->pool)};
    s.rank = pool_array(s.pool, uint32_t, c->gates.count);
    place_from(&s, NO_GATE);
    place_from(&s, TRUE_GATE);
    vec_each (named, &c->signals)
        place_from(&s, named->gate);
    vec_each (asserted, &c->assertions)
        place_from(&s, asserted->gate);
    for (uint32_t i = 0; i < s.roots.count; i++)
        place_from(&s, s.roots.items[i]);
    renumber(&s);
    index_users(c);
    pool_free(s.pool);
}

const char *gate_op_name(gate_op op)
{
    static const char names[][6] = {
        [GATE_PRE] = "pre",      [GATE_NOT] = "not", [GATE_NEGATE] = "-", [GATE_FLOOR] = "floor",
        [GATE_TO_REAL] = "real", [GATE_AND] = "and", [GATE_OR] = "or",    [GATE_XOR] = "xor",
        [GATE_IMPLIES] = "=>",   [GATE_EQ] = "=",    [GATE_NE] = "<>",    [GATE_LT] = "<",
        [GATE_LE] = "<=",        [GATE_GT] = ">",    [GATE_GE] = ">=",    [GATE_ADD] = "+",
        [GATE_SUB] = "-",        [GATE_MUL] = "*",   [GATE_DIV] = "/",    [GATE_INT_DIV] = "div",
        [GATE_MOD] = "mod",      [GATE_IF] = "if",   [GATE_ARROW] = "->",
    };
    return names[op];
}

void circuit_quote(const circuit *c, gate_id g, text *out)
{
    const origin *from = &c->origins.items[g];
    uint32_t at = from->start;
    for (uint32_t written = 0; at < from->end && written < MAX_QUOTED; at++) {
        unsigned char letter = (unsigned char)c->source[at];
        bool blank = letter <= ' ';
        if (blank && (unsigned char)c->source[at - 1] <= ' ')
            continue;
        text_add_char(out, (char)(blank ? ' ' : letter > '~' ? '?' : letter));
        written++;
    }
    if (at < from->end)
        text_add(out, "...");
}
