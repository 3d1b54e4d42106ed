/* Inputs get their variables before the gates that read them. The search decides old variables
 * first, so until it meets a conflict it only simulates the circuit. */
#include "theories/bitvectors/clauses.h"

#include "theories/certify_gates.h"

bool net_is_encoded(const net_encoder *e, net x)
{
    return net_is_constant(x) || (net_source(x) < e->codes.count && e->codes.items[net_source(x)]);
}

static literal own_literal(const net_encoder *e, net x)
{
    return negate_if((literal){e->codes.items[net_source(x)] - 1}, net_is_negated(x));
}

/* Of a net that is encoded. What the root has fixed becomes a constant. */
static literal encoded_literal(const net_encoder *e, net x)
{
    if (net_is_constant(x))
        return x == NET_TRUE ? LITERAL_TRUE : LITERAL_FALSE;
    literal l = own_literal(e, x);
    truth fixed = sat_truth(e->core, l);
    return fixed == TRUTH_UNKNOWN ? l : negate_if(LITERAL_TRUE, fixed == TRUTH_FALSE);
}

static bool is_fixed_to(const net_encoder *e, net x, literal constant)
{
    return net_is_encoded(e, x) && same_literal(encoded_literal(e, x), constant);
}

net net_folded(const net_encoder *e, net x)
{
    if (net_is_constant(x) || !net_is_encoded(e, x))
        return x;
    literal l = encoded_literal(e, x);
    if (var_of(l) != var_of(LITERAL_TRUE))
        return x;
    return is_negated(l) ? NET_FALSE : NET_TRUE;
}

void net_bind(net_encoder *e, net x, literal l)
{
    vec_extend(e->pool, &e->codes, e->nets->gates.count);
    vec_push(e->pool, &e->encoded, net_source(x));
    e->codes.items[net_source(x)] = negate_if(l, net_is_negated(x)).code + 1;
}

void net_forget_literals(net_encoder *e, uint32_t count)
{
    while (e->encoded.count > count)
        e->codes.items[vec_pop(&e->encoded)] = 0;
}

/* ---- Leanings ---- */

static uint32_t leaning_of(const net_encoder *e, net x)
{
    return net_source(x) < e->leanings.count ? e->leanings.items[net_source(x)] : 0;
}

static bool leans_to_true(const net_encoder *e, net x)
{
    return (leaning_of(e, x) & 1) != net_is_negated(x);
}

void net_scatter(net_encoder *e, const net *bus, uint32_t width, uint32_t salt)
{
    vec_extend(e->pool, &e->leanings, e->nets->gates.count);
    vec_append(e->pool, &e->stack, bus, width);
    while (e->stack.count > 0) {
        net x = 2 * net_source(vec_pop(&e->stack));
        if (net_is_constant(x) || leaning_of(e, x) / 2 >= salt)
            continue;
        rng random = rng_seeded(x, salt);
        e->leanings.items[net_source(x)] = 2 * salt + rng_flip(&random);
        env_charge(e->pool->env, 2);
        const net_gate *g = net_gate_of(e->nets, x);
        if (g->kind != NET_INPUT)
            vec_append(e->pool, &e->stack, g->inputs, 3);
        else if (net_is_encoded(e, x))
            sat_set_phase(e->core, negate_if(own_literal(e, x), !leans_to_true(e, x)));
    }
}

/* ---- The clauses of one gate ---- */

static literal new_literal(net_encoder *e)
{
    return literal_of(sat_new_var(e->core));
}

static void add_gate_clause(net_encoder *e, const literal *clause, uint32_t count)
{
    CERTIFY(gate_checker_add_clause(e->checker, (const uint32_t *)clause, count));
    sat_add_clause(e->core, clause, count);
}

static void add_ternary(net_encoder *e, literal a, literal b, literal c)
{
    add_gate_clause(e, (literal[]){a, b, c}, 3);
}

/* Of the literals in `clause`. */
static literal define_conjunction(net_encoder *e)
{
    uint32_t count = 0;
    vec_each (l, &e->clause) {
        if (same_literal(*l, LITERAL_FALSE))
            return LITERAL_FALSE;
        if (!same_literal(*l, LITERAL_TRUE))
            e->clause.items[count++] = *l;
    }
    if (count < 2)
        return count ? e->clause.items[0] : LITERAL_TRUE;
    e->clause.count = count;
    literal out = new_literal(e);
    vec_each (l, &e->clause) {
        add_gate_clause(e, (literal[]){negate(out), *l}, 2);
        *l = negate(*l);
    }
    vec_push(e->pool, &e->clause, out);
    add_gate_clause(e, e->clause.items, e->clause.count);
    return out;
}

static bool is_constant(literal l)
{
    return var_of(l) == var_of(LITERAL_TRUE);
}

