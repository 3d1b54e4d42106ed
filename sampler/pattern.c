/* The engine for a string that depends on nothing else: paths through its automaton. */
#include "sampler/tokens.h"
#include "terms/build.h"

typedef struct {
    engine engine;
    automaton *strings;
} pattern_engine;

static void draw_uniform(engine *self, rng *random, arena *a, value *values)
{
    *values = automaton_draw_uniform(((pattern_engine *)self)->strings, a, random);
}

static void draw_spread(engine *self, rng *random, arena *a, value *values)
{
    *values = automaton_draw_spread(((pattern_engine *)self)->strings, a, random);
}

automaton *language_of_part(pool *p, const part *of, uint32_t max_length)
{
    if (of->variable_count != 1 || sort_of(of->terms, of->variables[0]) != SORT_STRING)
        return NULL;
    part isolated = part_isolated(p, of);
    of = &isolated;
    term all = term_all(of->terms, of->formulas, of->formula_count);
    term regex = regex_of_formula(p, of->terms, all, of->variables[0]);
    return regex == NO_TERM ? NULL : language_of(p, of->terms, regex, max_length);
}

preparation prepare_pattern(pool *p, const part *of, const sample_request *request)
{
    automaton *strings = language_of_part(p, of, request_max_length(request));
    if (!strings)
        return UNSUITED;
    if (automaton_is_empty(strings))
        return (preparation){.answer = ANSWER_UNSAT};
    bool is_uniform = request->mode == SAMPLE_UNIFORM;
    pattern_engine *e = pool_make(p, pattern_engine);
    e->engine = (engine){"automaton", is_uniform, NULL, is_uniform ? draw_uniform : draw_spread};
    e->strings = strings;
    return prepared(&e->engine);
}
