/* The least and greatest value of each slot that is asked about. */
#include "query/internal.h"

#include "terms/bitvectors.h"
#include "terms/slot_text.h"

enum { MAX_UNFINISHED_NOTED = 20 };

static sort sort_of_slot(const query *q, uint32_t index)
{
    return sort_of(q->terms, q->problem->slots.items[index].variable);
}

static index_vec slots_with_bounds(query *q, bool all_sorts)
{
    index_vec fields = fields_or_default(query_pool(q), q->problem, q->request.fields);
    index_vec slots = {0};
    vec_each (index, &fields) {
        const field *f = &q->problem->fields.items[*index];
        for (uint32_t i = f->slot; i < f->slot + f->slot_count; i++) {
            sort of = sort_of_slot(q, i);
            if (sort_is_numeric(of) || sort_is_bits(q->terms, of) ||
                (all_sorts && (of == SORT_BOOL || of == SORT_STRING)))
                vec_push(query_pool(q), &slots, i);
        }
    }
    return slots;
}

static void note_unproved(query *q, const query_row *row, const char *end, optimum found)
{
    if (found.kind != OPTIMUM_UNPROVED)
        return;
    text limit = text_in(query_pool(q));
    if (found.has_bound) {
        bool is_truth = sort_of_slot(q, row->slot) == SORT_BOOL;
        text_add(&limit, "; it cannot get past ");
        write_slot_plain(&limit, q->problem, row->slot,
                         is_truth ? value_bool(!num_is_zero(found.bound))
                                  : value_number(found.bound));
    }
    query_note(q, "the %s of %s is only the best so far%s", end, row->subject, text_string(&limit));
}

static void note_bounds(query *q, const query_row *row)
{
    const slot_bounds *found = row->bounds;
    const char *name = row->subject;
    if (found->used != ANSWER_SAT) {
        query_note(q, "%s %s", name,
                   found->used == ANSWER_UNSAT ? "is in no valid row" : "was not reached");
        return;
    }
    note_unproved(q, row, "min", found->least);
    note_unproved(q, row, "max", found->greatest);
    if (q->request.intervals && !found->values.complete)
        query_note(q, "%s may have more values than are shown; --max-intervals raises the limit",
                   name);
}

/* Whether a limit on time or work has ended the search for this slot. */
static bool is_unfinished(const query *q, const slot_bounds *found)
{
    if (found->used != ANSWER_SAT)
        return found->used == ANSWER_UNKNOWN;
    return found->least.kind == OPTIMUM_UNPROVED || found->greatest.kind == OPTIMUM_UNPROVED ||
           (limits_reached(q->env) && q->request.intervals && !found->values.complete);
}

static void give_bounds(query *q, const index_vec *slots, const slot_bounds *by_slot)
{
    uint32_t unfinished = 0;
    text label = text_in(query_pool(q));
    vec_each (index, slots) {
        label.length = 0;
        text_format(&label, sort_of_slot(q, *index) == SORT_STRING ? "length(%s)" : "%s",
                    q->problem->slots.items[*index].name);
        query_row row = {
            .bounds = &by_slot[*index], .subject = text_string(&label), .slot = *index};
        if (!is_unfinished(q, row.bounds) || ++unfinished <= MAX_UNFINISHED_NOTED)
            note_bounds(q, &row);
        if (row.bounds->used == ANSWER_SAT)
            query_give(q, row);
    }
    if (unfinished > MAX_UNFINISHED_NOTED)
        query_note(q, "%u more variables are unfinished", unfinished - MAX_UNFINISHED_NOTED);
}

/* Booleans and strings are bounded when they are asked for, or when there is nothing else. */
static void start_bounds(query *q)
{
    index_vec slots = slots_with_bounds(q, q->request.all_sorts || q->request.fields.count > 0);
    if (slots.count == 0)
        slots = slots_with_bounds(q, true);
    bool *wanted = pool_array(query_pool(q), bool, q->problem->slots.count + 1);
    vec_each (index, &slots)
        wanted[*index] = true;
    bounds found = bounds_find(query_pool(q), q->problem, wanted, q->request.intervals);
    q->outcome = (query_outcome){found.answer, found.reason};
    if (found.answer != ANSWER_SAT)
        return;
    limits_pause(q->env, true);
    give_bounds(q, &slots, found.slots);
    if (slots.count == 0)
        query_note(q, "no variable is a number, a Boolean or a string");
    if (found.reason)
        query_note(q, "%s: not every bound is proved", found.reason);
}

const question_methods bounds_methods = {.start = start_bounds};
