/* What is known of the outputs of a function or node that has no body.
 *
 * They start as free values. Where a guarantee says what an output is, as `on => y = x + 1` does,
 * the output becomes `if on then x + 1 else <free>`. What else a guarantee says is not used, so an
 * output that is known has the only value that the contract allows.
 */
#include "formats/lustre/lower.h"

/* Over how many steps in a row the calls of a function agree. */
enum { AGREEING_STEPS = 15 };

/* That `formula` has the value `outcome` at each step at which `when` is true. */
typedef struct {
    wire_id formula;
    bool outcome;
    wire_id when;
} implied_fact;

typedef struct {
    lus_lowering *lowering;
    netlist *netlist;
    pool *pool;
    vec(implied_fact) facts;
    index_vec followed; /* by wire: the last instance whose guarantees led to it, plus one */
    index_vec searched; /* by wire: the last search that met it */
    index_vec stack;
    uint32_t searches;
} guarantee_reader;

static const lus_node *node_of(const lus_lowering *w, const lus_instance *called)
{
    return &w->program->nodes.items[called->node];
}

static wire_id first_output(const lus_lowering *w, const lus_instance *called)
{
    return called->first + called->layout.offsets[node_of(w, called)->input_count];
}

static wire_id end_of_outputs(const lus_lowering *w, const lus_instance *called)
{
    const lus_node *node = node_of(w, called);
    return called->first + called->layout.offsets[node->input_count + node->output_count];
}

static wire_id logic_wire(lus_lowering *w, wire_op op, wire_id a, wire_id b)
{
    return op == WIRE_AND && a == TRUE_WIRE ? b : lus_wire(w, op, a, b, NO_WIRE);
}

void lus_free_outputs(lus_lowering *w, lus_instance *called)
{
    netlist *c = w->netlist;
    called->first_free = c->wires.count;
    for (wire_id g = first_output(w, called); g < end_of_outputs(w, called); g++) {
        wire_id any = netlist_add(c, free_wire_like(wire_at(c, g)), c->origins.items[g]);
        c->wires.items[g].in[0] = any;
    }
}

/* The output of the current instance that a wire only repeats, or NO_WIRE. */
static wire_id repeated_output(const lus_lowering *w, wire_id g)
{
    enum { MAX_LINKS = 64 };
    const lus_instance *called = &w->instances.items[w->instance];
    for (uint32_t links = 0; links < MAX_LINKS; links++) {
        if (g >= first_output(w, called) && g < end_of_outputs(w, called))
            return g;
        const wire *at = wire_at(w->netlist, g);
        if (at->op != WIRE_COPY && at->op != WIRE_VARIABLE)
            break;
        g = at->in[0];
    }
    return NO_WIRE;
}

static bool needs_within_step(guarantee_reader *r, wire_id user, wire_id needed)
{
    vec_extend(r->pool, &r->searched, r->netlist->wires.count);
    r->searches++;
    r->stack.count = 0;
    vec_push(r->pool, &r->stack, user);
    while (r->stack.count) {
        wire_id g = vec_pop(&r->stack);
        const wire *at = wire_at(r->netlist, g);
        if (g == needed)
            return true;
        if (r->searched.items[g] != r->searches && at->op != WIRE_PRE)
            vec_append(r->pool, &r->stack, at->in, wire_arity(at->op));
        r->searched.items[g] = r->searches;
        env_charge(r->pool->env, 1);
    }
    return false;
}

/* Returns whether `side` is an output that can be defined so without a cycle. */
static bool define_output(guarantee_reader *r, wire_id side, wire_id defining, wire_id when)
{
    wire_id output = repeated_output(r->lowering, side);
    if (output == NO_WIRE || needs_within_step(r, defining, output) ||
        needs_within_step(r, when, output))
        return false;
    wire_id otherwise = wire_at(r->netlist, output)->in[0];
    wire_id chosen =
        when == TRUE_WIRE ? defining : lus_wire(r->lowering, WIRE_IF, when, defining, otherwise);
    r->netlist->wires.items[output].in[0] = chosen;
    return true;
}

static void imply(guarantee_reader *r, wire_id formula, bool outcome, wire_id when)
{
    vec_push(r->pool, &r->facts, (implied_fact){formula, outcome, when});
}

/* `when`, and that `control` has that value. */
static wire_id also_when(guarantee_reader *r, wire_id when, wire_id control, bool outcome)
{
    lus_lowering *w = r->lowering;
    return logic_wire(w, WIRE_AND, when,
                      outcome ? control : logic_wire(w, WIRE_NOT, control, NO_WIRE));
}

