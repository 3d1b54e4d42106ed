#include "mbt/machines/concretize.h"

#include "terms/build.h"

/* A window of more actions than this gives way to the whole path. */
enum { MAX_WINDOW = 16 };

enum { PICKS_FOR_A_WINDOW = 3, VARYING_WORK = 20000 /* for each action */ };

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
    course *course; /* the actions that have values so far */
    value_choice how;
    uint64_t check_work; /* for each action of a window */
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
                       .at_step = substitution_in(p, sp->terms),
                       .course = course_new(p, sp->sys, request),
                       .how = request->values,
                       .check_work = (uint64_t)p->env->options.path_check_work};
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

/* From the end of the course to before the action at `end`. */
static void unroll(concretizer *c, const action_vec *path, uint32_t end)
{
    const transition_system *sys = c->space->sys;
    c->path.slots.count = c->path.constraints.count = c->guards.count = c->state.count = 0;
    for (uint32_t i = 0; i < sys->state.slots.count; i++) {
        sort of = sort_of(sys->terms, system_variable(sys, i));
        vec_push(c->pool, &c->state, value_to_term(sys->terms, of, course_state(c->course)[i]));
    }
    uint32_t position = 0;
    for (uint32_t i = c->course->path.count; i < end; i++) {
        unroll_action(c, path->items[i], position);
        position += action_is_step(path->items[i]);
    }
}

static bool solve_row(concretizer *c, value *row)
{
    solver *s = c->space->solver;
    solver_push(s);
    solver_limit_work(s, c->check_work * (c->guards.count + 1));
    vec_each (required, &c->path.constraints)
        solver_assert(s, required->formula);
    value_request wanted = {c->how, c->path.slots.items, c->path.slots.count, c->guards.items,
                            c->guards.count};
    answer found = choose_values(&c->chooser, s, &wanted, &c->course->memory, row);
    solver_limit_work(s, space_check_work(c->space));
    solver_pop(s);
    return found == ANSWER_SAT;
}

static bool sample_row(concretizer *c, value *row)
{
    sample_request request = sampling_for(c->request);
    request.mode = SAMPLE_UNIFORM;
    request.seed = rng_bits(&c->chooser.random);
    return choose_sampled(&c->path, &request, &c->course->memory, row);
}

static bool solve_window(concretizer *c, const action_vec *path, uint32_t end)
{
    const transition_system *sys = c->space->sys;
    unroll(c, path, end);
    vec_each (required, &c->path.constraints)
        if (required->formula == FALSE_TERM)
            return false;
    value *row = arena_array(&c->course->memory, value, c->path.slots.count + 1);
    bool is_random = c->how == VALUES_RANDOM && c->path.slots.count > 0;
    if (!(is_random ? sample_row(c, row) : solve_row(c, row)))
        return false;
    for (uint32_t i = c->course->path.count; i < end; i++) {
        if (!course_take(c->course, path->items[i], row))
            return false;
        row += gate_width(sys, action_gate(sys, path->items[i]));
    }
    return true;
}

static bool pick_window(concretizer *c, const action_vec *path, uint32_t end)
{
    uint32_t start = c->course->path.count;
    for (uint32_t tries = 0; tries < PICKS_FOR_A_WINDOW; tries++) {
        uint32_t i = start;
        while (i < end && course_take(c->course, path->items[i], NULL))
            i++;
        if (i == end)
            return true;
        course_cut(c->course, start);
    }
    return false;
}

/* The solver's values are mostly zeros. So each step from `start` on gets picked ones, if the later
 * steps can keep their values or follow suit. */
static void vary_window(concretizer *c, const action_vec *path, uint32_t start)
{
    course *run = c->course;
    uint32_t end = run->path.count;
    work_quota quota = quota_of(c->pool->env, (uint64_t)VARYING_WORK * (end - start));
    vec(const value *) kept = {0};
    for (uint32_t i = start; i < end && !quota_is_spent(c->pool->env, quota); i++) {
        if (gate_width(run->sys, action_gate(run->sys, path->items[i])) == 0)
            continue;
        kept.count = 0;
        vec_append(c->pool, &kept, run->rows.items + i, end - i);
        course_cut(run, i);
        uint32_t j = i;
        while (j < end && ((j > i && course_take(run, path->items[j], kept.items[j - i])) ||
                           course_take(run, path->items[j], NULL)))
            j++;
        if (j == end)
            continue;
        course_cut(run, i);
        for (j = i; j < end; j++)
            course_take(run, path->items[j], kept.items[j - i]);
    }
    vec_free(c->pool, &kept);
}

/* Gives the next action its values. Where the earlier values leave it none, ever more of those are
 * chosen again with it. Values that were the least for a shorter path and still fit are the least
 * for this one too, so the result is that of solving the whole path at once. */
static bool extend_course(concretizer *c, const action_vec *path)
{
    uint32_t next = c->course->path.count + 1;
    bool is_joint = c->how == VALUES_BOUNDARY || c->how == VALUES_RANDOM;
    for (uint32_t width = 1;; width *= 2) {
        bool is_whole = is_joint || width > MAX_WINDOW;
        uint32_t start = is_whole || width > next ? 0 : next - width;
        course_cut(c->course, start);
        if (c->how == VALUES_ANY && !is_whole && pick_window(c, path, next))
            return true;
        if (solve_window(c, path, is_whole ? path->count : next)) {
            if (c->how == VALUES_ANY)
                vary_window(c, path, start);
            return true;
        }
        if (start == 0)
            return false;
    }
}

bool concretize(concretizer *c, const action_vec *path, test *t)
{
    course_start(c->course);
    while (c->course->path.count < path->count)
        if (!extend_course(c, path))
            return false;
    course_write(c->course, c->suite, t);
    return true;
}

void concretizer_hurry(concretizer *c, uint64_t check_work)
{
    c->how = VALUES_ANY;
    c->check_work = check_work;
    c->course = course_new(c->pool, c->space->sys, c->request);
}
