#include "sampler/completion/piece.h"

#include "sampler/construct/conditional.h"
#include "sampler/plan.h"
#include "sampler/row_check.h"

struct cut_piece {
    piece_context *shared;
    uint32_t id, free_count;
    index_vec slots; /* of the whole problem */
    const problem *problem;
    sample_request request;
    value *values; /* by member of `rules` */

    sampler *unconditional; /* null if there are given slots and no targets */
    components rules;
    row_check *check;
    conditional_construction *construction; /* or null */
    model *model;                           /* for reading the truths off an unconditional row */
    bool *truths;                           /* by target */
    bool has_warned;
};

static bool has_given_slots(const cut_piece *pc)
{
    return pc->free_count < pc->slots.count;
}

static bool is_only_checked(const cut_piece *pc)
{
    return pc->free_count == 0 && pc->rules.members.count == pc->slots.count;
}

/* A piece may be prepared several times, and so says the same again. */
static void add_warnings(piece_context *shared, text *lines)
{
    if (!strstr(text_string(&shared->warnings), text_string(lines)))
        text_add(&shared->warnings, text_string(lines));
    text_free(lines);
}

/* ---- Preparing ---- */

static void keep_free_values_typical(pool *p, problem *of, uint32_t free_count,
                                     sample_request request)
{
    if (of->target_frequencies.count == 0)
        return;
    pool *scratch = pool_new(p);
    request_attach(&request, scratch, of);
    term_vec variables = {0}, formulas = {0};
    vec_each (s, &of->slots)
        vec_push(scratch, &variables, s->variable);
    vec_each (c, &of->constraints)
        vec_push(scratch, &formulas, c->formula);
    vec_each (target, &of->target_frequencies) {
        if (!target->is_declared)
            continue;
        part whole = {of->terms, variables.items, formulas.items, variables.count, formulas.count};
        term rule = typical_where_possible(scratch, &whole, free_count, target, &request);
        if (rule == TRUE_TERM)
            continue;
        vec_push(scratch, &formulas, rule);
        vec_push(p, &of->constraints, (constraint){.formula = rule});
    }
    pool_free(scratch);
}

static void state_rules(pool *p, cut_piece *pc)
{
    components *st = &pc->rules;
    *st = components_in(p, pc->problem->terms);
    vec_each (s, &pc->problem->slots)
        components_add_variable(st, s->variable);
    vec_each (c, &pc->problem->constraints)
        components_add_formula(st, c->formula);
    vec_each (target, &pc->problem->target_frequencies)
        components_link(st, target->formula, target->formula);
    components_split(st);
    pc->check = row_check_new(st);
    pc->values = pool_array(p, value, st->members.count + 1);
}

static void prepare_conditional(pool *p, cut_piece *pc)
{
    const components *st = &pc->rules;
    term *variables = pool_array(p, term, st->members.count + 1);
    bool *is_given = pool_array(p, bool, st->members.count + 1);
    for (uint32_t i = 0; i < st->members.count; i++) {
        variables[i] = st->members.items[i].variable;
        is_given[i] = i >= pc->free_count && i < pc->slots.count;
    }
    const target_frequency *targets = pc->problem->target_frequencies.items;
    uint32_t target_count = pc->problem->target_frequencies.count;
    part whole = {st->terms, variables, st->formulas.items, st->members.count, st->formulas.count};
    sample_request request = pc->request;
    request_attach(&request, p, pc->problem);
    pc->construction = conditional_new(p, &whole, is_given, targets, target_count, &request);
    if (!pc->construction || target_count == 0)
        return;
    pc->unconditional = sampler_new(p, pc->problem, &pc->request);
    pc->model = model_new(p, st->terms);
    pc->truths = pool_array(p, bool, target_count);
    if (sampler_answer(pc->unconditional) != ANSWER_SAT)
        pc->construction = NULL;
}

