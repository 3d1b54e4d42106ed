#include "sampler/construct/fixed_lengths.h"

enum { MAX_TOTAL_SIZE = 1 << 20 }; /* of the general graph, times the number of lengths */

typedef struct {
    sls *search; /* null if the length is plainly impossible */
    bool is_compiled;
} fixed_length;

struct fixed_lengths {
    sls *general;
    const sls_variable *length;
    int64_t least;
    fixed_length *by_length; /* from `least` on */
    map variable_of;         /* by node of the general graph */
    value *row;
    arena row_values, given_values;
};

static interval lengths_of(const sls *s, const sls_variable *v)
{
    return intervals_hull(sls_node_at(s->graph, v->node)->reach);
}

fixed_lengths *fixed_lengths_new(sls *general, const bool *is_length)
{
    const sls_graph *g = general->graph;
    const sls_variable *best = NULL;
    for (uint32_t i = 0; i < g->variables.count; i++) {
        const sls_variable *v = &g->variables.items[i];
        bool is_drawn = sls_node_at(g, v->node)->kind == SLS_INPUT;
        if (is_length[i] && is_drawn && interval_width(lengths_of(general, v)) > 0 &&
            (!best || general->cells[v->node].use_count > general->cells[best->node].use_count))
            best = v;
    }
    double count = best ? interval_width(lengths_of(general, best)) + 1 : 0;
    if (!best || count * (double)g->size > MAX_TOTAL_SIZE)
        return NULL;
    pool *p = general->pool;
    fixed_lengths *f = pool_make(p, fixed_lengths);
    *f = (fixed_lengths){general,
                         best,
                         lengths_of(general, best).low.top,
                         pool_array(p, fixed_length, (size_t)count),
                         .row = pool_array(p, value, g->variables.count),
                         .row_values = arena_in(p),
                         .given_values = arena_in(p)};
    for (uint32_t i = 0; i < g->variables.count; i++)
        map_put(p, &f->variable_of, g->variables.items[i].node, i);
    return f;
}

sls_id fixed_length_node(const fixed_lengths *f)
{
    return f->length->node;
}

static sls_graph *compile_for(const fixed_lengths *f, int64_t length)
{
    const sls_graph *g = f->general->graph;
    pool *scratch = pool_new(g->pool);
    term fixed = term_int(g->terms, length);
    term_vec variables = {0}, formulas = {0};
    vec_each (v, &g->variables)
        vec_push(scratch, &variables, v->variable);
    vec_push(scratch, &formulas, term_le(g->terms, fixed, f->length->variable));
    vec_push(scratch, &formulas, term_le(g->terms, f->length->variable, fixed));
    vec_append(scratch, &formulas, g->formulas.items, g->formulas.count);
    sls_graph *made = sls_compile(g->pool, &(sls_problem){g->terms, variables.items, formulas.items,
                                                          .variable_count = variables.count,
                                                          .formula_count = formulas.count,
                                                          .is_given = g->is_given});
    pool_free(scratch);
    return made;
}

/* An input is drawn and held like that of the same variable in the general search. */
static void copy_habits(const sls *general, sls *s)
{
    for (uint32_t i = 0; i < s->graph->variables.count; i++) {
        sls_id own = s->graph->variables.items[i].own;
        sls_id model = general->graph->variables.items[i].own;
        if (own == NO_SLS_ID || model == NO_SLS_ID)
            continue;
        interval_set usual = intervals_intersect(&s->graph->data, s->inputs[own].usual,
                                                 general->inputs[model].usual);
        if (usual.count > 0)
            s->inputs[own].usual = usual;
        s->inputs[own].reluctance = general->inputs[model].reluctance;
        s->inputs[own].is_clock = general->inputs[model].is_clock;
    }
}

static sls *search_for(fixed_lengths *f, int64_t length)
{
    fixed_length *entry = &f->by_length[length - f->least];
    if (entry->is_compiled)
        return entry->search;
    sls_graph *g = compile_for(f, length);
    if (g) {
        sls_drop_terms(g);
        sls *s = sls_new(g, f->general->settings);
        copy_habits(f->general, s);
        entry->search = sls_can_draw_strings(s) ? s : NULL;
    }
    entry->is_compiled = true;
    return entry->search;
}

static void repeat_demands(const fixed_lengths *f, sls *s)
{
    const sls *general = f->general;
    for (uint32_t i = general->graph->needs.count; i < general->constraints.count; i++) {
        sls_wire demand = general->constraints.items[i].condition;
        uint32_t variable = map_get(&f->variable_of, demand.node);
        if (variable == MAP_NONE)
            continue;
        demand.node = s->graph->variables.items[variable].node;
        sls_demand(s, demand);
    }
}

static bool repeat_given_values(fixed_lengths *f, sls *s)
{
    if (!s->graph->is_given)
        return true;
    arena_clear(&f->given_values);
    sls_read_variables(f->general, &f->given_values, f->row);
    return sls_give(s, f->row);
}

void start_with_fixed_length(fixed_lengths *f, bool sweeps, bool are_alike, uint64_t patience)
{
    sls *general = f->general;
    sls *s = search_for(f, sls_number(general, f->length->node).top);
    if (!s || !repeat_given_values(f, s))
        return;
    uint64_t start = s->work;
    s->random = general->random;
    sls_retract(s, s->graph->needs.count);
    repeat_demands(f, s);
    sls_draw_inputs(s, are_alike);
    if (sweeps ? sls_sweep(s, patience) : sls_search(s, patience)) {
        sls_loosen(s, false);
        arena_clear(&f->row_values);
        sls_read_variables(s, &f->row_values, f->row);
        sls_adopt(general, f->row);
    }
    general->work += s->work - start;
    general->charged_work += s->work - start;
}
