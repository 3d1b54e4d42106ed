/* Comparing, hashing and copying values, which goes by their form and needs no sort. */
#include "terms/value.h"

#include "base/sort.h"
#include "terms/sorts.h"

#include <assert.h>

static bool has_parts(value x)
{
    return (x.kind == VALUE_DATA || x.kind == VALUE_TABLE) && x.part_count > 0;
}

/* Parts may be shared, so a value can double at each level and still be quick to make. Copying,
 * comparing or printing it would never end. */
static value compound(env *e, value_kind kind, uint32_t index, const value *parts, uint32_t count)
{
    uint64_t size = count;
    for (uint32_t i = 0; i < count; i++)
        if (has_parts(parts[i]))
            size += parts[i].size;
        else if (parts[i].kind == VALUE_STRING)
            size += parts[i].index;
    if (size > MAX_VALUE_SIZE)
        env_fail(e, FAILURE_LIMIT, "a value would have more than %d parts", MAX_VALUE_SIZE);
    return (value){kind, index, .parts = parts, .part_count = count, .size = (uint32_t)size};
}

value value_data(env *e, uint32_t constructor_index, const value *parts, uint32_t count)
{
    return compound(e, VALUE_DATA, constructor_index, parts, count);
}

/* ---- Order ---- */

static int compare_indices(uint32_t x, uint32_t y)
{
    return (x > y) - (x < y);
}

/* Compares all but the parts. */
static int compare_heads(value x, value y)
{
    if (x.kind == VALUE_NUMBER)
        return num_compare(x.number, y.number);
    if (x.index != y.index)
        return compare_indices(x.index, y.index);
    if (x.kind == VALUE_TABLE)
        return compare_indices(x.part_count, y.part_count);
    for (uint32_t i = 0; x.kind == VALUE_STRING && i < x.index; i++)
        if (x.chars[i] != y.chars[i])
            return compare_indices(x.chars[i], y.chars[i]);
    return 0;
}

typedef struct {
    const value *x, *y;
    uint32_t left;
} parts_to_compare;

int value_compare(arena *a, value x, value y)
{
    int order = compare_heads(x, y);
    if (order != 0 || !has_parts(x))
        return order;
    vec(parts_to_compare) stack = {0};
    vec_push(a->pool, &stack, (parts_to_compare){x.parts, y.parts, x.part_count});
    while (order == 0 && stack.count > 0) {
        parts_to_compare *top = &vec_last(&stack);
        x = *top->x++;
        y = *top->y++;
        if (--top->left == 0)
            stack.count--;
        order = compare_heads(x, y);
        if (order == 0 && has_parts(x) && x.parts != y.parts)
            vec_push(a->pool, &stack, (parts_to_compare){x.parts, y.parts, x.part_count});
        env_charge(a->pool->env, 1);
    }
    vec_free(a->pool, &stack);
    return order;
}

static int compare_values(const void *x, const void *y, void *scratch)
{
    return value_compare(scratch, *(const value *)x, *(const value *)y);
}

void values_sort(arena *a, value *items, uint32_t count)
{
    sort_items(a->pool, items, count, sizeof *items, compare_values, a);
}

static uint64_t hash_head(value x)
{
    if (x.kind == VALUE_NUMBER)
        return num_hash(x.number);
    if (x.kind == VALUE_STRING)
        return hash_bytes(x.chars, x.index * sizeof *x.chars);
    return hash_mix(x.kind, x.index);
}

/* Breadth first through a bounded number of compound parts, so that it needs no memory. */
uint64_t value_hash(value x)
{
    enum { MAX_COMPOUNDS = 64 };
    uint64_t hash = hash_head(x);
    if (!has_parts(x))
        return hash;
    const value *queue[MAX_COMPOUNDS] = {&x};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        for (uint32_t i = 0; i < queue[next]->part_count; i++) {
            const value *part = &queue[next]->parts[i];
            hash = hash_mix(hash, hash_head(*part));
            if (has_parts(*part) && count < MAX_COMPOUNDS)
                queue[count++] = part;
        }
    }
    return hash;
}

/* ---- Copying ---- */

static value copy_head(arena *a, value x)
{
    if (x.kind == VALUE_NUMBER)
        x.number = num_copy(a, x.number);
    if (x.kind == VALUE_STRING) {
        env_spend(a->pool->env, x.index / 16);
        x.chars = arena_copy(a, x.chars, x.index * sizeof *x.chars);
    }
    return x;
}