cut_piece *piece_new(pool *p, piece_context *shared, const problem_selection *chosen,
                     uint32_t free_count, uint32_t id)
{
    cut_piece *pc = pool_make(p, cut_piece);
    problem *own = problem_excerpt(p, shared->problem, chosen);
    *pc = (cut_piece){shared, id, free_count, .problem = own, .request = shared->request};
    vec_append(p, &pc->slots, chosen->slots.items, chosen->slots.count);
    pc->request.seed = hash_mix(shared->request.seed, free_count > 0 ? pc->slots.items[0] + 1 : 0);
    if (has_given_slots(pc)) {
        keep_free_values_typical(p, own, free_count, pc->request);
        state_rules(p, pc);
        if (!is_only_checked(pc) && pc->request.mode != SAMPLE_UNIFORM)
            prepare_conditional(p, pc);
        return pc;
    }
    pc->unconditional = sampler_new(p, pc->problem, &pc->request);
    if (sampler_answer(pc->unconditional) == ANSWER_SAT) {
        text lines = text_in(p);
        sampler_write_warnings(pc->unconditional, NULL, &lines);
        add_warnings(shared, &lines);
    }
    return pc;
}

/* ---- Specialised pieces ---- */

void forget_specialised(piece_context *shared)
{
    pool *parent = shared->row_data.pool;
    if (shared->specialised_pool)
        pool_free(shared->specialised_pool);
    shared->specialised_pool = pool_new(parent);
    shared->specialisations = row_set_in(shared->specialised_pool);
    memset(&shared->specialised, 0, sizeof shared->specialised);
    shared->specialised_bytes = 0;
}

static sampler *specialise(const cut_piece *pc, sample_mode mode)
{
    pool *p = pc->shared->specialised_pool, *scratch = pool_new(p);
    problem_selection chosen = {.values = pc->values};
    for (uint32_t i = 0; i < pc->slots.count; i++)
        vec_push(scratch, i < pc->free_count ? &chosen.slots : &chosen.replaced, i);
    vec_each (c, &pc->problem->constraints)
        vec_push(scratch, &chosen.formulas, c->formula);
    for (uint32_t i = 0; i < pc->problem->target_frequencies.count; i++)
        vec_push(scratch, &chosen.targets, i);
    const problem *specialised = problem_excerpt(p, pc->problem, &chosen);
    pool_free(scratch);
    sample_request request = pc->request;
    request.mode = mode;
    return sampler_new(p, specialised, &request);
}

static sampler *specialised_sampler(const cut_piece *pc, sample_mode mode)
{
    piece_context *shared = pc->shared;
    uint32_t count = pc->slots.count - pc->free_count;
    value *key = arena_array(&shared->row_data, value, count + 2);
    key[0] = value_element(pc->id);
    key[1] = value_element(mode);
    memcpy(key + 2, pc->values + pc->free_count, count * sizeof *key);
    uint32_t index = row_set_number(&shared->specialisations, key, NULL, count + 2);
    if (index == shared->specialised.count) {
        const memory *m = &shared->specialised_pool->env->memory;
        size_t before = m->used;
        sampler *made = specialise(pc, mode);
        vec_push(shared->specialised_pool, &shared->specialised, made);
        shared->specialised_bytes += m->used > before ? m->used - before : 0;
    }
    return shared->specialised.items[index];
}

static void warn_if_approximate(cut_piece *pc, const sampler *s)
{
    for (uint32_t i = 0; i < sampler_group_count(s) && !pc->has_warned; i++) {
        group_report g = sampler_describe(s, i);
        if (g.exact || g.slot_count == 0)
            continue;
        text line = text_in(pc->shared->row_data.pool);
        text_add(&line, "the values of ");
        sampler_name_group(s, g, &line);
        text_add(&line, " may be far from uniform beside some of the given values\n");
        add_warnings(pc->shared, &line);
        pc->has_warned = true;
    }
}

/* Each row starts a block of its own. The first rows of a spread block crowd on the edges, so most
 * come from the even mode instead. A walk takes a few rows to get away from its start. */
