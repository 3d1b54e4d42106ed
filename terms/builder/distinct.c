/* That the values in use differ, as one TERM_DISTINCT of a key for each.
 *
 * Two keys are equal just if both values are in use and equal, whether or not they keep to their
 * declared ranges. Within those ranges the keys are dense, so that they can be counted.
 */
#include "terms/builder/builder.h"

enum {
    MAX_PAIRED_RECORDS = 8, /* so few are compared in pairs if their keys would need products */
    MAX_LOOSE_DIGITS = 4,   /* each one doubles the degree of `far_key` */
    MAX_KEY_BITS = 60,
};

/* One scalar of a value. It is `loose` if its range is a rule, which a row may break. */
typedef struct {
    num low, size; /* the size is 0 if the range has no two ends */
    bool loose;
} key_digit;

typedef struct {
    problem_builder *builder;
    vec(key_digit) digits;
    uint32_t loose_count;
    uint32_t leading; /* a loose digit if there is one; it needs no range */
    num low;          /* of the keys of values that keep to their ranges */
} key_scheme;

static key_digit declared_digit(problem_builder *pb, const data_type *t)
{
    key_digit digit = {.loose = true};
    if (!t->limits || t->limits->range_count == 0)
        return digit;
    num high = NUM_ZERO;
    bool is_closed = true;
    for (uint32_t i = 0; i < t->limits->range_count; i++) {
        type_range range = t->limits->ranges[i];
        if (range.low == NO_TERM)
            return (key_digit){.loose = true};
        num low = term_number_value(pb->terms, range.low);
        digit.low = i == 0 ? low : num_min(digit.low, low);
        is_closed &= range.high != NO_TERM;
        num last = range.high != NO_TERM ? term_number_value(pb->terms, range.high) : low;
        high = i == 0 ? last : num_max(high, last);
    }
    if (is_closed && num_bits(high) < MAX_KEY_BITS && num_bits(digit.low) < MAX_KEY_BITS)
        digit.size = num_add(&pb->memory, num_sub(&pb->memory, high, digit.low), NUM_ONE);
    return digit;
}

/* False if some scalar of the type is no number. */
static bool list_digits(key_scheme *k, const data_type *t)
{
    pool *p = k->builder->pool;
    if (t->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < t->count; i++)
            if (!list_digits(k, t->members[i]))
                return false;
    } else if (t->kind == TYPE_BOOL || t->kind == TYPE_OPTIONAL) {
        vec_push(p, &k->digits, (key_digit){.size = num_of(2)});
        return t->kind == TYPE_BOOL || list_digits(k, t->element);
    } else if (t->kind == TYPE_ENUM) {
        vec_push(p, &k->digits, (key_digit){.size = num_of(t->count)});
    } else if (type_is_scalar(t) && sort_is_numeric(type_sort(t))) {
        k->leading = k->loose_count++ == 0 ? k->digits.count : k->leading;
        vec_push(p, &k->digits, declared_digit(k->builder, t));
        return t->kind != TYPE_REAL;
    } else {
        return false;
    }
    return true;
}

/* False if the values are better compared in pairs. */
static bool plan_keys(key_scheme *k, const data_type *type, uint32_t count)
{
    arena *a = &k->builder->memory;
    if ((!list_digits(k, type) && type->kind != TYPE_REAL) || k->digits.count == 0 ||
        k->loose_count > MAX_LOOSE_DIGITS || (k->loose_count > 1 && count <= MAX_PAIRED_RECORDS))
        return false;
    uint32_t bits = 0;
    k->low = k->digits.items[k->leading].low;
    for (uint32_t i = 0; i < k->digits.count; i++) {
        key_digit digit = k->digits.items[i];
        bits += num_bits(digit.size) + num_bits(digit.low);
        if (i == k->leading)
            continue;
        if (num_sign(digit.size) <= 0 || bits + num_bits(k->low) > MAX_KEY_BITS)
            return false;
        k->low = num_mul(a, k->low, digit.size);
    }
    return true;
}

static term as_number(term_store *ts, term t)
{
    if (sort_of(ts, t) != SORT_BOOL)
        return t;
    term one = term_int(ts, 1);
    return term_ite(ts, t, one, term_int(ts, 0));
}

static term plus_constant(term_store *ts, term t, num n)
{
    return term_add(ts, t, term_number(ts, sort_of(ts, t), n));
}

/* The digits as one number in mixed radix. With `skips_loose`, the loose ones count as 0. */
static term dense_key(const key_scheme *k, const term *parts, bool skips_loose)
{
    term_store *ts = k->builder->terms;
    term key = skips_loose ? term_int(ts, 0) : as_number(ts, parts[k->leading]);
    for (uint32_t i = 0; i < k->digits.count; i++) {
        key_digit digit = k->digits.items[i];
        if (i == k->leading || (skips_loose && digit.loose))
            continue;
        key = term_scale(ts, digit.size, key);
        key = term_add(ts, key, as_number(ts, parts[i]));
        key = plus_constant(ts, key, num_neg(&k->builder->memory, digit.low));
    }
    return key;
}

