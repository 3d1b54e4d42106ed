#include "mbt/machines/values.h"

#include "mbt/machines/edges.h"
#include "sampler/sampler.h"
#include "terms/build.h"
#include "terms/strings.h"

struct filler {
    pool *pool;
    space *space;
    suite *suite;
    const suite_request *request;
    rng random;
    optimizer *optimizer;
    problem path;    /* a slot for each parameter of each step */
    term_vec guards; /* as the user wrote them, at each step */
    term_vec state;
    map variables; /* by position in the path and gate variable */
    substitution at_step;
};

filler *filler_new(space *sp, suite *into, const suite_request *request)
{
    pool *p = sp->pool;
    filler *f = pool_make(p, filler);
    *f = (filler){p,
                  sp,
                  into,
                  request,
                  rng_seeded(request->seed, 1),
                  .path = problem_in(p, sp->terms),
                  .at_step = substitution_in(p, sp->terms)};
    return f;
}

static term variable_at(filler *f, uint32_t position, const slot *parameter)
{
    term_store *ts = f->space->terms;
    uint64_t key = map_pair(position, parameter->variable);
    if (map_get(&f->variables, key) == MAP_NONE)
        map_put(f->pool, &f->variables, key,
                term_var(ts, sort_of(ts, parameter->variable), parameter->name));
    return map_get(&f->variables, key);
}

static void require(filler *f, term formula)
{
    term now = substitute(&f->at_step, formula);
    if (now != TRUE_TERM)
        vec_push(f->pool, &f->path.constraints, (constraint){.formula = now});
}

static void unroll_action(filler *f, action a, uint32_t position)
{
    const transition_system *sys = f->space->sys;
    uint32_t gate_index = action_gate(sys, a);
    system_bind(sys, &f->at_step, f->state.items, NULL, NULL);
    if (gate_index != NO_INDEX) {
        const problem *parameters = &sys->gates.items[gate_index].parameters;
        vec_each (parameter, &parameters->slots)
            substitution_bind(&f->at_step, parameter->variable,
                              variable_at(f, position, parameter));
        vec_each (parameter, &parameters->slots) {
            slot copy = *parameter;
            copy.variable = substitute(&f->at_step, parameter->variable);
            copy.in_use = substitute(&f->at_step, parameter->in_use);
            vec_push(f->pool, &f->path.slots, copy);
        }
    }
    require(f, a.condition);
    if (a.move == NO_INDEX) {
        vec_push(f->pool, &f->guards, substitute(&f->at_step, a.condition));
        return;
    }
    const move *m = &sys->moves.items[a.move];
    require(f, m->guard);
    for (uint32_t i = 0; i < m->part_count; i++)
        vec_push(f->pool, &f->guards, substitute(&f->at_step, move_part(sys, m, i)->guard));
    system_advance(&f->at_step, m, f->state.items);
}

static void unroll(filler *f, const action_vec *path)
{
    const transition_system *sys = f->space->sys;
    f->path.slots.count = f->path.constraints.count = f->guards.count = f->state.count = 0;
    vec_append(f->pool, &f->state, sys->initial.items, sys->initial.count);
    uint32_t position = 0;
    vec_each (a, path) {
        unroll_action(f, *a, position);
        position += action_is_step(*a);
    }
}

static value_order order_for(const filler *f, bool greatest)
{
    value_order order = value_order_default(greatest);
    if (f->request->has_range) {
        order.low = f->request->range_low;
        order.high = f->request->range_high;
    }
    if (f->request->max_length)
        order.max_length = f->request->max_length;
    if (!num_is_zero(f->request->epsilon))
        order.epsilon = f->request->epsilon;
    return order;
}

static bool has_strings(const problem *p)
{
    vec_each (s, &p->slots)
        if (sort_of(p->terms, s->variable) == SORT_STRING)
            return true;
    return false;
}

/* A model of the asserted path, or null. */
static model *find_model(filler *f, solver *s)
{
    value_choice how = f->request->values;
    bool takes_any = how == VALUES_ANY || how == VALUES_RANDOM;
    if (takes_any && !has_strings(&f->path))
        return solver_check(s, NULL, 0) == ANSWER_SAT ? solver_model(s) : NULL;
    if (!f->optimizer)
        f->optimizer = optimizer_new(f->pool, f->space->terms);
    if (optimizer_start(f->optimizer, s, NULL, 0) != ANSWER_SAT)
        return NULL;
    if (how == VALUES_BOUNDARY)
        hug_edges(f->pool, f->space->terms, f->optimizer, &f->guards, order_for(f, false).epsilon,
                  &f->random);
    for (uint32_t i = 0; !takes_any && i < f->path.slots.count; i++) {
        const slot *parameter = &f->path.slots.items[i];
        value_order order =
            order_for(f, how == VALUES_BOUNDARY ? rng_flip(&f->random) : how == VALUES_MAX);
        term measured = parameter->variable;
        if (how == VALUES_BOUNDARY && sort_of(f->space->terms, measured) == SORT_STRING) {
            /* The edges of a string are its shortest and longest forms, whatever their letters. */
            measured = term_string_op(f->space->terms, STRING_LENGTH, &parameter->variable, 1);
            order.high = num_of(order.max_length);
        }
        optimizer_settle(f->optimizer, measured, &order);
    }
    optimizer_tidy(f->optimizer);
    /* Values that a limit has left short of their extremes are not what was asked for. */
    env_charge(f->space->terms->env, 0);
    return optimizer_model(f->optimizer);
}

static bool solve_row(filler *f, value *row)
{
    solver *s = f->space->solver;
    solver_push(s);
    solver_limit_work(s, (uint64_t)f->space->terms->env->options.path_check_work *
                             (f->guards.count + 1));
    vec_each (c, &f->path.constraints)
        solver_assert(s, c->formula);
    model *found = find_model(f, s);
    for (uint32_t i = 0; found && i < f->path.slots.count; i++)
        row[i] = value_copy(&f->suite->memory, model_eval(found, f->path.slots.items[i].variable));
    solver_limit_work(s, (uint64_t)f->space->terms->env->options.path_check_work);
    solver_pop(s);
    return found != NULL;
}

static bool sample_row(filler *f, value *row)
{
    const suite_request *r = f->request;
    sample_request request = {.mode = SAMPLE_UNIFORM,
                              .seed = rng_bits(&f->random),
                              .has_range = r->has_range,
                              .range_low = r->range_low,
                              .range_high = r->range_high,
                              .max_length = r->max_length};
    sampler *s = sampler_new(f->pool, &f->path, &request);
    const value *drawn = sampler_answer(s) == ANSWER_SAT ? sampler_draw(s) : NULL;
    for (uint32_t i = 0; drawn && i < f->path.slots.count; i++)
        row[i] = value_copy(&f->suite->memory, drawn[i]);
    sampler_free(s);
    return drawn != NULL;
}

bool fill_values(filler *f, const action_vec *path, test *t)
{
    const transition_system *sys = f->space->sys;
    unroll(f, path);
    value *row = arena_array(&f->suite->memory, value, f->path.slots.count + 1);
    bool is_random = f->request->values == VALUES_RANDOM && f->path.slots.count > 0;
    if (!(is_random ? sample_row(f, row) : solve_row(f, row)))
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
        vec_push(f->suite->pool, &t->steps, next);
    }
    return true;
}
