/* One row that meets the objectives, and the least and greatest rows. */
#include "query/internal.h"

#include "terms/slot_text.h"

enum { MAX_SLOTS_NOTED = 20 };

typedef struct {
    query *query;
    extremes_request request;
    index_vec first;    /* slots */
    const char *reason; /* for the next row, or null */
    bool *is_noted;     /* by slot, and then by objective; null until there is a note */
    uint32_t row_count;
} extreme_search;

/* ---- Notes ---- */

static const char *objective_name(query *q, uint32_t index)
{
    text name = text_in(query_pool(q));
    if (q->problem->objectives.items[index].name)
        text_format(&name, "objective %s", q->problem->objectives.items[index].name);
    else
        text_format(&name, "objective %u", index + 1);
    return text_string(&name);
}

static void note_slot_end(query *q, uint32_t index, optimum_kind end)
{
    const char *name = q->problem->slots.items[index].name;
    sort of = sort_of(q->terms, q->problem->slots.items[index].variable);
    bool greatest = q->request.order.greatest;
    if (end == OPTIMUM_STRICT)
        query_note(q, "%s has no %s value, since its bound is strict; it is within --epsilon", name,
                   greatest ? "greatest" : "least");
    else
        query_note(q, "%s is unbounded %s, so %s limits it", name, greatest ? "above" : "below",
                   sort_is_numeric(of) ? "--range"
                   : of == SORT_STRING ? "--max-length"
                                       : "--range or --max-length");
}

/* Names, once each, the slots and objectives that have no true extreme. */
static void note_missing_ends(extreme_search *x, const extreme_row *found)
{
    query *q = x->query;
    uint32_t slot_count = q->problem->slots.count;
    uint32_t total = slot_count + q->problem->objectives.count;
    uint32_t slots_noted = 0;
    if (!x->is_noted)
        x->is_noted = pool_array(query_pool(q), bool, (size_t)total + 1);
    for (uint32_t i = 0; i < total; i++) {
        optimum_kind end = i < slot_count ? found->ends[i] : found->optima[i - slot_count].kind;
        if (x->is_noted[i] || (end != OPTIMUM_STRICT && end != OPTIMUM_UNBOUNDED))
            continue;
        x->is_noted[i] = true;
        if (i >= slot_count)
            query_note(q, "%s %s", objective_name(q, i - slot_count),
                       end == OPTIMUM_STRICT ? "has a strict optimum; the row comes close to it"
                                             : "is unbounded, so no row is best for it");
        else if (slots_noted++ < MAX_SLOTS_NOTED)
            note_slot_end(q, i, end);
    }
    if (slots_noted > MAX_SLOTS_NOTED)
        query_note(q, "%u more have a strict bound or none; 'sonde bounds' shows which",
                   slots_noted - MAX_SLOTS_NOTED);
}

/* Gives the row the proven bound of whatever was being optimised when the work ended. */
static void note_best_so_far(query *q, query_row *row)
{
    const problem *p = q->problem;
    const extreme_row *found = row->extreme;
    text message = text_in(query_pool(q));
    uint32_t open = 0;
    while (open < p->objectives.count && found->optima[open].kind != OPTIMUM_UNPROVED)
        open++;
    if (open < p->objectives.count && found->optima[open].has_bound) {
        row->limit = &found->optima[open].bound;
        text_format(&message, "; %s cannot get past ", objective_name(q, open));
        write_number(&message, *row->limit);
    } else if (found->open.has_bound) {
        row->limit = &found->open.bound;
        row->slot = found->open_slot;
        text_format(&message, "; %s cannot get past ", p->slots.items[row->slot].name);
        write_slot_plain(&message, p, row->slot, value_number(*row->limit));
    }
    query_note(q, "%s: this row is the best so far%s", found->reason, text_string(&message));
}

/* ---- Rows ---- */

/* Only a first row may be merely the best so far: a table cannot gain the column that says so once
 * it has begun. Returns whether to go on. */
static bool give_extreme(void *context, const extreme_row *found)
{
    extreme_search *x = context;
    query *q = x->query;
    if (found->reason && x->row_count > 0)
        return false;
    bool paused = limits_pause(q->env, true);
    query_row row = {found->row, &x->reason, x->reason != NULL, .extreme = found, .slot = NO_SLOT};
    if (found->reason)
        note_best_so_far(q, &row);
    if (q->listener.note)
        note_missing_ends(x, found);
    query_give(q, row);
    x->row_count++;
    limits_pause(q->env, paused);
    return found->reason == NULL;
}

static void take_first(extreme_search *x, const uint32_t *fields, uint32_t count)
{
    x->first.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const field *f = &x->query->problem->fields.items[fields[i]];
        for (uint32_t at = 0; at < f->slot_count; at++)
            vec_push(query_pool(x->query), &x->first, f->slot + at);
    }
    x->request.first = x->first.items;
    x->request.first_count = x->first.count;
}

static const extreme_row *find_one(extreme_search *x)
{
    const extreme_row *found = extremes_find(x->query->finder, x->query->problem, &x->request);
    if (found->answer == ANSWER_SAT)
        give_extreme(x, found);
    return found;
}

/* A row for each field, in which that one goes first. */
static const extreme_row *find_each(extreme_search *x, index_vec fields)
{
    query *q = x->query;
    const extreme_row *last = NULL;
    text reason = text_in(query_pool(q));
    vec_each (index, &fields) {
        reason.length = 0;
        text_format(&reason, "%s %s", q->request.order.greatest ? "greatest" : "least",
                    q->problem->fields.items[*index].name);
        x->reason = text_string(&reason);
        take_first(x, index, 1);
        last = find_one(x);
        if (last->answer != ANSWER_SAT || last->reason)
            break;
    }
    return last ? last : find_one(x);
}

/* Returns the last result. All fields in their own order need no list, which spares a tiny problem
 * its only allocation. */
static const extreme_row *find_by_priority(extreme_search *x)
{
    query *q = x->query;
    index_vec fields = q->request.fields;
    if (q->request.priority != PRIORITY_LEX || !query_wants_all(q))
        fields = fields_or_default(query_pool(q), q->problem, fields);
    if (q->request.priority == PRIORITY_BOX)
        return find_each(x, fields);
    take_first(x, fields.items, fields.count);
    if (q->request.priority == PRIORITY_PARETO)
        return extremes_front(q->finder, q->problem, &x->request, give_extreme, x);
    return find_one(x);
}

static void start_extremes(query *q)
{
    if (!q->finder)
        q->finder = extremes_new(q->pool, q->terms);
    extreme_search x = {.query = q,
                        .request = {q->request.order, .any = q->request.question == ASK_ANY}};
    const extreme_row *last = find_by_priority(&x);
    q->outcome = (query_outcome){x.row_count > 0 ? ANSWER_SAT : last->answer, last->reason};
    if (last->reason && x.row_count > 0 && q->request.priority != PRIORITY_LEX)
        query_note(q, "%s: there may be more rows", last->reason);
}

const question_methods extreme_methods = {.start = start_extremes};