/* A clause for each setting of the inputs that are not constant. */
static literal define_parity(net_encoder *e, const literal inputs[3])
{
    literal open[3];
    uint32_t count = 0;
    bool flips = false;
    for (int i = 0; i < 3; i++) {
        if (is_constant(inputs[i]))
            flips ^= same_literal(inputs[i], LITERAL_TRUE);
        else
            open[count++] = inputs[i];
    }
    if (count < 2)
        return negate_if(count ? open[0] : LITERAL_FALSE, flips);
    literal out = new_literal(e);
    for (uint32_t setting = 0; setting < 1U << count; setting++) {
        literal clause[4];
        for (uint32_t i = 0; i < count; i++)
            clause[i] = negate_if(open[i], setting >> i & 1);
        clause[count] = negate_if(out, !__builtin_parity(setting));
        add_gate_clause(e, clause, count + 1);
    }
    return negate_if(out, flips);
}

static literal define_ite(net_encoder *e, literal condition, literal then, literal otherwise)
{
    if (same_literal(then, otherwise))
        return then;
    if (is_constant(then) && is_constant(otherwise))
        return negate_if(condition, same_literal(then, LITERAL_FALSE));
    literal out = new_literal(e);
    for (int sign = 0; sign < 2; sign++) {
        add_ternary(e, negate(condition), negate_if(then, sign), negate_if(out, !sign));
        add_ternary(e, condition, negate_if(otherwise, sign), negate_if(out, !sign));
    }
    return out;
}

static literal define_majority(net_encoder *e, const literal inputs[3])
{
    for (int i = 0; i < 3; i++) {
        literal a = inputs[i], b = inputs[(i + 1) % 3];
        if (var_of(a) == var_of(b))
            return same_literal(a, b) ? a : inputs[(i + 2) % 3];
    }
    literal out = new_literal(e);
    for (int i = 0; i < 3; i++) {
        add_ternary(e, negate(inputs[i]), negate(inputs[(i + 1) % 3]), out);
        add_ternary(e, inputs[i], inputs[(i + 1) % 3], negate(out));
    }
    return out;
}

/* ---- The walk ---- */

/* A conjunction that only one gate reads becomes part of that gate. */
static bool may_open(const net_encoder *e, net x)
{
    const net_gate *g = net_gate_of(e->nets, x);
    return !net_is_negated(x) && g->kind == NET_AND && g->readers < 2 && !net_is_encoded(e, x);
}

/* Into `conjuncts`, the oldest last. */
static void open_conjunction(net_encoder *e, const net_gate *g)
{
    e->conjuncts.count = 0;
    vec_append(e->pool, &e->conjuncts, g->inputs, 2);
    for (uint32_t i = 0; i < e->conjuncts.count;) {
        net x = e->conjuncts.items[i];
        if (!may_open(e, x)) {
            i++;
            continue;
        }
        e->conjuncts.items[i] = net_gate_of(e->nets, x)->inputs[1];
        vec_push(e->pool, &e->conjuncts, net_gate_of(e->nets, x)->inputs[0]);
    }
    env_charge(e->pool->env, e->conjuncts.count);
}

/* Puts those that lack a literal on the stack. Otherwise their literals are in `clause`. */
static bool have_literals(net_encoder *e, const net *inputs, uint32_t count)
{
    uint32_t depth = e->stack.count;
    e->clause.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (net_is_encoded(e, inputs[i]))
            vec_push(e->pool, &e->clause, encoded_literal(e, inputs[i]));
        else
            vec_push(e->pool, &e->stack, inputs[i]);
    }
    return e->stack.count == depth;
}

static literal try_conjunction(net_encoder *e, const net_gate *g)
{
    open_conjunction(e, g);
    vec_each (x, &e->conjuncts)
        if (is_fixed_to(e, *x, LITERAL_FALSE))
            return LITERAL_FALSE;
    return have_literals(e, e->conjuncts.items, e->conjuncts.count) ? define_conjunction(e)
                                                                    : NO_LITERAL;
}

static literal try_ite(net_encoder *e, const net_gate *g)
{
    if (!have_literals(e, g->inputs, 1))
        return NO_LITERAL;
    literal condition = e->clause.items[0];
    if (is_constant(condition)) {
        const net *taken = &g->inputs[same_literal(condition, LITERAL_TRUE) ? 1 : 2];
        return have_literals(e, taken, 1) ? e->clause.items[0] : NO_LITERAL;
    }
    if (!have_literals(e, g->inputs + 1, 2))
        return NO_LITERAL;
    return define_ite(e, condition, e->clause.items[0], e->clause.items[1]);
}

static literal try_logic(net_encoder *e, const net_gate *g)
{
    if (g->kind == NET_AND)
        return try_conjunction(e, g);
    if (g->kind == NET_ITE)
        return try_ite(e, g);
    if (!have_literals(e, g->inputs, 3))
        return NO_LITERAL;
    return g->kind == NET_MAJORITY ? define_majority(e, e->clause.items)
                                   : define_parity(e, e->clause.items);
}

