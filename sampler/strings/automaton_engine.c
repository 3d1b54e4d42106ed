/* The engine for a string that depends on nothing else: paths through its automaton. */
#include "sampler/strings/language.h"

typedef struct {
    sampling_engine engine;
    automaton *strings;
    string_purpose purpose;
    const string_preference *avoid;
} pattern_engine;

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    pattern_engine *e = (pattern_engine *)self;
    *values = draw_string(e->strings, ANY_LENGTH, e->purpose, e->avoid, random, a);
}

preparation prepare_automaton(pool *p, const part *of, const sample_request *request)
{
    bool is_uniform = request->mode == SAMPLE_UNIFORM;
    string_purpose why = is_uniform ? FOR_UNIFORM : FOR_SPREAD;
    automaton *strings = part_automaton(p, of, request, why);
    if (!strings)
        return UNSUITED;
    if (automaton_is_empty(strings))
        return (preparation){.answer = ANSWER_UNSAT};
    bool is_short = automaton_is_cut(strings) && !automaton_is_endless(strings);
    pattern_engine *e = pool_make(p, pattern_engine);
    *e = (pattern_engine){{"automaton", is_uniform && !is_short, NULL, draw, is_short},
                          strings,
                          why,
                          formula_preference(p, of)};
    return prepared(&e->engine);
}
