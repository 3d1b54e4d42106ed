#include "mbt/dataflow/encode.h"

#include "mbt/dataflow/unknown.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

term encode_constant(term_store *ts, sort s, num n)
{
    return s == SORT_BOOL ? term_bool(!num_is_zero(n)) : term_number(ts, s, n);
}

static term encode_exactly(term_store *ts, wire_op op, const term operands[3])
{
    term a = operands[0];
    term b = operands[1];
    switch (op) {
    case WIRE_NOT:
        return term_not(ts, a);
    case WIRE_NEGATE:
        return term_neg(ts, a);
    case WIRE_FLOOR:
        return term_to_int(ts, a);
    case WIRE_TO_REAL:
        return term_to_real(ts, a);
    case WIRE_AND:
        return term_and(ts, a, b);
    case WIRE_OR:
        return term_or(ts, a, b);
    case WIRE_IMPLIES:
        return term_implies(ts, a, b);
    case WIRE_EQ:
        return term_eq(ts, a, b);
    case WIRE_XOR:
    case WIRE_NE:
        return term_ne(ts, a, b);
    case WIRE_LT:
        return term_lt(ts, a, b);
    case WIRE_LE:
        return term_le(ts, a, b);
    case WIRE_GT:
        return term_gt(ts, a, b);
    case WIRE_GE:
        return term_ge(ts, a, b);
    case WIRE_ADD:
        return term_add(ts, a, b);
    case WIRE_SUB:
        return term_sub(ts, a, b);
    case WIRE_MUL:
        return term_mul(ts, a, b);
    case WIRE_DIV:
        return term_divide(ts, TERM_DIV, a, b);
    case WIRE_INT_DIV:
        return term_divide(ts, TERM_INT_DIV, a, b);
    case WIRE_MOD:
        return term_divide(ts, TERM_MOD, a, b);
    case WIRE_IF:
    case WIRE_ARROW:
        return term_ite(ts, a, b, operands[2]);
    default:
        return a;
    }
}

static term encode_on_bits(term_store *ts, machine_word word, wire_op op, term a, term b)
{
    bits_op right_shift = word.is_signed ? BITS_ASHR : BITS_LSHR;
    bits_op on_bits = op == WIRE_BIT_AND      ? BITS_AND
                      : op == WIRE_BIT_OR     ? BITS_OR
                      : op == WIRE_SHIFT_LEFT ? BITS_SHL
                                              : right_shift;
    term left = term_bits_from_int(ts, a, word.bits);
    term result = term_bits_op(ts, on_bits, left, term_bits_from_int(ts, b, word.bits));
    return word.is_signed ? term_bits_to_signed_int(ts, result) : term_bits_to_int(ts, result);
}

static term encode_towards_zero(term_store *ts, wire_op op, term a, term b)
{
    term negative = term_lt(ts, a, term_number(ts, SORT_INT, NUM_ZERO));
    term magnitude = term_ite(ts, negative, term_neg(ts, a), a);
    term result = encode_exactly(ts, op, (term[]){magnitude, b, NO_TERM});
    return term_ite(ts, negative, term_neg(ts, result), result);
}

/* Only a product or a cast can be more than one turn away, and so needs a remainder. */
static term encode_wrapped(term_store *ts, machine_word word, wire_op op, term exact)
{
    arena numbers = arena_in(ts->pool);
    term low = term_number(ts, SORT_INT, word_low(&numbers, word));
    term high = term_number(ts, SORT_INT, word_high(&numbers, word));
    term turn = term_number(ts, SORT_INT, num_power(&numbers, num_of(2), word.bits));
    arena_free(&numbers);
    if (op == WIRE_MUL || op == WIRE_CAST)
        return term_add(ts, low, term_divide(ts, TERM_MOD, term_sub(ts, exact, low), turn));
    term raised = term_ite(ts, term_lt(ts, exact, low), term_add(ts, exact, turn), exact);
    return term_ite(ts, term_gt(ts, exact, high), term_sub(ts, exact, turn), raised);
}

term encode_operator(term_store *ts, machine_word word, wire_op op, const term operands[3])
{
    term a = operands[0];
    if (!word.bits || op <= WIRE_PRE || op >= WIRE_IF)
        return encode_exactly(ts, op, operands);
    if (op >= WIRE_BIT_AND)
        return encode_on_bits(ts, word, op, a, operands[1]);
    term exact;
    if (op == WIRE_BIT_NOT)
        exact = term_sub(ts, term_number(ts, SORT_INT, NUM_MINUS_ONE), a);
    else if (op_divides(op) && word.is_signed)
        exact = encode_towards_zero(ts, op, a, operands[1]);
    else
        exact = encode_exactly(ts, op, operands);
    return encode_wrapped(ts, word, op, exact);
}