/* The gate's literal, or NO_LITERAL after putting what it needs first on the stack. */
static literal try_gate(net_encoder *e, net output)
{
    const net_gate *g = net_gate_of(e->nets, output);
    if (g->kind == NET_INPUT) /* the search first tries a variable as false */
        return negate_if(new_literal(e), leans_to_true(e, output));
    CERTIFY(certify_net_gate(e, g));
    literal l = try_logic(e, g);
    if (literal_exists(l))
        CERTIFY(certify_gate_output(e->checker, e->core, l));
    return l;
}

literal net_literal(net_encoder *e, net x)
{
    vec_push(e->pool, &e->stack, x);
    while (e->stack.count > 0) {
        net top = 2 * net_source(vec_last(&e->stack));
        if (!net_is_encoded(e, top)) {
            literal l = try_gate(e, top);
            env_charge(e->pool->env, 2);
            if (!literal_exists(l))
                continue;
            net_bind(e, top, l);
        }
        e->stack.count--;
    }
    return encoded_literal(e, x);
}

/* ---- Facts ---- */

static void require_difference(net_encoder *e, net a, net b, literal guard)
{
    literal left = net_literal(e, a), right = net_literal(e, b);
    sat_add_clause(e->core, (literal[]){negate(guard), left, right}, 3);
    sat_add_clause(e->core, (literal[]){negate(guard), negate(left), negate(right)}, 3);
}

static void require_one_false(net_encoder *e, const net_gate *conjunction, literal guard)
{
    index_vec parts = {0};
    open_conjunction(e, conjunction);
    vec_append(e->pool, &parts, e->conjuncts.items, e->conjuncts.count);
    for (uint32_t i = parts.count; i-- > 0;)
        net_literal(e, parts.items[i]);
    have_literals(e, parts.items, parts.count);
    vec_each (l, &e->clause)
        *l = negate(*l);
    vec_push(e->pool, &e->clause, negate(guard));
    sat_add_clause(e->core, e->clause.items, e->clause.count);
    vec_free(e->pool, &parts);
}

/* If the other input of a false conjunction is true at the root, this one is false. */
static bool require_other_false(net_encoder *e, const net_gate *conjunction, index_vec *facts)
{
    for (int i = 0; i < 2; i++) {
        if (is_fixed_to(e, conjunction->inputs[i], LITERAL_TRUE)) {
            vec_push(e->pool, facts, net_not(conjunction->inputs[1 - i]));
            return true;
        }
    }
    return false;
}

/* Without a guard, a fact that is taken apart becomes a constant, so no other gate needs it again.
 */
void net_require(net_encoder *e, net x, literal guard)
{
    bool is_for_good = same_literal(guard, LITERAL_TRUE);
    index_vec facts = {0};
    vec_push(e->pool, &facts, x);
    while (facts.count > 0) {
        net fact = vec_pop(&facts);
        const net_gate *g = net_gate_of(e->nets, fact);
        bool opens = !net_is_encoded(e, fact) && (g->kind == NET_AND || g->kind == NET_XOR) &&
                     (is_for_good || g->readers <= (fact != x));
        if (!opens)
            sat_add_clause(e->core, (literal[]){negate(guard), net_literal(e, fact)}, 2);
        else if (g->kind == NET_XOR)
            require_difference(e, g->inputs[0], net_not_if(g->inputs[1], net_is_negated(fact)),
                               guard);
        else if (!net_is_negated(fact))
            vec_append(e->pool, &facts, g->inputs, 2);
        else if (!require_other_false(e, g, &facts))
            require_one_false(e, g, guard);
        if (opens && is_for_good)
            net_bind(e, fact, LITERAL_TRUE);
    }
    vec_free(e->pool, &facts);
}

/* ---- Values ---- */

static uint64_t known_truth(const net_encoder *e, net x)
{
    return e->truths.items[net_source(x)] != net_is_negated(x);
}

static bool assigned_true(const net_encoder *e, net x)
{
    return is_fixed_to(e, x, LITERAL_TRUE);
}

bool net_truth(net_encoder *e, net x)
{
    if (net_is_encoded(e, x) || net_gate_of(e->nets, x)->kind == NET_INPUT)
        return net_is_encoded(e, x) ? assigned_true(e, x) : leans_to_true(e, x);
    for (uint32_t i = e->truths.count; i <= net_source(x); i++) {
        const net_gate *g = &e->nets->gates.items[i];
        bool holds = net_is_encoded(e, 2 * i) ? assigned_true(e, 2 * i) : leans_to_true(e, 2 * i);
        if (!net_is_encoded(e, 2 * i) && g->kind != NET_INPUT)
            holds = net_compute(g->kind, known_truth(e, g->inputs[0]), known_truth(e, g->inputs[1]),
                                known_truth(e, g->inputs[2])) &
                    1;
        vec_push(e->pool, &e->truths, holds);
        e->pool->env->budget.work++;
    }
    return known_truth(e, x);
}
