/* Every solution once, or how many there are. */
#include "query/internal.h"

#include "sampler/enumerate/enumerator.h"
#include "terms/datatypes.h"

static _Noreturn void refuse_endless(const query *q, const enumerator *rows)
{
    const slot *endless = &q->problem->slots.items[enumerator_endless_slot(rows)];
    if (enumerator_is_too_long(rows))
        env_fail(q->env, FAILURE_INPUT, "%s can be too long to list or count: %s", endless->name,
                 q->request.advises_flags ? "give --max-length, or cap the rows with -n"
                                          : "give it a lower greatest length");
    const char *has = enumerator_may_be_finite(rows) ? "may have" : "has";
    if (!q->request.advises_flags)
        env_fail(q->env, FAILURE_INPUT,
                 "%s %s infinitely many values: bound it, or select other variables", endless->name,
                 has);
    sort of = sort_of(q->terms, endless->variable);
    bool has_length =
        of == SORT_STRING || (sort_has_fields(q->terms, of) && enumerator_may_be_finite(rows));
    const char *remedy = of == SORT_INT ? " (or give --range)"
                         : has_length   ? " (or give --max-length)"
                                        : "";
    env_fail(q->env, FAILURE_INPUT,
             "%s %s infinitely many values: bound it%s, leave it out with --vars, or cap the rows "
             "with -n",
             endless->name, has, remedy);
}

static void start_enumeration(query *q)
{
    sample_request request = sample_request_of(&q->request);
    enumerator *rows = enumerator_new(query_pool(q), q->problem, query_wanted_slots(q), &request);
    if (enumerator_endless_slot(rows) != NO_SLOT && q->request.count == ALL_ROWS)
        refuse_endless(q, rows);
    q->state = rows;
    q->outcome = (query_outcome){enumerator_is_empty(rows) ? ANSWER_UNSAT : ANSWER_SAT, NULL};
}

static const value *next_enumerated(query *q)
{
    return enumerator_next(q->state);
}

static void seek_enumerated(query *q, uint64_t row)
{
    while (q->position < row && enumerator_next(q->state))
        q->position++;
}

static void note_slow_count(void *context, const uint32_t *slots, uint32_t count)
{
    enum { MAX_NAMES = 4 };
    query *q = context;
    text names = text_in(query_pool(q));
    for (uint32_t i = 0; i < count && i <= MAX_NAMES; i++)
        text_format(&names, "%s%s", i ? ", " : "",
                    i < MAX_NAMES ? q->problem->slots.items[slots[i]].name : "...");
    query_note(
        q,
        "no quick way was found to count the values of %s: going through them may take very long",
        text_string(&names));
}

num query_count(query *q)
{
    if (q->outcome.answer != ANSWER_SAT)
        return NUM_ZERO;
    if (q->request.count == ALL_ROWS) {
        arena digits = arena_in(query_pool(q));
        q->has_run_out = true;
        enumerator_listen(q->state, (slow_count_listener){note_slow_count, q});
        return enumerator_count(q->state, &digits);
    }
    seek_enumerated(q, q->request.count);
    q->has_run_out = q->position < q->request.count;
    return num_of((int64_t)q->position);
}

static void write_omission(query *q, text *out)
{
    omission left_out = enumerator_omission(q->state);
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
    uint32_t endless = enumerator_endless_slot(q->state);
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
