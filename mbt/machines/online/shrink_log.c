#include "mbt/machines/online/shrink_log.h"

#include <math.h>

enum {
    MAX_ATTEMPTS = 3000,
    PLAYS_AGAINST_CHANCE = 6,
    MAX_INPUTS_FOR_PAIRS = 24,
    MAX_HALVINGS = 128,
    MAX_CHARACTERS_TRIED = 32,
};

typedef struct {
    forecaster *forecaster;
    dialogue *dialogue;
    pool *pool;
    failed_test *least;
    cue_vec attempt;
    arena rows;   /* of the attempt */
    arena values; /* of the value being simplified */
    map tried;
    uint32_t attempts_left, successes;
    uint32_t plays; /* of each attempt */
} log_shrinker;

failed_test failed_test_of(pool *parent, const dialogue *d)
{
    failed_test t = {pool_new(parent), d->status, d->awaits_reset, .log.is_log = true};
    arena rows = arena_in(t.pool);
    vec_each (s, &d->log.steps)
        vec_push(t.pool, &t.log.steps, step_copy(&rows, d->sys, *s));
    vec_append(t.pool, &t.sent, d->sent.items, d->sent.count);
    uint32_t at = 0;
    vec_each (c, &t.sent) {
        c->input = step_copy(&rows, d->sys, c->input);
        c->past = t.log.steps.items;
        while (at < t.log.steps.count &&
               (c->past[at].kind != STEP_VISIBLE || step_is_output(d->sys, &c->past[at])))
            at++;
        c->past_count = at < t.log.steps.count ? at++ : at;
    }
    return t;
}

static uint64_t hash_step_into(uint64_t hash, const transition_system *sys, const step *s)
{
    hash = hash_mix(hash, s->gate);
    for (uint32_t i = 0; i < step_width(sys, s); i++)
        hash = hash_mix(hash, value_hash(s->row[i]));
    return hash;
}

uint64_t hash_of_log(const transition_system *sys, const test *log)
{
    uint64_t hash = 1;
    vec_each (s, &log->steps)
        hash = hash_step_into(hash, sys, s);
    return hash;
}

static void play_once(forecaster *f, const cue_vec *cues, bool borrows)
{
    pool *p = pool_new(f->dialogue->pool);
    cue_vec played = {0};
    vec_append(p, &played, cues->items, cues->count);
    vec_each (c, &played)
        c->past_count = borrows ? c->past_count : 0;
    play_cues(f, &played, UINT64_MAX);
    pool_free(p);
}

bool fails_again(forecaster *f, const failed_test *t, bool borrows)
{
    play_once(f, &t->sent, borrows);
    return f->dialogue->status == t->status;
}

/* ---- What is simpler ---- */

static double complexity_of(value v)
{
    if (v.kind == VALUE_NUMBER) {
        double size = 2 * fabs(num_to_double(v.number)) + (num_sign(v.number) < 0 ? 1 : 0);
        return num_is_int(v.number) ? size : size + 2;
    }
    double odd = 0;
    for (uint32_t i = 0; v.kind == VALUE_STRING && i < v.index; i++)
        odd += v.chars[i] == 'a' ? 0 : 1;
    return v.index + odd / (v.index + 1);
}

/* Fewer inputs, or else the first that differs is sent with more patience or has simpler values. */
static bool is_simpler(const transition_system *sys, const cue_vec *x, const cue_vec *y)
{
    if (x->count != y->count)
        return x->count < y->count;
    for (uint32_t i = 0; i < x->count; i++) {
        const cue *a = &x->items[i];
        const cue *b = &y->items[i];
        if (a->input.gate != b->input.gate)
            return false;
        if ((a->listens == ALL_OUTPUTS) != (b->listens == ALL_OUTPUTS))
            return a->listens == ALL_OUTPUTS;
        for (uint32_t j = 0; j < step_width(sys, &a->input); j++) {
            double difference = complexity_of(a->input.row[j]) - complexity_of(b->input.row[j]);
            if (difference < 0 || difference > 0)
                return difference < 0;
        }
    }
    return false;
}

/* ---- Attempts ---- */

static void start_attempt(log_shrinker *s)
{
    arena_clear(&s->rows);
    s->attempt.count = 0;
    vec_append(s->pool, &s->attempt, s->least->sent.items, s->least->sent.count);
}

static bool is_new_attempt(log_shrinker *s)
{
    uint64_t hash = 1;
    vec_each (c, &s->attempt)
        hash = hash_step_into(hash_mix(hash, c->listens), s->dialogue->sys, &c->input);
    bool is_new = map_get(&s->tried, hash) == MAP_NONE;
    map_put(s->pool, &s->tried, hash, 0);
    return is_new;
}

