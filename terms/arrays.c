#include "terms/arrays.h"

#include "base/sort.h"
#include "terms/build.h"
#include "terms/datatypes.h"

/* How many stores a read looks through as it is built. */
enum { MAX_SKIPPED_STORES = 64 };

static sort index_sort(const term_store *ts, sort array)
{
    return sort_describe(ts, array)->parts[0];
}

term term_select(term_store *ts, term array, term index)
{
    sort element = sort_result(ts, sort_of(ts, array));
    index = term_coerce(ts, index, index_sort(ts, sort_of(ts, array)));
    for (int i = 0; i < MAX_SKIPPED_STORES && kind_of(ts, array) == TERM_STORE; i++) {
        term written = term_arg(ts, array, 1);
        if (written == index)
            return term_arg(ts, array, 2);
        if (!term_is_constant(ts, written) || !term_is_constant(ts, index))
            break;
        array = term_arg(ts, array, 0);
    }
    if (kind_of(ts, array) == TERM_CONST_ARRAY)
        return term_arg(ts, array, 0);
    return term_intern(ts, TERM_SELECT, element, 0, (term[]){array, index}, 2);
}

term term_store_into(term_store *ts, term array, term index, term element)
{
    sort s = sort_of(ts, array);
    index = term_coerce(ts, index, index_sort(ts, s));
    element = term_coerce(ts, element, sort_result(ts, s));
    if (kind_of(ts, element) == TERM_SELECT && term_arg(ts, element, 0) == array &&
        term_arg(ts, element, 1) == index)
        return array;
    if (kind_of(ts, array) == TERM_STORE && term_arg(ts, array, 1) == index)
        array = term_arg(ts, array, 0);
    return term_intern(ts, TERM_STORE, s, 0, (term[]){array, index, element}, 3);
}

term term_const_array(term_store *ts, sort array, term element)
{
    element = term_coerce(ts, element, sort_result(ts, array));
    return term_intern(ts, TERM_CONST_ARRAY, array, 0, &element, 1);
}

static int compare_values(const void *x, const void *y, void *scratch)
{
    return value_compare(scratch, *(const value *)x, *(const value *)y);
}

static value commonest(arena *a, value *items, uint32_t count)
{
    sort_items(a->pool, items, count, sizeof *items, compare_values, a);
    value best = items[0];
    uint32_t longest = 0;
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && value_equal(a, items[start], items[end]))
            end++;
        if (end - start > longest) {
            longest = end - start;
            best = items[start];
        }
    }
    return best;
}

static value choose_default(arena *a, term_store *ts, sort array, value table)
{
    sort index = index_sort(ts, array);
    uint32_t size = sort_size(ts, index);
    if (size > 2 * (uint64_t)value_table_size(table))
        return table;
    value *entries = arena_array(a, value, 2 * (size_t)size);
    value *elements = arena_array(a, value, size);
    for (size_t i = 0; i < size; i++) {
        entries[2 * i] = sort_value(a, ts, index, (uint32_t)i);
        entries[2 * i + 1] = elements[i] = value_table_lookup(a, table, &entries[2 * i]);
    }
    return value_table(a, 1, commonest(a, elements, size), entries, size);
}

value array_value(arena *a, term_store *ts, sort array, value fallback, const value *entries,
                  uint32_t count)
{
    return choose_default(a, ts, array, value_table(a, 1, fallback, entries, count));
}

value store_eval(model *m, term t)
{
    term_store *ts = m->terms;
    arena *a = &m->results;
    term_vec stores = {0};
    term base = t;
    for (; !term_map_has(&m->known, base); base = model_array_behind(m, term_arg(ts, base, 0)))
        vec_push(m->pool, &stores, base);
    uint32_t count = stores.count;
    value table = model_eval(m, base);
    uint32_t kept = value_table_size(table);
    value *entries = arena_array(a, value, 2 * ((size_t)kept + count));
    memcpy(entries, value_table_entry(table, 0), sizeof *entries * 2 * kept);
    for (size_t i = kept; stores.count > 0; i++) {
        term store = vec_pop(&stores);
        entries[2 * i] = model_eval(m, term_arg(ts, store, 1));
        entries[2 * i + 1] = model_eval(m, term_arg(ts, store, 2));
    }
    vec_free(m->pool, &stores);
    env_charge(ts->env, 8 * ((uint64_t)kept + count));
    return array_value(a, ts, sort_of(ts, t), table.parts[0], entries, kept + count);
}

value array_eval(model *m, term t, const value *args)
{
    arena *a = &m->results;
    if (kind_of(m->terms, t) == TERM_SELECT)
        return value_table_lookup(a, args[0], &args[1]);
    return value_table(a, 1, args[0], NULL, 0);
}
