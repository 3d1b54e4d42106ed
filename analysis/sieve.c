#include "analysis/sieve.h"

#include "analysis/conjuncts.h"
#include "base/sort.h"

enum {
    MAX_CONJUNCTS = 32, /* nested ones that are read, since formulas may share long chains */
    MIN_KEY_ATOMS = 8,  /* a variable that fewer comparisons test tells too few formulas apart */
};

/* Its ends are closed, and are positions; see `position_of`. */
typedef struct {
    term variable;
    int64_t low, high;
} band;

/* The entries of a key ascend by their low ends. The middle one of a stretch is its root. */
typedef struct {
    band band;
    uint32_t formula;
    int64_t highest; /* of the high ends in the stretch of which it is the root */
} sieve_entry;

typedef struct {
    term variable;
    uint32_t first, end; /* in `entries` */
} sieve_key;

struct sieve {
    pool *pool;
    term_store *terms;
    arena numbers;
    vec(sieve_entry) entries;
    vec(sieve_key) keys;
    index_vec keyless, found;
    index_vec conjuncts; /* of the formula being read */
};

/* ---- Reading bands ---- */

/* Equal values have equal positions, and a greater number has no lower one. */
static int64_t position_of(sieve *s, sort of, value v)
{
    if (of == SORT_STRING)
        return (int64_t)(value_hash(v) >> 1);
    arena_clear(&s->numbers);
    num whole = num_floor(&s->numbers, v.number);
    if (num_is_small_int(whole))
        return whole.top;
    return num_sign(whole) < 0 ? INT64_MIN : INT64_MAX;
}

static bool is_literal(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NUMBER || kind_of(ts, t) == TERM_STRING;
}

/* Without a variable, unless the conjunct compares one with a literal. */
static band band_of(sieve *s, signed_term conjunct)
{
    const term_store *ts = s->terms;
    term atom = conjunct >> 1;
    bool is_negated = conjunct & 1;
    bool is_equation = kind_of(ts, atom) == TERM_EQ && !is_negated;
    band found = {NO_TERM, INT64_MIN, INT64_MAX};
    if (!is_equation && kind_of(ts, atom) != TERM_LE)
        return found;
    bool is_left = kind_of(ts, term_arg(ts, atom, 0)) == TERM_VAR;
    term variable = term_arg(ts, atom, !is_left), literal = term_arg(ts, atom, is_left);
    if (kind_of(ts, variable) != TERM_VAR || !is_literal(ts, literal))
        return found;
    int64_t at = position_of(s, sort_of(ts, literal), value_of_constant(ts, literal));
    bool is_upper_bound = is_left != is_negated;
    found.variable = variable;
    if (is_equation || is_upper_bound)
        found.high = at;
    if (is_equation || !is_upper_bound)
        found.low = at;
    return found;
}

static void read_conjuncts(sieve *s, term formula)
{
    gather_conjuncts(s->pool, s->terms, with_sign(s->terms, formula, false), MAX_CONJUNCTS, NULL,
                     &s->conjuncts);
}

/* To which the conjuncts confine a variable. It may be empty. */
static band common_band(sieve *s, term variable)
{
    band common = {variable, INT64_MIN, INT64_MAX};
    vec_each (conjunct, &s->conjuncts) {
        band own = band_of(s, *conjunct);
        if (own.variable == variable && own.low > common.low)
            common.low = own.low;
        if (own.variable == variable && own.high < common.high)
            common.high = own.high;
    }
    return common;
}

/* ---- Filing ---- */

static uint32_t atoms_on(const map *counts, term variable)
{
    uint32_t count = map_get(counts, variable);
    return count == MAP_NONE ? 0 : count;
}

/* By variable: how many different comparisons confine it. */
static map count_atoms(sieve *s, const term *formulas, uint32_t count)
{
    map counts = {0}, seen = {0};
    for (uint32_t i = 0; i < count; i++) {
        read_conjuncts(s, formulas[i]);
        vec_each (conjunct, &s->conjuncts) {
            term variable = band_of(s, *conjunct).variable;
            if (variable == NO_TERM || map_get(&seen, *conjunct) != MAP_NONE)
                continue;
            map_put(s->pool, &seen, *conjunct, 0);
            map_put(s->pool, &counts, variable, atoms_on(&counts, variable) + 1);
        }
    }
    map_free(s->pool, &seen);
    return counts;
}

