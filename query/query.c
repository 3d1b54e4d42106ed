/* The course of a question, and what its methods share. */
#include "query/internal.h"

#include <stdarg.h>

static const question_methods *const methods_by_question[ASK_CONFLICT + 1] = {
    [ASK_ANY] = &extreme_methods,     [ASK_MIN] = &extreme_methods,
    [ASK_MAX] = &extreme_methods,     [ASK_UNIFORM] = &random_methods,
    [ASK_SPREAD] = &random_methods,   [ASK_EVERY] = &enumeration_methods,
    [ASK_EVEN] = &random_methods,     [ASK_CONFLICT] = &conflict_methods,
#ifndef SONDE_CORE
    [ASK_BOUNDS] = &bounds_methods,   [ASK_BOUNDARY] = &boundary_methods,
    [ASK_INVALID] = &invalid_methods, [ASK_COVER] = &cover_methods,
#endif
};

query *query_new(pool *parent, term_store *ts)
{
    pool *p = pool_new(parent);
    query *q = pool_make(p, query);
    *q = (query){.pool = p, .env = p->env, .terms = ts};
    return q;
}

void query_free(query *q)
{
    pool_free(q->pool);
}

void query_forget(query *q)
{
    if (q->scratch)
        pool_free(q->scratch);
    q->scratch = NULL;
    q->methods = NULL;
}

void query_start(query *q, const problem *p, const query_request *request, query_listener listener)
{
    query_forget(q);
    q->methods = methods_by_question[request->question];
    q->problem = p;
    q->request = *request;
    q->request.order.greatest = request->question == ASK_MAX;
    q->listener = listener;
    q->position = 0;
    q->has_run_out = false;
    q->methods->start(q);
}

static bool has_rows(const query *q)
{
    return q->methods && q->outcome.answer == ANSWER_SAT;
}

bool query_step(query *q)
{
    if (!has_rows(q) || !q->methods->next || q->has_run_out || q->position >= q->request.count)
        return false;
    const value *row = q->methods->next(q);
    q->has_run_out = row == NULL;
    if (!row)
        return false;
    q->position++;
    query_give(q, (query_row){.values = row});
    return true;
}

void query_seek(query *q, uint64_t row)
{
    q->has_run_out = false;
    q->methods->seek(q, row);
    q->position = row;
}

void query_finish(query *q)
{
    if (has_rows(q) && q->methods->finish)
        q->methods->finish(q);
}

query_outcome query_result(const query *q)
{
    return q->outcome;
}

void query_write_warnings(query *q, text *out)
{
    if (has_rows(q) && q->methods->write_warnings)
        q->methods->write_warnings(q, out);
}

/* ---- For the methods ---- */

pool *query_pool(query *q)
{
    if (!q->scratch)
        q->scratch = pool_new(q->pool);
    return q->scratch;
}

void query_note(query *q, const char *format, ...)
{
    if (!q->listener.note)
        return;
    text lines = text_in(query_pool(q));
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&lines, format, arguments);
    va_end(arguments);
    text_string(&lines);
    char *rest;
    for (char *line = strtok_r(lines.bytes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        q->listener.note(q->listener.user, line);
    text_free(&lines);
}

index_vec fields_or_default(pool *p, const problem *of, index_vec fields)
{
    if (fields.count > 0)
        return fields;
    index_vec all = {0};
    for (uint32_t i = 0; i < of->fields.count; i++)
        if (!of->fields.items[i].is_auxiliary)
            vec_push(p, &all, i);
    return all;
}

bool query_wants_all(const query *q)
{
    vec_each (f, &q->problem->fields)
        if (f->is_auxiliary)
            return false;
    return q->request.fields.count == 0;
}

bool *slots_of_fields(pool *p, const problem *of, index_vec fields)
{
    bool *marks = pool_array(p, bool, of->slots.count + 1);
    vec_each (index, &fields) {
        const field *f = &of->fields.items[*index];
        memset(marks + f->slot, true, f->slot_count);
    }
    return marks;
}

bool *query_wanted_slots(query *q)
{
    pool *p = query_pool(q);
    return slots_of_fields(p, q->problem, fields_or_default(p, q->problem, q->request.fields));
}

sample_request sample_request_of(const query_request *r)
{
    sample_mode mode = SAMPLE_UNIFORM;
    if (r->question == ASK_SPREAD)
        mode = SAMPLE_SPREAD;
    else if (r->question == ASK_EVEN || r->question == ASK_COVER)
        mode = SAMPLE_EVEN;
    return (sample_request){.mode = mode,
                            .seed = r->seed,
                            .has_range = r->has_range,
                            .range_low = r->order.low,
                            .range_high = r->order.high,
                            .max_length = r->has_max_length ? r->order.max_length : 0};
}
