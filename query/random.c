/* Random rows. If they must be unique, repeats are dropped, and once the sampler only repeats
 * itself an enumeration gives the rows that are left. The first rows are watched, unless
 * they are uniform.
 */
#include "query/internal.h"

#include "query/watch/watch.h"
#include "sampler/enumerate/enumerator.h"
#include "sampler/frequencies/shares.h"
#include "sampler/row_set.h"

enum { REPEATS_BEFORE_LISTING = 3000 };

typedef struct {
    sampler *sampler;
    const bool *wanted; /* by slot; null if all are, unless the rows must be unique */

    row_watch *watch; /* or null */
    bool has_noted_dullness;

    /* For unique rows. */
    row_set seen;
    enumerator *rest;    /* or null */
    share_count *shares; /* of the rows given */
    bool has_dropped;
} random_rows;

static bool is_new(const query *q, random_rows *r, const value *row)
{
    if (!row_set_add(&r->seen, row, r->wanted, q->problem->slots.count)) {
        r->has_dropped = true;
        return false;
    }
    share_count_add(r->shares, row);
    return true;
}

static const value *next_unique(query *q, random_rows *r)
{
    const value *row;
    for (uint32_t repeats = 0; !r->rest && repeats < REPEATS_BEFORE_LISTING; repeats++) {
        row = sampler_draw(r->sampler);
        if (is_new(q, r, row))
            return row;
    }
    if (!r->rest) {
        sample_request request = query_sample_request(q);
        r->rest = enumerator_new(query_pool(q), q->problem, r->wanted, &request);
    }
    do
        row = enumerator_next(r->rest);
    while (row && !is_new(q, r, row));
    return row;
}

/* Where unique rows were dropped, the rest are not the sampler's mix. */
static void write_dullness(const random_rows *r, text *out)
{
    if (r->watch && !r->has_dropped)
        watch_write_warnings(r->watch, out);
}

static void note_dullness(query *q, random_rows *r)
{
    if (r->has_noted_dullness || !q->listener.note)
        return;
    r->has_noted_dullness = true;
    text warnings = text_in(query_pool(q));
    write_dullness(r, &warnings);
    query_note(q, "%s", text_string(&warnings));
}

static const value *next_random(query *q)
{
    random_rows *r = q->state;
    if (r->watch && watch_is_full(r->watch))
        note_dullness(q, r);
    const value *row = q->request.unique ? next_unique(q, r) : sampler_draw(r->sampler);
    if (r->watch && row)
        watch_add(r->watch, row);
    return row;
}

/* Which row is a repeat depends on all before it, so unique rows are drawn again from the start. */
static void seek_random(query *q, uint64_t row)
{
    random_rows *r = q->state;
    uint64_t skipped = q->request.skip + row;
    sampler_seek(r->sampler, q->request.unique ? 0 : skipped);
    if (!q->request.unique)
        return;
    row_set_clear(&r->seen);
    r->rest = NULL;
    while (skipped > 0 && next_unique(q, r))
        skipped--;
    share_count_clear(r->shares);
}

/* Whether the problem has a sampling set, and the request stays within it. */
static bool hides_auxiliaries(const problem *p, const bool *wanted)
{
    if (!wanted)
        return false;
    bool has_auxiliary = false;
    vec_each (f, &p->fields) {
        if (f->is_auxiliary && wanted[f->slot])
            return false;
        has_auxiliary |= f->is_auxiliary;
    }
    return has_auxiliary;
}

static void write_random_warnings(query *q, text *out)
{
    const random_rows *r = q->state;
    sampler_write_warnings(r->sampler, r->wanted, out);
    write_dullness(r, out);
}

static void start_random(query *q)
{
    pool *p = query_pool(q);
    random_rows *r = q->state = pool_make(p, random_rows);
    *r = (random_rows){.seen = row_set_in(p)};
    if (q->request.unique || !query_wants_all(q))
        r->wanted = query_wanted_slots(q);
    sample_request request = query_sample_request(q);
    request.projects = request.mode == SAMPLE_UNIFORM && hides_auxiliaries(q->problem, r->wanted);
    r->sampler = sampler_new(p, q->problem, &request);
    answer found = sampler_answer(r->sampler);
    q->outcome =
        (query_outcome){found, found == ANSWER_UNKNOWN ? sampler_reason(r->sampler) : NULL};
    if (found != ANSWER_SAT)
        return;
    if (q->listener.note) {
        text warnings = text_in(p);
        write_random_warnings(q, &warnings);
        query_note(q, "%s", text_string(&warnings));
    }
    if (q->request.question != ASK_UNIFORM && !q->request.is_unwatched)
        r->watch = watch_new(p, q->problem, r->wanted, &request);
    if (q->request.unique)
        r->shares = share_count_new(p, q->problem);
    if (q->request.skip > 0)
        seek_random(q, 0);
}

static void note_shortage(query *q, random_rows *r)
{
    uint32_t found = row_set_count(&r->seen);
    uintmax_t asked = q->request.skip + q->request.count;
    if (enumerator_endless_slot(r->rest) != NO_SLOT) {
        query_note(q, "only %u different rows were found; more need a greater --max-length", found);
        q->outcome.reason = "further rows need longer strings";
        return;
    }
    omission left_out = enumerator_omission(r->rest);
    if (left_out.slot == NO_SLOT) {
        query_note(q, "only %u different solution%s, fewer than the %ju asked for", found,
                   found == 1 ? " exists" : "s exist", asked);
        return;
    }
    text words = text_in(query_pool(q));
    omission_write(&words, q->problem, left_out);
    query_note(q, "only %u different row%s found, fewer than the %ju asked for\n%s", found,
               found == 1 ? " was" : "s were", asked, text_string(&words));
}

static void finish_random(query *q)
{
    random_rows *r = q->state;
    note_dullness(q, r);
    if (q->has_run_out)
        note_shortage(q, r);
    if (!r->has_dropped)
        return;
    text losses = text_in(query_pool(q));
    share_count_write_losses(r->shares, sampler_shares(r->sampler), &losses);
    query_note(q, "%s", text_string(&losses));
}

void query_write_plan(const query *q, text *out)
{
    const random_rows *r = q->state;
    for (uint32_t i = 0; i < sampler_group_count(r->sampler); i++) {
        group_report g = sampler_describe(r->sampler, i);
        if (g.slot_count == 0)
            continue;
        const char *quality = g.exact ? "exact" : "approximate";
        if (q->request.question != ASK_UNIFORM)
            quality = q->request.question == ASK_SPREAD ? "spread" : "even";
        text_format(out, "group %u (", i + 1);
        sampler_name_group(r->sampler, g, out);
        text_format(out, "): %s, %s\n", g.engine, quality);
    }
}

const question_methods random_methods = {start_random, next_random, seek_random, finish_random,
                                         write_random_warnings};
