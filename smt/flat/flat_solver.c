#include "smt/flat/flat_solver.h"

#include "smt/flat/flatten.h"

enum {
    MAX_PADDED_LENGTH = 1 << 16, /* of a string that is longer than its row */
    FAVOURITE_SHARE = 8,         /* how much longer the turns of the likelier search are */
    PLAIN_ROUNDS = 2,            /* of one check, before equal strings are scattered at random */
    SHORT_STRING = 48, /* up to this length, characters are likelier than words to succeed */
    FEW_SPELLING_LEMMAS = 500,
    MAX_RELEASES = 3,    /* times that only the strings of a core may outgrow their rows */
    TIDY_TICKS = 200000, /* for a printable model, beyond twice the work of the first */
};

struct flat_solver {
    pool *parent;
    term_store *terms;
    uint64_t spelling_lemmas; /* that the turns of words have added */
    bool is_precise;
    bool is_busy; /* between calls, this means that a failure has unwound through it */

    pool *pool; /* holds all that follows; null while there is no plan */
    flat_plan *plan;
    flat_encoder forms;
    solver *inner;
    bool scatters; /* models are random for now, since plain strings tend to be equal */
    rng random;
    uint32_t asserted; /* how many of the owner's assertions it has */
    index_vec scopes;  /* earlier values of that */
    term_vec assumed;  /* the flat form of each assumption, and then its own */
};

flat_solver *flat_solver_new(pool *parent, term_store *ts)
{
    flat_solver *f = pool_make(parent, flat_solver);
    *f = (flat_solver){.parent = parent, .terms = ts};
    return f;
}

static void forget(flat_solver *f)
{
    if (f->pool)
        pool_free(f->pool);
    *f = (flat_solver){
        .parent = f->parent, .terms = f->terms, .spelling_lemmas = f->spelling_lemmas};
}

static void push(void *self)
{
    flat_solver *f = self;
    vec_push(f->pool, &f->scopes, f->asserted);
    flat_encoder_push(&f->forms);
    solver_push(f->inner);
}

void flat_solver_push(flat_solver *f, uint32_t assertions)
{
    bool is_in_step = f->pool && !f->is_busy && f->asserted == assertions;
    if (!is_in_step || !env_protect(f->terms->env, push, f))
        forget(f);
}

void flat_solver_pop(flat_solver *f)
{
    if (f->scopes.count == 0 || f->is_busy) {
        forget(f);
        return;
    }
    f->asserted = vec_pop(&f->scopes);
    flat_encoder_pop(&f->forms);
    solver_pop(f->inner);
}

/* ---- Encoding ---- */

static flat_plan *plan_for(flat_solver *f, const check_question *q)
{
    pool *p = pool_new(f->parent);
    term_vec formulas = {0};
    vec_append(p, &formulas, q->assertions->items, q->assertions->count);
    vec_append(p, &formulas, q->assumptions->items, q->assumptions->count);
    return flat_plan_new(p, f->terms, &formulas);
}

static void start(flat_solver *f, flat_plan *plan, bool is_precise)
{
    forget(f);
    f->is_busy = true;
    f->is_precise = is_precise;
    f->pool = plan->pool;
    f->plan = plan;
    f->forms = flat_encoder_in(f->pool, plan, is_precise);
    f->inner = solver_new(f->pool, f->terms);
    solver_keep_words(f->inner);
    f->random = rng_seeded(0, 0);
    f->terms->env->counters.flat_encodings += plan->has_flat;
}

static void assert_facts(flat_solver *f)
{
    vec_each (fact, &f->forms.facts)
        solver_assert(f->inner, *fact);
    f->forms.facts.count = 0;
}

static void translate(flat_solver *f, const check_question *q)
{
    for (; f->asserted < q->assertions->count; f->asserted++)
        solver_assert(f->inner, flattened(&f->forms, q->assertions->items[f->asserted]));
    f->assumed.count = 0;
    vec_each (assumption, q->assumptions)
        vec_push(f->pool, &f->assumed, flattened(&f->forms, *assumption));
    assert_facts(f);
}

/* Returns whether anything is flat. */
static bool encode(flat_solver *f, const check_question *q)
{
    uint64_t earlier_size = f->forms.size;
    if (f->pool)
        translate(f, q);
    if (!f->pool || f->forms.is_outdated || (f->forms.is_too_large && earlier_size > 0)) {
        start(f, plan_for(f, q), f->is_precise);
        translate(f, q);
    }
    if (f->forms.is_too_large) {
        flat_plan *plan = plan_for(f, q);
        flat_plan_cancel(plan);
        start(f, plan, false);
        translate(f, q);
    }
    return f->plan->has_flat;
}

