/* The passes run until none finds a step, as in Hypothesis (MacIver and Donaldson, 2020). That
 * works on the choices of a generator; here the rules are known, so the solver keeps a row within
 * them.
 */
#include "query/shrink/internal.h"
#include "query/shrink/scalars.h"

void draft_begin(row_shrinker *s)
{
    for (uint32_t i = 0; i < s->slot_count; i++) {
        s->draft[i] = s->best[i];
        s->slots[i].is_pinned = false;
    }
}

void draft_pin(row_shrinker *s, uint32_t at, value v)
{
    s->draft[at] = v;
    s->slots[at].is_pinned = true;
}

static bool draft_is_simpler(row_shrinker *s)
{
    int order = shape_compare(s, s->draft, s->best);
    for (uint32_t rank = 0; rank < s->slot_count && order == 0; rank++) {
        uint32_t at = s->ranked.items[rank];
        slot_kind kind = s->problem->slots.items[at].kind;
        if (kind == SLOT_DATE || kind == SLOT_DATETIME)
            order = num_compare(s->draft[at].number, s->best[at].number);
        else
            order = simplicity_compare(&s->scratch, s->draft[at], s->best[at]);
    }
    return order < 0;
}

static const row_faults *judge_whole_row(row_shrinker *s, const value *row)
{
    if (!s->judge) {
        s->judge = judge_new(s->pool, s->problem);
        s->known = pool_array(s->pool, bool, s->problem->fields.count + 1);
        memset(s->known, true, s->problem->fields.count);
    }
    return judge_row(s->judge, row, s->known);
}

/* The judge of `check` has the last word, whatever the repair has found. */
bool draft_breaks_the_same(row_shrinker *s)
{
    const row_faults *faults = judge_whole_row(s, s->draft);
    if (faults->broken.count != s->broken.count ||
        faults->undecided.count + faults->out_of_room.count > s->unjudged)
        return false;
    for (uint32_t i = 0; i < s->broken.count; i++)
        if (faults->broken.items[i] != s->broken.items[i])
            return false;
    return true;
}

static bool draft_is_new(row_shrinker *s)
{
    uint32_t count = row_set_count(&s->tested);
    return row_set_number(&s->tested, s->draft, NULL, s->slot_count) == count;
}

bool draft_fails(row_shrinker *s, uint32_t first_free_rank)
{
    if (!repair_draft(s, first_free_rank) || !draft_is_simpler(s) || !draft_is_new(s) ||
        !draft_breaks_the_same(s) || !shrink_call_begins(&s->trials))
        return false;
    if (!shrink_call_ends(&s->trials, s->request->test(s->request->user, s->draft)))
        return false;
    /* A limit must not leave the best row half changed. */
    bool paused = limits_pause(s->pool->env, true);
    for (uint32_t i = 0; i < s->slot_count; i++)
        if (!value_equal(&s->scratch, s->draft[i], s->best[i]))
            s->best[i] = value_copy(s->kept, s->draft[i]);
    limits_pause(s->pool->env, paused);
    shape_note_used(s);
    return true;
}

static void judge_given_row(row_shrinker *s)
{
    const row_faults *faults = judge_whole_row(s, s->best);
    vec_append(s->pool, &s->broken, faults->broken.items, faults->broken.count);
    s->unjudged = faults->undecided.count + faults->out_of_room.count;
}

static void run_passes(void *shrinker)
{
    row_shrinker *s = shrinker;
    judge_given_row(s);
    repair_prepare(s);
    shape_note_used(s);
    const shrink_tally *tally = &s->trials.tally;
    for (uint32_t before = UINT32_MAX; before != tally->steps && !s->trials.has_ended;) {
        before = tally->steps;
        shrink_shapes(s);
        shrink_each_value(s);
        if (tally->steps == before)
            shrink_by_merging(s);
        if (tally->steps == before)
            shrink_values_together(s);
    }
}

row_shrinker row_shrinker_in(pool *p, const problem *of, value *best)
{
    uint32_t count = of->slots.count;
    return (row_shrinker){.pool = p,
                          .problem = of,
                          .slot_count = count,
                          .slots = pool_array(p, shrink_slot, count + 1),
                          .best = best,
                          .draft = pool_array(p, value, count + 1),
                          .scratch = arena_in(p),
                          .tested = row_set_in(p),
                          .model = model_new(p, of->terms),
                          .fixing = substitution_in(p, of->terms)};
}

shrunk_row shrink_row(pool *p, const problem *of, const value *row, const shrink_request *request)
{
    uint32_t count = of->slots.count;
    arena kept = arena_in(p);
    value *best = pool_array(p, value, count + 1);
    for (uint32_t i = 0; i < count; i++)
        best[i] = value_copy(&kept, row[i]);
    pool *own = pool_new(p);
    row_shrinker s = row_shrinker_in(own, of, best);
    s.request = request;
    s.trials = shrink_trials_of(p->env, request->budget);
    s.kept = &kept;
    shrink_tally tally = shrink_trials_run(&s.trials, run_passes, &s);
    pool_free(own);
    return (shrunk_row){best, tally};
}
