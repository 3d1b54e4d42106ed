/* The engine of last resort, for any theory: randomised solver calls, and between them random
 * changes to the values, which are kept if the formulas still hold.
 *
 * Rows are made in batches. A solver and its terms last for one batch only, so the caller's term
 * store is as it was after each draw.
 */
#include "opt/optimizer.h"
#include "sampler/strings/language.h"
#include "sampler/values.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

enum {
    MAX_BATCH = 64,               /* rows; batches double up to this, so that one row stays cheap */
    MAX_CHANGES = 24,             /* that are tried for one row */
    MAX_PREFERENCES = 12,         /* for one solver call */
    SOLVER_TICKS_PER_ROW = 20000, /* more gives more solver calls, and so more varied rows */
    BIG_BITS = 31,                /* a product of two constants with more may pass 64 bits */
    LEAST_CALL_TICKS = 500000, /* the limit of a call, besides a multiple of what the anchor took */
};

typedef struct {
    sampling_engine engine;
    pool *pool;
    part part;
    const sample_request *request;
    term_vec atoms;    /* Boolean subterms that are not connectives */
    term_vec leaves;   /* variables, and what is read from functions, arrays, data and strings */
    term_vec limits;   /* formulas that bound the numbers and lengths which the rules do not */
    bool asks_for_big; /* the range or a constant may call for more than 64 bits */
    value *anchor;     /* the first solution, from which each block starts */
    const string_preference *preference; /* null if no variable is a string */
    uint64_t anchor_ticks;               /* what finding it took */

    arena batch_data;
    value_vec batch;
    uint32_t batch_size, used;
    int64_t solver_ticks; /* earned and not yet spent */
} search_engine;

/* What lasts for one batch. */
typedef struct {
    search_engine *engine;
    pool *pool;
    inventor inventor;
    solver *solver;
    model *model;
    value *values;
} search_batch;

static bool is_within_limits(const search_engine *e, model *m)
{
    vec_each (limit, &e->limits)
        if (!model_holds(m, *limit))
            return false;
    return true;
}

static bool all_hold(const search_batch *s)
{
    const part *of = &s->engine->part;
    for (uint32_t i = 0; i < of->formula_count; i++)
        if (!model_holds(s->model, of->formulas[i]))
            return false;
    return is_within_limits(s->engine, s->model);
}

static void load_values(const search_batch *s)
{
    const part *of = &s->engine->part;
    model_clear(s->model);
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (!term_definition(of->terms, of->variables[i]))
            model_set(s->model, of->variables[i], s->values[i]);
}

/* A string is the worse the larger the alphabet that it needs. */
static bool is_worse_string(const search_engine *e, value changed, value before)
{
    return changed.kind == VALUE_STRING && !is_plain_string(e->pool->env, changed) &&
           preference_rank(e->preference, changed) > preference_rank(e->preference, before);
}

static void change_values(search_batch *s)
{
    const part *of = &s->engine->part;
    uint32_t changes = 4 * of->variable_count < MAX_CHANGES ? 4 * of->variable_count : MAX_CHANGES;
    load_values(s);
    for (; changes > 0; changes--) {
        uint32_t i = (uint32_t)rng_below(s->inventor.random, of->variable_count);
        term variable = of->variables[i];
        if (term_definition(of->terms, variable))
            continue;
        value changed = vary_value(&s->inventor, sort_of(of->terms, variable), s->values[i]);
        if (is_worse_string(s->engine, changed, s->values[i]))
            continue;
        model_set(s->model, variable, changed);
        if (all_hold(s))
            s->values[i] = changed;
        else
            model_set(s->model, variable, s->values[i]);
    }
}

static term pick(const term_vec *from, rng *random)
{
    return from->items[rng_below(random, from->count)];
}

/* A step as wide as those of other numbers would ask for a string of millions of characters. */
static value vary_length(const inventor *in, num now)
{
    int64_t most = 2 * now.top > in->max_length ? 2 * now.top : in->max_length;
    return value_number(num_of((int64_t)rng_below(in->random, (uint64_t)most + 1)));
}

/* That a leaf has a value near its present one, or for a number lies beyond that value. */
static term hint_for_leaf(search_batch *s, term leaf)
{
    term_store *ts = s->inventor.terms;
    sort of = sort_of(ts, leaf);
    value now = value_copy(s->inventor.arena, model_eval(s->model, leaf));
    value other = is_string_length(ts, leaf) ? vary_length(&s->inventor, now.number)
                                             : vary_value(&s->inventor, of, now);
    term wanted = value_to_term(ts, of, other);
    if (!sort_is_numeric(of) || rng_flip(s->inventor.random))
        return term_eq(ts, leaf, wanted);
    return num_less(now.number, other.number) ? term_ge(ts, leaf, wanted)
                                              : term_le(ts, leaf, wanted);
}

