/* The lengths of a regular language. The sets of derivatives after 0, 1, 2... characters must come
 * to repeat, so the lengths are a finite list followed by a periodic one. */
#include "base/sort.h"
#include "theories/strings/internal.h"

enum {
    MAX_LAYER_STATES = 1 << 20, /* in all layers together */
    MAX_LEAP_DIGITS = 1000,     /* a number grows to fit a longer numeral one digit at a time */
};

typedef struct layers {
    pool *pool;
    regexes *store;
    regex_vec states;    /* layer after layer */
    index_vec starts;    /* of each layer in `states`, and the end of the last */
    map by_hash;         /* layers */
    index_vec lengths;   /* those whose layer accepts, ascending */
    uint32_t loop_start; /* the layer that the one after the last repeats */
    uint32_t period;
} layers;

/* Replaces states by their cases. */
static void split_all(layers *l, regex_vec *states)
{
    map seen = {0};
    regex_vec pending = *states;
    *states = (regex_vec){0};
    while (pending.count > 0) {
        regex r = vec_pop(&pending);
        if (r == NO_STRING || map_get(&seen, r) != MAP_NONE)
            continue;
        map_add(l->pool, &seen, r, 0);
        if (!regex_split(l->store, r, &pending))
            vec_push(l->store->pool, states, r);
    }
    if (states->count > 1)
        sort_indices(states->items, states->count);
    vec_free(l->store->pool, &pending);
    map_free(l->pool, &seen);
}

/* False if it repeats an earlier layer. */
static bool add_layer(layers *l, const regex_vec *layer)
{
    size_t size = layer->count * sizeof(regex);
    uint32_t number = l->starts.count - 1;
    uint64_t hash = size ? hash_bytes(layer->items, size) : 0;
    map_cursor cursor = map_find(&l->by_hash, hash);
    for (uint32_t old; (old = map_next(&cursor)) != MAP_NONE;) {
        uint32_t start = l->starts.items[old];
        if (l->starts.items[old + 1] - start == layer->count &&
            (size == 0 || !memcmp(l->states.items + start, layer->items, size))) {
            l->loop_start = old;
            l->period = number - old;
            return false;
        }
    }
    map_add(l->pool, &l->by_hash, hash, number);
    vec_append(l->pool, &l->states, layer->items, layer->count);
    vec_push(l->pool, &l->starts, l->states.count);
    return true;
}

static void find_layers(layers *l, regex language)
{
    regexes *store = l->store;
    regex_vec layer = {0};
    vec_push(store->pool, &layer, language);
    vec_push(l->pool, &l->starts, 0);
    for (uint32_t length = 0; l->states.count < MAX_LAYER_STATES; length++) {
        split_all(l, &layer);
        if (!add_layer(l, &layer))
            break;
        bool accepts = false;
        layer.count = 0;
        for (uint32_t i = l->starts.items[length]; i < l->states.count; i++) {
            uint32_t count;
            const regex_move *moves = regex_moves(store, l->states.items[i], &count);
            for (uint32_t k = 0; k < count; k++)
                vec_push(store->pool, &layer, moves[k].target);
            accepts |= regex_at(store, l->states.items[i])->nullable;
        }
        env_charge(store->pool->env, 4 * (uint64_t)layer.count);
        if (accepts)
            vec_push(l->pool, &l->lengths, length);
    }
    vec_free(store->pool, &layer);
}

/* The greatest step between all the lengths, or 0 if there is only one. */
static uint32_t common_stride(const layers *l, arena *numbers)
{
    num stride = num_of(vec_last(&l->lengths) >= l->loop_start ? l->period : 0);
    vec_each (length, &l->lengths)
        stride = num_gcd(numbers, stride, num_of(*length - l->lengths.items[0]));
    return (uint32_t)stride.top;
}

/* That `t` lies in one of the runs of these numbers, each less `offset`. */
static term in_runs(layers *l, term_store *ts, term t, const uint32_t *numbers, uint32_t count,
                    uint32_t offset, uint32_t stride)
{
    term_vec runs = {0};
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && numbers[end] == numbers[end - 1] + stride)
            end++;
        term from = term_ge(ts, t, term_int(ts, numbers[start] - offset));
        term to = term_le(ts, t, term_int(ts, numbers[end - 1] - offset));
        vec_push(l->pool, &runs, term_and(ts, from, to));
    }
    return term_any(ts, runs.items, runs.count);
}