/* The key is the variable with the most comparisons, which is likely to tell most apart. */
static void file_formula(sieve *s, const map *counts, term formula, uint32_t index)
{
    read_conjuncts(s, formula);
    term key = NO_TERM;
    vec_each (conjunct, &s->conjuncts) {
        term variable = band_of(s, *conjunct).variable;
        if (atoms_on(counts, variable) > atoms_on(counts, key))
            key = variable;
    }
    if (atoms_on(counts, key) < MIN_KEY_ATOMS)
        vec_push(s->pool, &s->keyless, index);
    else
        vec_push(s->pool, &s->entries, (sieve_entry){common_band(s, key), .formula = index});
}

static int compare_entries(const void *a, const void *b, void *context)
{
    (void)context;
    band x = ((const sieve_entry *)a)->band, y = ((const sieve_entry *)b)->band;
    if (x.variable != y.variable)
        return x.variable < y.variable ? -1 : 1;
    return (x.low > y.low) - (x.low < y.low);
}

static int64_t note_highest(sieve *s, uint32_t first, uint32_t end)
{
    if (first == end)
        return INT64_MIN;
    uint32_t middle = first + (end - first) / 2;
    sieve_entry *root = &s->entries.items[middle];
    int64_t left = note_highest(s, first, middle), right = note_highest(s, middle + 1, end);
    int64_t below = left > right ? left : right;
    return root->highest = below > root->band.high ? below : root->band.high;
}

sieve *sieve_new(pool *p, term_store *ts, const term *formulas, uint32_t count)
{
    sieve *s = pool_make(p, sieve);
    *s = (sieve){.pool = p, .terms = ts, .numbers = arena_in(p)};
    map counts = count_atoms(s, formulas, count);
    for (uint32_t i = 0; i < count; i++)
        file_formula(s, &counts, formulas[i], i);
    map_free(p, &counts);
    sort_items(p, s->entries.items, s->entries.count, sizeof(sieve_entry), compare_entries, NULL);
    for (uint32_t i = 0; i < s->entries.count; i++) {
        term variable = s->entries.items[i].band.variable;
        if (i == 0 || vec_last(&s->keys).variable != variable)
            vec_push(p, &s->keys, (sieve_key){variable, .first = i});
        vec_last(&s->keys).end = i + 1;
    }
    vec_each (key, &s->keys)
        note_highest(s, key->first, key->end);
    return s;
}

/* ---- Finding ---- */

static void find_overlaps(sieve *s, uint32_t first, uint32_t end, band wanted)
{
    uint32_t middle = first + (end - first) / 2;
    if (first == end || s->entries.items[middle].highest < wanted.low)
        return;
    const sieve_entry *root = &s->entries.items[middle];
    find_overlaps(s, first, middle, wanted);
    if (root->band.low > wanted.high)
        return;
    if (root->band.high >= wanted.low)
        vec_push(s->pool, &s->found, root->formula);
    find_overlaps(s, middle + 1, end, wanted);
}

static const index_vec *add_keyless(sieve *s)
{
    bool has_keyed = s->found.count > 0;
    vec_append(s->pool, &s->found, s->keyless.items, s->keyless.count);
    if (has_keyed)
        sort_indices(s->found.items, s->found.count);
    env_charge(s->pool->env, (uint64_t)s->keys.count + s->found.count);
    return &s->found;
}

const index_vec *sieve_in_model(sieve *s, model *m)
{
    s->found.count = 0;
    vec_each (key, &s->keys) {
        int64_t at = position_of(s, sort_of(s->terms, key->variable), model_eval(m, key->variable));
        find_overlaps(s, key->first, key->end, (band){key->variable, at, at});
    }
    return add_keyless(s);
}

const index_vec *sieve_beside(sieve *s, term formula)
{
    s->found.count = 0;
    read_conjuncts(s, formula);
    vec_each (key, &s->keys)
        find_overlaps(s, key->first, key->end, common_band(s, key->variable));
    return add_keyless(s);
}