/* A bit-vector gets a hint for each of a few fields, since rules may fix some of them. */
static void hint_at_leaf(search_batch *s, term leaf)
{
    enum { FIELDS = 4 };
    term_store *ts = s->inventor.terms;
    term hint = hint_for_leaf(s, leaf);
    uint32_t width = term_width(ts, leaf), step = (width + FIELDS - 1) / FIELDS;
    if (width == 0 || kind_of(ts, hint) != TERM_EQ || !term_compares_bits(ts, hint)) {
        solver_prefer(s->solver, hint);
        return;
    }
    for (uint32_t low = 0; low < width; low += step) {
        uint32_t length = step < width - low ? step : width - low;
        term field = term_extract(ts, term_arg(ts, hint, 0), low, length);
        solver_prefer(s->solver,
                      term_eq(ts, field, term_extract(ts, term_arg(ts, hint, 1), low, length)));
    }
}

/* Asserts that the strings which are worse in the solver's model must not be. False if none is. */
static bool forbid_worse_strings(search_batch *s)
{
    const search_engine *e = s->engine;
    term_vec demands = {0};
    for (uint32_t i = 0; e->preference && i < e->part.variable_count; i++) {
        term variable = e->part.variables[i];
        if (sort_of(e->part.terms, variable) != SORT_STRING ||
            !is_worse_string(e, model_eval(solver_model(s->solver), variable), s->values[i]))
            continue;
        alphabet_choice rank = preference_rank(e->preference, s->values[i]);
        vec_push(s->pool, &demands, preference_constraint(e->preference, variable, rank));
    }
    vec_each (demand, &demands)
        solver_assert(s->solver, *demand);
    return demands.count > 0;
}

/* A hint at the end of the range can push another integer past it. */
static bool passes_64_bits(const search_batch *s, model *found)
{
    const part *of = &s->engine->part;
    int64_t word;
    for (uint32_t i = 0; i < of->variable_count && !s->engine->asks_for_big; i++)
        if (sort_of(of->terms, of->variables[i]) == SORT_INT &&
            num_to_int64(s->values[i].number, &word) &&
            !num_to_int64(model_number(found, of->variables[i]), &word))
            return true;
    return false;
}

/* The solver puts many numbers right on their limits, so it hears of those only if it must. */
static answer solve_within_limits(search_batch *s)
{
    const search_engine *e = s->engine;
    answer found = solver_check(s->solver, NULL, 0);
    if (found == ANSWER_SAT && !is_within_limits(e, solver_model(s->solver)))
        found = solver_check(s->solver, e->limits.items, e->limits.count);
    return found;
}

static void ask_solver(search_batch *s)
{
    search_engine *e = s->engine;
    env *environment = e->pool->env;
    rng *random = s->inventor.random;
    uint64_t start = environment->budget.work;
    if (!s->solver)
        s->solver = part_solver(s->pool, &e->part);
    load_values(s);
    solver_push(s->solver);
    for (uint32_t i = 0; i < MAX_PREFERENCES && i < e->leaves.count; i++)
        hint_at_leaf(s, pick(&e->leaves, random));
    if (e->atoms.count > 0) {
        term atom = pick(&e->atoms, random);
        solver_prefer(s->solver, term_signed(e->part.terms, atom, !model_holds(s->model, atom)));
    }
    solver_randomize(s->solver, random);
    solver_limit_work(s->solver, LEAST_CALL_TICKS + 4 * e->anchor_ticks);
    environment->counters.sample_solver_calls++;
    answer found = solve_within_limits(s);
    while (found == ANSWER_SAT && forbid_worse_strings(s))
        found = solve_within_limits(s);
    if (found == ANSWER_SAT && !passes_64_bits(s, solver_model(s->solver)))
        part_read_model(&e->part, solver_model(s->solver), s->inventor.arena, s->values);
    solver_pop(s->solver);
    e->solver_ticks -= (int64_t)(environment->budget.work - start);
}