static term add_state(transition_system *sys, sort s)
{
    term variable = term_var(sys->terms, s, NULL);
    problem_add_variable(&sys->state, variable);
    vec_push(sys->pool, &sys->initial, encode_constant(sys->terms, s, NUM_ZERO));
    return variable;
}

/* Gives the next slot of the state that has none its value at the next step. */
static void add_update(transition_system *sys, term next)
{
    update_vec *updates = &sys->moves.items->updates;
    vec_push(sys->pool, updates, (update){updates->count, next});
}

static term add_parameter(transition_system *sys, sort s, const char *name)
{
    term variable = term_var(sys->terms, s, name);
    problem_add_variable(&sys->gates.items->parameters, variable);
    return variable;
}

static void add_bounds(term_store *ts, term_vec *bounds, const signal_info *range, term variable)
{
    if (range->bounded) {
        vec_push(ts->pool, bounds, term_ge(ts, variable, term_number(ts, SORT_INT, range->low)));
        vec_push(ts->pool, bounds, term_le(ts, variable, term_number(ts, SORT_INT, range->high)));
    }
}

static void add_open_bounds(encoding *e, term_vec *bounds, wire_id open, term variable)
{
    arena numbers = arena_in(e->system.pool);
    signal_info range = netlist_open_range(&numbers, e->netlist, open);
    add_bounds(e->system.terms, bounds, &range, variable);
    arena_free(&numbers);
}

static term encode_free(encoding *e, term_vec *bounds, wire_id id)
{
    const wire *w = wire_at(e->netlist, id);
    if (e->reading == UNKNOWNS_SIMULATED && !w->data)
        return encode_constant(e->system.terms, w->sort, NUM_ZERO);
    term variable = add_parameter(&e->system, w->sort, NULL);
    add_open_bounds(e, bounds, id, variable);
    if (w->data)
        e->stimuli[w->data - 1] = variable;
    return variable;
}

static void encode_inputs(encoding *e)
{
    const netlist *c = e->netlist;
    term_store *ts = e->system.terms;
    term_vec bounds = {0};
    for (uint32_t i = 0; i < c->input_count; i++) {
        const signal_info *input = &c->signals.items[i];
        term variable = add_parameter(&e->system, signal_wire(c, i)->sort, input->name);
        e->stimuli[i] = e->value[input->wire] = variable;
        add_bounds(ts, &bounds, input, variable);
    }
    for (wire_id id = 0; id < c->model_wires; id++)
        if (wire_at(c, id)->op == WIRE_FREE)
            e->value[id] = encode_free(e, &bounds, id);
    e->ranges = term_all(ts, bounds.items, bounds.count);
}

/* Returns the wires that the slots of the state remember. */
static index_vec encode_registers(encoding *e)
{
    const netlist *c = e->netlist;
    transition_system *sys = &e->system;
    uint32_t *slot_after = pool_array(sys->pool, uint32_t, c->wires.count);
    index_vec remembered = {0};
    term_vec bounds = {0};
    vec_each (r, &c->registers) {
        const wire *held = wire_at(c, *r);
        if (e->reading == UNKNOWNS_FREE && *r >= c->model_wires) {
            e->value[*r] = FALSE_TERM;
            continue;
        }
        wire_id source = wire_source(c, held->in[0]);
        if (!slot_after[source]) {
            add_state(sys, held->sort);
            vec_push(sys->pool, &remembered, source);
            slot_after[source] = remembered.count;
        }
        e->value[*r] = sys->state.slots.items[slot_after[source] - 1].variable;
        term *initial = &sys->initial.items[slot_after[source] - 1];
        bool starts_free = e->reading == UNKNOWNS_FREE ? held->partial : held->data != 0;
        if (starts_free && term_is_constant(sys->terms, *initial)) {
            *initial = term_var(sys->terms, held->sort, NULL);
            add_open_bounds(e, &bounds, *r, *initial);
        }
        if (held->data)
            e->stimuli[held->data - 1] = *initial;
    }
    e->first_ranges = term_all(sys->terms, bounds.items, bounds.count);
    return remembered;
}

static term encode_wire(encoding *e, const wire *w)
{
    term_store *ts = e->system.terms;
    if (w->op == WIRE_CONSTANT)
        return encode_constant(ts, w->sort, e->netlist->constants.items[w->data]);
    term operands[] = {e->value[w->in[0]], e->value[w->in[1]], e->value[w->in[2]]};
    term result = encode_operator(ts, w->word, w->op, operands);
    if (!w->partial || e->reading == UNKNOWNS_SIMULATED)
        return result;
    term by_zero = term_eq(ts, operands[1], encode_constant(ts, w->sort, NUM_ZERO));
    return term_ite(ts, by_zero, add_parameter(&e->system, w->sort, NULL), result);
}

