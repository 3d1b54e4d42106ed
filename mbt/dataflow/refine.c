/* Local search on a suite whose steps are too few for all the requirements that are known: take a
 * test or two out, put back the best of 64 variations, and keep the result unless it is worse. */
#include "mbt/dataflow/selection.h"

/* Lists the requirements that no chosen test meets, and returns their weight. */
static uint64_t find_missing(selection *x, index_vec *missing)
{
    uint64_t weight = 0;
    missing->count = 0;
    vec_each (requirement, &x->requirements) {
        if (!x->times_met[*requirement]) {
            vec_push(x->pool, missing, *requirement);
            weight += requirement_weight(x->search, *requirement);
        }
    }
    env_spend(x->search->env, x->requirements.count);
    return weight;
}

/* Fills the batch with variations: most of the first test, a quarter of the second, and an eighth
 * of any candidate. Lane 0 starts with the first test as it is. */
static void vary(selection *x, sequence first, sequence second)
{
    flow_search *s = x->search;
    uint32_t room =
        x->allowed - x->used < s->request.depth ? x->allowed - x->used : s->request.depth;
    s->source->wide = false;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        sequence parent = lane % 4 == 3 ? second : first;
        if (lane % 8 == 6)
            parent = x->candidates.items[rng_below(&s->random, x->candidates.count)].test;
        bool is_cut = lane % 8 == 1;
        if (is_cut)
            parent.length = (uint32_t)rng_below(&s->random, parent.length);
        draw_extension(s->source, &s->batch[lane], room, parent);
        if (lane > 0 && !is_cut)
            draw_edits(s->source, s->batch[lane]);
    }
    explore_run(s, 0);
}

/* The lane with the most weight, less a price for each step. Later lanes win ties, so that the
 * search drifts along plateaus. */
static uint32_t best_lane(selection *x, uint64_t price, uint32_t *steps)
{
    uint32_t best = 0;
    int64_t best_score = INT64_MIN;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        int64_t score = 0;
        uint32_t length = 0;
        vec_each (one, &x->hits[lane]) {
            score += (int64_t)requirement_weight(x->search, one->requirement);
            length = one->steps > length ? one->steps : length;
        }
        score -= (int64_t)(price * length);
        if (score >= best_score) {
            best = lane;
            best_score = score;
            *steps = length;
        }
    }
    return best;
}

static sequence take_out(selection *x, const index_vec *chosen)
{
    uint32_t index = chosen->items[rng_below(&x->search->random, chosen->count)];
    const candidate_test *c = &x->candidates.items[index];
    sequence test = {c->test.inputs, c->chosen ? c->chosen : c->test.length};
    selection_choose(x, index, 0);
    return test;
}

static void rebuild(selection *x, const index_vec *chosen, index_vec *missing)
{
    flow_search *s = x->search;
    sequence first = take_out(x, chosen);
    sequence second = rng_flip(&s->random) ? take_out(x, chosen) : first;
    find_missing(x, missing);
    vary(x, first, second);
    selection_profile(x, missing, s->trace->valid.items[0]);
    uint32_t steps = 0;
    uint32_t lane = best_lane(x, (uint64_t)1 << rng_below(&s->random, 6), &steps);
    if (steps) {
        selection_profile(x, &x->requirements, lane_bit(lane));
        selection_choose(x, selection_add(x, lane), steps);
    }
    selection_trim(x, requirement_count(s));
    selection_fill(x, 1);
}

void selection_refine(selection *x)
{
    flow_search *s = x->search;
    work_quota end = search_allowance(s, s->env->options.lustre_refine_work);
    index_vec missing = {0};
    index_vec chosen = {0};
    index_vec lengths = {0};
    uint64_t loss = find_missing(x, &missing);
    while (loss && x->used && !search_must_end(s, end)) {
        uint32_t count = x->candidates.count;
        chosen.count = lengths.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            vec_push(x->pool, &lengths, x->candidates.items[i].chosen);
            if (vec_last(&lengths))
                vec_push(x->pool, &chosen, i);
        }
        rebuild(x, &chosen, &missing);
        uint64_t new_loss = find_missing(x, &missing);
        bool is_worse = new_loss > loss;
        for (uint32_t i = 0; is_worse && i < x->candidates.count; i++) {
            uint32_t before = i < count ? lengths.items[i] : 0;
            if (x->candidates.items[i].chosen != before)
                selection_choose(x, i, before);
        }
        if (x->candidates.count > count && !vec_last(&x->candidates).chosen) {
            vec_free(x->pool, &vec_last(&x->candidates).hits);
            x->candidates.count--;
        }
        loss = is_worse ? loss : new_loss;
    }
}
