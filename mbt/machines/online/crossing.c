/* A depth-first search through the ways to merge the outputs with the other steps. */
#include "mbt/machines/online/crossing.h"

enum { SPARE_VISITS = 20000 }; /* beyond one for each step */

typedef struct {
    const step *step;
    uint32_t earliest, latest; /* how many other steps may come before it */
} loose_output;

typedef enum { TRY_OTHER, TRY_OUTPUT, TRIED_BOTH } merge_turn;

typedef struct {
    uint32_t others, outputs; /* so many of each are placed */
    merge_turn turn;
    const step *last;
    layer states;
} merge_frame;

typedef struct {
    pool *pool;
    tracker tracker;
    vec(const step *) others; /* inputs and silences */
    vec(loose_output) outputs;
    vec(merge_frame) stack;
    map visited;
    bool tries_all;     /* it goes on past an order that is allowed */
    talk_status status; /* if no order is allowed */
    uncertainty doubt;
} merger;

/* A silence shows that nothing was on its way, so no output moves past one. */
static void split_steps(merger *m, const test *observed)
{
    uint32_t earliest = 0;
    vec_each (s, &observed->steps) {
        if (step_is_output(m->tracker.sys, s))
            vec_push(m->pool, &m->outputs, (loose_output){s, earliest, m->others.count});
        else
            vec_push(m->pool, &m->others, s);
        if (s->kind == STEP_SILENCE)
            earliest = m->others.count;
    }
}

/* Sets up the frame that follows, unless the turn's step cannot come next. */
static bool place_next(const merger *m, merge_frame *at, merge_frame *next)
{
    const loose_output *output =
        at->outputs < m->outputs.count ? &m->outputs.items[at->outputs] : NULL;
    next->others = at->others;
    next->outputs = at->outputs;
    next->turn = TRY_OTHER;
    if (at->turn++ == TRY_OUTPUT) {
        next->last = output ? output->step : NULL;
        next->outputs++;
        return output && output->earliest <= at->others;
    }
    if (at->others == m->others.count || (output && output->latest == at->others))
        return false;
    next->last = m->others.items[next->others++];
    return true;
}

static bool enter_frame(merger *m, const merge_frame *at, merge_frame *next)
{
    tracker_step(&m->tracker, &at->states, next->last, (hints){0}, &next->states);
    if (next->states.count == 0) {
        bool is_input = next->last->kind != STEP_SILENCE && next->others > at->others;
        if (is_input) {
            m->status = TALK_CROSSED;
        } else if (doubt_remains(next->states.doubt) && m->status != TALK_CROSSED) {
            m->status = TALK_OPEN;
            m->doubt = next->states.doubt;
        }
        return false;
    }
    uint64_t key =
        hash_mix(layer_hash(&m->tracker, &next->states), map_pair(next->others, next->outputs));
    bool is_new = map_get(&m->visited, key) == MAP_NONE;
    map_put(m->pool, &m->visited, key, 0);
    return is_new;
}

static bool find_order(merger *m)
{
    uint32_t length = m->others.count + m->outputs.count;
    vec_extend(m->pool, &m->stack, (size_t)length + 2);
    merge_frame *first = m->stack.items;
    merge_frame *at = first;
    tracker_start(&m->tracker, (hints){0}, &at->states);
    while (m->tries_all || at < first + length) {
        if (m->visited.count > length + SPARE_VISITS) {
            m->status = TALK_OPEN;
            m->doubt.is_cut_short = true;
            return false;
        }
        if (at->turn == TRIED_BOTH && at == first)
            return false;
        if (at->turn == TRIED_BOTH)
            at--;
        else if (place_next(m, at, at + 1) && enter_frame(m, at, at + 1))
            at++;
    }
    return true;
}

talk_status explain_by_crossing(dialogue *d)
{
    pool *p = pool_new(d->pool);
    merger m = {p, tracker_like(p, d->tracker), .status = TALK_REJECTED};
    split_steps(&m, &d->observed);
    bool is_explained = find_order(&m);
    for (uint32_t i = 0; is_explained && i < d->log.steps.count; i++)
        d->log.steps.items[i] = *m.stack.items[i + 1].last;
    d->doubt = m.doubt;
    pool_free(p);
    return is_explained ? TALK_GOES_ON : m.status;
}

bool may_have_crossed(dialogue *d)
{
    pool *p = pool_new(d->pool);
    merger m = {p, tracker_like(p, d->tracker), .tries_all = true, .status = TALK_REJECTED};
    split_steps(&m, &d->observed);
    find_order(&m);
    pool_free(p);
    return m.status == TALK_CROSSED;
}