static void make_batch(search_engine *e, rng *random)
{
    const part *of = &e->part;
    uint32_t width = of->variable_count;
    terms_mark mark = terms_here(of->terms);
    search_batch s = {.engine = e, .pool = pool_new(e->pool)};
    arena scratch = arena_in(s.pool);
    s.inventor = inventor_for(of->terms, e->request, random, &scratch);
    s.model = model_new(s.pool, of->terms);
    s.values = arena_array(&scratch, value, width);
    const value *last_row =
        e->batch.count > 0 ? e->batch.items + e->batch.count - width : e->anchor;
    for (uint32_t i = 0; i < width; i++)
        s.values[i] = value_copy(&scratch, last_row[i]);
    arena_clear(&e->batch_data);
    e->batch.count = e->used = 0;
    for (uint32_t row = 0; row < e->batch_size; row++) {
        e->solver_ticks += SOLVER_TICKS_PER_ROW + (int64_t)e->anchor_ticks / 8;
        if (e->solver_ticks > 0 && of->formula_count > 0)
            ask_solver(&s);
        change_values(&s);
        for (uint32_t i = 0; i < width; i++)
            vec_push(e->pool, &e->batch, value_copy(&e->batch_data, s.values[i]));
    }
    pool_free(s.pool);
    terms_rewind(of->terms, mark);
    if (e->batch_size < MAX_BATCH)
        e->batch_size *= 2;
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    search_engine *e = (search_engine *)self;
    const part *of = &e->part;
    if (of->formula_count == 0) {
        inventor in = inventor_for(of->terms, e->request, random, a);
        for (uint32_t i = 0; i < of->variable_count; i++)
            values[i] = invent_value(&in, sort_of(of->terms, of->variables[i]));
    } else if (of->variable_count > 0) {
        if (e->used == e->batch.count)
            make_batch(e, random);
        memcpy(values, e->batch.items + e->used, of->variable_count * sizeof *values);
        e->used += of->variable_count;
    }
}

static void restart(sampling_engine *self)
{
    search_engine *e = (search_engine *)self;
    e->batch.count = e->used = 0;
    e->batch_size = 1;
    e->solver_ticks = 0;
}

static void find_atoms_and_leaves(search_engine *e, pool *scratch)
{
    const term_store *ts = e->part.terms;
    e->asks_for_big = num_is_big(e->request->range_low) || num_is_big(e->request->range_high);
    term_vec subterms = part_subterms(scratch, &e->part);
    vec_each (next, &subterms) {
        term t = *next;
        term_kind kind = kind_of(ts, t);
        e->asks_for_big |= kind == TERM_NUMBER && num_bits(term_number_value(ts, t)) > BIG_BITS;
        if (sort_of(ts, t) == SORT_BOOL && kind != TERM_BOOL &&
            operator_of(ts, t)->role != OPERATOR_CONNECTIVE)
            vec_push(e->pool, &e->atoms, t);
        else if (sort_of(ts, t) != SORT_REGEX && !sort_is_table(ts, sort_of(ts, t)) &&
                 (kind == TERM_VAR || operator_of(ts, t)->is_lookup || kind == TERM_FIELD ||
                  is_string_length(ts, t)))
            vec_push(e->pool, &e->leaves, t);
    }
}

/* No later row has worse strings than the anchor. */
static void tidy_anchor(search_engine *e, pool *scratch, solver *s, arena *kept)
{
    const part *of = &e->part;
    e->preference = preference_new(e->pool, of->terms, of->formulas, of->formula_count);
    bool is_plain = true;
    for (uint32_t i = 0; i < of->variable_count; i++)
        is_plain &=
            e->anchor[i].kind != VALUE_STRING || is_plain_string(e->pool->env, e->anchor[i]);
    optimizer *o = is_plain ? NULL : optimizer_new(scratch, of->terms);
    if (o && optimizer_start(o, s, NULL, 0) == ANSWER_SAT) {
        optimizer_tidy(o);
        part_read_model(of, optimizer_model(o), kept, e->anchor);
    }
}

preparation prepare_search(pool *p, const part *of, const sample_request *request)
{
    search_engine *e = pool_make(p, search_engine);
    *e = (search_engine){
        {"randomised search", false, restart, draw, false}, p, *of, .request = request};
    e->batch_data = arena_in(p);
    e->anchor = pool_array(p, value, of->variable_count);
    if (of->formula_count == 0) {
        e->engine.name = "random values";
        return prepared(&e->engine);
    }
    pool *scratch = pool_new(p);
    arena kept = arena_in(p);
    uint64_t start = p->env->budget.work;
    solver *s = part_solver(scratch, of);
    preparation result = {solver_check(s, NULL, 0), &e->engine, NULL};
    e->anchor_ticks = p->env->budget.work - start;
    if (result.answer == ANSWER_SAT)
        part_read_model(of, solver_model(s), &kept, e->anchor);
    if (result.answer == ANSWER_SAT && (request->has_range || request->mode != SAMPLE_SPREAD))
        e->limits = limit_open_numbers(s, of, request, &kept, e->anchor);
    if (result.answer == ANSWER_SAT && part_has_string(of)) {
        tidy_anchor(e, scratch, s, &kept);
        limit_open_lengths(s, of, request, p, e->anchor, &e->limits);
    }
    if (result.answer == ANSWER_UNKNOWN)
        result.reason = arena_string(&kept, solver_reason(s), strlen(solver_reason(s)));
    find_atoms_and_leaves(e, scratch);
    pool_free(scratch);
    return result;
}
