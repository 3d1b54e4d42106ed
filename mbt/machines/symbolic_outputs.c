/* A test's values are one run of the model. Where the system may choose, that run is only an
 * example. So the test is run once more with a *symbol* for each value that the system chooses,
 * and for each input that has to follow such a value. A guard with symbols is the step's condition.
 */
#include "mbt/machines/concretize.h"

#include "terms/build.h"

typedef struct {
    space *space;
    suite *suite;
    term_store *terms;
    pool *pool;
    term_vec state, parameters;
    term pending; /* conditions of the hidden steps since the last visible one */
    term secrets; /* all conditions so far that mention the symbols of hidden steps */
    map is_secret;
    uint32_t visible_count, hidden_count;
} symbolic_run;

static term new_symbol(symbolic_run *r, const step *s, const slot *parameter)
{
    text name = text_in(r->pool);
    if (s->kind == STEP_HIDDEN)
        text_format(&name, "hidden%u.%s", r->hidden_count, parameter->name);
    else
        text_format(&name, "step%u.%s", r->visible_count, parameter->name);
    slot symbol = *parameter;
    symbol.variable =
        term_var(r->terms, sort_of(r->terms, parameter->variable), text_string(&name));
    symbol.name = term_var_name(r->terms, symbol.variable);
    vec_push(r->suite->pool, &r->suite->symbols, symbol);
    if (s->kind == STEP_HIDDEN)
        map_put(r->pool, &r->is_secret, symbol.variable, 0);
    text_free(&name);
    return symbol.variable;
}

static term at_step(symbolic_run *r, const move *m, const term *parameters, term t)
{
    system_bind(r->space->sys, &r->space->renaming, r->state.items, parameters ? m : NULL,
                parameters);
    return substitute(&r->space->renaming, t);
}

static bool has_secrets(symbolic_run *r, term formula)
{
    support s = facts_support(r->space->facts, formula);
    for (uint32_t i = 0; i < s.count; i++)
        if (map_get(&r->is_secret, s.variables[i]) != MAP_NONE)
            return true;
    return false;
}

/* The tester never sees hidden values, so they are projected away where they can be. */
static term as_seen(symbolic_run *r, term condition)
{
    if (!has_secrets(r, condition))
        return condition;
    facts *f = r->space->facts;
    facts_clear(f);
    facts_add(f, term_and(r->terms, r->secrets, condition));
    vec_each (u, &f->unknowns)
        u->hidden = map_get(&r->is_secret, u->variable) != MAP_NONE;
    facts_project(f);
    return facts_formula(f);
}

/* Replaces the constants in `parameters` by symbols where the guard leaves a choice. */
static void free_parameters(symbolic_run *r, step *s, const move *m, term guard)
{
    const transition_system *sys = r->space->sys;
    bool is_input = move_is_input(sys, m);
    if (is_input &&
        facts_support(r->space->facts, at_step(r, m, r->parameters.items, m->guard)).count == 0)
        return;
    for (uint32_t i = 0; i < r->parameters.count; i++) {
        const slot *parameter = &move_parameters(sys, m)[i];
        term other = term_ne(r->terms, parameter->variable, r->parameters.items[i]);
        if (space_check(r->space, term_and(r->terms, guard, other)) != ANSWER_UNSAT) {
            r->parameters.items[i] = new_symbol(r, s, parameter);
            s->is_free = true;
        }
    }
}

static void start_step(symbolic_run *r, const step *s)
{
    const transition_system *sys = r->space->sys;
    r->parameters.count = 0;
    vec_reserve(r->pool, &r->parameters, 1);
    for (uint32_t i = 0; i < gate_width(sys, s->gate); i++) {
        sort of = sort_of(r->terms, sys->gates.items[s->gate].parameters.slots.items[i].variable);
        vec_push(r->pool, &r->parameters, value_to_term(r->terms, of, s->row[i]));
    }
}

/* That the input is in range, and that no move from the present locations takes it. */
static term is_refused(const symbolic_run *r, uint32_t gate_index)
{
    const transition_system *sys = r->space->sys;
    term refused = declared_ranges(&sys->gates.items[gate_index].parameters);
    vec_each (owner, &sys->machines) {
        num at = term_number_value(r->terms, r->state.items[owner->slot]);
        vec_each (index, &sys->locations.items[at.top].moves) {
            const move *m = &sys->moves.items[*index];
            if (m->gate == gate_index)
                refused = term_and(r->terms, refused,
                                   term_not(r->terms, fires_or_overflows(r->terms, m)));
        }
    }
    return refused;
}

/* Whether an input is unspecified may depend on what the system chose, too. */
static void take_refusal(symbolic_run *r, step *s)
{
    term refused = is_refused(r, s->gate);
    term with_example = at_step(r, &(move){.gate = s->gate}, r->parameters.items, refused);
    if (facts_support(r->space->facts, with_example).count == 0)
        return;
    term condition = as_seen(r, term_and(r->terms, r->pending, at_step(r, NULL, NULL, refused)));
    s->condition = condition == TRUE_TERM ? NO_TERM : condition;
}

static void take_step(symbolic_run *r, step *s)
{
    term_store *ts = r->terms;
    const transition_system *sys = r->space->sys;
    const move *m = &sys->moves.items[s->move];
    term guard = at_step(r, m, NULL, m->guard);
    free_parameters(r, s, m, guard);
    term settled = at_step(r, m, r->parameters.items, m->guard);
    system_advance(&r->space->renaming, m, r->state.items);
    if (facts_support(r->space->facts, settled).count == 0)
        settled = TRUE_TERM;

    if (s->kind == STEP_HIDDEN) {
        r->pending = term_and(ts, r->pending, settled);
    } else {
        term condition = as_seen(r, term_and(ts, r->pending, s->is_free ? guard : settled));
        s->condition = s->is_free || condition != TRUE_TERM ? condition : NO_TERM;
        r->pending = TRUE_TERM;
    }
    if (has_secrets(r, settled))
        r->secrets = term_and(ts, r->secrets, settled);
}

void add_symbolic_outputs(space *sp, suite *s, test *t)
{
    symbolic_run r = {
        sp, s, sp->terms, pool_new(sp->pool), .pending = TRUE_TERM, .secrets = TRUE_TERM};
    vec_append(r.pool, &r.state, sp->sys->initial.items, sp->width);
    vec_each (next, &t->steps) {
        if (next->kind == STEP_HIDDEN)
            r.hidden_count++;
        else
            r.visible_count++;
        start_step(&r, next);
        if (next->move == NO_INDEX)
            take_refusal(&r, next);
        else
            take_step(&r, next);
    }
    pool_free(r.pool);
}
