/* What a context has been told, and its scopes. */
#include "api/context.h"

#include "formats/smtlib/problem.h"
#include "formats/sonde/read.h"

static void begin_statement(sonde *s)
{
    s->call = CALL_STATEMENT;
}

sonde_status sonde_assert(sonde *s, sonde_term formula)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    term t = api_formula(s, formula);
    api_change(s);
    vec_push(s->pool, &s->problem.constraints, (constraint){.formula = t});
    return SONDE_OK;
}

sonde_status sonde_assert_named(sonde *s, sonde_term formula, const char *name)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    term t = api_formula(s, formula);
    size_t length = api_require_text(s, name, "the name of a constraint");
    if (length == 0 || strchr(name, '\n'))
        api_fail(s, "the name of a constraint must be one line, and not empty");
    const char *kept = arena_string(&s->terms->data, name, length);
    api_change(s);
    vec_push(s->pool, &s->problem.constraints, (constraint){.formula = t, .name = kept});
    return SONDE_OK;
}

sonde_status sonde_select(sonde *s, const char *name)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    const field *f = api_require_field(s, name);
    vec_reserve(s->pool, &s->selected, s->selected.count + f->slot_count);
    for (uint32_t i = 0; i < f->slot_count; i++)
        vec_push(s->pool, &s->selected, f->slot + i);
    return SONDE_OK;
}

sonde_status sonde_assume(sonde *s, sonde_term formula)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    term t = api_formula(s, formula);
    vec_push(s->pool, &s->assumed, t);
    return SONDE_OK;
}

/* ---- Objectives ---- */

static sonde_status add_objective(sonde *s, objective_kind kind, sonde_term number)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    term t = api_number(s, number);
    api_change(s);
    term defined = api_defined_when(s, t);
    problem_add_objective(&s->problem, (objective){.kind = kind, .term = t}, defined);
    return SONDE_OK;
}

sonde_status sonde_minimize(sonde *s, sonde_term number)
{
    return add_objective(s, OBJECTIVE_MINIMIZE, number);
}

sonde_status sonde_maximize(sonde *s, sonde_term number)
{
    return add_objective(s, OBJECTIVE_MAXIMIZE, number);
}

static bool is_group(const objective *o, const char *name)
{
    return o->kind == OBJECTIVE_PREFERENCES && !o->is_implied &&
           strcmp(o->name ? o->name : "", name) == 0;
}

static void add_preference(sonde *s, preference wish, const char *group)
{
    problem *p = &s->problem;
    uint32_t index = 0;
    while (index < p->objectives.count && !is_group(&p->objectives.items[index], group))
        index++;
    vec_reserve(s->pool, &s->wishes, s->wishes.count + 1);
    vec_reserve(s->pool, &p->objectives, index + 1);
    objective *o = &p->objectives.items[index];
    if (index == p->objectives.count)
        *o = (objective){.kind = OBJECTIVE_PREFERENCES,
                         .name = arena_string(&s->terms->data, group, strlen(group))};
    vec_push(s->pool, &o->preferences, wish);
    p->objectives.count += index == p->objectives.count;
    vec_push(s->pool, &s->wishes, index);
}

sonde_status sonde_prefer(sonde *s, sonde_term formula, int64_t weight, const char *group)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    preference wish = {.formula = api_formula(s, formula)};
    if (weight <= 0)
        api_fail(s, "the weight of a preference must be positive");
    if (group)
        api_require_text(s, group, "the name of a group");
    wish.weight = num_of(weight);
    api_change(s);
    add_preference(s, wish, group ? group : "");
    return SONDE_OK;
}

/* ---- Texts ---- */

