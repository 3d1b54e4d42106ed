#include "sampler/shapes/listing.h"

#include "sampler/plan.h"
#include "terms/datatypes.h"

shape_listing shape_listing_of(narrowing *n, const sample_request *request)
{
    narrowing_restart(n, 0);
    return (shape_listing){n, request, .size = 0};
}

static bool retreat(shape_listing *l)
{
    if (l->narrowing->steps.count == 0)
        return false;
    l->next_constructor = narrowing_undo(l->narrowing) + 1;
    return true;
}

/* Fills the first hole with the next constructor, or else passes that over. False if the step is
 * too costly. A step past the size is taken only to see whether it could be. */
static bool try_next_constructor(shape_listing *l)
{
    narrowing *n = l->narrowing;
    uint32_t c = l->next_constructor++, most = l->request->max_length;
    bool grows = narrowing_branches(n, narrowing_hole_type(n, n->first_hole), c) > 0;
    bool is_too_large = grows && n->size == l->size;
    if ((is_too_large && l->has_larger) ||
        (grows && most > 0 && n->sizes.items[n->holes.items[n->first_hole].root] == most))
        return true;
    step_outcome outcome = narrowing_step(n, c);
    if (outcome == STEP_TAKEN && is_too_large) {
        l->has_larger = narrowing_check(n) != ANSWER_UNSAT;
        narrowing_undo(n);
    } else if (outcome == STEP_TAKEN) {
        l->next_constructor = 0;
    }
    return outcome != STEP_TOO_COSTLY;
}

listing_outcome shape_listing_next(shape_listing *l, work_quota quota)
{
    narrowing *n = l->narrowing;
    if (n->is_refuted)
        return LISTING_END;
    while (!quota_is_spent(n->pool->env, quota)) {
        bool is_complete = n->first_hole == NO_HOLE;
        l->is_on_shape = is_complete && n->size == l->size && !l->is_on_shape;
        if (l->is_on_shape)
            return LISTING_SHAPE;
        if (!is_complete &&
            l->next_constructor < narrowing_hole_type(n, n->first_hole)->constructor_count) {
            if (!try_next_constructor(l))
                return LISTING_GAVE_UP;
        } else if (!retreat(l)) {
            if (!l->has_larger)
                return LISTING_END;
            *l = (shape_listing){n, l->request, .size = l->size + 1};
        }
    }
    return LISTING_GAVE_UP;
}

uint32_t shape_boundless_root(narrowing *n)
{
    rng random = rng_seeded(0, 0);
    uint32_t *targets = pool_array(n->pool, uint32_t, n->roots.count), largest = 0;
    for (uint32_t target = 4; target <= BOUNDLESS_SIZE; target *= 4) {
        for (uint32_t root = 0; root < n->roots.count; root++)
            targets[root] = target == 4 || root == largest ? target : 0;
        if (n->is_refuted || !shape_grow_solvable(n, targets, &random))
            return NO_HOLE;
        for (uint32_t root = 0; root < n->free_roots; root++)
            largest = n->sizes.items[root] > n->sizes.items[largest] ? root : largest;
        if (n->sizes.items[largest] < target)
            return NO_HOLE;
    }
    return largest;
}

/* ---- The fields of a complete shape ---- */

static part part_of_shape(pool *p, const narrowing *n)
{
    term_vec variables = {0}, formulas = {0};
    for (uint32_t i = 0; i < n->part.variable_count; i++)
        if (n->is_plain[i])
            vec_push(p, &variables, n->part.variables[i]);
    vec_append(p, &variables, n->fields.items, n->fields.count);
    vec_append(p, &formulas, n->settled.items, n->settled.count);
    vec_append(p, &formulas, n->open.items + n->first_open, n->open.count - n->first_open);
    return (part){n->part.terms, variables.items, formulas.items, variables.count, formulas.count};
}

enumerator *shape_enumerator(pool *p, const narrowing *n, const bool *wanted,
                             const sample_request *request)
{
    part fields = part_of_shape(p, n);
    vec(bool) is_listed = {0};
    for (uint32_t i = 0; i < n->part.variable_count; i++)
        if (n->is_plain[i])
            vec_push(p, &is_listed, !wanted || wanted[i]);
    while (is_listed.count < fields.variable_count)
        vec_push(p, &is_listed, true);
    return enumerator_new(p, part_problem(p, &fields), is_listed.items, request);
}

plan *shape_plan(pool *p, const narrowing *n, const sample_request *request)
{
    plan *fields = pool_make(p, plan);
    part of = part_of_shape(p, n);
    fields->components = part_components(p, &of);
    return plan_prepare(fields, NULL, 0, request) == ANSWER_SAT ? fields : NULL;
}

void shape_read(narrowing *n, const value *listed, arena *a, value *values)
{
    for (uint32_t i = 0; i < n->part.variable_count; i++)
        if (n->is_plain[i])
            values[i] = *listed++;
    narrowing_read(n, listed, a, values);
}