static term residue(term_store *ts, term t, uint32_t offset, uint32_t modulus)
{
    return term_divide(ts, TERM_MOD, term_sub(ts, t, term_int(ts, offset)), term_int(ts, modulus));
}

static term describe(layers *l, term_store *ts, term length, arena *numbers)
{
    const uint32_t *lengths = l->lengths.items;
    uint32_t stride = common_stride(l, numbers);
    uint32_t early = 0;
    while (early < l->lengths.count && lengths[early] < l->loop_start)
        early++;
    uint32_t late = l->lengths.count - early;
    term periodic = late ? term_ge(ts, length, term_int(ts, lengths[early])) : FALSE_TERM;
    if (late && (uint64_t)late * stride != l->period) {
        term phase = residue(ts, length, l->loop_start, l->period);
        periodic = term_and(ts, periodic,
                            in_runs(l, ts, phase, lengths + early, late, l->loop_start, stride));
    }
    term listed = term_or(ts, in_runs(l, ts, length, lengths, early, 0, stride), periodic);
    if (stride <= 1)
        return listed;
    return term_and(ts, listed,
                    term_eq(ts, residue(ts, length, lengths[0], stride), term_int(ts, 0)));
}

static bool includes(const layers *l, num n, arena *numbers)
{
    num start = num_of(l->loop_start);
    if (num_less(start, n))
        n = num_add(numbers, start,
                    num_mod(numbers, num_sub(numbers, n, start), num_of(l->period)));
    vec_each (length, &l->lengths) {
        if (*length == n.top)
            return true;
    }
    return false;
}

/* Every candidate asks again, so the lengths are kept as long as the expressions are. */
static layers known_layers(strings *s, regex language)
{
    uint32_t index = map_get(&s->lengths_of, language);
    if (index != MAP_NONE)
        return s->known_lengths.items[index];
    layers l = {.pool = s->now.pool, .store = s->regexes};
    find_layers(&l, language);
    layers kept = {.loop_start = l.loop_start, .period = l.period};
    regexes_grow(s->regexes, l.lengths.count);
    vec_append(s->regex_pool, &kept.lengths, l.lengths.items, l.lengths.count);
    vec_push(s->regex_pool, &s->known_lengths, kept);
    map_add(s->regex_pool, &s->lengths_of, language, s->known_lengths.count - 1);
    return kept;
}

term possible_lengths(strings *s, regex language, term length, num n, bool *has_n)
{
    layers l = known_layers(s, language);
    l.pool = s->now.pool;
    if (l.period == 0)
        return NO_TERM;
    *has_n = includes(&l, n, s->host->values);
    return l.lengths.count ? describe(&l, s->terms, length, s->host->values) : FALSE_TERM;
}

/* A number of at least 10^digits needs more digits; a smaller one has no more, unless padded. */
static void relate_digits(strings *s, term number, term string, bool padded, uint32_t digits)
{
    term_store *ts = s->terms;
    term power = term_number(ts, SORT_INT, num_power(s->host->values, num_of(10), digits));
    term is_large = term_ge(ts, number, power);
    term is_long = term_gt(ts, term_length(ts, string), term_int(ts, digits));
    refine_with(s, padded ? term_implies(ts, is_large, is_long) : term_eq(ts, is_large, is_long));
}

void check_digit_count(strings *s, term conversion)
{
    bool padded = term_data(s->terms, conversion) == STRING_TO_INT;
    term operand = term_arg(s->terms, conversion, 0);
    term number = padded ? conversion : operand;
    term string = padded ? operand : conversion;
    value n = s->host->value_of(s->host, number);
    uint32_t needed = string_apply(s->host->values, STRING_FROM_INT, &n, 1).index;
    num length = string_class_of(s, string)->length;
    if (num_less(length, num_of(needed)))
        relate_digits(s, number, string, padded, needed - 1);
    if (padded || needed == 0 || !num_less(num_of(needed), length))
        return;
    relate_digits(s, number, string, padded, needed);
    if (num_less(length, num_of(MAX_LEAP_DIGITS)))
        relate_digits(s, number, string, padded, (uint32_t)length.top - 1);
}