static bool play_attempt(log_shrinker *s, bool borrows)
{
    dialogue *d = s->dialogue;
    if (s->attempts_left == 0)
        return false;
    s->attempts_left--;
    if (!dialogue_begin(d)) {
        s->attempts_left = 0;
        return false;
    }
    play_once(s->forecaster, &s->attempt, borrows);
    if (d->status != s->least->status || !is_simpler(d->sys, &d->sent, &s->least->sent))
        return false;
    failed_test simpler = failed_test_of(d->pool, d);
    pool_free(s->least->pool);
    *s->least = simpler;
    s->successes++;
    return true;
}

/* An input may be close to an output by chance, so the values are also tried as they are. */
static bool make_attempt(log_shrinker *s)
{
    if (!is_new_attempt(s))
        return false;
    for (uint32_t i = 0; i < s->plays; i++)
        if (play_attempt(s, true) || (s->dialogue->has_borrowed && play_attempt(s, false)))
            return true;
    return false;
}

/* ---- Fewer inputs ---- */

static void cut_cues(cue_vec *cues, uint32_t first, uint32_t count)
{
    memmove(cues->items + first, cues->items + first + count,
            (cues->count - first - count) * sizeof(cue));
    cues->count -= count;
}

static bool try_without(log_shrinker *s, uint32_t first, uint32_t count)
{
    start_attempt(s);
    cut_cues(&s->attempt, first, count);
    return make_attempt(s);
}

static void try_patience(log_shrinker *s)
{
    start_attempt(s);
    vec_each (c, &s->attempt)
        c->listens = ALL_OUTPUTS;
    make_attempt(s);
}

/* Inputs after which the model is where it was before them. */
static void drop_cycles(log_shrinker *s)
{
    const cue_vec *sent = &s->least->sent;
    for (uint32_t first = 0; first < sent->count; first++) {
        env_charge(s->pool->env, sent->count);
        uint32_t last = sent->count - 1;
        while (sent->items[last].states != sent->items[first].states)
            last--;
        if (last > first)
            try_without(s, first, last - first);
    }
}

/* Delta debugging (Zeller and Hildebrandt, 2002), down to single inputs. */
static void drop_chunks(log_shrinker *s)
{
    const cue_vec *sent = &s->least->sent;
    for (uint32_t size = (sent->count + 1) / 2; size > 0; size /= 2)
        for (uint32_t first = 0; first + size <= sent->count;)
            if (!try_without(s, first, size))
                first += size;
}

/* Such as an open and its close. */
static void drop_pairs(log_shrinker *s)
{
    const cue_vec *sent = &s->least->sent;
    for (uint32_t i = 0; i < sent->count && sent->count <= MAX_INPUTS_FOR_PAIRS; i++) {
        for (uint32_t j = i + 1; j < sent->count; j++) {
            start_attempt(s);
            cut_cues(&s->attempt, j, 1);
            cut_cues(&s->attempt, i, 1);
            make_attempt(s);
        }
    }
}

/* One input gets the numbers of another on its gate, which goes: two payments become one. */
static void try_merging(log_shrinker *s, uint32_t kept, uint32_t dropped)
{
    start_attempt(s);
    step *sum = &s->attempt.items[kept].input;
    const step *other = &s->attempt.items[dropped].input;
    uint32_t width = step_width(s->dialogue->sys, sum);
    if (sum->gate != other->gate || width == 0)
        return;
    const slot *slots = s->dialogue->sys->gates.items[sum->gate].parameters.slots.items;
    value *row = arena_copy(&s->rows, sum->row, width * sizeof(value));
    for (uint32_t i = 0; i < width; i++)
        if (row[i].kind == VALUE_NUMBER &&
            (slots[i].kind == SLOT_PLAIN || slots[i].kind == SLOT_DECIMAL))
            row[i].number = num_add(&s->rows, row[i].number, other->row[i].number);
    sum->row = row;
    cut_cues(&s->attempt, dropped, 1);
    make_attempt(s);
}

static void merge_inputs(log_shrinker *s)
{
    const cue_vec *sent = &s->least->sent;
    for (uint32_t i = 0; i < sent->count && sent->count <= MAX_INPUTS_FOR_PAIRS; i++)
        for (uint32_t j = 0; j < sent->count && i < sent->count; j++)
            if (i != j)
                try_merging(s, i, j);
}

/* ---- Simpler values ---- */

typedef struct {
    uint32_t cue, slot;
    bool is_everywhere; /* the same value changes in the like slots of all inputs */
} value_place;

/* Null if the test has lost that place. */
static const value *value_at(const log_shrinker *s, value_place at)
{
    const cue_vec *sent = &s->least->sent;
    if (at.cue >= sent->count ||
        at.slot >= step_width(s->dialogue->sys, &sent->items[at.cue].input))
        return NULL;
    return &sent->items[at.cue].input.row[at.slot];
}

