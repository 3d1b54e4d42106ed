/* An engine draws values for one *part* of a problem: variables that depend on no others. */
#ifndef SONDE_SAMPLER_ENGINE_H
#define SONDE_SAMPLER_ENGINE_H

#include "analysis/components.h"
#include "sampler/sampler.h"

typedef struct {
    term_store *terms;
    const term *variables; /* all that the formulas have, function symbols too */
    const term *formulas;
    uint32_t variable_count, formula_count;
} part;

/* The same part, in a small store of its own where that pays. Values mean the same in both. */
part part_isolated(pool *p, const part *of);

bool part_has_string(const part *of);

typedef struct engine {
    const char *name;
    bool exact;

    /* Forgets all that earlier draws have left behind. Null if they leave nothing. */
    void (*restart)(struct engine *self);

    /* Writes a value per variable. What they point to lives in the arena or in the engine. */
    void (*draw)(struct engine *self, rng *random, arena *a, value *values);

    bool cuts_lengths; /* some string has a longest form, but is never drawn that long */
} engine;

/* What came of preparing an engine. ANSWER_UNKNOWN without a reason: the part does not suit it. */
typedef struct {
    answer answer;
    engine *engine; /* after ANSWER_SAT */
    const char *reason;
} preparation;

#define UNSUITED ((preparation){.answer = ANSWER_UNKNOWN})

static inline preparation prepared(engine *e)
{
    return (preparation){.answer = ANSWER_SAT, .engine = e};
}

enum {
    DEFAULT_MAX_LENGTH = 64,
    LEAST_ELEMENTS = 8, /* of a declared sort */
};

static inline uint32_t request_max_length(const sample_request *request)
{
    return request->max_length ? request->max_length : DEFAULT_MAX_LENGTH;
}

/* By what a variable's given range must be multiplied: a decimal is an Int in small units. */
num request_scale(const sample_request *request, term variable, arena *a);

/* Whether an unbounded integer reaches across 64 bits. That takes big numbers. */
static inline bool request_reaches_far(const sample_request *request)
{
    return request->mode == SAMPLE_SPREAD && !request->has_range && num_can_be_big();
}

/* The numbers over which an unbounded variable ranges. */
static inline void request_range(const sample_request *request, arena *a, num *low, num *high)
{
    int64_t greatest = request_reaches_far(request) ? INT64_MAX : INT32_MAX;
    *high = request->has_range ? request->range_high : num_of(greatest);
    *low = request->has_range ? request->range_low : num_sub(a, NUM_MINUS_ONE, *high);
}

/* The engines, of which the first that suits a part is used. They live in `p`. */

/* For a group that is a line, with a variable per member. */
preparation prepare_line(pool *p, const structure *st, const group *g,
                         const sample_request *request);

/* For one string variable that a regular expression describes. */
preparation prepare_pattern(pool *p, const part *of, const sample_request *request);

/* For a part that a circuit can state. */
preparation prepare_compiled(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part that a circuit could state but for the size of its numbers. */
preparation prepare_coarse(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part with datatypes that are not recursive. */
preparation prepare_flattened(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part that only compares its strings and tests them against constants. */
preparation prepare_numbered(pool *p, const part *of, const sample_request *request);

/* For a part that a circuit can state but for formulas that its rows often meet by chance. */
preparation prepare_relaxed(pool *p, const part *of, const sample_request *request);

/* For any part. */
preparation prepare_search(pool *p, const part *of, const sample_request *request);

#endif
