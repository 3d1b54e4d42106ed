#include "smt/encode/gates.h"

#include "base/sort.h"
#include "theories/certify_gates.h"

typedef enum { GATE_AND, GATE_SAME, GATE_ITE } tseitin_kind;

enum { OUTPUT_AT, KIND_AT, COUNT_AT, INPUTS_AT };

static uint64_t hash_gate(uint32_t kind, const void *inputs, uint32_t count)
{
    return hash_mix(hash_bytes(inputs, count * sizeof(literal)), kind);
}

/* Finds the gate's output, or makes one and returns true: its clauses are then due. */
static bool is_new_gate(gates *g, tseitin_kind kind, const literal *inputs, uint32_t count,
                        literal *output)
{
    uint64_t hash = hash_gate(kind, inputs, count);
    map_cursor candidates = map_find(&g->by_hash, hash);
    for (uint32_t at; (at = map_next(&candidates)) != MAP_NONE;) {
        const uint32_t *known = g->store.items + at;
        output->code = known[OUTPUT_AT];
        if (known[KIND_AT] == kind && known[COUNT_AT] == count &&
            memcmp(known + INPUTS_AT, inputs, count * sizeof *inputs) == 0)
            return false;
    }
    *output = literal_of(sat_new_var(g->core));
    map_add(g->pool, &g->by_hash, hash, g->store.count);
    vec_push(g->pool, &g->store, output->code);
    vec_push(g->pool, &g->store, kind);
    vec_push(g->pool, &g->store, count);
    vec_append(g->pool, &g->store, inputs, count);
    return true;
}

static bool is_constant(literal l)
{
    return var_of(l) == var_of(LITERAL_TRUE);
}

/* Gates are made at the root, where a value is for good. */
static literal folded(const gates *g, literal l)
{
    truth fixed = sat_truth(g->core, l);
    if (fixed == TRUTH_UNKNOWN)
        return l;
    return fixed == TRUTH_TRUE ? LITERAL_TRUE : LITERAL_FALSE;
}

static void add_gate_clause(gates *g, const literal *clause, uint32_t count)
{
    CERTIFY(gate_checker_add_clause(g->checker, (const uint32_t *)clause, count));
    sat_add_clause(g->core, clause, count);
}

static void add_ternary(gates *g, literal a, literal b, literal c)
{
    add_gate_clause(g, (literal[]){a, b, c}, 3);
}

static literal and_output(gates *g, literal *inputs, uint32_t count)
{
    sort_indices((uint32_t *)inputs, count);
    uint32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        literal l = folded(g, inputs[i]);
        literal previous = size > 0 ? inputs[size - 1] : LITERAL_TRUE;
        if (same_literal(l, LITERAL_FALSE) || same_literal(l, negate(previous)))
            return LITERAL_FALSE;
        if (!is_constant(l) && !same_literal(l, previous))
            inputs[size++] = l;
    }
    if (size < 2)
        return size ? inputs[0] : LITERAL_TRUE;

    literal output;
    if (is_new_gate(g, GATE_AND, inputs, size, &output)) {
        for (uint32_t i = 0; i < size; i++) {
            add_gate_clause(g, (literal[]){negate(output), inputs[i]}, 2);
            inputs[i] = negate(inputs[i]);
        }
        inputs[size] = output;
        add_gate_clause(g, inputs, size + 1);
    }
    return output;
}

static literal same_output(gates *g, literal a, literal b)
{
    a = folded(g, a);
    b = folded(g, b);
    bool flip = is_negated(a) != is_negated(b);
    literal low = literal_of(var_of(a.code < b.code ? a : b));
    literal high = literal_of(var_of(a.code < b.code ? b : a));
    if (same_literal(low, high))
        return flip ? LITERAL_FALSE : LITERAL_TRUE;
    if (is_constant(low))
        return negate_if(high, flip);

    literal output;
    if (is_new_gate(g, GATE_SAME, (literal[]){low, high}, 2, &output))
        for (int x = 0; x < 2; x++)
            for (int y = 0; y < 2; y++)
                add_ternary(g, negate_if(low, x), negate_if(high, y), negate_if(output, x != y));
    return negate_if(output, flip);
}

