/* Sets a construction up, and draws from it. */
#include "sampler/construct/confine.h"
#include "sampler/construct/construction.h"
#include "sampler/construct/pins.h"
#include "sampler/strings/language.h"

/* What a move pays for changing an input, as `sls_input_state` counts it. */
enum { LENGTH_RELUCTANCE = 6, LABEL_RELUCTANCE = 2 };

bool has_unwanted_string(const construction *c)
{
    const sls *s = c->search;
    if (!c->has_made_strings)
        return false;
    vec_each (v, &s->graph->variables)
        if (sls_node_at(s->graph, v->node)->is_string && !s->cells[v->node].is_decided &&
            sls_is_unwanted(s, sls_value(s, v->node)))
            return true;
    return false;
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    construction *c = (construction *)self;
    c->search->random = random;
    for (uint32_t rows = 0; rows < MAX_UNWANTED_ROWS; rows++) {
        if (c->has_no_goals)
            construct_any_row(c);
        else if (c->search->settings.style == DRAW_EVEN)
            make_even_row(c);
        else
            make_spread_row(c);
        if (!has_unwanted_string(c))
            break;
    }
    row_goals_observe(&c->goals, c->search);
    sls_read_variables(c->search, a, values);
}

static void restart(sampling_engine *self)
{
    enum { FREE_FAILURES = 64, DEAR_FAILURE = 20000 };
    construction *c = (construction *)self;
    c->spare_work = (int64_t)(FREE_FAILURES *
                              (row_patience(c) < DEAR_FAILURE ? row_patience(c) : DEAR_FAILURE));
    c->crowd_work = 0;
    map_clear(&c->failures_of);
    row_goals_restart(&c->goals);
}

static automaton *spread_automaton(pool *p, term_store *ts, term regex, uint32_t max_length)
{
    return language_automaton(p, ts, regex, max_length, FOR_SPREAD);
}

static sls *new_search(pool *p, const part *of, const bool *is_given, const term *pinnable,
                       uint32_t count, const slot **slots, const sample_request *request)
{
    term_vec watched = {0};
    for (uint32_t i = 0; i < of->variable_count; i++) {
        slots[i] = request_slot(request, of->variables[i]);
        vec_push(p, &watched, slots[i] ? slots[i]->in_use : TRUE_TERM);
    }
    vec_append(p, &watched, pinnable, count);
    sls_graph *g = sls_compile(p, &(sls_problem){of->terms, of->variables, of->formulas,
                                                 watched.items, of->variable_count,
                                                 of->formula_count, watched.count, is_given});
    if (!g)
        return NULL;
    draw_style style = request->mode == SAMPLE_SPREAD ? DRAW_VARIED : DRAW_EVEN;
    sls *s = sls_new(g, (sls_settings){style, request_max_length(request),
                                       request->max_length ? spread_automaton : roomy_automaton});
    for (uint32_t i = 0; i < g->inputs.count; i++) {
        const slot *served = slots[g->inputs.items[i].variable];
        s->inputs[i].is_clock = served && request_is_clock(request, served->variable);
        if (served && served->kind == SLOT_LENGTH)
            s->inputs[i].reluctance = LENGTH_RELUCTANCE;
        else if ((served && (served->kind == SLOT_ENUM || served->kind == SLOT_PRESENCE)) ||
                 g->variables.items[g->inputs.items[i].variable].word_count > 0)
            s->inputs[i].reluctance = LABEL_RELUCTANCE;
    }
    return sls_can_draw_strings(s) ? s : NULL;
}

static fixed_lengths *find_fixed_lengths(sls *s, const slot *const *slots)
{
    bool *is_length = pool_array(s->pool, bool, s->graph->variables.count + 1);
    for (uint32_t i = 0; i < s->graph->variables.count; i++)
        is_length[i] = slots[i] && slots[i]->kind == SLOT_LENGTH;
    return fixed_lengths_new(s, is_length);
}

static void describe_strings(construction *c)
{
    const sls *s = c->search;
    for (uint32_t i = 0; i < s->graph->inputs.count; i++) {
        const automaton *strings = s->inputs[i].strings;
        if (strings && automaton_is_cut(strings) && !automaton_is_endless(strings))
            c->engine.shortfalls |= SHORTFALL_LENGTHS;
    }
    vec_each (n, &s->graph->nodes)
        c->has_made_strings |= n->kind == SLS_STRING_OP && n->op != STRING_LENGTH;
}

construction *construction_new(pool *parent, const part *of, const bool *is_given,
                               const term *formulas, uint32_t count, const sample_request *request)
{
    pool *p = pool_new(parent);
    const slot **slots = pool_array(p, const slot *, of->variable_count + 1);
    sls *s = new_search(p, of, is_given, formulas, count, slots, request);
    if (!s) {
        pool_free(p);
        return NULL;
    }
    construction *c = pool_make(p, construction);
    *c = (construction){{.name = "construction", .restart = restart, .draw = draw},
                        s,
                        find_fixed_lengths(s, slots),
                        .saved_values = arena_in(p),
                        .demanded = arena_in(p)};
    if (!c->fixed_lengths)
        sls_drop_terms(s->graph);
    c->anchor = pool_array(p, value, s->graph->inputs.count + 1);
    c->saved = pool_array(p, value, s->graph->inputs.count + 1);
    c->goals = row_goals_of(s, slots);
    confine_to_range(s, of, slots, request);
    c->own_need_count = c->need_count = s->constraints.count;
    c->least_patience = LEAST_PATIENCE;
    c->seed = request->seed;
    c->has_no_goals = request->mode == SAMPLE_UNIFORM;
    c->pinned = pool_array(p, value, s->graph->inputs.count + 1);
    c->pinned_values = arena_in(p);
    describe_strings(c);
    return c;
}

preparation prepare_pinnable(pool *parent, const part *of, const term *formulas, uint32_t count,
                             const sample_request *request)
{
    construction *c = construction_new(parent, of, NULL, formulas, count, request);
    if (!c)
        return UNSUITED;
    rng random = rng_seeded(request->seed, UINT64_MAX);
    c->search->random = &random;
    answer found = try_out_construction(c, of);
    c->search->random = NULL;
    if (found == ANSWER_SAT)
        return prepared(&c->engine);
    pool_free(c->saved_values.pool);
    return (preparation){.answer = found};
}

preparation prepare_construction(pool *p, const part *of, const sample_request *request)
{
    return prepare_pinnable(p, of, NULL, 0, request);
}
