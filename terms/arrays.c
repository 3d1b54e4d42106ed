/* Arrays: their terms, their values, and how they are written. */
#include "terms/arrays.h"

#include "terms/build.h"
#include "terms/datatypes.h"
#include "terms/print.h"

/* How many stores a read looks through as it is built. More would resolve more reads at once, but
 * make a long chain with a read of each link cost quadratic time. */
enum { MAX_SKIPPED_STORES = 64 };

sort sort_array(term_store *ts, sort index, sort element)
{
    return sort_compound(ts, SORT_KIND_ARRAY, &index, 1, element);
}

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

term array_build(term_store *ts, const term_node *head, const term *args)
{
    if (head->kind == TERM_SELECT)
        return term_select(ts, args[0], args[1]);
    if (head->kind == TERM_STORE)
        return term_store_into(ts, args[0], args[1], args[2]);
    return term_const_array(ts, head->sort, args[0]);
}

static value commonest(arena *a, value *items, uint32_t count)
{
    values_sort(a, items, count);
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

/* A whole chain of stores at once, since a table for each link would take quadratic space. The
 * model has evaluated their indices and elements, and the array at the chain's end. */
static value store_eval(model *m, term t)
{
    term_store *ts = m->terms;
    arena *a = &m->results;
    term_vec stores = {0};
    term base = t;
    for (; !term_map_has(&m->known, base); base = model_next_link(m, term_arg(ts, base, 0)))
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
    return kind_of(m->terms, t) == TERM_STORE ? store_eval(m, t)
                                              : value_table(a, 1, args[0], NULL, 0);
}

static uint32_t count_tables(uint32_t indices, uint32_t elements)
{
    uint32_t size = 1;
    for (uint32_t i = 0; i < indices && elements > 1 && size != MANY_VALUES; i++)
        size = at_most_many((uint64_t)size * elements);
    return size;
}

static uint32_t count_arrays(const term_store *ts, sort s)
{
    uint32_t elements = sort_size(ts, sort_result(ts, s));
    return elements == 1 ? 1 : count_tables(sort_size(ts, index_sort(ts, s)), elements);
}

static uint32_t size_from_parts(const term_store *ts, sort s, const uint32_t *sizes)
{
    if (kind_of_sort(ts, s) == SORT_KIND_ARRAY)
        return count_tables(sizes[index_sort(ts, s)], sizes[sort_result(ts, s)]);
    if (kind_of_sort(ts, s) != SORT_KIND_DATATYPE)
        return kind_of_sort(ts, s) == SORT_KIND_DECLARED ? 1 : sort_size(ts, s);
    const datatype *d = datatype_of(ts, s);
    uint64_t total = 0;
    for (uint32_t i = 0; d && i < d->constructor_count; i++) {
        const constructor *c = &d->constructors[i];
        uint32_t size = 1;
        for (uint32_t f = c->first_field; constructor_has_field(c, f); f++)
            size = at_most_many((uint64_t)size * sizes[d->fields[f].sort]);
        total += size;
    }
    return at_most_many(total);
}

/* Sizes start at MANY_VALUES, where those of recursive datatypes stay. */
uint32_t array_fewest_indices(pool *p, const term_store *ts, sort array)
{
    sort index = index_sort(ts, array), end = FIRST_USER_SORT + ts->sorts.count;
    if (index < FIRST_USER_SORT || sort_size(ts, index) != MANY_VALUES)
        return sort_size(ts, index);
    uint32_t *sizes = pool_array(p, uint32_t, end);
    for (sort s = 0; s < end; s++)
        sizes[s] = MANY_VALUES;
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        env_charge(p->env, end);
        for (sort s = 0; s < end; s++) {
            uint32_t size = size_from_parts(ts, s, sizes);
            has_shrunk |= size < sizes[s];
            sizes[s] = size;
        }
    }
    uint32_t fewest = sizes[index];
    pool_release(p, sizes, end * sizeof *sizes);
    return fewest;
}

static value ranked_array(arena *a, term_store *ts, sort s, uint32_t rank)
{
    sort index = index_sort(ts, s), element = sort_result(ts, s);
    uint32_t count = sort_size(ts, element) == 1 ? 0 : sort_size(ts, index);
    value *entries = arena_array(a, value, 2 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        entries[2 * i] = sort_value(a, ts, index, (uint32_t)i);
        entries[2 * i + 1] = sort_take_digit(a, ts, element, &rank);
    }
    return array_value(a, ts, s, sort_value(a, ts, element, 0), entries, count);
}

static term array_to_term(term_store *ts, sort s, value x, const term *parts)
{
    term array = term_const_array(ts, s, parts[0]);
    for (uint32_t i = 1; i < x.part_count; i += 2)
        array = term_store_into(ts, array, parts[i], parts[i + 1]);
    return array;
}

static void write_const(text *out, const term_store *ts, sort array)
{
    text_add(out, "(as const ");
    smtlib_write_sort(out, ts, array);
    text_add_char(out, ')');
}

void array_write_const(text *out, const term_store *ts, term t)
{
    write_const(out, ts, sort_of(ts, t));
}

/* (store (store ((as const SORT) default) key element) key element) */
static uint32_t write_array(text *out, const term_store *ts, const value_frame *f)
{
    if (f->done == 0) {
        for (uint32_t i = value_table_size(f->value); i > 0; i--)
            text_add(out, "(store ");
        text_add_char(out, '(');
        write_const(out, ts, f->sort);
    }
    bool follows_element = f->done % 2 == 1;
    text_add(out, follows_element ? ")" : "");
    if (f->done == f->value.part_count)
        return NO_VALUE_PART;
    text_add_char(out, ' ');
    return f->done;
}

const sort_methods array_sort_methods = {THEORY_ARRAYS,
                                         "Array",
                                         .smallest = table_of_defaults,
                                         .size = count_arrays,
                                         .ranked = ranked_array,
                                         .normalize = choose_default,
                                         .to_term = array_to_term,
                                         .write_to_part = write_array};