/* Starts afresh with other rows, or else with precise forms. False if neither would be new. */
static bool refine(flat_solver *f, const check_question *q, bool may_be_precise)
{
    flat_plan *plan = plan_for(f, q);
    bool is_new = plan->fingerprint != f->plan->fingerprint;
    if (!is_new && (f->is_precise || !may_be_precise)) {
        pool_free(plan->pool);
        return false;
    }
    start(f, plan, f->is_precise || !is_new);
    return true;
}

/* ---- Models ---- */

static flat_string string_at(const flat_solver *f, uint32_t i)
{
    return flat_form_of(&f->forms, f->forms.variables.items[i])->string;
}

/* Beyond its row, a string repeats its last character. False if it is too long for that. */
static bool read_string(arena *a, model *m, flat_string s, value *string)
{
    num length = model_number(m, s.length);
    if (num_less(num_of(MAX_PADDED_LENGTH), length))
        return false;
    uint32_t count = (uint32_t)length.top;
    uint32_t *chars = arena_array(a, uint32_t, count);
    env_charge(m->pool->env, count);
    for (uint32_t i = 0; i < count; i++)
        chars[i] = i < s.width ? (uint32_t)model_number(m, s.codes[i]).top : chars[i - 1];
    *string = value_string(chars, count);
    return true;
}

static bool take_model(flat_solver *f, const check_question *q)
{
    model *found = solver_model(f->inner);
    model_copy(q->model, found);
    arena scratch = arena_in(f->pool);
    bool fits = true;
    for (uint32_t i = 0; fits && i < f->forms.variables.count; i++) {
        value string;
        fits = read_string(&scratch, found, string_at(f, i), &string);
        if (fits)
            model_set(q->model, f->forms.variables.items[i], string);
    }
    arena_free(&scratch);
    return fits && solves_question(q, q->model);
}

static answer check_inner(flat_solver *f, work_quota quota)
{
    env *e = f->terms->env;
    if (quota_is_spent(e, quota))
        return ANSWER_UNKNOWN;
    solver_limit_work(f->inner, quota.end ? quota.end - e->budget.work : 0);
    return solver_check(f->inner, f->assumed.items, f->assumed.count);
}

static bool is_printable(const flat_solver *f, model *m)
{
    vec_each (x, &f->forms.variables) {
        value string = model_eval(m, *x);
        for (uint32_t i = 0; i < string.index; i++)
            if (string.chars[i] < ' ' || string.chars[i] > '~')
                return false;
    }
    return true;
}

/* Simplex leaves a character at one of its bounds, and the lowest is a null character. */
static void prefer_printable(flat_solver *f, const check_question *q, work_quota quota)
{
    for (uint32_t i = 0; i < f->forms.variables.count; i++) {
        flat_string s = string_at(f, i);
        for (uint32_t k = 0; k < s.width; k++)
            vec_push(f->pool, &f->assumed, code_between(f->terms, s.codes[k], ' ', '~'));
    }
    if (check_inner(f, quota) != ANSWER_SAT)
        return;
    model *first = model_new(pool_new(f->pool), f->terms);
    model_copy(first, q->model);
    if (!take_model(f, q))
        model_copy(q->model, first);
    pool_free(first->pool);
}

/* ---- Checks ---- */

/* Drops the assumptions from `first` on that are in the core, or all of them if any is and
 * `at_once`. False if none is. */
static bool release(flat_solver *f, uint32_t first, bool at_once)
{
    pool *scratch = pool_new(f->pool);
    term_map core = {0};
    vec_each (member, solver_core(f->inner))
        term_map_set(scratch, &core, *member, 0);
    uint32_t kept = first;
    for (uint32_t i = first; i < f->assumed.count; i++)
        if (!term_map_has(&core, f->assumed.items[i]))
            f->assumed.items[kept++] = f->assumed.items[i];
    pool_free(scratch);
    bool any = kept < f->assumed.count;
    f->assumed.count = any && at_once ? first : kept;
    return any;
}

