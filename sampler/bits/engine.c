/* The engine for a part that bits can state. */
#include "sampler/engine.h"

#include "base/sort.h"
#include "sampler/bits/steered.h"

enum {
    TICKS_PER_EFFORT = 1000000,
    QUICK_SHARE = 8,    /* of the plan's effort, for a first try */
    FEW_SUBTERMS = 300, /* a part with no more may be plain arithmetic in disguise */
    TRIAL_ROWS = 256,
    TRIAL_TICKS = 40000000,
};

typedef struct {
    sampling_engine engine;
    blasted_part *part;
    bit_source *source;
    steered_rows *steered; /* null in the uniform mode */
    uint64_t *words;
} bit_engine;

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    bit_engine *e = (bit_engine *)self;
    if (e->steered) {
        blasted_read(e->part, steered_rows_draw(e->steered, random), a, values);
        return;
    }
    bit_source_draw(e->source, random, e->words);
    logic_simulate(e->part->logic, e->words);
    blasted_read(e->part, e->words, a, values);
}

static void restart(sampling_engine *self)
{
    bit_engine *e = (bit_engine *)self;
    bit_source_restart(e->source);
    if (e->steered)
        steered_rows_restart(e->steered);
}

typedef enum {
    TRY_QUICKLY,   /* for an exact source, with little effort */
    TRY_QUOTIENTS, /* for an exact source, with the dividends restated */
    TRY_FULLY,
} bit_attempt;

static preparation prepare_blasted(pool *p, const part *of, const sample_request *request,
                                   bit_attempt attempt)
{
    const options *o = &p->env->options;
    bool is_uniform = request->mode == SAMPLE_UNIFORM;
    blast_request needs = {.has_goals = !is_uniform, .has_quotients = attempt == TRY_QUOTIENTS};
    blasted_part *b = blast_part(p, of, needs);
    if (!b)
        return UNSUITED;
    uint64_t effort = (uint64_t)o->sample_plan_effort * TICKS_PER_EFFORT;
    bit_source_request asked = {.effort = attempt == TRY_QUICKLY ? effort / QUICK_SHARE : effort,
                                .cost = (uint64_t)o->sample_exact_cost,
                                .needs_exact = attempt != TRY_FULLY || request->needs_exact,
                                .walk_steps = is_uniform ? (uint32_t)o->sample_walk_sweeps : 1,
                                .seed = request->seed};
    bit_engine *e = pool_make(b->pool, bit_engine);
    answer found = bit_source_prepare(b->pool, b->logic, NET_TRUE, &asked, &e->source);
    if (found != ANSWER_SAT) {
        pool_free(b->pool);
        return (preparation){.answer = found};
    }
    e->engine =
        (sampling_engine){is_uniform ? bit_source_name(e->source) : "steered bits",
                          is_uniform && bit_source_is_exact(e->source), restart, draw, false};
    e->part = b;
    e->steered = is_uniform ? NULL : steered_rows_new(b, e->source, request);
    e->words = logic_words(b->pool, b->logic);
    return prepared(&e->engine);
}

preparation prepare_bits(pool *p, const part *of, const sample_request *request)
{
    return request->was_bits ? UNSUITED : prepare_blasted(p, of, request, TRY_FULLY);
}

/* Products, remainders and words that must all differ are hard as gates. As numbers, they may have
 * an exact engine, or a construction. */
static preparation prepare_good_numbers(pool *p, const part *of, const sample_request *request)
{
    sample_request choosy = *request;
    choosy.needs_exact = request->mode == SAMPLE_UNIFORM;
    choosy.was_bits = true;
    return prepare_bit_numbers(p, of, &choosy);
}

/* How many different rows the engine gives in a short trial. */
static uint32_t count_trial_rows(pool *parent, const part *of, sampling_engine *e, uint64_t seed)
{
    pool *p = pool_new(parent);
    work_quota quota = quota_of(p->env, TRIAL_TICKS);
    rng random = rng_seeded(seed, UINT64_MAX);
    arena a = arena_in(p);
    value *values = pool_array(p, value, of->variable_count + 1);
    index_vec hashes = {0};
    e->restart(e);
    while (hashes.count < TRIAL_ROWS && !quota_is_spent(p->env, quota)) {
        arena_clear(&a);
        e->draw(e, &random, &a, values);
        uint64_t hash = 0;
        for (uint32_t i = 0; i < of->variable_count; i++)
            hash = hash_mix(hash, value_hash(values[i]));
        vec_push(p, &hashes, (uint32_t)(hash ^ hash >> 32));
    }
    uint32_t count = sort_unique(hashes.items, hashes.count);
    pool_free(p);
    return count;
}

/* A walk whose steps fail gives few rows, and repeats them. A construction is further from uniform,
 * so it must give twice as many. */
static preparation improve_on_walk(pool *p, const part *of, const sample_request *request,
                                   preparation blasted)
{
    if (blasted.answer != ANSWER_SAT || blasted.engine->exact || request->mode != SAMPLE_UNIFORM)
        return blasted;
    uint32_t to_beat = 2 * count_trial_rows(p, of, blasted.engine, request->seed);
    if (to_beat >= TRIAL_ROWS)
        return blasted;
    sample_request even = *request;
    even.mode = SAMPLE_EVEN;
    preparation built = prepare_good_numbers(p, of, &even);
    if (built.answer != ANSWER_SAT ||
        count_trial_rows(p, of, built.engine, request->seed) <= to_beat)
        return blasted;
    built.engine->exact = false;
    return built;
}

preparation prepare_bit_vectors(pool *p, const part *of, const sample_request *request)
{
    if (request->was_bits)
        return UNSUITED;
    preparation result = prepare_cells(p, of, request);
    bool is_small = part_features_of(p, of).size <= FEW_SUBTERMS;
    if (result.answer == ANSWER_UNKNOWN && is_small)
        result = prepare_blasted(p, of, request, TRY_QUICKLY);
    if (result.answer == ANSWER_UNKNOWN && part_is_refuted(p, of))
        result.answer = ANSWER_UNSAT;
    if (result.answer == ANSWER_UNKNOWN && is_small && request->mode == SAMPLE_UNIFORM)
        result = prepare_blasted(p, of, request, TRY_QUOTIENTS);
    if (result.answer == ANSWER_UNKNOWN && is_small)
        result = prepare_good_numbers(p, of, request);
    if (result.answer == ANSWER_UNKNOWN) {
        result = prepare_bits(p, of, request);
        result = is_small ? improve_on_walk(p, of, request, result) : result;
    }
    return result.answer == ANSWER_UNKNOWN ? prepare_bit_numbers(p, of, request) : result;
}
