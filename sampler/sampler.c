#include "sampler/sampler.h"

#include "analysis/fixed.h"
#include "sampler/frequencies/shares.h"
#include "sampler/plan.h"
#include "sampler/row_check.h"
#include "sampler/sampling_set.h"
#include "terms/build.h"

struct sampler {
    pool *pool;
    const problem *problem;
    sample_request request;
    plan plan;
    answer answer;
    row_check *check;
    rng random;
    uint64_t next_row;
    value *row; /* by member; the slots come first */
    arena row_data;
    bool is_uneven; /* the projection failed, so rows count by their extensions */
};

static void add_constraints(sampler *s, components *st)
{
    if (!s->request.projects) {
        vec_each (next, &s->problem->constraints)
            components_add_conjuncts(st, next->formula);
        return;
    }
    term_vec formulas = {0};
    s->is_uneven = !project_clauses(s->pool, s->problem, &formulas);
    vec_each (formula, &formulas)
        components_add_conjuncts(st, *formula);
}

/* The length of a list of a fixed size would tie all its elements into one group. So each fixed
 * variable gives way to its value, but for one equation. */
static void substitute_fixed(sampler *s, components *st)
{
    term_store *ts = st->terms;
    pool *scratch = pool_new(s->pool);
    fixed_variable_vec fixed =
        find_fixed_variables(scratch, ts, st->formulas.items, st->formulas.count);
    if (fixed.count > 0) {
        substitution known = substitution_in(scratch, ts);
        term_vec stated = {0};
        vec_append(scratch, &stated, st->formulas.items, st->formulas.count);
        st->formulas.count = 0;
        term_map_clear(&st->splitter.seen);
        vec_each (f, &fixed) {
            substitution_bind(&known, f->variable, f->constant);
            components_add_formula(st, term_eq(ts, f->variable, f->constant));
        }
        vec_each (formula, &stated)
            components_add_conjuncts(st, substitute(&known, *formula));
        slot *slots = pool_array(s->pool, slot, s->problem->slots.count + 1);
        for (uint32_t i = 0; i < s->problem->slots.count; i++) {
            slots[i] = s->problem->slots.items[i];
            slots[i].in_use = substitute(&known, slots[i].in_use);
        }
        s->request.slots = slots;
    }
    pool_free(scratch);
}

sampler *sampler_new(pool *parent, const problem *p, const sample_request *request)
{
    pool *own = pool_new(parent);
    sampler *s = pool_alloc(own, sizeof *s);
    *s = (sampler){own, p, *request, .row_data = arena_in(own)};
    request_attach(&s->request, own, p);
    arena kept = arena_in(own);
    s->request.range_low = num_copy(&kept, request->range_low);
    s->request.range_high = num_copy(&kept, request->range_high);

    components *st = &s->plan.components;
    *st = components_in(own, p->terms);
    vec_each (next, &p->slots)
        components_add_variable(st, next->variable);
    add_constraints(s, st);
    if (request->mode == SAMPLE_UNIFORM) /* a construction sees through them by itself */
        substitute_fixed(s, st);
    bound_optional_numbers(st, p, &s->request);
    s->answer = plan_prepare(&s->plan, p->target_frequencies.items, p->target_frequencies.count,
                             &s->request);
    if (s->answer == ANSWER_SAT) {
        s->check = row_check_new(st);
        s->row = pool_alloc(own, (st->members.count + 1) * sizeof(value));
    }
    return s;
}

void sampler_free(sampler *s)
{
    if (s)
        pool_free(s->pool);
}

answer sampler_answer(const sampler *s)
{
    return s->answer;
}

const char *sampler_reason(const sampler *s)
{
    return s->plan.reason;
}

const value *sampler_draw(sampler *s)
{
    enum { MAX_REDRAWS = 100 };
    env *e = s->pool->env;
    if (s->next_row % SAMPLE_BLOCK_ROWS == 0) {
        s->random = rng_seeded(s->request.seed, s->next_row / SAMPLE_BLOCK_ROWS);
        plan_restart(&s->plan);
    }
    s->next_row++;
    for (int redraws = 0; redraws < MAX_REDRAWS; redraws++) {
        arena_clear(&s->row_data);
        plan_draw(&s->plan, &s->random, &s->row_data, s->row);
        if (row_check_passes(s->check, s->row, &s->row_data)) {
            e->counters.sample_rows++;
            return s->row;
        }
        e->counters.sample_redraws++;
    }
    env_fail(e, FAILURE_LIMIT, "no drawn row passed the final check");
}

void sampler_seek(sampler *s, uint64_t row)
{
    uint64_t block_start = row - row % SAMPLE_BLOCK_ROWS;
    if (s->next_row < block_start || s->next_row > row)
        s->next_row = block_start;
    while (s->next_row < row)
        sampler_draw(s);
}

const double *sampler_shares(const sampler *s)
{
    return s->plan.shares;
}

uint32_t sampler_group_count(const sampler *s)
{
    return s->plan.components.groups.count;
}

group_report sampler_describe(const sampler *s, uint32_t index)
{
    const group *g = &s->plan.components.groups.items[index];
    const sampling_engine *e = s->plan.engines[index];
    uint32_t slot_count = 0;
    while (slot_count < g->member_count && g->members[slot_count] < s->problem->slots.count)
        slot_count++;
    return (group_report){g->members, slot_count, e->name, e->exact};
}

void sampler_name_group(const sampler *s, group_report g, text *out)
{
    enum { MAX_NAMES = 8 };
    for (uint32_t i = 0; i < g.slot_count && i < MAX_NAMES; i++)
        text_format(out, "%s%s", i ? ", " : "", s->problem->slots.items[g.slots[i]].name);
    if (g.slot_count > MAX_NAMES)
        text_format(out, " and %u more", g.slot_count - MAX_NAMES);
}

/* ---- Warnings ---- */

/* Starts a warning about a group, unless none of its slots is shown. */
static bool start_warning(const sampler *s, uint32_t index, const bool *shown, text *out)
{
    group_report g = sampler_describe(s, index);
    for (uint32_t i = 0; i < g.slot_count; i++) {
        if (!shown || shown[g.slots[i]]) {
            text_add(out, "the values of ");
            sampler_name_group(s, g, out);
            return true;
        }
    }
    return false;
}

static void warn_of_groups(const sampler *s, const bool *shown, text *out)
{
    sampling_engine *const *engines = s->plan.engines;
    bool is_uniform = s->request.mode == SAMPLE_UNIFORM;
    for (uint32_t i = 0; i < sampler_group_count(s); i++) {
        bool is_rare = engines[i]->shortfalls & SHORTFALL_RARE_RULE;
        if (is_rare && start_warning(s, i, shown, out))
            text_add(out, " may repeat and be far from uniform: a plug-in accepts too few random "
                          "rows; state more of its rule as constraints\n");
        else if (is_uniform && !engines[i]->exact && start_warning(s, i, shown, out))
            text_format(out, " may be far from uniform: their engine, %s, is approximate here\n",
                        engines[i]->name);
    }
    for (uint32_t i = 0; i < sampler_group_count(s); i++)
        if (engines[i]->shortfalls & SHORTFALL_LENGTHS && start_warning(s, i, shown, out))
            text_add(out, " lack the longest strings that are declared: the table for drawing them "
                          "would be too large\n");
}

void sampler_write_warnings(const sampler *s, const bool *shown, text *out)
{
    warn_of_groups(s, shown, out);
    if (s->is_uneven)
        text_add(out, UNEVEN_PROJECTION);
    write_unfitted_shares(s->problem, s->plan.shares, out);
}
