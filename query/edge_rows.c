/* Boundary and invalid rows, each with its reasons in words. */
#include "query/internal.h"

#include "query/reasons.h"

typedef struct {
    query *query;
    wording words;
    boundary found;     /* for boundary rows */
    uint32_t row_count; /* of invalid rows */
    text label, reason; /* likewise */
} edge_rows;

static edge_rows *edge_rows_new(query *q)
{
    pool *p = query_pool(q);
    edge_rows *rows = q->state = pool_make(p, edge_rows);
    *rows = (edge_rows){q, wording_for(p, q->problem), .label = text_in(p), .reason = text_in(p)};
    return rows;
}

/* ---- Boundary rows ---- */

static const char *goal_in_words(const edge_rows *rows, const boundary_goal *e)
{
    text out = text_in(query_pool(rows->query));
    boundary_goal_write(&out, &rows->words, e);
    return text_string(&out);
}

static void start_boundary(query *q)
{
    pool *p = query_pool(q);
    edge_rows *rows = edge_rows_new(q);
    const boundary *found = &rows->found;
    rows->found = boundary_find(p, q->problem, &q->request.order);
    q->outcome = (query_outcome){found->answer, found->reason};
    if (found->answer != ANSWER_SAT)
        return;
    limits_pause(q->env, true);
    typedef vec(const char *) reason_vec;
    reason_vec *reasons = pool_array(p, reason_vec, found->rows.count + 1);
    vec_each (e, &found->goals)
        if (e->met == ANSWER_SAT)
            vec_push(p, &reasons[e->row], goal_in_words(rows, e));
    for (uint32_t i = 0; i < found->rows.count; i++) {
        if (reasons[i].count == 0)
            vec_push(p, &reasons[i], "a valid row");
        query_give(q, (query_row){found->rows.items[i], reasons[i].items,
                                  .reason_count = reasons[i].count});
    }
}

static void finish_boundary(query *q)
{
    const edge_rows *rows = q->state;
    const boundary *found = &rows->found;
    uint32_t met = 0;
    vec_each (e, &found->goals) {
        if (e->met == ANSWER_SAT)
            met++;
        else if (e->met == ANSWER_UNSAT)
            query_note(q, "cannot be met: %s", goal_in_words(rows, e));
        else if (!limits_reached(q->env))
            query_note(q, "not decided: %s", goal_in_words(rows, e));
    }
    vec_each (index, &found->many_holes)
        query_note(q, "%s may have more holes than the rows touch; see `sonde bounds --domains`",
                   q->problem->slots.items[*index].name);
    query_note(q, "%u of %u goals met in %u %s", met, found->goals.count, found->rows.count,
               found->rows.count == 1 ? "row" : "rows");
    if (found->reason)
        query_note(q, "%s: some goals may be missing", found->reason);
}

const question_methods boundary_methods = {.start = start_boundary, .finish = finish_boundary};

/* ---- Invalid rows ---- */

static void give_violation(void *context, const breach *b)
{
    edge_rows *rows = context;
    query *q = rows->query;
    const constraint *broken = &q->problem->constraints.items[b->constraint];
    rows->label.length = rows->reason.length = 0;
    constraint_write_label(&rows->label, broken);
    if (!b->row && b->kind == BREACH_WHOLE) {
        query_note(q, "implied by the others: %s", text_string(&rows->label));
        return;
    }
    breach_write(&rows->reason, &rows->words, b);
    const char *reason = text_string(&rows->reason);
    if (!b->row) {
        query_note(q, "implied by the others: one side of %s (%s)", text_string(&rows->label),
                   reason);
        return;
    }
    rows->row_count++;
    query_give(q, (query_row){b->row, &reason, 1, .constraint = broken});
}

static void start_invalid(query *q)
{
    q->outcome.answer = invalid_find(query_pool(q), q->problem, &q->request.order, give_violation,
                                     edge_rows_new(q), &q->outcome.reason);
}

static void finish_invalid(query *q)
{
    const edge_rows *rows = q->state;
    if (q->outcome.reason)
        query_note(q, "%s: some rows may be missing, or not the narrowest", q->outcome.reason);
    else if (rows->row_count == 0)
        query_note(q, "no constraint can be broken alone");
}

const question_methods invalid_methods = {.start = start_invalid, .finish = finish_invalid};