static const slot *slot_of_cue(const log_shrinker *s, const cue *c, uint32_t index)
{
    return &s->dialogue->sys->gates.items[c->input.gate].parameters.slots.items[index];
}

static bool try_value(log_shrinker *s, value_place at, value simpler)
{
    const transition_system *sys = s->dialogue->sys;
    const value *old = value_at(s, at);
    if (!old || old->kind != simpler.kind || complexity_of(simpler) >= complexity_of(*old))
        return false;
    start_attempt(s);
    const slot *like = slot_of_cue(s, &s->attempt.items[at.cue], at.slot);
    for (uint32_t i = 0; i < s->attempt.count; i++) {
        cue *c = &s->attempt.items[i];
        uint32_t width = step_width(sys, &c->input);
        if (width == 0 || (i != at.cue && !at.is_everywhere))
            continue;
        value *row = arena_copy(&s->rows, c->input.row, width * sizeof(value));
        for (uint32_t j = 0; j < width; j++)
            if (at.is_everywhere ? slots_are_alike(sys->terms, like, slot_of_cue(s, c, j), 1) &&
                                       value_equal(&s->rows, row[j], *old)
                                 : j == at.slot)
                row[j] = simpler;
        c->input.row = row;
    }
    return make_attempt(s);
}

/* Bisects between zero, which has passed, and the number. */
static void simplify_number(log_shrinker *s, value_place at, num failing)
{
    arena *a = &s->values;
    if (num_sign(failing) < 0 && try_value(s, at, value_number(num_neg(a, failing))))
        failing = num_neg(a, failing);
    num sign = num_of(num_sign(failing));
    num low = NUM_ZERO;
    num high = num_ceil(a, num_abs(a, failing));
    if (!num_is_int(failing))
        try_value(s, at, value_number(num_mul(a, sign, high)));
    if (try_value(s, at, value_number(sign)))
        return;
    for (uint32_t i = 0; i < MAX_HALVINGS; i++) {
        num middle = num_int_div(a, num_add(a, low, high), num_of(2));
        if (num_equal(middle, low))
            return;
        if (try_value(s, at, value_number(num_mul(a, sign, middle))))
            high = middle;
        else
            low = middle;
    }
}

/* Replaces some characters by an `a`, or by nothing. */
static bool try_splice(log_shrinker *s, value_place at, uint32_t first, uint32_t count, bool fills)
{
    const value *old = value_at(s, at);
    if (!old || old->kind != VALUE_STRING || first + count > old->index)
        return false;
    uint32_t *chars = arena_array(&s->values, uint32_t, old->index);
    uint32_t length = 0;
    for (uint32_t i = 0; i < old->index; i++)
        if (i < first || i >= first + count)
            chars[length++] = old->chars[i];
        else if (fills)
            chars[length++] = 'a';
    return try_value(s, at, value_string(chars, length));
}

static void simplify_string(log_shrinker *s, value_place at, uint32_t length)
{
    for (uint32_t size = (length + 1) / 2; size > 0; size /= 2)
        for (uint32_t i = 0; i < MAX_CHARACTERS_TRIED;)
            if (!try_splice(s, at, i * size, size, false))
                i++;
    for (uint32_t i = 0; i < MAX_CHARACTERS_TRIED; i++)
        try_splice(s, at, i, 1, true);
}

static void simplify_values(log_shrinker *s, bool is_everywhere)
{
    term_store *ts = s->dialogue->sys->terms;
    for (value_place at = {0, 0, is_everywhere}; at.cue < s->least->sent.count; at.cue++) {
        for (at.slot = 0; value_at(s, at); at.slot++) {
            arena_clear(&s->values);
            value old = value_copy(&s->values, *value_at(s, at));
            term variable = slot_of_cue(s, &s->least->sent.items[at.cue], at.slot)->variable;
            if (try_value(s, at, value_default(&s->values, ts, sort_of(ts, variable))))
                continue;
            if (old.kind == VALUE_NUMBER)
                simplify_number(s, at, old.number);
            else if (old.kind == VALUE_STRING)
                simplify_string(s, at, old.index);
        }
    }
}

void shrink_failed_test(forecaster *f, failed_test *least, bool system_varies)
{
    pool *p = pool_new(f->dialogue->pool);
    log_shrinker s = {f,
                      f->dialogue,
                      p,
                      least,
                      .rows = arena_in(p),
                      .values = arena_in(p),
                      .attempts_left = MAX_ATTEMPTS,
                      .plays = system_varies ? PLAYS_AGAINST_CHANCE : 1};
    try_patience(&s);
    do {
        s.successes = 0;
        drop_cycles(&s);
        drop_chunks(&s);
        if (s.successes > 0)
            continue;
        drop_pairs(&s);
        merge_inputs(&s);
        simplify_values(&s, true);
        simplify_values(&s, false);
    } while (s.successes > 0);
    pool_free(p);
}