/* Preferences are hints, so one that has no flat form yet is left out if it needs a new plan. */
static void steer(flat_solver *f, const flat_question *q)
{
    solver_randomize(f->inner, q->random ? q->random : f->scatters ? &f->random : NULL);
    vec_each (formula, q->preferences) {
        term preferred = flattened(&f->forms, *formula);
        if (!f->forms.is_outdated && !f->forms.is_too_large)
            solver_prefer(f->inner, preferred);
    }
    assert_facts(f);
}

/* Strings stay within their rows for as long as that is not the reason for `unsat`. */
static answer search(flat_solver *f, flat_question *q, work_quota quota, bool *all_fit)
{
    steer(f, q);
    for (uint32_t i = 0; i < f->forms.variables.count; i++) {
        flat_string s = string_at(f, i);
        vec_push(f->pool, &f->assumed, term_not(f->terms, s.present[s.width]));
    }
    for (uint32_t releases = 0;; releases++) {
        answer found = check_inner(f, quota);
        *all_fit = releases == 0;
        if (found != ANSWER_UNSAT ||
            !release(f, q->check.assumptions->count, releases >= MAX_RELEASES))
            return found;
    }
}

/* ANSWER_UNKNOWN with quota to spare means that more work would not help. */
static answer check(flat_solver *f, flat_question *q, work_quota quota)
{
    env *e = f->terms->env;
    for (uint32_t round = 0; encode(f, &q->check); round++) {
        f->scatters = round >= PLAIN_ROUNDS && f->plan->has_many_equations;
        uint64_t began = e->budget.work;
        bool all_fit;
        answer found = search(f, q, quota, &all_fit);
        if (found == ANSWER_UNSAT)
            take_translated_core(&q->check, f->inner, f->assumed.items);
        if (found != ANSWER_SAT)
            return found;
        if (take_model(f, &q->check)) {
            work_quota tidying = quota_of(e, TIDY_TICKS + 2 * (e->budget.work - began));
            if (!is_printable(f, q->check.model))
                prefer_printable(f, &q->check, quota_tighter(quota, tidying));
            return found;
        }
        if (!define_equations(&f->forms, q->check.model) && !refine(f, &q->check, all_fit))
            break;
    }
    return ANSWER_UNKNOWN;
}

/* Words that have to be spelled out do the work of characters, and do it worse. */
static bool favours_characters(flat_solver *f, const check_question *q)
{
    if (!f->pool)
        start(f, plan_for(f, q), false);
    if (!f->plan->has_flat)
        encode(f, q);
    uint32_t longest = f->spelling_lemmas > FEW_SPELLING_LEMMAS ? MAX_FLAT_WIDTH : SHORT_STRING;
    return f->plan->has_flat && f->plan->longest <= longest;
}

static answer run_words(flat_solver *f, work_quota quota, word_search words, void *context)
{
    const env *e = f->terms->env;
    uint64_t before = e->counters.spelling_lemmas;
    answer result = words(context, quota);
    f->spelling_lemmas += e->counters.spelling_lemmas - before;
    return result;
}

/* Characters suit check digits, and words suit long strings and equations. Neither is sure to end,
 * so they take turns that double, and the likelier one goes first and gets more. */
answer flat_solver_race(flat_solver *f, flat_question *q, work_quota quota, word_search words,
                        void *context)
{
    enum { WORDS, CHARACTERS };
    env *e = f->terms->env;
    if (f->is_busy)
        forget(f);
    f->is_busy = true;
    int favourite = favours_characters(f, &q->check) ? CHARACTERS : WORDS;
    bool goes_on[] = {[WORDS] = true, [CHARACTERS] = f->plan->has_flat};
    uint64_t ticks = (uint64_t)e->options.flat_turn;
    answer result = ANSWER_UNKNOWN;
    for (int side = favourite; goes_on[WORDS] || goes_on[CHARACTERS]; side = !side) {
        if (!goes_on[side])
            continue;
        uint64_t share = side == favourite ? FAVOURITE_SHARE * ticks : ticks;
        work_quota turn = quota_tighter(quota, quota_of(e, goes_on[!side] ? share : 0));
        result = side == WORDS ? run_words(f, turn, words, context) : check(f, q, turn);
        q->is_answered = side == CHARACTERS;
        if (result != ANSWER_UNKNOWN || limits_reached(e) || quota_is_spent(e, quota))
            break;
        goes_on[side] = quota_is_spent(e, turn);
        if (side != favourite)
            ticks *= 2;
    }
    f->is_busy = false;
    return result;
}
