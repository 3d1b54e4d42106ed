#include "query/choose.h"

#include "analysis/edges.h"
#include "query/packer.h"

/* ---- Edges ---- */

/* The neighbour outside the edge. For a real, a nearer value is the second choice. */
static void add_neighbour(packer *edges, const comparison_edge *e, arena *a)
{
    term_store *ts = edges->optimizer->terms;
    num distance = neighbour_distance(e->is_whole, edges->epsilon);
    packer_add(edges, (packed_goal){edge_equation(e, ts, a, distance), .fixes = e->measure});
    if (e->is_whole)
        return;
    term limit = term_number(ts, SORT_REAL, e->limit);
    term excess =
        e->outward > 0 ? term_sub(ts, e->measure, limit) : term_sub(ts, limit, e->measure);
    term is_outside = term_lt(ts, term_number(ts, SORT_REAL, NUM_ZERO), excess);
    term is_near = term_lt(ts, excess, term_number(ts, SORT_REAL, distance));
    packer_add(edges,
               (packed_goal){term_and(ts, is_outside, is_near), e->measure, .slack = excess});
}

static void add_edge(value_chooser *c, packer *edges, comparison_edge e, arena *a)
{
    /* Labels are integers too, and an equation between labels has no neighbours. */
    if (e.is_whole && e.is_equation)
        return;
    packer_add(edges, (packed_goal){edge_equation(&e, c->terms, a, NUM_ZERO), .fixes = e.measure});
    if (e.is_equation) {
        e.outward = rng_flip(&c->random) ? 1 : -1;
        add_neighbour(edges, &e, a);
        e.outward = -e.outward;
    }
    add_neighbour(edges, &e, a);
}

/* Puts as many of the guards' comparisons on their edges as can be, or else just beside them, in a
 * random order. */
static void pack_edges(value_chooser *c, const value_request *request)
{
    pool *scratch = pool_new(c->pool);
    walker walk = walker_in(scratch, c->terms);
    term_vec atoms = {0};
    for (uint32_t i = 0; i < request->guard_count; i++) {
        walker_add(&walk, request->guards[i]);
        for (term t; (t = walker_next(&walk)) != NO_TERM;)
            if (is_comparison(c->terms, t))
                vec_push(scratch, &atoms, t);
    }
    packer edges = {scratch, c->optimizer, c->order.epsilon, .max_misses = INT32_MAX};
    linear sum = linear_in(scratch, c->terms);
    while (atoms.count > 0) {
        term *pick = &atoms.items[rng_below(&c->random, atoms.count)];
        comparison_edge e;
        if (edge_read(&sum, c->terms, *pick, &e))
            add_edge(c, &edges, e, &sum.numbers);
        *pick = vec_last(&atoms);
        atoms.count--;
    }
    packer_one_row(&edges);
    pool_free(scratch);
}

/* ---- Rows ---- */

static void settle_variable(value_chooser *c, term variable, value_choice how)
{
    value_order order = c->order;
    order.greatest = how == VALUES_BOUNDARY ? rng_flip(&c->random) : how == VALUES_MAX;
    if (how == VALUES_BOUNDARY && sort_of(c->terms, variable) == SORT_STRING) {
        /* The edges of a string are its shortest and longest forms, whatever their letters. */
        variable = term_measure(c->terms, variable);
        order.high = num_of(order.max_length);
    }
    optimizer_settle(c->optimizer, variable, &order);
}

static bool is_ordered(value_choice how)
{
    return how != VALUES_ANY && how != VALUES_RANDOM;
}

void choose_in_session(value_chooser *c, const value_request *request)
{
    if (request->how == VALUES_BOUNDARY)
        pack_edges(c, request);
    for (uint32_t i = 0; is_ordered(request->how) && i < request->slot_count; i++) {
        term variable = request->slots[i].variable;
        if (kind_of_sort(c->terms, sort_of(c->terms, variable)) != SORT_KIND_FUNCTION)
            settle_variable(c, variable, request->how);
    }
}

static answer optimize(value_chooser *c, solver *s, const value_request *request)
{
    if (!c->optimizer)
        c->optimizer = optimizer_new(c->pool, c->terms);
    answer found = optimizer_start(c->optimizer, s, NULL, 0);
    if (found != ANSWER_SAT)
        return found;
    choose_in_session(c, request);
    optimizer_tidy(c->optimizer);
    /* Values that a limit has left short of their extremes are not what was asked for. */
    env_charge(c->terms->env, 0);
    return ANSWER_SAT;
}

answer choose_values(value_chooser *c, solver *s, const value_request *request, arena *a,
                     value *row)
{
    bool needs_optimizer = is_ordered(request->how);
    for (uint32_t i = 0; i < request->slot_count; i++) /* it also tidies strings */
        needs_optimizer |= sort_of(c->terms, request->slots[i].variable) == SORT_STRING;
    answer found = needs_optimizer ? optimize(c, s, request) : solver_check(s, NULL, 0);
    if (found != ANSWER_SAT)
        return found;
    model *chosen = needs_optimizer ? optimizer_model(c->optimizer) : solver_model(s);
    for (uint32_t i = 0; i < request->slot_count; i++)
        row[i] = value_copy(a, model_eval(chosen, request->slots[i].variable));
    return ANSWER_SAT;
}

bool choose_sampled(const problem *p, const sample_request *request, arena *a, value *row)
{
    sampler *s = sampler_new(p->pool, p, request);
    const value *drawn = sampler_answer(s) == ANSWER_SAT ? sampler_draw(s) : NULL;
    for (uint32_t i = 0; drawn && i < p->slots.count; i++)
        row[i] = value_copy(a, drawn[i]);
    sampler_free(s);
    return drawn != NULL;
}
