/* Results that come with words: boundary rows, invalid rows and conflicts. */
#include "api/context.h"

#include "query/conflict.h"
#include "query/reasons.h"
#include "terms/print.h"

typedef struct {
    sonde *context;
    pool *pool;
    arena data;
    problem problem;
    wording wording;
    text line;
} report;

static const char *keep_line(report *r)
{
    const char *kept = arena_string(&r->data, text_string(&r->line), r->line.length);
    r->line.length = 0;
    return kept;
}

/* Works on a copy of the problem, in which a constraint that was built has its term as its text. */
static report *report_new(sonde *s, pool *p)
{
    enum { SHOWN_TERM_LENGTH = 200 };
    report *r = pool_make(p, report);
    *r = (report){
        .context = s, .pool = p, .data = arena_in(p), .problem = s->problem, .line = text_in(p)};
    r->problem.pool = p;
    memset(&r->problem.constraints, 0, sizeof r->problem.constraints);
    vec_append(p, &r->problem.constraints, s->problem.constraints.items,
               s->problem.constraints.count);
    vec_each (c, &r->problem.constraints) {
        if (c->text || c->name || c->structural)
            continue;
        smtlib_write_term(&r->line, s->terms, c->formula, SHOWN_TERM_LENGTH);
        c->name = keep_line(r);
    }
    r->wording = wording_for(p, &r->problem);
    return r;
}

static answer list_boundary(report *r, const char **reason)
{
    boundary found = boundary_find(r->pool, &r->problem, &r->context->settings.order);
    r->context->env.budget.paused = true; /* the rows that were found get their reasons */
    text *reasons = pool_array(r->pool, text, found.rows.count + 1);
    for (uint32_t i = 0; i < found.rows.count; i++)
        reasons[i] = text_in(r->pool);
    vec_each (e, &found.edges) {
        if (e->met != ANSWER_SAT)
            continue;
        text_add(&reasons[e->row], reasons[e->row].length > 0 ? "\n" : "");
        edge_write(&reasons[e->row], &r->wording, e);
    }
    for (uint32_t i = 0; i < found.rows.count; i++)
        vec_push(r->pool, &r->context->results.listed,
                 (listed_row){found.rows.items[i], text_string(&reasons[i])});
    *reason = found.reason;
    return found.answer;
}

static void list_breach(void *context, const breach *b)
{
    report *r = context;
    if (!b->row)
        return;
    value *row = arena_array(&r->data, value, r->problem.slots.count);
    for (uint32_t i = 0; i < r->problem.slots.count; i++)
        row[i] = value_copy(&r->data, b->row[i]);
    constraint_write_label(&r->line, &r->problem.constraints.items[b->constraint]);
    text_add_char(&r->line, '\n');
    breach_write(&r->line, &r->wording, b);
    vec_push(r->pool, &r->context->results.listed, (listed_row){row, keep_line(r)});
}

answer api_list_rows(sonde *s, sonde_choice choice, const char **reason)
{
    report *r = report_new(s, api_results_pool(s));
    if (choice == SONDE_BOUNDARY)
        return list_boundary(r, reason);
    return invalid_find(r->pool, &r->problem, &s->settings.order, list_breach, r, reason);
}

const char *sonde_get_conflict(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    api_require_unsat(s);
    api_start_limits(s);
    report *r = report_new(s, s->call_pool = pool_new(s->pool));
    conflict found = conflict_find(r->pool, &r->problem);
    if (found.answer != ANSWER_UNSAT || !found.minimal)
        env_fail(&s->env, FAILURE_LIMIT, "no minimal conflict was found within the limits");
    api_end_limits(s);
    text *out = api_start_text(s);
    vec_each (index, &found.constraints) {
        text_add(out, out->length > 0 ? "\n" : "");
        constraint_write_label(out, &r->problem.constraints.items[*index]);
    }
    api_free_call_pool(s);
    return text_string(out);
}