/* An operand decides a connective if the other does not mask it, or if both must agree. */
static void follow_connective(guarantee_reader *r, const wire *at, implied_fact fact)
{
    bool needs_both = fact.outcome == (at->op == WIRE_AND);
    for (uint32_t i = 0; i < 2; i++) {
        sensitizer way = wire_sensitizer(at, i);
        bool outcome = at->op == WIRE_IMPLIES && i == 0 ? !fact.outcome : fact.outcome;
        imply(r, at->in[i], outcome,
              needs_both ? fact.when : also_when(r, fact.when, way.control, way.outcome));
    }
}

static void follow_fact(guarantee_reader *r, implied_fact fact)
{
    wire at = *wire_at(r->netlist, fact.formula);
    if (repeated_output(r->lowering, fact.formula) != NO_WIRE) {
        wire_id truth = lus_constant_wire(r->lowering, SORT_BOOL, 0, num_of(fact.outcome));
        define_output(r, fact.formula, truth, fact.when);
    } else if (at.op == WIRE_COPY || at.op == WIRE_VARIABLE || at.op == WIRE_NOT) {
        imply(r, at.in[0], at.op == WIRE_NOT ? !fact.outcome : fact.outcome, fact.when);
    } else if (at.op == WIRE_AND || at.op == WIRE_OR || at.op == WIRE_IMPLIES) {
        follow_connective(r, &at, fact);
    } else if (at.op == WIRE_IF || at.op == WIRE_ARROW) {
        imply(r, at.in[1], fact.outcome, also_when(r, fact.when, at.in[0], true));
        imply(r, at.in[2], fact.outcome, also_when(r, fact.when, at.in[0], false));
    } else if (at.op == (fact.outcome ? WIRE_EQ : WIRE_NE)) {
        if (!define_output(r, at.in[0], at.in[1], fact.when))
            define_output(r, at.in[1], at.in[0], fact.when);
    }
}

/* A guarantee is owed as long as the assumptions have held. */
static wire_id held_so_far(lus_lowering *w, wire_id assumed)
{
    if (assumed == TRUE_WIRE)
        return TRUE_WIRE;
    wire_id broken = logic_wire(w, WIRE_OR, logic_wire(w, WIRE_NOT, assumed, NO_WIRE), NO_WIRE);
    wire_id broken_before = lus_previous(w, broken, false);
    w->netlist->wires.items[broken].in[1] = broken_before;
    return logic_wire(w, WIRE_NOT, broken, NO_WIRE);
}

static void use_guarantees(guarantee_reader *r, const lus_instance *called)
{
    lus_lowering *w = r->lowering;
    wire_id owed = held_so_far(w, called->assumed);
    vec_each (guarantee, &called->guarantees)
        imply(r, *guarantee, true, owed);
    while (r->facts.count) {
        implied_fact fact = vec_pop(&r->facts);
        vec_extend(r->pool, &r->followed, r->netlist->wires.count);
        uint32_t *followed = &r->followed.items[fact.formula];
        if (*followed == w->instance + 1)
            continue;
        *followed = w->instance + 1;
        follow_fact(r, fact);
    }
}

/* A function of nothing is a constant, which its calls share: `y = <free> -> pre y`. */
static void share_outputs(lus_lowering *w, const lus_instance *called, const lus_instance *first)
{
    netlist *c = w->netlist;
    wire_id shared = first_output(w, first);
    for (wire_id g = first_output(w, called); g < end_of_outputs(w, called); g++, shared++) {
        wire_id defining = shared;
        if (called == first) {
            wire_id started = lus_started(w);
            wire_id held = lus_previous(w, g, false);
            defining = lus_wire(w, WIRE_ARROW, started, held, wire_at(c, g)->in[0]);
        }
        c->wires.items[g].in[0] = defining;
    }
}

static wire_id all_equal(lus_lowering *w, wire_id a, wire_id b, uint32_t count)
{
    wire_id all = TRUE_WIRE;
    for (uint32_t i = 0; i < count; i++)
        all = logic_wire(w, WIRE_AND, all, lus_wire(w, WIRE_EQ, a + i, b + i, NO_WIRE));
    return all;
}

/* With `const` parameters, two calls of one function may differ in their sizes. */
static bool have_same_types(const lus_lowering *w, const lus_instance *a, const lus_instance *b)
{
    const lus_node *node = node_of(w, a);
    for (uint32_t i = 0; i < node->input_count + node->output_count; i++)
        if (!lus_same_type(a->layout.variables[i].type, b->layout.variables[i].type))
            return false;
    return true;
}

/* Equal arguments give equal results (Ackermann, 1954). */
static void assert_agreement(lus_lowering *w, const lus_instance *a, const lus_instance *b)
{
    uint32_t inputs = first_output(w, a) - a->first;
    uint32_t outputs = end_of_outputs(w, a) - first_output(w, a);
    wire_id same_inputs = all_equal(w, a->first, b->first, inputs);
    wire_id same_outputs = all_equal(w, a->first + inputs, b->first + inputs, outputs);
    assertion agrees = {logic_wire(w, WIRE_IMPLIES, same_inputs, same_outputs), w->token.where,
                        false};
    vec_push(w->netlist->pool, &w->netlist->assertions, agrees);
}