/* Within a branch, the condition is known. */
static literal given(literal condition, literal branch)
{
    if (var_of(branch) != var_of(condition))
        return branch;
    return same_literal(branch, condition) ? LITERAL_TRUE : LITERAL_FALSE;
}

/* An `ite` whose other branch is a constant. */
static literal choose_or_constant(gates *g, literal condition, literal then, literal otherwise)
{
    if (same_literal(otherwise, LITERAL_FALSE))
        return and_output(g, (literal[3]){condition, then}, 2);
    return negate(and_output(g, (literal[3]){condition, negate(then)}, 2));
}

static literal ite_output(gates *g, literal condition, literal then, literal otherwise)
{
    literal c = folded(g, condition);
    if (is_constant(c))
        return is_negated(c) ? otherwise : then;
    literal a = folded(g, is_negated(c) ? otherwise : then);
    literal b = folded(g, is_negated(c) ? then : otherwise);
    c = literal_of(var_of(c));
    a = given(c, a);
    b = given(negate(c), b);
    if (var_of(a) == var_of(b))
        return same_literal(a, b) ? a : same_output(g, c, a);
    if (is_constant(a))
        return choose_or_constant(g, negate(c), b, a);
    if (is_constant(b))
        return choose_or_constant(g, c, a, b);

    bool flip = is_negated(a);
    a = negate_if(a, flip);
    b = negate_if(b, flip);
    literal output;
    if (is_new_gate(g, GATE_ITE, (literal[]){c, a, b}, 3, &output)) {
        for (int x = 0; x < 2; x++) {
            add_ternary(g, negate(c), negate_if(a, x), negate_if(output, !x));
            add_ternary(g, c, negate_if(b, x), negate_if(output, !x));
        }
    }
    return negate_if(output, flip);
}

literal gate_and(gates *g, literal *inputs, uint32_t count)
{
    CERTIFY(certify_gate(&g->checker, g->core, EXPECT_AND, inputs, count));
    literal output = and_output(g, inputs, count);
    CERTIFY(certify_gate_output(g->checker, g->core, output));
    return output;
}

literal gate_both(gates *g, literal a, literal b)
{
    return gate_and(g, (literal[3]){a, b}, 2);
}

literal gate_same(gates *g, literal a, literal b)
{
    CERTIFY(certify_gate(&g->checker, g->core, EXPECT_PARITY, (literal[]){a, negate(b)}, 2));
    literal output = same_output(g, a, b);
    CERTIFY(certify_gate_output(g->checker, g->core, output));
    return output;
}

literal gate_ite(gates *g, literal condition, literal then, literal otherwise)
{
    CERTIFY(
        certify_gate(&g->checker, g->core, EXPECT_ITE, (literal[]){condition, then, otherwise}, 3));
    literal output = ite_output(g, condition, then, otherwise);
    CERTIFY(certify_gate_output(g->checker, g->core, output));
    return output;
}

void gates_equate(gates *g, literal a, literal b)
{
    if (same_literal(a, b))
        return;
    sat_add_clause(g->core, (literal[]){negate(a), b}, 2);
    sat_add_clause(g->core, (literal[]){a, negate(b)}, 2);
}

void gates_push(gates *g)
{
    vec_push(g->pool, &g->scopes, g->store.count);
}

void gates_pop(gates *g)
{
    uint32_t kept = vec_pop(&g->scopes);
    for (uint32_t at = kept; at < g->store.count; at += INPUTS_AT + g->store.items[at + COUNT_AT]) {
        const uint32_t *gate = g->store.items + at;
        map_remove(&g->by_hash, hash_gate(gate[KIND_AT], gate + INPUTS_AT, gate[COUNT_AT]), at);
    }
    g->store.count = kept;
}