/* Whether `dense_key` tells the value from all others, and is at least `k->low`. */
static term has_dense_key(const key_scheme *k, const term *parts)
{
    term_store *ts = k->builder->terms;
    term inside = TRUE_TERM;
    for (uint32_t i = 0; i < k->digits.count; i++) {
        key_digit digit = k->digits.items[i];
        if (!digit.loose)
            continue;
        term low = term_number(ts, sort_of(ts, parts[i]), digit.low);
        inside = term_and(ts, inside, term_le(ts, low, parts[i]));
        if (i == k->leading)
            continue;
        num above_low = num_sub(&k->builder->memory, digit.size, NUM_ONE);
        inside = term_and(ts, inside, term_le(ts, parts[i], plus_constant(ts, low, above_low)));
    }
    return inside;
}

/* Numbers the integers 0, -1, 1, -2, ... from 0 on. */
static term zigzag(term_store *ts, term t)
{
    term doubled = term_scale(ts, num_of(2), t);
    term odd = plus_constant(ts, term_neg(ts, doubled), NUM_MINUS_ONE);
    return term_ite(ts, term_le(ts, term_int(ts, 0), t), doubled, odd);
}

/* A natural number of its own for any digits: (x + y)^2 + x tells pairs of them apart. */
static term far_key(const key_scheme *k, const term *parts)
{
    term_store *ts = k->builder->terms;
    term key = k->loose_count < k->digits.count ? dense_key(k, parts, true) : NO_TERM;
    for (uint32_t i = 0; i < k->digits.count; i++) {
        if (!k->digits.items[i].loose)
            continue;
        term next = zigzag(ts, parts[i]);
        term both = key == NO_TERM ? NO_TERM : term_add(ts, key, next);
        key = key == NO_TERM ? next : term_add(ts, term_mul(ts, both, both), key);
    }
    return key;
}

/* The `reserved` numbers just below `k->low` are left free, unless `all_in_use` holds. */
static term key_in_use(const key_scheme *k, const term *parts, uint32_t reserved, term all_in_use)
{
    term_store *ts = k->builder->terms;
    term key = dense_key(k, parts, false);
    if (k->loose_count > 1) {
        num highest = num_sub(&k->builder->memory, k->low, num_of((int64_t)reserved + 1));
        term far = plus_constant(ts, term_neg(ts, far_key(k, parts)), highest);
        return term_ite(ts, has_dense_key(k, parts), key, far);
    }
    if (k->loose_count == 0 || all_in_use == TRUE_TERM)
        return key;
    term stays = term_or(ts, all_in_use, has_dense_key(k, parts));
    return term_ite(ts, stays, key, plus_constant(ts, key, num_of(-(int64_t)reserved)));
}

static term keys_differ(const key_scheme *k, guarded_values of)
{
    term_store *ts = k->builder->terms;
    term *keys = arena_array(&k->builder->memory, term, of.count);
    term all_in_use = of.has_gaps ? term_all(ts, of.guards, of.count) : of.guards[of.count - 1];
    for (uint32_t i = 0; i < of.count; i++) {
        term key = key_in_use(k, of.values[i].parts, of.count, all_in_use);
        num idle = num_sub(&k->builder->memory, k->low, num_of((int64_t)i + 1));
        keys[i] = term_ite(ts, of.guards[i], key, term_number(ts, sort_of(ts, key), idle));
    }
    return term_distinct(ts, keys, of.count);
}

static term pairs_differ(problem_builder *pb, const data_type *type, guarded_values of, place where)
{
    term_store *ts = pb->terms;
    builder_spend(pb, (uint64_t)of.count * of.count / 2 * (type->width + 1), where);
    term_vec pairs = {0};
    for (uint32_t j = 0; j < of.count; j++) {
        for (uint32_t i = 0; i < j; i++) {
            term clash[] = {of.has_gaps ? of.guards[i] : TRUE_TERM, of.guards[j],
                            parts_equal(pb, type, of.values[i].parts, of.values[j].parts)};
            for (size_t k = 0; k < 3; k++)
                clash[k] = term_not(ts, clash[k]);
            vec_push(pb->pool, &pairs, term_any(ts, clash, 3));
        }
    }
    term all = term_all(ts, pairs.items, pairs.count);
    vec_free(pb->pool, &pairs);
    return all;
}

/* Leaves out the values that are never in use. */
static guarded_values without_unused(problem_builder *pb, guarded_values of)
{
    symbolic *values = arena_array(&pb->memory, symbolic, of.count + 1);
    term *guards = arena_array(&pb->memory, term, of.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < of.count; i++) {
        values[count] = of.values[i];
        guards[count] = of.guards[i];
        count += of.guards[i] != FALSE_TERM;
    }
    return (guarded_values){values, guards, count, of.has_gaps};
}

term values_differ(problem_builder *pb, const data_type *type, guarded_values of, place where)
{
    of = without_unused(pb, of);
    if (of.count < 3)
        return pairs_differ(pb, type, of, where);
    builder_spend(pb, (uint64_t)of.count * (type->width + 1), where);
    if (type_is_scalar(type) && term_all(pb->terms, of.guards, of.count) == TRUE_TERM) {
        term *scalars = arena_array(&pb->memory, term, of.count);
        for (uint32_t i = 0; i < of.count; i++)
            scalars[i] = of.values[i].parts[0];
        return term_distinct(pb->terms, scalars, of.count);
    }
    key_scheme k = {.builder = pb};
    term all = plan_keys(&k, type, of.count) ? keys_differ(&k, of) : NO_TERM;
    vec_free(pb->pool, &k.digits);
    return all != NO_TERM ? all : pairs_differ(pb, type, of, where);
}
