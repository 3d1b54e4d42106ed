/* What a context has been told, and its scopes. */
#include "api/context.h"

static sonde_status state(sonde *s, api_statement said)
{
    api_change(s);
    stated_add(&s->stated, said);
    return SONDE_OK;
}

sonde_status sonde_assert(sonde *s, sonde_term formula)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    term t = api_formula(s, formula);
    return state(s, (api_statement){STATED_CONSTRAINT, .term = t});
}

sonde_status sonde_assert_named(sonde *s, sonde_term formula, const char *name)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    term t = api_formula(s, formula);
    size_t length = api_require_text(s, name, "the name of a constraint");
    if (length == 0 || strchr(name, '\n'))
        api_fail(s, "the name of a constraint must be one line, and not empty");
    return state(s, (api_statement){STATED_CONSTRAINT, t, .words = name});
}

sonde_status sonde_select(sonde *s, const char *name)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    const field *f = api_require_field(s, name);
    vec_push(s->pool, &s->selected, (uint32_t)(f - s->stated.problem.fields.items));
    return SONDE_OK;
}

sonde_status sonde_assume(sonde *s, sonde_term formula)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    term t = api_formula(s, formula);
    vec_push(s->pool, &s->assumed, t);
    return SONDE_OK;
}

/* ---- Objectives ---- */

static sonde_status add_objective(sonde *s, statement_kind kind, sonde_term number)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    term t = api_measure(s, number);
    api_change(s);
    return state(s, (api_statement){kind, t, .defined = api_defined_when(s, t)});
}

sonde_status sonde_minimize(sonde *s, sonde_term number)
{
    return add_objective(s, STATED_MINIMUM, number);
}

sonde_status sonde_maximize(sonde *s, sonde_term number)
{
    return add_objective(s, STATED_MAXIMUM, number);
}

sonde_status sonde_prefer(sonde *s, sonde_term formula, int64_t weight, const char *group)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    term t = api_formula(s, formula);
    if (weight <= 0)
        api_fail(s, "the weight of a preference must be positive");
    if (group)
        api_require_text(s, group, "the name of a group");
    return state(s, (api_statement){STATED_PREFERENCE, t, group ? group : "", .weight = weight});
}

/* ---- Scopes ---- */

api_scope api_scope_here(sonde *s)
{
    return (api_scope){++s->last_stamp, stated_here(&s->stated), terms_here(s->terms),
                       api_plugin_count(s)};
}

static void forget_names(name_index *index, uint32_t surviving)
{
    if (index->count <= surviving)
        return;
    map_clear(&index->indices);
    index->count = 0;
}

void api_rewind(sonde *s, const api_scope *scope)
{
    stated_rewind(&s->stated, &scope->stated);
    forget_names(&s->slot_names, scope->stated.slots);
    forget_names(&s->field_names, scope->stated.fields);
    if (s->handed_over > scope->stated.constraints)
        s->handed_over = scope->stated.constraints;
    if (s->has_partial_terms)
        definedness_forget(&s->defined);
    api_keep_plugins(s, scope->plugins);
    terms_rewind(s->terms, scope->terms);
}

solver *api_solver(sonde *s)
{
    if (!s->solver)
        s->solver = solver_new(s->pool, s->terms);
    uint32_t count = s->stated.problem.constraints.count - s->results.assumption_count;
    for (; s->handed_over < count; s->handed_over++)
        solver_assert(s->solver, s->stated.problem.constraints.items[s->handed_over].formula);
    return s->solver;
}

sonde_status sonde_push(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    s->call = CALL_STATEMENT;
    api_change(s);
    vec_reserve(s->pool, &s->scopes, s->scopes.count + 1);
    api_start_limits(s);
    solver_push(api_solver(s));
    s->env.budget.stopped = STOP_NONE; /* the solver only put work off, so an interrupt stays due */
    api_take_plugin_failure(s);        /* and a plug-in that failed will be asked again */
    api_end_limits(s);
    vec_push(s->pool, &s->scopes, api_scope_here(s));
    return SONDE_OK;
}

sonde_status sonde_pop(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (s->scopes.count == 1)
        api_fail(s, "there is no push to pop");
    api_change(s);
    solver_pop(s->solver);
    api_rewind(s, &vec_pop(&s->scopes));
    s->assumed.count = s->selected.count = 0;
    return SONDE_OK;
}
