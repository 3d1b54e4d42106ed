/* An engine draws the values of one part. This is what all engines share, and the list of them. */
#ifndef SONDE_SAMPLER_ENGINE_H
#define SONDE_SAMPLER_ENGINE_H

#include "sampler/part.h"
#include "sampler/request.h"

typedef struct sampling_engine {
    const char *name; /* as the statistics show it */
    bool exact;       /* every solution is equally likely */

    /* Forgets all that earlier draws have left behind. Null if they leave nothing. */
    void (*restart)(struct sampling_engine *self);

    /* Writes a value per variable. What they point to lives in the arena or in the engine. */
    void (*draw)(struct sampling_engine *self, rng *random, arena *a, value *values);

    uint32_t shortfalls; /* a set of the bits below, each of which makes a warning */
} sampling_engine;

enum {
    SHORTFALL_LENGTHS = 1,   /* some string has a longest form, but is never drawn that long */
    SHORTFALL_RARE_RULE = 2, /* a plug-in accepts so few rows that the solver has to find them */
};

/* What came of preparing an engine. ANSWER_UNKNOWN without a reason: the part does not suit it. */
typedef struct {
    answer answer;
    sampling_engine *engine; /* after ANSWER_SAT */
    const char *reason;
} preparation;

#define UNSUITED ((preparation){.answer = ANSWER_UNKNOWN})

static inline preparation prepared(sampling_engine *e)
{
    return (preparation){.answer = ANSWER_SAT, .engine = e};
}

/* Whether it has an engine, or a proof that there is no solution. */
static inline bool is_conclusive(preparation p)
{
    return p.answer != ANSWER_UNKNOWN;
}

/* ---- The engines. A plan uses the first that suits a part. They live in `p`. ---- */

/* For a group that is a line, with a variable per member. */
preparation prepare_intervals(pool *p, const components *st, const group *g,
                              const sample_request *request);

/* For uniform rows of a group that is a small, roomy polytope. It lives in the components. */
preparation prepare_polytope(components *st, const group *g, const sample_request *request);

/* For a part with plug-ins. */
preparation prepare_vetted(pool *p, const part *of, const sample_request *request);

/* For one string variable that a regular expression describes. */
preparation prepare_automaton(pool *p, const part *of, const sample_request *request);

/* For a part of numbers, Booleans and strings, if local search finds its rows. Never exact. */
preparation prepare_construction(pool *p, const part *of, const sample_request *request);

/* For a part with bit-vectors: the best of the next three. */
preparation prepare_bit_vectors(pool *p, const part *of, const sample_request *request);

/* For a part of bit-vectors, Booleans and bounded integers. */
preparation prepare_bits(pool *p, const part *of, const sample_request *request);

/* For a part with functions, or with arrays that are only read, written and, if small, compared. */
preparation prepare_cells(pool *p, const part *of, const sample_request *request);

/* For a part with bit-vectors beside numbers and strings. */
preparation prepare_bit_numbers(pool *p, const part *of, const sample_request *request);

/* For a part that a circuit can state. */
preparation prepare_circuit(pool *p, const part *of, const sample_request *request);

/* For uniform rows of any part: the first that suits it of those that follow. */
preparation prepare_uniform(pool *p, const part *of, const sample_request *request);

/* For uniform rows of many integers that must all differ. */
preparation prepare_arrangement(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part whose rules read the digits of numbers, or slice short strings. */
preparation prepare_restated(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part that a circuit could state but for the size of its numbers. */
preparation prepare_coarse(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part with datatypes that are not recursive. */
preparation prepare_flattened(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part that only compares its strings and tests them against constants. */
preparation prepare_numbered(pool *p, const part *of, const sample_request *request);

/* For a part with SMT-LIB's division by a term that may be zero. */
preparation prepare_total_divisions(pool *p, const part *of, const sample_request *request);

/* For uniform rows of a part that another engine can take but for formulas that often hold by
 * chance. */
preparation prepare_relaxed(pool *p, const part *of, const sample_request *request);

/* For a part with variables of datatypes that have fields. */
preparation prepare_shapes(pool *p, const part *of, const sample_request *request);

/* For any part. */
preparation prepare_search(pool *p, const part *of, const sample_request *request);

#endif
