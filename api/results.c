/* Reading what a search has found. */
#include "api/context.h"

#include "api/plugins.h"
#include "base/num_bits.h"
#include "formats/rows/scalar.h"

#ifndef SONDE_CORE
#include "commands/search_hints.h"
#endif

/* ---- Values ---- */

static void require_solution(sonde *s)
{
    if (!s->results.model && !s->results.row)
        api_fail(s, "there is no solution to read: it takes a search that has found one, and no "
                    "statement or new variable since");
}

static bool satisfies_constraints(sonde *s, model *m)
{
    vec_each (c, &s->stated.problem.constraints)
        if (!model_holds(m, c->formula))
            return false;
    return true;
}

/* A row does not say what a division by zero gives, or a field of the wrong constructor. */
static model *complete_row(sonde *s)
{
    solver *incremental = api_solver(s);
    api_last_assumptions(s);
    term is_row = problem_row_formula(&s->stated.problem, s->results.row);
    vec_push(s->pool, &s->operands, is_row);
    if (solver_check(incremental, s->operands.items, s->operands.count) != ANSWER_SAT)
        env_fail(&s->env, FAILURE_LIMIT, "the row could not be completed to evaluate the term");
    return solver_model(incremental);
}

static void load_row(sonde *s)
{
    if (!s->row_model)
        s->row_model = model_new(s->pool, s->terms);
    model_clear(s->row_model);
    for (uint32_t i = 0; i < s->stated.problem.slots.count; i++)
        model_set(s->row_model, s->stated.problem.slots.items[i].variable, s->results.row[i]);
    bool is_enough = s->results.prepared == SONDE_INVALID || satisfies_constraints(s, s->row_model);
    s->results.model = is_enough ? s->row_model : complete_row(s);
}

static value value_of(sonde *s, term t)
{
    if (s->viewed)
        api_require_viewed_value(s, t);
    require_solution(s);
    uint32_t index = api_slot_of(s, t);
    if (index != NO_SLOT)
        return s->results.row ? s->results.row[index] : model_eval(s->results.model, t);
    api_start_limits(s);
    if (!s->results.model)
        load_row(s);
    value found = model_eval(s->results.model, t);
    api_end_limits(s);
    return found;
}

/* The number that the row has for a variable, or null. It cannot fail, so it needs no guard, which
 * would cost more than it does. */
static inline const num *number_in_row(const sonde *s, sonde_term handle)
{
    uint32_t index = api_is_callable(s) && s->results.row ? api_slot_of(s, (term)handle) : NO_SLOT;
    if (index == NO_SLOT || api_handle(s, (term)handle) != handle)
        return NULL;
    return s->results.row[index].kind == VALUE_NUMBER ? &s->results.row[index].number : NULL;
}

sonde_status sonde_get_bool(sonde *s, sonde_term t, int *value_out)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(s);
    api_require(s, value_out, "a place for the value");
    *value_out = (int)value_of(s, api_formula(s, t)).index;
    return SONDE_OK;
}

static num number_of(sonde *s, sonde_term handle)
{
    term t = api_term(s, handle);
    return value_of(s, term_width(s->terms, t) > 0 ? t : api_measure(s, handle)).number;
}

static sonde_status evaluate_int64(sonde *s, sonde_term t, int64_t *value_out)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(s);
    api_require(s, value_out, "a place for the value");
    if (!num_to_int64(number_of(s, t), value_out))
        api_fail(s, "the value is not an integer of 64 bits; read it with sonde_get_text");
    return SONDE_OK;
}

sonde_status sonde_get_int64(sonde *s, sonde_term t, int64_t *value_out)
{
    const num *n = number_in_row(s, t);
    if (!n || !num_is_small_int(*n) || !value_out)
        return evaluate_int64(s, t, value_out);
    *value_out = n->top;
    return SONDE_OK;
}

sonde_status sonde_get_uint64(sonde *s, sonde_term t, uint64_t *value_out)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(s);
    api_require(s, value_out, "a place for the value");
    num n = number_of(s, t);
    if (!num_is_int(n) || num_sign(n) < 0 || num_bits(n) > 64)
        api_fail(s, "the value is not an unsigned integer of 64 bits; read it with sonde_get_text");
    *value_out = num_word(n, 0);
    return SONDE_OK;
}

