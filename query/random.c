/* Random rows. Those that must be unique are one key among others. The first rows are watched,
 * unless they are uniform.
 */
#include "query/internal.h"

#include "query/watch/watch.h"
#include "sampler/completion/keys.h"
#include "sampler/frequencies/shares.h"
#include "sampler/sampling_set.h"

typedef struct {
    sampler *sampler;
    const bool *wanted; /* by slot; null if all are, unless the rows must be unique */

    row_watch *watch; /* or null */
    bool has_noted_dullness;

    /* For unique keys. */
    vec(unique_key) keys;
    key_keeper *keeper; /* null if there are none */
    value *row;
    uint64_t row_count; /* with those that were skipped */
    key_outcome last;
    share_count *shares; /* of the rows given */
} random_rows;

static const value *next_unique(query *q, random_rows *r)
{
    r->last = keeper_draw(r->keeper, NULL, 0, r->row);
    if (r->last.answer == ANSWER_UNKNOWN)
        env_fail(q->env, FAILURE_LIMIT, "%s", r->last.reason);
    if (r->last.answer == ANSWER_UNSAT)
        return NULL;
    r->row_count++;
    share_count_add(r->shares, r->row);
    return r->row;
}

static bool has_dropped(const random_rows *r)
{
    return r->keeper && keeper_has_dropped(r->keeper);
}

/* Where unique rows were dropped, the rest are not the sampler's mix. */
static void write_dullness(const random_rows *r, text *out)
{
    if (r->watch && !has_dropped(r))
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
    const value *row = r->keeper ? next_unique(q, r) : sampler_draw(r->sampler);
    if (r->watch && row)
        watch_add(r->watch, row, NULL);
    return row;
}

/* Which row is a repeat depends on all before it, so unique rows are drawn again from the start. */
static void seek_random(query *q, uint64_t row)
{
    random_rows *r = q->state;
    uint64_t skipped = q->request.skip + row;
    sampler_seek(r->sampler, r->keys.count > 0 ? 0 : skipped);
    if (r->keys.count == 0)
        return;
    if (r->keeper)
        keeper_free(r->keeper);
    sample_request request = sample_request_of(&q->request);
    r->keeper =
        keeper_new(query_pool(q), q->problem, r->keys.items, r->keys.count, &request, r->sampler);
    r->row_count = 0;
    while (skipped > 0 && next_unique(q, r))
        skipped--;
    share_count_clear(r->shares);
}

static void write_random_warnings(query *q, text *out)
{
    const random_rows *r = q->state;
    sampler_write_warnings(r->sampler, r->wanted, out);
    write_dullness(r, out);
}

static void start_keys(query *q, random_rows *r)
{
    pool *p = query_pool(q);
    vec_append(p, &r->keys, q->request.keys, q->request.key_count);
    if (q->request.unique) {
        unique_key whole_row = {0};
        for (uint32_t i = 0; i < q->problem->slots.count; i++)
            if (r->wanted[i])
                vec_push(p, &whole_row.slots, i);
        vec_push(p, &r->keys, whole_row);
    }
    r->row = pool_array(p, value, q->problem->slots.count + 1);
    r->shares = share_count_new(p, q->problem);
}

static void start_random(query *q)
{
    pool *p = query_pool(q);
    random_rows *r = q->state = pool_make(p, random_rows);
    if (q->request.unique || !query_wants_all(q))
        r->wanted = query_wanted_slots(q);
    sample_request request = sample_request_of(&q->request);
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
    if (q->request.unique || q->request.key_count > 0)
        start_keys(q, r);
    if (q->request.skip > 0 || r->keys.count > 0)
        seek_random(q, 0);
}

static void note_shortage(query *q, const random_rows *r)
{
    uintmax_t found = r->row_count, asked = q->request.skip + q->request.count;
    const char *key = r->keys.items[r->last.key].name;
    if (r->last.needs_longer_strings) {
        query_note(q, "only %ju different rows were found; more need a greater --max-length",
                   found);
        q->outcome.reason = "further rows need longer strings";
    } else if (key) {
        query_note(q, "the key %s has run out after %ju row%s, fewer than the %ju asked for", key,
                   found, found == 1 ? "" : "s", asked);
    } else if (r->last.omission) {
        query_note(q, "only %ju different row%s found, fewer than the %ju asked for", found,
                   found == 1 ? " was" : "s were", asked);
    } else {
        query_note(q, "only %ju different solution%s, fewer than the %ju asked for", found,
                   found == 1 ? " exists" : "s exist", asked);
    }
    if (r->last.omission)
        query_note(q, "%s", r->last.omission);
}

static void finish_random(query *q)
{
    random_rows *r = q->state;
    note_dullness(q, r);
    if (q->has_run_out)
        note_shortage(q, r);
    if (!has_dropped(r))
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
