#include "mbt/machines/concretize.h"

#include "terms/build.h"

struct concretizer {
    pool *pool;
    space *space;
    suite *suite;
    const suite_request *request;
    value_chooser chooser;
    problem path;    /* a slot for each parameter of each step */
    term_vec guards; /* as the user wrote them, at each step */
    term_vec state;
    map variables; /* by position in the path and gate variable */
    substitution at_step;
};

static value_order order_of(const suite_request *request)
{
    value_order order = value_order_default(false);
    if (request->has_range) {
        order.low = request->range_low;
        order.high = request->range_high;
    }
    if (request->max_length)
        order.max_length = request->max_length;
    if (!num_is_zero(request->epsilon))
        order.epsilon = request->epsilon;
    return order;
}

concretizer *concretizer_new(space *sp, suite *into, const suite_request *request)
{
    pool *p = sp->pool;
    concretizer *c = pool_make(p, concretizer);
    *c = (concretizer){p,
                       sp,
                       into,
                       request,
                       {p, sp->terms, rng_seeded(request->seed, 1), .order = order_of(request)},
                       .path = problem_in(p, sp->terms),
                       .at_step = substitution_in(p, sp->terms)};
    return c;
}

static term variable_at(concretizer *c, uint32_t position, const slot *parameter)
{
    term_store *ts = c->space->terms;
    uint64_t key = map_pair(position, parameter->variable);
    if (map_get(&c->variables, key) == MAP_NONE)
        map_put(c->pool, &c->variables, key,
                term_var(ts, sort_of(ts, parameter->variable), parameter->name));
    return map_get(&c->variables, key);
}

static void require(concretizer *c, term formula)
{
    term now = substitute(&c->at_step, formula);
    if (now != TRUE_TERM)
        vec_push(c->pool, &c->path.constraints, (constraint){.formula = now});
}

static void unroll_action(concretizer *c, action a, uint32_t position)
{
    const transition_system *sys = c->space->sys;
    uint32_t gate_index = action_gate(sys, a);
    system_bind(sys, &c->at_step, c->state.items, NULL, NULL);
    if (gate_index != NO_INDEX) {
        const problem *parameters = &sys->gates.items[gate_index].parameters;
        vec_each (parameter, &parameters->slots)
            substitution_bind(&c->at_step, parameter->variable,
                              variable_at(c, position, parameter));
        vec_each (parameter, &parameters->slots) {
            slot copy = *parameter;
            copy.variable = substitute(&c->at_step, parameter->variable);
            copy.in_use = substitute(&c->at_step, parameter->in_use);
            vec_push(c->pool, &c->path.slots, copy);
        }
    }
    require(c, a.condition);
    if (a.move == NO_INDEX) {
        vec_push(c->pool, &c->guards, substitute(&c->at_step, a.condition));
        return;
    }
    const move *m = &sys->moves.items[a.move];
    require(c, m->guard);
    for (uint32_t i = 0; i < m->part_count; i++)
        vec_push(c->pool, &c->guards, substitute(&c->at_step, move_part(sys, m, i)->guard));
    system_advance(&c->at_step, m, c->state.items);
}

static void unroll(concretizer *c, const action_vec *path)
{
    const transition_system *sys = c->space->sys;
    c->path.slots.count = c->path.constraints.count = c->guards.count = c->state.count = 0;
    vec_append(c->pool, &c->state, sys->initial.items, sys->initial.count);
    uint32_t position = 0;
    vec_each (a, path) {
        unroll_action(c, *a, position);
        position += action_is_step(*a);
    }
}

static bool solve_row(concretizer *c, value *row)
{
    solver *s = c->space->solver;
    solver_push(s);
    solver_limit_work(s, (uint64_t)c->space->terms->env->options.path_check_work *
                             (c->guards.count + 1));
    vec_each (required, &c->path.constraints)
        solver_assert(s, required->formula);
    value_request wanted = {c->request->values, c->path.slots.items, c->path.slots.count,
                            c->guards.items, c->guards.count};
    answer found = choose_values(&c->chooser, s, &wanted, &c->suite->memory, row);
    solver_limit_work(s, (uint64_t)c->space->terms->env->options.path_check_work);
    solver_pop(s);
    return found == ANSWER_SAT;
}

static bool sample_row(concretizer *c, value *row)
{
    const suite_request *r = c->request;
    sample_request request = {.mode = SAMPLE_UNIFORM,
                              .seed = rng_bits(&c->chooser.random),
                              .has_range = r->has_range,
                              .range_low = r->range_low,
                              .range_high = r->range_high,
                              .max_length = r->max_length};
    return choose_sampled(&c->path, &request, &c->suite->memory, row);
}

bool concretize(concretizer *c, const action_vec *path, test *t)
{
    const transition_system *sys = c->space->sys;
    unroll(c, path);
    value *row = arena_array(&c->suite->memory, value, c->path.slots.count + 1);
    bool is_random = c->request->values == VALUES_RANDOM && c->path.slots.count > 0;
    if (!(is_random ? sample_row(c, row) : solve_row(c, row)))
        return false;
    vec_each (a, path) {
        if (!action_is_step(*a))
            continue;
        step next = {STEP_UNSPECIFIED, action_gate(sys, *a), row, .move = a->move};
        if (a->move != NO_INDEX)
            next.kind =
                move_is_hidden(sys, &sys->moves.items[a->move]) ? STEP_HIDDEN : STEP_VISIBLE;
        if (next.gate != NO_INDEX)
            row += sys->gates.items[next.gate].parameters.slots.count;
        vec_push(c->suite->pool, &t->steps, next);
    }
    return true;
}
