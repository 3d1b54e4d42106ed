#include "sampler/construct/confine.h"

#include "opt/internal.h"
#include "sampler/construct/choices.h"

enum { PROOF_TICKS = 20000000 }; /* for each end */

/* Intervals can miss a bound, and a narrow range must not cut a bounded variable. So with a range
 * of fewer than 64 bits, the solver is asked for the ends that seem to be missing. */
static interval proved_hull(optimizer *o, solver *s, term variable, interval hull, arena *a)
{
    for (int is_high = 0; is_high < 2; is_high++) {
        if ((is_high ? hull.high_end : hull.low_end) != END_INFINITE ||
            optimizer_start(o, s, NULL, 0) != ANSWER_SAT)
            continue;
        o->quota = quota_of(o->env, PROOF_TICKS);
        objective end = {is_high ? OBJECTIVE_MAXIMIZE : OBJECTIVE_MINIMIZE, .term = variable};
        optimum found = *optimizer_meet(o, &end, 1, PRIORITY_BOX);
        if (found.kind != OPTIMUM_ATTAINED && found.kind != OPTIMUM_STRICT)
            continue;
        *(is_high ? &hull.high : &hull.low) = num_copy(a, found.value);
        *(is_high ? &hull.high_end : &hull.low_end) = END_CLOSED;
    }
    return hull;
}

static interval closed_by_range(interval hull, const sample_request *request, term variable,
                                arena *a)
{
    interval range = interval_between(request_end(request, variable, false, a),
                                      request_end(request, variable, true, a));
    if (hull.low_end != END_INFINITE) {
        if (num_less(range.high, hull.low))
            range = interval_shifted(a, range, num_sub(a, hull.low, range.low));
        range.low_end = END_INFINITE;
    } else if (hull.high_end != END_INFINITE) {
        if (num_less(hull.high, range.low))
            range = interval_shifted(a, range, num_sub(a, hull.high, range.high));
        range.high_end = END_INFINITE;
    }
    return interval_is_finite(hull) ? hull : interval_meet(hull, range);
}

void confine_to_range(sls *s, const part *of, const slot *const *slots,
                      const sample_request *request)
{
    arena *a = &s->graph->data;
    pool *scratch = pool_new(s->pool);
    bool is_narrow =
        request->has_range &&
        interval_width(interval_between(request->range_low, request->range_high)) < 0x1p63;
    solver *prover = is_narrow ? part_solver(scratch, of) : NULL;
    optimizer *o = prover ? optimizer_new(scratch, of->terms) : NULL;
    for (uint32_t i = 0; i < of->variable_count; i++) {
        const sls_variable *v = &s->graph->variables.items[i];
        const sls_node *n = sls_node_at(s->graph, v->node);
        interval_set values = n->is_string ? NO_NUMBERS : variable_values(s, a, v);
        if (values.count == 0 || s->cells[v->node].is_decided ||
            interval_is_finite(intervals_hull(values)))
            continue;
        interval hull = intervals_hull(values);
        if (prover)
            hull = proved_hull(o, prover, of->variables[i], hull, a);
        bool whole = sort_of(of->terms, of->variables[i]) == SORT_INT;
        interval_set kept =
            intervals_of(a, closed_by_range(hull, request, of->variables[i], a), whole);
        if (v->own != NO_SLS_ID) {
            interval_set *usual = &s->inputs[sls_node_at(s->graph, v->own)->input].usual;
            interval_set within = intervals_intersect(a, *usual, kept);
            *usual = within.count > 0 ? within : *usual;
        }
        if (slots[i] && slots[i]->idle != NO_TERM) {
            num idle = term_number_value(of->terms, slots[i]->idle);
            kept = intervals_unite(a, kept, intervals_at(a, num_copy(a, idle), true, whole), whole);
        }
        sls_demand(s, (sls_wire){v->node, .set = kept});
    }
    pool_free(scratch);
}
