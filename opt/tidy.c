/* Better strings for a model whose strings the solver has chosen: it knows no difference between a
 * letter and a control character. */
#include "opt/internal.h"
#include "terms/arrays.h"
#include "terms/datatypes.h"

/* Ticks for one check. A string that takes longer to improve stays as it is. */
enum { TIDYING_WORK = 1 << 26 };

/* A list or an array may move a bad string to another place each time that one is improved. */
enum { MOST_MOVES = 64 };

typedef struct {
    term term;
    value value;
} valued_term;

typedef vec(valued_term) valued_vec;

static bool may_hold_string(value v)
{
    return v.kind == VALUE_STRING || v.kind == VALUE_DATA || v.kind == VALUE_TABLE;
}

/* Adds the fields of a datatype's value, or the entries of an array. */
static void add_parts(optimizer *o, valued_term whole, valued_vec *parts)
{
    term_store *ts = o->terms;
    sort s = sort_of(ts, whole.term);
    const value *values = whole.value.parts;
    env_charge(o->env, whole.value.part_count);
    if (whole.value.kind == VALUE_DATA) {
        uint32_t first = datatype_of(ts, s)->constructors[whole.value.index].first_field;
        for (uint32_t i = 0; i < whole.value.part_count; i++)
            if (may_hold_string(values[i]))
                vec_push(o->pool, parts,
                         (valued_term){term_field(ts, first + i, whole.term), values[i]});
    } else if (kind_of_sort(ts, s) == SORT_KIND_ARRAY) {
        for (uint32_t i = 1; i < whole.value.part_count; i += 2) {
            if (!may_hold_string(values[i + 1]))
                continue;
            term key = value_to_term(ts, sort_describe(ts, s)->parts[0], values[i]);
            vec_push(o->pool, parts,
                     (valued_term){term_select(ts, whole.term, key), values[i + 1]});
        }
    }
}

/* The strings that the user's variables hold in the best model. Valid until the next call. */
static const term_vec *strings_in_best(optimizer *o)
{
    valued_vec found = {0};
    vec_each (b, &o->best->bindings)
        if (may_hold_string(b->value) && term_var_name(o->terms, b->variable))
            vec_push(o->pool, &found, (valued_term){b->variable, b->value});
    o->strings.count = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.items[i].value.kind == VALUE_STRING)
            vec_push(o->pool, &o->strings, found.items[i].term);
        else
            add_parts(o, found.items[i], &found);
    }
    vec_free(o->pool, &found);
    return &o->strings;
}

const string_preference *optimizer_preference(optimizer *o)
{
    if (!o->preference) {
        o->preference_pool = pool_new(o->pool);
        term_vec given = {0};
        const term_vec *assertions = solver_assertions(o->solver);
        vec_append(o->preference_pool, &given, assertions->items, assertions->count);
        vec_append(o->preference_pool, &given, o->given.items, o->given.count);
        o->preference = preference_new(o->preference_pool, o->terms, given.items, given.count);
    }
    return o->preference;
}

static alphabet_choice rank_in_best(optimizer *o, term string)
{
    value now = model_eval(o->best, string);
    return is_plain_string(o->env, now) ? ALPHABET_PRINTABLE
                                        : preference_rank(optimizer_preference(o), now);
}

static void keep_rank(optimizer *o, term string)
{
    term ranked = preference_constraint(optimizer_preference(o), string, rank_in_best(o, string));
    if (model_holds(o->best, ranked))
        optimizer_keep(o, ranked);
}

static void improve(optimizer *o, term string)
{
    alphabet_choice now = rank_in_best(o, string);
    for (alphabet_choice rank = ALPHABET_PRINTABLE; rank < now; rank++)
        if (optimizer_keep_if_possible(
                o, preference_constraint(optimizer_preference(o), string, rank)))
            return;
    keep_rank(o, string);
}

static term next_to_improve(optimizer *o, const term_map *done)
{
    const term_vec *strings = strings_in_best(o);
    vec_each (string, strings)
        if (!term_map_has(done, *string) && rank_in_best(o, *string) != ALPHABET_PRINTABLE)
            return *string;
    return NO_TERM;
}

static uint64_t sum_of_ranks(optimizer *o)
{
    uint64_t sum = 0;
    const term_vec *strings = strings_in_best(o);
    vec_each (string, strings)
        sum += rank_in_best(o, *string);
    return sum;
}

static void improve_all(void *argument)
{
    optimizer *o = argument;
    uint64_t check_ticks = o->check_ticks;
    uint32_t kept = o->assumed.count;
    pool *scratch = pool_new(o->pool);
    term_map done = {0};
    o->check_ticks = TIDYING_WORK;
    for (uint32_t left = o->strings.count + MOST_MOVES; left > 0; left--) {
        term next = limits_reached(o->env) ? NO_TERM : next_to_improve(o, &done);
        if (next == NO_TERM)
            break;
        term_map_set(scratch, &done, next, true);
        improve(o, next);
    }
    o->check_ticks = check_ticks;
    o->assumed.count = kept;
    pool_free(scratch);
}

uint64_t optimizer_tidy(optimizer *o)
{
    bool paused = limits_pause(o->env, true);
    uint64_t untidiness = sum_of_ranks(o);
    if (untidiness > 0) {
        optimizer_in_scope(o, improve_all, o);
        untidiness = sum_of_ranks(o);
    }
    limits_pause(o->env, paused);
    return untidiness;
}

void optimizer_keep_tidy(optimizer *o)
{
    const term_vec *strings = strings_in_best(o);
    vec_each (string, strings)
        keep_rank(o, *string);
}