/* At a step where `when` is true, the free results of a call are the wires from `results` on. */
static void repeat_results(lus_lowering *w, const lus_instance *called, wire_id when,
                           wire_id results)
{
    netlist *c = w->netlist;
    uint32_t outputs = end_of_outputs(w, called) - first_output(w, called);
    for (uint32_t i = 0; i < outputs; i++) {
        wire_id g = called->first_free + i;
        wire_id otherwise = netlist_add(c, *wire_at(c, g), c->origins.items[g]);
        wire_id chosen = lus_wire(w, WIRE_IF, when, results + i, otherwise);
        c->wires.items[g] = *wire_at(c, chosen);
    }
}

/* Keeps the arguments and results of a call for some steps. Any of `calls` that has those arguments
 * again gets those results. Unlike an assertion, this lets random tests go on. */
static void remember_call(lus_lowering *w, const lus_instance *source, const index_vec *calls)
{
    uint32_t inputs = first_output(w, source) - source->first;
    uint32_t scalars = end_of_outputs(w, source) - source->first;
    wire_id past = source->first;
    wire_id has_happened = TRUE_WIRE;
    for (uint32_t age = 1; age < AGREEING_STEPS; age++) {
        has_happened = lus_previous(w, has_happened, false);
        wire_id older = w->netlist->wires.count;
        for (uint32_t i = 0; i < scalars; i++)
            lus_previous(w, past + i, false);
        past = older;
        vec_each (index, calls) {
            const lus_instance *called = &w->instances.items[*index];
            if (!have_same_types(w, called, source))
                continue;
            wire_id same = all_equal(w, called->first, past, inputs);
            repeat_results(w, called, logic_wire(w, WIRE_AND, has_happened, same), past + inputs);
        }
    }
    w->netlist->longest_test = AGREEING_STEPS;
}

static void make_calls_agree(lus_lowering *w, const index_vec *calls)
{
    for (uint32_t i = 0; i < calls->count; i++) {
        const lus_instance *called = &w->instances.items[calls->items[i]];
        for (uint32_t j = 0; j < i; j++)
            if (have_same_types(w, called, &w->instances.items[calls->items[j]]))
                assert_agreement(w, called, &w->instances.items[calls->items[j]]);
        remember_call(w, called, calls);
    }
}

static bool is_constant_function(const lus_node *node)
{
    return !node->input_count && !node->contracts.count;
}

static bool has_output_in(const lus_lowering *w, const lus_instance *called, const bool *cone)
{
    for (wire_id g = first_output(w, called); g < end_of_outputs(w, called); g++)
        if (cone[g])
            return true;
    return false;
}

/* The results of a function are unknown anyway, so they need to agree only for the assertions. */
static void relate_calls(lus_lowering *w, pool *p)
{
    index_vec asserted = {0};
    vec_each (one, &w->netlist->assertions)
        vec_push(p, &asserted, one->wire);
    const bool *matters = netlist_cone(p, w->netlist, &asserted);
    index_vec *calls = pool_array(p, index_vec, w->program->nodes.count);
    for (uint32_t i = 0; i < w->instances.count; i++) {
        const lus_instance *called = &w->instances.items[i];
        const lus_node *node = node_of(w, called);
        if (node->is_imported && node->is_function &&
            (is_constant_function(node) || has_output_in(w, called, matters)))
            vec_push(p, &calls[called->node], i);
    }
    w->instance = 0; /* a function is the same on every clock */
    for (uint32_t i = 0; i < w->program->nodes.count; i++) {
        const lus_node *node = &w->program->nodes.items[i];
        w->token = node->name;
        if (is_constant_function(node)) {
            vec_each (call, &calls[i])
                share_outputs(w, &w->instances.items[*call],
                              &w->instances.items[calls[i].items[0]]);
        } else {
            make_calls_agree(w, &calls[i]);
        }
    }
}

void lus_constrain_imported(lus_lowering *w)
{
    guarantee_reader r = {.lowering = w, .netlist = w->netlist, .pool = pool_new(w->program->pool)};
    w->signal = NO_SIGNAL;
    for (w->instance = 0; w->instance < w->instances.count; w->instance++) {
        const lus_instance *called = &w->instances.items[w->instance];
        w->token = node_of(w, called)->name;
        if (called->guarantees.count)
            use_guarantees(&r, called);
    }
    relate_calls(w, r.pool);
    pool_free(r.pool);
}