value value_copy(arena *a, value x)
{
    if (!has_parts(x))
        return copy_head(a, x);
    vec(value *) shallow = {0}; /* copies whose parts are still the original's */
    vec_push(a->pool, &shallow, &x);
    while (shallow.count > 0) {
        value *whole = vec_pop(&shallow);
        value *parts = arena_array(a, value, whole->part_count);
        for (uint32_t i = 0; i < whole->part_count; i++) {
            parts[i] = copy_head(a, whole->parts[i]);
            if (has_parts(parts[i]))
                vec_push(a->pool, &shallow, &parts[i]);
        }
        whole->parts = parts;
        env_charge(a->pool->env, whole->part_count);
    }
    vec_free(a->pool, &shallow);
    return x;
}

/* ---- Tables ---- */

typedef struct {
    arena *arena;
    uint32_t width;
} key_order;

static int compare_keys(const void *first, const void *second, void *context)
{
    const key_order *keys = context;
    const value *x = first;
    const value *y = second;
    int order = 0;
    for (uint32_t i = 0; order == 0 && i < keys->width; i++)
        order = value_compare(keys->arena, x[i], y[i]);
    return order;
}

value value_table(arena *a, uint32_t width, value fallback, const value *entries, uint32_t count)
{
    size_t stride = (size_t)width + 1;
    size_t entry_size = stride * sizeof(value);
    value *parts = arena_array(a, value, 1 + count * stride);
    parts[0] = fallback;
    if (count > 0)
        memcpy(parts + 1, entries, count * entry_size);
    key_order keys = {a, width};
    sort_items(a->pool, parts + 1, count, entry_size, compare_keys, &keys);
    env_charge(a->pool->env, 8 * (uint64_t)count);

    value *end = parts + 1;
    for (uint32_t i = 0; i < count; i++) {
        const value *entry = parts + 1 + i * stride;
        bool overridden = i + 1 < count && compare_keys(entry, entry + stride, &keys) == 0;
        if (overridden || value_equal(a, entry[width], fallback))
            continue;
        memmove(end, entry, entry_size);
        end += stride;
    }
    return compound(a->pool->env, VALUE_TABLE, width, parts, (uint32_t)(end - parts));
}

value value_table_lookup(arena *a, value table, const value *keys)
{
    key_order order = {a, table.index};
    for (uint32_t low = 0, high = value_table_size(table); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const value *entry = value_table_entry(table, middle);
        int side = compare_keys(keys, entry, &order);
        if (side == 0)
            return entry[table.index];
        if (side < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return table.parts[0];
}

/* ---- From sorts and terms, and back ---- */

value value_default(arena *a, term_store *ts, sort s)
{
    return methods_of_sort(ts, s)->smallest(a, ts, s);
}

value value_of_constant(const term_store *ts, term constant)
{
    switch (kind_of(ts, constant)) {
    case TERM_NUMBER:
    case TERM_BITS:
        return value_number(term_number_value(ts, constant));
    case TERM_STRING:
        return value_string(term_string_chars(ts, constant), term_data(ts, constant));
    case TERM_ELEMENT:
        return value_element(term_data(ts, constant));
    default:
        assert(kind_of(ts, constant) == TERM_BOOL);
        return value_bool(constant == TRUE_TERM);
    }
}

term value_to_term(term_store *ts, sort s, value x)
{
    if (!has_parts(x))
        return methods_of_sort(ts, s)->to_term(ts, s, x, NULL);
    vec(value_frame) stack = {0};
    term_vec done = {0};
    vec_reserve(ts->pool, &done, 1);
    vec_push(ts->pool, &stack, (value_frame){x, s, 0});
    while (stack.count > 0) {
        value_frame top = vec_last(&stack);
        if (has_parts(top.value) && top.done < top.value.part_count) {
            vec_last(&stack).done++;
            vec_push(ts->pool, &stack, value_part(ts, top.sort, top.value, top.done));
            continue;
        }
        stack.count--;
        done.count -= top.done;
        term whole = methods_of_sort(ts, top.sort)
                         ->to_term(ts, top.sort, top.value, done.items + done.count);
        vec_push(ts->pool, &done, whole);
    }
    term result = done.items[0];
    vec_free(ts->pool, &stack);
    vec_free(ts->pool, &done);
    return result;
}