sonde_status sonde_get_double(sonde *s, sonde_term t, double *value_out)
{
    RETURN_STATUS_ON_FAILURE_IN_VIEW(s);
    api_require(s, value_out, "a place for the value");
    *value_out = num_to_double(number_of(s, t));
    return SONDE_OK;
}

/* The slot that `sonde_find` gave this term for, or NO_SLOT. */
static uint32_t slot_shown_by(sonde *s, term t)
{
    term units = t;
    while (kind_of(s->terms, units) == TERM_MUL || kind_of(s->terms, units) == TERM_TO_REAL)
        units = term_arg(s->terms, units, term_arity(s->terms, units) - 1);
    uint32_t index = api_slot_of(s, units);
    return index != NO_SLOT && api_term_of_slot(s, &s->stated.problem.slots.items[index]) == t
               ? index
               : NO_SLOT;
}

static void write_value(sonde *s, text *out, term t)
{
    uint32_t index = slot_shown_by(s, t);
    value v = value_of(s, index == NO_SLOT ? t : s->stated.problem.slots.items[index].variable);
    if (index != NO_SLOT) {
        cell c = cell_slot(&s->stated.problem, index, v);
        write_unquoted(out, &c);
        return;
    }
    problem alone = problem_in(s->pool, s->terms);
    alone.slots.items = &(slot){.name = "", .variable = t, .in_use = TRUE_TERM};
    alone.slots.count = 1;
    cell c = cell_slot(&alone, 0, v);
    write_unquoted(out, &c);
}

const char *sonde_get_text(sonde *s, sonde_term t, size_t *length)
{
    RETURN_ON_FAILURE_IN_VIEW(s, NULL);
    term subject = api_term(s, t);
    text *out = api_start_text(s);
    write_value(s, out, subject);
    if (length)
        *length = out->length;
    return text_string(out);
}

/* ---- Rows ---- */

static const value *whole_row(sonde *s)
{
    require_solution(s);
    if (!s->results.row) {
        value *row = pool_array(api_results_pool(s), value, s->stated.problem.slots.count + 1);
        for (uint32_t i = 0; i < s->stated.problem.slots.count; i++)
            row[i] = model_eval(s->results.model, s->stated.problem.slots.items[i].variable);
        s->results.row = row;
    }
    return s->results.row;
}

void api_write_key(text *out, const char *name)
{
    cell key = cell_text(name);
    text_add(out, out->bytes[out->length - 1] == '{' ? "" : ",");
    cell_write_json(out, &key, false);
    text_add_char(out, ':');
}

static void write_content(const sonde *s, text *out, const cell *content)
{
    cell_write_styled_json(out, content, (row_style){.names_cases = s->settings.names_cases});
}

/* `named` is the context whose variables these are, or null. */
static void write_fields(const sonde *s, text *out, const problem *p, const value *row,
                         sonde *named)
{
    text_add_char(out, '{');
    vec_each (f, &p->fields) {
        if (named && api_is_hidden(named, (uint32_t)(f - p->fields.items)))
            continue;
        cell content = cell_field(p, f, row);
        if (cell_is_left_out(&content))
            continue;
        api_write_key(out, f->name);
        write_content(s, out, &content);
    }
    text_add_char(out, '}');
}

void api_write_row(const sonde *s, text *out, const problem *p, const value *row)
{
    write_fields(s, out, p, row, NULL);
}

const char *sonde_get_json(sonde *s, const char *name)
{
    RETURN_ON_FAILURE(s, NULL);
    const problem *p = &s->stated.problem;
    const value *row = whole_row(s);
    const field *own_fields = p->fields.items;
    if (s->results.listed_row) { /* its lists may be longer than the context has slots for */
        p = s->results.restated;
        row = s->results.listed_row->restated;
    }
    if (name) {
        cell c = cell_field(p, &p->fields.items[api_require_field(s, name) - own_fields], row);
        write_content(s, api_start_text(s), &c);
    } else {
        write_fields(s, api_start_text(s), p, row, s);
    }
    return text_string(&s->returned);
}