static answer draw_specialised(cut_piece *pc, rng *random)
{
    enum { SPREAD_ONE_IN = 4, FIRST_ROWS = 4 };
    sample_mode mode = pc->request.mode;
    if (mode == SAMPLE_SPREAD && rng_below(random, SPREAD_ONE_IN) != 0)
        mode = SAMPLE_EVEN;
    sampler *s = specialised_sampler(pc, mode);
    if (sampler_answer(s) != ANSWER_SAT) {
        pc->shared->reason = sampler_reason(s);
        return sampler_answer(s);
    }
    if (mode == SAMPLE_UNIFORM)
        warn_if_approximate(pc, s);
    uint64_t block = rng_below(random, UINT64_MAX / SAMPLE_BLOCK_ROWS);
    sampler_seek(s, block * SAMPLE_BLOCK_ROWS + (mode == SAMPLE_UNIFORM ? 0 : FIRST_ROWS));
    const value *drawn = sampler_draw(s);
    for (uint32_t i = 0; i < pc->free_count; i++)
        pc->values[i] = value_copy(&pc->shared->row_data, drawn[i]);
    return ANSWER_SAT;
}

/* ---- Drawing ---- */

/* The targets should hold just as they do in a row that is given nothing. Its sampler has fitted
 * their shares to one another. One that does not count in that row is left to chance. */
static void draw_truths(cut_piece *pc, uint64_t number, rng *random)
{
    const problem *p = pc->problem;
    sampler_seek(pc->unconditional, number);
    const value *drawn = sampler_draw(pc->unconditional);
    model_clear(pc->model);
    for (uint32_t i = 0; i < p->slots.count; i++)
        model_set(pc->model, p->slots.items[i].variable, drawn[i]);
    double dice = 0; /* the lines of a table share one */
    for (uint32_t i = 0; i < p->target_frequencies.count; i++) {
        const target_frequency *t = &p->target_frequencies.items[i];
        if (i == 0 || !t->table || t->table != t[-1].table)
            dice = rng_unit(random);
        bool counts = t->given == NO_TERM || model_holds(pc->model, t->given);
        pc->truths[i] = counts ? model_holds(pc->model, t->formula) : dice >= 0 && dice < t->share;
        dice -= t->share;
    }
}

static void read_given(cut_piece *pc, const value *row)
{
    for (uint32_t i = pc->free_count; i < pc->slots.count; i++)
        pc->values[i] = row[pc->slots.items[i]];
}

static bool construct(cut_piece *pc, uint64_t number, rng *random, const value *row)
{
    arena *a = &pc->shared->row_data;
    if (!pc->construction)
        return false;
    if (pc->truths)
        draw_truths(pc, number, random);
    if (!conditional_draw(pc->construction, pc->truths, random, a, pc->values))
        return false;
    read_given(pc, row);
    return row_check_passes(pc->check, pc->values, a);
}

static answer draw_unconditional(cut_piece *pc, uint64_t number, value *row)
{
    if (sampler_answer(pc->unconditional) != ANSWER_SAT) {
        pc->shared->reason = sampler_reason(pc->unconditional);
        return sampler_answer(pc->unconditional);
    }
    sampler_seek(pc->unconditional, number);
    const value *drawn = sampler_draw(pc->unconditional);
    for (uint32_t i = 0; i < pc->free_count; i++)
        row[pc->slots.items[i]] = drawn[i];
    return ANSWER_SAT;
}

answer piece_draw(cut_piece *from, uint64_t number, value *row)
{
    if (!has_given_slots(from))
        return draw_unconditional(from, number, row);
    read_given(from, row);
    if (is_only_checked(from))
        return row_check_passes(from->check, from->values, &from->shared->row_data) ? ANSWER_SAT
                                                                                    : ANSWER_UNSAT;
    rng random = rng_seeded(~from->request.seed, number);
    answer found =
        construct(from, number, &random, row) ? ANSWER_SAT : draw_specialised(from, &random);
    for (uint32_t i = 0; i < from->free_count && found == ANSWER_SAT; i++)
        row[from->slots.items[i]] = from->values[i];
    return found;
}