/* Takes over what `parsed` has beyond the slots that it was given. */
static void adopt(sonde *s, const problem *parsed)
{
    problem *p = &s->problem;
    for (uint32_t i = p->slots.count; i < parsed->slots.count; i++) {
        term_map_set(s->pool, &s->slot_of, parsed->slots.items[i].variable, i);
        vec_push(s->pool, &p->slots, parsed->slots.items[i]);
    }
    vec_append(s->pool, &p->fields, parsed->fields.items, parsed->fields.count);
    vec_append(s->pool, &p->constraints, parsed->constraints.items, parsed->constraints.count);
    vec_append(s->pool, &p->tendencies, parsed->tendencies.items, parsed->tendencies.count);
    vec_each (said, &parsed->phrases)
        problem_add_phrase(p, said->formula, said->words);
    vec_each (o, &parsed->objectives) {
        if (o->is_implied) {
            problem_prefer_value(p, o->preferences.items[0].formula, o->name);
        } else if (o->kind == OBJECTIVE_PREFERENCES) {
            vec_each (wish, &o->preferences)
                add_preference(s, *wish, o->name ? o->name : "");
        } else {
            vec_push(s->pool, &p->objectives, *o);
        }
    }
    vec_push(s->pool, &s->parses, parsed->pool);
}

typedef struct {
    sonde *context;
    const char *source;
    api_scope before; /* what a failure goes back to */
} parse_request;

static void parse(void *argument)
{
    parse_request *request = argument;
    sonde *s = request->context;
    size_t length = strlen(request->source);
    problem parsed = problem_in(s->call_pool = pool_new(s->pool), s->terms);
    vec_append(parsed.pool, &parsed.slots, s->problem.slots.items, s->problem.slots.count);
    if (smtlib_first_look(request->source, length) == LOOKS_OTHER)
        spec_read_problem(&parsed, request->source, length, s->settings.spare_elements);
    else
        smtlib_read_problem(&parsed, request->source, length);
    vec_each (f, &parsed.fields)
        if (api_field_named(s, f->name))
            api_fail(s, "the text declares '%s', but there is such a variable already", f->name);
    api_change(s);
    request->before.constraints = s->problem.constraints.count;
    adopt(s, &parsed);
    vec_free(parsed.pool, &parsed.slots);
    s->call_pool = NULL;
}

sonde_status sonde_parse(sonde *s, const char *source)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    api_require_text(s, source, "a text");
    api_start_limits(s);
    parse_request request = {s, source, api_scope_here(s)};
    if (!env_protect(&s->env, parse, &request)) {
        api_rewind(s, &request.before);
        env_fail_again(&s->env);
    }
    api_end_limits(s);
    return SONDE_OK;
}

/* ---- Scopes ---- */

api_scope api_scope_here(sonde *s)
{
    const problem *p = &s->problem;
    return (api_scope){.stamp = ++s->last_stamp,
                       .slots = p->slots.count,
                       .fields = p->fields.count,
                       .constraints = p->constraints.count,
                       .objectives = p->objectives.count,
                       .tendencies = p->tendencies.count,
                       .phrases = p->phrases.count,
                       .wishes = s->wishes.count,
                       .parses = s->parses.count,
                       .terms = terms_here(s->terms)};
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
    problem *p = &s->problem;
    while (s->wishes.count > scope->wishes)
        p->objectives.items[vec_pop(&s->wishes)].preferences.count--;
    while (p->objectives.count > scope->objectives) {
        objective *o = &vec_pop(&p->objectives);
        vec_free(s->pool, &o->preferences);
    }
    while (s->parses.count > scope->parses)
        pool_free(vec_pop(&s->parses));
    forget_names(&s->slot_names, scope->slots);
    forget_names(&s->field_names, scope->fields);
    problem_keep_phrases(p, scope->phrases);
    p->slots.count = scope->slots;
    p->fields.count = scope->fields;
    p->constraints.count = scope->constraints;
    p->tendencies.count = scope->tendencies;
    if (s->handed_over > scope->constraints)
        s->handed_over = scope->constraints;
    if (s->has_partial_terms)
        definedness_forget(&s->defined);
    terms_rewind(s->terms, scope->terms);
}

solver *api_solver(sonde *s)
{
    if (!s->solver)
        s->solver = solver_new(s->pool, s->terms);
    uint32_t stated = s->problem.constraints.count - s->results.assumption_count;
    for (; s->handed_over < stated; s->handed_over++)
        solver_assert(s->solver, s->problem.constraints.items[s->handed_over].formula);
    return s->solver;
}

sonde_status sonde_push(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    begin_statement(s);
    api_change(s);
    vec_reserve(s->pool, &s->scopes, s->scopes.count + 1);
    api_start_limits(s);
    solver_push(api_solver(s));
    s->env.budget.stopped = STOP_NONE; /* the solver only put work off, so an interrupt stays due */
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