const char *sonde_get_reasons(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    require_solution(s);
    return s->results.listed_row ? s->results.listed_row->reasons : "";
}

#ifdef SONDE_CORE
static void write_hints(sonde *s, text *lines)
{
    (void)s;
    (void)lines;
}
#else
static void write_hints(sonde *s, text *lines)
{
    api_write_machine_warnings(s, lines);
    if (s->results.hints) {
        text_add(lines, s->results.hints);
        return;
    }
    s->call_pool = pool_new(s->pool);
    write_plain_search_hints(s->call_pool, &s->stated.problem, lines);
    if (s->results.is_unsat || s->results.conflict)
        write_conflict_search_hints(s->call_pool, &s->stated.problem, lines);
    api_free_call_pool(s);
}
#endif

const char *sonde_get_warnings(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    text *lines = api_start_text(s);
    api_start_limits(s);
    if (s->query)
        query_write_warnings(s->query, lines);
    write_hints(s, lines);
    api_end_limits(s);
    if (lines->length > 0)
        lines->length--; /* the last line has no end */
    return text_string(lines);
}

/* ---- Optima and cores ---- */

/* Callers number only the objectives that were stated. */
static const optimum *stated_optimum(sonde *s, size_t index)
{
    static const optimum no_value = {.kind = OPTIMUM_UNBOUNDED};
    uint32_t count = 0;
    bool has_value = true;
    for (uint32_t i = 0; i < s->results.optimum_count; i++) {
        const optimum *next = &s->results.optima[i];
        bool is_implied = !s->results.is_bound && s->stated.problem.objectives.items[i].is_implied;
        if (!is_implied && count++ == index)
            return has_value ? next : &no_value;
        has_value = !is_implied || num_is_zero(next->value);
    }
    api_fail(s, "there is no objective %zu: the last search met %u", index, count);
}

sonde_status sonde_get_optimum(sonde *s, size_t objective_index, sonde_extent *extent,
                               const char **value_text)
{
    static const sonde_extent extents[] = {[OPTIMUM_ATTAINED] = SONDE_ATTAINED,
                                           [OPTIMUM_STRICT] = SONDE_STRICT,
                                           [OPTIMUM_UNBOUNDED] = SONDE_UNBOUNDED,
                                           [OPTIMUM_UNPROVED] = SONDE_UNPROVED};
    RETURN_STATUS_ON_FAILURE(s);
    require_solution(s);
    const optimum *o = stated_optimum(s, objective_index);
    if (extent)
        *extent = extents[o->kind];
    if (value_text && o->kind == OPTIMUM_UNBOUNDED) {
        *value_text = NULL;
    } else if (value_text) {
        write_number(api_start_text(s), o->value);
        *value_text = text_string(&s->returned);
    }
    return SONDE_OK;
}

void api_require_unsat(sonde *s)
{
    if (!s->results.is_unsat)
        api_fail(s, "the last search did not end with SONDE_UNSAT, or there was a statement since");
}

sonde_status sonde_get_core(sonde *s, const sonde_term **members, size_t *count)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_require(s, members, "a place for the members");
    api_require(s, count, "a place for their number");
    api_require_unsat(s);
    api_start_limits(s);
    solver *incremental = api_solver(s);
    answer found = solver_check(incremental, api_last_assumptions(s), s->results.assumption_count);
    if (found != ANSWER_UNSAT || !solver_minimize_core(incremental))
        env_fail(&s->env, FAILURE_LIMIT, "no minimal core was found within the limits");
    api_end_limits(s);
    const term_vec *core = solver_core(incremental);
    sonde_term *handles = pool_array(api_results_pool(s), sonde_term, core->count + 1);
    for (uint32_t i = 0; i < core->count; i++)
        handles[i] = api_handle(s, core->items[i]);
    *members = handles;
    *count = core->count;
    return SONDE_OK;
}