term encode_known(const encoding *e, wire_id unknown)
{
    return e->reading == UNKNOWNS_FREE ? TRUE_TERM : term_not(e->system.terms, e->value[unknown]);
}

encoding *encode_netlist(pool *p, const netlist *c, unknowns_reading reading)
{
    term_store *ts = terms_new(p);
    encoding *e = pool_make(p, encoding);
    *e = (encoding){
        .netlist = c, .reading = reading, .system = system_in(p, ts), .settled = TRUE_TERM};
    transition_system *sys = &e->system;
    vec_push(p, &sys->gates, (gate){c->name, GATE_INPUT, problem_in(p, ts)});
    vec_push(p, &sys->moves, (move){.guard = TRUE_TERM});
    e->value = pool_array(p, term, c->wires.count);
    e->stimuli = pool_array(p, term, c->stimuli.count + 1);
    encode_inputs(e);
    index_vec remembered = encode_registers(e);
    for (wire_id id = 0; id < c->wires.count; id++)
        if (e->value[id] == NO_TERM)
            e->value[id] = encode_wire(e, wire_at(c, id));
    vec_each (source, &remembered)
        add_update(sys, e->value[*source]);
    vec_each (asserted, &c->assertions)
        sys->moves.items->guard = term_and(ts, sys->moves.items->guard, e->value[asserted->wire]);
    return e;
}

void encode_observation(encoding *e, flow_oracle o)
{
    const netlist *c = e->netlist;
    transition_system *sys = &e->system;
    term_store *ts = sys->terms;
    const bool *matters = netlist_influence(sys->pool, c, o);
    term *observed = e->observed = pool_array(sys->pool, term, c->model_wires);
    index_vec foreseen = {0};
    for (wire_id id = 0; id < c->model_wires; id++)
        observed[id] = FALSE_TERM;
    for (uint32_t i = c->input_count; i < oracle_end(c, o); i++)
        observed[c->signals.items[i].wire] = encode_known(e, signal_wire(c, i)->unknown);
    vec_each (r, &c->registers) {
        wire_id operand = wire_at(c, *r)->in[0];
        if (*r >= c->model_wires || !matters[*r] || operand == TRUE_WIRE)
            continue;
        term made = add_parameter(sys, SORT_BOOL, NULL);
        vec_push(sys->pool, &e->prophecies, (prophecy){made, NO_TERM});
        vec_push(sys->pool, &foreseen, *r);
        observed[operand] = term_or(ts, observed[operand], made);
        e->settled = term_and(ts, e->settled, term_not(ts, made));
    }
    for (wire_id id = c->model_wires; id-- > 0;) {
        const wire *w = wire_at(c, id);
        for (uint32_t i = 0; w->op != WIRE_PRE && i < wire_arity(w->op); i++) {
            sensitizer way = wire_sensitizer(w, i);
            term open = term_signed(ts, e->value[way.control], way.outcome);
            open = term_and(ts, open, encode_known(e, wire_at(c, way.control)->unknown));
            observed[w->in[i]] = term_or(ts, observed[w->in[i]], term_and(ts, observed[id], open));
        }
    }
    for (uint32_t i = 0; i < foreseen.count; i++) {
        prophecy *about = &e->prophecies.items[i];
        about->fulfilled = observed[foreseen.items[i]];
        term kept = term_implies(ts, add_state(sys, SORT_BOOL), about->fulfilled);
        add_update(sys, about->made);
        sys->moves.items->guard = term_and(ts, sys->moves.items->guard, kept);
    }
}

static term *fresh_copies(pool *p, const problem *of)
{
    term *variables = pool_array(p, term, of->slots.count + 1);
    for (uint32_t i = 0; i < of->slots.count; i++)
        variables[i] = term_var(of->terms, sort_of(of->terms, of->slots.items[i].variable), NULL);
    return variables;
}

void unroll_step(unrolling *u)
{
    const transition_system *sys = &u->encoding->system;
    const move *only = sys->moves.items;
    unrolled_step made = {.terms = substitution_in(u->pool, sys->terms),
                          .state = sys->initial.items,
                          .valid = TRUE_TERM};
    if (u->steps.count) {
        term *state = pool_array(u->pool, term, sys->state.slots.count + 1);
        system_advance(&vec_last(&u->steps).terms, only, state);
        made.state = state;
        made.valid = vec_last(&u->steps).valid;
    } else if (u->from_anywhere) {
        made.state = fresh_copies(u->pool, &sys->state);
    }
    system_bind(sys, &made.terms, made.state, only,
                fresh_copies(u->pool, &sys->gates.items->parameters));
    made.valid = term_and(sys->terms, made.valid, substitute(&made.terms, only->guard));
    vec_push(u->pool, &u->steps, made);
}
