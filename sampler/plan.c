#include "sampler/plan.h"

static bool is_connective(const term_store *ts, term t)
{
    return operator_of(ts, t)->role == OPERATOR_CONNECTIVE;
}

/* Whether the intervals have merged cases that spread should tell apart, as `x < 5 or x < 9`
 * becomes one interval: there are more comparisons under connectives than the intervals have ends.
 */
static bool hides_cases(const components *st, const group *g)
{
    enum { MAX_PENDING = 64 };
    const term_store *ts = st->terms;
    uint32_t ends = 0, comparisons = 0, count = 0;
    for (uint32_t i = 0; i < g->line.count; i++)
        ends += (g->line.items[i].low_end != END_INFINITE) +
                (g->line.items[i].high_end != END_INFINITE);
    term pending[MAX_PENDING];
    for (uint32_t i = 0; i < g->formula_count; i++) {
        term t = st->formulas.items[g->formulas[i]];
        if (is_connective(ts, kind_of(ts, t) == TERM_NOT ? term_arg(ts, t, 0) : t))
            pending[count++] = t;
        while (count > 0) {
            t = pending[--count];
            uint32_t arity = is_connective(ts, t) ? term_arity(ts, t) : 0;
            if (arity == 0)
                comparisons++;
            if (comparisons > ends || count + arity > MAX_PENDING)
                return true;
            for (uint32_t k = 0; k < arity; k++)
                pending[count++] = term_arg(ts, t, k);
        }
    }
    return false;
}

static preparation prepare_group(components *st, group *g, const sample_request *request)
{
    preparation line = UNSUITED;
    if (components_solve_line(st, g))
        line = prepare_intervals(st->pool, st, g, request);
    if (line.answer == ANSWER_UNSAT ||
        (line.answer == ANSWER_SAT && (request->mode != SAMPLE_SPREAD || !hides_cases(st, g))))
        return line;
    preparation result =
        request->mode == SAMPLE_UNIFORM ? prepare_polytope(st, g, request) : UNSUITED;
    if (is_conclusive(result))
        return result;
    part of = part_of_group(st, g);
    result = prepare_vetted(st->pool, &of, request);
    if (is_conclusive(result) || result.reason)
        return result;
    result = part_has_bit_vector(&of) ? prepare_bit_vectors(st->pool, &of, request)
                                      : prepare_automaton(st->pool, &of, request);
    if (!is_conclusive(result) && request->mode == SAMPLE_UNIFORM)
        return prepare_uniform(st->pool, &of, request);
    if (!is_conclusive(result))
        result = prepare_construction(st->pool, &of, request);
    if (request->was_bits)
        return is_conclusive(result) ? result : line;
    if (!is_conclusive(result))
        result = prepare_circuit(st->pool, &of, request);
    if (!is_conclusive(result) && !part_has_bit_vector(&of) && part_features_of(st->pool, &of).bits)
        result = prepare_bits(st->pool, &of, request);
    if (!is_conclusive(result))
        result = is_conclusive(line) ? line : prepare_shapes(st->pool, &of, request);
    if (!is_conclusive(result))
        result = prepare_total_divisions(st->pool, &of, request);
    return is_conclusive(result) ? result : prepare_search(st->pool, &of, request);
}

static void keep_excused_rows_typical(pool *p, part *of, const target_frequency *targets,
                                      uint32_t count, const sample_request *request)
{
    term_vec formulas = {0};
    for (const target_frequency *t = targets; t < targets + count; t++) {
        term rule = t->is_declared ? typical_where_possible(p, of, of->variable_count, t, request)
                                   : TRUE_TERM;
        if (rule == TRUE_TERM)
            continue;
        if (formulas.count == 0)
            vec_append(p, &formulas, of->formulas, of->formula_count);
        vec_push(p, &formulas, rule);
        of->formulas = formulas.items;
        of->formula_count = formulas.count;
    }
}

/* By group: the indices of its targets. Null if there are no targets. */
static const index_vec *targets_by_group(const components *st, const target_frequency *targets,
                                         uint32_t count)
{
    index_vec *lists = count > 0 ? pool_array(st->pool, index_vec, st->groups.count + 1) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = components_group_of(st, targets[i].formula);
        if (index != NO_GROUP)
            vec_push(st->pool, &lists[index], i);
    }
    return lists;
}

static preparation prepare_with_frequencies(plan *whole, group *g, const target_frequency *targets,
                                            const index_vec *of_group,
                                            const sample_request *request)
{
    components *st = &whole->components;
    part of = part_of_group(st, g);
    vec(target_frequency) own = {0};
    index_vec indices = {0};
    vec_each (i, of_group) {
        if (targets[*i].is_declared &&
            target_is_vacuous(st->pool, &of, &targets[*i], own.items, own.count, request))
            continue;
        vec_push(st->pool, &own, targets[*i]);
        vec_push(st->pool, &indices, *i);
    }
    if (own.count == 0)
        return prepare_group(st, g, request);
    keep_excused_rows_typical(st->pool, &of, own.items, own.count, request);
    double *reached = pool_array(st->pool, double, own.count);
    preparation result = prepare_frequencies(st->pool, &of, own.items, own.count, request, reached);
    for (uint32_t i = 0; i < own.count; i++)
        whole->shares[indices.items[i]] = reached[i];
    return result;
}

answer plan_prepare(plan *of, const target_frequency *targets, uint32_t target_count,
                    const sample_request *request)
{
    components *st = &of->components;
    of->shares = pool_array(st->pool, double, target_count);
    for (uint32_t i = 0; i < target_count; i++) {
        term given = targets[i].given ? targets[i].given : targets[i].formula;
        components_link(st, targets[i].formula, given);
        of->shares[i] = targets[i].formula == TRUE_TERM ? 1 : 0; /* if it has no variable */
        if (targets[i].given == FALSE_TERM)
            of->shares[i] = targets[i].share;
    }
    components_split(st);
    of->engines = pool_array(st->pool, sampling_engine *, st->groups.count);
    of->drawn = pool_alloc(st->pool, (st->members.count + 1) * sizeof(value));
    of->is_exact = true;
    const index_vec *lists = targets_by_group(st, targets, target_count);
    answer overall = ANSWER_SAT;
    for (uint32_t i = 0; i < st->groups.count; i++) {
        group *g = &st->groups.items[i];
        preparation next = lists && lists[i].count > 0
                               ? prepare_with_frequencies(of, g, targets, &lists[i], request)
                               : prepare_group(st, g, request);
        if (next.answer == ANSWER_UNSAT)
            return ANSWER_UNSAT;
        if (next.answer == ANSWER_UNKNOWN) {
            overall = ANSWER_UNKNOWN;
            of->reason = next.reason;
            continue;
        }
        of->engines[i] = next.engine;
        of->is_exact &= next.engine->exact;
        of->shortfalls |= next.engine->shortfalls;
    }
    return overall;
}

void plan_restart(plan *of)
{
    for (uint32_t i = 0; i < of->components.groups.count; i++)
        if (of->engines[i]->restart)
            of->engines[i]->restart(of->engines[i]);
}

void plan_draw(plan *of, rng *random, arena *a, value *values)
{
    for (uint32_t i = 0; i < of->components.groups.count; i++) {
        const group *g = &of->components.groups.items[i];
        bool is_whole_row = g->member_count == of->components.members.count;
        of->engines[i]->draw(of->engines[i], random, a, is_whole_row ? values : of->drawn);
        for (uint32_t k = 0; !is_whole_row && k < g->member_count; k++)
            values[g->members[k]] = of->drawn[k];
    }
}
