/* Every solution once, or how many there are. */
#include "query/internal.h"

#include "sampler/lister.h"

static _Noreturn void refuse_endless(const query *q, const lister *rows)
{
    const slot *endless = &q->problem->slots.items[lister_endless_slot(rows)];
    const char *has = lister_may_be_finite(rows) ? "may have" : "has";
    if (!q->request.advises_flags)
        env_fail(q->env, FAILURE_INPUT,
                 "%s %s infinitely many values: bound it, or select other variables", endless->name,
                 has);
    sort of = sort_of(q->terms, endless->variable);
    const char *remedy = of == SORT_INT      ? " (or give --range)"
                         : of == SORT_STRING ? " (or give --max-length)"
                                             : "";
    env_fail(q->env, FAILURE_INPUT,
             "%s %s infinitely many values: bound it%s, leave it out with --vars, or cap the rows "
             "with -n",
             endless->name, has, remedy);
}

static void start_enumeration(query *q)
{
    sample_request request = query_sample_request(q);
    lister *rows = lister_new(query_pool(q), q->problem, query_wanted_slots(q), &request);
    if (lister_endless_slot(rows) != NO_SLOT && q->request.count == ALL_ROWS)
        refuse_endless(q, rows);
    q->state = rows;
    q->outcome = (query_outcome){lister_is_empty(rows) ? ANSWER_UNSAT : ANSWER_SAT, NULL};
}

static const value *next_enumerated(query *q)
{
    return lister_next(q->state);
}

static void seek_enumerated(query *q, uint64_t row)
{
    while (q->position < row && lister_next(q->state))
        q->position++;
}

num query_count(query *q)
{
    if (q->outcome.answer != ANSWER_SAT)
        return NUM_ZERO;
    if (q->request.count == ALL_ROWS) {
        arena digits = arena_in(query_pool(q));
        q->has_run_out = true;
        return lister_count(q->state, &digits);
    }
    seek_enumerated(q, q->request.count);
    q->has_run_out = q->position < q->request.count;
    return num_of((int64_t)q->position);
}

static void write_omission(query *q, text *out)
{
    omission left_out = lister_omission(q->state);
    if (left_out.slot == NO_SLOT)
        return;
    omission_write(out, q->problem, left_out);
    text_add_char(out, '\n');
}

static void finish_enumeration(query *q)
{
    if (!q->has_run_out)
        return;
    text words = text_in(query_pool(q));
    uint32_t endless = lister_endless_slot(q->state);
    if (endless == NO_SLOT) {
        write_omission(q, &words);
    } else {
        text_format(&words, "further rows need a greater --max-length for %s",
                    q->problem->slots.items[endless].name);
        q->outcome.reason = text_string(&words);
    }
    query_note(q, "%s", text_string(&words));
}

const question_methods enumeration_methods = {start_enumeration, next_enumerated, seek_enumerated,
                                              finish_enumeration, write_omission};
